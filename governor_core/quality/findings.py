"""Builds health reports, summaries and recommendations from the tools' counts, as plain data."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from governor_core.policy import health_keys
from governor_core.policy.blame import Fault
from governor_core.quality.counts import HealthCounts
from governor_core.telemetry.display.figures import Data, Figures
from governor_core.telemetry.display.table import Cell, Table

MIN_CALLS = 5
PROBLEMATIC_BELOW = 0.5

_UNRELIABLE_BELOW = 0.8
_SLOW_SECONDS = 10.0


@dataclass(frozen=True, slots=True)
class RecentError(Data):
    """A tool's failure or a model's mistake.

    The message is one line of at most 500 characters, with secrets masked.
    """

    at: float
    fault: Fault
    message: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolHealth(Data):
    """One tool's health record. A rate or a latency is None until there are calls to compute it from.

    Attributes:
        key: `backend:server:name`.
        calls: Executions that succeeded or failed. Each try counts, and the model's mistakes do not.
        mistakes: Executions with bad arguments, or that found nothing.
        recent_success_rate: The success rate of the last 100 calls.
        mean_latency: The mean duration in seconds. The percentiles are in seconds too, and accurate to 1%.
        recent_errors: The last ten errors, oldest first.
        weight: How much the recorded calls now count in ranking, from 0 to nearly 1.
        factor: The number by which `Governor.rank` now multiplies the tool's relevance.
    """

    key: str
    backend: str
    server: str
    name: str
    calls: int
    successes: int
    failures: int
    mistakes: int
    success_rate: float | None
    recent_success_rate: float | None
    consecutive_failures: int
    mean_latency: float | None
    p50_latency: float | None
    p95_latency: float | None
    recent_errors: tuple[RecentError, ...]
    first_seen: float
    last_seen: float
    weight: float
    factor: float


@dataclass(frozen=True, slots=True, kw_only=True)
class HealthSummary(Data):
    """The combined records of several tools.

    `problematic` counts the tools with at least five calls and a recent success rate under 50%.
    """

    tools: int
    problematic: int
    calls: int
    successes: int
    failures: int
    mistakes: int
    success_rate: float | None
    mean_latency: float | None


@dataclass(frozen=True, slots=True)
class Recommendation(Data):
    """A suggested `action` for the tool whose key is `tool`, with `advice` that explains it."""

    tool: str
    action: Literal["check_backend", "fix_or_replace", "add_retry", "clarify_description", "set_timeout"]
    advice: str


@dataclass(frozen=True, slots=True, kw_only=True)
class HealthReport(Data, Figures):
    """A snapshot of every tool's health. `by_server` is keyed by `backend:server`."""

    at: float
    summary: HealthSummary
    by_backend: Mapping[str, HealthSummary]
    by_server: Mapping[str, HealthSummary]
    recommendations: tuple[Recommendation, ...]
    tools: tuple[ToolHealth, ...]

    def _by_tool(self) -> Table:
        columns = [each.name for each in dataclasses.fields(ToolHealth) if each.name != "recent_errors"]
        return Table("Tools", columns, [[getattr(tool, name) for name in columns] for tool in self.tools])

    def _tables(self) -> list[Table]:
        columns = ["Tool", "Runs", "Failures", "Mistakes", "Success rate", "Median s", "95% s"]
        rows: list[list[Cell]] = [
            [
                tool.key.removeprefix("python:default:"),
                *(
                    tool.calls,
                    tool.failures,
                    tool.mistakes,
                    tool.success_rate,
                    tool.p50_latency,
                    tool.p95_latency,
                ),
            ]
            for tool in sorted(self.tools, key=lambda tool: (-tool.failures, -tool.calls))
        ]
        advice = Table("Recommendations", ["Advice"], [[each.advice] for each in self.recommendations])
        return [
            Table("Tool health and latency", columns, rows, "Failures"),
            *([advice] if advice.rows else []),
        ]


def health_of(key: str, counts: HealthCounts, now: float) -> ToolHealth:
    """Builds a tool's public health record from its counts."""
    backend, server, name = health_keys.parts_of(key)
    return ToolHealth(
        key=key,
        backend=backend,
        server=server,
        name=name,
        calls=counts.successes + counts.failures,
        successes=counts.successes,
        failures=counts.failures,
        mistakes=counts.mistakes,
        success_rate=_rate(counts.successes, counts.failures),
        recent_success_rate=_rate(counts.recent.count("1"), counts.recent.count("0")),
        consecutive_failures=counts.score.streak,
        mean_latency=counts.mean_latency(),
        p50_latency=counts.latency(0.5),
        p95_latency=counts.latency(0.95),
        recent_errors=tuple(RecentError(at, Fault(fault), message) for at, fault, message in counts.errors),
        first_seen=counts.first_seen,
        last_seen=counts.last_seen,
        weight=counts.score.weight(now),
        factor=counts.score.factor(now),
    )


