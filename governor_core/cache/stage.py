"""The stage that serves a read from the cache, or runs it and stores its result."""

import functools
from typing import Any

from governor_core.cache.cache import Cache
from governor_core.cache.keying import Keying, Uncacheable, complete, etag_of
from governor_core.cache.state import CacheState, Computed
from governor_core.chain.call import Call, CallNext
from governor_core.chain.services import Services
from governor_core.outcome import Outcome
from governor_core.policy.effects import Read
from governor_core.telemetry.events import EventKind


class ReadStage:
    def __init__(self, services: Services, cache: Cache, *, merge: bool = True) -> None:
        self._keying = Keying(services)
        self._cache = cache
        self._merge = merge

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        state = await self._keying.state_of(call)
        if state is None:
            return await call_next(call)
        compute = functools.partial(_compute, call_next, call, call.attach(state))
        outcome = await self._cache.get_or_compute(state, compute, merge=self._merge and not call.shadow)
        if state.kind is not EventKind.BYPASS:
            call.decision.kind = state.kind
        if state.entry is not None and state.kind in (EventKind.HIT, EventKind.JOIN):
            call.decision.fingerprint, call.decision.time_saved = state.entry.fingerprint, state.entry.seconds
        call.bypass(state.bypass_reason)
        return outcome


async def _compute(call_next: CallNext, call: Call, state: CacheState) -> Computed:
    assert isinstance(call.policy, Read)
    call.bypass(state.bypass_reason)
    outcome = await call_next(call)
    if call.children.running:
        call.bypass("a call that it made was still running")
    is_result = outcome.has_value and not outcome.failed
    if is_result and call.bypass_reason is None:
        try:
            if call.policy.etag is not None and await etag_of(call) != state.etag:
                call.bypass("its etag changed while it ran")
            elif call.route.marking.needs_more or callable(call.policy.ttl):
                complete(state, call, outcome)
        except Uncacheable as why:
            call.bypass(str(why))
    state.bypass(call.bypass_reason)
    if not is_result or state.bypass_reason is not None:
        return Computed(outcome)
    return Computed(outcome, call.fingerprint(outcome), call.last_try.seconds)
