"""The stages that make a write, or a poll whose answer has changed, invalidate what it overlaps."""

from dataclasses import dataclass
from typing import Any

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache
from governor_core.cache.from_result import known_after, known_before
from governor_core.chain.call import Call, CallNext
from governor_core.chain.services import Services
from governor_core.chain.tries import WriteEffect, effect_of, has_timed_out, may_still_land, when_over
from governor_core.keys import digests, marks
from governor_core.keys.marks import Marks
from governor_core.outcome import Outcome
from governor_core.policy.templates import Known
from governor_core.stores.client.client import StoreClient
from governor_core.stores.client.operations import WriteHold

_MAX_POLLS = 10_000


@dataclass
class _Narrowed:
    """What a write has changed, now that its result has named its resources."""

    marks: Marks


async def hold_marks(services: Services, call_next: CallNext, call: Call) -> Outcome[Any]:
    """Holds a write's marks from before it starts until it can no longer land."""
    client, changed = services.client, changed_marks(call)
    if not changed:
        return await call_next(call)
    call.caller.wrote = True
    hold = client.hold(changed, call.tool.name)
    if call.route.marking.needs_result:
        hold.make_provisional()

    def ended() -> WriteHold:
        if not hold.running:
            return hold
        is_waiting = call.paused and not may_still_land(call.tries)
        may_have_changed = effect_of(call.tries) is not WriteEffect.NOT_APPLIED and not is_waiting
        if may_have_changed and services.declarations.may_have_once_only:
            entry = marks.log_entry(call.tool.name, call.decision.attempt_id)
            hold.log(marks.of_writes(narrowed_marks(call) or changed), entry)
        return hold.end(may_still_land=may_still_land(call.tries))

    def end_when_over() -> None:
        when_over(call.tries, lambda: client.enqueue(ended()))

    call.scope.cleanups.append(end_when_over)
    await client.send(call.scope, hold)
    outcome = await call_next(call)
    if call.route.marking.needs_result and (known := known_after(call, outcome)).readings:
        hold.narrow(call.attach(_Narrowed(changed_marks(call, known))).marks)
        if missing := [name for each in call.policy._templates for name in each.missing_from(known)]:
            outcome.reason += f"; its result does not fill {missing[0]}, so every value was invalidated"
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
        self._answers: LRUCache[str, tuple[str | None, Marks]] = LRUCache(_MAX_POLLS)

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        changed = changed_marks(call)
        outcome = await call_next(call)
        if call.paused or not changed:
            return outcome
        poll = digests.digest_of(call.caller.audiences["session"], call.tool.origin, call.digest, *changed)
        answer = call.fingerprint(outcome) if call.digest else None
        with self._lock:
            last_answer, last_named = self._answers.get(poll) or (None, ())
        if answer is None or answer != last_answer:
            named: Marks = ()
            if call.route.marking.needs_result:  # what has left its answer has changed too
                named = changed_marks(call, known_after(call, outcome))
                changed = tuple(dict.fromkeys((*(last_named or changed), *named)))
            await self._client.send(call.scope, self._client.hold(changed, call.tool.name).end())
            # Only now, or an equal poll could return before the invalidation is in place.
            with self._lock:
                self._answers[poll] = (answer, named)
        return outcome


def narrowed_marks(call: Call) -> Marks | None:
    """What a write that has ended changed, if its result told that."""
    narrowed = call.state(_Narrowed)
    return None if narrowed is None else narrowed.marks


def changed_marks(call: Call, known: Known | None = None) -> Marks:
    reader, marking = call.caller.reader, call.route.marking
    try:
        if marking.needs_more:
            return marking.changed_with(call.args, reader, known or known_before(call))
        return marking.changed(call.args, reader)
    except Exception as error:
        # The resources that it failed to name could be any, and any user's.
        call.bypass(
            f"its resources function failed with {type(error).__name__}, so it invalidated everything"
        )
        return tuple({*marks.changed_by_write(["*"], reader), *marks.changed_by_write(None, reader)})
