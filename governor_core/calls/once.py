"""Lets a write with `once_within` take effect at most once."""

import contextlib
import dataclasses
import time
from typing import Any

from governor_core import attempts, keys, spelling
from governor_core.attempts import AttemptState, Filed
from governor_core.calls import results
from governor_core.calls.call import NOT_RUN, Call, Proceed, refused, running_call
from governor_core.calls.writes import changed_marks
from governor_core.errors import StoreError, Unrepresentable, Warnings
from governor_core.events import EventKind
from governor_core.ledger.duties import Claim
from governor_core.ledger.ledger import Ledger
from governor_core.outcome import Outcome, Status
from governor_core.policy import Write
from governor_core.runtime import pause, unwinding
from governor_core.stores.protocol import LOSS, Clock, Record

# Longer than a lease, so that a repeat learns whether the first attempt's worker is dead.
_LONGEST_WAIT = 5.0
_UNKNOWN = (
    f"{NOT_RUN} An earlier attempt at it failed, and its outcome is unknown: it may have taken effect. "
    "Do not repeat it, even with other arguments. Check whether it took effect, or tell the user."
)


def idempotency_key() -> str:
    """Inside a once-only write, a key to pass downstream.

    It is the same for the same namespace, user, tool and arguments, in every process and on every try.
    """
    call = running_call()
    while call is not None and not call.once_keys:
        call = call.parent
    if call is None:
        raise LookupError(
            "idempotency_key() works only inside a tool that is declared Write(once_within=...)"
        )
    return call.once_keys[0]


class Once:
    def __init__(
        self,
        ledger: Ledger,
        warnings: Warnings,
        namespace: str,
        own_clock: Clock | None,
        max_bytes: int,
        wait: float,
    ) -> None:
        self._ledger = ledger
        self._warnings = warnings
        self._namespace = namespace
        self._own_clock = own_clock
        self._clock = own_clock or time.time
        self._max_bytes = max_bytes
        self._wait = min(wait, _LONGEST_WAIT)

    def warn_of_weak_store(self) -> None:
        if weakness := self._ledger.store.weakness():
            self._warnings.once(weakness)

    async def __call__(self, proceed: Proceed, call: Call) -> Outcome[Any]:
        assert isinstance(call.policy, Write) and call.policy.once_within
        with contextlib.suppress(Unrepresentable):
            digests = spelling.once_digests(call.request, call.policy.ignore, self._max_bytes)
            call.once_keys = [attempts.key_for(self._namespace, call.caller, each) for each in digests]
        if call.switched_off:
            return await proceed(call)
        if not call.once_keys:
            return refused(
                call, "its arguments cannot be keyed", f"{NOT_RUN} Its arguments are too large or complex."
            )
        if not call.shadow:
            self.warn_of_weak_store()
        filed = Filed.new(
            call.once_keys[0], call.tool.name, call.caller, call.policy.once_within, self._clock()
        )
        filed.keys, filed.marks = call.once_keys, changed_marks(call)
        filed.restart_window(self._own_time(), self._ledger.grace)
        return await self._under_claims(proceed, call, filed, 0)

    async def _under_claims(self, proceed: Proceed, call: Call, filed: Filed, held: int) -> Outcome[Any]:
        """Claims each of its keys inside the one before, so that the first outlasts the others."""
        if held == len(filed.keys):
            return await self._refusal_after_loss(call, filed) or await proceed(call)
        key = filed.keys[held]
        claim = Claim(attempts.PREFIX + key, lambda: self._while_running(filed), filed.kept, durable=True)
        try:
            if repeat := await self._claim(call, key, filed, claim):
                return repeat
        except StoreError as failure:
            return _unrecorded(call, failure)
        return await self._attempt(
            lambda call: self._under_claims(proceed, call, filed, held + 1), call, filed, claim
        )

    async def _claim(self, call: Call, key: str, filed: Filed, claim: Claim) -> Outcome[Any] | None:
        """Takes the claim, or gives the answer for a call that may not run."""
        deadline, interval, replacing = time.monotonic() + self._wait, 0.005, None
        while record := await self._ledger.take(call.visit, claim, replacing):
            earlier = Filed.read(key, record)
            replacing = None
            if earlier.is_over(self._clock()):
                replacing = record.token
            elif (
                earlier.state is AttemptState.PAUSED
                and earlier.resume
                and earlier.resume == _resume_name(call)
            ):
                replacing, filed.facts = record.token, earlier.facts
                filed.keys = list(dict.fromkeys([*filed.keys, *earlier.keys]))  # a deploy may lie between
            elif earlier.state is AttemptState.RUNNING and _may_wait(call) and time.monotonic() < deadline:
                await pause(call.runtime, interval := min(2 * interval, 0.1))
            else:
                return _repeat(call, earlier)
        return None

    async def _attempt(self, proceed: Proceed, call: Call, filed: Filed, claim: Claim) -> Outcome[Any]:
        call.attempt_id = filed.id
        try:
            outcome = await proceed(call)
        except BaseException:
            unwinding(
                lambda: call.when_over(lambda: self._ledger.tell_soon(self._ended(call, None, filed, claim)))
            )
            raise
        if call.timed_out and outcome.failed:  # its window begins only when it has really ended
            call.when_over(lambda: self._ledger.tell_soon(self._ended(call, None, filed, claim)))
        else:
            await self._ledger.tell(call.visit, self._ended(call, outcome, filed, claim))
        if call.ran:
            outcome.attempt_id = filed.id
        return outcome

    async def _refusal_after_loss(self, call: Call, filed: Filed) -> Outcome[Any] | None:
        """Looked for after the claim, since the store may be replaced at any moment before it."""
        try:
            loss = await self._ledger.ask(call.visit, self._ledger.store.read, LOSS)
        except StoreError as failure:
            return _unrecorded(call, failure)
        if loss is not None and self._clock() - _time_of(loss) < filed.window:
            reason = (
                "the store lost its once-only records; wait out the window, or call accept_lost_attempts()"
            )
            return refused(
                call, reason, f"{NOT_RUN} It cannot be told whether it was done before. Tell the user."
            )
        return None

    def _ended(self, call: Call, outcome: Outcome[Any] | None, filed: Filed, claim: Claim) -> Claim:
        if not call.ran:
            return claim.end()
        ended = dataclasses.replace(filed, state=AttemptState.UNKNOWN)
        if call.paused:
            ended.state, ended.resume = AttemptState.PAUSED, _resume_name(call)
        elif outcome is not None and not outcome.failed and not call.raised_inside and not call.unjudged:
            ended.state = AttemptState.DONE
            with contextlib.suppress(Unrepresentable):
                ended.result = results.pack(outcome, self._max_bytes)
        ended.restart_window(self._own_time())
        return claim.end(ended.packed(), ended.kept)

    def _while_running(self, filed: Filed) -> bytes:
        # A worker that has gone silent may only be stalled, so a short window still lasts the grace.
        filed.restart_window(self._own_time(), self._ledger.grace)
        return filed.packed()

    def _own_time(self) -> float | None:
        return self._own_clock() if self._own_clock else None


