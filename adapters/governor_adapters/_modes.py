"""Lets a tool loop be written once, as coroutines, for both sync and async callers."""

import inspect
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Mode(NamedTuple):
    """Whether the caller is async. For a sync caller nothing here suspends, so `run_sync` can be used."""

    is_async: bool

    async def either(self, plain: Callable[..., T], twin: Callable[..., Awaitable[T]], *args: Any) -> T:
        """Calls a function, or awaits its async twin."""
        return await twin(*args) if self.is_async else plain(*args)

    async def call(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Calls a function of the client or the application. An async caller's may be plain or async."""
        result = function(*args, **kwargs)
        if self.is_async:
            return await result if inspect.isawaitable(result) else result
        if inspect.iscoroutine(result):
            result.close()
            raise TypeError("a sync call was given an async function; use acall or the async entry point")
        return result


SYNC, ASYNC = Mode(False), Mode(True)


def run_sync(coroutine: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine that never suspends, with no event loop."""
    try:
        coroutine.send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    coroutine.close()
    raise RuntimeError("a sync call tried to wait on an event loop; use the async entry point")
