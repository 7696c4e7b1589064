"""Approvals and deferred calls, in a real pydantic-ai agent."""

import json
import re

import pytest
from pydantic_ai import ApprovalRequired, CallDeferred, DeferredToolResults, RunContext, Tool, ToolDefinition
from pydantic_ai.capabilities import HandleDeferredToolCalls
from pydantic_ai.toolsets import ExternalToolset, FunctionToolset

from governor_core import GovernorWarning, Read, Write
from governor_core.inbound import Pipeline
from tests.support.scripted_server import call

ORDER, REFUND = call("get_order", order_id="7"), call("refund", order_id="7")
ONCE = {
    "get_order": Read(resources="order:{order_id}"),
    "refund": Write(resources="order:7", once_within=600),
}


pytestmark = pytest.mark.filterwarnings("ignore:The declaration")


class Shop:
    def __init__(self):
        self.paid = 0

    def get_order(self, order_id: str) -> str:
        return "refunded" if self.paid else "open"

    def refund(self, order_id: str) -> str:
        self.paid += 1
        return "paid"

    def asking(self, ctx: RunContext, order_id: str) -> str:
        if not ctx.tool_call_approved:
            raise ApprovalRequired
        return self.refund(order_id)

    def deferring(self, order_id: str) -> str:
        self.refund(order_id)
        raise CallDeferred


@pytest.fixture
def shop():
    return Shop()


def answered(requests, approved):
    return DeferredToolResults(approvals={each.tool_call_id: approved for each in requests.approvals})


WAYS = {
    "flag": lambda shop: {"tools": [Tool(shop.refund, requires_approval=True)]},
    "exception": lambda shop: {"tools": [Tool(shop.asking, name="refund")]},
    "toolset": lambda shop: {"toolsets": [FunctionToolset([shop.refund]).approval_required()]},
}


@pytest.mark.parametrize("way", WAYS)
def test_a_once_only_write_runs_once_after_a_denial_and_an_approval(make, server, agent, chat, shop, way):
    gov, options = make(ONCE), WAYS[way](shop)
    talk = chat(agent(gov, shop.get_order, *options.pop("tools", ()), **options))
    question = server.on("Refund", ORDER, REFUND, ORDER)
    assert json.loads(talk.say(deferred_tool_results=answered(talk.say(question), False)))[-1] == "open"
    assert not gov.unsettled()
    said = talk.say(deferred_tool_results=answered(talk.say(question), True))
    assert json.loads(said) == ["open", "paid", "refunded"]
    said = talk.say(server.on("Again", REFUND))
    said = said if isinstance(said, str) else talk.say(deferred_tool_results=answered(said, True))
    assert "already done" in said and shop.paid == 1
    assert gov.health.of("refund").failures == 0


def test_a_denial_does_not_free_the_claim_of_another_conversation(make, server, agent, chat, shop):
    gov, question = make(ONCE), server.on("Refund", REFUND)
    waiting = chat(agent(gov, Tool(shop.asking, name="refund")))
    waiting.say(question)
    other = chat(agent(gov, Tool(shop.refund, requires_approval=True)))
    other.say(deferred_tool_results=answered(other.say(question), False))
    assert [each.state for each in gov.unsettled()] == ["paused"]


@pytest.mark.parametrize("ask_approval", [True, False])
def test_a_write_that_needs_confirmation_is_asked_about_once(make, server, agent, chat, shop, ask_approval):
    gov = make({"refund": Write(confirm=True)}, inbound=Pipeline.default())
    tool = Tool(shop.refund, requires_approval=not ask_approval)
    talk = chat(agent(gov, tool, governed={"ask_approval": ask_approval}))
    requests = talk.say(server.on("Refund", REFUND))
    assert [each.tool_name for each in requests.approvals] == ["refund"] and not shop.paid
    assert talk.say(deferred_tool_results=answered(requests, True)) == '["paid"]'


def test_a_read_that_needs_approval_asks_every_time(make, server, agent, chat, shop):
    toolset = FunctionToolset([shop.get_order]).approval_required()
    talk = chat(agent(make(ONCE), toolsets=[toolset]))
    requests = talk.say(server.on("Look twice", ORDER, ORDER))
    assert talk.say(deferred_tool_results=answered(requests, True)).approvals


def test_a_loop_is_counted_across_approvals(make, server, agent, chat, shop):
    talk = chat(agent(make(ONCE), Tool(shop.get_order, requires_approval=True)))
    said = talk.say(server.on("Look", *[ORDER] * 9))
    for _ in range(5):
        said = talk.say(deferred_tool_results=answered(said, True))
    assert "stuck in a loop" in said


@pytest.mark.parametrize("is_inline", [False, True])
def test_a_deferred_write_is_settled_by_its_result(make, server, agent, chat, shop, is_inline):
    def results(ctx, requests):
        return DeferredToolResults(calls={each.tool_call_id: "paid later" for each in requests.calls})

    gov, handlers = make(ONCE), [HandleDeferredToolCalls(results)] * is_inline
    governed = agent(gov, shop.get_order, Tool(shop.deferring, name="refund"), before=handlers)
    talk = chat(governed)
    said = talk.say(server.on("Refund", ORDER, REFUND, ORDER, REFUND))
    if not is_inline:
        assert "was not run" in chat(governed).say(server.on("Meanwhile", REFUND))
        said = talk.say(deferred_tool_results=results(None, said))
    *first, repeat = json.loads(said)
    assert first == ["open", "paid later", "refunded"]
    assert repeat.startswith("paid later") and "already done" in repeat and shop.paid == 1


def test_a_deferred_write_that_returns_an_error_is_not_called_done(make, server, agent, chat, shop):
    talk = chat(agent(make(ONCE), Tool(shop.deferring, name="refund")))
    (deferred,) = talk.say(server.on("Refund", REFUND, REFUND)).calls
    said = talk.say(deferred_tool_results=DeferredToolResults(calls={deferred.tool_call_id: "Error: lost"}))
    assert "was not run" in said and "already done" not in said and shop.paid == 1


def test_an_external_write_invalidates_and_cannot_be_once_only(make, server, agent, chat, shop):
    schema = {"type": "object", "properties": {"order_id": {"type": "string"}}}
    external = ExternalToolset([ToolDefinition(name="refund", parameters_json_schema=schema)])
    talk = chat(agent(make(ONCE), shop.get_order, toolsets=[external]))
    (asked,) = talk.say(server.on("Refund", ORDER, REFUND, ORDER)).calls
    with pytest.warns(GovernorWarning, match="a repeat cannot be stopped"):
        said = talk.say(
            deferred_tool_results=DeferredToolResults(calls={asked.tool_call_id: shop.refund("7")})
        )
    assert json.loads(said) == ["open", "paid", "refunded"]


def test_a_deferred_write_with_a_masked_argument_is_settled(make, server, agent, chat, shop):
    def model(view):
        (masked,) = re.findall(r"\[secret-\w+\]", view.question)
        return "Done." if view.step else call("refund", order_id=masked)

    gov = make(ONCE, inbound=Pipeline.default())
    talk = chat(agent(gov, Tool(shop.deferring, name="refund")))
    server.on("Refund password=[secret]", model)
    (deferred,) = talk.say("Refund password=hunter2").calls
    assert gov.unsettled()
    talk.say(deferred_tool_results=DeferredToolResults(calls={deferred.tool_call_id: "paid"}))
    assert not gov.unsettled()
