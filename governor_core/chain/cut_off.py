"""Refuses a call that the provider cut off, before it can claim, invalidate or count against anything."""

from typing import Any

from governor_core.chain.call import NOT_RUN, Call, CallNext, refused
from governor_core.outcome import Outcome

CUT_OFF = (
    f"{NOT_RUN} The provider cut off your reply, for example at the length limit or by a content filter, "
    "so the arguments may be incomplete. If you still need it, make the call again, shorter if you can."
)


async def refuse_cut_off(call_next: CallNext, call: Call) -> Outcome[Any]:
    if call.switched_off:
        return await call_next(call)
    return refused(call, "the provider cut the call off", CUT_OFF)
