import json

import pytest
from llama_index.core.agent.react.formatter import ReActChatFormatter
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.core.base.llms.types import TextBlock, ToolCallBlock
from llama_index.core.llms import ChatMessage, ChatResponse
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.llms.openai import OpenAIResponses
from pydantic import BaseModel

from governor_adapters.llamaindex import GovernedFunctionAgent, GovernedReActAgent, govern_tools
from governor_core import Governor, GovernorWarning, Replay
from tests.support.drivers import openai_like
from tests.support.scripted_server import NO_ENDING, Call, Say, call


@pytest.fixture
def ran():
    return []


@pytest.fixture
def sql(ran):
    def sql(query: str = "everything") -> str:
        """Runs a query."""
        ran.append(query)
        return "done"

    return sql


class Delta(BaseModel):
    stop_reason: str


def streaming_like_anthropic(stop_reason, first_block):
    """Its raw events are dicts of the SDK's objects, and each message has a `stop_reason`, None at first."""
    requests = []

    class Model(MockFunctionCallingLLM):
        async def astream_chat(self, messages, **kwargs):
            requests.append(messages)
            is_first = messages[-1].role == "user"
            block, reason = (first_block, stop_reason) if is_first else (TextBlock(text="ok"), "end_turn")

            def piece(raw, reason):
                message = ChatMessage(
                    role="assistant", blocks=[block], additional_kwargs={"stop_reason": reason}
                )
                return ChatResponse(message=message, raw=raw, delta="")

            async def pieces():
                yield piece({"type": "content_block_stop", "index": 0}, None)
                if reason:
                    yield piece({"type": "message_delta", "delta": Delta(stop_reason=reason)}, reason)

            return pieces()

    return Model(), requests


@pytest.mark.parametrize("stop_reason", ["end_turn", "max_tokens", "pause_turn", "refusal", None])
async def test_only_a_complete_stream_from_anthropic_is_stored(stop_reason):
    llm, requests = streaming_like_anthropic(stop_reason, TextBlock(text="It is"))
    agent = GovernedFunctionAgent(llm=llm, governor=Governor(replay=Replay()), user="alice")
    await agent.run("q"), await agent.run("q")
    assert len(requests) == (1 if stop_reason == "end_turn" else 2)


@pytest.mark.parametrize("stop_reason", ["tool_use", "max_tokens"])
async def test_a_call_that_anthropic_cut_off_does_not_run(sql, ran, stop_reason):
    block = ToolCallBlock(tool_call_id="1", tool_name="sql", tool_kwargs={"query": "DELETE"})
    llm, _ = streaming_like_anthropic(stop_reason, block)
    await GovernedFunctionAgent(llm=llm, tools=[sql], governor=Governor()).run("q")
    assert ran == (["DELETE"] if stop_reason == "tool_use" else [])


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize("kind", [FunctionAgent, ReActAgent])
async def test_a_plain_agents_cut_call_does_not_run(server, sql, ran, kind, streaming):
    server.on("q", Say(calls=[call("sql")], finish="length"), call("sql", query="whole"))
    agent = kind(llm=openai_like(server.endpoint), tools=govern_tools([sql], Governor()), streaming=streaming)
    assert "cut off" in json.loads(str(await agent.run("q")))[0] and ran == ["whole"]


async def test_half_of_the_arguments_from_a_stream_that_broke_off_do_not_run(server, sql, ran):
    server.on("q", Say(calls=[Call("sql", '{"query": "DELETE FROM orders')], finish=NO_ENDING))
    agent = GovernedFunctionAgent(llm=openai_like(server.endpoint), tools=[sql], governor=Governor())
    assert "cut off" in str(await agent.run("q")) and ran == []


async def test_an_incomplete_item_does_not_run(server, sql, ran):
    server.on("q", [Call("sql", "{}", extra={"status": "incomplete"}), call("sql", query="whole")])
    endpoint = server.endpoint
    llm = OpenAIResponses(model="gpt-4o", api_base=endpoint.base_url, api_key=endpoint.api_key, max_retries=0)
    await GovernedFunctionAgent(llm=llm, tools=[sql], governor=Governor(), streaming=False).run("q")
    assert ran == ["whole"]


async def test_a_cut_handoff_does_not_happen(server):
    server.on("q", Say(calls=[call("handoff", to_agent="b", reason="Refund")], finish="length"))
    gov, llm = Governor(), openai_like(server.endpoint)
    agents = [GovernedFunctionAgent(name=name, description=name, llm=llm, governor=gov) for name in "ab"]
    output = await AgentWorkflow(agents=agents, root_agent="a").run("q")
    assert output.current_agent_name == "a" and "cut off" in str(output)


@pytest.mark.parametrize("finish", [None, "length"])
async def test_a_cut_structured_answer_is_not_stored(server, finish):
    class Order(BaseModel):
        status: str

    class Everything(dict):
        def __missing__(self, question):
            return lambda view: Say(calls=[call("Order", status="op")], finish=finish)

    scripts, server.scripts = server.scripts, Everything(q=lambda view: "It is open.")
    try:
        gov, llm = Governor(replay=Replay()), openai_like(server.endpoint)
        agent = GovernedFunctionAgent(llm=llm, governor=gov, user="alice", output_cls=Order)
        outputs = [await agent.run("q") for _ in range(2)]
    finally:
        server.scripts = scripts
    assert [each.structured_response for each in outputs] == [{"status": "op"}] * 2
    assert len(server.views) == (3 if finish else 2)


class Mixin(FunctionAgent):
    async def take_step(self, ctx, llm_input, tools, memory):
        return await super().take_step(ctx, llm_input, tools, memory)


class Below(GovernedFunctionAgent, Mixin):
    pass


class OwnCall(GovernedFunctionAgent):
    async def _get_streaming_response(self, *args):
        return await super()._get_streaming_response(*args)


class OwnFormatter(ReActChatFormatter):
    def format(self, *args, **kwargs):
        return super().format(*args, **kwargs)


@pytest.mark.parametrize(
    ("kind", "options", "named"),
    [
        (Below, {}, "Mixin.take_step"),
        (OwnCall, {}, "OwnCall._get_streaming_response"),
        (GovernedReActAgent, {"formatter": OwnFormatter()}, "OwnFormatter.format"),
    ],
)
async def test_nothing_is_replayed_past_code_that_may_change_the_request(server, kind, options, named):
    agent = kind(llm=openai_like(server.endpoint), governor=Governor(replay=Replay()), user="a", **options)
    with pytest.warns(GovernorWarning, match=f"{named} runs after the governor"):
        await agent.run(server.on("q", "hi"))
    await agent.run("q")
    assert len(server.views) == 2


async def test_a_take_step_before_the_governors_keeps_replay(server):
    class Subclass(GovernedFunctionAgent):
        async def take_step(self, *args):
            return await super().take_step(*args)

    agent = Subclass(llm=openai_like(server.endpoint), governor=Governor(replay=Replay()), user="a")
    await agent.run(server.on("q", "hi")), await agent.run("q")
    assert len(server.views) == 1
