"""Searches LangChain's tools."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from langchain_core.tools import BaseTool

from governor_adapters._shared import catalogue
from governor_adapters.langchain.describe import describe, offer_of
from governor_adapters.langchain.runs import RunView, User, bind
from governor_adapters.langchain.wrapper import Wrappers, as_base_tool, with_user_of
from governor_core import Catalogue, Governor, Selection
from governor_core.adapter import Run
from governor_core.transcript import ToolOffer

if TYPE_CHECKING:
    from langchain.agents.middleware.tool_search import SearchHit


def catalogue_of(tools: Iterable[BaseTool | Callable[..., Any]], *, embedder: object = None) -> Catalogue:
    """Makes a catalogue of tools or functions."""
    return catalogue((offer_of(as_base_tool(tool), describe) for tool in tools), embedder)


class GovernedToolRetriever:
    """A `retriever` for `ToolSearchMiddleware` that weighs each tool's health, and learns from searches.

    Args:
        select: A `Selection`, or how many tools a search finds. Pin a tool by leaving it unsearchable.
        user: The same as the middleware's.
    """

    def __init__(self, governor: Governor, select: Selection | int = 5, *, user: User = None) -> None:
        self._binding = bind(governor, user, select)
        self._selection = self._binding.selection or Selection()
        self._wrappers = Wrappers(self._binding)

    def retrieve(self, query: str, tools: Sequence[BaseTool], runtime: Any) -> "list[SearchHit]":
        """Returns the tools that match, best first."""
        run, offers = self._prepare(tools, runtime)
        return _hits(run.search(self._selection, offers, query))

    async def aretrieve(self, query: str, tools: Sequence[BaseTool], runtime: Any) -> "list[SearchHit]":
        """`retrieve` for async code."""
        run, offers = self._prepare(tools, runtime)
        return _hits(await run.asearch(self._selection, offers, query))

    def _prepare(self, tools: Sequence[BaseTool], runtime: Any) -> tuple[Run, list[ToolOffer]]:
        view = RunView(getattr(runtime, "config", None), getattr(runtime, "state", None))
        offers = [offer_of(tool, self._wrappers.describe) for tool in tools]
        return view.run(with_user_of(tools, self._binding)), offers


def _hits(found: list[tuple[ToolOffer, float]]) -> "list[SearchHit]":
    from langchain.agents.middleware.tool_search import SearchHit

    return [SearchHit(offer.native, score) for offer, score in found]
