"""Normalises resource names such as `order:7` into paths that can be compared.

A rule here may merge two resources or shorten a path, which only costs hits. No rule may give one resource
two paths, because a write could then miss a read.
"""

import os
import posixpath
import re
import unicodedata
from decimal import Decimal
from typing import TypeAlias

Resource: TypeAlias = tuple[str, ...]
EVERYTHING: Resource = ()

_MAX_SEGMENTS = 32
_SEPARATORS = re.compile(r"[:/\\]" if os.sep == "\\" else r"[:/]")
_ABSOLUTE = re.compile(r"[/~]|[A-Za-z]:/")
# Frameworks coerce "07" and 7.0 to 7 after the governor has seen the arguments.
NUMBER = re.compile(r"[+-]?(?:\d{1,100}(?:\.\d{0,60})?|\.\d{1,60})(?:[eE][+-]?\d{1,2})?", re.ASCII)
UUID_TEXT = re.compile(r"[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}", re.ASCII | re.IGNORECASE)
# A date with a time of day, which has too many spellings to compare.
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[Tt _]\d\d:\d\d")
_WRAPPED_UUID = re.compile(rf"(?<=[:/])(?:urn:uuid:|\{{){UUID_TEXT.pattern}", UUID_TEXT.flags)


def parse(text: str) -> Resource:
    """Splits a resource into normalised segments, and cuts it at the first wildcard.

    `"File:./src//App.py"` becomes `("file", ..., "src", "app.py")`, and `"order:*"` becomes `("order",)`.
    """
    kind, *rest = _SEPARATORS.split(text, maxsplit=1)
    if rest and fold(kind) == "file":
        file = rest[0].replace("\\", "/")
        is_named = file.strip() and "*" not in _SEPARATORS.split(file)[0]
        text = "file:" + (_absolute(file).replace("\\", "/") if is_named else file)
    text = _WRAPPED_UUID.sub("*", TIMESTAMP.sub("*", text))
    segments = [fold(segment) for segment in _SEPARATORS.split(text)]
    path: list[str] = []
    for index, segment in enumerate(segments):
        if "*" in segment:
            # A later ".." could climb out of whatever is kept.
            return tuple(path[: 1 if ".." in segments[index:] else _MAX_SEGMENTS])
        if segment == "..":
            if len(path) <= 1:
                break
            path.pop()
        elif segment not in ("", "."):
            path.append(segment)
    return tuple(path[:_MAX_SEGMENTS])


def file_as_written(text: str) -> tuple[bool, Resource]:
    """Returns whether a `file:` path is absolute, and its segments without the working directory.

    Any other kind of resource has no segments.
    """
    kind, *rest = _SEPARATORS.split(text, maxsplit=1)
    if not rest or fold(kind) != "file":
        return False, ()
    file = posixpath.normpath(rest[0].replace("\\", "/"))
    segments = [fold(each) for each in _SEPARATORS.split(file) if each not in ("", ".", "..")]
    return bool(_ABSOLUTE.match(file)), tuple(segments[-_MAX_SEGMENTS:])


def _absolute(path: str) -> str:
    try:
        absolute = os.path.join(os.getcwd(), os.path.expanduser(path))
        # Resolve ".." by the system's rule first, since a ":" in a file name does not separate folders.
        return absolute if "*" in absolute else os.path.normpath(absolute)
    except (OSError, ValueError):  # the working directory is gone, or the path holds a NUL
        return "*"


def fold(segment: str) -> str:
    """Normalises one segment's case, Unicode form, and spelling of a number or a UUID."""
    segment = segment.strip().casefold()
    if not segment.isascii():
        return unicodedata.normalize("NFC", unicodedata.normalize("NFD", segment).casefold())
    if len(segment) == 36 and UUID_TEXT.fullmatch(segment):
        segment = segment.replace("-", "")
    if segment.isdigit():
        return segment.lstrip("0") or "0"
    if not NUMBER.fullmatch(segment):
        return segment
    whole, _, fraction = f"{Decimal(segment) or Decimal():f}".partition(".")
    return f"{whole}.{fraction.rstrip('0')}".removesuffix(".")
