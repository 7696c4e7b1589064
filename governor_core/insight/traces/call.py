"""A call as a trace tells of it, whatever the trace's format."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from governor_core.keys.digests import digest_of
from governor_core.outcome import NOTHING

_MAX_NAME = 1024
_JSON_NAMES = {str: "text", list: "a list", dict: "an object", int: "a number", bool: "true or false"}


class TraceError(ValueError):
    """A trace cannot be read. The message names the file, the line and the cause."""


class Malformed(Exception):
    """What is wrong with one JSON value. Its reader adds where that is."""


@dataclass(slots=True)
class TracedCall:
    """One call, or in a recording any event.

    Attributes:
        args: None where the trace leaves them out.
        result: `NOTHING` where the trace leaves it out.
        session: Its conversation's name, for people.
        conversation: Tells conversations apart, even two of one name.
        id: Names it within its line.
        raised: Whether its failure was flagged outside its result.
        world: Names the state that its conversation began from, and that the next begins from again.
        recorded: Its line in a recording of ours.
        ran: Whether the tool really ran, so that the result is known to be right.
    """

    tool: str
    args: dict[str, Any] | None
    result: Any
    session: str
    conversation: str
    id: str | None = None
    turn: str | None = None
    step: object = None
    raised: bool = False
    world: str | None = None
    user: str | None = None
    at: float | None = None
    seconds: float | None = None
    recorded: Mapping[str, Any] | None = None
    ran: bool = True
    is_call: bool = True
    file: str = ""
    line: int = 0

    @property
    def comparable(self) -> Any:
        """Equal for equal results, even where those were redacted. It is an error just if the result is."""
        if self.recorded is None or "fingerprint" not in self.recorded:
            return self.result
        return f"{'Error: ' if self.recorded.get('failed') else ''}{self.recorded['fingerprint']}"

    @property
    def characters(self) -> int:
        if self.recorded is not None:
            return int(self.recorded.get("characters", 0))
        if self.result is NOTHING:
            return 0
        return len(self.result if type(self.result) is str else json.dumps(self.result, ensure_ascii=False))


def arguments_in(given: object) -> dict[str, Any]:
    """From an object, or from JSON text. Anything else is the one argument `input`."""
    if isinstance(given, str):
        try:
            given = json.loads(given.strip() or "{}")
        except (ValueError, RecursionError):
            return {"input": given}
    return given if type(given) is dict else {} if given is None else {"input": given}


def member(holder: object, name: str, kind: type, what: str, default: Any = NOTHING) -> Any:
    """Raises `Malformed` for one of another kind, or that is missing and has no default."""
    if not isinstance(holder, dict):
        raise Malformed(f"{what} must be an object")
    value = holder.get(name)
    if value is None and default is not NOTHING:
        return default
    if type(value) is not kind:
        raise Malformed(f"{what} needs {name!r} to be {_JSON_NAMES[kind]}")
    return value


def number(holder: Mapping[str, Any], name: str, what: str) -> float | None:
    if (value := holder.get(name)) is None:
        return None
    if type(value) not in (int, float) or not abs(value) < 1e18 or not math.isfinite(value):
        raise Malformed(f"{what} needs {name!r} to be a number")
    return float(value)


def name_in(holder: Mapping[str, Any], *keys: str) -> str | None:
    """The first of these that holds a name."""
    for key in keys:
        if type(name := holder.get(key)) in (str, int) and name != "":
            return shortened(str(name))
    return None


def shortened(name: str) -> str:
    """Replaces the end of a very long name by its digest, as a name is kept and copied for each call."""
    return name if len(name) <= _MAX_NAME else name[: _MAX_NAME - 32] + digest_of(name)
