"""What the governor does about any store that fails."""

import asyncio
import functools
import subprocess
import sys
import threading

import pytest

from governor_core import Governor, NearMatch, Replay, StoreError
from governor_core.inbound import Pipeline
from governor_core.stores import MemoryStore
from governor_core.stores.client import circuit_breaker, client, outbox
from governor_core.transcript import Message
from tests.support.doubles import Counter, eventually
from tests.support.models import Model, ask
from tests.support.workers import ORDER, TOOLS


class Flaky(MemoryStore):
    shared = True

    def __init__(self):
        super().__init__()
        self.failing, self.asked_in = (), []

        for name in EVERYTHING:
            setattr(self, name, functools.partial(self._ask, name, getattr(self, name)))

    def _ask(self, name, method, *arguments):
        self.asked_in.append(threading.get_ident())
        if name in self.failing:
            raise ConnectionError("redis://me:hunter2@db")
        return method(*arguments)


EVERYTHING = (
    "lookup",
    "save",
    "begin",
    "end",
    "read",
    "swap",
    "records",
    "sizes",
    "clear",
    "sweep",
    "keys",
    "drop",
)


@pytest.fixture
def store():
    return Flaky()


@pytest.fixture
def gov(store):
    with Governor(TOOLS, store=store) as gov:
        yield gov
        store.failing = ()


@pytest.mark.parametrize("failing", [*((name,) for name in EVERYTHING), EVERYTHING], ids="+".join)
def test_no_failure_fails_a_read_or_a_write_or_leaves_it_stale(gov, store, failing, caplog):
    session = gov.session()
    session.call("get", ORDER, Counter("old"))
    store.failing = failing
    assert session.call("cancel", ORDER, Counter("ok")).value == "ok"
    assert session.call("get", ORDER, Counter("new")).value == "new"
    gov.invalidate("order:8")
    gov.clear()
    assert gov.stats().calls == 3 and "hunter2" not in caplog.text


@pytest.mark.parametrize("name", ["get", "cancel", "refund"])
def test_a_call_waits_for_a_failing_store_once(gov, store, name):
    store.failing = EVERYTHING
    store.asked_in.clear()
    gov.session().call(name, ORDER, Counter())
    assert store.asked_in.count(threading.get_ident()) == 1


def test_after_three_failures_the_store_is_left_alone_and_its_failing_is_told_once(gov, store, monkeypatch):
    monkeypatch.setattr(circuit_breaker, "COOL_DOWN", 1000)
    gov.subscribe((events := []).append)
    store.failing = EVERYTHING
    store.asked_in.clear()
    reasons = {gov.session().call("get", ORDER, Counter()).reason for _ in range(10)}
    assert reasons == {"the store is failing"} and len(store.asked_in) == 3
    assert [each.reason for each in events if each.kind == "store"] == [
        "the store is failing: the store raised ConnectionError"
    ]


def test_no_hit_is_served_until_an_invalidation_is_recorded_which_needs_no_further_call(gov, store):
    session, other_process = gov.session(), Governor(TOOLS, store=store).session()
    for order in (7, 8):
        session.call("get", {"order": order}, Counter("old"))
    store.failing = ("end",)
    gov.invalidate("order:7")
    assert session.call("get", {"order": 8}, Counter()).status == "executed"
    store.failing = ()
    eventually(lambda: other_process.call("get", ORDER, Counter("new")).value == "new")
    eventually(lambda: session.call("get", {"order": 8}, Counter()).value == "old")


def test_unrecorded_invalidations_are_bounded_and_none_is_lost(gov, store, monkeypatch):
    monkeypatch.setattr(outbox, "_MAX_PENDING", 10)
    session = gov.session()
    session.call("get", ORDER, Counter("old"))
    store.failing = EVERYTHING
    for order in range(7, 100):
        gov.invalidate(f"order:{order}")
    assert len(gov._engine.services.client._outbox.pending) <= 11
    store.failing = ()
    eventually(lambda: session.call("get", ORDER, Counter("new")).status == "cached")
    assert session.call("get", ORDER, Counter()).value == "new"


