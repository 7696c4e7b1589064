"""Tracks when each mark of a namespace last changed, and which running writes hold it.

A mark is a cache tag. Time here is the namespace's tick, a counter that every change advances. Every mark
counts as changed at the floor, a tick that rises when old marks are deleted or the cache is cleared.
"""

import functools
import hashlib
import sqlite3
import time
from collections.abc import Iterable

from governor_core.keys.marks import PERSONAL, Marks, for_reader
from governor_core.stores.protocol import FORGOTTEN, Change, Clock, Stamp, Survey, actual_marks

_TRIM_EVERY = 64
_EXPIRED_AT_ONCE = 32

_SURVEY = """
SELECT s.epoch, s.tick, s.floor, s.floor_cause, m.tick, m.cause, m.held FROM spaces s
LEFT JOIN (
    SELECT tick, cause, held FROM json_each(:marks) CROSS JOIN marks ON marks.id = value
    ORDER BY held > 0 DESC, tick DESC LIMIT 1
) m WHERE s.id = :space"""
_EXPIRED_HOLDS = f"""
SELECT id, marks, cause, until, grace FROM holds
WHERE space = :space AND (grace IS NULL) = 1 AND until <= :clock
UNION ALL
SELECT id, marks, cause, until, grace FROM holds
WHERE space = :space AND (grace IS NULL) = 0 AND until <= :now
LIMIT {_EXPIRED_AT_ONCE}"""
# Adds `held` to each mark's count of holds, and sets its tick unless `tick` is 0.
_UPDATE_MARKS = """
INSERT INTO marks SELECT value, :space, :tick, :cause, max(:held, 0) FROM json_each(:marks) WHERE true
ON CONFLICT (id) DO UPDATE SET tick = max(tick, :tick), cause = :cause, held = max(held + :held, 0)"""


def id_of(text: str) -> int:
    """Returns a 62-bit digest, so that the sum of two ids still fits an SQLite integer."""
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 2


reader_id = functools.lru_cache(maxsize=1024)(id_of)


class MarkTable:
    """The queries on one namespace's marks and holds. The caller provides the transaction."""

    def __init__(self, space: int, clock: Clock, max_marks: int) -> None:
        self._space = space
        self._clock = clock
        self._max_marks = max_marks

    def watched(self, marks: Marks) -> str:
        """Returns an entry's marks as a JSON array of ids.

        A per-user mark is stored negated. A lookup subtracts it from the reader's id to get the real id.
        """
        return _as_json(-self._id(mark) if mark[0] == PERSONAL else self._id(mark) for mark in marks)

    def survey(self, db: sqlite3.Connection, marks: Marks, reader: str) -> Survey:
        parameters = {"marks": self._ids(for_reader(marks, reader)), "space": self._space}
        epoch, now, floor, floor_cause, changed, cause, held = db.execute(_SURVEY, parameters).fetchone()
        if held:
            return Survey(Stamp(epoch, now), now, True, cause)
        latest = (changed, cause) if changed and changed > floor else (floor, floor_cause)
        return Survey(Stamp(epoch, now), latest[0], False, latest[1])

    def begin(self, db: sqlite3.Connection, change: Change, lease: float, grace: float) -> None:
        self._hold(db, change.id, self._ids(change.marks), change.cause, time.time() + lease, grace)

    def end(self, db: sqlite3.Connection, change: Change, grace: float) -> None:
        marks = self._ids(change.marks)
        actual = actual_marks(change)
        tick = self._release(db, change.id, marks, change.cause, self._ids(actual) if actual else None)
        if grace:
            self._hold(db, change.id, marks, change.cause, self._clock() + grace, None)
        # The tick decides when to clean up, since a counter in a short-lived process might never get there.
        if tick % min(_TRIM_EVERY, self._max_marks) < max(1, len(change.marks) // 8):
            self.end_expired_holds(db)
            self._trim(db)

    def expired_holds(self, db: sqlite3.Connection) -> list[tuple[str, str, str, float, float | None]]:
        return db.execute(
            _EXPIRED_HOLDS, {"space": self._space, "clock": self._clock(), "now": time.time()}
        ).fetchall()

    def end_expired_holds(self, db: sqlite3.Connection) -> None:
        for change_id, marks, cause, until, grace in self.expired_holds(db):
            # A writer whose lease has expired is presumed dead. Its grace period starts at the expiry.
            left = 0.0 if grace is None else grace - (time.time() - until)
            if left > 0:
                self._hold(db, change_id, marks, cause, self._clock() + left, None)
            else:
                self._release(db, change_id, marks, cause)

    def raise_floor(self, db: sqlite3.Connection, cause: str) -> None:
        query = "UPDATE spaces SET tick = tick + 1, floor = tick + 1, floor_cause = ? WHERE id = ?"
        db.execute(query, (cause, self._space))

    def _hold(
        self,
        db: sqlite3.Connection,
        change_id: str,
        marks: str,
        cause: str,
        until: float,
        grace: float | None,
    ) -> None:
        if not db.execute(
            "UPDATE holds SET until = ?, grace = ? WHERE id = ?", (until, grace, change_id)
        ).rowcount:
            db.execute(
                "INSERT INTO holds VALUES (?, ?, ?, ?, ?, ?)",
                (change_id, self._space, marks, cause, until, grace),
            )
            db.execute(
                _UPDATE_MARKS, {"space": self._space, "tick": 0, "cause": cause, "held": 1, "marks": marks}
            )

    def _release(
        self, db: sqlite3.Connection, change_id: str, marks: str, cause: str, actual: str | None = None
    ) -> int:
        was_held = db.execute("DELETE FROM holds WHERE id = ?", (change_id,)).rowcount
        db.execute("UPDATE spaces SET tick = tick + 1 WHERE id = ?", (self._space,))
        (tick,) = db.execute("SELECT tick FROM spaces WHERE id = ?", (self._space,)).fetchone()
        update = {"space": self._space, "tick": tick, "cause": cause, "held": -was_held, "marks": marks}
        if actual is not None:
            db.execute(_UPDATE_MARKS, {**update, "tick": 0})
            update |= {"held": 0, "marks": actual}
        db.execute(_UPDATE_MARKS, update)
        return int(tick)

    def _trim(self, db: sqlite3.Connection) -> None:
        newest_to_delete = "SELECT tick FROM marks WHERE space = ? ORDER BY tick DESC LIMIT 1 OFFSET ?"
        if row := db.execute(newest_to_delete, (self._space, self._max_marks)).fetchone():
            db.execute("DELETE FROM marks WHERE space = ? AND tick <= ? AND held = 0", (self._space, row[0]))
            query = "UPDATE spaces SET floor = ?1, floor_cause = ?2 WHERE id = ?3 AND floor < ?1"
            db.execute(query, (row[0], FORGOTTEN, self._space))

    def _ids(self, marks: Iterable[str]) -> str:
        return _as_json({self._id(mark) for mark in marks})

    def _id(self, mark: str) -> int:
        """Returns a mark's id. A collision is safe: the two marks just invalidate each other's entries."""
        if mark[0] != PERSONAL:
            return id_of(f"{self._space}{mark}")
        kind, _, reader = mark.partition(":")
        return id_of(f"{self._space}{kind}") + (reader_id(reader) if reader else 0)


def _as_json(ids: Iterable[int]) -> str:
    return f"[{','.join(map(str, ids))}]"
