"""Makes a classifier for the inbound step `injection_llm` from a chat model."""

from collections.abc import Callable

from langchain_core.language_models import BaseChatModel

from governor_core.adapter import classifier


def injection_classifier(model: BaseChatModel) -> Callable[[str], float]:
    """Asks the model whether a message tries to override instructions."""
    if not hasattr(model, "invoke"):
        raise TypeError(f"model must be a chat model; got a {type(model).__name__}")
    # Without the tag, the verdict would be streamed to the user as if the agent had said it.
    return classifier(lambda messages: model.invoke(messages, {"tags": ["nostream"]}).text)
