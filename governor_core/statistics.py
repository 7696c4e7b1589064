"""Counts events: overall, per tool, and for model steps."""

import threading
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from governor_core import forks
from governor_core.events import EventKind, LoopVerdict
from governor_core.stores.protocol import ANSWERS, OFFERS, PAGES, QUESTIONS, REWRITES, Size

# A model can make up any number of tool names.
_MAX_TOOLS = 2000
_MAX_REASONS = 50
_OTHER = "(other)"
_NOT_CALLS = frozenset({EventKind.INVALIDATE, EventKind.SETTLE, EventKind.BREAKER})


@dataclass(frozen=True, slots=True, kw_only=True)
class ReplayStats:
    """What became of model steps, with `Governor(replay=...)`.

    Attributes:
        size: Answers in the store, counting expired and forgotten ones that have not left it yet.
        size_bytes: The room that they take, with what is kept of their questions.
        misses: Steps that called the model and were stored, by reason.
        bypasses: Steps that called the model and were not stored, by reason.
        time_saved: Seconds that the model had taken for the steps that were replayed.
    """

    size: int = 0
    size_bytes: int = 0
    hits: int = 0
    joins: int = 0
    misses: Mapping[str, int] = field(default_factory=dict)
    bypasses: Mapping[str, int] = field(default_factory=dict)
    input_tokens_saved: int = 0
    output_tokens_saved: int = 0
    time_saved: float = 0.0

    @property
    def tokens_saved(self) -> int:
        """Input and output together."""
        return self.input_tokens_saved + self.output_tokens_saved

    @property
    def hit_rate(self) -> float:
        """Hits and joins, as a share of hits, joins and misses."""
        return _share(self.hits + self.joins, sum(self.misses.values()))


@dataclass(frozen=True, slots=True, kw_only=True)
class Stats:
    """What this governor has done since it was made, and what its store holds now.

    Attributes:
        size: Entries in the store, counting expired and invalidated ones that have not left it yet.
        size_bytes: The room that they take.
        calls: All tool calls, whatever became of them.
        misses: Calls that ran and were stored.
        bypasses: Calls that ran and were not stored, by reason.
        already_done: Once-only writes that were answered with their first result.
        refused: Calls that were refused: as once-only writes, or by a breaker, a profile or a cap.
        parked: Writes that were held for confirmation.
        messages: Users' messages that went through the inbound pipeline.
        messages_blocked: Those of them that it blocked or dropped.
        characters_saved: What the context budget took out of requests, as repeats and cuts.
        loops_warned: Calls that drew a loop warning.
        loops_stopped: Turns that were stopped.
        time_saved: Seconds that the runs reused by hits and joins had taken.
        tools: The same figures for each tool; empty within a tool's own figures.
        replay: The figures for model steps, which the others leave out.
    """

    size: int = 0
    size_bytes: int = 0
    calls: int = 0
    hits: int = 0
    misses: int = 0
    joins: int = 0
    bypasses: Mapping[str, int] = field(default_factory=dict)
    already_done: int = 0
    refused: int = 0
    parked: int = 0
    messages: int = 0
    messages_blocked: int = 0
    characters_saved: int = 0
    loops_warned: int = 0
    loops_stopped: int = 0
    time_saved: float = 0.0
    tools: Mapping[str, "Stats"] = field(default_factory=dict)
    replay: ReplayStats = ReplayStats()

    @property
    def hit_rate(self) -> float:
        """Hits and joins, as a share of hits, joins and misses."""
        return _share(self.hits + self.joins, self.misses)


@dataclass(slots=True)
class _Counts:
    kinds: dict[EventKind, int] = field(default_factory=lambda: dict.fromkeys(EventKind, 0))
    loops: Counter[str] = field(default_factory=Counter)
    bypasses: Counter[str] = field(default_factory=Counter)
    saved: float = 0.0