def health_of_each(counts_by_key: Mapping[str, HealthCounts], now: float) -> list[ToolHealth]:
    """Returns the health record of each tool, sorted by key."""
    return [health_of(key, counts_by_key[key], now) for key in sorted(counts_by_key)]


def best(tools: Iterable[ToolHealth], backend: str | None, min_calls: int) -> list[ToolHealth]:
    """Returns the tools with at least `min_calls` calls, highest recent success rate first."""
    chosen = [tool for tool in tools if tool.calls >= min_calls and backend in (None, tool.backend)]
    return sorted(chosen, key=lambda tool: (-(tool.recent_success_rate or 0), -tool.calls))


def problematic(tools: Iterable[ToolHealth], below: float, min_calls: int) -> list[ToolHealth]:
    """Returns the tools with `min_calls` calls or more and a recent success rate under `below`.

    The worst comes first.
    """
    return [
        tool for tool in reversed(best(tools, None, min_calls)) if (tool.recent_success_rate or 0) < below
    ]


def summary_of(counts_by_key: Mapping[str, HealthCounts], now: float) -> HealthSummary:
    """Adds up the counts of several tools."""
    total = HealthCounts()
    for counts in counts_by_key.values():
        total.add(counts)
    return HealthSummary(
        tools=len(counts_by_key),
        problematic=len(problematic(health_of_each(counts_by_key, now), PROBLEMATIC_BELOW, MIN_CALLS)),
        calls=total.successes + total.failures,
        successes=total.successes,
        failures=total.failures,
        mistakes=total.mistakes,
        success_rate=_rate(total.successes, total.failures),
        mean_latency=total.mean_latency(),
    )


def report_of(counts_by_key: Mapping[str, HealthCounts], now: float) -> HealthReport:
    """Builds the full health report, with recommendations for the least reliable tools first."""

    def grouped(depth: int) -> dict[str, HealthSummary]:
        groups: dict[str, dict[str, HealthCounts]] = defaultdict(dict)
        for key in sorted(counts_by_key):
            groups[":".join(health_keys.parts_of(key)[:depth])][key] = counts_by_key[key]
        return {name: summary_of(group, now) for name, group in groups.items()}

    tools = health_of_each(counts_by_key, now)
    worst_first = sorted(
        tools, key=lambda tool: 1 if tool.recent_success_rate is None else tool.recent_success_rate
    )
    return HealthReport(
        at=now,
        summary=summary_of(counts_by_key, now),
        by_backend=grouped(1),
        by_server=grouped(2),
        recommendations=tuple(each for tool in worst_first for each in _recommendations(tool)),
        tools=tuple(tools),
    )


def _recommendations(tool: ToolHealth) -> Sequence[Recommendation]:
    """Suggests what to do about a tool that often fails, is often called wrongly, or is slow."""
    faults = [error.fault for error in tool.recent_errors if error.fault is not Fault.MODEL]
    mostly_transport = 2 * faults.count(Fault.TRANSPORT) > len(faults)
    rate = tool.recent_success_rate if tool.calls >= MIN_CALLS and tool.recent_success_rate is not None else 1
    is_down = rate < PROBLEMATIC_BELOW or tool.consecutive_failures >= MIN_CALLS
    state = f"{rate:.0%} of its recent calls succeeded, and the last {tool.consecutive_failures} failed"
    found = []
    if is_down and mostly_transport:
        found.append(
            ("check_backend", f"Check the backend of {tool.name!r}, and declare a Breaker: {state}.")
        )
    elif rate < _UNRELIABLE_BELOW and mostly_transport:
        found.append(("add_retry", f"Declare a Retry for {tool.name!r} if it is safe to repeat: {state}."))
    elif is_down or rate < _UNRELIABLE_BELOW:
        found.append(("fix_or_replace", f"Read the errors of {tool.name!r}, and fix or replace it: {state}."))
    if tool.mistakes >= max(MIN_CALLS, tool.calls):
        share = f"{tool.mistakes} of {tool.mistakes + tool.calls} calls had bad arguments or found nothing"
        found.append(("clarify_description", f"Describe {tool.name!r} and its parameters better: {share}."))
    if tool.calls >= MIN_CALLS and (tool.p95_latency or 0) > _SLOW_SECONDS:
        slow = f"one call in twenty takes {tool.p95_latency:.0f} s or more"
        found.append(("set_timeout", f"Give {tool.name!r} a timeout, or speed it up: {slow}."))
    return [Recommendation(tool.key, action, advice) for action, advice in found]  # type: ignore[arg-type]


def _rate(successes: int, failures: int) -> float | None:
    return successes / (successes + failures) if successes + failures else None
