"""What the application can do about once-only writes whose outcome is unknown."""

import os
from typing import Any

from governor_core import attempts, marks, options
from governor_core.attempts import Attempt, AttemptState, Filed
from governor_core.calls import results
from governor_core.engine import Engine
from governor_core.errors import Unrepresentable
from governor_core.events import EventKind
from governor_core.ledger.ledger import Visit
from governor_core.outcome import NOTHING, Outcome, Status
from governor_core.runtime import Runtime
from governor_core.stores.protocol import LOSS, Record


async def unsettled(engine: Engine, runtime: Runtime) -> list[Attempt]:
    records = await engine.ledger.ask(Visit(runtime), engine.ledger.store.records, attempts.PREFIX)
    found = {
        filed.id: filed.public()
        for filed in attempts.filed_in(records)
        if filed.state is not AttemptState.DONE and not filed.is_over(engine.clock())
    }
    return sorted(found.values(), key=lambda attempt: attempt.started)


async def settle(engine: Engine, runtime: Runtime, attempt_id: str, applied: bool, result: Any) -> None:
    key = attempts.key_in(options.text("attempt_id", attempt_id))
    if not options.flag("applied", applied) and result is not NOTHING:
        raise TypeError("result= goes with applied=True")
    ledger, visit = engine.ledger, Visit(runtime)
    while unknown := await _unknown_records(engine, visit, key, attempt_id, applied):
        name, record, filed = unknown[-1]  # the one that names the others goes last
        done = _as_done(engine, filed, result) if applied else None
        if applied:  # it may have landed after its grace
            changed = marks.changed_from_outside(["*"]) if filed.marks is None else tuple(filed.marks)
            await ledger.tell(visit, ledger.hold(changed, filed.public().tool or "settle()").end())
        in_the_way = await ledger.ask(visit, ledger.store.swap, name, record.token, done, True)
        if in_the_way is None and len(unknown) == 1:
            reason = f"the application settled it as {'applied' if applied else 'not applied'}"
            engine.events.emit(EventKind.SETTLE, reason, filed.public().tool, attempt_id=attempt_id)
            return


async def _unknown_records(
    engine: Engine, visit: Visit, key: str, attempt_id: str, applied: bool
) -> list[tuple[str, Record, Filed]]:
    """Those of an attempt that are still to be settled. Raises if it cannot be."""
    found, keys = [], [key] if key.isalnum() and key.isascii() else []
    for each in keys:
        record = await engine.ledger.ask(visit, engine.ledger.store.read, attempts.PREFIX + each)
        filed = record and Filed.read(each, record)
        if record and filed and filed.id == attempt_id and not filed.is_over(engine.clock()):
            found.append((attempts.PREFIX + each, record, filed))
            keys += [other for other in filed.keys if other not in keys]
    states = {filed.state for _, _, filed in found}
    if not found:
        raise LookupError(f"there is no attempt {attempt_id!r}: it was released, or its window has passed")
    if AttemptState.RUNNING in states:
        raise ValueError(f"the attempt {attempt_id!r} is still running")
    if AttemptState.DONE in states and not applied:
        raise ValueError(f"the attempt {attempt_id!r} is known to have taken effect")
    return [(name, record, filed) for name, record, filed in found if filed.state is not AttemptState.DONE]


async def accept_loss(engine: Engine, runtime: Runtime) -> None:
    ledger, visit = engine.ledger, Visit(runtime)
    if record := await ledger.ask(visit, ledger.store.read, LOSS):
        await ledger.ask(visit, ledger.store.swap, LOSS, record.token, None, True)
        engine.events.emit(EventKind.SETTLE, "the application accepted the loss of once-only records")


def _as_done(engine: Engine, filed: Filed, result: Any) -> Record:
    filed.state = AttemptState.DONE
    filed.restart_window(engine.settings.clock() if engine.settings.clock else None)
    if result is not NOTHING:
        try:
            filed.result = results.pack(Outcome(Status.EXECUTED, "", result), engine.settings.max_value_bytes)
        except Unrepresentable as why:
            raise ValueError(f"result= cannot be stored: {why}") from None
    return Record(os.urandom(12).hex(), filed.packed(), filed.kept)
