"""Reads from an `AIMessage` how the reply ended, and which of its calls the provider cut off."""

import json
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.utils.json import parse_partial_json

from governor_core.adapter import Ending


def ending_of(message: AIMessage) -> Ending:
    metadata = message.response_metadata
    return Ending(expected="model_provider" in metadata).read(metadata, message.additional_kwargs)


def cut_off_ids(message: AIMessage) -> set[str | None]:
    """Returns the ids of the message's calls that must not run."""
    sent = _as_sent(message)
    calls = [sent.get(call["id"], (None, None)) for call in message.tool_calls]
    if any(_is_unfinished(call["args"]) for call in message.invalid_tool_calls):
        # That call came last. The parser completed nothing, so others that have arguments are whole.
        calls = [
            (status, text or ("{}" if parsed["args"] else ""))
            for (status, text), parsed in zip(calls, message.tool_calls, strict=True)
        ]
        calls.append((None, None))
    verdicts = ending_of(message).cut_off_calls(calls)
    return {call["id"] for call, is_cut in zip(message.tool_calls, verdicts, strict=False) if is_cut}


def is_cut_off(state: Any, call_id: str | None) -> bool:
    """Whether the provider cut off this call, by the latest message in a graph's state that makes it."""
    fields = state if isinstance(state, Mapping) else getattr(state, "__dict__", {"messages": state})
    # A `ToolNode` can be told to read its messages from any field.
    for messages in (fields.get("messages"), *fields.values()):
        for message in reversed(messages) if isinstance(messages, list | tuple) else ():
            if isinstance(message, AIMessage) and any(call["id"] == call_id for call in message.tool_calls):
                return call_id in cut_off_ids(message)
    return False


def _as_sent(message: AIMessage) -> dict[str | None, tuple[str | None, str | None]]:
    """Returns each call's status and JSON text as the provider sent them, by the call's id."""
    sent: dict[str | None, tuple[str | None, str | None]] = {}
    for block in message.content if isinstance(message.content, list) else ():
        if isinstance(block, dict) and (call_id := block.get("call_id") or block.get("id")):
            fields = {**(block.get("extras") or {}), **block}
            status = str(fields.get("status") or "")
            if "index" in block:  # a streamed block keeps the status with which it began
                status = status.replace("in_progress", "")
            text = fields.get("arguments", fields.get("partial_json"))
            sent[call_id] = (status, text if isinstance(text, str) else None)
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
