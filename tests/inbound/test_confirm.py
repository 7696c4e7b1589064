"""`Write(confirm=True)`."""

import threading

import pytest

from governor_core import GovernorWarning, Replay, Write
from governor_core.inbound import Guard, Pipeline
from governor_core.transcript import ToolOffer
from tests.support.doubles import PATIENCE, Counter, in_thread
from tests.support.models import Model, request, use

pytestmark = pytest.mark.every_store

TEN = {"amount": 10, "note": "a"}
DECLARED = {"pay": Write(confirm=True, ignore="note")}


@pytest.fixture
def gov(make):
    return make(DECLARED, inbound=Pipeline.default(), replay=Replay())


@pytest.fixture
def other(make, gov, store_url):
    return gov if store_url == "memory://" else make(DECLARED, inbound=Pipeline.default())


@pytest.fixture
def pay():
    return Counter("paid")


@pytest.fixture
def ann(gov, pay):
    """A session with one call parked."""
    session = gov.session("chat", user="ann")
    outcome = session.call("pay", TEN, pay)
    assert outcome.status == "refused" and "ask them to answer yes or no" in outcome.notice
    return session


def test_a_yes_on_another_worker_runs_exactly_the_parked_arguments_once(ann, other, pay, gov):
    assert [(each.tool, each.arguments, each.confirmed) for each in ann.parked()] == [("pay", TEN, False)]
    there = other.session("chat", user="ann")
    admission = there.admit("Yes, please.")
    assert not admission.blocked and admission.diagnostics["two_phase_confirm"] == "confirmed"
    tries = [{**TEN, "amount": 11}, {**TEN, "note": "b"}, TEN, TEN]
    assert [there.call("pay", args, pay).status for args in tries] == [
        "refused",
        "refused",
        "executed",
        "refused",
    ]
    assert pay.runs == 1 and gov.stats().parked >= 1


def test_of_many_who_take_one_confirmation_one_runs(ann, gov, other, pay):
    ann.admit("yes")
    start = threading.Barrier(6)

    def call(worker):
        start.wait()
        return worker.session("chat", user="ann").call("pay", TEN, pay).status

    statuses = [each.result(PATIENCE) for each in [in_thread(call, worker) for worker in (gov, other) * 3]]
    assert statuses.count("executed") == pay.runs == 1


def test_the_governor_makes_the_call_in_the_models_place_once(ann, pay):
    model, asked = Model(), request("yes", tools=[ToolOffer("pay")])
    assert ann.step(asked, model).text == "answer 1"
    ann.admit("yes")
    assert ann.step(request("yes"), model).text == "answer 2"  # an agent without the tool
    assert ann.step(asked, model).calls == [use("pay", **TEN)] and not ann.step(asked, model).calls


@pytest.mark.parametrize(
    "who",
    [{"user": "bob"}, {"user": None}, {"user": "ann", "sender": "bob"}, {"id": "another", "user": "ann"}],
)
def test_no_one_else_confirms_or_cancels_it(ann, other, pay, who):
    stranger = other.session(**{"id": "chat", **who})
    stranger.admit("yes")
    assert [each.call("pay", TEN, pay).status for each in (stranger, ann)] == ["refused"] * 2
    stranger.admit("no"), ann.admit("yes")
    assert (
        stranger.call("pay", TEN, pay).status == "refused" and ann.call("pay", TEN, pay).status == "executed"
    )


@pytest.mark.parametrize(
    "text", ["no", "yes?", "yes, but make it 20", "/stop", "x" * 100_001], ids=lambda text: text[:20]
)
def test_any_other_message_cancels_it(ann, pay, text):
    assert ann.admit(text).blocked == (text[0] in "/x")
    ann.admit("yes")
    assert ann.call("pay", TEN, pay).status == "refused"


def test_a_yes_that_is_taken_or_blocked_elsewhere_confirms_nothing(ann, gov, pay):
    ann.put_question("Subscribe?")
    assert ann.admit("yes").stopped_at == "human_gate" and ann.call("pay", TEN, pay).status == "refused"
    gov.inbound.append(Guard("closed", lambda message: "We are closed."))
    assert ann.admit("yes").blocked and ann.call("pay", TEN, pay).status == "refused"


def test_it_expires_and_an_unused_yes_ends_with_the_next_message(ann, pay, clock):
    clock.advance(600)
    ann.admit("yes")
    assert ann.call("pay", TEN, pay).status == "refused"
    ann.admit("yes"), ann.admit("What else?")
    assert ann.call("pay", TEN, pay).status == "refused"


def test_neither_a_model_nor_a_tool_can_confirm(ann, pay):
    ann.call("delegate", {}, lambda: ann.admit("yes").text)
    ann.step(request("q"), Model("yes"))
    assert ann.call("pay", TEN, pay).status == "refused"


def test_a_corrected_call_replaces_the_first(ann, pay):
    assert "It replaces" in ann.call("pay", {"amount": 20}, pay).notice
    ann.admit("yes")
    assert [ann.call("pay", args, pay).status for args in (TEN, {"amount": 20})] == ["refused", "executed"]


def test_a_subagents_call_is_confirmed_in_the_users_conversation(gov, pay):
    session = gov.session("chat", user="ann")

    def delegate():
        return gov.session().call("pay", TEN, pay).status

    assert session.call("delegate", {}, delegate).value == "refused"
    session.admit("yes")
    assert session.call("delegate", {}, delegate).value == "executed"


@pytest.mark.memory_only
def test_what_cannot_be_confirmed_is_refused(make, gov, pay):
    assert "cannot wait" in gov.session().call("pay", {"to": object()}, pay).reason
    with pytest.warns(GovernorWarning, match="nothing can confirm it"):
        assert make(DECLARED).session().call("pay", TEN, pay).status == "refused"


def test_a_bystander_who_speaks_through_the_same_session_object_does_not_become_the_owner(gov, pay):
    room = gov.session("room")
    room.admit("Pay", sender="ann")
    in_thread(room.admit, "lol", sender="bob").result(PATIENCE)
    room.call("pay", TEN, pay)
    for who, status in (
        ({"sender": "bob"}, "refused"),
        ({"sender": "ann", "is_bot": True}, "refused"),
        ({"sender": "ann"}, "executed"),
    ):
        room.admit("yes", **who)
        assert room.call("pay", TEN, pay).status == status
