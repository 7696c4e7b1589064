"""Governs the `tools/call` requests of one client."""

import contextlib
import os
from collections.abc import Sequence
from typing import Any

from governor_core._util.lru import LRUCache
from governor_core.adapter import Reply, ToolCall, render
from governor_core.adapter.mcp import IdleTurns, McpCall, server_binding
from governor_core.api.governor import Governor
from governor_core.chain.call import NOT_RUN
from governor_core.errors import NotApplied, StoreError
from governor_core.outcome import Outcome, Status
from governor_core.policy.interim import task_id_in
from governor_core.proxy import wire
from governor_core.proxy.requests import PeerGone, Requests, Response
from governor_core.proxy.tools import ServerTools
from governor_core.proxy.wire import Json, member

# The errors that a server gives before it runs a tool: for a request that it cannot read, a missing
# capability or version, or a page that the user must visit first. Servers send -32602 afterwards too.
_REFUSALS = (-32700, -32600, -32601, -32021, -32022, -32042)
_MAX_TASKS = 1000
_OTHER_SERVER = (
    f"{NOT_RUN} It may be made only once, and an equal call went to a server with another command or folder. "
    "Tell the user that if that is a different server, each needs its own namespace in its policy file."
)


class Calls:
    """One proxy process is one conversation.

    Attributes:
        handshake: The protocol version and the client's capabilities, where `initialize` settled them.
        questions: How many questions the server has put to the client.
    """

    def __init__(
        self, governor: Governor, user: str, command: Sequence[str], server: Requests, client: Requests
    ) -> None:
        binding = server_binding(governor, user)
        self.tools = ServerTools(binding, command)
        self.handshake: Json = {}
        self.questions = 0
        self._governor, self._user, self._conversation = governor, user, f"mcp-{os.urandom(8).hex()}"
        self._server, self._client = server, client
        self._turns = IdleTurns(binding)
        self._attempts_by_task: LRUCache[str, str] = LRUCache(_MAX_TASKS)

    async def answer(self, request: Json, line: bytes, notice: Json) -> bytes:
        """Returns the response to a call. `notice` is as for `Requests.send`."""
        params = request["params"]
        known = {**self.handshake, **member(params, "_meta")}
        call = McpCall(
            params,
            version=str(known.get(wire.VERSION_KEY, "")),
            capabilities=member(known, wire.CAPABILITIES_KEY),
            elicit=self._elicit,
        )
        unsent = [line] if call.params is params else []  # a retry needs an id of its own

        async def invoke() -> Reply:
            questions, sent = self.questions, {**request, "params": call.params}
            response = await self._server.send(sent, unsent.pop() if unsent else None, notice=notice)
            if isinstance(result := response.message.get("result"), dict):
                reply = call.reply(result, response, asked_user=self.questions != questions)
                reply.extra = reply.extra and {**reply.extra, "server": self.tools.address}
                return reply
            error = member(response.message, "error")
            text = str(error.get("message", "The server's response has no result."))
            return Reply(value=text, native=response, failed=True, ran=error.get("code") not in _REFUSALS)

        name, run = params["name"], self._turns.run(self._conversation, self._user)
        outcome = await run.acall(
            ToolCall(
                tool=self.tools.describe(name, call.format),
                args=_arguments_in(line),
                invoke=invoke,
                ask_user=call.ask_user,
            )
        )
        if isinstance(outcome.error, PeerGone | NotApplied):
            return wire.line_of(wire.error(request["id"], wire.CONNECTION_CLOSED, str(outcome.error)))
        # An edited command may still reach the same data, so the write is held, but is not called done.
        if outcome.status is Status.ALREADY_DONE and self._is_from_another_server(outcome):
            outcome = Outcome(Status.REFUSED, "an equal call went to another server", notice=_OTHER_SERVER)
        if outcome.attempt_id and outcome.has_value and (task := task_id_in(outcome.value)):
            self._attempts_by_task[task] = outcome.attempt_id
        native: Response | None = outcome.native
        if native is not None and not isinstance(native.message.get("result"), dict):
            return _response(request, native, _error_with_notice(native, outcome))
        result = call.result(run, outcome, has_output_schema=self.tools.has_output_schema(name))
        return _response(request, native, {} if result is None else {"result": result})

    async def note_task(self, request: Json, result: Json) -> None:
        """Takes the answer to a `tasks/` request. A once-only write is done when its task has succeeded."""
        self.tools.forget_results()
        final = result if request["method"] == "tasks/result" else member(result, "result")
        task = member(request, "params").get("taskId")
        if "content" not in final or final.get("isError") or not isinstance(task, str):
            return
        if attempt := self._attempts_by_task.pop(task, None):
            with contextlib.suppress(LookupError, ValueError, StoreError):  # repeats are still refused
                await self._governor.asettle(attempt, applied=True, result=final["content"])

    def _is_from_another_server(self, outcome: Outcome[Any]) -> bool:
        return member(outcome.extra).get("server") not in (None, self.tools.address)

    async def _elicit(self, params: Json) -> Json:
        request = {"jsonrpc": "2.0", "method": "elicitation/create", "params": params}
        try:
            return member((await self._client.send(request)).message, "result")
        except (PeerGone, NotApplied):
            return {}


def _arguments_in(line: bytes) -> Json:
    """A lenient server takes `[]` for no arguments, and an object that was sent as JSON text."""
    given = wire.parse_by_value(line)["params"].get("arguments") or {}
    parsed = wire.parse_by_value(given.encode(errors="surrogatepass")) if isinstance(given, str) else given
    return parsed if isinstance(parsed, dict) else {"unparsed": given}


def _error_with_notice(native: Response, outcome: Outcome[Any]) -> Json:
    error, shown = member(native.message, "error"), render(outcome)
    return {"error": {**error, "message": shown.content(outcome.value)}} if error and shown.notice else {}


def _response(request: Json, native: Response | None, changes: Json) -> bytes:
    """The server's own line wherever that is right."""
    if native is None:
        return wire.line_of({"jsonrpc": "2.0", "id": request["id"], **changes})
    if not changes and wire.key_of(native.message["id"]) == wire.key_of(request["id"]):
        return native.line
    return wire.line_of({**native.message, "id": request["id"], **changes})
