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
    found = [
        filed.public()
        for filed in attempts.filed_in(records)
        if filed.state is not AttemptState.DONE and not filed.is_over(engine.clock())
    ]
    return sorted(found, key=lambda attempt: attempt.started)


async def settle(engine: Engine, runtime: Runtime, attempt_id: str, applied: bool, result: Any) -> None:
    key = attempts.key_in(options.text("attempt_id", attempt_id))
    if not options.flag("applied", applied) and result is not NOTHING:
        raise TypeError("result= goes with applied=True")
    ledger, visit, name = engine.ledger, Visit(runtime), attempts.PREFIX + key
    record = await ledger.ask(visit, ledger.store.read, name) if key.isalnum() and key.isascii() else None
    while True:
        filed = None if record is None else Filed.read(key, record)
        if record is None or filed is None or filed.id != attempt_id or filed.is_over(engine.clock()):
            raise LookupError(
                f"there is no attempt {attempt_id!r}: it was released, or its window has passed"
            )
        if filed.state is AttemptState.RUNNING:
            raise ValueError(f"the attempt {attempt_id!r} is still running")
        if filed.state is AttemptState.DONE:
            if applied:
                return
            raise ValueError(f"the attempt {attempt_id!r} is known to have taken effect")
        settled = _as_done(engine, filed, result) if applied else None
        if applied:  # it may have landed after its grace
            changed = marks.changed_from_outside(["*"]) if filed.marks is None else tuple(filed.marks)
            await ledger.tell(visit, ledger.hold(changed, filed.public().tool or "settle()").end())
        record = await ledger.ask(visit, ledger.store.swap, name, record.token, settled, True)
        if record is None:
            break
    reason = f"the application settled it as {'applied' if applied else 'not applied'}"
    engine.events.emit(EventKind.SETTLE, reason, filed.public().tool, attempt_id=attempt_id)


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
