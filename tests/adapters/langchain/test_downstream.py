"""Replay and pointers need to know all that lies between the middleware and the model."""

import functools
import warnings

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import PIIMiddleware, dynamic_prompt

from governor_adapters.langchain import GovernorMiddleware
from governor_core import ContextBudget, Governor, GovernorWarning, Replay
from tests.support.drivers import chat_openai, wait
from tests.support.scripted_server import call

WRAPPINGS = {
    "closure": lambda handler: lambda request: handler(request),
    "partial": functools.partial,
    "wraps": lambda handler: functools.wraps(handler)(lambda request: handler(request)),
    "method": lambda handler: handler.__call__,
}


@pytest.fixture
def build(server):
    def build(gov, wrap, tools=(), after=()):
        class Subclass(GovernorMiddleware):
            def wrap_model_call(self, request, handler):
                return super().wrap_model_call(request, wrap(handler))

            async def awrap_model_call(self, request, handler):
                return await super().awrap_model_call(request, wrap(handler))

        return create_agent(chat_openai(server.endpoint), tools, middleware=[Subclass(gov, user="a"), *after])

    return build


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_a_wrapped_handler_neither_stores_nor_replays_and_warns_once(build, server, wrapping):
    gov, question = Governor(replay=Replay()), {"messages": server.on("q", "hi")}
    wrapped, plain = build(gov, WRAPPINGS[wrapping]), build(gov, lambda handler: handler)
    with pytest.warns(GovernorWarning, match="Pass LangChain's handler on unchanged"):
        wrapped.invoke(question)
    plain.invoke(question)
    wait(wrapped.ainvoke(question))
    assert len(server.views) == 3


@pytest.mark.parametrize("after", [[], [PIIMiddleware("email")]])
def test_a_handler_that_is_passed_on_keeps_replay(build, server, after):
    agent = build(Governor(replay=Replay()), lambda handler: handler, after=after)
    agent.invoke({"messages": server.on("q", "hi")})
    wait(agent.ainvoke({"messages": "q"}))
    assert len(server.views) == 1


def test_a_middleware_that_serves_a_second_agent_warns_of_that_one(server):
    middleware, model = GovernorMiddleware(Governor(replay=Replay())), chat_openai(server.endpoint)
    create_agent(model, middleware=[middleware]).invoke({"messages": server.on("q", "hi")})
    with pytest.warns(GovernorWarning, match="List it before"):
        create_agent(model, middleware=[middleware, dynamic_prompt(lambda request: "Hi.")]).invoke(
            {"messages": "q"}
        )


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_a_wrapped_handler_gets_no_pointers(build, server, is_wrapped):
    def page() -> str:
        """Gets a page."""
        return "word " * 500

    server.on("q", call("page"), call("page"))
    wrap = WRAPPINGS["wraps"] if is_wrapped else lambda handler: handler
    with warnings.catch_warnings(record=True, action="always", category=GovernorWarning) as caught:
        build(Governor(context=ContextBudget()), wrap, [page]).invoke({"messages": "q"})
    assert (server.views[-1].results == [page()] * 2) == is_wrapped
    assert any("pointer" in str(each.message) for each in caught) == is_wrapped
