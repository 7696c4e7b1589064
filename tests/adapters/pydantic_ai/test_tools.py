"""What is particular to pydantic-ai's tools, toolsets and capabilities."""

import io
import json
from collections.abc import Iterable

import pytest
from fastmcp import FastMCP
from PIL import Image
from pydantic import BaseModel
from pydantic_ai import (
    BinaryContent,
    ModelResponse,
    ModelRetry,
    NativeToolCallPart,
    RunContext,
    RunUsage,
    TextPart,
    Tool,
    ToolCallPart,
    ToolFailed,
    ToolReturn,
    UserError,
)
from pydantic_ai.capabilities import AbstractCapability, Hooks
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.test import TestModel
from pydantic_ai.toolsets import CombinedToolset, FunctionToolset, WrapperToolset

from governor_adapters.pydantic_ai import GovernorCapability, _compat
from governor_core import ContextBudget, GovernorWarning, Read, Write
from governor_core.inbound import Pipeline
from tests.support.scripted_server import call

ORDER = call("get_order", order_id="7")


def my_orders(ctx: RunContext[dict]) -> str:
    return f"orders of {ctx.deps['name']}"


def test_a_tool_that_takes_the_context_is_shared_only_as_vary_says(make, server, agent, chat):
    question, ann, bob = server.on("Mine", call("my_orders")), {"name": "Ann"}, {"name": "Bob"}
    gov = make({"my_orders": Read(share="everyone", vary="context.deps.name")})
    governed = agent(gov, my_orders, governed={"user": lambda ctx: ctx.deps["name"]})
    said = [chat(governed, deps=each).say(question) for each in (ann, bob, ann)]
    assert said == ['["orders of Ann"]', '["orders of Bob"]', '["orders of Ann"]'] and gov.stats().hits == 1
    unvaried = agent(make({"my_orders": Read(share="everyone")}), my_orders)
    with pytest.warns(GovernorWarning, match="within a session only"):
        assert [chat(unvaried, deps=each).say(question) for each in (ann, bob)] == said[:2]


def test_copies_of_one_history_do_not_share_what_deps_decide(make, server, agent, chat):
    talk = chat(agent(make({"my_orders": Read()}), my_orders), user_id=None)
    talk.say(server.on("Hello", "Hi"))
    opening = talk.history
    for name in ("Ann", "Bob"):
        talk.history = opening
        assert name in talk.say(server.on("Mine", call("my_orders")), deps={"name": name})


@pytest.mark.parametrize("place", ["before", "after"])
def test_another_capability_checks_a_hit_and_its_edits_are_in_the_key(make, server, agent, chat, place):
    def get_order(order_id: str) -> str:
        return f"order {order_id}"

    def check(ctx, *, call, tool_def, args):
        if ctx.deps is None:
            raise ToolFailed("forbidden")
        return {"order_id": ctx.deps + args["order_id"]}

    gov = make({"get_order": Read(share="everyone")})
    governed, question = (
        agent(gov, get_order, **{place: [Hooks(before_tool_execute=check)]}),
        server.on("q", ORDER),
    )
    said = [chat(governed, deps=each).say(question) for each in ("A", "B", "A", None)]
    assert said[:3] == ['["order A7"]', '["order B7"]', '["order A7"]'] and "forbidden" in said[3]
    assert gov.stats().hits == 1


class Order(BaseModel):
    number: int


def test_a_hit_has_all_of_a_tool_return_and_a_model_argument_fills_resources(make, server, agent, chat):
    def get_order(order: Order) -> ToolReturn:
        return ToolReturn(order, content="A note.", metadata={"rows": 1})

    gov, asked = make({"get_order": Read(resources="order:{number}")}), call("get_order", number="07")
    server.on("A note.", "Done.")
    talk = chat(agent(gov, get_order))
    for resource in ("order:8", "order:7", "order:8"):
        talk.say(server.on("q", asked))
        gov.invalidate(resource)
    returned = [part for each in talk.history for part in each.parts if part.part_kind == "tool-return"]
    assert [(each.content, each.metadata) for each in returned] == [(Order(number=7), {"rows": 1})] * 3
    assert json.dumps(server.views[-1].body).count("A note.") == 3 and gov.stats().hits == 1


def test_the_value_in_a_tool_return_is_what_is_judged(make, server, agent, chat):
    errors = ["Error: the database is down"]

    def get_order(order_id: str) -> ToolReturn:
        return ToolReturn(errors.pop() if errors else "open", metadata={"rows": 1})

    talk = chat(agent(make({"get_order": Read()}), get_order))
    *said, warned = json.loads(talk.say(server.on("q", *[ORDER] * 4)))
    assert said == ["Error: the database is down", "open", "open"]
    assert warned.startswith("open") and "Loop warning" in warned


@pytest.mark.parametrize(("action", "expected"), [("call_tool", "cancelled"), ("list_tools", "open")])
def test_a_write_that_the_provider_makes_on_an_mcp_server_invalidates(make, agent, chat, action, expected):
    orders = ["cancelled", "open"]

    def get_order(order_id: str) -> str:
        return orders.pop()

    asked = {"action": action, "tool_name": "cancel_order", "tool_args": {"order_id": "7"}}
    hosted = NativeToolCallPart("mcp_server:shop", json.dumps(asked))
    steps = [[], [hosted]]

    def model(messages, info):
        if not steps:
            return ModelResponse([TextPart(messages[-1].parts[0].content)])
        return ModelResponse([*steps.pop(0), ToolCallPart("get_order", {"order_id": "7"})])

    gov = make({"get_order": Read(resources="order:{order_id}")})
    assert chat(agent(gov, get_order, model=FunctionModel(model))).say("q") == expected


