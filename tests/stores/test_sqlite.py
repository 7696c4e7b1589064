import contextlib
import os
import shutil
import sqlite3
import tempfile
from pathlib import Path

import pytest

from governor_core import Governor, GovernorWarning, Read, StoreError
from tests.support import workers
from tests.support.doubles import PATIENCE, Counter, eventually
from tests.support.workers import CONTEXT, ORDER, TOOLS, worker


@pytest.fixture
def path(tmp_path):
    return tmp_path / "governor.db"


@pytest.fixture
def start(path, clock):
    """Starts a governor on the file, as a new process would."""
    with contextlib.ExitStack() as stack:
        yield lambda query="timeout=20", tools=TOOLS, **options: stack.enter_context(
            Governor(tools, store=f"sqlite:///{path}?{query}", clock=clock, **options)
        )


def sql(path, statement):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def alice(gov):
    return gov.session(user="alice")


def after_a_day(gov):
    alice(gov).call("refund", ORDER, Counter("paid"))
    alice(gov).call("get", ORDER, Counter("old"))
    return gov


def test_it_lasts_across_restarts_in_private_files(start, path):
    after_a_day(start()).close()
    gov = start()
    assert [alice(gov).call(name, ORDER, Counter()).value for name in ("get", "refund")] == ["old", "paid"]
    assert {each.stat().st_mode & 0o777 for each in path.parent.iterdir()} == {0o600}
    assert sql(path, "PRAGMA journal_mode") == [("wal",)] and Path(f"{path}-wal").exists()
    assert alice(start(namespace="other")).call("refund", ORDER, Counter()).status == "executed"


def test_a_relative_path_is_fixed_when_the_governor_is_made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Governor(TOOLS, store="sqlite:///my%20store.db") as gov:
        monkeypatch.chdir("/")
        after_a_day(gov)
    assert len(sql(tmp_path / "my store.db", "SELECT * FROM entries")) == 1


def test_an_empty_file_that_was_never_a_store_is_taken_as_new(start, path):
    path.touch(0o644)
    assert alice(start()).call("refund", ORDER, Counter()).status == "executed"
    assert path.stat().st_mode & 0o777 == 0o600


def test_it_is_bounded_in_bytes_and_sweeps_expired_rows_in_small_steps(start, path, clock):
    gov = start("timeout=20&max_bytes=200000", {"get": Read(ttl=60, share="everyone")})
    for n in range(300):
        clock.advance(0.01)
        alice(gov).call("get", {"n": n}, Counter("x" * 5000))
    full = gov.stats()
    assert (
        190_000 < full.size_bytes <= 200_000
        and alice(gov).call("get", {"n": 299}, Counter()).status == "cached"
    )
    clock.advance(60)
    alice(gov).call("get", {}, Counter())
    assert gov.stats().size == full.size - 8 + 1
    gov.close()
    assert path.stat().st_size < 500_000


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version=2", "format 2.*upgrade"), ("PRAGMA application_id=0", "another program")],
)
def test_a_file_that_is_not_for_this_version_is_refused_and_left_untouched(start, path, statement, message):
    after_a_day(start()).close()
    sql(path, statement)
    before = path.read_bytes(), path.stat().st_mtime_ns
    with pytest.raises(StoreError, match=message):
        start()
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before and not list(path.parent.glob("*damaged*"))


@pytest.mark.parametrize(
    "change",
    ["data = x'00ff'", "data = 'text'", "data = CAST(replace(data, 'old', 'odd') AS BLOB)", "watched = '[]'"],
)
def test_a_damaged_entry_is_a_miss(start, path, change):
    gov = after_a_day(start())
    sql(path, f"UPDATE entries SET {change}")
    assert [alice(gov).call("get", ORDER, Counter("new")).status for _ in range(2)] == ["executed", "cached"]


def test_a_damaged_attempt_is_of_unknown_outcome(start, path):
    gov = after_a_day(start())
    sql(path, "UPDATE records SET data = x'00'")
    repeat = alice(gov).call("refund", ORDER, Counter())
    assert repeat.status == "refused"
    gov.settle(repeat.attempt_id, applied=False)
    assert alice(gov).call("refund", ORDER, Counter()).status == "executed"


