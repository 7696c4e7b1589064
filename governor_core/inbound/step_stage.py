"""The inbound stages of a model step, which apply what the pipeline has decided."""

import contextlib
import dataclasses
from collections.abc import Sequence

from governor_core.chain.call import outermost_caller, running_call
from governor_core.chain.conversation import ConversationState
from governor_core.chain.services import Services
from governor_core.chain.step import CallNext, Step
from governor_core.errors import StoreError
from governor_core.inbound import answers, history, notes
from governor_core.inbound.confirm import MAX_CALLS, Confirmations
from governor_core.inbound.interrupt import StopCommands, check_for_stop
from governor_core.inbound.message import WITHHELD
from governor_core.inbound.pipeline import Pipeline
from governor_core.inbound.profiles import Profile, ProfileSelector
from governor_core.keys import digests
from governor_core.policy.tool import Tool
from governor_core.telemetry.events import EventKind
from governor_core.transcript import Answer, Message, ToolOffer, ToolUse, own_call_id


class StepScreening:
    def __init__(self, services: Services, pipeline: Pipeline) -> None:
        self._owner = services
        self._pipeline = pipeline
        self._declarations = services.declarations
        self._client = services.client
        self._events = services.events
        self._clock = services.clock

    async def check_for_stop(self, call_next: CallNext, step: Step) -> Answer:
        """Marks the turn as stopped if the user has asked for that, so that the next stage ends it."""
        conversation = self._conversation(step)
        # One round trip then serves `apply` too.
        history.prefetch_rewrites(conversation)
        for builtin in (self._pipeline._builtin(ProfileSelector), self._pipeline._builtin(Confirmations)):
            if builtin is not None:
                builtin.prefetch(conversation)
        if self._pipeline._builtin(StopCommands):
            await check_for_stop(conversation)
        try:
            answer = await call_next(step)
        except Exception:
            await self.drop_unasked(conversation)
            raise
        if answer.finish == "stopped":
            await self.drop_unasked(conversation)
        return answer

    async def drop_unasked(self, conversation: ConversationState) -> None:
        """Drops what a stopped or failed run has parked, or an "OK" to its last words would confirm it."""
        confirming = self._pipeline._builtin(Confirmations)
        if confirming and running_call() is None:  # after a subagent, the main agent can still ask
            await confirming.cancel(conversation, "the run ended before the user was asked", answers.unasked)

    async def apply(self, call_next: CallNext, step: Step) -> Answer:
        """Applies earlier rewrites and the tool profile to the request, and makes any confirmed calls."""
        conversation, request = self._conversation(step), step.request
        messages, tools = await _as_admitted(conversation, request.messages), request.tools
        messages = await self.with_notes(conversation, messages)
        profiling = self._pipeline._builtin(ProfileSelector)
        if profiling and (picked := await profiling.current_profile(conversation)):
            tools = tuple(tool for tool in tools if self._is_in(picked[1], tool))
        if messages is not request.messages or len(tools) < len(request.tools):
            step.edit(dataclasses.replace(request, messages=messages, tools=tools))
        offered = None if request.has_other_tools else [tool.name for tool in tools]
        return await self.confirmed_calls(conversation, offered, request.parallel_calls) or await call_next(
            step
        )

    async def with_notes(
        self, conversation: ConversationState, messages: Sequence[Message]
    ) -> Sequence[Message]:
        """Adds what the model must be told of dropped calls. That is not for a subagent."""
        if self._pipeline._builtin(Confirmations) is None or running_call() is not None:
            return messages
        return await notes.apply(conversation, messages)

    async def confirmed_calls(
        self, conversation: ConversationState, tools: Sequence[str] | None, parallel: bool
    ) -> Answer | None:
        """An answer that makes the confirmed calls. A model might change their arguments, or not call."""
        confirming, due = self._pipeline._builtin(Confirmations), []
        if confirming and (tools is None or tools):
            with contextlib.suppress(StoreError):
                due = await confirming.issue(conversation, tools, MAX_CALLS if parallel else 1)
        if not due:
            return None
        self._events.emit(
            EventKind.CONFIRM, "the confirmed calls are made in the model's place", None, conversation.caller
        )
        if conversation.turn is not None:
            conversation.turn.acted = True
        calls = [ToolUse(each.tool, each.arguments, own_call_id("confirmed")) for each in due]
        return Answer(calls=calls, finish="confirmed")

    def _is_in(self, profile: Profile, offer: ToolOffer) -> bool:
        tool = offer.governed_as or Tool(offer.name)
        policy = self._declarations.fixed_policy(tool)
        return tool.is_always_allowed or profile.has(offer.name, (policy and policy.server) or tool.server)

    def _conversation(self, step: Step) -> ConversationState:
        caller = outermost_caller(self._owner, step.caller)
        return ConversationState(self._client, self._clock, step.scope, caller, step.turn)


async def _as_admitted(conversation: ConversationState, messages: Sequence[Message]) -> Sequence[Message]:
    """The messages with earlier rewrites applied, and without blocked ones or the replies to those."""
    if sum(message.role != "system" for message in messages) < 2:
        return messages
    verdicts, kept, is_withheld = await history.load_rewrites(conversation), [], False
    last = max((index for index, message in enumerate(messages) if message.role == "user"), default=-1)
    for index, message in enumerate(messages):
        was_withheld, is_withheld = is_withheld, False
        following = messages[index + 1] if index + 1 < len(messages) else None
        if message.role == "user" and following is not None:
            text = message.spoken
            verdict = verdicts.get(digests.digest_of(text)) if verdicts else None
            admitted = verdict.text if verdict and verdict.applies_to(following) else text
            is_withheld = admitted == WITHHELD and index < last
            message = message if admitted in (text, WITHHELD) else message.with_text(admitted)
        if not is_withheld and not (was_withheld and message.role == "assistant" and not message.calls):
            kept.append(message)
    return kept if len(kept) < len(messages) or any(message.edited for message in kept) else messages