def test_an_iterable_argument_reaches_the_tool_whole(make, server, agent, chat):
    def total(numbers: Iterable[int]) -> int:
        return sum(numbers)

    assert (
        chat(agent(make({"total": Read()}), total)).say(server.on("q", call("total", numbers=[1, 2])))
        == '["3"]'
    )


def test_a_retry_is_not_stored_and_carries_the_loop_warning(make, server, agent, chat):
    def get_order(order_id: str) -> str:
        raise ModelRetry("Try another.")

    gov = make({"get_order": Read()})
    said = json.loads(chat(agent(gov, get_order, retries=5)).say(server.on("q", ORDER, ORDER, ORDER)))
    assert all("Try another." in each for each in said) and "Loop warning" in said[2] and not gov.stats().hits


def test_an_mcp_servers_tools_are_governed_under_their_prefix(make, server, agent, chat):
    notes, texts = FastMCP("notes"), ["old"]
    notes.tool(lambda: texts[-1], name="read")
    notes.tool(lambda: texts.append("new") or "saved", name="write")
    gov = make({"my_read": Read(share="user"), "my_write": Write()})
    governed, read = agent(gov, toolsets=[MCPToolset(notes).prefixed("my")]), call("my_read")
    assert chat(governed).say(server.on("Read", read)) == '["old"]'
    assert chat(governed).say(server.on("Edit", read, call("my_write"), read)) == '["old", "saved", "new"]'
    assert gov.stats().hits == 1


def test_a_cancelled_write_keeps_reads_uncached_until_its_thread_ends(make, server, agent, chat, gate, clock):
    orders = ["open"]

    def get_order(order_id: str) -> str:
        return orders[-1]

    def cancel_order() -> None:
        gate.hold()
        orders.append("cancelled")

    gov = make({"get_order": Read(share="user", ttl=9999), "cancel_order": Write(timeout=0.01)})
    talk = chat(agent(gov, get_order, cancel_order))
    assert "timed out" in talk.say(server.on("Cancel", call("cancel_order")))
    clock.advance(gov._engine.services.client.grace + 1)
    assert talk.say(server.on("Look", ORDER, ORDER)) == '["open", "open"]' and not gov.stats().hits
    gate.open()


def test_a_subagent_works_for_the_conversation_around_it(make, server, agent, chat):
    paid = []

    def refund() -> str:
        paid.append(1)
        return "paid"

    async def delegate(task: str) -> str:
        return (await helper.run(task)).output

    gov = make({"refund": Write(once_within=600), "delegate": Read(ttl=0)}, inbound=Pipeline.default())
    helper = agent(gov, refund, delegate)
    ask = call("delegate", task=server.on("Refund it", call("refund")))
    first, second = json.loads(chat(agent(gov, refund, delegate), user_id=None).say(server.on("q", ask, ask)))
    assert first == '["paid"]' and "already done" in second and paid == [1]


def test_two_capabilities_for_one_governor_are_refused(make, server, agent, chat):
    gov = make()
    with pytest.raises(UserError, match="only one"):
        chat(agent(gov)).say("Hi", capabilities=[GovernorCapability(gov)])


async def test_the_private_parts_that_are_read_exist():

    inner = FunctionToolset([my_orders])
    outer = CombinedToolset([inner])
    tool = (await outer.get_tools(RunContext(deps=None, model=TestModel(), usage=RunUsage())))["my_orders"]
    schema = _compat.function_schema_of(tool)
    assert (schema.function, schema.takes_ctx, schema.is_async) == (my_orders, True, False)
    assert schema.single_arg_name is None and _compat.layers_of(outer, tool) == [outer, inner]


def test_a_write_that_another_capability_wraps_around_the_toolset_invalidates(make, server, agent, chat):
    orders = ["open"]

    def get_order(order_id: str) -> str:
        return orders[-1]

    class Extra(AbstractCapability):
        def get_wrapper_toolset(self, toolset):
            return CombinedToolset(
                [toolset, FunctionToolset([Tool(lambda: orders.append("gone"), name="wipe")])]
            )

    talk = chat(agent(make({"get_order": Read()}), get_order, before=[Extra()]))
    assert json.loads(talk.say(server.on("q", ORDER, call("wipe"), ORDER)))[::2] == ["open", "gone"]


def test_a_large_image_is_shrunk_on_a_miss_and_on_a_hit(make, server, agent, chat):
    def view() -> BinaryContent:
        Image.new("RGB", (2400, 1200)).save(file := io.BytesIO(), "PNG")
        return BinaryContent(file.getvalue(), media_type="image/png")

    def model(messages, info):
        return ModelResponse([TextPart("Seen.") if len(messages) > 1 else ToolCallPart("view")])

    gov = make({"view": Read(share="user")}, context=ContextBudget())
    governed = agent(gov, view, model=FunctionModel(model))
    for talk in (chat(governed), chat(governed)):
        talk.say("Look")
        (shown,) = talk.history[2].parts[0].files
        assert Image.open(io.BytesIO(shown.data)).width < 2400
    assert gov.stats().hits == 1


def test_a_toolset_with_its_own_check_is_not_skipped_for_another_user(make, server, agent, chat):
    class Guarded(WrapperToolset):
        async def call_tool(self, name, tool_args, ctx, tool):
            return await super().call_tool(name, tool_args, ctx, tool) if ctx.user_id == "ann" else "denied"

    toolset = Guarded(FunctionToolset([Tool(lambda: "secret", name="read")]))
    governed = agent(make({"read": Read(share="everyone")}), toolsets=[toolset])
    with pytest.warns(GovernorWarning, match="within a session only"):
        said = [chat(governed, user_id=each).say(server.on("q", call("read"))) for each in ("ann", "bob")]
    assert said == ['["secret"]', '["denied"]']
