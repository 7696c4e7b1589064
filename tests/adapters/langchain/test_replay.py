import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import PIIMiddleware, after_agent, wrap_model_call
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.fake_chat_models import FakeListChatModel, GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel, Field, field_validator

from governor_adapters.langchain import GovernorMiddleware
from governor_core import Governor, Read, Replay
from tests.support.drivers import chat_openai
from tests.support.scripted_server import Say, call

BANNED = set()


class Order(BaseModel):
    status: str

    @field_validator("status")
    @classmethod
    def is_allowed(cls, status):
        assert status not in BANNED
        return status


def get_order(order_id: str) -> str:
    """Gets an order."""
    return "open"


@pytest.fixture
def gov():
    with Governor({"get_order": Read(share="user")}, replay=Replay()) as gov:
        yield gov


@pytest.fixture
def build(server, gov):
    def build(model=None, tools=(get_order,), before=(), after=(), **options):
        middleware = [*before, GovernorMiddleware(gov, user="alice"), *after]
        return create_agent(model or chat_openai(server.endpoint), tools, middleware=middleware, **options)

    return build


def said(agent, question="q"):
    return agent.invoke({"messages": question})["messages"][-1]


@pytest.mark.parametrize("use_responses_api", [False, True])
def test_a_replayed_turn_looks_live_in_the_checkpoint(build, server, use_responses_api):
    server.on("q", call("get_order", order_id="7"))
    ended = []
    agent = build(
        chat_openai(server.endpoint, use_responses_api=use_responses_api),
        before=[after_agent(lambda state, runtime: ended.append(state["messages"][-1].text))],
        checkpointer=InMemorySaver(),
        name="shop",
    )
    threads = [{"configurable": {"thread_id": name}} for name in "abc"]
    for thread in threads:
        agent.invoke({"messages": "q"}, thread)
    live, *replays = (agent.get_state(thread).values["messages"] for thread in threads)
    assert len(server.views) == 2 and ended == ['["open"]'] * 3
    for replay in replays:
        assert [(m.type, m.name, m.text) for m in replay] == [(m.type, m.name, m.text) for m in live]
        assert replay[1].tool_calls[0]["id"] == replay[2].tool_call_id
        assert replay[-1].response_metadata["toolgovernor"] == "replayed"
        assert replay[-1].usage_metadata["total_tokens"] == 0
    assert len({m.id for turn in (live, *replays) for m in turn}) == 12
    assert len({turn[2].tool_call_id for turn in (live, *replays)}) == 3


def test_each_part_of_the_request_is_in_the_key(build, server):
    server.on("q", "hi")
    model = chat_openai(server.endpoint)
    forced = wrap_model_call(lambda request, handler: handler(request.override(tool_choice="any")))
    others = [
        {},
        {"system_prompt": "Be brief."},
        {"tools": []},
        {"before": [forced]},
        {"model": model.model_copy(update={"model_name": "other"})},
        {"model": model.model_copy(update={"top_p": 0.5})},
        {"model": model.model_copy(update={"openai_api_base": "http://127.0.0.1:1/v1"})},
        {"model": model.bind(seed=1), "tools": []},
    ]
    for options in others * 2:
        said(build(**options))
    assert len(server.views) == len(others)


class Recording(FakeListChatModel):
    seen: list = Field(default_factory=list)

    def _call(self, messages, *args, **kwargs):
        self.seen.append(messages[-1].text)
        return super()._call(messages, *args, **kwargs)


class Wrapping(FakeListChatModel):
    inner: BaseChatModel


def test_a_model_that_counts_its_calls_in_its_fields_is_still_one_model(build):
    agent = build(Recording(responses=["one", "two"]), tools=[])
    assert [said(agent).text for _ in range(2)] == ["one", "one"]


