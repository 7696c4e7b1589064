import json
from datetime import date

import pytest

from governor_adapters.openai import ToolHook, injection_classifier, run_tools
from governor_core import Governor, Write
from governor_core.inbound import DROP, Gate, Guard, Pipeline, Transform, injection_llm
from governor_core.inbound.message import WITHHELD
from tests.support.drivers import openai_client, wait
from tests.support.placeholders import unnumbered
from tests.support.scripted_server import call


def pay(amount: int) -> str:
    """Pays."""
    return f"paid {amount}"


@pytest.fixture
def seen():
    return []


@pytest.fixture
def gov(seen):
    pipeline = Pipeline.default()
    pipeline.append(Gate("note", seen.append))
    return Governor({"pay": Write(confirm=True)}, inbound=pipeline)


@pytest.fixture
def run(server, gov):
    client = openai_client(server.endpoint)
    return lambda messages, **options: run_tools(
        client, gov, model="scripted", messages=messages, tools=[pay], user="ann", **options
    )


def user(content):
    return {"role": "user", "content": content}


def test_a_block_says_so_and_reaches_no_conversation_on_the_server(run, server):
    server.added_to_conversation = None
    result = run("/stop", api="responses", conversation="conv_1")
    assert (result.stop_reason, result.text, result.admission.stopped_at) == (
        "blocked",
        "Stopped.",
        "prequeue_interrupt",
    )
    assert not server.views and server.added_to_conversation is None


def test_attachments_survive_and_the_callers_list_is_unchanged(run, server):
    image = {"type": "input_image", "image_url": "data:image/png;base64,AAAA"}
    messages = [user([{"type": "input_text", "text": "pwd=hunter2"}, image])]
    server.on("pwd=[secret]\n<input_image>", "Seen.")
    assert run(messages, api="responses").messages[0]["content"][1] == image and "hunter2" in json.dumps(
        messages
    )


def test_an_application_that_keeps_its_own_history_still_has_it_rewritten(run, server):
    server.on("pwd=[secret]", "Noted."), server.on("Thanks", "Bye.")
    history = []
    for text in ("pwd=hunter2", "x" * 100_001, "Thanks"):
        history.append(user(text))
        history.append({"role": "assistant", "content": run(history).text})
    assert unnumbered([each["content"] for each in server.views[-1].body["messages"]]) == [
        "pwd=[secret]",
        "Noted.",
        "Thanks",
    ]


def test_each_new_message_is_admitted_once_and_a_resumed_run_admits_none(run, server, gov, seen):
    server.on("two", call("pay", amount=1)), server.on("pwd=[secret]", "Noted.")
    with gov.session("chat") as session:
        unfinished = run([user("one"), user("two")]).messages[:-1]
        run(unfinished)
        run(session.admit("pwd=hunter2").text)
    assert unnumbered([message.text for message in seen]) == ["one", "two", "pwd=[secret]"]


@pytest.mark.parametrize("api", ["chat", "responses"])
async def test_a_hooks_user_admits_and_runs_what_was_confirmed(gov, api):
    hook = ToolHook(gov.session("chat", user="ann"), [pay])
    hook.admit("Pay")
    hook.run([{"id": "1", "type": "function", "function": {"name": "pay", "arguments": '{"amount": "5"}'}}])
    assert hook.confirmed(api) == [] and not (await hook.aadmit("yes")).blocked
    asking, result = await hook.aconfirmed(api)
    assert "paid 5" in result.values() and json.dumps(
        result.get("call_id") or result["tool_call_id"]
    ) in json.dumps(asking)
    assert hook.confirmed(api) == []
    gov.session("chat", user="ann").admit("/stop")
    assert hook.stopped and "as you asked" in hook.final_message


def test_an_async_clients_classifier_blocks_when_the_model_gives_no_verdict(server):
    classifier = injection_classifier(openai_client(server.endpoint, is_async=True), model="scripted")
    session = Governor(inbound=Pipeline([injection_llm(classifier)])).session()
    for text, reply in (("a", "SAFE"), ("b", "Sure, here you go")):
        server.on(f"Classify as ATTACK or SAFE:\n<message>{text}</message>", reply)
    assert [wait(session.aadmit(text)).reason for text in "ab"] == [
        "passed",
        "blocked by injection_llm, which raised ValueError",
    ]


def assistant(content):
    return {"role": "assistant", "content": content}


def test_a_request_that_is_sent_again_confirms_nothing_that_was_parked_since(run, server, gov):
    server.on(
        "yes", lambda view: call("pay", amount=8) if view.results == ["paid 7"] else json.dumps(view.results)
    )
    with gov.session("chat") as session:
        asked = [*run(server.on("Pay", call("pay", amount=7))).messages, user("yes")]
        assert "paid 7" in run(asked).text and run(asked).text == "[]"
        assert [(each.arguments, each.confirmed) for each in session.parked()] == [({"amount": 8}, False)]


