"""What is particular to `govern_model` and `screening_node`. The conformance suite has the capabilities."""

import contextlib
import functools
import json
import operator

import pytest
from langchain.agents import create_agent
from langchain.chat_models import init_chat_model
from langchain_anthropic import ChatAnthropic
from langchain_core.callbacks import UsageMetadataCallbackHandler
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, StateGraph
from pydantic import BaseModel
from typing_extensions import TypedDict

from benchmarks.billing_server import BillingServer
from governor_adapters.langchain import GovernorMiddleware, govern_model, govern_tools, screening_node
from governor_core import ContextBudget, Governor, GovernorWarning, PromptCache, Read, Replay, Selection
from governor_core.adapter.testing.shop import Shop
from governor_core.inbound import Gate, Guard, Pipeline
from tests.adapters.langchain.conftest import asking, results, thread
from tests.support.drivers import chat_openai, wait
from tests.support.graphs import graph_of, model_node
from tests.support.placeholders import unnumbered
from tests.support.scripted_server import call, forever

ORDER = call("get_order", order_id="7")
SECRET = "My password is hunter2"
MASKED = "My password is [secret]"


class Verdict(BaseModel):
    """Says whether a question is urgent."""

    urgent: bool


def get_order(order_id: str) -> str:
    """Gets an order."""
    return "open"


@pytest.fixture
def model(server):
    return chat_openai(server.endpoint)


@pytest.fixture
def graph(model):
    def graph(gov, tools=(get_order,), screen=False, user=None, **options):
        tools = govern_tools(tools, gov, user=user)
        node = model_node(govern_model(model, gov).bind_tools(tools), **options)
        return graph_of(node, tools, screening_node(gov, "model") if screen else None)

    return graph


def joined(model, question, is_async):
    async def collect():
        return [chunk async for chunk in model.astream(question)]

    chunks = wait(collect()) if is_async else list(model.stream(question))
    return functools.reduce(operator.add, chunks), len(chunks)


@pytest.mark.parametrize("is_async", [False, True])
def test_a_stream_passes_chunk_by_chunk_and_its_replay_adds_up_to_the_same(server, model, is_async):
    gov = Governor({"get_order": Read()}, replay=Replay())
    bound = govern_model(model, gov, user="a").bind_tools([get_order])
    server.on("q", ORDER)
    (live, chunks), (replayed, one) = (joined(bound, "q", is_async) for _ in "12")
    assert chunks > one == len(server.views) == 1
    assert [each.tool_calls[0]["args"] for each in (live, replayed)] == [{"order_id": "7"}] * 2


@pytest.mark.parametrize("is_async", [False, True])
def test_a_providers_error_reaches_the_reader_of_a_stream(model, server, is_async):
    with pytest.raises(Exception, match="the model was asked 'q'"):
        joined(govern_model(model, Governor()), "q", is_async)


def test_a_stream_that_its_reader_closes_leaves_no_half_answer_and_blocks_no_one(server, model):
    governed = govern_model(model, Governor(replay=Replay()), user="a")
    for question in ("sync", "async"):
        server.on(question, "one two three")

    async def first_chunk():
        async with contextlib.aclosing(governed.astream("async")) as chunks:
            await anext(chunks)

    with contextlib.closing(governed.stream("sync")) as chunks:
        next(chunks)
    wait(first_chunk())
    assert [governed.invoke(question).text for question in ("sync", "async")] == ["one two three"] * 2


def test_a_model_that_is_chosen_at_run_time_is_refused():
    with pytest.raises(TypeError, match="model must be a chat model"):
        govern_model(init_chat_model(), Governor())


def test_a_streamed_call_of_a_found_tool_is_a_call_of_the_real_one(server, model):
    shop, gov = Shop(), Governor()
    governed = govern_model(model, gov, select=Selection(k=1, fixed=True))
    tools = govern_tools([shop.get_order, shop.search_docs, *governed.builtin_tools], gov)
    graph = graph_of(model_node(governed.bind_tools(tools), True, stream=True), tools)
    found = call("call_found_tool", name="get_order", arguments={"order_id": "7"})
    state = wait(graph.ainvoke(asking(server.on("search the docs", found)), thread()))
    assert results(state) == ["open"] and state["messages"][1].tool_calls[0]["name"] == "get_order"


