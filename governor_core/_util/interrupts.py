"""Keeps shared state whole when an exception, such as KeyboardInterrupt, arrives between two lines."""

import contextlib
import functools
import sys
import threading
import weakref
from collections.abc import Callable, Coroutine
from typing import Any, ParamSpec, TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
P = ParamSpec("P")
T = TypeVar("T")

# Not a `WeakSet`, which cannot be copied while other threads add to it.
_locks: "set[weakref.ref[threading.RLock]]" = set()


def new_lock() -> "threading.RLock":
    """Makes a lock that `release_locks` can find. It must not be held across an `await` or a `yield`."""
    lock = threading.RLock()
    _locks.add(weakref.ref(lock, _locks.discard))
    return lock


def release_locks() -> None:
    """Releases this thread's locks if an interrupt is being handled, as one can skip a `with` block's exit.

    The entry points call it, where the thread should hold none.
    """
    if isinstance(sys.exception(), KeyboardInterrupt | SystemExit):
        for reference in _locks.copy():
            if (lock := reference()) is not None:
                release_if_held(lock)


def releases_locks(entry: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Makes an async entry point call `release_locks` on its way out."""

    @functools.wraps(entry)
    async def releasing(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await entry(*args, **kwargs)
        finally:
            release_locks()

    return releasing


def release_if_held(lock: "threading.RLock") -> None:
    """Releases the lock if this thread holds it, for a handler that cannot know how far the code got."""
    with contextlib.suppress(RuntimeError):
        lock.release()


def run_to_end(step: Callable[[*Arguments], None], *arguments: *Arguments) -> None:
    """Runs a step that is safe to repeat. If it is interrupted, runs it again before raising."""
    try:
        step(*arguments)
    except BaseException:
        step(*arguments)
        raise
