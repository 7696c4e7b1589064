"""One model step on its way through the stages."""

from __future__ import annotations

import functools
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from governor_core._util.runtime import Runtime, ThreadJob, Work, value_of
from governor_core.chain.turns import Turn
from governor_core.keys.digests import Caller
from governor_core.stores.client.client import StoreScope
from governor_core.transcript import Answer, ModelRequest

Describe: TypeAlias = Callable[[], ModelRequest]
# Given None, an adapter sends its own request as it is.
Ask: TypeAlias = Callable[[ModelRequest | None], Answer | Awaitable[Answer]]


class Step:
    """`describe` translates the framework's request, and `ask` calls the model."""

    blocks = False  # for an async caller, that `ask` is a plain function and needs a thread

    def __init__(
        self, runtime: Runtime, caller: Caller, turn: Turn | None, describe: Describe, ask: Ask
    ) -> None:
        self.runtime = runtime
        self.scope = StoreScope(runtime, is_bounded=True)  # one for all its stages, to bound their total wait
        self.caller = caller
        self.turn = turn
        self._describe = describe
        self._ask = ask
        self._request: ModelRequest | None = None
        self._edited = False

    @property
    def request(self) -> ModelRequest:
        """Translated on first use, so that a step which no stage looks into costs nothing."""
        if self._request is None:
            self._request = self._describe()
        return self._request

    @property
    def is_described(self) -> bool:
        return self._request is not None

    def edit(self, request: ModelRequest) -> None:
        self._request, self._edited = request, True

    async def ask_model(self) -> Answer:
        asking = functools.partial(self._ask, self._request if self._edited else None)
        answer = value_of(await self.runtime.run(asking, ThreadJob() if self.blocks else None))
        if not isinstance(answer, Answer | str):
            raise TypeError(f"ask must return an Answer or the model's text; got a {type(answer).__name__}")
        return Answer(answer) if isinstance(answer, str) else answer


CallNext: TypeAlias = Callable[[Step], Work[Answer]]
Stage: TypeAlias = Callable[[CallNext, Step], Work[Answer]]
