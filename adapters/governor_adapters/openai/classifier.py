"""A classifier for the inbound step `injection_llm`, on Chat Completions."""

from collections.abc import Callable
from typing import Any

from openai import AsyncOpenAI, OpenAI

from governor_core._adapting import prompt_for, score_in


def injection_classifier(client: OpenAI | AsyncOpenAI, *, model: str, **params: Any) -> Callable[[str], Any]:
    """Asks the model whether a message tries to override instructions. `params` go with each request."""
    if not isinstance(client, OpenAI | AsyncOpenAI):
        raise TypeError(f"client must be an OpenAI or an AsyncOpenAI; got a {type(client).__name__}")
    create: Any = client.chat.completions.create

    def classify(text: str) -> float:
        return score_in(create(model=model, messages=prompt_for(text), **params).choices[0].message.content)

    async def aclassify(text: str) -> float:
        reply = await create(model=model, messages=prompt_for(text), **params)
        return score_in(reply.choices[0].message.content)

    return aclassify if isinstance(client, AsyncOpenAI) else classify
