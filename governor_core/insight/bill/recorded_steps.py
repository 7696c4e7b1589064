"""Finds the model calls in a recording, which has their usage and tools' results, but no prompts."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from governor_core.insight.bill.steps import Removable, Results, TracedStep, is_recent, open_conversations
from governor_core.insight.traces.call import TracedCall
from governor_core.outcome import NOTHING
from governor_core.transcript import ToolUse
from governor_core.usage import COUNTS, Usage

_MAX_HELD = 1000


@dataclass(slots=True)
class _Session:
    results: Results
    last: TracedStep | None = None
    already_removed: int = 0
    stopped_turn: str | None = None


class RecordedSteps:
    """Follows each session of a recording from its first model call on."""

    def __init__(self, compacted_tools: Counter[str], on_step: Callable[[TracedStep], None]) -> None:
        self._tools, self._on_step = compacted_tools, on_step
        # In shadow mode, the events that say whether a call would have been skipped come after the call's.
        self._held: dict[str, TracedStep] = {}
        self._sessions = open_conversations()

    def take(self, event: TracedCall, line: Mapping[str, Any], would_stop: bool) -> None:
        """Reads one event, and passes on each model call once all is known of it."""
        if line["kind"] in ("read_ahead", "saving"):
            if line.get("capability") == "read_ahead" and (held := self._held.get(event.conversation)):
                _note_read_ahead(held, line)
            return
        if self._held and (held := self._held.pop(event.conversation, None)):
            if line["kind"] == "hit" and not event.tool:
                held.skipped_by = held.skipped_by or "replay"
            self._on_step(held)
        if line["kind"] != "spend":
            self._note(event, line, would_stop)
        elif step := self._step(event, line):
            self._held[event.conversation] = step
            if not line.get("shadow"):
                self._on_step(self._held.pop(event.conversation))
            elif len(self._held) > _MAX_HELD:
                self._on_step(self._held.pop(next(iter(self._held))))

    def flush(self) -> None:
        while self._held:
            self._on_step(self._held.popitem()[1])

    def _note(self, event: TracedCall, line: Mapping[str, Any], would_stop: bool) -> None:
        if not self._sessions or (session := self._sessions.get(event.conversation)) is None:
            return
        if line["kind"] == "shape":
            session.already_removed = _count(line, "characters_saved")
        elif event.is_call:
            session.stopped_turn = event.turn if would_stop else session.stopped_turn
            if event.result is not NOTHING:
                use = ToolUse(event.tool, event.args or {}, "call")
                session.results.add(use, event.result, event.raised)
            elif "fingerprint" in line and not line.get("failed"):
                session.results.add_digest(str(line["fingerprint"]), event.characters)
            self._sessions[event.conversation] = session  # which updates its size

    def _step(self, event: TracedCall, line: Mapping[str, Any]) -> TracedStep | None:
        if line.get("failed"):
            return None
        usd = None if line.get("usd") is None else max(0.0, float(line["usd"]))
        step = TracedStep(model=line.get("model"), usage=_usage(line), usd=usd, at=event.at)
        step.seconds = max(0.0, event.seconds or 0.0)
        if not event.session:  # calls outside any session cannot be related to each other
            return step
        session = self._sessions.get(event.conversation) or _Session(Results(self._tools))
        if step.usage and (last := session.last) and last.usage:
            if step.usage.input_tokens < last.usage.input_tokens:  # trimmed, or another conversation
                session.results = Results(self._tools)
            elif step.model == last.model and is_recent(step.at, last.at):
                step.reusable = step.reusable_if_stable = last.usage.input_tokens
                step.removable_before = last.removable
                was_cached = last.usage.cached_tokens + last.usage.cache_write_tokens
                if step.usage.cached_tokens < was_cached // 2:
                    step.reusable, step.changed_part = step.usage.cached_tokens, "the start of the prompt"
        step.removable = session.results.removable(session.already_removed) if step.usage else Removable()
        if event.turn is not None and event.turn == session.stopped_turn:
            step.skipped_by = "loops"
        session.last, session.already_removed = step, 0
        self._sessions[event.conversation] = session
        return step


def _note_read_ahead(step: TracedStep, saving: Mapping[str, Any]) -> None:
    """Read-ahead would have skipped the call, or else added unwanted results, which is a negative saving."""
    if _count(saving, "model_calls"):
        step.skipped_by = step.skipped_by or "read_ahead"
    else:
        step.read_ahead = max(0, -int(saving.get("input_tokens") or 0))


def _count(line: Mapping[str, Any], name: str) -> int:
    return max(0, int(line.get(name) or 0))


def _usage(line: Mapping[str, Any]) -> Usage | None:
    counts: dict[str, Any] = {name: _count(line, name) for name in COUNTS}
    is_valid = 0 < counts["input_tokens"] >= counts["cached_tokens"] + counts["cache_write_tokens"]
    return Usage(**counts) if is_valid else None
