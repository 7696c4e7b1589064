"""Tries a call again after a transient failure, where that is declared safe."""

import functools
from typing import TYPE_CHECKING, Any

from governor_core._util import forks
from governor_core._util.runtime import pause
from governor_core.chain.call import Call, CallNext
from governor_core.outcome import Outcome
from governor_core.policy import blame
from governor_core.policy.blame import Fault
from governor_core.stores.protocol import Clock

if TYPE_CHECKING:
    from tenacity import RetryCallState


async def retry(clock: Clock, call_next: CallNext, call: Call) -> Outcome[Any]:
    settings = call.policy.retry
    if settings is None or call.is_left_alone or call.is_probe:
        return await call_next(call)
    with forks.importing:
        import tenacity

    jitter = tenacity.wait_random_exponential(multiplier=settings.backoff, max=settings.within / 2)
    bypass_reason, started = call.bypass_reason, clock()

    def wait(state: "RetryCallState") -> float:
        return blame.retry_after(call.failure, clock()) + jitter(state)

    is_over = tenacity.stop_after_attempt(settings.attempts) | tenacity.stop_before_delay(settings.within)

    def stop(state: "RetryCallState") -> bool:
        return is_over(state) or clock() - started + state.upcoming_sleep >= settings.within

    async def attempt() -> Outcome[Any]:
        if call.fault is not None:
            call.begin_again(bypass_reason)
        try:
            return await call_next(call)
        finally:
            call.ran = call.ran or call.ran_before

    outcome: Outcome[Any] = await tenacity.AsyncRetrying(
        sleep=functools.partial(pause, call.runtime),
        stop=stop,
        wait=wait,
        retry=tenacity.retry_if_result(lambda outcome: _is_worth_another(call)),
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )(attempt)
    return outcome


def _is_worth_another(call: Call) -> bool:
    if call.turn is not None and call.turn.stopped:
        return False
    return call.fault is Fault.TRANSPORT and not call.made_write
