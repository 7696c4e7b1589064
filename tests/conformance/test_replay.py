"""What a user must see of replay, in every adapter that calls the model."""

import json

import pytest

from governor_core import Governor, Replay
from tests.conformance.conftest import DECLARATIONS
from tests.support.doubles import PATIENCE, in_thread
from tests.support.scripted_server import Say, call

pytestmark = pytest.mark.needs_step_door


@pytest.fixture
def gov(clock):
    with Governor(DECLARATIONS, clock=clock, replay=Replay()) as gov:
        yield gov


def test_the_model_takes_over_only_where_the_evidence_differs(agent, server, backend, gov):
    question = server.on("Where is order 7?", call("get_order", order_id="7"))

    def ask(chat, user="alice"):
        return json.loads(agent.ask(question, user, chat)), len(server.views), backend.runs["get_order"]

    assert ask("first") == ask("again") == (["open"], 2, 1)
    assert gov.stats().replay.hits == 2
    gov.invalidate("order:7")
    assert ask("nothing changed") == (["open"], 2, 2)
    backend.orders["7"] = "shipped"
    gov.invalidate("order:7")
    assert ask("changed") == (["shipped"], 3, 3)
    assert ask("first", "bob") == (["shipped"], 5, 4)
    with gov.answers.regenerate():
        assert ask("regenerated") == (["shipped"], 7, 4)


def test_a_replayed_turn_leaves_the_history_that_a_live_one_would(agent, server, gov):
    first = server.on("first", Say("Looking.", [call("get_order", order_id="7")]), "It is open.")
    second, third = server.on("second", "Still open."), server.on("third", "Bye.")
    for chat in ("live", "replayed"):
        assert [agent.ask(question, "alice", chat) for question in (first, second)] == [
            "It is open.",
            "Still open.",
        ]
    assert len(server.views) == 3 and gov.stats().replay.tokens_saved == 3 * 13
    with gov.answers.regenerate():
        for chat in ("live", "replayed"):
            agent.ask(third, "alice", chat)
    live, replayed = (view.body.get("messages") or view.body["input"] for view in server.views[-2:])
    assert [each.get("role") for each in live] == [each.get("role") for each in replayed]
    assert "It is open." in json.dumps(replayed)


def test_a_turn_that_writes_is_decided_by_the_model_every_time(agent, server, backend):
    question = server.on("Cancel it", call("cancel_order", order_id="7"), call("get_order", order_id="7"))
    for chat in "ab":
        agent.ask(question, "alice", chat)
    assert len(server.views) == 6 and backend.runs["cancel_order"] == 2


def test_equal_questions_at_one_moment_share_a_model_call(agent, server, gate, followers):
    question = server.on("Hours?", lambda view: gate.hold() or "9 to 5")
    asking = [in_thread(agent.ask, question, "alice", "a")]
    gate.reached()
    asking.append(in_thread(agent.ask, question, "alice", "b"))
    followers.expect()
    gate.open()
    assert [each.result(PATIENCE) for each in asking] == ["9 to 5"] * 2 and len(server.views) == 1


def test_a_truncated_answer_and_leaked_markup_are_not_replayed(agent, server, gov):
    for question in (server.on("long", Say("It is", finish="length")), server.on("leak", "<tool_call>{}")):
        for chat in "ab":
            agent.ask(question, "alice", question + chat)
    assert len(server.views) == 4 and gov.stats().replay.size == 0
