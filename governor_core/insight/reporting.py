"""Builds a report on traces or on a store."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from governor_core.api.governor import Governor
from governor_core.api.statistics import Stats, stats_of
from governor_core.insight.player import Policy
from governor_core.insight.review import Moment, Review
from governor_core.insight.traces.reader import Progress, Traces, paths_in
from governor_core.once.attempts import Attempt
from governor_core.quality import totals
from governor_core.quality.findings import HealthReport
from governor_core.telemetry.display import html
from governor_core.telemetry.display.figures import Data, Figures
from governor_core.telemetry.display.table import Cell, Table


@dataclass(frozen=True, slots=True, kw_only=True)
class Report(Data, Figures):
    """A report of savings, miss reasons, loops, tool health, unsettled writes and one session's calls.

    Attributes:
        source: A description of where the figures come from.
        timeline: The first calls of `session`. It is empty for a store, which keeps no calls.
    """

    source: str
    stats: Stats
    health: HealthReport
    unsettled: tuple[Attempt, ...]
    session: str | None = None
    timeline: tuple[Moment, ...] = ()

    def to_html(self) -> str:
        """Returns the report as one self-contained HTML page."""
        return html.page(self.source, self._tables())

    def _by_tool(self) -> Table:
        return self.stats._by_tool()

    def _tables(self) -> list[Table]:
        return [
            *self.stats._tables(),
            *self.health._tables(),
            attempts_table(self.unsettled),
            self._timeline(),
        ]

    def _timeline(self) -> Table:
        if self.session is None:
            return Table("Timeline", [], [], note="None. It needs a trace with a call in it.")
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
    return Report(source=source, stats=stats, health=health, unsettled=tuple(governor.unsettled()))


def _format_time(at: float) -> str:
    try:
        return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M:%S} UTC"
    except (OverflowError, ValueError, OSError):
        return str(at)
