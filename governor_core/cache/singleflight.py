"""Runs equal reads once while they are in flight."""

import functools
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from governor_core._util import forks
from governor_core._util.runtime import ASYNC, unwinding
from governor_core.cache.stage import Cache, reuse
from governor_core.chain.call import Call, CallNext
from governor_core.errors import StoreError
from governor_core.outcome import Outcome, Status
from governor_core.stores.client.client import StoreClient
from governor_core.stores.protocol import Stamp
from governor_core.telemetry.events import EventKind

_LIVENESS_CHECK = 0.5


class _Flight:
    """`landed` becomes True when the leader has finished, and False when it was cancelled."""

    __slots__ = ("is_alive", "is_followed", "landed", "leader", "stamp")
    landed: Future[bool]  # made for its first follower, as most have none

    def __init__(self, leader: Call, stamp: Stamp, is_alive: Callable[[], bool]) -> None:
        self.leader, self.stamp, self.is_alive, self.is_followed = leader, stamp, is_alive, False


class SingleFlight:
    def __init__(self, cache: Cache, client: StoreClient, join_timeout: float) -> None:
        self._cache = cache
        self._client = client
        self._join_timeout = join_timeout
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = threading.Lock()
        self._flights: dict[str, _Flight] = {}
        self._waiting: dict[Call, _Flight] = {}

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        deadline = None
        while call.bypass_reason is None:
            with self._lock:
                flight = self._board(call)
            if flight is None:
                break
            if flight.leader is call:
                key = call.key
                try:
                    outcome = await call_next(call)
                except BaseException:
                    unwinding(functools.partial(self._land, key, flight, False))
                    raise
                self._land(key, flight, True)
                return outcome
            deadline = deadline or time.monotonic() + self._join_timeout
            gave_up = await self._wait(flight, call, deadline)
            if flight.landed.done() and flight.landed.result():
                if joined := await self._join(flight, call):
                    return joined
                break
            if gave_up:
                break
            # The leader was cancelled, is dead or is queued, so one of its followers takes over.
            if hit := await self._cache.find(call):
                return hit
        call.skip_merge = True
        return await call_next(call)

    def _board(self, call: Call) -> _Flight | None:
        """The flight that this call leads or follows, or None if it must run beside one."""
        assert call.survey is not None
        flight = self._flights.get(call.key)
        if (
            flight
            and flight.is_alive()
            and call.survey.allows(flight.stamp)
            and flight.leader.etag == call.etag
        ):
            if not call.runtime.may_wait() or self._waits_on(flight.leader, call.ancestors):
                return None
            if not flight.is_followed:
                flight.is_followed, flight.landed = True, Future()
            self._waiting[call] = flight
            return flight
        flight = self._flights[call.key] = _Flight(call, call.survey.now, call.runtime.liveness())
        return flight

    def _waits_on(self, leader: Call, ancestors: list[Call]) -> bool:
        """Whether `leader` is one of `ancestors`, or needs one of them through calls that it has made."""
        if leader in ancestors:
            return True
        return bool(ancestors) and any(
            leader in follower.ancestors and self._waits_on(flight.leader, ancestors)
            for follower, flight in self._waiting.items()
        )

    def _withdraw(self, key: str, flight: _Flight) -> None:
        with self._lock:
            if self._flights.get(key) is flight:
                del self._flights[key]

    def _land(self, key: str, flight: _Flight, finished: bool) -> None:
        self._withdraw(key, flight)
        if flight.is_followed:  # which cannot change now that no call can find it
            flight.landed.set_result(finished)

    async def _wait(self, flight: _Flight, call: Call, deadline: float) -> bool:
        """True if the call gave up on a leader that is still alive."""
        try:
            while not flight.landed.done() and flight.is_alive():
                if (left := deadline - time.monotonic()) <= 0:
                    return True
                await call.runtime.wait(flight.landed, min(left, _LIVENESS_CHECK))
                job = flight.leader.job
                if call.runtime is not ASYNC and job and job.is_queued and not flight.landed.done():
                    # It may be waiting for the very thread that this call is in.
                    self._withdraw(call.key, flight)
                    break
            return False
        finally:
            unwinding(lambda: self._leave(call))

    def _leave(self, call: Call) -> None:
        with self._lock:
            self._waiting.pop(call, None)

    async def _join(self, flight: _Flight, call: Call) -> Outcome[Any] | None:
        entry = flight.leader.entry
        if entry is None or flight.leader.key != call.key_for(entry.share):
            return None
        if call.refresh and flight.leader.kind is EventKind.HIT:
            return None
        try:
            _, survey = await self._client.lookup(call.scope, None, entry.marks, call.caller.reader)
        except StoreError:
            return None
        return reuse(call, entry, Status.JOINED) if survey.allows(entry.stamp) else None
