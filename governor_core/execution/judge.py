"""Says whose fault a failed execution is, and counts each execution in its tool's record."""

import contextlib
from typing import Any

from governor_core.chain.call import Call, CallNext
from governor_core.outcome import Outcome
from governor_core.policy import blame, error_results
from governor_core.policy.blame import Fault
from governor_core.policy.effects import Read
from governor_core.quality.counts import sanitise_error
from governor_core.quality.tracker import HealthTracker


async def judge(tracker: HealthTracker, call_next: CallNext, call: Call) -> Outcome[Any]:
    outcome = await call_next(call)
    if call.paused or call.missing or (call.answered_by_another and not outcome.failed):
        return outcome
    message = None
    if outcome.failed:
        call.failure = outcome.error or call.inner_error or outcome.value
        call.fault, message = _fault_of(call, outcome), sanitise_error(blame.text_of(call.failure))
    elif isinstance(call.policy, Read) and _found_nothing(call, outcome.value):
        call.fault = Fault.MODEL
    elif call.turn is not None and call.turn.on_served is not None:
        call.turn.on_served(call.tool.name)
    tracker.count(call.route.health_key, call.fault, call.seconds, message)
    return outcome


def _fault_of(call: Call, outcome: Outcome[Any]) -> Fault:
    verdict = _users_verdict(call, call.failure)
    fault = blame.fault_of(call.failure, call.args)
    if verdict is not None:
        return Fault.MODEL if verdict else Fault.TOOL if fault is Fault.MODEL else fault
    never_ran = call.request.never_ran
    if (call.reply is not None and not call.reply.ran) or (
        outcome.error and never_ran and never_ran(outcome.error)
    ):
        return Fault.MODEL
    return fault


def _found_nothing(call: Call, value: object) -> bool:
    verdict = None if call.policy.is_mistake is None else _users_verdict(call, value)
    return blame.found_nothing(value) if verdict is None else verdict


def _users_verdict(call: Call, result: object) -> bool | None:
    if call.policy.is_mistake is not None:
        with contextlib.suppress(Exception):
            return error_results.judged(
                call.policy.is_mistake, result, rendered=bool(call.reply and call.reply.rendered)
            )
    return None
