"""Finds an application's code that runs between a governed agent's step and the model."""

from llama_index.core.agent.workflow import BaseWorkflowAgent

_FRAMEWORK = "llama_index.core."
_MODEL_CALLS = ("_get_response", "_get_streaming_response")


def changer_in(agent: BaseWorkflowAgent, governed: type) -> str | None:
    """Names a method that may change the request after the `take_step` of `governed` has seen it."""
    classes = type(agent).__mro__
    formatter = getattr(agent, "formatter", None)
    places = [
        (classes[classes.index(governed) + 1 :], "take_step"),
        *((classes, method) for method in _MODEL_CALLS),
        (type(formatter).__mro__, "format"),
    ]
    for searched, method in places:
        owner = next((each for each in searched if method in vars(each)), None)
        if owner is not None and not owner.__module__.startswith(_FRAMEWORK):
            return f"{owner.__name__}.{method}"
    return next((f"the agent's own {method}" for method in _MODEL_CALLS if method in vars(agent)), None)
