"""Controls time and the order of threads, so that no scenario sleeps."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

TIMEOUT = 20  # seconds; reached only by a scenario that is failing


class Clock:
    """A clock that moves only when a scenario changes `now`."""

    def __init__(self) -> None:
        self.now = 1_700_000_000.0

    def __call__(self) -> float:
        return self.now


class Pause:
    """Blocks a tool in the middle of a call until the scenario releases it."""

    def __init__(self) -> None:
        self._reached, self._released = threading.Event(), threading.Event()

    def block(self) -> None:
        self._reached.set()
        if not self._released.wait(TIMEOUT):
            raise AssertionError("expected the agent to go on while this call was blocked")

    def wait_until_blocked(self) -> None:
        if not self._reached.wait(TIMEOUT):
            raise AssertionError("expected the agent to call the tool, but it never did")

    def release(self) -> None:
        self._released.set()


def in_thread(function: Callable[..., T], *args: object) -> Future[T]:
    """Calls a function in a new thread."""
    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(function, *args)
    finally:
        pool.shutdown(wait=False)
