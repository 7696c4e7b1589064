"""Serves a read from the store, and stores its result."""

import threading
import time
from typing import Any

from cachetools import LRUCache

from governor_core import forks, keys
from governor_core.calls import results
from governor_core.calls.call import Basis, Call, Proceed
from governor_core.calls.keying import Doubt, etag_of
from governor_core.errors import StoreError, Unrepresentable
from governor_core.events import EventKind, Events
from governor_core.keys import Share
from governor_core.ledger.ledger import Ledger
from governor_core.outcome import Outcome, Status
from governor_core.policy import Read
from governor_core.stores.protocol import ANSWERS, Clock, Entry, Survey

FRESH = "a stored result is still fresh"
IN_FLIGHT = "an equal call was in flight"
NOTHING_STORED = "no stored result"

_FAILING = "the store is failing"
_MAX_NARROWED = 10_000


class Cache:
    """Three stages: `serve`, and then, after the merging of calls in flight, `recheck` and `keep`."""

    def __init__(self, ledger: Ledger, clock: Clock, max_bytes: int) -> None:
        self._ledger = ledger
        self._clock = clock
        self._max_bytes = max_bytes
        # Reads that inherited a narrower audience than they declare, and so are stored under another key.
        self._narrowed: LRUCache[str, Share] = LRUCache(_MAX_NARROWED)
        self.after_fork()
        forks.watch(self)

    def after_fork(self) -> None:
        self._lock = threading.Lock()

    async def serve(self, proceed: Proceed, call: Call) -> Outcome[Any]:
        if call.doubt is None:
            call.key = call.key_for(self._likely_share(call))
            if hit := await self.find(call):
                return hit
        return await proceed(call)

    async def recheck(self, proceed: Proceed, call: Call) -> Outcome[Any]:
        """An equal call may have landed between this one's miss and its turn to run."""
        if call.doubt is None and (hit := await self.find(call)):
            return hit
        return await proceed(call)

    async def find(self, call: Call, status: Status = Status.CACHED) -> Outcome[Any] | None:
        """A hit, or None with the call ready to run."""
        assert isinstance(call.policy, Read)
        key = call.key if call.policy.ttl and not call.refresh else None
        try:
            entry, survey = await self._ledger.lookup(call.visit, key, call.marks, call.caller.reader)
        except StoreError:
            call.doubt = _FAILING
            return None
        now = self._clock()
        call.survey = survey
        call.basis = Basis(survey.now, call.marks, now + call.policy.ttl, call.share)
        if survey.held:
            call.doubt = f"{survey.cause} is running or may still land"
        elif entry is None:
            call.miss = call.refresh or call.miss or NOTHING_STORED
        elif stale := staleness(entry, survey, now, call.etag):
            call.miss = stale
        else:
            return reuse(call, entry, status)
        return None

    async def keep(self, proceed: Proceed, call: Call) -> Outcome[Any]:
        outcome = await proceed(call)
        if call.open_children and call.doubt is None:
            call.doubt = "a call that it made was still running"
        if outcome.has_value and not outcome.failed and not call.paused:
            outcome.reason = call.doubt or await self._store(call, outcome)
        return outcome

    async def _store(self, call: Call, outcome: Outcome[Any]) -> str:
        """Stores the result if it may, and returns the reason for the call's outcome."""
        basis = call.basis
        assert basis is not None and isinstance(call.policy, Read)
        try:
            payload = results.pack(outcome, self._max_bytes)
        except Unrepresentable as why:
            return f"the result cannot be stored: {why}"
        try:
            if await etag_of(call) != call.etag:
                raise Doubt("its etag changed while it ran")
        except Doubt as doubt:
            return str(doubt)
        fingerprint = call.fingerprint(outcome)
        entry = call.entry = Entry(
            call.tool.name,
            payload,
            basis.stamp,
            basis.expires,
            basis.marks,
            basis.share,
            call.etag,
            fingerprint,
            call.seconds,
        )
        call.key = call.key_for(basis.share)
        self._note_share(call, basis.share)
        ttl = basis.expires - self._clock()
        if ttl <= 0:
            return "it expired before it could be stored" if call.policy.ttl else "ttl is 0"
        try:
            survey = await self._ledger.ask(
                call.visit, self._ledger.store.save, call.key, entry, call.caller.reader, ttl
            )
        except StoreError:
            return _FAILING
        if not survey.allows(entry.stamp):
            began_in_time = call.survey is not None and survey.allows(call.survey.now)
            call.doubt = (
                f"it {'rests on a result from before' if began_in_time else 'overlapped'} {survey.cause}"
            )
            return call.doubt
        call.kind = EventKind.MISS
        return call.miss

    def _likely_share(self, call: Call) -> Share:
        if call.share == "session" or not self._narrowed:
            return call.share
        with self._lock:
            return keys.narrowest(call.share, self._narrowed.get(call.identity, call.share))

    def _note_share(self, call: Call, share: Share) -> None:
        if share != call.share or self._narrowed:
            with self._lock:
                if share == call.share:
                    self._narrowed.pop(call.identity, None)
                else:
                    self._narrowed[call.identity] = share


def reuse(call: Call, entry: Entry, status: Status) -> Outcome[Any] | None:
    """Answers a call with another's result, unless that cannot be read."""
    try:
        outcome = results.unpack(
            entry.payload, status, FRESH if status is Status.CACHED else IN_FLIGHT, call.request.function
        )
    except Unrepresentable as why:
        call.miss = f"the stored result cannot be read: {why}"
        return None
    call.kind = EventKind.HIT if status is Status.CACHED else EventKind.JOIN
    call.entry = entry
    call.saved = entry.seconds
    call.basis = Basis(entry.stamp, entry.marks, entry.expires, entry.share)
    return outcome


def staleness(entry: Entry, survey: Survey, now: float, etag: str | None) -> str | None:
    if not survey.allows(entry.stamp):
        return f"invalidated by {survey.cause}"
    if entry.expires <= now:
        return "expired"
    return None if entry.etag == etag else "its etag changed"


class TracedCache(Cache):
    """Tells a tracer of each call's first lookup, and of each save. Replay tells of its own lookups."""

    def __init__(self, ledger: Ledger, clock: Clock, max_bytes: int, events: Events) -> None:
        super().__init__(ledger, clock, max_bytes)
        self._events = events

    async def find(self, call: Call, status: Status = Status.CACHED) -> Outcome[Any] | None:
        began, is_first = time.time_ns(), call.survey is None
        hit = await super().find(call, status)
        if self._events.tracer and is_first and call.tool.name != ANSWERS:
            result = "hit" if hit else "error" if call.doubt == _FAILING else "miss"
            self._events.tracer.used_store(call.tool.name, "lookup", result, began)
        return hit

    async def _store(self, call: Call, outcome: Outcome[Any]) -> str:
        began = time.time_ns()
        reason = await super()._store(call, outcome)
        if self._events.tracer:
            result = "stored" if call.kind is EventKind.MISS else "error" if reason == _FAILING else "skipped"
            tool = None if call.tool.name == ANSWERS else call.tool.name
            self._events.tracer.used_store(tool, "store", result, began)
        return reason
