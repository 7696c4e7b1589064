"""Opens a file as text, whether it is gzipped or not, in UTF-8 or in UTF-16 with a byte order mark."""

import codecs
import gzip
import io
from collections.abc import Callable
from typing import Any, TextIO

_GZIP = b"\x1f\x8b"
_BUFFER = 256 * 1024


class _Reading(io.RawIOBase):
    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def as_text(
    file: io.BufferedReader, advance: Callable[[int], object], cut_short: Callable[[], object]
) -> TextIO:
    """Bytes that are not UTF-8 come as lone surrogates, so that the reader can name their line."""

    def counted(size: int) -> bytes:
        data = file.read(size)
        advance(len(data))
        return data

    stream = io.BufferedReader(_Reading(counted), _BUFFER)
    if stream.peek(2).startswith(_GZIP):
        stream = io.BufferedReader(
            _Reading(_as_far_as_it_goes(gzip.GzipFile(fileobj=stream), cut_short)), _BUFFER
        )
    if stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return io.TextIOWrapper(stream, "utf-16", "ignore")
    return io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")


def _as_far_as_it_goes(zipped: gzip.GzipFile, cut_short: Callable[[], object]) -> Callable[[int], bytes]:
    is_over = False

    def read(size: int) -> bytes:
        nonlocal is_over
        try:
            return b"" if is_over else zipped.read1(size)
        except EOFError:
            is_over = True
            cut_short()
            return b""

    return read
