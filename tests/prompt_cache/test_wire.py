"""What each adapter sends to a server that bills and refuses as the providers document."""

import copy
import json

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_model_call
from langchain_anthropic import ChatAnthropic
from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
from langchain_core.messages import HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from llama_index.core.base.llms.types import CacheControl, CachePoint, TextBlock
from llama_index.core.llms import ChatMessage
from llama_index.llms.openai import OpenAI as LlamaChat
from llama_index.llms.openai import OpenAIResponses as LlamaResponses
from openai import OpenAI

from benchmarks import prompt_cache as benchmark
from benchmarks.billing import PromptCaches, Refused, blocks_of
from governor_adapters.langchain import GovernorMiddleware
from governor_adapters.llamaindex import GovernedFunctionAgent
from governor_adapters.openai import run_tools
from governor_core import (
    ContextBudget,
    Governor,
    GovernorWarning,
    Price,
    PromptCache,
    Read,
    Replay,
    Selection,
)
from governor_core.adapter.testing.model.script import Say, call
from governor_core.inbound import Pipeline, Profile, mcp_profile
from tests.support.drivers import wait
from tests.support.llamaindex_anthropic import anthropic_llm

SYSTEM = "Follow the policy. " * 400
CLAUDE, GPT = "claude-sonnet-4-6", "gpt-5.6-sol"
MARK = {"type": "ephemeral"}
SECRET = "My key is sk-ant-api03-" + "a1B2c3D4" * 6


def get_order(order_id: str) -> str:
    """Get an order's status."""
    return f"Order {order_id} is open. " * 20


def refund(order_id: str) -> str:
    """Pay money back."""
    return "refunded"


def claude(server, **options):
    return ChatAnthropic(model=CLAUDE, base_url=server.url, api_key="none", max_retries=0, **options)


def gpt(server, model=GPT, **options):
    return ChatOpenAI(model=model, base_url=server.url, api_key="none", max_retries=0, **options)


def langchain(model, gov, question, tools=(get_order,), before=(), select=None, system=SYSTEM):
    middleware = [*before, GovernorMiddleware(gov, user="alice", select=select)]
    agent = create_agent(model, list(tools), system_prompt=system, middleware=middleware)
    return agent.invoke({"messages": question})["messages"]


def llamaindex(llm, gov, question, stream=False, tools=(get_order,), **options):
    async def run():
        agent = GovernedFunctionAgent(
            llm=llm,
            tools=list(tools),
            governor=gov,
            user="alice",
            system_prompt=SYSTEM,
            streaming=stream,
            **options,
        )
        handler = agent.run(question)
        await handler
        return await (await handler.ctx.store.get("memory")).aget_all()

    return wait(run())


def llama(server, kind, **options):
    return kind(model=GPT, api_base=server.url, api_key="none", max_retries=0, **options)


def plain(server, gov, question, model=GPT, **options):
    asked = [{"role": "user", "content": question}] if isinstance(question, str) else question
    client = OpenAI(base_url=server.url, api_key="none", max_retries=0)
    messages = [{"role": "system", "content": SYSTEM}, *asked]
    return run_tools(
        client, gov, model=model, messages=messages, tools=[get_order], user="alice", **options
    ).messages


ANTHROPIC = {
    "langchain": lambda s, gov, q: langchain(claude(s), gov, q),
    "langchain-stream": lambda s, gov, q: langchain(claude(s, streaming=True), gov, q),
    "llamaindex": lambda s, gov, q: llamaindex(anthropic_llm(s.url, CLAUDE), gov, q),
}
OPENAI = {
    "langchain-chat": lambda s, gov, q: langchain(gpt(s, use_responses_api=False), gov, q),
    "langchain-responses": lambda s, gov, q: langchain(gpt(s, use_responses_api=True), gov, q),
    "llamaindex-chat": lambda s, gov, q: llamaindex(llama(s, LlamaChat), gov, q, stream=True),
    "llamaindex-responses": lambda s, gov, q: llamaindex(llama(s, LlamaResponses), gov, q),
    "openai-chat": lambda s, gov, q: plain(s, gov, q, stream=True),
    "openai-responses": lambda s, gov, q: plain(s, gov, q, api="responses"),
}


def many(count=25):
    return [call("get_order", order_id=str(number)) for number in range(count)]


def seen(body):
    return [block.text for block in blocks_of(body)]


