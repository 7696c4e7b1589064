"""Frees a once-only write that a tool in its `undone_by` has reversed.

An undoing call leaves a record under each of its resources, and an attempt keeps one of its own resources.
A repeat compares the two. Both are JSON of format 1, with resources as digests and a tick of the store's
logical clock, since only an undo that began after the attempt ended can have reversed it.
"""

import contextlib
import itertools
import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import orjson

from governor_core.cache.from_result import known_after, known_before
from governor_core.chain.call import Call, CallNext
from governor_core.chain.tries import WriteEffect, effect_of
from governor_core.errors import StoreError, Warnings
from governor_core.keys import digests, marks, resources
from governor_core.keys.resources import Resource
from governor_core.once.attempts import AttemptRecord
from governor_core.outcome import Outcome
from governor_core.policy.declarations import Declarations
from governor_core.policy.effects import Write
from governor_core.policy.templates import Known, template
from governor_core.stores.client.client import StoreClient, StoreScope
from governor_core.stores.protocol import Record, Stamp, StoreCall

_FORMAT = 1
_UNDO, _UNDOABLE, _LATEST, _FREED = "undo:", "undoable:", "undoable:latest:", "freed:"
# Past the window, for as long as payment services commonly remember an idempotency key.
_KEPT_BEYOND = 86400.0
_ANYONE = "anyone"
_SEPARATORS = re.compile(r"[:/]")
_UNCERTAIN = ("", ".", "..")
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
        if not windows or not self._has_resources(call):
            return await call_next(call)
        by_audience = _undone_paths(call, known_before(call))
        began = None
        with contextlib.suppress(StoreError):
            began = await self._now(call.scope)
        outcome = await call_next(call)
        if began is not None and effect_of(call.tries) is WriteEffect.APPLIED:
            if call.route.marking.needs_result:
                by_audience = _undone_paths(call, known_after(call, outcome))
            with contextlib.suppress(StoreError):  # the claim then stays, which is the safe side
                for (pattern, window), (audience, paths) in itertools.product(
                    windows.items(), by_audience.items()
                ):
                    for mark in dict.fromkeys(mark for path in paths for mark in marks.changed(path)[1:]):
                        key = _undo_key(pattern, audience, mark)
                        await self._put(call.scope, key, _Note(paths, began).packed(), window)
        return outcome

    async def register(self, call: Call, attempt: AttemptRecord) -> None:
        """Keeps the resources of an attempt that is about to run."""
        if self._has_resources(call) and (paths := _written_paths(call)):
            await self._put(call.scope, _UNDOABLE + attempt.id, _Note(paths, None).packed(), attempt.window)

    async def note_end(
        self, scope: StoreScope, attempt: AttemptRecord, paths: list[Resource] | None = None
    ) -> _Note | None:
        """Notes that an attempt can no longer land, so that an undo from now on reverses it."""
        if not (note := await self._read(scope, _UNDOABLE + attempt.id)) or self._client.is_behind:
            return None
        ended = _Note(paths or note.paths, await self._now(scope))
        await self._put(scope, _UNDOABLE + attempt.id, ended.packed(), attempt.window)
        return ended

    async def note_outcome(
        self, call: Call, attempt: AttemptRecord, outcome: Outcome[Any], main: str
    ) -> None:
        """`note_end`, with the resources that the result names. `main` is the same for all equal writes."""
        if not call.route.marking.needs_result:
            await self.note_end(call.scope, attempt)
        elif note := await self.note_end(
            call.scope, attempt, _written_paths(call, known_after(call, outcome))
        ):
            # The next equal write cannot work these out, and may come when the attempt is forgotten.
            await self._put(call.scope, _LATEST + main, note.packed(), attempt.window)

    async def has_reversed(self, call: Call, attempt: AttemptRecord, is_own: bool) -> bool:
        """Whether a tool in the call's `undone_by` has succeeded on the attempt's resources since."""
        assert isinstance(call.policy, Write)
        note = await self._read(call.scope, _UNDOABLE + attempt.id) if call.policy.undone_by else None
        return await self._is_reversed(call, note, is_own)

    async def _is_reversed(self, call: Call, note: _Note | None, is_own: bool) -> bool:
        if note is None or note.stamp is None:
            return False
        return any(
            began.epoch == note.stamp.epoch and began.tick >= note.stamp.tick
            for began in await self._undos_of(call, note.paths, is_own)
        )

    async def note_freed(self, scope: StoreScope, attempt: AttemptRecord) -> None:
        """Makes the idempotency key of the next equal write differ from this attempt's."""
        for key in attempt.all_keys:
            await self._put(scope, _FREED + key, attempt.id.encode(), attempt.window)

    def reads_for(self, call: Call, main: str) -> list[StoreCall]:
        """The store calls that `idempotency_key` will make."""
        assert isinstance(call.policy, Write)
        undos = _undo_keys(call, _written_paths(call), True) if call.policy.undone_by else []
        return [("read", (key,)) for key in (_FREED + main, *undos)]

    async def idempotency_key(self, call: Call, main: str) -> str:
        """`main`, unless an equal write was reversed: downstream would answer with that one's result."""
        assert isinstance(call.policy, Write) and call.policy.once_within
        if call.policy.undone_by and call.route.marking.needs_result:
            latest = await self._read(call.scope, _LATEST + main)
            if latest is not None and await self._is_reversed(call, latest, True):
                reversal = digests.digest(latest.packed()).encode()
                await self._put(call.scope, _FREED + main, reversal, call.policy.once_within)
        if freed := await self._client.request(call.scope, self._client.store.read, _FREED + main):
            reversals = [freed.data.hex()]
        else:
            reversals = []
        if call.policy.undone_by:  # an undo of a write whose window has passed frees nothing
            reversals += sorted(map(repr, await self._undos_of(call, _written_paths(call), True)))
        return digests.digest_of(main, *reversals) if reversals else main

    async def _undos_of(self, call: Call, paths: Sequence[Resource], is_own: bool) -> set[Stamp]:
        """When each of the latest calls began that reverse a write on these resources."""
        keys, found = _undo_keys(call, paths, is_own), set()
        reads: list[StoreCall] = [("read", (key,)) for key in keys]
        self._client.prefetch(call.scope, [read for read in reads if read not in call.scope.prefetched])
        for key in keys:
            undo = await self._read(call.scope, key)
            if undo and undo.stamp and _reverses(undo.paths, paths):
                found.add(undo.stamp)
        return found

    def _has_resources(self, call: Call) -> bool:
        if not call.policy.resources:
            self._warnings.once(
                f"{call.tool.name!r} declares no resources, so undone_by cannot tell which write a call "
                "undoes, and frees nothing. Declare resources on the once-only write and on its undo."
            )
        return bool(call.policy.resources)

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


