"""The store that keeps cached results and records in an SQLite file."""

import functools
import os
import sqlite3
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from governor_core._util import validate
from governor_core._util.validate import Duration
from governor_core.errors import StoreError
from governor_core.keys.marks import Marks
from governor_core.stores import wire
from governor_core.stores.protocol import (
    CLEARED,
    FORGOTTEN,
    Change,
    Clock,
    Entry,
    Record,
    Size,
    Stamp,
    Survey,
    check_namespace,
)
from governor_core.stores.sqlite.database import Database
from governor_core.stores.sqlite.file import File, WrongFile
from governor_core.stores.sqlite.library import check_library
from governor_core.stores.sqlite.marks import MarkTable, id_of, reader_id
from governor_core.stores.sqlite.namespace import Namespace

_OPENING_TIMEOUT = 2.0
_ROW_OVERHEAD = 100
_EXPIRED_AT_ONCE = 8
_ROWS_PER_STEP = 500
_HELD = 2**62  # later than any tick, so that a held mark makes every entry stale
_READS = frozenset({"lookup", "read", "records", "keys", "sizes", "weakness"})
_WRITES = frozenset({"save", "begin", "end", "swap", "clear", "drop"})

# Reads an entry, and the last tick at which any of its marks changed, in one statement.
_HIT = f"""
SELECT e.data, e.watched, s.epoch, s.tick, max(s.floor, (
    SELECT coalesce(max(CASE WHEN m.held THEN {_HELD} ELSE m.tick END), 0) FROM json_each(e.watched) j
    CROSS JOIN marks m ON m.id = CASE WHEN j.value < 0 THEN ?3 - j.value ELSE j.value END
)) FROM spaces s LEFT JOIN entries e ON e.id = ?2 WHERE s.id = ?1"""
_DELETE_FIRST_TO_EXPIRE = """
DELETE FROM entries WHERE id IN (SELECT id FROM entries WHERE expires <= ? ORDER BY expires LIMIT ?)"""


