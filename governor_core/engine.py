"""Sends calls and steps down their stages."""

from collections.abc import Mapping
from typing import Any

from governor_core import keys
from governor_core.calls import layers
from governor_core.calls.call import Call, running_call
from governor_core.calls.execute import pass_through
from governor_core.calls.observe import Observation, Observing
from governor_core.calls.shortcut import Shortcut
from governor_core.chains import Chains, shape_of
from governor_core.errors import StoreError, Unrepresentable
from governor_core.events import Tracer
from governor_core.inbound.desk import Desk
from governor_core.inbound.profiles import Profiling
from governor_core.keys import Caller
from governor_core.ledger.ledger import Visit
from governor_core.outcome import Outcome
from governor_core.parts import Parts
from governor_core.policy import Arguments, Declaration, Read, Write
from governor_core.quality.ranking import Ranking
from governor_core.runtime import BLOCKING, Runtime, Work
from governor_core.settings import Settings
from governor_core.step_chain import StepChain
from governor_core.steps.step import Step
from governor_core.stores.protocol import Store
from governor_core.tools import Tool, ToolCall
from governor_core.transcript import Answer
from governor_core.turns import Turn

_OBSERVING = Observing()


class Engine(Parts):
    def __init__(self, declared: Mapping[str, Declaration], store: Store, settings: Settings) -> None:
        super().__init__(declared, store, settings)
        self.enabled = True
        self.closed = False
        self.adapter_names_users = False
        # One item per open `disabled()` block: the tools that it names, or none for all.
        self.switched_off: list[tuple[str, ...]] = []
        self.ranking = Ranking(self.book, self.ledger, self.clock)
        self.chains = Chains(self, self._again)
        self.steps = StepChain(self, self.chains, self.ranking)
        self._shortcut = Shortcut(
            self.declarations,
            self.ledger,
            self.events,
            self.chains.loops,
            self.clock,
            settings.max_value_bytes,
        )
        store.open(settings.namespace, settings.clock)
        if self.declarations.has_once_only and not settings.shadow:
            self.chains.once.warn_of_weak_store()

    @property
    def acts(self) -> bool:
        """Whether messages and requests may be changed."""
        return self.is_on(None) and not self.settings.shadow

    def trace_with(self, tracer: Tracer | None) -> None:
        self.events.tracer = tracer
        self.chains.rebuild()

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
        if self.settings.shadow or self.settings.verify or self.events.tracer:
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
            return await pass_through(self.chains.batches, runtime, parent, request)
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
        call.doubt, call.parent, call.step, call.shadow = doubt, running_call(), step, self.settings.shadow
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
        return self.chains.of(shape_of(call))(call)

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

    def step(self, step: Step) -> Work[Answer]:
        """The door for a model step."""
        self._refuse_if_closed()
        return self.steps(step) if self.is_on(None) else step.ask_model()

    def desk(self, runtime: Runtime, caller: Caller, turn: Turn | None) -> Desk:
        self._refuse_if_closed()
        return Desk(self.ledger, self.clock, Visit(runtime), caller, turn)

    def _again(self, call: Call) -> Call:
        return self.prepare(Visit(call.runtime), call.caller, None, call.request, None)

    def _refuse_if_closed(self) -> None:
        if self.closed:
            raise RuntimeError("this Governor is closed; make a new one")

    def is_on(self, tool: str | None) -> bool:
        return self.enabled and not any(not names or tool in names for names in self.switched_off)

    async def close(self, runtime: Runtime) -> None:
        if not self.closed:
            if self.chains.verifier is not None:
                await self.chains.verifier.finish(runtime)
            self.closed = True
            await self.ledger.apart(runtime, self.book.close)
            await self.ledger.close(runtime)
