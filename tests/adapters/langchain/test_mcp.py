import contextlib
import os
import signal
import sys
from pathlib import Path

import pytest
from fastmcp.client.transports import StdioTransport

from governor_core import Breaker, Governor, GovernorWarning, Read, Retry
from tests.adapters.langchain.conftest import asking, results, tool_messages
from tests.support.scripted_server import call, forever

pytestmark = [pytest.mark.filterwarnings("ignore:.*is in beta"), pytest.mark.asyncio(loop_scope="module")]
READ = call("read_note", title="a")


@contextlib.asynccontextmanager
async def mcp_tools():
    from langchain.mcp import MCPAdapter

    script = Path(__file__).parents[2] / "support" / "mcp_server.py"
    transport = StdioTransport(
        sys.executable, [str(script)], {"FASTMCP_CHECK_FOR_UPDATES": "off"}, keep_alive=False
    )
    async with MCPAdapter(transport) as adapter:
        yield await adapter.list_tools()


def write(text):
    return call("write_note", title="a", text=text)


async def test_tools_of_a_real_server_are_cached_and_invalidated(either, server):
    async with mcp_tools() as tools:
        agent = either(gov := Governor(trust_read_only_hint=["notes"]), tools)
        state = await agent.ainvoke(asking(server.on("q", READ, write("x"), READ, READ, write("y"), READ)))
        assert results(state) == ["no such note", "saved", "x (read 1)", "x (read 1)", "saved", "y (read 2)"]
        miss, hit = tool_messages(state)[2:4]
        assert (hit.content, hit.artifact) == (miss.content, miss.artifact) and hit.artifact
        assert gov.health.of("write_note").key == "mcp:notes:write_note"

        async def is_cached(trusted):
            agent = either(Governor(trust_read_only_hint=trusted), tools)
            first, second = results(await agent.ainvoke(asking(server.on("twice", READ, READ))))
            return first == second

        assert not await is_cached(False)
        assert await is_cached({"notes": Read(ttl=60)})
        assert not await is_cached({"notes": Read(ttl=0)})
        with pytest.warns(GovernorWarning, match="'note', which matches none.*Did you mean 'notes'"):
            assert not await is_cached(["note"])
        with pytest.warns(GovernorWarning, match="read-only does not mean stable") as warned:
            assert await is_cached(True)
        assert [each.category for each in warned].count(GovernorWarning) == 1


async def test_two_servers_share_nothing_and_random_block_ids_hide_no_loop(build, server):
    gov = Governor({"process_id": Read(share="everyone")})
    question = asking(server.on("q", call("process_id")))
    async with mcp_tools() as first, mcp_tools() as second:
        one, other, again = [
            results(await build(gov, tools).ainvoke(question)) for tools in (first, second, first)
        ]
        assert one == again != other and gov.stats().hits == 1
        state = await build(gov, first).ainvoke(asking(server.on("stuck", forever(call("process_id")))))
    assert "stuck in a loop" in state["messages"][-1].text


async def test_a_dead_server_is_retried_and_opens_the_breaker(either, server):
    gov = Governor({"read_note": Read(retry=Retry(attempts=2, backoff=0), breaker=Breaker(failures=1))})
    async with mcp_tools() as tools:
        agent = either(gov, tools)
        (pid,) = results(await agent.ainvoke(asking(server.on("pid", call("process_id")))))
        os.kill(int(pid), signal.SIGKILL)
        state = await agent.ainvoke(asking(server.on("q", READ, READ)))
    assert "keeps failing" in results(state)[1]
    assert [each.fault for each in gov.health.of("read_note").recent_errors] == ["transport"] * 2
