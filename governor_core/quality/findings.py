"""What the tools' records say, as plain data."""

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
    """A failure or a mistake. Its message is one line of at most 500 characters, with secrets masked."""

    at: float
    fault: Fault
    message: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolHealth(Data):
    """One tool's record. A rate or a time is None while there is nothing to work it out from.

    Attributes:
        key: `backend:server:name`.
        calls: Executions that succeeded or failed. Each try counts, and the model's mistakes do not.
        mistakes: Executions with bad arguments, or that found nothing.
        recent_success_rate: Of the last 100 calls.
        mean_latency: In seconds, as are the percentiles, which are right to 1%.
        recent_errors: The last ten, oldest first.
        weight: How far the evidence counts in ranking now, from 0 to nearly 1.
        factor: What `Governor.rank` now multiplies its relevance by.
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
    """The records of several tools, added up. `problematic` is how many of the `tools` are."""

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
    """What to do about the tool with this key, and in words why."""

    tool: str
    action: Literal["check_backend", "fix_or_replace", "add_retry", "clarify_description", "set_timeout"]
    advice: str


@dataclass(frozen=True, slots=True, kw_only=True)
class HealthReport(Data, Figures):
    """All the records at one moment. `by_server` is keyed by `backend:server`."""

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


def health_of(key: str, tally: HealthCounts, now: float) -> ToolHealth:
    backend, server, name = health_keys.parts_of(key)
    return ToolHealth(
        key=key,
        backend=backend,
        server=server,
        name=name,
        calls=tally.successes + tally.failures,
        successes=tally.successes,
        failures=tally.failures,
        mistakes=tally.mistakes,
        success_rate=_rate(tally.successes, tally.failures),
        recent_success_rate=_rate(tally.recent.count("1"), tally.recent.count("0")),
        consecutive_failures=tally.standing.streak,
        mean_latency=tally.mean_latency(),
        p50_latency=tally.latency(0.5),
        p95_latency=tally.latency(0.95),
        recent_errors=tuple(RecentError(at, Fault(fault), message) for at, fault, message in tally.errors),
        first_seen=tally.first_seen,
        last_seen=tally.last_seen,
        weight=tally.standing.weight(now),
        factor=tally.standing.factor(now),
    )


def each_of(tallies: Mapping[str, HealthCounts], now: float) -> list[ToolHealth]:
    return [health_of(key, tallies[key], now) for key in sorted(tallies)]


def best(tools: Iterable[ToolHealth], backend: str | None, min_calls: int) -> list[ToolHealth]:
    chosen = [tool for tool in tools if tool.calls >= min_calls and backend in (None, tool.backend)]
    return sorted(chosen, key=lambda tool: (-(tool.recent_success_rate or 0), -tool.calls))


def problematic(tools: Iterable[ToolHealth], below: float, min_calls: int) -> list[ToolHealth]:
    return [
        tool for tool in reversed(best(tools, None, min_calls)) if (tool.recent_success_rate or 0) < below
    ]


def summary_of(tallies: Mapping[str, HealthCounts], now: float) -> HealthSummary:
    total = HealthCounts()
    for tally in tallies.values():
        total.add(tally)
    return HealthSummary(
        tools=len(tallies),
        problematic=len(problematic(each_of(tallies, now), PROBLEMATIC_BELOW, MIN_CALLS)),
        calls=total.successes + total.failures,
        successes=total.successes,
        failures=total.failures,
        mistakes=total.mistakes,
        success_rate=_rate(total.successes, total.failures),
        mean_latency=total.mean_latency(),
    )


def report_of(tallies: Mapping[str, HealthCounts], now: float) -> HealthReport:
    def by(depth: int) -> dict[str, HealthSummary]:
        groups: dict[str, dict[str, HealthCounts]] = defaultdict(dict)
        for key in sorted(tallies):
            groups[":".join(health_keys.parts_of(key)[:depth])][key] = tallies[key]
        return {name: summary_of(group, now) for name, group in groups.items()}

    tools = each_of(tallies, now)
    worst_first = sorted(
        tools, key=lambda tool: 1 if tool.recent_success_rate is None else tool.recent_success_rate
    )
    return HealthReport(
        at=now,
        summary=summary_of(tallies, now),
        by_backend=by(1),
        by_server=by(2),
        recommendations=tuple(each for tool in worst_first for each in _recommendations(tool)),
        tools=tuple(tools),
    )


def _recommendations(tool: ToolHealth) -> Sequence[Recommendation]:
    faults = [error.fault for error in tool.recent_errors if error.fault is not Fault.MODEL]
    in_transport = 2 * faults.count(Fault.TRANSPORT) > len(faults)
    rate = tool.recent_success_rate if tool.calls >= MIN_CALLS and tool.recent_success_rate is not None else 1
    is_down = rate < PROBLEMATIC_BELOW or tool.consecutive_failures >= MIN_CALLS
    state = f"{rate:.0%} of its recent calls succeeded, and the last {tool.consecutive_failures} failed"
    found = []
    if is_down and in_transport:
        found.append(
            ("check_backend", f"Check the backend of {tool.name!r}, and declare a Breaker: {state}.")
        )
    elif rate < _UNRELIABLE_BELOW and in_transport:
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
