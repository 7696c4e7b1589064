"""The logical clock of one namespace, in SQL: its marks, and the writes that hold them."""

import functools
import hashlib
import sqlite3
import time
from collections.abc import Iterable

from governor_core.keys.marks import PERSONAL, Marks, for_reader
from governor_core.stores.protocol import FORGOTTEN, Change, Clock, Stamp, Survey

_TRIM_EVERY = 64
_LAPSED_AT_ONCE = 32

_SURVEY = """
SELECT s.epoch, s.tick, s.floor, s.floor_cause, m.tick, m.cause, m.held FROM spaces s
LEFT JOIN (
    SELECT tick, cause, held FROM json_each(:marks) CROSS JOIN marks ON marks.id = value
    ORDER BY held > 0 DESC, tick DESC LIMIT 1
) m WHERE s.id = :space"""
_LAPSED = f"""
SELECT id, marks, cause, until, grace FROM holds
WHERE space = :space AND (grace IS NULL) = 1 AND until <= :clock
UNION ALL
SELECT id, marks, cause, until, grace FROM holds
WHERE space = :space AND (grace IS NULL) = 0 AND until <= :now
LIMIT {_LAPSED_AT_ONCE}"""
# A tick of 0 leaves the mark's own as it is.
_TOUCH = """
INSERT INTO marks SELECT value, :space, :tick, :cause, max(:held, 0) FROM json_each(:marks) WHERE true
ON CONFLICT (id) DO UPDATE SET tick = max(tick, :tick), cause = :cause, held = max(held + :held, 0)"""


def id_of(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 2


reader_id = functools.lru_cache(maxsize=1024)(id_of)


class MarkTable:
    def __init__(self, space: int, clock: Clock, max_marks: int) -> None:
        self._space = space
        self._clock = clock
        self._max_marks = max_marks

    def watched(self, marks: Marks) -> str:
        """An entry's marks as ids. A personal one is negative: its reader's id less that is the real id."""
        return _as_json(-self._id(mark) if mark[0] == PERSONAL else self._id(mark) for mark in marks)

    def survey(self, db: sqlite3.Connection, marks: Marks, reader: str) -> Survey:
        asked = {"marks": self._ids(for_reader(marks, reader)), "space": self._space}
        epoch, now, floor, floor_cause, changed, cause, held = db.execute(_SURVEY, asked).fetchone()
        if held:
            return Survey(Stamp(epoch, now), now, True, cause)
        latest = (changed, cause) if changed and changed > floor else (floor, floor_cause)
        return Survey(Stamp(epoch, now), latest[0], False, latest[1])

    def begin(self, db: sqlite3.Connection, change: Change, lease: float, grace: float) -> None:
        self._hold(db, change.id, self._ids(change.marks), change.cause, time.time() + lease, grace)

    def end(self, db: sqlite3.Connection, change: Change, grace: float) -> None:
        marks = self._ids(change.marks)
        tick = self._release(db, change.id, marks, change.cause)
        if grace:
            self._hold(db, change.id, marks, change.cause, self._clock() + grace, None)
        # By the tick, which counts the changes of all processes, however short their lives.
        if tick % min(_TRIM_EVERY, self._max_marks) < max(1, len(change.marks) // 8):
            self.end_lapsed(db)
            self._trim(db)

    def lapsed(self, db: sqlite3.Connection) -> list[tuple[str, str, str, float, float | None]]:
        return db.execute(
            _LAPSED, {"space": self._space, "clock": self._clock(), "now": time.time()}
        ).fetchall()

    def end_lapsed(self, db: sqlite3.Connection) -> None:
        for change_id, marks, cause, until, grace in self.lapsed(db):
            # A writer whose lease ran out is taken for dead, and its grace runs from then.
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
            db.execute(_TOUCH, {"space": self._space, "tick": 0, "cause": cause, "held": 1, "marks": marks})

    def _release(self, db: sqlite3.Connection, change_id: str, marks: str, cause: str) -> int:
        was_held = db.execute("DELETE FROM holds WHERE id = ?", (change_id,)).rowcount
        db.execute("UPDATE spaces SET tick = tick + 1 WHERE id = ?", (self._space,))
        (tick,) = db.execute("SELECT tick FROM spaces WHERE id = ?", (self._space,)).fetchone()
        db.execute(
            _TOUCH, {"space": self._space, "tick": tick, "cause": cause, "held": -was_held, "marks": marks}
        )
        return int(tick)

    def _trim(self, db: sqlite3.Connection) -> None:
        newest_to_go = "SELECT tick FROM marks WHERE space = ? ORDER BY tick DESC LIMIT 1 OFFSET ?"
        if row := db.execute(newest_to_go, (self._space, self._max_marks)).fetchone():
            db.execute("DELETE FROM marks WHERE space = ? AND tick <= ? AND held = 0", (self._space, row[0]))
            query = "UPDATE spaces SET floor = ?1, floor_cause = ?2 WHERE id = ?3 AND floor < ?1"
            db.execute(query, (row[0], FORGOTTEN, self._space))

    def _ids(self, marks: Iterable[str]) -> str:
        return _as_json({self._id(mark) for mark in marks})

    def _id(self, mark: str) -> int:
        """Two marks that collide only invalidate each other."""
        if mark[0] != PERSONAL:
            return id_of(f"{self._space}{mark}")
        kind, _, reader = mark.partition(":")
        return id_of(f"{self._space}{kind}") + (reader_id(reader) if reader else 0)


def _as_json(ids: Iterable[int]) -> str:
    return f"[{','.join(map(str, ids))}]"
