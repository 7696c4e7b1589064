"""Scenarios for retries, circuit breakers, timeouts and batches."""

import json

from governor_core import Batch, Breaker, Read, Retry
from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.adapter.testing.environment import Environment
from governor_core.adapter.testing.model.script import Json, call
from governor_core.adapter.testing.shop import ORDER
from governor_core.adapter.testing.timing import TIMEOUT


class ExecutionScenarios(Scenarios):
    def test_a_transient_failure_is_retried_and_then_a_breaker_opens(self, env: Environment) -> None:
        runs = []

        def get_order(order_id: str) -> str:
            """Gets an order."""
            runs.append(order_id)
            if len(runs) == 1:
                raise ConnectionError
            return {"1": "open", "2": "Error: order not found"}.get(order_id, "Error: HTTP 503")

        breaker = Breaker(failures=1, equivalents="find_order")
        gov = env.governor({"get_order": Read(retry=Retry(attempts=2, backoff=0), breaker=breaker)})
        question = env.server.on("orders", *(call("get_order", order_id=number) for number in "12341"))
        said = env.agent(gov, [get_order]).results(question)
        health = gov.health.of("get_order")
        assert said[:3] + said[4:] == ["open", "Error: order not found", "Error: HTTP 503", "open"]
        assert "tried again in 30 seconds" in said[3]
        assert "find_order" in said[3]
        assert (len(runs), health.successes, health.failures, health.mistakes) == (5, 1, 3, 1)

    def test_a_timeout_is_an_error_result_for_the_model(self, env: Environment) -> None:
        env.shop.during["get_order"] = env.pause.block
        gov = env.governor({"get_order": Read(timeout=0.1)})
        said = env.agent(gov).ask(env.server.on("slow", ORDER))
        assert "timed out after 0.1 seconds" in said

    @needs("runs_parallel_calls")
    def test_a_steps_calls_go_out_in_one_batch(self, env: Environment) -> None:
        batches = []

        def get_orders(calls: list[Json]) -> list[str]:
            batches.append(len(calls))
            return [f"order {each['order_id']}" for each in calls]

        gov = env.governor({"get_order": Read(batch=Batch(get_orders, window=TIMEOUT, max_size=4))})
        asked = [call("get_order", order_id=number) for number in "1234"]
        said = env.agent(gov).ask(env.server.on("orders", asked, asked))
        assert sorted(json.loads(said)) == sorted([f"order {number}" for number in "1234"] * 2)
        assert batches == [4]
        assert not env.shop.runs
