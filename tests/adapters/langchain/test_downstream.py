"""Replay and pointers work on the request that the model receives, whatever comes after the middleware."""

import functools
import warnings

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentState,
    ClearToolUsesEdit,
    ContextEditingMiddleware,
    ExtendedModelResponse,
    PIIMiddleware,
    dynamic_prompt,
    wrap_model_call,
)
from langchain_core.messages import AIMessage
from langgraph.types import Command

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


def page() -> str:
    """Gets a page."""
    return "word " * 500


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


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_a_wrapped_handler_gets_no_pointers(build, server, is_wrapped):
    server.on("q", call("page"), call("page"))
    wrap = WRAPPINGS["wraps"] if is_wrapped else lambda handler: handler
    with warnings.catch_warnings(record=True, action="always", category=GovernorWarning) as caught:
        build(Governor(context=ContextBudget()), wrap, [page]).invoke({"messages": "q"})
    assert (server.views[-1].results == [page()] * 2) == is_wrapped
    assert any("pointer" in str(each.message) for each in caught) == is_wrapped


def run(agent, is_async, question="q", **options):
    given = {"messages": question}
    return wait(agent.ainvoke(given, **options)) if is_async else agent.invoke(given, **options)


def with_later(server, gov, *later, tools=(), **options):
    middleware = [GovernorMiddleware(gov, user="a"), *later]
    return create_agent(chat_openai(server.endpoint), tools, middleware=middleware, **options)


@pytest.mark.parametrize("is_async", [False, True])
def test_an_answer_is_replayed_only_for_the_prompt_that_later_middleware_made(server, is_async):
    server.on("q", lambda view: view.messages[0]["content"])
    personal = dynamic_prompt(lambda request: f"The customer is {request.runtime.context}.")
    agent = with_later(server, Governor(replay=Replay()), PIIMiddleware("email"), personal, name="shop")
    names = ["Ann", "Bob", "Ann", "Bob"]
    said = [run(agent, is_async, context=name)["messages"][-1] for name in names]
    assert [each.text for each in said] == [f"The customer is {name}." for name in names]
    assert len(server.views) == 2 and said[-1].name == "shop"


@pytest.mark.parametrize("is_async", [False, True])
def test_later_redaction_still_comes_before_an_answer_is_stored(server, tmp_path, is_async):
    server.on("q", "Write to ann@example.com")
    later = dynamic_prompt(lambda request: "Hi."), PIIMiddleware("email", apply_to_output=True)
    with Governor(replay=Replay(), store=f"sqlite:///{tmp_path}/governor.db") as gov:
        agent = with_later(server, gov, *later)
        said = {run(agent, is_async)["messages"][-1].text for _ in "12"}
    assert said == {"Write to [REDACTED_EMAIL]"} and len(server.views) == 1
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert b"REDACTED_EMAIL" in stored and b"ann@" not in stored


def test_later_middleware_that_rejects_an_answer_gets_a_new_one(server):
    server.on("q", lambda view: "good" if server.views[1:] else "bad")

    @wrap_model_call
    def insist(request, handler):
        response = handler(request)
        return response if response.result[0].text == "good" else handler(request)

    agent = with_later(server, Governor(replay=Replay()), insist)
    assert [run(agent, False)["messages"][-1].text for _ in "12"] == ["good", "good"]
    assert len(server.views) == 2


def test_later_middleware_updates_the_state_on_a_replayed_step(server):
    class Noted(AgentState):
        note: str

    @wrap_model_call(state_schema=Noted)
    def note(request, handler):
        return ExtendedModelResponse(handler(request), Command(update={"note": "noted"}))

    server.on("q", "hi")
    agent = with_later(server, Governor(replay=Replay()), note)
    assert [run(agent, False)["note"] for _ in "12"] == ["noted"] * 2 and len(server.views) == 1


def test_no_pointer_leads_to_a_result_that_later_middleware_cleared(server):
    server.on("q", call("page"), call("page"), call("page"))
    clearing = ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger=1, keep=2)])
    run(with_later(server, Governor(context=ContextBudget()), clearing, tools=[page]), False)
    cleared, whole, pointer = server.views[-1].results
    assert (cleared, whole) == ("[cleared]", page()) and pointer.startswith("[toolgovernor]")


def test_a_loop_is_ended_although_later_middleware_answers_in_place_of_the_model(server):
    @wrap_model_call
    def again(request, handler):
        return AIMessage("", tool_calls=[{"name": "page", "args": {}, "id": str(len(request.messages))}])

    state = run(with_later(server, Governor(), again, tools=[page]), False, config={"recursion_limit": 20})
    assert "stuck in a loop" in state["messages"][-1].text
