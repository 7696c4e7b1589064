"""The doors that adapters use: a user's message, a model step and a tool call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from governor_core._util import imports
from governor_core._util.runtime import ASYNC, BLOCKING, Runtime, run_sync
from governor_core.chain.step import Ask, Describe, Step
from governor_core.chain.stop import final_message
from governor_core.chain.turns import Turn
from governor_core.engine.engine import Engine
from governor_core.execution.observe import Observation
from governor_core.keys.digests import Caller
from governor_core.outcome import Outcome
from governor_core.policy.effects import Arguments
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
        return None if self._engine.services.config.shadow else final_message(self._turn)

    async def screen_on(self, runtime: Runtime, describe: Callable[[], Sequence[Message]]) -> Screened:
        """Takes the new messages at the end of a transcript through the inbound pipeline, if there is one."""
        engine = self._engine
        if (inbound := engine.capabilities.inbound) is None or not engine.acts:
            screened: Screened = imports.load("governor_core.inbound.message_stage").Screened({})
            return screened
        return await inbound.messages.screen(
            engine.conversation(runtime, self.caller, self._turn), describe()
        )

    async def confirmed_on(self, runtime: Runtime, tools: Sequence[str]) -> Answer | None:
        """The calls of these tools that the user has confirmed, for an adapter that sees no model step."""
        inbound = self._engine.capabilities.inbound
        conversation = self._engine.conversation(runtime, self.caller, self._turn)
        return await inbound.steps.confirmed_calls(conversation, tools, parallel=True) if inbound else None

    async def shape_on(self, runtime: Runtime, request: ModelRequest) -> ModelRequest:
        """Shapes a request by the context budget, for an adapter that sees no model step."""
        step = Step(runtime, self.caller, self._turn, lambda: request, lambda edited: Answer())
        if (context := self._engine.capabilities.context) is not None and self._engine.acts:
            await context.steps.shape(step)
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
        return await self._engine.step(step, selection)

    async def offer_on(
        self, runtime: Runtime, selection: Selection, tools: Sequence[ToolOffer], questions: Sequence[str]
    ) -> list[ToolOffer]:
        """The tools to offer in this conversation, for a framework that asks before its model step."""
        if not self._engine.acts:
            return list(tools)
        return await self._engine.capabilities.selector.offers.offer(
            StoreScope(runtime), self.caller, self._turn, selection, tools, questions
        )

    async def search_on(
        self, runtime: Runtime, selection: Selection, tools: Sequence[ToolOffer], request: str
    ) -> list[tuple[ToolOffer, float]]:
        """The tools that match what a model searches for, with their scores."""
        return await self._engine.capabilities.selector.offers.search(
            runtime, self._turn, selection, tools, request
        )

    async def calls_on(self, runtime: Runtime, requests: Sequence[ToolCall]) -> list[Outcome[Any]]:
        """Governs the calls of one model step: reads run together, and a write runs alone in its place."""
        return await self._engine.call_many(runtime, self.caller, self._turn, requests)

    def observe(self, tool: Tool, args: Arguments) -> Observation | None:
        """Tells of a call that the framework is about to run itself. None if it is governed already."""
        return self._engine.observe(self.caller, tool, args)
