"""Scenarios for read-ahead, which makes predictable reads in the model's place."""

import json

from governor_core import Event, Read, ReadAhead
from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.adapter.testing.environment import Environment
from governor_core.adapter.testing.model.script import Reply, View, call
from governor_core.transcript import Message, ToolUse


def _logged(order_id: str) -> list[Message]:
    return [
        Message("assistant", calls=[ToolUse("my_orders", {"status": "open"}, "1")]),
        Message("tool", json.dumps({"orders": [order_id, f"{order_id}0"]}), call_id="1"),
        Message("assistant", calls=[ToolUse("get_order", {"order_id": order_id + n}, n) for n in ("", "0")]),
    ]


class ReadAheadScenarios(Scenarios):
    @needs("governs_model_calls")
    def test_the_model_is_next_asked_with_the_results_that_were_read_ahead(self, env: Environment) -> None:
        def my_orders(status: str) -> str:
            """List the user's orders."""
            return json.dumps({"orders": ["71", "72"]})

        def model(view: View) -> Reply:
            return json.dumps(view.results[1:]) if view.results else call("my_orders", status="open")

        declared = {"my_orders": Read(), "get_order": Read()}
        gov = env.governor(declared, read_ahead=ReadAhead("get_*", hold_back=0))
        gov.read_ahead.learn(_logged(str(number)) for number in range(5))
        before, events = gov.read_ahead.rules(), list[Event]()
        gov.subscribe(events.append)
        env.shop.orders |= {"71": "packed", "72": "shipped"}
        question = env.server.on("Where are my orders?", model)
        agent = env.agent(gov, [my_orders, env.shop.get_order])
        assert sorted(agent.results(question)) == ["packed", "shipped"]
        assert len(env.server.views) == 2
        assert "read_ahead" in [event.kind for event in events]
        assert gov.stats().spend.saved["read_ahead"].model_calls == 1
        assert gov.read_ahead.rules() == before  # the adapter has kept the step recognisable as ours
