"""Everything that this adapter reads from the private parts of LlamaIndex and its workflows package.

Each function says what happens if a new version changes that part. `test_compat.py` names them all.
"""

import copy
from collections.abc import Callable
from typing import Any

from llama_index.core.agent.workflow import BaseWorkflowAgent, FunctionAgent
from llama_index.core.tools import FunctionTool
from llama_index_instrumentation.dispatcher import active_instrument_tags
from workflows.runtime.types import results

# Without this class a pause would look like a failure, so the import is left to fail.
PAUSES = (results.WaitingForEvent,)

_STEP: Any = getattr(results, "StepWorkerStateContextVar", None)
# If not, the adapter warns, and refuses every call of a reply in which any call was cut off.
SEES_EVENTS = _STEP is not None and "event" in getattr(
    getattr(results, "StepWorkerContext", None), "__annotations__", ()
)

_FRAMEWORK = "llama_index.core."
_MODEL_CALLS = ("_get_response", "_get_streaming_response")


def current_event() -> Any:
    """Returns the event that the running step of a workflow was given, or None."""
    return getattr(_STEP.get(None), "event", None) if SEES_EVENTS else None


def is_resuming() -> bool:
    """Says whether the running step continues after a pause. With False, loop counts start again."""
    state = getattr(_STEP and _STEP.get(None), "state", None)
    return bool(getattr(state, "collected_waiters", None))


def run_id() -> str | None:
    """Returns the id of the workflow's run. With None, turns are told apart by their questions."""
    tag = active_instrument_tags.get().get("llamaindex.run_id")
    return None if tag is None else str(tag)


def callback_of(tool: FunctionTool) -> object:
    """Returns the tool's callback. If that is unknown, the tool stands for it, and shares no results."""
    return getattr(tool, "_callback", tool)


def has_async_callback(tool: FunctionTool) -> bool:
    """Says whether the application gave the tool an async callback. If that is unknown, it may have."""
    callback = getattr(tool, "_async_callback", has_async_callback)
    return bool(callback) and callback.__module__ != FunctionTool.__module__


def can_swap_function(tool: FunctionTool) -> bool:
    """Says whether `with_function` works. If not, the tool's calls are not batched."""
    return vars(tool).get("_fn") is tool.fn and vars(tool).get("_async_fn") is tool.async_fn


def with_function(tool: FunctionTool, function: Callable[..., Any]) -> FunctionTool:
    swapped = copy.copy(tool)
    swapped._fn = swapped._async_fn = function
    return swapped


def later_override(agent: BaseWorkflowAgent, governed: type) -> str | None:
    """Names a method that may change the request after `governed.take_step`. Replay is then off."""
    if not all(hasattr(FunctionAgent, method) for method in _MODEL_CALLS):
        return "unknown code in this version of LlamaIndex"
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


def endpoint_of(llm: Any) -> str:
    """Returns the base URL that an LLM's client uses. With an empty text, the endpoint is unknown."""
    client = getattr(llm, "_aclient", None)
    given = getattr(llm, "azure_endpoint", None) or getattr(llm, "api_base", None)
    return str(getattr(client, "base_url", None) or given or "")
