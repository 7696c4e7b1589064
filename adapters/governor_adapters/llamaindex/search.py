"""Searches LlamaIndex's tools."""

import copy
from collections.abc import Callable, Iterable
from typing import Any

from llama_index.core.objects import ObjectRetriever
from llama_index.core.tools import BaseTool, FunctionTool

from governor_adapters.llamaindex import runs
from governor_adapters.llamaindex.runs import User
from governor_adapters.llamaindex.steps import offer_of
from governor_adapters.llamaindex.wrapper import wrap
from governor_core import Catalogue, Governor, Selection
from governor_core._adapting import ASYNC, BLOCKING, Gateway, Run, Runtime, as_dict, run_sync, selection_from

Tools = Iterable[BaseTool | Callable[..., Any]]


def catalogue_of(tools: Tools, *, embedder: object = None) -> Catalogue:
    """A catalogue of tools or functions."""
    made = [tool if isinstance(tool, BaseTool) else FunctionTool.from_defaults(tool) for tool in tools]
    return Catalogue([as_dict(offer_of(tool)) for tool in made], embedder=embedder)


class GovernedToolRetriever(ObjectRetriever[Any]):
    """A `tool_retriever` for any agent. It governs its tools, and offers those that fit the conversation.

    Args:
        select: A `Selection`, or how many tools a question may add.
        user: Whose run this is, or a function of the `Context`, plain or async, that says.
    """

    def __init__(
        self, tools: Tools, governor: Governor, select: Selection | int = 5, *, user: User = None
    ) -> None:
        self.gateway = Gateway(governor, user)
        self._selection = selection_from(select) or Selection()
        self._offers = {offer.name: offer for offer in (offer_of(wrap(tool, self.gateway)) for tool in tools)}
        self._shared = self
        self._wrapped: dict[str, Any] = {}

    def _for_agent(self, gateway: Gateway) -> "GovernedToolRetriever":
        """A retriever with no user gets a copy for each agent that has one, so that agents can share it."""
        shared = self._shared
        if (
            shared.gateway.user is not None
            or gateway.user is None
            or gateway.governor is not self.gateway.governor
        ):
            return shared
        if self.gateway is gateway:
            return self
        own = copy.copy(shared)
        own.gateway, own._wrapped = gateway, {}
        return own

    def _tool(self, name: str) -> Any:
        if name not in self._wrapped:
            self._wrapped[name] = wrap(self._offers[name].native, self.gateway)
        return self._wrapped[name]

    def retrieve(self, str_or_query_bundle: Any) -> list[Any]:
        """The tools for a question, or the one tool of exactly that name."""
        return run_sync(self._retrieve(BLOCKING, None, str_or_query_bundle))

    async def aretrieve(self, str_or_query_bundle: Any) -> list[Any]:
        """`retrieve` for async code, and for agents."""
        return await self._retrieve(ASYNC, runs.context_of_step(), str_or_query_bundle)

    async def _retrieve(self, runtime: Runtime, ctx: Any, query: Any) -> list[Any]:
        text = getattr(query, "query_str", query)
        # An agent asks again by name when it runs a tool.
        if runs.is_calling_a_tool() or (ctx is None and text in self._offers):
            return [self._tool(text)] if text in self._offers else []
        run: Run = (
            runs.run_outside_agent(self.gateway)
            if ctx is None
            else await runs.run_at_step(self.gateway, ctx, await runs.stored_in(ctx))
        )
        return [
            self._tool(each.name)
            for each in await run.offer_on(
                runtime, self._selection, list(self._offers.values()), [*runs.earlier_questions(), text]
            )
        ]
