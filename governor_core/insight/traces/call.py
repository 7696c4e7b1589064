"""The record of one traced call, common to all trace formats, and helpers that read JSON fields."""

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
    """One JSON value of a trace is invalid. The file's reader adds the path and the line."""


@dataclass(slots=True)
class TracedCall:
    """One tool call from a trace. In a recording it may be any event.

    Attributes:
        args: The arguments, or None if the trace leaves them out.
        result: The result, or `NOTHING` if the trace leaves it out.
        session: The conversation's name, as reports show it.
        conversation: A key that differs between conversations, even if they have the same name.
        id: Identifies the call among those on its line.
        raised: Whether the trace flags a failure separately from the result.
        world: Names the initial backend state. Every conversation of a world starts from that state.
        recorded: The parsed line, if the trace is a toolgovernor recording.
        ran: Whether the tool really ran, so that the result is known to be right.
        description: The tool's description, if the trace has it.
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
    description: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        """`NOTHING` would be unpickled as another object, so `...` stands for it."""
        values = (getattr(self, name) for name in self.__match_args__)
        return _unpickled, tuple(... if each is NOTHING else each for each in values)

    @property
    def comparable(self) -> Any:
        """A value that is equal for equal results, even redacted ones, and is an error if the result is."""
        if self.recorded is None or "fingerprint" not in self.recorded:
            return self.result
        return f"{'Error: ' if self.recorded.get('failed') else ''}{self.recorded['fingerprint']}"

    @property
    def characters(self) -> int:
        """The length of the result as text."""
        if self.recorded is not None:
            return int(self.recorded.get("characters", 0))
        if self.result is NOTHING:
            return 0
        return len(self.result if type(self.result) is str else json.dumps(self.result, ensure_ascii=False))


def _unpickled(*values: Any) -> TracedCall:
    call = TracedCall(*values)
    call.result = NOTHING if call.result is ... else call.result
    return call


def arguments_in(given: object) -> dict[str, Any]:
    """Reads arguments from an object or JSON text. Any other value becomes the single argument `input`."""
    if isinstance(given, str):
        try:
            given = json.loads(given.strip() or "{}")
        except (ValueError, RecursionError):
            return {"input": given}
    return given if type(given) is dict else {} if given is None else {"input": given}


def member(holder: object, name: str, kind: type, what: str, default: Any = NOTHING) -> Any:
    """Returns a field of a JSON object. Raises `Malformed` for a wrong type or a missing required field."""
    if not isinstance(holder, dict):
        raise Malformed(f"{what} must be an object")
    value = holder.get(name)
    if value is None and default is not NOTHING:
        return default
    if type(value) is not kind:
        raise Malformed(f"{what} needs {name!r} to be {_JSON_NAMES[kind]}")
    return value


def number(holder: Mapping[str, Any], name: str, what: str) -> float | None:
    """Returns an optional numeric field. Raises `Malformed` if it is not a finite number."""
    if (value := holder.get(name)) is None:
        return None
    if type(value) not in (int, float) or not abs(value) < 1e18 or not math.isfinite(value):
        raise Malformed(f"{what} needs {name!r} to be a number")
    return float(value)


def name_in(holder: Mapping[str, Any], *keys: str) -> str | None:
    """Returns, as text, the first of these fields that holds a non-empty string or an integer."""
    for key in keys:
        if type(name := holder.get(key)) in (str, int) and name != "":
            return shortened(str(name))
    return None


def shortened(name: str) -> str:
    """Replaces the end of a very long name by its digest, as a name is kept and copied for each call."""
    return name if len(name) <= _MAX_NAME else name[: _MAX_NAME - 32] + digest_of(name)
