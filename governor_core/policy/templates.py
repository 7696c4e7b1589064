"""Fills resource templates such as `order:{order_id}` from a call's arguments."""

import enum
import functools
import os
import re
import string
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Any
from uuid import UUID

MAX_RESOURCES = 256
_MAX_TEXT = 4096
_MAX_NESTING = 8
_ANY = "*"  # `resources.parse` cuts the path at the segment that holds this


class Template:
    """A parsed template. `{order.id}` looks inside an argument, and inside each item of a list."""

    __slots__ = ("_pieces", "arguments", "may_be_a_file")

    def __init__(self, text: str) -> None:
        hint = "write an argument's name in braces, as in 'order:{order_id}'"
        try:
            parsed = list(string.Formatter().parse(text))
        except ValueError as error:
            raise ValueError(f"resources: {text!r} is not a valid template ({error}); {hint}") from None
        for _, field, spec, conversion in parsed:
            if field is not None and (spec or conversion or "[" in field or not all(field.split("."))):
                raise ValueError(f"resources: {text!r} has an unsupported placeholder; {hint}")
        self._pieces = [(literal, field.split(".") if field else None) for literal, field, _, _ in parsed]
        self.arguments = frozenset(path[0] for _, path in self._pieces if path)
        kind = re.split(r"[:/\\]", text)[0]
        self.may_be_a_file = "{" in kind or kind.strip().casefold() == "file"

    def fill(self, args: Mapping[str, Any]) -> list[str]:
        """Returns a resource for each combination of argument values, or a wildcard for too many."""
        filled = [""]
        for literal, path in self._pieces:
            texts = _texts(args, path, 0) if path else [""]
            if len(filled) * len(texts) > MAX_RESOURCES:
                texts = [_ANY]
            filled = [start + literal + text for start in filled for text in texts]
        return filled


@functools.lru_cache(maxsize=1024)
def template(text: str) -> Template:
    return Template(text)


def _texts(value: Any, path: list[str], nesting: int) -> list[str]:
    """Returns the text of each value at a dotted path, or a wildcard if they are unknown or too many."""
    if isinstance(value, list | tuple | set | frozenset):
        if not 0 < len(value) <= MAX_RESOURCES or nesting > _MAX_NESTING:
            return [_ANY]
        texts: list[str] = []
        for item in value:
            texts += _texts(item, path, nesting + 1)
            if _ANY in texts or len(texts) > MAX_RESOURCES:
                return [_ANY]
        return texts
    if path:
        inner = value.get(path[0]) if isinstance(value, Mapping) else getattr(value, path[0], None)
        return _texts(inner, path[1:], nesting)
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
