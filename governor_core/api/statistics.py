"""A governor's statistics, as plain data."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from governor_core.spend.statistics import SpendStats, spend_of
from governor_core.stores.protocol import ANSWERS, OFFERS, PAGES, QUESTIONS, REWRITES, Size
from governor_core.telemetry.counters import CALLS, STEPS, Counts
from governor_core.telemetry.display.figures import Data, Figures
from governor_core.telemetry.display.table import Cell, Table

_COPIED_COUNTS = ("loops_warned", "loops_stopped", "wrongly_stopped", "already_done")
_BY_TOOL = (
    "calls hits joins misses hit_rate checked stale time_saved already_done refused parked loops_warned "
    "loops_stopped stopped wrongly_stopped size size_bytes"
).split()
_NO_SIZE = Size(0, 0)


@dataclass(frozen=True, slots=True, kw_only=True)
class ReplayStats(Data):
    """The statistics of model steps, with `Governor(replay=...)`.

    Attributes:
        size: Answers in the store, counting expired and forgotten ones that have not left it yet.
        size_bytes: Their size in bytes, including what is stored of their questions.
        hits: Steps that were replayed from the store.
        joins: Steps that shared the model call of an equal one which was already running.
        misses: Steps that called the model and were stored.
        miss_reasons: The misses, by reason.
        bypass_reasons: Steps that called the model and were not stored, by reason.
        checked: Hits that shadow mode compared with the model's own answer.
        stale: Checked hits that differed.
        input_tokens_saved: The input of the model calls that were skipped.
        output_tokens_saved: Their output.
        time_saved: Seconds that the model had taken for the steps that were replayed.
    """

    size: int = 0
    size_bytes: int = 0
    hits: int = 0
    joins: int = 0
    misses: int = 0
    miss_reasons: Mapping[str, int] = field(default_factory=dict)
    bypass_reasons: Mapping[str, int] = field(default_factory=dict)
    checked: int = 0
    stale: int = 0
    input_tokens_saved: int = 0
    output_tokens_saved: int = 0
    time_saved: float = 0.0

    @property
    def tokens_saved(self) -> int:
        """The input and output tokens saved, added together."""
        return self.input_tokens_saved + self.output_tokens_saved

    @property
    def hit_rate(self) -> float:
        """Hits and joins, as a share of hits, joins and misses."""
        return _hit_rate(self.hits + self.joins, self.misses)


@dataclass(frozen=True, slots=True, kw_only=True)
class Stats(Data, Figures):
    """What this governor has done since it was made, and what its store holds now.

    Attributes:
        size: Entries in the store, counting expired and invalidated ones that have not left it yet.
        size_bytes: Their size in bytes.
        calls: All tool calls, whatever their outcome.
        misses: Calls that ran and were stored.
        miss_reasons: The misses, by reason.
        bypass_reasons: Calls that ran and were not stored, by reason.
        checked: Hits that were compared with a fresh result, by verification or in shadow mode.
        stale: Checked hits that differed.
        already_done: Once-only writes that were answered with their first result.
        refused: Calls that were refused: as once-only writes, or by a breaker, a profile or a cap.
        parked: Writes that were held for confirmation.
        messages: Users' messages that went through the inbound pipeline.
        messages_blocked: Messages that the pipeline blocked or dropped.
        characters_saved: Characters that the context budget removed from requests, as repeated or too long.
        loops_warned: Calls that drew a loop warning.
        loops_stopped: Turns that were stopped.
        stopped: Calls that did not run, as their turn was stopped.
        wrongly_stopped: In shadow mode, stopped calls that in fact returned something new.
        time_saved: Seconds that the runs reused by hits and joins had taken.
        tools: The same figures for each tool; empty within a tool's own figures.
        replay: The figures for model steps, which the others leave out.
        spend: What the model calls cost, and what each capability saved of that.
    """

    size: int = 0
    size_bytes: int = 0
    calls: int = 0
    hits: int = 0
    misses: int = 0
    joins: int = 0
    miss_reasons: Mapping[str, int] = field(default_factory=dict)
    bypass_reasons: Mapping[str, int] = field(default_factory=dict)
    checked: int = 0
    stale: int = 0
    already_done: int = 0
    refused: int = 0
    parked: int = 0
    messages: int = 0
    messages_blocked: int = 0
    characters_saved: int = 0
    loops_warned: int = 0
    loops_stopped: int = 0
    stopped: int = 0
    wrongly_stopped: int = 0
    time_saved: float = 0.0
    tools: Mapping[str, "Stats"] = field(default_factory=dict)
    replay: ReplayStats = ReplayStats()
    spend: SpendStats = field(default_factory=SpendStats)

    @property
    def hit_rate(self) -> float:
        """Hits and joins, as a share of hits, joins and misses."""
        return _hit_rate(self.hits + self.joins, self.misses)

    @property
    def staleness(self) -> float | None:
        """The share of checked hits that were stale, or None if none was checked."""
        return self.stale / self.checked if self.checked else None

    def _by_tool(self) -> Table:
        rows = [[name, *(getattr(each, figure) for figure in _BY_TOOL)] for name, each in self.tools.items()]
        return Table("Tools", ["tool", *_BY_TOOL], rows)

    def _tables(self) -> list[Table]:
        return [savings_of(self), reasons_of(self), *replay_of(self), loops_of(self)]


def savings_of(stats: Stats) -> Table:
    """Builds the table of each tool's hits and time saved."""
    rows: list[list[Cell]] = [
        [
            name,
            each.calls,
            each.hits,
            each.joins,
            each.already_done,
            each.checked,
            each.stale,
            each.time_saved,
        ]
        for name, each in sorted(stats.tools.items(), key=lambda item: (-item[1].hits, -item[1].calls))
    ]
    columns = ["Tool", "Calls", "Hits", "Joins", "Already done", "Checked", "Stale", "Seconds saved"]
    note = (
        f"{stats.hits + stats.joins:,} of {stats.calls:,} calls were saved, and {stats.time_saved:,.1f} s. "
        f"{stats.stale:,} of {stats.checked:,} checked hits were stale."
    )
    return Table("Savings", columns, rows, "Hits", note)