def test_a_wrapped_model_and_an_address_from_the_environment_are_in_the_key(build, server, gov, monkeypatch):
    server.on("q", "hi")
    for name in "aba":
        said(build(Wrapping(responses=["hi"], inner=chat_openai(server.endpoint, seed=ord(name))), tools=[]))
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.endpoint.base_url}/{name}")
        said(build(ChatOpenAI(model="m", api_key="none")))
    assert gov.stats().replay.hits == 2 and len(server.views) == 2


def test_a_streams_config_can_ask_to_regenerate(build, server):
    server.on("q", "hi")
    said(build())
    list(build().stream({"messages": "q"}, {"configurable": {"toolgovernor_regenerate": True}}))
    assert len(server.views) == 2


@pytest.mark.parametrize(
    ("strategy", "reply"),
    [
        (ProviderStrategy(Order), lambda status: f'{{"status": "{status}"}}'),
        (ToolStrategy(Order), lambda status: call("Order", status=status)),
        (Order, lambda status: call("Order", status=status)),
    ],
)
def test_structured_output_is_parsed_and_checked_again(build, server, strategy, reply, monkeypatch):
    server.on("q", reply("open"))
    live, replayed = (build(response_format=strategy).invoke({"messages": "q"}) for _ in range(2))
    assert replayed["structured_response"] == Order(status="open") and len(server.views) == 1
    assert [(m.type, m.text) for m in replayed["messages"]] == [(m.type, m.text) for m in live["messages"]]
    monkeypatch.setitem(globals(), "BANNED", {"open"})
    server.on("q", reply("new"))
    assert build(response_format=strategy).invoke({"messages": "q"})["structured_response"].status == "new"


def test_output_that_fails_a_plain_json_schema_is_not_stored(build, server):
    schema = {"title": "Order", "type": "object", "properties": {"status": {"type": "string"}}}
    for question, status in (("good", "open"), ("bad", 7)):
        server.on(question, call("Order", status=status))
        for _ in range(2):
            state = build(response_format=ToolStrategy(schema)).invoke({"messages": question})
            assert state["structured_response"] == {"status": status}
    assert [view.question for view in server.views] == ["good", "bad", "bad"]


@pytest.mark.parametrize("place", ["before", "after"])
def test_output_is_redacted_on_a_replay_wherever_redaction_is_listed(build, server, gov, place):
    server.on("q", "Write to ann@example.com")
    said(build())
    agent = build(**{place: [PIIMiddleware("email", apply_to_output=True)]})
    for _ in range(2):
        streamed = "".join(chunk.text for chunk, _ in agent.stream({"messages": "q"}, stream_mode="messages"))
        assert "REDACTED" in streamed and "ann@" not in streamed
    assert gov.stats().replay.hits >= 1


def test_what_cannot_be_replayed_is_not(build, server, gov):
    server.on("q", "hi"), server.on("q\n<image_url>", "a cat"), server.on("cut", Say("It is", cut_off=True))
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    said(build(), [{"role": "user", "content": [{"type": "text", "text": "q"}, image]}])
    said(build(chat_openai(server.endpoint, use_previous_response_id=True)))
    said(build(chat_openai(server.endpoint, use_responses_api=True), [get_order, {"type": "web_search"}]))
    list(build().stream({"messages": "cut"}, stream_mode="messages"))
    assert list(gov.stats().replay.bypass_reasons) == [
        "the prompt has attachments",
        "the provider holds part of the conversation",
        "the request has tools that the provider runs",
        "the answer is not stored: it was truncated",
    ]


def test_a_call_that_gemini_repeats_as_function_call_is_replayed(build, gov):
    class Gemini(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

    asking = AIMessage(
        "",
        tool_calls=[{"name": "get_order", "args": {"order_id": "7"}, "id": "1"}],
        additional_kwargs={
            "function_call": {"name": "get_order", "arguments": '{"order_id": "7"}'},
            "__gemini_function_call_thought_signatures__": {"1": "c2lnbmVk"},
        },
    )
    agent = build(Gemini(messages=iter([asking, AIMessage("It is open.")])))
    for _ in range(3):
        said(agent)
    assert gov.stats().replay.hits == 4
