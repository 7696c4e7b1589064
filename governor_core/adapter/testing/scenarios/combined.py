"""Scenarios for all capabilities at once."""

import json
import re
from pathlib import Path
from typing import Literal

import pytest

from governor_core import (
    Breaker,
    Cap,
    ContextBudget,
    Event,
    Governor,
    Poll,
    PromptCache,
    Read,
    ReadAhead,
    Replay,
    Retry,
    Selection,
    SpendLimit,
    Write,
)
from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.adapter.testing.environment import Environment, Tools
from governor_core.adapter.testing.model.script import Json, Reply, View, call, forever
from governor_core.adapter.testing.scenarios.prompt_cache import as_seen
from governor_core.adapter.testing.shop import CANCEL, DECLARATIONS, ORDER
from governor_core.adapter.testing.timing import TIMEOUT
from governor_core.inbound import Pipeline, io_guardrail
from governor_core.transcript import Message, ToolUse

_ORDERS = {"alice": "A1071", "bob": "B2082"}
_WHERE, _CANCEL = "Where is order {order}?", "Cancel order {order}, and write to {email}"
# Who speaks, in which conversation, and the order's status as the model must then know it.
_TURNS = (
    ("alice", "a", _WHERE, "OPEN"),
    ("bob", "a", _WHERE, "OPEN"),
    ("alice", "b", _WHERE, "OPEN"),
    ("alice", "a", _CANCEL, None),
    ("bob", "a", _CANCEL, None),
    ("alice", "a", "yes", "CANCELLED"),
    ("bob", "a", "No", None),
    ("bob", "a", _WHERE, "OPEN"),
    ("alice", "b", _WHERE, "CANCELLED"),
    ("alice", "b", _CANCEL, None),
    ("alice", "b", "yes", "CANCELLED"),
)


def _support_model(view: View) -> Reply:
    """Makes the one call that a question needs, unless it has the result, and then gives the last status."""
    seen = json.dumps(view.messages)
    if view.results or "<tool-data-" in view.question or view.question.startswith("No"):
        return str(["", *re.findall(r"\d is (\w+)", seen)][-1].upper())
    order = re.findall(r"order ([AB]\d+)", view.question)[0]
    if view.question.startswith("Where"):
        return call("get_order", order_id=order)
    arguments = {"order_id": order, "email": re.findall(r"\[email-\w+\]", view.question)[0]}
    return call("call_found_tool", name="cancel_order", arguments=json.dumps(arguments))


def _with_everything(env: Environment, folder: Path, own_steps: str) -> Governor:
    gov = env.governor(
        {
            "get_order": DECLARATIONS["get_order"],
            "cancel_order": Write(resources="order:{order_id}", confirm=True, once_within=600),
        },
        store=f"sqlite:///{folder}/governor.db?timeout={TIMEOUT}",
        inbound=Pipeline.default(io_guardrail(personal_data="mask")),
        replay=Replay(share="everyone"),
        read_ahead=ReadAhead("get_*", from_messages=True, hold_back=0),
        prompt_cache=PromptCache(provider="openai"),
        context=ContextBudget(compact="get_*"),
        limits=SpendLimit(model_calls=20, per="user"),
        recording=folder / "recording.jsonl",
        verify=1,
        own_steps=own_steps,
    )
    gov.read_ahead.learn(
        [
            Message("user", f"Where is order {order}?"),
            Message("assistant", calls=[ToolUse("get_order", {"order_id": order}, "1")]),
        ]
        for order in (f"C300{number}" for number in range(8))
    )
    return gov


