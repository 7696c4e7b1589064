"""Queues all of a process's writes to one file, and commits those that are waiting together.

There is no writer thread. Whichever caller gets the queue's lock becomes the leader, and runs the oldest
writes in one transaction. A write stays in the queue until its outcome is known, so if the leader rolls back
or is interrupted, the next leader runs it again.
"""

import contextlib
import os
import random
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from governor_core._util import forks
from governor_core._util.interrupts import release_if_held
from governor_core.errors import StoreError
from governor_core.stores.sqlite.connection import Connection
from governor_core.stores.sqlite.file import is_busy
from governor_core.stores.sqlite.heartbeat import Heartbeat

# A leader adds writes to its transaction for one turn. A process that has held the file for a turn, and has
# more to write, pauses so that other processes can take it.
_TURN = 0.02
_PAUSE = 0.002
# A waiting caller looks for itself this often, in case the leader was interrupted before it could wake it.
_CHECK_EVERY = 0.05
# The wait for other processes that do advance, but never leave a gap, as a multiple of the timeout.
_LONGEST_CONTENTION = 50


def sleep_before_retry() -> None:
    """SQLite's own wait backs off to 100 ms, in which busier processes would starve this one."""
    time.sleep(random.uniform(0.0002, _PAUSE))


@dataclass(eq=False, slots=True)
class Write:
    """One caller's work, and its outcome.

    Attributes:
        connect: Opens `connection` when it is closed.
        timeout: How long another process may keep the file locked without advancing.
        alone: Whether it needs a transaction of its own.
    """

    work: Callable[[sqlite3.Connection], Any]
    connection: Connection
    connect: Callable[[Connection], sqlite3.Connection]
    timeout: float
    durable: bool = False
    alone: bool = False
    queued_at: float = field(default_factory=time.monotonic)
    wakeup: threading.Lock = field(default_factory=threading.Lock)
    result: Any = None
    error: Exception | None = None

    def wake(self) -> None:
        if self.wakeup.locked():
            with contextlib.suppress(RuntimeError):  # another thread was quicker
                self.wakeup.release()


class WriteQueue:
    """The writes that wait for one file.

    Attributes:
        lock: Held by the leader. It guards the write connections of all stores on the file.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._leader: int | None = None
        self._in_use: Connection | None = None
        self._waiting: dict[Write, None] = {}
        # Since when other processes have kept us out, and when they were last seen to advance.
        self._blocked_since: float | None = None
        self._advanced_at = 0.0
        self._signs_of_progress: dict[object, object] = {}
        self._held_for = 0.0
        self._pause_until = 0.0
        self._heartbeat = Heartbeat()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._waiting = {}  # the parent makes those writes
        self._heartbeat = Heartbeat()

    @property
    def is_idle(self) -> bool:
        return not self._waiting

    def run(self, write: Write) -> Any:
        """Returns the write's result once it is committed, or raises its error."""
        thread = threading.get_ident()
        if self._leader == thread:
            raise StoreError("the store was called from inside one of its own writes")
        try:
            self._waiting[write] = None
            while write in self._waiting:
                if not self.lock.acquire(blocking=False):
                    write.wakeup.acquire(timeout=_CHECK_EVERY)
                    continue
                self._leader = thread
                was_blocked = write in self._waiting and not self._lead()
                self._heartbeat.stop()
                self._in_use = self._leader = None
                self.lock.release()
                if was_blocked and write in self._waiting:
                    sleep_before_retry()
            self._wake_next()
        except BaseException:
            self._waiting.pop(write, None)
            if self._leader == thread:
                if self._in_use is not None:
                    self._in_use.roll_back()
                self._heartbeat.stop()
                self._in_use = self._leader = None
            release_if_held(self.lock)
            self._wake_next()
            raise
        if write.error is not None:
            raise write.error
        return write.result

    def _wake_next(self) -> None:
        for write in list(self._waiting)[:1]:
            write.wake()

    def _finish(self, writes: list[Write], error: Exception | None = None) -> None:
        for write in writes:
            write.error = error
            self._waiting.pop(write, None)
            write.wake()

    def _lead(self) -> bool:
        """Tries one transaction. Returns False if another process has the file locked."""
        if (pause := self._pause_until - time.monotonic()) > 0:
            time.sleep(pause)
        first, *others = self._waiting.copy()
        group = [first]
        if not first.alone:
            group += [each for each in others if each.connection is first.connection and not each.alone]
        connection = self._in_use = first.connection
        ran: list[Write] = []
        committing: sqlite3.Connection | None = None
        try:
            db = connection.current() or first.connect(connection)
            connection.begin(db, any(write.durable for write in group))
            self._heartbeat.start(connection.file)
            self._blocked_since, began = None, time.monotonic()
            for write in group:
                ran.append(write)
                write.result = write.work(db)
                if time.monotonic() - began >= _TURN:
                    break
            committing = db
            db.execute("COMMIT")
            self._finish(ran)
        except BaseException as error:
            if committing and not committing.in_transaction and not isinstance(error, sqlite3.Error):
                self._finish(ran)  # interrupted after the commit, so these must not run again
                raise
            if not isinstance(error, Exception):
                raise
            connection.roll_back()
            if is_busy(error) and not ran:
                self._expire(connection)
                return False
            self._fail(ran if committing else ran[-1:] or [first], error)
            return True
        now = time.monotonic()
        self._held_for = self._held_for + now - began if self._waiting else 0.0
        if self._held_for >= _TURN:
            self._held_for, self._pause_until = 0.0, now + _PAUSE
        return True

    def _fail(self, suspects: list[Write], error: Exception) -> None:
        """Fails the write that caused the error. If that could be any of several, each is retried alone."""
        if isinstance(error, OSError | sqlite3.Error):
            error = suspects[0].connection.failed(error, suspects[0].timeout)
        if len(suspects) == 1:
            self._finish(suspects, error)
        for write in suspects:
            write.alone = True

    def _expire(self, connection: Connection) -> None:
        """Fails the writes whose timeout has passed with no sign that the lock's holder is advancing."""
        now, seen = time.monotonic(), self._signs_of_progress
        if self._blocked_since is None:
            seen.clear()
            self._blocked_since = self._advanced_at = now
        signs: dict[object, object] = {"heartbeat": connection.file.last_heartbeat()}
        # Older versions send no heartbeat, but their commits show. Each connection counts them differently.
        if connection.db is not None:
            with contextlib.suppress(sqlite3.Error):
                signs[id(connection)] = connection.db.execute("PRAGMA data_version").fetchone()
        if any(seen.get(source, sign) != sign for source, sign in signs.items()):
            self._advanced_at = now
        seen.update(signs)
        for write in self._waiting.copy():
            stalled = now - max(write.queued_at, self._advanced_at)
            blocked = now - max(write.queued_at, self._blocked_since)
            if stalled >= write.timeout or blocked >= write.timeout * _LONGEST_CONTENTION:
                self._finish([write], StoreError("the database is locked by another process"))


_queues: weakref.WeakValueDictionary[Path, WriteQueue] = weakref.WeakValueDictionary()
_queues_lock = threading.RLock()


def queue_for(path: Path) -> WriteQueue:
    """Returns the queue that all of this process's stores on the file share."""
    try:
        with _queues_lock:
            return _queues.setdefault(path, WriteQueue())
    except BaseException:
        release_if_held(_queues_lock)
        raise


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_queues_lock.acquire, after_in_parent=_queues_lock.release, after_in_child=_queues_lock.release
    )
