"""The stages that make a write, or a poll whose answer has changed, invalidate what it overlaps."""

from typing import Any

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache
from governor_core.chain.call import Call, CallNext
from governor_core.chain.services import Services
from governor_core.chain.tries import WriteEffect, effect_of, has_timed_out, may_still_land, when_over
from governor_core.keys import digests, marks
from governor_core.keys.marks import Marks
from governor_core.outcome import Outcome
from governor_core.stores.client.client import StoreClient
from governor_core.stores.client.operations import WriteHold

_MAX_POLLS = 10_000


async def hold_marks(services: Services, call_next: CallNext, call: Call) -> Outcome[Any]:
    """Holds a write's marks from before it starts until it can no longer land."""
    client, changed = services.client, changed_marks(call)
    if not changed:
        return await call_next(call)
    call.caller.wrote = True
    hold = client.hold(changed, call.tool.name)

    def ended() -> WriteHold:
        if not hold.running:
            return hold
        may_have_changed = effect_of(call.tries) is not WriteEffect.NOT_APPLIED and not call.paused
        if may_have_changed and services.declarations.may_have_once_only:
            hold.log(marks.of_writes(changed), marks.log_entry(call.tool.name, call.decision.attempt_id))
        return hold.end(may_still_land=may_still_land(call.tries))

    def end_when_over() -> None:
        when_over(call.tries, lambda: client.enqueue(ended()))

    call.scope.cleanups.append(end_when_over)
    await client.send(call.scope, hold)
    outcome = await call_next(call)
    if has_timed_out(call.tries):
        end_when_over()
    elif call.decision.attempt_id is not None:  # the once-only stage sends it with the ends of its claims
        await client.defer(call.scope, ended())
    else:
        await client.send(call.scope, ended())
    return outcome


class Polls:
    """The stage of a poll, which invalidates like a write whenever its answer is new."""

    def __init__(self, client: StoreClient) -> None:
        self._client = client
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()
        # Forgetting an answer makes the next one a first, which invalidates.
        self._answers: LRUCache[str, str | None] = LRUCache(_MAX_POLLS)

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        changed = changed_marks(call)
        outcome = await call_next(call)
        if call.paused or not changed:
            return outcome
        poll = digests.digest_of(call.caller.audiences["session"], call.tool.origin, call.digest, *changed)
        answer = call.fingerprint(outcome) if call.digest else None
        with self._lock:
            unchanged = answer is not None and self._answers.get(poll) == answer
        if not unchanged:
            await self._client.send(call.scope, self._client.hold(changed, call.tool.name).end())
            # Only now, or an equal poll could return before the invalidation is in place.
            with self._lock:
                self._answers[poll] = answer
        return outcome


def changed_marks(call: Call) -> Marks:
    reader = call.caller.reader
    try:
        return call.route.marking.changed(call.args, reader)
    except Exception as error:
        # The resources that it failed to name could be any, and any user's.
        call.bypass(
            f"its resources function failed with {type(error).__name__}, so it invalidated everything"
        )
        return tuple({*marks.changed_by_write(["*"], reader), *marks.changed_by_write(None, reader)})
