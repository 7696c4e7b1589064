"""Retries, timeouts and breakers."""

import asyncio
import contextlib
import threading
import types
from email.utils import formatdate

import pytest

from governor_core import Breaker, NotApplied, Poll, Read, Retry, ToolTimeout, Write, idempotency_key
from governor_core.execution import retry
from tests.support.doubles import PATIENCE, Counter, eventually, in_thread

pytestmark = pytest.mark.every_store

DOWN = ConnectionError("down")
memory_only = pytest.mark.memory_only


@pytest.fixture(autouse=True)
def waits(monkeypatch, clock):
    """The waits between tries, which move the clock instead of sleeping."""
    waits = []

    async def pause(runtime, seconds):
        waits.append(seconds)
        clock.advance(seconds)

    monkeypatch.setattr(retry, "pause", pause)
    return waits


def busy(**headers):
    error = RuntimeError("busy")
    error.response = types.SimpleNamespace(status_code=429, headers=headers)
    return error


def attempt(session, name, tool, **args):
    """The outcome, or the tool's exception."""
    try:
        return session.call(name, args, tool)
    except Exception as error:
        return error


@pytest.mark.parametrize("is_async", [False, True])
async def test_a_transient_failure_is_retried_and_the_result_stored(make, waits, is_async):
    gov, events, tool = make({"get": Read(retry=Retry())}), [], Counter(DOWN, "Error: HTTP 503", "ok")
    gov.subscribe(events.append)
    session = gov.session()
    outcome = await session.acall("get", {}, tool) if is_async else session.call("get", {}, tool)
    assert outcome.value == "ok" and session.call("get", {}, tool).status == "cached"
    assert [(event.kind, event.retries) for event in events] == [("miss", 2), ("hit", 0)]
    assert waits[0] <= 0.5 and waits[1] <= 1 and waits[0] != waits[1]
    assert (gov.health.of("get").failures, gov.health.of("get").successes) == (2, 1)


@memory_only
@pytest.mark.parametrize(
    ("declared", "error", "runs"),
    [
        (Read(retry=Retry(attempts=4)), DOWN, 4),
        (Poll(retry=Retry()), DOWN, 3),
        (Write(retry=Retry(), idempotent=True), DOWN, 3),
        (Read(), DOWN, 1),
        (Write(), DOWN, 1),
        (Read(retry=Retry()), ZeroDivisionError(), 1),
        (Read(retry=Retry()), FileNotFoundError(), 1),
        (Read(retry=Retry()), StopIteration(), 1),
        (Read(retry=Retry(within=10)), busy(**{"Retry-After": "11"}), 1),
        (Read(retry=Retry(attempts=99, backoff=0, within=10)), busy(**{"Retry-After": "4"}), 3),
    ],
)
def test_what_is_retried_and_that_the_last_error_comes_unchanged(make, declared, error, runs):
    tool = Counter(error)
    assert attempt(make({"tool": declared}).session(), "tool", tool) is error and tool.runs == runs


def test_a_write_that_is_not_idempotent_cannot_be_given_a_retry():
    with pytest.raises(ValueError, match="idempotent=True"):
        Write(retry=Retry())


@memory_only
def test_retry_after_is_the_least_wait(make, waits, clock):
    dated = busy(**{"retry-after": formatdate(clock.now + 7, usegmt=True)})
    tool = Counter(
        dated,
        busy(**{"Retry-After": "3"}),
        busy(**{"retry-after-ms": "250"}),
        busy(**{"Retry-After": "soon"}),
        "ok",
    )
    make({"get": Read(retry=Retry(attempts=5, backoff=0))}).session().call("get", {}, tool)
    assert waits == [7, 3, 0.25, 0]


@memory_only
async def test_a_cancellation_is_not_retried(make):
    gov, tool = make({"get": Read(retry=Retry())}), Counter(asyncio.CancelledError())

    async def cancelled():
        return tool()

    with pytest.raises(asyncio.CancelledError):
        await gov.session().acall("get", {}, cancelled)
    assert tool.runs == 1 and gov.health.summary().calls == 0