def _undone_paths(call: Call, known: Known) -> dict[str, list[Resource]]:
    """A resource that all of a tool's calls share tells of no write but the caller's own."""
    specific, every = _paths(call, known, "undo", only_specific=True), _paths(call, known, "undo")
    return {_ANYONE: specific, call.caller.audiences["user"]: every if every != specific else []}


def _written_paths(call: Call, known: Known | None = None) -> list[Resource]:
    """A resource that all of a write's calls share, such as "balance", counts only if it has no other."""
    known = known or known_before(call)
    return _paths(call, known, "write", only_specific=True) or _paths(call, known, "write")


def _paths(call: Call, known: Known, side: str, *, only_specific: bool = False) -> list[Resource]:
    declared = [
        each if callable(each) else each.removesuffix(":*").removesuffix("/*")
        for each in call.policy.resources or ()
        if not only_specific or callable(each) or template(each).arguments or template(each).needs_result
    ]
    try:
        return [
            _exact_path(text, side)
            for text in Write(resources=declared)._named_resources(call.args, known) or ()
        ]
    except Exception:
        return []


def _exact_path(text: str, side: str) -> Resource:
    """A resource as it is written. An uncertain part equals nothing, where for the cache it equals all."""
    segments = _SEPARATORS.split(text)
    if resources.fold(segments[0]) == "file" and "*" not in text:
        segments = list(resources.parse(text))
    certain = list(
        itertools.takewhile(lambda each: each.strip() not in _UNCERTAIN and "*" not in each, segments)
    )
    path = certain if certain == segments else [*certain, f"\0{side}"]
    return tuple(digests.digest_of(segment)[: marks.LENGTH] for segment in path)


def _reverses(undone: Sequence[Resource], written: Sequence[Resource]) -> bool:
    """Whether the undo overlaps every resource of the write's whose kind it names, and at least one."""
    kinds = {path[0] for path in undone}
    named = [path for path in written if path[0] in kinds]
    return bool(named) and all(
        any(path[: len(other)] == other[: len(path)] for other in undone) for path in named
    )


def _undo_keys(call: Call, paths: Sequence[Resource], is_own: bool) -> list[str]:
    """Where an undo of this call's write on these resources would be recorded."""
    assert isinstance(call.policy, Write)
    audiences = [_ANYONE, call.caller.audiences["user"]] if is_own else [_ANYONE]
    watched = dict.fromkeys(mark for path in paths for mark in marks.watched(path)[1:])
    return [_undo_key(*each) for each in itertools.product(call.policy.undone_by, audiences, watched)]


def _undo_key(pattern: str, audience: str, mark: str) -> str:
    return _UNDO + digests.digest_of(pattern, audience, mark)
