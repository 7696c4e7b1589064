"""Names each private part of a framework that an adapter reads, and checks what happens without it."""

import sys
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call
from langchain_core.runnables import ensure_config
from langchain_core.tools import InjectedToolArg, tool
from langchain_core.tools.base import _is_injected_arg_type
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import InjectedState, ToolRuntime
from langgraph.runtime import get_runtime
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.tools import FunctionTool
from openai import OpenAI
from pydantic import BaseModel, TypeAdapter
from workflows import Workflow, step
from workflows.events import StartEvent, StopEvent

from governor_adapters.langchain import _compat as lc
from governor_adapters.langchain import govern_tools
from governor_adapters.llamaindex import _compat as li
from governor_adapters.llamaindex import endings
from governor_adapters.llamaindex import govern_tools as govern_llamaindex_tools
from governor_adapters.openai import _compat as oa
from governor_core import Governor, GovernorWarning, Read
from tests.support.drivers import chat_openai, openai_like
from tests.support.scripted_server import call


def get_order(order_id: int) -> str:
    """Gets an order."""
    return "shipped"


def in_graph(function):
    found = []
    graph = StateGraph(MessagesState).add_node("node", lambda state: found.append(function()))
    graph.add_edge(START, "node").compile().invoke({"messages": ["hello"]})
    return found[0]


def test_pregel_runtime_and_its_stream_writer_name_a_run():
    assert in_graph(lambda: lc.runtime_in(ensure_config()["configurable"]) is get_runtime())
    assert len({in_graph(lambda: lc.invocation_id(get_runtime())) for _ in "12"} - {None}) == 2


def test_without_pregel_runtime_the_adapter_warns_and_shares_nothing(monkeypatch):
    monkeypatch.setattr(lc, "runtime_in", lambda configurable: None)
    gov = Governor({"get_order": Read()})
    (governed,) = govern_tools([get_order], gov)
    with pytest.warns(GovernorWarning, match="cannot tell the runs"):
        assert [in_graph(lambda: governed.invoke({"order_id": 1})) for _ in "12"] == ["shipped"] * 2
    assert gov.stats().misses == 2


def test_pregel_read_gives_the_state():
    assert in_graph(lambda: lc.read_state(ensure_config()["configurable"]))["messages"][0].text == "hello"
    assert lc.read_state({}) is None


def test_without_pregel_read_a_result_that_varies_by_state_is_not_stored(monkeypatch):
    def balance(state: Annotated[dict, InjectedState]) -> str:
        """Gets the balance."""
        return state["owner"]

    monkeypatch.setattr(lc, "read_state", lambda configurable: None)
    read = Read(share="everyone", vary=lambda injected: injected.state.get("owner"))
    (governed,) = govern_tools([balance], Governor({"balance": read}))
    with pytest.warns(GovernorWarning, match="state cannot be read"):
        got = in_graph(lambda: [governed.invoke({"state": {"owner": each}}) for each in "ab"])
    assert got == ["a", "b"]
    asked = {"type": "tool_call", "id": "1", "name": "balance", "args": {"state": {"owner": "c"}}}
    with pytest.warns(GovernorWarning, match="cannot refuse a call"):
        assert in_graph(lambda: governed.invoke(asked)).content == "c"


def test_pregel_call_gives_the_tools_and_the_handlers_closure_gives_the_agent(server):
    found = []

    @wrap_model_call
    def look(request, handler):
        found.extend(
            [lc.agents_tools(ensure_config()["configurable"]), lc.agent_of(lc.last_handler(handler))]
        )
        return handler(request)

    agent = create_agent(chat_openai(server.endpoint), [get_order], middleware=[look], name="shop")
    server.on("hello", call("get_order", order_id=7))
    agent.invoke({"messages": ["hello"]})
    assert [each.name for each in found[0]] == ["get_order"] and found[1] == "shop"
    assert lc.agents_tools({}) is None and lc.last_handler(lambda request: None) is None


@pytest.mark.parametrize(
    "hint",
    [
        *(int, "text", list[int], Annotated[int, "note"], ToolRuntime, ToolRuntime[None, dict]),
        *(Annotated[int, InjectedToolArg], Annotated[dict, InjectedState("key")]),
    ],
)
def test_is_injected_agrees_with_is_injected_arg_type(hint):
    assert lc.is_injected(hint) == _is_injected_arg_type(hint)


def test_parse_input_marks_bad_arguments():
    with pytest.raises(ValueError) as raised:
        tool(get_order).invoke({"order_id": "seven"})
    assert lc.failed_on_arguments(raised.value) and not lc.failed_on_arguments(ValueError())


async def test_step_worker_state_gives_the_event_the_waiters_and_the_run_id():
    class Flow(Workflow):
        @step
        async def look(self, event: StartEvent) -> StopEvent:
            waiters = li._STEP.get().state.collected_waiters
            return StopEvent(result=(li.current_event() is event, bool(waiters), li.run_id()))

    handler = Flow().run()
    assert await handler == (True, False, handler.run_id)
    assert li.current_event() is None and li.PAUSES[0].__name__ == "WaitingForEvent"


def test_without_step_worker_state_one_cut_call_refuses_its_whole_step(monkeypatch):
    monkeypatch.setattr(li, "SEES_EVENTS", False)
    with pytest.warns(GovernorWarning, match="cannot tell tool calls apart"):
        govern_llamaindex_tools([get_order], Governor())
    assert endings.is_cut_off({"num_iterations": 1, endings.CUT_OFF_KEY: [1, ["call_1"]]})
    assert not endings.is_cut_off({"num_iterations": 1, endings.CUT_OFF_KEY: [1, []]})


def test_callback_async_callback_fn_and_async_fn_of_a_function_tool():
    made = FunctionTool.from_defaults(get_order, callback=str.upper)
    assert li.callback_of(made) is str.upper and not li.has_async_callback(made)
    assert li.can_swap_function(made)
    assert li.with_function(made, lambda order_id: "other").call(order_id=1).raw_output == "other"
    del made._callback, made._async_callback
    assert li.callback_of(made) is made and li.has_async_callback(made)


def test_get_response_and_get_streaming_response_of_an_agent(server, monkeypatch):
    agent = FunctionAgent(llm=openai_like(server.endpoint))
    assert li.later_override(agent, FunctionAgent) is None
    monkeypatch.delattr(FunctionAgent, "_get_streaming_response")
    assert "unknown code" in li.later_override(agent, FunctionAgent)


def test_custom_headers_of_a_client():
    client = OpenAI(base_url="http://127.0.0.1/v1", api_key="secret", default_headers={"X-Tenant": "a"})
    assert oa.own_headers(client) == {"X-Tenant": "a"}
    other = type("Client", (), {"default_headers": {"X-Tenant": "a", "Authorization": "secret"}})
    assert oa.own_headers(other) == {"X-Tenant": "a"}


def test_to_strict_json_schema(monkeypatch):
    class Order(BaseModel):
        id: int = 0

    assert oa.strict_schema(TypeAdapter(Order))["required"] == ["id"]
    monkeypatch.setitem(sys.modules, "openai.lib._pydantic", None)
    with pytest.raises(TypeError, match="as a dict"):
        oa.strict_schema(TypeAdapter(Order))
