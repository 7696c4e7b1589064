"""Collects async callers' requests, and sends all that are waiting in one round trip."""

import collections
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from governor_core._util.interrupts import new_lock
from governor_core._util.runtime import Ending, Pending, deliver, in_background

R = TypeVar("R")

# Several round trips overlap, so that a new request seldom waits for the reply to an earlier one.
_THREADS = 4
_MAX_REQUESTS = 256


class RequestQueue(Generic[R]):
    """A request is sent even if its caller is cancelled."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS, "toolgovernor-store")
        self._waiting: collections.deque[tuple[R, Pending | None]] = collections.deque()
        self._lock = new_lock()
        self._has_sender = False

    def put(self, request: R, pending: Pending | None, send: Callable[[Sequence[R]], list[Ending]]) -> None:
        """Adds a request. `send` is called in a thread with many requests, and returns each one's result."""
        try:
            with self._lock:
                self._waiting.append((request, pending))
                had_sender, self._has_sender = self._has_sender, True
            if not had_sender:
                in_background(lambda: self._send_waiting(send), self._threads)
        except BaseException:  # or later requests would wait for a sender that was never started
            in_background(lambda: self._send_waiting(send), self._threads)
            raise

    def shut_down(self, *, wait: bool) -> None:
        """Ends its threads once they are idle. A later request gets a thread of its own."""
        self._threads.shutdown(wait)

    def _send_waiting(self, send: Callable[[Sequence[R]], list[Ending]]) -> None:
        with self._lock:
            taken = [self._waiting.popleft() for _ in range(min(len(self._waiting), _MAX_REQUESTS))]
            has_more = self._has_sender = bool(self._waiting)
        if has_more:
            in_background(lambda: self._send_waiting(send), self._threads)
        try:
            endings = send([request for request, _ in taken]) if taken else []
        except Exception as error:  # as from a user's clock; no caller may be left waiting
            endings = [(None, error)] * len(taken)
        deliver((pending, ending) for (_, pending), ending in zip(taken, endings, strict=True) if pending)
