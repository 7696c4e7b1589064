"""Finds the tool call in a span, by the attributes of OpenTelemetry's GenAI conventions or a tracing tool."""

import ast
import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from governor_core.insight.traces.call import Malformed, TracedCall, arguments_in, name_in
from governor_core.insight.traces.messages import ToolResult, items_in
from governor_core.insight.traces.spans import Span
from governor_core.outcome import NOTHING
from governor_core.policy.result_data import decoded


class _Convention(NamedTuple):
    """The attributes that hold a span's kind, and a tool's name, arguments and result."""

    kind: str
    tool: str
    arguments: str
    result: str


_GEN_AI = _Convention(
    "gen_ai.operation.name", "gen_ai.tool.name", "gen_ai.tool.call.arguments", "gen_ai.tool.call.result"
)
# GenAI is last, as the others may set its attributes too, and put their wrappers in them.
_CONVENTIONS = {
    "OpenInference": _Convention("openinference.span.kind", "tool.name", "input.value", "output.value"),
    "OpenLLMetry": _Convention(
        "traceloop.span.kind", "traceloop.entity.name", "traceloop.entity.input", "traceloop.entity.output"
    ),
    "Langfuse": _Convention(
        "langfuse.observation.type", "", "langfuse.observation.input", "langfuse.observation.output"
    ),
    "LangSmith": _Convention("langsmith.span.kind", "", "gen_ai.prompt", "gen_ai.completion"),
    "GenAI": _GEN_AI,
}
OURS = "toolgovernor"

_METADATA = ("traceloop.association.properties.", "langsmith.metadata.", "langfuse.trace.metadata.")
_SESSIONS = ("gen_ai.conversation.id", "session.id", "langfuse.session.id")
_USERS = ("user.id", "enduser.id", "enduser.pseudo.id", "langfuse.user.id")
_NOT_RUN = ("hit", "join", "already_done", "refuse", "stop", "park")
_HIDDEN = (None, "__REDACTED__")
_MAX_REPR = 1_000_000


class SpanCall(NamedTuple):
    """A span's tool call.

    Attributes:
        source: The convention that it is written in, or `OURS`.
        text: What the span gives as its input, if that may be one argument's value without its name.
    """

    call: TracedCall
    source: str
    text: str | None


def call_in(span: Span) -> SpanCall | None:
    """Returns a tool span's call, with no conversation yet, or None for any other span."""
    attributes = span.attributes
    for source, names in _CONVENTIONS.items():  # noqa: B007
        if str(attributes.get(names.kind)).lower() in ("tool", "execute_tool"):
            break
    else:
        return None
    tool = name_in(attributes, _GEN_AI.tool, names.tool) or span.name.removeprefix("execute_tool").strip()
    if not tool:
        raise Malformed(f"a tool's span needs a name, or {_GEN_AI.tool!r}")
    given = _first(attributes, names.arguments, _GEN_AI.arguments)
    result, has_failed = _result(_first(attributes, names.result, _GEN_AI.result), source)
    session, user = session_and_user(span)
    call = TracedCall(
        tool,
        None if given is NOTHING else _arguments(given, source, attributes),
        result,
        session or "",
        "",
        name_in(attributes, "gen_ai.tool.call.id") or span.id,
        turn=span.trace,
        raised=span.failed or has_failed or "error.type" in attributes,
        user=user,
        at=(span.ended or span.began) / 1e9 or None,
        seconds=max(0, span.ended - span.began) / 1e9 if span.began and span.ended else None,
        ran=attributes.get("toolgovernor.result") not in _NOT_RUN
        or bool(attributes.get("toolgovernor.shadow")),
        description=name_in(attributes, "gen_ai.tool.description", "tool.description") or "",
    )
    text = given if source == "OpenInference" and isinstance(given, str) else None
    return SpanCall(call, OURS if "toolgovernor.result" in attributes else source, text)


def kind_of(span: Span) -> str:
    """Describes a span that is no tool call, for an error message."""
    kinds = (name_in(span.attributes, each.kind) for each in _CONVENTIONS.values())
    return next(filter(None, kinds), span.name)


