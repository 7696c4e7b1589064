"""Promises 16 and 17, through the framework-neutral door."""

import asyncio
import re

import pytest

from governor_core import Poll, Read, Replay, Write
from governor_core.transcript import Answer, Attachment, Message, OutputFormat, ToolOffer
from tests.support.doubles import PATIENCE, Counter, in_thread
from tests.support.models import TOOLS, Model, ask, calls, request, result, use

pytestmark = pytest.mark.every_store

DECLARED = {
    "get_order": Read(resources="order:{order_id}", share="user"),
    "cancel_order": Write(resources="order:{order_id}"),
    "job_status": Poll(),
    "editor": lambda args: Read() if args["command"] == "view" else Write(),
}
NUMBER = OutputFormat({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]})
HELLO = [Message("user", "hello"), Message("assistant", "hi")]
memory_only = pytest.mark.memory_only


@pytest.fixture
def governor(make):
    return lambda **options: make(DECLARED, replay=Replay(**options))


@pytest.fixture
def gov(governor):
    return governor()


@pytest.fixture
def model():
    return Model()


def test_a_repeat_is_replayed_marked_free_and_credited(gov, model, clock):
    events = []
    gov.subscribe(events.append)
    first = ask(gov, lambda request: clock.advance(2) or model(request), "Where is my order?")
    again = ask(gov, model, "Where is my order?")
    assert (first.replayed, again.replayed, again.text, model.calls) == (False, True, "answer 1", 1)
    assert (again.input_tokens, again.output_tokens) == (0, 0)
    assert [(event.kind, event.tool, event.input_tokens_saved) for event in events] == [
        ("miss", None, 0),
        ("hit", None, 10),
    ]
    stats = gov.stats()
    assert (stats.replay.size, stats.replay.tokens_saved, stats.replay.time_saved) == (1, 13, 2)
    assert stats.replay.hit_rate == 0.5 and (stats.calls, stats.size, stats.tools) == (0, 0, {})


def test_a_replay_is_not_stored_again_and_so_expires(governor, model, clock):
    gov = governor(ttl=60)
    for _ in range(2):
        ask(gov, model, "q")
        clock.advance(30)
    assert ask(gov, model, "q").reason == "expired" and model.calls == 2


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"model": {"model": "other"}}, "model changed"),
        ({"model": {"model": "m", "tool_choice": "none"}}, "tool_choice changed"),
        ({"tools": TOOLS[:1]}, "tools changed"),
        ({"tools": [ToolOffer("get_order", "Now described."), TOOLS[1]]}, "tools changed"),
        ({"output": NUMBER}, "output schema changed"),
        ({"messages": [Message("system", "Be brief."), Message("user", "q")]}, "system prompt changed"),
        ({"messages": [*HELLO, Message("user", "q")]}, "history changed"),
        (
            {"messages": [Message("user", "q", name="carol")], "tools": []},
            "tools and sender or state changed",
        ),
        ({"user": "bob"}, "no stored answer for this user"),
        ({"user": None}, "no stored answer for this session, which has no user to share with"),
    ],
)
def test_any_other_part_misses_and_says_which(gov, change, reason):
    model = Model('{"n": 1}')
    ask(gov, model, "q")
    assert ask(gov, model, "q", **change).reason == reason and model.calls == 2
    assert gov.stats().replay.miss_reasons[reason] >= 1


@memory_only
def test_yes_replays_only_its_own_conversation(gov, model):
    for offer in ("Cancel it?", "Ship it?", "Cancel it?"):
        ask(gov, model, "help", Message("assistant", offer), "yes")
    assert model.calls == 2


@memory_only
def test_ids_reasoning_of_earlier_turns_and_incidental_settings_are_not_keyed(gov, model):
    for name in "ab":
        thought = Message("assistant", [Attachment("reasoning", native=name)])
        history = ["earlier", thought, calls(use(id=name)), result("open", name), Message("assistant", "ok")]
        ask(gov, model, *history, "q")
        ask(gov, model, "r", model={"model": "m", "metadata": name})
    assert model.calls == 2


