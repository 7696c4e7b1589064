import asyncio
import threading

import pytest

from governor_core import Governor, GovernorWarning, NoResult, NotApplied, Read, Write, idempotency_key
from tests.support.doubles import Counter, eventually, in_thread

pytestmark = pytest.mark.every_store

ARGS = {"order": 7}


@pytest.fixture
def gov(make):
    return make({"refund": Write(resources="order:{order}", once_within=600, ignore="note"), "get": Read()})


@pytest.fixture
def alice(gov):
    return gov.session("chat", user="alice")


def fail(session, error=None):
    with pytest.raises(Exception) as raised:
        session.call("refund", ARGS, Counter(error or TimeoutError()))
    return raised.value


def test_a_repeat_gets_the_first_result_until_the_window_after_its_end_has_passed(gov, alice, clock):
    def slow(**arguments):
        clock.advance(1000)
        return {"refunded": (7, 20)}

    first, tool = alice.call("refund", ARGS, slow), Counter()
    clock.advance(599)
    repeat = gov.session("another", user="alice").call("refund", {**ARGS, "note": "again"}, tool)
    assert (repeat.status, repeat.value, repeat.attempt_id) == ("already_done", first.value, first.attempt_id)
    assert "already done" in repeat.notice and first.notice is None and tool.runs == 0
    clock.advance(1)
    assert alice.call("refund", ARGS, tool).status == "executed"
    assert gov.stats().already_done == 1 and gov.unsettled() == []


def test_an_attempt_may_still_land_while_it_runs_and_for_the_grace_after_it_fails(gov, alice, clock):
    def may_still_land(**arguments):
        return [attempt.may_still_land for attempt in gov.unsettled()]

    assert alice.call("refund", {"order": 8}, may_still_land).value == [True]
    fail(alice)
    clock.advance(59)
    assert may_still_land() == [True]
    clock.advance(2)
    assert may_still_land() == [False]


def test_other_arguments_users_and_anonymous_sessions_are_other_writes(gov):
    calls = [
        ("a", "alice", 7),
        ("a", "alice", 8),
        ("a", "bob", 7),
        ("a", None, 7),
        ("b", None, 7),
        ("b", None, 7),
    ]
    statuses = [
        gov.session(id, user=user).call("refund", {"order": n}, Counter()).status for id, user, n in calls
    ]
    assert statuses == ["executed"] * 5 + ["already_done"]


def test_it_survives_clearing_and_still_invalidates(gov, alice):
    reads = Counter()
    alice.call("get", {}, reads)
    alice.call("refund", ARGS, Counter())
    assert alice.call("get", {}, reads).value == 2
    gov.clear()
    gov.invalidate("*", tool="refund")
    assert alice.call("refund", ARGS, Counter()).status == "already_done"


@pytest.mark.parametrize("result", [TimeoutError(), "Error: the gateway timed out"])
def test_after_a_failure_the_outcome_is_unknown_until_the_window_has_passed(gov, alice, clock, result):
    if isinstance(result, Exception):
        assert fail(alice, result) is result
    else:
        alice.call("refund", ARGS, Counter(result))
    repeat = alice.call("refund", ARGS, tool := Counter())
    assert (repeat.status, tool.runs) == ("refused", 0) and "outcome is unknown" in repeat.notice
    with pytest.raises(NoResult, match="outcome unknown"):
        _ = repeat.value
    (attempt,) = gov.unsettled()
    assert (attempt.id, attempt.state, attempt.tool, attempt.user) == (
        repeat.attempt_id,
        "unknown",
        "refund",
        "alice",
    )
    clock.advance(600)
    assert gov.unsettled() == [] and alice.call("refund", ARGS, tool).status == "executed"


def test_settled_as_not_applied_it_runs_again_and_the_old_id_settles_nothing_new(gov, alice):
    fail(alice)
    (first,) = gov.unsettled()
    gov.settle(first.id, applied=False)
    fail(alice)
    with pytest.raises(LookupError, match="no attempt"):
        gov.settle(first.id, applied=False)
    assert alice.call("refund", ARGS, Counter()).status == "refused"


@pytest.mark.parametrize("result", [{}, {"result": "refund 99"}])
async def test_settled_as_applied_it_is_already_done(gov, alice, result):
    fail(alice)
    (attempt,) = await gov.aunsettled()
    await gov.asettle(attempt.id, applied=True, **result)
    gov.settle(attempt.id, applied=True)
    repeat = await alice.acall("refund", ARGS, Counter())
    assert repeat.status == "already_done" and repeat.has_value is bool(result)
    assert not result or repeat.value == "refund 99"
    with pytest.raises(ValueError, match="known to have taken effect"):
        gov.settle(attempt.id, applied=False)


@pytest.mark.parametrize(
    ("not_applied", "result", "released"),
    [
        ((), NotApplied("declined"), True),
        (ConnectionRefusedError, ConnectionRefusedError(), True),
        ((KeyError, ConnectionRefusedError), ConnectionResetError(), False),
        (lambda result: "declined" in str(result), ValueError("declined"), True),
        (lambda result: "declined" in str(result), "Error: declined", True),
        (lambda result: result.code == 402, TimeoutError(), False),
        ((), TypeError("f() missing 1 required argument"), False),
    ],
)
def test_the_claim_is_released_only_if_nothing_was_applied(make, not_applied, result, released):
    session = make({"refund": Write(once_within=600, not_applied=not_applied)}).session()
    if isinstance(result, Exception):
        fail(session, result)
    else:
        session.call("refund", ARGS, Counter(result))
    assert session.call("refund", ARGS, Counter()).status == ("executed" if released else "refused")


