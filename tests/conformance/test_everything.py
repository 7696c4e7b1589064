"""Every capability at once, on a shared store."""

import pytest

from governor_core import Breaker, Cap, ContextBudget, Governor, Read, Replay, Retry, Selection, Write
from governor_core.inbound import Pipeline
from tests.conformance.conftest import DECLARATIONS
from tests.support.scripted_server import call


@pytest.mark.needs_step_door
@pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)
def test_a_customer_sees_her_own_confirmed_write_and_no_other_customers_answer(
    make_agent, server, backend, store_url
):
    running = {"resources": "order:{order_id}", "timeout": 20, "breaker": Breaker()}
    declared = {
        **DECLARATIONS,
        "get_order": Read(share="user", retry=Retry(), **running),
        "cancel_order": Write(confirm=True, once_within=600, **running),
    }
    options = {
        "replay": Replay(),
        "inbound": Pipeline.default(),
        "context": ContextBudget(caps={"*": Cap(5)}),
    }
    status = server.on("Status of order 7", call("get_order", order_id="7"))
    (
        server.on("Cancel order 7", call("cancel_order", order_id="7"), "Are you sure?"),
        server.on("yes", lambda view: "Done."),
    )
    with Governor(declared, store=store_url, **options) as gov:
        agent = make_agent(governor=gov, select=Selection(2))
        assert [agent.ask(status, "alice", chat) for chat in "ab"] == ['["open"]'] * 2 and len(
            server.views
        ) == 2
        assert [agent.ask(text, "alice", "c") for text in ("Cancel order 7", "yes")] == [
            "Are you sure?",
            "Done.",
        ]
        assert [agent.ask(status, user, "d") for user in ("alice", "bob")] == ['["cancelled"]'] * 2
        assert backend.runs == {"get_order": 3, "cancel_order": 1} and gov.health.of("get_order").calls == 3
