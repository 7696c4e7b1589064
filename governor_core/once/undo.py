"""Frees a once-only write that a tool in its `undone_by` has reversed.

An undoing call leaves a record under each of its resources, and an attempt keeps one of its own resources.
A repeat compares the two. Both are JSON of format 1, with resources as digests and a tick of the store's
logical clock, since only an undo that began after the attempt ended can have reversed it.
"""

import contextlib
import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import orjson

from governor_core.chain.call import Call, CallNext
from governor_core.errors import StoreError, Warnings
from governor_core.keys import digests, marks, resources
from governor_core.keys.resources import Resource
from governor_core.once.attempts import AttemptRecord
from governor_core.outcome import Outcome
from governor_core.policy.declarations import Declarations
from governor_core.policy.effects import Write
from governor_core.policy.templates import template
from governor_core.stores.client.client import StoreClient, StoreScope
from governor_core.stores.protocol import Record, Stamp

_FORMAT = 1
_UNDO, _UNDOABLE, _FREED = "undo:", "undoable:", "freed:"
# Past the window, for as long as payment services commonly remember an idempotency key.
_KEPT_BEYOND = 86400.0
_END = "\0end"
_MAX_RACES = 8


class _Note(NamedTuple):
    """Some resources, and when an undo of them began or an attempt on them ended."""

    paths: list[Resource]
    stamp: Stamp | None

    def packed(self) -> bytes:
        return orjson.dumps({"format": _FORMAT, "paths": self.paths, "stamp": self.stamp and [*self.stamp]})

    @classmethod
    def read(cls, record: Record | None) -> Self | None:
        with contextlib.suppress(ValueError, TypeError, LookupError):
            if record is not None and (fields := orjson.loads(record.data))["format"] == _FORMAT:
                return cls(list(map(tuple, fields["paths"])), fields["stamp"] and Stamp(*fields["stamp"]))
        return None


