"""The middleware beside LangChain's own."""

import asyncio

import pytest
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    PIIMiddleware,
    SummarizationMiddleware,
    ToolRetryMiddleware,
    wrap_tool_call,
)
from langchain.agents.structured_output import ToolStrategy
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel

from governor_adapters.langchain import govern_tools
from governor_core import Governor, Read, Write
from tests.adapters.langchain.conftest import asking, results, thread
from tests.support.doubles import Counter
from tests.support.scripted_server import call, forever

ORDERS = {"get": Read(resources="order:{id}", share="everyone"), "cancel": Write(resources="order:{id}")}


@pytest.fixture
def tools():
    cancelled = set()

    @tool
    def get(id: int) -> str:
        """Gets an order."""
        return f"{id} is {'cancelled' if id in cancelled else 'open'}"

    @tool
    def cancel(id: int) -> str:
        """Cancels an order."""
        cancelled.add(id)
        return "ok"

    return [get, cancel]


def edit(name, **args):
    return Command(resume={"decisions": [{"type": "edit", "edited_action": {"name": name, "args": args}}]})


@pytest.mark.parametrize("place", ["before", "after"])
class TestHumanApproval:
    """Approval belongs before the governor. Listed after it, it still does no harm."""

    def agent(self, build, tools, place, reviewed):
        approval = HumanInTheLoopMiddleware({reviewed: True})
        return build(Governor(ORDERS), tools, **{place: [approval]}, checkpointer=InMemorySaver())

    def test_an_edited_read_does_not_poison_the_cache(self, build, server, tools, place):
        agent = self.agent(build, tools, place, "get")
        agent.invoke(asking(server.on("q", call("get", id=1))), thread("first"))
        assert "2 is open" in results(agent.invoke(edit("get", id=2), thread("first")))[0]
        agent.invoke(asking("q"), thread("second"))
        approve = Command(resume={"decisions": [{"type": "approve"}]})
        assert results(agent.invoke(approve, thread("second"))) == ["1 is open"]

    def test_an_edited_write_invalidates_what_it_really_changed(self, build, server, tools, place):
        agent = self.agent(build, tools, place, "cancel")
        agent.invoke(
            asking(server.on("q", call("get", id=2), call("cancel", id=1), call("get", id=2))), thread()
        )
        assert results(agent.invoke(edit("cancel", id=2), thread()))[2] == "2 is cancelled"

    def test_a_read_edited_into_a_write_invalidates(self, build, server, tools, place):
        approval = HumanInTheLoopMiddleware({"peek": True})
        peek = tool("peek", description="Looks.")(lambda: "nothing")
        gov = Governor({**ORDERS, "peek": Read()})
        agent = build(gov, [*tools, peek], **{place: [approval]}, checkpointer=InMemorySaver())
        agent.invoke(asking(server.on("q", call("get", id=2), call("peek"), call("get", id=2))), thread())
        assert results(agent.invoke(edit("cancel", id=2), thread()))[2] == "2 is cancelled"


def test_before_redaction_it_stores_the_redacted_result(build, server):
    look = tool("look", description="Looks.")(lambda: "write to ann@example.com")
    gov = Governor({"look": Read()})
    gov.subscribe((events := []).append, values=True)
    agent = build(gov, [look], after=[PIIMiddleware("email", apply_to_tool_results=True)])
    answer = results(agent.invoke(asking(server.on("q", call("look"), call("look")))))
    assert answer == ["write to [REDACTED_EMAIL]"] * 2
    assert (events[1].kind, events[1].result) == ("hit", answer[0])


@pytest.mark.parametrize("place", ["before", "after"])
def test_a_retried_read_is_stored_once_it_works(build, server, place):
    runs = Counter(OSError(), "fine")
    look = tool("look", description="Looks.")(lambda: runs())
    agent = build(
        Governor({"look": Read(share="everyone")}), [look], **{place: [ToolRetryMiddleware(initial_delay=0)]}
    )
    assert [results(agent.invoke(asking(server.on("q", call("look"))))) for _ in range(2)] == [["fine"]] * 2
    assert runs.runs == 2


def test_a_tool_that_later_middleware_supplies_runs_and_invalidates(build, server, tools):
    @wrap_tool_call
    def supply(request, handler):
        return handler(request.override(tool=tools[1]) if request.tool is None else request)

    agent = build(Governor({"get": ORDERS["get"]}), tools[:1], after=[supply])
    server.on("q", call("get", id=1), call("cancel", id=1), call("get", id=1))
    assert results(agent.invoke(asking("q"))) == ["1 is open", "ok", "1 is cancelled"]


def test_a_loop_is_stopped_though_summaries_keep_erasing_it(build, server, tools):
    summary = SummarizationMiddleware(
        FakeListChatModel(responses=["gist"]), trigger=("messages", 4), keep=("messages", 2)
    )
    server.on("q", forever(call("get", id=1)))
    server.on("Here is a summary of the conversation to date:\n\ngist", forever(call("get", id=1)))
    state = build(Governor(ORDERS), tools, before=[summary]).invoke(asking("q"))
    assert "gist" in state["messages"][0].text and "stuck in a loop" in state["messages"][-1].text
    assert len(server.views) == 5


def test_a_stopped_run_with_structured_output_ends_without_one(build, server, tools):
    class Report(BaseModel):
        status: str

    agent = build(Governor(ORDERS), tools, response_format=ToolStrategy(Report), checkpointer=InMemorySaver())
    done = agent.invoke(asking(server.on("fine", call("Report", status="ok"))), thread())
    assert done["structured_response"] == Report(status="ok")
    stopped = agent.invoke(asking(server.on("stuck", forever(call("get", id=1)))), thread())
    assert stopped["structured_response"] is None and "stuck in a loop" in stopped["messages"][-1].text


async def test_a_cancelled_run_leaves_its_running_write_held(build, server, gate, clock):
    gov, reads = (
        Governor({"get": Read(resources="order"), "cancel": Write(resources="order")}, clock=clock),
        Counter(),
    )
    slow = tool("cancel", description="Cancels.")(lambda: gate.hold())
    agent = build(gov, [slow, tool("get", description="Gets.")(lambda: "open")])
    run = asyncio.create_task(agent.ainvoke(asking(server.on("q", call("cancel")))))
    await asyncio.to_thread(gate.reached)
    run.cancel()
    await asyncio.wait([run])
    clock.advance(1000)
    session = gov.session()
    assert [session.call("get", {}, reads).value for _ in range(2)] == [1, 2]
    gate.open()


def test_it_takes_the_user_of_wrapped_tools_if_it_has_none(build, server):
    gov = Governor({"look": Read()})
    wrapped = govern_tools(
        [tool("look", description="Looks.")(lambda: runs())], gov, user=lambda r: r.context["user"]
    )
    agent, runs = build(gov, wrapped), Counter()
    server.on("q", call("look"))
    assert [results(agent.invoke(asking("q"), thread(), context={"user": name})) for name in "ab"] == [
        ["1"],
        ["2"],
    ]


def test_turns_that_begin_with_a_prefilled_result_do_not_add_up_to_a_loop(build, server, tools):
    agent = build(Governor(ORDERS), tools, checkpointer=InMemorySaver())
    server.on("q", None, call("get", id=1))
    for turn in range(6):
        prefilled = AIMessage("", tool_calls=[{"name": "get", "args": {"id": 2}, "id": str(turn)}])
        state = agent.invoke(
            {"messages": [("user", "q"), prefilled, ToolMessage("x", tool_call_id=str(turn))]}, thread()
        )
        assert results(state) == ["x", "1 is open"]
