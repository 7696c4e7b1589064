"""Makes a classifier for the inbound step `injection_llm` on Chat Completions."""

from collections.abc import Callable
from typing import Any

from openai import AsyncOpenAI, OpenAI

from governor_core.adapter import classifier


def injection_classifier(client: OpenAI | AsyncOpenAI, *, model: str, **params: Any) -> Callable[[str], Any]:
    """Asks the model whether a message tries to override instructions. `params` go with each request."""
    if not isinstance(client, OpenAI | AsyncOpenAI):
        raise TypeError(f"client must be an OpenAI or an AsyncOpenAI; got a {type(client).__name__}")
    create: Any = client.chat.completions.create

    def complete(messages: list[dict[str, str]]) -> Any:
        return create(model=model, messages=messages, **params).choices[0].message.content

    async def acomplete(messages: list[dict[str, str]]) -> Any:
        return (await create(model=model, messages=messages, **params)).choices[0].message.content

    return classifier(acomplete if isinstance(client, AsyncOpenAI) else complete)
