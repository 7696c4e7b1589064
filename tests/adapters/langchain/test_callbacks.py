import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.tools import tool

from governor_adapters.langchain import GovernorCallbackHandler, govern_tools
from governor_core import Governor, Read, Write
from tests.adapters.langchain.conftest import asking, results
from tests.support.doubles import Counter
from tests.support.drivers import chat_openai
from tests.support.scripted_server import call


def named(name, runs):
    return tool(name, description="A tool.")(lambda id: runs())


@pytest.mark.parametrize("is_async", [False, True])
def test_unwrapped_tools_are_recorded_and_their_writes_invalidate(server, is_async):
    gov = Governor({"get": Read(resources="order:{id}"), "c*": Write(resources="order:{id}"), "p*": Read()})
    gov.subscribe((events := []).append)
    with pytest.warns(UserWarning, match="matches none"):
        wrapped = govern_tools([named("get", Counter())], gov, user="alice")
    others = [named("cancel", Counter("ok")), named("peek", Counter("Error: no", "fine"))]
    agent = create_agent(chat_openai(server.endpoint), [*wrapped, *others])
    get, peek = call("get", id=1), call("peek", id=1)
    question = asking(server.on("q", get, call("cancel", id=2), peek, peek, get, call("cancel", id=1), get))
    config = {"callbacks": [GovernorCallbackHandler(gov, user="alice")]}
    state = asyncio.run(agent.ainvoke(question, config)) if is_async else agent.invoke(question, config)
    assert results(state) == ["1", "ok", "Error: no", "fine", "1", "ok", "2"]
    assert [(each.tool, each.reason, each.failed) for each in events if each.tool != "get"] == [
        ("cancel", "a write always runs", False),
        ("peek", "error results are not stored", True),
        ("peek", "the tool is only observed", False),
        ("cancel", "a write always runs", False),
    ]
    assert len(events) == 7 and {each.user for each in events} == {"alice"}


def test_an_observed_write_is_held_while_it_runs_and_after_it_raises(clock):
    gov = Governor({"get": Read(resources="order:1"), "cancel": Write(resources="order:{id}")}, clock=clock)
    session, reads, seen = gov.session(), Counter(), []

    def read_twice():
        seen.extend(session.call("get", {}, reads).value for _ in range(2))

    def fail():
        read_twice()
        raise TimeoutError

    with pytest.raises(TimeoutError):
        named("cancel", fail).invoke({"id": 1}, {"callbacks": [GovernorCallbackHandler(gov)]})
    read_twice()
    clock.advance(60)
    read_twice()
    assert seen == [1, 2, 3, 4, 5, 5]


def test_a_tool_that_a_governed_read_calls_is_observed(build, server):
    gov, inner = Governor({"outer": Read()}), named("undeclared", Counter())
    outer = tool("outer", description="Calls another.")(lambda: inner.invoke({"id": 1}))
    config = {"callbacks": [GovernorCallbackHandler(gov)]}
    state = build(gov, [outer]).invoke(asking(server.on("q", call("outer"), call("outer"))), config)
    assert results(state) == ["1", "2"]
    assert {name: each.calls for name, each in gov.stats().tools.items()} == {"outer": 2, "undeclared": 2}


def test_a_handler_that_lacks_the_user_of_the_other_adapters_says_so():
    gov = Governor()
    govern_tools([], gov, user="alice")
    with pytest.warns(UserWarning, match="has no user="):
        named("cancel", Counter()).invoke({"id": 1}, {"callbacks": [GovernorCallbackHandler(gov)]})
