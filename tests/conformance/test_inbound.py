"""The inbound pipeline, in every adapter that calls the model."""

import json

import pytest

from governor_core import Governor, Replay, Write
from governor_core.inbound import DROP, Gate, Guard, Pipeline, Profile, Transform, mcp_profile
from tests.conformance.conftest import DECLARATIONS
from tests.support.doubles import PATIENCE, in_thread
from tests.support.scripted_server import call, forever

pytestmark = pytest.mark.needs_step_door


@pytest.fixture
def gov(clock):
    declared = {**DECLARATIONS, "cancel_order": Write(resources="order:{order_id}", confirm=True)}
    with Governor(declared, clock=clock, inbound=Pipeline.default(), replay=Replay()) as gov:
        yield gov


def test_a_rewrite_is_what_the_model_and_the_replay_key_see_then_and_later(agent, server, gov):
    seen = []
    gov.inbound.append(Gate("count", seen.append))
    server.on("Order 7, password=[secret]", call("get_order", order_id="7")), server.on("Thanks", "Bye.")
    for chat in "ab":
        assert agent.ask(f"Order 7, password=hunter2{chat}", "alice", chat) == '["open"]'
    agent.ask("Thanks", "alice", "b")
    assert len(server.views) == 3 and len(seen) == 3
    sent = json.dumps(server.views[-1].body)
    assert "hunter2" not in sent and "password=[secret]" in sent


def test_a_block_is_the_final_answer_and_no_model_ever_sees_the_message(agent, server, backend, gov):
    question = server.on("Order 7", call("get_order", order_id="7"))
    agent.ask(question, "alice", "earlier")
    gov.inbound.append(Guard("closed", lambda message: "We are closed." if "Order" in message.text else None))
    gov.inbound.append(Transform("spam", lambda message: DROP if "spam" in message.text else message.text))
    assert [agent.ask(text, "alice") for text in (question, "spam")] == ["We are closed.", ""]
    assert (len(server.views), gov.stats().replay.hits, gov.stats().calls) == (2, 0, 1)
    assert agent.ask(server.on("Hello", "Hi."), "alice") == "Hi."
    sent = server.views[-1].body.get("messages") or server.views[-1].body["input"]
    assert [message["role"] for message in sent if message["role"] != "system"] == ["user"]


def test_a_confirmed_write_runs_once_with_its_parked_arguments(agent, server, backend):
    said = agent.ask(server.on("Cancel 7", call("cancel_order", order_id="7")), "alice")
    assert "needs the user's confirmation" in said and not backend.runs
    server.on(
        "yes", lambda view: json.dumps(view.results) if view.step != 1 else call("cancel_order", order_id="8")
    )
    assert agent.ask("yes", "bob") == "[]" and not backend.runs
    ran, parked = json.loads(agent.ask("yes", "alice"))
    assert ran == "ok" and "needs the user's confirmation" in parked
    agent.ask(server.on("No, wait", "Fine."), "alice"), agent.ask(server.on("yes", "To what?"), "alice")
    assert backend.orders == {"7": "cancelled"} and backend.runs["cancel_order"] == 1


def test_stop_ends_a_run_at_its_next_step_with_a_valid_transcript(agent, server, backend, gov):
    session = []
    gov.inbound.append(Gate("note", lambda message: session.append(message.session)))
    backend.during["job_status"] = lambda: in_thread(
        gov.session(session[0], user="alice").admit, "/stop"
    ).result(PATIENCE)
    said = agent.ask(server.on("Wait for it", forever(call("job_status", job="1"))), "alice")
    assert "as you asked" in said and len(server.views) == 1
    assert agent.ask(server.on("Hello", "Hi."), "alice") == "Hi."


def test_a_profile_decides_what_is_offered_and_what_runs(agent, server, backend, gov):
    gov.inbound.replace("mcp_profile", mcp_profile({"docs": Profile(tools="search_*", keywords="manual")}))
    said = agent.ask(server.on("The manual", call("get_order", order_id="7")), "alice")
    assert server.views[0].offered == ["search_docs"] and "not available" in said and not backend.runs
