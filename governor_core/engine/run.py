"""Sends the tool calls of one turn to the engine."""

from __future__ import annotations

import functools
import itertools
import os
from collections.abc import Sequence
from typing import Any

from governor_core._util.runtime import ASYNC, BLOCKING, MAX_THREADS, Runtime, run_sync
from governor_core.chain.call import Call, Cohort
from governor_core.chain.stop import final_message
from governor_core.chain.turns import Turn
from governor_core.engine.engine import Engine
from governor_core.keys.digests import Caller
from governor_core.outcome import Outcome
from governor_core.policy.effects import Write
from governor_core.policy.tool import ToolCall
from governor_core.stores.client.client import StoreScope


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
    def turn(self) -> Turn | None:
        return self._turn

    @property
    def final_message(self) -> str | None:
        """The text to show the user if the turn was stopped, and otherwise None."""
        return None if self._engine.config.shadow else final_message(self._turn)

    def call(self, request: ToolCall, step: object = None) -> Outcome[Any]:
        """Governs one call. Calls with an equal `step` came from one model step."""
        begun = self._engine.call(BLOCKING, self.caller, self._turn, request, step)
        return begun if isinstance(begun, Outcome) else run_sync(begun)

    async def acall(self, request: ToolCall, step: object = None) -> Outcome[Any]:
        begun = self._engine.call(ASYNC, self.caller, self._turn, request, step)
        return begun if isinstance(begun, Outcome) else await begun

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
