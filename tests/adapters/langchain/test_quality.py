import asyncio
import json

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ToolSearchMiddleware
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.tools import BaseTool, ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from governor_adapters.langchain import GovernedToolRetriever, GovernorMiddleware, catalogue_of, govern_tools
from governor_core import Batch, Breaker, Governor, Read, Retry, Selection
from tests.support.doubles import Counter
from tests.support.drivers import chat_openai
from tests.support.scripted_server import call


def search_a(query: str) -> str:
    """Searches the web."""
    return "from a"


def search_b(query: str) -> str:
    """Searches the web."""
    return "from b"


def get_weather(city: str) -> str:
    """Gets the forecast."""
    return "sunny"


@pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainBetaWarning")
@pytest.mark.parametrize("is_async", [False, True])
async def test_tool_search_finds_the_healthy_tool_and_learns(server, is_async):
    tools, gov = [search_a, search_b, get_weather], Governor()
    for _ in range(5):
        gov.health.record("search_a", "failure")
    catalogue = catalogue_of(tools)
    retriever = GovernedToolRetriever(gov, Selection(1, catalogue=catalogue), user="alice")
    searching = ToolSearchMiddleware(retriever=retriever, searchable_tools=[each.__name__ for each in tools])
    agent = create_agent(
        chat_openai(server.endpoint), tools, middleware=[searching, GovernorMiddleware(gov, user="alice")]
    )
    asked = {"messages": server.on("q", call("tool_search", query="web news"), call("search_b", query="x"))}
    state = await agent.ainvoke(asked) if is_async else agent.invoke(asked)
    assert json.loads(state["messages"][-1].text)[1] == "from b"
    assert server.views[-1].offered == ["tool_search", "search_b"] and catalogue.history == [
        ("web news", "search_b")
    ]
    made = [tool(each) for each in tools]
    assert [
        [hit.tool.name for hit in retriever.retrieve(query, made, None)] for query in ("search_a", "zzz")
    ] == [["search_a"], []]


def test_a_pause_is_not_retried_and_counts_for_nothing(server):
    runs = Counter()

    def get_order(order_id: str) -> str:
        """Gets an order."""
        runs()
        return interrupt("The connection timed out. Go on?")

    gov = Governor({"get_order": Read(retry=Retry(), breaker=Breaker(failures=1), timeout=20)})
    agent = create_agent(
        chat_openai(server.endpoint),
        [get_order],
        middleware=[GovernorMiddleware(gov)],
        checkpointer=InMemorySaver(),
    )
    thread = {"configurable": {"thread_id": "1"}}
    assert "__interrupt__" in agent.invoke(
        {"messages": server.on("q", call("get_order", order_id="7"))}, thread
    )
    assert runs.runs == 1 and gov.health.summary().tools == 0
    assert agent.invoke(Command(resume="open"), thread)["messages"][-1].text == '["open"]'
    assert gov.health.of("get_order").successes == 1


def test_an_error_that_the_tool_handles_is_judged_and_bad_arguments_are_a_mistake(server):
    results = Counter(ToolException("the connection timed out"), "open")

    @tool
    def get_order(order_id: int) -> str:
        """Gets an order."""
        return results()

    get_order.handle_tool_error = True
    gov = Governor({"get_order": Read(retry=Retry(backoff=0))})
    agent = create_agent(chat_openai(server.endpoint), [get_order], middleware=[GovernorMiddleware(gov)])
    agent.invoke(
        {"messages": server.on("q", call("get_order", order_id="timed out"), call("get_order", order_id=7))}
    )
    health = gov.health.of("get_order")
    assert (health.mistakes, health.failures, health.successes, results.runs) == (1, 1, 1, 2)


class GetOrder(BaseTool):
    name: str = "get_order"
    description: str = "Gets an order."
    response_format: str = "content_and_artifact"

    def _run(self, order_id: int, currency: str = "EUR"):
        raise AssertionError("the tool's own function ran")


@pytest.mark.parametrize(
    "made",
    [
        GetOrder(),
        tool("get_order", description="Gets it.", response_format="content_and_artifact")(GetOrder()._run),
    ],
)
async def test_a_batched_call_is_checked_and_shaped_by_its_tool(made):
    gov = Governor(
        {"get_order": Read(batch=Batch(lambda calls: [("open", each) for each in calls], window=0))}
    )
    (governed,) = govern_tools([made], gov)
    asked = {"type": "tool_call", "name": "get_order", "args": {"order_id": "7"}, "id": "1"}
    for message in (governed.invoke(asked), await governed.ainvoke(asked)):
        assert (message.content, message.artifact) == ("open", {"order_id": 7, "currency": "EUR"})
    with pytest.raises(ValueError, match="order_id"):
        governed.invoke({**asked, "args": {"order_id": "seven"}})


async def test_calls_whose_injected_inputs_differ_are_never_batched_together():
    def get_doc(name: str, config: RunnableConfig) -> str:
        """Gets a document."""

    def get_docs(calls):
        return [f"{ensure_config()['configurable']['team']}/{each['name']}" for each in calls]

    read = Read(
        share="everyone", vary="config.configurable.team", batch=Batch(get_docs, window=20, max_size=2)
    )
    (governed,) = govern_tools([get_doc], Governor({"get_doc": read}), user="alice")
    asked = [(team, name) for name in "ab" for team in ("red", "blue")]
    said = await asyncio.gather(
        *(governed.ainvoke({"name": name}, {"configurable": {"team": team}}) for team, name in asked)
    )
    assert said == [f"{team}/{name}" for team, name in asked]
