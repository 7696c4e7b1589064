"""Gives the middleware to the subagents of deepagents, which inherit none from their parent."""

import threading
from collections.abc import Callable, Iterable
from typing import Any
from uuid import UUID

from cachetools import LRUCache
from langchain_core.runnables import RunnableBinding
from langchain_core.tools import BaseTool

from governor_adapters.langchain import _compat
from governor_adapters.langchain.callbacks import GovernorCallbackHandler
from governor_adapters.langchain.wrapper import as_base_tool
from governor_core.adapter import Binding

_MAX_AGENTS = 256
_UNKNOWN = (
    "toolgovernor cannot reach the subagents in this version of deepagents, so their calls are not governed. "
    "List GovernorMiddleware in each subagent's middleware, and in one named 'general-purpose'."
)
_REMOTE = (
    "A subagent with a graph_id runs on another server, where this governor does not see its calls. Govern "
    "it there, with the same store and user, or its writes will not invalidate what this agent has read."
)


class Subagents:
    """Caches a copy of each agent's `task` tool, whose subagents are governed.

    Args:
        make: Makes the subagents' middleware, given whether it must store its results apart.
        kind: The class of that middleware. A subagent that lists one keeps its own.
    """

    def __init__(self, binding: Binding, make: Callable[[bool], Any], kind: type) -> None:
        self._binding, self._make, self._kind = binding, make, kind
        # Keyed by `id(tool)`. The tool is kept too, so that its id is not reused.
        self._known: LRUCache[int, tuple[BaseTool, BaseTool]] = LRUCache(_MAX_AGENTS)
        self._lock = threading.Lock()

    def governed(self, tool: BaseTool, handler: Any) -> BaseTool:
        """Returns the copy of a `task` tool, and any other tool as it is."""
        if _compat.starts_remote_subagents(tool):
            self._binding.warn(_REMOTE)
        if not _compat.runs_subagents(tool):
            return tool
        with self._lock:
            if id(tool) not in self._known:
                self._known[id(tool)] = (tool, self._rebuilt(tool, handler))
            return self._known[id(tool)][1]

    def _rebuilt(self, tool: BaseTool, handler: Any) -> BaseTool:
        # A hit skips later middleware, such as redaction, which a subagent's result has not been through.
        middleware = self._make(_compat.may_change_results(handler))
        specs = [self._governed(spec, middleware) for spec in _compat.subagents_of(tool)]
        rebuilt = specs and _compat.with_subagents(tool, specs)
        if not rebuilt:
            self._binding.warn(_UNKNOWN)
        return rebuilt or tool

    def _governed(self, spec: dict[str, Any], middleware: Any) -> dict[str, Any]:
        if "runnable" in spec:
            observer = _Observer(self._binding, spec["name"])
            observed = RunnableBinding(bound=spec["runnable"], config={"callbacks": [observer]})
            return {**spec, "runnable": observed}
        listed = spec.get("middleware", ())
        if any(isinstance(each, self._kind) for each in listed):
            return spec
        return {**spec, "middleware": [*listed, middleware]}


class _Observer(GovernorCallbackHandler):
    """Makes the writes of a compiled subagent invalidate, as no middleware can be added to one."""

    def __init__(self, binding: Binding, name: str) -> None:
        super().__init__(binding.governor)
        self._binding, self._name = binding.for_subagents(), name

    def on_tool_start(self, *args: Any, run_id: UUID, **kwargs: Any) -> None:
        super().on_tool_start(*args, run_id=run_id, **kwargs)
        if run_id in self._open:
            self._binding.warn(
                f"The subagent {self._name!r} is compiled already, so the governor can only make its writes "
                "invalidate. Build it with GovernorMiddleware, or with govern_model and govern_tools."
            )


def tools_of_subagents(tools: Iterable[BaseTool]) -> list[BaseTool]:
    """Returns the tools that an agent with these tools can reach through its subagents."""
    specs = [spec for tool in filter(_compat.runs_subagents, tools) for spec in _compat.subagents_of(tool)]
    found = [tool for spec in specs for tool in spec.get("tools", ())]
    graphs = [getattr(spec.get("runnable"), "nodes", {}) for spec in specs]
    found += [tool for nodes in graphs for tool in _compat.tools_in(nodes)]
    found += [
        tool for spec in specs for each in spec.get("middleware", ()) for tool in getattr(each, "tools", ())
    ]
    return [as_base_tool(tool) for tool in found if not isinstance(tool, dict)]
