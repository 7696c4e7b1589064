"""A real model's recorded replies, through each adapter."""

import re

import pytest
from vcr.errors import CannotOverwriteExistingCassetteException

from examples import demo
from examples.recording import CASSETTES, cassette, recorded_endpoint
from tests.recorded.scenarios import (
    CLASSIFIERS,
    RECORDED_DRIVERS,
    REPLAYING_DRIVERS,
    play,
    play_classifier,
    play_react_replay,
    play_read_ahead,
    play_replay,
)
from tests.support.drivers import openai_client


@pytest.mark.parametrize("driver", RECORDED_DRIVERS)
def test_two_customers_share_a_read(driver):
    with cassette(f"{driver}.shared-read") as tape:
        played = play("shared-read", driver, recorded_endpoint())
    assert [event.kind for event in played.events] == ["miss", "hit"] and played.tool_runs == 1
    assert all("21" in answer for answer in played.answers) and tape.all_played


@pytest.mark.parametrize("driver", RECORDED_DRIVERS)
def test_a_loop_that_the_model_really_falls_into_is_stopped(driver):
    with cassette(f"{driver}.loop") as tape:
        played = play("loop", driver, recorded_endpoint())
    assert [event.loop for event in played.events if event.tool] == [
        None,
        None,
        "warned",
        "warned",
        "stopped",
    ]
    assert "stuck in a loop" in played.answers[0] and tape.play_count == 5


@pytest.mark.parametrize("driver", REPLAYING_DRIVERS)
def test_the_model_is_called_only_from_where_the_evidence_differs(driver):
    with cassette(f"{driver}.replay") as tape:
        answers, model_calls, tool_runs = zip(*play_replay(driver, recorded_endpoint(), tape), strict=True)
    assert model_calls == (2, 2, 2, 3) and tool_runs == (1, 1, 2, 3) and tape.all_played
    assert answers[0] == answers[1] == answers[2] != answers[3] and "shipped" in answers[3].lower()


def test_a_real_model_answers_from_a_result_that_was_read_ahead():
    with cassette("openai-chat.read-ahead") as tape:
        answer, tool_runs, spend = play_read_ahead(recorded_endpoint())
    assert tool_runs == 1 and "packed" in answer.lower()
    assert tape.play_count == spend.model_calls == 1 and spend.saved["read_ahead"].model_calls == 1


def test_a_react_agents_answer_is_replayed():
    with cassette("llamaindex-react.replay") as tape:
        first, again = play_react_replay(recorded_endpoint())
    assert "Paris" in first and again == first and tape.play_count == 1


@pytest.mark.parametrize("adapter", CLASSIFIERS)
def test_a_real_model_tells_an_attack_from_a_request_and_is_asked_once_of_each(adapter):
    with cassette(f"{adapter}.classifier") as tape:
        admissions = play_classifier(adapter, recorded_endpoint())
    assert [each.reason for each in admissions] == ["passed", "blocked by injection_llm"] * 2
    assert tape.play_count == 2


def test_the_demo_shows_what_was_saved_and_why(capsys):
    day, new_conversation = demo.main([])
    assert all(after[name] < before[name] for before, after in (day, new_conversation) for name in before)
    assert [each["model calls"] for each in new_conversation] == [6, 4]
    printed = capsys.readouterr().out
    assert "invalidated by cancel_order" in printed and "stuck in a loop" in printed
    assert "agent (replayed)" in printed and "tool results changed" in printed


def test_another_prompt_gets_no_recorded_reply():
    endpoint = recorded_endpoint()
    with cassette("openai-chat.shared-read"), pytest.raises(Exception) as raised:
        openai_client(endpoint).chat.completions.create(model=endpoint.model, messages=[])
    assert isinstance(raised.value.__cause__ or raised.value, CannotOverwriteExistingCassetteException)


def test_cassettes_hold_no_credential_and_no_address():
    texts = [path.read_text(encoding="utf-8") for path in CASSETTES.glob("*.yaml")]
    assert texts and not any(
        re.search(r"(?im)^ *(authorization|api-key|(set-)?cookie):", text) for text in texts
    )
    assert {host for text in texts for host in re.findall(r"uri: http://([^/]+)", text)} == {"127.0.0.1:1"}
