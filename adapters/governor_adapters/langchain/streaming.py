"""Yields a model's chunks while the governed step that asked for them is still running."""

import asyncio
import contextvars
import json
import queue
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import Future
from typing import Any, TypeAlias

from langchain_core.messages import AIMessage, AIMessageChunk, message_chunk_to_message
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.messages.tool import tool_call_chunk


class Chunks:
    """The chunks of one step.

    Args:
        holds_calls: Keeps calls back until the step ends, as selection may give them other names.
    """

    def __init__(self, emit: Callable[[Any], None], holds_calls: bool) -> None:
        self._emit, self._holds_calls = emit, holds_calls
        self._all: list[Any] = []
        self._held: list[Any] = []
        self._whole: Any = None
        self.is_abandoned = False

    def add(self, chunk: Any) -> None:
        if self.is_abandoned:
            raise RuntimeError("the reader closed the stream")
        self._all.append(chunk)
        is_held = self._held or (self._holds_calls and chunk.tool_calls + chunk.invalid_tool_calls)
        (self._held.append if is_held else self._emit)(chunk)

    def whole(self) -> AIMessage:
        """Returns the model's reply. A model that cannot stream yields it as a message."""
        first, *others = self._all
        self._whole = message_chunk_to_message(add_ai_message_chunks(first, *others) if others else first)
        reply: AIMessage = self._whole
        return reply

    def rest(self, reply: AIMessage) -> list[Any]:
        """Returns what must follow the chunks that were emitted, for all to add up to the step's reply."""
        if reply is self._whole:
            return self._held
        if not self._all:
            return [_as_chunk(reply, reply.content, reply)]
        if not self._held:
            return []
        first, *others = self._held
        held = add_ai_message_chunks(first, *others) if others else first
        return [_as_chunk(held, held.text, reply)]


Step: TypeAlias = Callable[[Chunks], AIMessage]


def stream(step: Step, holds_calls: bool) -> Iterator[Any]:
    """Runs the step in a thread, since a blocking function cannot yield from inside its callback."""
    waiting: queue.SimpleQueue[Any] = queue.SimpleQueue()
    chunks, result = Chunks(waiting.put, holds_calls), Future[AIMessage]()

    def work() -> None:
        try:
            result.set_result(step(chunks))
        except BaseException as error:
            result.set_exception(error)
        waiting.put(None)

    threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True).start()
    try:
        while (chunk := waiting.get()) is not None:
            yield chunk
    finally:
        chunks.is_abandoned = True
    yield from chunks.rest(result.result())


async def astream(step: Callable[[Chunks], Awaitable[AIMessage]], holds_calls: bool) -> AsyncIterator[Any]:
    waiting: asyncio.Queue[Any] = asyncio.Queue()
    chunks = Chunks(waiting.put_nowait, holds_calls)
    task = asyncio.ensure_future(step(chunks))
    task.add_done_callback(lambda _: waiting.put_nowait(None))
    try:
        while (chunk := await waiting.get()) is not None:
            yield chunk
        for chunk in chunks.rest(task.result()):
            yield chunk
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


def _as_chunk(about: AIMessage, content: Any, reply: AIMessage) -> AIMessageChunk:
    calls = [(call["name"], json.dumps(call["args"]), call["id"]) for call in reply.tool_calls]
    calls += [(call["name"] or "", call["args"] or "", call["id"]) for call in reply.invalid_tool_calls]
    return AIMessageChunk(
        content=content,
        id=about.id,
        additional_kwargs=about.additional_kwargs,
        response_metadata=about.response_metadata,
        usage_metadata=about.usage_metadata,
        tool_call_chunks=[
            tool_call_chunk(name=name, args=args, id=call_id, index=index)
            for index, (name, args, call_id) in enumerate(calls)
        ],
        chunk_position="last",
    )
