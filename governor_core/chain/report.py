"""Emits the one event of each call."""

import logging
from typing import Any

from governor_core._util.runtime import unwinding
from governor_core.chain.call import Call, CallNext
from governor_core.errors import Unrepresentable
from governor_core.keys import codec, digests
from governor_core.outcome import Outcome
from governor_core.policy.effects import Arguments
from governor_core.telemetry.counters import count
from governor_core.telemetry.events import EventKind, Events, logger

_PLAIN = (EventKind.MISS, EventKind.BYPASS)


async def report(events: Events, call_next: CallNext, call: Call) -> Outcome[Any]:
    name = call.route.name
    args = _as_given(call) if events.listeners and events.wants_values else call.args
    try:
        outcome = await call_next(call)
    except BaseException:
        unwinding(
            lambda: events.emit(
                EventKind.BYPASS,
                "cancelled",
                name,
                call.caller,
                raised=call.ran,
                attempt_id=call.attempt_id if call.ran else None,
                arguments=args,
            )
        )
        raise
    if call.kind in _PLAIN and not (call.loop or events.listeners or logger.isEnabledFor(logging.DEBUG)):
        count(call.route.counts, call.kind, outcome.reason)
        return outcome
    has_result = outcome.has_value or outcome.failed
    events.emit(
        call.kind,
        call.reason_in_shadow or outcome.reason,
        name,
        call.caller,
        seconds=call.seconds,
        time_saved=call.saved,
        failed=outcome.failed,
        raised=outcome.failed and (outcome.error is not None or bool(call.reply and call.reply.failed)),
        wrong=call.wrong,
        turn=call.turn and call.turn.token,
        step=step_name(call.step),
        retries=call.retries,
        batch_size=call.batch_size,
        loop=call.loop,
        attempt_id=outcome.attempt_id,
        arguments=args,
        result=outcome.value if outcome.has_value else outcome.error,
        fingerprint=call.fingerprint(outcome) if has_result and events.wants_values else None,
    )
    return outcome


async def traced(events: Events, call_next: CallNext, call: Call) -> Outcome[Any]:
    # An observed call begins and ends in different contexts, and the framework has its own span for it.
    if events.tracer is None or call.observed:
        return await call_next(call)
    with events.tracer.around_call(call.route.name if call.tool.exists else None):
        return await call_next(call)


def _as_given(call: Call) -> Arguments:
    """A copy, as the tool may change them."""
    try:
        copied: Arguments = codec.decode(codec.encode(dict(call.args)))
    except Unrepresentable:
        return call.args
    return copied


def step_name(step: object) -> str | None:
    return None if step is None else digests.digest_of(repr(step))[:12]
