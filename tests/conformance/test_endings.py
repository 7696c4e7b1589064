"""A call that the provider cut off does not run, and only a complete reply is stored."""

import json

import pytest
from openai import OpenAIError

from governor_core import Governor, Read, Replay, Write
from tests.support.scripted_server import NO_ENDING, Say, call

pytestmark = pytest.mark.needs_error_results


def test_a_cut_write_claims_nothing_invalidates_nothing_and_is_no_failure(make_agent, server, backend):
    gov = Governor(
        {
            "get_order": Read(resources="order:{order_id}"),
            "cancel_order": Write(resources="order:{order_id}", once_within=600),
        }
    )
    read, cancel = call("get_order", order_id="7"), call("cancel_order", order_id="7")
    cut = [Say(calls=[cancel], finish=finish) for finish in ("content_filter", "length")]
    server.on("q", read, *cut, read, cancel)
    _, filtered, too_long, status, cancelled = json.loads(make_agent(governor=gov).ask("q", "alice"))
    assert "cut off" in filtered and "cut off" in too_long and (status, cancelled) == ("open", "ok")
    assert backend.runs == {"get_order": 1, "cancel_order": 1}
    summary = gov.health.report().summary
    assert (summary.calls, summary.successes) == (2, 2)


def test_a_cut_read_is_not_served_from_the_cache(agent, server):
    read = call("get_order", order_id="7")
    server.on("q", read, Say(calls=[read], finish="model_length"))
    whole, cut = json.loads(agent.ask("q", "alice"))
    assert whole == "open" and "cut off" in cut


@pytest.mark.needs_parallel_calls
def test_the_earlier_calls_of_a_cut_reply_run(agent, server, backend):
    calls = [call("create_file", name="whole"), call("create_file", name="cu")]
    agent.ask(server.on("q", Say(calls=calls, finish="length")), "alice")
    assert backend.files == ["whole"]


def test_the_calls_of_a_reply_that_states_no_ending_run(agent, server, backend):
    server.on("q", Say(calls=[call("create_file", name="a")], finish=NO_ENDING))
    if getattr(agent, "api", None) == "chat" and agent.stream:
        with pytest.raises(OpenAIError, match="the stream ended before"):
            agent.ask("q")
    else:
        agent.ask("q")
        assert backend.files == ["a"]


@pytest.mark.needs_step_door
def test_only_a_complete_ending_is_stored(make_agent, server):
    agent = make_agent(governor=Governor(replay=Replay()))
    is_refused_whole = getattr(agent, "api", None) == "chat" and agent.stream
    for finish in ("model_length", "error", *[NO_ENDING] * (not is_refused_whole), None):
        question, before = server.on(f"ends with {finish}", Say("It is", finish=finish)), len(server.views)
        for chat in "ab":
            agent.ask(question, "alice", f"{finish} {chat}")
        assert len(server.views) - before == (2 if finish else 1), finish
