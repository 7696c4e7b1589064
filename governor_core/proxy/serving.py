"""Runs the proxy on standard input and output, until the client, the server or a signal ends it."""

import asyncio
import contextlib
import os
import signal
import socket
import sys
from collections.abc import Awaitable, Callable, Iterator, Sequence

from governor_core.api.governor import Governor
from governor_core.proxy import policy, process
from governor_core.proxy.pipes import Writer, read_lines
from governor_core.proxy.process import PATIENCE, Server, first_of
from governor_core.proxy.relay import Relay
from governor_core.proxy.wire import Unreadable

_LAST_CALLS = 5.0


def serve(command: Sequence[str], policy_file: str | None, user: str | None, max_mib: int) -> int:
    """Returns the exit code. Raises `OSError` if the server cannot start, dies, or breaks a limit."""
    with policy.governor_from(policy_file) as governor, _own_stdout() as stdout:
        return process.run(_serve(governor, user, command, stdout, max_mib))


@contextlib.contextmanager
def _own_stdout() -> Iterator[int]:
    """Keeps standard output for the protocol. Whatever else is printed goes to standard error."""
    sys.stdout.flush()
    stdout, was_blocking = os.dup(1), os.get_blocking(1)
    os.dup2(2, 1)
    try:
        yield stdout
    finally:
        sys.stdout.flush()
        os.set_blocking(stdout, was_blocking)
        os.dup2(stdout, 1)
        os.close(stdout)


async def _serve(
    governor: Governor, user: str | None, command: Sequence[str], stdout: int, max_mib: int
) -> int:
    loop = asyncio.get_running_loop()
    signalled: asyncio.Future[int] = loop.create_future()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(
            number, lambda got: None if signalled.done() else signalled.set_result(got), number
        )
    server = Server(command)
    try:
        to_client = Writer(stdout)
        relay = Relay(
            governor, user or f"{os.getuid()}@{socket.gethostname()}", command, server.input, to_client
        )
        requests = asyncio.create_task(_pump("client", 0, max_mib, relay.from_client))
        responses = asyncio.create_task(_pump("server", server.output, max_mib, relay.from_server))
        server_ends = (responses, server.exited, signalled)
        await first_of(requests, to_client.broken.wait(), server.input.broken.wait(), *server_ends)
        has_client_left = to_client.broken.is_set() or (requests.done() and requests.result() is None)
        if has_client_left:  # it may still read the answers to what it has sent
            await first_of(relay.finish_calls(), *server_ends, timeout=_LAST_CALLS)
            await first_of(server.input.drain(), *server_ends, timeout=PATIENCE)
            server.close_input()
        if not _problem(requests, responses):
            await first_of(server.exited, signalled, timeout=PATIENCE)
            await first_of(responses, signalled, timeout=0.5)  # a child of the server may keep the pipe open
        problem = _problem(requests, responses)
        has_failed = server.exited.done() and server.exited.result() != 0
        if not problem and not signalled.done() and (has_failed or not has_client_left):
            problem = server.ending
        requests.cancel()
        responses.cancel()
        await asyncio.wait([requests, responses])
        await relay.close(problem or "the proxy is shutting down")
    finally:
        await server.stop()
    await first_of(to_client.drain(), timeout=PATIENCE)
    to_client.stop()
    server.close()
    if problem:
        raise OSError(problem)
    return 128 + signalled.result() if signalled.done() else 0


async def _pump(peer: str, fd: int, max_mib: int, take: Callable[[bytes], Awaitable[None]]) -> str | None:
    """Returns None at the end of the input, or else what went wrong."""
    try:
        await read_lines(fd, max_mib, take)
    except Unreadable as what:
        return f"the {peer} sent {what}"
    return None


def _problem(*pumps: "asyncio.Task[str | None]") -> str | None:
    return next((problem for each in pumps if each.done() and (problem := each.result())), None)
