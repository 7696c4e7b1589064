"""Parses one logged message, in the form of Chat Completions, Responses or LangChain."""

from typing import Any, NamedTuple, TypeAlias

from governor_core.insight.traces.call import arguments_in, member, name_in


class TextMessage(NamedTuple):
    """A message from the user, the system or the model, without its tool calls."""

    role: str
    content: Any


class ToolRequest(NamedTuple):
    """A tool call that the model asked for."""

    id: str
    tool: str
    args: dict[str, Any]


class ToolResult(NamedTuple):
    """The result of the tool call that has this id."""

    id: str
    result: Any
    raised: bool = False


Item: TypeAlias = TextMessage | ToolRequest | ToolResult

_ROLES = {"human": "user", "ai": "assistant", "developer": "system"}
_LANGCHAIN = ("human", "ai", "system", "tool", "function", "chat", "remove")
_RESPONSES = ("reasoning", "message", "item_reference", "compaction")


def is_message(value: dict[str, Any]) -> bool:
    kind = str(value.get("type"))
    return "role" in value or "lc" in value or _role_name(kind) in _LANGCHAIN + _RESPONSES or "_call" in kind


def items_in(message: object) -> list[Item]:
    """Splits a message into its text, its tool calls and its tool results."""
    kind = member(message, "type", str, "each message", "")
    assert isinstance(message, dict)
    if kind in ("function_call", "custom_tool_call"):
        return [_tool_request(message, name_in(message, "call_id"))]
    if kind in ("function_call_output", "custom_tool_call_output"):
        return [ToolResult(name_in(message, "call_id") or "", _result(message.get("output")))]
    if kind == "constructor":
        kind = str(member(message, "id", list, "a LangChain object")[-1:]).strip("[']")
        message = member(message, "kwargs", dict, "a LangChain object")
    elif isinstance(message.get("data"), dict):
        message = message["data"]
    role = _role_name(name_in(message, "role") or kind)
    role, content = _ROLES.get(role, role), message.get("content")
    if role in ("tool", "function"):
        call_id = name_in(message, "tool_call_id") if role == "tool" else None
        return [ToolResult(call_id or "", _result(content), message.get("status") == "error")]
    raw = member(message, "additional_kwargs", dict, "a message", {})
    calls = member(message, "tool_calls", list, "a message", []) or member(
        raw, "tool_calls", list, "a message", []
    )
    calls = calls or list(filter(None, [message.get("function_call")]))
    return [TextMessage(role, content), *map(_chat_tool_call, calls)]


def _role_name(name: str) -> str:
    return name.removesuffix("Chunk").removesuffix("Message").lower()


def _chat_tool_call(call: object) -> ToolRequest:
    inner = member(call, "function", dict, "a tool call", None) or member(
        call, "custom", dict, "a tool call", call
    )
    assert isinstance(call, dict)
    return _tool_request(inner, name_in(call, "id"))


def _tool_request(call: dict[str, Any], call_id: str | None) -> ToolRequest:
    name, space = member(call, "name", str, "a tool call"), name_in(call, "namespace")
    args = (
        {"input": call["input"]} if "input" in call else arguments_in(call.get("arguments", call.get("args")))
    )
    return ToolRequest(call_id or "", f"{space}.{name}" if space else name, args)


def _result(content: Any) -> Any:
    """Normalises a result. Content blocks lose their random ids, and text-only blocks are joined."""
    if not isinstance(content, list) or not all(
        isinstance(each, dict) and "type" in each for each in content
    ):
        return content
    if all(isinstance(block.get("text"), str) for block in content):
        return "".join(block["text"] for block in content)
    return [{name: value for name, value in block.items() if name != "id"} for block in content]
