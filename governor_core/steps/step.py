"""One model step on its way through the stages."""

from collections.abc import Awaitable, Callable
from typing import TypeAlias

from governor_core.keys import Caller
from governor_core.runtime import Runtime, Work
from governor_core.transcript import Answer, ModelRequest
from governor_core.turns import Turn

Describe: TypeAlias = Callable[[], ModelRequest]
# Given None, an adapter sends its own request as it is.
Ask: TypeAlias = Callable[[ModelRequest | None], Answer | Awaitable[Answer]]


class Step:
    def __init__(
        self, runtime: Runtime, caller: Caller, turn: Turn | None, describe: Describe, ask: Ask
    ) -> None:
        self.runtime = runtime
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

    def edit(self, request: ModelRequest) -> None:
        self._request, self._edited = request, True

    async def ask_model(self) -> Answer:
        answer, error = await self.runtime.run(lambda: self._ask(self._request if self._edited else None))
        if error is not None:
            raise error
        assert isinstance(answer, Answer)
        return answer


Proceed: TypeAlias = Callable[[Step], Work[Answer]]
Stage: TypeAlias = Callable[[Proceed, Step], Work[Answer]]
