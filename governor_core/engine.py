"""Puts the stages in order, and sends calls and steps down them."""

import functools
import itertools
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from governor_core import keys
from governor_core.admitting import Admitting
from governor_core.calls import layers
from governor_core.calls.batch import Batches
from governor_core.calls.breaker import Breakers
from governor_core.calls.budget import Budget
from governor_core.calls.cache import Cache
from governor_core.calls.call import Call, Proceed, Stage, chained, running_call
from governor_core.calls.execute import execute, pass_through
from governor_core.calls.flight import Flights
from governor_core.calls.judge import judge
from governor_core.calls.keying import Keying
from governor_core.calls.lease import Leases
from governor_core.calls.loops import Loops
from governor_core.calls.nesting import Nesting
from governor_core.calls.observe import Observation, Observing
from governor_core.calls.once import Once
from governor_core.calls.report import report
from governor_core.calls.retry import retry
from governor_core.calls.screening import Screening
from governor_core.calls.shortcut import Shortcut
from governor_core.calls.writes import Polls, write
from governor_core.context.pages import Pages
from governor_core.context.settings import ContextBudget
from governor_core.declarations import Declarations
from governor_core.errors import StoreError, Unrepresentable, Warnings
from governor_core.events import Events
from governor_core.inbound.desk import Desk
from governor_core.inbound.pipeline import Pipeline
from governor_core.inbound.profiles import Profiling
from governor_core.keys import Caller
from governor_core.ledger.ledger import Ledger, Visit
from governor_core.outcome import Outcome
from governor_core.policy import Arguments, Declaration, Poll, Read, Write
from governor_core.quality.book import Book
from governor_core.quality.ranking import Ranking
from governor_core.replay.settings import Replay
from governor_core.runtime import BLOCKING, Runtime, Work
from governor_core.selection.offers import Offers
from governor_core.statistics import Statistics
from governor_core.steps import step as steps
from governor_core.steps.budget import Shaping
from governor_core.steps.replay import Replayer
from governor_core.steps.screening import Screening as StepScreening
from governor_core.steps.select import select
from governor_core.steps.stop import stop
from governor_core.stores.protocol import Clock, Store
from governor_core.tools import PAGER, Layer, Tool, ToolCall
from governor_core.transcript import Answer
from governor_core.turns import Turn, Turns

_OBSERVING = Observing()


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`Governor`'s options, checked."""

    namespace: str
    clock: Clock | None
    loops: bool
    grace: float
    join_timeout: float
    max_value_bytes: int
    trust_read_only_hint: bool | str | Iterable[str]
    replay: Replay | None
    inbound: Pipeline | None
    context: ContextBudget | None


