"""The masked values that a call was given back, which must stay out of its events."""

import copy
import dataclasses
import json
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote, quote_plus

from governor_core.chain.call import Call

_MAX_DEPTH = 100
_ALNUM = "[A-Za-z0-9]"
# Shorter values, such as a PIN, are found only as whole words.
_MIN_UNIQUE = 12


class Masks:
    """Replaces values with their placeholders.

    Attributes:
        problem: Why a placeholder in the call's arguments could not be restored, if one could not.
    """

    def __init__(self, values: Mapping[str, str], problem: str | None = None) -> None:
        self.values = values
        self.problem = problem
        self._placeholders = {
            form: placeholder for placeholder, value in values.items() for form in _escaped_forms(value)
        } | {value: placeholder for placeholder, value in values.items()}
        # Placeholders match too, so that a short value is not found inside one.
        longest_first = sorted([*values, *self._placeholders], key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_pattern_of, longest_first)) or "(?!)")

    def in_text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._placeholders.get(found[0], found[0]), text)

    def in_data(self, value: Any) -> Any:
        """Masks the texts in plain data and records, and leaves other objects alone."""
        return with_texts(value, self.in_text)

    def in_error(self, error: BaseException) -> None:
        """Masks, in place, the arguments and attributes that an exception makes its message of."""
        error.args = self.in_data(error.args)
        names = [*vars(error), *(("filename", "filename2", "strerror") if isinstance(error, OSError) else ())]
        for name in names:
            if isinstance(text := getattr(error, name), str) and (masked := self.in_text(text)) != text:
                BaseException.__setattr__(error, name, masked)  # it may be frozen

    def in_event(self, value: Any) -> Any:
        """Masks plain data, and replaces any other object that shows a value with its masked text."""
        return with_texts(value, self.in_text, self._as_text)

    def _as_text(self, value: object) -> object:
        try:
            shown = [str(value), repr(value)]
        except Exception:
            return type(value).__name__
        masked = list(map(self.in_text, shown))
        if masked == shown:
            return value
        return Exception(masked[0]) if isinstance(value, BaseException) else masked[1]


def masks_of(call: Call | None) -> Masks | None:
    """Returns the masks of a call and of the calls around it, whose tools may pass the values on."""
    found = (each.state(Masks) for each in (call, *call.ancestors)) if call else ()
    values = {name: value for masks in found if masks for name, value in masks.values.items()}
    return Masks(values) if values else None


def with_texts(
    value: Any, change: Callable[[str], str], other: Callable[[Any], Any] = lambda value: value
) -> Any:
    """Returns data with each text and key changed, or the very same object if none is.

    It looks into containers, dataclasses and pydantic models, and passes anything else to `other`.
    """
    done: dict[int, tuple[object, Any]] = {}  # keeps each object, so that its id is not reused

    def walk(value: Any, depth: int) -> Any:
        if isinstance(value, str):
            return value if (changed := change(value)) == value else changed
        if id(value) in done:
            return done[id(value)][1]
        if depth > _MAX_DEPTH or (items := _items_of(value)) is None:
            return other(value)
        done[id(value)] = (value, value)
        new = [walk(each, depth + 1) for each in items]
        if any(each is not old for each, old in zip(new, items, strict=True)):
            done[id(value)] = (value, _rebuilt(value, new))
        return done[id(value)][1]

    return walk(value, 0)


def _items_of(value: Any) -> list[Any] | None:
    if isinstance(value, dict):
        return [each for pair in value.items() for each in pair]
    if isinstance(value, list) or type(value) in (tuple, set, frozenset):
        return list(value)
    return [getattr(value, name, None) for name in _fields_of(value)] or None


def _rebuilt(value: Any, items: list[Any]) -> Any:
    if isinstance(value, dict):
        return dict(zip(items[::2], items[1::2], strict=True))
    if not (fields := _fields_of(value)):
        return items if isinstance(value, list) else type(value)(items)
    record = copy.copy(value)
    for name, item in zip(fields, items, strict=True):
        object.__setattr__(record, name, item)  # it may be frozen
    return record


def _fields_of(value: object) -> list[str]:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [each.name for each in dataclasses.fields(value)]
    return list(getattr(type(value), "__pydantic_fields__", ()))


def _escaped_forms(value: str) -> set[str]:
    """A value as JSON, `repr` and a URL write it. A framework may have turned a result into text."""
    quoted = (json.dumps(value), json.dumps(value, ensure_ascii=False), repr(value))
    data = value.encode(errors="surrogatepass")
    return {*(each[1:-1] for each in quoted), quote(data), quote(data, safe=""), quote_plus(data)}


def _pattern_of(text: str) -> str:
    return re.escape(text) if len(text) >= _MIN_UNIQUE else f"(?<!{_ALNUM}){re.escape(text)}(?!{_ALNUM})"
