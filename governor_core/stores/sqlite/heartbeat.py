"""Shows other processes that the one which has the file locked is still running.

A small transaction can outlast their timeout, when the disk is slow to sync or other threads hold the GIL.
"""

import _thread
import contextlib
import threading
import time

from governor_core.stores.sqlite.file import File

_INTERVAL = 0.02


class Heartbeat:
    """Touches the lock file from a thread, which ends soon after the last transaction."""

    def __init__(self) -> None:
        self._running = threading.Lock()
        self._in_transaction = False
        self._is_due = False

    def start(self, file: File) -> None:
        self._in_transaction = self._is_due = True
        if not self._running.locked():
            with contextlib.suppress(RuntimeError):  # the interpreter is exiting
                # Unlike `Thread.start`, this does not wait, and an interrupt cannot leave it half done.
                _thread.start_new_thread(self._run, (file,))

    def stop(self) -> None:
        self._in_transaction = False

    def _run(self, file: File) -> None:
        # Checked again after the release, since a transaction may have begun just before it.
        while self._is_due and self._running.acquire(blocking=False):
            while self._is_due or self._in_transaction:
                self._is_due = False
                file.send_heartbeat()
                time.sleep(_INTERVAL)
            self._running.release()
