"""Reads traces once, and gathers the data for a report."""

import json
from dataclasses import dataclass
from typing import Any

from governor_core._util import redact
from governor_core.api.statistics import Stats, stats_of
from governor_core.chain.route import MAX_NAME
from governor_core.insight.bill.totals import Totals
from governor_core.insight.player import Player, Policy
from governor_core.insight.stale import StaleHits
from governor_core.insight.traces.call import TracedCall
from governor_core.insight.traces.reader import Progress, Traces, read
from governor_core.once import attempts
from governor_core.once.attempts import Attempt, AttemptState
from governor_core.outcome import NOTHING, Outcome, Status
from governor_core.policy import blame, error_tests, health_keys
from governor_core.policy.blame import Fault
from governor_core.policy.tool import Tool
from governor_core.quality import findings
from governor_core.quality.counts import HealthCounts
from governor_core.quality.findings import HealthReport
from governor_core.telemetry.counters import MAX_TOOLS
from governor_core.telemetry.display.figures import Data

_MAX_TIMELINE = 500
_MAX_UNSETTLED = 1000
_MAX_SESSION_NAMES = 5
_MAX_ARGUMENTS = 200
_STATUSES = {"hit": "cached", "join": "joined", "stop": "stopped", "already_done": "already_done"}
_STATUSES |= {"miss": "executed", "bypass": "executed", "refuse": "refused", "park": "refused"}


@dataclass(frozen=True, slots=True)
class Moment(Data):
    """One call in a timeline. `decision` is its `Status`, followed by any loop or wrong-result verdict."""

    at: float | None
    tool: str
    arguments: str | None
    decision: str
    reason: str
    seconds: float | None


class Review:
    """Accumulates the bill, statistics, faults and timeline of some traces."""

    def __init__(self, policy: Policy, session: str | None) -> None:
        self._player, self._has_policy = Player(policy), policy is not None
        self._counters = self._player.governor._engine.services.events.counters
        self._health_counts: dict[str, HealthCounts] = {}
        self._unsettled: dict[str, Attempt] = {}
        self._was_simulated = self._was_shadow = False
        self._now = 0.0
        self._number = 0
        self.totals, self.stale = Totals(self._player), StaleHits(self._player.is_read)
        self.session = session
        self.sessions: list[str] = []
        self.timeline: list[Moment] = []

    def read(self, traces: Traces, progress: Progress | None) -> None:
        for call in read(traces, progress, self.totals.add_logged):
            status: str | None = None
            self._number += call.is_call
            if call.recorded is not None and not self._has_policy:
                self._add_recorded(call, dict(call.recorded))
                status = _STATUSES.get(call.recorded["kind"])
            elif played := self._player.play(call):
                self._was_simulated = True
                self._add_simulated(call, *played)
                status = played[0].status
            self.totals.add_call(call, status)
            if call.is_call and call.ran:
                self.stale.remember(call, status == Status.CACHED)
                self._count_health(call)

    def describe(self) -> str:
        """Returns a heading that says whether the figures are real or simulated."""
        if self._has_policy:
            return "What the policy would have done"
        if self._was_simulated:
            return "With no tool declared"
        return "What shadow mode would have done" if self._was_shadow else "What the governor did"

    def stats(self) -> Stats:
        return stats_of(self._counters.snapshot(), {}, self._counters.by_model.snapshot())

    def health(self) -> HealthReport:
        return findings.report_of(self._health_counts, self._now)

    def unsettled(self) -> list[Attempt]:
        return [*self._unsettled.values(), *self._player.governor.unsettled()][:_MAX_UNSETTLED]

    def _add_recorded(self, call: TracedCall, line: dict[str, Any]) -> None:
        """Counts the decision in a line of a recording, without simulating it."""
        kind, reason = line["kind"], line.get("reason") or ""
        self._counters.count_event(kind, reason, call.tool[:MAX_NAME] or None, line)
        self._was_shadow |= bool(line.get("shadow"))
        if line.get("wrong") and call.tool and kind != "stop":
            self.stale.add(self._number, call)
        if isinstance(attempt := line.get("attempt_id"), str):
            key, has_failed = attempts.key_in(attempt), line.get("failed") or line.get("raised")
            if kind in ("settle", "already_done") or (kind == "bypass" and not has_failed):
                self._unsettled.pop(key, None)
            elif (kind == "bypass" or key not in self._unsettled) and len(self._unsettled) < _MAX_UNSETTLED:
                self._unsettled[key] = _attempt(attempt, call)
        if call.is_call:
            verdicts = [line.get("loop") and f"loop {line['loop']}", line.get("wrong") and "WRONG"]
            self._add_to_timeline(call, ", ".join(filter(None, [_STATUSES[kind], *verdicts])), reason)

    def _add_simulated(self, call: TracedCall, outcome: Outcome[Any], stale: bool | None) -> None:
        if stale:
            self.stale.add(self._number, call, outcome.value)
        reason = f"{outcome.reason}. {outcome.notice}" if outcome.notice else outcome.reason
        self._add_to_timeline(call, f"{outcome.status}{', WRONG' if stale else ''}", reason)

    def _add_to_timeline(self, call: TracedCall, decision: str, reason: str) -> None:
        if len(self.sessions) < _MAX_SESSION_NAMES and call.session not in self.sessions:
            self.sessions.append(call.session)
        self.session = call.session if self.session is None else self.session
        if call.session == self.session and len(self.timeline) < _MAX_TIMELINE:
            shown = None if call.args is None else json.dumps(call.args, ensure_ascii=False)
            shown = shown and redact.masked(shown[: 100 * _MAX_ARGUMENTS])[:_MAX_ARGUMENTS]
            seconds = call.seconds if call.ran else None
            self.timeline.append(Moment(call.at, call.tool[:MAX_NAME], shown, decision, reason, seconds))

    def _count_health(self, call: TracedCall) -> None:
        key = health_keys.key_of(Tool(call.tool), None)
        if key not in self._health_counts and len(self._health_counts) >= MAX_TOOLS:
            return
        fault = None
        if call.raised or error_tests.surely_failed(call.comparable):
            fault = Fault.TOOL if call.result is NOTHING else blame.fault_of(call.result, call.args or {})
        self._now = max(self._now, call.at or 0.0)
        counts = self._health_counts.get(key) or self._health_counts.setdefault(key, HealthCounts())
        counts.count(self._now, fault, call.seconds, None)


def _attempt(attempt_id: str, call: TracedCall) -> Attempt:
    return Attempt(
        id=attempt_id,
        state=AttemptState.UNKNOWN,
        idempotency_key=attempts.key_in(attempt_id),
        tool=call.tool,
        user=call.user,
        session=call.session,
        started=(call.at or 0.0) - (call.seconds or 0.0),
    )
