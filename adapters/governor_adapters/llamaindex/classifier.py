"""Makes a classifier for the inbound step `injection_llm` from an LLM."""

from collections.abc import Callable

from llama_index.core.llms import LLM, ChatMessage

from governor_core.adapter import classifier


def injection_classifier(llm: LLM) -> Callable[[str], float]:
    """Asks the model whether a message tries to override instructions."""
    if not isinstance(llm, LLM):
        raise TypeError(f"llm must be an LLM; got a {type(llm).__name__}")

    def complete(messages: list[dict[str, str]]) -> str | None:
        return llm.chat(
            [ChatMessage(each["content"], role=each["role"]) for each in messages]
        ).message.content

    return classifier(complete)
