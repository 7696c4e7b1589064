"""The promises across real processes, some of which are killed."""

import contextlib
import os
import threading

import pytest

from governor_core import Governor, Replay, Write
from governor_core.cache.lease import Leases
from governor_core.stores.client import operations
from tests.support import workers
from tests.support.doubles import PATIENCE, Counter, eventually, in_thread
from tests.support.models import Model, ask
from tests.support.workers import CONTEXT, ORDER, TOOLS, worker

pytestmark = pytest.mark.parametrize("store_url", ["sqlite", "redis"], indirect=True)


@pytest.fixture
def gov(store_url):
    with Governor(TOOLS, store=store_url) as gov:
        yield gov


@pytest.fixture
def alice(gov):
    return gov.session(user="alice")


@contextlib.contextmanager
def in_mid_call(store_url, name):
    """A worker that is inside the tool. Gives its process, and a function that lets it finish."""
    reports, release = CONTEXT.Queue(), CONTEXT.Queue()

    def finish():
        release.put(None)
        return reports.get(timeout=PATIENCE)

    with worker(workers.held_call, store_url, name, reports, release) as process:
        assert reports.get(timeout=PATIENCE) == "running"
        yield process, finish


@pytest.fixture
def waiting(monkeypatch):
    """Is set once a call here waits for another process."""
    event, wait = threading.Event(), Leases._wait
    monkeypatch.setattr(Leases, "_wait", lambda *arguments: event.set() or wait(*arguments))
    return event


@pytest.mark.parametrize("name", ["get", "refund"])
def test_four_processes_on_a_cold_store_run_a_call_once(store_url, name):
    reports, release, start = CONTEXT.Queue(), CONTEXT.Queue(), CONTEXT.Barrier(4)
    with contextlib.ExitStack() as stack:
        for _ in range(4):
            stack.enter_context(worker(workers.held_call, store_url, name, reports, release, start))
        assert reports.get(timeout=PATIENCE) == "running"
        release.put(None)
        outcomes = [reports.get(timeout=PATIENCE) for _ in range(4)]
    assert "running" not in outcomes
    assert [status for status, _ in outcomes].count("executed") == 1 and len(
        {value for _, value in outcomes}
    ) == 1


def test_a_read_joins_one_in_another_process(store_url, alice, waiting):
    with in_mid_call(store_url, "get") as (leader, finish):
        follower = in_thread(alice.call, "get", ORDER, Counter())
        assert waiting.wait(PATIENCE)
        finish()
        assert (follower.result().status, follower.result().value) == ("joined", leader.pid)


def test_a_killed_leader_is_replaced_within_five_seconds(store_url, alice, waiting):
    with in_mid_call(store_url, "get") as (leader, _):
        follower = in_thread(alice.call, "get", ORDER, Counter("mine"))
        assert waiting.wait(PATIENCE)
        leader.kill()
        assert follower.result(timeout=5).value == "mine"


def test_a_write_that_lands_during_another_process_read(store_url, alice):
    with in_mid_call(store_url, "get") as (_, finish):
        alice.call("cancel", ORDER, Counter())
        assert alice.call("get", ORDER, Counter("Error: not stored")).status == "executed"
        finish()
    assert alice.call("get", ORDER, Counter("new")).value == "new"


def test_a_write_in_another_process_is_held_and_then_invalidates(store_url, alice):
    tool = Counter()
    alice.call("get", ORDER, tool)
    with in_mid_call(store_url, "cancel") as (_, finish):
        assert [alice.call("get", ORDER, tool).value for _ in range(2)] == [2, 3]
        finish()
    assert [alice.call("get", ORDER, tool).value for _ in range(2)] == [4, 4]


def test_a_once_only_write_killed_in_mid_call_is_not_repeated_and_stays_uncached(
    store_url, gov, alice, clock
):
    with in_mid_call(store_url, "refund") as (process, _):
        process.kill()
    repeat = alice.call("refund", ORDER, tool := Counter())
    assert (repeat.status, tool.runs) == ("refused", 0) and "outcome unknown" in repeat.reason
    assert [each.state for each in gov.unsettled()] == ["unknown"]
    assert [alice.call("get", ORDER, tool).status for _ in range(2)] == ["executed"] * 2
    gov.settle(repeat.attempt_id, applied=False)
    assert alice.call("refund", ORDER, tool).status == "executed"


