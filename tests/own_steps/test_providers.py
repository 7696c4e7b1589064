"""Replayed and confirmed calls, through real agents and clients, against the providers' rules."""

import itertools
import json

import pytest
from langchain_anthropic import ChatAnthropic
from openai import BadRequestError

from governor_adapters.llamaindex import GovernedFunctionAgent
from governor_adapters.openai import ToolHook
from governor_core import Governor, GovernorWarning, Read, Replay, Write
from governor_core.adapter.testing.model.server import Endpoint
from governor_core.inbound import Pipeline
from tests.support import drivers
from tests.support.strict_providers import CANCEL, THANKS, WHERE, YES, StrictProviders

DECLARED = {"get_*": Read(ttl=0), "cancel_order": Write(confirm=True)}
PAIRS = [
    ("langchain", "anthropic"),
    ("langchain", "openai"),
    ("langchain", "mistral"),
    ("llamaindex", "mistral"),
    ("openai-chat", "gemini"),
    ("openai-chat-async", "deepseek"),
    ("openai-chat", "mistral"),
    ("openai-responses", "openai"),
]
every_pair = pytest.mark.parametrize(("driver", "provider"), PAIRS)


class Shop:
    def __init__(self):
        self.parcel, self.cancelled = "P1", []

    def get_order(self, order_id: str) -> str:
        """Looks up an order."""
        return f"order {order_id} is parcel {self.parcel}"

    def get_parcel(self, parcel: str) -> str:
        """Looks up a parcel."""
        return f"parcel {parcel} is in {'Oslo' if parcel == 'P1' else 'Rome'}"

    def cancel_order(self, order_id: str) -> str:
        """Cancels an order."""
        self.cancelled.append(order_id)
        return f"cancelled {order_id}"


@pytest.fixture(scope="module")
def running():
    with StrictProviders() as server:
        yield server
        server.shutdown()


@pytest.fixture
def providers(running):
    running.bodies.clear(), running.transcripts.clear()
    return running


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
def build(providers, shop, monkeypatch):
    """Nothing in these requests says that the model reasons, so the governor has to see that it does."""
    chat_openai = drivers.chat_openai

    def build(driver, provider, shared=None, **options):
        endpoint = Endpoint(providers.url_of(provider), "unknown")
        if provider == "anthropic":
            model = ChatAnthropic(**vars(endpoint), max_tokens=48, max_retries=0)
            monkeypatch.setattr(drivers, "chat_openai", lambda endpoint: model)
        elif provider == "openai":
            monkeypatch.setattr(drivers, "chat_openai", lambda at: chat_openai(at, use_responses_api=True))
        gov = Governor(DECLARED, replay=Replay(share=shared or "user"), inbound=Pipeline.default(), **options)
        return drivers.DRIVERS[driver](endpoint, gov, [shop.get_order, shop.get_parcel, shop.cancel_order])

    return build


def assert_each_extends_the_last(transcripts):
    assert len(transcripts) > 1
    for earlier, later in itertools.pairwise(transcripts):
        assert later[: len(earlier)] == earlier


@every_pair
def test_a_question_asked_three_times_costs_only_the_first_runs_calls(build, providers, driver, provider):
    agent = build(driver, provider)
    assert [agent.ask(WHERE, "ann", chat) for chat in "abc"] == ["It is in Oslo."] * 3
    assert len(providers.bodies) == 3  # two lookups and the answer
    assert agent.ask(THANKS, "ann", "c") == "You are welcome."


@every_pair
def test_the_model_takes_over_when_a_result_has_changed(build, providers, shop, driver, provider):
    agent = build(driver, provider, shared="everyone")
    agent.ask(WHERE, "ann")
    signatures = {entry.signature for entry in providers.transcripts[-1]} - {None}
    shop.parcel = "P2"
    providers.bodies.clear(), providers.transcripts.clear()
    assert [agent.ask(each, "bob") for each in (WHERE, THANKS)] == ["It is in Rome.", "You are welcome."]
    assert len(providers.bodies) == 3
    assert_each_extends_the_last(providers.transcripts)
    assert bool(signatures) == (provider != "mistral")
    assert not any(each in json.dumps(providers.bodies) for each in signatures)
    assert ("<tool-data-" in providers.transcripts[0][0].text) == (provider != "mistral")


