"""Runs each turn in a task of its own, and streams its events to whoever is still listening."""

import asyncio
import json
import logging

from fastapi import HTTPException
from fastapi.responses import StreamingResponse

from examples.service import agent, database

MAX_SECONDS = 120
running = set()  # asyncio keeps only a weak reference to a task


async def start(session, text=None, confirm=None):
    """Starts the turn that follows a user's `text`, or their click on the parked call `confirm`."""
    # The reservation outlasts any turn, and runs out if this worker dies.
    messages = await asyncio.to_thread(database.begin_turn, session.user, session.id, MAX_SECONDS + 30)
    if messages is None:
        raise HTTPException(409, "The last message is still being answered.")
    events = asyncio.Queue()
    task = asyncio.create_task(_run(session, messages, text, confirm, events.put_nowait))
    running.add(task)
    task.add_done_callback(running.discard)
    task.add_done_callback(lambda _: events.put_nowait(None))

    async def lines():  # holds nothing, so the server may drop it at any `yield`
        while event := await events.get():
            yield json.dumps(event) + "\n"

    return StreamingResponse(lines(), media_type="application/x-ndjson")


async def _run(session, messages, text, confirm, send):
    try:
        async with asyncio.timeout(MAX_SECONDS):
            if confirm is not None and not await session.aconfirm(confirm):
                send({"error": "That request has been answered already, or has expired."})
                return
            said = [] if text is None else [{"role": "user", "content": text}]
            asked = [*(messages or [agent.PROMPT]), *said]
            result = await agent.answer(session, asked, lambda piece: send({"text": piece}))
        messages = result.messages
        send({"end": result.stop_reason, "calls": [each.status for each in result.outcomes]})
    except Exception as error:
        logging.exception("A turn failed.")
        if so_far := getattr(error, "run_result", None):
            messages = so_far.messages  # a write may have run before the model failed
        send({"error": "Something went wrong. Please try again."})
    finally:
        await asyncio.to_thread(database.end_turn, session.user, session.id, messages)
