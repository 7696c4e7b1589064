"""Puts the stages in order, and sends calls and steps down them."""

import functools
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from governor_core import keys, marks
from governor_core.calls import layers
from governor_core.calls.cache import Cache
from governor_core.calls.call import Call, Proceed, Stage, running_call
from governor_core.calls.execute import execute, pass_through
from governor_core.calls.flight import Flights
from governor_core.calls.keying import Keying
from governor_core.calls.loops import Loops
from governor_core.calls.nesting import Nesting
from governor_core.calls.observe import Observation, Observing
from governor_core.calls.report import report
from governor_core.calls.writes import Polls, Writes
from governor_core.declarations import Declarations
from governor_core.errors import Unrepresentable, Warnings
from governor_core.events import EventKind, Events
from governor_core.keys import Caller
from governor_core.ledger import Ledger, new_change
from governor_core.outcome import Outcome
from governor_core.policy import Arguments, Declaration, Poll, Read, Write
from governor_core.runtime import Runtime, Work
from governor_core.statistics import Statistics
from governor_core.steps import step as steps
from governor_core.steps.stop import stop
from governor_core.stores.protocol import Clock, Store
from governor_core.tools import Layer, Tool, ToolCall
from governor_core.transcript import Answer
from governor_core.turns import Turn, Turns

Last = TypeVar("Last", bound=Callable[..., Any])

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


class Engine:
    def __init__(self, declared: Mapping[str, Declaration], store: Store, settings: Settings) -> None:
        self.settings = settings
        self.clock = settings.clock or time.time
        self.warnings = Warnings()
        self.declarations = Declarations(declared, settings.trust_read_only_hint, self.warnings)
        self.statistics = Statistics()
        self.events = Events(settings.namespace, self.clock, self.statistics.tally)
        self.turns = Turns()
        self.ledger = Ledger(store)
        self.enabled = True
        self.closed = False
        # One item per open `disabled()` block: the tools that it names, or none for all.
        self.switched_off: list[tuple[str, ...]] = []
        self.step_stages: list[steps.Stage] = [functools.partial(stop, self.events)] if settings.loops else []
        self._chains = self._build_chains()
        store.open(settings.namespace, settings.clock)

    def _build_chains(self) -> dict[tuple[type | None, bool], Proceed]:
        """A chain for each effect, or None for a tool that does not exist; with a relay and without."""
        settings = self.settings
        cache = Cache(self.ledger, self.clock, settings.max_value_bytes)
        flights = Flights(cache, self.ledger, settings.join_timeout)
        first: list[Stage] = [functools.partial(report, self.events), Nesting()]
        if settings.loops:
            first.append(Loops(self.turns, self.clock))
        by_effect: dict[type | None, list[Stage]] = {
            Read: [Keying(self.warnings, settings.max_value_bytes), cache.serve, flights, cache.keep],
            Poll: [Polls(self.ledger)],
            Write: [Writes(self.ledger, settings.grace)],
            None: [],
        }
        relay: list[Stage] = [functools.partial(layers.relay, self.ledger)]
        last: Proceed = functools.partial(execute, self.clock)
        return {
            (effect, relayed): _chained([*first, *stages, *(relay if relayed else [])], last)
            for effect, stages in by_effect.items()
            for relayed in (False, True)
        }

    def call(
        self, runtime: Runtime, caller: Caller, turn: Turn | None, request: ToolCall, step: object = None
    ) -> Work[Outcome[Any]]:
        """The door for a tool call."""
        parent = running_call()
        if parent is not None and parent.owner is self and layers.continues(parent, request):
            return pass_through(runtime, parent, request)
        return self.send(self.prepare(runtime, caller, turn, request, step))

    def prepare(
        self, runtime: Runtime, caller: Caller, turn: Turn | None, request: ToolCall, step: object
    ) -> Call:
        if self.closed:
            raise RuntimeError("this Governor is closed; make a new one")
        tool = request.tool
        args = {**tool.defaults, **request.args} if tool.defaults else request.args
        policy, doubt = self.declarations.policy_for(tool, args)
        call = Call(self, runtime, caller, request, args, policy)
        call.doubt, call.parent, call.step = doubt, running_call(), step
        try:
            call.digest = keys.call_digest(tool.name, args, policy.ignore, self.settings.max_value_bytes)
        except Unrepresentable as why:
            if isinstance(policy, Read):
                call.doubt = f"the arguments cannot be keyed: {why}"
        if not self.is_on(tool.name):
            call.doubt = "the governor is switched off"
        elif call.parent is None or all(turn is not each.turn for each in call.ancestors):
            call.turn = turn  # what a tool does inside is not the model repeating itself
        return call

    def send(self, call: Call) -> Work[Outcome[Any]]:
        effect = next(each for each in (Read, Poll, Write) if isinstance(call.policy, each))
        return self._chains[effect if call.tool.exists else None, call.tool.layer is Layer.MIDDLEWARE](call)

    def observe(self, caller: Caller, tool: Tool, args: Arguments) -> Observation | None:
        """Begins a call that the governor cannot intercept, or returns None if it already governs it."""
        parent = running_call()
        if parent is not None and parent.owner is self and layers.announces(parent, tool.name, args):
            return None
        call = self.prepare(_OBSERVING, caller, None, ToolCall(tool, args, lambda: None), None)
        call.observed = True
        if isinstance(call.policy, Read):
            call.doubt = "the tool is only observed"
        return Observation(self.send(call))

    def step(self, step: steps.Step) -> Work[Answer]:
        """The door for a model step."""
        last: steps.Proceed = steps.Step.ask_model
        return _chained(self.step_stages if self.is_on(None) else [], last)(step)

    def is_on(self, tool: str | None) -> bool:
        return self.enabled and not any(not names or tool in names for names in self.switched_off)

    async def invalidate(
        self, runtime: Runtime, resources: Sequence[str], tool: str | None, args: Arguments | None
    ) -> None:
        changed = list(marks.changed_from_outside(resources)) if resources else []
        if tool is not None:
            changed.append(marks.of_tool(tool) if args is None else self._mark_of_call(tool, args))
        await self.ledger.end(runtime, new_change(tuple(changed), "invalidate()"))
        what = ["resources"] * bool(resources) + ["a tool" if args is None else "one call"] * (
            tool is not None
        )
        self.events.emit(EventKind.INVALIDATE, f"the application invalidated {' and '.join(what)}", tool)

    async def clear(self, runtime: Runtime) -> None:
        await self.ledger.clear(runtime)
        self.events.emit(EventKind.INVALIDATE, "the application cleared the cache")

    async def close(self, runtime: Runtime) -> None:
        if not self.closed:
            self.closed = True
            await self.ledger.close(runtime)

    def _mark_of_call(self, name: str, args: Arguments) -> str:
        policy, _ = self.declarations.policy_for(Tool(name), args)
        try:
            return marks.of_call(keys.call_digest(name, args, policy.ignore, self.settings.max_value_bytes))
        except Unrepresentable:
            return marks.of_tool(name)


def _chained(stages: Sequence[Callable[..., Any]], last: Last) -> Last:
    chain: Any = last
    for stage in reversed(stages):
        chain = functools.partial(stage, chain)
    return chain  # type: ignore[no-any-return]
