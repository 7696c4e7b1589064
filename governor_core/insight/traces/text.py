"""Opens a trace file as text, and decompresses it if it is gzipped."""

import gzip
import io
import json
from collections.abc import Callable
from typing import Any, BinaryIO, TextIO

_GZIP = b"\x1f\x8b"
_BUFFER = 256 * 1024


class _FunctionStream(io.RawIOBase):
    """A raw stream that gets its bytes from a function."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def as_text(
    file: io.BufferedReader, on_progress: Callable[[int], object], on_truncated: Callable[[], object]
) -> TextIO:
    """Decodes a file. Bytes that are not UTF-8 become lone surrogates, so that an error can name the line."""

    def read(size: int) -> bytes:
        data = file.read(size)
        on_progress(len(data))
        return data

    stream = io.BufferedReader(_FunctionStream(read), _BUFFER)
    if stream.peek(2).startswith(_GZIP):
        stream = io.BufferedReader(_FunctionStream(_gzip_reader(stream, on_truncated)), _BUFFER)
    encoding = json.detect_encoding(stream.peek(4)[:4])
    # "surrogateescape" works only for UTF-8, and a UTF-16 file may be cut within a character.
    return io.TextIOWrapper(stream, encoding, "surrogateescape" if "utf-8" in encoding else "ignore")


def _gzip_reader(stream: BinaryIO, on_truncated: Callable[[], object]) -> Callable[[int], bytes]:
    """Returns a read function that treats a truncated gzip file as ending early, not as an error."""
    zipped, has_ended = gzip.GzipFile(fileobj=stream), False

    def read(size: int) -> bytes:
        nonlocal has_ended
        try:
            return b"" if has_ended else zipped.read1(size)
        except EOFError:
            has_ended = True
            on_truncated()
            return b""

    return read