def session_and_user(span: Span) -> tuple[str | None, str | None]:
    attributes = span.attributes
    metadata = dict(_object(attributes.get("metadata")))
    for key, each in attributes.items():
        if key.startswith(_METADATA):  # Langfuse writes each value as JSON
            metadata[key.rpartition(".")[2]] = each.strip('"') if isinstance(each, str) else each
    return (
        name_in(attributes, *_SESSIONS)
        or name_in(metadata, "session_id", "langfuse_session_id", "thread_id", "conversation_id"),
        name_in(attributes, *_USERS) or name_in(metadata, "user_id", "langfuse_user_id"),
    )


def lone_arguments(span: Span) -> Iterator[tuple[str, str, str]]:
    """Yields the tool, the value and the name of each lone text argument that a model asked for.

    OpenInference leaves the name of such an argument out of the tool's own span.
    """
    for key, given in span.attributes.items():
        if key.startswith("llm.output_messages.") and key.endswith(".tool_call.function.arguments"):
            tool, args = name_in(span.attributes, key.removesuffix("arguments") + "name"), _object(given)
            if tool and len(args) == 1:
                yield from ((tool, value, name) for name, value in args.items() if isinstance(value, str))


def _first(attributes: dict[str, Any], *keys: str) -> Any:
    return next((attributes[key] for key in keys if attributes.get(key) not in _HIDDEN), NOTHING)


def _object(given: Any) -> dict[str, Any]:
    """Returns an object that may be written as JSON or as Python prints it, or else an empty one."""
    if isinstance(given, str) and given.lstrip().startswith("{"):
        found = next(iter(decoded(given)), None)
        return found if isinstance(found, dict) and _is_plain(found) else {}
    return given if isinstance(given, dict) else {}


def _is_plain(value: Any) -> bool:
    """A Python literal may hold sets, bytes and keys that JSON has no form for."""
    if isinstance(value, dict):
        return all(type(key) is str and _is_plain(each) for key, each in value.items())
    if isinstance(value, list):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | int | float)


def _arguments(given: Any, source: str, attributes: dict[str, Any]) -> dict[str, Any]:
    """Takes the arguments out of their wrapper, which holds ids that differ for each call."""
    args = _object(given)
    if source == "GenAI":
        return arguments_in(given)
    if "input_str" in args and not {"inputs", "kwargs", "metadata"}.isdisjoint(args):  # a LangChain callback
        return _object(args.get("inputs")) or _object(args["input_str"]) or arguments_in(args["input_str"])
    if args.keys() == {"args", "kwargs"} and isinstance(args["args"], list):  # a decorator
        return {**({"args": args["args"]} if args["args"] else {}), **_object(args["kwargs"])}
    if args.keys() == {"input"} and str(args["input"]).startswith("{'"):
        return _object(args["input"]) or args
    names = _object(_object(attributes.get("tool.parameters")).get("properties"))
    if not args and len(names) == 1 and given != "{}":
        return dict.fromkeys(names, given)
    return args or arguments_in(given)


def _result(given: Any, source: str) -> tuple[Any, bool]:
    """Takes a result out of its wrappers, and returns it with whether they say that the call failed."""
    wrapper = _object(given)
    if (source == "OpenLLMetry" and wrapper.keys() == {"output", "kwargs"}) or (
        source == "LangSmith" and wrapper.keys() == {"output"}
    ):
        given = wrapper["output"]
        wrapper = _object(given)
    fields = wrapper.get("kwargs") or wrapper.get("data") or wrapper
    if isinstance(fields, dict) and "tool_call_id" in fields and "content" in fields:
        message = items_in({"role": "tool", "content": fields["content"], "status": fields.get("status")})[0]
        assert isinstance(message, ToolResult)
        return message.result, message.raised
    if isinstance(given, str) and given.startswith("content=") and " tool_call_id='" in given:
        return _printed_message(given)
    return given, False


def _printed_message(text: str) -> tuple[Any, bool]:
    """Reads the `str()` of a LangChain `ToolMessage`, which older instrumentation exports."""
    start, _, end = text.removeprefix("content=").rpartition(" tool_call_id='")
    content = start.rpartition(" name='")[0] or start
    if content.startswith(("'", '"')) and len(content) <= _MAX_REPR:
        with contextlib.suppress(ValueError, TypeError, SyntaxError, MemoryError):
            content = str(ast.literal_eval(content))
    return content, end.endswith(" status='error'")
