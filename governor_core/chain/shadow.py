"""Shadow mode: lets the stages decide, runs the call whatever they decide, and says if they were right."""

import copy
import dataclasses
from typing import Any

from governor_core.chain.call import Call, CallNext
from governor_core.outcome import Outcome, Status
from governor_core.telemetry.events import EventKind


class OnTrial:
    """Marks a call that reached the stages of a declaration that is on trial."""


async def trial(call_next: CallNext, call: Call) -> Outcome[Any]:
    """Shadow mode for one tool. The stages before this one do not follow its declaration, and still act."""
    call.attach(OnTrial())
    tried = copy.copy(call)  # it shares the call's decision, tries and state
    vars(tried).update(shadow=True, is_sampled=False)
    return await shadow(call_next, tried)


async def shadow(call_next: CallNext, call: Call) -> Outcome[Any]:
    decided, decision = await call_next(call), call.decision
    decided.notice = None
    if decided.status is Status.EXECUTED:
        return decided
    served = call.fingerprint(decided) if decision.kind is EventKind.HIT else None
    decision.shadow_reason = decided.reason
    # The same stages run again, now as for a governor that is switched off.
    real = dataclasses.replace(call, turn=None, switched_off=True)
    real.bypass("shadow mode")
    try:
        outcome = await call_next(real)
    finally:
        call.tries.extend(real.tries)
    decision.fingerprint = real.fingerprint(outcome)
    result = None if real.paused else decision.fingerprint
    if result is not None and served is not None:
        decision.wrong = result != served
    elif result is not None and call.turn is not None and decision.kind is EventKind.STOP:
        decision.wrong = not call.turn.has_seen(call.digest, result)
    outcome.reason = f"shadow mode: it would have been {decided.status}"
    return outcome
