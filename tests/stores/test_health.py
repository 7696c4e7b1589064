"""Tools' records on the shared stores."""

import contextlib
import subprocess
import sys
import threading

import pytest

from governor_core import Governor, StoreError
from governor_core.quality import tracker
from governor_core.stores.protocol import Record
from tests.support.doubles import PATIENCE, Counter, eventually

pytestmark = pytest.mark.parametrize("store_url", ["sqlite", "redis"], indirect=True)

WORKER = """
import multiprocessing, sys
from governor_core import Governor

def work(calls):
    for number in range(calls):
        gov.health.record("get", "failure" if number % 10 == 0 else "success", seconds=1)
        if number % 25 == 20:
            gov.health.summary()

gov = Governor(store=sys.argv[1])
work(50)
child = multiprocessing.get_context("fork").Process(target=work, args=[50])
child.start()
child.join()
"""


def test_processes_add_up_and_hand_over_what_is_left_as_they_exit(store_url):
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, store_url]) for _ in range(3)]
    assert [worker.wait(PATIENCE) for worker in workers] == [0] * 3
    with Governor(store=store_url) as gov:
        health = gov.health.of("get")
    assert (health.calls, health.failures, health.mean_latency) == (300, 30, 1)


def test_a_restarted_governor_ranks_by_what_was_stored(store_url, clock):
    with Governor(store=store_url, clock=clock) as gov:
        for _ in range(5):
            gov.session().call("a", {}, Counter("Error: timed out"))
        before = gov.rank([("a", 1), ("b", 0.9)])
    with Governor(store=store_url, clock=clock) as gov, Governor(store=store_url, namespace="other") as other:
        assert gov.rank([("a", 1), ("b", 0.9)]) == before and before[0][0] == "b"
        assert other.health.summary().tools == 0
        gov.clear()
        assert gov.health.of("a").recent_errors[0].message == "Error: timed out"


def test_records_are_written_off_the_hot_path_and_reach_other_workers(store_url, monkeypatch, clock):
    monkeypatch.setattr(tracker, "INTERVAL", 0.01)
    with Governor(store=store_url, clock=clock) as ours, Governor(store=store_url, clock=clock) as theirs:
        store, writers = ours._engine.services.client.store, set()
        swap = store.swap
        monkeypatch.setattr(store, "swap", lambda *given: writers.add(threading.get_ident()) or swap(*given))
        assert theirs.rank({"a": 1}) == [("a", 1)]
        ours.session().call("a", {}, Counter("Error: boom"))
        eventually(lambda: theirs.rank({"a": 1})[0][1] < 1)
        assert writers and threading.get_ident() not in writers
        theirs.health.reset()
        eventually(lambda: ours.rank({"a": 1}) == [("a", 1)])


def test_a_write_whose_reply_was_lost_is_not_counted_twice(store_url, monkeypatch):
    with Governor(store=store_url) as gov:
        store = gov._engine.services.client.store
        swap = store.swap
        gov.health.record("a", "failure")
        with monkeypatch.context() as patch:
            patch.setattr(store, "swap", lambda *given: swap(*given) or 1 / 0)
            with pytest.raises(StoreError):
                gov.health.of("a")
            assert gov.rank({"a": 1})[0][1] < 1
        gov.health.record("a", "success")
        assert (gov.health.of("a").calls, gov.health.of("a").consecutive_failures) == (2, 0)


@pytest.mark.parametrize(("data", "kept"), [(b'{"format": 2}', True), (b"\xff", False)])
def test_a_newer_format_is_left_alone_and_damage_is_replaced(store_url, data, kept):
    with Governor(store=store_url) as gov:
        store = gov._engine.services.client.store
        store.swap("health", None, Record("token", data, 60), False)
        gov.health.record("a", "success")
        with pytest.raises(StoreError, match="newer") if kept else contextlib.nullcontext():
            assert gov.health.of("a").calls == 1
        assert (store.read("health").data == data) is kept
