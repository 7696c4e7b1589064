"""Recognises errors that tools return as ordinary values."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import orjson

_OPENING = re.compile(
    r"""\s{0,100}(?:
        (?i:error)\b(?:[ \t]*(?:[\n!\[(-]|\d|$)|[^\n:]{0,80}:)
      | (?i:exception|fatal|failure|failed)[ \t]*:
      | [\w.]{0,80}(?:Error|Exception)[:(]
      | (?i:(?:failed|unable)\ to\ |an\ (?:\w{1,20}\ )?error\ (?:has\ )?occurred|<(?:tool_use_)?error>)
    )""",
    re.VERBOSE,
)
_TRACEBACK = "Traceback (most recent call last):"
_SIGNS_IN_JSON = re.compile(r'(?i)error|"success"|"ok"')
_MAX_PARSED = 4 * 1024 * 1024


def looks_like_error(value: object) -> bool:
    if isinstance(value, str):
        return _is_error_text(value)
    if isinstance(value, list):
        return any(_is_error_text(text) for text in map(_block_text, value[:4]) if text)
    if isinstance(value, BaseException):
        return True
    return _has_error_field(value)


def judged_error(is_error: Callable[[Any], object], value: object, *, rendered: bool) -> bool:
    """Asks a user's `is_error`. Raises what it raises.

    `rendered` says that a framework may have turned the tool's value into JSON text or text blocks.
    The user wrote their test for the value, so it sees each reading, and one "yes" is enough.
    """
    readings = [value]
    if rendered:
        if isinstance(value, list) and len(value) == 1 and (text := _block_text(value[0])):
            readings.append(text)
        if isinstance(readings[-1], str):
            readings += _parsed(readings[-1])
    failures = []
    for reading in readings:
        try:
            if is_error(reading):
                return True
        except Exception as error:
            failures.append(error)
    if len(failures) == len(readings):
        raise failures[0]
    return False


def _is_error_text(text: str) -> bool:
    if _OPENING.match(text) or text.lstrip().startswith(_TRACEBACK) or "\n" + _TRACEBACK in text:
        return True
    if text[:100].lstrip().startswith("{") and _SIGNS_IN_JSON.search(text):
        return any(_has_error_field(parsed) for parsed in _parsed(text))
    return False


def _parsed(text: str) -> list[Any]:
    try:
        return [orjson.loads(text)] if len(text) <= _MAX_PARSED else []
    except orjson.JSONDecodeError:
        return []


def _block_text(block: object) -> str | None:
    kind = _field(block, "type") or _field(block, "block_type")
    text = _field(block, "text") if kind in ("text", "input_text") else None
    return text if isinstance(text, str) else None


def _has_error_field(value: object) -> bool:
    if value is None or isinstance(value, int | float | bytes):
        return False
    status = _field(value, "status")
    return (
        _says_something(_field(value, "error"))
        or (isinstance(errors := _field(value, "errors"), list) and bool(errors))
        or _field(value, "success") is False
        or _field(value, "ok") is False
        or _field(value, "isError") is True
        or _field(value, "is_error") is True
        or (isinstance(status, str) and status.lower() == "error")
    )


def _says_something(error: object) -> bool:
    if error is None or isinstance(error, str | int | float | list | Mapping):
        return bool(error)
    return not callable(error)


def _field(value: object, name: str) -> object:
    try:
        return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
    except Exception:  # a lazy object that fails when looked at
        return None
