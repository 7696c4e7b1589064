"""A capability that is configured where it cannot work says so once, with the fix."""

import contextlib
import warnings

import pytest
from langchain_core.tools import tool

from governor_adapters.langchain import GovernorCallbackHandler
from governor_adapters.openai import ToolHook
from governor_core import Cap, ContextBudget, Governor, GovernorWarning, PromptCache, Read, ReadAhead, Replay
from governor_core.adapter import Binding, Tool, ToolCall
from governor_core.adapter.testing import call
from governor_core.inbound import Pipeline
from governor_core.transcript import Message, ModelRequest
from tests.support.drivers import DRIVERS


def get_order(order_id: str) -> str:
    """Gets an order."""
    return "open"


def call_through(binding):
    binding.run().call(ToolCall(tool=Tool("get_order"), args={}, invoke=lambda: "open"))


def warned_by(action):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        action()
        action()
    return [str(each.message) for each in caught if each.category is GovernorWarning]


@pytest.mark.parametrize(
    ("option", "name", "needs"),
    [
        ({"replay": Replay()}, "Replay", "steps"),
        ({"read_ahead": ReadAhead(tools=["get_*"])}, "ReadAhead", "steps"),
        ({"prompt_cache": PromptCache()}, "PromptCache", "steps"),
        ({"context": ContextBudget()}, "ContextBudget(repeats=)", "steps"),
        ({"context": ContextBudget(compact="*")}, "ContextBudget(compact=)", "steps"),
        ({"inbound": Pipeline.default()}, "The inbound pipeline", "messages"),
    ],
)
def test_each_capability_warns_unless_some_binding_sees_what_it_needs(option, name, needs):
    lacking = Binding(Governor(**option), sees={"messages", "steps", "calls"} - {needs}, fix="Do this.")
    (warning,) = warned_by(lambda: call_through(lacking))
    assert warning.startswith(f"{name} cannot work here")
    assert warning.endswith("Do this.")
    Binding(gov := Governor(**option), sees=needs)
    assert not warned_by(lambda: call_through(Binding(gov)))


@pytest.mark.parametrize(
    "option",
    [{}, {"context": ContextBudget(caps={"*": Cap(5)})}, {"inbound": Pipeline.default(), "shadow": True}],
)
def test_what_needs_only_tool_calls_does_not_warn(option):
    binding = Binding(Governor(**option))
    assert not warned_by(lambda: call_through(binding))


def test_an_application_that_sends_its_own_messages_and_steps_is_not_warned():
    session = Governor(replay=Replay(), inbound=Pipeline.default()).session(user="alice")
    hook = ToolHook(session, [get_order])
    hook.admit("Hi")
    session.step(ModelRequest({"model": "m"}, [Message("user", "Hi")]), lambda request: "Hello")
    asked = [
        {"id": "1", "type": "function", "function": {"name": "get_order", "arguments": '{"order_id":"7"}'}}
    ]
    assert not warned_by(lambda: hook.run(asked))


@pytest.mark.parametrize("in_session", [False, True])
def test_a_decorated_function_warns(in_session):
    gov = Governor(replay=Replay())
    governed = gov.govern(Read())(get_order)
    with gov.session() if in_session else contextlib.nullcontext():
        (warning,) = warned_by(lambda: governed("7"))
    assert "session.step" in warning


def test_a_tool_that_is_only_observed_warns():
    config = {"callbacks": [GovernorCallbackHandler(Governor(replay=Replay()))]}
    (warning,) = warned_by(lambda: tool(get_order).invoke({"order_id": "7"}, config))
    assert warning.startswith("Replay cannot work here") and "govern_model" in warning


@pytest.mark.parametrize(
    ("driver", "fix"),
    [
        ("langchain-toolnode", "GovernorMiddleware"),
        ("llamaindex-tools", "GovernedFunctionAgent"),
        ("llamaindex-spec", "GovernedFunctionAgent"),
        ("openai-hook", "hook.admit"),
        ("openai-runner", "run_tools"),
        ("langchain", None),
        ("langgraph-stream", None),
        ("llamaindex", None),
        ("openai-chat", None),
    ],
)
def test_each_form_of_an_adapter_names_its_own_fix(server, driver, fix):
    gov = Governor({"get_order": Read()}, replay=Replay(), inbound=Pipeline.default())
    agent = DRIVERS[driver](server.endpoint, gov, [get_order])
    question = server.on("Order 7?", call("get_order", order_id="7"))
    issued = warned_by(lambda: agent.ask(question, "alice"))
    assert [("Replay and the inbound pipeline" in each, fix in each) for each in issued] == [
        (True, True)
    ] * bool(fix)


def test_an_unknown_kind_of_traffic_is_refused():
    with pytest.raises(ValueError, match="Did you mean 'steps'"):
        Binding(Governor(), sees=["step"])