@pytest.mark.parametrize("include_raw", [False, True])
@pytest.mark.parametrize("method", ["json_schema", "function_calling"])
def test_structured_output_is_replayed_parsed(server, model, method, include_raw):
    gov, options = Governor(replay=Replay()), {"method": method, "include_raw": include_raw}
    server.on("q", '{"urgent": true}' if method == "json_schema" else call("Verdict", urgent=True))
    before = govern_model(model, gov, user="a").with_structured_output(Verdict, **options)
    after = govern_model(model.with_structured_output(Verdict, **options), gov, user="a")
    got = [each.invoke("q") for each in (before, after)]
    assert [each["parsed"] if include_raw else each for each in got] == [Verdict(urgent=True)] * 2
    assert len(server.views) == 1


def test_an_answer_that_the_parser_refuses_is_not_stored(server, model):
    governed = govern_model(model, Governor(replay=Replay()), user="a")
    asker = governed.with_structured_output(Verdict, method="function_calling")
    server.on("q", lambda view: call("Verdict", urgent=True if server.views[1:] else "perhaps"))
    with pytest.raises(ValueError, match="urgent"):
        asker.invoke("q")
    assert asker.invoke("q") == Verdict(urgent=True)


def test_the_models_in_a_chain_with_retries_and_fallbacks_are_governed(server, model):
    broken = ChatOpenAI(base_url=server.endpoint.base_url, model="m", api_key="none", max_retries=0, seed=1)
    server.on("Say hi", lambda view: 1 / 0 if "seed" in view.body else "hi")
    prompt = ChatPromptTemplate([("user", "Say {word}")])
    chain = prompt | broken.with_retry(stop_after_attempt=1).with_fallbacks([model]) | StrOutputParser()
    governed = govern_model(chain, Governor(replay=Replay()), user="a")
    assert [governed.invoke({"word": "hi"}) for _ in "12"] == ["hi", "hi"]
    assert ["seed" in view.body for view in server.views] == [True, False, True]


def test_callbacks_hear_of_a_model_call_once(server, model):
    heard, plain = UsageMetadataCallbackHandler(), UsageMetadataCallbackHandler()
    govern_model(model, Governor()).invoke(server.on("q", "hi"), {"callbacks": [heard]})
    model.invoke("q", {"callbacks": [plain]})
    assert heard.usage_metadata == plain.usage_metadata != {}


@pytest.mark.parametrize("bind", [lambda model: model, lambda model: model.bind(seed=1)])
def test_a_governed_model_under_the_middleware_is_governed_once(server, model, bind):
    gov = Governor()
    agent = create_agent(govern_model(bind(model), gov), [get_order], middleware=[GovernorMiddleware(gov)])
    assert results(agent.invoke(asking(server.on("q", ORDER)))) == ["open"]
    assert gov.stats().spend.model_calls == 2


def test_claude_gets_breakpoints_and_pointers():
    def page() -> str:
        """Gets a page."""
        return "word " * 2000

    replies, gov = (
        [[call("page")], [call("page")]],
        Governor(prompt_cache=PromptCache(), context=ContextBudget()),
    )
    with BillingServer(lambda body: replies.pop(0) if replies else "Done.") as server:
        claude = ChatAnthropic(model="claude-sonnet-4-6", base_url=server.url, api_key="none", max_retries=0)
        tools = govern_tools([page], gov)
        graph_of(model_node(govern_model(claude, gov).bind_tools(tools)), tools).invoke(asking("q"), thread())
    _, second, third = server.bills
    assert third.read == second.input and json.dumps(server.bodies[-1]).count(page()) == 1


def test_the_model_takes_the_user_of_the_graphs_tools(server, graph):
    agent = graph(Governor(replay=Replay()), user=lambda runtime: runtime.context)
    server.on("q", "hi")
    calls = []
    for number, user in enumerate(["ann", "ann", "bob"]):
        agent.invoke(asking("q"), thread(str(number)), context=user)
        calls.append(len(server.views))
    assert calls == [1, 1, 2]


