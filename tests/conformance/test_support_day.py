"""A support agent's day, through every adapter. The model is the scripted server."""

import json

import pytest

from governor_core import Governor, Read
from tests.support.doubles import in_thread
from tests.support.scripted_server import Say, call, forever

ORDER = call("get_order", order_id="7")
CANCEL = call("cancel_order", order_id="7")
DOCS = call("search_docs", query="refunds")


def results(text):
    return json.loads(text)


def test_a_repeated_read_runs_once_while_the_history_grows(agent, server, backend, gov):
    assert results(agent.ask(server.on("twice", ORDER, ORDER), "alice")) == ["open", "open"]
    assert results(agent.ask(server.on("again", ORDER), "alice")) == ["open"]
    stats = gov.stats()
    assert backend.runs == {"get_order": 1}
    assert (stats.calls, stats.misses, stats.hits, stats.size, stats.bypass_reasons) == (3, 1, 2, 1, {})


def test_a_result_expires(agent, server, backend, clock):
    agent.ask(server.on("order", ORDER), "alice")
    backend.orders["7"] = "shipped"
    clock.advance(60)
    assert results(agent.ask("order", "alice")) == ["shipped"]


@pytest.mark.needs_parallel_calls
def test_equal_parallel_reads_run_once_and_are_no_loop(agent, server, backend, gov, followers):
    backend.during["get_order"] = lambda: followers.expect(2)
    assert results(agent.ask(server.on("order", [ORDER] * 6), "alice")) == ["open"] * 6
    assert backend.runs == {"get_order": 1}
    assert gov.stats().joins >= 2 and gov.stats().loops_warned == 0


def test_two_customers_share_the_docs_and_not_an_order(agent, server, backend):
    agent.ask(server.on("both", DOCS, ORDER), "alice")
    backend.orders["7"] = "bob's"
    assert results(agent.ask("both", "bob")) == ["about refunds", "bob's"]
    assert results(agent.ask("both", "alice", chat="another")) == ["about refunds", "open"]
    assert backend.runs == {"search_docs": 1, "get_order": 2}


def test_conversations_share_nothing_by_default(agent, server, backend):
    server.on("files", call("list_files", folder="."))
    for user, chat in [("alice", "one"), ("alice", "two"), (None, "three"), (None, "four"), ("alice", "one")]:
        agent.ask("files", user, chat)
    assert backend.runs == {"list_files": 4}


def test_a_read_after_a_cancel_is_fresh_for_everyone(agent, server, backend):
    agent.ask(server.on("order", ORDER), "bob")
    assert results(agent.ask(server.on("cancel", ORDER, CANCEL, ORDER), "alice")) == [
        "open",
        "ok",
        "cancelled",
    ]
    assert results(agent.ask("order", "bob")) == ["cancelled"]


def test_a_read_that_races_a_cancel_is_neither_joined_nor_stored(agent, server, backend, gate):
    backend.during["get_order"] = gate.hold
    slow = in_thread(agent.ask, server.on("order", ORDER), "alice", "slow")
    gate.reached()
    assert results(agent.ask(server.on("cancel", CANCEL, ORDER), "alice", "quick")) == ["ok", "cancelled"]
    gate.open()
    assert results(slow.result()) == ["open"]
    assert results(agent.ask("order", "alice", "later")) == ["cancelled"]


def test_an_undeclared_tool_always_runs_and_invalidates(agent, server, backend):
    listing, create = call("list_files", folder="."), call("create_file", name="a")
    answer = agent.ask(server.on("files", listing, create, create, listing), "alice")
    assert results(answer) == ["files: ", "created", "created", "files: a a"]


def test_an_error_result_is_not_stored(agent, server, backend):
    backend.orders["7"] = '{"error": "try later"}'
    backend.during["get_order"] = backend.orders.clear
    assert results(agent.ask(server.on("order", ORDER, ORDER), "alice"))[1] == "open"


def test_two_closures_of_one_name_share_nothing(make_agent, server):
    def tool_of(tenant):
        def search_docs(query: str) -> str:
            """Search the documentation."""
            return tenant

        return search_docs

    gov = Governor({"search_docs": Read(share="everyone")})
    server.on("docs", DOCS)
    answers = [make_agent([tool_of(tenant)], gov).ask("docs", "alice") for tenant in ("acme", "globex")]
    assert [results(answer) for answer in answers] == [["acme"], ["globex"]]


def test_a_loop_is_warned_of_at_the_third_call_and_runs_no_further_than_the_fifth(agent, server, backend):
    answer = agent.ask(server.on("stuck", *[ORDER] * 7), "alice")
    seen = server.views[-1].results
    assert seen[:2] == ["open", "open"]
    assert all(each.startswith("open") and "Loop warning" in each for each in seen[2:4])
    assert backend.runs == {"get_order": 4}  # the second was a hit
    if not agent.sees_steps:
        assert "turn is stopped" in results(answer)[4] and "was not run" in results(answer)[6]
    assert results(agent.ask(server.on("a new turn", ORDER), "alice")) == ["open"]


@pytest.mark.needs_model_step
@pytest.mark.parametrize(
    ("script", "model_calls", "named"),
    [
        (forever(ORDER), 5, "get_order"),
        (forever(ORDER, DOCS), 9, "get_order"),
        (lambda view: call("find_invoice", attempt=view.step), 5, "find_invoice"),
        (
            lambda view: Say(f"Try {view.step}.", [call("search_docs", query="x", note=str(view.step))]),
            5,
            "search_docs",
        ),
    ],
    ids=["stuck", "cycle", "no such tool", "prose and a noisy argument"],
)
def test_a_loop_ends_the_run_with_a_valid_transcript(agent, server, gov, script, model_calls, named):
    answer = agent.ask(server.on("loop", script), "alice")
    assert "stuck in a loop" in answer and named in answer
    assert len(server.views) == model_calls
    assert any("Loop warning" in each for each in server.views[-1].results)
    assert gov.stats().loops_stopped == 1
    # The server checks the whole transcript, which now ends with the governor's message.
    assert results(agent.ask(server.on("next", DOCS), "alice")) == ["about refunds"]
    assert "stuck in a loop" in json.dumps(server.views[-1].body)


def test_a_job_of_fifteen_steps_finishes(agent, server, backend, gov):
    job = [step for n in range(7) for step in (DOCS, call("cancel_order", order_id=str(n)))]
    assert results(agent.ask(server.on("job", *job, DOCS), "alice")) == ["about refunds", "ok"] * 7 + [
        "about refunds"
    ]
    assert backend.runs == {"search_docs": 1, "cancel_order": 7}


def test_polling_finishes(agent, server, backend):
    server.on(
        "wait", lambda view: "finished" if view.results[-1:] == ["done"] else call("job_status", job="1")
    )
    assert agent.ask("wait", "alice") == "finished"
    assert server.views[-1].results == ["pending"] * 10 + ["done"]


def test_the_same_question_in_six_turns_is_no_loop(agent, server, gov):
    server.on("order", ORDER)
    assert [results(agent.ask("order", "alice")) for _ in range(6)] == [["open"]] * 6
    assert gov.stats().hits == 5
