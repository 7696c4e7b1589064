"""Sends the tool calls of one turn to the engine."""

from __future__ import annotations

from typing import Any

from governor_core._util.runtime import ASYNC, BLOCKING, run_sync
from governor_core.chain.stop import final_message
from governor_core.chain.turns import Turn
from governor_core.engine.engine import Engine
from governor_core.keys.digests import Caller
from governor_core.outcome import Outcome
from governor_core.policy.tool import ToolCall


class TurnCalls:
    """Makes tool calls as one caller, in one turn. The adapter kit's `Run` is built on it.

    A tool's exception is not raised here. It comes back as `Outcome.error`, so that an adapter can
    give it to its framework together with the notice.
    """

    __slots__ = ("_engine", "_turn", "caller")

    def __init__(self, engine: Engine, caller: Caller, turn: Turn | None) -> None:
        self._engine = engine
        self._turn = turn
        self.caller = caller

    @property
    def turn(self) -> Turn | None:
        return self._turn

    @property
    def final_message(self) -> str | None:
        """The text to show the user if the turn was stopped, and otherwise None."""
        return None if self._engine.services.config.shadow else final_message(self._turn)

    def call(self, request: ToolCall, step: object = None) -> Outcome[Any]:
        """Governs one call. Calls with an equal `step` came from one model step."""
        begun = self._engine.call(BLOCKING, self.caller, self._turn, request, step)
        return begun if isinstance(begun, Outcome) else run_sync(begun)

    async def acall(self, request: ToolCall, step: object = None) -> Outcome[Any]:
        begun = self._engine.call(ASYNC, self.caller, self._turn, request, step)
        return begun if isinstance(begun, Outcome) else await begun
