"""Health, retries, breakers, batches and selection, through every adapter."""

import json

import pytest

from governor_core import Batch, Breaker, Governor, Read, Retry, Selection
from tests.support.doubles import PATIENCE, Counter
from tests.support.scripted_server import call


def test_a_transient_failure_is_retried_and_then_a_breaker_opens(make_agent, server):
    results = Counter(ConnectionError(), "open", "Error: order not found", "Error: HTTP 503")

    def get_order(order_id: str) -> str:
        """Gets an order."""
        return results()

    breaker = Breaker(failures=1, equivalents="find_order")
    with Governor({"get_order": Read(retry=Retry(attempts=2, backoff=0), breaker=breaker)}) as gov:
        question = server.on("orders", *(call("get_order", order_id=number) for number in "12341"))
        said = json.loads(make_agent([get_order], gov).ask(question, "alice"))
        health = gov.health.of("get_order")
    assert said[:3] + said[4:] == ["open", "Error: order not found", "Error: HTTP 503", "open"]
    assert "tried again in 30 seconds" in said[3] and "find_order" in said[3]
    assert (results.runs, health.successes, health.failures, health.mistakes) == (5, 1, 3, 1)


def test_a_timeout_is_an_error_result_for_the_model(make_agent, server, backend, gate):
    backend.during["get_order"] = gate.hold
    with Governor({"get_order": Read(timeout=0.1)}) as gov:
        said = make_agent(governor=gov).ask(server.on("slow", call("get_order", order_id="7")), "alice")
    assert "timed out after 0.1 seconds" in said


@pytest.mark.needs_parallel_calls
def test_a_steps_calls_go_out_in_one_batch(make_agent, server, backend):
    batches = []

    def get_orders(calls):
        batches.append(len(calls))
        return [f"order {each['order_id']}" for each in calls]

    with Governor({"get_order": Read(batch=Batch(get_orders, window=PATIENCE, max_size=4))}) as gov:
        asked = [call("get_order", order_id=number) for number in "1234"]
        said = make_agent(governor=gov).ask(server.on("orders", asked, asked), "alice")
    assert sorted(json.loads(said)) == sorted([f"order {number}" for number in "1234"] * 2)
    assert batches == [4] and not backend.runs


@pytest.mark.needs_step_door
def test_the_offered_tools_only_grow_and_keep_their_order(make_agent, server, gov):
    agent = make_agent(select=Selection(1, pinned="job_status"))
    questions = [
        server.on("Search the documentation, hurry", call("search_docs", query="x")),
        server.on("yes", "Fine."),
        server.on("Cancel it", "Done."),
    ]
    for question in questions:
        agent.ask(question, "alice")
    first = ["job_status", "search_docs"]
    assert [view.offered for view in server.views] == [first, first, first, [*first, "cancel_order"]]
    agent.ask(questions[2], "bob")
    assert server.views[-1].offered == ["job_status", "cancel_order"]
