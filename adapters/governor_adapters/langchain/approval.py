"""Tells whether a person has approved a call in `HumanInTheLoopMiddleware`, so that nobody is asked twice."""

from langchain.agents.middleware import HumanInTheLoopMiddleware, ToolCallRequest
from langchain_core.messages import AIMessage

from governor_adapters.langchain import _compat


def is_approved(request: ToolCallRequest) -> bool:
    """A rejected call never gets here, so it is enough that the run has resumed from a review of this one."""
    configurable, call = request.runtime.config.get("configurable") or {}, request.tool_call
    last = next((each for each in reversed(request.state["messages"]) if isinstance(each, AIMessage)), None)
    # The reviewer was asked about the model's own call, which they may have edited since.
    asked = next((each for each in last.tool_calls if each["id"] == call["id"]), None) if last else None
    if asked is None or asked["name"] != call["name"]:
        return False
    for node, middleware in _compat.after_model_nodes(configurable).items():
        if (
            not isinstance(middleware, HumanInTheLoopMiddleware)
            or call["name"] not in middleware.interrupt_on
        ):
            continue
        if middleware.interrupt_mode == "per_call":
            was_answered = _compat.has_resumed_task(configurable)
        else:
            was_answered = _compat.has_resumed_at(configurable, node)
        when = middleware.interrupt_on[call["name"]].get("when")
        if was_answered and (when is None or when(request.override(tool_call=asked))):
            return True
    return False
