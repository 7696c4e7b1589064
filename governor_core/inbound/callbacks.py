"""Runs a user's sync or async function from a sync or async caller, with an optional timeout."""

import asyncio
import functools
import inspect
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from governor_core._util.runtime import ASYNC, Runtime, ThreadJob, Work, value_of
from governor_core.policy.tool import is_async

T = TypeVar("T")

_MAX_INLINE_LENGTH = 5000


async def run(runtime: Runtime, function: Callable[..., Any], argument: object) -> Any:
    """Calls `function(argument)` without blocking an event loop, and returns its result. Errors propagate."""
    if runtime is ASYNC:
        job = None if is_async(function) else ThreadJob(own_thread=True)
        value = value_of(await runtime.run(functools.partial(function, argument), job))
    else:  # the result is wrapped in a list, because the sync runtime rejects a coroutine
        (value,) = value_of(await runtime.run(lambda: [function(argument)]))
    if not inspect.isawaitable(value):
        return value
    return runtime.start(functools.partial(_run_in_new_loop, value)).future.result()


async def run_scan(runtime: Runtime, scan: Callable[[str], T], text: str) -> T:
    """Runs a built-in scan of a text. A long text is scanned off the event loop, which it would block."""
    if len(text) <= _MAX_INLINE_LENGTH:
        return scan(text)
    scanned: T = await run(runtime, scan, text)
    return scanned


async def with_timeout(runtime: Runtime, work: Callable[[], Work[Any]], timeout: float | None) -> Any:
    """Awaits `work` and returns its result or raises its error. Raises `TimeoutError` after `timeout`."""
    if timeout is None:
        return await work()
    started = runtime.start(work)
    try:
        await runtime.wait(started.future, timeout)
        return started.future.result(0)
    finally:
        started.cancel()


async def _run_in_new_loop(awaitable: Awaitable[Any]) -> Any:
    async def awaited() -> Any:
        return await awaitable

    return asyncio.run(awaited())
