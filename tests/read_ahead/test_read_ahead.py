"""Read-ahead through `session.step`, with a model that follows a routine."""

import json
import tomllib

import pytest

from governor_core import (
    Governor,
    GovernorWarning,
    PolicyError,
    Poll,
    Price,
    Read,
    ReadAhead,
    Replay,
    SpendLimit,
    StoreError,
    Write,
    insight,
)
from governor_core.read_ahead import learner, places
from governor_core.read_ahead.rule_store import RECORD
from governor_core.stores.protocol import Record
from governor_core.transcript import Answer, Message, ModelRequest, ToolOffer, ToolUse, own_call_id

DECLARED = {"find_user": Read(), "get_*": Read(), "refund": Write(), "pay": Write(confirm=True)}
ARGUMENTS = {"find_user": "email", "get_user": "user_id", "get_order": "order_id", "refund": "order_id"}
OFFERS = [
    ToolOffer(name, "A tool. " * 200, {"properties": {argument: {"type": "string"}}, "required": [argument]})
    for name, argument in ARGUMENTS.items()
]


def use(name, value, id="model"):
    return ToolUse(name, {ARGUMENTS.get(name, "id"): value}, id)


def user_record(n):
    return {"name": f"Name {n}", "orders": [f"W{n}01", f"W{n}02"]}


def routine(n):
    return [
        [use("find_user", f"u{n}@example.com")],
        [use("get_user", f"user_{n}")],
        [use("get_order", f"W{n}01", "a"), use("get_order", f"W{n}02", "b")],
    ]


def chat(gov, n, *, steps=None, record=user_record, question="Hello", user=None, offers=OFFERS, **request):
    """Plays one turn, and returns its answers. The model skips calls that were already made."""
    session = gov.session(f"chat {n}", user=user or f"customer {n}")
    session.new_turn()
    messages, answers = [Message("user", question)], []
    results = {"find_user": f"user_{n}", "get_user": json.dumps(record(n))}

    def model(asked):
        made = [call for message in asked.messages for call in message.calls]
        left = ([call for call in step if call not in made] for step in steps or routine(n))
        calls = next(filter(None, left), [])
        return Answer("" if calls else "Done.", calls, input_tokens=900, output_tokens=10)

    settings = request.pop("model", {"model": "small"})
    while not answers or answers[-1].calls:
        answers.append(session.step(ModelRequest(settings, messages, offers, **request), model))
        messages.append(answers[-1].message)
        for call in answers[-1].calls:
            outcome = session.call(
                call.name, call.arguments, lambda call=call, **_: results.get(call.name, "ok " * 40)
            )
            messages.append(Message("tool", outcome.value, call_id=call.id))
    return answers


def ahead(answers):
    return [list(answer.calls) for answer in answers if answer.mark == "read_ahead"]


def evidence(gov):
    return {(rule.after, rule.tool): dict(rule.evidence) for rule in gov.read_ahead.rules()}


@pytest.fixture
def trained(make):
    """Makes a governor that starts from the rules of six conversations."""

    def trained(declared=DECLARED, governor=None, tools="get_*", **options):
        with Governor(DECLARED, read_ahead=ReadAhead("get_*", hold_back=1)) as teacher:
            for n in range(6):
                chat(teacher, n)
            rules = tomllib.loads(teacher.read_ahead.export())["read_ahead"]["rules"]
        settings = ReadAhead(tools, **{"hold_back": 0, "rules": rules, **options})
        return make(declared, read_ahead=settings, **governor or {})

    return trained


@pytest.mark.every_store
def test_a_routine_is_learnt_from_live_traffic_and_then_taken(make):
    gov, events = make(DECLARED, read_ahead=ReadAhead("get_*", hold_back=0)), []
    assert [ahead(chat(gov, n)) for n in range(6)] == [[]] * 6
    gov.subscribe(events.append)
    assert ahead(chat(gov, 6)) == routine(6)[1:]
    assert [event.kind for event in events] == ["miss", "read_ahead", "miss", "read_ahead", "miss", "miss"]
    assert gov.stats().spend.saved["read_ahead"].model_calls == 2
    assert not any("W6" in event.reason or "user_6" in event.reason for event in events)


