"""Finds the placeholder sentences that the context budget shows a model in place of real content."""

import dataclasses
import re
from collections.abc import Iterator
from types import MappingProxyType
from typing import NamedTuple

from governor_core.policy.tool import PAGER

_PREFIX = "[toolgovernor] "
_LOCATION = (
    r"(?:the user's message \d+|tool result \d+(?:, that of .{1,1000}?\)| \((?:same call|from .{1,120}?)\))?)"
)
_RANGE = r"Characters [\d,]+ to [\d,]+ of [\d,]+"
_SIZE = r"\d+ x \d+ px"


class Kind(NamedTuple):
    """One kind of placeholder, with advice for a model that copied it into a write.

    `pattern` matches the whole sentence after the prefix, so text that only resembles it does not match.
    """

    name: str
    pattern: str
    advice: str


_KINDS = (
    Kind(
        "a pointer to an earlier text",
        rf"This is the same text as {_LOCATION}, above\.",
        "Call again with the full text, copied from the earlier message that the pointer names.",
    ),
    Kind(
        "a pointer to earlier lines",
        rf"The lines here are the same as lines \d+ to \d+ of {_LOCATION}, above\.",
        "Call again with those lines written out, copied from the earlier message that the pointer names.",
    ),
    Kind(
        "the marker of a cut result",
        rf"{_RANGE} were cut here\.",
        f"Change only the part that you need to, or first read what was cut, with {PAGER} if you have it "
        "or by asking for less at a time, and call again with the full text.",
    ),
    Kind(
        "the heading of a page of a cut result",
        rf"{_RANGE}\. (?:To read on, use start=\d+|That is the end)\.",
        "Call again with the full text, and without the headings of its pages.",
    ),
    Kind(
        "a pointer to an earlier image",
        rf"This image is already in context: it is image \d+ of {_LOCATION}, above\.",
        "Call again with the image's path or address, or with your own words about it.",
    ),
    Kind(
        "the note on a scaled image",
        rf"(?:Image \w{{16}} is {_SIZE}, and|The region \[[\d, ]+\] of an image of {_SIZE}) "
        rf"is shown at \d+% scale \({_SIZE}\)\.",
        "Call again without the note: give the image's path or address, or your own words about it.",
    ),
)
_SENTENCE = re.compile(
    re.escape(_PREFIX) + "(?:" + "|".join(f"({kind.pattern})" for kind in _KINDS) + ")", re.DOTALL
)


def find(value: object) -> dict[str, Kind]:
    """Returns each placeholder found at any depth of `value`, with its kind."""
    return {
        match[0]: _KINDS[(match.lastindex or 1) - 1]
        for text in _texts(value)
        for match in _SENTENCE.finditer(text)
    }


def _texts(root: object) -> Iterator[str]:
    """Yields each string nested in a value, and any bytes that contain the prefix, decoded."""
    stack, seen = [root], set()
    while stack:
        value = stack.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, bytes | bytearray):
            if _PREFIX.encode() in value:
                yield value.decode(errors="replace")
        elif id(value) not in seen and (members := _members(value)):
            seen.add(id(value))
            stack += members


def _members(value: object) -> list[object]:
    """Returns the items of a container, dataclass or pydantic model, or an empty list for other values."""
    if isinstance(value, dict | MappingProxyType):
        return [*value, *value.values()]
    if isinstance(value, list | tuple | set | frozenset):
        return list(value)
    if dataclasses.is_dataclass(value):
        return [getattr(value, field.name, None) for field in dataclasses.fields(value)]
    if hasattr(type(value), "__pydantic_fields__"):
        return [*vars(value).values(), getattr(value, "__pydantic_extra__", None)]
    return []
