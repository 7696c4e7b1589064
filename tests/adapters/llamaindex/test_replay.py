import json

import pytest
from llama_index.core.agent.workflow import AgentWorkflow
from llama_index.core.base.llms.types import ImageBlock, TextBlock, ToolCallBlock
from llama_index.core.llms import ChatMessage, ChatResponse, MockLLM
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.memory import ChatMemoryBuffer
from llama_index.core.tools import ToolSelection
from pydantic import BaseModel

from governor_adapters.llamaindex import GovernedFunctionAgent, GovernedReActAgent, steps
from governor_core import Governor, Read, Replay
from governor_core.transcript import own_call_id
from tests.support.doubles import Counter
from tests.support.drivers import openai_like
from tests.support.scripted_server import call

KINDS = [GovernedFunctionAgent, GovernedReActAgent]


class Order(BaseModel):
    status: str


def get_order(order_id: str) -> str:
    """Gets an order."""
    return f"{order_id} is open"


@pytest.fixture
def gov():
    with Governor({"get_order": Read(share="user")}, replay=Replay()) as gov:
        yield gov


@pytest.fixture
def build(server, gov):
    def build(kind=GovernedFunctionAgent, **options):
        given = {"llm": openai_like(server.endpoint), "tools": [get_order], **options}
        return kind(governor=gov, user="alice", **given)

    return build


@pytest.mark.parametrize("kind", KINDS)
async def test_a_replayed_turn_is_marked_and_remembered_like_a_live_one(build, server, kind):
    server.on("q", call("get_order", order_id="7"))
    memories = [ChatMemoryBuffer.from_defaults(token_limit=10_000) for _ in range(2)]
    live, replayed = [await build(kind).run("q", memory=memory) for memory in memories]
    assert str(replayed) == str(live) == '["7 is open"]' and len(server.views) == 2
    assert replayed.raw["toolgovernor"] == "replayed" and replayed.raw["usage"]["total_tokens"] == 0
    assert replayed.tool_calls[0].tool_id != live.tool_calls[0].tool_id
    first, second = ([(m.role, m.content or "") for m in memory.get_all()] for memory in memories)
    assert first == second


@pytest.mark.parametrize("kind", KINDS)
async def test_each_part_of_the_request_is_in_the_key(build, server, kind):
    server.on("q", "hi")
    llm = openai_like(server.endpoint)
    others = [
        {},
        {"system_prompt": "Be brief."},
        {"tools": []},
        {"llm": llm.model_copy(update={"model": "other"})},
        {"llm": llm.model_copy(update={"additional_kwargs": {"seed": 1}})},
        *([{"initial_tool_choice": "get_order"}] if kind is GovernedFunctionAgent else []),
    ]
    for options in others * 2:
        await build(kind, **options).run("q")
    assert len(server.views) == len(others)


@pytest.mark.parametrize("kind", KINDS)
async def test_answers_are_exported_and_preloaded_as_the_user_reads_them(build, server, gov, kind):
    await build(kind).run(server.on("q", "hi"))
    gov.answers.preload({"Hours?": "Answer: 9 to 5"})
    assert str(await build(kind, initial_state={"plan": "pro"}).run("Hours?")) == "Answer: 9 to 5"
    assert [pair.answer for pair in gov.answers.export()] == ["Answer: 9 to 5", "hi"]


@pytest.mark.parametrize("in_workflow", [False, True])
async def test_the_call_that_structures_the_answer_is_replayed_too(build, server, in_workflow):
    class Scripts(dict):
        def __missing__(self, transcript):
            return lambda view: (
                call("Order", status="open") if view.body.get("tools") else '{"status": "open"}'
            )

    server.scripts = Scripts()
    server.on("q", call("get_order", order_id="7"))
    for _ in range(2):
        agent = build(output_cls=Order)
        output = await (AgentWorkflow([agent]) if in_workflow else agent).run("q")
        assert output.get_pydantic_model(Order) == Order(status="open")
    server.scripts = {}
    assert len(server.views) == 3


async def test_parallel_results_replay_in_whatever_order_they_finish(build, server):
    server.on("q", [call("get_order", order_id=number) for number in "1234"], "All open.")
    for _ in range(4):
        await build().run("q")
    assert len(server.views) == 2


