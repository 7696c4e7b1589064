"""Serialises values to bytes and back. A value that would not come back exactly is rejected.

Format 1: a leading byte, then `s` UTF-8 text, `j` plain JSON, or `t` JSON in which every array is
`[tag, payload]`. orjson alone would turn NaN into null and a tuple into a list, so `j` is used only
for values that a type check has shown to be plain.
"""

import base64
import math
from collections import OrderedDict
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import orjson

from governor_core.errors import Unrepresentable
from governor_core.keys import codec_classes

MAX_DEPTH = 100
MAX_ITEMS = 200_000
MAX_BYTES = 4 * 1024 * 1024

_TEXT, _PLAIN, _TAGGED = b"s", b"j", b"t"
_MAX_FAST_ARGUMENTS = 16
_TEXT_ONLY = frozenset({str})
_NEVER_LOSSY = frozenset({str, int, bool, type(None)})
_INT_RANGE = range(-(2**63), 2**63)


class TooLarge(Unrepresentable):
    """A value is over the limit in bytes."""


def encode(value: object, max_bytes: int = MAX_BYTES, *, canonical: bool = False) -> bytes:
    """Serialises a value, or raises `Unrepresentable`.

    With `canonical`, the order of dicts and sets does not affect the bytes. Use it for keys, not for storage.
    """
    if type(value) is str and len(value) < max_bytes >> 2:
        return _TEXT + value.encode("utf-8", "surrogatepass")
    budget = _Budget(max_bytes)
    try:
        if type(value) is str:
            budget.spend(len(value))
            data = _TEXT + value.encode("utf-8", "surrogatepass")
        else:
            data = _as_plain(value, budget, canonical) or _as_tagged(value, _Budget(max_bytes), canonical)
    except Unrepresentable:
        raise
    except Exception as error:  # a dict changed by another thread, a property that raises, a full stack
        raise Unrepresentable(f"reading it raised {type(error).__name__}") from error
    if len(data) > max_bytes:
        raise budget.too_large()
    return data


def encode_arguments(args: dict[str, Any], max_bytes: int) -> bytes:
    """Returns the canonical `encode` of arguments, with a fast path for a few scalar values."""
    if (
        len(args) <= _MAX_FAST_ARGUMENTS
        and _NEVER_LOSSY.issuperset(map(type, args.values()))
        and _TEXT_ONLY.issuperset(map(type, args))
    ):
        try:
            data = _PLAIN + orjson.dumps(args, option=orjson.OPT_SORT_KEYS)
        except orjson.JSONEncodeError:
            pass
        else:
            if len(data) <= max_bytes:
                return data
    return encode(args, max_bytes, canonical=True)


def decode(data: bytes, start: int = 0) -> Any:
    """Rebuilds the value that is encoded from offset `start`, or raises `Unrepresentable`."""
    try:
        form, body = data[start : start + 1], data[start + 1 :]
        if form == _TEXT:
            return body.decode("utf-8", "surrogatepass")
        if form == _PLAIN:
            return orjson.loads(body)
        if form == _TAGGED:
            return _rebuild(orjson.loads(body))
    except Unrepresentable:
        raise
    except Exception as error:
        raise Unrepresentable("it is damaged") from error
    raise Unrepresentable("it is damaged")


def is_plain(encoded: bytes) -> bool:
    return encoded.startswith(_PLAIN)


def is_representable(value: object, max_bytes: int = MAX_BYTES) -> bool:
    try:
        encode(value, max_bytes)
    except Unrepresentable:
        return False
    return True


class _Budget:
    """Limits the size, item count and depth of a traversal, so that a cycle or a huge value costs little."""

    __slots__ = ("items", "max_bytes", "size")

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.size = self.items = 0

    def spend(self, size: int) -> None:
        self.size += size
        if self.size > self.max_bytes:
            raise self.too_large()

    def descend(self, items: int, depth: int) -> None:
        self.items += items
        if depth > MAX_DEPTH:
            raise Unrepresentable(f"it is cyclic or nested over {MAX_DEPTH} deep")
        if self.items > MAX_ITEMS:
            raise Unrepresentable(f"it is cyclic or has over {MAX_ITEMS} items")

    def too_large(self) -> TooLarge:
        return TooLarge(f"it is over {self.max_bytes} bytes")


def _as_plain(value: object, budget: _Budget, canonical: bool) -> bytes | None:
    """Encodes a value as plain JSON, or returns None if that would lose information."""
    if not _all_plain((value,), budget, 1):
        return None
    try:
        return _PLAIN + orjson.dumps(value, option=orjson.OPT_SORT_KEYS if canonical else None)
    except orjson.JSONEncodeError:  # a lone surrogate, or an integer beyond 64 bits
        return None


def _all_plain(items: Any, budget: _Budget, depth: int) -> bool:
    size = 0
    for item in items:
        kind = type(item)
        if kind is str:
            size += len(item)
        elif kind is int or kind is bool or item is None:
            pass
        elif kind is dict:
            budget.descend(len(item), depth)
            for key in item:
                if type(key) is not str:
                    return False
                size += len(key)
            if not _all_plain(item.values(), budget, depth + 1):
                return False
        elif kind is list:
            budget.descend(len(item), depth)
            if not _all_plain(item, budget, depth + 1):
                return False
        elif kind is not float or not math.isfinite(item):
            return False
    budget.spend(size)
    return True


