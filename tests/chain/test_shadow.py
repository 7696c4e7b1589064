import threading

import pytest

from governor_core import (
    Breaker,
    ContextBudget,
    Governor,
    GovernorWarning,
    Read,
    Replay,
    Retry,
    Write,
    idempotency_key,
)
from governor_core.adapter import Binding, Tool
from governor_core.inbound import Pipeline
from governor_core.stores import MemoryStore
from governor_core.transcript import Answer, Message, ModelRequest, ToolOffer, ToolUse
from tests.support.doubles import PATIENCE, Counter, in_thread

pytestmark = pytest.mark.every_store


def test_every_call_runs_and_each_would_be_hit_is_judged(make):
    gov, events, get = make({"get": Read()}, shadow=True), [], Counter("a", "a", "b", KeyError())
    gov.subscribe(events.append, values=True)
    session = gov.session()
    outcomes = [session.call("get", {}, get) for _ in range(3)]
    with pytest.raises(KeyError):
        session.call("get", {}, get)
    assert [(each.status, each.value) for each in outcomes] == [("executed", value) for value in "aab"]
    assert [(each.kind, each.wrong) for each in events] == [
        ("miss", None),
        ("hit", False),
        *[("hit", True)] * 2,
    ]
    assert all(each.shadow for each in events) and events[2].result == "b"
    assert gov.stats().tools["get"].staleness == 2 / 3 and gov.health.of("get").successes == 3


def test_a_loop_runs_on_with_no_notice_and_the_stop_is_judged(make):
    gov, get = make({"get": Read()}, shadow=True), Counter(*"aaaaaab")
    session = gov.session()
    session.new_turn()
    assert [session.call("get", {}, get).notice for _ in range(7)] == [None] * 7
    stats = gov.stats()
    assert (get.runs, session.stopped, stats.loops_stopped, stats.stopped, stats.wrongly_stopped) == (
        7,
        False,
        1,
        2,
        1,
    )


def test_a_repeated_write_runs_and_invalidates(make):
    gov = make({"get": Read(), "pay": Write(once_within=60, confirm=True)}, shadow=True)
    session, keys = gov.session(), []
    for _ in range(2):
        session.call("pay", {}, lambda: keys.append(idempotency_key()))
        session.call("get", {}, Counter())
    assert len(keys) == 2 and (gov.stats().already_done, gov.stats().hits) == (1, 0)


def test_equal_calls_do_not_wait_for_each_other(make):
    session, barrier = make({"get": Read()}, shadow=True).session(), threading.Barrier(2, timeout=PATIENCE)
    calls = [in_thread(session.call, "get", {}, barrier.wait) for _ in range(2)]
    assert sorted(each.result().value for each in calls) == [0, 1]


def test_nothing_is_retried_refused_or_screened(make):
    declared = {"get": Read(retry=Retry(), breaker=Breaker(failures=1))}
    session = make(declared, shadow=True, inbound=Pipeline.default(), context=ContextBudget()).session()
    get = Counter("Error: 503 timed out")
    assert [session.call("get", {}, get).status for _ in range(3)] == ["executed"] * get.runs
    assert session.admit("password=hunter2222").text == "password=hunter2222"


def test_what_it_stored_is_never_served_and_its_writes_reach_live_workers(make):
    declared, store, get = {"get": Read(share="user")}, MemoryStore(), Counter()
    shadow, live = (make(declared, store=store, shadow=each).session(user="alice") for each in (True, False))
    assert [each.call("get", {}, get).value for each in (shadow, live, live)] == [1, 2, 2]
    shadow.call("write", {}, Counter())
    assert live.call("get", {}, get).value == 3


def test_the_model_is_asked_and_a_would_be_replay_is_judged(make):
    gov, said = make(replay=Replay(), shadow=True), iter("aab")
    session, request = gov.session(user="alice"), ModelRequest({"model": "m"}, [Message("user", "Hi")])
    answers = [session.step(request, lambda request: next(said)) for _ in range(3)]
    assert [(each.text, each.replayed) for each in answers] == [(text, False) for text in "aab"]
    assert (gov.stats().replay.checked, gov.stats().replay.stale) == (2, 1)


