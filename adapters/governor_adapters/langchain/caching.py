"""Writes a `CachePlan` into a request of `create_agent`, for ChatAnthropic and ChatOpenAI."""

from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableBinding
from langchain_core.tools import BaseTool

from governor_core.adapter import ModelCodec
from governor_core.transcript import CachePlan, Client


def client_of(model: Any) -> Client:
    """Recognises a model by its classes, so that no provider's package is imported."""
    while isinstance(model, RunnableBinding):
        model = model.bound
    packages = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    if "langchain_anthropic" in packages:
        return Client("anthropic", model.anthropic_api_url or "https://api.anthropic.com", marks_tools=True)
    if "langchain_openai" in packages:
        client = getattr(model, "root_async_client", None) or getattr(model, "root_client", None)
        api: Any = "responses" if getattr(model, "use_responses_api", None) else "chat"
        return Client(api, str(getattr(client, "base_url", "")))
    return Client()


def write_plan(plan: CachePlan, messages: list[Any], tools: list[Any]) -> dict[str, Any]:
    """Replaces the marked items of these two lists by copies, and returns the model settings to add."""
    settings: dict[str, Any] = {"prompt_cache_key": plan.key} if plan.key else {}
    for point in plan.breakpoints:
        fields = plan.fields(point)
        if point.after < 0:
            if isinstance(tools[-1], dict) and "input_schema" in tools[-1]:
                tools[-1] = tools[-1] if tools[-1].get("defer_loading") else {**tools[-1], **fields}
            elif _takes_breakpoint(tools[-1]):
                tools[-1] = tools[-1].model_copy(update={"extras": {**(tools[-1].extras or {}), **fields}})
        elif plan.automatic and point.after == len(messages) - 1:
            settings |= fields
        elif not _answers_code(messages[point.after], messages):
            content = ModelCodec.with_breakpoint(messages[point.after].content, fields)
            messages[point.after] = messages[point.after].model_copy(update={"content": content})
    return settings


def _takes_breakpoint(tool: object) -> bool:
    """A deferred tool may not carry one, and a provider's own definition is sent as it is."""
    return isinstance(tool, BaseTool) and not {"defer_loading", "provider_tool_definition"} & {
        *(tool.extras or ())
    }


def _answers_code(result: BaseMessage, messages: list[Any]) -> bool:
    """Whether a result is for a call from Anthropic's code execution, where it refuses a breakpoint."""
    call_id = getattr(result, "tool_call_id", None)
    blocks = [
        each for one in messages if call_id and isinstance(one, AIMessage) for each in one.content_blocks
    ]
    callers = [(each.get("extras") or {}).get("caller") for each in blocks if each.get("id") == call_id]  # type: ignore[attr-defined]
    return any(caller and caller.get("type") != "direct" for caller in callers)