@memory_only
def test_results_are_keyed_by_the_calls_that_they_answer(gov, model):
    both = calls(use(id="a", order_id="7"), use(id="b", order_id="8"))
    ask(gov, model, "q", both, result("open", "a"), result("lost", "b"))
    assert ask(gov, model, "q", both, result("lost", "b"), result("open", "a")).replayed
    swapped = ask(gov, model, "q", both, result("open", "b"), result("lost", "a"))
    assert swapped.reason == "tool results changed"
    assert "matches no call" in ask(gov, model, "q", result("open", "a")).reason


def test_replayed_calls_are_copies_with_fresh_ids(gov):
    model = Model(Answer(calls=[use(order_id=["7"])]))
    answers = [ask(gov, model, "q") for _ in range(2)]
    answers[1].calls[0].arguments["order_id"].clear()
    answers.append(ask(gov, model, "q"))
    assert answers[2].calls == (use(order_id=["7"]),) and model.calls == 1
    assert len({answer.calls[0].id for answer in answers}) == 3


@memory_only
@pytest.mark.parametrize(
    ("options", "second", "hits"),
    [
        ({}, "  Cafe\u0301  now?\n", True),
        ({}, "café  now?", False),
        ({}, "Café now?", False),
        ({"case_sensitive": False}, "CAFÉ  NOW?", True),
        ({"fold_whitespace": True}, "Café \t\nnow?", True),
    ],
)
def test_which_questions_are_equal(governor, model, options, second, hits):
    gov = governor(**options)
    ask(gov, model, "Café  now?")
    assert ask(gov, model, second).replayed is hits


@memory_only
def test_a_mask_hides_a_timestamp_in_the_prompt_but_not_in_the_evidence(governor, model):
    gov = governor(mask=lambda text: re.sub(r"\d\d:\d\d", "", text))
    for now in ("10:00", "10:05"):
        ask(gov, model, Message("system", f"It is {now}."), f"[{now}] q", model={"instructions": now})
    assert model.calls == 1
    for due in ("10:00", "10:05"):
        assert not ask(gov, model, "q", calls(use()), result(f"due at {due}")).replayed


@memory_only
@pytest.mark.parametrize("mask", [lambda text: 1 / 0, lambda text: None])
def test_a_mask_that_fails_costs_only_the_replay(governor, model, mask):
    gov = governor(mask=mask)
    assert ["mask function failed" in ask(gov, model, "q").reason for _ in range(2)] == [True, True]


@pytest.mark.parametrize(("share", "calls"), [("session", 3), ("user", 2), ("everyone", 1)])
def test_share(governor, model, share, calls):
    gov = governor(share=share)
    for chat, user in [("1", "alice"), ("1", "alice"), ("2", "alice"), ("1", "bob")]:
        gov.session(chat, user=user).step(request("q"), model)
    assert model.calls == calls


def test_without_history_a_first_answer_serves_any_conversation(governor, model):
    gov = governor(history=False, share="everyone")
    ask(gov, model, "q")
    gov.invalidate("order:7")
    assert ask(gov, model, *HELLO, "q", user="bob").replayed


def test_an_answer_written_with_unkeyed_history_is_its_users_until_they_write(governor, model):
    gov = governor(history=False, share="everyone")
    ask(gov, model, *HELLO, "q")
    assert (
        ask(gov, model, "other", Message("assistant", "talk"), "q").replayed and ask(gov, model, "q").replayed
    )
    assert not ask(gov, model, *HELLO, "q", user="bob").replayed
    gov.session(user="alice").call("cancel_order", {"order_id": "7"}, Counter())
    assert ask(gov, model, *HELLO, "q").reason == "invalidated by cancel_order"


def test_without_history_no_answer_from_before_a_write_is_given_after_it(governor, model):
    gov = governor(history=False)
    ask(gov, model, "Is it cancelled?")
    emailed = ["Email me", calls(use("send_email")), result("sent"), Message("assistant", "Sent.")]
    assert not ask(gov, model, *emailed, "Is it cancelled?").replayed
    gov.session(user="alice").call("cancel_order", {"order_id": "7"}, Counter())
    assert ask(gov, model, *HELLO, "Is it cancelled?").reason == "invalidated by cancel_order"