def test_a_question_that_was_not_screened_is_not_kept(make):
    def kept(**options):
        gov = make(replay=Replay(), shadow=True, **options)
        request = ModelRequest({"model": "m"}, [Message("user", "My password is hunter2")])
        gov.session(user="alice").step(request, lambda request: "Noted.")
        return len(gov.answers.export())

    assert (kept(inbound=Pipeline.default()), kept(namespace="other")) == (0, 1)


TRIED = {"new": Read(), "old": Read(), "pay": Write(once_within=600)}


@pytest.mark.parametrize("shadow", ["new", ["ne*"], ["new", "p*"]])
def test_a_named_read_is_tried_while_the_others_are_served_and_protected(make, shadow):
    gov, events = make(TRIED, shadow=shadow), []
    gov.subscribe(events.append)
    session, tools = gov.session(user="ann"), {"new": Counter("a", "b"), "old": Counter(), "pay": Counter()}
    statuses = [session.call(name, {}, tool).status for name, tool in tools.items() for _ in "12"]
    assert statuses == ["executed", "executed", "executed", "cached", "executed", "already_done"]
    assert [(each.tool, each.kind, each.wrong) for each in events if each.shadow] == [
        ("new", "miss", None),
        ("new", "hit", True),
    ]
    assert "new" not in gov._engine.services.events.counters.to_share()


def test_what_a_read_on_trial_stored_is_never_served_even_through_another_read(make):
    gov, get = make(TRIED, shadow="new"), Counter()
    session = gov.session("chat")
    outer = [session.call("old", {}, lambda: session.call("new", {}, get).value).value for _ in "12"]
    assert outer == [1, 2] and make(TRIED).session("chat").call("new", {}, get).value == 3


def test_a_read_on_trial_waits_for_no_other(make, gate):
    session = make(TRIED, shadow="new").session()
    first = in_thread(session.call, "new", {}, gate.before("first"))
    gate.reached()
    assert session.call("new", {}, Counter("second")).value == "second"
    gate.open()
    first.result()


@pytest.mark.memory_only
def test_a_once_only_write_is_tried_by_its_exact_name_and_a_loop_is_still_stopped(make):
    gov, pay, get = make(TRIED, shadow=["pay", "new"]), Counter(), Counter("same")
    session = gov.session(user="ann")
    assert [session.call("pay", {}, pay).value for _ in "12"] == [1, 2] and gov.stats().already_done == 1
    session.new_turn()
    assert [session.call("new", {}, get).status for _ in range(7)][-1] == "stopped"


@pytest.mark.memory_only
def test_no_step_that_calls_a_read_on_trial_is_replayed(make):
    def replayed(tool):
        gov, asked = make(TRIED, shadow="new", replay=Replay()), []
        request = ModelRequest({"model": "m"}, [Message("user", "Go")], [ToolOffer(tool)])
        for _ in "12":
            gov.session(user="ann").step(
                request, lambda _: asked.append(1) or Answer(calls=[ToolUse(tool, {})])
            )
        return len(asked) == 1

    assert replayed("old") and not replayed("new")


@pytest.mark.memory_only
def test_named_tools_come_from_a_policy_file_and_a_mistake_is_named(tmp_path):
    (policy := tmp_path / "policy.toml").write_text(
        'shadow = ["get_*", "fnid"]\n[tools.get_a]\neffect = "read"'
    )
    with Governor.from_file(policy) as gov:
        assert [gov.session("chat").call("get_a", {}, lambda: 1).status for _ in "12"] == ["executed"] * 2
        with pytest.warns(GovernorWarning, match="'fnid', which matches no tool. Did you mean 'find'"):
            Binding(gov).register([Tool("get_a"), Tool("find")])
    with pytest.raises(TypeError, match="shadow must be True, False, or names"):
        Governor(shadow=1)
