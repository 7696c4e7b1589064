"""`Write(confirm=True)`."""

import threading

import pytest

from governor_core import GovernorWarning, Replay, Write
from governor_core.errors import StoreError
from governor_core.inbound import Guard, Pipeline, two_phase_confirm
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


def shown(session, *texts):
    """The first message that the model is sent."""
    sent = []
    session.step(request(*texts), lambda asked: sent.append(asked.messages[0].text) or "ok")
    return sent[0]


def test_an_opening_yes_allows_exactly_that_call_once_and_only_in_its_turn(ann, other, pay):
    there = other.session("chat", user="ann")
    assert there.admit("Yes, please proceed.").diagnostics["two_phase_confirm"] == "confirmed"
    assert not ann.step(request("Yes, please proceed.", tools=[ToolOffer("pay")]), Model()).calls
    tries = ({**TEN, "amount": 11}, TEN, TEN)
    assert [there.call("pay", args, pay).status for args in tries] == ["refused", "executed", "refused"]
    there.admit("Yes, pay it"), there.admit("Yes, thank you")
    assert there.call("pay", TEN, pay).status == "refused" and pay.runs == 1


def test_a_button_confirms_once_on_any_worker_and_for_the_owner_alone(ann, other, pay):
    assert other.session("chat", user="bob").confirm() == other.session("chat", user="bob").decline() == []
    there = other.session("chat", user="ann")
    assert [(each.arguments, each.confirmed) for each in there.confirm()] == [(TEN, True)]
    assert there.confirm() == []
    assert [ann.call("pay", TEN, pay).status for _ in "12"] == ["executed", "refused"]


@pytest.mark.memory_only
class TestButtons:
    def test_a_stale_id_confirms_nothing(self, ann, pay):
        (old,) = ann.parked()
        ann.confirm(old.id), ann.call("pay", TEN, pay), ann.call("pay", TEN, pay)
        assert ann.confirm(old.id) == [] and ann.call("pay", TEN, pay).status == "refused" and pay.runs == 1

    async def test_ids_pick_the_calls(self, gov, pay):
        session = gov.session("chat", user="ann")
        for order in "789":
            await session.acall("pay", {"order_id": order}, pay)
        seven, eight, _ = await session.aparked()
        assert await session.adecline([eight.id]) == [eight] and len(await session.aconfirm(seven.id)) == 1
        made = session.step(request("Pay", tools=[ToolOffer("pay")]), Model()).calls
        assert made == [use("pay", order_id="7")]
        assert [(await session.acall("pay", {"order_id": each}, pay)).has_value for each in "789"] == [
            1,
            0,
            0,
        ]

    @pytest.mark.parametrize(
        ("texts", "status"),
        [(["(clicked Confirm)"], "executed"), (["Wait, don't"], "refused"), (["Hello", "Hello"], "refused")],
    )
    def test_it_outlasts_the_message_that_starts_its_turn_unless_that_objects(self, ann, pay, texts, status):
        ann.confirm()
        for text in texts:
            ann.admit(text)
        assert ann.call("pay", TEN, pay).status == status

    @pytest.mark.parametrize("text", ["Confirmed", "OK", "Yes, pay it, thanks"])
    def test_the_message_that_starts_its_turn_confirms_no_other_call(self, gov, pay, text):
        session = gov.session("chat", user="ann")
        for order in "78":
            session.call("pay", {"order_id": order}, pay)
        session.confirm(session.parked()[0].id)
        session.admit(text)
        assert [each.confirmed for each in session.parked()] == [True, False]
        assert [session.call("pay", {"order_id": each}, pay).status for each in "78"] == [
            "executed",
            "refused",
        ]
        session.admit("Yes")
        assert session.call("pay", {"order_id": "8"}, pay).status == "executed"

    def test_a_tool_cannot_press_one(self, ann):
        with pytest.raises(RuntimeError, match="inside a tool"):
            ann.call("delegate", {}, ann.confirm)

    def test_an_expired_call_is_not_confirmed(self, ann, pay, clock):
        clock.advance(601)
        assert ann.confirm() == [] and ann.call("pay", TEN, pay).status == "refused"

    def test_a_decline_that_the_store_missed_still_holds(self, ann, gov, pay, monkeypatch):
        def down(*arguments):
            raise OSError("down")

        with monkeypatch.context() as patch, pytest.raises(StoreError):
            patch.setattr(type(gov._engine.services.client.store), "swap", down)
            ann.decline()
        assert ann.confirm() == [] and ann.call("pay", TEN, pay).status == "refused"


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (lambda session, clock: session.admit("Yes, but use my other card"), "not a clear yes"),
        (lambda session, clock: session.decline(), "the user declined"),
        (lambda session, clock: (clock.advance(601), session.admit("yes")), "they expired"),
    ],
)
def test_the_model_is_told_of_a_dropped_call(ann, clock, answer, why):
    answer(ann, clock)
    told = shown(ann, "Hm")
    assert told.startswith("Hm\n\n") and why in told and 'pay({"amount": 10, "note": "a"})' in told
    assert ann.parked() == [] and shown(ann, "Hm", "And?") == told


@pytest.mark.memory_only
@pytest.mark.parametrize(("verdict", "status"), [(True, "executed"), (0.2, "refused"), ("yes", "refused")])
def test_a_classifier_judges_other_messages_while_a_call_waits(make, pay, verdict, status):
    asked = []
    step = two_phase_confirm(classifier=lambda text: asked.append(text) or verdict)
    session = make(DECLARED, inbound=Pipeline.default(step)).session("chat")
    session.admit("Pay"), session.call("pay", TEN, pay), session.admit("Make it so")
    assert session.call("pay", TEN, pay).status == status and asked == ["Make it so"]


@pytest.mark.memory_only
@pytest.mark.parametrize("options", [{"opening_yes": False}, {"yes": "I am sure"}])
def test_opening_yeses_can_be_turned_off(make, pay, options):
    session = make(DECLARED, inbound=Pipeline.default(two_phase_confirm(**options))).session("chat")
    session.call("pay", TEN, pay), session.admit("Yes, please proceed.")
    assert session.call("pay", TEN, pay).status == "refused"


def test_after_a_yes_an_earlier_steps_call_runs_only_if_the_model_asks_again(gov, pay):
    session = gov.session("chat", user="ann")
    for order in "789":  # the model may have meant 8 as a correction of 7
        assert "replaces" not in session.call("pay", {"order_id": order}, pay).notice
    session.admit("yes")
    assert session.step(request("yes", tools=[ToolOffer("pay")]), Model()).calls == [use("pay", order_id="9")]
    assert session.call("pay", {"order_id": "8"}, pay).status == "executed"
    session.admit("yes")
    assert session.call("pay", {"order_id": "7"}, pay).status == "refused"


def test_a_yes_confirms_nothing_if_the_model_failed_before_it_could_ask(ann, pay):
    def unavailable(request):
        raise ConnectionError

    with pytest.raises(ConnectionError):
        ann.step(request("Pay ten."), unavailable)
    ann.admit("OK")
    assert ann.call("pay", TEN, pay).status == "refused" and pay.runs == 0
