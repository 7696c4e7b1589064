"""Leaves out of a request the tools that its conversation has no use for."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence

from governor_core.chain.services import Services
from governor_core.chain.step import CallNext, Saving, Step
from governor_core.execution.circuit_breaker import Breakers
from governor_core.keys import digests
from governor_core.selection.offers import Offers
from governor_core.selection.settings import Selection
from governor_core.transcript import Answer, Message, length_of


class Selector:
    def __init__(self, services: Services, breakers: Breakers) -> None:
        self._client = services.client
        self.offers = Offers(
            services.declarations,
            services.ranking,
            breakers,
            services.client,
            services.events,
            services.warnings,
            services.clock,
        )

    async def prefetch(self, call_next: CallNext, step: Step) -> Answer:
        """An earlier stage, which lets the step's first round trip load the conversation's list of tools."""
        if self._client.store.shared and step.request.tools:
            self.offers.prefetch(step.scope, step.caller, *_questions_and_trail(step))
        return await call_next(step)

    async def __call__(self, selection: Selection, call_next: CallNext, step: Step) -> Answer:
        if not step.request.tools:
            return await call_next(step)
        request, messages = step.request, step.request.messages
        # Providers refuse a request that calls or forces a tool which it does not offer.
        needed = [use.name for message in messages for use in message.calls]
        needed += _texts_in(request.model.get("tool_choice"))
        questions, trail = _questions_and_trail(step)
        tools = await self.offers.offer(
            step.scope,
            step.caller,
            step.turn,
            selection,
            request.tools,
            questions,
            needed,
            trail,
            flush=False,
        )
        step.edit(dataclasses.replace(request, tools=tuple(tools)))
        if removed := length_of(request.tools) - length_of(tools):
            step.savings.append(Saving("selection", characters=max(0, removed)))
        answer = await call_next(step)
        if step.caller.lasts_one_run and not answer.calls:
            await self.offers.save_for_next_turn(step.scope, step.caller, _trail([*messages, answer.message]))
        return answer


def _questions_and_trail(step: Step) -> tuple[list[str], str | None]:
    messages = step.request.messages
    asked_at = [index for index, message in enumerate(messages) if message.role == "user"]
    trail = _trail(messages[: asked_at[-1]]) if step.caller.lasts_one_run and asked_at[1:] else None
    return [messages[index].text for index in asked_at], trail


def _trail(messages: Sequence[Message]) -> str:
    """A digest of the transcript, by which a conversation with no id is recognised in its next run."""
    said = [message for message in messages if message.role in ("user", "assistant")]
    return digests.digest_of(
        *filter(None, (each for one in said for each in (one.text, *(use.id for use in one.calls))))
    )


def _texts_in(choice: object) -> Iterator[str]:
    if isinstance(choice, str):
        yield choice
    elif isinstance(choice, Mapping | list):
        for each in choice.values() if isinstance(choice, Mapping) else choice:
            yield from _texts_in(each)
