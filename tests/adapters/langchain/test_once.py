import asyncio

import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware, ToolRetryMiddleware, wrap_tool_call
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt
from pydantic import BaseModel, Field

from governor_core import Governor, GovernorWarning, NotApplied, Write
from tests.adapters.langchain.conftest import asking, results, thread
from tests.support.doubles import Counter
from tests.support.scripted_server import call

pytestmark = pytest.mark.parametrize("store_url", ["memory", "sqlite", "redis"], indirect=True)
REFUND = call("refund", amount=20)


@pytest.fixture
def gov(store_url, clock):
    with Governor({"refund": Write(once_within=600)}, store=store_url, clock=clock) as gov:
        yield gov


def refunding(pay):
    @tool
    def refund(amount: int, currency: str = "EUR") -> str:
        """Refunds the order."""
        return pay()

    return [refund]


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize(
    ("error", "runs", "told"),
    [(TimeoutError(), 1, "outcome is unknown"), (NotApplied(), 2, "paid")],
    ids=["lost", "safe"],
)
def test_under_retries_a_lost_reply_pays_once(build, server, gov, place, is_async, error, runs, told):
    pay = Counter(error, "paid")
    agent = build(
        gov, refunding(pay), user="alice", **{place: [ToolRetryMiddleware(max_retries=2, initial_delay=0)]}
    )
    question = asking(server.on("q", REFUND, REFUND))
    first, second = results(asyncio.run(agent.ainvoke(question)) if is_async else agent.invoke(question))
    assert pay.runs == runs and told in first and told in second
    assert len(gov.unsettled()) == (runs == 1)


def test_a_pause_keeps_the_claim_for_that_call_alone(either, server, gov, clock):
    pay = Counter("paid")
    agent = either(
        gov, refunding(lambda: interrupt("ok?") and pay()), user="alice", checkpointer=InMemorySaver()
    )
    assert agent.invoke(asking(server.on("q", REFUND)), thread("first"))["__interrupt__"]
    clock.advance(3600)
    assert "waiting for approval" in results(agent.invoke(asking("q"), thread("second")))[0]
    assert [each.state for each in gov.unsettled()] == ["paused"]
    assert results(agent.invoke(Command(resume=True), thread("first"))) == ["paid"]
    assert "already done" in results(agent.invoke(asking("q"), thread("third")))[0] and pay.runs == 1


@pytest.mark.parametrize("mode", [{}, {"interrupt_mode": "per_call"}], ids=["batched", "per call"])
@pytest.mark.parametrize("place", ["before", "after"])
def test_an_approval_that_is_resumed_twice_from_its_checkpoint_pays_once(build, server, gov, place, mode):
    pay = Counter("paid")
    approval = HumanInTheLoopMiddleware({"refund": True}, **mode)
    agent = build(gov, refunding(pay), user="alice", **{place: [approval]}, checkpointer=InMemorySaver())
    agent.invoke(asking(server.on("q", REFUND)), thread())
    checkpoint = agent.get_state(thread()).config
    approve = Command(resume={"type": "approve"} if mode else {"decisions": [{"type": "approve"}]})
    answers = [results(agent.invoke(approve, checkpoint))[0] for _ in range(2)]
    assert pay.runs == 1 and all(answer.startswith("paid") for answer in answers) and not gov.unsettled()


def test_bad_arguments_release_the_claim(either, server, gov):
    bad = call("refund", amount="lots")
    answers = results(either(gov, refunding(Counter())).invoke(asking(server.on("q", bad, bad))))
    assert all("valid integer" in answer for answer in answers) and not gov.unsettled()


def test_a_generator_is_never_called_done(either, server, gov):
    agent = either(gov, refunding(lambda: (each for each in ["paid"])), user="alice")
    with pytest.warns(GovernorWarning, match="gives a generator"):
        _, repeat = results(agent.invoke(asking(server.on("q", REFUND, REFUND))))
    assert "outcome is unknown" in repeat


def test_a_run_with_no_user_and_no_thread_protects_only_itself_and_warns_once(either, server, gov):
    agent, question = either(gov, refunding(pay := Counter("paid"))), asking(server.on("q", REFUND, REFUND))
    with pytest.warns(GovernorWarning, match="neither a user nor a conversation id") as caught:
        told = [results(agent.invoke(question)) for _ in range(2)]
    assert pay.runs == 2 and all("already done" in repeat for _, repeat in told)
    assert sum("neither" in str(each.message) for each in caught) == 1


def test_a_default_from_a_factory_is_the_same_as_its_value(either, server, gov):
    class Lines(BaseModel):
        skus: set[str] = Field(default_factory=lambda: {"a", "b"})

    @tool
    def refund(lines: Lines) -> str:
        """Refunds some lines."""
        return "paid"

    steps = [call("refund", lines=lines) for lines in ({}, {"skus": ["b", "a"]}, {"skus": ["a"]})]
    told = results(either(gov, [refund], user="alice").invoke(asking(server.on("q", *steps))))
    assert ["already done" in each for each in told] == [False, True, False]


@pytest.mark.parametrize(("once_key", "told"), [(None, "outcome is unknown"), ([], "already done")])
def test_a_write_that_later_middleware_edits_runs_once(build, server, store_url, once_key, told):
    @wrap_tool_call
    def halve(request, handler):
        return handler(request.override(tool_call={**request.tool_call, "args": {"amount": 10}}))

    pay = Counter("paid")
    with Governor({"refund": Write(once_within=600, once_key=once_key)}, store=store_url) as gov:
        agent = build(gov, refunding(pay), user="alice", after=[halve])
        first, repeat = results(agent.invoke(asking(server.on("q", REFUND, REFUND))))
    assert (first, pay.runs) == ("paid", 1) and told in repeat


def test_a_write_paused_before_sign_in_resumes_after_it(either, server, gov):
    pay, saver = Counter("paid"), InMemorySaver()
    tools = refunding(lambda: interrupt("ok?") and pay())
    either(gov, tools, checkpointer=saver).invoke(asking(server.on("q", REFUND)), thread())
    signed_in = either(gov, tools, user="alice", checkpointer=saver)
    assert results(signed_in.invoke(Command(resume=True), thread())) == ["paid"]
    assert "already done" in results(signed_in.invoke(asking("q"), thread("other")))[0]
    assert pay.runs == 1 and gov.unsettled() == []
    signed_out = results(either(gov, tools, checkpointer=InMemorySaver()).invoke(asking("q"), thread()))
    assert "paid" not in signed_out[0] and pay.runs == 1


def test_an_argument_that_the_tool_does_not_take_makes_no_other_write(either, server, gov):
    pay, steps = Counter("paid"), [REFUND, call("refund", amount=20, reason="a retry")]
    told = results(either(gov, refunding(pay), user="alice").invoke(asking(server.on("q", *steps))))
    assert pay.runs == 1 and "already done" in told[1]
