import json

import pytest
from langchain.agents import create_agent

from governor_adapters.langchain import GovernorMiddleware, govern_tools
from tests.support.drivers import chat_openai


@pytest.fixture
def build(server):
    """An agent with the middleware between `before` and `after`."""

    def build(gov, tools, *, before=(), after=(), user=None, **options):
        middleware = [*before, GovernorMiddleware(gov, user=user), *after]
        return create_agent(chat_openai(server.endpoint), tools, middleware=middleware, **options)

    return build


@pytest.fixture(params=["middleware", "wrapper"])
def either(request, server, build):
    """An agent that is governed by the middleware, or by wrapped tools alone."""

    def wrapped(gov, tools, *, user=None, **options):
        return create_agent(chat_openai(server.endpoint), govern_tools(tools, gov, user=user), **options)

    return build if request.param == "middleware" else wrapped


def asking(question):
    return {"messages": [("user", question)]}


def thread(name="thread"):
    return {"configurable": {"thread_id": name}}


def results(state):
    return json.loads(state["messages"][-1].text)


def tool_messages(state):
    return [message for message in state["messages"] if message.type == "tool"]
