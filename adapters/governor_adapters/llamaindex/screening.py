"""Runs the inbound pipeline at a run's first step, and puts its rewrite in the agent's memory."""

from typing import Any

from llama_index.core.llms import ChatMessage
from llama_index.core.memory import BaseMemory, Memory
from llama_index.core.storage.chat_store.base_db import MessageStatus

from governor_adapters.llamaindex.messages import to_native, to_neutral
from governor_core.adapter import Run
from governor_core.transcript import Answer, Message


async def screened(
    run: Run, ctx: Any, shown: list[ChatMessage], memory: BaseMemory
) -> tuple[list[ChatMessage], Answer | None]:
    """Returns the messages to continue with, and a final answer if the user's message was blocked."""
    if await ctx.store.get("num_iterations", default=0) or shown[-1].role != "user":
        return shown, None
    question, last = await ctx.store.get("user_msg_str"), to_neutral(shown[-1])
    # The agent may have wrapped the user's words in its state.
    before, found, after = last.spoken.rpartition(question) if question else ("", "", "")
    asked = last.with_text(question) if found else last
    result = await run.aadmit([*map(to_neutral, shown[:-1]), asked])
    if not result.edits:
        return shown, None
    await _rewrite(memory, {len(shown) - index: message for index, message in result.edits.items()})
    edits = dict(result.edits)
    if admitted := edits.get(len(shown) - 1):
        await ctx.store.set("user_msg_str", admitted.spoken)
        edits[len(shown) - 1] = admitted.with_text(before + admitted.spoken + after) if found else admitted
    return [to_native(edits[at]) if at in edits else each for at, each in enumerate(shown)], result.answer


async def _rewrite(memory: BaseMemory, from_the_end: dict[int, Message]) -> None:
    kept = list(await memory.aget_all())
    for back, message in from_the_end.items():
        if back <= len(kept) and kept[-back].role == "user":
            kept[-back] = to_native(message)
    archived = await memory.aget_all(MessageStatus.ARCHIVED) if isinstance(memory, Memory) else []
    await memory.aset(kept)
    if archived and isinstance(memory, Memory):  # setting made them all active again
        await memory.sql_store.archive_oldest_messages(memory.session_id, len(archived))
