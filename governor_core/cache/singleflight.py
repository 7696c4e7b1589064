"""Runs equal computations once within a process: the first leads, and the others wait for its result."""

import contextlib
import functools
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from typing import Any

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.runtime import ASYNC, Work, unwinding
from governor_core.cache.entries import reuse
from governor_core.cache.state import CacheState
from governor_core.errors import StoreError
from governor_core.outcome import Outcome, Status
from governor_core.stores.client.client import StoreClient
from governor_core.stores.protocol import Stamp
from governor_core.telemetry.events import EventKind

_LIVENESS_CHECK = 0.5


class _Flight:
    """One computation. `done` becomes True when its leader has finished, and False when it was cancelled."""

    __slots__ = ("done", "is_alive", "is_followed", "leader", "stamp")
    done: Future[bool]  # made for its first follower, as most have none

    def __init__(self, leader: CacheState, stamp: Stamp, is_alive: Callable[[], bool]) -> None:
        self.leader, self.stamp, self.is_alive, self.is_followed = leader, stamp, is_alive, False


class SingleFlight:
    """`get` looks in the cache again."""

    def __init__(
        self, get: Callable[[CacheState], Work[Outcome[Any] | None]], client: StoreClient, join_timeout: float
    ) -> None:
        self._get = get
        self._client = client
        self._join_timeout = join_timeout
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()
        self._flights: dict[str, _Flight] = {}
        self._waiting: dict[CacheState, _Flight] = {}

    async def run(self, state: CacheState, work: Callable[[], Work[Outcome[Any]]]) -> Outcome[Any]:
        deadline = None
        while state.bypass_reason is None:
            with self._lock:
                flight = self._lead_or_follow(state)
            if flight is None:
                break
            if flight.leader is state:
                key = state.key
                try:
                    outcome = await work()
                except BaseException:
                    unwinding(functools.partial(self._finish, key, flight, False))
                    raise
                self._finish(key, flight, True)
                return outcome
            deadline = deadline or time.monotonic() + self._join_timeout
            gave_up = await self._wait(flight, state, deadline)
            if flight.done.done() and flight.done.result():
                if joined := await self._join(flight, state):
                    return joined
                break
            if gave_up:
                break
            # The leader was cancelled, is dead or is queued, so one of its followers takes over.
            if hit := await self._get(state):
                return hit
        state.skip_merge = True
        return await work()

    def _lead_or_follow(self, state: CacheState) -> _Flight | None:
        """The flight that this caller leads or follows, or None if it must run beside one."""
        assert state.survey is not None
        flight, runtime = self._flights.get(state.key), state.scope.runtime
        if (
            flight
            and flight.is_alive()
            and state.survey.allows(flight.stamp)
            and flight.leader.etag == state.etag
        ):
            if not runtime.may_wait() or self._would_deadlock(flight.leader, state.enclosing):
                return None
            if not flight.is_followed:
                flight.done, flight.is_followed = Future(), True
            state.scope.cleanups.append(functools.partial(self._stop_waiting, state))
            self._waiting[state] = flight
            return flight
        flight = _Flight(state, state.survey.now, runtime.liveness())
        state.scope.cleanups.append(functools.partial(self._finish, state.key, flight, False))
        self._flights[state.key] = flight
        return flight

    def _would_deadlock(self, leader: CacheState, enclosing: Sequence[CacheState]) -> bool:
        """Whether `leader` is one of `enclosing`, or waits for one of them through calls that it has made."""
        if leader in enclosing:
            return True
        return bool(enclosing) and any(
            leader in follower.enclosing and self._would_deadlock(flight.leader, enclosing)
            for follower, flight in self._waiting.items()
        )

    def _remove(self, key: str, flight: _Flight) -> None:
        with self._lock:
            if self._flights.get(key) is flight:
                del self._flights[key]

    def _finish(self, key: str, flight: _Flight, has_result: bool) -> None:
        self._remove(key, flight)
        if flight.is_followed:  # which cannot change now that no caller can find it
            with contextlib.suppress(InvalidStateError):  # it has finished already
                flight.done.set_result(has_result)

    async def _wait(self, flight: _Flight, state: CacheState, deadline: float) -> bool:
        """Returns True if the follower gave up on a leader that is still alive."""
        runtime = state.scope.runtime
        try:
            while not flight.done.done() and flight.is_alive():
                if (left := deadline - time.monotonic()) <= 0:
                    return True
                await runtime.wait(flight.done, min(left, _LIVENESS_CHECK))
                if runtime is not ASYNC and flight.leader.is_queued() and not flight.done.done():
                    # The leader may be waiting for the very thread that this follower is in.
                    self._remove(state.key, flight)
                    break
            return False
        finally:
            unwinding(lambda: self._stop_waiting(state))

    def _stop_waiting(self, state: CacheState) -> None:
        with self._lock:
            self._waiting.pop(state, None)

    async def _join(self, flight: _Flight, state: CacheState) -> Outcome[Any] | None:
        entry = flight.leader.entry
        if entry is None or flight.leader.key != state.key_for(entry.share):
            return None
        if state.refresh and flight.leader.kind is EventKind.HIT:
            return None
        try:
            _, survey = await self._client.lookup(state.scope, None, entry.marks, state.caller.reader)
        except StoreError:
            return None
        return reuse(state, entry, Status.JOINED) if survey.allows(entry.stamp) else None
