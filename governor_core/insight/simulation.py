"""Simulates a policy on traces, to show what it would have saved and which hits would have been stale."""

import dataclasses
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from governor_core.api.statistics import Stats
from governor_core.errors import GovernorWarning
from governor_core.insight.player import Player, Policy
from governor_core.insight.traces.call import TracedCall
from governor_core.insight.traces.reader import Progress, Traces, read
from governor_core.telemetry.display.figures import Data, Figures
from governor_core.telemetry.display.table import Cell, Table

_MAX_STALE_HITS = 1000
_MAX_SHOWN = 20
_COLUMNS = {
    "calls": "Calls",
    "hits": "Hits",
    "stale": "Stale",
    "loops_stopped": "Loops stopped",
    "time_saved": "Seconds saved",
    "characters_saved": "Characters saved",
}


@dataclass(frozen=True, slots=True)
class StaleHit(Data):
    """A call that would have been served a different result from the one that it really got.

    Attributes:
        number: The call's position in the simulation, counted from 1.
        call: The call's id or its index in its episode, if the trace has one.
    """

    number: int
    tool: str
    file: str
    line: int
    session: str
    call: str | None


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
    """The total savings, with each tool's in `tools` and the first thousand stale hits in `stale_hits`."""

    tools: Mapping[str, Savings] = field(default_factory=dict)
    stale_hits: tuple[StaleHit, ...] = ()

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
        return [
            Table("What the policy would save", ["Tool", *_COLUMNS.values()], rows, "Hits", note),
            self._stale_table(),
        ]

    def _stale_table(self) -> Table:
        rows: list[list[Cell]] = [
            [hit.tool, f"{hit.file}:{hit.line}", hit.session, hit.call]
            for hit in self.stale_hits[:_MAX_SHOWN]
        ]
        note = f"The first {len(rows)} of {self.stale:,}." if self.stale > len(rows) else ""
        return Table("Stale hits", ["Tool", "Where", "Session", "Call"], rows, note=note)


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
    kept: list[StaleHit] = []
    counters = player.governor._engine.services.events.counters
    for call in read(traces, progress):
        if (played := player.play(call)) is None:
            continue
        number += 1
        if played[1]:
            hit = _stale_hit(number, call)
            kept += [hit] if len(kept) < _MAX_STALE_HITS else []
            if on_stale is not None:
                on_stale(hit)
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
        stale_hits=tuple(kept),
    )


def _stale_hit(number: int, call: TracedCall) -> StaleHit:
    return StaleHit(number, call.tool, call.file, call.line, call.session, call.id)


def _figures(stats: Stats, characters: int) -> dict[str, Any]:
    figures = {each.name: getattr(stats, each.name) for each in dataclasses.fields(Savings)}
    return {**figures, "time_saved": round(stats.time_saved, 3), "characters_saved": characters}
