"""Reads the lines of a toolgovernor recording."""

from typing import Any

from governor_core.insight.traces.call import Malformed, TracedCall, arguments_in, member, name_in, number
from governor_core.outcome import NOTHING
from governor_core.telemetry.counters import CALLS, SPENT, SUMMED
from governor_core.telemetry.recording.lines import FORMAT, MARKER

_WHAT = "a recorded event"
_NUMBERS = frozenset({"characters", *SUMMED, *SPENT})


def event_in(line: dict[str, Any]) -> TracedCall:
    """Validates one line of a recording, and converts it to a `TracedCall`."""
    if type(line[MARKER]) is not int or line[MARKER] != FORMAT:
        raise Malformed(
            f"this toolgovernor reads recordings of format {FORMAT}, and this has {line[MARKER]!a}"
        )
    kind, tool = member(line, "kind", str, _WHAT), member(line, "tool", str, _WHAT, None)
    member(line, "reason", str, _WHAT, "")
    member(line, "wrong", bool, _WHAT, None)
    member(line, "model", str, _WHAT, None)
    member(line, "capability", str, _WHAT, None)
    for name in _NUMBERS.intersection(line):
        number(line, name, _WHAT)
    session = name_in(line, "session") or ""
    return TracedCall(
        tool or "",
        arguments_in(line["arguments"]) if "arguments" in line else None,
        line.get("result", NOTHING),
        session,
        f"{line.get('namespace')} {session}",
        None,
        name_in(line, "turn"),
        line.get("step"),
        bool(line.get("raised")),
        None,
        name_in(line, "user"),
        number(line, "at", _WHAT),
        number(line, "time_saved" if "seconds" not in line and "time_saved" in line else "seconds", _WHAT)
        or 0.0,
        line,
        kind in ("miss", "bypass") or bool(line.get("shadow")),
        tool is not None and kind in CALLS,
    )
