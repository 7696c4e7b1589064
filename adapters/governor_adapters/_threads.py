"""Waits for a sync tool that an async framework runs in a thread of its own."""

import asyncio
from collections.abc import Awaitable
from typing import Any

import anyio


async def to_its_end(running: Awaitable[Any]) -> Any:
    """Cancelling does not stop a tool's thread, and a write must count as running for as long as it does."""
    task = asyncio.ensure_future(running)
    try:
        return await asyncio.shield(task)
    finally:
        if not task.done():
            with anyio.CancelScope(shield=True):
                await asyncio.wait([task])
