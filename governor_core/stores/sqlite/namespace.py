"""A namespace's row in the file, and its records."""

import sqlite3
import time

from governor_core.stores import wire
from governor_core.stores.protocol import FORGOTTEN, LOSS, Record
from governor_core.stores.sqlite.marks import id_of

_EXPIRED_AT_ONCE = 8
_FOR_EVER = 1e10


class Namespace:
    def __init__(self, name: str) -> None:
        self._name = name
        self.id = id_of(name)

    def is_registered(self, db: sqlite3.Connection, inode: int) -> bool:
        query = "SELECT 1 FROM file, spaces WHERE inode = ? AND id = ?"
        return db.execute(query, (str(inode), self.id)).fetchone() is not None

    def register(self, db: sqlite3.Connection, inode: int | None) -> None:
        """Adds the namespace to a file that lacks it, and starts new epochs in a file that is a copy."""
        if db.execute("UPDATE file SET inode = ?1 WHERE inode != ?1", (str(inode),)).rowcount:
            db.execute("UPDATE spaces SET epoch = lower(hex(randomblob(8)))")
        insert = "INSERT OR IGNORE INTO spaces VALUES (?, ?, lower(hex(randomblob(8))), 0, 0, ?)"
        if db.execute(insert, (self.id, ascii(self._name), FORGOTTEN)).rowcount:
            (lost_at,) = db.execute("SELECT lost_at FROM file").fetchone()
            if lost_at is not None:
                self.write_record(db, LOSS, Record(LOSS, repr(lost_at).encode(), _FOR_EVER))

    def read_record(self, db: sqlite3.Connection, key: str) -> Record | None:
        now = time.time()
        query = "SELECT until, data FROM records WHERE space = ? AND key = ? AND until > ?"
        row = db.execute(query, (self.id, key, now)).fetchone()
        return wire.unpack_record(key, row[1], row[0] - now) if row else None

    def write_record(self, db: sqlite3.Connection, key: str, record: Record | None) -> None:
        now = time.time()
        if record is None:
            db.execute("DELETE FROM records WHERE space = ? AND key = ?", (self.id, key))
            return
        values = (self.id, key, now + record.seconds, wire.pack_record(key, record))
        db.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", values)
        expired = "DELETE FROM records WHERE rowid IN (SELECT rowid FROM records WHERE until <= ? LIMIT ?)"
        db.execute(expired, (now, _EXPIRED_AT_ONCE))
