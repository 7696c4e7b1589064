"""What read-ahead must leave to the model, where each framework has its own way to say so."""

import json

import agents
import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from llama_index.core.tools import FunctionTool
from pydantic_ai import Agent
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from governor_adapters.langchain import GovernorMiddleware, govern_model, govern_tools
from governor_adapters.llamaindex import GovernedFunctionAgent
from governor_adapters.openai_agents import govern_agent
from governor_adapters.pydantic_ai import GovernorCapability
from governor_core import GovernorWarning, Read, ReadAhead
from governor_core.transcript import Message, ModelRequest, ToolOffer, ToolUse
from tests.support import drivers
from tests.support.openai_agents import model_for
from tests.support.scripted_server import call

QUESTION, ANSWER = "Where is my order?", "It is on its way."


def get_latest() -> str:
    """Finds the latest order."""
    return json.dumps({"order": "71"})


def get_order(order_id: str) -> str:
    """Looks up an order."""
    return f"the record of {order_id}"


def routine(then, order="71"):
    first = Message("assistant", calls=[ToolUse("get_latest", {}, "1")])
    result = Message("tool", json.dumps({"order": order}), call_id="1")
    return [first, result, Message("assistant", calls=[then])]


@pytest.fixture
def gov(make, server):
    server.on(QUESTION, lambda view: ANSWER if view.results else call("get_latest"))
    gov = make({"*": Read()}, read_ahead=ReadAhead("*", hold_back=0))
    gov.read_ahead.learn([routine(ToolUse("get_order", {"order_id": "71"}, "2"))] * 6)
    return gov


def was_read_ahead(gov):
    return "read_ahead" in gov.stats().spend.saved


@pytest.mark.parametrize("is_direct", [False, True])
def test_langchain_never_answers_with_a_result_that_was_read_ahead(gov, server, is_direct):
    tools = [get_latest, tool(get_order, return_direct=is_direct)]
    agent = create_agent(drivers.chat_openai(server.endpoint), tools, middleware=[GovernorMiddleware(gov)])
    assert agent.invoke({"messages": [("user", QUESTION)]})["messages"][-1].text == ANSWER
    assert was_read_ahead(gov) != is_direct


@pytest.mark.parametrize("is_direct", [False, True])
def test_a_governed_chat_model_leaves_a_direct_tool_to_the_model(gov, server, is_direct):
    tools = govern_tools([get_latest, tool(get_order, return_direct=is_direct)], gov)
    model = govern_model(drivers.chat_openai(server.endpoint), gov).bind_tools(tools)
    asked = AIMessage("", tool_calls=[{"name": "get_latest", "args": {}, "id": "1"}])
    reply = model.invoke([("user", QUESTION), asked, ToolMessage(get_latest(), tool_call_id="1")])
    assert bool(reply.tool_calls) != is_direct


@pytest.mark.parametrize("is_direct", [False, True])
def test_llamaindex_never_answers_with_a_result_that_was_read_ahead(gov, server, is_direct):
    tools = [get_latest, FunctionTool.from_defaults(get_order, return_direct=is_direct)]
    agent = GovernedFunctionAgent(llm=drivers.openai_like(server.endpoint), tools=tools, governor=gov)

    async def ask():
        return str(await agent.run(QUESTION))

    assert drivers.wait(ask()) == ANSWER and was_read_ahead(gov) != is_direct


def run_agent(gov, server, **fields):
    tools = list(map(agents.function_tool, (get_latest, get_order)))
    agent = agents.Agent("shop", model=model_for(server.endpoint), **{"tools": tools, **fields})
    return drivers.wait(agents.Runner.run(govern_agent(agent, gov), QUESTION))


@pytest.mark.parametrize("name", ["get_order", "another_tool"])
def test_the_agents_sdk_never_stops_at_a_tool_that_was_read_ahead(gov, server, name):
    assert run_agent(gov, server, tool_use_behavior={"stop_at_tool_names": [name]}).final_output == ANSWER
    assert was_read_ahead(gov) != (name == "get_order")


def test_a_function_that_may_stop_at_any_tool_is_reported(gov, server):
    def behaviour(context, results):
        return agents.ToolsToFinalOutputResult(results[0].tool.name == "get_order", results[0].output)

    with pytest.warns(GovernorWarning, match="may end the run"):
        assert run_agent(gov, server, tool_use_behavior=behaviour).final_output == ANSWER


def test_a_handoff_is_left_to_the_model(gov, server):
    gov.read_ahead.learn([routine(ToolUse("transfer_to_billing", {}, "2"))] * 30)
    other = agents.Agent("billing", model=model_for(server.endpoint))
    result = run_agent(gov, server, tools=[agents.function_tool(get_latest)], handoffs=[other])
    assert result.last_agent.name == "shop"


@pytest.mark.parametrize("choice", ["auto", "none"])
def test_the_tool_choice_of_a_model_with_a_fallback_is_kept(gov, server, choice):
    provider = OpenAIProvider(openai_client=drivers.openai_client(server.endpoint, is_async=True))
    first = OpenAIChatModel(server.endpoint.model, provider=provider, settings={"tool_choice": choice})
    model = FallbackModel(first, drivers.pydantic_ai_model(server.endpoint))
    agent = Agent(model, tools=[get_latest, get_order], capabilities=[GovernorCapability(gov)])
    assert drivers.wait(agent.run(QUESTION)).output == ANSWER
    assert was_read_ahead(gov) == (server.views[-1].body["tool_choice"] == "auto") == (choice == "auto")


def calls_after(gov, order, settings):
    request = ModelRequest(settings, routine(None, order)[:2], [ToolOffer("get_order")])
    return gov.session().step(request, lambda _: ANSWER).calls


@pytest.mark.parametrize("choice", ["auto", "none"])
def test_a_tool_choice_is_found_in_nested_settings(gov, choice):
    settings = {"tool_choice": "auto", "additional_kwargs": {"extra_body": {"tool_choice": choice}}}
    assert bool(calls_after(gov, "71", settings)) == (choice == "auto")


@pytest.mark.parametrize("declaration", [Read(), lambda args: Read()], ids=["fixed", "function"])
def test_a_masked_value_is_read_only_if_the_real_one_cannot_make_it_a_write(make, declaration):
    rule = {"after": "get_latest", "tool": "get_order", "arguments": {"order_id": "$.order"}}
    rule |= {"punctuation": "-[]", "evidence": {"single value, after result, first call": [9] * 5}}
    gov = make({"get_order": declaration}, read_ahead=ReadAhead("*", hold_back=0, rules=[rule]))
    assert calls_after(gov, "[W-1]", {})
    assert bool(calls_after(gov, "[email-0a1b2c3d]", {})) == isinstance(declaration, Read)
