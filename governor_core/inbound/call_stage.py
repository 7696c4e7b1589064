"""Holds a call back for what the user has said, or has yet to say: a stop, a profile, a confirmation."""

import contextlib
import os
from typing import Any

from governor_core.chain.call import NOT_RUN, Call, Proceed, refused
from governor_core.chain.conversation import Desk
from governor_core.errors import StoreError, Unrepresentable, Warnings
from governor_core.inbound import confirm
from governor_core.inbound.confirm import Confirming
from governor_core.inbound.interrupt import Interrupting, notice_stop
from governor_core.inbound.pipeline import Pipeline
from governor_core.inbound.profiles import Profiling
from governor_core.keys import digests
from governor_core.outcome import Outcome, Status
from governor_core.policy.effects import Write
from governor_core.policy.tool import Layer
from governor_core.stores.client.client import Ledger
from governor_core.stores.protocol import Clock
from governor_core.telemetry.events import EventKind

_ASK = (
    f"{NOT_RUN} It needs the user's confirmation. Tell them exactly what it would do, ask them to answer "
    "yes or no, and end your turn. Do not call it again before they have answered."
)


class Screening:
    def __init__(
        self, pipeline: Pipeline, ledger: Ledger, warnings: Warnings, clock: Clock, max_bytes: int
    ) -> None:
        self._pipeline = pipeline
        self._ledger = ledger
        self._warnings = warnings
        self._clock = clock
        self._max_bytes = max_bytes

    async def listen(self, proceed: Proceed, call: Call) -> Outcome[Any]:
        """Runs no call of a turn that the user has asked to stop."""
        if call.turn is not None and self._pipeline._builtin(Interrupting) is not None:
            await notice_stop(self._desk(call))
        if call.turn is None or not call.turn.interrupted:
            return await proceed(call)
        call.kind = EventKind.STOP
        return Outcome(Status.STOPPED, "the user asked to stop", notice=f"{NOT_RUN} The user asked to stop.")

    async def admit(self, proceed: Proceed, call: Call) -> Outcome[Any]:
        """Refuses a tool outside the session's profile."""
        if call.is_left_alone:
            return await proceed(call)
        desk = self._desk(call)
        # What a tool does inside is its own affair, unless a model there asked for it.
        profiling = self._pipeline._builtin(Profiling) if call.parent is None or call.turn else None
        picked = (
            await profiling.profile_at(desk)
            if profiling and call.tool.exists and not call.tool.is_always_allowed
            else None
        )
        if picked and not picked[1].has(call.tool.name, call.policy.server or call.tool.server):
            notice = f"{NOT_RUN} That tool is not available in this conversation."
            return refused(call, f"it is outside the profile {picked[0]!r}", notice)
        return await proceed(call)

    async def confirm(self, proceed: Proceed, call: Call) -> Outcome[Any]:
        if not isinstance(call.policy, Write) or not call.policy.confirm or call.is_left_alone:
            return await proceed(call)
        if _is_confirmed_outside(call):
            return await proceed(call)
        confirming, desk = self._pipeline._builtin(Confirming), self._desk(call)
        if confirming is None:
            self._warnings.once(
                f"{call.tool.name!r} is declared confirm=True, but nothing can confirm it, so it is refused. "
                "Give the Governor inbound=Pipeline.default(), or a pipeline with two_phase_confirm()."
            )
            return refused(call, "nothing can confirm it", f"{NOT_RUN} It cannot be confirmed here.")
        try:
            # With the arguments that `ignore=` names, since it is exactly these that were confirmed.
            digest = digests.call_digest(call.tool.name, call.args, (), self._max_bytes)
            if (confirmed := await confirming.use(desk, digest)) is None:
                return await self._park(confirming, desk, call, digest)
        except (StoreError, Unrepresentable) as why:
            return refused(
                call, f"it cannot wait for confirmation: {why}", f"{NOT_RUN} It cannot be confirmed now."
            )
        call.confirmation = [confirmed]
        outcome = await proceed(call)
        if call.paused:
            with contextlib.suppress(StoreError):
                await confirming.give_back(desk, confirmed)
        return outcome

    async def _park(self, confirming: Confirming, desk: Desk, call: Call, digest: str) -> Outcome[Any]:
        if desk.caller.lasts_one_run:
            self._warnings.once(
                f"{call.tool.name!r} waits for a confirmation that cannot reach it, as this run has no "
                "conversation id. Run each turn inside `with governor.session(id, user=...)`."
            )
        step = os.urandom(8).hex() if call.step is None else digests.digest_of(repr(call.step))
        fields = confirm.as_fields(call.tool.name, call.request.args, digest, self._max_bytes)
        turns = [each.turn for each in (call, *call.ancestors) if each.turn]
        replaced = await confirming.park(desk, fields, step, turns[-1].invocation if turns else None)
        call.kind = EventKind.PARK
        notice = f"{_ASK} It replaces the call that was waiting before." if replaced else _ASK
        return Outcome(Status.REFUSED, "it waits for the user's confirmation", notice=notice)

    def _desk(self, call: Call) -> Desk:
        return Desk(self._ledger, self._clock, call.visit, call.outermost_caller, call.turn)


def _is_confirmed_outside(call: Call) -> bool:
    """A decorated function gets its arguments converted by the framework, and so as a call of its own."""
    outer = call.parent
    if outer is None or call.tool.layer is not Layer.DECORATOR or outer.tool.name != call.tool.name:
        return False
    is_on_its_way = Layer.DECORATOR not in (outer.tool.layer, outer.innermost)
    return bool(is_on_its_way and outer.confirmation and outer.confirmation.pop())
