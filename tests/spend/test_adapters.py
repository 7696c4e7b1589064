import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.caches import InMemoryCache
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel

from governor_adapters.langchain import GovernorMiddleware
from governor_adapters.llamaindex import GovernedFunctionAgent
from governor_adapters.llamaindex.steps import usage_in
from governor_adapters.openai import ToolHook, run_tools
from governor_core import ContextBudget, GovernorWarning, PromptCache, SpendLimit, UnknownPrice
from governor_core.adapter.testing.model import replies
from governor_core.transcript import Usage
from tests.support.drivers import DRIVERS, chat_openai, openai_client, openai_like
from tests.support.scripted_server import Say, call
from tests.support.spending import PRICES

STREAMING = ["langchain-stream", "llamaindex-stream", "openai-chat-stream"]


class Order(BaseModel):
    status: str


def get_order(order_id: str) -> str:
    """Gets an order's status."""
    return "open"


@pytest.fixture
def question(server):
    return server.on("Status", call("get_order", order_id="7"))


@pytest.mark.parametrize("driver", ["langchain", "llamaindex", "openai-responses"])
def test_counting_is_on_by_default(make, server, question, driver):
    gov = make()
    DRIVERS[driver](server.endpoint, gov, [get_order]).ask(question)
    spend = gov.stats().spend
    assert (spend.input_tokens, spend.cached_tokens, spend.usd, spend.unpriced_models) == (
        20,
        8,
        None,
        ("scripted",),
    )


def test_selection_reports_what_it_left_out(make, server):
    def forecast(city: str) -> str:
        """Forecasts the weather."""

    gov = make(prices={"scripted": PRICES["m"]})
    agent = DRIVERS["openai-chat"](server.endpoint, gov, [get_order, forecast], select=1)
    agent.ask(server.on("Get the order status", "It is open."))
    assert "forecast" not in server.views[0].offered and gov.stats().spend.saved["selection"].usd > 0


@pytest.mark.parametrize("driver", STREAMING)
def test_a_stream_without_usage_is_unknown(make, server, question, driver, monkeypatch):
    whole = replies.chat_completion
    monkeypatch.setattr(replies, "chat_completion", lambda say: ((both := whole(say))[0], both[1][:-1]))
    gov = make()
    DRIVERS[driver](server.endpoint, gov, [get_order]).ask(question)
    assert (gov.stats().spend.calls_without_usage, gov.stats().spend.input_tokens) == (2, None)


@pytest.mark.parametrize("driver", STREAMING)
def test_a_model_with_no_price_is_refused_before_it_is_called(make, server, question, driver):
    with pytest.raises(UnknownPrice, match="'scripted'"):
        DRIVERS[driver](server.endpoint, make(limits=[SpendLimit(usd=1)]), [get_order]).ask(question)
    assert not server.views


@pytest.mark.parametrize("driver", ["langchain-toolnode", "llamaindex-tools", "openai-hook", "openai-runner"])
def test_an_adapter_that_sees_no_step_warns_once(make, server, question, driver):
    agent = DRIVERS[driver](server.endpoint, make(limits=[SpendLimit(tokens=1)]), [get_order])
    with pytest.warns(GovernorWarning, match="Spend limits cannot work here") as caught:
        agent.ask(question)
        agent.ask(question, chat="other")
    assert sum(each.category is GovernorWarning for each in caught) == 1


@pytest.mark.parametrize(
    "option", [{"prompt_cache": PromptCache()}, {"context": ContextBudget(compact=["*"])}]
)
def test_what_changes_a_request_warns_where_no_request_is_seen(make, server, question, option):
    agent = DRIVERS["langchain-toolnode"](server.endpoint, make(**option), [get_order])
    with pytest.warns(GovernorWarning, match=r"^(PromptCache|ContextBudget\(compact=\)) cannot work here"):
        agent.ask(question)


def test_compaction_does_not_warn_where_a_hook_shapes_requests(make, server, question, recwarn):
    gov = make(context=ContextBudget(compact=["*"]))
    ToolHook(gov.session(), [get_order]).shaped([{"role": "user", "content": "Hi"}])
    DRIVERS["openai-hook"](server.endpoint, gov, [get_order]).ask(question)
    assert not [each for each in recwarn if each.category is GovernorWarning]


