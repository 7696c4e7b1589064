"""What model calls cost and what the capabilities saved, as plain data."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from governor_core.telemetry.counters import Counts
from governor_core.telemetry.display.figures import Data
from governor_core.usage import COUNTS


@dataclass(frozen=True, slots=True, kw_only=True)
class Saved(Data):
    """What one capability saved.

    Attributes:
        usd: The dollars that would have been paid, or None if no saving could be priced.
        model_calls: The model calls that were skipped.
        input_tokens: The input of those calls, and the tokens that were removed from other requests.
        output_tokens: The output of those calls.
        seconds: How long those calls would have taken.
    """

    usd: float | None = 0.0
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0


@dataclass(frozen=True, slots=True, kw_only=True)
class SpendStats(Data):
    """What the model calls cost. A total covers the calls for which it is known, and is None if none is.

    Attributes:
        usd: The dollars of the calls that have both usage and a price.
        model_calls: The calls that were sent to a model, including those that failed.
        input_tokens: All of the input, including `cached_tokens` and `cache_write_tokens`.
        cached_tokens: The part of the input that was read from the provider's cache.
        cache_write_tokens: The part of the input that was written to the provider's cache.
        output_tokens: All of the output, including `reasoning_tokens`.
        reasoning_tokens: The part of the output that was reasoning.
        seconds: How long the calls took.
        failed_calls: The calls that raised or were cancelled.
        calls_without_usage: The calls that answered and reported no tokens.
        calls_without_price: The calls that reported tokens, of a model with no known price.
        unpriced_models: The names of those models.
        stopped: The steps that a spend limit stopped, or in shadow mode would have stopped.
        models: The same figures for each model; empty within a model's own figures.
        saved: What each capability saved, by its name.
    """

    usd: float | None = 0.0
    model_calls: int = 0
    input_tokens: int | None = 0
    cached_tokens: int | None = 0
    cache_write_tokens: int | None = 0
    output_tokens: int | None = 0
    reasoning_tokens: int | None = 0
    seconds: float = 0.0
    failed_calls: int = 0
    calls_without_usage: int = 0
    calls_without_price: int = 0
    unpriced_models: tuple[str, ...] = ()
    stopped: int = 0
    models: Mapping[str, "SpendStats"] = field(default_factory=dict)
    saved: Mapping[str, Saved] = field(default_factory=dict)

    @property
    def usd_saved(self) -> float | None:
        """The dollars that all capabilities saved, or None if no saving could be priced."""
        known = [each.usd for each in self.saved.values() if each.usd is not None]
        return sum(known, 0.0) if known or not self.saved else None


def spend_of(by_model: Mapping[str, Counts]) -> SpendStats:
    """Builds `SpendStats` from each model's raw counts."""
    models = {name: SpendStats(**_fields({name: counts})) for name, counts in sorted(by_model.items())}
    return SpendStats(**_fields(by_model), models=models)


def _fields(by_model: Mapping[str, Counts]) -> dict[str, Any]:
    counts = _merged(by_model.values())
    answered = counts["model_calls"] - counts["failed_calls"]
    with_usage = answered - counts["calls_without_usage"]
    priced = with_usage - counts["calls_without_price"]
    tokens = [name for name in COUNTS if name != "cache_write_1h_tokens"]
    calls = ("model_calls", "failed_calls", "calls_without_usage", "calls_without_price", "stopped")
    capabilities = sorted({name.partition(":")[2] for name in counts} - {""})
    return {
        **{name: counts[name] if with_usage or not answered else None for name in tokens},
        **{name: counts[name] for name in calls},
        "usd": float(counts["usd"]) if priced or not answered else None,
        "seconds": float(counts["seconds"]),
        "unpriced_models": tuple(
            sorted(k for k, each in by_model.items() if each.get("calls_without_price"))
        ),
        "saved": {name: _saved(counts, name) for name in capabilities},
    }


def _saved(counts: Counter[str], name: str) -> Saved:
    return Saved(
        usd=float(counts[f"usd:{name}"]) if counts[f"priced:{name}"] else None,
        model_calls=counts[f"model_calls:{name}"],
        input_tokens=counts[f"input_tokens:{name}"],
        output_tokens=counts[f"output_tokens:{name}"],
        seconds=float(counts[f"seconds:{name}"]),
    )


def _merged(each: Iterable[Counts]) -> Counter[str]:
    merged: Counter[str] = Counter()
    for counts in each:
        merged.update(counts)
    return merged
