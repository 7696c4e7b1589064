"""Answers a model step from the store, or from an equal step in flight.

A step goes down the stages of a read, so that freshness, merging and a failing store have one set of rules.
"""

import contextlib
import dataclasses
import functools
import time
from collections.abc import Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from governor_core._util.runtime import unwinding
from governor_core.cache.stage import NOTHING_STORED, Cache
from governor_core.chain import call as calls
from governor_core.chain.call import Call, chained
from governor_core.chain.route import Route
from governor_core.chain.step import CallNext, Step
from governor_core.engine.services import Services
from governor_core.errors import StoreError
from governor_core.keys import digests, marks
from governor_core.keys.digests import Share
from governor_core.outcome import Outcome, Status
from governor_core.policy.effects import Read
from governor_core.policy.tool import Tool, ToolCall
from governor_core.replay import fitness, stored
from governor_core.replay.fitness import Unfit
from governor_core.replay.reasons import Reasons
from governor_core.replay.request_key import RequestKey, Unkeyable, request_key_of
from governor_core.replay.settings import Replay
from governor_core.stores.client.client import StoreScope
from governor_core.stores.protocol import ANSWERS
from governor_core.telemetry.events import EventKind
from governor_core.transcript import Answer

if TYPE_CHECKING:
    from governor_core.replay.near import NearQuestions

REGENERATING: ContextVar[bool] = ContextVar("toolgovernor_regenerating", default=False)

_NO_CALL = ToolCall(tool=Tool(ANSWERS), args={}, invoke=lambda: None)


@dataclasses.dataclass
class _Asking:
    """One step, and what is learnt of it on the way."""

    step: Step
    call_next: CallNext
    scope: StoreScope
    kind: EventKind = EventKind.BYPASS
    seconds: float = 0.0
    saved: float = 0.0
    tokens_saved: tuple[int, int] = (0, 0)
    rejected: str | None = None
    live: Answer | None = None
    wrong: bool | None = None


