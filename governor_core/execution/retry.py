"""Tries a call again after a transient failure, where that is declared safe."""

import functools
from typing import TYPE_CHECKING, Any

from governor_core._util import imports
from governor_core._util.runtime import pause
from governor_core.chain.call import Call, CallNext
from governor_core.execution.circuit_breaker import Probe
from governor_core.outcome import Outcome
from governor_core.policy import blame
from governor_core.policy.blame import Fault
from governor_core.stores.protocol import Clock

if TYPE_CHECKING:
    from tenacity import RetryCallState


async def retry(clock: Clock, call_next: CallNext, call: Call) -> Outcome[Any]:
    settings = call.policy.retry
    if settings is None or call.is_left_alone or call.state(Probe) is not None:
        return await call_next(call)
    tenacity = imports.load("tenacity")
    jitter = tenacity.wait_random_exponential(multiplier=settings.backoff, max=settings.within / 2)
    is_over = tenacity.stop_after_attempt(settings.attempts) | tenacity.stop_before_delay(settings.within)
    started = clock()

    def wait(state: "RetryCallState") -> float:
        return blame.retry_after(call.last_try.failure, clock()) + float(jitter(state))

    def stop(state: "RetryCallState") -> bool:
        return bool(is_over(state)) or clock() - started + state.upcoming_sleep >= settings.within

    outcome: Outcome[Any] = await tenacity.AsyncRetrying(
        sleep=functools.partial(pause, call.runtime),
        stop=stop,
        wait=wait,
        retry=tenacity.retry_if_result(lambda outcome: _may_retry(call)),
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )(_try_once, call_next, call)
    return outcome


async def _try_once(call_next: CallNext, call: Call) -> Outcome[Any]:
    return await call_next(call)  # tenacity awaits only what it can see is a coroutine function


def _may_retry(call: Call) -> bool:
    if call.turn is not None and call.turn.stopped:
        return False
    return call.last_try.fault is Fault.TRANSPORT and not call.children.made_write
