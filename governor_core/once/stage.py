"""The stage that claims a once-only write before it runs, and records how it ended."""

import contextlib
import dataclasses
import functools
import itertools
import time
from typing import Any

from governor_core._util.runtime import pause
from governor_core.cache import results
from governor_core.cache.writes import changed_marks, narrowed_marks
from governor_core.chain.call import NOT_RUN, Call, CallNext, refused
from governor_core.chain.services import Services
from governor_core.chain.tries import (
    TryStatus,
    WriteEffect,
    effect_of,
    has_timed_out,
    may_still_land,
    when_over,
)
from governor_core.errors import StoreError, Unrepresentable
from governor_core.once import attempts, changes, equality, identity, repeats
from governor_core.once.attempts import AttemptRecord, AttemptState, Failure
from governor_core.once.call_state import OnceState, is_outermost, is_resumed_by, resumed_by, shares_a_key
from governor_core.once.identity import ClaimKey
from governor_core.once.undo import Undo
from governor_core.outcome import Outcome
from governor_core.policy import blame
from governor_core.policy.effects import Write
from governor_core.policy.tool import HookLevel
from governor_core.quality.counts import sanitise_error
from governor_core.stores.client.client import StoreScope
from governor_core.stores.client.operations import LeasedRecord
from governor_core.stores.protocol import LOSS, Record

# Longer than a lease, so that a repeat learns whether the first attempt's worker is dead.
_LONGEST_WAIT = 5.0


@dataclasses.dataclass
class _Claimed:
    """An attempt, the claims that it has taken so far, and all that it has tried for."""

    record: AttemptRecord
    keys: list[ClaimKey]
    claims: list[tuple[ClaimKey, LeasedRecord]] = dataclasses.field(default_factory=list)
    tried: list[LeasedRecord] = dataclasses.field(default_factory=list)
    is_resumed: bool = False