@memory_only
@pytest.mark.parametrize("between", [[], [calls(use()), result("open")]])
def test_without_history_a_nudge_in_the_users_name_is_not_the_whole_question(governor, model, between):
    gov = governor(history=False)
    replayed = [ask(gov, model, *HELLO, question, *between, "Be brief.").replayed for question in "aba"]
    assert replayed == [False, False, True]


@memory_only
def test_results_that_name_their_tool_in_place_of_an_id_are_keyed(gov, model):
    replayed = [ask(gov, model, "q", calls(use(id="")), result(text, "get_order")).replayed for text in "aab"]
    assert replayed == [False, True, False]


@memory_only
@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (Answer(calls=[use("cancel_order")]), "not a read"),
        (Answer(calls=[use(), use("job_status")]), "not a read"),
        (Answer(calls=[use("undeclared")]), "not a read"),
        (Answer(calls=[use("editor", command="create")]), "not a read"),
        (Answer(calls=[use("editor", command="view")]), "not among those offered"),
        (Answer(" \n\u200b"), "empty"),
        (Answer("The order is", finish="truncated"), "truncated"),
        (Answer("No.", finish="refused"), "refused"),
        (Answer("Listen.", opaque=True), "more than text"),
        (Answer('Sure. <tool_call>{"name": "x"}</tool_call>'), "markup"),
        (Answer('<function=get_order>{"order_id": "7"}'), "markup"),
        (Answer('[TOOL_CALLS] [{"name": "x"}]'), "markup"),
        (Answer('```json\n{"name": "get_order", "arguments": {}}\n```'), "markup"),
        (Answer("Action: get_order\nAction Input: {}"), "markup"),
        (Answer('[get_order(order_id="7")]'), "markup"),
    ],
)
def test_answers_that_are_never_stored(gov, answer, why):
    model = Model(answer)
    assert [why in ask(gov, model, "q").reason for _ in range(2)] == [True, True]
    assert model.calls == 2 and gov.stats().replay.size == 0


@memory_only
@pytest.mark.parametrize(
    "text", ["I made a tool call.", '{"name": "Ann", "input": 1}', "Use <b>bold</b>.", "0"]
)
def test_ordinary_text_is_no_markup(gov, text):
    assert [ask(gov, Model(text), "q").replayed for _ in range(2)] == [False, True]


@memory_only
@pytest.mark.parametrize(
    ("asked", "why"),
    [
        (request(Message("user", ["q", Attachment("image", "data:,")])), "attachments"),
        (request("q", tools=[ToolOffer("web_search", local=False)]), "provider runs"),
        (request("q", model={"web_search_options": {}}), "provider runs"),
        (request("q", model={"previous_response_id": "r"}), "provider holds"),
        (request("q", model={"extra_body": {"conversation": "c"}}), "provider holds"),
        (request("q", model={"client": object()}), "setting client cannot be keyed"),
        (request("q", calls(use("cancel_order")), result("ok"), calls(use()), result("gone")), "not a read"),
        (request(Message("system", "Say something.")), "no question"),
    ],
)
def test_requests_that_are_never_replayed(gov, model, asked, why):
    for _ in range(2):
        assert why in gov.session(user="alice").step(asked, model).reason
    assert model.calls == 2 and sum(gov.stats().replay.bypass_reasons.values()) == 2


@memory_only
def test_a_write_that_a_summary_hides_still_rules_out_the_rest_of_its_turn(gov, model):
    ask(gov, model, "summary")
    session = gov.session(user="alice")
    session.new_turn()
    session.step(request("q"), Model(Answer(calls=[use("cancel_order")])))
    assert not session.step(request("summary"), model).replayed
    session.new_turn()
    assert session.step(request("summary"), model).replayed