class CombinedScenarios(Scenarios):
    @needs("governs_model_calls", "search_extra")
    def test_a_customer_sees_her_own_confirmed_write_and_no_other_customers_answer(
        self, env: Environment, store: str
    ) -> None:
        running: Json = {"resources": "order:{order_id}", "timeout": TIMEOUT, "breaker": Breaker()}
        declared: dict[str, Read | Write | Poll] = {
            **DECLARATIONS,
            "get_order": Read(share="user", retry=Retry(), **running),
            "cancel_order": Write(confirm=True, once_within=600, **running),
        }
        options = {
            "replay": Replay(),
            "inbound": Pipeline.default(),
            "context": ContextBudget(caps={"*": Cap(5)}),
        }
        status = env.server.on("Status of order 7", ORDER)
        env.server.on("Cancel order 7", CANCEL, "Are you sure?")
        env.server.on("yes", forever("Done."))
        gov = env.governor(declared, store=store, **options)
        agent = env.agent(gov, select=Selection(2))
        assert [agent.ask(status, "alice", chat) for chat in "ab"] == ['["open"]'] * 2
        assert len(env.server.views) == 2
        assert [agent.ask(text, "alice", "c") for text in ("Cancel order 7", "yes")] == [
            "Are you sure?",
            "Done.",
        ]
        assert [agent.ask(status, user, "d") for user in ("alice", "bob")] == ['["cancelled"]'] * 2
        assert env.shop.runs == {"get_order": 3, "cancel_order": 1}
        assert gov.health.of("get_order").calls == 3

    @needs("governs_model_calls", "search_extra")
    @pytest.mark.parametrize("own_steps", ["calls", "results"])
    def test_two_customers_talk_with_every_capability_on(
        self, env: Environment, tmp_path: Path, own_steps: Literal["calls", "results"]
    ) -> None:
        cancelled: list[tuple[str, str]] = []

        def get_order(order_id: str) -> str:
            """Get an order's status."""
            status = "cancelled" if order_id in dict(cancelled) else "open"
            items = [{"name": f"tea {number}", "price": number} for number in range(20)]
            return json.dumps({"status": f"{order_id} is {status}", "items": items}, indent=1)

        def cancel_order(order_id: str, email: str) -> str:
            """Cancel an order."""
            cancelled.append((order_id, email))
            return f"{order_id} is cancelled, and {email} was told"

        gov, events, last = _with_everything(env, tmp_path, own_steps), list[Event](), dict[object, View]()
        gov.subscribe(events.append)
        tools: Tools = [get_order, cancel_order, env.shop.search_docs, env.shop.list_files]
        agent = env.agent(gov, tools, Selection(1, pinned=["get_order"]))
        for user, chat, text, status in _TURNS:
            env.server.views.clear()
            env.server.on(text.format(order=_ORDERS[user], email="[email]"), _support_model)
            answer = agent.ask(text.format(order=_ORDERS[user], email=f"{user}@shop.test"), user, chat)
            assert status in (answer, None), (user, text)
            for view in env.server.views:
                assert set(re.findall(r"\b[AB]\d{4}\b|\w+@shop", json.dumps(view.body))) == {_ORDERS[user]}
                earlier, last[user, chat] = last.get((user, chat), view), view
                assert view.offered == earlier.offered
                if "tools" in view.body:  # a ReAct agent itself drops a turn's steps when the turn ends
                    assert as_seen(view.messages)[: len(earlier.messages)] == as_seen(earlier.messages)
        gov.close()
        assert cancelled == [("A1071", "alice@shop.test")]
        assert "@shop" not in (tmp_path / "recording.jsonl").read_text()
        assert {"read_ahead", "hit", "shape", "confirm", "already_done"} <= {each.kind for each in events}

    @needs("governs_model_calls")
    def test_an_ok_to_a_spend_limit_confirms_no_call(self, env: Environment) -> None:
        gov = env.governor(
            {**DECLARATIONS, "cancel_order": Write(confirm=True)},
            inbound=Pipeline.default(),
            limits=SpendLimit(model_calls=1, per="turn"),
        )
        agent = env.agent(gov)
        assert "spend limit" in agent.ask(env.server.on("Cancel order 7", CANCEL))
        assert agent.ask(env.server.on("OK", forever("Shall I cancel it?"))) == "Shall I cancel it?"
        assert not env.shop.runs
