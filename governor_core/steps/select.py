"""Leaves out of a request the tools that its conversation has no use for."""

import dataclasses
from collections.abc import Iterator, Mapping

from governor_core.selection.offers import Offers
from governor_core.steps.step import Proceed, Step
from governor_core.transcript import Answer


async def select(offers: Offers, proceed: Proceed, step: Step) -> Answer:
    if step.selection is not None and step.request.tools:
        request = step.request
        questions = [message.text for message in request.messages if message.role == "user"]
        # Providers refuse a request that calls or forces a tool which it does not offer.
        needed = [use.name for message in request.messages for use in message.calls]
        needed += _texts_in(request.model.get("tool_choice"))
        tools = await offers.offer(
            step.runtime, step.caller, step.turn, step.selection, request.tools, questions, needed
        )
        step.edit(dataclasses.replace(request, tools=tuple(tools)))
    return await proceed(step)


def _texts_in(choice: object) -> Iterator[str]:
    if isinstance(choice, str):
        yield choice
    elif isinstance(choice, Mapping | list):
        for each in choice.values() if isinstance(choice, Mapping) else choice:
            yield from _texts_in(each)
