"""Reads from a reply of either API how it ended, which calls were cut off, and what else it asks for."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from governor_adapters._openai_format.wire import CALL_ITEMS, Asked, Item, as_item, asked_in
from governor_core.adapter import Ending

# Output items that are known to need no answer from the client.
_SERVER_SIDE = frozenset(
    {
        *("message", "reasoning", "reasoning_deadline", "compaction", "current_time_reminder"),
        *("additional_tools", "configuration_update", "program", "clock_call"),
        *("web_search_call", "file_search_call", "image_generation_call", "code_interpreter_call"),
        *("mcp_call", "mcp_list_tools", "mcp_approval_response"),
    }
)


def ending_of_response(status: str | None, cut_by: str | None, items: Sequence[Item]) -> Ending:
    """Judges a reply of the Responses API, where each message also has a status of its own."""
    reasons = [status, cut_by]
    reasons += [
        "incomplete" for item in items if (item.get("type"), item.get("status")) == ("message", "incomplete")
    ]
    return Ending(*reasons, expected=True)


def asked_among(items: Iterable[Item], ending: Ending) -> list[Asked]:
    """Returns the calls among a reply's items, with those that the provider cut off marked."""
    found = [(item, asked) for item in items if (asked := asked_in(item))]
    # Outside a cut reply, broken JSON is answered as bad arguments.
    calls = [(item.get("status"), _arguments_of(item) if ending.cut_off else None) for item, _ in found]
    return [
        dataclasses.replace(asked, cut_off=True) if is_cut else asked
        for (_, asked), is_cut in zip(found, ending.cut_off_calls(calls), strict=True)
    ]


def asked_in_reply(reply: Any) -> list[Asked]:
    """Returns the calls of a completion, a choice or a response, or of a list of calls or output items."""
    if not isinstance(reply, Mapping) and not hasattr(reply, "to_dict"):
        return asked_among(map(as_item, reply or ()), Ending())
    whole = as_item(reply)
    if "choices" in whole:
        if len(whole["choices"]) != 1:
            raise ValueError(f"the completion has {len(whole['choices'])} choices; pass the one to follow")
        whole = as_item(whole["choices"][0])
    if "message" in whole:
        calls = as_item(whole["message"]).get("tool_calls") or ()
        return asked_among(map(as_item, calls), Ending(whole.get("finish_reason"), expected=True))
    if isinstance(whole.get("output"), list):
        items = list(map(as_item, whole["output"]))
        cut_by = as_item(whole.get("incomplete_details") or {}).get("reason")
        return asked_among(items, ending_of_response(whole.get("status"), cut_by, items))
    raise TypeError("pass a completion, one of its choices, a response, or a list of calls or output items")


def pending_in(items: Sequence[Item]) -> list[Item]:
    """Returns the items, other than tool calls, that need the client's answer. An unknown kind counts."""
    answered = {item.get("call_id") for item in items if _is_output(item)} - {None}
    return [
        item
        for item in items
        if item.get("type") not in CALL_ITEMS
        and not _is_output(item)
        and not _is_server_side(item)
        and item.get("call_id") not in answered
    ]


def _is_output(item: Item) -> bool:
    return str(item.get("type")).endswith("_output")


def _is_server_side(item: Item) -> bool:
    environment = item.get("environment")
    is_hosted = isinstance(environment, Mapping) and environment.get("type") == "container_reference"
    return item.get("type") in _SERVER_SIDE or item.get("execution") == "server" or is_hosted


def _arguments_of(call: Item) -> str | None:
    arguments = call.get("function", call).get("arguments")
    return arguments if isinstance(arguments, str) else None
