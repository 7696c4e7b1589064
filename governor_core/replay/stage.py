"""Answers a model step from the store, or from an equal step in flight.

It uses the cache that tool reads use, so freshness, merging and a failing store have one set of rules.
"""

import contextlib
import dataclasses
import functools
import time
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from governor_core._util.runtime import unwinding
from governor_core.cache.cache import NOTHING_STORED, Cache
from governor_core.cache.state import CacheState, Computed
from governor_core.chain.services import Services
from governor_core.chain.step import CallNext, Saving, Step
from governor_core.errors import StoreError
from governor_core.keys import digests, marks
from governor_core.keys.digests import Share
from governor_core.outcome import Outcome, Status
from governor_core.replay import eligibility, stored
from governor_core.replay.eligibility import Ineligible
from governor_core.replay.reasons import MissReasons
from governor_core.replay.request_key import RequestKey, Unkeyable, request_key_of
from governor_core.replay.settings import Replay
from governor_core.stores.client.client import StoreScope
from governor_core.stores.protocol import ANSWERS
from governor_core.telemetry.events import EventKind
from governor_core.transcript import Answer

if TYPE_CHECKING:
    from governor_core.replay.near import NearQuestions, Reservation

REGENERATING: ContextVar[bool] = ContextVar("toolgovernor_regenerating", default=False)


@dataclasses.dataclass
class _Progress:
    """One step, and what has been learnt of it so far, for its event.

    Attributes:
        rejected: Why a stored answer was passed over, or must not be looked for.
        live: The model's own answer, once it has been asked.
        reservation: The place of its question in the log of near matches.
    """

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
    reservation: "Reservation | None" = None


