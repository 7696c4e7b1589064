"""Scenarios for prompt caching, under which no request may change what an earlier one held."""

import itertools
import json
from typing import Any

from governor_core import ContextBudget, Event, PromptCache, Replay, Selection, Write
from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.adapter.testing.environment import Environment
from governor_core.adapter.testing.model.script import Call, call, forever
from governor_core.adapter.testing.shop import DECLARATIONS, DOCS, ORDER
from governor_core.inbound import Pipeline
from governor_core.transcript import BREAKPOINT_FIELDS

_SEARCH = call("search_more_tools", query="cancel an order")


def _found(name: str, **arguments: object) -> Call:
    return call("call_found_tool", name=name, arguments=json.dumps(arguments))


def as_seen(value: Any) -> Any:
    """Removes breakpoints, and writes a single text block as the text that it stands for."""
    if isinstance(value, dict):
        return {name: as_seen(each) for name, each in value.items() if name not in BREAKPOINT_FIELDS}
    if not isinstance(value, list):
        return value
    items = list(map(as_seen, value))
    is_text = len(items) == 1 and isinstance(items[0], dict) and items[0].keys() == {"type", "text"}
    return items[0]["text"] if is_text else items


class PromptCacheScenarios(Scenarios):
    @needs("governs_model_calls", "search_extra")
    def test_with_every_capability_on_each_request_extends_the_last(self, env: Environment) -> None:
        gov = env.governor(
            {**DECLARATIONS, "cancel_order": Write(confirm=True, once_within=600)},
            prompt_cache=PromptCache(provider="openai"),
            replay=Replay(),
            inbound=Pipeline.default(),
            context=ContextBudget(text_limit=2000),
        )
        events: list[Event] = []
        gov.subscribe(events.append)
        env.shop.orders = {"7": "long " * 1000, "8": "open " * 200, "9": "open " * 200}
        orders = [ORDER, *(call("get_order", order_id=number) for number in "89")]
        agent = env.agent(gov, select=Selection(1, pinned="get_order"))
        agent.ask(env.server.on("Search the documentation", DOCS, *orders, "Here."))
        agent.ask(env.server.on("Cancel order 7", _SEARCH, _found("cancel_order", order_id="7"), "Sure?"))
        assert "Cancel an order." in env.server.views[-1].results[0]
        assert env.shop.runs["cancel_order"] == 0
        assert agent.ask(env.server.on("yes", forever("Done."))) == "Done."
        assert env.shop.runs["cancel_order"] == 1

        views, is_react = env.server.views, "tools" not in env.server.views[0].body
        assert "cancel_order" not in views[0].offered
        for earlier, later in itertools.pairwise(views):
            assert later.offered == earlier.offered
            assert as_seen(later.body.get("tools")) == as_seen(earlier.body.get("tools"))
            assert later.body["prompt_cache_key"] == earlier.body["prompt_cache_key"]
            # A ReAct agent itself drops a turn's steps when the turn ends.
            if not is_react or later.question == earlier.question:
                assert as_seen(later.messages)[: len(earlier.messages)] == as_seen(earlier.messages)
        assert is_react or not [event.reason for event in events if event.kind == "prefix_break"]

    @needs("governs_model_calls", "search_extra")
    def test_a_found_tool_runs_under_its_own_declaration(self, env: Environment) -> None:
        gov = env.governor({**DECLARATIONS, "cancel_order": Write(resources="order:7", once_within=600)})
        cancel, unknown = _found("cancel_order", order_id="7"), _found("no_such_tool")
        question = env.server.on("Search the documentation", ORDER, cancel, cancel, ORDER, unknown)
        results = env.agent(gov, select=Selection(1, pinned="get_order", fixed=True)).results(question)
        assert [results[0], results[1], results[3]] == ["open", "ok", "cancelled"]
        assert "nothing ran" in results[4]
        assert env.shop.runs["cancel_order"] == 1
