"""Runs scripts on the one server that has a namespace's keys, with no retries.

It keeps redis-py connections itself, because each must know which run of the server it speaks to: that
is how a restart from an old snapshot is noticed.
"""

import time
from dataclasses import dataclass
from typing import Any

from redis.exceptions import (
    ConnectionError,
    MovedError,
    NoScriptError,
    RedisError,
    ResponseError,
    TimeoutError,
)

from governor_core._util import forks
from governor_core.errors import StoreError
from governor_core.stores.redis.address import Address, Node
from governor_core.stores.redis.scripts import Script

_MAX_IDLE = 32
_CHECK_AFTER_IDLE = 0.05


class NewerFormat(StoreError):
    """The keys were written by a later version."""


@dataclass(slots=True)
class _Line:
    connection: Any
    run_id: bytes = b""
    used_at: float = 0.0

    def send(self, *command: bytes) -> Any:
        # Packed here, as redis-py's own packing takes longer than the server does to answer.
        packed = b"*%d\r\n" % len(command)
        for each in command:
            packed += b"$%d\r\n%b\r\n" % (len(each), each)
        self.connection.send_packed_command((packed,), False)
        return self.connection.read_response()


class Link:
    def __init__(self, address: Address, timeout: float) -> None:
        self.address = address
        self.eviction_policy: str | None = None
        self._timeout = timeout
        # The first is the one in use. None stands for the address itself.
        self._nodes: list[Node | None] = [*address.seeds] or [None]
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._idle: list[_Line] = []

    def run(self, script: Script, keys: tuple[bytes, ...], *arguments: bytes) -> Any:
        node = self._nodes[0]
        try:
            try:
                return self._run_on_a_line(script, keys, arguments)
            except MovedError as moved:  # the script did not run, so this is no retry
                self._move_to(self._reachable(moved.host, moved.port))
                return self._run_on_a_line(script, keys, arguments)
        except (RedisError, OSError) as error:
            # The other lines may be to a server that is gone, or that is no longer the primary.
            self.close()
            if isinstance(error, ConnectionError | TimeoutError) and self._nodes[0] == node:
                self._nodes = [*self._nodes[1:], node]
            raise self._failure(error) from None

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for line in idle:
            line.connection.disconnect()

    def _run_on_a_line(self, script: Script, keys: tuple[bytes, ...], arguments: tuple[bytes, ...]) -> Any:
        line = self._take()
        try:
            rest = (b"%d" % len(keys), *keys, line.run_id, *arguments)
            try:
                reply = line.send(b"EVALSHA", script.sha, *rest)
            except NoScriptError:
                reply = line.send(b"EVAL", script.source, *rest)
        except BaseException:
            line.connection.disconnect()
            raise
        line.used_at = time.monotonic()
        if len(self._idle) < _MAX_IDLE:
            self._idle.append(line)
        else:
            line.connection.disconnect()
        return reply

    def _take(self) -> _Line:
        while True:
            try:
                line = self._idle.pop()
            except IndexError:
                return self._connect()
            if time.monotonic() - line.used_at < _CHECK_AFTER_IDLE or _is_quiet(line.connection):
                return line
            line.connection.disconnect()

    def _connect(self) -> _Line:
        line = _Line(self.address.connection(self._nodes[0], self._timeout))
        try:
            line.connection.connect()
            info = _info(line)
            line.run_id = info.get("run_id", "").encode()
            self.eviction_policy = info.get("maxmemory_policy")
            if info.get("cluster_enabled") == "1":
                self._learn_nodes(line)
        except BaseException:
            line.connection.disconnect()
            raise
        return line

    def _learn_nodes(self, line: _Line) -> None:
        """So that there is another node to ask when ours fails over."""
        for _, _, *servers in line.send(b"CLUSTER", b"SLOTS"):
            for host, port, *_ in servers:
                node = self._reachable((host or b"").decode(), port)
                if node not in self._nodes:
                    self._nodes = [*self._nodes, node]

    def _reachable(self, host: str, port: int) -> Node:
        in_use = self._nodes[0]
        node = (host or (in_use[0] if in_use else self.address.settings.get("host", "localhost")), port)
        return self.address.remap(node) if self.address.remap else node

    def _move_to(self, node: Node) -> None:
        self._nodes = [node, *(other for other in self._nodes if other != node)]
        self.close()

    def _failure(self, error: Exception) -> StoreError:
        text = str(error)
        if "NEWERFORMAT" in text:
            return NewerFormat(
                f"this namespace on {self.address!r} is in a newer store format; upgrade toolgovernor"
            )
        # A server that does not know a command quotes its arguments, which for AUTH are the password.
        text = text.partition("with args beginning")[0]
        if password := self.address.settings.get("password"):
            text = text.replace(
                password if isinstance(password, str) else password.decode(errors="replace"), "***"
            )
        return StoreError(f"Redis at {self.address!r}: {type(error).__name__}: {text[:200]}")


def _info(line: _Line) -> dict[str, str]:
    try:
        text: str = line.send(b"INFO").decode(errors="replace")
    except ResponseError:  # forbidden to this user, or unknown to a proxy
        return {}
    return {name: value for name, _, value in (row.partition(":") for row in text.splitlines())}


def _is_quiet(connection: Any) -> bool:
    """False if the server has closed it, as it does to idle clients and when it restarts."""
    try:
        return not connection.can_read(0)
    except (RedisError, OSError):
        return False
