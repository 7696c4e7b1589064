"""Entries and records as bytes, in format 1, for the stores that keep them outside the process.

    entry:  <crc> <epoch> <tick> <mark>,<mark>...\\n<JSON array of its other fields>\\n<payload>
    record: <crc> <token>\\n<data>

The checksum is eight hex digits of CRC-32 over the key and the rest, so bytes under another key fail too.
"""

from zlib import crc32

import orjson

from governor_core.stores.protocol import Entry, Record, Stamp, new_tuple

FORMAT = 1
DAMAGED = "damaged"


def pack_entry(key: str, entry: Entry) -> bytes:
    head = f"{entry.stamp.epoch} {entry.stamp.tick} {','.join(entry.marks)}"
    tool = entry.tool.encode(errors="replace").decode()
    fields = [tool, key, entry.expires, entry.share, entry.etag, entry.fingerprint, entry.seconds]
    return _with_checksum(key, b"\n".join((head.encode(), orjson.dumps(fields), entry.payload)))


def unpack_entry(key: str, data: object) -> Entry | None:
    """Decodes an entry, or returns None if the data is damaged or belongs to another key."""
    body = _verified(key, data)
    if body is None:
        return None
    try:
        head, fields, payload = body.split(b"\n", 2)
        epoch, tick, marks = head.decode().split(" ")
        tool, its_key, expires, share, etag, fingerprint, seconds = orjson.loads(fields)
        stamp = new_tuple(Stamp, (epoch, int(tick)))
    except (ValueError, TypeError):
        return None
    if its_key != key:
        return None
    watched = tuple(marks.split(",")) if marks else ()
    return new_tuple(Entry, (tool, payload, stamp, expires, watched, share, etag, fingerprint, seconds))


def key_in(data: object) -> str | None:
    """Reads the key from an entry's bytes without checking them."""
    try:
        return str(orjson.loads(data.split(b"\n", 2)[1])[1]) if type(data) is bytes else None
    except (ValueError, LookupError, TypeError):
        return None


def pack_record(key: str, record: Record) -> bytes:
    return _with_checksum(key, record.token.encode() + b"\n" + record.data)


def unpack_record(key: str, data: object, seconds: float) -> Record:
    body = _verified(key, data)
    if body is None:
        return Record(DAMAGED, b"", seconds)
    token, _, rest = body.partition(b"\n")
    return Record(token.decode(errors="replace"), rest, seconds)


def _with_checksum(key: str, body: bytes) -> bytes:
    return b"%08x %b" % (crc32(body, crc32(key.encode())), body)


def _verified(key: str, data: object) -> bytes | None:
    if type(data) is not bytes:
        return None
    body = data[9:]
    return body if data[:9] == b"%08x " % crc32(body, crc32(key.encode())) else None
