import asyncio
import json

import pydantic
import pytest
from llama_index.core.agent.workflow import (
    AgentInput,
    AgentSetup,
    AgentWorkflow,
    FunctionAgent,
    ToolCallResult,
)
from llama_index.core.memory import Memory
from llama_index.core.objects import ObjectRetriever
from llama_index.core.prompts import PromptTemplate
from llama_index.core.tools import FunctionTool
from llama_index.core.workflow import Context, HumanResponseEvent, InputRequiredEvent, step
from workflows.context.state_store import InMemoryStateStore

from governor_adapters.llamaindex import GovernedFunctionAgent, GovernedReActAgent, govern_tools
from governor_core import Governor, GovernorWarning, Read, Write
from tests.support.doubles import Counter
from tests.support.drivers import openai_like
from tests.support.scripted_server import call, forever

LOOK = call("look")


def counters(runs, name="look", **options):
    return FunctionTool.from_defaults(lambda: runs(), name=name, **options)


@pytest.fixture
def llm(server):
    return openai_like(server.endpoint).model_copy(update={"reuse_client": False})


@pytest.fixture(params=["function", "react", "workflow", "wrapped tools"])
def build(request, llm):
    def build(gov, tools, user=None):
        if request.param == "wrapped tools":
            return FunctionAgent(llm=llm, tools=govern_tools(tools, gov, user=user))
        kind = GovernedReActAgent if request.param == "react" else GovernedFunctionAgent
        agent = kind(llm=llm, tools=tools, governor=gov, user=user)
        return AgentWorkflow(agents=[agent]) if request.param == "workflow" else agent

    return build


async def results(handler):
    return json.loads(str(await handler))


async def test_a_session_is_the_enclosing_one_or_the_memorys_or_the_run(build, server):
    gov = Governor({"look": Read()})
    agent = build(gov, [counters(Counter())])
    server.on("q", LOOK, LOOK)
    assert [await results(agent.run("q")) for _ in range(2)] == [["1", "1"], ["2", "2"]]
    memories = [Memory.from_defaults(session_id=name) for name in "aab"]
    assert [(await results(agent.run("q", memory=each)))[0] for each in memories] == ["3", "3", "4"]
    with gov.session("chat"):
        assert [(await results(agent.run("q")))[0] for _ in range(2)] == ["5", "5"]


async def test_a_context_tool_works_and_is_shared_within_a_session_only(build, server):
    async def look(ctx: Context) -> str:
        """Says who asks."""
        return await ctx.store.get("customer")

    async def ask(agent, customer):
        ctx = Context(agent)
        await ctx.store.set("customer", customer)
        return await results(agent.run(server.on("q", LOOK, LOOK), ctx=ctx))

    gov = Governor({"look": Read(share="everyone")})
    agent = build(gov, [look])
    with pytest.warns(GovernorWarning, match="injects"):
        assert [await ask(agent, name) for name in ("ann", "bob")] == [["ann", "ann"], ["bob", "bob"]]
    assert gov.stats().hits == 2


async def test_return_direct_ends_the_run_on_a_miss_and_on_a_hit(build, server):
    agent = build(Governor({"look": Read(share="everyone")}), [counters(Counter(), return_direct=True)])
    assert [str(await agent.run(server.on("q", LOOK))) for _ in range(2)] == ["1", "1"]
    assert len(server.views) == 2


async def test_a_wait_for_a_person_is_no_failure_and_no_new_turn(build, server):
    async def approve(ctx: Context) -> str:
        """Asks a person."""
        return (
            await ctx.wait_for_event(HumanResponseEvent, InputRequiredEvent(prefix="ok?"), "approval")
        ).response

    gov = Governor({"look": Read(), "approve": Read(ttl=0)})
    gov.subscribe((events := []).append)
    handler = build(gov, [approve, counters(Counter("same"))]).run(
        server.on("q", LOOK, LOOK, call("approve"), LOOK)
    )
    async for event in handler.stream_events():
        if isinstance(event, InputRequiredEvent):
            handler.ctx.send_event(HumanResponseEvent(response="yes"))
    answer = await results(handler)
    assert answer[2] == "yes" and "Loop warning" in answer[3]
    assert (events[2].reason, events[2].failed) == ("it paused the run", False)


async def test_an_exception_becomes_an_error_output_that_carries_the_warning(build, server):
    error = OSError("down")
    handler = build(Governor({"look": Read()}), [counters(Counter(error))]).run(
        server.on("q", LOOK, LOOK, LOOK)
    )
    outputs = [each.tool_output async for each in handler.stream_events() if isinstance(each, ToolCallResult)]
    await handler
    assert all(each.is_error and each.exception is error for each in outputs)
    assert outputs[0].content == "down" and outputs[2].content.startswith(
        "down\n\n[toolgovernor] Loop warning"
    )


async def test_a_write_that_python_refused_starts_no_grace(build, server):
    agent = build(Governor({"look": Read()}), [counters(Counter()), counters(Counter(), "change")])
    answer = await results(agent.run(server.on("q", call("change", typo=1), LOOK, LOOK)))
    assert "unexpected keyword" in answer[0] and answer[1:] == ["1", "1"]


async def test_a_loop_is_counted_across_a_handoff(llm, server):
    gov, look = Governor({"look": Read()}), counters(Counter("same"))
    front, back = (
        GovernedFunctionAgent(name=name, description=name, llm=llm, tools=[look], governor=gov)
        for name in ("front", "back")
    )
    script = [LOOK, LOOK, call("handoff", to_agent="back", reason="stuck"), *[LOOK] * 9]
    output = await AgentWorkflow(agents=[front, back], root_agent="front").run(server.on("q", *script))
    assert output.current_agent_name == "back" and "stuck in a loop" in str(output)
    assert len(server.views) == 6


