"""Sends calls and steps down their stages."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from governor_core._util import forks
from governor_core._util.runtime import BLOCKING, Runtime, Work
from governor_core.cache import fast_path
from governor_core.cache.fast_path import FastPath
from governor_core.chain.call import RUNNING, Call, running_call
from governor_core.chain.route import Route
from governor_core.chain.step import Step
from governor_core.chain.turns import Turn
from governor_core.engine.call_chain import CallChains, shape_of
from governor_core.engine.config import Config
from governor_core.engine.services import Services
from governor_core.engine.step_chain import StepChain
from governor_core.errors import StoreError, Unrepresentable
from governor_core.execution import layers
from governor_core.execution.execute import pass_through
from governor_core.execution.observe import Observation, Observing
from governor_core.keys import digests
from governor_core.keys.digests import Caller
from governor_core.outcome import Outcome
from governor_core.policy.effects import Arguments, Declaration, Read, Write
from governor_core.policy.tool import HookLevel, Tool, ToolCall
from governor_core.quality.ranking import Ranking
from governor_core.stores.client.client import StoreScope
from governor_core.stores.memory import MemoryStore
from governor_core.stores.protocol import Store
from governor_core.telemetry.events import Tracer

if TYPE_CHECKING:
    from governor_core.chain.conversation import ConversationState
    from governor_core.transcript import Answer

_OBSERVING = Observing()
_MAX_ROUTES = 8192
_MEMO_BYTES = 16 * 1024 * 1024


class Engine(Services):
    """One governor's workings.

    Attributes:
        routes: By a tool's id, which stays its own while its route is here, or by the name of one that is
            known by nothing else. They are dropped whenever what they rest on changes.
    """

    def __init__(self, declared: Mapping[str, Declaration], store: Store, config: Config) -> None:
        super().__init__(declared, store, config)
        self.closed = False
        self.adapter_names_users = False
        # One item per open `disabled()` block: the tools that it names, or none for all.
        self._switched_off: list[tuple[str, ...]] = []
        self.routes: dict[int | str, Route] = {}
        self.ranking = Ranking(self.tracker, self.client, self.clock)
        self.chains = CallChains(self, self._again)
        self.steps = StepChain(self, self.chains, self.ranking)
        memo_bytes = store.max_bytes // 4 if isinstance(store, MemoryStore) else _MEMO_BYTES
        self.fast_path = FastPath(
            self.client, self.events, self.chains.loops, self.clock, config.max_value_bytes, memo_bytes
        )
        # Nothing stands before the shortcut, and its store cannot fail.
        self.is_direct = self.pipeline is None and self.client.is_infallible
        store.open(config.namespace, config.clock)
        if self.declarations.has_once_only and not config.shadow:
            self.chains.once.warn_of_weak_store()

    @property
    def acts(self) -> bool:
        """Whether messages and requests may be changed."""
        return self.is_on(None) and not self.config.shadow

    def is_on(self, tool: str | None) -> bool:
        return not any(not names or tool in names for names in self._switched_off)

    def switch(self, tools: tuple[str, ...], *, off: bool) -> None:
        (self._switched_off.append if off else self._switched_off.remove)(tools)
        self.forget_routes()

    def trace_with(self, tracer: Tracer | None) -> None:
        self.events.tracer = tracer
        self.chains.rebuild()
        self.forget_routes()

    def declare(self, name: str, declaration: Declaration, function: str) -> None:
        self.declarations.add(name, declaration, function)
        self.forget_routes()

    def forget_routes(self) -> None:
        self.routes = {}
        self.fast_path.forget()

    def route(self, tool: Tool | str) -> Route:
        """Plans one. That of a tool which a function declares serves only to say so."""
        if len(self.routes) >= _MAX_ROUTES:
            self.forget_routes()
        routes = self.routes  # taken first, so that a route which a change overtakes is dropped too
        self._refuse_if_closed()
        key, tool = (tool, Tool(tool, HookLevel.SESSION)) if isinstance(tool, str) else (id(tool), tool)
        is_fixed = self.declarations.is_fixed(tool)
        route = self._route(tool, {}) if is_fixed else Route(tool, Write())
        route.is_fixed = is_fixed
        # A budget counts hits against caps, and they may hold an image.
        is_watched = self.config.shadow or self.config.verify or self.events.tracer or self.budget
        route.is_quick = (
            is_fixed and route.is_on and tool.exists and not is_watched and fast_path.suits(route)
        )
        if len(tool.name) <= len(route.name):
            routes[key] = routes[id(tool)] = route
        return route

    def try_hit(
        self,
        scope: StoreScope,
        route: Route,
        caller: Caller,
        turn: Turn | None,
        args: Arguments,
        step: object,
    ) -> Outcome[Any] | str | None:
        """For a call that no other is making: a hit that needs no chain, or else its digest if known."""
        if not route.is_quick or (self.client.store.shared and scope.runtime is not BLOCKING):
            return None
        if self.pipeline is not None and ((turn and turn.interrupted) or self.pipeline._has_profiles()):
            return None
        try:
            return self.fast_path.hit(route, caller, turn, args, step)
        except StoreError as failure:
            scope.failure = failure
            return None

    def call(
        self, runtime: Runtime, caller: Caller, turn: Turn | None, request: ToolCall, step: object = None
    ) -> Outcome[Any] | Work[Outcome[Any]]:
        """The door for a tool call. A plain hit comes at once."""
        tool, scope = request.tool, StoreScope(runtime)
        parent = RUNNING.get() and running_call()
        if parent is not None and parent.owner is self and layers.continues(parent, request):
            return pass_through(self.chains.batches, runtime, parent, request)
        route = self.routes.get(id(tool)) or self.route(tool)
        args = {**tool.defaults, **request.args} if tool.defaults else request.args
        may_hit = parent is None and not request.cut_off
        tried = self.try_hit(scope, route, caller, turn, args, step) if may_hit else None
        if isinstance(tried, Outcome):
            return tried
        return self.send(self.prepare_on(route, scope, caller, turn, request, args, step, tried))

    def prepare(
        self, scope: StoreScope, caller: Caller, turn: Turn | None, request: ToolCall, step: object
    ) -> Call:
        tool = request.tool
        args = {**tool.defaults, **request.args} if tool.defaults else request.args
        route = self.routes.get(id(tool)) or self.route(tool)
        return self.prepare_on(route, scope, caller, turn, request, args, step, None)

    def prepare_on(
        self,
        route: Route,
        scope: StoreScope,
        caller: Caller,
        turn: Turn | None,
        request: ToolCall,
        args: Arguments,
        step: object,
        digest: str | None,
    ) -> Call:
        if not route.is_fixed:
            route = self._route(route.tool, args)
        call = Call(self, scope, caller, request, args, route)
        call.step = step
        try:
            call.digest = digest or digests.call_digest(
                route.tool.name, args, route.policy.ignore, self.config.max_value_bytes
            )
        except Unrepresentable as why:
            if isinstance(route.policy, Read):
                call.bypass_reason = f"the arguments cannot be keyed: {why}"
        if self.config.shadow:
            call.shadow = True
        if caller.wrote_unnamed:
            call.refresh = "this session wrote before it had a user"
        if RUNNING.get() is not None:
            call.parent = running_call()
        if not route.is_on:
            call.bypass_reason, call.switched_off = "the governor is switched off", True
        elif call.parent is None or all(turn is not each.turn for each in call.ancestors):
            call.turn = turn  # what a tool does inside is not the model repeating itself
        return call

    def send(self, call: Call) -> Work[Outcome[Any]]:
        if call.parent is not None or call.observed or call.request.cut_off:
            return self.chains.of(shape_of(call))(call)
        route = call.route
        if route.chain is None:
            route.chain = self.chains.of(shape_of(call))
        work: Work[Outcome[Any]] = route.chain(call)
        return work

    def observe(self, caller: Caller, tool: Tool, args: Arguments) -> Observation | None:
        """Begins a call that the governor cannot intercept, or returns None if it already governs it."""
        parent = running_call()
        if parent is not None and parent.owner is self and layers.announces(parent, tool.name, args):
            return None
        call = self.prepare(
            StoreScope(_OBSERVING), caller, None, ToolCall(tool=tool, args=args, invoke=lambda: None), None
        )
        call.observed = True
        if isinstance(call.policy, Read):
            call.bypass_reason = "the tool is only observed"
        elif isinstance(call.policy, Write) and call.policy.once_within:
            self.warnings.once(
                f"{tool.name!r} is once-only, but is only observed, so a repeat cannot be stopped."
            )
        if isinstance(call.policy, Write) and call.policy.confirm:
            self.warnings.once(f"{tool.name!r} needs confirmation, but is only observed, so it runs without.")
        return Observation(self.send(call))

    def step(self, step: Step) -> "Work[Answer]":
        """The door for a model step."""
        self._refuse_if_closed()
        return self.steps(step) if self.is_on(None) else step.ask_model()

    def conversation(self, runtime: Runtime, caller: Caller, turn: Turn | None) -> "ConversationState":
        with forks.importing:
            from governor_core.chain.conversation import ConversationState

        self._refuse_if_closed()
        return ConversationState(self.client, self.clock, StoreScope(runtime), caller, turn)

    async def close(self, runtime: Runtime) -> None:
        if not self.closed:
            if self.chains.verifier is not None:
                await self.chains.verifier.finish(runtime)
            self.closed = True
            self.forget_routes()
            await self.client.in_thread(runtime, self.tracker.close)
            await self.client.close(runtime)

    def _route(self, tool: Tool, args: Arguments) -> Route:
        route = Route(tool, *self.declarations.policy_for(tool, args))
        route.is_on, route.counts = self.is_on(tool.name), self.events.counters.of(route.name)
        return route

    def _again(self, call: Call) -> Call:
        return self.prepare(StoreScope(call.runtime), call.caller, None, call.request, None)

    def _refuse_if_closed(self) -> None:
        if self.closed:
            raise RuntimeError("this Governor is closed; make a new one")
