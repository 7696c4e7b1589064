"""What a client of a governed FastMCP server receives."""

import asyncio
import json

import pytest
from fastmcp import Client, Context, FastMCP
from fastmcp.client.elicitation import ElicitResult
from fastmcp.server import create_proxy
from fastmcp.tools import ToolResult
from fastmcp.utilities.types import Image
from mcp import types

from governor_adapters.fastmcp import GovernorMiddleware
from governor_core import ContextBudget, Governor, GovernorWarning, Read, Replay, Write

ERAS = pytest.mark.parametrize("mode", ["auto", "legacy"])
CARD = types.ElicitRequest(
    params=types.ElicitRequestFormParams(
        message="Which card?",
        requested_schema={"type": "object", "properties": {"card": {"type": "string"}}},
    )
)


def governed(tool, declaration, *, server=None, **options):
    governor = Governor({tool.__name__: declaration}, **options)
    return FastMCP(tools=[tool], middleware=[GovernorMiddleware(governor)], **(server or {})), governor


def text(result):
    return "\n".join(block.text for block in result.content)


def answering(asked, *, allows=True):
    async def answer(message, *_):
        asked.append(message)
        if message == "Which card?":
            return {"card": f"card {len(asked)}"}
        return {"value": True} if allows else ElicitResult(action="decline")

    return answer


@ERAS
@pytest.mark.parametrize(
    "result",
    [
        {"total": 1.5},
        [1, 2],
        None,
        Image(data=b"picture"),
        ToolResult("seven", structured_content={"id": 7}, meta={"source": "db"}),
    ],
    ids=["object", "list", "nothing", "image", "whole"],
)
async def test_a_cached_result_is_what_the_server_alone_gives(mode, result):
    def get():
        return result

    server, governor = governed(get, Read())
    async with (
        Client(server, mode=mode) as ours,
        Client(FastMCP(server.name, tools=[get]), mode=mode) as bare,
    ):
        got = [await each.call_tool_mcp("get", {}) for each in (ours, ours, bare)]
    assert got[0] == got[1] == got[2] and governor.stats().hits == 1


@ERAS
async def test_a_loop_is_warned_of_and_never_stopped(mode, clock):
    def get() -> int:
        return 7

    async with Client(governed(get, Read(), clock=clock)[0], mode=mode) as client:
        got = [await client.call_tool("get") for _ in range(8)]
        clock.now += 61
        later = await client.call_tool("get")
    assert [each.data for each in got] == [7] * 8 and "stopped" not in text(got[-1])
    assert ["Loop warning" in text(each) for each in (*got, later)] == [False] * 2 + [True] * 6 + [False]


async def test_a_question_from_a_read_is_asked_each_time():
    def balance(context: Context) -> str | types.InputRequiredResult:
        if context.input_responses is None:
            return types.InputRequiredResult(input_requests={"card": CARD})
        return context.input_responses["card"].content["card"]

    async with Client(governed(balance, Read())[0], elicitation_handler=answering([])) as client:
        assert [text(await client.call_tool("balance")) for _ in "12"] == ["card 1", "card 2"]


@pytest.mark.parametrize("confirm", [False, True])
async def test_a_write_with_a_question_runs_once_and_sees_only_its_own_round(confirm):
    def pay(context: Context) -> str | types.InputRequiredResult:
        rounds.append((context.request_state, list(context.input_responses or ())))
        if context.request_state is None:
            return types.InputRequiredResult(input_requests={"card": CARD}, request_state="asked")
        return "paid"

    rounds, asked = [], []
    server, _ = governed(pay, Write(once_within=600, confirm=confirm))
    async with Client(server, elicitation_handler=answering(asked)) as client:
        assert text(await client.call_tool("pay")) == "paid"
        assert asked == ["Allow pay with {}?"] * confirm + ["Which card?"]
        assert "already done" in text(await client.call_tool("pay"))
    assert rounds == [(None, []), ("asked", ["card"])]


@ERAS
@pytest.mark.parametrize(("allows", "said"), [(True, "paid"), (False, "declined"), (None, "cannot ask")])
async def test_a_confirmed_write_runs_only_after_a_yes(mode, allows, said):
    def pay(order: int) -> str:
        paid.append(order)
        return "paid"

    paid, handler = [], None if allows is None else answering([], allows=allows)
    async with Client(
        governed(pay, Write(confirm=True))[0], mode=mode, elicitation_handler=handler
    ) as client:
        result = await client.call_tool("pay", {"order": 7}, raise_on_error=False)
    assert said in text(result) and result.is_error is not bool(allows) and paid == [7] * bool(allows)


