"""Runs the store's script on the one server that has a namespace's keys, pipelined and with no retries.

It pools redis-py connections itself, because each must know the run id of the server that it reaches:
that is how a restart from an old snapshot is noticed.
"""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from redis.exceptions import (
    ConnectionError,
    MovedError,
    NoScriptError,
    ReadOnlyError,
    RedisError,
    ResponseError,
    TimeoutError,
)

from governor_core._util import forks
from governor_core.errors import StoreError
from governor_core.stores.redis.address import Address, Node
from governor_core.telemetry.events import logger

# One run of the script: its keys, and its arguments after the run id.
ScriptCall: TypeAlias = tuple[Sequence[bytes], Sequence[bytes]]

_SOURCE = Path(__file__).with_name("store.lua").read_bytes()
_SHA = hashlib.sha1(_SOURCE, usedforsecurity=False).hexdigest().encode()
_MAX_IDLE = 32
_CHECK_AFTER_IDLE = 0.05
# The timeout applies to each piece that is sent, so a long pipeline fails only if it stops moving.
_COMMANDS_IN_A_PIECE = 64


class NewerFormat(StoreError):
    """The keys were written by a later version."""


@dataclass(slots=True)
class _Connection:
    raw: Any
    run_id: bytes = b""
    used_at: float = 0.0

    def send(self, commands: Sequence[Sequence[bytes]]) -> list[Any]:
        """Makes one round trip. A command that the server refused has its error as its reply."""
        packed = [_packed(command) for command in commands]
        if len(packed) > 1:
            starts = range(0, len(packed), _COMMANDS_IN_A_PIECE)
            packed = [b"".join(packed[start : start + _COMMANDS_IN_A_PIECE]) for start in starts]
        self.raw.send_packed_command(packed, False)
        replies = []
        for _ in commands:
            try:
                replies.append(self.raw.read_response())
            except ResponseError as error:
                replies.append(error.with_traceback(None))
        return replies

    def run(self, calls: Sequence[ScriptCall]) -> list[Any]:
        return self.send(
            [(b"EVALSHA", _SHA, b"%d" % len(keys), *keys, self.run_id, *rest) for keys, rest in calls]
        )

    def is_open(self) -> bool:
        """False if the server has closed it, as it does to idle clients and when it restarts."""
        try:
            return not self.raw.can_read(0)
        except (RedisError, OSError):
            return False


