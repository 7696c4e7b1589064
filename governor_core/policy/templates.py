"""Fills resource templates such as `order:{order_id}` from a call's arguments, its user and its result."""

import contextlib
import enum
import functools
import os
import re
import string
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID

from governor_core.policy import result_data
from governor_core.policy.members import member

MAX_RESOURCES = 256
_MAX_TEXT = 4096
_MAX_NESTING = 8
_ANY = "*"  # `resources.parse` cuts the path at the segment that holds this
_RESULT, _USER = "$result", "$user"


class Known(NamedTuple):
    """What fills `{$user}` and `{$result}`. What is not known becomes a wildcard.

    Attributes:
        readings: The result, in each form in which a path may be found.
    """

    user: str | None = None
    readings: tuple[Any, ...] = ()


NOTHING_KNOWN = Known()


class Template:
    """A parsed template. `{order.id}` looks inside an argument, and inside each item of a list."""

    __slots__ = ("_pieces", "arguments", "may_be_a_file", "needs_result", "needs_user")

    def __init__(self, text: str) -> None:
        hint = "write an argument's name in braces, as in 'order:{order_id}'"
        try:
            parsed = list(string.Formatter().parse(text))
        except ValueError as error:
            raise ValueError(f"resources: {text!r} is not a valid template ({error}); {hint}") from None
        for _, field, spec, conversion in parsed:
            if field is not None and (spec or conversion or "[" in field or not all(field.split("."))):
                raise ValueError(f"resources: {text!r} has an unsupported placeholder; {hint}")
            if field is not None and field.startswith(f"{_USER}."):
                raise ValueError(
                    f"resources: {text!r} looks inside the user, which is only an id; write {{$user}}"
                )
        self._pieces = [(literal, field.split(".") if field else None) for literal, field, _, _ in parsed]
        names = frozenset(path[0] for _, path in self._pieces if path)
        self.arguments = names - {_RESULT, _USER}
        self.needs_result, self.needs_user = _RESULT in names, _USER in names
        kind = re.split(r"[:/\\]", text)[0]
        self.may_be_a_file = "{" in kind or kind.strip().casefold() == "file"

    def fill(self, args: Mapping[str, Any], known: Known = NOTHING_KNOWN) -> list[str]:
        """Returns a resource for each combination of values, or a wildcard for too many."""
        filled = [""]
        for literal, path in self._pieces:
            texts = _filling(path, args, known) if path else [""]
            if len(filled) * len(texts) > MAX_RESOURCES:
                texts = [_ANY]
            filled = [start + literal + text for start in filled for text in texts]
        return filled

    def missing_from(self, known: Known) -> list[str]:
        """Returns the placeholders for which the result has no usable value."""
        paths = (path for _, path in self._pieces if path and path[0] == _RESULT)
        return [f"{{{'.'.join(path)}}}" for path in paths if _ANY in _filling(path, {}, known)]


@functools.lru_cache(maxsize=1024)
def template(text: str) -> Template:
    return Template(text)


def _filling(path: list[str], args: Mapping[str, Any], known: Known) -> list[str]:
    if path[0] == _USER:
        return [_text(known.user)]
    if path[0] != _RESULT:
        return _texts(args, path, 0)
    for reading in known.readings:
        with contextlib.suppress(Exception):  # the write has happened, so nothing here may fail its call
            if _ANY not in (texts := _texts(reading, path[1:], 0, decode=True)):
                return texts
    return [_ANY]


def _texts(value: Any, path: list[str], nesting: int, *, decode: bool = False) -> list[str]:
    """Returns the text of each value at a dotted path, or a wildcard if they are unknown or too many.

    With `decode`, the path may lead into JSON text.
    """
    if decode and path and isinstance(value, str):
        value = next(iter(result_data.decoded(value)), None)
    is_record = decode and isinstance(value, tuple) and hasattr(value, "_fields")
    if isinstance(value, list | tuple | set | frozenset) and not is_record:
        if not 0 < len(value) <= MAX_RESOURCES or nesting > _MAX_NESTING:
            return [_ANY]
        texts: list[str] = []
        for item in value:
            texts += _texts(item, path, nesting + 1, decode=decode)
            if _ANY in texts or len(texts) > MAX_RESOURCES:
                return [_ANY]
        return texts
    if path:
        return _texts(member(value, path[0]), path[1:], nesting, decode=decode)
    return [_text(value)]


def _text(value: Any) -> str:
    if isinstance(value, enum.Enum):
        value = value.value
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str | int | float | Decimal | UUID | date):
        return _ANY
    if isinstance(value, int) and value.bit_length() > _MAX_TEXT:
        return _ANY
    text = str(value)
    return text if text.strip() and len(text) <= _MAX_TEXT else _ANY
