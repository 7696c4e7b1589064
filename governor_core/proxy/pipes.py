"""Reads and writes lines on file descriptors, without blocking the event loop."""

import asyncio
import contextlib
import os
from collections.abc import Awaitable, Callable

from governor_core.proxy.wire import Unreadable

_CHUNK = 64 * 1024


async def read_lines(fd: int, max_mib: int, take: Callable[[bytes], Awaitable[None]]) -> None:
    """Passes on each line that is not blank, without its newline. Raises `Unreadable` past the limit."""
    unfinished, limit, chunk = bytearray(), max_mib << 20, None
    with contextlib.closing(_Reader(fd)) as reader:
        while chunk != b"":
            chunk = await reader.read()
            *ends, rest = (chunk or b"\n").split(b"\n")
            if len(unfinished) + len(ends[0] if ends else rest) > limit:
                raise Unreadable(f"a line over the limit of {max_mib} MiB")
            for end in ends:
                line = bytes(unfinished + end) if unfinished else end
                unfinished.clear()
                if line and not line.isspace():
                    await take(line)
            unfinished += rest


class _Reader:
    """Reads from a pipe, a socket or a file. asyncio's own transport refuses a file."""

    def __init__(self, fd: int) -> None:
        self._fd, self._loop, self._is_watching = fd, asyncio.get_running_loop(), False

    def read(self) -> Awaitable[bytes]:
        self._chunk: asyncio.Future[bytes] = self._loop.create_future()
        if not self._is_watching:
            self._is_watching = True
            self._loop.add_reader(self._fd, self._on_ready)
        return self._chunk

    def close(self) -> None:
        self._is_watching = False
        self._loop.remove_reader(self._fd)

    def _on_ready(self) -> None:
        if self._chunk.done():  # nobody is waiting
            self.close()
            return
        try:
            self._chunk.set_result(os.read(self._fd, _CHUNK))
        except BlockingIOError:
            pass
        except OSError:  # as when a socket is reset
            self._chunk.set_result(b"")


class Writer:
    """Sends lines in order, and keeps what the reader is not ready for.

    Attributes:
        broken: Is set once the reader has gone. Later lines are dropped.
    """

    def __init__(self, fd: int) -> None:
        self.broken = asyncio.Event()
        self._fd = fd
        self._loop = asyncio.get_running_loop()
        self._backlog = bytearray()
        self._empty = asyncio.Event()
        self._empty.set()
        os.set_blocking(fd, False)

    def send(self, line: bytes) -> None:
        if not self.broken.is_set():
            self._backlog += line
            self._backlog += b"\n"
            if self._empty.is_set():
                self._write()

    async def drain(self) -> None:
        await self._empty.wait()

    def stop(self) -> None:
        """Drops the backlog and all later lines, so that the descriptor can be closed."""
        self.broken.set()
        self._backlog.clear()
        self._loop.remove_writer(self._fd)
        self._empty.set()

    def _write(self) -> None:
        try:
            del self._backlog[: os.write(self._fd, self._backlog)]
        except BlockingIOError:
            pass
        except OSError:
            self.stop()
        if self._backlog and self._empty.is_set():
            self._empty.clear()
            self._loop.add_writer(self._fd, self._write)
        elif not self._backlog and not self._empty.is_set():
            self._empty.set()
            self._loop.remove_writer(self._fd)