async def test_retrieved_tools_and_tools_added_later_are_governed(llm, server):
    class Everything(ObjectRetriever):
        def __init__(self, tools):
            self.tools = tools

        async def aretrieve(self, query):
            return self.tools

    gov = Governor({"look": Read(), "change": Write()})
    agent = GovernedFunctionAgent(
        llm=llm, tools=[], tool_retriever=Everything([counters(Counter())]), governor=gov
    )
    agent.tools.append(counters(Counter("ok"), "change"))
    assert await results(agent.run(server.on("q", LOOK, LOOK, call("change"), LOOK))) == ["1", "1", "ok", "2"]


async def test_a_reused_context_does_not_carry_a_stop_into_the_next_turn(llm, server):
    agent = GovernedFunctionAgent(llm=llm, tools=[counters(Counter("same"))], governor=Governor())
    ctx = Context(agent)
    server.on("q", forever(LOOK))
    for _ in range(2):
        assert "stuck in a loop" in str(await agent.run("q", ctx=ctx))
    assert len(server.views) == 10


async def test_runs_of_two_users_at_once_stay_apart(build, server):
    gov, both = Governor({"look": Read(share="user")}), asyncio.Barrier(2)

    async def look() -> str:
        """Says who asks."""
        await both.wait()
        return gov.session().user

    async def ask(agent, user):
        with gov.session(user=user):
            return await results(agent.run(server.on("q", LOOK, LOOK)))

    agent = build(gov, [look])
    assert await asyncio.gather(ask(agent, "ann"), ask(agent, "bob")) == [["ann", "ann"], ["bob", "bob"]]


async def test_two_agents_that_keep_handing_off_are_stopped(llm, server):
    gov = Governor()
    agents = [GovernedFunctionAgent(name=name, description=name, llm=llm, governor=gov) for name in "ab"]
    server.on("q", forever(*[call("handoff", to_agent=name, reason="yours") for name in "ba"]))
    assert "stuck in a loop" in str(await AgentWorkflow(agents=agents, root_agent="a").run("q"))


async def test_an_agent_takes_the_user_of_wrapped_tools_if_it_has_none(llm, server):
    gov = Governor()
    agent = GovernedFunctionAgent(
        llm=llm, tools=govern_tools([counters(Counter("same"))], gov, user="ann"), governor=gov
    )
    assert "stuck in a loop" in str(await agent.run(server.on("q", forever(LOOK))))


async def test_copies_of_one_context_do_not_share_a_context_tool(build, server):
    async def look(ctx: Context) -> str:
        """Says who asks."""
        return await ctx.store.get("customer", default="nobody")

    agent = build(Governor({"look": Read()}), [look])
    await agent.run(server.on("q", LOOK), ctx=(template := Context(agent)))
    for name in ("ann", "bob"):
        ctx = Context.from_dict(agent, template.to_dict())
        await ctx.store.set("customer", name)
        assert await results(agent.run("q", ctx=ctx)) == [name]


@pytest.mark.parametrize("store_url", ["memory", "sqlite", "redis"], indirect=True)
async def test_a_wait_keeps_a_once_only_claim_for_that_call_alone(build, server, store_url):
    pay = Counter("paid")

    async def refund(ctx: Context) -> str:
        """Refunds the order."""
        await ctx.wait_for_event(HumanResponseEvent, InputRequiredEvent(prefix="ok?"), "approval")
        return pay()

    async with Governor({"refund": Write(once_within=600)}, store=store_url) as gov:
        agent = build(gov, [refund], user="alice")
        handler = agent.run(server.on("q", call("refund")))
        async for event in handler.stream_events():
            if isinstance(event, InputRequiredEvent):
                assert "waiting for approval" in (await results(agent.run("q")))[0]
                handler.ctx.send_event(HumanResponseEvent(response="yes"))
        assert await results(handler) == ["paid"]
        assert "already done" in (await results(agent.run("q")))[0] and pay.runs == 1


async def test_a_typed_state_keeps_users_apart(llm, server):
    class State(pydantic.BaseModel, extra="allow"):
        steps: int = 0

    class Typed(GovernedFunctionAgent):
        @step
        async def setup_agent(self, ctx: Context[State], ev: AgentInput) -> AgentSetup:
            return await super().setup_agent(ctx, ev)

    async def look(ctx: Context):
        return (await ctx.store.get("state"))["account"]

    server.on("Look", LOOK)
    gov = Governor({"look": Read(share="everyone", vary="state")})
    for user in ("alice", "bob"):
        agent = Typed(llm=llm, tools=[look], governor=gov, user=user, initial_state={"account": user})
        agent.state_prompt = PromptTemplate("{msg}")
        assert await results(agent.run("Look")) == [user]


async def test_parallel_first_calls_are_of_one_session(llm, server, monkeypatch):
    pay, both, set_key = Counter(), asyncio.Barrier(2), InMemoryStateStore.set

    async def set_late(store, path, value):
        if path == "toolgovernor_context":
            await both.wait()
        await set_key(store, path, value)

    monkeypatch.setattr(InMemoryStateStore, "set", set_late)
    server.on("Pay", [call("pay"), call("pay")])
    gov = Governor({"pay": Write(once_within=600)})
    await FunctionAgent(llm=llm, tools=govern_tools([counters(pay, "pay")], gov)).run("Pay")
    assert (pay.runs, gov.stats().already_done) == (1, 1)
