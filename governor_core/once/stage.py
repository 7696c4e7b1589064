"""The stage that claims a once-only write before it runs, and records how it ended."""

import contextlib
import dataclasses
import functools
import time
from typing import Any

from governor_core._util.runtime import pause, unwinding
from governor_core.cache import results
from governor_core.cache.writes import changed_marks, may_still_land
from governor_core.chain.call import NOT_RUN, Call, CallNext, refused, running_call
from governor_core.engine.services import Services
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import digests
from governor_core.once import attempts, changes, identity, repeats
from governor_core.once.attempts import AttemptRecord, AttemptState, Failure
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


def idempotency_key() -> str:
    """Inside a once-only write, a key to pass downstream.

    It is the same for calls that count as repeats of each other, in every process and on every try. It
    changes once the write has been undone or released.
    """
    call = running_call()
    while call is not None and call.idempotency_key is None:
        call = call.parent
    if call is None or call.idempotency_key is None:
        raise LookupError(
            "idempotency_key() works only inside a tool that is declared Write(once_within=...)"
        )
    return call.idempotency_key


@dataclasses.dataclass
class _Claimed:
    """An attempt, and the claims that it has taken so far."""

    record: AttemptRecord
    keys: list[ClaimKey]
    claims: list[tuple[ClaimKey, LeasedRecord]] = dataclasses.field(default_factory=list)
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
        call.once_keys, call.idempotency_key = [key.name for key in wanted], main
        if call.switched_off:
            return await call_next(call)
        if not call.shadow:
            self._warn(call)
        if (outer := _claimed_further_out(call)) is not None:
            return await self._under_outer_claim(call_next, call, outer, wanted)
        return await self._attempt(call_next, call, wanted)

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
        if call.is_deferred:
            self._warnings.once(
                f"{call.tool.name!r} is once-only, but gives a generator or a coroutine, whose work is not "
                "done when it returns. Do the work in the tool, and return a plain value."
            )

    async def _under_outer_claim(
        self, call_next: CallNext, call: Call, outer: Call, wanted: list[ClaimKey]
    ) -> Outcome[Any]:
        """For a call whose arguments were edited on the way, but which still counts as the same write."""
        outer.innermost, call.idempotency_key = call.tool.level, outer.idempotency_key
        was_unsure, outer.raised_inside = outer.raised_inside, True  # until it is known to have succeeded
        rest = [key for key in wanted if key.name not in outer.once_keys]
        outcome = await (self._attempt(call_next, call, rest, is_inner=True) if rest else call_next(call))
        if call.surely_succeeded(outcome) or call.paused:
            outer.raised_inside = was_unsure
        return outcome

    async def _attempt(
        self, call_next: CallNext, call: Call, wanted: list[ClaimKey], *, is_inner: bool = False
    ) -> Outcome[Any]:
        assert isinstance(call.policy, Write) and call.policy.once_within and call.idempotency_key
        record = AttemptRecord.new(
            wanted[0].name, call.tool.name, call.caller, call.policy.once_within, self._clock()
        )
        record.use_idempotency_key(call.idempotency_key)
        record.keys, record.marks = [key.name for key in wanted], changed_marks(call)
        self._keep_alive(record)
        attempt = _Claimed(record, wanted)

        def end_soon() -> None:
            for claim in self._ended(call, None, attempt):
                self._client.enqueue(claim)

        try:
            try:
                refusal = await self._claim_all(call, attempt) or await self._prepare(call, attempt, is_inner)
            except StoreError as failure:
                refusal = repeats.of_store_failure(call, failure)
            outcome = refusal or await call_next(call)
            if call.policy.undone_by and call.ran and not call.paused and not may_still_land(call, outcome):
                with contextlib.suppress(StoreError):
                    await self.undo.note_end(call.scope, record)
            if not (call.timed_out and outcome.failed):
                for claim in self._ended(call, outcome, attempt):
                    await self._client.send(call.scope, claim)
                    attempt.claims.pop()
        finally:
            # It was cancelled or has timed out. Its window begins only when it has really ended.
            if attempt.claims:
                unwinding(lambda: call.when_over(end_soon))
        if call.ran:
            outcome.attempt_id = record.id
            self._warn_after_running(call)
        return outcome

    async def _claim_all(self, call: Call, attempt: _Claimed) -> Outcome[Any] | None:
        """Takes every claim, or gives the outcome of a call that may not run."""
        deadline = time.monotonic() + min(self._config.join_timeout, _LONGEST_WAIT)
        for key in attempt.keys:  # a resumed attempt adds those that it had before
            if repeat := await self._claim(call, attempt, key, deadline):
                return repeat
        return None

    async def _claim(
        self, call: Call, attempt: _Claimed, key: ClaimKey, deadline: float
    ) -> Outcome[Any] | None:
        record, interval, replacing = attempt.record, 0.005, None
        data = functools.partial(self._while_running, record, key.is_private)
        claim = LeasedRecord(attempts.PREFIX + key.name, data, record.kept, durable=True)
        while found := await self._client.take(call.scope, claim, replacing):
            earlier, replacing = AttemptRecord.read(key.name, found), None
            if earlier.is_over(self._clock()) or earlier.id == record.id:
                replacing = found.token
            elif _is_resumed_by(earlier, call):
                replacing, key = found.token, key._replace(is_private=True)
                _take_over(attempt, earlier)
            elif key.is_conversation and earlier.is_withheld:
                await self._disown(call, claim.key, found, earlier)
                return None
            elif earlier.state is AttemptState.RUNNING and _may_wait(call) and time.monotonic() < deadline:
                await pause(call.runtime, interval := min(2 * interval, 0.1))
            elif await self.undo.has_reversed(call, earlier):
                await self.free(call.scope, earlier)
                replacing = found.token
            else:
                outcome = await self._repeat(call, earlier, key)
                outcome.attempt_id = earlier.id
                return outcome
        attempt.claims.append((key, claim))
        return None

    async def _disown(self, call: Call, name: str, found: Record, earlier: AttemptRecord) -> None:
        """Two users have made this write under one conversation id, so the id names no one conversation."""
        if earlier.state is AttemptState.DONE:
            await self._client.request(call.scope, self._client.store.swap, name, found.token, None, False)

    async def _repeat(self, call: Call, earlier: AttemptRecord, key: ClaimKey) -> Outcome[Any]:
        if earlier.is_withheld:
            return repeats.of_another_caller(call)
        if earlier.state is not AttemptState.DONE:
            return repeats.of_unfinished(call, earlier, is_retry=not _is_outermost(call))
        running = [each.tool.name for each in call.ancestors]
        change = await changes.change_since(self._client, call.scope, self._declarations, earlier, running)
        return repeats.of_done(call, earlier, key, change)

    async def _prepare(self, call: Call, attempt: _Claimed, is_inner: bool) -> Outcome[Any] | None:
        """What is read after the claims, since the store may be replaced at any moment before them."""
        assert isinstance(call.policy, Write) and call.idempotency_key
        client, record = self._client, attempt.record
        loss = await client.request(call.scope, client.store.read, LOSS)
        if loss is not None and self._clock() - _time_of(loss) < record.window:
            return repeats.of_lost_records(call)
        if not attempt.is_resumed and not is_inner:
            record.use_idempotency_key(await self.undo.idempotency_key(call, call.idempotency_key))
        if attempt.is_resumed or record.idempotency_key != call.idempotency_key:  # its id has changed
            for _, claim in attempt.claims:
                await client.request(call.scope, claim.send, client.store)
        call.attempt_id, call.idempotency_key = record.id, record.idempotency_key
        if call.policy.undone_by:
            await self.undo.register(call, record)
        return None

    def _ended(self, call: Call, outcome: Outcome[Any] | None, attempt: _Claimed) -> list[LeasedRecord]:
        """Ends the claims, last first, so that the one which the attempt's id names outlasts the others."""
        ended = dataclasses.replace(attempt.record, state=AttemptState.UNKNOWN)
        if call.paused:
            ended.state, ended.resume = AttemptState.PAUSED, _resume_name(call)
        elif outcome is not None and call.ran and call.surely_succeeded(outcome):
            ended.state = AttemptState.DONE
            with contextlib.suppress(Unrepresentable):
                ended.result = results.pack(outcome, self._config.max_value_bytes)
        elif call.failure is not None:
            is_transient = call.fault is blame.Fault.TRANSPORT or call.timed_out or call.ran_before
            ended.result = Failure(sanitise_error(blame.text_of(call.failure)), is_transient).packed()
        ended.restart_window(self._own_time())
        for key, claim in attempt.claims:
            if claim.running:
                claim.end(ended.packed(withheld=not key.is_private) if call.ran else None, ended.kept)
        return [claim for _, claim in reversed(attempt.claims)]

    def _while_running(self, record: AttemptRecord, is_private: bool) -> bytes:
        self._keep_alive(record)
        return record.packed(withheld=not is_private)

    def _keep_alive(self, record: AttemptRecord) -> None:
        # A worker that has gone silent may only be stalled, so a short window still lasts the grace.
        record.restart_window(self._own_time(), self._client.grace)

    def _own_time(self) -> float | None:
        return self._config.clock() if self._config.clock else None