async def test_a_masked_error_stays_masked_and_its_write_is_not_repeated():
    def pay() -> str:
        runs.append(1)
        raise RuntimeError("the table is called ledger")

    runs = []
    server, _ = governed(pay, Write(once_within=600), server={"mask_error_details": True})
    async with Client(server) as client:
        got = [await client.call_tool("pay", raise_on_error=False) for _ in "12"]
    assert all(each.is_error and "ledger" not in text(each) for each in got)
    assert "outcome is unknown" in text(got[1]) and runs == [1]


async def test_bad_arguments_and_unknown_tools_fail_as_they_do_without_a_governor():
    def pay(order: int) -> str:
        return "paid"

    server, governor = governed(pay, Write(once_within=600))
    async with Client(server) as ours, Client(FastMCP(server.name, tools=[pay])) as bare:
        for name in ("pay", "pay", "other"):
            got = [await each.call_tool_mcp(name, {"order": "x"}) for each in (ours, bare)]
            assert got[0] == got[1] and got[0].is_error
    assert not governor.unsettled()


async def test_a_settled_write_is_reported_without_breaking_its_output_schema():
    def pay() -> int:
        raise TimeoutError

    server, governor = governed(pay, Write(once_within=600))
    async with Client(server) as client:
        await client.call_tool("pay", raise_on_error=False)
        governor.settle(governor.unsettled()[0].id, applied=True)
        assert "already done" in text(await client.call_tool("pay", raise_on_error=False))


@pytest.mark.parametrize("how", ["mounted", "mounted and governed", "proxied"])
async def test_another_servers_tool_is_governed_once(how):
    def pay() -> int:
        paid.append(1)
        return len(paid)

    paid, governor = [], Governor({"pay": Write(once_within=600)})
    inner = FastMCP(tools=[pay], middleware=[GovernorMiddleware(governor)] * ("governed" in how))
    outer = FastMCP(middleware=[GovernorMiddleware(governor)])
    outer.mount(create_proxy(inner) if how == "proxied" else inner)
    async with Client(outer) as client:
        assert [(await client.call_tool("pay")).data for _ in "12"] == [1, 1]
    assert governor.stats().calls == 2


async def test_compaction_changes_the_text_and_not_the_structured_content():
    data = {"orders": [{"id": number, "state": "open"} for number in range(20)]}

    def get():
        return ToolResult(json.dumps(data, indent=2), structured_content=data)

    async with Client(governed(get, Read(), context=ContextBudget(compact=["get"]))[0]) as client:
        first, second = [await client.call_tool("get") for _ in "12"]
    assert first.structured_content == second.structured_content == data
    assert text(first) == text(second) and len(text(first)) <= len(json.dumps(data))


async def test_a_capability_that_needs_the_model_says_that_it_is_off():
    def get() -> int:
        return 7

    async with Client(governed(get, Read(), replay=Replay())[0]) as client:
        with pytest.warns(GovernorWarning, match="Replay cannot work here.*only tool calls"):
            await client.call_tool("get")


@pytest.mark.parametrize("is_mounted", [False, True])
async def test_a_write_that_timed_out_keeps_reads_uncached_until_its_thread_ends(gate, clock, is_mounted):
    def put() -> None:
        gate.hold()

    governor = Governor({"get": Read(ttl=9999), "put": Write(timeout=0.2)}, clock=clock)
    server = FastMCP(middleware=[GovernorMiddleware(governor)])
    inner = FastMCP() if is_mounted else server
    inner.tool(put)
    inner.tool(lambda: "open", name="get")
    if is_mounted:
        server.mount(inner)
    async with Client(server) as client:
        assert "timed out" in text(await client.call_tool("put", raise_on_error=False))
        gate.reached()
        assert text(await client.call_tool("get")) == "open"
        clock.advance(governor._engine.services.client.grace + 1)
        assert all([text(await client.call_tool("get")).startswith("open") for _ in "12"])
        gate.open()
    assert not governor.stats().hits


async def test_a_timeout_cancels_an_async_tool():
    ended = asyncio.Event()

    async def put() -> None:
        try:
            await asyncio.Event().wait()
        finally:
            ended.set()

    async with Client(governed(put, Write(timeout=0.2))[0]) as client:
        assert "timed out" in text(await client.call_tool("put", raise_on_error=False))
        await asyncio.wait_for(ended.wait(), 10)
