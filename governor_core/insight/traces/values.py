"""Streams the JSON values of a text: its lines, the items of its arrays, or values that span lines."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TextIO

import orjson

from governor_core.insight.traces.call import Malformed
from governor_core.telemetry.recording.lines import MARKER

MAX_CHARACTERS = 16 * 1024 * 1024
BOUNDARY: Any = object()  # given where an array begins or ends

_PIECE = 1024 * 1024
_MAX_ARRAYS = 8
_OURS = f'{{"{MARKER}":'
_NOT_SPACE = re.compile(r"[^ \t\n\r\ufeff]")
_UNDECODED = re.compile("[\udc80-\udcff]")
# All that can be left of a literal, a number or an escape that was cut off.
_UNFINISHED = re.compile(
    r"""(?:[-+.\deE]{0,40}|t(?:ru?)?|f(?:a(?:ls?)?)?|n(?:ul?)?|\\?u[\da-fA-F\\u]{0,10})\s*"""
)
# orjson would round an integer beyond 64 bits, and so make two ids one.
_DIGITS = bytes.maketrans(b"123456789", b"000000000")
_LONG_NUMBER = re.compile(rb"[:,\[] ?-?0{19}")
_decode = json.JSONDecoder().raw_decode


class Values:
    """Iterating raises `Malformed`. `line` is where the latest value, or the fault, begins."""

    def __init__(self, text: TextIO, warn: Callable[[str], object]) -> None:
        self._text = text
        self._warn = warn
        self._held, self._at = "", 0  # text that was read, and how much of it is done with
        self._next_line = self.line = 1
        self._is_ours = False

    def __iter__(self) -> Iterator[Any]:
        while line := self._take_line():
            self.line = self._next_line
            if line[0] == "{" and (value := _whole(line)) is not None:
                self._next_line += line[-1] == "\n"
                self._is_ours = line.startswith(_OURS)
                yield value
            elif line[-1] == "\n" and self._is_torn(line):
                self._next_line += 1
                yield from self._after_crash(line)
            else:
                self._at -= len(line)
                if self._peek(self._at + len(line)):
                    yield from self._spanning()

    def _take_line(self) -> str:
        if self._at >= len(self._held):
            self._held, self._at = self._text.readline(_PIECE), 0
        start = self._at
        self._at = self._held.find("\n", start) + 1 or len(self._held)
        return self._held[start : self._at]

    def _is_torn(self, line: str) -> bool:
        if line.startswith(_OURS):
            return not _is_json(line)
        stump, ours, _ = line.rstrip().partition(_OURS)
        # A lone brace begins an indented object, unless this is a recording.
        return bool(stump) and _OURS.startswith(stump) and bool(ours or stump[1:] or self._is_ours)

    def _after_crash(self, line: str) -> Iterator[Any]:
        """Another process may have appended to the line that a dying one left unfinished."""
        self._warn(f"line {self.line} was cut short, and is left out")
        if (start := line.rfind(_OURS)) and (value := _whole(line[start:])) is not None:
            yield value

    def _spanning(self) -> Iterator[Any]:
        try:
            yield from self._value(0)
        except EOFError:
            self._warn(f"the file ends within line {self._next_line}, so what begins there is left out")
            self._held, self._at = "", 0

    def _value(self, depth: int) -> Iterator[Any]:
        first = self._peek()
        self.line = self._next_line
        if first == "{":
            yield self._object()
        elif first == "[" and depth < _MAX_ARRAYS:
            yield BOUNDARY
            self._at += 1
            while self._peek() != "]":
                yield from self._value(depth + 1)
                if self._peek() == ",":
                    self._at += 1
                elif self._peek() != "]":
                    self.line = self._next_line
                    raise Malformed("it is not valid JSON: a comma is missing from an array")
            self._at += 1
            yield BOUNDARY
        else:
            raise Malformed(
                f"a JSON object should begin here; found {self._held[self._at : self._at + 20]!a}"
            )

    def _peek(self, until: int | None = None) -> str:
        """The next character that is no space. There is none past `until`; else the end raises `EOFError`."""
        while not (found := _NOT_SPACE.search(self._held, self._at, until or len(self._held))):
            self._move_to(until or len(self._held))
            if until:
                return ""
            if not self._read_more():
                raise EOFError
        self._move_to(found.start())
        return found[0]

    def _object(self) -> Any:
        while True:
            try:
                value, end = _decode(self._held, self._at)
                break
            except json.JSONDecodeError as error:
                self._go_on_after(error)
            except (RecursionError, ValueError):
                raise Malformed("it is nested too deep, or holds too long a number") from None
        if end - self._at > MAX_CHARACTERS:
            raise _too_long()
        if not self._held.isascii() and (found := _UNDECODED.search(self._held, self._at, end)):
            self.line += self._held.count("\n", self._at, found.start())
            raise Malformed("it is not UTF-8; save the file as UTF-8")
        self._move_to(end)
        return value

    def _go_on_after(self, error: json.JSONDecodeError) -> None:
        if not error.msg.startswith("Unterminated") and not _UNFINISHED.fullmatch(self._held, error.pos):
            later = self.line + self._held.count("\n", self._at, error.pos)
            where = "" if later == self.line else f" on line {later}"
            raise Malformed(f"it is not valid JSON: {error.msg.removesuffix(' at')}{where}")
        if len(self._held) - self._at > MAX_CHARACTERS:
            raise _too_long()
        if not self._read_more():
            raise EOFError

    def _read_more(self) -> bool:
        rest = self._held[self._at :]
        # To the end of a line, so that `_take_line` finds whole ones.
        more = self._text.read(max(len(rest), 4096)) + self._text.readline(_PIECE)
        self._held, self._at = rest + more, 0
        return bool(more)

    def _move_to(self, index: int) -> None:
        self._next_line += self._held.count("\n", self._at, index)
        self._at = index


def _whole(line: str) -> Any:
    """The quick way, for a line that is one ordinary object. Otherwise None."""
    try:
        data = line.encode()
        digits = data.translate(_DIGITS)
        return None if b"0" * 19 in digits and _LONG_NUMBER.search(digits) else orjson.loads(data)
    except ValueError:
        return None


def _is_json(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


def _too_long() -> Malformed:
    return Malformed(
        f"it is longer than {MAX_CHARACTERS >> 20} MiB, the most for one line or item of an array"
    )