class Once:
    def __init__(self, services: Services) -> None:
        self._client = services.client
        self._warnings = services.warnings
        self._declarations = services.declarations
        self._config = services.config
        self._clock = services.clock
        self.undo = Undo(services.client, services.declarations, services.warnings)

    def warn_of_weak_store(self) -> None:
        if weakness := self._client.store.weakness():
            self._warnings.once(weakness)

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        assert isinstance(call.policy, Write) and call.policy.once_within
        try:
            wanted, main = identity.claim_keys(self._config.namespace, call, self._config.max_value_bytes)
        except Unrepresentable:
            notice = f"{NOT_RUN} Its arguments are too large or complex."
            unkeyed = "its arguments cannot be keyed"
            return await call_next(call) if call.switched_off else refused(call, unkeyed, notice)
        state = call.attach(OnceState(frozenset(key.name for key in wanted), main))
        call.decision.is_same_call = functools.partial(
            equality.is_same_write, call.request, call.policy.ignore
        )
        if call.switched_off:
            return await call_next(call)
        if not call.shadow:
            self._warn(call)
        # Middleware or a conversion may have changed the arguments, and left it the same write.
        outer = call.parent
        if (
            outer
            and outer.decision.attempt_id
            and outer.is_on_its_way_to(call.tool)
            and shares_a_key(call, outer)
        ):
            return await self._under_outer_claim(call_next, call, outer, wanted)
        return await self._attempt(call_next, call, state, wanted)

    async def free(self, scope: StoreScope, attempt: AttemptRecord) -> None:
        """Deletes the records of an attempt that has ended. Raises `StoreError`."""
        store = self._client.store
        await self.undo.note_freed(scope, attempt)
        for key in reversed(attempt.all_keys):  # the one that its id names goes last
            record = await self._client.request(scope, store.read, attempts.PREFIX + key)
            if record is not None and AttemptRecord.read(key, record).id == attempt.id:
                await self._client.request(scope, store.swap, attempts.PREFIX + key, record.token, None, True)

    def _warn(self, call: Call) -> None:
        self.warn_of_weak_store()
        if unknown := identity.unknown_key_arguments(call):
            self._declarations.warn_of_once_key(call.tool.name, unknown[0], call.args)

    def _warn_after_running(self, call: Call) -> None:
        assert isinstance(call.policy, Write)
        caller = call.caller if call.caller.has_id else call.outermost_caller
        is_unknown = caller.user is None and not caller.has_id and not caller.is_sessionless
        if is_unknown and call.tool.level >= HookLevel.WRAPPER and call.policy.once_scope == "user":
            self._warnings.once(
                "A once-only write was made in a run with neither a user nor a conversation id, so another "
                "run can repeat it. Run the agent inside `with governor.session(id, user=...)`."
            )
        if call.last_try.status is TryStatus.DEFERRED:
            self._warnings.once(
                f"{call.tool.name!r} is once-only, but gives a generator or a coroutine, whose work is not "
                "done when it returns. Do the work in the tool, and return a plain value."
            )

    async def _under_outer_claim(
        self, call_next: CallNext, call: Call, outer: Call, wanted: list[ClaimKey]
    ) -> Outcome[Any]:
        """Runs a call under the claims that an outer hook has taken for it, and claims only the rest."""
        state, outer_state, outer_try = call.state(OnceState), outer.state(OnceState), outer.last_try
        assert state is not None and outer_state is not None
        state.idempotency_key, outer_try.reached = outer_state.idempotency_key, call.tool.level
        had_failed, outer_try.raised_inside = outer_try.raised_inside, True  # until it is known to be done
        if rest := [key for key in wanted if key.name not in outer_state.keys]:
            outcome = await self._attempt(call_next, call, state, rest, is_inner=True)
        else:
            outcome = await call_next(call)
        if effect_of(call.tries) is WriteEffect.APPLIED or call.paused:
            outer_try.raised_inside = had_failed
        return outcome

    async def _attempt(
        self,
        call_next: CallNext,
        call: Call,
        state: OnceState,
        wanted: list[ClaimKey],
        *,
        is_inner: bool = False,
    ) -> Outcome[Any]:
        assert isinstance(call.policy, Write) and call.policy.once_within
        record = AttemptRecord.new(
            wanted[0].name, call.tool.name, call.caller, call.policy.once_within, self._clock()
        )
        record.use_idempotency_key(state.idempotency_key)
        record.keys, record.marks = [key.name for key in wanted], changed_marks(call)
        self._keep_alive(record)
        attempt, main = _Claimed(record, wanted), state.idempotency_key

        outcome: Outcome[Any] | None = None

        def end_soon() -> None:
            taken = self._ended(call, outcome, attempt)
            for claim in [*(each.end() for each in attempt.tried if each not in taken), *taken]:
                self._client.enqueue(claim)

        def end_when_over() -> None:
            """After an interrupt or a timeout, the window begins only when the tool has really ended."""
            self._client.enqueue_deferred(call.scope)
            when_over(call.tries, end_soon)

        call.scope.cleanups.append(end_when_over)
        try:
            refusal = await self._claim_all(call, state, attempt) or await self._prepare(
                call, state, attempt, is_inner
            )
        except StoreError as failure:
            refusal = repeats.of_store_failure(call, failure)
        outcome = refusal or await call_next(call)
        if call.policy.undone_by and _has_surely_ended(call):
            with contextlib.suppress(StoreError):
                await self.undo.note_outcome(call, record, outcome, main)
        if has_timed_out(call.tries) and outcome.failed:
            end_when_over()
        else:
            await self._client.send(call.scope, *self._ended(call, outcome, attempt))
            attempt.tried.clear()
            attempt.claims.clear()
        if effect_of(call.tries) is not WriteEffect.NOT_APPLIED:
            outcome.attempt_id = record.id
            self._warn_after_running(call)
        return outcome

    async def _claim_all(self, call: Call, state: OnceState, attempt: _Claimed) -> Outcome[Any] | None:
        """Takes every claim, or gives the outcome of a call that may not run."""
        deadline = time.monotonic() + min(self._config.join_timeout, _LONGEST_WAIT)
        # Usually nothing is in the way, and one round trip takes all and reads what `_prepare` needs.
        claims = [self._new_claim(attempt, key) for key in attempt.keys]
        self._client.prefetch(
            call.scope, [("read", (LOSS,)), *self.undo.reads_for(call, state.idempotency_key)]
        )
        taken, found = await self._client.take_in_order(call.scope, claims)
        attempt.claims += zip(attempt.keys[:taken], claims[:taken], strict=True)
        if taken < len(claims):
            call.scope.forget_prefetched()  # it must be read after the last claim
        for key in itertools.islice(attempt.keys, taken, None):  # a resumed attempt adds those that it had
            if repeat := await self._claim(call, attempt, key, deadline, found):
                return repeat
            found = None
        return None

    def _new_claim(self, attempt: _Claimed, key: ClaimKey) -> LeasedRecord:
        data = functools.partial(self._while_running, attempt.record, key.is_private)
        claim = LeasedRecord(attempts.PREFIX + key.name, data, attempt.record.kept, durable=True)
        attempt.tried.append(claim)
        return claim

    async def _claim(
        self, call: Call, attempt: _Claimed, key: ClaimKey, deadline: float, found: Record | None
    ) -> Outcome[Any] | None:
        """Takes one claim. `found` is the record in its way, if one has been seen already."""
        record, interval, claim = attempt.record, 0.005, self._new_claim(attempt, key)
        found = found or await self._client.take(call.scope, claim)
        while found:
            earlier, replacing = AttemptRecord.read(key.name, found), None
            if earlier.is_over(self._clock()) or earlier.id == record.id:
                replacing = found.token
            elif is_resumed_by(earlier, call):
                replacing = found.token
                _take_over(attempt, earlier)
            elif key.is_conversation and not _is_own(call, earlier, key) and not _is_rival(record, earlier):
                await self._drop_conversation_claim(call, claim.key, found, earlier)
                return None
            elif earlier.state is AttemptState.RUNNING and _may_wait(call) and time.monotonic() < deadline:
                await pause(call.runtime, interval := min(2 * interval, 0.1))
            elif await self.undo.has_reversed(call, earlier, _is_own(call, earlier, key)):
                await self.free(call.scope, earlier)
                replacing = found.token
            else:
                outcome = await self._repeat(call, earlier, key)
                outcome.attempt_id = earlier.id
                return outcome
            found = await self._client.take(call.scope, claim, replacing)
        attempt.claims.append((key, claim))
        return None

    async def _drop_conversation_claim(
        self, call: Call, name: str, found: Record, earlier: AttemptRecord
    ) -> None:
        """Two users have made this write under one conversation id, so the id names no one conversation."""
        if earlier.state is AttemptState.DONE:
            await self._client.request(call.scope, self._client.store.swap, name, found.token, None, False)

    async def _repeat(self, call: Call, earlier: AttemptRecord, key: ClaimKey) -> Outcome[Any]:
        if not _is_own(call, earlier, key):
            return repeats.of_another_caller(call)
        if earlier.state is not AttemptState.DONE:
            return repeats.of_unfinished(call, earlier, is_retry=not is_outermost(call))
        running = [each.tool.name for each in call.ancestors]
        change = await changes.change_since(
            self._client, call.scope, self._declarations, earlier, call.caller.reader, running
        )
        return repeats.of_done(call, earlier, key, change)

    async def _prepare(
        self, call: Call, state: OnceState, attempt: _Claimed, is_inner: bool
    ) -> Outcome[Any] | None:
        """What is read after the claims, since the store may be replaced at any moment before them."""
        assert isinstance(call.policy, Write)
        client, record = self._client, attempt.record
        loss = await client.request(call.scope, client.store.read, LOSS)
        if loss is not None and self._clock() - _time_of(loss) < record.window:
            return repeats.of_lost_records(call)
        if not attempt.is_resumed and not is_inner:
            record.use_idempotency_key(await self.undo.idempotency_key(call, state.idempotency_key))
        if attempt.is_resumed or record.idempotency_key != state.idempotency_key:  # its id has changed
            await client.batch(call.scope, [claim for _, claim in attempt.claims])
        call.decision.attempt_id, state.idempotency_key = record.id, record.idempotency_key
        if call.policy.undone_by:
            await self.undo.register(call, record)
        return None

    def _ended(self, call: Call, outcome: Outcome[Any] | None, attempt: _Claimed) -> list[LeasedRecord]:
        """Ends the claims, last first, so that the one which the attempt's id names outlasts the others."""
        ended = dataclasses.replace(attempt.record, state=AttemptState.UNKNOWN)
        effect, last_try = effect_of(call.tries), call.last_try
        if call.paused:
            ended.state, ended.resume = AttemptState.PAUSED, resumed_by(call, outcome)
        elif outcome is not None and effect is WriteEffect.APPLIED:
            ended.state, ended.marks = AttemptState.DONE, narrowed_marks(call) or ended.marks
            with contextlib.suppress(Unrepresentable):
                ended.result = results.pack(outcome, self._config.max_value_bytes)
        elif last_try.failure is not None:
            is_transient = last_try.may_be_transient or len(call.tries) > 1
            ended.result = Failure(sanitise_error(blame.text_of(last_try.failure)), is_transient).packed()
        ended.restart_window(self._own_time())
        for key, claim in attempt.claims:
            if claim.running:
                claim.end(
                    None if effect is WriteEffect.NOT_APPLIED else ended.packed(withheld=not key.is_private),
                    ended.kept,
                )
        return [claim for _, claim in reversed(attempt.claims)]

    def _while_running(self, record: AttemptRecord, is_private: bool) -> bytes:
        self._keep_alive(record)
        return record.packed(withheld=not is_private)

    def _keep_alive(self, record: AttemptRecord) -> None:
        # A worker that has gone silent may only be stalled, so a short window still lasts the grace.
        record.restart_window(self._own_time(), self._client.grace)

    def _own_time(self) -> float | None:
        return self._config.clock() if self._config.clock else None


