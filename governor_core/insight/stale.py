"""Explains a stale hit: how the served result differed from the fresh one, and which write to suspect."""

import difflib
import itertools
import json
import operator
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from governor_core._util import redact
from governor_core.insight.traces.call import TracedCall
from governor_core.outcome import NOTHING
from governor_core.telemetry.display.figures import Data

MAX_STALE_HITS = 1000

_MAX_CALLS = 5000
_MAX_CHARACTERS = 16_000_000
_MAX_TEXT = 200_000
_MAX_DEPTH = 30
_MAX_COMPARED_LINES = 200
_MAX_SHOWN_LINES = 4
_MAX_WIDTH, _CONTEXT = 160, 40


@dataclass(frozen=True, slots=True)
class StaleHit(Data):
    """A call that would have been served a different result from the one that it really got.

    Attributes:
        number: The call's position in the simulation, counted from 1.
        call: The call's id or its index in its episode, if the trace has one.
        difference: A few lines of the served result, after `- `, and of the fresh one, after `+ `, with
            secrets masked. Where the trace lacks a result, it is one sentence that says so.
        suspect: The tool whose call most likely changed the result, or None if no write came between.
        explanation: Where that call is and what to change. Only the first thousand hits are explained.
    """

    number: int
    tool: str
    file: str
    line: int
    session: str
    call: str | None
    difference: tuple[str, ...] = ()
    suspect: str | None = None
    explanation: str = ""


class StaleHits:
    """Remembers recent calls, to explain the first stale hits, which it keeps in `kept`."""

    def __init__(self, is_read: Callable[[str, dict[str, Any]], bool]) -> None:
        self._is_read = is_read
        self._recent: deque[tuple[TracedCall, bool, int]] = deque()
        self._characters = 0
        self.kept: list[StaleHit] = []

    def remember(self, call: TracedCall, was_served: bool) -> None:
        """Notes a call that ran in the trace. `was_served` says that the policy would not have run it."""
        try:
            size = call.characters + len(repr(call.args))
        except RecursionError:  # a value that is nested this deep is never stored
            return
        self._recent.append((call, was_served, size))
        self._characters += size
        while len(self._recent) > _MAX_CALLS or self._characters > _MAX_CHARACTERS:
            self._characters -= self._recent.popleft()[2]

    def add(self, number: int, call: TracedCall, served: Any = NOTHING) -> StaleHit:
        """Returns the stale hit of a call. `served` is its `comparable` from the cache, if that is known."""
        where = (number, call.tool, call.file, call.line, call.session, call.id)
        if len(self.kept) >= MAX_STALE_HITS:
            return StaleHit(*where)
        origin, between = self.origin(call, served)
        old = origin.result if origin else served if call.recorded is None else NOTHING
        suspect, explanation = self._suspect(call, between, origin is not None)
        if origin is not None and origin.user != call.user:
            explanation = f"The result was stored for another user, so check the tool's share. {explanation}"
        hit = StaleHit(*where, _difference(old, call), suspect, explanation)
        self.kept.append(hit)
        return hit

    def origin(self, call: TracedCall, served: Any) -> tuple[TracedCall | None, list[TracedCall]]:
        """Returns the call whose result was served, and the calls since then, the latest first."""
        between = []
        for earlier, was_served, _ in reversed(self._recent):
            if was_served or earlier.world != call.world:
                continue
            if earlier.tool != call.tool:
                between.append(earlier)
            elif served is NOTHING:
                if earlier.args == call.args and earlier.comparable != call.comparable:
                    return earlier, between
            elif earlier.comparable == served and (earlier.args == call.args or not call.args):
                return earlier, between
            elif earlier.args != call.args:  # one tool may both read and write
                between.append(earlier)
        return None, between

    def _may_write(self, call: TracedCall) -> bool:
        was_stored = call.recorded is not None and call.recorded["kind"] == "miss"  # so it was a read
        return not was_stored and not self._is_read(call.tool, call.args or {})

    def _suspect(self, call: TracedCall, between: list[TracedCall], is_whole: bool) -> tuple[str | None, str]:
        """Picks the latest write that shares an argument's value with the read, or else the latest write."""
        values = [each for each in (call.args or {}).values() if type(each) in (str, int) and each != ""]
        writes = (each for each in between if self._may_write(each))
        suspect, why = None, "it is the latest write since the result was stored"
        for write in writes:
            suspect = suspect or write
            if names := [name for name, value in (write.args or {}).items() if value in values]:
                suspect, why = (
                    write,
                    f"its argument {names[0][:_MAX_WIDTH]} has a value that the read has too",
                )
                break
        if suspect is not None:
            where = f"{os.path.basename(suspect.file)}:{suspect.line}" + (
                f", {suspect.id}" if suspect.id else ""
            )
            return suspect.tool, (
                f"Suspect {suspect.tool} ({where}): {why}. "
                f"If it changes this result, give it and {call.tool} a resource in common."
            )
        if not is_whole:
            return None, "The result was stored too long before to find the write. Check the tool's ttl."
        return None, (
            "No write came between. The result changed outside the agent or differs by user, so shorten "
            "the tool's ttl, narrow its share, or declare it a poll."
        )


