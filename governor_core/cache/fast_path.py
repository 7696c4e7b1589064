"""Serves the commonest hit without the chain: a plain read, at the top level, that is not yet a loop.

It gives only the answer that the chain would give, by the same rules. Anything else it leaves to the chain.
"""

import logging
import marshal
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from governor_core.cache import keying, results
from governor_core.cache.entries import FRESH, staleness
from governor_core.chain.loops import LoopDetector
from governor_core.chain.report import step_name
from governor_core.chain.route import Route
from governor_core.chain.services import Services
from governor_core.chain.turns import Turn
from governor_core.errors import Unrepresentable
from governor_core.keys import codec, digests
from governor_core.keys.digests import Caller
from governor_core.keys.marks import Marks
from governor_core.outcome import Outcome, Status
from governor_core.policy.effects import Arguments, Read
from governor_core.stores.client.client import StoreScope
from governor_core.stores.memory import MemoryStore, Slot
from governor_core.stores.protocol import Entry
from governor_core.telemetry.events import EventKind, logger

_MEMO_OVERHEAD = 550
_LONGEST_MEMO = 4096
_SHARED_MEMO_BYTES = 16 * 1024 * 1024
_CACHED, _DEBUG = Status.CACHED, logging.DEBUG
_dumps, _new, _root = marshal.dumps, object.__new__, logging.getLogger()


class _TextHit(Outcome[Any]):
    """The outcome of a hit on a stored text, of which only the value has to be set."""

    status, reason, notice = _CACHED, FRESH, None


class ResultCheck(Protocol):
    def __call__(self, outcome: Outcome[Any], request: Any, /) -> bool:
        """Whether a stage must see this result, so that only the chain may serve it."""


@dataclass(slots=True)
class HitMemo:
    """What is remembered of a call that was a hit, so that the next equal one need not be keyed again.

    Attributes:
        identity: The cache key, less its audience.
        folder: The working directory, if the key depends on it.
        found: An audience, and its entry's place in a memory store. One field, so that threads agree on both.
        marks: What the call watches. It is worked out only for a remote store.
    """

    digest: str
    identity: str
    folder: str | None
    found: tuple[str, Slot | None] = ("", None)
    marks: Marks | None = None


class FastRoute:
    """A route that the fast path may serve, with the memos of its calls by their marshalled arguments."""

    __slots__ = ("memos", "route", "share")

    def __init__(self, route: Route, read: Read) -> None:
        self.route, self.share = route, read.share
        self.memos: dict[bytes, HitMemo] = {}


def fast_route(route: Route) -> FastRoute | None:
    """None for a tool whose key needs the user's code: an etag, `vary` or a resources function."""
    read = route.policy
    if not isinstance(read, Read) or not read.ttl or read.etag or route.tool.injects:
        return None
    return None if any(map(callable, read.resources or ())) else FastRoute(route, read)


