from datetime import UTC, datetime

import genai_prices
import pytest
from anthropic.types import Usage as AnthropicUsage
from genai_prices.data import providers
from openai.types import CompletionUsage

from governor_core import Price
from governor_core.spend.prices import Prices
from governor_core.transcript import Usage

CHAT = {
    "prompt_tokens": 100,
    "completion_tokens": 20,
    "total_tokens": 120,
    "prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30},
    "completion_tokens_details": {"reasoning_tokens": 5},
}
CLAUDE = {
    "input_tokens": 10,
    "output_tokens": 20,
    "cache_read_input_tokens": 60,
    "cache_creation_input_tokens": 30,
}
HOURLY = {"ephemeral_1h_input_tokens": 25, "ephemeral_5m_input_tokens": 5}
TOTALS = {"input_tokens": 100, "output_tokens": 20}


@pytest.mark.parametrize(
    ("reported", "expected"),
    [
        (CHAT, Usage(100, 20, 60, 30, 0, 5)),
        (CompletionUsage(**CHAT), Usage(100, 20, 60, 30, 0, 5)),
        ({**TOTALS, "input_tokens_details": {"cached_tokens": 60}}, Usage(100, 20, 60)),
        (CLAUDE, Usage(100, 20, 60, 30)),
        (AnthropicUsage(**CLAUDE, cache_creation=HOURLY), Usage(100, 20, 60, 30, 25)),
        ({**CLAUDE, "input_tokens": 0}, Usage(90, 20, 60, 30)),
        ({**CLAUDE, **CHAT}, Usage(100, 20, 60, 30, 0, 5)),
        ({**TOTALS, "input_token_details": {"cache_read": 60, "cache_creation": 30}}, Usage(100, 20, 60, 30)),
        ({**TOTALS, "input_token_details": {"cache_creation": 0, **HOURLY}}, Usage(100, 20, 0, 30, 25)),
        ({**TOTALS, "input_token_details": {"flex_cache_read": 60}}, Usage(100, 20, 60)),
        ({"inputTokens": 40, "outputTokens": 20, "cacheReadInputTokens": 60}, Usage(100, 20, 60)),
        (
            {"promptTokenCount": 100, "candidatesTokenCount": 15, "thoughtsTokenCount": 5},
            Usage(100, 20, 0, 0, 0, 5),
        ),
        ({**CHAT, "completion_tokens": 15}, Usage(100, 20, 60, 30, 0, 5)),
        ({"prompt_tokens": 100, "prompt_cache_hit_tokens": 60}, Usage(100, 0, 60)),
        *((each, None) for each in (None, {}, "text", {"prompt_tokens": 0, "completion_tokens": 0})),
        *(({"prompt_tokens": each}, None) for each in (-1, "9", True, float("nan"), 10**400)),
    ],
)
def test_each_providers_usage_is_read_in_the_same_terms(reported, expected):
    assert Usage.parsed(reported) == expected


@pytest.mark.parametrize("size", [1000, 300_000])
def test_costs_agree_with_genai_prices(size):
    usage, at, compared = Usage(size, 200, 500, 100), datetime(2026, 12, 1, tzinfo=UTC), 0
    theirs = genai_prices.Usage(
        input_tokens=size, output_tokens=200, cache_read_tokens=500, cache_write_tokens=100
    )
    for provider in (each for each in providers if each.id in ("openai", "anthropic", "google", "deepseek")):
        for model in provider.models:
            if (cost := Prices().cost(f"{provider.id}/{model.id}", usage, at=at.timestamp())) is not None:
                price = genai_prices.calc_price(
                    theirs, model.id, provider_id=provider.id, genai_request_timestamp=at
                )
                assert cost == pytest.approx(float(price.total_price)), model.id
                compared += 1
    assert compared > 100


def test_the_users_table_comes_first_and_an_unknown_model_has_no_price():
    prices = Prices({"gpt-*": Price(input=1, output=0), "gpt-4o": Price(input=2, output=0)})
    costs = [prices.cost(name, Usage(10**6)) for name in ("gpt-4o", "gpt-9", "our-own", None)]
    assert costs == [2, 1, None, None]


def test_a_model_is_found_under_a_resellers_name():
    assert Prices().of("us.anthropic.claude-3-5-sonnet-20241022-v2:0")
    assert Prices().of("anthropic/claude-sonnet-4.5", endpoint="https://openrouter.ai/api/v1")
    assert Prices().of("gpt-4o", endpoint="http://127.0.0.1:1/v1") == Prices().of("openai:gpt-4o") is not None


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Price(input=-1, output=1), "input"),
        (lambda: Price(input=1, output=None), "output"),
        (lambda: Price(input=1, output=1, cached=float("nan")), "cached"),
        (lambda: Prices({"m": 3}), "must be a Price"),
        (lambda: Usage(10, 1, 60), "must include cached_tokens"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()
