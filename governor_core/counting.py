"""Counts events, for each tool and for model steps. Counts add up, so those of processes can be joined."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, TypeAlias

from governor_core import forks

Counts: TypeAlias = dict[str, float]

STEPS = ""  # in place of a tool's name
OTHER = "(other)"

# A model can make up any number of tool names.
MAX_TOOLS = 2000
MAX_COUNTS = 120

CALLS = frozenset({"hit", "join", "miss", "bypass", "stop", "already_done", "refuse", "park"})
SUMMED = ("saved", "input_tokens_saved", "output_tokens_saved", "characters_saved")

_NOT_COUNTED = frozenset({"invalidate", "settle", "breaker"})


class Counting:
    """A count is named by an event's kind, by `kind:reason`, or by what is summed."""

    def __init__(self) -> None:
        self._counts: dict[str, Counts] = {STEPS: defaultdict(int)}
        self.after_fork()
        forks.watch(self)

    def after_fork(self) -> None:
        self._lock = threading.Lock()

    def of(self, tool: str | None) -> Counts:
        """The live counts of a tool, or of model steps."""
        name = STEPS if tool is None else tool or OTHER
        if name not in self._counts:
            with self._lock:
                return self._counts.setdefault(
                    name if len(self._counts) <= MAX_TOOLS else OTHER, defaultdict(int)
                )
        return self._counts[name]

    def count(self, kind: str, reason: str, tool: str | None) -> None:
        if kind in _NOT_COUNTED:
            return
        counts = (tool and self._counts.get(tool)) or self.of(tool)
        with self._lock:
            counts[kind] += 1
            if kind == "miss" or kind == "bypass":
                name = f"{kind}:{reason}"
                counts[name if name in counts or len(counts) < MAX_COUNTS else f"{kind}:{OTHER}"] += 1

    def count_event(self, kind: str, reason: str, tool: str | None, fields: Mapping[str, Any]) -> None:
        self.count(kind, reason, tool)
        amounts = {name: fields[name] for name in SUMMED if fields.get(name)}
        if (loop := fields.get("loop")) in ("warned", "stopped"):
            amounts[f"loops_{loop}"] = 1
        if (wrong := fields.get("wrong")) is not None:
            amounts |= {"wrongly_stopped": wrong} if kind == "stop" else {"checked": 1, "stale": wrong}
        if amounts:
            self.add(tool, amounts)

    def add(self, tool: str | None, amounts: Counts) -> None:
        counts = self.of(tool)
        with self._lock:
            for name, amount in amounts.items():
                counts[name] += amount

    def snapshot(self) -> dict[str, Counts]:
        # Each copy is atomic, and a forked child may not have its own lock yet.
        return {tool: counts.copy() for tool, counts in self._counts.copy().items() if counts}
