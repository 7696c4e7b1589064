"""Finds the values that a call could copy: by their path in a result, or by their shape in a message.

The work is bounded, whatever the size of the text.
"""

import ast
import json
import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from governor_core._util.placeholders import PLACEHOLDER
from governor_core.policy.error_tests import states_failure

MAX_TEXT = 50_000
MAX_MESSAGE = 4000
_MAX_PYTHON_TEXT = 10_000
_MAX_NODES = 1000
_MAX_DEPTH = 6
_MAX_VALUE = 128
_MIN_ID = 4

# A key with a digit or any other sign may be an id, so a path never spells it out.
_FIELD = re.compile(r"[A-Za-z_][A-Za-z_-]{0,39}")
_WORD = re.compile(rf"{PLACEHOLDER.pattern}|#?[A-Za-z0-9]+(?:[_@.+-][A-Za-z0-9]+)*")
_CAPITALISED = re.compile(r"\b[A-Z][a-z]{1,30}(?: [A-Z][a-z]{1,30})+\b")
_RUN = re.compile(r"[A-Za-z0-9]+")
_ODD_ESCAPE = re.compile(r"""\\[^\\'"nrtxuU]""")

# The shapes of the two words of a name.
NAME_SHAPES = ("Aa _", "_ Aa")

Value: TypeAlias = str | int


class Found(NamedTuple):
    """A value at a place.

    Attributes:
        item: Its position in each of the lists around it.
        beside: The object that it is a field of, if any.
    """

    value: Value
    item: tuple[int, ...] = ()
    beside: dict[Any, Any] | None = None


Places: TypeAlias = dict[str, list[Found]]


def in_result(text: str) -> Places:
    """Returns a result's values by path, such as `$.orders[*].id`. An error has none.

    `.*` stands for each entry of an object whose keys are ids, and `.*~` for those keys.
    """
    places: Places = {}
    if len(text) > MAX_TEXT or states_failure(text):
        return places
    waiting: deque[tuple[str, Any, tuple[int, ...], Any, int]] = deque([("$", _parsed(text), (), None, 0)])
    room = _MAX_NODES
    while waiting:
        path, node, item, parent, depth = waiting.popleft()
        if is_value(node):
            places.setdefault(path, []).append(Found(node, item, parent))
        # A list is read whole or not at all, so that a rule never sees only some of its items.
        elif isinstance(node, list | dict) and depth < _MAX_DEPTH and len(node) <= room:
            room -= len(node)
            for step, child, index, holder in _children(node):
                waiting.append((path + step, child, item + index, holder, depth + 1))
    return places


def in_message(text: str) -> Places:
    """Returns the words of a message that look like ids or like a person's name, by their shape."""
    places: Places = {}
    for index, word in enumerate(dict.fromkeys(_WORD.findall(text[:MAX_MESSAGE]))):
        is_id = "@" in word or word.isupper() or any(each.isdigit() for each in word)
        if PLACEHOLDER.fullmatch(word):  # only the model chooses which tool gets a secret
            is_id = not word.startswith("[secret")
        if is_id and _MIN_ID <= len(word) <= _MAX_VALUE:
            places.setdefault(shape_of(word), []).append(Found(word, (index,)))
    for index, name in enumerate(dict.fromkeys(_CAPITALISED.findall(text[:MAX_MESSAGE]))):
        for shape, word in zip(NAME_SHAPES, name.split()[-2:], strict=True):
            places.setdefault(shape, []).append(Found(word, (index,)))
    return places


def shape_of(word: str) -> str:
    """Describes a word without its characters: `ann_lee_12` is `a_a_9{2}`, and `#W123` is `#A{4}`."""

    def kind(run: re.Match[str]) -> str:
        text = run[0]
        return f"9{{{len(text)}}}" if text.isdigit() else f"A{{{len(text)}}}" if text.isupper() else "a"

    if PLACEHOLDER.fullmatch(word):
        return f"{word.partition('-')[0]}]"
    return "a@a" if "@" in word else _RUN.sub(kind, word)


def punctuation_of(values: Sequence[Value]) -> str:
    """Returns the distinct signs in these values. `?` stands for any that is not printable ASCII."""
    signs = {each for value in values for each in str(value) if not each.isalnum()}
    return "".join(sorted({each if " " <= each <= "~" else "?" for each in signs}))


def fields_in(path: str) -> list[str]:
    """Returns the keys that a path spells out."""
    return _FIELD.findall(path) if path.startswith("$") else []


def rows(places: Places, paths: Sequence[str]) -> Iterator[tuple[Found, ...]]:
    """Yields one value for each path, once for each item. Values in one list come from the same item."""
    columns = [places.get(path, []) for path in paths]
    if not all(columns):
        return
    if not columns:
        yield ()
        return
    by_item = [{each.item: each for each in column} for column in columns]
    for lead in max(columns, key=lambda column: (len(column), len(column[0].item))):
        row = [
            column[0]
            if len(column) == 1 and not _is_in_list(path)
            else index.get(lead.item[: len(column[0].item)])
            for path, column, index in zip(paths, columns, by_item, strict=True)
        ]
        if None not in row:
            yield tuple(filter(None, row))


def is_value(node: object) -> bool:
    """Returns whether this could be copied into an argument: a whole number, or one short line of text."""
    if isinstance(node, str):
        return 0 < len(node) <= _MAX_VALUE and node.isprintable()
    return type(node) is int and abs(node) < 2**63


def _is_in_list(path: str) -> bool:
    return "*" in path


def _children(node: list[Any] | dict[Any, Any]) -> Iterator[tuple[str, Any, tuple[int, ...], Any]]:
    """Yields each child's step of a path, the child, its position if it is an item, and its object."""
    if isinstance(node, list):
        yield from (("[*]", child, (index,), None) for index, child in enumerate(node))
        return
    first = next(iter(node.values()), None)
    is_table = len(node) > 1 and all(
        isinstance(child, dict) and isinstance(first, dict) and child.keys() == first.keys()
        for child in node.values()
    )
    for index, (key, child) in enumerate(node.items()):
        holds_key = isinstance(child, dict) and len(child) <= _MAX_NODES and key in child.values()
        if is_table or holds_key or not (isinstance(key, str) and _FIELD.fullmatch(key)):
            yield ".*~", key, (index,), child if isinstance(child, dict) else None
            yield ".*", child, (index,), None
        else:
            yield f".{key}", child, (), node


def _parsed(text: str) -> Any:
    """Reads JSON, or a Python literal as some frameworks print results. Other text is its own value."""
    text = text.strip()
    if not text.startswith(("{", "[", '"')):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        pass
    if len(text) > _MAX_PYTHON_TEXT:
        return None
    try:
        # An invalid escape would be reported as a warning.
        return None if _ODD_ESCAPE.search(text) else ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
