"""Sends requests to one peer, and matches its responses to them."""

import asyncio
import itertools
import os
from typing import NamedTuple

from governor_core._util.lru import LRUCache
from governor_core.errors import NotApplied
from governor_core.proxy import wire
from governor_core.proxy.pipes import Writer
from governor_core.proxy.wire import Json

_MAX_ABANDONED = 10_000
_MAX_EXACT = 2**53  # JavaScript rounds a larger id


class Response(NamedTuple):
    message: Json
    line: bytes


class PeerGone(ConnectionError):
    """The peer went away before it answered, so it may have acted."""


class Requests:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._prefix = f"governor-{os.urandom(4).hex()}-"
        self._numbers = itertools.count(1)
        self._waiting: dict[object, asyncio.Future[Response]] = {}
        self._abandoned: LRUCache[object, None] = LRUCache(_MAX_ABANDONED)
        self._gone: str | None = None

    async def send(self, request: Json, line: bytes | None = None, *, notice: Json | None = None) -> Response:
        """Sends a request and waits for its response. If this is cancelled, so is the request.

        Args:
            line: The request as it arrived. It is sent unchanged if its id cannot be mistaken for another's,
                and otherwise the request gets a new id.
            notice: Holds the parameters for `notifications/cancelled` by the time that they are needed.
        """
        if self._gone is not None:
            raise NotApplied(self._gone)
        if line is None or not self._is_free(request["id"]):
            request = {**request, "id": f"{self._prefix}{next(self._numbers)}"}
            line = wire.line_of(request)
        key = request["id"]
        response: asyncio.Future[Response] = asyncio.get_running_loop().create_future()
        self._waiting[key] = response
        self._writer.send(line)
        try:
            return await response
        finally:
            if self._waiting.pop(key, None) is not None:
                self._abandoned[key] = None
                params = {**(notice or {"reason": "The governor stopped waiting."}), "requestId": key}
                cancelled = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}
                self._writer.send(wire.line_of(cancelled))

    def take(self, response: Response) -> bool:
        """Gives a response to its request, and returns whether one was waiting for it."""
        waiting = self._waiting.pop(wire.key_of(response.message.get("id")), None)
        if waiting is None:
            return False
        if waiting.cancelled():  # just now, so that it has not been noted yet
            self._abandoned[response.message["id"]] = None
            return False
        waiting.set_result(response)
        return True

    def is_late(self, response: Response) -> bool:
        """Whether a response that nothing waits for is to a request that was sent from here."""
        key = wire.key_of(response.message.get("id"))
        return key in self._abandoned or (isinstance(key, str) and key.startswith(self._prefix))

    def close(self, why: str) -> None:
        """Fails the requests that are waiting, and all later ones."""
        self._gone, waiting, self._waiting = why, self._waiting, {}
        for each in waiting.values():
            if not each.done():
                each.set_exception(PeerGone(why))

    def _is_free(self, key: object) -> bool:
        is_safe = type(key) is str or (type(key) is int and abs(key) < _MAX_EXACT)
        return is_safe and key not in self._waiting and key not in self._abandoned
