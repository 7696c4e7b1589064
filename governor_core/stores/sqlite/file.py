"""Creates the database file, checks that it is a store, and replaces it when it is damaged."""

import contextlib
import os
import sqlite3
import time
import warnings
from pathlib import Path

from governor_core.errors import GovernorWarning, StoreError
from governor_core.stores.protocol import Clock
from governor_core.stores.wire import FORMAT
from governor_core.telemetry.events import logger

APPLICATION_ID = 0x54474F56  # "TGOV"
# A cache hit checks only this often that the path still names the open file. Replacing the file takes at
# least as long, so no write can finish in the new file while a hit still reads the old one.
RECHECK_INTERVAL = 0.02

_IDENTITY = "SELECT * FROM pragma_application_id, pragma_user_version"
_SMALLEST_DATABASE = 512
_SUFFIXES = ("", "-wal", "-shm")
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class WrongFile(StoreError):
    """The file is undamaged, but belongs to another program or to a newer version."""


def error_code(error: BaseException) -> int:
    return int(getattr(error, "sqlite_errorcode", 0) or 0) & 0xFF


def is_busy(error: BaseException) -> bool:
    return error_code(error) in _BUSY


def is_damage(error: sqlite3.Error) -> bool:
    return error_code(error) in _DAMAGE or "no such table" in str(error) or "malformed JSON" in str(error)


class File:
    """The store's path, and the lock file beside it."""

    def __init__(self, path: Path, clock: Clock) -> None:
        self.path = path
        self._name = str(path)
        self._lock_name = f"{path}-governor-lock"
        self._clock = clock
        self._has_existed = False

    def inode(self) -> int | None:
        """Returns None if the file is missing or empty."""
        try:
            info = os.stat(self._name)
        except FileNotFoundError:
            return None
        return info.st_ino if info.st_size else None

    def connect(self, mode: str) -> sqlite3.Connection:
        """Opens a connection that never waits for a lock. Callers do their own waiting."""
        address = f"{self.path.as_uri()}?mode={mode}"
        return sqlite3.connect(address, timeout=0, isolation_level=None, check_same_thread=False, uri=True)

    def send_heartbeat(self) -> None:
        """Shows processes that wait for the write lock that its holder is still working."""
        with contextlib.suppress(OSError):
            os.utime(self._lock_name)

    def last_heartbeat(self) -> int | None:
        try:
            return os.stat(self._lock_name).st_mtime_ns
        except OSError:
            return None

    def valid_inode(self) -> int | None:
        """Returns the file's inode, or None if the file is missing or damaged."""
        inode = self.inode()
        if inode is None or not self._is_valid():
            return None
        self._has_existed = True
        return inode

    def make_ready(self) -> int:
        """Returns the file's inode, after making a new file if it is missing or damaged."""
        with contextlib.suppress(OSError):  # heartbeats need it, and a copied store may lack it
            _create_private(self._lock_name)
        seen = self.inode()
        if (inode := self.valid_inode()) is None:
            self.replace(seen, 0.0)
            if (inode := self.valid_inode()) is None:
                raise StoreError("the store's file was replaced, but the new one is damaged too")
        return inode

    def replace(self, inode: int | None, timeout: float) -> None:
        """Puts a new file in place of the one with this inode, unless another process has done so.

        Other processes are locked out meanwhile. The lock is a second database, as SQLite's locks are the
        only portable ones in the standard library. Its `user_version` is 1 once a store was made here.
        """
        _create_private(self._lock_name)
        lock = sqlite3.connect(self._lock_name, timeout=timeout, isolation_level=None)
        try:
            made_before = self._take_lock(lock)
            message = self._replace(inode, made_before) if self.inode() == inode else None
            lock.execute("PRAGMA user_version=1")
            lock.execute("COMMIT")
            lock.close()
        except BaseException:  # not `finally`, whose own line could be the one that is interrupted
            lock.close()
            raise
        if message:
            logger.warning("%s", message)
            warnings.warn(message, GovernorWarning, stacklevel=2)

    def _take_lock(self, lock: sqlite3.Connection) -> bool:
        """Returns whether a store was ever made here."""
        try:
            lock.execute("BEGIN EXCLUSIVE")
            return bool(lock.execute("PRAGMA user_version").fetchone()[0])
        except sqlite3.Error as error:
            if is_damage(error):  # by whatever damaged the store
                os.truncate(self._lock_name, 0)
            raise

    def _replace(self, inode: int | None, made_before: bool) -> str | None:
        """Returns a warning if once-only records were lost."""
        # An empty file is a truncated store if one was made here before, and otherwise just a new file.
        damaged = inode is not None or (made_before and self.path.exists())
        lost = damaged or made_before or self._has_existed
        draft = f"{self._name}-draft-{os.urandom(4).hex()}"
        aside = f"{self._name}.damaged-{time.strftime('%Y%m%dT%H%M%S')}-{os.urandom(2).hex()}"
        try:
            self._create(draft, lost)
            for suffix in reversed(_SUFFIXES if damaged else _SUFFIXES[1:]):
                with contextlib.suppress(FileNotFoundError):
                    if not suffix:  # emptied, not left missing, so that a crash now still shows as a loss
                        os.rename(self._name, aside)
                        _create_private(self._name)
                    elif damaged:
                        os.rename(self._name + suffix, aside + suffix)
                    else:
                        os.unlink(self._name + suffix)
            time.sleep(RECHECK_INTERVAL)
            os.replace(draft, self._name)
        except BaseException:
            Path(draft).unlink(missing_ok=True)
            raise
        if not lost:
            return None
        what = f"was damaged, and is set aside as {aside!r}" if damaged else "was deleted"
        return (
            f"The store {self._name!r} {what}. Once-only writes are refused until their window has "
            "passed, or until Governor.accept_lost_attempts() is called."
        )

    def _is_valid(self) -> bool:
        """Returns False if the file is damaged. It opens it read-only, so a refused file is unchanged."""
        try:
            with contextlib.closing(self.connect("ro")) as db:
                application, version = db.execute(_IDENTITY).fetchone()
        except sqlite3.Error as error:
            if is_damage(error):
                return False
            raise
        if self.path.stat().st_size < _SMALLEST_DATABASE:  # SQLite reads such a file as an empty one
            return False
        if application != APPLICATION_ID:
            raise WrongFile(
                f"{self._name!r} is a database of another program; give the governor its own file"
            )
        if version > FORMAT:
            raise WrongFile(
                f"{self._name!r} is in store format {version}, which is newer than this toolgovernor's "
                f"({FORMAT}); upgrade toolgovernor. The file was not changed."
            )
        return True

    def _create(self, name: str, lost: bool) -> None:
        _create_private(name)
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        identity = f"PRAGMA application_id={APPLICATION_ID}; PRAGMA user_version={FORMAT};"
        file_row = (str(os.stat(name).st_ino), self._clock() if lost else None)
        with contextlib.closing(sqlite3.connect(name, isolation_level=None)) as db:
            db.executescript(f"PRAGMA fullfsync=ON; BEGIN; {schema} {identity}")
            db.execute("INSERT INTO file VALUES (?, ?)", file_row)
            db.execute("COMMIT")
            db.execute("PRAGMA journal_mode=WAL").fetchall()


def _create_private(name: str) -> None:
    """Makes a file that only its owner can read. SQLite gives its side files the same mode."""
    with contextlib.suppress(FileExistsError):
        os.close(os.open(name, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
