"""Emits the one event of each call."""

from typing import Any

from governor_core.calls.call import Call, Proceed
from governor_core.events import EventKind, Events
from governor_core.outcome import Outcome
from governor_core.runtime import unwinding

_MAX_NAME = 200


async def report(events: Events, proceed: Proceed, call: Call) -> Outcome[Any]:
    name = call.tool.name[:_MAX_NAME]
    try:
        outcome = await proceed(call)
    except BaseException:
        unwinding(lambda: events.emit(EventKind.BYPASS, "cancelled", name, call.caller, arguments=call.args))
        raise
    events.emit(
        call.kind,
        outcome.reason,
        name,
        call.caller,
        seconds=call.seconds,
        saved=call.saved,
        failed=outcome.failed,
        retries=call.retries,
        batch_size=call.batch_size,
        loop=call.loop,
        attempt_id=outcome.attempt_id,
        arguments=call.args,
        result=outcome.value if outcome.has_value else outcome.error,
    )
    return outcome
