"""Splits the cost of one model call among its causes, in an order that counts no token twice."""

import dataclasses
from typing import NamedTuple

from governor_core.chain.step import Saving
from governor_core.insight.bill.steps import TracedStep
from governor_core.spend import savings
from governor_core.spend.prices import Price
from governor_core.spend.savings import MIN_CACHED_TOKENS
from governor_core.usage import Usage


class Share(NamedTuple):
    """What one cause would save of one call. `usd` is None if the model has no price."""

    cause: str
    usd: float | None
    tokens: int


class Priced(NamedTuple):
    """A call's cost and its causes. `assumes_cache` is set where the trace does not show what was cached."""

    usd: float | None
    shares: list[Share]
    assumes_cache: bool = False


def priced(step: TracedStep, usage: Usage, price: Price | None) -> Priced:
    """Prices a call. A skipped call saves all of its cost, and otherwise the cache comes before the rest."""
    usage, assumes_cache = _with_likely_cache(step, usage, price)
    listed = price.cost(usage) if price else None
    paid = listed if step.usd is None else step.usd
    if step.skipped_by:
        return Priced(
            paid, [Share(step.skipped_by, paid, usage.input_tokens + usage.output_tokens)], assumes_cache
        )

    def dollars(dearer: Usage, cheaper: Usage) -> float | None:
        if price is None or listed is None or paid is None:
            return None
        if dearer is cheaper:
            return 0.0
        # Scaled, since the trace's own cost may reflect a discount or an older price.
        return (price.cost(dearer) - price.cost(cheaper)) * (paid / listed if listed else 0.0)

    cached = _cached(usage, step.reusable)
    stable = _cached(cached, step.reusable_if_stable)
    # Where the cache already works, it is left as it is unless more of it would be cheaper.
    if usage.cached_tokens and (dollars(usage, stable) or 0) < 0:
        cached = stable = usage
    after, shares = stable, []
    for cause, total, before in zip(
        step.removable._fields, step.removable, step.removable_before, strict=True
    ):
        shorter = _shortened(after, total, min(total, before))
        shares.append(Share(cause, dollars(after, shorter), after.input_tokens - shorter.input_tokens))
        after = shorter
    if step.read_ahead and after.input_tokens:  # cached in the same proportion as the rest of the request
        added = savings.of_shorter_request(Saving("read_ahead", input_tokens=step.read_ahead), after)
        shares.append(Share("read_ahead", dollars(Usage(), added), -step.read_ahead))
    # Tokens that would be removed are not also counted as read from the cache.
    gained = max(0, after.cached_tokens - usage.cached_tokens)
    uncached = min(gained, cached.cached_tokens - usage.cached_tokens)
    shares.append(Share("uncached_prefix", dollars(usage, cached), uncached))
    shares.append(Share("broken_prefix", dollars(cached, stable), gained - uncached))
    return Priced(paid, [each for each in shares if each.usd or each.tokens], assumes_cache)


def _with_likely_cache(step: TracedStep, usage: Usage, price: Price | None) -> tuple[Usage, bool]:
    """Adds the cached tokens that a trace leaves out, so that no saving is claimed which was already had."""
    if step.reports_cache:
        return usage, False
    if step.usd is not None and price is not None:
        discount = (price.input - (price.input if price.cached is None else price.cached)) / 1e6
        tokens = round((price.cost(usage) - step.usd) / discount) if discount > 0 else 0
        return dataclasses.replace(usage, cached_tokens=max(0, min(usage.input_tokens, tokens))), False
    if "claude" in (step.model or "").lower() and not step.asks_for_cache:
        return usage, False
    return _cached(usage, step.reusable), True


def _cached(usage: Usage, reusable: int) -> Usage:
    """Returns the usage if `reusable` tokens were read from the cache, and the rest written to it."""
    read = min(reusable, usage.input_tokens) if reusable >= MIN_CACHED_TOKENS else 0
    uses_cache = usage.cached_tokens or usage.cache_write_tokens
    if usage.input_tokens < MIN_CACHED_TOKENS or (uses_cache and read <= usage.cached_tokens):
        return usage
    return _with_input(usage, read, usage.input_tokens - read, 0)


def _shortened(usage: Usage, tokens: int, sent_before: int) -> Usage:
    """Removes input tokens. Those that an earlier request had too come out of the cached part."""
    if not tokens:
        return usage
    plain = usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens
    of_written = min(usage.cache_write_tokens, tokens - min(sent_before, usage.cached_tokens))
    of_plain = min(plain, tokens - min(sent_before, usage.cached_tokens) - of_written)
    of_read = min(usage.cached_tokens, tokens - of_written - of_plain)
    return _with_input(
        usage, usage.cached_tokens - of_read, usage.cache_write_tokens - of_written, plain - of_plain
    )


def _with_input(usage: Usage, read: int, written: int, plain: int) -> Usage:
    hour = min(written, usage.cache_write_1h_tokens)
    return Usage(read + written + plain, usage.output_tokens, read, written, hour, usage.reasoning_tokens)
