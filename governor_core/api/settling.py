"""What the application can do about once-only attempts: list, settle and release them."""

import contextlib
import os
from typing import Any

from governor_core._util import validate
from governor_core._util.interrupts import releases_locks
from governor_core._util.runtime import Runtime
from governor_core.cache import results
from governor_core.engine.engine import Engine
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import marks
from governor_core.once import attempts, changes
from governor_core.once.attempts import Attempt, AttemptRecord, AttemptState
from governor_core.outcome import NOTHING, Outcome, Status
from governor_core.stores.client.client import StoreScope
from governor_core.stores.client.operations import Clearing
from governor_core.stores.protocol import LOSS, Record
from governor_core.telemetry.events import EventKind


@releases_locks
async def unsettled(engine: Engine, runtime: Runtime) -> list[Attempt]:
    records = await engine.services.client.request(
        StoreScope(runtime), engine.services.client.store.records, attempts.PREFIX
    )
    found = {
        attempt.id: attempt.public(engine.services.client.grace, engine.services.clock())
        for attempt in attempts.attempts_in(records)
        if attempt.state is not AttemptState.DONE and not attempt.is_over(engine.services.clock())
    }
    return sorted(found.values(), key=lambda attempt: attempt.started)


@releases_locks
async def settle(engine: Engine, runtime: Runtime, attempt_id: str, applied: bool, result: Any) -> None:
    if not validate.flag("applied", applied) and result is not NOTHING:
        raise TypeError("result= goes with applied=True")
    client, scope = engine.services.client, StoreScope(runtime)
    while True:
        found = await _records_of(engine, scope, attempt_id)
        unknown = [each for each in found if each[2].state is not AttemptState.DONE]
        if len(unknown) < len(found) and not applied:
            raise ValueError(
                f"the attempt {attempt_id!r} is known to have taken effect; to let it run again, release it"
            )
        if not unknown:
            return
        name, record, attempt = unknown[-1]  # the one that names the others goes last
        has_lost_its_worker = attempt.has_lost_its_worker
        done = _as_done(engine, attempt, result) if applied else None
        if applied:
            await _note_effect(engine, scope, attempt, is_logged=not has_lost_its_worker)
        in_the_way = await client.request(scope, client.store.swap, name, record.token, done, True)
        if in_the_way is None and len(unknown) == 1:
            reason = f"the application settled it as {'applied' if applied else 'not applied'}"
            engine.services.events.emit(EventKind.SETTLE, reason, attempt.tool, attempt_id=attempt_id)
            return


@releases_locks
async def release(engine: Engine, runtime: Runtime, attempt_id: str) -> None:
    scope = StoreScope(runtime)
    found = [attempt for _, _, attempt in await _records_of(engine, scope, attempt_id)]
    if all(attempt.state is not AttemptState.DONE for attempt in found):
        raise ValueError(f"the attempt {attempt_id!r} is not known to have taken effect; settle it")
    await engine.capabilities.once.free(scope, found[0])
    engine.services.events.emit(
        EventKind.SETTLE, "the application released it", found[0].tool, attempt_id=attempt_id
    )


async def clear_keeping_later_writes(engine: Engine, scope: StoreScope) -> None:
    """Clearing empties the write log, so what it says of each attempt that was followed is written again."""
    client, followed = engine.services.client, []
    with contextlib.suppress(StoreError):
        records = await client.request(scope, client.store.records, attempts.PREFIX)
        for attempt in {each.id: each for each in attempts.attempts_in(records) if each.marks}.values():
            if entry := await changes.last_write_after(client, scope, attempt):
                followed.append(client.hold(marks.of_writes(attempt.marks or ()), entry))
    await client.send(scope, Clearing())
    for hold in followed:
        await client.send(scope, hold.end())


async def _note_effect(engine: Engine, scope: StoreScope, attempt: AttemptRecord, *, is_logged: bool) -> None:
    """Invalidates the attempt's resources, as it may have landed after its grace."""
    changed = marks.changed_from_outside(["*"]) if attempt.marks is None else tuple(attempt.marks)
    hold = engine.services.client.hold(changed, attempt.tool or "settle()")
    if not is_logged:
        # When it landed is not known, so it is not taken for the last write if there is any other.
        is_only = await changes.last_write_after(engine.services.client, scope, attempt) is None
        hold.log(
            marks.of_writes(attempt.marks or ()),
            marks.log_entry(attempt.tool, attempt.id if is_only else None),
        )
    await engine.services.client.send(scope, hold.end())
    await engine.capabilities.once.undo.note_end(scope, attempt)


async def _records_of(
    engine: Engine, scope: StoreScope, attempt_id: str
) -> list[tuple[str, Record, AttemptRecord]]:
    """The records of an attempt, under each of its keys. Raises if it is gone or is still running."""
    key = attempts.key_in(validate.text("attempt_id", attempt_id))
    found, keys = [], [key] if key.isalnum() and key.isascii() else []
    for each in keys:
        record = await engine.services.client.request(
            scope, engine.services.client.store.read, attempts.PREFIX + each
        )
        attempt = record and AttemptRecord.read(each, record)
        if record and attempt and attempt.id == attempt_id and not attempt.is_over(engine.services.clock()):
            found.append((attempts.PREFIX + each, record, attempt))
            keys += [other for other in attempt.keys if other not in keys]
    if not found:
        raise LookupError(f"there is no attempt {attempt_id!r}: it was released, or its window has passed")
    if any(attempt.state is AttemptState.RUNNING for _, _, attempt in found):
        raise ValueError(f"the attempt {attempt_id!r} is still running")
    return found


@releases_locks
async def accept_loss(engine: Engine, runtime: Runtime) -> None:
    client, scope = engine.services.client, StoreScope(runtime)
    if record := await client.request(scope, client.store.read, LOSS):
        await client.request(scope, client.store.swap, LOSS, record.token, None, True)
        engine.services.events.emit(
            EventKind.SETTLE, "the application accepted the loss of once-only records"
        )


def _as_done(engine: Engine, attempt: AttemptRecord, result: Any) -> Record:
    is_withheld, attempt.state, attempt.result = (
        attempt.is_withheld,
        AttemptState.DONE,
        b"",
    )
    attempt.restart_window(engine.services.config.clock() if engine.services.config.clock else None)
    if result is not NOTHING:
        try:
            attempt.result = results.pack(
                Outcome(Status.EXECUTED, "", result), engine.services.config.max_value_bytes
            )
        except Unrepresentable as why:
            raise ValueError(f"result= cannot be stored: {why}") from None
    return Record(os.urandom(12).hex(), attempt.packed(withheld=is_withheld), attempt.kept)
