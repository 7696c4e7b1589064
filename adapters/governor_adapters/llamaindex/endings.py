"""Reads how a model's reply ended, and tells a tool whether the provider cut off its call."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import Any

from cachetools import LRUCache
from llama_index.core.agent.workflow import AgentSetup, ToolCall
from llama_index.core.base.llms.types import ToolCallBlock
from llama_index.core.instrumentation.event_handlers import BaseEventHandler
from llama_index.core.instrumentation.events.llm import (
    LLMChatEndEvent,
    LLMChatInProgressEvent,
    LLMChatStartEvent,
)
from llama_index.core.llms import ChatMessage, ChatResponse
from llama_index_instrumentation import get_dispatcher

from governor_adapters.llamaindex import _compat, runs
from governor_core.adapter import Ending

# In a `Context`'s store: the number of a governed agent's latest step, and the ids of its cut calls.
CUT_OFF_KEY = "toolgovernor_cut_off"

_lock = threading.Lock()
_latest_of_run: LRUCache[str, "ReplyLog"] = LRUCache(10_000)
_COLLECTED: ContextVar[list[ChatResponse] | None] = ContextVar("toolgovernor_responses", default=None)
_ON_NEXT: ContextVar[Callable[[ChatResponse], None] | None] = ContextVar("toolgovernor_next", default=None)


class ReplyLog:
    """Collects what the chunks of one reply say about its ending and its calls."""

    def __init__(self) -> None:
        self.ending = Ending()
        self._statuses: dict[str, str | None] = {}
        self._arguments: dict[str, str | None] = {}

    def add(self, raw: object, message: ChatMessage | None = None) -> None:
        """Reads the provider's response or a chunk of its stream, and the message so far."""
        self.ending.read(raw, message.additional_kwargs if message else None)
        fields = _fields_of(raw)
        output = _fields_of(fields.get("response") or raw).get("output")
        for item in map(_fields_of, output if isinstance(output, list) else [fields.get("item")]):
            if item.get("call_id"):
                self._statuses[item["call_id"]] = item.get("status")
        if message is not None:
            self._arguments = {
                block.tool_call_id or "": block.tool_kwargs if isinstance(block.tool_kwargs, str) else None
                for block in message.blocks
                if isinstance(block, ToolCallBlock)
            }

    def cut_off_among(self, ids: Sequence[str]) -> list[str]:
        """Returns the ids of the calls that must not run. `ids` must be in the reply's order."""
        calls = [(self._statuses.get(each), self._arguments.get(each)) for each in ids]
        return [each for each, is_cut in zip(ids, self.ending.cut_off_calls(calls), strict=True) if is_cut]

    def cut_off_ids(self, call_id: str) -> list[str]:
        # A ReAct agent's call is in no block, and is the only one of its reply.
        return self.cut_off_among(list(self._arguments) if call_id in self._arguments else [call_id])


def _fields_of(raw: object) -> Mapping[str, Any]:
    return raw if isinstance(raw, Mapping) else getattr(raw, "__dict__", {})


class _Listener(BaseEventHandler):
    """Reads replies from LlamaIndex's instrumentation, as a wrapped tool is not shown them."""

    def handle(self, event: Any, **kwargs: Any) -> None:
        kind = type(event)
        if kind not in (LLMChatStartEvent, LLMChatInProgressEvent, LLMChatEndEvent):
            return
        if kind is LLMChatEndEvent and event.response and (collected := _COLLECTED.get()) is not None:
            collected.append(event.response)
        in_agents_step = isinstance(_compat.current_event(), AgentSetup) or not _compat.SEES_EVENTS
        if kind is LLMChatEndEvent and event.response and not in_agents_step and (report := _ON_NEXT.get()):
            report(event.response)
        if not in_agents_step or (run := _compat.run_id()) is None:
            return
        with _lock:
            if kind is LLMChatStartEvent:
                _latest_of_run[run] = ReplyLog()
            log = _latest_of_run.get(run)
        if log is not None and kind is not LLMChatStartEvent and event.response:
            log.add(event.response.raw, event.response.message)


@functools.cache
def listen() -> None:
    """Adds the listener to LlamaIndex's root dispatcher, once."""
    get_dispatcher().add_event_handler(_Listener())


def on_next_response(report: Callable[[ChatResponse], None]) -> None:
    """Reports the next chat response in this workflow step. A wrapping model's repeat of it is left out."""
    waiting = [report]
    listen()
    _ON_NEXT.set(lambda response: waiting.pop()(response) if waiting else None)


@contextlib.contextmanager
def collecting() -> Iterator[list[ChatResponse]]:
    """Collects the responses of the chat calls that are made inside the block."""
    listen()
    collected: list[ChatResponse] = []
    token = _COLLECTED.set(collected)
    try:
        yield collected
    finally:
        _COLLECTED.reset(token)


async def note_cut_off(ctx: Any, stored: runs.Stored, ids: Sequence[str]) -> None:
    """Saves the ids of a governed agent's cut-off calls in the `Context`, where they survive a pause."""
    await ctx.store.set(CUT_OFF_KEY, [(stored.get("num_iterations") or 0) + 1, list(ids)])


def is_cut_off(stored: runs.Stored, call_id: str | None = None) -> bool:
    """Says whether the provider cut off this call, which by default is the one that the agent is running."""
    if call_id is None and isinstance(event := _compat.current_event(), ToolCall):
        call_id = event.tool_id
    if call_id is None and _compat.SEES_EVENTS:
        return False
    step, ids = stored.get(CUT_OFF_KEY) or (None, ())
    if step is None or step != stored.get("num_iterations"):
        with _lock:
            log = _latest_of_run.get(_compat.run_id() or "")
        ids = log.cut_off_ids(call_id or "") if log else ()
    return bool(ids) if call_id is None else call_id in ids