class Engine:
    def __init__(self, declared: Mapping[str, Declaration], store: Store, settings: Settings) -> None:
        self.settings = settings
        self.clock = settings.clock or time.time
        self.warnings = Warnings()
        self.declarations = Declarations(declared, settings.trust_read_only_hint, self.warnings)
        self.statistics = Statistics()
        self.events = Events(
            settings.namespace, self.clock, self.statistics.tally, self.statistics.tally_step
        )
        self.turns = Turns()
        self.ledger = Ledger(store, self.events, self.clock, settings.grace)
        self.enabled = True
        self.closed = False
        self.adapter_names_users = False
        # One item per open `disabled()` block: the tools that it names, or none for all.
        self.switched_off: list[tuple[str, ...]] = []
        limit, wait = settings.max_value_bytes, settings.join_timeout
        self._loops = Loops(self.turns, self.clock) if settings.loops else None
        self._once = Once(self.ledger, self.warnings, settings.namespace, settings.clock, limit, wait)
        self._shortcut = Shortcut(self.declarations, self.ledger, self.events, self._loops, self.clock, limit)
        cache = Cache(self.ledger, self.clock, limit)
        merging: list[Stage] = [Flights(cache, self.ledger, wait)]
        if store.shared:
            merging.append(Leases(cache, self.ledger, wait))
        self.book = Book(store, self.clock)
        self.ranking = Ranking(self.book, self.ledger, self.clock)
        self.breakers = Breakers(self.book, self.events, self.clock)
        self._batches = Batches()
        self._chains = self._build_chains(cache, merging)
        self.offers = Offers(
            self.declarations,
            self.ranking,
            self.breakers,
            self.ledger,
            self.events,
            self.warnings,
            self.clock,
        )
        self.replayer = None
        if settings.replay is not None:
            self.replayer = Replayer(
                settings.replay, self.declarations, self.ledger, cache, merging, self.events, self.clock
            )
        self.admitting = None if settings.inbound is None else Admitting(settings.inbound, self.events)
        self.screening: StepScreening | None = None
        self.shaping = self.pager = None
        if (budget := settings.context) is not None:
            pages = Pages(
                self.ledger, self.clock, budget.text_limit, lambda: getattr(running_call(), "caller", None)
            )
            self.shaping = Shaping(budget, pages, self.events)
            self.pager = pages.tool if budget.text_limit else None
            self.declarations.add(PAGER, Read(ttl=0, resources=[]), PAGER)
        self.step_stages = self._build_step_stages()
        store.open(settings.namespace, settings.clock)
        if self.declarations.has_once_only:
            self._once.warn_of_weak_store()

    def _build_step_stages(self) -> list[steps.Stage]:
        stages: list[steps.Stage] = [functools.partial(stop, self.events)]
        if (pipeline := self.settings.inbound) is not None:
            screening = self.screening = StepScreening(
                self, pipeline, self.declarations, self.ledger, self.events, self.clock
            )
            stages = [screening.listen, *stages, screening.shape]
        return [
            *stages,
            functools.partial(select, self.offers),
            *(each for each in (self.shaping, self.replayer) if each),
        ]

    def _build_chains(self, cache: Cache, merging: Sequence[Stage]) -> dict[tuple[str, bool, bool], Proceed]:
        """A chain for each kind of call, by whether it has a relay, and whether retries or a breaker."""
        ledger = self.ledger
        first: list[Stage] = [functools.partial(report, self.events), Nesting()]
        pipeline, limit = self.settings.inbound, self.settings.max_value_bytes
        screening = Screening(
            Pipeline() if pipeline is None else pipeline, ledger, self.warnings, self.clock, limit
        )
        if pipeline is not None:
            first.append(screening.listen)
        if self._loops:
            first.append(self._loops)
        if pipeline is not None:
            first.append(screening.admit)
        if self.settings.context is not None:
            first.append(Budget(self.settings.context, ledger, self.warnings, self.clock))
        keying = Keying(self.warnings, limit)
        # The stages before a breaker, and those after it.
        by_kind: dict[str, tuple[list[Stage], list[Stage]]] = {
            "read": ([keying, cache.serve, *merging, cache.recheck, cache.keep], []),
            "poll": ([], [Polls(ledger)]),
            "write": ([screening.confirm], [functools.partial(write, ledger)]),
            "once": ([screening.confirm, self._once], [functools.partial(write, ledger)]),
            "missing": ([], []),
        }
        retrying: Stage = functools.partial(retry, self.clock)
        judging: Stage = functools.partial(judge, self.book)
        relay: list[Stage] = [functools.partial(layers.relay, ledger)]
        last: Proceed = functools.partial(execute, self.clock, self._batches)
        chains = {}
        for kind, relayed, guarded in itertools.product(by_kind, (False, True), (False, True)):
            before, after = by_kind[kind]
            middle = [self.breakers, *after, retrying] if guarded else after
            stages = [*first, *before, *middle, judging, *(relay if relayed else [])]
            chains[kind, relayed, guarded] = chained(stages, last)
        return chains

    def declare(self, name: str, declaration: Declaration, function: str) -> None:
        self.declarations.add(name, declaration, function)
        self._shortcut.forget_routes()

    def try_hit(
        self,
        runtime: Runtime,
        caller: Caller,
        turn: Turn | None,
        tool: Tool,
        args: Arguments,
        step: object = None,
    ) -> Outcome[Any] | Visit:
        """For a call that no other is making: a hit that needs no chain, or else the visit for one."""
        may_block = runtime is BLOCKING or not self.ledger.store.shared
        inbound = self.settings.inbound
        if inbound is not None and ((turn and turn.interrupted) or inbound._builtin(Profiling)):
            return Visit(runtime)
        if self.settings.context is not None:  # a hit counts against caps, and may hold an image
            return Visit(runtime)
        if may_block and self.enabled and not self.switched_off and not self.closed:
            try:
                return self._shortcut.hit(caller, turn, tool, args, step) or Visit(runtime)
            except StoreError as failure:
                return Visit(runtime, failure)
        return Visit(runtime)

    async def call(
        self, runtime: Runtime, caller: Caller, turn: Turn | None, request: ToolCall, step: object = None
    ) -> Outcome[Any]:
        """The door for a tool call."""
        parent = running_call()
        if parent is not None and parent.owner is self and layers.continues(parent, request):
            return await pass_through(self._batches, runtime, parent, request)
        tried: Outcome[Any] | Visit = Visit(runtime)
        if parent is None:
            tried = self.try_hit(runtime, caller, turn, request.tool, request.args, step)
        if isinstance(tried, Outcome):
            return tried
        return await self.send(self.prepare(tried, caller, turn, request, step))

    def prepare(
        self, visit: Visit, caller: Caller, turn: Turn | None, request: ToolCall, step: object
    ) -> Call:
        self._refuse_if_closed()
        tool = request.tool
        args = {**tool.defaults, **request.args} if tool.defaults else request.args
        policy, doubt = self.declarations.policy_for(tool, args)
        call = Call(self, visit, caller, request, args, policy)
        call.doubt, call.parent, call.step = doubt, running_call(), step
        try:
            call.digest = keys.call_digest(tool.name, args, policy.ignore, self.settings.max_value_bytes)
        except Unrepresentable as why:
            if isinstance(policy, Read):
                call.doubt = f"the arguments cannot be keyed: {why}"
        if caller.wrote_unnamed:
            call.refresh = "this session wrote before it had a user"
        if not self.is_on(tool.name):
            call.doubt, call.switched_off = "the governor is switched off", True
        elif call.parent is None or all(turn is not each.turn for each in call.ancestors):
            call.turn = turn  # what a tool does inside is not the model repeating itself
        return call

    def send(self, call: Call) -> Work[Outcome[Any]]:
        guarded = call.policy.retry is not None or call.policy.breaker is not None
        return self._chains[_kind_of(call), call.tool.layer is Layer.MIDDLEWARE, guarded](call)

    def observe(self, caller: Caller, tool: Tool, args: Arguments) -> Observation | None:
        """Begins a call that the governor cannot intercept, or returns None if it already governs it."""
        parent = running_call()
        if parent is not None and parent.owner is self and layers.announces(parent, tool.name, args):
            return None
        call = self.prepare(Visit(_OBSERVING), caller, None, ToolCall(tool, args, lambda: None), None)
        call.observed = True
        if isinstance(call.policy, Read):
            call.doubt = "the tool is only observed"
        elif isinstance(call.policy, Write) and call.policy.once_within:
            self.warnings.once(
                f"{tool.name!r} is once-only, but is only observed, so a repeat cannot be stopped."
            )
        if isinstance(call.policy, Write) and call.policy.confirm:
            self.warnings.once(f"{tool.name!r} needs confirmation, but is only observed, so it runs without.")
        return Observation(self.send(call))

    def step(self, step: steps.Step) -> Work[Answer]:
        """The door for a model step."""
        self._refuse_if_closed()
        last: steps.Proceed = steps.Step.ask_model
        return chained(self.step_stages if self.is_on(None) else [], last)(step)

    def desk(self, runtime: Runtime, caller: Caller, turn: Turn | None) -> Desk:
        self._refuse_if_closed()
        return Desk(self.ledger, self.clock, Visit(runtime), caller, turn)

    def _refuse_if_closed(self) -> None:
        if self.closed:
            raise RuntimeError("this Governor is closed; make a new one")

    def is_on(self, tool: str | None) -> bool:
        return self.enabled and not any(not names or tool in names for names in self.switched_off)

    async def close(self, runtime: Runtime) -> None:
        if not self.closed:
            self.closed = True
            await self.ledger.apart(runtime, self.book.close)
            await self.ledger.close(runtime)


def _kind_of(call: Call) -> str:
    policy = call.policy
    if not call.tool.exists:
        return "missing"
    if isinstance(policy, Write):
        return "once" if policy.once_within and not call.observed else "write"
    return "poll" if isinstance(policy, Poll) else "read"
