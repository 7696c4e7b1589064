"""Refuses the calls of a tool that keeps failing in transport, until a probe gets through."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.runtime import unwinding
from governor_core.chain.call import Call, CallNext, refused
from governor_core.chain.tries import WriteEffect, effect_of
from governor_core.outcome import Outcome
from governor_core.policy import health_keys
from governor_core.policy.blame import Fault
from governor_core.policy.resilience import Breaker
from governor_core.quality.tracker import HealthTracker
from governor_core.stores.protocol import Clock
from governor_core.telemetry.events import EventKind, Events

_HEALTHY_FROM = 0.75
_MAX_TOOLS = 10_000


class Probe:
    """Marks the one call that an open breaker lets through."""


@dataclass
class _Circuit:
    """A tool's failures in a row. `probe` is the one call that is running while its breaker is open."""

    settings: Breaker
    failures: int = 0
    open_until: float | None = None
    probe: Call | None = None


class Breakers:
    """The stage that keeps one circuit breaker for each tool that declares one."""

    def __init__(self, tracker: HealthTracker, events: Events, clock: Clock) -> None:
        self._tracker = tracker
        self._events = events
        self._clock = clock
        self._circuits: dict[str, _Circuit] = {}
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        settings = call.policy.breaker
        if settings is None or call.is_left_alone:
            return await call_next(call)
        if (wait := self._admit(call, settings)) is not None:
            return self._refused(call, wait)
        try:
            outcome = await call_next(call)
        except BaseException:
            unwinding(lambda: self._release(call))
            raise
        was_rejected = outcome.failed and effect_of(call.tries) is WriteEffect.NOT_APPLIED
        if call.paused or (was_rejected and call.last_try.fault is not Fault.TRANSPORT):
            self._release(call)  # it says nothing of whether the tool can be reached
        elif change := self._count(call, settings):
            self._events.emit(EventKind.BREAKER, change, call.tool.name, call.caller)
        return outcome

    def close(self, keys: Iterable[str]) -> None:
        with self._lock:
            for key in keys:
                self._circuits.pop(key, None)

    def healthy_equivalents(self, key: str) -> list[str]:
        """The names of the healthy equivalents of a tool whose breaker is open."""
        circuit = self._circuits.get(key)
        if circuit is None or circuit.open_until is None:
            return []
        return [name for given in circuit.settings.equivalents if (name := self._name_if_healthy(given))]

    def _admit(self, call: Call, settings: Breaker) -> float | None:
        """None if the call may run, and otherwise how long until one may."""
        with self._lock:
            circuit, now = self._circuits.get(call.route.health_key), self._clock()
            if circuit is None or circuit.open_until is None:
                return None
            if 0 < circuit.open_until - now <= settings.cooldown:  # or else the clock was set back
                return circuit.open_until - now
            # Should this probe hang, another follows a cooldown later.
            circuit.probe, circuit.open_until = call, now + settings.cooldown
            call.attach(Probe())
            return None

    def _release(self, call: Call) -> None:
        with self._lock:
            circuit = self._circuits.get(call.route.health_key)
            if circuit is not None and circuit.probe is call:
                circuit.probe, circuit.open_until = None, self._clock()

    def _count(self, call: Call, settings: Breaker) -> str | None:
        """Says how the breaker changed, if it did."""
        with self._lock:
            circuit = self._circuits.get(call.route.health_key) or _Circuit(settings)
            if circuit.open_until is not None and not call.state(Probe):
                return None  # it began before the breaker opened
            if call.last_try.fault is not Fault.TRANSPORT:
                self._circuits.pop(call.route.health_key, None)
                return None if circuit.open_until is None else "closed, as a probe got through"
            if len(self._circuits) < _MAX_TOOLS:
                self._circuits[call.route.health_key] = circuit
            circuit.failures, circuit.probe = circuit.failures + 1, None
            if circuit.failures < settings.failures:
                return None
            circuit.open_until = self._clock() + settings.cooldown
            return f"open for {settings.cooldown:g} s, after {circuit.failures} transport failures in a row"

    def _refused(self, call: Call, wait: float) -> Outcome[Any]:
        others = self.healthy_equivalents(call.route.health_key)
        notice = (
            f"This call was not run: the tool {call.tool.name[:100]!r} keeps failing. "
            f"It can be tried again in {math.ceil(wait)} seconds."
        )
        if others:
            notice += f" These do the same job and are healthy: {', '.join(others)}."
        return refused(call, "its breaker is open", notice)

    def _name_if_healthy(self, given: str) -> str | None:
        try:
            key = self._tracker.resolve(given)
        except LookupError:
            return None
        circuit = self._circuits.get(key or "")
        if (circuit and circuit.open_until is not None) or self._tracker.score(key).factor(
            self._clock()
        ) < _HEALTHY_FROM:
            return None
        return health_keys.parts_of(key or health_keys.completed(given))[2]
