"""The SQLite store checks its library, and shares a file with workers of the first release."""

import contextlib
import io
import os
import sqlite3
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from governor_core import Governor, Read, StoreError
from tests.support.doubles import PATIENCE, Counter, in_thread
from tests.support.workers import ORDER, TOOLS

FIRST_RELEASE = "f66e937"
# For each line "tool first last value", it calls the tool on those orders and prints the outcomes.
OLD_WORKER = """
import sys
import governor_core.ledger  # only the first release has it
from governor_core import Governor, Read, Write

tools = {
    "get": Read(ttl=3600, resources="order:{order}", share="everyone", origin="shop"),
    "cancel": Write(resources="order:{order}"),
    "refund": Write(resources="order:{order}", once_within=600),
}
for line in sys.stdin:
    with Governor(tools, store=sys.argv[1]) as gov:
        tool, first, last, value = line.split()
        orders = range(int(first), int(last) + 1)
        calls = [gov.session(user="alice").call(tool, {"order": n}, lambda order: value) for n in orders]
        print(*(f"{each.status}:{each.value}" for each in calls), flush=True)
"""


def test_a_library_that_is_too_old_is_refused_before_a_file_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.22.0")
    with pytest.raises(StoreError, match=r"needs SQLite 3\.24 or later, and this Python has 3\.22\.0"):
        Governor(store=f"sqlite:///{tmp_path}/governor.db")
    assert not list(tmp_path.iterdir())


def test_a_library_without_json_is_refused(tmp_path, monkeypatch):
    class WithoutJson(sqlite3.Connection):
        def execute(self, sql):
            return super().execute(sql.replace("json_each", "missing"))

    monkeypatch.setattr(sqlite3, "connect", WithoutJson)
    with pytest.raises(StoreError, match="needs SQLite's JSON functions"):
        Governor(store=f"sqlite:///{tmp_path}/governor.db")


def test_calls_use_no_function_that_the_oldest_library_lacks(tmp_path, monkeypatch):
    connect, used = sqlite3.connect, set()

    def note(action, first, second, *rest):
        if action == sqlite3.SQLITE_FUNCTION:
            used.add(second.lower())
        return sqlite3.SQLITE_OK

    def watched(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_authorizer(note)
        return db

    monkeypatch.setattr(sqlite3, "connect", watched)
    with Governor(TOOLS, store=f"sqlite:///{tmp_path}/governor.db") as gov:
        calls = [gov.session(user="alice").call(name, ORDER, Counter()) for name in ("refund", "get", "get")]
    assert calls[-1].status == "cached"
    assert "max" in used and used <= {"coalesce", "glob", "hex", "lower", "max", "randomblob", "total"}


@pytest.fixture
def old_worker(tmp_path):
    archive = subprocess.run(
        ["git", "archive", FIRST_RELEASE, "governor_core"], cwd=Path(__file__).parents[2], capture_output=True
    )
    if archive.returncode:
        pytest.skip("needs the repository's history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path, filter="data")
    with subprocess.Popen(
        [sys.executable, "-c", OLD_WORKER, f"sqlite:///{tmp_path}/governor.db?timeout=20"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def call(*words):
            print(*words, file=process.stdin, flush=True)
            return process.stdout.readline().split()

        yield call


@pytest.mark.parametrize("creator", ["old", "new"])
def test_a_worker_of_the_first_release_shares_the_file(tmp_path, old_worker, creator):
    def new_worker(tool, first, last, value):
        orders = range(first, last + 1)
        calls = [gov.session(user="alice").call(tool, {"order": n}, lambda order: value) for n in orders]
        return [f"{each.status}:{each.value}" for each in calls]

    if creator == "old":
        old_worker("cancel", 0, 0, "ok")
    tools = TOOLS | {"get": Read(ttl=3600, resources="order:{order}", share="everyone", origin="shop")}
    with Governor(tools, store=f"sqlite:///{tmp_path}/governor.db?timeout=20") as gov:
        for n, (one, other) in enumerate([(old_worker, new_worker), (new_worker, old_worker)]):
            assert one("get", n, n, "old") + other("get", n, n, "unused") == ["executed:old", "cached:old"]
            assert other("refund", n, n, "paid") + one("refund", n, n, "twice") == [
                "executed:paid",
                "already_done:paid",
            ]
            assert one("get", n, n, "new") == ["executed:new"]
        racing = [in_thread(each, "refund", 10, 109, "paid") for each in (old_worker, new_worker, new_worker)]
        for outcomes in zip(*(each.result(PATIENCE) for each in racing), strict=True):
            assert outcomes.count("executed:paid") == 1
    with contextlib.closing(sqlite3.connect(tmp_path / "governor.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
