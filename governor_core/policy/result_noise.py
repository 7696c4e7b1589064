"""Takes out of a result what differs between two runs that went the same way: timings, ids and addresses.

It is a guess, for finding loops. Nothing may be served or skipped because two results are equal here.
"""

import contextlib
import functools
import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass

import orjson

from governor_core.policy import blame

# Of a longer text only the two ends are searched. The middle is compared as it is.
_END = 4000
MAX_TEXT = 500_000
_ITEM_LENGTH = 2  # the least, with its comma
_MAX_ARGUMENTS = 32
_MAX_ARGUMENT_DEPTH = 3
_LONGEST_ARGUMENT = 500
_OPTIONS = orjson.OPT_NON_STR_KEYS | orjson.OPT_SORT_KEYS
_NUMBER = r"\d{1,20}(?:[.,]\d{1,20})?"
_NOISE = rf"""(?aix)
    \b(?:(?:req(?:uest)?|trace|span|correlation|ray|invocation|operation|execution|run|log|incident|error)
        [ _-]?id|(?:cf-)?ray|traceparent|ref(?:erence)?|nonce|pid)\b
        \W{{1,8}}(?=[\w+/=.:-]{{0,100}}\d)[\w+/=.:-]+
  | (?:elapsed|duration|latency|took|time|_ms|millis|seconds|retry.after)\w{{0,20}}
        [\\"']{{0,4}}[ ]?[:= ][ \\"']{{0,5}}{_NUMBER}(?:e-?\d{{1,3}})?(?![\d:-])
  | \breq_\w{{4,100}} | /tmp/(?:tmp[\w.]{{6,40}}|pytest-of-\w{{1,40}}/pytest-\d{{1,9}})
  | \b[\da-f]{{8}}(?:-[\da-f]{{4}}){{3}}-[\da-f]{{12}}\b
  | \b0x[\da-f]{{6,16}}\b | (?<=\w)@[\da-f]{{6,8}}\b(?![.-])
  | \b\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?::\d{{1,5}})? | \blocalhost:\d{{1,5}}
  | \b(?:\d{{4}}-\d\d-\d\d[T ])?\d{{1,2}}:\d\d:\d\d(?:[.,]\d{{1,9}})?
  | \b(?:{_NUMBER}[hm][ ]?){{0,2}}{_NUMBER}[ ]?(?:[mnuµμ]?s|(?:milli|micro)?sec(?:ond)?s?)\b
"""
_has_digit = re.compile(r"\d").search


def text_of(result: object, limit: int = MAX_TEXT) -> str | None:
    """The whole of a result as text, or None. A `repr` would not do, since it may leave data out.

    It is None too for a structure that is clearly longer than `limit` characters.
    """
    if isinstance(result, str):
        return result
    if isinstance(result, BaseException):
        return blame.text_of(result)
    with contextlib.suppress(Exception):
        if isinstance(result, bytes):
            return result.decode()
        if _may_fit(result, limit):
            return orjson.dumps(result, vars, _OPTIONS).decode()
    return None


def _may_fit(result: object, room: int) -> bool:
    """A small structure that holds one part many times can be too large to write out."""
    waiting = [result]
    while waiting and room >= 0:
        node = waiting.pop()
        if is_dataclass(node):  # which may have slots
            node = [getattr(node, each.name) for each in fields(node)]
        elif not isinstance(node, str | dict | list | tuple):
            node = getattr(node, "__dict__", "")
        if isinstance(node, dict | list | tuple):
            room -= _ITEM_LENGTH * len(node)
            waiting += () if room < 0 else [*node, *node.values()] if isinstance(node, dict) else node
        elif isinstance(node, str):
            room -= len(node)
    return room >= 0


def without_noise(text: str) -> str:
    if len(text) <= 2 * _END:
        return _noise().sub("~", text) if _has_digit(text) else text
    # The cuts are at line ends, so that a longer timing does not move them.
    start, end = text.rfind("\n", 0, _END) + 1 or _END, text.find("\n", -_END) + 1 or -_END
    return _noise().sub("~", text[:start]) + text[start:end] + _noise().sub("~", text[end:])


def without_arguments(error: str, args: Mapping[str, object]) -> str:
    """An error's text, less the arguments that it quotes."""
    values = {each for each, _ in zip(_values_in(args, 0), range(_MAX_ARGUMENTS), strict=False)}
    for value in sorted(values, key=len, reverse=True):
        if value and value in error:
            error = re.sub(rf"(?a)(?<![^\W_]){re.escape(value)}(?![^\W_])", "~", error)
    return error


def without_numbers(error: str) -> str:
    return re.sub(r"\d+(?:\.\d+)?", "~", error)


def _values_in(value: object, depth: int) -> Iterator[str]:
    if isinstance(value, str) and len(value) <= _LONGEST_ARGUMENT:
        yield value
    elif isinstance(value, int | float) and abs(value) < 1e30:
        yield str(value)
    elif isinstance(value, Mapping | list | tuple) and depth <= _MAX_ARGUMENT_DEPTH:
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _values_in(each, depth + 1)


@functools.cache
def _noise() -> re.Pattern[str]:
    return re.compile(_NOISE)