@pytest.mark.parametrize(
    "name", [*(f"anthropic {each}" for each in ANTHROPIC), *(f"openai {e}" for e in OPENAI)]
)
def test_the_history_and_the_shared_opening_are_read_and_the_model_sees_the_same(server, name):
    provider, adapter = name.split()
    run = (ANTHROPIC if provider == "anthropic" else OPENAI)[adapter]
    gov = Governor(prompt_cache=PromptCache(provider="openai" if provider == "openai" else None))
    server.replies += [many(1), many()]
    kept = run(server, gov, "First")
    run(server, gov, "Second")
    run(server, Governor(), "Second")
    first, second, third, other, _ = server.bills
    assert (second.read, third.read) == (first.input, second.input)
    assert first.input - 10 < other.read < first.input
    assert seen(server.bodies[-2]) == seen(server.bodies[-1])
    assert not any(word in repr(kept) for word in ("cache_control", "cache_breakpoint", "CachePoint"))
    assert "alice" not in json.dumps(server.bodies)
    assert ("prompt_cache_key" in server.bodies[0]) == (provider == "openai")


@pytest.mark.parametrize("adapter", OPENAI)
def test_a_gateway_gets_no_field_and_a_warning_gives_the_fix(server, adapter):
    with pytest.warns(GovernorWarning, match="name the provider") as warned:
        gov = Governor(prompt_cache=PromptCache())
        server.replies.append(many(1))
        OPENAI[adapter](server, gov, "First")
    assert len([each for each in warned if each.category is GovernorWarning]) == 1
    assert "cache" not in json.dumps(server.bodies)


def test_the_applications_own_key_is_kept(server):
    gov = Governor(prompt_cache=PromptCache(provider="openai"))
    plain(server, gov, "Hi", prompt_cache_key="mine")
    plain(server, gov, "Hi", extra_body={"prompt_cache_key": "mine"})
    langchain(gpt(server, model_kwargs={"prompt_cache_key": "mine"}), gov, "Hi")
    llamaindex(
        llama(server, LlamaChat, additional_kwargs={"extra_body": {"prompt_cache_key": "mine"}}), gov, "Hi"
    )
    assert [body["prompt_cache_key"] for body in server.bodies] == ["mine"] * 4
    assert all(any(block.ttl for block in blocks_of(body)) for body in server.bodies)


@pytest.mark.parametrize(("count", "ttl"), [(1, "1h"), (3, "5m"), (4, "1h")])
def test_the_applications_breakpoints_are_kept_and_count_towards_the_limit(server, count, ttl):
    blocks = [
        {"type": "text", "text": f"Part {n}", "cache_control": {**MARK, "ttl": ttl}} for n in range(count)
    ]
    question = [HumanMessage(copy.deepcopy(blocks))]
    server.replies += [many(1), many()]
    langchain(claude(server), Governor(prompt_cache=PromptCache()), question)
    assert server.bodies[-1]["messages"][0]["content"] == question[0].content == blocks
    assert json.dumps(server.bodies[-1]).count("cache_control") == 4


def test_it_adds_to_langchains_own_middleware_only_what_that_lacks(server):
    server.replies += [many(1), many()]
    gov = Governor(prompt_cache=PromptCache())
    langchain(claude(server), gov, "Hi", before=[AnthropicPromptCachingMiddleware(ttl="1h")])
    assert server.bills[2].read == server.bills[1].input
    assert "prompt_cache" not in gov.stats().spend.saved


def test_the_breakpoints_are_for_the_request_that_later_middleware_makes(server):
    later = wrap_model_call(lambda request, handler: handler(request.override(model=claude(server))))
    middleware = [GovernorMiddleware(Governor(prompt_cache=PromptCache())), later]
    agent = create_agent(gpt(server), system_prompt=SYSTEM, middleware=middleware)
    for question in ("Hi", "Hello"):
        agent.invoke({"messages": question})
    assert server.bills[1].read > 1000


def test_nothing_is_added_when_the_handler_may_change_the_request(server):
    class Subclass(GovernorMiddleware):
        def wrap_model_call(self, request, handler):
            return super().wrap_model_call(request, lambda sent: handler(sent))

    agent = create_agent(claude(server), middleware=[Subclass(Governor(prompt_cache=PromptCache()))])
    with pytest.warns(GovernorWarning, match="Pass LangChain's handler on unchanged"):
        agent.invoke({"messages": "Hi"})
    assert "cache" not in json.dumps(server.bodies)


