"""Translates what a LangChain tool gives to a `Reply`, and an `Outcome` back."""

import dataclasses
import json
from collections.abc import Callable, Mapping
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.messages.tool import ToolOutputMixin

from governor_core import Outcome, Status, ToolTimeout
from governor_core._adapting import Reply, as_blocks, notice_text

_KEPT = ("artifact", "additional_kwargs", "response_metadata")
_EXTRA = "langchain"


def to_reply(result: Any) -> Reply:
    if type(result) is ToolMessage:
        return Reply(
            result.content,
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
            messages[0].content if len(messages) == 1 else [message.content for message in messages],
            shown=[_without_ids(message.content) for message in messages],
            native=result,
            rendered=True,
            failed=any(message.status == "error" for message in messages),
            unstorable="a Command or a custom message is not stored",
        )
    return Reply(result)


def to_message(outcome: Outcome[Any], name: str, call_id: str | None) -> Any:
    """What answers a tool call. A reused result is always a new message, with a new id."""
    notice = notice_text(outcome)
    if isinstance(outcome.error, ToolTimeout):  # raised, it would end the run
        failed = ToolMessage(f"Error: {outcome.error}", tool_call_id=call_id, name=name, status="error")
        return failed if notice is None else _with_notice(failed, notice)
    result = outcome.or_raise().native
    if result is None and not outcome.has_value:
        status = "success" if outcome.status is Status.ALREADY_DONE else "error"
        return ToolMessage(notice or outcome.reason, tool_call_id=call_id, name=name, status=status)
    if result is None:
        kept = {"name": name, **(outcome.extra or {}).get(_EXTRA, {})}
        content = outcome.value if _EXTRA in (outcome.extra or {}) else _as_text(outcome.value)
        result = ToolMessage(content, tool_call_id=call_id, **kept)
    if (parts := outcome.parts) is not None:
        result = _with_content(result, lambda content: as_blocks(parts, "text"))
    return result if notice is None else _with_notice(result, notice)


def to_value(outcome: Outcome[Any]) -> Any:
    """What a tool gives when it is called with plain arguments."""
    value = outcome.value if outcome.or_raise().native is None else outcome.native
    if outcome.parts is not None and outcome.native is None:
        value = as_blocks(outcome.parts, "text")
    notice = notice_text(outcome)
    return f"{value}\n\n{notice}" if notice and type(value) is str else value


def _with_notice(result: Any, notice: str) -> Any:
    def noted(content: Any) -> Any:
        return (
            f"{content}\n\n{notice}"
            if isinstance(content, str)
            else [*content, {"type": "text", "text": notice}]
        )

    return _with_content(result, noted)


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


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
