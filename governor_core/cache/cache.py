"""Serves a read from the store, and stores its result."""

import threading
import time
from typing import Any

from cachetools import LRUCache

from governor_core._util import forks
from governor_core._util.runtime import Work
from governor_core.cache import results
from governor_core.cache.keying import Uncacheable, etag_of
from governor_core.chain.call import Call, CallNext, Dependencies
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import digests
from governor_core.keys.digests import Share
from governor_core.outcome import NOTHING, Outcome, Status
from governor_core.policy.effects import Read
from governor_core.stores.client.client import StoreClient
from governor_core.stores.protocol import ANSWERS, Clock, Entry, Survey, new_tuple
from governor_core.telemetry.events import EventKind, Events

FRESH = "a stored result is still fresh"
IN_FLIGHT = "an equal call was in flight"
NOTHING_STORED = "no stored result"

_MISS = EventKind.MISS
_FAILING = "the store is failing"
_MAX_NARROWED = 10_000


class Cache:
    """Three stages: `serve`, and then, after the merging of calls in flight, `recheck` and `keep`."""

    def __init__(self, client: StoreClient, events: Events, clock: Clock, max_bytes: int) -> None:
        self._events = events
        self._client = client
        self._clock = clock
        self._max_bytes = max_bytes
        self._saves = 0
        # Reads that inherited a narrower audience than they declare, and so are stored under another key.
        self._narrowed: LRUCache[str, Share] = LRUCache(_MAX_NARROWED)
        self._has_narrowed = False
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = threading.Lock()

    async def serve(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        if call.bypass_reason is None:
            call.key = call.caller.key_for(
                call.identity, self._likely_share(call) if self._has_narrowed else call.share
            )
            began = self._events.tracer and time.time_ns()
            hit = await self.find(call)
            if began and call.tool.name != ANSWERS:  # replay tells of its own lookups
                self._trace(
                    call,
                    "lookup",
                    "hit" if hit else "error" if call.bypass_reason == _FAILING else "miss",
                    began,
                )
            if hit:
                return hit
        return await call_next(call)

    def recheck(self, call_next: CallNext, call: Call) -> Work[Outcome[Any]]:
        """An equal call may have landed between this one's miss and its turn to run."""
        may_have = call.skip_merge or call.saves_seen != self._saves or self._client.store.shared
        return (
            self._look_again(call_next, call) if may_have and call.bypass_reason is None else call_next(call)
        )

    async def _look_again(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        return await self.find(call) or await call_next(call)

    async def find(self, call: Call, status: Status = Status.CACHED) -> Outcome[Any] | None:
        """A hit, or None with the call ready to run."""
        assert isinstance(call.policy, Read)
        key = call.key if call.policy.ttl and not call.refresh else None
        call.saves_seen = self._saves
        try:
            entry, survey = await self._client.lookup(call.scope, key, call.marks, call.caller.reader)
        except StoreError:
            call.bypass_reason = _FAILING
            return None
        now = self._clock()
        call.survey = survey
        call.dependencies = new_tuple(
            Dependencies, (survey.now, call.marks, now + call.policy.ttl, call.share)
        )
        if survey.held:
            call.bypass_reason = f"{survey.cause} is running or may still land"
        elif entry is None:
            call.miss = call.refresh or call.miss or NOTHING_STORED
        elif stale := staleness(entry, survey, now, call.etag):
            call.miss = stale
        else:
            return reuse(call, entry, status)
        return None

    async def keep(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        outcome = await call_next(call)
        if call.open_children and call.bypass_reason is None:
            call.bypass_reason = "a call that it made was still running"
        if not outcome.failed and not call.paused and outcome._value is not NOTHING:
            began = call.bypass_reason is None and self._events.tracer and time.time_ns()
            outcome.reason = call.bypass_reason or await self._store(call, outcome)
            if began:
                result = "error" if outcome.reason == _FAILING else "skipped"
                self._trace(call, "store", "stored" if call.kind is EventKind.MISS else result, began)
        return outcome

    async def _store(self, call: Call, outcome: Outcome[Any]) -> str:
        """Stores the result if it may, and returns the reason for the call's outcome."""
        dependencies = call.dependencies
        assert dependencies is not None and isinstance(call.policy, Read)
        try:
            payload = results.pack(outcome, self._max_bytes, self._client.is_infallible)
        except Unrepresentable as why:
            return f"the result cannot be stored: {why}"
        try:
            if call.policy.etag is not None and await etag_of(call) != call.etag:
                raise Uncacheable("its etag changed while it ran")
        except Uncacheable as bypass_reason:
            return str(bypass_reason)
        fingerprint = call.fingerprint(outcome)
        stamp, marks, expires, share = dependencies
        fields = (call.tool.name, payload, stamp, expires, marks, share, call.etag, fingerprint, call.seconds)
        entry = call.entry = new_tuple(Entry, fields)
        if share != call.share or self._has_narrowed:
            call.key = call.key_for(share)
            self._note_share(call, share)
        ttl = expires - self._clock()
        if ttl <= 0:
            return "it expired before it could be stored" if call.policy.ttl else "ttl is 0"
        try:
            survey = await self._client.save(call.scope, call.key, entry, call.caller.reader, ttl)
        except StoreError:
            return _FAILING
        self._saves += 1
        if not survey.allows(entry.stamp):
            began_in_time = call.survey is not None and survey.allows(call.survey.now)
            call.bypass_reason = (
                f"it {'rests on a result from before' if began_in_time else 'overlapped'} {survey.cause}"
            )
            return call.bypass_reason
        call.kind = _MISS
        return call.miss

    def _trace(self, call: Call, operation: str, result: str, began_ns: int) -> None:
        if tracer := self._events.tracer:
            tracer.used_store(
                None if call.tool.name == ANSWERS else call.tool.name, operation, result, began_ns
            )

    def _likely_share(self, call: Call) -> Share:
        if call.share == "session":
            return call.share
        with self._lock:
            return digests.narrowest(call.share, self._narrowed.get(call.identity, call.share))

    def _note_share(self, call: Call, share: Share) -> None:
        self._has_narrowed = True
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
    call.dependencies = Dependencies(entry.stamp, entry.marks, entry.expires, entry.share)
    return outcome


def staleness(entry: Entry, survey: Survey, now: float, etag: str | None) -> str | None:
    if not survey.allows(entry.stamp):
        return f"invalidated by {survey.cause}"
    if entry.expires <= now:
        return "expired"
    return None if entry.etag == etag else "its etag changed"
