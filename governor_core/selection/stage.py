"""Leaves out of a request the tools that its conversation has no use for."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence

from governor_core.chain.services import Services
from governor_core.chain.step import CallNext, Saving, Step
from governor_core.execution.circuit_breaker import Breakers
from governor_core.keys import digests
from governor_core.policy.effects import Read
from governor_core.policy.tool import CALL_FOUND, SEARCH
from governor_core.selection import found_tools
from governor_core.selection.exchanges import Exchange, exchanges_in
from governor_core.selection.offers import Offers
from governor_core.selection.reasoning import binds_reasoning
from governor_core.selection.settings import Selection
from governor_core.transcript import Answer, Message, ToolOffer, length_of


class Selector:
    """The stages of selection. `prefers_fixed` says that a change of the list would break a prompt cache."""

    route_calls = staticmethod(found_tools.route_calls)

    def __init__(self, services: Services, breakers: Breakers, prefers_fixed: bool) -> None:
        self._prefers_fixed = prefers_fixed
        self._warnings = services.warnings
        self.searches = found_tools.Searches()
        for name in (SEARCH, CALL_FOUND):
            services.declarations.add(name, Read(ttl=0, resources=[]), name)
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
            exchanges, trail = _exchanges_and_trail(step)
            self.offers.prefetch(step.scope, step.caller, [each.question for each in exchanges], trail)
        return await call_next(step)

    async def __call__(self, selection: Selection, call_next: CallNext, step: Step) -> Answer:
        searching = self.remove_search_tools(step)
        if not step.request.tools:
            return await call_next(step)
        is_fixed = selection.fixed
        if is_fixed is None:
            is_fixed = self._prefers_fixed or binds_reasoning(step.request)
        if is_fixed and searching and step.can_reroute:
            return await self._offer_fixed_list(selection, call_next, step, searching)
        if is_fixed:
            self._warnings.once(
                "This agent cannot search for tools, so its list of selected tools grows, which breaks the "
                "prompt cache and Claude's thinking. Leave out select=, or pass Selection(fixed=False)."
            )
        return await self._offer_growing_list(selection, call_next, step, searching)

    @staticmethod
    def remove_search_tools(step: Step) -> list[ToolOffer]:
        """Takes the two built-in tools out of a request, and returns them for a list to add."""
        request = step.request
        searching = [tool for tool in request.tools if tool.name in (SEARCH, CALL_FOUND)]
        if searching:
            tools = tuple(tool for tool in request.tools if tool.name not in (SEARCH, CALL_FOUND))
            step.edit(dataclasses.replace(request, tools=tools))
        return searching

    async def _offer_fixed_list(
        self, selection: Selection, call_next: CallNext, step: Step, searching: Sequence[ToolOffer]
    ) -> Answer:
        request, tools = step.request, step.request.tools
        exchanges = exchanges_in(request.messages)
        picked = await self.offers.offer_once(step.scope, step.caller, step.turn, selection, tools, exchanges)
        forced = set(_texts_in(request.model.get("tool_choice")))  # a provider refuses one that is not listed
        step.unlisted = frozenset(t.name for t in tools if t.local and t.name not in picked) - forced
        listed = [tool for tool in tools if tool.name not in step.unlisted]
        step.edit(
            dataclasses.replace(
                request,
                messages=found_tools.with_real_calls(request.messages, {tool.name for tool in tools}),
                tools=(*listed, *(searching if step.unlisted else ())),
            )
        )
        if (removed := length_of(tools) - length_of(step.request.tools)) > 0:
            step.savings.append(Saving("selection", characters=removed))
        answer = await call_next(step)
        for query in found_tools.queries_in(answer):
            found = await self.offers.search(step.runtime, step.turn, selection, tools, query, step.unlisted)
            self.searches.keep(step.caller, query, [tool for tool, _ in found])
        return answer

    async def _offer_growing_list(
        self, selection: Selection, call_next: CallNext, step: Step, searching: Sequence[ToolOffer]
    ) -> Answer:
        request, messages = step.request, step.request.messages
        # Providers refuse a request that calls or forces a tool which it does not offer.
        needed = [use.name for message in messages for use in message.calls]
        needed += _texts_in(request.model.get("tool_choice"))
        needed += found_tools.names_found(messages) if SEARCH in needed else ()
        exchanges, trail = _exchanges_and_trail(step)
        tools = await self.offers.offer(
            step.scope,
            step.caller,
            step.turn,
            selection,
            request.tools,
            exchanges,
            needed,
            trail,
            search_tool=next((tool for tool in searching if tool.name == SEARCH), None),
            flush=False,
        )
        step.edit(dataclasses.replace(request, tools=tuple(tools)))
        if removed := length_of(request.tools) - length_of(tools):
            step.savings.append(Saving("selection", characters=max(0, removed)))
        answer = await call_next(step)
        for query in found_tools.queries_in(answer):
            others = {tool.name for tool in request.tools if tool.local} - {tool.name for tool in tools}
            found = await self.offers.search(step.runtime, step.turn, selection, request.tools, query, others)
            self.searches.keep_names(step.caller, query, [tool for tool, _ in found])
        if step.caller.lasts_one_run and not answer.calls:
            await self.offers.save_for_next_turn(step.scope, step.caller, _trail([*messages, answer.message]))
        return answer


def _exchanges_and_trail(step: Step) -> tuple[list[Exchange], str | None]:
    messages = step.request.messages
    asked_at = [index for index, message in enumerate(messages) if message.role == "user"]
    trail = _trail(messages[: asked_at[-1]]) if step.caller.lasts_one_run and asked_at[1:] else None
    return exchanges_in(messages), trail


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