@memory_only
def test_a_read_that_made_a_write_is_not_retried(make):
    session, paid = make({"outer": Read(retry=Retry()), "middle": Read()}).session(), Counter()

    def outer():
        session.call("middle", {}, lambda: session.call("pay", {}, paid).value)
        raise DOWN

    assert attempt(session, "outer", outer) is DOWN and paid.runs == 1


def test_a_failed_try_of_a_write_may_still_land_after_a_later_one_succeeds(make, clock):
    gov = make({"get": Read(resources="a"), "set": Write(resources="a", idempotent=True, retry=Retry())})
    session = gov.session()
    assert session.call("set", {}, Counter(DOWN, "ok")).value == "ok"
    assert "may still land" in session.call("get", {}, Counter()).reason
    clock.advance(61)  # not 60: the wait was random, and Redis rounds the time at which a grace ends
    assert [session.call("get", {}, Counter()).status for _ in range(2)] == ["executed", "cached"]


def test_the_tries_of_a_once_only_write_are_one_attempt(make):
    session = make({"pay": Write(once_within=600, idempotent=True, retry=Retry())}).session(user="alice")
    keys, tool = [], Counter(DOWN, NotApplied())
    assert isinstance(attempt(session, "pay", lambda: keys.append(idempotency_key()) or tool()), NotApplied)
    assert len(keys) == 2 and len(set(keys)) == 1
    assert "outcome unknown" in session.call("pay", {}, tool).reason


@pytest.mark.parametrize("is_async", [False, True])
async def test_a_write_that_timed_out_holds_its_resources_until_it_really_ends(make, gate, clock, is_async):
    gov = make({"get": Read(resources="a"), "pay": Write(resources="a", once_within=10, timeout=0.05)})
    session, slow = gov.session(user="alice"), gate.before("paid")
    with pytest.raises(ToolTimeout, match="may still take effect"):
        await session.acall("pay", {}, slow) if is_async else session.call("pay", {}, slow)
    gate.reached()
    clock.advance(30)
    assert "may still land" in session.call("get", {}, Counter()).reason
    assert [each.state for each in gov.unsettled()] == ["running"]
    gate.open()
    await asyncio.to_thread(eventually, lambda: [each.state for each in gov.unsettled()] == ["unknown"])
    assert session.call("pay", {}, Counter()).status == "refused"
    eventually(lambda: clock.advance(60) or session.call("get", {}, Counter()).reason == "no stored result")


@memory_only
async def test_an_async_tool_is_cancelled_at_its_timeout_and_tried_again(make):
    gov, cancelled = make({"get": Read(timeout=0.5, retry=Retry())}), []

    async def tool():
        try:
            return "ok" if cancelled else await asyncio.Event().wait()
        except asyncio.CancelledError:
            cancelled.append(True)
            raise

    assert (await gov.session().acall("get", {}, tool)).value == "ok"
    assert "timed out after 0.5" in gov.health.of("get").recent_errors[0].message


@memory_only
def test_a_call_within_its_timeout_keeps_its_session_and_its_error(make):
    gov = make({"get": Read(timeout=PATIENCE)})
    session = gov.session(user="alice")
    assert session.call("get", {}, lambda: gov.session().user).value == "alice"
    assert attempt(session, "get", Counter(DOWN), other=1) is DOWN


@pytest.fixture
def guarded(make):
    breaker = Breaker(failures=3, cooldown=30, equivalents=["search", "backup", "spare", "broken"])
    return make(
        {"*": Read(breaker=breaker, share="everyone"), "pay": Write(once_within=600, breaker=breaker)}
    )


def trip(gov, name):
    for _ in range(3):
        assert attempt(gov.session(), name, Counter(DOWN)) is DOWN


