from typing import Annotated, TypedDict

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langgraph.graph import START, StateGraph, add_messages
from langgraph.prebuilt import ToolNode

from governor_adapters.langchain import GovernorMiddleware, govern_tools
from governor_core import Governor
from tests.support.drivers import chat_openai
from tests.support.scripted_server import Call, Say, call

CUT = '{"query": "DELETE FROM orders'


@pytest.fixture
def ran():
    return []


@pytest.fixture
def sql(ran):
    def sql(query: str = "everything") -> str:
        """Runs a query."""
        ran.append(query)
        return "done"

    return sql


@pytest.mark.parametrize("use_responses_api", [False, True])
@pytest.mark.parametrize("mode", ["values", "messages"])
def test_arguments_that_the_parser_completed_do_not_run(server, sql, ran, use_responses_api, mode):
    server.on("q", Say(calls=[call("sql", query="whole"), Call("sql", CUT)], finish="length"))
    model = chat_openai(server.endpoint, use_responses_api=use_responses_api)
    agent = create_agent(model, [sql], middleware=[GovernorMiddleware(Governor())])
    list(agent.stream({"messages": "q"}, stream_mode=mode))
    assert ran == ["whole"]


@pytest.mark.parametrize("output_version", ["responses/v1", "v1"])
def test_an_incomplete_item_does_not_run(server, sql, ran, output_version):
    server.on("q", [Call("sql", "{}", extra={"status": "incomplete"}), call("sql", query="whole")])
    model = chat_openai(server.endpoint, use_responses_api=True, output_version=output_version)
    create_agent(model, govern_tools([sql], Governor())).invoke({"messages": "q"})
    assert ran == ["whole"]


@pytest.mark.parametrize("about", [{"stop_reason": "max_tokens"}, {}], ids=["max_tokens", "broken stream"])
def test_a_tool_node_with_its_own_messages_key_refuses_anthropics_cut_call(sql, ran, about):
    class State(TypedDict):
        history: Annotated[list, add_messages]

    said = AIMessage(
        [{"type": "tool_use", "id": "1", "name": "sql", "input": {}, "partial_json": CUT, "index": 0}],
        tool_calls=[{"name": "sql", "args": {"query": "DELETE FROM orders"}, "id": "1"}],
        response_metadata={"model_provider": "anthropic", **about},
    )
    node = ToolNode(govern_tools([sql], Governor()), messages_key="history")
    graph = StateGraph(State).add_node("tools", node).add_edge(START, "tools").compile()
    result = graph.invoke({"history": [said]})["history"][-1]
    assert result.status == "error" and "cut off" in result.text and ran == []
