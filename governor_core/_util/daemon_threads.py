"""Daemon threads that wait a moment for more work, since starting one costs more than a short job."""

import os
import queue
import threading
from collections.abc import Callable

_IDLE_SECONDS = 0.2


class _Threads:
    """Unlike an executor's, a job never waits for a thread, and one that hangs lets the process end."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._idle: dict[queue.SimpleQueue[Callable[[], object]], bool] = {}

    def start(self, job: Callable[[], object]) -> None:
        try:
            self._idle.popitem()[0].put(job)
        except KeyError:
            inbox: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
            inbox.put(job)
            threading.Thread(
                target=self._serve, args=[inbox], name="toolgovernor-worker", daemon=True
            ).start()

    def _serve(self, inbox: "queue.SimpleQueue[Callable[[], object]]") -> None:
        wait: float | None = None
        while True:
            try:
                inbox.get(timeout=wait)()
            except queue.Empty:
                if self._idle.pop(inbox, False):
                    return
                wait = None  # it was taken just now, so its job is on the way
            else:
                self._idle[inbox], wait = True, _IDLE_SECONDS


_threads = _Threads()
start = _threads.start
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_threads.reset)