def test_a_breaker_opens_refuses_at_once_and_lets_one_probe_through(guarded, clock, gate):
    session, tool, changes = guarded.session(), Counter(), []
    guarded.subscribe(lambda event: event.kind == "breaker" and changes.append(event.reason))
    session.call("search", {"q": "cached"}, tool)
    trip(guarded, "spare"), trip(guarded, "search")
    for _ in range(9):
        guarded.health.record("broken", "failure")
    clock.advance(10)
    refusal = session.call("search", {}, tool)
    assert (refusal.status, tool.runs, guarded.health.of("search").calls) == ("refused", 1, 4)
    assert "again in 20 seconds" in refusal.notice and refusal.notice.endswith("are healthy: backup.")
    assert session.call("search", {"q": "cached"}, tool).status == "cached"
    clock.advance(20)
    assert attempt(session, "search", Counter(DOWN)) is DOWN
    assert "again in 30 seconds" in session.call("search", {}, tool).notice
    clock.advance(30)
    probe = in_thread(session.call, "search", {"q": "probe"}, gate.before("ok"))
    gate.reached()
    assert session.call("search", {}, tool).status == "refused"
    gate.open()
    assert probe.result(PATIENCE).value == "ok" and session.call("search", {}, tool).status == "executed"
    assert [reason.split()[0] for reason in changes] == ["open", "open", "open", "closed,"]


@memory_only
def test_only_transport_failures_in_a_row_open_it(guarded):
    for result in (
        *["Error: not found"] * 5,
        *[ZeroDivisionError()] * 5,
        DOWN,
        DOWN,
        "Error: not found",
        DOWN,
        DOWN,
    ):
        attempt(guarded.session(), "search", Counter(result))
    assert guarded.session().call("search", {}, Counter()).status == "executed"


@memory_only
def test_a_probe_that_never_reached_the_tool_leaves_room_for_another(guarded, clock):
    trip(guarded, "search")
    clock.advance(30)
    assert isinstance(attempt(guarded.session(), "search", lambda needs: "ok"), TypeError)
    with contextlib.suppress(KeyboardInterrupt):
        guarded.session().call("search", {}, Counter(KeyboardInterrupt()))
    assert attempt(guarded.session(), "search", Counter(DOWN)) is DOWN
    assert guarded.session().call("search", {}, Counter()).status == "refused"


def test_a_refused_once_only_write_leaves_no_claim(guarded):
    session = guarded.session(user="alice")
    session.call("pay", {"order": 1}, Counter())
    trip(guarded, "pay")
    assert session.call("pay", {"order": 1}, Counter()).status == "already_done"
    assert session.call("pay", {"order": 2}, Counter()).reason == "its breaker is open"
    guarded.health.reset("pay")
    assert session.call("pay", {"order": 2}, Counter()).status == "executed"


@memory_only
def test_switched_off_a_call_runs_once_whatever_its_breaker_says(make):
    gov, tool = make({"get": Read(retry=Retry(), breaker=Breaker(failures=1))}), Counter(DOWN)
    attempt(gov.session(), "get", tool)
    with gov.disabled():
        assert attempt(gov.session(), "get", tool) is DOWN and tool.runs == 4


@memory_only
def test_a_try_that_timed_out_makes_no_write_beside_its_retry(make, gate):
    session = make({"get": Read(timeout=0.5, retry=Retry())}).session()
    sent, tries, statuses = Counter(), Counter(), []

    def get():
        if tries() == 1:
            gate.hold()
        statuses.append(session.call("send", {}, sent).status)

    session.call("get", {}, get)
    gate.open()
    eventually(lambda: len(statuses) == tries.runs)
    assert sent.runs == 1 and statuses.count("refused") == tries.runs - 1


@memory_only
async def test_timed_calls_do_not_queue_for_the_event_loops_threads(make):
    session, all_running = make({"get": Read(timeout=PATIENCE)}).session(), threading.Barrier(40)
    calls = [session.acall("get", {"n": n}, lambda n: all_running.wait(PATIENCE)) for n in range(40)]
    assert len(await asyncio.gather(*calls)) == 40


@memory_only
async def test_a_timed_sync_call_on_an_event_loop_waits_for_no_task(make):
    session, started = make({"outer": Read(timeout=PATIENCE), "inner": Read()}).session(), asyncio.Event()

    async def stuck():
        started.set()
        await asyncio.Event().wait()

    task = asyncio.create_task(session.acall("inner", {}, stuck))
    await started.wait()
    assert session.call("outer", {}, lambda: session.call("inner", {}, Counter()).value).value == 1
    task.cancel()
