"""A connection that follows the store's path to a new file, and is closed when it is dropped."""

import sqlite3
import time

from governor_core.errors import StoreError
from governor_core.stores.sqlite.file import RECHECK_INTERVAL, File, is_damage

# No memory map: with one, a truncated file would kill the process.
_SETTINGS = """
PRAGMA synchronous=NORMAL; PRAGMA fullfsync=ON; PRAGMA journal_size_limit=8388608;
PRAGMA cache_size=-16384; PRAGMA trusted_schema=OFF"""


class Connection:
    """One SQLite connection, opened on demand. Its user holds a lock, as it serves one thread at a time.

    Attributes:
        inode: The file that `db` has open.
        recheck_at: When a cache hit must next check that the path still names that file.
        durable: Whether commits on `db` are synced to disk, or None if that is not known.
    """

    db: sqlite3.Connection | None = None

    def __init__(self, file: File) -> None:
        self.file = file
        self.inode: int | None = None
        self.recheck_at = 0.0
        self.durable: bool | None = None

    def __del__(self) -> None:
        self.close()

    def current(self) -> sqlite3.Connection | None:
        """Returns the open connection, unless the file has been replaced since it was opened."""
        now = time.monotonic()
        if self.db is not None and self.file.inode() == self.inode:
            self.recheck_at = now + RECHECK_INTERVAL
        else:
            self.close()
        return self.db

    def open(self, inode: int) -> sqlite3.Connection:
        """Opens a new connection. The caller assigns it to `db` once it is ready for use."""
        self.inode, self.durable = inode, False
        db = self.file.connect("rw")
        try:
            db.executescript(_SETTINGS)
        except BaseException:
            db.close()
            raise
        return db

    def begin(self, db: sqlite3.Connection, durable: bool) -> None:
        if self.durable != durable:
            self.durable = None
            db.execute(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
            self.durable = durable
        db.execute("BEGIN IMMEDIATE")

    def roll_back(self) -> None:
        try:
            if self.db is not None:
                self.db.rollback()
        except sqlite3.Error:
            self.close()

    def close(self) -> None:
        db, self.db, self.recheck_at = self.db, None, 0.0
        if db is not None:
            db.close()

    def failed(self, error: OSError | sqlite3.Error, timeout: float) -> StoreError:
        """Closes the connection, replaces the file if it is damaged, and returns the error to raise."""
        if isinstance(error, sqlite3.Error) and is_damage(error) and self.inode is not None:
            try:  # before closing, which would copy the write-ahead log into the damaged file
                self.file.replace(self.inode, timeout)
            except (OSError, sqlite3.Error) as second:
                error = second
        self.close()
        from_sqlite = isinstance(error, sqlite3.Error)
        failure = StoreError(str(error) if from_sqlite else f"the store's file cannot be used: {error}")
        failure.__cause__ = error
        return failure
