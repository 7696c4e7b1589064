"""The stage that takes a predictable step in the model's place, and learns from the steps that it leaves."""

import contextlib
import dataclasses
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import NamedTuple

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core.chain.services import Services
from governor_core.chain.step import CallNext, Saving, Step
from governor_core.errors import StoreError
from governor_core.policy.effects import Read
from governor_core.policy.tool import Tool
from governor_core.read_ahead import learner, planning
from governor_core.read_ahead.learner import Reading
from governor_core.read_ahead.planning import Declared, Planned
from governor_core.read_ahead.rule_store import RuleStore, View
from governor_core.read_ahead.settings import ReadAhead
from governor_core.telemetry.events import EventKind, logger
from governor_core.transcript import Answer, Message, ModelRequest, own_call_id

NAME = "read_ahead"
_MAX_MESSAGES = 120
_CHARACTERS_PER_TOKEN = 4


class _Prepared(NamedTuple):
    request: ModelRequest
    view: View
    reading: Reading
    planned: list[Planned]


class ReadAheadStage:
    """`is_over_limit` says whether a spend limit would stop a step."""

    def __init__(
        self, services: Services, settings: ReadAhead, is_over_limit: Callable[[Step], Awaitable[bool]] | None
    ) -> None:
        self.settings = settings
        self.rules = RuleStore(services.client.store, settings)
        self._services, self._is_over_limit = services, is_over_limit
        self._shadow = services.config.shadow
        self._has_checked_tools = False
        self._seconds = 0.0  # a moving mean of the model calls that only asked for tools
        self._unreported = 0.0  # the fraction of a saved model call that is not yet counted
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()

    async def __call__(self, call_next: CallNext, step: Step) -> Answer:
        if self.rules.is_cold:
            self.rules.is_cold = False
            with contextlib.suppress(StoreError):
                await self._services.client.in_thread(step.runtime, self.rules.sync)
        self.rules.refresh()
        prepared = None
        with self._never_failing():
            prepared = self._prepare(step)
        if prepared is None:
            return await call_next(step)
        is_taken = bool(prepared.planned) and not self._shadow
        if is_taken and self._is_over_limit is not None:
            is_taken = not await self._is_over_limit(step)
        answer = self._take_step(step, prepared) if is_taken else await call_next(step)
        with self._never_failing():
            if answer.own_kind is not None:
                self._learn(step, prepared, dataclasses.replace(answer.message, taken_as=answer.own_kind))
            elif answer.finish == "complete":
                self._report_model_call(step, prepared, answer)
                self._learn(step, prepared, answer.message)
        return answer

    @contextlib.contextmanager
    def _never_failing(self) -> Iterator[None]:
        """Turns an error into a warning, since the model can always take the step itself."""
        try:
            yield
        except Exception as error:
            logger.debug("read-ahead could not read a step", exc_info=True)
            self._services.warnings.once(
                f"ReadAhead passed over a step, as reading it raised {type(error).__name__}. "
                "The 'toolgovernor' logger has the traceback, at the level DEBUG."
            )

    def _prepare(self, step: Step) -> _Prepared:
        request, view, settings = step.request, self.rules.view, self.settings
        self._check_tools(request)
        declared = Declared(settings, self._services.declarations, request.tools)
        messages = request.messages[-_MAX_MESSAGES:]
        # Earlier steps have already learnt from everything up to the last of them.
        last = max((at for at, each in enumerate(messages) if each.role == "assistant"), default=-1)
        reading = learner.read(messages, view.known, declared.tools, settings.from_messages, last + 1)
        is_left = (
            not messages
            or messages[-1].role == "assistant"
            or reading.awaits_results
            or (step.turn is not None and step.turn.stopped is not None)
            or self._is_held_back(step, request.messages)
        )
        planned = [] if is_left else planning.plan(reading.suggested(), view, settings, request, declared)
        if planned and request.unseen:  # it could set `tool_choice`, or take the tool away
            self._services.warnings.once(
                f"ReadAhead leaves steps to the model while it cannot see the whole request: "
                f"{request.unseen}. Put the governor after whatever changes the request."
            )
            planned = []
        return _Prepared(request, view, reading, planned)

    def _is_held_back(self, step: Step, messages: Sequence[Message]) -> bool:
        """A conversation with no lasting id is known by its first question."""
        caller = step.caller
        name = caller.session
        if caller.lasts_one_run or not caller.has_id:
            name = next((each.text[:1000] for each in messages if each.role == "user"), "")
        return self.settings.holds_back(caller.user, name)

    def _take_step(self, step: Step, prepared: _Prepared) -> Answer:
        calls = [
            dataclasses.replace(each.case.call, id=own_call_id("read_ahead")) for each in prepared.planned
        ]
        reason = self._emit(step, prepared.planned)
        with self._lock:
            self._unreported += sum(each.evidence.steps_per_call for each in prepared.planned)
            saved = round(self._unreported)
            self._unreported -= saved
        if saved > 0:
            tokens = planning.size_of(prepared.request) // _CHARACTERS_PER_TOKEN
            output = sum(len(f"{call.name}{call.arguments}") for call in calls) // _CHARACTERS_PER_TOKEN
            step.savings.append(Saving(NAME, 0, saved * tokens, output, saved, saved * self._seconds))
        return Answer(calls=tuple(calls), finish="read_ahead", reason=reason)

    def _emit(self, step: Step, planned: Sequence[Planned]) -> str:
        named = "; ".join(dict.fromkeys(f"{each.case.rule} [{each.case.rule.id}]" for each in planned))
        reason = f"{len(planned)} read{'s' * (len(planned) > 1)} made in the model's place, by {named}"
        self._services.events.emit(
            EventKind.READ_AHEAD, reason, None, step.caller, turn=step.turn and step.turn.token
        )
        return reason

    def _report_model_call(self, step: Step, prepared: _Prepared, answer: Answer) -> None:
        """Sets the unwanted results that this call was sent against the savings."""
        seconds = step.cost.seconds if step.cost else 0.0
        if answer.calls:
            self._seconds += (seconds - self._seconds) * (0.1 if self._seconds else 1)
        if self._shadow:
            wasted = self._report_shadow(step, prepared, answer, seconds)
        else:
            wasted = sum(
                size * (1 - max(planning.evidence_of(case, prepared.view).rate for case in cases))
                for size, cases in prepared.reading.own_results
                if cases
            )
        if wasted >= _CHARACTERS_PER_TOKEN:
            step.savings.append(Saving(NAME, characters=-round(wasted)))

    def _report_shadow(self, step: Step, prepared: _Prepared, answer: Answer, seconds: float) -> float:
        """Reports what would have been saved, and returns the characters that would have been added."""
        if self._is_held_back(step, prepared.request.messages):
            return 0
        size = planning.size_of(prepared.request)
        ahead = planning.paying(prepared.reading.open_cases, prepared.view, self.settings, size)
        if new := [each for each in prepared.planned if learner.key_of(each.case.call) not in ahead]:
            self._emit(step, new)
        ahead |= {learner.key_of(each.case.call): each for each in new}
        if answer.calls and all(learner.key_of(call) in ahead for call in answer.calls):
            tokens = answer.input_tokens or size // _CHARACTERS_PER_TOKEN
            step.savings.append(Saving(NAME, 0, tokens, answer.output_tokens, 1, seconds))
            return 0
        return sum(each.evidence.result_size for each in ahead.values())

    def _learn(self, step: Step, prepared: _Prepared, message: Message) -> None:
        reading = prepared.reading
        if planning.is_constrained(prepared.request):  # the model had no free choice
            return
        reading.add(message, learn=True)
        # A model can make up a tool's name, and put anything in it.
        sources = {None, *(offer.name for offer in prepared.request.tools)}
        shown = [rule for rule in reading.shown if rule.after in sources]
        self.rules.learn(reading.evidence, shown, step.caller.audiences["user"])

    def _check_tools(self, request: ModelRequest) -> None:
        if self._has_checked_tools or not request.tools:
            return
        self._has_checked_tools = True
        declarations = self._services.declarations
        reads = [
            each
            for each in request.tools
            if self.settings.names(each.name)
            and isinstance(declarations.fixed_policy(each.governed_as or Tool(each.name)), Read | None)
        ]
        if not reads:
            self._services.warnings.once(
                f"ReadAhead(tools={list(self.settings.tools)!r}) names no tool of this request that is "
                "declared as a Read, so nothing is read ahead. Correct the names or the declarations."
            )
        elif all(each.ends_run for each in reads):
            self._services.warnings.once(
                f"ReadAhead(tools={list(self.settings.tools)!r}) names only tools whose result may end the "
                "run, so nothing is read ahead. Name tools whose results always go back to the model."
            )