@pytest.mark.parametrize("screen", [False, True])
def test_no_step_sends_a_secret_and_only_the_node_takes_it_out_of_the_state(server, graph, screen):
    seen = []
    gov = Governor(inbound=Pipeline.default())
    gov.inbound.append(Gate("count", lambda message: seen.append(unnumbered(message.text))))
    server.on(MASKED, ORDER), server.on("thanks", "Welcome.")
    agent = graph(gov, screen=screen)
    agent.invoke(asking(SECRET), thread())
    state = agent.invoke(asking("thanks"), thread())
    assert seen == [MASKED, "thanks"] and "hunter2" not in json.dumps([view.body for view in server.views])
    assert unnumbered(state["messages"][0].text) == (MASKED if screen else SECRET)


def test_a_secret_stays_masked_in_a_run_with_no_thread_and_no_user(server, graph):
    server.on(MASKED, ORDER)
    agent = graph(Governor(inbound=Pipeline.default())).builder.compile()
    assert results(agent.invoke(asking(SECRET))) == ["open"]


def test_a_blocked_message_reaches_no_later_node():
    reached = []
    gov = Governor(inbound=Pipeline([Guard("closed", lambda message: "We are closed.")]))
    agent = graph_of(reached.append, [get_order], screening_node(gov, "model"))
    question, answer = agent.invoke(asking("hello"), thread())["messages"]
    assert not reached and "hello" not in question.text
    assert (answer.text, answer.response_metadata["toolgovernor"]) == ("We are closed.", "blocked")


def test_a_prompt_of_the_applications_own_is_not_screened(server, model):
    gov = Governor(inbound=Pipeline([Guard("closed", lambda message: "We are closed.")]))
    assert govern_model(model, gov).invoke(server.on("q", "hi")).text == "We are closed."
    assert govern_model(model, gov, screen=False).invoke("q").text == "hi"


def test_the_warning_on_an_unknown_tool_stays_in_later_requests(server, graph):
    server.on("q", *[call("find_invoice")] * 3, ORDER)
    graph(Governor()).invoke(asking("q"), thread())
    before, after = server.views[-2:]
    assert "Loop warning" in before.results[2] and after.results[:3] == before.results


def test_without_govern_model_a_loop_that_cannot_be_ended_is_warned_of(server, model):
    tools = govern_tools([get_order], Governor())
    agent = graph_of(model_node(model.bind_tools(tools)), tools)
    agent.invoke(asking(server.on("stops by itself", *[ORDER] * 5)), thread())
    warned = pytest.warns(GovernorWarning, match="Ending a stopped run.*govern_model")
    with warned as caught, pytest.raises(GraphRecursionError):
        agent.invoke(asking(server.on("q", forever(ORDER))), {**thread(), "recursion_limit": 16})
    assert len(caught) == 1


def test_without_govern_tools_it_warns_unless_the_tools_are_decorated(server, model):
    def ask(tool):
        agent = graph_of(model_node(govern_model(model, gov).bind_tools([tool])), [tool])
        return results(agent.invoke(asking(server.on("q", ORDER)), thread()))

    gov = Governor()
    assert ask(gov.govern(Read())(get_order)) == ["open"]
    with pytest.warns(GovernorWarning, match="Give the ToolNode govern_tools"):
        assert ask(get_order) == ["open"]


def test_bad_arguments_are_refused_by_name(model):
    class Plain(TypedDict):
        messages: list

    gov = Governor(inbound=Pipeline.default())
    for bad in ("gpt-5", RunnableLambda(str)):
        with pytest.raises(TypeError, match=f"model must be a chat model.*got a {type(bad).__name__}"):
            govern_model(bad, gov)
    with pytest.raises(TypeError, match="screen must be True or False"):
        govern_model(model, gov, screen="no")
    with pytest.raises(TypeError, match="goto must be the name"):
        screening_node(gov, None)
    builder = StateGraph(Plain).add_node("screen", screening_node(gov, "next")).add_edge(START, "screen")
    with pytest.raises(TypeError, match="the reducer add_messages"):
        builder.compile().invoke(asking("q"))
