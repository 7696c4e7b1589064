"""Retrievers, tools and agents that serve several users keep none of them."""

import json

import pytest

from governor_adapters.llamaindex import GovernedFunctionAgent, GovernedToolRetriever, govern_tools
from governor_core import Governor, GovernorWarning, Read, Write
from tests.support.doubles import Counter
from tests.support.drivers import openai_like
from tests.support.scripted_server import call

pytestmark = pytest.mark.filterwarnings("ignore:The declaration")
USERS = ["alice", "bob", "alice"]


@pytest.fixture
def gov():
    return Governor(
        {"orders": Read(share="user", resources="orders"), "refund": Write(once_within=600, resources=[])}
    )


@pytest.fixture
def tools():
    counter = Counter()

    def orders() -> str:
        """Lists the user's orders."""
        return f"orders {counter()}"

    def refund() -> str:
        """Refunds the user's orders."""
        return f"refund {counter()}"

    return [orders, refund]


@pytest.fixture
def agent(server, gov):
    return lambda **options: GovernedFunctionAgent(llm=openai_like(server.endpoint), governor=gov, **options)


async def check(server, agents):
    question = server.on("Refund my orders", call("orders"), call("refund"))
    told = [json.loads(str(await each.run(question))) for each in agents]
    assert told[:2] == [["orders 1", "refund 2"], ["orders 3", "refund 4"]]
    assert told[2][0] == "orders 1" and told[2][1].startswith("refund 2")


async def test_one_retriever(server, gov, tools, agent):
    retriever = GovernedToolRetriever(tools, gov)
    await check(server, [agent(tool_retriever=retriever, user=user) for user in USERS])


async def test_a_retriever_taken_from_another_users_agent(server, gov, tools, agent):
    retriever = agent(tool_retriever=GovernedToolRetriever(tools, gov), user="carol").tool_retriever
    await check(server, [agent(tool_retriever=retriever, user=user) for user in USERS])


async def test_one_agent_whose_tools_are_swapped(server, gov, tools, agent):
    one = agent(tools=[*govern_tools(tools[:1], gov, user="carol"), tools[1]])

    def for_each_user():
        for user in USERS:
            one.tools = [*govern_tools(tools[:1], gov, user=user), one.tools[1]]
            yield one

    await check(server, for_each_user())


async def test_a_generator_is_never_called_done(server, agent):
    def refund():
        """Refunds the user."""
        yield "paid"

    def orders() -> str:
        """Lists the user's orders."""

    with pytest.warns(GovernorWarning, match="gives a generator"):
        told = await agent(tools=[refund, orders], user="alice").run(server.on("q", *[call("refund")] * 2))
    assert "outcome is unknown" in json.loads(str(told))[1]
