"""Starts a server, and makes sure that neither it nor its children outlive this process."""

import asyncio
import contextlib
import os
import selectors
import signal
import subprocess
import sys
from collections.abc import Awaitable, Coroutine, Sequence
from typing import Any, TypeVar

from governor_core.proxy.pipes import Writer

T = TypeVar("T")

PATIENCE = 2.0

# It leads the server's process group, and ends the group when its input closes. So the group ends even if
# this process is killed, and the group's id cannot pass to another while we may still signal it.
_WATCHDOG = f"""
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.read(0, 1)
os.killpg(0, signal.SIGTERM)
time.sleep({PATIENCE})
os.killpg(0, signal.SIGKILL)
"""


class Server:
    """A running server. It has this process's environment, folder and standard error.

    Attributes:
        output: The descriptor of its standard output.
        exited: Gives its exit code.
    """

    def __init__(self, command: Sequence[str]) -> None:
        """Raises `OSError` if the command cannot be started."""
        self._watchdog = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _WATCHDOG],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        try:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=self._watchdog.pid
            )
        except BaseException:
            self._kill_group()
            raise
        assert self._process.stdin is not None and self._process.stdout is not None
        self._stdin, self._stdout = self._process.stdin, self._process.stdout
        self.input, self.output = Writer(self._stdin.fileno()), self._stdout.fileno()
        self.exited = asyncio.get_running_loop().run_in_executor(None, self._process.wait)

    @property
    def ending(self) -> str:
        """Says how it has ended."""
        code = self._process.returncode
        if code is None:
            return "the server closed its standard input or output"
        return (
            f"the server was ended by signal {-code}" if code < 0 else f"the server exited with code {code}"
        )

    def close_input(self) -> None:
        """Asks it to exit, in the way that the protocol has."""
        if not self._stdin.closed:
            self.input.stop()
            self._stdin.close()

    async def stop(self) -> None:
        """Ends it and all that it started, first with SIGTERM."""
        try:
            self.close_input()
            self._signal_group(signal.SIGTERM)
            await asyncio.wait([self.exited], timeout=PATIENCE)
        finally:
            self._kill_group()
            self._process.kill()  # it may have left the group
        await self.exited

    def close(self) -> None:
        self._stdout.close()

    def _kill_group(self) -> None:
        self._signal_group(signal.SIGKILL)
        self._watchdog.communicate()

    def _signal_group(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):  # nothing in it is alive
            os.killpg(self._watchdog.pid, number)


def run(main: Coroutine[Any, Any, T]) -> T:
    """Runs an event loop on `select`, which unlike `epoll` can also wait for a file or /dev/null."""
    if sys.platform == "win32":
        main.close()
        raise OSError("starting an MCP server needs Linux or macOS; on Windows, use WSL")
    with asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(selectors.SelectSelector())) as runner:
        return runner.run(main)


async def first_of(*awaited: Awaitable[Any], timeout: float | None = None) -> None:
    """Waits until one is done. It cancels the coroutines among the rest, and leaves the tasks running."""
    futures = [asyncio.ensure_future(each) for each in awaited]
    try:
        await asyncio.wait(futures, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for future, given in zip(futures, awaited, strict=True):
            if future is not given:
                future.cancel()
