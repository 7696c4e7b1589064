"""Reports a governor's decisions as OpenTelemetry spans and counters, following the GenAI conventions."""

import contextlib
import importlib.metadata
import json
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from opentelemetry import metrics, trace
from opentelemetry.trace import Span, StatusCode

from governor_core.keys import digests
from governor_core.telemetry.counters import CALLS, SPENDING
from governor_core.telemetry.events import Event

_OTHER = "_OTHER"
_MAX_DISTINCT = 200
_MAX_NAME = 128
_MAX_VALUE = 16_384
_OPERATIONS = {"admit": "message", "block": "message", "store": "store_health"}
_USAGE = {
    "input_tokens": "gen_ai.usage.input_tokens",
    "output_tokens": "gen_ai.usage.output_tokens",
    "cached_tokens": "gen_ai.usage.cache_read.input_tokens",
    "cache_write_tokens": "gen_ai.usage.cache_creation.input_tokens",
    "reasoning_tokens": "gen_ai.usage.reasoning.output_tokens",
}

_SPAN: ContextVar[tuple["Telemetry", Span] | None] = ContextVar("toolgovernor_span", default=None)


class _CardinalityLimit:
    """Limits the number of distinct values of an attribute, since a model can make up any number."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def __call__(self, text: str | None) -> str:
        text = _OTHER if text is None else text[:_MAX_NAME].encode(errors="replace").decode()
        if len(self._seen) < _MAX_DISTINCT:
            self._seen.add(text)
        return text if text in self._seen else _OTHER


class Telemetry:
    """Creates the spans and counts for one governor, as both its `Tracer` and an event listener."""

    def __init__(self, tracer_provider: Any, meter_provider: Any, values: bool) -> None:
        version = importlib.metadata.version("toolgovernor")
        self._tracer = trace.get_tracer("toolgovernor", version, tracer_provider)
        meter = metrics.get_meter("toolgovernor", version, meter_provider)
        self._operations = meter.create_counter(
            "toolgovernor.operations", "{operation}", "By operation and result."
        )
        self._saved = meter.create_counter("toolgovernor.time_saved", "s", "Tool time saved by reuse.")
        self._spending = {
            "model_calls": meter.create_counter("toolgovernor.model_calls", "{call}", "By model."),
            "seconds": meter.create_counter("toolgovernor.model_time", "s", "The time of model calls."),
            "usd": meter.create_counter("toolgovernor.cost", "USD", "The cost of the calls with a price."),
        }
        self._tokens = meter.create_counter("toolgovernor.tokens", "{token}", "By model and type.")
        # It can go down, since writing to a provider's cache costs extra.
        self._cost_saved = meter.create_up_down_counter("toolgovernor.cost_saved", "USD", "By capability.")
        self._model = _CardinalityLimit()
        self._include_values = values
        self._tool, self._reason, self._error = _CardinalityLimit(), _CardinalityLimit(), _CardinalityLimit()

    @contextlib.contextmanager
    def around_call(self, tool: str | None) -> Iterator[None]:
        attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": (name := self._tool(tool))}
        # An exception's message can hold an argument.
        with self._tracer.start_as_current_span(
            f"execute_tool {name}",
            attributes=attributes,
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            before = _SPAN.get()
            _SPAN.set((self, span))
            try:
                yield
            finally:
                _SPAN.set(before)

    def used_store(self, tool: str | None, operation: str, result: str, began_ns: int) -> None:
        name = f"{'replay' if tool is None else 'cache'}_{operation}"
        attributes = self._count(name, result, tool)
        span = self._tracer.start_span(f"toolgovernor.{name}", attributes=attributes, start_time=began_ns)
        if result == "error":
            span.set_attribute("error.type", "StoreError")
            span.set_status(StatusCode.ERROR)
        span.end()

    def __call__(self, event: Event) -> None:
        tool = _OTHER if event.reason == "no such tool" else event.tool
        kind = event.kind.value
        if kind in SPENDING:
            self._count_spending(event)
            return
        if kind not in CALLS:
            self._count(_OPERATIONS.get(kind, kind), _result_of(event), tool, event.shadow)
            return
        attributes = self._count("model_step" if tool is None else "execute_tool", kind, tool, event.shadow)
        if event.time_saved:
            self._saved.add(event.time_saved, attributes)
        if event.loop:
            self._count("loop", event.loop, tool, event.shadow)
        if event.wrong is not None:
            self._count("verify", _result_of(event), tool, event.shadow)
        owner, span = _SPAN.get() or (None, None)
        if tool is not None and span is not None and owner is self:
            self._describe(span, event, attributes)

    def _count(self, operation: str, result: str, tool: str | None, shadow: bool = False) -> dict[str, Any]:
        """Counts one operation, and returns its attributes."""
        attributes: dict[str, Any] = {"toolgovernor.operation": operation, "toolgovernor.result": result}
        attributes |= {} if tool is None else {"gen_ai.tool.name": self._tool(tool)}
        attributes |= {"toolgovernor.shadow": True} if shadow else {}
        self._operations.add(1, attributes)
        return attributes

    def _count_spending(self, event: Event) -> None:
        """Counts a saving or a model call. A call is also an event on the current span."""
        attributes: dict[str, Any] = {"gen_ai.request.model": self._model(event.model)}
        attributes |= {"toolgovernor.shadow": True} if event.shadow else {}
        if event.kind == "saving":
            if event.usd is not None:
                self._cost_saved.add(event.usd, {**attributes, "toolgovernor.capability": event.capability})
            return
        attributes["toolgovernor.priced"] = event.usd is not None
        for name, counter in self._spending.items():
            if (amount := getattr(event, name)) is not None:
                counter.add(amount, attributes)
        for name in _USAGE:
            if (amount := getattr(event, name)) is not None:
                self._tokens.add(amount, {**attributes, "gen_ai.token.type": name.removesuffix("_tokens")})
        details = {
            each: getattr(event, name) for name, each in {**_USAGE, "usd": "toolgovernor.cost"}.items()
        }
        # Not a span of its own, or backends would add its tokens to those of the client's span.
        known = {name: each for name, each in details.items() if each is not None}
        trace.get_current_span().add_event("toolgovernor.model_call", attributes | known)

    def _describe(self, span: Span, event: Event, attributes: dict[str, Any]) -> None:
        """Copies an event's details to the span of its call."""
        span.set_attributes({**attributes, "toolgovernor.reason": self._reason(event.reason)})
        if event.loop:
            span.set_attribute("toolgovernor.loop", event.loop)
        if event.failed or event.raised:
            is_exception = isinstance(event.result, BaseException)
            span.set_attribute(
                "error.type", self._error(type(event.result).__name__ if is_exception else None)
            )
            span.set_status(StatusCode.ERROR)
        if self._include_values:
            identity = {"gen_ai.conversation.id": event.session, "user.id": event.user}
            span.set_attributes({name: _text(value) for name, value in identity.items() if value})
            span.set_attribute("gen_ai.tool.call.arguments", _text(dict(event.arguments or {})))
            if event.fingerprint is not None and not event.raised:
                span.set_attribute("gen_ai.tool.call.result", _text(event.result))


def _result_of(event: Event) -> str:
    if event.kind == "verify" or event.wrong is not None:
        return {None: "unknown", True: "wrong", False: "right"}[event.wrong]
    return event.kind.value if event.kind in ("admit", "block") else "error" if event.failed else "ok"


def _text(value: object) -> str:
    try:
        text = value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError):
        text = repr(value)
    if len(text) > _MAX_VALUE:  # the digest keeps different texts distinct
        text = f"{text[: _MAX_VALUE - 36]}... {digests.digest_of(text)}"
    return text.encode(errors="replace").decode()
