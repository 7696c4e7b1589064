"""Shadow mode: lets the stages decide, runs the call whatever they decide, and says if they were right."""

from typing import Any

from governor_core.chain.call import Call, Proceed
from governor_core.outcome import Outcome, Status
from governor_core.telemetry.events import EventKind


async def shadow(proceed: Proceed, call: Call) -> Outcome[Any]:
    decided = await proceed(call)
    decided.notice = None
    if decided.status is Status.EXECUTED:
        return decided
    served = call.fingerprint(decided) if call.kind is EventKind.HIT else None
    turn, doubt, call.reason_in_shadow = call.turn, call.doubt, decided.reason
    call.forget_result()
    # Down the same stages again, now as for a governor that is switched off.
    call.turn, call.switched_off, call.doubt = None, True, "shadow mode"
    try:
        outcome = await proceed(call)
    finally:
        call.turn, call.doubt = turn, doubt
    result = None if call.paused else call.fingerprint(outcome)
    if result is not None and served is not None:
        call.wrong = result != served
    elif result is not None and turn is not None and call.kind is EventKind.STOP:
        call.wrong = not turn.has_seen(call.digest, result)
    outcome.reason = f"shadow mode: it would have been {decided.status}"
    return outcome