def _as_tagged(value: object, budget: _Budget, canonical: bool) -> bytes:
    """Encodes a value as JSON in which each non-JSON type and each collection has a type tag."""
    # A collection that occurs many times counts against the budget each time, but is traversed once.
    walked: dict[int, tuple[object, Any, int, int]] = {}

    def walk(item: Any, depth: int) -> Any:
        kind = type(item)
        if item is None or kind is bool or (kind is int and item in _INT_RANGE):
            return item
        if kind is float and math.isfinite(item):
            return item
        if kind in (str, bytes, bytearray):
            budget.spend(len(item))
            if kind is str and _is_unicode(item):
                return item
        if kind in _SCALARS:
            tag, write, _ = _SCALARS[kind]
            return [tag, write(item)]
        if kind in _COLLECTIONS:
            return walk_once(item, depth)
        budget.descend(1, depth)
        label, state = codec_classes.to_state(item)
        # A record's state is a list of two dicts. That wrapping does not count towards the depth limit.
        return ["object", label, walk(state, depth - 1 if type(state) is list else depth + 1)]

    def walk_once(collection: Any, depth: int) -> Any:
        if id(collection) in walked:
            _, node, items, size = walked[id(collection)]
            budget.descend(items, depth)
            budget.spend(size)
            return node
        items, size = budget.items, budget.size
        budget.descend(len(collection), depth)
        rows = collection.items() if isinstance(collection, dict) else zip(collection)
        members = [[walk(each, depth + 1) for each in row] for row in rows]
        if canonical and type(collection) in (dict, set, frozenset):
            members.sort(key=orjson.dumps)
        node = [type(collection).__name__, *(each for member in members for each in member)]
        walked[id(collection)] = (collection, node, budget.items - items, budget.size - size)
        return node

    try:
        return _TAGGED + orjson.dumps(walk(value, 1))
    except orjson.JSONEncodeError as error:
        raise Unrepresentable("it is cyclic or nested too deep") from error


def _rebuild(node: Any) -> Any:
    if type(node) is not list:
        return node
    tag, *payload = node
    if tag in _READERS:
        return _READERS[tag](payload[0])
    if tag == "object":
        return codec_classes.from_state(payload[0], _rebuild(payload[1]))
    kind = _COLLECTION_NAMED[tag]
    members = [_rebuild(each) for each in payload]
    return kind(zip(members[::2], members[1::2], strict=True) if issubclass(kind, dict) else members)


def _is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _write_time(moment: datetime | time) -> list[Any]:
    zone: Any = moment.tzinfo
    if type(zone) is ZoneInfo and zone.key:
        zone = zone.key
    elif type(zone) is timezone or type(zone).__name__ == "TzInfo":  # pydantic's is a fixed offset too
        offset = zone.utcoffset(None)
        name = zone.tzname(None)
        zone = [offset // timedelta(microseconds=1), None if name == timezone(offset).tzname(None) else name]
    elif zone is not None:
        raise Unrepresentable(f"a time zone of type {type(zone).__qualname__} cannot be represented exactly")
    return [moment.replace(tzinfo=None).isoformat(), moment.fold, zone]


def _read_time(kind: type[datetime] | type[time], payload: list[Any]) -> datetime | time:
    text, fold, zone = payload
    if isinstance(zone, str):
        zone = ZoneInfo(zone)
    elif zone is not None:
        offset = timedelta(microseconds=zone[0])
        zone = timezone(offset) if zone[1] is None else timezone(offset, zone[1])
    return kind.fromisoformat(text).replace(tzinfo=zone, fold=fold)


_SCALARS: dict[type, tuple[str, Callable[[Any], Any], Callable[[Any], Any]]] = {
    int: ("int", hex, lambda text: int(text, 16)),
    float: ("float", repr, float),
    str: (
        "str",
        lambda text: _base64(text.encode("utf-8", "surrogatepass")),
        lambda text: base64.b64decode(text).decode("utf-8", "surrogatepass"),
    ),
    bytes: ("bytes", _base64, base64.b64decode),
    bytearray: ("bytearray", _base64, lambda text: bytearray(base64.b64decode(text))),
    Decimal: ("decimal", str, Decimal),
    UUID: ("uuid", str, UUID),
    date: ("date", date.isoformat, date.fromisoformat),
    datetime: ("datetime", _write_time, lambda payload: _read_time(datetime, payload)),
    time: ("time", _write_time, lambda payload: _read_time(time, payload)),
    timedelta: (
        "timedelta",
        lambda span: [span.days, span.seconds, span.microseconds],
        lambda p: timedelta(*p),
    ),
    type(Path()): ("path", str, Path),
    PurePosixPath: ("posixpath", str, PurePosixPath),
    PureWindowsPath: ("windowspath", str, PureWindowsPath),
}
_READERS = {tag: read for tag, _, read in _SCALARS.values()}
_COLLECTIONS = (dict, list, tuple, set, frozenset, OrderedDict)
_COLLECTION_NAMED: dict[str, Any] = {kind.__name__: kind for kind in _COLLECTIONS}
