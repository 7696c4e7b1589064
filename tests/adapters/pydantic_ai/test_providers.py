"""What a pydantic-ai agent sends to servers that bill and refuse as the providers document."""

import json

import pytest
from anthropic import AsyncAnthropic
from pydantic_ai import CachePoint
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from benchmarks.billing import blocks_of
from benchmarks.billing_server import BillingServer
from governor_core import GovernorWarning, Price, PromptCache, Read, Replay, Write
from governor_core.adapter.testing.model.server import Endpoint
from governor_core.inbound import Pipeline
from tests.own_steps.test_providers import Shop
from tests.support.drivers import pydantic_ai_model
from tests.support.scripted_server import call
from tests.support.strict_providers import CANCEL, THANKS, WHERE, YES, StrictProviders

SYSTEM = "Follow the policy. " * 400
CLAUDE, GPT = "claude-sonnet-4-6", "gpt-5.6-sol"

pytestmark = pytest.mark.filterwarnings("ignore:Sampling parameters")


def claude(url):
    client = AsyncAnthropic(base_url=url, api_key="none", max_retries=0)
    return AnthropicModel(
        CLAUDE, provider=AnthropicProvider(anthropic_client=client), settings={"max_tokens": 48}
    )


def get_order(order_id: str) -> str:
    return f"Order {order_id} is open. " * 20


@pytest.fixture
def billing():
    replies = [[call("get_order", order_id=str(n)) for n in range(count)] for count in (1, 25)]
    with BillingServer(lambda body: replies.pop(0) if replies else "Done.") as running:
        yield running


@pytest.mark.parametrize("kind", [AnthropicModel, OpenAIChatModel, OpenAIResponsesModel])
def test_the_history_and_the_opening_are_read_from_the_prompt_cache(make, agent, chat, billing, kind):
    is_claude = kind is AnthropicModel
    model = claude(billing.url) if is_claude else pydantic_ai_model(Endpoint(billing.url, GPT), kind)
    prices = {"*": Price(input=1e6, output=0, cached=1e5, cache_write=1.25e6)}
    gov = make(prompt_cache=PromptCache(provider=None if is_claude else "openai"), prices=prices)
    options = {"model": model, "instructions": SYSTEM, "model_settings": {"thinking": False}}
    talk = chat(agent(gov, get_order, **options))
    talk.say("First")
    chat(talk.agent).say("Second")
    assert gov.stats().spend.usd == pytest.approx(sum(bill.input_cost for bill in billing.bills))
    chat(agent(make(), get_order, **options)).say("Second")
    first, second, third, other, _ = billing.bills
    assert (second.read, third.read) == (first.input, second.input)
    assert first.input - 10 < other.read < first.input
    governed, plain = ([block.text for block in blocks_of(body)] for body in billing.bodies[-2:])
    assert governed == plain and "CachePoint" not in repr(talk.history)


def test_the_applications_own_caching_is_kept(make, agent, chat, billing):
    governed = agent(
        make(prompt_cache=PromptCache()), get_order, model=claude(billing.url), instructions=SYSTEM
    )
    chat(governed).say(["Hi", CachePoint(ttl="1h")])
    assert billing.bodies[-1]["messages"][0]["content"][0]["cache_control"]["ttl"] == "1h"
    with pytest.warns(GovernorWarning, match="'anthropic_cache' places breakpoints already"):
        chat(governed).say("Hi", model_settings={"anthropic_cache": True})
    assert json.dumps(billing.bodies[-1]).count("cache_control") == 1


def test_a_chat_model_cannot_carry_anthropics_fields(make, agent, chat, billing):
    model = pydantic_ai_model(Endpoint(billing.url, CLAUDE))
    governed = agent(make(prompt_cache=PromptCache(provider="anthropic")), get_order, model=model)
    with pytest.warns(GovernorWarning, match="Use an AnthropicModel"):
        assert chat(governed).say("Hi") == "Done."


@pytest.mark.parametrize("provider", ["anthropic", "openai", "mistral"])
def test_replayed_and_confirmed_calls_are_accepted(make, agent, chat, provider):
    declared, shop = {"get_*": Read(ttl=0), "cancel_order": Write(confirm=True)}, Shop()
    gov = make(declared, replay=Replay(), inbound=Pipeline.default())
    with StrictProviders() as strict:
        url, kind = strict.url_of(provider), OpenAIResponsesModel if provider == "openai" else OpenAIChatModel
        model = (
            claude(url)
            if provider == "anthropic"
            else pydantic_ai_model(Endpoint(url, GPT if provider == "openai" else "unknown"), kind)
        )
        governed = agent(gov, shop.get_order, shop.get_parcel, shop.cancel_order, model=model)
        first, again = chat(governed), chat(governed)
        assert first.say(WHERE) == again.say(WHERE) == "It is in Oslo." and len(strict.bodies) == 3
        assert [again.say(each) for each in (CANCEL, YES, THANKS)] == [
            "Shall I?",
            "Done.",
            "You are welcome.",
        ]
        assert shop.cancelled == ["7"]
        strict.shutdown()