@every_pair
def test_a_confirmed_write_is_accepted_and_runs_once(build, providers, shop, driver, provider):
    agent = build(driver, provider)
    said = [agent.ask(each, "ann") for each in (CANCEL, YES, WHERE)]
    assert (said, shop.cancelled) == (["Shall I?", "Done.", "It is in Oslo."], ["7"])
    assert_each_extends_the_last(providers.transcripts)


@pytest.mark.parametrize("driver", ["llamaindex", "llamaindex-workflow"])
def test_llamaindex_can_be_made_to_show_results(build, providers, shop, driver):
    """Its OpenAI integration sends no reasoning back, so only Mistral's rules can be applied to it."""
    agent = build(driver, "mistral", own_steps="results")
    agent.ask(WHERE, "ann", "first")
    shop.parcel = "P2"
    said = [agent.ask(each, "ann") for each in (WHERE, CANCEL, YES, THANKS)]
    assert (said, shop.cancelled) == (["It is in Rome.", "Shall I?", "Done.", "You are welcome."], ["7"])
    assert sum("<tool-data-" in entry.text for entry in providers.transcripts[-1]) == 2
    assert_each_extends_the_last(providers.transcripts[3:])


def test_the_agents_own_transcript_keeps_its_calls_and_results(build):
    agent = build("openai-chat", "deepseek")
    for each in (CANCEL, YES):
        agent.ask(each, "ann")
    yes, call, result, _ = agent.chats["ann", "chat"][-4:]
    assert (yes["content"], result["content"]) == (YES, "cancelled 7")
    assert result["tool_call_id"] == call["tool_calls"][0]["id"]


def test_earlier_steps_look_the_same_while_the_governor_is_disabled(build):
    agent = build("openai-chat", "deepseek")
    for each in (CANCEL, YES):
        agent.ask(each, "ann")
    with agent.governor.disabled():
        assert agent.ask(THANKS, "ann") == "You are welcome."


def test_a_refusal_of_the_governors_call_names_the_option(build):
    agent = build("openai-chat", "deepseek", own_steps="calls")
    agent.ask(CANCEL, "ann")
    with pytest.warns(GovernorWarning, match='own_steps="results"'), pytest.raises(BadRequestError):
        agent.ask(YES, "ann")


def test_llamaindex_keeps_its_state_prompt_and_forces_no_second_first_call(providers, shop):
    agent = GovernedFunctionAgent(
        llm=drivers.openai_like(Endpoint(providers.url_of("mistral"), "unknown")),
        tools=[shop.get_order, shop.get_parcel, shop.cancel_order],
        governor=Governor(DECLARED, replay=Replay(), inbound=Pipeline.default(), own_steps="results"),
        user="ann",
        streaming=False,
        initial_tool_choice="get_order",
        initial_state={"plan": "gold"},
        state_prompt="{msg} State: {state}",
    )

    async def ask():
        return str(await agent.run(WHERE))

    drivers.wait(ask())
    shop.parcel = "P2"
    assert drivers.wait(ask()) == "It is in Rome."
    first, taken_over = providers.bodies[0], providers.bodies[3]
    assert (first["tool_choice"]["function"]["name"], taken_over["tool_choice"]) == ("get_order", "auto")
    assert providers.transcripts[3][0].text.startswith(
        providers.transcripts[0][0].text + "\n\n[toolgovernor]"
    )
    assert "gold" in providers.transcripts[3][0].text


@pytest.mark.parametrize("provider", ["gemini", "deepseek", "mistral"])
def test_a_hook_shapes_its_confirmed_calls(providers, shop, provider):
    gov = Governor({"cancel_order": Write(confirm=True)}, inbound=Pipeline.default())
    hook, messages = ToolHook(gov.session("chat", user="ann"), [shop.cancel_order]), []
    create = drivers.openai_client(Endpoint(providers.url_of(provider), "unknown")).chat.completions.create
    for text in (CANCEL, YES, THANKS):
        messages += [{"role": "user", "content": hook.admit(text).text}, *hook.confirmed()]
        while True:
            reply = create(model="unknown", messages=hook.shaped(messages), tools=hook.definitions())
            messages += [reply.choices[0].message, *hook.run(reply)]
            if not reply.choices[0].message.tool_calls:
                break
    assert (messages[-3].content, shop.cancelled) == ("Done.", ["7"])
    assert_each_extends_the_last(providers.transcripts)
