"""Appends lines to a recording. Each append is one `O_APPEND` write, so processes do not interleave."""

import atexit
import contextlib
import os
import threading
import time
import weakref
from collections import deque

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.runtime import BLOCKING
from governor_core.telemetry.events import Event, logger
from governor_core.telemetry.recording.lines import line_of
from governor_core.telemetry.recording.settings import Recording

_MAX_WAITING_BYTES = 64 * 1024 * 1024
_FLAGS = os.O_RDWR | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
_IDLE_SECONDS = 1.0

_recorders: "weakref.WeakSet[Recorder]" = weakref.WeakSet()


class Recorder:
    """An event listener that writes a recording.

    A sync caller's line is written before its call returns. An event loop's is written from a thread.
    """

    def __init__(self, settings: Recording) -> None:
        self._settings = settings
        self._is_failing = False
        try:
            self._end_unfinished_line()
        except OSError as error:
            raise type(error)(f"cannot record to {str(settings.path)!r}: {error.strerror}") from None
        self._after_fork()
        forks.watch(self)
        _recorders.add(self)

    def _after_fork(self) -> None:
        self._process = os.urandom(4).hex()
        self._changed = threading.Condition(new_lock())
        self._writing = new_lock()
        self._waiting: deque[bytes] = deque()
        self._waiting_bytes = 0
        self._has_thread = False

    def __call__(self, event: Event) -> None:
        if (line := line_of(event, self._settings, self._process)) is None:
            return
        with self._changed:
            if self._waiting_bytes > _MAX_WAITING_BYTES:
                self._report_failure("the disk does not keep up")
                return
            self._waiting.append(line)
            self._waiting_bytes += len(line)
            if not BLOCKING.may_wait():
                self._wake()
                return
        self.flush()

    def flush(self) -> None:
        with self._writing:
            with self._changed:
                lines, self._waiting, self._waiting_bytes = self._waiting, deque(), 0
            try:
                if lines:
                    self._append(b"".join(lines))
            except OSError as error:
                self._report_failure(error.strerror or "a write was incomplete")

    def _append(self, data: bytes) -> None:
        if self._is_failing:
            self._end_unfinished_line()
        # Opened each time, so that a file which was rotated or deleted is created again.
        file = os.open(self._settings.path, _FLAGS, 0o600)
        try:
            if os.write(file, data) < len(data):
                raise OSError
        finally:
            os.close(file)
        self._is_failing = False

    def _end_unfinished_line(self) -> None:
        """Adds a line break if a crash or a failed write left the last line unfinished."""
        with open(os.open(self._settings.path, _FLAGS, 0o600), "r+b", buffering=0) as file:
            if file.seekable() and (size := file.seek(0, os.SEEK_END)):
                file.seek(size - 1)
                if file.read(1) != b"\n":
                    time.sleep(0.02)  # another process may still be writing it
                    if file.seek(0, os.SEEK_END) == size:
                        file.write(b"\n")

    def _report_failure(self, why: str) -> None:
        if not self._is_failing:
            logger.warning("events are missing from the recording: %s", why)
        self._is_failing = True

    def _wake(self) -> None:
        """Wakes the writer thread, and starts one if none is running."""
        self._changed.notify()
        if not self._has_thread:
            with contextlib.suppress(RuntimeError):  # the interpreter is exiting
                threading.Thread(
                    target=self._flush_in_background, name="toolgovernor-recorder", daemon=True
                ).start()
                self._has_thread = True

    def _flush_in_background(self) -> None:
        """Flushes lines as they arrive, and ends the thread once it is idle."""
        while True:
            with self._changed:
                if not self._changed.wait_for(lambda: self._waiting, _IDLE_SECONDS):
                    self._has_thread = False
                    return
            self.flush()


@atexit.register
def _flush_all() -> None:
    for recorder in list(_recorders):
        recorder.flush()
