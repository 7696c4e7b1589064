"""A classifier for the inbound step `injection_llm`, from an LLM."""

from collections.abc import Callable

from llama_index.core.llms import LLM, ChatMessage

from governor_core._adapting import prompt_for, score_in


def injection_classifier(llm: LLM) -> Callable[[str], float]:
    """Asks the model whether a message tries to override instructions."""
    if not isinstance(llm, LLM):
        raise TypeError(f"llm must be an LLM; got a {type(llm).__name__}")

    def classify(text: str) -> float:
        prompt = [ChatMessage(each["content"], role=each["role"]) for each in prompt_for(text)]
        return score_in(llm.chat(prompt).message.content)

    return classify