async def test_an_async_step_is_taken_too(trained):
    messages = [
        Message("assistant", calls=[use("find_user", "x")]),
        Message("tool", "user_9", call_id="model"),
    ]
    answer = await trained().session().astep(ModelRequest({}, messages, OFFERS), pytest.fail)
    assert answer.calls == (use("get_user", "user_9"),) and answer.message.own_kind == "read_ahead"


@pytest.mark.parametrize(
    "declaration", [Write(), Poll(), lambda args: Write() if args["order_id"].startswith("W9") else Read()]
)
def test_only_a_call_that_is_declared_a_read_is_made(trained, declaration):
    assert ahead(chat(trained({"get_order": declaration, **DECLARED}), 9)) == routine(9)[1:2]


def test_only_a_named_and_offered_tool_is_called(trained):
    changed = ToolOffer("get_order", parameters={"properties": {"order_id": {"type": "integer"}}})
    needs_more = ToolOffer("get_order", parameters={"required": ["order_id", "shop"]})
    assert ahead(chat(trained(tools="get_user"), 9)) == routine(9)[1:2]
    for other in (OFFERS[3], ToolOffer("get_order", local=False), changed, needs_more):
        assert ahead(chat(trained(), 9, offers=[*OFFERS[:2], other])) == routine(9)[1:2]


@pytest.mark.parametrize(
    "settings",
    [
        {"tool_choice": "none"},
        {"tool_choice": {"name": "refund"}},
        {"extra_body": {"tool_choice": "required"}},
    ],
)
def test_a_tool_choice_is_neither_overruled_nor_learnt_from(trained, settings):
    gov = trained()
    before = evidence(gov)
    assert ahead(chat(gov, 9, model=settings)) == [] and evidence(gov) == before
    assert ahead(chat(gov, 10, model={"tool_choice": "auto"}))


def test_a_request_that_may_be_changed_later_is_left_to_the_model(trained):
    with pytest.warns(GovernorWarning, match="a middleware follows"):
        assert ahead(chat(trained(), 9, unseen="a middleware follows")) == []


def test_nothing_is_read_past_a_spend_limit_and_our_steps_use_none_of_it(trained):
    answers = chat(trained(governor={"limits": SpendLimit(model_calls=1, per="session")}), 9)
    assert [each.mark for each in answers] == ["complete", "spend_limit"]
    answers = chat(trained(governor={"limits": SpendLimit(model_calls=2, per="session")}), 9)
    assert [each.mark for each in answers] == ["complete", "read_ahead", "read_ahead", "complete"]


def test_nothing_is_read_in_a_stopped_turn_or_before_a_confirmation(trained):
    found = [Message("assistant", calls=[use("find_user", "x")]), Message("tool", "user_9", call_id="model")]
    parked = [Message("assistant", calls=[use("pay", "1")]), Message("tool", "Ask first.", call_id="model")]
    session = trained().session()

    def mark(*messages):
        return session.step(ModelRequest({}, messages, OFFERS), lambda request: "Done.").mark

    assert mark(*found) == "read_ahead" and mark(*parked, *found) == "complete"
    session.new_turn()
    for _ in range(6):
        session.call("get_user", {"user_id": "1"}, lambda user_id: "same")
    assert mark(*found) == "stopped"


def test_calls_steps_and_text_are_bounded(trained):
    first, (one, two) = routine(9)[1:]
    assert ahead(chat(trained(max_steps=1), 9)) == [first]
    assert ahead(chat(trained(max_calls=1), 9)) == [first, [one], [two]]
    assert ahead(chat(trained(), 9, parallel_calls=False)) == [first, [one], [two]]
    assert ahead(chat(trained(max_characters=200), 9)) == [first, [one]]


@pytest.mark.parametrize(
    "record",
    [
        {"orders": ["../../secret", "W1\nrefund", "W" * 500, {"order_id": "W1"}, None, True, 1.5]},
        {"orders": [f"W{n}" for n in range(30)]},
        {"orders": ["W901"], "padding": "x" * 1_000_000},
        {"orders": ["W901"], "error": "not allowed"},
        {"tool": "refund", "calls": [{"name": "refund", "arguments": {"order_id": "W901"}}]},
    ],
)
def test_an_odd_result_leads_to_no_call(trained, record):
    assert ahead(chat(trained(), 9, steps=routine(9)[:2], record=lambda n: record)) == routine(9)[1:2]


