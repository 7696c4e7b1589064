"""The entry points of one governor: each tool call and model step is sent through its stages from here."""

from __future__ import annotations

import functools
import itertools
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from governor_core._util import validate
from governor_core._util.interrupts import release_locks
from governor_core._util.runtime import ASYNC, BLOCKING, Runtime, Work
from governor_core.cache.fast_path import FastPath, FastRoute, fast_route
from governor_core.chain.call import RUNNING, Call, CallNext, Cohort, running_call
from governor_core.chain.conversation import ConversationState
from governor_core.chain.route import MAX_NAME, Route
from governor_core.chain.services import Services
from governor_core.chain.step import Step
from governor_core.chain.turns import Turn
from governor_core.engine import call_chain, dropped, step_chain
from governor_core.engine.call_chain import CALL_STAGES, CallKind, CallStage, kind_of
from governor_core.engine.capabilities import Capabilities, Options
from governor_core.engine.plain_calls import PlainCall, as_tool_call
from governor_core.engine.step_chain import STEP_STAGES, StepChain, StepStage
from governor_core.errors import StoreError, Unrepresentable
from governor_core.execution import hooks
from governor_core.execution.execute import pass_through
from governor_core.execution.observe import Observation, Observing
from governor_core.keys import digests
from governor_core.keys.digests import Caller
from governor_core.keys.origin import origin_of
from governor_core.outcome import Outcome
from governor_core.policy.effects import Arguments, Declaration, Read, Write
from governor_core.policy.tool import HookLevel, Tool, ToolCall, is_async, parameters_of
from governor_core.stores.client.client import StoreScope
from governor_core.telemetry.events import Tracer
from governor_core.transcript import Answer

if TYPE_CHECKING:
    from governor_core.selection.settings import Selection

_OBSERVING = Observing()
_MAX_TOOLS = 8192


class _KnownTool(NamedTuple):
    """`route` is None where a function declares each call, and `fast` where only the chain may serve it."""

    tool: Tool
    route: Route | None
    fast: FastRoute | None