def test_the_saving_is_the_discount_less_the_cost_of_writing(server):
    prices = {CLAUDE: Price(input=1e6, output=0, cached=1e5, cache_write=1.25e6)}
    gov = Governor(prompt_cache=PromptCache(), prices=prices)
    server.replies += [many(1), many(2)]
    langchain(claude(server), gov, "Hi")
    saved = sum(bill.input - bill.input_cost for bill in server.bills)
    assert gov.stats().spend.saved["prompt_cache"].usd == pytest.approx(saved)


@pytest.mark.parametrize("ttl", ["5m", "1h"])
def test_a_streamed_write_is_priced_by_how_long_it_lasts(server, ttl):
    prices = {CLAUDE: Price(input=1e6, output=0, cached=1e5, cache_write=1.25e6, cache_write_1h=2e6)}
    gov = Governor(prompt_cache=PromptCache(ttl=ttl), prices=prices)
    server.replies.append(many(1))
    langchain(claude(server, streaming=True), gov, "Hi")
    assert gov.stats().spend.usd == pytest.approx(sum(bill.input_cost for bill in server.bills))


def test_an_answer_stored_without_prompt_caching_is_replayed_with_it(server, tmp_path):
    for cache in (None, PromptCache()):
        with Governor(replay=Replay(), prompt_cache=cache, store=f"sqlite:///{tmp_path}/g.db") as gov:
            assert langchain(claude(server), gov, "Hi")[-1].text == "Done."
    assert len(server.bodies) == 1


@pytest.mark.parametrize("stream", [False, True])
def test_claude_with_thinking_reaches_a_tool_and_a_cut_result_with_one_list(server, stream):
    model = claude(server, thinking={"type": "adaptive"}, streaming=stream)
    gov = Governor(context=ContextBudget(text_limit=1000))
    found = call("call_found_tool", name="refund", arguments='{"order_id":"7"}')
    server.replies += [
        call("get_order", order_id="7" * 99),
        "Open.",
        call("search_more_tools", query="money"),
        found,
    ]
    messages = langchain(model, gov, "The status of my order", [get_order, refund], select=1)
    messages = langchain(
        model, gov, [*messages, ("user", "Pay my money back")], [get_order, refund], select=1
    )
    assert [each.text for each in messages[-2:]] == ["refunded", "Done."]
    assert "Pay money back." in messages[-4].text
    assert server.bodies[-1]["messages"][-2]["content"][-1]["name"] == "call_found_tool"
    assert len({json.dumps(body["tools"]) for body in server.bodies}) == 1


def test_a_found_tool_waits_for_the_frameworks_approval(server):
    server.replies.append(call("call_found_tool", name="refund", arguments='{"order_id": "7"}'))
    middleware = [
        HumanInTheLoopMiddleware({"refund": True}),
        GovernorMiddleware(Governor(prompt_cache=PromptCache()), select=1),
    ]
    agent = create_agent(
        claude(server), [get_order, refund], middleware=middleware, checkpointer=InMemorySaver()
    )
    state = agent.invoke({"messages": "The status of my order"}, {"configurable": {"thread_id": "1"}})
    (asked,) = state["__interrupt__"][0].value["action_requests"]
    assert (asked["name"], asked["args"]) == ("refund", {"order_id": "7"})


@pytest.mark.parametrize(
    "reply",
    [
        call("call_found_tool", name="refund", arguments='{"order_id": "7'),
        call("call_found_tool", name=["refund"], arguments="{}"),
        Say(calls=[call("call_found_tool", name="refund", arguments={"order_id": "7"})], finish="max_tokens"),
    ],
)
def test_a_broken_or_cut_off_call_of_a_found_tool_runs_nothing(server, reply):
    server.replies.append(reply)
    gov = Governor(prompt_cache=PromptCache())
    messages = langchain(claude(server), gov, "The status of my order", [get_order, refund], select=1)
    assert "refunded" not in repr(messages)


def test_a_tool_outside_the_profile_is_neither_found_nor_run(server):
    def list_files(folder: str) -> str:
        """List the files."""

    pipeline = Pipeline.default(mcp_profile({"reads": Profile(tools=["get_*", "list_*"])}, default="reads"))
    found = call("call_found_tool", name="refund", arguments='{"order_id": "7"}')
    server.replies += [call("search_more_tools", query="refund money"), found]
    gov = Governor(prompt_cache=PromptCache(), inbound=pipeline)
    messages = langchain(claude(server), gov, "My order's status", [get_order, refund, list_files], select=1)
    assert "No other tool matches" in messages[2].text and "nothing ran" in messages[4].text


