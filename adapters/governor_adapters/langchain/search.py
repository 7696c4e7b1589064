"""Searches LangChain's tools."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from langchain_core.tools import BaseTool

from governor_adapters.langchain.describe import describe, offer_of
from governor_adapters.langchain.runs import RunView, User, gateway_for
from governor_adapters.langchain.wrapper import Wrappers, as_base_tool, gateway_among
from governor_core import Catalogue, Governor, Selection
from governor_core._adapting import ASYNC, BLOCKING, Runtime, as_dict, run_sync, selection_from

if TYPE_CHECKING:
    from langchain.agents.middleware.tool_search import SearchHit


def catalogue_of(tools: Iterable[BaseTool | Callable[..., Any]], *, embedder: object = None) -> Catalogue:
    """A catalogue of tools or functions."""
    return Catalogue([as_dict(offer_of(as_base_tool(tool), describe)) for tool in tools], embedder=embedder)


class GovernedToolRetriever:
    """A `retriever` for `ToolSearchMiddleware` that weighs each tool's health, and learns from searches.

    Args:
        select: A `Selection`, or how many tools a search finds. Pin a tool by leaving it unsearchable.
        user: The same as the middleware's.
    """

    def __init__(self, governor: Governor, select: Selection | int = 5, *, user: User = None) -> None:
        self._gateway = gateway_for(governor, user)
        self._selection = selection_from(select) or Selection()
        self._wrappers = Wrappers(self._gateway)

    def retrieve(self, query: str, tools: Sequence[BaseTool], runtime: Any) -> "list[SearchHit]":
        """The tools that match, best first."""
        return run_sync(self._search(BLOCKING, query, tools, runtime))

    async def aretrieve(self, query: str, tools: Sequence[BaseTool], runtime: Any) -> "list[SearchHit]":
        """`retrieve` for async code."""
        return await self._search(ASYNC, query, tools, runtime)

    async def _search(
        self, runtime: Runtime, query: str, tools: Sequence[BaseTool], tool_runtime: Any
    ) -> "list[SearchHit]":
        from langchain.agents.middleware.tool_search import SearchHit

        view = RunView(getattr(tool_runtime, "config", None), getattr(tool_runtime, "state", None))
        offers = [offer_of(tool, lambda each: self._wrappers.of(each).governed_as) for tool in tools]
        found = await view.run(gateway_among(tools, self._gateway)).search_on(
            runtime, self._selection, offers, query
        )
        return [SearchHit(offer.native, score) for offer, score in found]