def test_a_success_keeps_its_claim_whatever_not_applied_would_say(make):
    refund = Write(once_within=600, not_applied=lambda error: not isinstance(error, TimeoutError))
    session, tool = make({"refund": refund}).session(), Counter("paid")
    assert [session.call("refund", ARGS, tool).status for _ in range(2)] == ["executed", "already_done"]


def test_the_claim_is_released_if_the_body_never_ran(alice):
    with pytest.raises(TypeError):
        alice.call("refund", ARGS, lambda order, amount: None)
    assert alice.call("refund", ARGS, Counter()).status == "executed"


def test_not_applied_from_a_write_that_it_made_does_not_speak_for_it(alice):
    def pay_then_notify(order):
        alice.call("notify", {}, Counter(NotApplied()))

    with pytest.raises(NotApplied):
        alice.call("refund", ARGS, pay_then_notify)
    assert alice.call("refund", ARGS, Counter()).status == "refused"


def test_equal_writes_at_once_take_effect_once(alice):
    tool, start = Counter(), threading.Barrier(8)

    def refund():
        start.wait()
        return alice.call("refund", ARGS, tool)

    outcomes = [each.result() for each in [in_thread(refund) for _ in range(8)]]
    assert sorted(each.status for each in outcomes) == ["already_done"] * 7 + ["executed"]
    assert {each.value for each in outcomes} == {1}


async def test_a_running_attempt_outlasts_any_window_and_a_cancelled_one_is_unknown(gov, alice, gate, clock):
    task = asyncio.create_task(alice.acall("refund", ARGS, gate.before("ok")))
    await asyncio.to_thread(gate.reached)
    task.cancel()
    await asyncio.wait([task])
    clock.advance(10_000)
    repeat = alice.call("refund", ARGS, Counter())
    assert (repeat.status, repeat.reason) == ("refused", "an equal call is still running")
    with pytest.raises(ValueError, match="still running"):
        gov.settle(repeat.attempt_id, applied=False)
    gate.open()
    eventually(lambda: [each.state for each in gov.unsettled()] == ["unknown"])


def test_what_cannot_be_keyed_is_refused_and_a_result_that_cannot_be_stored_is_still_done(alice):
    tool = Counter(object())
    assert alice.call("refund", {"order": object()}, tool).status == "refused" and tool.runs == 0
    alice.call("refund", ARGS, tool)
    repeat = alice.call("refund", ARGS, tool)
    assert (repeat.status, repeat.has_value, tool.runs) == ("already_done", False, 1)


def test_the_idempotency_key_is_the_same_on_every_try_and_only_then(gov, alice):
    seen = []

    def tool(order):
        seen.append(idempotency_key())
        raise TimeoutError if len(seen) > 1 else NotApplied

    for session, order in [(alice, 7), (alice, 7), (alice, 8), (gov.session(user="bob"), 7)]:
        with pytest.raises((TimeoutError, NotApplied)):
            session.call("refund", {"order": order}, tool)
    assert seen[0] == seen[1] and {each.idempotency_key for each in gov.unsettled()} == set(seen)
    assert len(set(seen)) == 3
    with pytest.raises(LookupError, match="only inside"):
        alice.call("get", {}, idempotency_key)


def test_a_decorated_write_under_another_layer_is_one_attempt(gov, alice):
    refund = gov.govern(tool := Counter("ok"), name="refund")
    assert alice.call("refund", ARGS, refund).status == "executed"
    with alice:
        assert refund(**ARGS) == "ok" and tool.runs == 1


@pytest.mark.memory_only
def test_the_memory_store_draws_one_warning_and_refuses_rather_than_evicts(make):
    with pytest.warns(GovernorWarning, match="recorded in memory") as caught:
        session = Governor({"refund": Write(once_within=600)}, store="memory://?max_bytes=3000").session()
        statuses = [session.call("refund", {"n": n}, Counter()).status for n in [*range(9), 0]]
    assert len(caught) == 1 and statuses[0] == "executed" and statuses[-2:] == ["refused", "already_done"]


@pytest.mark.memory_only
@pytest.mark.parametrize(
    "options",
    [
        {"once_within": True},
        {"once_within": 0},
        {"not_applied": "(declined"},
        {"not_applied": ".*"},
        {"not_applied": int},
        {"once_key": "order"},
        {"once_scope": "all"},
        {"undone_by": "cancel"},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises((TypeError, ValueError), match=rf"Write\({next(iter(options))}=\)"):
        Write(**options)


def test_settling_as_applied_drops_what_was_read_before_the_write_landed(make, clock):
    reads = Read(resources="order:{order}", share="everyone")
    gov = make({"refund": Write(resources="order:{order}", once_within=600), "get": reads})
    fail(gov.session(user="alice"))
    clock.advance(61)

    def statuses():
        return [gov.session().call("get", {"order": order}, Counter()).status for order in (7, 8)]

    assert statuses() + statuses() == ["executed", "executed", "cached", "cached"]
    gov.settle(gov.unsettled()[0].id, applied=True)
    assert statuses() == ["executed", "cached"]
