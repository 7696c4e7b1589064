"""What a call's result says of its resources and of how long it may be kept."""

import contextlib
import math
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from governor_core.chain.call import Call
from governor_core.chain.tries import WriteEffect, effect_of, may_still_land
from governor_core.outcome import Outcome
from governor_core.policy import result_data
from governor_core.policy.templates import Known

# What a framework makes of a tool that returned nothing.
_NOTHING = ("null", "None")


def known_before(call: Call) -> Known:
    return Known(call.caller.user)


def known_after(call: Call, outcome: Outcome[Any] | None) -> Known:
    """Includes the result only if it tells of all that the call did, which that of a retry does not."""
    if outcome is None or not outcome.has_value or not call.route.marking.needs_result:
        return known_before(call)
    if effect_of(call.tries) is not WriteEffect.APPLIED or may_still_land(call.tries):
        return known_before(call)
    return known_from(call.caller.user, _data(call, outcome))


def known_from(user: str | None, result: object) -> Known:
    try:
        readings = result_data.readings(result)
    except Exception:  # an object that raises on access names nothing
        return Known(user)
    # Text that encodes an object is no name itself, and a number is named as it was written.
    if any(isinstance(each, str) for each in readings):
        readings = [each for each in readings if not isinstance(each, float) and not _is_encoding(each)]
    return Known(user, tuple(readings))


def ttl_of(function: Callable[[Any], object], call: Call, outcome: Outcome[Any]) -> float:
    """Applies a `ttl` function. Raises its error, or `TypeError` if it gives no time.

    Where the value is not in the form that the function was written for, the shortest time counts.
    """
    reply, failures = call.last_try.reply, []
    is_as_returned = reply is None or (not reply.rendered and reply.data is None)
    if is_as_returned:
        try:
            return _seconds(function(outcome.value))
        except Exception as error:
            failures.append(error)
    times = []
    for reading in result_data.readings(_data(call, outcome)):
        if not (is_as_returned and reading is outcome.value):
            try:
                times.append(_seconds(function(reading)))
            except Exception as error:
                failures.append(error)
    if times:
        return min(times)
    raise failures[0] if failures else TypeError("the result cannot be read")


def _data(call: Call, outcome: Outcome[Any]) -> Any:
    reply = call.last_try.reply
    return outcome.value if reply is None or reply.data is None else reply.data


def _is_encoding(reading: object) -> bool:
    return isinstance(reading, str) and (reading.lstrip()[:1] in ("{", "[", '"') or reading in _NOTHING)


def _seconds(given: object) -> float:
    if given is None:
        return 0.0
    if isinstance(given, timedelta):
        return max(0.0, given.total_seconds())
    if isinstance(given, int | float) and not isinstance(given, bool):
        with contextlib.suppress(OverflowError):
            if math.isfinite(given):
                return max(0.0, float(given))
    raise TypeError("a ttl function must return seconds, a timedelta or None")