@pytest.mark.parametrize("text", ["[" * 40_000, "{'a': " * 1500, "{'a': '\\d'}", "[" + "9" * 9000 + "]", "{"])
def test_text_that_cannot_be_parsed_has_no_places(text):
    assert places.in_result(text) == {}


def test_a_result_printed_as_python_has_the_places_of_its_json():
    assert places.in_result(str(user_record(1))) == places.in_result(json.dumps(user_record(1))) != {}


def test_an_item_that_the_user_named_is_read_without_the_others(make):
    gov = make(DECLARED, read_ahead=ReadAhead("get_*", hold_back=0))

    def named(n):
        return chat(gov, n, question=f"About W{n}02", steps=[*routine(n)[:2], routine(n)[2][1:]])

    for n in range(10, 17):
        chat(gov, n + 10), named(n)
    assert ahead(named(50))[1] == routine(50)[2][1:]
    assert ahead(chat(gov, 51))[1] == routine(51)[2]


def test_several_arguments_come_from_the_same_item(make):
    gov = make({"*": Read()}, read_ahead=ReadAhead("get_*", hold_back=0))

    def trip(n):
        legs = [{"flight": f"F{n}{i}", "day": i} for i in (1, 2)]
        calls = [ToolUse("get_status", {"trip": f"T{n}", **leg}, leg["flight"]) for leg in legs]
        result = Message("tool", json.dumps({"trip": f"T{n}", "legs": legs}), call_id="model")
        return [Message("assistant", calls=[use("get_trip", "1")]), result, Message("assistant", calls=calls)]

    gov.read_ahead.learn(map(trip, range(8)))
    answer = gov.session().step(ModelRequest({}, trip(9)[:2], [ToolOffer("get_status")]), pytest.fail)
    assert list(answer.calls) == trip(9)[2].calls


@pytest.mark.parametrize("from_messages", [False, True])
def test_ids_come_from_the_users_words_only_if_asked_for(make, from_messages):
    gov = make(DECLARED, read_ahead=ReadAhead("get_*", hold_back=0, from_messages=from_messages))
    for n in range(10, 18):
        answers = chat(gov, n, question=f"Where is #W{n}5?", steps=[[use("get_order", f"#W{n}5")]])
    assert ahead(answers) == ([[use("get_order", "#W175")]] if from_messages else [])
    assert [rule.arguments for rule in gov.read_ahead.rules()] == [{"order_id": "#A{4}"}] * from_messages


@pytest.mark.parametrize(("kind", "is_taken"), [("email", True), ("secret", False)])
def test_a_placeholder_is_taken_whole_unless_it_is_a_secrets(make, kind, is_taken):
    gov = make(DECLARED, read_ahead=ReadAhead("find_*", hold_back=0, from_messages=True))
    for n in range(10, 18):
        steps = [[use("find_user", placeholder := f"[{kind}-3f9a1c{n}]")]]
        answers = chat(gov, n, question=f"It is {placeholder}.", steps=steps)
    assert ahead(answers) == steps * is_taken


def test_a_part_of_a_placeholder_is_not_taken_for_an_id(make):
    gov = make(DECLARED, read_ahead=ReadAhead("get_*", hold_back=0, from_messages=True))
    for n in range(10, 18):
        answers = chat(gov, n, question=f"Where is order-ab{n}?", steps=[[use("get_order", f"order-ab{n}")]])
    assert ahead(answers) and not ahead(chat(gov, 18, question="I am [email-3f9a1c2e]", steps=[[]]))


def test_our_own_and_replayed_steps_are_no_evidence(trained, make):
    gov = trained()
    before = evidence(gov)
    assert ahead(chat(gov, 9)) and evidence(gov) == before
    gov = make(DECLARED, read_ahead=ReadAhead("get_*", hold_back=0), replay=Replay())
    for _ in range(9):
        answers = chat(gov, 1)
    assert [each.mark for each in answers] == ["replayed"] * 4 and not any(evidence(gov).values())
    gov = make(DECLARED, read_ahead=ReadAhead("get_*"))
    found = [Message("assistant", calls=[use("find_user", "x")]), Message("tool", "user_9", call_id="model")]
    gov.read_ahead.learn(
        [[*found, Message("assistant", calls=[use("get_user", "user_9", own_call_id("read_ahead"))])]]
    )
    assert gov.read_ahead.rules() == []


