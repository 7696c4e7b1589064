"""Entries and records in an SQLite file."""

import os
import sqlite3
import time
from collections.abc import Mapping
from pathlib import Path

from governor_core._util import validate
from governor_core._util.validate import Duration
from governor_core.errors import StoreError
from governor_core.keys.marks import Marks
from governor_core.stores import wire
from governor_core.stores.protocol import (
    CLEARED,
    FORGOTTEN,
    LOSS,
    Change,
    Clock,
    Entry,
    Record,
    Size,
    Stamp,
    Survey,
    check_namespace,
)
from governor_core.stores.sqlite.database import Database, in_transaction
from governor_core.stores.sqlite.file import File, WrongFile
from governor_core.stores.sqlite.marks import MarkTable, id_of, reader_id

_OPENING_TIMEOUT = 2.0
_ROW_OVERHEAD = 100
_SWEPT_AT_ONCE = 8
_CLEARED_AT_ONCE = 500
_FOR_EVER = 1e10
_HELD = 2**62

_HIT = f"""
SELECT e.data, e.watched, s.epoch, s.tick, max(s.floor, (
    SELECT coalesce(max(iif(m.held, {_HELD}, m.tick)), 0) FROM json_each(e.watched) j
    CROSS JOIN marks m ON m.id = iif(j.value < 0, ?3 - j.value, j.value)
)) FROM spaces s LEFT JOIN entries e ON e.id = ?2 WHERE s.id = ?1"""
_DROP_SOONEST = """
DELETE FROM entries WHERE id IN (SELECT id FROM entries WHERE expires <= ? ORDER BY expires LIMIT ?)"""


class SQLiteStore:
    """Keeps results in a file that the processes of one machine share.

    Args:
        path: The file. Its folder must exist, on a local disk.
        max_bytes: The most room for results, over all namespaces. Those that expire first go first.
        max_marks: The most changed resources to remember. Forgetting one invalidates older results.
        timeout: The longest wait for a lock.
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
        self._namespace: str | None = None

    def __repr__(self) -> str:
        return f"SQLiteStore({str(self.path)!r})"

    def open(self, namespace: str, clock: Clock | None) -> None:
        was_open, self._namespace = self._namespace, check_namespace(self._namespace, namespace)
        if was_open:
            return
        self._space = id_of(namespace)
        self._clock = clock or time.time
        self._marks = MarkTable(self._space, self._clock, self._max_marks)
        self._db = Database(File(self.path, self._clock), self._timeout, self._enrol)
        try:
            self._db.read(lambda db: None, _OPENING_TIMEOUT)
        except WrongFile:
            raise
        except StoreError:
            pass  # a store that fails at start is a failing store like any other

    def lookup(self, key: str | None, marks: Marks, reader: str) -> tuple[Entry | None, Survey]:
        entry = None
        if key is not None:
            data, watched, epoch, now, changed = self._db.row(
                _HIT, (self._space, id_of(f"{self._space}{key}"), reader_id(reader))
            )
            # The checksum covers the ids that the query went by.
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
        return self._db.read(lambda db: self._read(db, key))

    def swap(self, key: str, expected: str | None, new: Record | None, durable: bool) -> Record | None:
        def work(db: sqlite3.Connection) -> Record | None:
            present = self._read(db, key)
            if present and present.token != expected:
                return present
            self._write(db, key, new)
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
        # In small steps, so that other processes get the lock between them.
        query = "DELETE FROM entries WHERE id IN (SELECT id FROM entries WHERE space = ? LIMIT ?)"
        while (
            self._db.write(lambda db: db.execute(query, (self._space, _CLEARED_AT_ONCE)).rowcount)
            == _CLEARED_AT_ONCE
        ):
            time.sleep(0.002)

    def keys(self, tool: str) -> list[str]:
        query = "SELECT id, watched, data FROM entries WHERE space = ? AND tool = ? AND id > ? ORDER BY id"

        def after(row: int) -> list[tuple[int, str, object]]:
            return self._db.read(
                lambda db: db.execute(
                    f"{query} LIMIT {_CLEARED_AT_ONCE}", (self._space, tool, row)
                ).fetchall()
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

    def close(self) -> None:
        self._db.close()

    def _enrol(self, db: sqlite3.Connection, inode: int) -> None:
        """Adds our namespace to a file that lacks it, and starts new epochs in a file that is a copy."""

        def enrol(db: sqlite3.Connection) -> None:
            if db.execute("UPDATE file SET inode = ?1 WHERE inode != ?1", (str(inode),)).rowcount:
                db.execute("UPDATE spaces SET epoch = lower(hex(randomblob(8)))")
            insert = "INSERT OR IGNORE INTO spaces VALUES (?, ?, lower(hex(randomblob(8))), 0, 0, ?)"
            if db.execute(insert, (self._space, ascii(self._namespace), FORGOTTEN)).rowcount:
                (lost_at,) = db.execute("SELECT lost_at FROM file").fetchone()
                if lost_at is not None:
                    self._write(db, LOSS, Record(LOSS, repr(lost_at).encode(), _FOR_EVER))

        enrolled = "SELECT 1 FROM file, spaces WHERE inode = ? AND id = ?"
        if not db.execute(enrolled, (str(inode), self._space)).fetchone():
            in_transaction(db, enrol)

    def _survey(self, marks: Marks, reader: str) -> Survey:
        survey = self._db.read(lambda db: self._marks.survey(db, marks, reader))
        if survey.held and self._db.read(self._marks.lapsed):
            self._db.write(self._marks.end_lapsed)
            return self._db.read(lambda db: self._marks.survey(db, marks, reader))
        return survey

    def _make_room(self, db: sqlite3.Connection, size: int) -> None:
        db.execute(_DROP_SOONEST, (self._clock(), _SWEPT_AT_ONCE))
        while db.execute("SELECT total(bytes) FROM sizes").fetchone()[0] + size > self._max_bytes:
            if not db.execute(_DROP_SOONEST, (float("inf"), 1)).rowcount:
                break

    def _read(self, db: sqlite3.Connection, key: str) -> Record | None:
        now = time.time()
        query = "SELECT until, data FROM records WHERE space = ? AND key = ? AND until > ?"
        row = db.execute(query, (self._space, key, now)).fetchone()
        return wire.unpack_record(key, row[1], row[0] - now) if row else None

    def _write(self, db: sqlite3.Connection, key: str, record: Record | None) -> None:
        now = time.time()
        if record is None:
            db.execute("DELETE FROM records WHERE space = ? AND key = ?", (self._space, key))
            return
        values = (self._space, key, now + record.seconds, wire.pack_record(key, record))
        db.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", values)
        swept = "DELETE FROM records WHERE rowid IN (SELECT rowid FROM records WHERE until <= ? LIMIT ?)"
        db.execute(swept, (now, _SWEPT_AT_ONCE))