def _repeat(call: Call, earlier: Filed) -> Outcome[Any]:
    if earlier.state is AttemptState.DONE:
        outcome = _already_done(call, earlier)
    elif earlier.state is AttemptState.PAUSED:
        outcome = refused(
            call, "an equal call is paused", f"{NOT_RUN} The same call is waiting for approval."
        )
    elif earlier.state is AttemptState.RUNNING and _is_outermost(call):
        outcome = refused(
            call, "an equal call is still running", f"{NOT_RUN} The same call is still running."
        )
    else:
        outcome = refused(call, "outcome unknown: an earlier attempt may have taken effect", _UNKNOWN)
    outcome.attempt_id = earlier.id
    return outcome


def _already_done(call: Call, earlier: Filed) -> Outcome[Any]:
    call.kind = EventKind.ALREADY_DONE
    reason, notice = "an equal call has taken effect", "This was already done, and was not done again."
    try:
        outcome = results.unpack(earlier.result, Status.ALREADY_DONE, reason, call.request.function)
    except Unrepresentable:
        return Outcome(Status.ALREADY_DONE, reason, notice=f"{notice} Its result is not available.")
    outcome.notice = f"{notice} This is the result of the first call."
    return outcome


def _unrecorded(call: Call, failure: StoreError) -> Outcome[Any]:
    return refused(call, f"it cannot be recorded: {failure}", f"{NOT_RUN} It can be tried again later.")


def _is_outermost(call: Call) -> bool:
    """False for a retry by something inside the call that holds the claim."""
    return all(set(call.once_keys).isdisjoint(ancestor.once_keys) for ancestor in call.ancestors)


def _may_wait(call: Call) -> bool:
    return call.runtime.may_wait() and _is_outermost(call) and not call.shadow


def _resume_name(call: Call) -> str | None:
    return call.request.id and keys.digest_of(call.request.id)


def _time_of(loss: Record) -> float:
    try:
        return float(loss.data)
    except ValueError:
        return float("inf")
