"""Runs a user's function, plain or async, for a sync or an async caller, within a time."""

import asyncio
import functools
import inspect
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from governor_core._util.runtime import ASYNC, Runtime, ThreadJob, Work, value_of
from governor_core.policy.tool import is_async

T = TypeVar("T")

_QUICK_LENGTH = 5000


async def run(runtime: Runtime, function: Callable[..., Any], argument: object) -> Any:
    """Raises what it raises."""
    if runtime is ASYNC:
        job = None if is_async(function) else ThreadJob(own_thread=True)
        value = value_of(await runtime.run(functools.partial(function, argument), job))
    else:  # in a list, or the runtime would refuse a coroutine
        (value,) = value_of(await runtime.run(lambda: [function(argument)]))
    if not inspect.isawaitable(value):
        return value
    return runtime.start(functools.partial(_on_a_loop_of_its_own, value)).future.result()


async def scanning(runtime: Runtime, scan: Callable[[str], T], text: str) -> T:
    """Our own work on a text, which for a long one would hold up an event loop."""
    if len(text) <= _QUICK_LENGTH:
        return scan(text)
    scanned: T = await run(runtime, scan, text)
    return scanned


async def within(runtime: Runtime, work: Callable[[], Work[Any]], timeout: float | None) -> Any:
    """Raises `TimeoutError`, or what the work raises."""
    if timeout is None:
        return await work()
    started = runtime.start(work)
    try:
        await runtime.wait(started.future, timeout)
        return started.future.result(0)
    finally:
        started.cancel()


async def _on_a_loop_of_its_own(awaitable: Awaitable[Any]) -> Any:
    async def awaited() -> Any:
        return await awaitable

    return asyncio.run(awaited())
