"""Connects a governor to OpenTelemetry."""

from collections.abc import Callable
from typing import Any

from governor_core._util import imports, validate
from governor_core.api.governor import Governor


def instrument(
    governor: Governor, *, tracer_provider: Any = None, meter_provider: Any = None, values: bool = False
) -> Callable[[], None]:
    """Adds spans and counters to a governor, and returns a function that removes them.

    It needs the `otel` extra.

    Args:
        tracer_provider: The tracer provider to use instead of the global one.
        meter_provider: The meter provider to use instead of the global one.
        values: Puts arguments, results, users and sessions on the spans, each cut to 16,384 characters.
    """
    imports.require("opentelemetry.trace", "otel", "instrument")
    from governor_core.insight.otel import Telemetry

    if not isinstance(governor, Governor):
        raise TypeError(f"governor must be a Governor; got a {type(governor).__name__}")
    engine = governor._engine
    if engine.services.events.tracer is not None:
        raise ValueError("this governor is instrumented already")
    telemetry = Telemetry(tracer_provider, meter_provider, validate.flag("values", values))
    unsubscribe = governor.subscribe(telemetry, values=True, spend=True)  # spans need an exception's type
    engine.trace_with(telemetry)

    def end() -> None:
        unsubscribe()
        if engine.services.events.tracer is telemetry:
            engine.trace_with(None)

    return end
