"""Shadow mode: lets the stages decide, runs the call whatever they decide, and says if they were right."""

from typing import Any

from governor_core.chain.call import Call, CallNext
from governor_core.outcome import Outcome, Status
from governor_core.telemetry.events import EventKind


async def shadow(call_next: CallNext, call: Call) -> Outcome[Any]:
    decided = await call_next(call)
    decided.notice = None
    if decided.status is Status.EXECUTED:
        return decided
    served = call.fingerprint(decided) if call.kind is EventKind.HIT else None
    turn, bypass_reason, call.reason_in_shadow = call.turn, call.bypass_reason, decided.reason
    call.forget_result()
    # Down the same stages again, now as for a governor that is switched off.
    call.turn, call.switched_off, call.bypass_reason = None, True, "shadow mode"
    try:
        outcome = await call_next(call)
    finally:
        call.turn, call.bypass_reason = turn, bypass_reason
    result = None if call.paused else call.fingerprint(outcome)
    if result is not None and served is not None:
        call.wrong = result != served
    elif result is not None and turn is not None and call.kind is EventKind.STOP:
        call.wrong = not turn.has_seen(call.digest, result)
    outcome.reason = f"shadow mode: it would have been {decided.status}"
    return outcome