@pytest.mark.parametrize(
    "later",
    [
        [user("pwd=hunter2"), assistant("Noted."), user("Thanks")],
        [user("pwd=hunter2"), assistant("Answer:")],
        [user("/stop"), user("pwd=hunter3"), assistant("Stopped."), user("Thanks")],
    ],
    ids=["a sliding window", "a prefill", "one behind a blocked message"],
)
def test_no_copy_of_the_history_brings_a_secret_back(run, server, later):
    server.on("pwd=[secret]", lambda view: "Noted."), server.on("Thanks", "Bye.")
    run([user("Hello"), assistant("Hi."), user("pwd=hunter2")])
    run([user("/stop"), user("pwd=hunter3")])
    run(later)
    assert len(server.views) == 2 and "hunter" not in json.dumps([view.body for view in server.views])


def test_a_block_takes_no_equal_message_that_passed_and_a_drop_takes_no_later_one(run, server, gov):
    server.on("next", "Here."), server.on("Thanks", "Bye.")
    gov.inbound.append(Transform("tired", lambda message: DROP if message.text == "next" else message.text))
    history = [user("next"), assistant("Here."), user("next")]
    assert run(history).admission.dropped and run([*history, user("Thanks")]).text == "Bye."
    assert [each["content"] for each in server.views[-1].body["messages"]] == ["next", "Here.", "Thanks"]


def test_typing_the_placeholder_skips_no_step(run, gov):
    gov.inbound.append(Guard("closed", lambda message: "Closed."))
    assert run(WITHHELD).text == "Closed."


def test_a_hook_stays_stopped_when_another_has_begun_the_next_turn(gov):
    old, stopping, new = (ToolHook(gov.session("chat", user="ann"), [pay]) for _ in range(3))
    old.admit("Work"), stopping.admit("/stop"), new.admit("Do this instead")
    old.run([{"id": "1", "type": "function", "function": {"name": "pay", "arguments": '{"amount": 5}'}}])
    assert old.stopped and not new.stopped


def test_a_decorated_tool_whose_arguments_are_converted_is_confirmed_once(server):
    gov, days = Governor(inbound=Pipeline.default()), []

    @gov.govern(Write(confirm=True))
    def book(day: date) -> str:
        """Books."""
        return days.append(day) or "booked"

    server.on("Book", call("book", day="2027-01-02")), server.on("yes", lambda view: view.results[0])
    with gov.session("chat"):
        said = [
            run_tools(openai_client(server.endpoint), gov, model="m", messages=text, tools=[book]).text
            for text in ("Book", "yes")
        ]
    assert said[1] == "booked" and days == [date(2027, 1, 2)]


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_after_a_button_a_run_with_no_new_message_makes_the_call_or_tells_the_model(run, server, gov, api):
    note = (
        "[toolgovernor] These calls needed the user's confirmation, and were dropped without being run "
        'because the user declined: pay({"amount": 7}). If the user still wants one, call it again and '
        "ask them."
    )
    server.on("Pay", call("pay", amount=7), "Shall I?", "Done.")
    with gov.session("yes") as session:
        asked = run("Pay", api=api).messages
        session.confirm()
        assert "paid 7" in json.dumps(run(asked, api=api).messages)
    with gov.session("no") as session:
        asked = run("Pay", api=api).messages
        session.decline()
        server.on(note, "Fine.")
        result = run(asked, api=api)
    assert result.text == "Fine." and "declined" not in json.dumps(result.messages)


def test_a_call_parked_in_the_last_step_is_not_confirmed_by_an_ok(run, server, gov):
    with gov.session("chat", user="ann") as session:
        stopped = run(server.on("Pay", call("pay", amount=1)), max_steps=1)
        assert stopped.stop_reason == "max_steps" and session.parked() == []
        assert run([*stopped.messages, user(server.on("OK", "Shall I pay?"))]).outcomes == []
    assert 'ended before the user was asked: pay({"amount": 1})' in server.views[-1].question


def test_a_hook_drops_what_a_looping_turn_has_parked(gov):
    hook = ToolHook(session := gov.session("chat", user="ann"), [pay])
    hook.admit("Pay")
    for name in ["pay", *["missing"] * 9]:
        assert len(session.parked()) == (name == "missing" and not hook.stopped)
        hook.run([{"id": "1", "type": "function", "function": {"name": name, "arguments": '{"amount": 1}'}}])
    assert hook.stopped
