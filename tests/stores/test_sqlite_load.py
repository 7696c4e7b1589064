"""Writes to one SQLite file queue, share commits, and fail only when another process keeps it locked."""

import contextlib
import gc
import os
import sqlite3
import sys
import threading
import time

import pytest

from benchmarks import sqlite_load
from governor_core import StoreError
from governor_core.stores import SQLiteStore
from governor_core.stores.protocol import Change, Entry, Record
from governor_core.stores.sqlite import write_queue
from governor_core.stores.sqlite.file import File
from tests.support.doubles import PATIENCE, eventually, in_thread
from tests.support.workers import CONTEXT, frozen, worker

RECORD = Record("token", b"data", 600)
CHANGE = Change("change", ("mark",), "a test")


class PausingStore(SQLiteStore):
    """Its `drop` calls the function that it is given, so that a test can act inside a batch's transaction."""

    def drop(self, key):
        return key()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "governor.db"


@pytest.fixture
def open_store(path):
    with contextlib.ExitStack() as stack:

        def open_store(kind=SQLiteStore, namespace="test", **options):
            store = stack.enter_context(contextlib.closing(kind(path, **options)))
            store.open(namespace, None)
            return store

        yield open_store


@pytest.fixture
def statements(monkeypatch):
    connect, seen = sqlite3.connect, []

    def traced(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_trace_callback(seen.append)
        return db

    monkeypatch.setattr(sqlite3, "connect", traced)
    return seen


@contextlib.contextmanager
def queued_behind_a_write(holder, *calls):
    """Starts the calls in order, and lets none of them write until the block ends."""
    inside, release = threading.Event(), threading.Event()
    holding = in_thread(holder.batch, [("drop", (lambda: (inside.set(), release.wait(PATIENCE)),))])
    assert inside.wait(PATIENCE)
    queue, futures = write_queue.queue_for(holder.path), []
    try:
        for call in calls:
            futures.append(in_thread(*call))
            eventually(lambda: len(queue._waiting) == len(futures) + 1)
        yield futures
    finally:
        release.set()
        holding.result(PATIENCE)


@pytest.fixture
def one_long_turn(monkeypatch):
    monkeypatch.setattr(write_queue, "_TURN", PATIENCE)


def test_a_burst_of_once_only_writes_is_never_refused(path):
    assert sqlite_load.once_only_writes(f"sqlite:///{path}", range(1000), "sleeps") == {"executed": 1000}


def test_another_process_reads_nothing_old_after_a_burst_of_writes(path):
    counts = sqlite_load.writes_then_reads(f"sqlite:///{path}", range(200), "computes")
    assert counts == {"executed": 200, "stale reads": 0}


def test_busy_workers_do_not_lock_each_other_out(path):
    # The timeout allows for a machine so busy that it stops a worker in the middle of a transaction.
    counts = sqlite_load.several_workers(f"sqlite:///{path}?timeout=1", range(150), "computes", workers=3)
    assert counts == {"executed": 150}


def test_waiting_behind_our_own_process_is_no_timeout_and_does_not_hold_up_reads(open_store):
    holder, other = open_store(PausingStore, timeout=1e-6), open_store(namespace="other", timeout=1e-6)
    holder.swap("old", None, RECORD, False)
    holder.begin(CHANGE, -1, 0)  # its lease has run out, so a lookup would like to write
    writes = [(store.swap, "key", None, RECORD, False) for store in (holder, other)]
    with queued_behind_a_write(holder, *writes, (open_store, SQLiteStore, "third")) as futures:
        assert holder.read("old").data == b"data" and other.read("key") is None
        assert holder.lookup(None, CHANGE.marks, "")[1].held
        assert holder.batch([("read", ("key",))]) == [None]
    assert [each.result(PATIENCE) for each in futures][:2] == [None, None]
    assert holder.read("key") and other.read("key") and not holder.lookup(None, CHANGE.marks, "")[1].held


def test_waiting_writes_share_a_commit_that_is_synced_if_any_is_durable(
    open_store, statements, one_long_turn
):
    holder, store = open_store(PausingStore), open_store()
    store.clear()
    writes = [(store.swap, f"key {n}", None, RECORD, n == 3) for n in range(5)]
    with queued_behind_a_write(holder, *writes) as futures:
        assert "PRAGMA fullfsync=ON;" in [each.strip() for each in statements]
        statements.clear()
    assert [each.result(PATIENCE) for each in futures] == [None] * 5
    control = [each for each in statements if each.startswith(("PRAGMA", "COMMIT"))]
    assert control == ["COMMIT", "PRAGMA synchronous=FULL", "COMMIT"]


def test_a_write_that_fails_is_undone_and_its_neighbours_are_stored_once(open_store, one_long_turn):
    def fail_halfway():
        store.swap("half", None, RECORD, False)
        raise ZeroDivisionError

    store = open_store(PausingStore)
    with queued_behind_a_write(
        store,
        (store.swap, "before", None, RECORD, False),
        (store.batch, [("drop", (fail_halfway,)), ("swap", ("batched", None, RECORD, False))]),
        (store.begin, CHANGE._replace(cause=None), 60, 0),
        (store.swap, "after", None, RECORD, False),
    ) as (before, batch, begin, after):
        pass
    assert before.result(PATIENCE) is None and after.result(PATIENCE) is None
    assert [type(each) for each in batch.result(PATIENCE)] == [ZeroDivisionError, type(None)]
    assert isinstance(begin.exception(PATIENCE), StoreError)
    assert set(store.records("")) == {"before", "batched", "after"}


def test_a_batch_runs_in_order_with_one_commit(open_store, statements):
    store = open_store()
    entry = Entry("tool", b"payload", store.lookup(None, (), "")[1].now, 1e12, CHANGE.marks)
    statements.clear()
    _, (found, _), first, second, _, (_, survey) = store.batch(
        [
            ("save", ("key", entry, "", 60)),
            ("lookup", ("key", (), "")),
            ("swap", ("record", None, RECORD, True)),
            ("swap", ("record", None, RECORD._replace(token="other"), False)),
            ("end", (CHANGE, 0)),
            ("lookup", ("key", (), "")),
        ]
    )
    assert (found, first, second.token, survey.allows(entry.stamp)) == (entry, None, "token", False)
    assert statements.count("COMMIT") == 1 and "PRAGMA synchronous=FULL" in statements
    with pytest.raises(ValueError, match="cannot call 'close'"):
        store.batch([("close", ())])


def test_a_batch_syncs_for_an_override_and_undoes_one_that_hides_an_error(open_store, statements):
    store = open_store(PausingStore)
    store.batch([("drop", (lambda: store.swap("key", None, RECORD, True),))])
    assert "PRAGMA synchronous=FULL" in statements and store.read("key")

    def hide_an_error():
        store.swap("other", None, RECORD, False)
        with contextlib.suppress(Exception):
            store.begin(CHANGE._replace(cause=None), 60, 0)

    (error,) = store.batch([("drop", (hide_an_error,))])
    assert isinstance(error, StoreError) and "NOT NULL" in str(error)
    assert store.read("other") is None


class SteppingTime:
    """Stands in for the queue's `time`. Only its own sleeps advance it, each by 10 ms."""

    def __init__(self, on_sleep=lambda: None):
        self.began = self.now = time.monotonic() + 1000
        self.on_sleep = on_sleep

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += 0.01
        self.on_sleep()


@pytest.fixture
def outsider(path, open_store, monkeypatch):
    monkeypatch.setattr(File, "send_heartbeat", lambda file: None)  # a late one of ours would add to the wait
    open_store()
    with contextlib.closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as db:
        yield db


def test_a_locked_file_fails_all_waiting_writes_after_one_timeout(open_store, outsider, monkeypatch):
    stores = [open_store() for _ in range(4)]
    for store in stores:
        store.clear()
        outsider.execute("UPDATE spaces SET tick = tick + 1")
    queue = write_queue.queue_for(stores[0].path)
    monkeypatch.setattr(write_queue, "time", clock := SteppingTime())
    outsider.execute("BEGIN IMMEDIATE")
    with queue.lock:
        futures = [in_thread(store.clear) for store in stores * 2]
        eventually(lambda: len(queue._waiting) == 8)
    assert all("locked by another process" in str(each.exception(PATIENCE)) for each in futures)
    assert 0.19 < clock.now - clock.began < 0.35


@pytest.mark.parametrize("sign", ["commits", "heartbeats"])
@pytest.mark.parametrize(("busy_for", "is_stored"), [(2, True), (11, False)])
def test_a_write_outwaits_a_process_that_makes_progress_but_not_for_ever(
    open_store, outsider, path, monkeypatch, sign, busy_for, is_stored
):
    def work():
        if clock.now - clock.began > busy_for:
            outsider.rollback()
        elif sign == "commits":
            outsider.executescript("UPDATE spaces SET tick = tick + 1; BEGIN IMMEDIATE")
        else:
            os.utime(f"{path}-governor-lock", (clock.now, clock.now))

    store = open_store()
    store.clear()
    monkeypatch.setattr(write_queue, "time", clock := SteppingTime(work))
    outsider.executescript("PRAGMA synchronous=OFF; BEGIN IMMEDIATE")
    with contextlib.suppress(StoreError):
        store.swap("key", None, RECORD, False)
    assert bool(store.read("key")) == is_stored


def endless_transaction(path, reports):
    def work():
        reports.put("inside")
        threading.Event().wait()  # as a commit does on a slow disk

    store = PausingStore(path)
    store.open("test", None)
    store.batch([("drop", (work,))])


def test_a_slow_transaction_sends_heartbeats_and_a_frozen_one_fails_the_write(open_store, path):
    store, reports, lock = open_store(), CONTEXT.Queue(), path.with_name("governor.db-governor-lock")
    with worker(endless_transaction, path, reports) as process:
        reports.get(timeout=PATIENCE)
        before = lock.stat().st_mtime_ns
        eventually(lambda: lock.stat().st_mtime_ns > before)
        with frozen(process), pytest.raises(StoreError, match="locked by another process"):
            store.clear()
    store.clear()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_does_not_make_the_writes_that_its_parent_queued(open_store):
    store, other = open_store(), open_store()
    with write_queue.queue_for(store.path).lock:
        queued = in_thread(store.swap, "parent", None, RECORD, False)
        eventually(lambda: not write_queue.queue_for(store.path).is_idle)
        if (child := os.fork()) == 0:
            try:
                other.swap("child", None, RECORD, False)
                os._exit(0)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0 and set(store.records("")) == {"child"}
    assert queued.result(PATIENCE) is None


def test_a_dropped_store_gives_back_its_files_without_the_collector(tmp_path):
    gc.collect()
    gc.disable()
    try:
        files, threads = len(os.listdir("/dev/fd")), set(sys._current_frames())
        for n in range(10):
            store = SQLiteStore(tmp_path / f"{n % 2}.db")
            store.open("test", None)
            store.batch([("swap", ("key", "token", RECORD, False)), ("lookup", ("key", (), ""))])
        assert len(os.listdir("/dev/fd")) > files
        del store
        assert len(os.listdir("/dev/fd")) <= files
        eventually(lambda: set(sys._current_frames()) <= threads)
    finally:
        gc.enable()