class Replayer:
    def __init__(
        self, settings: Replay, services: Services, cache: Cache, merging: Sequence[calls.Stage]
    ) -> None:
        client, clock = services.client, services.clock
        self.settings = settings
        self._shadow = services.config.shadow
        # Shadow mode screens nothing, so a question may hold a secret that would have been masked.
        self._keeps_questions = not self._shadow or services.config.inbound is None
        self._declarations = services.declarations
        self._client = client
        self._cache = cache
        self._merging = [*merging, cache.recheck]
        self._events = services.events
        self._clock = clock
        self._route = Route(_NO_CALL.tool, Read(ttl=settings.ttl))
        self._reasons = Reasons(client, clock)
        self.near: NearQuestions | None = None
        if settings.near is not None:
            from governor_core.replay import near

            self.near = near.NearQuestions(settings.near, client, clock)

    async def __call__(self, call_next: CallNext, step: Step) -> Answer:
        asking = _Asking(step, call_next, step.scope)
        try:
            answer = await self._answer(asking)
            if self._shadow and answer.replayed:
                live = await self._ask_model(asking)
                asking.wrong, answer = (
                    _said(live) != _said(answer),
                    dataclasses.replace(live, reason=answer.reason),
                )
        except BaseException as error:
            reason = "the model's call raised" if isinstance(error, Exception) else "cancelled"
            unwinding(lambda: self._events.emit(EventKind.BYPASS, reason, None, step.caller, failed=True))
            raise
        self._events.emit(
            asking.kind,
            answer.reason,
            None,
            step.caller,
            seconds=asking.seconds,
            time_saved=asking.saved,
            input_tokens_saved=asking.tokens_saved[0],
            output_tokens_saved=asking.tokens_saved[1],
            wrong=asking.wrong,
            result=answer,
        )
        return answer

    async def _answer(self, asking: _Asking) -> Answer:
        try:
            request_key = self._request_key(asking.step)
        except Unkeyable as why:
            return dataclasses.replace(await self._ask_model(asking), reason=str(why))
        if REGENERATING.get():
            asking.rejected = "the run asked to regenerate"
            return await self._ask_once(asking, request_key)
        began = time.time_ns()
        found = await self._find(asking, request_key)
        if tracer := self._events.tracer:
            tracer.used_store(
                None, "lookup", "hit" if found else "error" if asking.scope.failure else "miss", began
            )
        return found or await self._ask_once(asking, request_key)

    def _request_key(self, step: Step) -> RequestKey:
        if step.turn is not None and step.turn.acted:
            raise Unkeyable(fitness.ACTED)
        try:
            request = step.request
        except Exception as error:
            raise Unkeyable(f"describing the request raised {type(error).__name__}") from error
        if fault := fitness.fault_of_request(request, self._declarations):
            raise Unkeyable(fault)
        # A conversation in which something was done is never just its last question.
        uses = (use for message in request.messages for use in message.calls)
        with_history = self.settings.history or not fitness.all_read(uses, request, self._declarations)
        return request_key_of(request, self.settings, with_history)

    async def _find(self, asking: _Asking, request_key: RequestKey) -> Answer | None:
        """Looks for the question itself in each place, and then for others that mean the same."""
        places = self._places(asking.step, request_key)
        for context, share in places:
            if found := await self._look(asking, request_key, context, share, request_key.question):
                return found
        if self.near is None or asking.rejected or not request_key.is_first:
            return None
        for context, share in places:
            place = asking.step.caller.key_for(context, share)
            for question, similarity in await self.near.like(asking.scope, place, request_key.question):
                if found := await self._look(asking, request_key, context, share, question):
                    return dataclasses.replace(
                        found, reason=f"a near match, at a similarity of {similarity:.2f}"
                    )
        return None

    def _places(self, step: Step, request_key: RequestKey) -> list[tuple[str, Share]]:
        """Where an answer could be, as a context and an audience, in order of preference."""
        places: list[tuple[str, Share]] = []
        if request_key.evidence is None and request_key.is_first:
            places += [(stored.PRELOADED, "user")] if step.caller.user is not None else []
            places.append((stored.PRELOADED, "everyone"))
        if self.settings.share == "everyone" and not self.settings.history:
            places.append((request_key.context, "user"))
        return [*places, (request_key.context, self.settings.share)]

    async def _look(
        self, asking: _Asking, request_key: RequestKey, context: str, share: Share, question: str
    ) -> Answer | None:
        call = self._call(
            asking, request_key, stored.identity_of(context, question, request_key.evidence), share
        )
        if request_key.hides_history and context != stored.PRELOADED:
            call.marks += (marks.OWN_WRITE,)  # which the history may tell of
        outcome, rejected = await self._cache.find(call), asking.rejected
        found = self._replayed(asking, call, outcome) if outcome else None
        if context != stored.PRELOADED:
            return found
        asking.rejected = (
            rejected  # what does not suit this request is no reason to replace the model's answer
        )
        return found and dataclasses.replace(found, reason="a preloaded answer")

    async def _ask_once(self, asking: _Asking, request_key: RequestKey) -> Answer:
        """Asks the model, unless an equal step is doing so, and stores what may be stored."""
        identity = stored.identity_of(request_key.context, request_key.question, request_key.evidence)
        call = self._call(asking, request_key, identity, self.settings.share)
        if request_key.hides_history:
            # The model will see more than the key holds, as a read of unknown resources does.
            call.share = digests.narrowest(call.share, "user")
            call.marks += marks.watched_by_read(None)
        call.marks += (marks.of_asker(call.caller.reader),)
        call.refresh = asking.rejected
        if asking.rejected:  # now, since the new answer may be one that is not stored
            with contextlib.suppress(StoreError):
                await self._client.request(asking.scope, self._client.store.drop, call.key_for(call.share))
        stages = [self._cache.serve, *([] if asking.rejected else self._merging), self._cache.keep]
        last: calls.CallNext = functools.partial(self._ask_for_store, asking, request_key)
        outcome = (await chained(stages, last)(call)).or_raise()
        if asking.live is None:
            return self._replayed(asking, call, outcome) or await self._ask_once(asking, request_key)
        asking.kind, reason = call.kind, outcome.reason
        if call.kind is EventKind.MISS:
            difference = await self._reasons.explain(call, request_key)
            reason = difference if reason == NOTHING_STORED else reason
            await self._note_question(call, request_key)
        return dataclasses.replace(asking.live, reason=reason)

    async def _ask_for_store(self, asking: _Asking, request_key: RequestKey, call: Call) -> Outcome[Any]:
        try:
            answer = asking.live = await self._ask_model(asking)
        except Exception as error:  # as data, so that its followers each ask at once, and not in turn
            outcome: Outcome[Any] = Outcome(Status.EXECUTED, "")
            outcome.error, outcome.failed = error, True
            return outcome
        call.seconds = asking.seconds
        try:
            fitness.checked(answer, asking.step.request, self._declarations)
        except Unfit as why:
            call.bypass_reason = f"the answer is not stored: {why}"
        user = None if call.share == "everyone" else call.caller.user
        stands_alone = not (
            request_key.evidence
            or not request_key.is_first
            or request_key.hides_history
            or answer.calls
            or answer.output_call
        )
        is_shared = call.share == "everyone" or (call.share == "user" and user is not None)
        pair = (
            stored.Pair(request_key.asked, answer.text, user)
            if stands_alone and is_shared and self._keeps_questions
            else None
        )
        return Outcome(Status.EXECUTED, "", stored.to_value(answer, pair))

    async def _ask_model(self, asking: _Asking) -> Answer:
        step, started = asking.step, self._clock()
        answer = await asking.call_next(step)
        asking.seconds = max(0.0, self._clock() - started)
        # Remembered, since a summary or a message put in the user's name can hide it from the next request.
        if step.turn is not None and answer.calls and not step.turn.acted and step.is_described:
            step.turn.acted = not fitness.all_read(answer.calls, step.request, self._declarations)
        return answer

    async def _note_question(self, call: Call, request_key: RequestKey) -> None:
        if self.near and self._keeps_questions and request_key.evidence is None and request_key.is_first:
            place = call.caller.key_for(request_key.context, call.share)
            with contextlib.suppress(StoreError):
                await self.near.add(call.scope, place, request_key.question, call.marks, self.settings.ttl)

    def _replayed(self, asking: _Asking, call: Call, outcome: Outcome[Any]) -> Answer | None:
        answer = stored.to_answer(outcome.value)
        try:
            if answer is None:
                raise Unfit("it cannot be read")
            parsed = fitness.checked(answer, asking.step.request, self._declarations)
        except Unfit as why:
            asking.rejected = f"the stored answer was passed over: {why}"
            return None
        asking.kind, asking.saved = call.kind, call.saved
        asking.tokens_saved = (answer.input_tokens, answer.output_tokens)
        is_hit = call.kind is EventKind.HIT
        reason = "the model has answered this very request" if is_hit else "an equal step was in flight"
        return dataclasses.replace(
            answer, input_tokens=0, output_tokens=0, replayed=True, reason=reason, parsed=parsed
        )

    def _call(self, asking: _Asking, request_key: RequestKey, identity: str, share: Share) -> Call:
        call = Call(self, asking.scope, asking.step.caller, _NO_CALL, {}, self._route)
        call.identity, call.share, call.marks = identity, share, marks.of_question(request_key.question)
        call.key = call.key_for(share)
        return call


def _said(answer: Answer) -> object:
    calls = [*answer.calls, *filter(None, [answer.output_call])]
    return answer.text, [(use.name, use.arguments) for use in calls]