def _difference(old: Any, call: TracedCall) -> tuple[str, ...]:
    if call.recorded is not None and call.recorded.get("digests"):
        return ("The recording holds only digests, which differ.",)
    if old is NOTHING or call.result is NOTHING:
        return ("The trace does not have both results.",)
    before, after = _lines(old), _lines(call.result)
    start = _common_length(before, after)
    before, after = (each[start : start + _MAX_COMPARED_LINES] for each in (before, after))
    opcodes = difflib.SequenceMatcher(None, before, after).get_opcodes()
    removed = [line for tag, low, high, _, _ in opcodes if tag != "equal" for line in before[low:high]]
    added = [line for tag, _, _, low, high in opcodes if tag != "equal" for line in after[low:high]]
    if not removed and not added:
        if call.raised:
            return ("The fresh call failed.",)
        return ("They differ only in a value that is masked, in spacing, or far into a long result.",)
    shown = []
    for pair in itertools.islice(itertools.zip_longest(removed, added), _MAX_SHOWN_LINES):
        common = _common_length(pair[0] or "", pair[1] or "")
        skip = common - _CONTEXT if common > _MAX_WIDTH - _CONTEXT else 0
        shown += [
            f"{sign} {_window(line, skip)}" for sign, line in zip("-+", pair, strict=True) if line is not None
        ]
    return (*shown, *(["and more"] if max(len(removed), len(added)) > _MAX_SHOWN_LINES else []))


def _common_length(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(itertools.takewhile(bool, map(operator.eq, one, other)))


def _window(line: str, start: int) -> str:
    end = start + _MAX_WIDTH
    return "..." * (start > 0) + line[start:end] + "..." * (len(line) > end)


def _lines(result: Any) -> list[str]:
    """Returns a result as masked lines. JSON gets one for each value, with the value's path."""
    if isinstance(result, str) and len(result) <= _MAX_TEXT and result.lstrip().startswith(("{", "[")):
        try:
            result = json.loads(result)
        except (ValueError, RecursionError):
            return redact.masked_aggressively(result).split("\n")
    text = result if isinstance(result, str) else "\n".join(itertools.islice(_leaves(result, ""), 5000))
    # Masked before it is split, since a private key spans lines.
    return redact.masked_aggressively(text[:_MAX_TEXT]).split("\n")


def _leaves(value: Any, path: str, depth: int = 0) -> Iterator[str]:
    if not value or not isinstance(value, dict | list):
        text = redact.masked(value[:_MAX_TEXT]) if isinstance(value, str) else value
        yield f"{path}{': ' * bool(path)}{json.dumps(text, ensure_ascii=False)}"
    elif depth >= _MAX_DEPTH:
        yield f"{path}: ..."
    elif isinstance(value, list):
        for index, each in enumerate(value):
            yield from _leaves(each, f"{path}[{index}]", depth + 1)
    else:
        for key, each in value.items():
            name, probe = key[:_MAX_WIDTH], f'"{key[-_MAX_WIDTH:]}": "Abcdefgh12345678"'
            hidden = redact.MASK if redact.masked(probe) != probe else each
            yield from _leaves(hidden, f"{path}.{name}" if path else name, depth + 1)
