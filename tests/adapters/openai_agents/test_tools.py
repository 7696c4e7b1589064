"""Function tools, approvals, agents as tools and MCP servers."""

import asyncio
import json
import sys
import threading
from pathlib import Path

import pytest
from agents import (
    CustomTool,
    FunctionTool,
    RunContextWrapper,
    RunState,
    ToolOutputImage,
    UserError,
    function_tool,
)
from agents.mcp import MCPServerStdio
from pydantic import BaseModel

from governor_adapters.openai_agents import govern_agent
from governor_core import GovernorWarning, Read, Retry, SpendLimit, Write
from governor_core.adapter.testing import Call, call
from governor_core.adapter.testing.shop import CANCEL, ORDER
from governor_core.inbound import Pipeline
from tests.support.doubles import PATIENCE
from tests.support.openai_agents import ListSession, run

both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


async def results(agent, question, stream=False, **options):
    return json.loads((await run(agent, question, stream, **options)).final_output)


@both_ways
@pytest.mark.parametrize("is_saved", [False, True], ids=["in memory", "saved"])
async def test_an_approved_write_runs_once_and_invalidates(make, server, shop, agent_of, stream, is_saved):
    cancel = Write(resources="order:{order_id}", once_within=600)
    gov = make({"get_order": Read(resources="order:{order_id}", share="user"), "cancel_order": cancel})
    plain = agent_of(shop.get_order, function_tool(shop.cancel_order, needs_approval=True))
    agent = govern_agent(plain, gov, user=lambda run: run.context["user"])
    result = await run(agent, server.on("q", ORDER, CANCEL, ORDER, CANCEL), stream, context={"user": "alice"})
    assert shop.runs == {"get_order": 1}
    while result.interruptions:
        state = result.to_state()
        state = await RunState.from_string(agent, state.to_string()) if is_saved else state
        state.approve(state.get_interruptions()[0])
        result = await run(agent, state, stream)
    *first, repeat = json.loads(result.final_output)
    assert first == ["open", "ok", "cancelled"] and "already done" in repeat
    assert shop.runs == {"get_order": 2, "cancel_order": 1}


async def test_a_turns_limit_holds_across_a_pause(make, server, shop, agent_of):
    gov = make(limits=[SpendLimit(model_calls=2, per="turn")])
    agent = govern_agent(agent_of(shop.get_order, function_tool(shop.cancel_order, needs_approval=True)), gov)
    session = ListSession("chat")
    result = await run(agent, server.on("q", ORDER, CANCEL, ORDER), session=session)
    (state := result.to_state()).approve(result.interruptions[0])
    assert "spend limit" in (await run(agent, state, session=session)).final_output
    assert len(server.views) == 2


async def test_the_sdk_still_asks_where_its_approval_function_would_be_misled(make, server, agent_of):
    async def is_large(context, arguments, call_id):
        return arguments["amount"] == 1000

    @function_tool(needs_approval=is_large, strict_mode=False)
    def pay(amount: int) -> str:
        return "paid"

    agent = govern_agent(agent_of(pay), make())
    assert await results(agent, server.on("small", call("pay", amount=5))) == ["paid"]
    assert (await run(agent, server.on("as text", call("pay", amount="1000")))).interruptions


async def test_an_agent_that_is_a_tool_pauses_without_being_done(make, server, shop, agent_of):
    gov = make({"delegate": Write(once_within=600), "cancel_order": Write()})
    inner = govern_agent(agent_of(function_tool(shop.cancel_order, needs_approval=True), name="inner"), gov)
    agent = govern_agent(agent_of(inner.as_tool("delegate", "Delegates.")), gov, user="alice")
    users = []
    gov.subscribe(lambda event: users.append(event.user) if event.tool == "cancel_order" else None)
    server.on("cancel", CANCEL, "Cancelled.")
    result = await run(agent, server.on("q", call("delegate", input="cancel")))
    (state := result.to_state()).approve(result.interruptions[0])
    assert await results(agent, state) == ["Cancelled."]
    assert shop.runs == {"cancel_order": 1} and users == ["alice"]


async def test_an_ungoverned_agent_that_is_a_tool_is_warned_of(make, server, agent_of):
    agent = govern_agent(agent_of(agent_of(name="inner").as_tool("delegate", "Delegates.")), make())
    with pytest.warns(GovernorWarning, match="'delegate' runs an agent"):
        await run(agent, server.on("q", "Hi"))


async def test_an_exception_is_retried_never_stored_and_worded_by_the_sdk(make, server, agent_of):
    errors = [ConnectionError(), KeyError("secret"), KeyError("secret")]

    def get_order(order_id: str) -> str:
        if errors:
            raise errors.pop(0)
        return "open"

    gov = make({"get_order": Read(retry=Retry(backoff=0))})
    question = server.on("q", ORDER, ORDER)
    assert (
        await results(govern_agent(agent_of(get_order), gov), question)
        == ["An error occurred while running the tool."] * 2
    )
    assert await results(govern_agent(agent_of(get_order), gov), question) == ["open"] * 2
    errors.append(KeyError("secret"))
    with pytest.raises(UserError, match="secret"):
        await run(
            govern_agent(agent_of(function_tool(get_order, failure_error_function=None)), gov), question
        )


async def test_bad_arguments_leave_a_once_only_write_free_and_other_spellings_do_not(make, server, agent_of):
    paid = []

    def pay(order: int) -> str:
        paid.append(order)
        return "paid"

    gov = make({"pay": Write(once_within=600)})
    steps = [Call("pay", '{"order": '), call("pay", order="x"), call("pay", order=7)]
    told = await results(
        govern_agent(agent_of(pay), gov, user="alice"), server.on("q", *steps, call("pay", order="07", a=1))
    )
    assert paid == [7] and "already done" in told[3] and not gov.unsettled()


