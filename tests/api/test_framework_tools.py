"""The decorator and `session.call` on tools that take a framework's context, or pause its run."""

import json
from typing import Annotated

import agents
import fastmcp
import pytest
import workflows
from agents.tool_context import ToolContext
from langchain.agents import create_agent
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolArg, InjectedToolCallId
from langgraph.errors import GraphInterrupt
from langgraph.prebuilt import InjectedState, ToolRuntime
from llama_index.core.agent.workflow import FunctionAgent
from mcp.server.mcpserver import Context as SdkContext
from pydantic_ai import (
    Agent,
    ApprovalRequired,
    CallDeferred,
    DeferredToolRequests,
    DeferredToolResults,
    RunContext,
)

from governor_core import GovernorWarning, NoResult, Read, Write
from tests.support.drivers import chat_openai, openai_like, pydantic_ai_model, wait
from tests.support.scripted_server import call


def in_langchain(endpoint, tools, question):
    wait(create_agent(chat_openai(endpoint), tools).ainvoke({"messages": question}))


def in_llamaindex(endpoint, tools, question):
    async def run():
        await FunctionAgent(llm=openai_like(endpoint), tools=tools, streaming=False).run(question)

    wait(run())


def in_pydantic_ai(endpoint, tools, question):
    wait(Agent(pydantic_ai_model(endpoint), tools=tools).run(question))


@pytest.mark.parametrize(
    ("run", "kind"),
    [
        (in_langchain, ToolRuntime),
        (in_langchain, RunnableConfig),
        (in_langchain, Annotated[dict, InjectedState]),
        (in_llamaindex, workflows.Context),
        (in_pydantic_ai, RunContext),
    ],
)
def test_in_a_real_agent_it_is_cached_its_loop_is_seen_and_it_pays_once(make, server, run, kind):
    gov, runs = make(), []

    @gov.govern(Read(resources="order"))
    async def get_order(ctx: kind, order_id: str) -> str:
        """Gets an order."""
        runs.append(("get", ctx is not None))
        return "open"

    @gov.govern(Write(resources="payment", once_within=600))
    async def refund(ctx: kind, order_id: str) -> str:
        """Refunds an order."""
        runs.append(("refund", ctx is not None))
        return "paid"

    steps = [call(name, order_id="7") for name in ["refund"] * 2 + ["get_order"] * 3]
    with gov.session(user="ann") as session:
        session.new_turn()
        run(server.endpoint, [get_order, refund], server.on("q", *steps))
    assert runs == [("refund", True), *[("get", True)] * 2]  # a loop warning runs the read again
    assert gov.stats().hits == gov.stats().loops_warned == 1
    assert server.views[-1].results == ["paid"] * 2 + ["open"] * 3


@pytest.mark.parametrize(
    "context",
    [
        lambda: agents.RunContextWrapper(object()),
        lambda: ToolContext(object(), tool_name="get", tool_call_id="1", tool_arguments="{}"),
        lambda: fastmcp.Context(fastmcp.FastMCP()),
        SdkContext,
    ],
)
def test_a_context_limits_sharing_to_the_session(make, context):
    gov, runs = make(), []

    @gov.govern(Read(share="everyone"))
    def get(order: int, ctx=object()):  # noqa: B008
        runs.append(order)

    with pytest.warns(GovernorWarning, match="within a session only"):
        for user in ("ann", "bob"):
            with gov.session(user=user):
                get(7, context()), get(7, ctx=context())
    assert runs == [7, 7]


def test_vary_picks_from_the_context(make):
    gov = make()

    @gov.govern(Read(share="everyone", vary="context.tenant"))
    def plan(runtime):
        return runtime.context["tenant"]

    assert [plan(ToolRuntime({}, {"tenant": each}, {}, print, None, None)) for each in "aba"] == list("aba")
    assert gov.stats().hits == 1


@pytest.mark.parametrize(
    ("kind", "is_in_key"),
    [
        (Annotated[str, InjectedToolCallId], False),
        ("Annotated[str, InjectedToolCallId, OnlyForTypeCheckers]", False),
        (Annotated[str, InjectedState("user")], True),
        ("Annotated[str, InjectedState('user'), OnlyForTypeCheckers]", True),
        (Annotated[str, InjectedToolArg], True),
    ],
)
def test_a_calls_id_is_left_out_of_the_key_and_the_applications_values_are_not(make, kind, is_in_key):
    gov = make()

    @gov.govern(Write(once_within=600))
    def refund(given: kind):
        return given

    with gov.session(user="ann"):
        assert [refund("a"), refund("b")] == ["a", "b" if is_in_key else "a"]


@pytest.mark.parametrize("pause", [ApprovalRequired, GraphInterrupt])
def test_a_pause_through_a_session_is_no_failure_and_the_write_then_runs_once(make, pause):
    def refund(answers=[False, True]):  # noqa: B006
        if not answers.pop(0):
            raise pause()
        return "paid"

    gov = make({"refund": Write(once_within=600, once_scope="everyone")})
    session = gov.session(user="ann")
    with pytest.raises(pause):
        session.call("refund", {}, refund)
    assert gov.session(user="bob").call("refund", {}, refund).status == "refused"
    assert [session.call("refund", {}, refund).status for _ in "12"] == ["executed", "already_done"]
    assert gov.health.of("refund").failures == 0


def test_a_deferred_write_is_not_made_again(make):
    gov = make()

    @gov.govern(Write(once_within=600))
    def refund():
        raise CallDeferred

    with gov.session(user="ann"):
        for raised in (CallDeferred, NoResult):
            with pytest.raises(raised):
                refund()


def test_a_decorated_tool_runs_after_pydantic_ais_approval(make, server):
    gov = make()

    @gov.govern(Write(once_within=600))
    def refund(ctx: RunContext, order_id: str) -> str:
        if not ctx.tool_call_approved:
            raise ApprovalRequired
        return "paid"

    agent = Agent(pydantic_ai_model(server.endpoint), tools=[refund], output_type=[str, DeferredToolRequests])
    with gov.session(user="ann"):
        paused = wait(agent.run(server.on("q", call("refund", order_id="7"))))
        approved = DeferredToolResults(approvals={paused.output.approvals[0].tool_call_id: True})
        done = wait(agent.run(message_history=paused.all_messages(), deferred_tool_results=approved))
    assert json.loads(done.output) == ["paid"]