def test_a_switched_off_governor_offers_only_the_agents_tools(server):
    gov = Governor(prompt_cache=PromptCache())
    with gov.disabled():
        langchain(claude(server), gov, "Hi", [get_order, refund], select=Selection(1))
    assert [tool["name"] for tool in server.bodies[0]["tools"]] == ["get_order", "refund"]


def test_a_masked_message_keeps_its_breakpoint(server):
    gov, explicit = Governor(inbound=Pipeline.default()), {"prompt_cache_breakpoint": {"mode": "explicit"}}
    langchain(claude(server), gov, [HumanMessage([{"type": "text", "text": SECRET, "cache_control": MARK}])])
    point = CachePoint(cache_control=CacheControl(type="ephemeral"))
    llamaindex(anthropic_llm(server.url, CLAUDE), gov, ChatMessage(blocks=[TextBlock(text=SECRET), point]))
    for api, kind in (("chat", "text"), ("responses", "input_text")):
        content = [{"type": kind, "text": "Hello", **explicit}, {"type": kind, "text": SECRET}]
        plain(server, gov, [{"role": "user", "content": content}], api=api)
    assert "a1B2c3D4" not in json.dumps(server.bodies)
    assert [blocks_of(body)[-1].ttl for body in server.bodies] == ["5m"] * 4


def test_a_cut_result_keeps_its_breakpoint(server):
    def read_file(path: str) -> list:
        """Read a file."""
        return [{"type": "text", "text": "line\n" * 1000, "cache_control": MARK}]

    server.replies.append(call("read_file", path="a"))
    langchain(claude(server), Governor(context=ContextBudget(text_limit=1000)), "Hi", [read_file])
    last = blocks_of(server.bodies[-1])[-1]
    assert "were cut here" in last.text and last.ttl == "5m"


@pytest.mark.parametrize("adapter", ["langchain-responses", "openai-responses"])
def test_a_replayed_message_keeps_its_phase(server, adapter):
    content = [{"type": "output_text", "text": "Looking.", "annotations": []}]
    note = {"type": "message", "id": "msg_1", "role": "assistant", "content": content, "phase": "commentary"}
    gov = Governor({"get_order": Read()}, replay=Replay())
    server.replies += [Say(calls=many(1), items=[note]), Say("Cut", finish="length")]
    for _ in range(2):
        OPENAI[adapter](server, gov, "Hi")
    assert len(server.bodies) == 3
    assert [item["phase"] for item in server.bodies[-1]["input"] if "phase" in item] == ["commentary"]


def test_a_timestamp_in_the_system_prompt_is_named_and_priced(server):
    prices = {CLAUDE: Price(input=1e6, output=0, cached=1e5, cache_write=1.25e6)}
    gov, events = Governor(prompt_cache=PromptCache(), prices=prices), []
    gov.subscribe(events.append)
    for now in ("Monday 09:15", "Tuesday 10:40"):
        langchain(claude(server), gov, "Hi", system=SystemMessage(f"It is {now}. {SYSTEM}"))
    (event,) = [each for each in events if each.kind == "prefix_break"]
    assert event.part == "the system prompt" and "Tuesday" not in repr(event)
    assert event.tokens_lost == pytest.approx(server.bills[1].written, rel=0.05)
    assert event.usd_lost == pytest.approx(event.tokens_lost * 1.15)


def test_the_server_refuses_what_anthropic_refuses():
    def body(*marks, text="Hi"):
        blocks = [{"type": "text", "text": text, "cache_control": {**MARK, "ttl": ttl}} for ttl in marks]
        return {"model": CLAUDE, "messages": [{"role": "user", "content": blocks}]}

    assert PromptCaches().anthropic(body("1h", "5m")).written == 0  # too short to cache
    for bad in (
        body(*["5m"] * 5),
        body("5m", "1h"),
        body("5m", text=""),
        {**body("5m"), "prompt_cache_key": "k"},
    ):
        with pytest.raises(Refused):
            PromptCaches().anthropic(bad)


def test_steps_with_many_calls_cost_less_than_with_langchains_middleware():
    uncached, theirs, ours = (
        benchmark.play(benchmark.many_calls(1, 3, 12), each)[0] for each in benchmark.SETUPS
    )
    assert ours < min(theirs, uncached) * 0.8
