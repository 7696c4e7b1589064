"""Prices what a capability saved, at the rates that would really have been paid."""

from governor_core.chain.step import Saving
from governor_core.spend.prices import Price
from governor_core.usage import Usage

CHARACTERS_PER_TOKEN = 4
# Providers cache no request that is shorter than about this.
MIN_CACHED_TOKENS = 1024


def of_skipped_call(saving: Saving, is_cached: bool) -> Usage | None:
    """Returns the usage that a skipped call would have had, or None if its tokens are unknown."""
    if not saving.input_tokens:
        return None
    cached = saving.input_tokens if is_cached and saving.input_tokens >= MIN_CACHED_TOKENS else 0
    return Usage(saving.input_tokens, saving.output_tokens, cached)


def of_shorter_request(saving: Saving, sent: Usage) -> Usage:
    """Returns the usage of removed or added input, cached in the same proportion as what was sent."""
    tokens = saving.input_tokens + abs(saving.characters) // CHARACTERS_PER_TOKEN
    cached, written, hour = (
        tokens * part // sent.input_tokens
        for part in (sent.cached_tokens, sent.cache_write_tokens, sent.cache_write_1h_tokens)
    )
    return Usage(tokens, 0, cached, written, hour)


def of_provider_cache(sent: Usage, price: Price) -> float:
    """Returns the dollars that the provider's cache saved. They are negative if the call mostly wrote."""
    uncached = Usage(sent.input_tokens, sent.output_tokens, reasoning_tokens=sent.reasoning_tokens)
    return price.cost(uncached) - price.cost(sent)
