"""Connections to the file that are safe across threads and forks, and never wait long."""

import random
import sqlite3
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from governor_core._util import forks
from governor_core.errors import StoreError
from governor_core.stores.sqlite.file import TRUST, File, error_code, is_damage

T = TypeVar("T")

_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)
# No memory map: with one, a truncated file would kill the process.
_SETTINGS = """
PRAGMA synchronous=NORMAL; PRAGMA journal_size_limit=8388608;
PRAGMA cache_size=-16384; PRAGMA trusted_schema=OFF"""


class _Line:
    """One connection, for one thread at a time."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.db: sqlite3.Connection | None = None
        self.inode: int | None = None
        self.trusted_until = 0.0

    def hang_up(self) -> None:
        db, self.db, self.trusted_until = self.db, None, 0.0
        if db is not None:
            db.close()


class Database:
    """Readers have a connection apart from writers, so that a hit never waits for a lock."""

    def __init__(
        self, file: File, timeout: float, on_connect: Callable[[sqlite3.Connection, int], None]
    ) -> None:
        self._file = file
        self._timeout = timeout
        self._on_connect = on_connect
        self._reader, self._writer = _Line(), _Line()
        forks.close_around_forks(self)

    def _before_fork(self) -> None:
        # A child that inherits a connection believes that it holds its parent's file locks.
        for line in (self._reader, self._writer):
            line.lock.acquire()
            line.hang_up()

    def _after_fork(self) -> None:
        for line in (self._reader, self._writer):
            line.lock.release()

    def close(self) -> None:
        for line in (self._reader, self._writer):
            with line.lock:
                line.hang_up()

    def row(self, query: str, parameters: tuple[Any, ...]) -> Any:
        """`read` for the one statement of a hit, without its ceremony when all is well."""
        line = self._reader
        if line.lock.acquire(False):
            try:
                if line.db is not None and time.monotonic() < line.trusted_until:
                    return line.db.execute(query, parameters).fetchone()
            except sqlite3.Error:
                pass  # `read` meets it again, and knows what to do
            finally:
                line.lock.release()
        return self.read(lambda db: db.execute(query, parameters).fetchone())

    def read(self, work: Callable[[sqlite3.Connection], T], timeout: float | None = None) -> T:
        return self._on(self._reader, work, timeout or self._timeout)

    def write(self, work: Callable[[sqlite3.Connection], T], durable: bool = False) -> T:
        return self._on(self._writer, lambda db: in_transaction(db, work, durable), self._timeout)

    def _on(self, line: _Line, work: Callable[[sqlite3.Connection], T], timeout: float) -> T:
        deadline = time.monotonic() + timeout
        if not line.lock.acquire(timeout=timeout):
            raise StoreError("the database is locked")
        try:
            while True:
                try:
                    return work(self._connected(line, deadline))
                except sqlite3.Error as error:
                    if error_code(error) not in _BUSY or time.monotonic() >= deadline:
                        raise self._failure(line, error, deadline) from error
                # SQLite's own wait backs off to 100 ms, in which busier processes starve this one.
                time.sleep(random.uniform(0.0002, 0.002))
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"the store's file cannot be used: {error}") from error
        finally:
            line.lock.release()

    def _connected(self, line: _Line, deadline: float) -> sqlite3.Connection:
        now = time.monotonic()
        if line.db is not None and self._file.inode() != line.inode:
            line.hang_up()
        if line.db is None:
            line.inode = self._file.make_ready(max(deadline - now, 0.0))
            db = self._file.connect("rw", 0)
            try:
                db.executescript(_SETTINGS)
                self._on_connect(db, line.inode)
            except BaseException:
                db.close()
                raise
            line.db = db
        line.trusted_until = now + TRUST
        return line.db

    def _failure(self, line: _Line, error: sqlite3.Error, deadline: float) -> StoreError:
        if error_code(error) not in _BUSY:
            inode = line.inode
            if is_damage(error) and inode is not None:
                # Before hanging up, which would fold the log into the damaged file.
                try:
                    self._file.replace(inode, max(deadline - time.monotonic(), 0.0))
                finally:
                    line.hang_up()
            line.hang_up()
        return StoreError(str(error))


def in_transaction(
    db: sqlite3.Connection, work: Callable[[sqlite3.Connection], T], durable: bool = False
) -> T:
    if durable:
        db.execute("PRAGMA synchronous=FULL")
    try:
        db.execute("BEGIN IMMEDIATE")
        result = work(db)
        db.execute("COMMIT")
        return result
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")
        if durable:
            db.execute("PRAGMA synchronous=NORMAL")
