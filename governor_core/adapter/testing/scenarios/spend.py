"""Scenarios for counting spend and for spend limits."""

import pytest

from governor_core import Price, SpendLimit
from governor_core.adapter.testing.base import Scenarios, needs
from governor_core.adapter.testing.environment import Environment
from governor_core.adapter.testing.shop import ORDER

# The scripted model reports 10 input tokens, of which 4 are cached, and 3 output tokens: 10 cents.
_PRICES = {"*": Price(input=10_000, cached=2_500, output=10_000)}


class SpendScenarios(Scenarios):
    @needs("governs_model_calls")
    def test_model_calls_are_counted_until_a_limit_ends_the_run(self, env: Environment) -> None:
        question, other = env.server.on("Long task", ORDER, ORDER, ORDER), env.server.on("Hello", "Hi")
        gov = env.governor(prices=_PRICES, limits=[SpendLimit(usd=0.2, per="turn")])
        agent = env.agent(gov)
        assert "this turn has reached its spend limit of $0.20" in agent.ask(question)
        spend = gov.stats().spend
        assert (spend.model_calls, spend.input_tokens, spend.cached_tokens, spend.output_tokens) == (
            2,
            20,
            8,
            6,
        )
        assert spend.usd == pytest.approx(0.2)
        assert agent.ask(other) == "Hi"  # the server refuses a transcript with an unanswered call
