"""Plans and broken prefixes, through `session.step`."""

import dataclasses

import pytest

from governor_core import Governor, GovernorWarning, PromptCache
from governor_core.prompt_cache import history
from governor_core.transcript import Client, Message, ModelRequest, ToolOffer

SYSTEM = Message("system", "Be brief. " * 100)
TOOLS = (ToolOffer("get_order", "Gets one."), ToolOffer("refund", "Pays back."))
TALK = tuple(Message(("user", "assistant")[n % 2], f"Private text {'abcdefghi'[n]} " * 20) for n in range(9))


def request(*messages, model="claude-sonnet-4-6", tools=TOOLS, **fields):
    return ModelRequest({"model": model}, messages or (SYSTEM, TALK[0]), tools, **fields)


def plan(given, settings=None, **options):
    plans = []
    gov = Governor(prompt_cache=settings or PromptCache(), **options)
    gov.session().step(given, lambda sent: plans.append(sent.cache) or "Fine.")
    return plans[0]


def breaks(*requests, same_session=True):
    gov, events = Governor(prompt_cache=PromptCache()), []
    gov.subscribe(events.append)
    for each in requests:
        gov.session("chat" if same_session else None).step(each, lambda sent: "Fine.")
    return [event for event in events if event.kind == "prefix_break"]


def test_the_plan_marks_the_tools_the_opening_and_the_end():
    points = plan(request(SYSTEM, *TALK), PromptCache(ttl="1h")).breakpoints
    assert [(each.after, each.ttl) for each in points] == [(-1, "1h"), (0, "1h"), (9, "1h")]


def test_empty_text_gets_no_breakpoint_and_shadow_mode_gets_no_plan():
    assert [each.after for each in plan(request(Message("system", " "), TALK[0], tools=())).breakpoints] == [
        1
    ]
    assert plan(request(), shadow=True) is None


@pytest.mark.parametrize(
    ("model", "count"),
    [("gpt-4o", 0), ("gpt-5.5", 0), ("gpt-5.10-mini", 1), ("gpt-6", 1), ("gpt-35-turbo", 0)],
)
def test_only_newer_openai_models_get_a_breakpoint(model, count):
    made = plan(request(model=model, client=Client("chat", "https://api.openai.com/v1")))
    assert len(made.breakpoints) == count and made.key


@pytest.mark.parametrize(
    "client",
    [
        Client("chat", "https://api.openai.com.example.org/v1"),
        Client("anthropic", "https://example.org/api.anthropic.com"),
        Client("chat", "http://["),
        Client(),
    ],
)
def test_an_unknown_endpoint_or_client_gets_no_plan(client):
    with pytest.warns(GovernorWarning, match="PromptCache adds nothing"):
        assert plan(request(client=client)) is None


def test_bad_settings_name_the_cause_and_a_policy_file_can_set_them(tmp_path):
    with pytest.raises(ValueError, match="provider"):
        PromptCache(provider="antropic")
    with pytest.raises(TypeError, match="PromptCache"):
        Governor(prompt_cache=True)
    (tmp_path / "g.toml").write_text('format = 1\n[prompt_cache]\nttl = "1h"\n')
    session, plans = Governor.from_file(tmp_path / "g.toml").session(), []
    session.step(request(), lambda sent: plans.append(sent.cache) or "Fine.")
    assert {each.ttl for each in plans[0].breakpoints} == {"1h"}


@pytest.mark.parametrize(
    ("later", "said"),
    [
        (request(SYSTEM, *TALK, tools=(*TOOLS, ToolOffer("new"))), "the tool 'new' was added"),
        (request(SYSTEM, *TALK, tools=TOOLS[1:]), "the tool 'get_order' was removed"),
        (request(SYSTEM, *TALK, tools=TOOLS[::-1]), "the tool 'refund' was moved"),
        (request(SYSTEM, *TALK, tools=(TOOLS[0], ToolOffer("refund"))), "the tool 'refund' changed"),
        (request(SYSTEM.with_text("Private"), *TALK), "the system prompt changed"),
        (request(SYSTEM, *TALK[:6], TALK[6].with_text("Private"), *TALK[7:]), "message 7 changed"),
        (request(SYSTEM, *TALK[2:]), "message 1 was removed"),
        (request(SYSTEM, *TALK, model="claude-opus-5"), "the model changed"),
    ],
)
def test_a_broken_prefix_names_the_part_and_holds_no_content(later, said):
    (event,) = breaks(request(SYSTEM, *TALK[:7]), later)
    assert event.reason.startswith(said) and said.startswith(event.part)
    assert event.tokens_lost > 0 and event.usd_lost is None and "Private" not in repr(event)


def test_growth_a_retry_a_moved_breakpoint_and_a_subagent_break_nothing():
    marked = dataclasses.replace(TALK[0], breakpoints=["5m"])
    helper = [Message("system", "Search."), Message("user", "Find it"), Message("assistant", "Where?")]
    steps = [(SYSTEM, marked), helper[:2], (SYSTEM, *TALK[:3]), helper, (SYSTEM, *TALK[:3]), (SYSTEM, *TALK)]
    assert not breaks(*(request(*each) for each in steps))


def test_a_conversation_is_followed_across_sessions_by_its_last_answer():
    later = request(SYSTEM, TALK[0], Message("assistant", "Fine."), TALK[2], tools=TOOLS[:1])
    assert [each.part for each in breaks(request(), later, same_session=False)] == ["the tool 'refund'"]


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("2026-01-31T09:00:00Z", "2026-02-01T17:30:12Z", 1),
        ("Fri, 3rd May, 9 AM", "Sunday, 21st June, 11 PM", 1),
        ("run 0b7c1f2e-aaaa-4bcd-9e1f-1234567890ab", "run ffe01c3d-12ab-4cde-8a0b-abcdefabcdef", 1),
        ("You sell shoes", "You book flights", 0),
        ("2026-01-31", "2026-01-31", 0),
    ],
)
def test_openings_that_differ_only_by_something_like_a_timestamp_are_reported(first, second, count):
    openings = [
        request(Message("system", f"{each}. {SYSTEM.text}"), TALK[0]) for each in (first, second, first)
    ]
    assert [each.part for each in breaks(*openings, same_session=False)] == ["the system prompt"] * count


def test_what_is_remembered_is_bounded(monkeypatch):
    monkeypatch.setattr(history, "MAX_PARTS", 100)
    gov = Governor(prompt_cache=PromptCache())
    for number in range(50):
        gov.session(str(number)).step(request(SYSTEM, *TALK * (1 + number % 20)), lambda sent: "Fine.")
    assert 0 < gov._engine.capabilities.prompt_cache._history._recent.currsize <= 100
