"""The two doors that adapters use: a tool call and a model step."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

from governor_core.calls.observe import Observation
from governor_core.engine import Engine
from governor_core.keys import Caller
from governor_core.ledger.ledger import Visit
from governor_core.outcome import Outcome
from governor_core.policy import Arguments, Write
from governor_core.runtime import ASYNC, BLOCKING, Runtime, drive
from governor_core.steps.step import Ask, Describe, Step
from governor_core.steps.stop import final_message
from governor_core.tools import Tool, ToolCall
from governor_core.transcript import Answer
from governor_core.turns import Turn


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
        return final_message(self._turn)

    def call(self, request: ToolCall, step: object = None) -> Outcome[Any]:
        """Governs one call. Calls with an equal `step` came from one model step."""
        return drive(self._engine.call(BLOCKING, self.caller, self._turn, request, step))

    async def acall(self, request: ToolCall, step: object = None) -> Outcome[Any]:
        return await self._engine.call(ASYNC, self.caller, self._turn, request, step)

    def step(self, describe: Describe, ask: Ask) -> Answer:
        """Governs one model step. `describe` translates its request, and `ask` calls the model."""
        return drive(self.step_on(BLOCKING, describe, ask))

    async def astep(self, describe: Describe, ask: Ask) -> Answer:
        return await self.step_on(ASYNC, describe, ask)

    async def step_on(self, runtime: Runtime, describe: Describe, ask: Ask) -> Answer:
        """`step` for an adapter that writes its own loop once, over a runtime."""
        return await self._engine.step(Step(runtime, self.caller, self._turn, describe, ask))

    async def calls_on(self, runtime: Runtime, requests: Sequence[ToolCall]) -> list[Outcome[Any]]:
        """Governs the calls of one model step: reads run together, and a write runs alone in its place."""
        step = object()
        calls = [
            self._engine.prepare(Visit(runtime), self.caller, self._turn, each, step) for each in requests
        ]
        outcomes: list[Outcome[Any]] = []
        for writes, group in itertools.groupby(calls, lambda call: isinstance(call.policy, Write)):
            works = [functools.partial(self._engine.send, call) for call in group]
            if writes or len(works) == 1:
                outcomes += [await work() for work in works]
            else:
                outcomes += await runtime.together(works)
        return outcomes

    def observe(self, tool: Tool, args: Arguments) -> Observation | None:
        """Tells of a call that the framework is about to run itself. None if it is governed already."""
        return self._engine.observe(self.caller, tool, args)