async def test_a_handoff_is_replayed(build, server):
    server.on("q", call("handoff", to_agent="b", reason="orders"), call("get_order", order_id="7"))
    for _ in range(2):
        agents = [build(name=name, description=name, system_prompt=name) for name in "ab"]
        output = await AgentWorkflow(agents, root_agent="a").run("q")
        assert output.current_agent_name == "b" and json.loads(str(output))[-1] == "7 is open"
    assert len(server.views) == 3


async def test_a_prompt_with_an_image_is_not_replayed(build, server, gov):
    server.on("q\n<image_url>", "a cat")
    await build().run(ChatMessage(blocks=[TextBlock(text="q"), ImageBlock(url="http://127.0.0.1:1/cat.png")]))
    assert gov.stats().replay.bypass_reasons == {"the prompt has attachments": 1}


@pytest.mark.parametrize("kind", KINDS)
async def test_a_masked_prompt_hits_with_the_events_of_a_live_step(server, kind):
    server.on("q", "hi")
    gov, kinds = Governor(replay=Replay(mask=lambda text: text.partition("Time:")[0])), []
    for now in "12":
        handler = kind(
            llm=openai_like(server.endpoint), governor=gov, user="a", system_prompt=f"Time: {now}"
        ).run("q")
        kinds.append(list(dict.fromkeys([type(event) async for event in handler.stream_events()])))
        await handler
    assert kinds[0] == kinds[1] and len(server.views) == 1


async def test_the_agents_state_is_in_the_key(build, server):
    for plan in ("pro", "free", "pro"):
        server.on(f"Current state:\n{{'plan': '{plan}'}}\n\nCurrent message:\nq\n", plan)
        assert str(await build(initial_state={"plan": plan}).run("q")) == plan
    assert len(server.views) == 2


async def test_without_history_reacts_complaint_is_not_taken_for_the_question():
    class Forgetful(MockLLM):
        async def achat(self, messages, **kwargs):
            retried = "Error while parsing" in messages[-1].content
            text = (
                f"Thought: so.\nAnswer: about {messages[-3].content}" if retried else "Thought: hm.\nAction:"
            )
            return ChatResponse(message=ChatMessage(text, role="assistant"))

    gov = Governor(replay=Replay(history=False))
    agent = GovernedReActAgent(llm=Forgetful(), governor=gov, user="alice", streaming=False)
    assert [str(await agent.run(question)) for question in "ab"] == ["about a", "about b"]


async def test_a_replayed_call_has_the_form_that_its_models_integration_writes(gov):
    """Ollama's has arguments as dicts, and names in place of ids."""
    results = Counter("open", "shipped")

    def get_order(order_id: str) -> str:
        """Gets an order."""
        return results()

    class LikeOllama(MockFunctionCallingLLM):
        async def achat_with_tools(self, chat_history, **kwargs):
            *_, last = chat_history
            if last.role == "user":
                block = ToolCallBlock(tool_name="get_order", tool_kwargs={"order_id": "7"})
                return ChatResponse(message=ChatMessage(blocks=[block], role="assistant"))
            assert chat_history[-2].blocks[0].tool_kwargs == {"order_id": "7"}
            assert last.additional_kwargs["tool_call_id"] == "get_order"
            return ChatResponse(message=ChatMessage(last.content, role="assistant"))

        def get_tool_calls_from_response(self, response, **kwargs):
            blocks = [block for block in response.message.blocks if isinstance(block, ToolCallBlock)]
            return [
                ToolSelection(tool_id=b.tool_name, tool_name=b.tool_name, tool_kwargs=b.tool_kwargs)
                for b in blocks
            ]

    agent = GovernedFunctionAgent(
        llm=LikeOllama(), tools=[get_order], governor=gov, user="alice", streaming=False
    )
    assert [str(await agent.run("q")) for _ in range(2)] == ["open"] * 2 and gov.stats().replay.hits == 2
    gov.invalidate("order")
    assert str(await agent.run("q")) == "shipped" and gov.stats().replay.hits == 3


def test_a_call_whose_result_goes_by_name_is_sent_with_that_name_as_its_id():
    block = ToolCallBlock(tool_call_id=own_call_id("replayed"), tool_name="get_order")
    result = ChatMessage(role="tool", content="open", additional_kwargs={"tool_call_id": "get_order"})
    notes = [ChatMessage(role="assistant", blocks=[block]), result]
    sent = steps.with_names_as_ids(steps.Prompt([], notes, []))
    assert sent.notes[0].blocks[0].tool_call_id == "get_order"
    assert steps.to_neutral(notes[0]).own_kind == "replayed"
