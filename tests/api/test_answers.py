"""Regenerating, forgetting, preloading and exporting."""

import dataclasses
import json

import pytest

from governor_core import Pair, Read, Replay
from governor_core.transcript import Answer, Message, OutputFormat
from tests.support.doubles import PATIENCE, in_thread
from tests.support.models import Model, ask, calls, result, use

pytestmark = pytest.mark.every_store


@pytest.fixture
def gov(make):
    return make({"get_order": Read()}, replay=Replay(case_sensitive=False))


@pytest.fixture
def model():
    return Model()


def test_regenerating_asks_the_model_and_replaces_the_answer(gov, model):
    ask(gov, model, "q")
    with gov.answers.regenerate():
        assert in_thread(ask, gov, model, "q").result(PATIENCE).replayed  # another run is not affected
        assert ask(gov, model, "q").reason == "the run asked to regenerate"
    assert ask(gov, model, "q").text == "answer 2"
    with gov.answers.regenerate():
        ask(gov, Model(Answer("cut", finish="truncated")), "q")
    assert ask(gov, model, "q").text == "answer 3"


@pytest.mark.parametrize(
    ("forgotten", "asked_again"),
    [
        ({"question": " Q "}, {("alice", "q"), ("bob", "q")}),
        ({"user": "alice"}, {("alice", "q"), ("alice", "r")}),
        ({"question": "q", "user": "alice"}, {("alice", "q")}),
    ],
)
def test_forgetting(gov, model, forgotten, asked_again):
    everything = [(user, question) for user in ("alice", "bob") for question in "qr"]
    for user, question in everything:
        ask(gov, model, question, user=user)
    gov.answers.forget(**forgotten)
    assert {(u, q) for u, q in everything if not ask(gov, model, q, user=u).replayed} == asked_again
    assert all(ask(gov, model, q, user=u).replayed for u, q in everything)


def test_forgetting_a_user_removes_what_was_stored(gov, model):
    ask(gov, model, "q")
    gov.answers.preload([("r", "for alice", "alice")])
    gov.answers.forget(user="alice")
    assert gov.stats().replay.size_bytes == 0


def test_an_answer_in_flight_is_forgotten_too(gov, model):
    ask(gov, lambda request: gov.answers.forget(user="alice") or "private", "q")
    assert not ask(gov, model, "q").replayed


def test_a_preloaded_answer_serves_first_questions_under_any_prompt(gov, model, clock):
    ask(gov, model, "Hours?")
    assert gov.answers.preload([("Hours?", "9 to 5"), Pair("Hours?", "Any time", user="carol")], ttl=60) == 2
    assert ask(gov, model, "hours?").text == "9 to 5"
    assert ask(gov, model, Message("system", "Be brief."), "Hours?", user=None).reason == "a preloaded answer"
    assert ask(gov, model, "Hours?", user="carol").text == "Any time"
    assert not ask(gov, model, "Of the bank", Message("assistant", "Yes?"), "Hours?").replayed
    assert not ask(gov, model, "Hours?", calls(use()), result("open")).replayed
    assert not ask(gov, model, "Hours?", output=OutputFormat({"type": "object"})).replayed
    clock.advance(60)
    assert ask(gov, model, "Hours?").text == "answer 1"


def test_export_gives_what_stands_alone_and_loads_again(gov, make, model):
    ask(gov, model, "Mine?")
    ask(gov, model, "Forgotten?")
    ask(gov, model, "No user?", user=None)
    ask(gov, model, "Hello", Message("assistant", "Hi"), "Later?")
    ask(gov, Model(Answer("Let me look.", [use()])), "Order?")
    ask(gov, model, "Order?", calls(use()), result("open"))
    gov.answers.preload({"Hours?": "9 to 5"})
    gov.answers.forget("Forgotten?", user="alice")
    exported = gov.answers.export()
    assert exported == [Pair("Hours?", "9 to 5"), Pair("Mine?", "answer 1", "alice")]
    other = make(replay=Replay(), namespace="other")
    other.answers.preload(json.loads(json.dumps([dataclasses.asdict(pair) for pair in exported])))
    assert (
        ask(other, model, "Mine?").text == "answer 1" and not ask(other, model, "Mine?", user="bob").replayed
    )


async def test_the_async_twins(gov):
    await gov.answers.apreload({"q": "a", "r": "b"})
    await gov.answers.aforget("q")
    assert await gov.answers.aexport() == [Pair("r", "b")]


@pytest.mark.memory_only
@pytest.mark.parametrize(
    "bad", [("q", " "), ("q", None), "qa", {"q": "a"}, ("q", "<tool_call>"), ("q", "a", "")]
)
def test_one_bad_pair_is_named_and_none_is_stored(gov, bad):
    with pytest.raises((TypeError, ValueError), match="pair 2 cannot be preloaded"):
        gov.answers.preload([("good", "pair"), bad])
    assert gov.answers.export() == []


@pytest.mark.memory_only
def test_misuse_is_named(gov, make):
    with pytest.raises(TypeError, match="needs a question"):
        gov.answers.forget()
    with pytest.raises(RuntimeError, match="replay is off"):
        make().answers.preload({"q": "a"})