def _claimed_further_out(call: Call) -> Call | None:
    """The same tool's call in an outer layer, if that holds a claim of this one's and has not run yet."""
    outer = call.parent
    if outer is None or outer.attempt_id is None or outer.tool.name != call.tool.name:
        return None
    reached = outer.tool.level if outer.innermost is None else outer.innermost
    return (
        outer if call.tool.level < reached and not set(call.once_keys).isdisjoint(outer.once_keys) else None
    )


def _is_resumed_by(earlier: AttemptRecord, call: Call) -> bool:
    is_paused = earlier.state is AttemptState.PAUSED and not earlier.is_withheld
    return is_paused and earlier.resume is not None and earlier.resume == _resume_name(call)


def _take_over(attempt: _Claimed, paused: AttemptRecord) -> None:
    """A deploy or a sign-in may lie between a pause and its resumption, so their keys can differ."""
    record = attempt.record
    record.facts |= {name: paused.facts[name] for name in ("id", "started")}
    attempt.keys += [ClaimKey(name) for name in paused.all_keys if name not in record.keys]
    record.keys = list(dict.fromkeys([*paused.all_keys, *record.keys]))
    attempt.is_resumed = True


def _is_outermost(call: Call) -> bool:
    """False for a retry by something inside the call that holds the claim."""
    return all(set(call.once_keys).isdisjoint(ancestor.once_keys) for ancestor in call.ancestors)


def _may_wait(call: Call) -> bool:
    return call.runtime.may_wait() and _is_outermost(call) and not call.shadow


def _resume_name(call: Call) -> str | None:
    return call.request.id and digests.digest_of(call.request.id)


def _time_of(loss: Record) -> float:
    try:
        return float(loss.data)
    except ValueError:
        return float("inf")