DAMAGE = {
    "emptied": lambda data: b"",
    "cut to one byte": lambda data: data[:1],
    "cut in its header": lambda data: data[:50],
    "cut in half": lambda data: data[: len(data) // 2],
    "overwritten": lambda data: b"garbage " * 5000,
    "overwritten after its first page": lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
}


@pytest.mark.parametrize("way_out", ["the window passes", "the application accepts"])
@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_set_aside_and_once_only_writes_wait(start, path, clock, damage, way_out):
    after_a_day(start()).close()
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.warns(GovernorWarning, match="set aside"):
        gov = start()
        reads = [alice(gov).call("get", ORDER, Counter("new")) for _ in range(3)]
    assert {each.value for each in reads} == {"new"} and reads[-1].status == "cached"
    assert damaged in [each.read_bytes() for each in path.parent.glob("*.damaged-*")]
    clock.advance(599)
    for each in (gov, start(), start(namespace="other")):
        assert "lost its once-only records" in alice(each).call("refund", ORDER, Counter()).reason
    clock.advance(1) if way_out == "the window passes" else gov.accept_lost_attempts()
    assert alice(gov).call("refund", ORDER, Counter()).status == "executed"


@pytest.mark.parametrize(
    "fault", [lambda path: os.truncate(path, 0), os.unlink], ids=["truncated", "deleted"]
)
def test_processes_that_had_the_lost_file_open_move_to_the_new_one(start, path, fault):
    reader, writer = after_a_day(start()), start()
    fault(path)
    with pytest.warns(GovernorWarning, match="Once-only writes are refused"):
        alice(writer).call("cancel", ORDER, Counter())
    assert [alice(each).call("get", ORDER, Counter("new")).value for each in (reader, writer)] == [
        "new",
        "new",
    ]
    assert alice(reader).call("refund", ORDER, Counter()).status == "refused"


def test_a_backup_that_is_moved_into_place_serves_nothing_old(start, path):
    after_a_day(start()).close()
    backup = shutil.copy(path, path.with_name("backup"))
    with start() as gov:
        alice(gov).call("cancel", ORDER, Counter())
    os.replace(backup, path)
    assert alice(start()).call("get", ORDER, Counter("new")).value == "new"


def test_a_locked_database_fails_no_call_and_serves_nothing_stale(start, path):
    gov, other = after_a_day(start("timeout=0.05")), start()
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert alice(gov).call("get", ORDER, Counter()).status == "cached"
        assert alice(gov).call("cancel", ORDER, Counter("ok")).value == "ok"
        assert alice(gov).call("get", ORDER, Counter("new")).value == "new"
        assert alice(gov).call("refund", {"order": 8}, Counter()).status == "refused"
    eventually(lambda: alice(other).call("get", ORDER, Counter("new")).value == "new")


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_a_file_that_cannot_be_written_fails_no_call_and_is_not_taken_for_damaged(fault):
    reports = CONTEXT.Queue()
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        with worker(workers.day_on_a_crippled_disk, f"sqlite:///{folder}/governor.db", fault, reports):
            outcomes = reports.get(timeout=PATIENCE)
        assert outcomes == [
            ("executed", "ok"),
            ("executed", "cancelled"),
            ("executed", "cancelled"),
            ("refused", None),
        ]
        assert not list(Path(folder).glob("*damaged*"))


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("sqlite://governor.db", "'sqlite:///relative.db', 'sqlite:////absolute.db', 'redis://host"),
        ("governor.db", "'sqlite:///relative.db'"),
        ("sqlite:///", "needs a file"),
        ("sqlite:///:memory:", "use 'memory://'"),
        ("sqlite:///no/such/folder/a.db", "a folder that exists"),
        ("sqlite:///a.db?max_byte=1", "Did you mean 'max_bytes'"),
    ],
)
def test_a_bad_url_says_what_is_accepted(url, message):
    with pytest.raises(ValueError, match=message):
        Governor(store=url)


def test_a_worker_that_starts_after_the_file_was_deleted_knows_that_records_are_lost(start, path):
    after_a_day(start()).close()
    path.unlink()
    with pytest.warns(GovernorWarning, match="was deleted"):
        assert alice(start()).call("refund", ORDER, Counter()).status == "refused"


def test_marks_are_bounded_however_short_the_workers_lives(start, path):
    for worker_number in range(40):
        with start("timeout=20&max_marks=100") as gov:
            for n in range(20):
                gov.invalidate(f"order:{worker_number}-{n}")
    assert sql(path, "SELECT count(*) FROM marks")[0][0] < 200
