"""Reads the results that tools return, and applies a user's own tests for an error to them."""

import ast
import contextlib
import json
import re
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Iterable, Mapping
from typing import Any

import orjson

from governor_core.policy.members import member

MAX_PARSED = 4 * 1024 * 1024

_LAZY = "generator|async_generator|coroutine|map|filter|enumerate|zip|itertools\\.\\w+"
# LangChain turns a result into text before the governor sees it.
_DEFERRED_TEXT = re.compile(
    rf"<(?:{_LAZY}) object .{{0,300}}at 0x\w+>"
    r"|<Future at 0x\w+ state=(?:pending|running)>|<(?:Task|Future) pending.*>"
)
_DEFERRED = (Generator, AsyncIterator, Coroutine, map, filter, enumerate, zip)
_TIMEOUT = re.compile(r"time[ds]?[ _-]?out|deadline", re.IGNORECASE)
_MAX_MATCHED = 10_000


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
    texts = [block_text(block) for block in failure[:4]] if isinstance(failure, list) else []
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
    readings, failures = readings_of(value) if rendered else [value], []
    for reading in readings:
        try:
            if test(reading):
                return True
        except Exception as error:
            failures.append(error)
    if len(failures) == len(readings):
        raise failures[0]
    return False


def readings_of(value: object) -> list[Any]:
    """A result, then the text of its only block, and then the value of that text if it is JSON."""
    readings = [value]
    if isinstance(value, list) and len(value) == 1 and (text := block_text(value[0])):
        readings.append(text)
    if isinstance(readings[-1], str):
        readings += parsed(readings[-1])
    return readings


def parsed(text: str) -> list[Any]:
    """Parses JSON text, which may hold NaN, or a short `str(dict)`. Returns a list of one value or none."""
    readers: list[Callable[[str], Any]] = [orjson.loads, json.loads] if len(text) <= MAX_PARSED else []
    if len(text) <= 2000 and text.startswith("{'") and "\\" not in text:
        readers.append(ast.literal_eval)
    for read in readers:
        with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return [read(text)]
    return []


def block_text(block: object) -> str | None:
    kinds = (member(block, "type"), member(block, "block_type"))
    is_text = any(isinstance(kind, str) and kind in ("text", "input_text") for kind in kinds)
    return text if is_text and isinstance(text := member(block, "text"), str) else None
