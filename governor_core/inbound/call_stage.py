"""The inbound stages of a tool call: the user's stop command, the tool profile and confirmation."""

import contextlib
import os
from typing import Any

from governor_core.chain.call import NOT_RUN, Call, CallNext, refused
from governor_core.chain.conversation import ConversationState
from governor_core.chain.services import Services
from governor_core.chain.tries import may_still_land
from governor_core.chain.turns import Turn
from governor_core.errors import StoreError, Unrepresentable
from governor_core.inbound import parked
from governor_core.inbound.confirm import Confirmations
from governor_core.inbound.interrupt import StopCommands, check_for_stop
from governor_core.inbound.pipeline import Pipeline
from governor_core.inbound.profiles import ProfileSelector
from governor_core.keys import digests
from governor_core.outcome import Outcome, Status
from governor_core.policy.effects import Write
from governor_core.policy.tool import Consent, HookLevel
from governor_core.telemetry.events import EventKind

_ASK = (
    f"{NOT_RUN} It needs the user's confirmation. Tell them exactly what it would do, ask them to answer "
    "yes or no, and end your turn. Do not call it again before they have answered. If they agree and you are "
    "not shown its result, call it again with exactly the same arguments."
)
_ALSO_WAITING = (
    "These calls were waiting too, and have not run: {calls}. If the user agreed to one, call it again with "
    "exactly the same arguments."
)


class _Confirmed:
    """Marks a call that the user has confirmed. One inner hook of the same call may use that up."""

    def __init__(self) -> None:
        self.unused = [True]