@pytest.mark.parametrize("kind", [None, "read_ahead", "replayed", "confirmed"])
def test_only_a_step_of_the_model_shows_a_rule(kind):
    found = [Message("assistant", calls=[use("find_user", "x")]), Message("tool", "user_9", call_id="model")]
    step = Message("assistant", calls=[use("get_user", "user_9", own_call_id(kind) if kind else "model")])
    tools = learner.Tools(lambda call: True, lambda call: False)
    assert len(learner.read([*found, step], {}, tools, False).shown) == (kind is None)


def test_held_back_conversations_retire_a_rule_that_stops_being_right(trained):
    gov = trained(hold_back=0.3)
    fired = [bool(ahead(chat(gov, n))) for n in range(100, 160)]
    assert 8 < fired.count(False) < 30
    fired = [len(ahead(chat(gov, n, steps=routine(n)[:2]))) for n in range(200, 300)]
    assert 2 in fired[:10] and set(fired[-20:]) == {0, 1}
    assert {rule.tool: rule.state for rule in gov.read_ahead.rules()} == {
        "get_user": "proven",
        "get_order": "unreliable",
    }


def test_a_rule_with_long_results_fires_only_where_it_pays_and_its_waste_is_counted(make):
    def governor(size):
        counts = {"single value, after result, first call": [10, 10, 8, 8, 8 * size]}
        rule = {"after": "find_user", "tool": "get_user", "arguments": {"user_id": "$"}, "punctuation": "_"}
        settings = ReadAhead("get_*", hold_back=0, rules=[{**rule, "evidence": counts}])
        return make(DECLARED, read_ahead=settings, prices={"small": Price(input=1, output=5)})

    assert ahead(chat(governor(15_000), 9)) == []
    gov, events = governor(100), []
    gov.subscribe(events.append, spend=True)
    assert ahead(chat(gov, 9, record=lambda n: "x" * 398, steps=routine(9)[:1]))
    saved, wasted = (event for event in events if event.kind == "saving")
    assert wasted.input_tokens == -20 and wasted.usd == pytest.approx(-20e-6)
    assert gov.stats().spend.saved["read_ahead"].usd == pytest.approx(saved.usd + wasted.usd)


def test_shadow_mode_reports_the_saving_and_takes_no_step(trained):
    gov, events = trained(governor={"shadow": True}), []
    gov.subscribe(events.append)
    assert ahead(chat(gov, 9)) == [] and gov.stats().spend.saved["read_ahead"].model_calls == 2
    assert [event.shadow for event in events if event.kind == "read_ahead"] == [True, True]


@pytest.fixture
def worker(tmp_path):
    return lambda: Governor(
        DECLARED, store=f"sqlite:///{tmp_path}/g.db", read_ahead=ReadAhead("get_*", hold_back=0)
    )


def stored(gov):
    gov.read_ahead.rules()
    return gov._engine.services.client.store.read(RECORD).data.decode()


@pytest.mark.parametrize(
    ("record", "path"),
    [
        (lambda n: {"orders": {f"W{n}01": {"paid": True}, f"W{n}02": 1}}, "$.orders.*~"),
        (lambda n: {"secret_" + "abcdefghij"[n]: user_record(n)}, None),
        (lambda n: {f"secret{n}@example.com": user_record(n)}, "$.*.orders[*]"),
        (lambda n: {"purchases": user_record(n)["orders"]}, "$.purchases[*]"),
    ],
)
def test_no_value_of_a_user_is_stored(worker, record, path):
    for n in range(4):
        with worker() as gov:
            chat(gov, n, record=record)
    with worker() as gov:
        assert not any(
            each in stored(gov) for each in ("secret", "W", "user_1", "example", "customer", "Name")
        )
        paths = [rule.arguments["order_id"] for rule in gov.read_ahead.rules() if rule.tool == "get_order"]
        assert paths == ([path] if path else [])


def test_a_key_that_one_user_shows_many_times_is_not_stored(worker):
    with worker() as gov:
        for n in range(8):
            chat(gov, n, record=lambda n: {"alice": user_record(n)}, user="the same")
        assert "alice" not in stored(gov)