def test_structured_output_is_checked_when_stored_and_when_replayed(gov):
    model = Model('{"n": "one"}', '{"n": 1}', '{"n": 2}')
    assert "fails the output schema" in ask(gov, model, "q", output=NUMBER).reason
    ask(gov, model, "q", output=NUMBER)
    assert ask(gov, model, "q", output=NUMBER).parsed == {"n": 1}
    stricter = OutputFormat(NUMBER.schema, lambda answer: {'{"n": 2}': "two"}[answer.text])
    assert "passed over: it fails the output schema" in ask(gov, model, "q", output=stricter).reason
    assert ask(gov, model, "q", output=stricter).parsed == "two" and model.calls == 3


@memory_only
def test_a_schema_is_never_fetched(gov, server):
    remote = OutputFormat({"$ref": f"{server.endpoint.base_url}/schema"})
    assert "fails the output schema" in ask(gov, Model("1"), "q", output=remote).reason


def test_a_stored_call_of_a_tool_that_is_now_a_write_is_not_replayed(make):
    effect = [Read()]
    gov, model = make({"get_order": lambda args: effect[0]}, replay=Replay()), Model(Answer(calls=[use()]))
    ask(gov, model, "q")
    effect[0] = Write()
    assert not ask(gov, model, "q").replayed


@pytest.mark.parametrize(
    ("answer", "model_calls"), [(Answer("hi"), 1), (Answer(calls=[use("cancel_order")]), 4)]
)
def test_equal_steps_at_one_moment_share_what_could_be_stored(gov, gate, followers, answer, model_calls):
    model = Model(lambda request: gate.hold() or answer)
    asking = [in_thread(ask, gov, model, "q")]
    gate.reached()
    asking += [in_thread(ask, gov, model, "q") for _ in range(3)]
    followers.expect(3)
    gate.open()
    assert [each.result(PATIENCE).text for each in asking] == [answer.text] * 4
    assert model.calls == model_calls and gov.stats().replay.joins == 4 - model_calls


def test_a_models_error_reaches_only_its_own_caller(gov, gate, followers, model):
    leader = in_thread(ask, gov, lambda request: gate.before(TimeoutError())(), "q")
    gate.reached()
    follower = in_thread(ask, gov, model, "q")
    followers.expect()
    gate.open()
    assert (
        isinstance(leader.exception(PATIENCE), TimeoutError) and follower.result(PATIENCE).text == "answer 1"
    )
    assert gov.stats().replay.bypass_reasons == {"the model's call raised": 1}


async def test_cancelling_one_caller_leaves_the_other_to_ask(gov, followers, model):
    started = asyncio.Event()

    async def stuck(request):
        started.set()
        await asyncio.Event().wait()

    leader = asyncio.create_task(gov.session(user="alice").astep(request("q"), stuck))
    await started.wait()
    follower = asyncio.create_task(gov.session(user="alice").astep(request("q"), model))
    await asyncio.to_thread(followers.expect)
    leader.cancel()
    assert (await follower).text == "answer 1"


@memory_only
def test_switched_off_nothing_is_replayed(gov, make, model):
    ask(gov, model, "q")
    with gov.disabled():
        assert not ask(gov, model, "q").replayed
    without = make(DECLARED)
    assert [ask(without, model, "q").replayed for _ in range(2)] == [False, False]


@memory_only
@pytest.mark.parametrize(
    ("attempt", "named"),
    [
        (lambda gov: Replay(ttl=True), "ttl"),
        (lambda gov: Replay(share="users"), "Did you mean 'user'"),
        (lambda gov: Replay(mask="time"), "mask"),
        (lambda gov: Replay(near=True), "NearMatch()"),
        (lambda gov: type(gov)(replay=True), "Replay(ttl=3600)"),
        (lambda gov: gov.session().step([{"role": "user"}], Model()), "ModelRequest"),
        (lambda gov: gov.session().step(request({"role": "user"}), Model()), "Message"),
        (lambda gov: gov.session().step(request(Message("human", "q")), Model()), "role"),
        (lambda gov: gov.session().step(request("q"), lambda request: None), "must return an Answer"),
    ],
)
def test_bad_input_is_named(gov, attempt, named):
    with pytest.raises((TypeError, ValueError), match=re.escape(named)):
        attempt(gov)
