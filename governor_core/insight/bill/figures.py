"""The cost of traced model calls and its causes, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from governor_core.spend.statistics import SpendStats
from governor_core.telemetry.display.figures import Data


@dataclass(frozen=True, slots=True, kw_only=True)
class Cause(Data):
    """One cause of cost, with what removing it would save. No token is counted under two causes.

    Attributes:
        name: `"uncached_prefix"`, `"broken_prefix"`, `"compaction"`, `"repeats"`, `"replay"`, `"loops"`,
            `"read_ahead"` or `"tool_cache"`.
        usd: The dollars saved on the models that have a price, or None if none of the saving has a price.
        tokens: The tokens that would not be sent or, for a prefix, would be read from the provider's cache.
        seconds: The time of the model calls or tool calls that would be skipped.
        calls: The model calls that are affected or, for `"tool_cache"`, the tool calls.
        subjects: The tools, or the parts of the prompt, that it concerns.
        python: The change to make in Python.
        policy: The same change in the policy file. It is empty if the change is not a setting.
    """

    name: str
    usd: float | None
    tokens: int
    seconds: float
    calls: int
    subjects: tuple[str, ...]
    python: str
    policy: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Bill(Data):
    """What the model calls cost, and what they would cost with every cause removed.

    Attributes:
        usd: The dollars of the calls whose cost is known, or None if no call's is.
        usd_after: `usd`, less what the causes would save. It is None for a store, which keeps no calls.
        tokens: All input and output tokens.
        tokens_after: `tokens`, less those that would not be sent. Cached tokens are still sent.
        estimated_calls: The calls that had no usage, and whose tokens are estimated from their text.
        unpriced_calls: The calls that `usd` leaves out.
        unpriced_tokens: Their tokens.
        seconds: The time of the model calls and tool calls whose time is known.
        seconds_saved: The part of that which would go.
        models: The same totals for each model; empty within a model's own figures.
        causes: The causes, the one that saves the most money first.
        assumptions: What the figures rest on, in sentences.
    """

    model_calls: int = 0
    usd: float | None = None
    usd_after: float | None = None
    tokens: int = 0
    tokens_after: int | None = None
    estimated_calls: int = 0
    unpriced_calls: int = 0
    unpriced_tokens: int = 0
    seconds: float = 0.0
    seconds_saved: float = 0.0
    models: Mapping[str, "Bill"] = field(default_factory=dict)
    causes: tuple[Cause, ...] = ()
    assumptions: tuple[str, ...] = ()


def bill_of(spend: SpendStats) -> Bill:
    """Builds the bill of a store, which has totals and no calls."""
    tokens = (spend.input_tokens or 0) + (spend.output_tokens or 0)
    models = {name: bill_of(each) for name, each in spend.models.items() if each.model_calls}
    unpriced = tokens if spend.usd is None else sum(each.unpriced_tokens for each in models.values())
    return Bill(
        model_calls=spend.model_calls,
        usd=spend.usd if spend.model_calls > spend.failed_calls else None,
        tokens=tokens,
        unpriced_calls=spend.calls_without_price + spend.calls_without_usage,
        unpriced_tokens=unpriced,
        seconds=spend.seconds,
        models=models,
    )
