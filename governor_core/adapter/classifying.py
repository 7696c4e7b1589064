"""Turns a chat model into a classifier for the inbound step `injection_llm`."""

from collections.abc import Callable
from typing import Any

from governor_core.inbound.classifier import prompt_for, score_in
from governor_core.policy.tool import is_async


def classifier(complete: Callable[[list[dict[str, str]]], Any]) -> Callable[[str], Any]:
    """Makes a classifier that asks a model whether a message tries to override instructions.

    Args:
        complete: Sends messages, each a dict with `role` and `content`, and returns the model's text.
            If it is async, so is the classifier.
    """

    def classify(text: str) -> float:
        return score_in(complete(prompt_for(text)))

    async def aclassify(text: str) -> float:
        return score_in(await complete(prompt_for(text)))

    return aclassify if is_async(complete) else classify
