"""Keeps shared state whole when an exception, such as KeyboardInterrupt, arrives between two lines."""

import contextlib
import threading
from collections.abc import Callable
from typing import TypeVarTuple

Arguments = TypeVarTuple("Arguments")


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