class CallScreening:
    def __init__(self, services: Services, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._client = services.client
        self._warnings = services.warnings
        self._clock = services.clock
        self._max_bytes = services.config.max_value_bytes

    @property
    def confirmations(self) -> Confirmations | None:
        return self._pipeline._builtin(Confirmations)

    def may_refuse(self, turn: Turn | None) -> bool:
        """Whether these stages might refuse a read, so that it must not take the fast path."""
        return (turn is not None and turn.interrupted) or self._pipeline._has_profiles()

    async def refuse_if_stopped(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        """Runs no call of a turn that the user has asked to stop."""
        if call.turn is not None and self._pipeline._builtin(StopCommands) is not None:
            conversation = self._conversation(call)
            if profiling := self._pipeline._builtin(ProfileSelector):
                profiling.prefetch(conversation)
            await check_for_stop(conversation)
        if call.turn is None or not call.turn.interrupted:
            return await call_next(call)
        call.decision.kind = EventKind.STOP
        return Outcome(Status.STOPPED, "the user asked to stop", notice=f"{NOT_RUN} The user asked to stop.")

    async def check_profile(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        """Refuses a tool outside the session's profile."""
        if call.is_left_alone:
            return await call_next(call)
        conversation = self._conversation(call)
        # A profile limits what a model may call, and not what a tool calls inside.
        profiling = self._pipeline._builtin(ProfileSelector) if call.parent is None or call.turn else None
        picked = (
            await profiling.current_profile(conversation)
            if profiling and call.tool.exists and not call.tool.is_always_allowed
            else None
        )
        if picked and not picked[1].has(call.tool.name, call.policy.server or call.tool.server):
            notice = f"{NOT_RUN} That tool is not available in this conversation."
            return refused(call, f"it is outside the profile {picked[0]!r}", notice)
        return await call_next(call)

    async def confirm(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        if not isinstance(call.policy, Write) or not call.policy.confirm or call.is_left_alone:
            return await call_next(call)
        if _is_confirmed_outside(call):
            return await call_next(call)
        if call.request.ask_user is not None:
            return await self._after_asking(call_next, call, await call.request.ask_user())
        confirming, conversation = self.confirmations, self._conversation(call)
        if call.request.is_approved is not None and call.request.is_approved():
            return await self._run_approved(call_next, call)
        if confirming is None:
            self._warnings.once(
                f"{call.tool.name!r} is declared confirm=True, but nothing can confirm it, so it is refused. "
                "Give the Governor inbound=Pipeline.default(), or a pipeline with two_phase_confirm()."
            )
            return refused(call, "nothing can confirm it", f"{NOT_RUN} It cannot be confirmed here.")
        try:
            digest = self._digest_of(call)
            if (confirmed := await confirming.use(conversation, digest)) is None:
                return await self._park(confirming, conversation, call, digest)
        except (StoreError, Unrepresentable) as why:
            return refused(
                call, f"it cannot wait for confirmation: {why}", f"{NOT_RUN} It cannot be confirmed now."
            )
        call.attach(_Confirmed())
        outcome = await call_next(call)
        if call.paused and not may_still_land(call.tries):
            with contextlib.suppress(StoreError):
                await confirming.give_back(conversation, confirmed.call)
        elif confirmed.allowed and confirmed.call["state"] == "issued" and outcome.notice is None:
            # The model did not make this call, and may take it for all that the user agreed to.
            outcome.notice = _ALSO_WAITING.format(calls=parked.describe(confirmed.allowed))
        return outcome

    async def _after_asking(self, call_next: CallNext, call: Call, consent: Consent) -> Outcome[Any]:
        if consent == "yes":
            call.attach(_Confirmed())
            return await call_next(call)
        if consent == "asked":
            call.decision.kind = EventKind.PARK
            return Outcome(Status.REFUSED, "it waits for the user's confirmation")
        if consent == "no":
            return refused(call, "the user declined it", f"{NOT_RUN} The user declined it.")
        notice = f"{NOT_RUN} It needs the user's confirmation, and this client cannot ask for that."
        return refused(call, "the client cannot ask for confirmation", notice)

    async def _run_approved(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        """Runs a call that a person approves in the framework. A later yes must not run it again."""
        if (confirming := self.confirmations) is not None:
            with contextlib.suppress(StoreError, Unrepresentable):
                await confirming.use(self._conversation(call), self._digest_of(call), any_state=True)
        call.attach(_Confirmed())
        return await call_next(call)

    def _digest_of(self, call: Call) -> str:
        # With the arguments that `ignore=` names, since it is exactly these that were confirmed.
        return digests.call_digest(call.tool.name, call.args, (), self._max_bytes)

    async def _park(
        self, confirming: Confirmations, conversation: ConversationState, call: Call, digest: str
    ) -> Outcome[Any]:
        if conversation.caller.lasts_one_run:
            self._warnings.once(
                f"{call.tool.name!r} waits for a confirmation that cannot reach it, as this run has no "
                "conversation id. Run each turn inside `with governor.session(id, user=...)`."
            )
        step = os.urandom(8).hex() if call.step is None else digests.digest_of(repr(call.step))
        fields = parked.as_fields(call, digest, step, self._max_bytes)
        turns = [each.turn for each in (call, *call.ancestors) if each.turn]
        replaced = await confirming.park(conversation, fields, turns[-1].invocation if turns else None)
        call.decision.kind = EventKind.PARK
        notice = f"{_ASK} It replaces {parked.describe(replaced)}, which was dropped." if replaced else _ASK
        return Outcome(Status.REFUSED, "it waits for the user's confirmation", notice=notice)

    def _conversation(self, call: Call) -> ConversationState:
        return ConversationState(self._client, self._clock, call.scope, call.outermost_caller, call.turn)


def _is_confirmed_outside(call: Call) -> bool:
    """A framework converts a decorated function's arguments, so its confirmed call arrives as a new one."""
    outer = call.parent
    if outer is None or call.tool.level is not HookLevel.DECORATOR or not outer.is_on_its_way_to(call.tool):
        return False
    confirmed = outer.state(_Confirmed)
    return bool(confirmed and confirmed.unused and confirmed.unused.pop())
