"""A KeyboardInterrupt at any point of a store method leaves the store whole and usable."""

import contextlib
import itertools
import sqlite3
import sys
from pathlib import Path

import pytest

import governor_core
from governor_core import StoreError
from governor_core.stores import MemoryStore, SQLiteStore
from governor_core.stores.protocol import Change, Entry, Record
from governor_core.stores.sqlite import file, write_queue
from tests.support.doubles import PATIENCE, Clock, in_thread

SOURCE = str(Path(governor_core.__file__).parent)
RUNNING, FAILED, NEW = (Change(name, (f"{name}1", f"{name}2"), name) for name in ("run", "fail", "new"))
OLD_RECORD, NEW_RECORD = Record("old", b"old", 600), Record("new", b"longer", 600)


def interrupted(point, unit, call, *arguments):
    """Raises KeyboardInterrupt before that line or bytecode of ours. Returns None if the call ends first."""
    points = itertools.count()

    def trace(frame, event, argument):
        if not frame.f_code.co_filename.startswith(SOURCE) or frame.f_code.co_name == "__del__":
            return None
        frame.f_trace_opcodes = unit == "opcode"
        if event == unit and next(points) == point:
            raise KeyboardInterrupt
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        with contextlib.suppress(StoreError):
            call(*arguments)
    except KeyboardInterrupt as interrupt:
        return interrupt  # kept by the caller with its frames, as a notebook does
    finally:
        sys.settrace(earlier)
    assert point > 0
    return None


def save(store, key, marks=()):
    return store.save(key, Entry("tool", b"x", store.lookup(None, (), "")[1].now, 1e12, marks), "", 60)


def fill(store, clock):
    for change in (RUNNING, FAILED, NEW):
        store.end(change, 0)
    store.sweep()
    for mark in NEW.marks:
        save(store, mark, (mark,))
    store.swap("record", "new", None, False)
    store.swap("record", None, OLD_RECORD, False)
    store.begin(RUNNING, 600, 5)
    store.end(FAILED, 5)
    assert store.lookup(NEW.marks[0], (), "")[0]
    clock.advance(5)


def check(store, clock):
    surveys = {mark: store.lookup(None, (mark,), "")[1] for mark in RUNNING.marks + NEW.marks}
    for change in (RUNNING, NEW):
        assert len({surveys[mark].held for mark in change.marks}) == 1
    assert len({surveys[mark].changed for mark in NEW.marks}) == 1
    assert store.read("record").token in ("old", "new")
    for change in (RUNNING, NEW):
        store.end(change, 0)
    clock.advance(5)
    assert not store.lookup(None, RUNNING.marks + FAILED.marks + NEW.marks, "")[1].held
    save(store, "later")
    assert store.lookup("later", (), "")[0] and store.sizes()["tool"].entries == len(store.keys("tool"))


CALLS = {
    "hit": lambda store: store.lookup(NEW.marks[0], (), ""),
    "lookup after a grace": lambda store: store.lookup(None, FAILED.marks, ""),
    "save": lambda store: save(store, "another"),
    "replace": lambda store: save(store, NEW.marks[0]),
    "begin": lambda store: store.begin(NEW, 600, 5),
    "end": lambda store: store.end(RUNNING, 0),
    "end with a grace": lambda store: store.end(RUNNING, 5),
    "invalidate": lambda store: store.end(NEW, 0),
    "swap": lambda store: store.swap("record", "old", NEW_RECORD, False),
    "read": lambda store: (store.read("record"), store.records(""), store.keys("tool"), store.sizes()),
    "remove": lambda store: (store.clear(), store.drop(NEW.marks[0]), store.sweep()),
}
SQLITE_CALLS = {
    "batch": lambda store: store.batch([("begin", (NEW, 600, 5)), ("read", ("record",))]),
    "failing write": lambda store: store.begin(NEW._replace(cause=None), 600, 5),
    "reconnect": lambda store: (store.close(), store.read("record"), store.clear()),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_the_memory_store(call):
    for point in itertools.count():
        store, clock = MemoryStore(max_entries=2, max_marks=4), Clock()
        store.open("test", clock)
        fill(store, clock)
        if not (interrupt := interrupted(point, "opcode", call, store)):
            break
        assert not store._lock._is_owned(), interrupt
        check(store, clock)
        store.sweep()
        store.swap("record", store.read("record").token, None, False)
        assert (store._bytes, store._records._bytes, store._holds, store._holding) == (0, 0, {}, {})


def assert_unlocked(store):
    """Another connection can write and no read is left open, and another thread can use the store."""
    with contextlib.closing(sqlite3.connect(store.path, timeout=0, isolation_level=None)) as db:
        db.executescript("PRAGMA synchronous=OFF; BEGIN IMMEDIATE; COMMIT")
        assert db.execute("PRAGMA wal_checkpoint(RESTART)").fetchone()[0] == 0
    in_thread(lambda: (store.drop("nothing"), store.read("nothing"))).result(PATIENCE)


@pytest.mark.parametrize("call", (CALLS | SQLITE_CALLS).values(), ids=CALLS | SQLITE_CALLS)
def test_the_sqlite_store(tmp_path, call):
    store, clock = SQLiteStore(tmp_path / "governor.db"), Clock()
    store.open("test", clock)
    for point in itertools.count():
        fill(store, clock)
        if not (interrupt := interrupted(point, "line", call, store)):
            break
        assert write_queue.queue_for(store.path).is_idle, interrupt
        assert_unlocked(store)
        check(store, clock)
    in_thread(store.close).result(PATIENCE)


def test_opening_a_new_sqlite_file(tmp_path, monkeypatch):
    def without_syncing(*arguments, connect=sqlite3.connect, **options):
        db = connect(*arguments, **options)
        db.executescript("PRAGMA synchronous=OFF")
        return db

    monkeypatch.setattr(sqlite3, "connect", without_syncing)  # only for speed, as it makes hundreds of files
    monkeypatch.setattr(file, "RECHECK_INTERVAL", 0)
    for point in itertools.count():
        with contextlib.closing(SQLiteStore(tmp_path / f"{point}.db")) as store:
            if not (interrupt := interrupted(point, "line", store.open, "test", None)):
                break
            store.open("test", None)
            assert in_thread(store.records, "").result(PATIENCE) == {}, interrupt
            assert_unlocked(store)
    assert not list(tmp_path.glob("*draft*"))


def test_a_write_that_shares_the_interrupted_commit_is_stored_exactly_once(tmp_path):
    store = SQLiteStore(tmp_path / "governor.db")
    store.open("test", None)
    queue, database = write_queue.queue_for(store.path), store._db

    def count(db):
        db.execute("UPDATE spaces SET tick = tick + 1")

    for point in itertools.count():
        queue._waiting[write_queue.Write(count, database._writer, database._connect_writer, 1)] = None
        interrupt = interrupted(point, "opcode", store.drop, "key")
        store.drop("key")
        assert queue.is_idle and store.lookup(None, (), "")[1].now.tick == point + 1
        if not interrupt:
            break
    store.close()
