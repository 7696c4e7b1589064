"""Scenarios for replay, which answers a repeated model request from the store."""

import json

from governor_core import Replay
from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.adapter.testing.environment import Environment
from governor_core.adapter.testing.model.replies import TOKENS_PER_REPLY
from governor_core.adapter.testing.model.script import Say
from governor_core.adapter.testing.shop import CANCEL, ORDER


class ReplayScenarios(Scenarios):
    @needs("governs_model_calls")
    def test_the_model_takes_over_only_where_the_evidence_differs(self, env: Environment) -> None:
        gov = env.governor(replay=Replay())
        agent = env.agent(gov)
        question = env.server.on("Where is order 7?", ORDER)

        def ask(chat: str, user: str = "alice") -> tuple[list[str], int, int]:
            return agent.results(question, user, chat), len(env.server.views), env.shop.runs["get_order"]

        assert ask("first") == ask("again") == (["open"], 2, 1)
        assert gov.stats().replay.hits == 2
        gov.invalidate("order:7")
        assert ask("nothing changed") == (["open"], 2, 2)
        env.shop.orders["7"] = "shipped"
        gov.invalidate("order:7")
        assert ask("changed") == (["shipped"], 3, 3)
        assert ask("first", "bob") == (["shipped"], 5, 4)
        with gov.answers.regenerate():
            assert ask("regenerated") == (["shipped"], 7, 4)

    @needs("governs_model_calls")
    def test_a_replayed_turn_leaves_the_history_that_a_live_one_would(self, env: Environment) -> None:
        gov = env.governor(replay=Replay())
        agent = env.agent(gov)
        first = env.server.on("first", Say("Looking.", [ORDER]), "It is open.")
        second, third = env.server.on("second", "Still open."), env.server.on("third", "Bye.")
        for chat in ("live", "replayed"):
            assert [agent.ask(question, "alice", chat) for question in (first, second)] == [
                "It is open.",
                "Still open.",
            ]
        assert len(env.server.views) == 3
        assert gov.stats().replay.tokens_saved == 3 * TOKENS_PER_REPLY
        with gov.answers.regenerate():
            for chat in ("live", "replayed"):
                agent.ask(third, "alice", chat)
        live, replayed = (view.messages for view in env.server.views[-2:])
        assert [each.get("role") for each in live] == [each.get("role") for each in replayed]
        assert "It is open." in json.dumps(replayed)

    @needs("governs_model_calls")
    def test_a_turn_that_writes_is_decided_by_the_model_every_time(self, env: Environment) -> None:
        agent = env.agent(env.governor(replay=Replay()))
        question = env.server.on("Cancel it", CANCEL, ORDER)
        for chat in "ab":
            agent.ask(question, "alice", chat)
        assert len(env.server.views) == 6
        assert env.shop.runs["cancel_order"] == 2

    @needs("governs_model_calls", "survives_cut_replies")
    def test_a_truncated_answer_and_leaked_markup_are_not_replayed(self, env: Environment) -> None:
        gov = env.governor(replay=Replay())
        agent = env.agent(gov)
        for question in (
            env.server.on("long", Say("It is", finish="length")),
            env.server.on("leak", "<tool_call>{}"),
        ):
            for chat in "ab":
                agent.ask(question, "alice", question + chat)
        assert len(env.server.views) == 4
        assert gov.stats().replay.size == 0
