"""Scenarios for the context budget, which shortens the tool results that the model is sent."""

import re

from governor_core import ContextBudget
from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.adapter.testing.environment import Environment
from governor_core.adapter.testing.model.script import Reply, View, call
from governor_core.adapter.testing.shop import ORDER


class ContextScenarios(Scenarios):
    @needs("governs_model_calls")
    def test_a_repeat_is_sent_once_and_earlier_messages_stay_as_they_were(self, env: Environment) -> None:
        agent = env.agent(env.governor(context=ContextBudget(text_limit=2000)))
        env.shop.orders = dict.fromkeys("123", "open " * 200 + "end")
        agent.ask(env.server.on("orders", *(call("get_order", order_id=number) for number in "123"), "Done."))
        first, *repeats = env.server.views[-1].results
        assert first == env.shop.orders["1"]
        assert ["same text as tool result 1" in each for each in repeats] == [True] * 2
        before, after = (view.messages for view in env.server.views[-2:])
        assert after[: len(before)] == before
        assert {view.offered[-1] for view in env.server.views} == {"read_cut_result"}

    @needs("governs_model_calls")
    def test_a_result_is_compacted_once_and_then_stays_as_it_was(self, env: Environment) -> None:
        agent = env.agent(env.governor(context=ContextBudget(compact=["get_*"])))
        lines = "\n".join(f"item {number} is packed and ready" for number in range(40))
        env.shop.orders = {"1": '{"total": 1.50, "note": "a  b"}', "2": lines, "3": f"late\n{lines}"}
        agent.ask(env.server.on("orders", *(call("get_order", order_id=number) for number in "123"), "Done."))
        first, second, third = env.server.views[-1].results
        assert (first, second) == ('{"total":1.50,"note":"a  b"}', lines)
        assert "the same as lines 2 to 39 of tool result 2" in third
        before, after = (view.messages for view in env.server.views[-2:])
        assert after[: len(before)] == before

    @needs("governs_model_calls")
    def test_a_long_result_is_cut_and_the_model_reads_on(self, env: Environment) -> None:
        agent = env.agent(env.governor(context=ContextBudget(text_limit=2000)))
        env.shop.orders["7"] = "head " * 300 + "needle " + "tail " * 300

        def model(view: View) -> Reply:
            if view.step != 1:
                return "Found." if view.step else ORDER
            name, start = re.findall(r'result_id="(\w+)", start=(\d+)', view.results[0])[0]
            return call("read_cut_result", result_id=name, start=int(start))

        agent.ask(env.server.on("order", model))
        cut, page = env.server.views[-1].results
        assert "needle" not in cut
        assert len(cut) <= 2000
        assert "needle" in page
        assert env.server.views[-1].offered[-1] == "read_cut_result"
