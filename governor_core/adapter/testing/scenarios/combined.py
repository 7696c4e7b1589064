"""Scenarios for all capabilities at once."""

from governor_core import Breaker, Cap, ContextBudget, Poll, Read, Replay, Retry, Selection, Write
from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.adapter.testing.environment import Environment
from governor_core.adapter.testing.model.script import Json, forever
from governor_core.adapter.testing.shop import CANCEL, DECLARATIONS, ORDER
from governor_core.adapter.testing.timing import TIMEOUT
from governor_core.inbound import Pipeline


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
