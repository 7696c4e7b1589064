import json

import pytest
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.core.memory import ChatMemoryBuffer
from llama_index.core.tools import FunctionTool
from llama_index.core.workflow import Context

from governor_adapters.llamaindex import (
    GovernedFunctionAgent,
    GovernedToolRetriever,
    catalogue_of,
    govern_tools,
)
from governor_core import Batch, Governor, Read, Selection
from tests.support.drivers import openai_like
from tests.support.scripted_server import call


def get_order(order_id: str) -> str:
    """Gets a purchase."""
    return "open"


def get_weather(city: str) -> str:
    """Gets the forecast."""
    return "sunny"


def hand_over() -> str:
    """Fetches a person."""
    return "done"


TOOLS = [get_order, get_weather, hand_over]


@pytest.mark.parametrize("kind", [FunctionAgent, ReActAgent, GovernedFunctionAgent])
async def test_the_retrievers_list_grows_within_a_conversation_and_its_tools_are_governed(server, kind):
    gov, catalogue = Governor({"get_weather": Read(share="user")}), catalogue_of(TOOLS)
    retriever = GovernedToolRetriever(
        TOOLS, gov, Selection(1, pinned="hand_over", catalogue=catalogue), user="alice"
    )
    governed = {"governor": gov} if kind is GovernedFunctionAgent else {}
    agent = kind(llm=openai_like(server.endpoint), tool_retriever=retriever, **governed)
    ctx, weather = Context(agent), call("get_weather", city="Oslo")
    said = await agent.run(server.on("The forecast?", weather, call("get_purchase"), weather), ctx=ctx)
    assert json.loads(str(said))[::2] == ["sunny"] * 2 and "not found" in str(said)
    await agent.run(server.on("get_order", "Which?"), ctx=ctx)
    await agent.run("get_order")
    first = ["hand_over", "get_weather"]
    assert [view.offered for view in server.views] == [
        *[first] * 4,
        [*first, "get_order"],
        ["hand_over", "get_order"],
    ]
    assert gov.stats().tools["get_weather"].hits == 1 and catalogue.history == [
        ("The forecast?", "get_weather")
    ]


def test_outside_an_agent_the_retriever_resolves_exact_names():
    retriever = GovernedToolRetriever(TOOLS, Governor(), 2)
    found = [[tool.metadata.name for tool in retriever.retrieve(query)] for query in ("get_order", "gets it")]
    assert found == [["get_order"], ["get_order", "get_weather"]]


async def test_a_handoff_is_always_offered(server):
    llm, gov = openai_like(server.endpoint), Governor()
    agents = [
        GovernedFunctionAgent(name=name, description=name, llm=llm, tools=TOOLS, governor=gov, select=1)
        for name in "ab"
    ]
    await AgentWorkflow(agents, root_agent="a").run(server.on("The forecast?", "Fine."))
    assert server.views[0].offered == ["handoff", "get_weather"]


async def test_a_batched_call_gets_its_presets_and_its_callback():
    made = FunctionTool.from_defaults(
        get_order, partial_params={"shop": "north"}, callback=lambda result: f"<{result}>"
    )
    gov = Governor({"get_order": Read(batch=Batch(lambda calls: [each["shop"] for each in calls], window=0))})
    (tool,) = govern_tools([made], gov)
    assert tool.call(order_id="7").content == (await tool.acall(order_id="7")).content == "<north>"
    with pytest.raises(TypeError, match="unexpected keyword"):
        await tool.acall(id="7")


async def test_with_a_memory_and_no_context_the_retrievers_list_still_grows(server):
    retriever, memory = (
        GovernedToolRetriever(TOOLS, Governor(), 1),
        ChatMemoryBuffer.from_defaults(token_limit=9999),
    )
    for question in ("The forecast?", "My purchase?", "yes"):
        agent = FunctionAgent(llm=openai_like(server.endpoint), tool_retriever=retriever)
        await agent.run(server.on(question, "Fine."), memory=memory)
    assert [view.offered for view in server.views] == [["get_weather"], *[["get_weather", "get_order"]] * 2]