def reasons_of(stats: Stats) -> Table:
    """Builds the table of why calls missed."""
    found = [
        (count, name, reason, stored)
        for name, each in stats.tools.items()
        for stored, reasons in (("yes", each.miss_reasons), ("no", each.bypass_reasons))
        for reason, count in reasons.items()
    ]
    found.sort(key=lambda row: -row[0])
    rows: list[list[Cell]] = [[name, reason, stored, count] for count, name, reason, stored in found]
    return Table("Why calls missed", ["Tool", "Reason", "Stored", "Calls"], rows, "Calls")


def replay_of(stats: Stats) -> list[Table]:
    """Builds the table of model steps, if any were counted."""
    steps = stats.replay
    ran = steps.misses + sum(steps.bypass_reasons.values())
    columns = ["Asked", "Hits", "Joins", "Checked", "Differed", "Tokens saved", "Seconds saved"]
    row = [ran, steps.hits, steps.joins, steps.checked, steps.stale, steps.tokens_saved, steps.time_saved]
    return [Table("Model steps", columns, [row])] if any(row) else []


def loops_of(stats: Stats) -> Table:
    """Builds the table of loop warnings and stops."""
    rows: list[list[Cell]] = [
        [name, each.loops_warned, each.loops_stopped, each.stopped, each.wrongly_stopped]
        for name, each in stats.tools.items()
        if each.loops_warned or each.loops_stopped or each.stopped
    ]
    return Table("Loops", ["Tool", "Warnings", "Loops stopped", "Calls stopped", "Wrongly"], rows, "Warnings")


def stats_of(
    counted: Mapping[str, Counts], stored: Mapping[str, Size], spent: Mapping[str, Counts] | None = None
) -> Stats:
    """Builds `Stats` from each tool's raw counts, the store's sizes and each model's raw counts."""
    sizes = {name: size for name, size in stored.items() if name not in (OFFERS, REWRITES, PAGES)}
    answers, questions = (sizes.pop(name, _NO_SIZE) for name in (ANSWERS, QUESTIONS))
    names = sorted({*counted, *sizes} - {STEPS})
    steps = _merged([counted.get(STEPS, {})])
    return Stats(
        **_tool_fields([counted.get(name, {}) for name in names], list(sizes.values())),
        messages=steps["admit"] + steps["block"],
        messages_blocked=steps["block"],
        characters_saved=steps["characters_saved"],
        tools={
            name: Stats(**_tool_fields([counted.get(name, {})], [sizes.get(name, _NO_SIZE)]))
            for name in names
        },
        spend=spend_of(spent or {}),
        replay=ReplayStats(
            **_lookup_fields(steps),
            size=answers.entries,
            size_bytes=answers.bytes + questions.bytes,
            input_tokens_saved=steps["input_tokens_saved"],
            output_tokens_saved=steps["output_tokens_saved"],
        ),
    )


def _tool_fields(each: list[Counts], sizes: list[Size]) -> dict[str, Any]:
    counts = _merged(each)
    return {
        **_lookup_fields(counts),
        **{name: counts[name] for name in _COPIED_COUNTS},
        "size": sum(size.entries for size in sizes),
        "size_bytes": sum(size.bytes for size in sizes),
        "calls": sum(counts[kind] for kind in CALLS),
        "refused": counts["refuse"],
        "parked": counts["park"],
        "stopped": counts["stop"],
    }


def _lookup_fields(counts: Counter[str]) -> dict[str, Any]:
    def reasons(kind: str) -> dict[str, int]:
        return {name.removeprefix(kind): count for name, count in counts.items() if name.startswith(kind)}

    return {
        "hits": counts["hit"],
        "joins": counts["join"],
        "misses": counts["miss"],
        "checked": counts["checked"],
        "stale": counts["stale"],
        "miss_reasons": reasons("miss:"),
        "bypass_reasons": reasons("bypass:"),
        "time_saved": float(counts["time_saved"]),
    }


def _hit_rate(served: int, missed: int) -> float:
    return served / (served + missed) if served else 0.0


def _merged(each: list[Counts]) -> Counter[str]:
    merged: Counter[str] = Counter()
    for counts in each:
        merged.update(counts)
    return merged
