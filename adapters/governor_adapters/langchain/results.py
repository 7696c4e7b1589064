"""Translates a LangChain tool's result to a `Reply`, and an `Outcome` back."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.messages.tool import ToolOutputMixin

from governor_core import Outcome, ToolTimeout
from governor_core.adapter import Rendered, Reply, render

_KEPT = ("artifact", "additional_kwargs", "response_metadata")
_EXTRA = "langchain"


def to_reply(result: Any) -> Reply:
    if type(result) is ToolMessage:
        return Reply(
            value=result.content,
            extra={_EXTRA: {name: getattr(result, name) for name in (*_KEPT, "name")}},
            shown=_without_ids(result.content),
            native=result,
            rendered=True,
            failed=result.status == "error",
        )
    if isinstance(result, ToolOutputMixin) or (
        isinstance(result, list) and any(isinstance(each, ToolOutputMixin) for each in result)
    ):
        messages = _messages_in(result)
        return Reply(
            value=messages[0].content if len(messages) == 1 else [message.content for message in messages],
            shown=[_without_ids(message.content) for message in messages],
            native=result,
            rendered=True,
            failed=any(message.status == "error" for message in messages),
            unstorable="a Command or a custom message is not stored",
        )
    return Reply(value=result)


def to_message(outcome: Outcome[Any], name: str, call_id: str | None) -> Any:
    """Returns the result of a model's tool call. A reused result is always a new message, with a new id."""
    shown = render(outcome)
    if isinstance(outcome.error, ToolTimeout):  # raising it would end the run
        result = ToolMessage(f"Error: {outcome.error}", tool_call_id=call_id, name=name, status="error")
    elif shown.source == "none":
        status = "error" if shown.is_error else "success"
        return ToolMessage(shown.notice or outcome.reason, tool_call_id=call_id, name=name, status=status)
    elif shown.source == "value":
        stored = (outcome.extra or {}).get(_EXTRA)
        content = Rendered.text_of(outcome.value) if stored is None else outcome.value
        fields = {"name": name, "status": "error" if shown.is_error else "success", **(stored or {})}
        result = ToolMessage(content, tool_call_id=call_id, **fields)
    else:
        result = outcome.or_raise().native
    return _with_content(result, shown.content) if shown.changes_content else result


def to_value(outcome: Outcome[Any]) -> Any:
    """Returns the result of a call with plain arguments. Only text can carry a notice."""
    shown = render(outcome.or_raise())
    if shown.source == "native":
        return outcome.native
    is_text = type(outcome.value) is str and shown.parts is None
    return (shown if is_text else shown._replace(notice=None)).content(outcome.value)


def _with_content(result: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(result, ToolMessage):
        return result.model_copy(update={"content": change(result.content)})
    if isinstance(result, list):
        return [_with_content(each, change) for each in result]
    update = getattr(result, "update", None)
    if isinstance(update, Mapping) and "messages" in update and dataclasses.is_dataclass(result):
        changed = {**update, "messages": _with_content(update["messages"], change)}
        return dataclasses.replace(result, update=changed)  # type: ignore[type-var]
    return result


def _messages_in(result: Any) -> list[ToolMessage]:
    if isinstance(result, ToolMessage):
        return [result]
    if isinstance(result, list):
        return [message for each in result for message in _messages_in(each)]
    update = getattr(result, "update", None)
    return _messages_in(update.get("messages")) if isinstance(update, Mapping) else []


def _without_ids(content: str | list[Any]) -> str | list[Any]:
    """LangChain gives each block of an MCP result a random id."""
    if isinstance(content, str):
        return content
    return [
        {key: value for key, value in block.items() if key != "id"} if isinstance(block, dict) else block
        for block in content
    ]
