"""Validates the options that users pass in. Every error names the option and describes a valid value."""

import difflib
import inspect
import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import TypeAlias
from uuid import UUID

Duration: TypeAlias = float | timedelta
Name: TypeAlias = str | int | UUID


def seconds(option: str, value: object, *, zero: bool = True) -> float:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError(f"{option} must be seconds or a timedelta, such as 60; got {value!r}")
    if not math.isfinite(value) or value < 0 or (value == 0 and not zero):
        least = "0 or more" if zero else "more than 0"
        raise ValueError(f"{option} must be a finite time of {least} seconds, such as 60; got {value!r}")
    return float(value)


def count(option: str, value: object, *, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, int):
        raise TypeError(f"{option} must be a whole number of {least} or more; got {value!r}")
    if value < least:
        raise ValueError(f"{option} must be {least} or more; got {value!r}")
    return value


def fraction(option: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError(f"{option} must be a number from 0 to 1; got {value!r}")
    if not 0 <= value <= 1:
        raise ValueError(f"{option} must be from 0 to 1; got {value!r}")
    return float(value)


def flag(option: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise TypeError(f"{option} must be True or False; got {value!r}")
    return value


def text(option: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{option} must be a string; got {value!r}")
    if not value.strip():
        raise ValueError(f"{option} must not be empty")
    return str.__str__(value)  # a member of a StrEnum becomes a plain string


def checked_name(option: str, value: object) -> str | None:
    """Returns a user's or a session's id as text, or None if there is none."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int | UUID):
        raise TypeError(f"{option} must be a string, a whole number or a UUID; got a {type(value).__name__}")
    if not str(value).strip():
        raise ValueError(f"{option} must not be empty; pass None where there is none")
    return str(value)


def texts(option: str, value: object) -> tuple[str, ...]:
    """Returns one string or several as a tuple."""
    if isinstance(value, str):
        return (text(option, value),)
    if not isinstance(value, Iterable) or isinstance(value, bytes | Mapping):
        raise TypeError(f"{option} must be a string or a list of strings; got {value!r}")
    return tuple(text(f"each item of {option}", item) for item in value)


def function(option: str, value: object, of: str) -> None:
    if not callable(value):
        raise TypeError(f"{option} must be a function of {of}; got {value!r}")


def plain_function(option: str, value: object, of: str) -> None:
    function(option, value, of)
    if inspect.iscoroutinefunction(value):
        raise TypeError(f"{option} must be a plain function of {of}, not an async one")


def instance(option: str, value: object, kind: type, example: str) -> None:
    """Checks an optional settings object, where None turns its capability off."""
    if value is not None and not isinstance(value, kind):
        raise TypeError(f"{option} must be a {kind.__name__}, such as {example}, or None; got {value!r}")


def choice(option: str, value: object, allowed: Sequence[str]) -> None:
    if value not in allowed:
        listed = ", ".join(map(repr, allowed))
        raise ValueError(f"{option} must be one of {listed}; got {value!r}.{suggestion(value, allowed)}")


def suggestion(value: object, known: Iterable[str]) -> str:
    """Returns a "Did you mean" sentence if a known name is close. It compares with every name."""
    close = difflib.get_close_matches(str(value)[:1000], list(known), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""
