"""What an adapter needs that answers MCP's `tools/call` as a server or a proxy, in the protocol's JSON."""

import json
import os
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeAlias

from cachetools import TTLCache

from governor_core._util.interrupts import new_lock
from governor_core._util.validate import Name
from governor_core.adapter.binding import Binding
from governor_core.adapter.rendering import render
from governor_core.adapter.run import Run
from governor_core.api.governor import Governor
from governor_core.context import compact_json
from governor_core.context.settings import compacts
from governor_core.keys import digests
from governor_core.outcome import Outcome
from governor_core.policy.interim import Interim, interim_of
from governor_core.policy.tool import Consent, Reply
from governor_core.telemetry.display.table import printable

__all__ = ["IdleTurns", "McpCall", "server_binding"]

Json: TypeAlias = dict[str, Any]

_FIRST_STATELESS_VERSION = "2026-07-28"
_IDLE_SECONDS = 60
_MAX_CONVERSATIONS = 10_000
_USUAL_PARAMS = frozenset({"name", "arguments", "_meta"})
_QUESTION = "toolgovernor_confirm"
_FORM = {"type": "object", "properties": {"value": {"type": "boolean", "title": "Allow", "default": True}}}


def server_binding(governor: Governor, user: Name | Callable[[Any], Any] | None) -> Binding:
    """Returns the binding for a server, which sees tool calls and compacts their results."""
    fix = "An MCP server sees only tool calls, so set that up in the agent."
    return Binding(governor, user=user, sees=("calls", "results"), fix=fix)


class IdleTurns:
    """Guesses turns for a server, which never sees the user speak: a minute without a call ends one.

    A guess must not lock a client out, so a loop in such a turn is warned of and never stopped.
    """

    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        self._lock = new_lock()
        self._turns: TTLCache[tuple[object, str], bytes] = TTLCache(
            _MAX_CONVERSATIONS, _IDLE_SECONDS, binding._engine.services.clock
        )

    def run(self, conversation: str, user: Any) -> Run:
        """Returns the run for a call that arrives now."""
        key = (user, conversation)
        with self._lock:
            turn = self._turns[key] = self._turns.get(key) or os.urandom(8)
        run = self._binding.run(conversation=conversation, user=user, turn=turn)
        assert run._inner.turn is not None
        run._inner.turn.only_warns = True
        return run