class SQLiteStore:
    """Keeps results in a file that the processes of one machine share.

    Pass it as `Governor(store=)`. `Store` describes its methods.

    Args:
        path: The file. Its folder must exist, on a local disk.
        max_bytes: The size limit for results, over all namespaces. Those closest to expiry are evicted first.
        max_marks: How many changed resources to remember. Forgetting one invalidates older results.
        timeout: How long another process may keep the file locked with no sign of progress. Waiting behind
            this process's own writes does not count.
    """

    shared = True

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        max_bytes: int = 256 * 1024 * 1024,
        max_marks: int = 50_000,
        timeout: Duration = 0.2,
    ) -> None:
        if os.fspath(path) in ("", ":memory:"):
            raise ValueError(
                "an SQLite store needs a file, as in 'sqlite:///governor.db'; or use 'memory://'"
            )
        self.path = Path(path).expanduser().resolve()
        if self.path.is_dir() or not self.path.parent.is_dir():
            raise ValueError(f"the store {str(self.path)!r} must be a file in a folder that exists")
        self._max_bytes = validate.count("max_bytes", max_bytes)
        self._max_marks = validate.count("max_marks", max_marks)
        self._timeout = validate.seconds("timeout", timeout, zero=False)
        self._serving: str | None = None

    def __repr__(self) -> str:
        return f"SQLiteStore({str(self.path)!r})"

    def open(self, namespace: str, clock: Clock | None) -> None:
        check_namespace(self._serving, namespace)
        if self._serving is not None:
            return
        check_library()
        self._namespace = Namespace(namespace)
        self._space = self._namespace.id
        self._clock = clock or time.time
        self._marks = MarkTable(self._space, self._clock, self._max_marks)
        self._db = Database(File(self.path, self._clock), self._namespace, self._timeout)
        self._serving = namespace  # last, so that an interrupted call can be repeated
        try:
            self._db.read(lambda db: None, _OPENING_TIMEOUT)
        except WrongFile:
            raise
        except StoreError:
            pass  # the governor starts anyway, and later calls report the failure and try again

    def lookup(self, key: str | None, marks: Marks, reader: str) -> tuple[Entry | None, Survey]:
        entry = None
        if key is not None:
            data, watched, epoch, now, changed = self._db.row(
                _HIT, (self._space, id_of(f"{self._space}{key}"), reader_id(reader))
            )
            # The checksum includes the mark ids, so damage to them makes this a miss.
            entry = wire.unpack_entry(f"{key}{watched}", data)
            covered = not marks or (entry is not None and entry.marks[: len(marks)] == marks)
            if covered and changed <= (entry.stamp.tick if entry else now):
                return entry, tuple.__new__(
                    Survey, (tuple.__new__(Stamp, (epoch, now)), changed, False, FORGOTTEN)
                )
        return entry, self._survey(marks + entry.marks if entry else marks, reader)

    def save(self, key: str, entry: Entry, reader: str, ttl: float) -> Survey:
        row, watched = id_of(f"{self._space}{key}"), self._marks.watched(entry.marks)
        data = wire.pack_entry(f"{key}{watched}", entry)
        size = len(data) + len(watched) + _ROW_OVERHEAD
        tool = entry.tool.encode(errors="replace").decode()

        def work(db: sqlite3.Connection) -> Survey:
            survey = self._marks.survey(db, entry.marks, reader)
            later = "SELECT 1 FROM entries WHERE id = ? AND epoch = ? AND tick > ?"
            if survey.allows(entry.stamp) and not db.execute(later, (row, *entry.stamp)).fetchone():
                db.execute("DELETE FROM entries WHERE id = ?", (row,))
                if size <= self._max_bytes:
                    self._make_room(db, size)
                    values = (row, self._space, tool, *entry.stamp, entry.expires, size, watched, data)
                    db.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
            return survey

        return self._db.write(work)

    def begin(self, change: Change, lease: float, grace: float) -> None:
        self._db.write(lambda db: self._marks.begin(db, change, lease, grace))

    def end(self, change: Change, grace: float) -> None:
        self._db.write(lambda db: self._marks.end(db, change, grace))

    def read(self, key: str) -> Record | None:
        return self._db.read(lambda db: self._namespace.read_record(db, key))

    def swap(self, key: str, expected: str | None, new: Record | None, durable: bool) -> Record | None:
        def work(db: sqlite3.Connection) -> Record | None:
            present = self._namespace.read_record(db, key)
            if present and present.token != expected:
                return present
            self._namespace.write_record(db, key, new)
            return None

        return self._db.write(work, durable)

    def records(self, prefix: str) -> Mapping[str, Record]:
        now = time.time()
        query = "SELECT key, until, data FROM records WHERE space = ? AND key GLOB ? AND until > ?"
        rows = self._db.read(lambda db: db.execute(query, (self._space, f"{prefix}*", now)).fetchall())
        return {key: wire.unpack_record(key, data, until - now) for key, until, data in rows}

    def weakness(self) -> str | None:
        return None

    def clear(self) -> None:
        self._db.write(lambda db: self._marks.raise_floor(db, CLEARED))

    def sweep(self) -> None:
        # Deletes in small steps, so that other processes can write in between.
        query = "DELETE FROM entries WHERE id IN (SELECT id FROM entries WHERE space = ? LIMIT ?)"
        while (
            self._db.write(lambda db: db.execute(query, (self._space, _ROWS_PER_STEP)).rowcount)
            == _ROWS_PER_STEP
        ):
            time.sleep(0.002)

    def keys(self, tool: str) -> list[str]:
        query = "SELECT id, watched, data FROM entries WHERE space = ? AND tool = ? AND id > ? ORDER BY id"

        def after(row: int) -> list[tuple[int, str, object]]:
            return self._db.read(
                lambda db: db.execute(f"{query} LIMIT {_ROWS_PER_STEP}", (self._space, tool, row)).fetchall()
            )

        found: list[str] = []
        rows = after(-1)
        while rows:
            found += [key.removesuffix(watched) for _, watched, data in rows if (key := wire.key_in(data))]
            rows = after(rows[-1][0])
        return found

    def drop(self, key: str) -> None:
        row = id_of(f"{self._space}{key}")
        self._db.write(lambda db: db.execute("DELETE FROM entries WHERE id = ?", (row,)))

    def sizes(self) -> Mapping[str, Size]:
        query = "SELECT tool, entries, bytes FROM sizes WHERE space = ?"
        rows = self._db.read(lambda db: db.execute(query, (self._space,)).fetchall())
        return {tool: Size(entries, size) for tool, entries, size in rows}

    def batch(self, calls: Sequence[tuple[str, tuple[Any, ...]]]) -> list[Any]:
        """Calls the named methods in order with one commit, and returns their results.

        Each call sees the earlier ones' changes. One that fails changes nothing, and its exception takes the
        place of its result. If the file cannot be read, locked or committed to, the whole batch raises.
        A subclass's overrides are used. They may run in another caller's thread, and again after a rollback.
        """
        names = {name for name, _ in calls}
        if unknown := names - _READS - _WRITES:
            allowed = ", ".join(sorted(_READS | _WRITES))
            raise ValueError(f"a batch cannot call {min(unknown)!r}; it can call {allowed}")

        bound = [functools.partial(getattr(self, name), *arguments) for name, arguments in calls]
        if names <= _READS:  # these need no transaction, so they do not wait behind writes
            return [call() for call in bound]
        # Syncing is chosen before a transaction begins, and any override might make a durable swap.
        overridden = any(getattr(type(self), name) is not getattr(SQLiteStore, name) for name in names)
        durable = overridden or any(name == "swap" and arguments[-1] for name, arguments in calls)
        return self._db.batch(bound, durable)

    def close(self) -> None:
        if self._serving is not None:
            self._db.close()

    def _survey(self, marks: Marks, reader: str) -> Survey:
        survey = self._db.read(lambda db: self._marks.survey(db, marks, reader))
        if survey.held and self._db.read(self._marks.expired_holds):
            self._db.write_if_idle(self._marks.end_expired_holds)
            return self._db.read(lambda db: self._marks.survey(db, marks, reader))
        return survey

    def _make_room(self, db: sqlite3.Connection, size: int) -> None:
        db.execute(_DELETE_FIRST_TO_EXPIRE, (self._clock(), _EXPIRED_AT_ONCE))
        while db.execute("SELECT total(bytes) FROM sizes").fetchone()[0] + size > self._max_bytes:
            if not db.execute(_DELETE_FIRST_TO_EXPIRE, (float("inf"), 1)).rowcount:
                break