class FastPath:
    def __init__(
        self, services: Services, loops: LoopDetector | None, needs_chain: ResultCheck | None
    ) -> None:
        store = services.client.store
        self._client = services.client
        self._memory = store if isinstance(store, MemoryStore) and services.client.is_infallible else None
        self._events = services.events
        self._clock: Callable[[], float] = services.clock
        self._max_bytes = services.config.max_value_bytes
        self._loops = loops
        self._needs_chain = needs_chain
        self._memo_bytes = store.max_bytes // 4 if isinstance(store, MemoryStore) else _SHARED_MEMO_BYTES
        self._room = self._memo_bytes
        self._with_memos: list[FastRoute] = []

    def forget(self) -> None:
        with_memos, self._with_memos, self._room = self._with_memos, [], self._memo_bytes
        for fast in with_memos:
            fast.memos.clear()

    def hit(
        self,
        fast: FastRoute,
        caller: Caller,
        turn: Turn | None,
        args: Arguments,
        step: object,
        request: object,
        scope: StoreScope | None = None,
    ) -> Outcome[Any] | None:
        """Raises `StoreError`. A `scope` keeps the lookup, so that the chain need not repeat it."""
        # marshal is only the quickest exact encoding of plain values. It never reaches a store.
        try:
            marshalled = _dumps(args)  # type: ignore[arg-type]
        except ValueError:
            marshalled = b""
        memo = known = fast.memos.get(marshalled)
        if memo is None or (memo.folder is not None and memo.folder != _folder()):
            known, (memo, marshalled) = None, self._new_memo(fast.route, args, marshalled)
        if memo is None or caller.wrote_anonymously:
            return None
        digest, loops = memo.digest, self._loops
        if turn is not None and loops is not None:
            if turn.stopped or (digest in turn.calls and loops.reason_to_refresh(turn, digest, step)):
                return None
            began = turn.counted
        (audience, slot), memory, clock = memo.found, self._memory, self._clock
        entry = None
        if slot is not None and memory is not None and audience == caller.audiences[fast.share]:
            entry = memory.unchanged_entry(slot, caller.reader)
        if entry is None or entry.expires <= clock():
            entry = self._look_up(fast, memo, caller, args, request, scope)
            if entry is None:
                return None
            if known is None and marshalled:
                self._remember(fast, marshalled, memo)
        payload: bytes | str = entry.payload
        if type(payload) is str:
            outcome: Outcome[Any] = _new(_TextHit)  # `results.unpack`, with no call of Python code
            outcome._value = payload
        elif (unpacked := _unpacked(entry)) is not None:
            outcome = unpacked
        else:
            return None
        route, result, verdict = fast.route, entry.fingerprint, None
        if turn is not None and loops is not None and not (result and turn.note_first(digest, result, step)):
            verdict = loops.count_hit(turn, outcome, route, digest, result, step, began)
        # `emit` asks the logger properly. Its level is compared here first, which is much quicker.
        if verdict or self._events.listeners or (logger.level or _root.level) <= _DEBUG:
            self._events.emit(
                EventKind.HIT,
                FRESH,
                route.name,
                caller,
                time_saved=entry.seconds,
                turn=turn and turn.token,
                step=step_name(step),
                loop=verdict,
                arguments=dict(args),
                result=outcome.value,
                fingerprint=result,
            )
        else:
            counts = route.counts
            counts["hit"] += 1
            counts["time_saved"] += entry.seconds
        return outcome

    def _new_memo(self, route: Route, args: Arguments, marshalled: bytes) -> tuple[HitMemo | None, bytes]:
        """Keys a call. The bytes are those under which the memo may be kept, or none."""
        ignore = route.policy.ignore
        try:
            # A copy, as another thread may change the arguments. marshal encodes every buffer as bytes,
            # so the copy stands for the original only if it is plain JSON.
            may_keep = 0 < len(marshalled) <= _LONGEST_MEMO and not ignore
            copied = marshal.loads(marshalled) if may_keep else dict(args)
            encoded = digests.encoded_call(copied, ignore, self._max_bytes)
            if may_keep and not codec.is_plain(encoded):
                return self._new_memo(route, args, b"")
        except Unrepresentable:
            return None, b""
        digest, folder = digests.digest_of_call(route.tool.name, encoded), None
        if route.is_keyed_by_arguments:
            return HitMemo(digest, keying.identity_of(route, digest), None), marshalled if may_keep else b""
        folder = _folder()
        try:
            identity = keying.identity_of(route, digest, route.marking.watched(copied))
        except Exception:  # the chain says why
            return None, b""
        # A path with `~` depends on the environment too.
        may_keep = may_keep and folder == _folder() and "~" not in repr([copied, route.policy.resources])
        return HitMemo(digest, identity, folder), marshalled if may_keep else b""

    def _look_up(
        self,
        fast: FastRoute,
        memo: HitMemo,
        caller: Caller,
        args: Arguments,
        request: object,
        scope: StoreScope | None,
    ) -> Entry | None:
        key, route = caller.key_for(memo.identity, fast.share), fast.route
        if self._memory is not None and self._memory.slot_of(key) is None:
            return None
        if scope is None:
            entry, survey = (self._memory.lookup if self._memory else self._client.look)(
                key, (), caller.reader
            )
        else:
            if memo.marks is None:
                try:
                    own = keying.own_marks(route, args, memo.digest, self._max_bytes)
                    memo.marks = (*route.marking.watched(args), *own)
                except Exception:  # the chain says why
                    return None
            entry, survey = self._client.look_ahead(scope, key, memo.marks, caller.reader)
        if entry is None or staleness(entry, survey, self._clock(), None):
            return None
        if self._needs_chain is not None:
            outcome = _unpacked(entry)
            if outcome is None or self._needs_chain(outcome, request):
                return None
        if self._memory and (slot := self._memory.slot_of(key)) and slot.entry is entry:
            memo.found = caller.audiences[fast.share], slot
        return entry

    def _remember(self, fast: FastRoute, marshalled: bytes, memo: HitMemo) -> None:
        if self._room <= 0:
            self.forget()
        if not fast.memos:
            self._with_memos.append(fast)
        fast.memos[marshalled] = memo
        self._room -= len(marshalled) + _MEMO_OVERHEAD


def _unpacked(entry: Entry) -> Outcome[Any] | None:
    try:
        return results.unpack(entry.payload, _CACHED, FRESH)
    except Unrepresentable:
        return None


def _folder() -> str:
    try:
        return os.getcwd()
    except OSError:
        return ""