class Undo:
    """The stage that records undoing calls, and the once-only stage's way to those records.

    All but the stage raise `StoreError`.
    """

    def __init__(self, client: StoreClient, declarations: Declarations, warnings: Warnings) -> None:
        self._client = client
        self._declarations = declarations
        self._warnings = warnings

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        windows = self._declarations.undone_by(call.tool.name)
        paths = self._paths(call, "undo") if windows else None
        if not paths:
            return await call_next(call)
        note = None
        with contextlib.suppress(StoreError):
            note = _Note(paths, await self._now(call.scope))
        outcome = await call_next(call)
        if note is not None and call.surely_succeeded(outcome):
            with contextlib.suppress(StoreError):  # the claim then stays, which is the safe side
                for pattern, window in windows.items():
                    for mark in dict.fromkeys(mark for path in paths for mark in marks.changed(path)[1:]):
                        await self._put(call.scope, _undo_key(pattern, mark), note.packed(), window)
        return outcome

    async def register(self, call: Call, attempt: AttemptRecord) -> None:
        """Keeps the resources of an attempt that is about to run."""
        if paths := self._paths(call, "write"):
            await self._put(call.scope, _UNDOABLE + attempt.id, _Note(paths, None).packed(), attempt.window)

    async def note_end(self, scope: StoreScope, attempt: AttemptRecord) -> None:
        """Notes that an attempt can no longer land, so that an undo from now on reverses it."""
        if (note := await self._read(scope, _UNDOABLE + attempt.id)) and not self._client.is_behind:
            ended = note._replace(stamp=await self._now(scope))
            await self._put(scope, _UNDOABLE + attempt.id, ended.packed(), attempt.window)

    async def has_reversed(self, call: Call, attempt: AttemptRecord) -> bool:
        """Whether a tool in the call's `undone_by` has succeeded on the attempt's resources since."""
        assert isinstance(call.policy, Write)
        note = await self._read(call.scope, _UNDOABLE + attempt.id) if call.policy.undone_by else None
        if note is None or note.stamp is None:
            return False
        return any(
            began.epoch == note.stamp.epoch and began.tick >= note.stamp.tick
            for began in await self._undos_of(call, note.paths)
        )

    async def note_freed(self, scope: StoreScope, attempt: AttemptRecord) -> None:
        """Makes the idempotency key of the next equal write differ from this attempt's."""
        for key in attempt.all_keys:
            await self._put(scope, _FREED + key, attempt.id.encode(), attempt.window)

    async def idempotency_key(self, call: Call, main: str) -> str:
        """`main`, unless an equal write was reversed: downstream would answer with that one's result."""
        assert isinstance(call.policy, Write)
        if freed := await self._client.request(call.scope, self._client.store.read, _FREED + main):
            reversals = [freed.data.hex()]
        else:
            reversals = []
        if call.policy.undone_by:  # an undo of a write whose window has passed frees nothing
            reversals += sorted(map(repr, await self._undos_of(call, self._paths(call, "write"))))
        return digests.digest_of(main, *reversals) if reversals else main

    async def _undos_of(self, call: Call, paths: Sequence[Resource]) -> set[Stamp]:
        """When each of the latest calls began that reverse a write on these resources."""
        assert isinstance(call.policy, Write)
        found = set()
        for pattern in call.policy.undone_by:
            for mark in dict.fromkeys(mark for path in paths for mark in marks.watched(path)):
                undo = await self._read(call.scope, _undo_key(pattern, mark))
                if undo and undo.stamp and _reverses(undo.paths, paths):
                    found.add(undo.stamp)
        return found

    def _paths(self, call: Call, side: str) -> list[Resource]:
        if not call.policy.resources:
            self._warnings.once(
                f"{call.tool.name!r} declares no resources, so undone_by cannot tell which write a call "
                "undoes, and frees nothing. Declare resources on the once-only write and on its undo."
            )
            return []
        declared = call.policy.resources
        if side == "write":
            # A resource that all its calls share, such as "balance", does not say which call was undone.
            specific = [each for each in declared if callable(each) or template(each).arguments]
            declared = tuple(specific) or declared
        declared = tuple(each if callable(each) else each.removesuffix("*") or "*" for each in declared)
        try:
            named = Write(resources=declared)._named_resources(call.args) or ()
        except Exception:
            return []
        return [_exact_path(text, side) for text in named]

    async def _now(self, scope: StoreScope) -> Stamp:
        return (await self._client.lookup(scope, None, (), ""))[1].now

    async def _read(self, scope: StoreScope, key: str) -> _Note | None:
        return _Note.read(await self._client.request(scope, self._client.store.read, key))

    async def _put(self, scope: StoreScope, key: str, data: bytes, window: float) -> None:
        record, expected = Record(os.urandom(12).hex(), data, window + _KEPT_BEYOND), None
        for _ in range(_MAX_RACES):
            present = await self._client.request(scope, self._client.store.swap, key, expected, record, False)
            if present is None:
                return
            expected = present.token


def _exact_path(text: str, side: str) -> Resource:
    """A resource in which an uncertain part equals nothing, where for the cache it equals everything."""
    text = resources.TIMESTAMP.sub(lambda moment: "".join(filter(str.isdigit, moment[0])) + "t", text)
    path = resources.parse(f"{text}/{_END}")
    path = path[:-1] if path[-1:] == (_END,) else (*path, f"{_END} {side}")
    return tuple(digests.digest_of(segment)[: marks.LENGTH] for segment in path)


def _reverses(undone: Iterable[Resource], written: Sequence[Resource]) -> bool:
    """They must overlap in every kind of resource that both name: the same seat, not only the same user."""
    overlaps: dict[Resource, bool] = {}
    for first in undone:
        for second in (each for each in written if each[:1] == first[:1]):
            shared = min(len(first), len(second))
            overlaps[first[:1]] = overlaps.get(first[:1], False) or first[:shared] == second[:shared]
    return bool(overlaps) and all(overlaps.values())


def _undo_key(pattern: str, mark: str) -> str:
    return _UNDO + digests.digest_of(pattern, mark)