class Statistics:
    def __init__(self) -> None:
        self._tools: dict[str, _Counts] = {}
        self._steps = _Counts()
        self._step_misses: Counter[str] = Counter()
        self._tokens_saved = (0, 0)
        self._characters_saved = 0
        self.after_fork()
        forks.watch(self)

    def after_fork(self) -> None:
        self._lock = threading.Lock()

    def tally(self, kind: EventKind, reason: str, tool: str, saved: float, loop: LoopVerdict | None) -> None:
        if kind in _NOT_CALLS:
            return
        with self._lock:
            counts = self._tools.get(tool)
            if counts is None:
                counts = self._tools.setdefault(tool if len(self._tools) < _MAX_TOOLS else _OTHER, _Counts())
            counts.kinds[kind] += 1
            counts.saved += saved
            if loop:
                counts.loops[loop] += 1
            if kind is EventKind.BYPASS:
                _count_reason(counts.bypasses, reason)

    def tally_step(
        self, kind: EventKind, reason: str, saved: float, tokens: tuple[int, int], characters: int
    ) -> None:
        with self._lock:
            self._steps.kinds[kind] += 1
            self._steps.saved += saved
            self._characters_saved += characters
            self._tokens_saved = (self._tokens_saved[0] + tokens[0], self._tokens_saved[1] + tokens[1])
            if kind in (EventKind.MISS, EventKind.BYPASS):
                _count_reason(self._step_misses if kind is EventKind.MISS else self._steps.bypasses, reason)

    def snapshot(self, stored: Mapping[str, Size]) -> Stats:
        sizes = {name: size for name, size in stored.items() if name not in (OFFERS, REWRITES, PAGES)}
        answers, questions = (sizes.pop(name, Size(0, 0)) for name in (ANSWERS, QUESTIONS))
        with self._lock:
            tools = {
                name: Stats(**_summed([self._tools.get(name, _Counts())], [sizes.get(name, Size(0, 0))]))
                for name in sorted({*self._tools, *sizes})
            }
            replay = ReplayStats(
                size=answers.entries,
                size_bytes=answers.bytes + questions.bytes,
                hits=self._steps.kinds[EventKind.HIT],
                joins=self._steps.kinds[EventKind.JOIN],
                misses=dict(self._step_misses),
                bypasses=dict(self._steps.bypasses),
                input_tokens_saved=self._tokens_saved[0],
                output_tokens_saved=self._tokens_saved[1],
                time_saved=self._steps.saved,
            )
            overall = _summed(list(self._tools.values()), list(sizes.values()))
            blocked = self._steps.kinds[EventKind.BLOCK]
            messages = self._steps.kinds[EventKind.ADMIT] + blocked
            return Stats(
                **overall,
                messages=messages,
                messages_blocked=blocked,
                characters_saved=self._characters_saved,
                tools=tools,
                replay=replay,
            )


def _share(served: int, missed: int) -> float:
    return served / (served + missed) if served else 0.0


def _count_reason(reasons: Counter[str], reason: str) -> None:
    reasons[reason if reason in reasons or len(reasons) < _MAX_REASONS else _OTHER] += 1


def _summed(counts: list[_Counts], sizes: list[Size]) -> dict[str, Any]:
    kinds = _merged(each.kinds for each in counts)
    loops = _merged(each.loops for each in counts)
    return {
        "size": sum(size.entries for size in sizes),
        "size_bytes": sum(size.bytes for size in sizes),
        "calls": kinds.total(),
        "hits": kinds[EventKind.HIT],
        "misses": kinds[EventKind.MISS],
        "joins": kinds[EventKind.JOIN],
        "bypasses": dict(_merged(each.bypasses for each in counts)),
        "already_done": kinds[EventKind.ALREADY_DONE],
        "refused": kinds[EventKind.REFUSE],
        "parked": kinds[EventKind.PARK],
        "loops_warned": loops["warned"],
        "loops_stopped": loops["stopped"],
        "time_saved": sum(each.saved for each in counts),
    }


def _merged(counters: Iterable[Mapping[Any, int]]) -> Counter[Any]:
    merged: Counter[Any] = Counter()
    for counter in counters:
        merged.update(counter)
    return merged
