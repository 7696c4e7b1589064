"""Entries and records in Redis."""

import contextlib
import hashlib
import math
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

import orjson

from governor_core._util import validate
from governor_core._util.validate import Duration
from governor_core.errors import StoreError
from governor_core.keys.marks import Marks
from governor_core.stores import wire
from governor_core.stores.protocol import (
    CLEARED,
    Change,
    Clock,
    Entry,
    Record,
    Size,
    Stamp,
    Survey,
    check_namespace,
)
from governor_core.stores.redis import scripts
from governor_core.stores.redis.address import address_of
from governor_core.stores.redis.link import Link, NewerFormat

_ENTRY, _RECORD = b"entry:", b"record:"
# Kept a little past its expiry, so that a miss can say "expired".
_LINGER = 1.0
_LONGEST = 100 * 365 * 86400


class RedisStore:
    """Keeps results in Redis or Valkey, alone or as a cluster, for the processes of many machines.

    Args:
        server: A `redis://`, `rediss://` or `unix://` URL, or a redis-py client, sync or async. A client
            lends only its address and credentials, and is left as it is.
        max_marks: The most changed resources to remember. Forgetting one invalidates older results.
        timeout: The longest wait for a reply.
    """

    shared = True

    def __init__(self, server: object, *, max_marks: int = 50_000, timeout: Duration = 0.2) -> None:
        self._max_marks = validate.count("max_marks", max_marks)
        self._link = Link(address_of(server), validate.seconds("timeout", timeout, zero=False))
        self._namespace: str | None = None

    def __repr__(self) -> str:
        return f"RedisStore({self._link.address!r})"

    def open(self, namespace: str, clock: Clock | None) -> None:
        self._namespace = check_namespace(self._namespace, namespace)
        self._clock = clock
        # Quoted, so that it is no pattern. The braces put all of a namespace in one slot of a cluster.
        name = quote(namespace, safe="", errors="replace")
        self._prefix = f"{name}:{{{name}}}:governor:".encode()
        self._books = self._prefix + b"books"
        try:
            self.lookup(None, (), "")
        except NewerFormat:
            raise
        except StoreError:
            pass  # a store that fails at start is a failing store like any other

    def lookup(self, key: str | None, marks: Marks, reader: str) -> tuple[Entry | None, Survey]:
        reply = self._run(
            scripts.LOOKUP, key and _ENTRY + key.encode(), reader.encode(), ",".join(marks).encode()
        )
        line, _, data = reply.partition(b"\n")
        return wire.unpack_entry(key, data) if key and data else None, _survey(line)

    def save(self, key: str, entry: Entry, reader: str, ttl: float) -> Survey:
        data, keep = wire.pack_entry(key, entry), _milliseconds(ttl + _LINGER)
        return _survey(self._run(scripts.SAVE, _ENTRY + key.encode(), reader.encode(), data, keep)[:-1])

    def begin(self, change: Change, lease: float, grace: float) -> None:
        self._change(change, b"%r" % lease, grace)

    def end(self, change: Change, grace: float) -> None:
        self._change(change, b"", grace)

    def read(self, key: str) -> Record | None:
        return _record(key, self._run(scripts.READ, _RECORD + key.encode()))

    def swap(self, key: str, expected: str | None, new: Record | None, durable: bool) -> Record | None:
        data, keep = (wire.pack_record(key, new), _milliseconds(new.seconds)) if new else (b"", b"")
        arguments = (_RECORD + key.encode(), (expected or "").encode(), data, keep)
        reply = self._run(scripts.SWAP, *arguments, b"")
        present = _record(key, reply)
        if present and present.token == expected:  # damage, which only the checksum here can tell
            same_bytes = hashlib.sha1(reply[0], usedforsecurity=False).hexdigest().encode()
            return _record(key, self._run(scripts.SWAP, *arguments, same_bytes))
        return present

    def records(self, prefix: str) -> Mapping[str, Record]:
        found = {}
        for name, *reply in self._scan(_RECORD + prefix.encode(), b"read"):
            key = name.removeprefix(self._prefix + _RECORD).decode(errors="replace")
            if record := _record(key, reply[0] if reply else None):
                found[key] = record
        return found

    def weakness(self) -> str | None:
        if self._link.eviction_policy in (None, "noeviction"):
            return None
        return (
            f"Redis at {self._link.address!r} has maxmemory-policy {self._link.eviction_policy}, so when "
            "it is full it can evict once-only records, and a write can be repeated. Set it to noeviction."
        )

    def clear(self) -> None:
        self._run(scripts.RAISE_FLOOR, None, CLEARED.encode())

    def sweep(self) -> None:
        list(self._scan(_ENTRY, b"delete"))

    def keys(self, tool: str) -> list[str]:
        return [key for key, (its_tool, _) in self._measured().items() if its_tool == tool]

    def drop(self, key: str) -> None:
        self._run(scripts.DROP, _ENTRY + key.encode())

    def sizes(self) -> Mapping[str, Size]:
        sizes: dict[str, Size] = {}
        for tool, size in self._measured().values():
            entries, total = sizes.get(tool, (0, 0))
            sizes[tool] = Size(entries + 1, total + size)
        return sizes

    def close(self) -> None:
        self._link.close()

    def _change(self, change: Change, lease: bytes, grace: float) -> None:
        named = (change.id.encode(), ",".join(change.marks).encode(), change.cause.encode())
        self._run(scripts.CHANGE, None, *named, lease, b"%r" % grace, b"%d" % self._max_marks)

    def _measured(self) -> dict[str, tuple[str, int]]:
        """Each entry's tool and size, by its key."""
        measured = {}
        for name, fields, size in self._scan(_ENTRY, b"measure"):
            key = name.removeprefix(self._prefix + _ENTRY).decode(errors="replace")
            with contextlib.suppress(ValueError, LookupError, TypeError):
                measured[key] = (str(orjson.loads(fields)[0]), size)
        return measured

    def _scan(self, start: bytes, action: bytes) -> Iterator[list[Any]]:
        cursor = None
        while cursor != b"0":
            cursor, found = self._run(scripts.SCAN, None, cursor or b"0", self._prefix + start + b"*", action)
            yield from found

    def _run(self, script: scripts.Script, key: bytes | str | None, *arguments: bytes) -> Any:
        keys = (self._books, self._prefix + key) if isinstance(key, bytes) else (self._books,)
        return self._link.run(script, keys, b"%r" % float(self._clock()) if self._clock else b"", *arguments)


def _survey(line: bytes) -> Survey:
    epoch, now, changed, held, cause = line.decode(errors="replace").split(" ", 4)
    return Survey(Stamp(epoch, int(now)), int(changed), held == "1", cause)


def _record(key: str, reply: list[Any] | None) -> Record | None:
    return wire.unpack_record(key, reply[0], reply[1] / 1000) if reply else None


def _milliseconds(seconds: float) -> bytes:
    return b"%d" % max(1, math.ceil(min(seconds, _LONGEST) * 1000))