def test_closing_makes_a_last_try(store, monkeypatch):
    monkeypatch.setattr(circuit_breaker, "COOL_DOWN", 1000)
    with Governor(TOOLS, store=store) as gov:
        gov.session().call("get", ORDER, Counter("old"))
        store.failing = EVERYTHING
        for _ in range(3):
            gov.invalidate("order:7")
        store.failing = ()
    assert Governor(TOOLS, store=store).session().call("get", ORDER, Counter("new")).value == "new"


def test_a_once_only_write_that_cannot_be_recorded_is_refused_and_settling_says_so(gov, store):
    store.failing = EVERYTHING
    outcome = gov.session().call("refund", ORDER, tool := Counter())
    assert (outcome.status, tool.runs) == ("refused", 0) and "cannot be recorded" in outcome.reason
    with pytest.raises(StoreError):
        gov.unsettled()


def test_a_once_only_result_that_could_not_be_recorded_is_recorded_later(gov, store):
    def refund(order):
        store.failing = EVERYTHING
        return "paid"

    session = gov.session()
    assert session.call("refund", ORDER, refund).value == "paid"
    store.failing = ()
    eventually(lambda: session.call("refund", ORDER, Counter()).status == "already_done")
    assert session.call("refund", ORDER, Counter()).value == "paid"


async def test_an_async_caller_never_asks_a_shared_store_on_its_loop(gov, store):
    session = gov.session()
    for name in ("get", "get", "cancel", "refund", "refund"):
        await session.acall(name, ORDER, Counter())
    await asyncio.gather(gov.ainvalidate("order"), gov.aclear(), gov.astats(), gov.aunsettled())
    await gov.aclose()
    assert store.asked_in and threading.get_ident() not in store.asked_in


def test_others_hear_of_a_write_whose_start_could_not_be_recorded_before_it_returns(gov, store, monkeypatch):
    monkeypatch.setattr(client, "_SPARE", 20)
    monkeypatch.setattr(outbox.Outbox, "_wake", lambda self: None)
    other_process = Governor(TOOLS, store=store).session()
    other_process.call("get", ORDER, Counter("old"))
    store.failing = ("begin",)
    gov.session().call("cancel", ORDER, Counter())
    assert other_process.call("get", ORDER, Counter("new")).value == "new"


def test_async_calls_work_after_the_main_thread_has_returned(tmp_path):
    program = f"""
import asyncio, threading
from governor_core import Governor, Read

async def tool():
    return "fine"

def serve():
    threading.main_thread().join()
    print([str(asyncio.run(session.acall("get", {{}}, tool)).status) for _ in range(2)])

session = Governor({{"get": Read()}}, store="sqlite:///{tmp_path}/a.db?timeout=20").session()
threading.Thread(target=serve).start()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "['executed', 'cached']\n", done.stderr


@pytest.mark.parametrize("failing", [*((name,) for name in EVERYTHING), EVERYTHING], ids="+".join)
def test_no_failure_fails_a_model_step_or_brings_back_a_forgotten_answer(store, failing):
    near, model = NearMatch(lambda texts: [[1]]), Model()
    with Governor(store=store, replay=Replay(near=near)) as gov:
        ask(gov, model, "q")
        store.failing = failing
        gov.answers.forget(user="alice")
        assert ask(gov, model, "q").text == "answer 2"
        store.failing = ()
        assert ask(gov, model, "q").text != "answer 1"


def test_a_model_step_waits_for_a_failing_store_once_however_many_stages_it_has(store, monkeypatch):
    with Governor(store=store, replay=Replay(), inbound=Pipeline.default()) as gov:
        asked = Counter(StoreError("down"))
        monkeypatch.setattr(gov._engine.services.client._breaker, "through", lambda *given: asked())
        assert ask(gov, Model(), "a", Message("assistant", "b"), "q").text == "answer 1" and asked.runs == 1
