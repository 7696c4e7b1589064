"""Near matches. The embedder here finds all questions alike, so that only the other rules keep them apart."""

import numpy as np
import pytest

from governor_core import NearMatch, Read, Replay
from governor_core.embedding import MiniLM
from governor_core.replay import vector_index
from governor_core.replay.differences import find_difference
from governor_core.transcript import Answer, Message
from tests.support.models import Model, ask, calls, request, result, use

pytestmark = pytest.mark.every_store

ASKED, ALIKE = "How do I reset my password?", "How can I reset my password, please?"


class Embedder:
    def __init__(self):
        self.texts = []

    def embed_documents(self, texts):
        self.texts += texts
        return [[0, 2] if "weather" in text else [2, 0] for text in texts]


@pytest.fixture
def embedder():
    return Embedder()


@pytest.fixture
def governor(make, embedder):
    return lambda **options: make({"get_order": Read()}, replay=Replay(near=NearMatch(embedder), **options))


@pytest.fixture
def gov(governor):
    return governor()


@pytest.fixture
def model():
    return Model()


def test_a_first_question_matches_by_meaning_with_all_else_equal(gov, model):
    ask(gov, model, ASKED)
    assert not ask(gov, model, ALIKE, user="bob").replayed
    assert not ask(gov, model, Message("system", "Be brief."), ALIKE).replayed
    assert not ask(gov, model, "How is the weather?").replayed
    assert not ask(gov, model, "How do I not reset my password?").replayed
    near = ask(gov, model, ALIKE)
    assert (near.text, near.reason) == ("answer 1", "a near match, at a similarity of 1.00")


def test_a_later_question_must_be_equal(gov, model):
    history = ["hello", Message("assistant", "hi")]
    ask(gov, model, *history, ASKED)
    assert not ask(gov, model, *history, ALIKE).replayed


def test_later_steps_match_while_the_evidence_is_equal(gov, model):
    ask(gov, Model(Answer(calls=[use()])), ASKED)
    ask(gov, model, ASKED, calls(use()), result("open"))
    assert ask(gov, model, ALIKE).calls == (use(),)
    assert ask(gov, model, ALIKE, calls(use()), result("open")).text == "answer 1"
    assert not ask(gov, model, ALIKE, calls(use()), result("closed")).replayed
    assert not ask(gov, model, ALIKE, *[calls(use()), result("open")] * 2).replayed


@pytest.mark.parametrize("forgotten", [{"question": ASKED}, {"question": ALIKE}, {"user": "alice"}])
def test_what_is_forgotten_is_not_matched(gov, model, forgotten):
    ask(gov, model, ASKED)
    gov.answers.forget(**forgotten)
    assert not ask(gov, model, ALIKE).replayed


async def test_preloaded_questions_match_until_they_expire(gov, model, clock):
    await gov.answers.apreload({ASKED: "Use the link."}, ttl=60)
    assert (await gov.session().astep(request(ALIKE), model)).text == "Use the link."
    clock.advance(60)
    assert not (await gov.session().astep(request(ALIKE), model)).replayed


def test_another_worker_reads_stored_vectors_and_hears_of_new_ones(governor, embedder, model, store_url):
    ours, theirs = governor(), governor()
    ours.answers.preload({f"Question number {number}?": "Filler." for number in range(120)})
    ours.answers.preload({ASKED: "Use the link."})
    embedder.texts.clear()
    is_shared = store_url != "memory://"
    assert ask(theirs, model, ALIKE).replayed is is_shared and embedder.texts == [ALIKE]
    assert ask(theirs, model, "A question number 3?").replayed is is_shared
    ours.answers.preload({"What is the weather?": "Fine."})
    assert ask(theirs, model, "What is the weather like?").replayed is is_shared


@pytest.mark.memory_only
@pytest.mark.parametrize("broken", [lambda texts: 1 / 0, lambda texts: [1, 2], lambda texts: [[np.nan]]])
def test_a_broken_embedder_costs_only_near_matches(make, model, broken, caplog):
    gov = make(replay=Replay(near=NearMatch(broken)))
    assert [ask(gov, model, each).replayed for each in (ASKED, ASKED, ALIKE)] == [False, True, False]
    assert "the embedder raised" in caplog.text and "password" not in caplog.text


@pytest.mark.memory_only
def test_a_question_too_long_to_embed_whole_must_be_equal(gov, model):
    ask(gov, model, "word " * 200 + "tea")
    assert not ask(gov, model, "word " * 200 + "coffee").replayed


@pytest.mark.parametrize(
    ("first", "second", "differs"),
    [
        ("cancel order 12", "cancel order 13", "numbers"),
        ("cancel order 12", "don\u2019t cancel order 12", "negations"),
        ("cancel order 12", "dont cancel order 12", "negations"),
        ("a table for two", "a table for three", "numbers"),
        ("is it 5 degrees", "is it -5 degrees", "numbers"),
        ("track ab12", "track ac12", "numbers"),
        ("When does it ship?", "Where does it ship?", "question words"),
        ("Weather in Paris?", "weather in oslo", "named tokens"),
        ("is it open today", "is it open tomorrow", "named tokens"),
        ("what is 2+2", "what is 2*2", "named tokens"),
        ("price in $", "price in €", "named tokens"),
        ("取消订单", "查询订单", "named tokens"),
        ("turn on alerts", "turn off alerts", "opposites"),
        ("how to subscribe", "how to unsubscribe", "opposites"),
        ("change dollars for euros", "change euros for dollars", "the order of words"),
        ("Where is order 12?", "where's order 12", None),
        ("Tell me the opening hours.", "Could you please tell me the opening hours?", None),
    ],
)
def test_differences_that_rule_out_a_match(first, second, differs):
    assert find_difference(first, second) == find_difference(second, first) == differs


def test_a_vector_index_is_bounded_and_keeps_what_lasts_longest(monkeypatch):
    monkeypatch.setattr(vector_index, "MAX_QUESTIONS", 8)
    kept, vector = vector_index.VectorIndex(), np.ones(1, np.float32)
    for number in range(100):
        kept.add(f"order {number}", vector, expires=number + 1, now=0)
    found = [number for number in range(100) if kept.search(f"the order {number}", vector, 0.5, now=0)]
    assert 99 in found and min(found) >= 92


@pytest.mark.parametrize("bad", [{"embedder": "all-MiniLM-L6-v2"}, {"embedder": Embedder}, {"threshold": 90}])
def test_bad_options_are_named(bad):
    with pytest.raises((TypeError, ValueError), match=next(iter(bad))):
        NearMatch(**bad)


@pytest.mark.memory_only
def test_the_default_model_from_the_hubs_cache_and_from_a_folder(make, model, minilm_folder, tmp_path):
    for near in (NearMatch(), NearMatch(MiniLM(minilm_folder))):
        gov = make(replay=Replay(near=near))
        for question in (ASKED, "cancel order 12"):
            ask(gov, model, question)
        others = [ALIKE, "How do I close my account?", "don't cancel order 12", "cancel order 13", "\ud800"]
        assert [ask(gov, model, each).replayed for each in others] == [True, False, False, False, False]
    with pytest.raises(FileNotFoundError, match=r"must hold tokenizer\.json"):
        MiniLM(tmp_path)
