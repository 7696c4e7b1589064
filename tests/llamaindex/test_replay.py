import json

import pytest
from llama_index.core.agent.workflow import AgentWorkflow
from llama_index.core.base.llms.types import ImageBlock, TextBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.memory import ChatMemoryBuffer
from pydantic import BaseModel

from governor_adapters.llamaindex import GovernedFunctionAgent, GovernedReActAgent
from governor_core import Governor, Read, Replay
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
    gov.answers.preload({"Hours?": "9 to 5"})
    assert str(await build(kind).run("Hours?")) == "9 to 5"
    assert [pair.answer for pair in gov.answers.export()] == ["9 to 5", "hi"]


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
    assert gov.stats().replay.bypasses == {"the prompt has attachments": 1}
