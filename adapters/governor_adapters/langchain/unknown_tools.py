"""Counts the calls of tools that do not exist. `ToolNode` answers them itself, so no wrapper sees them."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

from cachetools import LRUCache
from langchain_core.messages import AIMessage, ToolMessage

from governor_core import Outcome
from governor_core.adapter import Rendered, Reply, Run, Tool, ToolCall, render

# What the model was told of each such call. The graph's state does not have it, and later requests need it.
_shown: LRUCache[object, Rendered] = LRUCache(10_000)
_lock = threading.Lock()


def says_unknown(message: Any) -> bool:
    """Says whether a message is `ToolNode`'s answer to a tool's name that it does not know."""
    is_error = type(message) is ToolMessage and message.status == "error"
    return is_error and str(message.content).startswith(f"Error: {message.name} is not a valid tool")


def uncounted(run: Run, messages: Sequence[Any]) -> Iterator[tuple[ToolMessage, ToolCall]]:
    """Yields such answers among the results that end a request, each with its call."""
    start = len(messages)
    while start and type(messages[start - 1]) is ToolMessage:
        start -= 1
    asking = messages[start - 1] if start else None
    arguments = (
        {each["id"]: each["args"] for each in asking.tool_calls} if isinstance(asking, AIMessage) else {}
    )
    for message in filter(says_unknown, messages[start:]):
        if _shown_for(run, message) is None:
            yield message, _call_of(message, arguments.get(message.tool_call_id, {}))


def remember(run: Run, message: ToolMessage, outcome: Outcome[Any]) -> None:
    with _lock:
        _shown[_key(run, message)] = render(outcome)


def with_notice(run: Run, message: Any) -> Any:
    """Returns any message as the model is to see it."""
    shown = _shown_for(run, message) if says_unknown(message) else None
    if shown is None or not shown.changes_content:
        return message
    return message.model_copy(update={"content": shown.content(message.content)})


def _call_of(message: ToolMessage, args: dict[str, Any]) -> ToolCall:
    reply = Reply(value=message.content, rendered=True, failed=True, ran=False, missing=True)
    return ToolCall(
        tool=Tool(str(message.name), exists=False), args=args, invoke=lambda: reply, blocking=True
    )


def _shown_for(run: Run, message: ToolMessage) -> Rendered | None:
    with _lock:
        return _shown.get(_key(run, message))


def _key(run: Run, message: ToolMessage) -> object:
    return run.user, run.conversation, message.id, message.tool_call_id