async def test_a_tool_that_is_given_the_context_is_shared_only_as_declared(make, server, agent_of):
    def prices(context: RunContextWrapper[dict]) -> str:
        return context.context["shop"]

    async def stock(context, arguments):
        return context.context["shop"]

    tools = prices, FunctionTool("stock", "", {}, stock)
    gov = make(
        {"prices": Read(share="everyone", vary="context.context.shop"), "stock": Read(share="everyone")}
    )
    agent, question = govern_agent(agent_of(*tools), gov), server.on("q", call("prices"), call("stock"))
    with pytest.warns(GovernorWarning, match="'stock' is declared share"):
        for name in "aba":
            assert await results(agent, question, context={"shop": name}) == [name] * 2
    assert gov.stats().hits == 1


class Order(BaseModel):
    status: str


@pytest.mark.parametrize(
    ("value", "options"),
    [
        (Order(status="open"), {}),
        (Order(status="open"), {"output_type": Order}),
        ([{"type": "text", "text": "A map"}, ToolOutputImage(image_url="https://example.com/a.png")], {}),
    ],
    ids=["an object", "an output schema", "an image"],
)
async def test_a_hit_is_sent_as_the_miss_was_and_can_carry_a_notice(make, server, agent_of, value, options):
    tool = function_tool(lambda order_id: value, name_override="get_order", strict_mode=False, **options)
    agent = govern_agent(agent_of(tool, api="responses"), gov := make({"get_order": Read()}))
    await run(agent, server.on("q", ORDER, ORDER, ORDER, "Done."))
    miss, hit, warned = (item["output"] for item in server.views[-1].messages if "output" in item)
    assert hit == miss and gov.stats().hits == 1
    assert warned[: len(miss)] == miss and "Loop warning" in str(warned)


async def test_nothing_is_cached_until_a_timed_out_writes_thread_ends(make, clock, server, shop, agent_of):
    may_go_on, is_over = threading.Event(), threading.Event()

    def cancel_order(order_id: str) -> str:
        may_go_on.wait(PATIENCE)
        shop.orders[order_id] = "cancelled"
        is_over.set()
        return "ok"

    order = "order:{order_id}"
    gov = make(
        {
            "get_order": Read(resources=order, share="user"),
            "cancel_*": Write(resources=order, timeout=0.05),
        }
    )
    agent = govern_agent(agent_of(shop.get_order, cancel_order), gov, user="alice")
    (late,) = await results(agent, server.on("q", CANCEL))
    clock.now += 61  # past the grace
    (before,) = await results(agent, server.on("again", ORDER))
    may_go_on.set()
    await asyncio.to_thread(is_over.wait, PATIENCE)
    assert "timed out" in late and before == "open"
    assert await results(agent, server.on("again", ORDER)) == ["cancelled"]


async def test_a_tool_of_another_kind_counts_as_a_write(gov, server, shop, agent_of):
    def run_sql(context, text):
        shop.orders["7"] = "edited"
        return "done"

    tools = shop.get_order, shop.cancel_order, CustomTool("sql", "Runs SQL.", run_sql)
    sql = Call("sql", "update orders", extra={"type": "custom_tool_call"})
    agent = govern_agent(agent_of(*tools, api="responses"), gov)
    assert await results(agent, server.on("q", ORDER, sql, ORDER)) == ["open", "done", "edited"]


async def test_an_mcp_servers_reads_are_cached_and_its_errors_are_not(make, server, agent_of):
    script = Path(__file__).parents[2] / "support" / "mcp_server.py"
    command = {"command": sys.executable, "args": [str(script)], "env": {"FASTMCP_CHECK_FOR_UPDATES": "off"}}
    read, write = call("read_note", title="a"), call("write_note", title="a", text="one")
    async with MCPServerStdio(command, name="notes", client_session_timeout_seconds=60) as notes:
        gov = make(trust_read_only_hint=["notes"])
        agent = govern_agent(agent_of(tools=[], mcp_servers=[notes]), gov)
        told = await results(agent, server.on("q", read, read, write, read, read, write, read))
    assert told == ["no such note"] * 2 + ["saved", "one (read 1)", "one (read 1)", "saved", "one (read 2)"]
    assert gov.stats().hits == 1 and gov.health.of("read_note").successes == 2


async def test_an_approval_in_the_sdk_confirms_that_call_alone(make, server, shop, agent_of):
    async def is_seven(context, arguments, call_id):
        return arguments["order_id"] == "7"

    gov = make({"cancel_order": Write(confirm=True)}, inbound=Pipeline.default())
    agent = govern_agent(agent_of(function_tool(shop.cancel_order, needs_approval=is_seven)), gov)
    session = ListSession("chat")
    result = await run(agent, server.on("q", CANCEL, call("cancel_order", order_id="8")), session=session)
    (state := result.to_state()).approve(result.interruptions[0])
    approved, other = await results(agent, state, session=session)
    assert approved == "ok" and "needs the user's confirmation" in other and shop.orders == {"7": "cancelled"}


async def test_a_tool_with_an_approval_function_gets_a_masked_value(make, server, shop, agent_of):
    async def never(context, arguments, call_id):
        return False

    def model(view):
        return "Done." if view.step else call("cancel_order", order_id=view.question.partition("=")[2])

    tool = function_tool(shop.cancel_order, needs_approval=never)
    server.on("password=[secret]", model)
    await run(govern_agent(agent_of(tool), make(inbound=Pipeline.default())), "password=hunter2")
    assert shop.orders == {"hunter2": "cancelled"} and "hunter2" not in json.dumps(server.views[-1].body)
