"""Recognises errors that tools return as ordinary values."""

import ast
import contextlib
import json
import re
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Iterable, Mapping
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
_ERROR_WORDS_IN_JSON = ("error", "traceback", '"success"', "'success'", '"ok"', "'ok'")
_ERROR_FIELDS = frozenset({"content", "status", "error", "errors", "success", "ok", "isError", "is_error"})
_JSON_STARTS = frozenset('{["')
_LAZY = "generator|async_generator|coroutine|map|filter|enumerate|zip|itertools\\.\\w+"
# LangChain turns a result into text before the governor sees it.
_DEFERRED_TEXT = re.compile(
    rf"<(?:{_LAZY}) object .{{0,300}}at 0x\w+>"
    r"|<Future at 0x\w+ state=(?:pending|running)>|<(?:Task|Future) pending.*>"
)
_DEFERRED = (Generator, AsyncIterator, Coroutine, map, filter, enumerate, zip)
_TIMEOUT = re.compile(r"time[ds]?[ _-]?out|deadline", re.IGNORECASE)
_MAX_MATCHED = 10_000
_MAX_WRAPPINGS = 4
_MAX_PARSED = 4 * 1024 * 1024


def looks_like_error(value: object, depth: int = 0) -> bool:
    """Guesses whether a result reports an error, from its text or from fields such as `error`."""
    if type(value) is str:
        return _is_error_text(value, depth)
    if isinstance(value, bytes):
        value = value[:_MAX_PARSED].decode(errors="replace") if value[:100].isascii() else ""
    if isinstance(value, str):
        return _is_error_text(value, depth)
    if isinstance(value, BaseException):
        return True
    if depth > _MAX_WRAPPINGS or (type(value) is dict and _ERROR_FIELDS.isdisjoint(value)):
        return False
    if isinstance(value, list | tuple):
        # A longer list is data, even if some items mention errors. A tuple's first item is its message.
        wrapped = value[:1] if len(value) == 1 or isinstance(value, tuple) else []
        texts = [text for block in value[:4] if (text := _block_text(block))]
        return any(looks_like_error(each, depth + 1) for each in (*wrapped, *texts))
    content = _field(value, "content") if isinstance(value, Mapping) else None
    return _has_error_field(value) or (isinstance(content, list) and looks_like_error(content, depth + 1))


def is_deferred(value: object) -> bool:
    """Returns whether a result does its work only when it is consumed or awaited."""
    if type(value) is str:
        return value.startswith("<") and _DEFERRED_TEXT.fullmatch(value) is not None
    if type(value) in (dict, list):
        return False
    if type(value).__module__.startswith(("concurrent.futures", "asyncio", "_asyncio")) and hasattr(
        value, "done"
    ):
        return not value.done()
    return isinstance(value, _DEFERRED) or type(value).__module__ == "itertools"


def matches(signs: Iterable[type[Exception] | re.Pattern[str]], failure: object) -> bool:
    """Whether an exception or an error result is of one of these classes, or holds one of these patterns."""
    return any(
        isinstance(failure, sign) if isinstance(sign, type) else _holds(sign, failure) for sign in signs
    )


def _holds(pattern: re.Pattern[str], failure: object) -> bool:
    texts = _texts_of(failure)
    # After a timeout the outcome is unknown, unless the pattern is about that very timeout.
    is_timeout = any(map(_TIMEOUT.search, [type(failure).__name__, *texts]))
    return any(map(pattern.search, texts)) and (not is_timeout or bool(_TIMEOUT.search(pattern.pattern)))


def _texts_of(failure: object) -> list[str]:
    """Returns each text form that a framework may have given a failure."""
    texts = [_block_text(block) for block in failure[:4]] if isinstance(failure, list) else []
    with contextlib.suppress(Exception):
        texts.append(str(failure))
        if isinstance(failure, Mapping):
            texts.append(json.dumps(failure, ensure_ascii=False))
    return [text[:_MAX_MATCHED] for text in texts if text is not None]


def judged(test: Callable[[Any], object], value: object, *, rendered: bool) -> bool:
    """Applies a user's `is_error` or similar test to a result. Raises the test's error if every try raises.

    `rendered` says that a framework may have turned the tool's value into JSON text or text blocks.
    The user wrote their test for the value, so it is tried on each decoded form, and one match is enough.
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
            if test(reading):
                return True
        except Exception as error:
            failures.append(error)
    if len(failures) == len(readings):
        raise failures[0]
    return False


def _is_error_text(text: str, depth: int) -> bool:
    start = text[:200].lower()  # `_OPENING` needs one of these words, which are far quicker to find
    if ("error" in start or "fa" in start or "except" in start or "unable" in start) and _OPENING.match(text):
        return True
    if _TRACEBACK in text and (text.lstrip().startswith(_TRACEBACK) or "\n" + _TRACEBACK in text):
        return True
    if (
        depth <= _MAX_WRAPPINGS
        and start.lstrip()[:1] in _JSON_STARTS
        and any(map(text.lower().__contains__, _ERROR_WORDS_IN_JSON))
    ):
        return any(looks_like_error(parsed, depth + 1) for parsed in _parsed(text))
    return False


def _parsed(text: str) -> list[Any]:
    """Parses JSON text, which may hold NaN, or a short `str(dict)`. Returns a list of one value or none."""
    readers: list[Callable[[str], Any]] = [orjson.loads, json.loads] if len(text) <= _MAX_PARSED else []
    if len(text) <= 2000 and text.startswith("{'") and "\\" not in text:
        readers.append(ast.literal_eval)
    for read in readers:
        with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return [read(text)]
    return []


def _block_text(block: object) -> str | None:
    kinds = (_field(block, "type"), _field(block, "block_type"))
    is_text = any(isinstance(kind, str) and kind in ("text", "input_text") for kind in kinds)
    return text if is_text and isinstance(text := _field(block, "text"), str) else None


def _has_error_field(value: object) -> bool:
    if value is None or isinstance(value, int | float | bytes):
        return False
    status = _field(value, "status")
    return (
        _is_error_value(_field(value, "error"))
        or (isinstance(errors := _field(value, "errors"), list) and bool(errors))
        or _field(value, "success") is False
        or _field(value, "ok") is False
        or _field(value, "isError") is True
        or _field(value, "is_error") is True
        or (isinstance(status, str) and status.lower() == "error")
    )


def _is_error_value(error: object) -> bool:
    """Returns whether an `error` field holds a real value, and is neither empty nor a method."""
    if error is None or isinstance(error, str | int | float | list | Mapping):
        return bool(error)
    return not callable(error)


def _field(value: object, name: str) -> object:
    try:
        return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
    except Exception:  # a lazy object that raises on attribute access
        return None