def test_a_turn_that_pauses_for_approval_of_its_first_call_keeps_its_count(make, server, question):
    gov = make(limits=[SpendLimit(model_calls=1, per="turn")])
    middleware = [HumanInTheLoopMiddleware({"get_order": True}), GovernorMiddleware(gov)]
    agent = create_agent(
        chat_openai(server.endpoint), [get_order], middleware=middleware, checkpointer=InMemorySaver()
    )
    config = {"configurable": {"thread_id": "1"}}
    assert agent.invoke({"messages": question}, config)["__interrupt__"]
    result, last = agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), config)["messages"][-2:]
    assert (result.text, last.response_metadata.get("toolgovernor")) == ("open", "spend_limit")
    assert len(server.views) == 1


def test_a_reply_from_langchains_own_cache_is_not_spend(make, server):
    gov = make(limits=[SpendLimit(tokens=20, per="everyone")])
    model = chat_openai(server.endpoint).model_copy(update={"cache": InMemoryCache()})
    agent = create_agent(model, middleware=[GovernorMiddleware(gov)])
    question = server.on("Hello", "Hi.")
    assert [agent.invoke({"messages": question})["messages"][-1].text for _ in range(4)] == ["Hi."] * 4
    spend = gov.stats().spend
    assert (len(server.views), spend.model_calls, spend.input_tokens) == (1, 1, 10)


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_run_tools_has_a_stop_reason_and_parses_nothing(make, server, question, api):
    gov, client = make(limits=[SpendLimit(model_calls=1)]), openai_client(server.endpoint)
    result = run_tools(
        client, gov, model="m", messages=question, tools=[get_order], api=api, response_format=Order
    )
    assert (result.stop_reason, result.parsed, result.steps) == ("spend_limit", None, 1)


@pytest.mark.parametrize("strategy", [ToolStrategy, ProviderStrategy])
def test_langchain_ends_without_structured_output(make, server, question, strategy):
    middleware = [GovernorMiddleware(make(limits=[SpendLimit(model_calls=1)]))]
    agent = create_agent(
        chat_openai(server.endpoint), [get_order], middleware=middleware, response_format=strategy(Order)
    )
    state = agent.invoke({"messages": [("user", question)]})
    assert state["messages"][-1].response_metadata["toolgovernor"] == "spend_limit"
    assert (state.get("structured_response"), len(server.views)) == (None, 1)


@pytest.mark.parametrize("per", ["turn", "session"])
def test_a_langchain_subagent_spends_from_its_parent(make, server, question, per):
    gov, model = make(limits=[SpendLimit(model_calls=2, per=per)]), chat_openai(server.endpoint)
    inner = create_agent(model, [get_order], middleware=[GovernorMiddleware(gov)])

    @tool
    def delegate() -> str:
        """Asks another agent."""
        return inner.invoke({"messages": [("user", question)]})["messages"][-1].text

    outer = create_agent(model, [delegate], middleware=[GovernorMiddleware(gov)])
    messages = outer.invoke({"messages": [("user", server.on("Delegate", call("delegate")))]})["messages"]
    assert len(server.views) == 2 and all("spend limit" in each.text for each in messages[-2:])


@pytest.mark.parametrize(("most", "calls"), [(None, 3), (3, 3), (2, 2), (1, 1)])
async def test_llamaindexs_call_for_structured_output(make, server, question, most, calls, monkeypatch):
    class Structuring(dict):
        def __contains__(self, question):
            return True

        def __missing__(self, question):
            return lambda view: Say(calls=[call("Order", status="open")])

    monkeypatch.setattr(server, "scripts", Structuring(server.scripts))
    gov, llm = make(limits=most and SpendLimit(model_calls=most)), openai_like(server.endpoint)
    output = await GovernedFunctionAgent(llm=llm, tools=[get_order], governor=gov, output_cls=Order).run(
        question
    )
    assert output.structured_response == ({"status": "open"} if calls == 3 else {})
    assert (len(server.views), gov.stats().spend.model_calls, gov.stats().spend.input_tokens) == (
        calls,
        calls,
        10 * calls,
    )


def test_llamaindex_joins_the_usage_of_anthropics_first_and_last_chunks():
    first = {
        "message": {
            "model": "c",
            "usage": {"input_tokens": 5, "cache_read_input_tokens": 90, "output_tokens": 1},
        }
    }
    last = {"usage": {"input_tokens": None, "output_tokens": 20}}
    assert usage_in([first, {"delta": {}}, last, None]) == Usage(95, 20, 90, model="c")
