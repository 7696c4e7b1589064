"""Prices model calls, from the user's own table or from the data that comes with genai-prices."""

import contextlib
import fnmatch
import functools
import importlib.util
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any

from governor_core._util import imports, validate
from governor_core.usage import Usage

MAX_MODEL_NAME = 200

# The fields of `Price`, and their names in genai-prices.
_RATES = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cached": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
    "cache_write_1h": "cache_write_1h_mtok",
    "reasoning": "output_reasoning_mtok",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Price:
    """A model's prices, in US dollars for a million tokens.

    Attributes:
        input: For input that is neither read from the provider's cache nor written to it.
        output: For what the model writes.
        cached: For input that is read from the provider's cache. The default is `input`.
        cache_write: For input that is written to the provider's cache. The default is `input`.
        cache_write_1h: For input that is written for an hour. The default is `cache_write`.
        reasoning: For output that is reasoning. The default is `output`.
    """

    input: float
    output: float
    cached: float | None = None
    cache_write: float | None = None
    cache_write_1h: float | None = None
    reasoning: float | None = None

    def __post_init__(self) -> None:
        for each in fields(self):
            if (value := getattr(self, each.name)) is not None or each.default is not None:
                dollars(f"Price({each.name}=)", value)

    def cost(self, usage: Usage) -> float:
        """Returns the dollars that a call with this usage costs."""
        write = _or(self.cache_write, self.input)
        return (
            (usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens) * self.input
            + usage.cached_tokens * _or(self.cached, self.input)
            + (usage.cache_write_tokens - usage.cache_write_1h_tokens) * write
            + usage.cache_write_1h_tokens * _or(self.cache_write_1h, write)
            + (usage.output_tokens - usage.reasoning_tokens) * self.output
            + usage.reasoning_tokens * _or(self.reasoning, self.output)
        ) / 1e6


class Prices:
    """Finds a model's price: in `table`, by exact name and then by glob, and then in genai-prices."""

    def __init__(self, table: Mapping[str, Price] | None = None) -> None:
        if not isinstance(table, Mapping | None):
            raise TypeError(f"prices must be a dict, as {{'name': Price(input=3, output=15)}}; got {table!r}")
        self.table = {validate.text("a model's name in prices", k): v for k, v in (table or {}).items()}
        for name, price in self.table.items():
            if not isinstance(price, Price):
                raise TypeError(
                    f"prices[{name!r}] must be a Price, as Price(input=3, output=15); got {price!r}"
                )

    def cost(
        self, model: str | None, usage: Usage, *, endpoint: str | None = None, at: float | None = None
    ) -> float | None:
        """Returns the dollars that a call costs, or None if the model has no known price."""
        price = self.of(model, endpoint=endpoint, at=at, input_tokens=usage.input_tokens)
        return price.cost(usage) if price else None

    def of(
        self,
        model: str | None,
        *,
        endpoint: str | None = None,
        at: float | None = None,
        input_tokens: int = 0,
    ) -> Price | None:
        """Returns a model's price, or None if none is known.

        Args:
            endpoint: The API's URL, since a reseller has prices of its own.
            at: When the call was made, in epoch seconds. The default is now.
            input_tokens: The size of the request, since long ones can cost more for each token.
        """
        if not model:
            return None
        return self.own(model) or _published(model[:MAX_MODEL_NAME], endpoint, at, input_tokens)

    def own(self, model: str) -> Price | None:
        """Returns a model's price from the user's table alone."""
        matches = (price for glob, price in self.table.items() if fnmatch.fnmatchcase(model, glob))
        return self.table.get(model) or next(matches, None)


def dollars(option: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError(f"{option} must be a number of dollars, such as 0.5; got {value!r}")
    if not 0 <= value < 1e9:
        raise ValueError(f"{option} must be 0 or more dollars, and less than a billion; got {value!r}")
    return float(value)


@functools.cache
def has_published_prices() -> bool:
    return importlib.util.find_spec("genai_prices") is not None


@functools.cache
def published_prices() -> Any:
    """Loads the data of genai-prices, which is slow once. It uses no network."""
    imports.load("genai_prices.data")
    return imports.load("genai_prices.data_snapshot").get_snapshot()


def must_load() -> bool:
    return has_published_prices() and not published_prices.cache_info().currsize


def _published(model: str, endpoint: str | None, at: float | None, input_tokens: int) -> Price | None:
    if not has_published_prices():
        return None
    tiers = _tiers(model, endpoint, (time.time() if at is None else at) // 60)
    return next((price for start, price in tiers if input_tokens > start), None)


@functools.lru_cache(1024)
def _tiers(model: str, endpoint: str | None, minute: float) -> list[tuple[int, Price]]:
    """Returns a model's prices in that minute, each with the input size above which it applies."""
    if (found := _find(model, endpoint)) is None:
        return []
    when = datetime.now(UTC)
    with contextlib.suppress(OverflowError, ValueError, OSError):
        when = datetime.fromtimestamp(minute * 60, UTC)
    listed = vars(found.get_prices(when))
    rates = {ours: listed[theirs] for ours, theirs in _RATES.items() if listed.get(theirs) is not None}
    starts = {tier.start for rate in rates.values() for tier in getattr(rate, "tiers", ())}
    return [
        (start, Price(**{"output": 0.0, **{name: _above(start, rate) for name, rate in rates.items()}}))
        for start in sorted({-1, *starts}, reverse=True)
        if "input" in rates
    ]


def _above(start: int, rate: Any) -> float:
    if not hasattr(rate, "tiers"):
        return float(rate)
    return float(next((tier.price for tier in reversed(rate.tiers) if tier.start <= start), rate.base))


@functools.lru_cache(1024)
def _find(model: str, endpoint: str | None) -> Any:
    """Looks a model up by its endpoint, then by a provider's prefix in its name, then by its name."""
    model = model.removeprefix("models/")
    ways: list[tuple[str, str | None, str | None]] = [(model, None, endpoint)] if endpoint else []
    if prefixed := re.fullmatch(r"([\w-]+)[/:](.+)", model):
        ways.append((prefixed[2], prefixed[1], None))
    if re.match(r"(\w+\.)?(anthropic|amazon|meta|mistral)\.", model):
        ways.append((model, "aws", None))
    for name, provider, url in [*ways, (model, None, None)]:
        with contextlib.suppress(LookupError):
            return published_prices().find_provider_model(name, None, provider, url)[1]
    return None


def _or(rate: float | None, default: float) -> float:
    return default if rate is None else rate