class Replayer:
    """`is_unmasked` says that a question may hold a secret, as shadow mode does not mask any."""

    def __init__(self, services: Services, settings: Replay, cache: Cache, is_unmasked: bool) -> None:
        client, clock = services.client, services.clock
        self.settings = settings
        self._shadow = services.config.shadow
        self._keeps_questions = not is_unmasked
        self._declarations = services.declarations
        self._client = client
        self._cache = cache
        self._events = services.events
        self._clock = clock
        self._reasons = MissReasons(client, clock)
        self.near: NearQuestions | None = None
        if settings.near is not None:
            from governor_core.replay import near

            self.near = near.NearQuestions(settings.near, client, clock)

    async def __call__(self, call_next: CallNext, step: Step) -> Answer:
        progress = _Progress(step, call_next, step.scope)
        try:
            answer = await self._answer(progress)
            if self._shadow and answer.replayed:
                live = await self._ask_model(progress)
                progress.wrong, answer = (
                    _said(live) != _said(answer),
                    dataclasses.replace(live, reason=answer.reason),
                )
        except BaseException as error:
            reason = "the model's call raised" if isinstance(error, Exception) else "cancelled"
            unwinding(lambda: self._events.emit(EventKind.BYPASS, reason, None, step.caller, failed=True))
            raise
        if answer.limit:  # the model was not called, so this is neither a miss nor a bypass
            return answer
        if progress.kind in (EventKind.HIT, EventKind.JOIN) and not self._shadow:
            step.savings.append(Saving("replay", 0, *progress.tokens_saved, 1, progress.saved))
        self._events.emit(
            progress.kind,
            answer.reason,
            None,
            step.caller,
            seconds=progress.seconds,
            time_saved=progress.saved,
            input_tokens_saved=progress.tokens_saved[0],
            output_tokens_saved=progress.tokens_saved[1],
            wrong=progress.wrong,
            result=answer,
        )
        return answer

    async def _answer(self, progress: _Progress) -> Answer:
        try:
            request_key = self._request_key(progress.step)
        except Unkeyable as why:
            return dataclasses.replace(await self._ask_model(progress), reason=str(why))
        if REGENERATING.get():
            progress.rejected = "the run asked to regenerate"
            return await self._ask_once(progress, request_key)
        began = time.time_ns()
        found = await self._find(progress, request_key)
        if tracer := self._events.tracer:
            tracer.used_store(
                None, "lookup", "hit" if found else "error" if progress.scope.failure else "miss", began
            )
        return found or await self._ask_once(progress, request_key)

    def _request_key(self, step: Step) -> RequestKey:
        if step.turn is not None and step.turn.acted:
            raise Unkeyable(eligibility.ACTED)
        try:
            request = step.request
        except Exception as error:
            raise Unkeyable(f"describing the request raised {type(error).__name__}") from error
        if fault := eligibility.why_ineligible(request, self._declarations):
            raise Unkeyable(fault)
        # A conversation in which something was done is never just its last question.
        uses = (use for message in request.messages for use in message.calls)
        with_history = self.settings.history or not eligibility.all_read(uses, request, self._declarations)
        return request_key_of(request, self.settings, with_history)

    async def _find(self, progress: _Progress, request_key: RequestKey) -> Answer | None:
        """Looks for the question itself in each place, and then for others that mean the same."""
        places = self._places(progress.step, request_key)
        self._prefetch(progress, request_key, places)
        for context, share in places:
            if found := await self._look(progress, request_key, context, share, request_key.question):
                return found
        if self.near is None or progress.rejected or not request_key.is_first:
            return None
        for context, share in places:
            place = progress.step.caller.key_for(context, share)
            for question, similarity in await self.near.search(progress.scope, place, request_key.question):
                if found := await self._look(progress, request_key, context, share, question):
                    return dataclasses.replace(
                        found, reason=f"a near match, at a similarity of {similarity:.2f}"
                    )
        return None

    def _prefetch(
        self, progress: _Progress, request_key: RequestKey, places: list[tuple[str, Share]]
    ) -> None:
        """Lets one round trip look in every place, and make the first lookup of `_ask_once` too."""
        if not self._client.store.shared:
            return
        states = [self._state_at(progress, request_key, *place, request_key.question) for place in places]
        states.append(self._state_to_store(progress, request_key))
        self._client.prefetch(progress.scope, [state.lookup for state in states])
        if self.near is not None and request_key.is_first:
            for context, share in places:
                self.near.prefetch(progress.scope, progress.step.caller.key_for(context, share))

    def _places(self, step: Step, request_key: RequestKey) -> list[tuple[str, Share]]:
        """Where an answer could be, as a context and an audience, in order of preference."""
        places: list[tuple[str, Share]] = []
        if request_key.tool_results is None and request_key.is_first:
            places += [(stored.PRELOADED, "user")] if step.caller.user is not None else []
            places.append((stored.PRELOADED, "everyone"))
        if self.settings.share == "everyone" and not self.settings.history:
            places.append((request_key.context, "user"))
        return [*places, (request_key.context, self.settings.share)]

    async def _look(
        self, progress: _Progress, request_key: RequestKey, context: str, share: Share, question: str
    ) -> Answer | None:
        state = self._state_at(progress, request_key, context, share, question)
        outcome, rejected = await self._cache.get(state), progress.rejected
        found = self._replayed(progress, state, outcome) if outcome else None
        if context != stored.PRELOADED:
            return found
        progress.rejected = (
            rejected  # what does not suit this request is no reason to replace the model's answer
        )
        return found and dataclasses.replace(found, reason="a preloaded answer")

    async def _ask_once(self, progress: _Progress, request_key: RequestKey) -> Answer:
        """Asks the model, unless an equal step is doing so, and stores what may be stored."""
        state = self._state_to_store(progress, request_key)
        state.refresh = progress.rejected
        if progress.rejected:  # now, since the new answer may be one that is not stored
            with contextlib.suppress(StoreError):
                await self._client.request(
                    progress.scope, self._client.store.drop, state.key_for(state.share)
                )
        if self.near and (place := self._near_place(state, request_key)):
            self.near.prefetch(progress.scope, place)
        compute = functools.partial(self._ask_for_store, progress, request_key, state)
        outcome = (await self._cache.get_or_compute(state, compute, merge=not progress.rejected)).or_raise()
        if progress.live is None:
            return self._replayed(progress, state, outcome) or await self._ask_once(progress, request_key)
        progress.kind, reason = state.kind, outcome.reason
        if state.kind is EventKind.MISS:
            difference = await self._reasons.explain(state, request_key)
            reason = difference if reason == NOTHING_STORED else reason
            await self._note_question(progress, state, request_key)
        return dataclasses.replace(progress.live, reason=reason)

    async def _ask_for_store(
        self, progress: _Progress, request_key: RequestKey, state: CacheState
    ) -> Computed:
        try:
            answer = progress.live = await self._ask_model(progress)
        except Exception as error:  # as data, so that its followers each ask at once, and not in turn
            outcome: Outcome[Any] = Outcome(Status.EXECUTED, "")
            outcome.error, outcome.failed = error, True
            return Computed(outcome)
        try:
            eligibility.check_answer(answer, progress.step.request, self._declarations)
        except Ineligible as why:
            state.bypass(f"the answer is not stored: {why}")
        user = None if state.share == "everyone" else state.caller.user
        stands_alone = not (
            request_key.tool_results
            or not request_key.is_first
            or request_key.hides_history
            or answer.calls
            or answer.output_call
        )
        is_shared = state.share == "everyone" or (state.share == "user" and user is not None)
        pair = (
            stored.Pair(request_key.asked, answer.text, user)
            if stands_alone and is_shared and self._keeps_questions
            else None
        )
        value = stored.to_value(answer, pair)
        if state.bypass_reason is None:
            await self._prepare_notes(progress, state, request_key)
        return Computed(Outcome(Status.EXECUTED, "", value), digests.fingerprint(value), progress.seconds)

    async def _ask_model(self, progress: _Progress) -> Answer:
        step = progress.step
        answer = await progress.call_next(step)
        progress.seconds = step.cost.seconds if step.cost else 0.0
        # Remembered, since a summary or a message put in the user's name can hide it from the next request.
        if step.turn is not None and answer.calls and not step.turn.acted and step.is_described:
            step.turn.acted = not eligibility.all_read(answer.calls, step.request, self._declarations)
        return answer

    async def _prepare_notes(self, progress: _Progress, state: CacheState, request_key: RequestKey) -> None:
        """Lets the round trip that saves an answer also begin what is noted about it afterwards."""
        if self.near and (place := self._near_place(state, request_key)):
            with contextlib.suppress(StoreError):
                progress.reservation = await self.near.reserve(
                    state.scope, place, request_key.question, self.settings.ttl
                )
        self._reasons.prefetch(state, request_key)

    async def _note_question(self, progress: _Progress, state: CacheState, request_key: RequestKey) -> None:
        if self.near and (place := self._near_place(state, request_key)):
            question, ttl = request_key.question, self.settings.ttl
            with contextlib.suppress(StoreError):
                await self.near.add(state.scope, place, question, state.marks, ttl, progress.reservation)

    def _near_place(self, state: CacheState, request_key: RequestKey) -> str | None:
        """The partition in which this question is kept for near matches, or None if it is not kept."""
        is_kept = self._keeps_questions and request_key.tool_results is None and request_key.is_first
        return state.caller.key_for(request_key.context, state.share) if is_kept else None

    def _replayed(self, progress: _Progress, state: CacheState, outcome: Outcome[Any]) -> Answer | None:
        answer = stored.to_answer(outcome.value)
        try:
            if answer is None:
                raise Ineligible("it cannot be read")
            parsed = eligibility.check_answer(answer, progress.step.request, self._declarations)
        except Ineligible as why:
            progress.rejected = f"the stored answer was passed over: {why}"
            return None
        progress.kind, progress.saved = state.kind, state.entry.seconds if state.entry else 0.0
        progress.tokens_saved = (answer.input_tokens, answer.output_tokens)
        is_hit = state.kind is EventKind.HIT
        reason = "the model has answered this very request" if is_hit else "an equal step was in flight"
        return dataclasses.replace(
            answer, input_tokens=0, output_tokens=0, replayed=True, reason=reason, parsed=parsed
        )

    def _state_at(
        self, progress: _Progress, request_key: RequestKey, context: str, share: Share, question: str
    ) -> CacheState:
        state = self._state(
            progress, request_key, stored.identity_of(context, question, request_key.tool_results), share
        )
        if request_key.hides_history and context != stored.PRELOADED:
            state.marks += (marks.OWN_WRITE,)  # which the history may tell of
        return state

    def _state_to_store(self, progress: _Progress, request_key: RequestKey) -> CacheState:
        identity = stored.identity_of(request_key.context, request_key.question, request_key.tool_results)
        state = self._state(progress, request_key, identity, self.settings.share)
        if request_key.hides_history:
            # The model will see more than the key holds, as a read of unknown resources does.
            state.share = digests.narrowest(state.share, "user")
            state.marks += marks.watched_by_read(None)
        state.marks += (marks.of_user(state.caller.reader),)
        return state

    def _state(self, progress: _Progress, request_key: RequestKey, identity: str, share: Share) -> CacheState:
        watched = marks.of_question(request_key.question)
        return CacheState(
            ANSWERS, progress.scope, progress.step.caller, identity, watched, share, self.settings.ttl
        )


def _said(answer: Answer) -> object:
    calls = [*answer.calls, *filter(None, [answer.output_call])]
    return answer.text, [(use.name, use.arguments) for use in calls]