class Connections:
    """A pool of connections to a namespace's primary.

    Attributes:
        refused_info: The warning for users, once the server has refused to give its run id.
    """

    def __init__(self, address: Address, timeout: float) -> None:
        self.address = address
        self.eviction_policy: str | None = None
        self.refused_info: str | None = None
        self._timeout = timeout
        # The first is the one in use. None stands for the address itself.
        self._nodes: list[Node | None] = [*address.seeds] or [None]
        self._may_have_restarted = False
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._idle: list[_Connection] = []

    def run(self, calls: Sequence[ScriptCall]) -> list[Any]:
        """Returns each call's reply, or a `StoreError` in its place. Raises one if the server is lost."""
        node = self._nodes[0]
        try:
            replies = self._run_on_a_connection(calls)
            if isinstance(moved := replies[-1], MovedError):
                self._move_to(self._reachable(moved.host, moved.port))
                if (start := _start_of_refused_tail(replies, MovedError)) is not None:
                    replies[start:] = self._run_on_a_connection(calls[start:])
        except (RedisError, OSError) as error:
            self.close()  # the other connections may be to a server that is gone
            if isinstance(error, ConnectionError | TimeoutError) and self._nodes[0] == node:
                self._nodes = [*self._nodes[1:], node]
            raise self._failure(error) from None
        for index, reply in enumerate(replies):
            if isinstance(reply, ResponseError):
                replies[index] = self._failure(reply)
                self._may_have_restarted |= _is_from_a_replica(reply)
                self.close()  # the name may lead to a new primary by now, or our permissions have changed
        return replies

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for connection in idle:
            connection.raw.disconnect()

    def _run_on_a_connection(self, calls: Sequence[ScriptCall]) -> list[Any]:
        connection = self._take_idle()
        is_new = connection is None
        connection = connection or _Connection(self.address.connection(self._nodes[0], self._timeout))
        try:
            if is_new:
                connection.raw.connect()
                if refusal := self._prepare(connection, calls[0][0][0]):
                    connection.raw.disconnect()
                    return [refusal] * len(calls)
            replies = connection.run(calls)
            if isinstance(replies[-1], NoScriptError):
                start = _start_of_refused_tail(replies, NoScriptError)
                if start is not None and not self._prepare(connection, calls[0][0][0]):
                    replies[start:] = connection.run(calls[start:])
        except BaseException:
            connection.raw.disconnect()
            raise
        connection.used_at = time.monotonic()
        if len(self._idle) < _MAX_IDLE:
            self._idle.append(connection)
        else:
            connection.raw.disconnect()
        return replies

    def _take_idle(self) -> _Connection | None:
        while True:
            try:
                connection = self._idle.pop()
            except IndexError:
                return None
            if time.monotonic() - connection.used_at < _CHECK_AFTER_IDLE or connection.is_open():
                return connection
            connection.raw.disconnect()

    def _prepare(self, connection: _Connection, key: bytes) -> ResponseError | None:
        """Learns the server's run id and makes sure that it has the script. Returns its refusal, if any."""
        text, reply = connection.send([(b"INFO",), (b"EVALSHA", _SHA, b"1", key, b"", b"", b"ping")])
        rows = text.decode(errors="replace").splitlines() if isinstance(text, bytes) else []
        info = {name: value for name, _, value in (row.partition(":") for row in rows)}
        connection.run_id = info.get("run_id", "").encode()
        self.eviction_policy = info.get("maxmemory_policy")
        if info.get("cluster_enabled") == "1":
            self._learn_nodes(connection)
        is_missing = isinstance(reply, NoScriptError)
        if not connection.run_id:
            self._note_refused_info()
            # A restart empties the script cache, which is then the only sign of it.
            self._may_have_restarted |= is_missing
        starts_epoch = self._may_have_restarted and not connection.run_id
        if is_missing or starts_epoch:
            operation = b"restarted" if starts_epoch else b"ping"
            (reply,) = connection.send([(b"EVAL", _SOURCE, b"1", key, connection.run_id, b"", operation)])
        if isinstance(reply, ResponseError):
            return reply
        self._may_have_restarted = False
        return None

    def _note_refused_info(self) -> None:
        if self.refused_info is None:
            self.refused_info = (
                f"Redis at {self.address!r} refuses INFO or hides its run id, so a failover can go unnoticed "
                "and bring back old results, and its eviction policy cannot be checked. Allow the command, "
                "as with `ACL SETUSER <user> +info`."
            )
            logger.warning("%s", self.refused_info)

    def _learn_nodes(self, connection: _Connection) -> None:
        """Lists a cluster's nodes, so that there is another to ask when ours fails over."""
        (slots,) = connection.send([(b"CLUSTER", b"SLOTS")])
        if isinstance(slots, ResponseError):
            raise slots
        for _, _, *servers in slots:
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
        if _is_from_a_replica(error):
            return StoreError(f"Redis at {self.address!r} is a replica; the store needs the primary")
        # A server that does not know a command quotes its arguments, which for AUTH are the password.
        text = text.partition("with args beginning")[0]
        if password := self.address.settings.get("password"):
            text = text.replace(
                password if isinstance(password, str) else password.decode(errors="replace"), "***"
            )
        return StoreError(f"Redis at {self.address!r}: {type(error).__name__}: {text[:200]}")


def _packed(command: Sequence[bytes]) -> bytes:
    """Encodes a command. redis-py's own encoding takes longer than the server does to answer."""
    packed = b"*%d\r\n" % len(command)
    for each in command:
        packed += b"$%d\r\n%b\r\n" % (len(each), each)
    return packed


def _start_of_refused_tail(replies: list[Any], kind: type[Exception]) -> int | None:
    """Where the replies of this kind begin, or None if a later call ran, so that order would be lost."""
    refused = [isinstance(reply, kind) for reply in replies]
    start = refused.index(True)
    return start if all(refused[start:]) else None


def _is_from_a_replica(error: Exception) -> bool:
    return isinstance(error, ReadOnlyError) or "READONLY" in str(error)
