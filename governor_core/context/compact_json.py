"""Shortens a JSON result by removing its spaces, and an MCP result by removing its second copy.

The text is edited and never serialized again, so numbers, escapes, order and repeated keys stay as they were.
"""

import ast
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

# A fixed limit, because the depth at which the parser gives up depends on the caller's stack.
_MAX_DEPTH = 100
# The closing quote is optional so that an unclosed string is scanned only once.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_WITHOUT_SPACES = re.compile(rf'(?:[^ \t\n\r"]++|{_STRING})++', re.DOTALL)
_ALL_BUT_BRACKETS = re.compile(rf'[^][{{}}"]++|{_STRING}', re.DOTALL)
_CONTAINER_START = re.compile(r"[ \t\n\r]*+[{\[]")
_STRUCTURED_KEYS = ("structuredContent", "structured_content")

# How Python prints an MCP result, which is what a framework sends when it calls str() on one.
_ESCAPE = r"\\(?:[\\'nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5})"
_LITERAL = rf"""'(?:[^'\\\n]++|{_ESCAPE})*+'|"(?:[^"\\\n]++|{_ESCAPE})*+\""""
_PRINTED_BLOCK = re.compile(rf"TextContent\(type='text', text=({_LITERAL})(?:, \w++=None)*+\)")
_PRINTED_RESULT = re.compile(
    rf"(?:CallToolResult\()?(?:meta=(?:None|\{{.{{0,2000}}?\}}),? (?=content=))?+content=\["
    rf"(?P<blocks>(?:{_PRINTED_BLOCK.pattern}(?:, )?)++)\],? structured(?:_c|C)ontent="
)


class _Number(NamedTuple):
    """A number as it was written, so that 1.0 and 1.00 differ and no digit is rounded."""

    digits: str


class _Object(NamedTuple):
    """An object's members in order, with any repeated keys."""

    members: list[tuple[str, Any]]


_EXACT = json.JSONDecoder(
    object_pairs_hook=_Object, parse_int=_Number, parse_float=_Number, parse_constant=_Number
)
_NOT_JSON = object()


def is_json(text: str) -> bool:
    """Returns whether the text is one JSON object or array."""
    return _CONTAINER_START.match(text) is not None and _parse(text) is not _NOT_JSON


def compacted(text: str) -> str:
    """Returns JSON or a printed MCP result in its shorter form, and any other text as it is."""
    if not is_json(text):
        return _printed_once(text)
    text = "".join(_WITHOUT_SPACES.findall(text))
    may_be_mcp = text.startswith("{") and any(f'"{key}":' in text for key in _STRUCTURED_KEYS)
    return _structured_once(text) if may_be_mcp else text


def _parse(text: str) -> Any:
    """Returns the exact value of a JSON text, or `_NOT_JSON`."""
    if text.count("[") + text.count("{") > _MAX_DEPTH:
        steps = (1 if bracket in "[{" else -1 for bracket in _ALL_BUT_BRACKETS.sub("", text))
        if max(itertools.accumulate(steps), default=0) > _MAX_DEPTH:
            return _NOT_JSON
    try:
        return _EXACT.decode(text)
    except ValueError:
        return _NOT_JSON


def _structured_once(text: str) -> str:
    """Empties the `content` of an MCP result in JSON, if its structured content says just the same."""
    members = list(_members(text))
    contents = [member for member in members if member[0] == "content"]
    structured = [value for key, value, _, _ in members if key in _STRUCTURED_KEYS]
    if len(contents) != 1 or len(structured) != 1 or type(contents[0][1]) is not list:
        return text
    _, blocks, start, end = contents[0]
    texts = [each for block in blocks if (each := _plain_text(block)) is not None]
    if not texts or len(texts) < len(blocks):
        return text
    values = list(map(_parse, texts))
    readings: list[Any] = [texts, values, *([texts[0], values[0]] if len(texts) == 1 else ())]
    # A server wraps a result that is not an object, since structured content must be one.
    readings += [_Object([("result", each)]) for each in readings]
    return f"{text[:start]}[]{text[end:]}" if structured[0] in readings else text


def _members(text: str) -> Iterator[tuple[str, Any, int, int]]:
    """Yields each key and value of a valid object that has no spaces, with the value's start and end."""
    end = 0
    while end < len(text) - 1:
        key, colon = _EXACT.raw_decode(text, end + 1)
        value, end = _EXACT.raw_decode(text, colon + 1)
        yield key, value, colon + 1, end


def _plain_text(block: object) -> str | None:
    """Returns the text of a content block that holds nothing else."""
    members = [each for each in block.members if each[1] is not None] if isinstance(block, _Object) else []
    if len(members) != 2 or ("type", "text") not in members:
        return None
    text = dict(members).get("text")
    return text if isinstance(text, str) else None


def _printed_once(text: str) -> str:
    """Empties the `content` of a printed MCP result, if its structured content says just the same."""
    if (match := _PRINTED_RESULT.match(text)) is None:
        return text
    try:
        texts = [ast.literal_eval(literal) for literal in _PRINTED_BLOCK.findall(match["blocks"])]
    except (ValueError, SyntaxError):
        return text
    values = list(map(_python_value, texts))
    readings: list[Any] = [texts, values, *([texts[0], values[0]] if len(texts) == 1 else ())]
    printed = [repr({"result": each}) for each in readings]
    printed += [repr(each) for each in readings if isinstance(each, dict)]
    is_repeated = text.startswith(tuple(printed), match.end())
    return text[: match.start("blocks")] + text[match.end("blocks") :] if is_repeated else text


def _python_value(text: str) -> object:
    """Returns the Python value of a JSON text if that loses no digit or key. Otherwise returns the text."""
    if (exact := _parse(text)) is _NOT_JSON:
        return text
    try:
        value = json.loads(text)
    except ValueError:  # an integer of thousands of digits
        return text
    return value if _parse(json.dumps(value)) == exact else text
