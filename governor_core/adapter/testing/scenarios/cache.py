"""Scenarios for cached reads: who shares them, and what makes them stale."""

import json
from collections.abc import Callable

from governor_core import Read, Write
from governor_core.adapter.testing.base import Scenarios
from governor_core.adapter.testing.environment import Environment
from governor_core.adapter.testing.model.script import call
from governor_core.adapter.testing.shop import CANCEL, DOCS, ORDER
from governor_core.adapter.testing.timing import TIMEOUT, in_thread


class CacheScenarios(Scenarios):
    def test_a_repeated_read_runs_once_while_the_history_grows(self, env: Environment) -> None:
        gov = env.governor()
        agent = env.agent(gov)
        assert agent.results(env.server.on("twice", ORDER, ORDER)) == ["open", "open"]
        assert agent.results(env.server.on("again", ORDER)) == ["open"]
        stats = gov.stats()
        assert env.shop.runs == {"get_order": 1}
        assert (stats.calls, stats.misses, stats.hits, stats.size, stats.bypass_reasons) == (3, 1, 2, 1, {})

    def test_a_result_expires(self, env: Environment) -> None:
        agent = env.agent()
        agent.ask(env.server.on("order", ORDER))
        env.shop.orders["7"] = "shipped"
        env.clock.now += 60
        assert agent.results("order") == ["shipped"]

    def test_two_customers_share_the_docs_and_not_an_order(self, env: Environment) -> None:
        agent = env.agent()
        agent.ask(env.server.on("both", DOCS, ORDER))
        env.shop.orders["7"] = "bob's"
        assert agent.results("both", "bob") == ["about refunds", "bob's"]
        assert agent.results("both", "alice", conversation="another") == ["about refunds", "open"]
        assert env.shop.runs == {"search_docs": 1, "get_order": 2}

    def test_a_result_names_its_resource_and_its_ttl(self, env: Environment) -> None:
        runs: list[str] = []

        def get_customer(name: str) -> str:
            """Get a customer."""
            runs.append(name)
            return json.dumps({"lasts": 30})

        def cancel_order(order_id: str) -> str:
            """Cancel an order."""
            return json.dumps({"customer": {"name": "ann"}})

        declarations = {
            "get_customer": Read(resources="customer:{name}", ttl=lambda result: result["lasts"]),
            "cancel_order": Write(resources="customer:{$result.customer.name}"),
        }
        agent = env.agent(env.governor(declarations), [get_customer, cancel_order])
        ann, bob = call("get_customer", name="ann"), call("get_customer", name="bob")
        agent.ask(env.server.on("cancel", ann, bob, CANCEL, ann, bob))
        assert runs == ["ann", "bob", "ann"]
        env.clock.now += 30
        agent.ask(env.server.on("later", bob))
        assert runs[3:] == ["bob"]

    def test_conversations_share_nothing_by_default(self, env: Environment) -> None:
        agent = env.agent()
        env.server.on("files", call("list_files", folder="."))
        for user, chat in [
            ("alice", "one"),
            ("alice", "two"),
            (None, "three"),
            (None, "four"),
            ("alice", "one"),
        ]:
            agent.ask("files", user, chat)
        assert env.shop.runs == {"list_files": 4}

    def test_a_read_after_a_cancel_is_fresh_for_everyone(self, env: Environment) -> None:
        agent = env.agent()
        agent.ask(env.server.on("order", ORDER), "bob")
        assert agent.results(env.server.on("cancel", ORDER, CANCEL, ORDER)) == [
            "open",
            "ok",
            "cancelled",
        ]
        assert agent.results("order", "bob") == ["cancelled"]

    def test_a_read_that_races_a_cancel_is_neither_joined_nor_stored(self, env: Environment) -> None:
        agent = env.agent()
        env.shop.during["get_order"] = env.pause.block
        slow = in_thread(agent.results, env.server.on("order", ORDER), "alice", "slow")
        env.pause.wait_until_blocked()
        assert agent.results(env.server.on("cancel", CANCEL, ORDER), "alice", "quick") == ["ok", "cancelled"]
        env.pause.release()
        assert slow.result(TIMEOUT) == ["open"]
        assert agent.results("order", "alice", "later") == ["cancelled"]

    def test_an_undeclared_tool_always_runs_and_invalidates(self, env: Environment) -> None:
        agent = env.agent()
        listing, create = call("list_files", folder="."), call("create_file", name="a")
        answer = agent.results(env.server.on("files", listing, create, create, listing))
        assert answer == ["files: ", "created", "created", "files: a a"]

    def test_an_error_result_is_not_stored(self, env: Environment) -> None:
        agent = env.agent()
        env.shop.orders["7"] = '{"error": "try later"}'
        env.shop.during["get_order"] = env.shop.orders.clear
        assert agent.results(env.server.on("order", ORDER, ORDER))[1] == "open"

    def test_two_closures_of_one_name_share_nothing(self, env: Environment) -> None:
        def tool_of(tenant: str) -> Callable[..., str]:
            def search_docs(query: str) -> str:
                """Search the documentation."""
                return tenant

            return search_docs

        gov = env.governor({"search_docs": Read(share="everyone")})
        env.server.on("docs", DOCS)
        answers = [env.agent(gov, [tool_of(tenant)]).results("docs") for tenant in ("acme", "globex")]
        assert answers == [["acme"], ["globex"]]
