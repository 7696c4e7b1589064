"""Reads the JSON objects of a trace one at a time, from JSON Lines, arrays or indented JSON.

A line that holds one object is parsed by orjson. Everything else is parsed by the standard library's
`raw_decode`, so that arrays are streamed with line numbers and with no further dependency.
"""

import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, TextIO

import orjson

from governor_core.insight.traces.call import Malformed
from governor_core.telemetry.recording.lines import MARKER

MAX_CHARACTERS = 16 * 1024 * 1024
BOUNDARY: Any = object()  # yielded where an array begins or ends

_CHUNK = 1024 * 1024
_MAX_ARRAY_DEPTH = 8
_MAX_EMPTY = 100_000
_RECORDING_PREFIX = f'{{"{MARKER}":'
_SPACE = re.compile(r"[ \t\n\r\ufeff]*")
_UNDECODED = re.compile("[\udc80-\udcff]")
# Matches what can be left of a literal, a number or an escape that was cut off.
_UNFINISHED = re.compile(
    r"""(?:[-+.\deE]{0,40}|t(?:ru?)?|f(?:a(?:ls?)?)?|n(?:ul?)?|\\?u[\da-fA-F\\u]{0,10})\s*"""
)
# orjson would round an integer beyond 64 bits, which could make two ids equal.
_DIGITS = bytes.maketrans(b"123456789", b"000000000")
_LONG_NUMBER = re.compile(rb"[:,\[]\s*-?0{19}")
_decode = json.JSONDecoder().raw_decode


class Values:
    """Iterates over the JSON objects of a text, and raises `Malformed` for anything else.

    Attributes:
        line: The line on which the latest object, or the error, begins.
    """

    def __init__(self, text: TextIO, warn: Callable[[str], object]) -> None:
        self._text = text
        self._warn = warn
        self._buffer, self._position = "", 0
        self._current_line = self.line = 1
        self._in_recording = False
        self._empty_left = _MAX_EMPTY

    def __iter__(self) -> Iterator[Any]:
        previous_lines: deque[int] = deque(maxlen=2)
        while self._skip_space():
            self.line = self._current_line
            # A recording's lines are never indented, so indented text is not an unfinished event.
            is_indented = self._position > 0 and self._buffer[self._position - 1] in " \t\ufeff"
            line = ""
            # Trying the rest of a line again after each of many values on it would take quadratic time.
            if not is_indented and previous_lines.count(self.line) < 2:
                previous_lines.append(self.line)
                line = self._rest_of_line()
            if line.startswith("{") and (value := _parse_line(line)) is not None:
                self._move_to(self._position + len(line))
                self._in_recording = line.startswith(_RECORDING_PREFIX)
                yield value
            elif line.endswith("\n") and self._is_truncated_event(line):
                self._move_to(self._position + len(line))
                yield from self._skip_truncated_event(line)
            else:
                try:
                    yield from self._stream_value(0)
                except EOFError:
                    self._warn(
                        f"the file ends within line {self._current_line}, so what begins there is left out"
                    )
                    return

    def _rest_of_line(self) -> str:
        end = self._buffer.find("\n", self._position) + 1 or len(self._buffer)
        return self._buffer[self._position : end]

    def _is_truncated_event(self, line: str) -> bool:
        """Returns whether this is a line of a recording that its writer did not finish."""
        if line.startswith(_RECORDING_PREFIX):
            return not _is_json(line)
        start, next_event, _ = line.rstrip().partition(_RECORDING_PREFIX)
        # A lone brace begins an indented object, unless this is a recording.
        return _RECORDING_PREFIX.startswith(start) and bool(next_event or start[1:] or self._in_recording)

    def _skip_truncated_event(self, line: str) -> Iterator[Any]:
        """Warns of an unfinished line, and yields the event that another process appended to it, if any."""
        self._count_empty()
        self._warn(f"line {self.line} was cut short, and is left out")
        if (start := line.rfind(_RECORDING_PREFIX)) > 0 and (value := _parse_line(line[start:])) is not None:
            yield value

    def _stream_value(self, depth: int) -> Iterator[Any]:
        """Yields the next object, or every object in the next array. Raises `EOFError` if it is cut short."""
        first = self._peek()
        self.line = self._current_line
        if first == "{":
            yield self._decode_object()
        elif first == "[" and depth < _MAX_ARRAY_DEPTH:
            yield BOUNDARY
            self._position += 1
            if self._peek() == "]":
                self._count_empty()
            while self._peek() != "]":
                yield from self._stream_value(depth + 1)
                if self._peek() == ",":
                    self._position += 1
                elif self._peek() != "]":
                    self.line = self._current_line
                    raise Malformed("it is not valid JSON: a comma is missing from an array")
            self._position += 1
            yield BOUNDARY
        else:
            found = self._buffer[self._position : self._position + 20]
            raise Malformed(f"a JSON object should begin here; found {found!a}")

    def _count_empty(self) -> None:
        """Limits the items that hold nothing, as millions fit in a small file and each takes time."""
        self._empty_left -= 1
        if self._empty_left < 0:
            raise Malformed(f"the file has more than {_MAX_EMPTY:,} empty arrays or unfinished lines")

    def _decode_object(self) -> Any:
        while True:
            try:
                value, end = _decode(self._buffer, self._position)
                break
            except json.JSONDecodeError as error:
                self._read_more_or_raise(error)
            except (RecursionError, ValueError):
                raise Malformed("it is nested too deep, or holds too long a number") from None
        _check_length(end - self._position)
        if not self._buffer.isascii() and (found := _UNDECODED.search(self._buffer, self._position, end)):
            self.line += self._buffer.count("\n", self._position, found.start())
            raise Malformed("it is not UTF-8; save the file as UTF-8")
        self._move_to(end)
        return value

    def _read_more_or_raise(self, error: json.JSONDecodeError) -> None:
        """Extends the buffer if decoding failed only because the buffer ended."""
        if not error.msg.startswith("Unterminated") and not _UNFINISHED.fullmatch(self._buffer, error.pos):
            later = self.line + self._buffer.count("\n", self._position, error.pos)
            where = "" if later == self.line else f" on line {later}"
            raise Malformed(f"it is not valid JSON: {error.msg.removesuffix(' at')}{where}")
        _check_length(len(self._buffer) - self._position)
        if not self._read_more():
            raise EOFError

    def _peek(self) -> str:
        """Returns the next character that is not white space, or raises `EOFError`."""
        if not self._skip_space():
            raise EOFError
        return self._buffer[self._position]

    def _skip_space(self) -> bool:
        """Moves past white space, any number of lines at once. Returns False at the end of the text."""
        while True:
            if (space := _SPACE.match(self._buffer, self._position)) and space.end() > self._position:
                self._move_to(space.end())
            if self._position < len(self._buffer):
                return True
            if not self._read_more():
                return False

    def _read_more(self) -> bool:
        rest = self._buffer[self._position :]
        # Doubling keeps a long value linear. The buffer ends with a whole line, unless that is very long.
        more = self._text.read(max(len(rest), _CHUNK // 16, 1)) + self._text.readline(_CHUNK)
        self._buffer, self._position = rest + more, 0
        return bool(more)

    def _move_to(self, index: int) -> None:
        self._current_line += self._buffer.count("\n", self._position, index)
        self._position = index


def _parse_line(line: str) -> Any:
    """Parses a line that holds one object, or returns None if orjson cannot parse it exactly."""
    if len(line) > MAX_CHARACTERS:
        return None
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


def _check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise Malformed(
            f"it is longer than {MAX_CHARACTERS >> 20} MiB, the limit for one line or item of an array"
        )
