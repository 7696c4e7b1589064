"""Simulates a policy on traces, to show what it would have saved and which hits would have been stale."""

import dataclasses
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from governor_core.api.statistics import Stats
from governor_core.errors import GovernorWarning
from governor_core.insight import html_report
from governor_core.insight.bill.figures import Bill
from governor_core.insight.bill.totals import Totals
from governor_core.insight.overview import Faults, Overview, counted, folded, models_table, without_blanks
from governor_core.insight.player import Player, Policy
from governor_core.insight.stale import StaleHit, StaleHits
from governor_core.insight.traces.reader import Progress, Traces, read
from governor_core.outcome import Status
from governor_core.telemetry.display.figures import Data, Figures
from governor_core.telemetry.display.table import Table

_COLUMNS = {
    "calls": "Calls",
    "hits": "Hits",
    "stale": "Stale",
    "loops_stopped": "Loops stopped",
    "time_saved": "Seconds saved",
    "characters_saved": "Characters saved",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Savings(Data):
    """The simulated figures for a set of calls. All but `characters_saved` mean the same as in `Stats`.

    Attributes:
        characters_saved: The length of the results that would have been served and not fetched.
    """

    calls: int
    hits: int
    stale: int
    checked: int
    misses: int
    already_done: int
    refused: int
    loops_warned: int
    loops_stopped: int
    stopped: int
    time_saved: float
    miss_reasons: Mapping[str, int]
    bypass_reasons: Mapping[str, int]
    characters_saved: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Simulation(Savings, Figures):
    """The total savings, with each tool's in `tools` and the first thousand stale hits in `stale_hits`.

    Attributes:
        bill: What the traces' model calls cost, and what they would cost.
    """

    tools: Mapping[str, Savings] = field(default_factory=dict)
    bill: Bill = field(default_factory=Bill)
    stale_hits: tuple[StaleHit, ...] = ()

    def to_html(self) -> str:
        """Returns the simulation as one self-contained HTML page."""
        return html_report.page(self._overview())

    def _repr_html_(self) -> str:
        return html_report.fragment(self._overview())

    def _overview(self) -> Overview:
        faults = Faults(self.calls, self.hits, self.checked, self.stale, self.loops_stopped)
        source = f"{counted(self.calls, 'tool call')} played, with {counted(self.hits, 'hit')}."
        tables = without_blanks(self._tables())
        return Overview("What the policy would have done", source, self.bill, faults, self.stale_hits, tables)

    def _by_tool(self) -> Table:
        names = [
            each.name
            for each in dataclasses.fields(Savings)
            if each.name not in ("miss_reasons", "bypass_reasons")
        ]
        rows = [[tool, *(getattr(each, name) for name in names)] for tool, each in self.tools.items()]
        return Table("Tools", ["tool", *names], rows)

    def _tables(self) -> list[Table]:
        ranked = sorted(self.tools.items(), key=lambda item: (-item[1].hits, -item[1].calls))
        rows = [[tool, *(getattr(each, name) for name in _COLUMNS)] for tool, each in ranked]
        note = f"Calls: {self.calls:,}. Hits: {self.hits:,}. Stale: {self.stale:,}."
        note += f" Loops stopped: {self.loops_stopped:,}."
        if unchecked := self.hits - self.checked:
            note += f" {unchecked:,} hits cannot be checked, as the trace has no fresh result for them."
        table = Table("What the policy would save", ["Tool", *_COLUMNS.values()], rows, "Hits", note)
        return [models_table(self.bill), folded(table, "Hits", "Loops stopped")]


def simulate(
    traces: Traces,
    policy: Policy = None,
    *,
    on_stale: Callable[[StaleHit], object] | None = None,
    progress: Progress | None = None,
) -> Simulation:
    """Plays traces through the real engine, in memory. No tool is run, and the policy's store is not opened.

    Raises `TraceError`, `PolicyError` or `OSError`.

    Args:
        traces: The path of a trace file, or several paths.
        policy: A policy file, or declarations as `Governor` takes them.
        on_stale: A function that is called with every stale hit.
        progress: A function that is called with the number of bytes read since its last call.
    """
    player, number = Player(policy), 0
    totals, stale = Totals(player), StaleHits(player.is_read)
    counters = player.governor._engine.services.events.counters
    for call in read(traces, progress, totals.add_logged):
        played = player.play(call)
        totals.add_call(call, played and played[0].status)
        if played is None:
            continue
        number += 1
        if played[1]:
            hit = stale.add(number, call, played[0].value)
            if on_stale is not None:
                on_stale(hit)
        if call.ran:
            stale.remember(call, played[0].status is Status.CACHED)
    if player.held_back:
        message = f"{player.held_back:,} recorded calls were held back and have no result, so are left out"
        warnings.warn(message, GovernorWarning, stacklevel=2)
    stats = player.governor.stats()
    characters = {tool: int(counts.get("characters", 0)) for tool, counts in counters.snapshot().items()}
    return Simulation(
        **_figures(stats, sum(characters.values())),
        tools={
            name: Savings(**_figures(each, characters.get(name, 0))) for name, each in stats.tools.items()
        },
        bill=totals.bill(),
        stale_hits=tuple(stale.kept),
    )


def _figures(stats: Stats, characters: int) -> dict[str, Any]:
    figures = {each.name: getattr(stats, each.name) for each in dataclasses.fields(Savings)}
    return {**figures, "time_saved": round(stats.time_saved, 3), "characters_saved": characters}
