"""Checks that the SQLite library which Python has loaded can run the store."""

import contextlib
import sqlite3

from governor_core.errors import StoreError

# The first with `ON CONFLICT DO UPDATE`, which the file's own triggers use.
OLDEST_VERSION = (3, 24)
_ADVICE = "Use a Python that is built with another SQLite, or a 'redis://' or 'memory://' store."


def check_library() -> None:
    if sqlite3.sqlite_version_info < OLDEST_VERSION:
        oldest = ".".join(map(str, OLDEST_VERSION))
        raise StoreError(
            f"the SQLite store needs SQLite {oldest} or later, and this Python has "
            f"{sqlite3.sqlite_version}. {_ADVICE}"
        )
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("SELECT value FROM json_each('[]')").fetchall()
        except sqlite3.OperationalError as error:
            raise StoreError(
                "the SQLite store needs SQLite's JSON functions, and this Python's SQLite "
                f"{sqlite3.sqlite_version} was built without them. {_ADVICE}"
            ) from error
