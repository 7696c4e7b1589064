"""Scenarios for loop detection, which must stop a stuck agent and no other."""

import json

import pytest

from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.adapter.testing.environment import Environment
from governor_core.adapter.testing.model.script import Say, Script, call, forever
from governor_core.adapter.testing.shop import DOCS, ORDER


class LoopScenarios(Scenarios):
    def test_a_loop_is_warned_of_at_the_third_call_and_runs_no_further_than_the_fifth(
        self, env: Environment
    ) -> None:
        agent = env.agent()
        answer = agent.ask(env.server.on("stuck", *[ORDER] * 7))
        seen = env.server.views[-1].results
        assert seen[:2] == ["open", "open"]
        assert all(each.startswith("open") and "Loop warning" in each for each in seen[2:4])
        assert env.shop.runs == {"get_order": 4}  # the second was a hit
        if not self.sees_model_steps:
            assert "turn is stopped" in json.loads(answer)[4]
            assert "was not run" in json.loads(answer)[6]
        assert agent.results(env.server.on("a new turn", ORDER)) == ["open"]

    @needs("sees_model_steps")
    @pytest.mark.parametrize(
        ("script", "model_calls", "named"),
        [
            (forever(ORDER), 5, "get_order"),
            (forever(ORDER, DOCS), 9, "get_order"),
            (lambda view: call("find_invoice", attempt=view.step), 5, "find_invoice"),
            (
                lambda view: Say(f"Try {view.step}.", [call("search_docs", query="x", note=str(view.step))]),
                5,
                "search_docs",
            ),
        ],
        ids=["stuck", "cycle", "no such tool", "prose and a noisy argument"],
    )
    def test_a_loop_ends_the_run_with_a_valid_transcript(
        self, env: Environment, script: Script, model_calls: int, named: str
    ) -> None:
        gov = env.governor()
        agent = env.agent(gov)
        answer = agent.ask(env.server.on("loop", script))
        assert "stuck in a loop" in answer
        assert named in answer
        assert len(env.server.views) == model_calls
        assert any("Loop warning" in each for each in env.server.views[-1].results)
        assert gov.stats().loops_stopped == 1
        # The server checks the whole transcript, which now ends with the governor's message.
        assert agent.results(env.server.on("next", DOCS)) == ["about refunds"]
        assert "stuck in a loop" in json.dumps(env.server.views[-1].body)

    @needs("sees_model_steps")
    def test_a_new_unknown_tool_at_each_step_is_warned_of_and_not_stopped(self, env: Environment) -> None:
        gov = env.governor()
        env.agent(gov).ask(env.server.on("guess", *[call(f"find_invoice_{n}") for n in range(6)]))
        seen = env.server.views[-1].results
        assert ["Loop warning" in each for each in seen] == [False] * 2 + [True] * 4
        assert gov.stats().loops_stopped == 0

    def test_a_job_of_fifteen_steps_finishes(self, env: Environment) -> None:
        gov = env.governor()
        agent = env.agent(gov)
        job = [step for n in range(7) for step in (DOCS, call("cancel_order", order_id=str(n)))]
        assert agent.results(env.server.on("job", *job, DOCS)) == ["about refunds", "ok"] * 7 + [
            "about refunds"
        ]
        assert env.shop.runs == {"search_docs": 1, "cancel_order": 7}

    def test_polling_finishes(self, env: Environment) -> None:
        agent = env.agent()
        env.server.on(
            "wait", lambda view: "finished" if view.results[-1:] == ["done"] else call("job_status", job="1")
        )
        assert agent.ask("wait") == "finished"
        assert env.server.views[-1].results == ["pending"] * 10 + ["done"]

    def test_the_same_question_in_six_turns_is_no_loop(self, env: Environment) -> None:
        gov = env.governor()
        agent = env.agent(gov)
        env.server.on("order", ORDER)
        assert [agent.results("order") for _ in range(6)] == [["open"]] * 6
        assert gov.stats().hits == 5
