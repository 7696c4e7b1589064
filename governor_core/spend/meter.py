"""The stages that count each model call, and report what the capabilities saved in a step."""

import dataclasses
from typing import Any

from governor_core._util.runtime import ThreadJob, unwinding
from governor_core.chain.services import Services
from governor_core.chain.step import CallNext, Cost, Saving, Step
from governor_core.spend import prices, savings
from governor_core.spend.prices import MAX_MODEL_NAME, Price, Prices
from governor_core.telemetry.events import EventKind, logger
from governor_core.transcript import Answer
from governor_core.usage import COUNTS, Usage

_MAX_MODELS = 1000
# After this many long requests with no sign of a cache, a model is taken to have none.
_UNCACHED_CALLS = 3


class Meter:
    """Emits a `spend` event for each model call, and a `saving` event for each saving."""

    def __init__(self, services: Services, prices: Prices) -> None:
        self.prices = prices
        self._events, self._clock, self._tracker = services.events, services.clock, services.tracker
        self._has_failed = False
        # By the model that was asked for: the name that answered, and its long requests that used no cache.
        self._answered_as: dict[str | None, str | None] = {}
        self._uncached: dict[str | None, float] = {}

    async def count(self, call_next: CallNext, step: Step) -> Answer:
        """The last stage before the model, so it never sees an answer that the governor gives itself."""
        started = self._clock()
        try:
            answer = await call_next(step)
        except BaseException as error:
            reason = "the model's call raised" if isinstance(error, Exception) else "cancelled"
            lost = Cost(step.model.name, seconds=max(0.0, self._clock() - started))
            unwinding(lambda: self._emit(EventKind.SPEND, reason, step, lost, model_calls=1, failed=True))
            raise
        if answer.from_cache:
            return answer
        usage = _usage_of(answer)
        if usage and step.caches_for_an_hour and not usage.cache_write_1h_tokens:
            # Only a stream's first event says how long a write lasts, and LangChain reads the last.
            usage = dataclasses.replace(usage, cache_write_1h_tokens=usage.cache_write_tokens)
        await self.record(step, usage, max(0.0, self._clock() - started))
        if usage is None or answer.input_tokens:
            return answer
        return dataclasses.replace(answer, input_tokens=usage.input_tokens, output_tokens=usage.output_tokens)

    async def record(self, step: Step, usage: Usage | None, seconds: float) -> None:
        """Prices and reports a model call that has answered, and sets `step.cost`."""
        name, price = step.model.name, None
        try:
            if usage is not None:
                name, price = await self.find_price(step, usage.model, usage.input_tokens)
        finally:  # the call was paid for, even if its caller is cancelled here
            step.cost = cost = Cost(name, usage, price.cost(usage) if price and usage else None, seconds)
            lacks = "no usage was reported" if usage is None else "it has no price" if price is None else ""
            reason = f"the model was called{lacks and ', and '}{lacks}"
            self._emit(EventKind.SPEND, reason, step, cost, model_calls=1)
        if usage is not None:
            self._note_cache_use(step.model.name, name, usage)

    async def report_savings(self, call_next: CallNext, step: Step) -> Answer:
        """The first stage. It prices `step.savings` once the step's real usage is known."""
        answer = await call_next(step)
        for saving in step.savings:
            if saving.model_calls:
                await self._report_skipped_call(step, saving)
            elif step.cost is not None:
                await self._report_cheaper_call(step, saving, step.cost)
        return answer

    async def find_price(
        self, step: Step, answered_as: str | None = None, input_tokens: int = 0
    ) -> tuple[str | None, Price | None]:
        """Returns the name under which a step is counted, and its price. The user's table comes first."""
        names = [name for name in (answered_as, step.model.name) if name]
        for name in names:
            if price := self.prices.own(name):
                return name, price
        if names and prices.must_load():
            await step.runtime.run(prices.published_prices, ThreadJob())
        for name in names:
            try:
                price = self.prices.of(
                    name, endpoint=step.model.endpoint, at=self._clock(), input_tokens=input_tokens
                )
            except Exception as error:  # counting must never fail a step
                if not self._has_failed:
                    logger.warning("genai-prices raised %r, so calls are counted without a price", error)
                self._has_failed = True
            if price:
                return name, price
        return next(iter(names), None), None

    async def _report_skipped_call(self, step: Step, saving: Saving) -> None:
        asked = step.model.name
        name, price = await self.find_price(step, self._answered_as.get(asked), saving.input_tokens)
        usage = savings.of_skipped_call(saving, self._uncached.get(asked, 0) < _UNCACHED_CALLS)
        self._emit_saving(step, saving, Cost(name, usage, price.cost(usage) if price and usage else None))

    async def _report_cheaper_call(self, step: Step, saving: Saving, paid: Cost) -> None:
        if paid.usage is None:
            self._emit_saving(step, saving, Cost(paid.model))
            return
        _, price = await self.find_price(step, paid.model, paid.usage.input_tokens)
        usage = savings.of_shorter_request(saving, paid.usage)
        usd = price.cost(usage) if price else None
        if price and saving.provider_cache:
            usd = price.cost(usage) + savings.of_provider_cache(paid.usage, price)
        self._emit_saving(step, saving, Cost(paid.model, usage, usd))

    def _note_cache_use(self, asked: str | None, name: str | None, usage: Usage) -> None:
        if asked not in self._answered_as and len(self._answered_as) >= _MAX_MODELS:
            return
        self._answered_as[asked] = name
        if usage.cached_tokens or usage.cache_write_tokens:
            self._uncached[asked] = -float("inf")
        elif usage.input_tokens >= savings.MIN_CACHED_TOKENS:
            # Claude caches only if asked, and then reports a write at once.
            weight = _UNCACHED_CALLS if "claude" in (name or "").lower() else 1
            self._uncached[asked] = self._uncached.get(asked, 0) + weight

    def _emit_saving(self, step: Step, saving: Saving, cost: Cost) -> None:
        reason = "a model call was skipped" if saving.model_calls else "a model call was made cheaper"
        fields = {"capability": saving.capability, "model_calls": saving.model_calls}
        if saving.characters < 0:
            reason, added = "a model call was made dearer", cost.usage.input_tokens if cost.usage else 0
            cost = Cost(cost.model, None, cost.usd and -cost.usd)
            fields["input_tokens"] = -added
        self._emit(EventKind.SAVING, reason, step, cost._replace(seconds=saving.seconds), **fields)

    def _emit(self, kind: EventKind, reason: str, step: Step, cost: Cost, **fields: Any) -> None:
        fields |= {name: getattr(cost.usage, name) for name in COUNTS} if cost.usage else {}
        fields |= {"model": cost.model and cost.model[:MAX_MODEL_NAME], "turn": step.turn and step.turn.token}
        self._events.emit(kind, reason, None, step.caller, usd=cost.usd, seconds=cost.seconds, **fields)
        self._tracker.send_soon()


def _usage_of(answer: Answer) -> Usage | None:
    if isinstance(answer.usage, Usage):
        return answer.usage if answer.usage.input_tokens else None
    if answer.usage is not None:
        raise TypeError("an Answer's usage must be a Usage, such as Usage.parsed(response.usage), or None")
    if not answer.input_tokens:
        return None
    return Usage.parsed({"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens})
