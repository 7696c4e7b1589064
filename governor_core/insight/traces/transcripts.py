"""Reads whole conversations from logs of messages, for read-ahead to learn from."""

import gzip
import json
import warnings
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from governor_core.errors import GovernorWarning
from governor_core.insight.traces import conversations, messages
from governor_core.insight.traces.call import Malformed, TraceError
from governor_core.insight.traces.messages import Item, TextMessage, ToolRequest, ToolResult
from governor_core.insight.traces.reader import Traces, paths_in
from governor_core.insight.traces.text import as_text
from governor_core.insight.traces.values import BOUNDARY, Values
from governor_core.read_ahead.learnt import Transcript
from governor_core.transcript import Message, ToolUse


def transcripts(logs: Traces) -> list[Transcript]:
    """Returns the conversations in logs of Chat Completions, Responses or LangChain messages.

    Where a log repeats the history in each request, only the longest form of a conversation is kept.
    Recordings, episodes and spans hold no messages, and give none. Raises `TraceError` for a damaged file.
    """
    found: list[Transcript | None] = []
    by_history: dict[int, int] = {}
    for path in paths_in(logs):
        for items, name, user in _logged(path):
            history, listed = hash((name, user)), as_messages(items)
            for message in listed:
                if history in by_history:  # this record continues that one
                    found[by_history.pop(history)] = None
                history = hash((history, message.role, message.text, repr(message.calls)))
            if any(message.calls for message in listed):
                by_history[history] = len(found)
                found.append(Transcript(listed, user))
    return [each for each in found if each is not None]


def _logged(path: str) -> Iterator[tuple[list[Item], str | None, str | None]]:
    """Yields each record, and each run of single messages, with its session's name and its user."""

    def warn(message: str) -> None:
        warnings.warn(f"{path}: {message}", GovernorWarning, stacklevel=2)

    single: dict[tuple[str | None, str | None], list[Item]] = {}
    with open(path, "rb") as file:
        values = Values(as_text(file, lambda size: None, lambda: warn("its gzip is cut short")), warn)
        try:
            for value in values:
                if value is BOUNDARY:
                    yield single.pop((None, None), []), None, None
                elif messages.is_message(value) and "messages" not in value:
                    items, whose = messages.items_in(value), conversations.parts_of_record(value)[1:]
                    if isinstance(items[0], TextMessage) and items[0].role == "system" and not any(whose):
                        yield single.pop(whose, []), None, None
                    single.setdefault(whose, []).extend(items)
                elif conversations.is_record(value):
                    yield conversations.parts_of_record(value)
        except (Malformed, RecursionError, gzip.BadGzipFile, zlib.error) as fault:
            raise TraceError(f"{path}, line {values.line}: {fault}") from None
    yield from ((items, *whose) for whose, items in single.items())


def as_messages(items: Iterable[Item]) -> list[Message]:
    """Converts a log's items, and joins each call to the model's message before it."""
    listed: list[Message] = []
    for item in items:
        if isinstance(item, ToolResult):
            listed.append(Message("tool", _text(item.result), failed=item.raised, call_id=item.id))
        elif isinstance(item, ToolRequest):
            step = listed.pop() if listed and listed[-1].role == "assistant" else Message("assistant")
            listed.append(
                Message("assistant", step.text, (*step.calls, ToolUse(item.tool, item.args, item.id)))
            )
        elif item.role in ("user", "assistant"):
            listed.append(Message("user" if item.role == "user" else "assistant", _text(item.content)))
        else:
            listed.append(Message("system", _text(item.content)))
    return listed


def _text(content: Any) -> str:
    if isinstance(content, list) and all(isinstance(each, dict) and "type" in each for each in content):
        return "".join(each["text"] for each in content if isinstance(each.get("text"), str))
    return content if isinstance(content, str) else "" if content is None else json.dumps(content)
