"""The stage that plans a request's prompt caching, and reports a request that breaks its cached prefix."""

import dataclasses
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from governor_core.chain.services import Services
from governor_core.chain.step import CallNext, Saving, Step
from governor_core.prompt_cache.history import Comparison, History
from governor_core.prompt_cache.planning import own_breakpoints, plan_for
from governor_core.prompt_cache.providers import Unsupported
from governor_core.prompt_cache.settings import PromptCache
from governor_core.spend.prices import Price
from governor_core.telemetry.events import EventKind
from governor_core.transcript import Answer
from governor_core.usage import Usage

FindPrice: TypeAlias = Callable[[Step, str | None, int], Awaitable[tuple[str | None, Price | None]]]

_CHARACTERS_PER_TOKEN = 4
# With these the provider holds the earlier messages, so a request does not repeat the one before it.
_HELD_BY_PROVIDER = ("conversation", "previous_response_id")


class PromptCaching:
    """Runs after every stage that edits a request, and after replay, so it changes no replay key."""

    def __init__(self, services: Services, settings: PromptCache, find_price: FindPrice) -> None:
        self._services = services
        self._settings = settings
        self._find_price = find_price
        self._history = History()

    async def __call__(self, call_next: CallNext, step: Step) -> Answer:
        if not step.continues_conversation:
            return await call_next(step)
        request = step.request
        is_whole = not any(map(request.setting, _HELD_BY_PROVIDER))
        compared = self._history.add(step.caller, request) if is_whole else None
        if not self._services.config.shadow:
            self._plan(step, compared.sent if compared else None)
        if compared is None:
            return await call_next(step)
        try:
            answer = await call_next(step)
        except Exception:  # a provider may refuse the request because of the change
            await self._report(step, compared)
            raise
        await self._report(step, compared)
        if not answer.calls:
            self._history.end_turn(step.caller, request, compared.prefix, answer)
        return answer

    def _plan(self, step: Step, sent: int | None) -> None:
        request = step.request
        try:
            plan = plan_for(request, self._settings, self._services.config.namespace, sent)
        except Unsupported as why:
            self._services.warnings.once(f"PromptCache adds nothing to this model's requests, because {why}")
            return
        step.edit(dataclasses.replace(request, cache=plan))
        own = own_breakpoints(request)
        step.caches_for_an_hour = {each.ttl for each in (*plan.breakpoints, *own)} == {"1h"}
        # OpenAI caches unasked, and the application's own breakpoints would have earned a discount too.
        if plan.provider == "anthropic" and not own:
            step.savings.append(Saving("prompt_cache", provider_cache=True))

    async def _report(self, step: Step, compared: Comparison) -> None:
        if compared.difference is None:
            return
        part, change, characters = compared.difference
        tokens, usd = max(0, characters) // _CHARACTERS_PER_TOKEN, None
        if step.cost is not None and (usage := step.cost.usage) is not None:
            tokens = min(tokens, usage.input_tokens - usage.cached_tokens)
            _, price = await self._find_price(step, usage.model, usage.input_tokens)
            written = min(tokens, usage.cache_write_tokens)
            paid = Usage(tokens, 0, 0, written, min(written, usage.cache_write_1h_tokens))
            usd = price and price.cost(paid) - price.cost(Usage(tokens, 0, tokens))
        cause = (
            f"{part} differs from another conversation's only in numbers, dates, ids or order"
            if compared.is_opening
            else f"{part} {change} since the conversation's last request"
        )
        cost = "" if usd is None else f", which cost ${usd:.4f}"
        self._services.events.emit(
            EventKind.PREFIX_BREAK,
            f"{cause}, so about {tokens:,} tokens were not read from the prompt cache{cost}",
            None,
            step.caller,
            part=part,
            tokens_lost=tokens,
            usd_lost=usd,
        )
