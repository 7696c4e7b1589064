"""The cache that tool reads and replayed answers share: `get`, `put` and `get_or_compute`."""

import functools
import time
from typing import Any

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache
from governor_core.cache import results
from governor_core.cache.entries import reuse, staleness
from governor_core.cache.lease import Leases
from governor_core.cache.singleflight import SingleFlight
from governor_core.cache.state import CacheState, Compute, Computed, Dependencies
from governor_core.chain.services import Services
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import digests
from governor_core.keys.digests import Share
from governor_core.outcome import Outcome, Status
from governor_core.stores.client.client import StoreTooSlow
from governor_core.stores.protocol import ANSWERS, Entry
from governor_core.telemetry.events import EventKind

NOTHING_STORED = "no stored result"

_FAILING = "the store is failing"
_SLOW = "the store is too slow"
_MAX_NARROWED = 10_000


class Cache:
    """A failing store never raises here. It makes a miss, whose result is not stored."""

    def __init__(self, services: Services) -> None:
        self._events = services.events
        self._client = client = services.client
        self._clock = services.clock
        self._config = config = services.config
        self._single_flight = SingleFlight(self.get, client, config.join_timeout)
        self._leases = Leases(self.get, client, config.join_timeout)
        self._saves = 0
        # Reads that inherited a narrower audience than they declare, and so are stored under another key.
        self._narrowed: LRUCache[str, Share] = LRUCache(_MAX_NARROWED)
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()

    async def get(self, state: CacheState, status: Status = Status.CACHED) -> Outcome[Any] | None:
        """Returns a hit, or else None with `state` ready for `put`."""
        state.key = state.key or state.key_for(state.share)
        state.saves_seen = self._saves
        try:
            entry, survey = await self._client.lookup(state.scope, *state.lookup[1])
        except StoreTooSlow:
            if state.survey is None:  # or else its earlier lookup still lets it be stored
                state.bypass(_SLOW)
            return None
        except StoreError:
            state.bypass(_FAILING)
            return None
        now = self._clock()
        state.survey, state.looked_at = survey, now
        state.dependencies = Dependencies(survey.now, state.marks, now + state.ttl, state.share)
        if survey.held:
            state.bypass(f"{survey.cause} is running or may still land")
        elif entry is None:
            state.miss_reason = state.refresh or state.miss_reason or NOTHING_STORED
        elif stale := staleness(entry, survey, now, state.etag):
            state.miss_reason = stale
        else:
            return reuse(state, entry, status)
        return None

    async def put(self, state: CacheState, computed: Computed) -> str:
        """Stores a result that was computed after `get`, if still fresh. Returns the outcome's reason."""
        assert state.dependencies is not None and state.survey is not None
        try:
            payload = results.pack(computed.outcome, self._config.max_value_bytes, self._client.is_infallible)
        except Unrepresentable as why:
            return f"the result cannot be stored: {why}"
        stamp, marks, expires, share = state.dependencies
        entry = state.entry = Entry(
            state.label,
            payload,
            stamp,
            expires,
            marks,
            share,
            state.etag,
            computed.fingerprint,
            computed.seconds,
        )
        if share != state.share or self._narrowed:
            state.key = state.key_for(share)
            self._note_share(state, share)
        ttl = expires - self._clock()
        if ttl <= 0:
            return "it expired before it could be stored" if state.ttl else "ttl is 0"
        try:
            survey = await self._client.save(
                state.scope, state.key, entry, state.caller.reader, ttl, state.lease
            )
        except StoreTooSlow:
            state.kind = EventKind.MISS  # it is being stored in the background
            return state.miss_reason
        except StoreError:
            return _FAILING
        self._saves += 1
        if not survey.allows(entry.stamp):
            how = "depends on a result from before" if survey.allows(state.survey.now) else "overlapped"
            state.bypass(reason := f"it {how} {survey.cause}")
            return reason
        state.kind = EventKind.MISS
        return state.miss_reason

    async def get_or_compute(
        self, state: CacheState, compute: Compute, *, merge: bool = True
    ) -> Outcome[Any]:
        """Serves a hit, or joins an equal computation in flight, or else computes and stores a result."""
        state.key = state.key_for(self._likely_share(state))
        began = self._events.tracer and time.time_ns()
        hit = await self.get(state)
        if began and state.label != ANSWERS:  # replay traces its several lookups as one
            self._trace(state, "lookup", "hit" if hit else "error" if state.scope.failure else "miss", began)
        if hit:
            return hit
        if not merge or self._config.shadow:  # in shadow mode no call waits for another
            return await self._compute(state, compute)
        work = functools.partial(self._compute_unless_stored, state, compute)
        return await self._single_flight.run(state, functools.partial(self._leases.run, state, work))

    async def _compute_unless_stored(self, state: CacheState, compute: Compute) -> Outcome[Any]:
        """An equal computation may have been stored between this one's miss and its turn to run."""
        may_be_stored = state.skip_merge or state.saves_seen != self._saves or self._client.store.shared
        hit = await self.get(state) if may_be_stored and state.bypass_reason is None else None
        return hit or await self._compute(state, compute)

    async def _compute(self, state: CacheState, compute: Compute) -> Outcome[Any]:
        computed = await compute()
        outcome = computed.outcome
        if outcome.has_value and not outcome.failed:
            began = state.bypass_reason is None and self._events.tracer and time.time_ns()
            outcome.reason = state.bypass_reason or await self.put(state, computed)
            if began:
                result = "error" if outcome.reason == _FAILING else "skipped"
                self._trace(state, "store", "stored" if state.kind is EventKind.MISS else result, began)
        return outcome

    def _trace(self, state: CacheState, operation: str, result: str, began_ns: int) -> None:
        if tracer := self._events.tracer:
            tracer.used_store(None if state.label == ANSWERS else state.label, operation, result, began_ns)

    def _likely_share(self, state: CacheState) -> Share:
        if state.share == "session" or not self._narrowed:
            return state.share
        with self._lock:
            return digests.narrowest(state.share, self._narrowed.get(state.identity, state.share))

    def _note_share(self, state: CacheState, share: Share) -> None:
        with self._lock:
            if share == state.share:
                self._narrowed.pop(state.identity, None)
            else:
                self._narrowed[state.identity] = share
