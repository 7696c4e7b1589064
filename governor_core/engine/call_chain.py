"""Puts the stages of a call in order."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from governor_core._util import forks
from governor_core.cache.keying import Keying
from governor_core.cache.lease import Leases
from governor_core.cache.nesting import Nesting
from governor_core.cache.singleflight import SingleFlight
from governor_core.cache.stage import Cache
from governor_core.cache.writes import Polls, write
from governor_core.chain.call import Call, CallNext, Stage, chained
from governor_core.chain.cut_off import refuse_cut_off
from governor_core.chain.loops import Loops
from governor_core.chain.report import report, traced
from governor_core.chain.shadow import shadow
from governor_core.engine.services import Services
from governor_core.execution import layers
from governor_core.execution.batch import Batches
from governor_core.execution.circuit_breaker import Breakers
from governor_core.execution.execute import execute
from governor_core.execution.judge import judge
from governor_core.execution.retry import retry
from governor_core.once.stage import Once
from governor_core.policy.effects import Poll, Write
from governor_core.policy.tool import HookLevel

if TYPE_CHECKING:
    from governor_core.inbound.call_stage import Screening


class Shape(NamedTuple):
    """All of a call that decides its stages."""

    effect: str
    relayed: bool
    guarded: bool
    confirmed: bool
    nested: bool
    cut_off: bool


def shape_of(call: Call) -> Shape:
    policy, effect = call.policy, "read"
    if not call.tool.exists:
        effect = "missing"
    elif isinstance(policy, Write):
        effect = "once" if policy.once_within and not call.observed else "write"
    elif isinstance(policy, Poll):
        effect = "poll"
    guarded = policy.retry is not None or policy.breaker is not None
    confirmed = isinstance(policy, Write) and policy.confirm and call.tool.exists
    relayed = call.tool.level is HookLevel.MIDDLEWARE
    return Shape(effect, relayed, guarded, confirmed, call.parent is not None, call.request.cut_off)


class CallChains:
    """A chain is built when a call first needs it. A stage that is not configured is not in it."""

    def __init__(self, services: Services, again: Callable[[Call], Call]) -> None:
        self._services = services
        config, client, clock = services.config, services.client, services.clock
        limit, wait = config.max_value_bytes, config.join_timeout
        self.cache = Cache(client, services.events, clock, limit)
        self.merging: list[Stage] = [SingleFlight(self.cache, client, wait)]
        if client.store.shared:
            self.merging.append(Leases(self.cache, client, wait))
        if config.shadow:  # in which no call waits for another
            self.merging = []
        self.loops = Loops(services.turns, clock) if config.loops else None
        self.once = Once(services)
        self.breakers = Breakers(services.tracker, services.events, clock)
        self.batches = Batches()
        self._nesting, self._polls = Nesting(), Polls(client)
        self._judging: list[Stage] = [functools.partial(judge, services.tracker)]
        self._built: dict[Shape, CallNext] = {}
        self._budget: list[Stage] = []
        if services.budget is not None:
            with forks.importing:
                from governor_core.context.call_stage import Budget
                from governor_core.context.write_back import WriteBackCheck

            self._budget = [WriteBackCheck(), Budget(services.budget, client, services.warnings, clock)]
        self.verifier = None
        if config.verify and not config.shadow:
            with forks.importing:
                from governor_core.cache.verify import Verifier

            self.verifier = Verifier(config.verify, client, services.events, again, self._executing([]))

    def of(self, shape: Shape) -> CallNext:
        if shape not in self._built:
            self._built[shape] = self._build(shape)
        return self._built[shape]

    def leave_out_what_needs_real_calls(self) -> None:
        """For playing a trace, in which no two calls overlap and no tool's health is at stake."""
        self.merging, self._judging = [], []

    def rebuild(self) -> None:
        self._built = {}

    def _build(self, shape: Shape) -> CallNext:
        services = self._services
        running: list[Stage] = []
        if shape.effect in ("write", "once"):
            running = [self.once.undo, functools.partial(write, services.client, services.declarations)]
        if shape.effect == "poll":
            running = [self._polls]
        if shape.guarded:
            running = [self.breakers, *running, functools.partial(retry, services.clock)]
        relay: list[Stage] = [functools.partial(layers.relay, services.client)] * shape.relayed
        return chained([*self._first(shape), *self._deciding(shape), *running], self._executing(relay))

    def _first(self, shape: Shape) -> list[Stage]:
        services, config = self._services, self._services.config
        stages: list[Stage] = [functools.partial(traced, services.events)] if services.events.tracer else []
        stages.append(functools.partial(report, services.events))
        if shape.nested:
            stages.append(self._nesting)
        if config.shadow:
            stages.append(shadow)
        loops: list[Stage] = [self.loops] if self.loops else []
        if services.pipeline is None:
            stages += loops
        else:
            screening = self._screening()
            stages += [screening.listen, *loops, screening.admit]
        if shape.cut_off:
            stages.append(refuse_cut_off)
        return [*stages, *self._budget]

    def _deciding(self, shape: Shape) -> list[Stage]:
        if shape.effect != "read":
            confirm: list[Stage] = [self._screening().confirm] if shape.confirmed else []
            return [*confirm, self.once] if shape.effect == "once" else confirm
        cache, keying = self.cache, Keying(self._services.warnings, self._services.config.max_value_bytes)
        verify = [self.verifier] if self.verifier else []
        merging = [*self.merging, cache.recheck] if self.merging else []
        return [keying, *verify, cache.serve, *merging, cache.keep]

    def _executing(self, relay: list[Stage]) -> CallNext:
        last: CallNext = functools.partial(execute, self._services.clock, self.batches)
        return chained([*self._judging, *relay], last)

    def _screening(self) -> "Screening":
        with forks.importing:
            from governor_core.inbound.call_stage import Screening
            from governor_core.inbound.pipeline import Pipeline

        services = self._services
        pipeline = Pipeline() if services.pipeline is None else services.pipeline
        return Screening(
            pipeline, services.client, services.warnings, services.clock, services.config.max_value_bytes
        )
