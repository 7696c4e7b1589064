"""A governor that is dropped without `close()` sends what it had to, and gives back its threads and files."""

import asyncio
import contextlib
import gc
import os
import threading

import pytest

from governor_core import Governor, Read, SpendLimit, StoreError, Write
from governor_core.engine import dropped
from governor_core.stores import SQLiteStore
from governor_core.stores.client import outbox
from tests.support.doubles import Counter, eventually
from tests.support.redis_server import free_port

TOOLS = {"get": Read(resources="order"), "set": Write(resources="order"), "pay": Write(once_within=60)}


@pytest.fixture
def is_given_back():
    """Says whether the threads and files that the test opened are gone. The collector is off meanwhile."""
    threads, files = set(threading.enumerate()), len(os.listdir("/dev/fd"))
    gc.disable()
    yield lambda: set(threading.enumerate()) <= threads and len(os.listdir("/dev/fd")) <= files
    gc.enable()


def use(gov):
    session = gov.session("chat", user="ann")
    session.call("set", {}, Counter())
    session.call("get", {}, Counter())
    asyncio.run(session.acall("set", {}, Counter()))


@pytest.mark.every_store
def test_it_gives_back_threads_and_files_with_no_collector(store_url, tmp_path, is_given_back):
    limit = SpendLimit(model_calls=9, per="everyone")
    for _ in range(3):
        use(Governor(TOOLS, store=store_url, verify=1, recording=tmp_path / "trace.jsonl", limits=limit))
    eventually(is_given_back)


def test_it_gives_back_threads_while_redis_is_down(is_given_back, monkeypatch, caplog):
    monkeypatch.setattr(outbox, "_LAST_TRIES", 0.1)
    use(Governor(TOOLS, store=f"redis://127.0.0.1:{free_port()}"))
    eventually(lambda: gc.collect() >= 0 and is_given_back())
    assert "unrecorded changes" in caplog.text


class FlakyStore(SQLiteStore):
    is_down = False

    def end(self, *arguments):
        return self._unless_down(super().end, arguments)

    def swap(self, *arguments):
        return self._unless_down(super().swap, arguments)

    def _unless_down(self, method, arguments):
        if self.is_down:
            raise StoreError("it is down")
        return method(*arguments)


def test_it_sends_an_invalidation_and_an_ending_when_the_store_is_back(tmp_path, monkeypatch):
    monkeypatch.setattr(outbox, "_LAST_TRIES", 60)
    abandoned, abandon = threading.Event(), outbox.Outbox.abandon
    monkeypatch.setattr(outbox.Outbox, "abandon", lambda *given: (abandon(*given), abandoned.set()))
    store, get = FlakyStore(tmp_path / "governor.db"), Counter()
    with Governor(TOOLS, store=f"sqlite:///{store.path}") as other, contextlib.closing(store):
        session = other.session("chat", user="ann")
        session.call("get", {}, get)
        gov = Governor(TOOLS, store=store)
        gov.session("chat", user="ann").call("pay", {}, lambda: setattr(store, "is_down", True))
        gov.invalidate("order")
        gc.collect()
        abandoned.clear()
        del gov
        eventually(lambda: gc.collect() >= 0 and abandoned.is_set())
        store.is_down = False
        eventually(lambda: not other.unsettled())
        assert session.call("pay", {}, Counter()).status == "already_done"
        assert session.call("get", {}, get).value == 2


def test_a_session_keeps_it_open(tmp_path):
    session = Governor(TOOLS, store=f"sqlite:///{tmp_path}/governor.db").session()
    assert [session.call("get", {}, Counter()).status for _ in "12"] == ["executed", "cached"]


def test_governors_in_cycles_do_not_pile_up(tmp_path, monkeypatch):
    monkeypatch.setattr(dropped, "OPEN", dropped.OpenGovernors())
    monkeypatch.setattr(dropped, "_MAX_UNCOLLECTED", 3)
    thresholds = gc.get_threshold()
    gc.set_threshold(0)
    try:
        for _ in range(6):
            gov = Governor(store=f"sqlite:///{tmp_path}/governor.db")
            gov.subscribe(lambda event, gov=gov: None)
    finally:
        gc.set_threshold(*thresholds)
    assert len(dropped.OPEN.engines) < 6
