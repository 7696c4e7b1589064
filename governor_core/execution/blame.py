"""The stage that decides whose fault a failed try is, and counts each try towards its tool's health."""

import contextlib
from typing import Any

from governor_core.chain.call import Call, CallNext
from governor_core.chain.masks import masks_of
from governor_core.chain.tries import TryStatus
from governor_core.outcome import Outcome
from governor_core.policy import blame, error_results
from governor_core.policy.blame import Fault
from governor_core.policy.effects import Read
from governor_core.quality.counts import sanitise_error
from governor_core.quality.tracker import HealthTracker


async def count_try(tracker: HealthTracker, call_next: CallNext, call: Call) -> Outcome[Any]:
    outcome, this_try = await call_next(call), call.last_try
    if call.missing or this_try.status in (TryStatus.PAUSED, TryStatus.INTERCEPTED):
        return outcome
    message = None
    if outcome.failed:
        this_try.failure = outcome.error or this_try.inner_error or outcome.value
        text, masks = blame.text_of(this_try.failure), masks_of(call)
        this_try.fault, message = (
            _fault_of(call, outcome),
            sanitise_error(masks.in_text(text) if masks else text),
        )
    elif isinstance(call.policy, Read) and _found_nothing(call, outcome.value):
        this_try.fault = Fault.MODEL
    elif call.turn is not None and call.turn.on_served is not None:
        call.turn.on_served(call.tool.name)
    tracker.count(call.route.health_key, this_try.fault, this_try.seconds, message)
    return outcome


def _fault_of(call: Call, outcome: Outcome[Any]) -> Fault:
    failure, reply = call.last_try.failure, call.last_try.reply
    is_mistake, fault = _declared_mistake(call, failure), blame.fault_of(failure, call.args)
    if is_mistake is not None:
        return Fault.MODEL if is_mistake else Fault.TOOL if fault is Fault.MODEL else fault
    never_ran = call.request.never_ran
    if (reply is not None and not reply.ran) or (outcome.error and never_ran and never_ran(outcome.error)):
        return Fault.MODEL
    return fault


def _found_nothing(call: Call, value: object) -> bool:
    is_mistake = _declared_mistake(call, value)
    return blame.found_nothing(value) if is_mistake is None else is_mistake


def _declared_mistake(call: Call, result: object) -> bool | None:
    """What the user's `is_mistake` says, or None if there is none or it raised."""
    if call.policy.is_mistake is not None:
        reply = call.last_try.reply
        with contextlib.suppress(Exception):
            return error_results.judged(
                call.policy.is_mistake, result, rendered=bool(reply and reply.rendered)
            )
    return None
