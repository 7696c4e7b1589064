"""One model step on its way through the stages."""

from __future__ import annotations

import functools
from collections.abc import Awaitable, Callable, Iterable
from typing import NamedTuple, TypeAlias

from governor_core._util.runtime import Runtime, ThreadJob, Work, value_of
from governor_core.chain.turns import Turn
from governor_core.keys.digests import Caller
from governor_core.stores.client.client import StoreScope
from governor_core.transcript import Answer, ModelRequest
from governor_core.usage import Usage

Describe: TypeAlias = Callable[[], ModelRequest]
# Given None, an adapter sends its own request as it is.
Ask: TypeAlias = Callable[[ModelRequest | None], Answer | Awaitable[Answer]]

_MODEL_SETTINGS = ("model", "model_name", "model_id", "deployment_name")
_ENDPOINT_SETTINGS = (
    "endpoint",
    "base_url",
    "api_base",
    "openai_api_base",
    "azure_endpoint",
    "anthropic_api_url",
)


class ModelName(NamedTuple):
    """The model that a request asks for, and the URL of its API, where they are known."""

    name: str | None = None
    endpoint: str | None = None

    @classmethod
    def found_in(cls, get: Callable[[str], object]) -> ModelName:
        """Reads them under the names that clients and frameworks use. `get` returns one setting, or None."""
        return cls(_first_text(map(get, _MODEL_SETTINGS)), _first_text(map(get, _ENDPOINT_SETTINGS)))


def _first_text(values: Iterable[object]) -> str | None:
    for value in values:
        if isinstance(value, str) and value:
            return value
    return None


class Cost(NamedTuple):
    """What a model call cost. `usage` and `usd` are None where they are unknown."""

    model: str | None
    usage: Usage | None = None
    usd: float | None = None
    seconds: float = 0.0


class Saving(NamedTuple):
    """What a capability saved in one step. A stage appends it to `Step.savings`, and `spend/` prices it.

    Attributes:
        capability: The name under which `stats().spend.saved` lists it.
        characters: Text that was removed from the request, if its tokens are not known. It is negative
            for text that was added, which is set against the capability's savings.
        input_tokens: The tokens that were removed from the request, or those of the skipped calls.
        model_calls: The model calls that were skipped. With 0, it counts only if the model is called.
        seconds: How long the skipped calls would have taken.
        provider_cache: Whether the provider's cache discount on this call is this capability's doing.
    """

    capability: str
    characters: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    model_calls: int = 0
    seconds: float = 0.0
    provider_cache: bool = False


class Step:
    """`describe` translates the framework's request, and `ask` calls the model."""

    blocks = False  # for an async caller, that `ask` is a plain function and needs a thread
    name_model: Callable[[], ModelName] | None = None  # an adapter's way that is cheaper than `describe`
    continues_conversation = True
    can_reroute = False  # whether the adapter can replace the calls in a message and in a response
    unlisted: frozenset[str] = frozenset()  # the tools that the model reaches only through a search
    rerouted = False  # whether a stage replaced the calls in the model's answer
    caches_for_an_hour = False  # whether all of the request's breakpoints are known to ask for that
    cost: Cost | None = None  # set once the model has answered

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
        self._model: ModelName | None = None
        self.savings: list[Saving] = []

    @property
    def request(self) -> ModelRequest:
        """Translated on first use, so that a step which no stage looks into costs nothing."""
        if self._request is None:
            self._request = self._describe()
        return self._request

    @property
    def model(self) -> ModelName:
        if self._model is None:
            try:
                self._model = (self.name_model or (lambda: ModelName.found_in(self.request.model.get)))()
            except Exception:  # a request that cannot be translated is still sent and counted
                self._model = ModelName()
        return self._model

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
