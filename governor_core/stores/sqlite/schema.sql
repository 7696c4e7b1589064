-- Format 1. Ids are 62-bit digests, so that every lookup is by rowid.

-- One row. `inode` shows when the file has been replaced by a copy, which may be an old one.
CREATE TABLE file (inode TEXT NOT NULL, lost_at REAL);

-- One row for each namespace. `tick` counts its changes, and entries older than `floor` are stale.
CREATE TABLE spaces (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL,
    epoch TEXT NOT NULL, tick INTEGER NOT NULL, floor INTEGER NOT NULL, floor_cause TEXT NOT NULL
);

-- `held` counts the rows of `holds` that name the mark.
CREATE TABLE marks (
    id INTEGER PRIMARY KEY, space INTEGER NOT NULL,
    tick INTEGER NOT NULL, cause TEXT NOT NULL, held INTEGER NOT NULL
);
CREATE INDEX marks_by_tick ON marks (space, tick);

-- For a running write, `grace` is set and `until` is the end of its lease, in real time. For a write that
-- may still take effect, `grace` is NULL and `until` is the end of its grace period, by the governor's
-- clock. `marks` is a JSON array of ids.
CREATE TABLE holds (
    id TEXT PRIMARY KEY, space INTEGER NOT NULL,
    marks TEXT NOT NULL, cause TEXT NOT NULL, until REAL NOT NULL, grace REAL
);
CREATE INDEX holds_by_end ON holds (space, grace IS NULL, until);

-- `watched` is a JSON array of mark ids, negative for per-user marks.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY, space INTEGER NOT NULL, tool TEXT NOT NULL,
    epoch TEXT NOT NULL, tick INTEGER NOT NULL, expires REAL NOT NULL, size INTEGER NOT NULL,
    watched TEXT NOT NULL, data BLOB NOT NULL
);
CREATE INDEX entries_by_expiry ON entries (expires);
CREATE INDEX entries_by_space ON entries (space);

CREATE TABLE sizes (
    space INTEGER NOT NULL, tool TEXT NOT NULL, entries INTEGER NOT NULL, bytes INTEGER NOT NULL,
    PRIMARY KEY (space, tool)
) WITHOUT ROWID;

CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
    INSERT INTO sizes VALUES (new.space, new.tool, 1, new.size)
    ON CONFLICT (space, tool) DO UPDATE SET entries = entries + 1, bytes = bytes + new.size;
END;

CREATE TRIGGER entry_removed AFTER DELETE ON entries BEGIN
    UPDATE sizes SET entries = entries - 1, bytes = bytes - old.size WHERE space = old.space AND tool = old.tool;
    DELETE FROM sizes WHERE space = old.space AND tool = old.tool AND entries = 0;
END;

-- `until` is in real time.
CREATE TABLE records (
    space INTEGER NOT NULL, key TEXT NOT NULL, until REAL NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (space, key)
);
CREATE INDEX records_by_end ON records (until);
