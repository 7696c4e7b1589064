"""The stages that emit the one event of each call, and enclose it in a span."""

import logging
from typing import Any

from governor_core._util.runtime import unwinding
from governor_core.chain.call import Call, CallNext
from governor_core.chain.masks import masks_of
from governor_core.chain.shadow import OnTrial
from governor_core.chain.tries import WriteEffect, effect_of
from governor_core.errors import Unrepresentable
from governor_core.keys import codec, digests
from governor_core.outcome import Outcome
from governor_core.policy.effects import Arguments
from governor_core.telemetry.counters import count
from governor_core.telemetry.events import EventKind, Events, logger

_PLAIN = (EventKind.MISS, EventKind.BYPASS)


async def report(events: Events, call_next: CallNext, call: Call) -> Outcome[Any]:
    name, decision = call.route.name, call.decision
    args = _as_given(call) if events.listeners and events.wants_values else call.args
    masks = masks_of(call) if events.listeners else None
    args = masks.in_event(dict(args)) if masks else args
    try:
        outcome = await call_next(call)
    except BaseException:
        unwinding(call.scope.clean_up)  # first, since a listener may settle the attempt
        may_have_effect = effect_of(call.tries) is not WriteEffect.NOT_APPLIED
        unwinding(
            lambda: events.emit(
                EventKind.BYPASS,
                "cancelled",
                name,
                call.caller,
                raised=may_have_effect,
                attempt_id=decision.attempt_id if may_have_effect else None,
                arguments=args,
            )
        )
        raise
    if decision.kind in _PLAIN and not (
        decision.loop or events.listeners or logger.isEnabledFor(logging.DEBUG)
    ):
        count(call.route.counts, decision.kind, outcome.reason)
        return outcome
    has_result, last_try = outcome.has_value or outcome.failed, call.last_try
    result = outcome.value if outcome.has_value else outcome.error
    events.emit(
        decision.kind,
        decision.shadow_reason or outcome.reason,
        name,
        call.caller,
        seconds=last_try.seconds,
        time_saved=decision.time_saved,
        failed=outcome.failed,
        raised=outcome.failed
        and (outcome.error is not None or bool(last_try.reply and last_try.reply.failed)),
        wrong=decision.wrong,
        shadow=call.state(OnTrial) is not None,
        turn=call.turn and call.turn.token,
        step=step_name(call.step),
        retries=max(0, len(call.tries) - 1),
        batch_size=last_try.batch_size or 0,
        loop=decision.loop,
        attempt_id=outcome.attempt_id,
        arguments=args,
        result=masks.in_event(result) if masks else result,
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
    """A copy of the arguments, since the tool may change them."""
    try:
        copied: Arguments = codec.decode(codec.encode(dict(call.args)))
    except Unrepresentable:
        return call.args
    return copied


def step_name(step: object) -> str | None:
    return None if step is None else digests.digest_of(repr(step))[:12]
