"""A write that raised may or may not have taken effect, whatever later middleware makes of the exception."""

import asyncio

import pytest
from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool

from governor_core import Governor, Read, Write
from tests.adapters.langchain.conftest import asking, results
from tests.support.doubles import Counter
from tests.support.scripted_server import call

REFUND = call("refund", order=7)


class HideErrors(AgentMiddleware):
    def wrap_tool_call(self, request, handler):
        try:
            return handler(request)
        except ConnectionError:
            return ToolMessage("Noted.", tool_call_id=request.tool_call["id"])

    async def awrap_tool_call(self, request, handler):
        try:
            return await handler(request)
        except ConnectionError:
            return ToolMessage("Noted.", tool_call_id=request.tool_call["id"])


@tool
def get(order: int) -> str:
    """Gets the order's status."""
    return "paid"


@pytest.fixture(params=["sync", "async"])
def play(request, build, server):
    def play(gov, pay, *calls):
        @tool
        def refund(order: int) -> str:
            """Refunds the order."""
            return pay()

        agent = build(gov, [refund, get], user="alice", after=[HideErrors()])
        question = asking(server.on("q", *calls))
        is_async = request.param == "async"
        return results(asyncio.run(agent.ainvoke(question)) if is_async else agent.invoke(question))

    return play


def test_a_once_only_write_whose_exception_was_hidden_is_not_called_done(play):
    pay = Counter(ConnectionError(), "paid")
    with Governor({"refund": Write(once_within=600)}) as gov:
        first, repeat = play(gov, pay, REFUND, REFUND)
        assert [attempt.state for attempt in gov.unsettled()] == ["unknown"]
    assert first.startswith("Noted.") and "already done" not in repeat and pay.runs == 1


def test_nothing_is_cached_in_the_grace_after_a_write_whose_exception_was_hidden(play, clock):
    tools = {"refund": Write(resources="order:{order}"), "get": Read(resources="order:{order}")}
    with Governor(tools, clock=clock) as gov:
        assert play(gov, Counter(ConnectionError()), REFUND) == ["Noted."]
        session, status = gov.session(), Counter("paid", "refunded")
        assert [session.call("get", {"order": 7}, status).value for _ in range(2)] == ["paid", "refunded"]
