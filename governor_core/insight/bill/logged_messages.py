"""Reads the messages, the opening and the usage of a logged request or response, from any provider."""

import functools
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from governor_core.insight.bill.steps import (
    text_of,
)
from governor_core.insight.traces.messages import Item, TextMessage, ToolRequest, ToolResult, items_in

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?|\d\d:\d\d:\d\d|\b\d{10}\b")


class LoggedMessage(NamedTuple):
    """A logged message. `content` has the text of each item, without ids, and `role` is one of four."""

    fields: dict[str, Any]
    items: list[Item]
    role: str
    content: tuple[str, ...]


class Opening(NamedTuple):
    """The tools and the system prompt, with which every request of a conversation begins."""

    tools: int = 0
    system: int = 0
    without_times: int = 0
    characters: int = 0


def opening_of(fields: dict[str, Any], system: list[LoggedMessage]) -> Opening:
    tools = json.dumps(fields["tools"], separators=(",", ":")) if fields.get("tools") else ""
    text = text_of(fields.get("instructions") or fields.get("system"))
    text += "".join(each for message in system for each in message.content)
    return Opening(hash(tools), hash(text), _hash_without_times(text), len(tools) + len(text))


@functools.lru_cache(4)
def _hash_without_times(text: str) -> int:
    return hash(_TIMESTAMP.sub("", text))


def request_in(fields: dict[str, Any]) -> list[LoggedMessage]:
    given = fields.get("messages") or fields.get("input")
    if isinstance(given, str):
        given = [{"role": "user", "content": given}]
    return list(map(read_message, given)) if isinstance(given, list) else []


def answer_in(fields: dict[str, Any]) -> list[LoggedMessage]:
    output, choices = fields.get("output"), fields.get("choices")
    if isinstance(choices, list) and choices and isinstance(choices[0], dict) and "message" in choices[0]:
        return [read_message(choices[0]["message"])]
    if fields.get("role") == "assistant":  # Anthropic's response is itself the message
        return [read_message({"role": "assistant", "content": fields.get("content")})]
    return list(map(read_message, output)) if isinstance(output, list) else []


def read_message(value: dict[str, Any]) -> LoggedMessage:
    items = items_in(value)
    inner = value.get("kwargs") or value.get("data")
    first = items[0]
    role = "tool" if isinstance(first, ToolResult) else getattr(first, "role", "assistant")
    if role not in ("system", "user", "assistant", "tool"):  # reasoning, or a call that the provider runs
        role, items = "tool" if role.endswith("_output") else "assistant", []
    content = tuple(filter(None, map(_text, items)))
    return LoggedMessage(inner if isinstance(inner, dict) else value, items, role, content)


def _text(item: Item) -> str:
    if isinstance(item, ToolRequest):
        return item.tool + text_of(item.args)
    return text_of(item.content if isinstance(item, TextMessage) else item.result)


def by_answer(sent: list[LoggedMessage], start: int) -> Iterator[tuple[int, list[LoggedMessage]]]:
    """Yields the messages from `start` on, with their index. The items of one answer form one group."""
    at = start
    while at < len(sent):
        end = at + 1
        while end < len(sent) and sent[at].role == sent[end].role == "assistant":
            if usage_in(sent[end].fields):
                break
            end += 1
        yield at, sent[at:end]
        at = end


def history_after(history: int, message: LoggedMessage) -> int:
    return hash((history, message.role, message.content)) if message.content else history


def histories_of(sent: list[LoggedMessage]) -> Iterator[int]:
    return itertools.islice(itertools.accumulate(sent, history_after, initial=0), 1, None)


def has_breakpoint(message: LoggedMessage) -> bool:
    content = message.fields.get("content")
    return isinstance(content, list) and any(
        type(each) is dict and "cache_control" in each for each in content
    )


def usage_in(fields: dict[str, Any]) -> Any:
    return fields.get("usage") or fields.get("usage_metadata")


def number_in(fields: dict[str, Any], name: str) -> float | None:
    """Returns a positive number. Anything else counts as unknown, since logs use these names freely."""
    value: Any = fields.get(name)
    return float(value) if type(value) in (int, float) and 0 < value < 1e11 else None
