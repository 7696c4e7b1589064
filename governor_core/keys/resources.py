"""Resource paths, reduced to the form in which they are compared.

Each rule here may merge two resources or shorten one, which costs hits. None may split one.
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
MOMENT = re.compile(r"\d{4}-\d\d-\d\d[Tt _]\d\d:\d\d")
_WRAPPED_UUID = re.compile(rf"(?<=[:/])(?:urn:uuid:|\{{){UUID_TEXT.pattern}", UUID_TEXT.flags)


def parse(text: str) -> Resource:
    """`"File:./src//App.py"` becomes `("file", ..., "src", "app.py")`; `"order:*"` becomes `("order",)`."""
    kind, *rest = _SEPARATORS.split(text, maxsplit=1)
    if rest and fold(kind) == "file":
        file = rest[0].replace("\\", "/")
        is_named = file.strip() and "*" not in _SEPARATORS.split(file)[0]
        text = "file:" + (_absolute(file).replace("\\", "/") if is_named else file)
    text = _WRAPPED_UUID.sub("*", MOMENT.sub("*", text))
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
    """Whether a `file:` path is absolute, and its segments without our working directory; none for others."""
    kind, *rest = _SEPARATORS.split(text, maxsplit=1)
    if not rest or fold(kind) != "file":
        return False, ()
    file = posixpath.normpath(rest[0].replace("\\", "/"))
    segments = [fold(each) for each in _SEPARATORS.split(file) if each not in ("", ".", "..")]
    return bool(_ABSOLUTE.match(file)), tuple(segments[-_MAX_SEGMENTS:])


def _absolute(path: str) -> str:
    try:
        absolute = os.path.join(os.getcwd(), os.path.expanduser(path))
        # The system's own rule first, as a ":" in a file's name is no separator for its "..".
        return absolute if "*" in absolute else os.path.normpath(absolute)
    except (OSError, ValueError):  # the working directory is gone, or the path holds a NUL
        return "*"


def fold(segment: str) -> str:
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