def test_a_worker_that_outlives_its_lease_still_has_the_only_effect(store_url, gov, alice):
    with in_mid_call(store_url, "refund") as (process, finish):
        with workers.frozen(process):
            eventually(lambda: gov.unsettled()[0].state == "unknown")
            assert gov.unsettled()[0].may_still_land
            assert alice.call("refund", ORDER, Counter()).status == "refused"
        finish()
    repeat = alice.call("refund", ORDER, Counter())
    assert (repeat.status, repeat.value) == ("already_done", process.pid)


def test_heartbeats_keep_a_long_write_alive_past_its_lease(store_url, gate, monkeypatch):
    beats, heartbeat = threading.Semaphore(0), operations.LeasedRecord.before_renewal
    monkeypatch.setattr(
        operations.LeasedRecord, "before_renewal", lambda *arguments: heartbeat(*arguments) or beats.release()
    )
    with Governor(TOOLS, store=store_url, grace=0) as gov:
        session = gov.session()
        write = in_thread(session.call, "refund", ORDER, gate.before("paid"))
        assert all(beats.acquire(timeout=PATIENCE) for _ in range(4))
        assert gov.unsettled()[0].state == "running"
        assert "is running" in session.call("get", ORDER, Counter()).reason
        gate.open()
        write.result()


def test_a_workers_clock_orders_nothing(store_url, clock):
    ahead, behind = (
        Governor(TOOLS, store=store_url, clock=lambda skew=skew: clock() + skew) for skew in (900, -900)
    )
    with ahead, behind:
        ahead.session().call("get", ORDER, Counter("old"))
        behind.session().call("cancel", ORDER, Counter())
        assert ahead.session().call("get", ORDER, Counter("new")).value == "new"


def test_a_new_process_reads_a_class_that_its_tool_says_it_returns(store_url, alice):
    stored, reports = alice.call("get", ORDER, workers.get_invoice).value, CONTEXT.Queue()
    with worker(workers.read_invoice, store_url, reports):
        assert reports.get(timeout=PATIENCE) == ("cached", repr(stored))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_governor_made_before_a_fork_serves_both_processes(alice):
    alice.call("get", ORDER, Counter("old"))
    if (child := os.fork()) == 0:
        try:
            fine = alice.call("get", ORDER, Counter()).value == "old"
            alice.call("cancel", ORDER, Counter())
            os._exit(0 if fine else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
    assert alice.call("get", ORDER, Counter("new")).value == "new"


def test_a_silent_attempt_with_a_short_window_is_kept_for_the_grace(store_url, gate):
    with Governor({"refund": Write(once_within=0.01)}, store=store_url) as gov:
        write = in_thread(gov.session().call, "refund", ORDER, gate.before("paid"))
        gate.reached()
        (record,) = gov._engine.services.client.store.records("once:").values()
        gate.open()
        write.result()
    assert record.seconds > 60 - PATIENCE


def test_equal_questions_in_two_processes_share_one_model_call(store_url, waiting):
    reports, release, model = CONTEXT.Queue(), CONTEXT.Queue(), Model()
    with (
        worker(workers.held_step, store_url, reports, release),
        Governor(store=store_url, replay=Replay()) as gov,
    ):
        assert reports.get(timeout=PATIENCE) == "running"
        follower = in_thread(ask, gov, model, "q")
        assert waiting.wait(PATIENCE)
        release.put(None)
        assert follower.result(PATIENCE).text == ask(gov, model, "q").text == "from the worker"
        assert model.calls == 0 and gov.stats().replay.joins == 1


def test_eight_loads_in_four_processes_under_a_cap_of_three_admit_three(store_url):
    reports, start = CONTEXT.Queue(), CONTEXT.Barrier(4)
    with contextlib.ExitStack() as stack:
        for _ in range(4):
            stack.enter_context(worker(workers.load_twice, store_url, reports, start))
        statuses = [reports.get(timeout=PATIENCE) for _ in range(8)]
    assert sorted(statuses) == ["executed"] * 3 + ["refused"] * 5
