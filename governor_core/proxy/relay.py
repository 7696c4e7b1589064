"""Passes each line between the client and the server unchanged, and takes over only `tools/call`."""

import asyncio
import contextlib
import functools
import sys
from collections.abc import Sequence
from typing import NamedTuple

from governor_core._util.lru import LRUCache
from governor_core.api.governor import Governor
from governor_core.proxy import wire
from governor_core.proxy.calls import Calls
from governor_core.proxy.pipes import Writer
from governor_core.proxy.requests import Requests, Response
from governor_core.proxy.wire import Json, member
from governor_core.telemetry.display.table import printable
from governor_core.telemetry.events import logger

_MAX_RELAYED = 10_000
_MAX_QUOTED = 2000
_LONGEST_DELAY = 0.1
_QUESTIONS = ("elicitation/create", "sampling/createMessage")
# After each of these, an equal call may have another result.
_CHANGES = (
    "notifications/tools/list_changed",
    "notifications/resources/list_changed",
    "notifications/resources/updated",
    "notifications/roots/list_changed",
    "notifications/tasks/status",
    "notifications/tasks",
    "roots/list",
)


class _Governed(NamedTuple):
    request_id: object
    notice: Json


class Relay:
    def __init__(
        self, governor: Governor, user: str, command: Sequence[str], to_server: Writer, to_client: Writer
    ) -> None:
        self._to_server, self._to_client = to_server, to_client
        self._server, self._client = Requests(to_server), Requests(to_client)
        self._calls = Calls(governor, user, command, self._server, self._client)
        self._governed: dict[asyncio.Task[bytes], _Governed] = {}
        # The client's other requests that the server has not answered.
        self._relayed: LRUCache[object, Json] = LRUCache(_MAX_RELAYED)
        # The calls that the server has answered, and whose responses are not yet with the client.
        self._answered: set[object] = set()
        self._ending: str | None = None

    async def from_client(self, line: bytes) -> None:
        """Raises `Unreadable`."""
        message = wire.parse(line)
        if _is_call(message):
            governed = _Governed(message["id"], {})
            task = asyncio.create_task(self._calls.answer(message, line, governed.notice))
            self._governed[task] = governed
            task.add_done_callback(self._respond)
            await asyncio.sleep(0)  # so that the next line does not overtake it
        elif isinstance(message, list) and any(
            member(each).get("method") == "tools/call" for each in message
        ):
            why = "a batch that holds tools/call cannot be governed; send each request on its own line"
            asked = [each["id"] for each in message if {"id", "method"} <= member(each).keys()]
            self._to_client.send(
                wire.line_of([wire.error(each, wire.INVALID_REQUEST, why) for each in asked or [None]])
            )
        elif isinstance(message, list):
            for each in message:
                self._note_from_client(member(each))
            self._to_server.send(line)
        elif not self._is_ours(member(message), line):
            self._note_from_client(member(message))
            self._to_server.send(line)

    async def from_server(self, line: bytes) -> None:
        """Raises `Unreadable`."""
        parsed = wire.parse(line)
        messages = parsed if isinstance(parsed, list) else [parsed]
        if not messages or not all(map(wire.is_message, messages)):
            text = printable(line[:_MAX_QUOTED].decode(errors="replace").rstrip())
            with contextlib.suppress(OSError):  # nothing reads the log any more
                print(f"governor: the server printed: {text}", file=sys.stderr)
            return
        if isinstance(parsed, dict) and "method" not in parsed:
            response = Response(parsed, line)
            if self._server.take(response):
                self._answered.add(wire.key_of(parsed["id"]))
                return
            if self._server.is_late(response) and wire.key_of(parsed.get("id")) not in self._relayed:
                self._calls.tools.forget_results()  # a write that was given up may have landed only now
                return
        if self._answered:
            await self._send_responses_first()
        for each in messages:
            await self._note_from_server(each)
        self._to_client.send(line)
        await self._to_client.drain()

    async def finish_calls(self) -> None:
        """Waits for the calls in flight, once the client can say no more."""
        self._client.close("the client has gone")
        if self._governed:
            await asyncio.wait(self._governed)

    async def close(self, why: str) -> None:
        """Answers every open request with an error."""
        self._ending = why
        self._server.close(why)
        self._client.close(why)
        if self._governed:
            _, unfinished = await asyncio.wait(self._governed, timeout=0.5)
            for task in unfinished:
                task.cancel()
            await asyncio.gather(*unfinished, return_exceptions=True)
        for request in self._relayed.values():
            self._to_client.send(wire.line_of(wire.error(request["id"], wire.CONNECTION_CLOSED, why)))

    async def _send_responses_first(self) -> None:
        """Keeps the server's order, unless a call is retried or its store is slow."""
        keys, self._answered = self._answered, set()
        if tasks := [task for task, each in self._governed.items() if wire.key_of(each.request_id) in keys]:
            await asyncio.wait(tasks, timeout=_LONGEST_DELAY)

    def _respond(self, task: "asyncio.Task[bytes]") -> None:
        request_id, notice = self._governed.pop(task)
        self._answered.discard(wire.key_of(request_id))
        if not self._governed:
            self._answered.clear()  # of the ids that retries had
        error = functools.partial(wire.error, request_id)
        if task.cancelled():
            if not notice:  # a client that has cancelled a request expects no response
                why = self._ending or "the call was cancelled"
                self._to_client.send(wire.line_of(error(wire.CONNECTION_CLOSED, why)))
        elif (failure := task.exception()) is not None:
            logger.error("a call could not be governed", exc_info=failure)
            why = f"the call failed with {type(failure).__name__}, and may have taken effect"
            self._to_client.send(wire.line_of(error(wire.INTERNAL_ERROR, why)))
        else:
            self._to_client.send(task.result())

    def _is_ours(self, message: Json, line: bytes) -> bool:
        """Takes an answer to the governor's own question, or the cancellation of a governed call."""
        if "method" not in message:
            return self._client.take(response := Response(message, line)) or self._client.is_late(response)
        if message["method"] != "notifications/cancelled" or "requestId" not in member(message, "params"):
            return False
        key = wire.key_of(message["params"]["requestId"])
        found = [task for task, each in self._governed.items() if wire.key_of(each.request_id) == key]
        for task in found:
            # The server hears of it only if this call is the one that was sent, and not merged into another.
            self._governed[task].notice.update(message["params"])
            task.cancel()
        return bool(found)

    def _note_from_client(self, message: Json) -> None:
        method = message.get("method")
        # A server may make more of a malformed call than we could.
        if not message or method == "tools/call" or method in _CHANGES:
            self._calls.tools.forget_results()
        if method == "notifications/cancelled":
            self._relayed.pop(wire.key_of(member(message, "params").get("requestId")), None)
        elif isinstance(method, str) and "id" in message:
            self._relayed[wire.key_of(message["id"])] = message

    async def _note_from_server(self, message: Json) -> None:
        if "method" in message:
            self._calls.questions += message["method"] in _QUESTIONS
            if message["method"] in _CHANGES:
                self._calls.tools.forget_results()
        elif request := self._relayed.pop(wire.key_of(message.get("id")), None):
            method, result = request["method"], member(message, "result")
            self._calls.tools.learn(method, result)
            if method == "initialize" and result:
                self._calls.handshake = {
                    wire.VERSION_KEY: result.get("protocolVersion", ""),
                    wire.CAPABILITIES_KEY: member(request, "params", "capabilities"),
                }
            elif method == "tools/call":
                self._calls.tools.forget_results()
            elif method.startswith("tasks/"):
                await self._calls.note_task(request, result)


def _is_call(message: object) -> bool:
    if not isinstance(message, dict) or message.get("method") != "tools/call" or "id" not in message:
        return False
    return isinstance(member(message, "params").get("name"), str)
