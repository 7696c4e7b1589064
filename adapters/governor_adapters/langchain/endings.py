"""Reads from an `AIMessage` how the reply ended, and which of its calls the provider cut off."""

import json
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.utils.json import parse_partial_json

from governor_adapters import _models
from governor_core._adapting import CallAsSent, Ending, cut_off_calls, judge_ending

_INVALID = "the invalid call"


def ending_of(message: AIMessage) -> Ending:
    about = [message.response_metadata, message.additional_kwargs]
    expected = "model_provider" in message.response_metadata or _models.expects_ending(about)
    return judge_ending(_models.endings_in(about), expected=expected)


def cut_off_ids(message: AIMessage) -> set[str | None]:
    """The ids of the message's calls that must not run."""
    sent = _as_sent(message)
    calls = [(call["id"], sent.get(call["id"], CallAsSent())) for call in message.tool_calls]
    if any(_is_unfinished(call["args"]) for call in message.invalid_tool_calls):
        # That call came last. The parser completed nothing, so others that have arguments are whole.
        calls = [
            (call_id, call._replace(arguments=call.arguments or ("{}" if parsed["args"] else "")))
            for (call_id, call), parsed in zip(calls, message.tool_calls, strict=True)
        ]
        calls.append((_INVALID, CallAsSent()))
    verdicts = cut_off_calls(ending_of(message), [call for _, call in calls])
    return {call_id for (call_id, _), is_cut in zip(calls, verdicts, strict=True) if is_cut} - {_INVALID}


def is_cut_off(state: Any, call_id: str | None) -> bool:
    """Whether the provider cut off this call, by the latest message in a graph's state that makes it."""
    fields = state if isinstance(state, Mapping) else getattr(state, "__dict__", {"messages": state})
    # A `ToolNode` can be told to read its messages from any field.
    for messages in (fields.get("messages"), *fields.values()):
        for message in reversed(messages) if isinstance(messages, list | tuple) else ():
            if isinstance(message, AIMessage) and any(call["id"] == call_id for call in message.tool_calls):
                return call_id in cut_off_ids(message)
    return False


def _as_sent(message: AIMessage) -> dict[str | None, CallAsSent]:
    """What the message keeps of its calls in the provider's own form, by their ids."""
    sent: dict[str | None, CallAsSent] = {}
    for block in message.content if isinstance(message.content, list) else ():
        if isinstance(block, dict) and (call_id := block.get("call_id") or block.get("id")):
            fields = {**(block.get("extras") or {}), **block}
            status = str(fields.get("status") or "")
            if "index" in block:  # a streamed block keeps the status with which it began
                status = status.replace("in_progress", "")
            text = fields.get("arguments", fields.get("partial_json"))
            sent[call_id] = CallAsSent(status, text if isinstance(text, str) else None)
    return sent


def _is_unfinished(arguments: str | None) -> bool:
    """Whether the text is the start of a JSON object, and not all of it."""
    try:
        completed = parse_partial_json(arguments or "")
    except (ValueError, RecursionError):
        return False
    try:
        json.loads(arguments or "", strict=False)
    except ValueError:
        return isinstance(completed, dict)
    return False