class McpCall:
    """One `tools/call` request. It translates the server's result for the governor, and the outcome back.

    Args:
        params: The request's parameters.
        version: The protocol version that the client speaks.
        capabilities: The client's capabilities.
        elicit: Sends `elicitation/create` with the given parameters, and returns the result. It is used
            only in the protocol versions in which a server may send requests.

    Attributes:
        params: The parameters for the server, without the governor's own question and its answer.
        format: The `format` for `Tool.describe`, which keeps apart the requests that must not share results.
    """

    def __init__(
        self,
        params: Json,
        *,
        version: str,
        capabilities: Mapping[str, Any],
        elicit: Callable[[Json], Awaitable[Json]],
    ) -> None:
        self.params = params
        self._is_stateless = version >= _FIRST_STATELESS_VERSION
        self._capabilities, self._elicit = capabilities, elicit
        self._consent: Consent | None = None
        if isinstance(state := params.get("requestState"), str) and state.startswith(_QUESTION):
            self._take_answer(state)
        self._is_plain = all(name in _USUAL_PARAMS or value is None for name, value in self.params.items())
        self.format = ("mcp", version, "plain" if self._is_plain else "continued, or a task")

    async def ask_user(self) -> Consent:
        """A `ToolCall.ask_user` that asks by elicitation."""
        if self._consent is None:
            modes = self._capabilities.get("elicitation")
            if not isinstance(modes, Mapping) or (modes and "form" not in modes):
                self._consent = "cannot ask"
            elif self._is_stateless:
                self._consent = "asked"
            else:
                self._consent = _consent_in(await self._elicit(self._question()))
        return self._consent

    def reply(self, result: Json, native: object, *, asked_user: bool = False) -> Reply:
        """Describes the server's result. Its value is the content, so that is what `is_error` is given.

        Args:
            native: The adapter's own form of the result, which `Outcome.native` gives back.
            asked_user: Whether the server may have put a question to the client during the call.
        """
        if interim_of(result) is not None:
            return Reply(value=result, native=native)
        content, structured = result.get("content"), result.get("structuredContent")
        has_content = isinstance(content, list) and bool(content)
        is_valid = isinstance(result.get("content", []), list)
        is_complete = is_valid and result.get("resultType") in (None, "complete")
        is_reusable = self._is_plain and is_complete and not asked_user
        return Reply(
            value=content if has_content or structured is None else structured,
            extra={
                "mcp": {name: each for name, each in result.items() if name != "content" or not has_content}
            },
            shown=None if structured is None else {"content": content, "structured": structured},
            data=_unwrapped(result),
            native=native,
            rendered=True,
            failed=result.get("isError") is True,
            unstorable=None if is_reusable else "its result may depend on more than its arguments",
        )

    def result(self, run: Run, outcome: Outcome[Any], *, has_output_schema: bool) -> Json | None:
        """Returns the result for the client, or None if `Outcome.native` is to be sent as it is."""
        if self._consent == "asked":
            requests = {_QUESTION: {"method": "elicitation/create", "params": self._question()}}
            return {"resultType": "input_required", "inputRequests": requests, "requestState": self._state()}
        shown = render(outcome)
        if outcome.has_value and (interim := interim_of(outcome.value)) is not None:
            if interim is Interim.TASK or self._consent != "yes":
                return None
            # The tool has a question of its own, and its next round must not be confirmed again.
            return {
                **outcome.value,
                "requestState": self._state() + json.dumps(outcome.value.get("requestState")),
            }
        extra = outcome.extra.get("mcp") if isinstance(outcome.extra, dict) else None
        given = _content_of(outcome, extra)
        content = shown.content(given if shown.parts else self._compacted(run, given))
        if shown.source == "native" and content == given:
            return None
        result = {**(extra or {}), "content": content}
        # A client refuses a success that lacks the structured content which the tool promised.
        if shown.is_error or (has_output_schema and extra is None):
            result["isError"] = True
        if self._is_stateless:
            result.setdefault("resultType", "complete")
        return result

    def _compacted(self, run: Run, content: list[Any]) -> list[Any]:
        context = run._engine.capabilities.context
        if context is None or not run._engine.acts or not compacts(context.settings, self.params["name"]):
            return content
        return [
            {**block, "text": compact_json.compacted(block["text"])} if _is_text(block) else block
            for block in content
        ]

    def _question(self) -> Json:
        arguments = json.dumps(self.params.get("arguments") or {}, ensure_ascii=False, default=_as_text)
        return {
            "message": printable(f"Allow {self.params['name']} with {arguments}?"),
            "requestedSchema": _FORM,
        }

    def _state(self) -> str:
        """The start of a `requestState` that holds for these arguments alone."""
        return (
            f"{_QUESTION} {digests.fingerprint([self.params['name'], self.params.get('arguments') or {}])} "
        )

    def _take_answer(self, state: str) -> None:
        given, ours = self.params, self._state()
        self.params = {name: given[name] for name in given if name not in ("requestState", "inputResponses")}
        answers = given.get("inputResponses")
        if state == ours:
            if isinstance(answers, Mapping) and _QUESTION in answers:
                self._consent = _consent_in(answers[_QUESTION])
        elif state.startswith(ours):
            try:
                tools_own = {"requestState": json.loads(state.removeprefix(ours)), "inputResponses": answers}
            except (ValueError, RecursionError):
                return
            self._consent = "yes"
            self.params |= {name: each for name, each in tools_own.items() if each is not None}


def _consent_in(answer: object) -> Consent:
    if not isinstance(answer, Mapping) or "action" not in answer:
        return "cannot ask"
    form = answer.get("content") or {}
    is_yes = answer["action"] == "accept" and isinstance(form, Mapping) and form.get("value", True) is True
    return "yes" if is_yes else "no"


def _unwrapped(result: Json) -> object:
    """The structured content, without the object in which FastMCP wraps a list or a scalar."""
    structured, meta = result.get("structuredContent"), result.get("_meta")
    own = meta.get("fastmcp") if isinstance(meta, dict) else None
    is_wrapped = isinstance(own, dict) and own.get("wrap_result")
    return structured.get("result") if is_wrapped and isinstance(structured, dict) else structured


def _content_of(outcome: Outcome[Any], extra: Json | None) -> list[Any]:
    if outcome.error is not None:
        return [{"type": "text", "text": str(outcome.error)}]
    if extra is not None:
        is_content = "content" not in extra and isinstance(outcome.value, list)
        return outcome.value if is_content else []
    if not outcome.has_value:
        return []
    value = outcome.value  # as `settle` or another adapter recorded it
    if isinstance(value, list) and all(map(_is_text, value)):
        return value
    return [{"type": "text", "text": value if isinstance(value, str) else json.dumps(value, default=str)}]


def _as_text(value: object) -> str:
    """The proxy keeps a number such as 1.50 as the bytes that spell it."""
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _is_text(block: object) -> bool:
    return isinstance(block, dict) and block.get("type") == "text" and isinstance(block.get("text"), str)
