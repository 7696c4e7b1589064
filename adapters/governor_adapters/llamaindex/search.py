"""Searches LlamaIndex's tools."""

import copy
from collections.abc import Callable, Iterable
from typing import Any

from llama_index.core.objects import ObjectRetriever
from llama_index.core.tools import BaseTool, FunctionTool

from governor_adapters._shared import catalogue
from governor_adapters.llamaindex import runs
from governor_adapters.llamaindex.messages import to_neutral
from governor_adapters.llamaindex.runs import User
from governor_adapters.llamaindex.steps import offer_of
from governor_adapters.llamaindex.wrapper import USE_AN_AGENT, wrap
from governor_core import Catalogue, Governor, Selection
from governor_core.adapter import Binding

Tools = Iterable[BaseTool | Callable[..., Any]]


def catalogue_of(tools: Tools, *, embedder: object = None) -> Catalogue:
    """Makes a catalogue of tools or functions."""
    made = [tool if isinstance(tool, BaseTool) else FunctionTool.from_defaults(tool) for tool in tools]
    return catalogue(map(offer_of, made), embedder)


class GovernedToolRetriever(ObjectRetriever[Any]):
    """A `tool_retriever` for any agent. It governs its tools, and offers those that fit the conversation.

    Args:
        select: A `Selection`, or how many tools a question may add.
        user: The user's id, or a function of the `Context`, plain or async, that returns it.
    """

    def __init__(
        self, tools: Tools, governor: Governor, select: Selection | int = 5, *, user: User = None
    ) -> None:
        self.binding = Binding(governor, user=user, select=select, fix=USE_AN_AGENT)
        self._selection = self.binding.selection or Selection()
        self._offers = {offer.name: offer for offer in (offer_of(wrap(tool, self.binding)) for tool in tools)}
        self._shared = self
        self._wrapped: dict[str, Any] = {}

    def _for_agent(self, binding: Binding) -> "GovernedToolRetriever":
        """Returns a copy with the agent's user if this retriever has none, so that agents can share it."""
        shared = self._shared
        if (
            shared.binding.user is not None
            or binding.user is None
            or binding.governor is not self.binding.governor
        ):
            return shared
        if self.binding is binding:
            return self
        own = copy.copy(shared)
        own.binding, own._wrapped = binding, {}
        return own

    def _tools(self, names: Iterable[str]) -> list[Any]:
        known = [name for name in names if name in self._offers]
        for name in set(known) - self._wrapped.keys():
            self._wrapped[name] = wrap(self._offers[name].native, self.binding)
        return [self._wrapped[name] for name in known]

    @property
    def gateway(self) -> Binding:
        """Another name for `binding`, which has the retriever's `governor` and `user`."""
        return self.binding

    def retrieve(self, str_or_query_bundle: Any) -> list[Any]:
        """Returns the tools for a question, or the one tool of exactly that name."""
        text = getattr(str_or_query_bundle, "query_str", str_or_query_bundle)
        if runs.is_calling_a_tool() or text in self._offers:  # an agent asks by name when it runs a tool
            return self._tools([text])
        chosen = self.binding.current_run().offer(
            self._selection, list(self._offers.values()), [*map(to_neutral, runs.earlier_messages()), text]
        )
        return self._tools(each.name for each in chosen)

    async def aretrieve(self, str_or_query_bundle: Any) -> list[Any]:
        """`retrieve` for async code, and for agents."""
        ctx, text = runs.context_of_step(), getattr(str_or_query_bundle, "query_str", str_or_query_bundle)
        if ctx is not None:
            run = await runs.run_at_step(self.binding, ctx, await runs.stored_in(ctx))
        elif runs.is_calling_a_tool() or text in self._offers:
            return self._tools([text])
        else:
            run = self.binding.current_run()
        chosen = await run.aoffer(
            self._selection, list(self._offers.values()), [*map(to_neutral, runs.earlier_messages()), text]
        )
        return self._tools(each.name for each in chosen)