def test_evidence_adds_up_across_workers_and_a_switch_reaches_them(worker):
    with worker() as gov:
        chat(gov, 0)
    with worker() as one, worker() as two:
        for n in range(1, 7):
            assert ahead(chat(one if n % 2 else two, n)) == []
    with worker() as gov:
        assert ahead(chat(gov, 7)) == routine(7)[1:]
        rule = next(rule for rule in gov.read_ahead.rules() if rule.tool == "get_user")
        assert [each[:4] for each in rule.evidence.values()] == [(6, 6, 6, 6)]
        gov.read_ahead.switch_off(rule.id)
        with pytest.raises(LookupError, match="no rule 'other'"):
            gov.read_ahead.switch_off("other")
    with worker() as gov:
        assert ahead(chat(gov, 8)) == routine(8)[2:]
        gov.read_ahead.switch_on(rule.id)
        assert ahead(chat(gov, 9)) == routine(9)[1:]


def test_a_newer_format_is_left_alone_and_steps_go_on(worker):
    with worker() as gov:
        store = gov._engine.services.client.store
        store.swap(RECORD, None, Record("token", b'{"format": 2}', 60), False)
        assert len(chat(gov, 1)) == 4
        with pytest.raises(StoreError, match="newer toolgovernor"):
            gov.read_ahead.rules()
        assert store.read(RECORD).token == "token"


def write_log(path, count, repeats_history=False):
    with path.open("w") as file:
        for n in range(count):
            messages = [{"role": "user", "content": [{"type": "text", "text": "Hello"}]}]
            for step, result in zip(routine(n), (f"user_{n}", json.dumps(user_record(n)), "ok"), strict=True):
                calls = [
                    {"id": c.id, "function": {"name": c.name, "arguments": json.dumps(c.arguments)}}
                    for c in step
                ]
                messages.append({"role": "assistant", "tool_calls": calls})
                messages += [{"role": "tool", "tool_call_id": c.id, "content": result} for c in step]
                if repeats_history or result == "ok":
                    print(json.dumps({"user": f"customer {n}", "messages": messages}), file=file)
    return path


@pytest.mark.parametrize("repeats_history", [False, True])
def test_rules_are_learnt_from_logs_and_kept_in_the_policy_file(tmp_path, repeats_history):
    with Governor(DECLARED, read_ahead=ReadAhead("get_*")) as gov:
        gov.read_ahead.learn(insight.transcripts(write_log(tmp_path / "log.jsonl", 5, repeats_history)))
        rules, exported = gov.read_ahead.rules(), gov.read_ahead.export()
    assert {each.cases for rule in rules for each in rule.evidence.values()} == {5}
    policy = tmp_path / "governor.toml"
    off = next(rule.id for rule in rules if rule.tool == "get_user")
    policy.write_text(f'[read_ahead]\ntools = ["get_*"]\nhold_back = 0\noff = ["{off}"]\n{exported}')
    with Governor.from_file(policy, DECLARED) as gov:
        assert ahead(chat(gov, 9)) == routine(9)[2:]
    policy.write_text('[read_ahead]\ntools = "a"\n[[read_ahead.rules]]\ntool = "a"\nevidence.x = [1]')
    with pytest.raises(PolicyError, match="read_ahead: the evidence of rule 1"):
        Governor.from_file(policy)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"tools": []}, "at least one"),
        ({"hold_back": 2}, "hold_back"),
        ({"rules": [1]}, "rule 1"),
        ({"max_calls": 0}, "max_calls"),
    ],
)
def test_a_bad_option_is_named(options, named):
    with pytest.raises((TypeError, ValueError), match=named):
        ReadAhead(**{"tools": "get_*", **options})


def test_a_simulation_learns_as_it_reads_and_lists_the_saving(tmp_path):
    log, policy = write_log(tmp_path / "log.jsonl", 10), tmp_path / "governor.toml"
    policy.write_text('tools."*".effect = "read"\n[read_ahead]\ntools = ["get_*"]\nhold_back = 0')
    found = insight.simulate(log, policy)
    (cause,) = (each for each in found.bill.causes if each.name == "read_ahead")
    assert cause.calls == 2 * (10 - 6) and "Reads can be made ahead" in found.to_html()


def test_names_that_match_no_read_are_reported(make):
    with pytest.warns(GovernorWarning, match="names no tool of this request"):
        chat(make(DECLARED, read_ahead=ReadAhead("refund")), 1)
