"""Scenarios for incomplete replies: a call that was cut off does not run, and the reply is not stored."""

import pytest

from governor_core import Read, Replay, Write
from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.adapter.testing.environment import Environment
from governor_core.adapter.testing.model.script import NO_ENDING, Say, call
from governor_core.adapter.testing.shop import CANCEL, ORDER


class EndingScenarios(Scenarios):
    @needs("survives_cut_replies")
    def test_a_cut_write_claims_nothing_invalidates_nothing_and_is_no_failure(self, env: Environment) -> None:
        gov = env.governor(
            {
                "get_order": Read(resources="order:{order_id}"),
                "cancel_order": Write(resources="order:{order_id}", once_within=600),
            }
        )
        cut = [Say(calls=[CANCEL], finish=finish) for finish in ("content_filter", "length")]
        env.server.on("q", ORDER, *cut, ORDER, CANCEL)
        _, filtered, too_long, status, cancelled = env.agent(gov).results("q")
        assert "cut off" in filtered
        assert "cut off" in too_long
        assert (status, cancelled) == ("open", "ok")
        assert env.shop.runs == {"get_order": 1, "cancel_order": 1}
        summary = gov.health.report().summary
        assert (summary.calls, summary.successes) == (2, 2)

    @needs("survives_cut_replies")
    def test_a_cut_read_is_not_served_from_the_cache(self, env: Environment) -> None:
        agent = env.agent()
        env.server.on("q", ORDER, Say(calls=[ORDER], finish="model_length"))
        whole, cut = agent.results("q")
        assert whole == "open"
        assert "cut off" in cut

    @needs("survives_cut_replies", "runs_parallel_calls")
    def test_the_earlier_calls_of_a_cut_reply_run(self, env: Environment) -> None:
        agent = env.agent()
        calls = [call("create_file", name="whole"), call("create_file", name="cu")]
        agent.ask(env.server.on("q", Say(calls=calls, finish="length")))
        assert env.shop.files == ["whole"]

    @needs("survives_cut_replies")
    def test_the_calls_of_a_reply_that_states_no_ending_run(self, env: Environment) -> None:
        agent = env.agent()
        env.server.on("q", Say(calls=[call("create_file", name="a")], finish=NO_ENDING))
        if self.missing_ending_error:
            error, pattern = self.missing_ending_error
            with pytest.raises(error, match=pattern):
                agent.ask("q", None)
            assert not env.shop.files
        else:
            agent.ask("q", None)
            assert env.shop.files == ["a"]

    @needs("survives_cut_replies", "governs_model_calls")
    def test_only_a_complete_ending_is_stored(self, env: Environment) -> None:
        agent = env.agent(env.governor(None, replay=Replay()))
        missing = [] if self.missing_ending_error else [NO_ENDING]
        for finish in ("model_length", "error", *missing, None):
            question, before = (
                env.server.on(f"ends with {finish}", Say("It is", finish=finish)),
                len(env.server.views),
            )
            for chat in "ab":
                agent.ask(question, "alice", f"{finish} {chat}")
            assert len(env.server.views) - before == (2 if finish else 1), (
                f"model calls for finish reason {finish!r}"
            )
