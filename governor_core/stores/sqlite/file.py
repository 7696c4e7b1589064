"""The database file: makes it, checks that it is ours, and replaces it when it is damaged."""

import contextlib
import os
import sqlite3
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

from governor_core.errors import GovernorWarning, StoreError
from governor_core.stores.protocol import Clock
from governor_core.stores.wire import FORMAT
from governor_core.telemetry.events import logger

APPLICATION_ID = 0x54474F56  # "TGOV"
# A process trusts for this long that the path still names the file it has open. A new file takes as
# long to appear, so no write in the new one can end while a read still trusts the old one.
TRUST = 0.02

_IDENTITY = "SELECT * FROM pragma_application_id, pragma_user_version"
_SMALLEST_DATABASE = 512
_SUFFIXES = ("", "-wal", "-shm")
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class WrongFile(StoreError):
    """The file is sound, but not one that this version may use."""


def error_code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0) or 0) & 0xFF


def is_damage(error: sqlite3.Error) -> bool:
    return error_code(error) in _DAMAGE or "no such table" in str(error) or "malformed JSON" in str(error)


class File:
    def __init__(self, path: Path, clock: Clock) -> None:
        self.path = path
        self._name = str(path)
        self._clock = clock
        self._was_there = False

    def inode(self) -> int | None:
        """None if there is no file, or only an empty one."""
        try:
            info = os.stat(self._name)
        except FileNotFoundError:
            return None
        return info.st_ino if info.st_size else None

    def connect(self, mode: str, timeout: float) -> sqlite3.Connection:
        address = f"{self.path.as_uri()}?mode={mode}"
        return sqlite3.connect(
            address, timeout=timeout, isolation_level=None, check_same_thread=False, uri=True
        )

    def make_ready(self, timeout: float) -> int:
        """The inode of a file of ours in this format, made now if need be."""
        inode = self.inode()
        if inode is None or not self._check(timeout):
            self.replace(inode, timeout)
            inode = self.inode()
            if inode is None or not self._check(timeout):
                raise StoreError("the store's file is damaged again")
        self._was_there = True
        return inode

    def replace(self, inode: int | None, timeout: float) -> None:
        """Puts a new file in place of that one, unless another process has already."""
        with self._alone(timeout) as made_before:
            if self.inode() != inode:
                return
            # An empty file is a truncated store if we made one here before, and otherwise a `mkstemp`.
            damaged = inode is not None or (made_before and self.path.exists())
            lost = damaged or made_before or self._was_there
            draft = self._draft(lost)
            aside = f"{self._name}.damaged-{time.strftime('%Y%m%dT%H%M%S')}-{os.urandom(2).hex()}"
            for suffix in reversed(_SUFFIXES if damaged else _SUFFIXES[1:]):
                with contextlib.suppress(FileNotFoundError):
                    if not suffix:  # emptied, not left missing, so that a crash now still shows as a loss
                        os.rename(self._name, aside)
                        _touch(self._name)
                    elif damaged:
                        os.rename(self._name + suffix, aside + suffix)
                    else:
                        os.unlink(self._name + suffix)
            time.sleep(TRUST)
            os.replace(draft, self._name)
        if lost:
            what = f"was damaged, and is set aside as {aside!r}" if damaged else "was deleted"
            message = (
                f"The store {self._name!r} {what}. Once-only writes are refused until their window has "
                "passed, or until Governor.accept_lost_attempts() is called."
            )
            logger.warning("%s", message)
            warnings.warn(message, GovernorWarning, stacklevel=2)

    def _check(self, timeout: float) -> bool:
        """False if the file is damaged. It is opened read-only, so one that we refuse stays untouched."""
        try:
            with contextlib.closing(self.connect("ro", timeout)) as db:
                application, version = db.execute(_IDENTITY).fetchone()
        except sqlite3.Error as error:
            if is_damage(error):
                return False
            raise
        if self.path.stat().st_size < _SMALLEST_DATABASE:  # SQLite takes a stump for an empty database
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

    def _draft(self, lost: bool) -> str:
        draft = f"{self._name}-draft-{os.urandom(4).hex()}"
        _touch(draft)
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        facts = (str(os.stat(draft).st_ino), self._clock() if lost else None)
        try:
            with contextlib.closing(sqlite3.connect(draft, isolation_level=None)) as db:
                db.executescript(
                    f"BEGIN; {schema} PRAGMA application_id={APPLICATION_ID}; PRAGMA user_version={FORMAT};"
                )
                db.execute("INSERT INTO file VALUES (?, ?)", facts)
                db.execute("COMMIT")
                db.execute("PRAGMA journal_mode=WAL").fetchall()
        except BaseException:
            os.unlink(draft)
            raise
        return draft

    @contextlib.contextmanager
    def _alone(self, timeout: float) -> Iterator[bool]:
        """Locks out other processes, and tells whether a store was ever made here.

        The lock is a second database, as SQLite's locks are the only portable ones in the standard library.
        """
        lock = f"{self._name}-governor-lock"
        _touch(lock)
        with contextlib.closing(sqlite3.connect(lock, timeout=timeout, isolation_level=None)) as db:
            try:
                db.execute("BEGIN EXCLUSIVE")
                made_before = bool(db.execute("PRAGMA user_version").fetchone()[0])
            except sqlite3.Error as error:
                if is_damage(error):  # by whatever damaged the store
                    os.truncate(lock, 0)
                raise
            yield made_before
            db.execute("PRAGMA user_version=1")
            db.execute("COMMIT")


def _touch(name: str) -> None:
    """Makes a file that only its owner can read. SQLite gives its side files the same mode."""
    with contextlib.suppress(FileExistsError):
        os.close(os.open(name, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
