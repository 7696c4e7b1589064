"""One store's reads and writes on the file, safe across threads, forks and interrupts."""

import contextlib
import functools
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from governor_core._util import forks
from governor_core._util.interrupts import release_if_held
from governor_core.errors import StoreError
from governor_core.stores.sqlite.connection import Connection
from governor_core.stores.sqlite.file import File, is_busy
from governor_core.stores.sqlite.namespace import Namespace
from governor_core.stores.sqlite.write_queue import Write, queue_for, sleep_before_retry

T = TypeVar("T")


class _NotSetUp(StoreError):
    """The file needs a write before it can be read: it is missing or damaged, or lacks our namespace."""


class Database:
    """Reads have a connection of their own, so that they never wait behind writes."""

    def __init__(self, file: File, namespace: Namespace, timeout: float) -> None:
        self._file = file
        self._namespace = namespace
        self._timeout = timeout
        self._reader, self._writer = Connection(file), Connection(file)
        self._connect_writer = functools.partial(_connect_writer, namespace)
        self._read_lock = threading.RLock()
        self._reads_blocked_since: float | None = None
        self._queue = queue_for(file.path)
        self._batch: _Batch | None = None
        forks.close_around_forks(self)

    def _before_fork(self) -> None:
        # A child that inherits a connection believes that it holds its parent's file locks.
        self._read_lock.acquire()
        self._reader.close()
        self._queue.lock.acquire()
        self._writer.close()

    def _after_fork(self) -> None:
        self._queue.lock.release()
        self._read_lock.release()

    def close(self) -> None:
        for lock, connection in [(self._read_lock, self._reader), (self._queue.lock, self._writer)]:
            try:
                with lock:
                    connection.close()
            except BaseException:
                release_if_held(lock)
                raise

    def row(self, query: str, parameters: tuple[Any, ...]) -> Any:
        """Reads one row. This is a quicker `read` for cache hits, which falls back to it on any trouble."""
        reader = self._reader
        try:
            with self._read_lock:
                if reader.db is not None and self._batch is None and time.monotonic() < reader.recheck_at:
                    return reader.db.execute(query, parameters).fetchone()
        except BaseException as error:
            release_if_held(self._read_lock)
            if not isinstance(error, sqlite3.Error):
                raise
        return self.read(lambda db: db.execute(query, parameters).fetchone())

    def read(self, work: Callable[[sqlite3.Connection], T], timeout: float | None = None) -> T:
        if (batch := self._batch) and batch.thread == threading.get_ident():
            return batch.run(work)
        timeout = timeout or self._timeout
        try:
            return self._read(work, timeout)
        except _NotSetUp:
            self._queue.run(Write(self._set_up, self._writer, self._connect_writer, timeout))
        return self._read(work, timeout)

    def write(self, work: Callable[[sqlite3.Connection], T], durable: bool = False) -> T:
        """Runs `work` in a transaction. It may run again after a rollback, so it must only use the file."""
        if (batch := self._batch) and batch.thread == threading.get_ident():
            return batch.run(work)
        result: T = self._queue.run(Write(work, self._writer, self._connect_writer, self._timeout, durable))
        return result

    def write_if_idle(self, work: Callable[[sqlite3.Connection], object]) -> None:
        """Makes a write that can be left for later, unless it would have to wait."""
        if (batch := self._batch) and batch.thread == threading.get_ident():
            batch.run(work)
        elif self._queue.is_idle:
            with contextlib.suppress(StoreError):
                self._queue.run(Write(work, self._writer, self._connect_writer, timeout=0.0, alone=True))

    def batch(self, calls: Sequence[Callable[[], Any]], durable: bool) -> list[Any]:
        """Runs the calls in one transaction, which all the reads and writes that they make here join.

        If one fails, the transaction is rolled back and run again with that call's error in its place.
        """
        errors: dict[int, Exception] = {}
        running: int | None = None

        def work(db: sqlite3.Connection) -> list[Any]:
            nonlocal running
            results = []
            for running, call in enumerate(calls):
                results.append(errors[running] if running in errors else self._in_batch(db, call))
            running = None
            return results

        while True:
            try:
                return self.write(work, durable)
            except Exception as error:
                if running is None or self._is_in_batch():
                    raise
                errors[running], running = error, None

    def _is_in_batch(self) -> bool:
        return (batch := self._batch) is not None and batch.thread == threading.get_ident()

    def _in_batch(self, db: sqlite3.Connection, call: Callable[[], T]) -> T:
        outer = self._batch
        batch = outer or _Batch(threading.get_ident(), db)
        try:
            self._batch = batch
            result = call()
            self._batch = outer
        except BaseException:
            self._batch = outer
            raise
        if batch.error is not None:  # a subclass caught it, but the failed call may be half done
            raise batch.error
        return result

    def _read(self, work: Callable[[sqlite3.Connection], T], timeout: float) -> T:
        began = time.monotonic()
        while True:
            try:
                with self._read_lock:
                    result = self._try_read(work, began, timeout)
            except BaseException:
                release_if_held(self._read_lock)
                raise
            if result:
                return result[0]
            sleep_before_retry()

    def _try_read(
        self, work: Callable[[sqlite3.Connection], T], began: float, timeout: float
    ) -> tuple[T] | None:
        """Returns None if the file is locked and there is time to try again."""
        try:
            result = work(self._reader.current() or self._connect_reader())
        except (OSError, sqlite3.Error) as error:
            if is_busy(error) and self._blocked_for(began) < timeout:
                return None
            raise self._reader.failed(error, timeout) from error
        self._reads_blocked_since = None
        return (result,)

    def _set_up(self, db: sqlite3.Connection) -> None:
        self._namespace.register(db, self._writer.inode)

    def _connect_reader(self) -> sqlite3.Connection:
        if (inode := self._file.valid_inode()) is None:
            raise _NotSetUp("the store's file is missing or damaged")
        db = self._reader.open(inode)
        try:
            if not self._namespace.is_registered(db, inode):
                raise _NotSetUp("the store's file was replaced")
        except BaseException:
            db.close()
            raise
        self._reader.db = db
        return db

    def _blocked_for(self, began: float) -> float:
        """How long the file has refused reads since `began`. Waiting for our own threads does not count."""
        now = time.monotonic()
        if self._reads_blocked_since is None:
            self._reads_blocked_since = now
        return now - max(began, self._reads_blocked_since)


@dataclass
class _Batch:
    """The open transaction of a batch, and the thread that runs it."""

    thread: int
    db: sqlite3.Connection
    error: Exception | None = None

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        if self.error is not None:  # SQLite may have rolled back, and the work would then commit by itself
            raise self.error
        try:
            return work(self.db)
        except Exception as error:
            self.error = error
            raise


def _connect_writer(namespace: Namespace, writer: Connection) -> sqlite3.Connection:
    inode = writer.file.make_ready()
    db = writer.open(inode)
    try:
        if not namespace.is_registered(db, inode):
            db.execute("BEGIN IMMEDIATE")
            namespace.register(db, inode)
            db.execute("COMMIT")
    except BaseException:
        db.close()
        raise
    writer.db = db
    return db
