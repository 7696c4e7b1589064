import json

import pytest
from llama_index.core.base.llms.types import ImageBlock, TextBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.memory import Memory
from llama_index.core.objects import ObjectRetriever
from llama_index.core.storage.chat_store.base_db import MessageStatus
from llama_index.core.tools import FunctionTool
from pydantic import BaseModel

from governor_adapters.llamaindex import GovernedFunctionAgent, GovernedReActAgent
from governor_core import Governor, Write
from governor_core.inbound import Pipeline
from tests.support.drivers import openai_like
from tests.support.placeholders import unnumbered
from tests.support.scripted_server import call


@pytest.fixture
def gov():
    return Governor({"pay": Write(confirm=True)}, inbound=Pipeline.default())


@pytest.fixture
def paid():
    return []


@pytest.fixture
def build(server, gov, paid):
    def pay(amount: int) -> str:
        """Pays."""
        paid.append(amount)
        return "paid"

    return lambda kind=GovernedFunctionAgent, **options: kind(
        llm=openai_like(server.endpoint), tools=[pay], governor=gov, user="ann", **options
    )


async def test_a_rewrite_is_in_the_memory_with_its_attachments_and_the_archive_stays(build, server):
    memory = Memory.from_defaults(session_id="chat")
    await memory.aput_messages([ChatMessage("old"), ChatMessage("older", role="assistant")])
    await memory.sql_store.archive_oldest_messages("chat", 2)
    server.on("pwd=[secret]\n<image_url>", "Seen.")
    asked = ChatMessage(blocks=[TextBlock(text="pwd=hunter2"), ImageBlock(url="http://127.0.0.1:1/a.png")])
    assert str(await build().run(asked, memory=memory)) == "Seen."
    active = await memory.aget_all(MessageStatus.ACTIVE)
    assert (
        unnumbered([message.content for message in active]) == ["pwd=[secret]", "Seen."]
        and len(active[0].blocks) == 2
    )
    assert len(await memory.aget_all()) == 4


async def test_the_pipeline_sees_the_users_words_and_not_the_agents_state(build, server):
    server.on(
        "Current state:\n{'plan': 'pro'}\n\nCurrent message:\nContinue from where you left off.\n", "On."
    )
    assert str(await build(initial_state={"plan": "pro"}).run("continue")) == "On."


async def test_a_block_makes_no_model_call_to_structure_it(build, server):
    class Said(BaseModel):
        text: str

    output = await build(output_cls=Said).run("/stop")
    assert (str(output), output.raw["toolgovernor"], server.views) == ("Stopped.", "blocked", [])


@pytest.mark.parametrize("kind", [GovernedFunctionAgent, GovernedReActAgent])
async def test_calls_that_one_step_parked_are_confirmed_together(build, server, gov, paid, kind):
    server.on("yes", lambda view: json.dumps(view.results))
    with gov.session("chat"):
        await build().run(server.on("Pay", [call("pay", amount=1), call("pay", amount=2)]))
        assert str(await build(kind).run("yes")) == '["paid", "paid"]' and sorted(paid) == [1, 2]


@pytest.mark.parametrize("kind", [GovernedFunctionAgent, GovernedReActAgent])
async def test_a_retrieved_tool_with_nested_arguments_is_confirmed(server, gov, paid, kind):
    def pay(lines: list[dict]) -> str:
        """Pays."""
        return paid.append(lines) or "paid"

    class ByName(ObjectRetriever):
        async def aretrieve(self, query):
            return [FunctionTool.from_defaults(pay)] if "pay" in query else []

    agent = kind(
        llm=openai_like(server.endpoint), tool_retriever=ByName(None, None), governor=gov, user="ann"
    )
    server.on("pay", call("pay", lines=[{"sku": {"id": 1}}])), server.on("yes", lambda view: "Done.")
    with gov.session("chat"):
        await agent.run("pay"), await agent.run("yes")
    assert paid == [[{"sku": {"id": 1}}]]