def _is_own(call: Call, earlier: AttemptRecord, key: ClaimKey) -> bool:
    """Whether the caller made the earlier attempt, and so may learn how it went."""
    was_anonymous = earlier.facts.get("user") is None
    if key.is_private:
        return not earlier.is_withheld and (was_anonymous or call.caller.user is not None)
    return key.is_conversation and was_anonymous and not earlier.is_withheld


def _is_rival(ours: AttemptRecord, other: AttemptRecord) -> bool:
    """Whether an equal call of the same user took this key with its others, and will give it back."""
    return other.state is AttemptState.RUNNING and other.facts.get("user") == ours.facts["user"]


def _has_surely_ended(call: Call) -> bool:
    """Whether it ran, and can have no further effect. An error may tell of a timeout further downstream."""
    has_run = effect_of(call.tries) is not WriteEffect.NOT_APPLIED and not call.paused
    return has_run and not may_still_land(call.tries) and not call.last_try.may_be_transient


def _take_over(attempt: _Claimed, paused: AttemptRecord) -> None:
    """A deploy or a sign-in may lie between a pause and its resumption, so their keys can differ."""
    record = attempt.record
    record.facts |= {name: paused.facts[name] for name in ("id", "started")}
    attempt.keys += [ClaimKey(name) for name in paused.all_keys if name not in record.keys]
    record.keys = list(dict.fromkeys([*paused.all_keys, *record.keys]))
    attempt.is_resumed = True


def _may_wait(call: Call) -> bool:
    return call.runtime.may_wait() and is_outermost(call) and not call.shadow


def _time_of(loss: Record) -> float:
    try:
        return float(loss.data)
    except ValueError:
        return float("inf")
