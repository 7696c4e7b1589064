"""The suite's tool-call scenarios pass for a plain agent whose tools are on a governed FastMCP server."""

import asyncio
import json
import threading

import pytest
from fastmcp import Client, FastMCP

from governor_adapters.fastmcp import GovernorMiddleware
from governor_core import GovernorWarning
from governor_core.adapter.testing import AdapterSuite
from governor_core.adapter.testing.timing import TIMEOUT
from tests.conformance.plain_adapter import PlainAgent


def sent(name):
    return lambda context: context.request_context.meta.get(name)


class McpAgent(PlainAgent):
    """It is its own MCP client, so it can name the user, the conversation and the turn in `_meta`."""

    def __init__(self, endpoint, governor, tools, mode):
        super().__init__(endpoint, governor, [])
        middleware = GovernorMiddleware(
            governor, user=sent("user"), conversation=sent("conversation"), turn=sent("turn")
        )
        self.server, self.mode = FastMCP("shop", tools=tools, middleware=[middleware]), mode
        self.loop = asyncio.new_event_loop()
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()
        self.client = Client(self.server, mode=mode)
        self.wait(self.client.__aenter__())
        self.wait(self.client.list_tools())

    def wait(self, work):
        return asyncio.run_coroutine_threadsafe(work, self.loop).result(TIMEOUT)

    def close(self):
        self.wait(self.client.close())
        self.wait(self.loop.shutdown_asyncgens())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()

    def ask(self, question, user, conversation):
        messages = self.histories[user, conversation]
        messages.append({"role": "user", "content": question})
        meta = {"user": user, "conversation": conversation, "turn": len(messages)}
        while True:
            messages.append(reply := self.complete(messages))
            if "tool_calls" not in reply:
                return reply["content"]
            messages += self.wait(self.call_all(reply["tool_calls"], meta))

    async def call_all(self, calls, meta):
        async def one(each):
            name, arguments = each["function"]["name"], json.loads(each["function"]["arguments"])
            result = await self.client.call_tool(name, arguments, meta=meta, raise_on_error=False)
            text = "\n".join(block.text for block in result.content)
            return {"role": "tool", "tool_call_id": each["id"], "content": text}

        return await asyncio.gather(*map(one, calls))


class TestFastMCP(AdapterSuite):
    conformance_driver = "fastmcp"
    sees_model_steps = False
    survives_cut_replies = False
    mode = "auto"

    @pytest.fixture
    def store(self, store_url):
        return store_url

    @pytest.fixture(autouse=True)
    def close_agents(self):
        self.agents = []
        yield
        for agent in self.agents:
            agent.close()

    def make_agent(self, endpoint, governor, tools, select):
        self.agents.append(McpAgent(endpoint, governor, tools, self.mode))
        return self.agents[-1].ask

    def test_trusting_hints_says_once_that_these_tools_have_none(self, env):
        """These tools do have a server, so the warning is that it has another name."""
        with pytest.warns(GovernorWarning, match=r"Their servers are \['shop'\]") as warned:
            env.agent(env.governor(None, trust_read_only_hint=["time"]))
        assert [each.category for each in warned].count(GovernorWarning) == 1


class TestFastMCPWithHandshake(TestFastMCP):
    conformance_driver = "fastmcp-handshake"
    mode = "legacy"
