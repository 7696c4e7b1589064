"""Reads the `execute_tool` spans of OpenTelemetry's GenAI conventions, as OTLP JSON."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from cachetools import LRUCache

from governor_core.insight.traces.call import Malformed, TracedCall, arguments_in, member, name_in
from governor_core.outcome import NOTHING

_MAX_WAITING = 5000
_MAX_WAITING_CHARACTERS = 2**21
_ROOT = ""
_SESSIONS = ("gen_ai.conversation.id", "session.id")
_USERS = ("user.id", "enduser.id", "enduser.pseudo.id")
_ERROR = (2, "STATUS_CODE_ERROR")
_NOT_RUN = ("hit", "join", "already_done", "refuse", "stop", "park")


class Spans:
    """Buffers tool calls until their session is known.

    The session is often named only on the agent's span, which ends, and so is exported, last.
    """

    def __init__(self) -> None:
        self._waiting: deque[tuple[TracedCall, int]] = deque()
        self._characters = 0
        # The session and user attributes of each trace, and `_ROOT` once its root span has been read.
        self._trace_attributes: LRUCache[str | None, dict[str, Any]] = LRUCache(4 * _MAX_WAITING)

    def calls_in(self, export: dict[str, Any], line: int) -> Iterator[TracedCall]:
        """Reads one export, and yields the buffered calls that need not wait any longer."""
        calls = []
        for span, attributes in _spans(export):
            known = self._trace_attributes.setdefault(str(span.get("traceId")), {})
            known |= {name: name_in(attributes, name) for name in (*_SESSIONS, *_USERS) if name in attributes}
            known |= {} if span.get("parentSpanId") else {_ROOT: True}
            if attributes.get("gen_ai.operation.name") == "execute_tool":
                calls.append(_call(span, attributes, line))
        for call in sorted(calls, key=lambda call: call.at or 0.0):
            self._waiting.append((call, size := len(str(call.args)) + len(str(call.result))))
            self._characters += size
        while self._waiting and not self._may_wait(self._waiting[0][0]):
            yield self._pop_call()

    def rest(self) -> Iterator[TracedCall]:
        """Yields the calls that are still buffered at the end of the file."""
        while self._waiting:
            yield self._pop_call()

    def _may_wait(self, call: TracedCall) -> bool:
        is_known = (call.session and call.user) or _ROOT in self._trace_attributes.get(call.turn, ())
        return (
            not is_known
            and len(self._waiting) <= _MAX_WAITING
            and self._characters <= _MAX_WAITING_CHARACTERS
        )

    def _pop_call(self) -> TracedCall:
        call, size = self._waiting.popleft()
        self._characters -= size
        context = self._trace_attributes.get(call.turn, {})
        call.session = call.session or name_in(context, *_SESSIONS) or str(call.turn)
        call.conversation, call.user = f"spans {call.session}", call.user or name_in(context, *_USERS)
        return call


def _spans(export: dict[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Yields each span of an export with its attributes."""
    for resource in member(export, "resourceSpans", list, "an export"):
        for scope in member(resource, "scopeSpans", list, "each of resourceSpans", []):
            for span in member(scope, "spans", list, "each of scopeSpans", []):
                yield span, _attributes(member(span, "attributes", list, "a span", []))


def _call(span: dict[str, Any], attributes: dict[str, Any], line: int) -> TracedCall:
    tool = (
        name_in(attributes, "gen_ai.tool.name")
        or str(span.get("name", "")).removeprefix("execute_tool").strip()
    )
    if not tool:
        raise Malformed("an execute_tool span needs 'gen_ai.tool.name'")
    trace = str(span.get("traceId"))
    began, ended = _time(span, "startTimeUnixNano"), _time(span, "endTimeUnixNano")
    arguments = attributes.get("gen_ai.tool.call.arguments", NOTHING)
    return TracedCall(
        tool,
        None if arguments is NOTHING else arguments_in(arguments),
        attributes.get("gen_ai.tool.call.result", NOTHING),
        name_in(attributes, *_SESSIONS) or "",
        "",
        name_in(attributes, "gen_ai.tool.call.id") or name_in(span, "spanId"),
        turn=trace,
        line=line,
        raised="error.type" in attributes or member(span, "status", dict, "a span", {}).get("code") in _ERROR,
        user=name_in(attributes, *_USERS),
        at=(ended or began) / 1e9 or None,
        seconds=max(0, ended - began) / 1e9 if began and ended else None,
        ran=attributes.get("toolgovernor.result") not in _NOT_RUN
        or bool(attributes.get("toolgovernor.shadow")),
    )


def _time(span: dict[str, Any], name: str) -> int:
    try:
        if 0 <= (nanoseconds := int(span.get(name) or 0)) < 2**64:
            return nanoseconds
    except (TypeError, ValueError, OverflowError):
        pass
    raise Malformed(f"a span needs {name!r} to be a whole number")


def _attributes(pairs: list[Any]) -> dict[str, Any]:
    return {member(pair, "key", str, "an attribute"): _value(pair.get("value")) for pair in pairs}


def _value(given: Any) -> Any:
    """Converts an OTLP `AnyValue` to a Python value."""
    if not isinstance(given, dict):
        return given
    if "kvlistValue" in given:
        return _attributes(member(given["kvlistValue"], "values", list, "a kvlistValue", []))
    if "arrayValue" in given:
        return list(map(_value, member(given["arrayValue"], "values", list, "an arrayValue", [])))
    value = next(iter(given.values()), None)
    try:
        return int(value) if "intValue" in given and isinstance(value, str) else value
    except ValueError:
        raise Malformed("an intValue must be a whole number") from None
