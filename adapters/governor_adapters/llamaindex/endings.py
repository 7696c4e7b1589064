"""Reads how a model's reply ended, and tells a tool whether the provider cut off its call."""

import contextlib
import functools
import threading
from collections.abc import Iterator, Sequence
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
from workflows.runtime.types.results import StepWorkerStateContextVar

from governor_adapters import _models
from governor_adapters.llamaindex import runs
from governor_core._adapting import CallAsSent, Ending, cut_off_calls, judge_ending

# In a `Context`'s store: the number of a governed agent's latest step, and the ids of its cut calls.
CUT_OFF_KEY = "toolgovernor_cut_off"

_lock = threading.Lock()
_latest_of_run: LRUCache[str, "ReplyLog"] = LRUCache(10_000)
_COLLECTED: ContextVar[list[ChatResponse] | None] = ContextVar("toolgovernor_responses", default=None)


class ReplyLog:
    """What the pieces of one reply say of its ending and of its calls."""

    def __init__(self) -> None:
        self.reasons: set[str] = set()
        self._expected = False
        self._statuses: dict[str, str | None] = {}
        self._arguments: dict[str, str | None] = {}

    @property
    def ending(self) -> Ending:
        return judge_ending(self.reasons, expected=self._expected)

    def add(self, raw: object, message: ChatMessage | None = None) -> None:
        """Takes in the provider's response or a piece of its stream, and the message so far."""
        about = [raw, message.additional_kwargs if message else None]
        self.reasons.update(_models.endings_in(about))
        self._expected = self._expected or _models.expects_ending(about)
        fields = _models.fields_of(raw)
        output = _models.fields_of(fields.get("response") or raw).get("output")
        for item in map(_models.fields_of, output if isinstance(output, list) else [fields.get("item")]):
            if item.get("call_id"):
                self._statuses[item["call_id"]] = item.get("status")
        if message is not None:
            self._arguments = {
                block.tool_call_id or "": block.tool_kwargs if isinstance(block.tool_kwargs, str) else None
                for block in message.blocks
                if isinstance(block, ToolCallBlock)
            }

    def cut_off_among(self, ids: Sequence[str]) -> list[str]:
        """Those of the reply's calls, given in order, that must not run."""
        calls = [CallAsSent(self._statuses.get(each), self._arguments.get(each)) for each in ids]
        return [each for each, is_cut in zip(ids, cut_off_calls(self.ending, calls), strict=True) if is_cut]

    def is_cut_off(self, call_id: str) -> bool:
        # A ReAct agent's call is in no block, and is the only one of its reply.
        ids = list(self._arguments) if call_id in self._arguments else [call_id]
        return call_id in self.cut_off_among(ids)


class _Listener(BaseEventHandler):
    """Hears of replies through LlamaIndex's instrumentation, where the framework shows us none."""

    def handle(self, event: Any, **kwargs: Any) -> None:
        kind = type(event)
        if kind not in (LLMChatStartEvent, LLMChatInProgressEvent, LLMChatEndEvent):
            return
        if kind is LLMChatEndEvent and event.response and (collected := _COLLECTED.get()) is not None:
            collected.append(event.response)
        if not isinstance(_step_event(), AgentSetup) or (run := runs.run_id()) is None:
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
    """Keeps a governed agent's verdict in the `Context`, where it outlasts a pause."""
    await ctx.store.set(CUT_OFF_KEY, [(stored.get("num_iterations") or 0) + 1, list(ids)])


def is_cut_off(stored: runs.Stored, call_id: str | None = None) -> bool:
    """Whether the provider cut off this call, or else the call that the agent is running."""
    if call_id is None:
        if not isinstance(event := _step_event(), ToolCall):
            return False
        call_id = event.tool_id
    step, ids = stored.get(CUT_OFF_KEY) or (None, ())
    if step is not None and step == stored.get("num_iterations"):
        return call_id in ids
    with _lock:
        log = _latest_of_run.get(runs.run_id() or "")
    return log is not None and log.is_cut_off(call_id)


def _step_event() -> Any:
    return getattr(StepWorkerStateContextVar.get(None), "event", None)
