"""The stage that plans a request's prompt caching, and reports a request that breaks its cached prefix."""

import dataclasses

from governor_core.chain.services import Services
from governor_core.chain.step import CallNext, Step
from governor_core.prompt_cache.history import Comparison, History
from governor_core.prompt_cache.planning import plan_for
from governor_core.prompt_cache.providers import Unsupported
from governor_core.prompt_cache.settings import PromptCache
from governor_core.telemetry.events import EventKind
from governor_core.transcript import Answer

_CHARACTERS_PER_TOKEN = 4
# With these the provider holds the earlier messages, so a request does not repeat the one before it.
_HELD_BY_PROVIDER = ("conversation", "previous_response_id")


class PromptCaching:
    """It comes after every stage that edits a request, and after replay, whose keys it so leaves alone."""

    def __init__(self, services: Services, settings: PromptCache) -> None:
        self._services = services
        self._settings = settings
        self._history = History()

    async def __call__(self, call_next: CallNext, step: Step) -> Answer:
        request, answer = step.request, None
        is_whole = not any(map(request.setting, _HELD_BY_PROVIDER))
        compared = self._history.add(step.caller, request) if is_whole else None
        if not self._services.config.shadow:
            self._plan(step, compared.sent if compared else None)
        try:
            answer = await call_next(step)
        finally:  # a provider may refuse the request because of the change
            if compared is not None:
                self._report(step, compared, answer)
        if compared is not None and not answer.calls:
            self._history.end_turn(step.caller, request, compared.prefix, answer)
        return answer

    def _plan(self, step: Step, sent: int | None) -> None:
        try:
            plan = plan_for(step.request, self._settings, self._services.config.namespace, sent)
        except Unsupported as why:
            self._services.warnings.once(f"PromptCache adds nothing to this model's requests, because {why}")
        else:
            step.edit(dataclasses.replace(step.request, cache=plan))

    def _report(self, step: Step, compared: Comparison, answer: Answer | None) -> None:
        if compared.difference is None:
            return
        part, change, characters = compared.difference
        tokens = max(0, characters) // _CHARACTERS_PER_TOKEN
        if answer is not None and answer.input_tokens:
            tokens = min(tokens, answer.input_tokens)
        cause = (
            f"{part} differs from another conversation's only in numbers, dates, ids or order"
            if compared.is_opening
            else f"{part} {change} since the conversation's last request"
        )
        self._services.events.emit(
            EventKind.PREFIX_BREAK,
            f"{cause}, so about {tokens:,} tokens could not be read from the prompt cache",
            None,
            step.caller,
            part=part,
            tokens_lost=tokens,
        )
