"""Entries and records in Redis."""

import contextlib
import hashlib
import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias
from urllib.parse import quote

import orjson

from governor_core._util import validate
from governor_core._util.validate import Duration
from governor_core.errors import GovernorWarning, StoreError
from governor_core.keys.marks import Marks
from governor_core.stores import wire
from governor_core.stores.protocol import (
    BATCHABLE,
    CLEARED,
    Change,
    Clock,
    Entry,
    ProvisionalChange,
    Record,
    Size,
    Stamp,
    StoreCall,
    Survey,
    check_namespace,
)
from governor_core.stores.redis.address import address_of
from governor_core.stores.redis.connections import Connections, NewerFormat, ScriptCall

# A run of the script, and the function that turns its reply into a method's result.
_Command: TypeAlias = tuple[ScriptCall, Callable[[Any], Any]]

_ENTRY, _RECORD = b"entry:", b"record:"
# Kept a little past its expiry, so that a miss can say "expired".
_LINGER = 1.0
_LONGEST = 100 * 365 * 86400


class RedisStore:
    """Keeps results in Redis or Valkey, alone or as a cluster, for the processes of many machines.

    Pass it as `Governor(store=)`. `Store` describes its methods.

    Args:
        server: A `redis://`, `rediss://` or `unix://` URL, or a redis-py client, sync or async. A client
            is used only for its address and credentials, and is not changed.
        max_marks: The most changed resources to remember. Forgetting one invalidates older results.
        timeout: The longest wait for one reply.
        max_wait: How long one call or model step may wait for the store in all, by default twice `timeout`.
            Past that it goes on without the cache. A write still waits until it is recorded.
    """

    shared = True

    def __init__(
        self,
        server: object,
        *,
        max_marks: int = 50_000,
        timeout: Duration = 0.2,
        max_wait: Duration | None = None,
    ) -> None:
        self._max_marks = validate.count("max_marks", max_marks)
        timeout = validate.seconds("timeout", timeout, zero=False)
        self.max_wait = (
            2 * timeout if max_wait is None else validate.seconds("max_wait", max_wait, zero=False)
        )
        self._connections = Connections(address_of(server), timeout)
        self._namespace: str | None = None

    def __repr__(self) -> str:
        return f"RedisStore({self._connections.address!r})"

    def open(self, namespace: str, clock: Clock | None) -> None:
        self._namespace = check_namespace(self._namespace, namespace)
        self._clock = clock
        # Quoted, so that it is no pattern. The braces put all of a namespace in one slot of a cluster.
        name = quote(namespace, safe="", errors="replace")
        self._prefix = f"{name}:{{{name}}}:governor:".encode()
        self._state_key = self._prefix + b"books"
        try:
            self.lookup(None, (), "")
        except NewerFormat:
            raise
        except StoreError:
            pass  # a store that fails at start is a failing store like any other
        if self._connections.refused_info:
            warnings.warn(self._connections.refused_info, GovernorWarning, stacklevel=2)

    def lookup(self, key: str | None, marks: Marks, reader: str) -> tuple[Entry | None, Survey]:
        return _found(key, self._run(self._lookup(key, marks, reader)[0]))

    def save(self, key: str, entry: Entry, reader: str, ttl: float) -> Survey:
        return _survey(self._run(self._save(key, entry, reader, ttl)[0]))

    def begin(self, change: Change, lease: float, grace: float) -> None:
        self._run(self._begin(change, lease, grace)[0])

    def end(self, change: Change, grace: float) -> None:
        self._run(self._end(change, grace)[0])

    def read(self, key: str) -> Record | None:
        return _record(key, self._run(self._read(key)[0])[0])

    def swap(self, key: str, expected: str | None, new: Record | None, durable: bool) -> Record | None:
        call, decode = self._swap(key, expected, new, durable)
        present: Record | None = decode(self._run(call))
        return present

    def batch(self, calls: Sequence[StoreCall]) -> list[Any]:
        """Runs the named methods in order, in one round trip. One that fails has its error as its result."""
        if not calls or any(name not in BATCHABLE for name, _ in calls):
            return [getattr(self, name)(*arguments) for name, arguments in calls]
        commands: list[_Command] = [getattr(self, f"_{name}")(*arguments) for name, arguments in calls]
        replies = self._connections.run([call for call, _ in commands])
        return [
            reply if isinstance(reply, StoreError) else decode(reply)
            for (_, decode), reply in zip(commands, replies, strict=True)
        ]

    def records(self, prefix: str) -> Mapping[str, Record]:
        found = ((key, _record(key, reply)) for key, reply in self._scan(_RECORD, prefix, b"read"))
        return {key: record for key, record in found if record}

    def weakness(self) -> str | None:
        policy = self._connections.eviction_policy
        if policy in (None, "noeviction"):
            return None
        return (
            f"Redis at {self._connections.address!r} has maxmemory-policy {policy}, so when "
            "it is full it can evict once-only records, and a write can be repeated. Set it to noeviction."
        )

    def clear(self) -> None:
        self._run(self._call(b"clear", (), CLEARED.encode()))

    def sweep(self) -> None:
        list(self._scan(_ENTRY, "", b"delete"))

    def keys(self, tool: str) -> list[str]:
        return [key for key, (its_tool, _) in self._measured().items() if its_tool == tool]

    def drop(self, key: str) -> None:
        self._run(self._drop(key)[0])

    def sizes(self) -> Mapping[str, Size]:
        sizes: dict[str, Size] = {}
        for tool, size in self._measured().values():
            entries, total = sizes.get(tool, (0, 0))
            sizes[tool] = Size(entries + 1, total + size)
        return sizes

    def close(self) -> None:
        self._connections.close()

    # The commands of the methods that `batch` can pipeline, each named after its method.

    def _lookup(self, key: str | None, marks: Marks, reader: str) -> _Command:
        keys = (self._prefix + _ENTRY + key.encode(),) if key else ()
        call = self._call(b"lookup", keys, reader.encode(), ",".join(marks).encode())
        return call, lambda reply: _found(key, reply)

    def _save(self, key: str, entry: Entry, reader: str, ttl: float) -> _Command:
        data, keep = wire.pack_entry(key, entry), _milliseconds(ttl + _LINGER)
        return self._call(
            b"save", (self._prefix + _ENTRY + key.encode(),), reader.encode(), data, keep
        ), _survey

    def _begin(self, change: Change, lease: float, grace: float) -> _Command:
        return self._change(change, b"%r" % lease, grace)

    def _end(self, change: Change, grace: float) -> _Command:
        return self._change(change, b"", grace)

    def _read(self, key: str) -> _Command:
        call = self._call(b"read", (self._prefix + _RECORD + key.encode(),))
        return call, lambda reply: _record(key, reply[0])

    def _swap(self, key: str, expected: str | None, new: Record | None, durable: bool) -> _Command:
        data, keep = (wire.pack_record(key, new), _milliseconds(new.seconds)) if new else (b"", b"")
        keys, arguments = (self._prefix + _RECORD + key.encode(),), ((expected or "").encode(), data, keep)

        def decode(reply: Any) -> Record | None:
            present = _record(key, reply)
            if present and present.token == expected:  # it is damaged, which only the checksum here shows
                same_bytes = hashlib.sha1(reply[0], usedforsecurity=False).hexdigest().encode()
                return _record(key, self._run(self._call(b"swap", keys, *arguments, same_bytes)))
            return present

        return self._call(b"swap", keys, *arguments, b""), decode

    def _drop(self, key: str) -> _Command:
        return self._call(b"delete", (self._prefix + _ENTRY + key.encode(),)), lambda _: None

    def _change(self, change: Change, lease: bytes, grace: float) -> _Command:
        named = (change.id.encode(), ",".join(change.marks).encode(), change.cause.encode())
        arguments = [*named, lease, b"%r" % grace, b"%d" % self._max_marks]
        if isinstance(change, ProvisionalChange) and (lease or change.actual):
            arguments.append(b"" if lease else ",".join(change.actual or ()).encode())
        return self._call(b"change", (), *arguments), lambda _: None

    def _measured(self) -> dict[str, tuple[str, int]]:
        """Each entry's tool and size, by its key."""
        measured = {}
        for key, reply in self._scan(_ENTRY, "", b"measure"):
            with contextlib.suppress(ValueError, LookupError, TypeError):
                measured[key] = (str(orjson.loads(reply[0])[0]), reply[1])
        return measured

    def _scan(self, kind: bytes, prefix: str, operation: bytes) -> Iterator[tuple[str, Any]]:
        """Finds keys, and passes them to the script in a second step, since it must declare what it uses."""
        cursor, start = None, self._prefix + kind
        while cursor != b"0":
            cursor, names = self._run(self._call(b"scan", (), cursor or b"0", start + prefix.encode() + b"*"))
            for name, reply in zip(names, names and self._run(self._call(operation, names)), strict=False):
                yield name.removeprefix(start).decode(errors="replace"), reply

    def _call(self, operation: bytes, keys: Sequence[bytes], *arguments: bytes) -> ScriptCall:
        now = b"%r" % float(self._clock()) if self._clock else b""
        return (self._state_key, *keys), (now, operation, *arguments)

    def _run(self, call: ScriptCall) -> Any:
        (reply,) = self._connections.run((call,))
        if isinstance(reply, StoreError):
            raise reply
        return reply


def _found(key: str | None, reply: bytes) -> tuple[Entry | None, Survey]:
    line, _, data = reply.partition(b"\n")
    return wire.unpack_entry(key, data) if key and data else None, _survey(line)


def _survey(line: bytes) -> Survey:
    epoch, now, changed, held, cause = line.decode(errors="replace").removesuffix("\n").split(" ", 4)
    return Survey(Stamp(epoch, int(now)), int(changed), held == "1", cause)


def _record(key: str, reply: list[Any] | None) -> Record | None:
    return wire.unpack_record(key, reply[0], reply[1] / 1000) if reply else None


def _milliseconds(seconds: float) -> bytes:
    return b"%d" % max(1, math.ceil(min(seconds, _LONGEST) * 1000))
