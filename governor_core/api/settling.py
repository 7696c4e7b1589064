"""What the application can do about once-only attempts: list, settle and release them."""

import contextlib
import os
from typing import Any

from governor_core._util import validate
from governor_core._util.runtime import Runtime
from governor_core.cache import results
from governor_core.engine.engine import Engine
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import marks
from governor_core.once import attempts, changes
from governor_core.once.attempts import Attempt, AttemptState, Filed
from governor_core.outcome import NOTHING, Outcome, Status
from governor_core.stores.client.client import Visit
from governor_core.stores.client.operations import Clearing
from governor_core.stores.protocol import LOSS, Record
from governor_core.telemetry.events import EventKind


async def unsettled(engine: Engine, runtime: Runtime) -> list[Attempt]:
    records = await engine.ledger.ask(Visit(runtime), engine.ledger.store.records, attempts.PREFIX)
    found = {
        filed.id: filed.public()
        for filed in attempts.filed_in(records)
        if filed.state is not AttemptState.DONE and not filed.is_over(engine.clock())
    }
    return sorted(found.values(), key=lambda attempt: attempt.started)


async def settle(engine: Engine, runtime: Runtime, attempt_id: str, applied: bool, result: Any) -> None:
    if not validate.flag("applied", applied) and result is not NOTHING:
        raise TypeError("result= goes with applied=True")
    ledger, visit = engine.ledger, Visit(runtime)
    while True:
        found = await _records_of(engine, visit, attempt_id)
        unknown = [each for each in found if each[2].state is not AttemptState.DONE]
        if len(unknown) < len(found) and not applied:
            raise ValueError(
                f"the attempt {attempt_id!r} is known to have taken effect; to let it run again, release it"
            )
        if not unknown:
            return
        name, record, filed = unknown[-1]  # the one that names the others goes last
        has_lost_its_worker = filed.has_lost_its_worker
        done = _as_done(engine, filed, result) if applied else None
        if applied:
            await _note_effect(engine, visit, filed, is_logged=not has_lost_its_worker)
        in_the_way = await ledger.ask(visit, ledger.store.swap, name, record.token, done, True)
        if in_the_way is None and len(unknown) == 1:
            reason = f"the application settled it as {'applied' if applied else 'not applied'}"
            engine.events.emit(EventKind.SETTLE, reason, filed.tool, attempt_id=attempt_id)
            return


async def release(engine: Engine, runtime: Runtime, attempt_id: str) -> None:
    visit = Visit(runtime)
    found = [filed for _, _, filed in await _records_of(engine, visit, attempt_id)]
    if all(filed.state is not AttemptState.DONE for filed in found):
        raise ValueError(f"the attempt {attempt_id!r} is not known to have taken effect; settle it")
    await engine.chains.once.free(visit, found[0])
    engine.events.emit(EventKind.SETTLE, "the application released it", found[0].tool, attempt_id=attempt_id)


async def clear_keeping_later_writes(engine: Engine, visit: Visit) -> None:
    """Clearing empties the write log, so what it says of each attempt that was followed is written again."""
    ledger, followed = engine.ledger, []
    with contextlib.suppress(StoreError):
        records = await ledger.ask(visit, ledger.store.records, attempts.PREFIX)
        for filed in {each.id: each for each in attempts.filed_in(records) if each.marks}.values():
            if entry := await changes.last_write_after(ledger, visit, filed):
                followed.append(ledger.hold(marks.of_writes(filed.marks or ()), entry))
    await ledger.tell(visit, Clearing())
    for hold in followed:
        await ledger.tell(visit, hold.end())


async def _note_effect(engine: Engine, visit: Visit, filed: Filed, *, is_logged: bool) -> None:
    """Invalidates the attempt's resources, as it may have landed after its grace."""
    changed = marks.changed_from_outside(["*"]) if filed.marks is None else tuple(filed.marks)
    hold = engine.ledger.hold(changed, filed.tool or "settle()")
    if not is_logged:
        hold.log(marks.of_writes(filed.marks or ()), marks.log_entry(filed.tool, filed.id))
    await engine.ledger.tell(visit, hold.end())
    await engine.chains.once.undo.note_end(visit, filed)


async def _records_of(engine: Engine, visit: Visit, attempt_id: str) -> list[tuple[str, Record, Filed]]:
    """The records of an attempt, under each of its keys. Raises if it is gone or is still running."""
    key = attempts.key_in(validate.text("attempt_id", attempt_id))
    found, keys = [], [key] if key.isalnum() and key.isascii() else []
    for each in keys:
        record = await engine.ledger.ask(visit, engine.ledger.store.read, attempts.PREFIX + each)
        filed = record and Filed.read(each, record)
        if record and filed and filed.id == attempt_id and not filed.is_over(engine.clock()):
            found.append((attempts.PREFIX + each, record, filed))
            keys += [other for other in filed.keys if other not in keys]
    if not found:
        raise LookupError(f"there is no attempt {attempt_id!r}: it was released, or its window has passed")
    if any(filed.state is AttemptState.RUNNING for _, _, filed in found):
        raise ValueError(f"the attempt {attempt_id!r} is still running")
    return found


async def accept_loss(engine: Engine, runtime: Runtime) -> None:
    ledger, visit = engine.ledger, Visit(runtime)
    if record := await ledger.ask(visit, ledger.store.read, LOSS):
        await ledger.ask(visit, ledger.store.swap, LOSS, record.token, None, True)
        engine.events.emit(EventKind.SETTLE, "the application accepted the loss of once-only records")


def _as_done(engine: Engine, filed: Filed, result: Any) -> Record:
    is_withheld, filed.state, filed.result = filed.is_withheld, AttemptState.DONE, b""
    filed.restart_window(engine.settings.clock() if engine.settings.clock else None)
    if result is not NOTHING:
        try:
            filed.result = results.pack(Outcome(Status.EXECUTED, "", result), engine.settings.max_value_bytes)
        except Unrepresentable as why:
            raise ValueError(f"result= cannot be stored: {why}") from None
    return Record(os.urandom(12).hex(), filed.packed(withheld=is_withheld), filed.kept)
