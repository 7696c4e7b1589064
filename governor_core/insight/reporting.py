"""Builds a report on traces or on a store."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from governor_core.api.governor import Governor
from governor_core.api.statistics import Stats, loops_of, reasons_of, replay_of, savings_of, stats_of
from governor_core.insight import html_report
from governor_core.insight.bill.figures import Bill, bill_of
from governor_core.insight.overview import (
    Faults,
    Overview,
    counted,
    folded,
    models_table,
    money,
    without_blanks,
)
from governor_core.insight.player import Policy
from governor_core.insight.review import Moment, Review
from governor_core.insight.stale import StaleHit
from governor_core.insight.traces.reader import Progress, Traces, paths_in
from governor_core.once.attempts import Attempt
from governor_core.policy.declarations import NOT_DECLARED
from governor_core.quality import totals
from governor_core.quality.findings import HealthReport
from governor_core.telemetry.display.figures import Data, Figures
from governor_core.telemetry.display.table import Cell, Table


@dataclass(frozen=True, slots=True, kw_only=True)
class Report(Data, Figures):
    """A report of cost, savings, miss reasons, loops, tool health, unsettled writes and one session's calls.

    Attributes:
        source: A description of where the figures come from.
        timeline: The first calls of `session`. It is empty for a store, which keeps no calls.
        bill: What the model calls cost, and what they would cost.
        stale_hits: The first thousand stale hits. It is empty for a store.
    """

    source: str
    stats: Stats
    health: HealthReport
    unsettled: tuple[Attempt, ...]
    session: str | None = None
    timeline: tuple[Moment, ...] = ()
    bill: Bill = field(default_factory=Bill)
    stale_hits: tuple[StaleHit, ...] = ()

    def to_html(self) -> str:
        """Returns the report as one self-contained HTML page."""
        return html_report.page(self._overview())

    def _repr_html_(self) -> str:
        return html_report.fragment(self._overview())

    def _overview(self) -> Overview:
        stats = self.stats
        faults = Faults(
            stats.calls,
            stats.hits,
            stats.checked,
            stats.stale,
            stats.loops_stopped,
            stats.wrongly_stopped,
            len(self.unsettled),
            sum(tool.failures for tool in self.health.tools),
            stats.replay.stale,
        )
        title = "What this traffic cost" if self.bill.model_calls else "Tool calls in this traffic"
        # The files' paths go to the foot of the report.
        subtitle, _, files = self.source.partition(": ")
        tables = without_blanks(self._tables())
        return Overview(
            title, f"{subtitle}.", self.bill, faults, self.stale_hits, tables, files and f"Read from {files}"
        )

    def _by_tool(self) -> Table:
        return self.stats._by_tool()

    def _tables(self) -> list[Table]:
        savings = folded(savings_of(self.stats), "Hits", "Joins", "Already done", "Checked")
        health, *advice = self.health._tables()
        return [
            attempts_table(self.unsettled),
            models_table(self.bill),
            self._by_capability(),
            savings if savings.rows else Table(savings.title, [], [], note="No tool's result was reused."),
            self._reasons(),
            *replay_of(self.stats),
            loops_of(self.stats),
            folded(health, "Failures", "Mistakes", "Median s"),
            *advice,
            self._timeline(),
        ]

    def _by_capability(self) -> Table:
        rows: list[list[Cell]] = [
            [
                name,
                "no price" if each.usd is None else money(each.usd),
                each.model_calls,
                each.input_tokens + each.output_tokens,
                each.seconds,
            ]
            for name, each in self.stats.spend.saved.items()
        ]
        return Table(
            "Savings by capability", ["Capability", "Saved", "Model calls", "Tokens", "Seconds"], rows
        )

    def _reasons(self) -> Table:
        """Builds the table of why calls missed, with one row for all the tools that are not declared."""
        table = reasons_of(self.stats)
        rows = [row for row in table.rows if row[1] != NOT_DECLARED]
        if count := self.stats.bypass_reasons.get(NOT_DECLARED):
            rows.insert(0, [counted(len(table.rows) - len(rows), "tool"), NOT_DECLARED, "no", count])
        note = "The command governor advise proposes declarations." if count else ""
        return Table(table.title, table.columns, rows, table.bar, note)

    def _timeline(self) -> Table:
        if self.session is None:
            return Table("Timeline", [], [])
        began = next((each.at for each in self.timeline if each.at is not None), 0.0)
        rows: list[list[Cell]] = [
            [each.at and each.at - began, each.tool, each.arguments, each.decision, each.reason, each.seconds]
            for each in self.timeline
        ]
        columns = ["At s", "Tool", "Arguments", "Decision", "Reason", "Seconds"]
        return Table(f"Timeline of {self.session}", columns, rows, "Seconds")


def report(
    source: Traces | Governor,
    policy: Policy = None,
    *,
    session: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Reports on traces or on a store.

    Raises `TraceError`, `PolicyError`, `StoreError` or `OSError`, and `LookupError` for an unknown session.

    Args:
        source: Trace files, or a governor. On a shared store its figures are those of all processes.
        policy: A policy to simulate on the traces. Without one, a recording reports what was
            done, and any other trace is played with no tool declared.
        session: The session whose timeline is shown. The default is the first.
        progress: A function that is called with the number of bytes read since its last call.
    """
    if isinstance(source, Governor):
        if policy is not None or session is not None:
            raise TypeError("policy and session go with traces, as a store keeps no calls")
        return _store_report(source)
    paths, review = paths_in(source), Review(policy, session)
    review.read(paths, progress)
    if session is not None and not review.timeline:
        raise LookupError(f"no session is named {session!r}; some are {json.dumps(review.sessions)}")
    return Report(
        source=f"{review.describe()}: {', '.join(paths)}",
        stats=review.stats(),
        health=review.health(),
        unsettled=tuple(review.unsettled()),
        session=review.session,
        timeline=tuple(review.timeline),
        bill=review.totals.bill(),
        stale_hits=tuple(review.stale.kept),
    )


def attempts_table(attempts: Sequence[Attempt]) -> Table:
    rows: list[list[Cell]] = [
        [each.id, each.state.value, each.tool, each.user, each.session, _format_time(each.started)]
        for each in attempts
    ]
    return Table("Unsettled writes", ["Attempt", "State", "Tool", "User", "Session", "Began"], rows)


def _store_report(governor: Governor) -> Report:
    engine, health = governor._engine, governor.health.report()  # this flushes the process's counts
    store, source = engine.services.client.store, f"The namespace {engine.services.config.namespace!r}"
    stats = governor.stats()
    if store.shared and not engine.services.config.shadow:
        counts, since = totals.read(store)
        stats, source = (
            stats_of(counts, store.sizes(), totals.read(store, totals.SPEND)[0]),
            source + (f", since {_format_time(since)}" if since else ""),
        )
    return Report(
        source=source,
        stats=stats,
        health=health,
        unsettled=tuple(governor.unsettled()),
        bill=bill_of(stats.spend),
    )


def _format_time(at: float) -> str:
    try:
        return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M:%S} UTC"
    except (OverflowError, ValueError, OSError):
        return str(at)