class Engine:
    """Holds a governor's services and capabilities, and caches each tool's route and each chain.

    Attributes:
        adapter_names_users: Whether any adapter of this governor was given a `user=`.
    """

    _is_open = False

    def __init__(self, services: Services, options: Options) -> None:
        self.services = services
        self.capabilities = capabilities = Capabilities(services, options)
        self.closed = False
        self.adapter_names_users = False
        context = capabilities.context
        self.fast_path = FastPath(services, capabilities.loops, context.changes_result if context else None)
        self._inbound = capabilities.inbound
        self._verifier = capabilities.verifier
        self._is_shared = services.client.store.shared
        self._is_remote = services.client.is_remote
        self._is_unguarded = not (self._inbound or self._verifier or self._is_shared or self._is_remote)
        # One item for each open `disabled()` block: the tools that it names, or none for all.
        self._switched_off: list[tuple[str, ...]] = []
        self.use_stages()
        if self._is_shared:
            dropped.OPEN.add(self)
        services.client.store.open(services.config.namespace, services.config.clock)
        self._is_open = True
        if services.declarations.has_once_only and not services.config.shadow:
            capabilities.once.warn_of_weak_store()

    def call(
        self,
        runtime: Runtime,
        caller: Caller,
        turn: Turn | None,
        request: ToolCall | PlainCall,
        step: object = None,
        cohort: Cohort | None = None,
    ) -> Outcome[Any] | Work[Outcome[Any]]:
        """The one entry of a tool call. A plain hit is returned at once, and anything else as a coroutine."""
        try:
            if type(request) is tuple:
                name, args, function = request
                is_plain = type(name) is str and type(args) is dict and not hasattr(function, "__governed__")
                fast = self._fast.get(name) if is_plain else None
            else:
                assert isinstance(request, ToolCall)
                args = _with_defaults(request)
                fast = None if request.cut_off else self._know(request.tool).fast
            is_sampled, scope, failure = False, None, None
            if not self._is_unguarded:
                is_sampled = self._verifier is not None and self._verifier.draw()
                scope = StoreScope(runtime) if self._is_remote else None
                fast = fast if not is_sampled and self._may_hit(runtime, turn) else None
            if fast is not None and (RUNNING.get() is None or running_call() is None):
                try:
                    if (
                        hit := self.fast_path.hit(fast, caller, turn, args, step, request, scope)
                    ) is not None:
                        return hit
                except StoreError as error:
                    failure = error
            if not isinstance(request, ToolCall):
                request = self._described(runtime, *request)
            parent = running_call()
            if parent is not None and parent.owner is self.services and hooks.continues(parent, request):
                return pass_through(self.capabilities.batches, runtime, parent, request)
            scope = scope or StoreScope(runtime)
            scope.failure = failure
            if self._inbound is not None and self._inbound.restoring.is_needed(request):
                return self._send_restored(scope, caller, turn, request, step, cohort)
            return self._begin(
                self._new_call(scope, caller, turn, request, step=step, cohort=cohort, is_sampled=is_sampled)
            )
        except BaseException:
            release_locks()
            raise

    async def call_many(
        self, runtime: Runtime, caller: Caller, turn: Turn | None, requests: Sequence[ToolCall]
    ) -> list[Outcome[Any]]:
        """Governs the calls of one model step: reads run together, and a write runs alone in its place."""
        step = os.urandom(8)
        outcomes: list[Outcome[Any]] = []
        for are_writes, group in itertools.groupby(requests, self._is_write if requests[1:] else bool):
            for together in ([each] for each in group) if are_writes else [list(group)]:
                cohort = Cohort()
                begun = [self.call(runtime, caller, turn, each, step, cohort) for each in together]
                rest = [each for each in begun if not isinstance(each, Outcome)]
                works = [functools.partial(_awaited, each) for each in rest]
                ran = iter(await runtime.together(works) if rest[1:] else [await each for each in rest])
                outcomes += [each if isinstance(each, Outcome) else next(ran) for each in begun]
        return outcomes

    def observe(self, caller: Caller, tool: Tool, args: Arguments) -> Observation | None:
        """Begins a call that the governor cannot intercept, or returns None if it already governs it."""
        parent = running_call()
        if parent is not None and parent.owner is self.services and hooks.announces(parent, tool.name, args):
            return None
        request = ToolCall(tool=tool, args=args, invoke=lambda: None)
        return Observation(self._send(self.observed_call(_OBSERVING, caller, request)))

    def observed_call(self, runtime: Runtime, caller: Caller, request: ToolCall, warns: bool = True) -> Call:
        """A call that the governor is only told of. `warns` is for one that it could not have refused."""
        call = self._new_call(StoreScope(runtime), caller, None, request, observed=True)
        name, warnings = request.tool.name, self.services.warnings
        if isinstance(call.policy, Read):
            call.bypass("the tool is only observed")
        elif warns and isinstance(call.policy, Write) and call.policy.once_within:
            warnings.once(f"{name!r} is once-only, but is only observed, so a repeat cannot be stopped.")
        if warns and isinstance(call.policy, Write) and call.policy.confirm:
            warnings.once(f"{name!r} needs confirmation, but is only observed, so it runs without.")
        return call

    def step(self, step: Step, selection: Selection | None = None) -> Work[Answer]:
        """The one entry of a model step."""
        self._refuse_if_closed()
        if not self.is_on(None):
            if own_steps := self.capabilities.own_steps:  # earlier steps must still look as they did
                own_steps.shape(step)
            return self.capabilities.meter.count(Step.ask_model, step)
        return self.step_chain(selection).run(step)

    def step_chain(self, selection: Selection | None) -> StepChain:
        if selection is None:
            return self._step_chain
        return step_chain.build_chain(self._step_stages, self.capabilities, selection)

    def conversation(self, runtime: Runtime, caller: Caller, turn: Turn | None) -> ConversationState:
        self._refuse_if_closed()
        return ConversationState(self.services.client, self.services.clock, StoreScope(runtime), caller, turn)

    @property
    def acts(self) -> bool:
        """Whether messages and requests may be changed."""
        return self.is_on(None) and not self.services.config.shadow

    def is_on(self, tool: str | None) -> bool:
        return not any(not names or tool in names for names in self._switched_off)

    def switch(self, tools: tuple[str, ...], *, off: bool) -> None:
        (self._switched_off.append if off else self._switched_off.remove)(tools)
        self._forget_tools()

    def use_stages(
        self, calls: Sequence[CallStage] = CALL_STAGES, steps: Sequence[StepStage] = STEP_STAGES
    ) -> None:
        """Replaces the tables of stages. The fast path serves plain hits whatever is in them."""
        self._call_stages, self._step_stages = calls, steps
        self._step_chain = step_chain.build_chain(steps, self.capabilities, None)
        self._call_chains: dict[CallKind, CallNext] = {}
        self._forget_tools()

    def trace_with(self, tracer: Tracer | None) -> None:
        self.services.events.tracer = tracer
        self.use_stages(self._call_stages, self._step_stages)

    def declare(self, name: str, declaration: Declaration, function: str) -> None:
        self.services.declarations.add(name, declaration, function)
        self._forget_tools()

    async def close(self, runtime: Runtime) -> None:
        """Finishes what an interrupted `close` has left, if it is called again."""
        if not self._is_open:
            return
        try:
            await self.capabilities.finish(runtime)
            self.closed = True
            self._forget_tools()
            await self.services.client.in_thread(runtime, self.services.tracker.close)
            if (read_ahead := self.capabilities.read_ahead) is not None:
                await self.services.client.in_thread(runtime, read_ahead.rules.close)
            await self.services.client.close(runtime)
            self._is_open = False
            dropped.OPEN.engines.discard(self)
        finally:
            release_locks()

    def __del__(self) -> None:
        # Sessions, governed functions and adapters hold the engine, so none of them is left. This is not
        # `weakref.finalize`, which would keep alive a governor that one of its own listeners refers to.
        if self._is_open and self._is_shared and not sys.is_finalizing():
            dropped.release_soon(self.capabilities)

    def _may_hit(self, runtime: Runtime, turn: Turn | None) -> bool:
        if self._is_shared and runtime is not BLOCKING:  # an event loop must not wait for the store
            return False
        return self._inbound is None or not self._inbound.calls.may_refuse(turn)

    def _forget_tools(self) -> None:
        # By a tool's id, which no other has while it is kept here, or by the name of a plain call's tool.
        self._known: dict[int | str, _KnownTool] = {}
        self._fast: dict[str, FastRoute | None] = {}
        self.fast_path.forget()

    def _know(self, given: Tool | str) -> _KnownTool:
        """Builds and caches a tool's route."""
        key = given if isinstance(given, str) else id(given)
        if (found := self._known.get(key)) is not None:
            return found
        if len(self._known) >= _MAX_TOOLS:
            self._forget_tools()
        known, fast = self._known, self._fast  # taken first, so that what a change overtakes is dropped too
        self._refuse_if_closed()
        tool = Tool(given, HookLevel.SESSION) if isinstance(given, str) else given
        route = self._route(tool, {}) if self.services.declarations.is_fixed(tool) else None
        is_plain = route is not None and not route.on_trial and self._may_skip_chain(tool)
        found = _KnownTool(tool, route, fast_route(route) if route and is_plain else None)
        if len(tool.name) <= MAX_NAME:
            known[key] = known[id(tool)] = found
            if isinstance(key, str):
                fast[key] = found.fast
        return found

    def _may_skip_chain(self, tool: Tool) -> bool:
        """Whether no stage needs to see this tool's hits."""
        context, services = self.capabilities.context, self.services
        is_watched = (
            services.config.shadow or services.events.tracer or (context and context.counts(tool.name))
        )
        return tool.exists and self.is_on(tool.name) and not is_watched

    def _route(self, tool: Tool, args: Arguments) -> Route:
        declarations, counters = self.services.declarations, self.services.events.counters
        policy, undeclared = declarations.declared_for(tool, args)
        counts = counters.of(tool.name[:MAX_NAME])
        if on_trial := declarations.is_on_trial(tool.name, policy):
            counters.keep_local(tool.name[:MAX_NAME])
        return Route(tool, policy, undeclared, counts, on_trial)

    def _described(self, runtime: Runtime, name: str, args: object, function: Any) -> ToolCall:
        name = validate.text("a tool's name", name)
        tool = self._know(name).tool
        if hasattr(function, "__governed__"):  # it would tell its objects apart if it were called directly
            tool = Tool(name, HookLevel.SESSION, origin=origin_of(function))
        request = as_tool_call(tool, args, function, blocking=runtime is ASYNC and not is_async(function))
        self.services.declarations.check_call(name, lambda: parameters_of(function))
        return request

    def _is_write(self, request: ToolCall) -> bool:
        route = self._know(request.tool).route or self._route(request.tool, _with_defaults(request))
        return isinstance(route.policy, Write) or route.on_trial

    def _new_call(
        self, scope: StoreScope, caller: Caller, turn: Turn | None, request: ToolCall, **options: Any
    ) -> Call:
        """`options` are further fields of `Call`."""
        tool, args, config = request.tool, _with_defaults(request), self.services.config
        route = self._know(tool).route or self._route(tool, args)
        try:
            digest, unkeyed = (
                digests.call_digest(tool.name, args, route.policy.ignore, config.max_value_bytes),
                None,
            )
        except Unrepresentable as why:
            digest, unkeyed = None, f"the arguments cannot be keyed: {why}"
        parent, is_on = running_call(), not self._switched_off or self.is_on(tool.name)
        # What a tool does inside is not the model repeating itself.
        is_nested_in_turn = parent is not None and any(
            turn is each.turn for each in (parent, *parent.ancestors)
        )
        call = Call(
            self.services,
            scope,
            caller,
            request,
            args,
            route,
            digest,
            turn=turn if is_on and not is_nested_in_turn else None,
            parent=parent,
            switched_off=not is_on,
            shadow=config.shadow,
            **options,
        )
        if caller.wrote_anonymously:
            call.decision.refresh = "this session wrote before it had a user"
        if not is_on:
            call.bypass("the governor is switched off")
        call.bypass(unkeyed if isinstance(route.policy, Read) else route.undeclared)
        return call

    async def _send_restored(
        self,
        scope: StoreScope,
        caller: Caller,
        turn: Turn | None,
        given: ToolCall,
        step: object,
        cohort: Cohort | None,
    ) -> Outcome[Any]:
        assert self._inbound is not None
        conversation = self.conversation(scope.runtime, caller, turn)
        request, masks = await self._inbound.restoring.restore(conversation, given)
        call = self._new_call(scope, caller, turn, request, step=step, cohort=cohort)
        call.attach(masks)
        return await self._begin(call)

    def _begin(self, call: Call) -> Work[Outcome[Any]]:
        # A write needs each of its few round trips to be safe, so only `timeout` bounds them.
        call.scope.is_bounded = not isinstance(call.policy, Write)
        if call.cohort is None:
            return self._send(call)
        call.cohort.expect(call)
        return self._send_in_cohort(call, call.cohort)

    def _send(self, call: Call) -> Work[Outcome[Any]]:
        chains, kind = self._call_chains, kind_of(call)
        if kind not in chains:
            chains[kind] = call_chain.build_chain(self._call_stages, self.capabilities, kind)
        return chains[kind](call)

    async def _send_in_cohort(self, call: Call, cohort: Cohort) -> Outcome[Any]:
        try:
            return await self._send(call)
        finally:
            cohort.arrived(call)

    def _refuse_if_closed(self) -> None:
        if self.closed:
            raise RuntimeError("this Governor is closed; make a new one")


def _with_defaults(request: ToolCall) -> Arguments:
    return {**request.tool.defaults, **request.args} if request.tool.defaults else request.args


async def _awaited(work: Work[Outcome[Any]]) -> Outcome[Any]:
    return await work
