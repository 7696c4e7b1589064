"""The doors that adapters use: a user's message, a model step and a tool call."""

from __future__ import annotations

import functools
import itertools
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from governor_core._util import forks
from governor_core._util.runtime import ASYNC, BLOCKING, MAX_THREADS, Runtime, run_sync
from governor_core.chain.call import Call, Cohort
from governor_core.chain.step import Ask, Describe, Step
from governor_core.chain.stop import final_message
from governor_core.chain.turns import Turn
from governor_core.engine.engine import Engine
from governor_core.execution.observe import Observation
from governor_core.keys.digests import Caller
from governor_core.outcome import Outcome
from governor_core.policy.effects import Arguments, Write
from governor_core.policy.tool import Tool, ToolCall
from governor_core.stores.client.client import StoreScope
from governor_core.transcript import Answer, Message, ModelRequest, ToolOffer

if TYPE_CHECKING:
    from governor_core.inbound.message_stage import Screened
    from governor_core.selection.settings import Selection


class Run:
    """One turn of an agent in one session.

    A tool's exception is not raised here. It comes back as `Outcome.error`, so that an adapter can
    give it to its framework together with the notice.
    """

    __slots__ = ("_engine", "_turn", "caller")

    def __init__(self, engine: Engine, caller: Caller, turn: Turn | None) -> None:
        self._engine = engine
        self._turn = turn
        self.caller = caller

    @property
    def final_message(self) -> str | None:
        """What to tell the user if the turn was stopped, and otherwise None."""
        return None if self._engine.config.shadow else final_message(self._turn)

    async def screen_on(self, runtime: Runtime, describe: Callable[[], Sequence[Message]]) -> Screened:
        """Takes the new messages at the end of a transcript through the inbound pipeline, if there is one."""
        engine = self._engine
        if engine.steps.message_stage is None or not engine.acts:
            with forks.importing:
                from governor_core.inbound.message_stage import Screened

            return Screened({})
        return await engine.steps.message_stage.screen(
            engine.conversation(runtime, self.caller, self._turn), describe()
        )

    async def confirmed_on(self, runtime: Runtime, tools: Sequence[str]) -> Answer | None:
        """The calls of these tools that the user has confirmed, for an adapter that sees no model step."""
        screening = self._engine.steps.screening
        conversation = self._engine.conversation(runtime, self.caller, self._turn)
        return await screening.confirmed_calls(conversation, tools, parallel=True) if screening else None

    async def shape_on(self, runtime: Runtime, request: ModelRequest) -> ModelRequest:
        """Shapes a request by the context budget, for an adapter that sees no model step."""
        step = Step(runtime, self.caller, self._turn, lambda: request, lambda edited: Answer())
        if self._engine.steps.shaping is not None and self._engine.acts:
            await self._engine.steps.shaping.shape(step)
        return step.request

    def call(self, request: ToolCall, step: object = None) -> Outcome[Any]:
        """Governs one call. Calls with an equal `step` came from one model step."""
        begun = self._engine.call(BLOCKING, self.caller, self._turn, request, step)
        return begun if isinstance(begun, Outcome) else run_sync(begun)

    async def acall(self, request: ToolCall, step: object = None) -> Outcome[Any]:
        begun = self._engine.call(ASYNC, self.caller, self._turn, request, step)
        return begun if isinstance(begun, Outcome) else await begun

    def step(self, describe: Describe, ask: Ask, selection: Selection | None = None) -> Answer:
        """Governs one model step. `describe` translates its request, and `ask` calls the model."""
        return run_sync(self.step_on(BLOCKING, describe, ask, selection))

    async def astep(self, describe: Describe, ask: Ask, selection: Selection | None = None) -> Answer:
        return await self.step_on(ASYNC, describe, ask, selection)

    async def step_on(
        self, runtime: Runtime, describe: Describe, ask: Ask, selection: Selection | None = None
    ) -> Answer:
        """`step` for an adapter that writes its own loop once, over a runtime."""
        step = Step(runtime, self.caller, self._turn, describe, ask)
        step.selection = selection
        return await self._engine.step(step)

    async def offer_on(
        self, runtime: Runtime, selection: Selection, tools: Sequence[ToolOffer], questions: Sequence[str]
    ) -> list[ToolOffer]:
        """The tools to offer in this conversation, for a framework that asks before its model step."""
        if not self._engine.acts:
            return list(tools)
        return await self._engine.steps.offers.offer(
            StoreScope(runtime), self.caller, self._turn, selection, tools, questions
        )

    async def search_on(
        self, runtime: Runtime, selection: Selection, tools: Sequence[ToolOffer], request: str
    ) -> list[tuple[ToolOffer, float]]:
        """The tools that match what a model searches for, with their scores."""
        return await self._engine.steps.offers.search(runtime, self._turn, selection, tools, request)

    async def calls_on(self, runtime: Runtime, requests: Sequence[ToolCall]) -> list[Outcome[Any]]:
        """Governs the calls of one model step: reads run together, and a write runs alone in its place."""
        step = os.urandom(8)
        calls = [
            self._engine.prepare(StoreScope(runtime), self.caller, self._turn, each, step)
            for each in requests
        ]
        outcomes: list[Outcome[Any]] = []
        for writes, group in itertools.groupby(calls, lambda call: isinstance(call.policy, Write)):
            if writes:
                outcomes += [await self._engine.send(call) for call in group]
            else:
                outcomes += await self._together(runtime, list(group))
        return outcomes

    async def _together(self, runtime: Runtime, calls: list[Call]) -> list[Outcome[Any]]:
        """Hits first, as they need no thread."""
        hits = [self._hit(call) for call in calls]
        rest = [call for call, hit in zip(calls, hits, strict=True) if hit is None]
        cohort = Cohort(rest[:MAX_THREADS])
        works = [functools.partial(self._send, call, cohort) for call in rest]
        ran = iter(await runtime.together(works) if works[1:] else [await work() for work in works])
        return [hit or next(ran) for hit in hits]

    def _hit(self, call: Call) -> Outcome[Any] | None:
        if call.parent is not None or call.request.cut_off:
            return None
        tried = self._engine.try_hit(call.scope, call.route, call.caller, call.turn, call.args, call.step)
        return tried if isinstance(tried, Outcome) else None

    async def _send(self, call: Call, cohort: Cohort) -> Outcome[Any]:
        call.cohort = cohort
        try:
            return await self._engine.send(call)
        finally:
            cohort.arrived(call)

    def observe(self, tool: Tool, args: Arguments) -> Observation | None:
        """Tells of a call that the framework is about to run itself. None if it is governed already."""
        return self._engine.observe(self.caller, tool, args)
