"""Reads spans from OTLP JSON, the OpenTelemetry SDK, Phoenix, LangSmith's runs and Langfuse's observations.

Runs and observations get the attribute names that their own products give them in OpenTelemetry.
"""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from governor_core.insight.traces.call import Malformed, member, name_in

_ERROR = (2, "STATUS_CODE_ERROR", "ERROR")
# Where an API's page or a downloaded trace keeps its list.
_LISTS = ("observations", "runs", "spans", "data", "traces")
_OWNERS = {"session.id": ("sessionId", "session_id"), "user.id": ("userId", "user_id")}


class Span(NamedTuple):
    """One span. Its times are in nanoseconds since 1970, or 0 if they are unknown."""

    trace: str
    id: str | None
    parent: str | None
    name: str
    began: int
    ended: int
    failed: bool
    attributes: dict[str, Any]


def spans_in(value: dict[str, Any]) -> Iterable[Span] | None:
    """Returns the spans in a JSON object, or None if it is of another format."""
    if reader := _reader_of(value):
        return reader(value)
    for key in _LISTS:
        listed = value.get(key)
        if isinstance(listed, list) and listed and isinstance(listed[0], dict):
            if spans_in(listed[0]) is not None:
                return _in_list(value, listed)
        elif listed == [] and key in ("observations", "runs"):
            return ()
    return None


def _reader_of(value: dict[str, Any]) -> Callable[[dict[str, Any]], Iterator[Span]] | None:
    if "resourceSpans" in value:
        return _of_otlp
    if "run_type" in value:
        return _of_run
    context = value.get("context")
    if "context.span_id" in value or (isinstance(context, dict) and "span_id" in context):
        return _of_sdk
    is_timed = "startTime" in value or "start_time" in value
    if is_timed and ("traceId" in value or "trace_id" in value) and str(value.get("type")).isupper():
        return _of_observation
    return None


def _in_list(holder: dict[str, Any], listed: list[Any]) -> Iterator[Span]:
    """A Langfuse trace names the session and the user for its observations."""
    trace = holder["trace"] if isinstance(holder.get("trace"), dict) else holder
    owners = _owners(trace) if "observations" in holder else {}
    for each in listed:
        if not isinstance(each, dict) or (spans := spans_in(each)) is None:
            raise Malformed("a list of spans holds something that is no span")
        for span in spans:
            yield span._replace(attributes=owners | span.attributes)


def _of_otlp(export: dict[str, Any]) -> Iterator[Span]:
    for resource in member(export, "resourceSpans", list, "an export"):
        for scope in member(resource, "scopeSpans", list, "each of resourceSpans", []):
            for span in member(scope, "spans", list, "each of scopeSpans", []):
                attributes = _attributes(member(span, "attributes", list, "a span", []))
                yield Span(
                    name_in(span, "traceId") or "None",
                    name_in(span, "spanId"),
                    name_in(span, "parentSpanId"),
                    name_in(span, "name") or "",
                    _nanoseconds(span, "startTimeUnixNano"),
                    _nanoseconds(span, "endTimeUnixNano"),
                    member(span, "status", dict, "a span", {}).get("code") in _ERROR,
                    attributes,
                )


def _of_sdk(span: dict[str, Any]) -> Iterator[Span]:
    """Reads what the console exporter prints, a span of Phoenix's API, or a row of its data frame."""
    fields = _flat(span)
    attributes = {key[11:]: each for key, each in fields.items() if key.startswith("attributes.")}
    if kind := name_in(span, "span_kind"):
        attributes.setdefault("openinference.span.kind", kind)
    yield Span(
        name_in(fields, "context.trace_id") or "None",
        name_in(fields, "context.span_id"),
        name_in(span, "parent_id"),
        name_in(span, "name") or "",
        _time(span, "start_time"),
        _time(span, "end_time"),
        name_in(fields, "status.status_code", "status_code") == "ERROR",
        attributes,
    )


def _of_run(run: dict[str, Any], trace: str | None = None) -> Iterator[Span]:
    # A run's own `session_id` is its project, so only its metadata can name the conversation.
    metadata = member(member(run, "extra", dict, "a run", {}), "metadata", dict, "a run's extra", {})
    inputs, outputs = run.get("inputs"), run.get("outputs") or None
    trace = name_in(run, "trace_id") or trace or name_in(run, "parent_run_id", "id") or "None"
    yield Span(
        trace,
        name_in(run, "id"),
        name_in(run, "parent_run_id"),
        name_in(run, "name") or "",
        _time(run, "start_time"),
        _time(run, "end_time"),
        bool(run.get("error")),
        {
            "langsmith.span.kind": run.get("run_type"),
            "gen_ai.prompt": inputs if inputs or outputs else None,  # hidden values are exported as {}
            "gen_ai.completion": outputs,
            "metadata": metadata,
        },
    )
    for child in member(run, "child_runs", list, "a run", []):
        yield from _of_run(child, trace)


def _of_observation(observation: dict[str, Any]) -> Iterator[Span]:
    yield Span(
        name_in(observation, "traceId", "trace_id") or "None",
        name_in(observation, "id"),
        name_in(observation, "parentObservationId", "parent_observation_id"),
        name_in(observation, "name") or "",
        _time(observation, "startTime" if "startTime" in observation else "start_time"),
        _time(observation, "endTime" if "endTime" in observation else "end_time"),
        observation.get("level") == "ERROR",
        {
            **_owners(observation),
            **{f"langfuse.observation.{key}": observation.get(key) for key in ("type", "input", "output")},
            "metadata": observation.get("metadata"),
        },
    )


def _owners(holder: dict[str, Any]) -> dict[str, Any]:
    return {key: name for key, fields in _OWNERS.items() if (name := name_in(holder, *fields))}


def _flat(holder: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Adds each nested field under its dotted name."""
    fields = {}
    for key, each in holder.items():
        if each is not None:
            fields[prefix + key] = each
        if isinstance(each, dict) and prefix.count(".") < 4 and len(prefix + key) < 100:
            fields |= _flat(each, f"{prefix}{key}.")
    return fields


def _nanoseconds(span: dict[str, Any], name: str) -> int:
    try:
        if 0 <= (nanoseconds := int(span.get(name) or 0)) < 2**63:
            return nanoseconds
    except (TypeError, ValueError, OverflowError):
        pass
    raise Malformed(f"a span needs {name!r} to be a whole number")


def _time(span: dict[str, Any], name: str) -> int:
    """Reads an ISO 8601 time, which is in UTC unless it says otherwise, or milliseconds as pandas writes."""
    given = span.get(name) or 0
    try:
        if isinstance(given, str):
            time = datetime.fromisoformat(given)
            given = time.replace(tzinfo=time.tzinfo or UTC).timestamp() * 1000
        if 0 <= given < 2**43:
            return int(round(given * 1000) * 1000)
    except (TypeError, ValueError, OverflowError):
        pass
    raise Malformed(f"a span needs {name!r} to be an ISO 8601 time, or milliseconds since 1970")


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
