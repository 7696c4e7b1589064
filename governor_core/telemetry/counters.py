"""Counts events for each tool and for model steps. Counts from several processes can be summed."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core.usage import COUNTS

Counts: TypeAlias = dict[str, float]

STEPS = ""  # the key for model steps, where a tool's name would be
OTHER = "(other)"

# A model can make up any number of tool names.
MAX_TOOLS = 2000
MAX_COUNTS = 120

CALLS = frozenset({"hit", "join", "miss", "bypass", "stop", "already_done", "refuse", "park"})
SUMMED = ("time_saved", "input_tokens_saved", "output_tokens_saved", "characters_saved")
SPENDING = frozenset({"spend", "saving"})
SPENT = ("usd", "seconds", "model_calls", *COUNTS)
UNKNOWN_MODEL = "(unknown)"

_WITH_REASONS = {"miss": "miss:", "bypass": "bypass:"}
_NOT_COUNTED = frozenset({"invalidate", "settle", "breaker"})


class Counters:
    """Holds each tool's counts, keyed by an event's kind, by `kind:reason`, or by a summed field's name.

    Adding takes no lock, as CPython does not switch threads within `counts[name] += amount`.

    Attributes:
        by_model: The counts of spending, with a model where a tool would be. Savings are keyed by
            `figure:capability`.
    """

    def __init__(self, *, with_models: bool = True) -> None:
        self.by_model: Counters = Counters(with_models=False) if with_models else self
        self._counts: dict[str, Counts] = {STEPS: _initial_counts()}
        self._local: set[str] = set()
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()

    def of(self, tool: str | None) -> Counts:
        """Returns the mutable counts of a tool, or those of model steps if `tool` is None."""
        name = STEPS if tool is None else tool or OTHER
        if (counts := self._counts.get(name)) is None:
            with self._lock:
                return self._counts.setdefault(
                    name if len(self._counts) <= MAX_TOOLS else OTHER, _initial_counts()
                )
        return counts

    def count_event(self, kind: str, reason: str, tool: str | None, fields: Mapping[str, Any]) -> None:
        if kind in SPENDING:
            self.by_model.add(fields.get("model") or UNKNOWN_MODEL, _spending(kind, fields))
            return
        if kind == "limit":
            self.by_model.add(fields.get("model") or UNKNOWN_MODEL, {"stopped": 1})
            return
        if kind not in _NOT_COUNTED:
            count(self.of(tool), kind, reason)
        amounts = {name: fields[name] for name in SUMMED if fields.get(name)}
        if (loop := fields.get("loop")) in ("warned", "stopped"):
            amounts[f"loops_{loop}"] = 1
        if (wrong := fields.get("wrong")) is not None:
            amounts |= {"wrongly_stopped": wrong} if kind == "stop" else {"checked": 1, "stale": wrong}
        if amounts:
            self.add(tool, amounts)

    def add(self, tool: str | None, amounts: Counts) -> None:
        counts = self.of(tool)
        for name, amount in amounts.items():
            counts.setdefault(name, 0)
            counts[name] += amount

    def keep_local(self, tool: str) -> None:
        """Leaves a tool out of the store's totals, as its counts tell only what would have been done."""
        if tool in self._counts:
            self._local.add(tool)

    def to_share(self) -> dict[str, Counts]:
        return {tool: counts for tool, counts in self.snapshot().items() if tool not in self._local}

    def snapshot(self) -> dict[str, Counts]:
        return {tool: counts.copy() for tool, counts in self._counts.copy().items() if any(counts.values())}


def count(counts: Counts, kind: str, reason: str) -> None:
    """Counts one event by its kind, and a miss or a bypass by its reason too."""
    counts.setdefault(kind, 0)
    counts[kind] += 1
    if prefix := _WITH_REASONS.get(kind):
        if (name := prefix + reason) not in counts:
            name = name if len(counts) < MAX_COUNTS else prefix + OTHER
            counts.setdefault(name, 0)
        counts[name] += 1


def _spending(kind: str, fields: Mapping[str, Any]) -> Counts:
    amounts = {name: fields[name] for name in SPENT if fields.get(name)}
    is_priced = fields.get("usd") is not None
    if kind == "saving":
        amounts["priced"] = int(is_priced)
        return {f"{name}:{fields.get('capability') or OTHER}": amount for name, amount in amounts.items()}
    if fields.get("failed"):
        amounts["failed_calls"] = 1
    elif not is_priced:
        amounts["calls_without_price" if fields.get("input_tokens") else "calls_without_usage"] = 1
    return amounts


def _initial_counts() -> Counts:
    return {"hit": 0, "time_saved": 0}
