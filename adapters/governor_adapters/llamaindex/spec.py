"""A tool spec whose tools are governed."""

from collections.abc import Callable
from typing import Any

from llama_index.core.tools import FunctionTool, ToolMetadata
from llama_index.core.tools.tool_spec.base import SPEC_FUNCTION_TYPE, BaseToolSpec

from governor_adapters._shared import is_async
from governor_adapters.llamaindex.runs import User
from governor_adapters.llamaindex.wrapper import USE_AN_AGENT, govern_tools, wrap
from governor_core import Governor
from governor_core.adapter import Binding


class GovernedToolSpec(BaseToolSpec):
    """Wraps another spec. Its tools, and its functions when called directly, are governed.

    Args:
        spec: The tool spec to wrap.
        governor: The governor.
        user: The user's id, or a function of the `Context`, plain or async, that returns it.
    """

    def __init__(self, spec: BaseToolSpec, governor: Governor, *, user: User = None) -> None:
        if not isinstance(spec, BaseToolSpec) and not hasattr(spec, "to_tool_list"):
            raise TypeError(
                f"spec must be a BaseToolSpec; got a {type(spec).__name__}. For tools, use govern_tools."
            )
        self._spec = spec
        self._binding = Binding(governor, user=user, fix=USE_AN_AGENT)
        self.spec_functions = getattr(spec, "spec_functions", [])

    def to_tool_list(self, *args: Any, **kwargs: Any) -> list[FunctionTool]:
        return self._governed(self._spec.to_tool_list(*args, **kwargs))

    async def to_tool_list_async(self, *args: Any, **kwargs: Any) -> list[FunctionTool]:
        return self._governed(await self._spec.to_tool_list_async(*args, **kwargs))

    def get_fn_schema_from_fn_name(
        self, fn_name: str, spec_functions: list[SPEC_FUNCTION_TYPE] | None = None
    ) -> Any:
        return self._spec.get_fn_schema_from_fn_name(fn_name, spec_functions)

    def get_metadata_from_fn_name(
        self, fn_name: str, spec_functions: list[SPEC_FUNCTION_TYPE] | None = None
    ) -> ToolMetadata | None:
        return self._spec.get_metadata_from_fn_name(fn_name, spec_functions)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        for entry in self.spec_functions:
            if name in ([entry] if isinstance(entry, str) else entry):
                return self._function(name, entry)
        return getattr(self._spec, name)

    def _function(self, name: str, entry: SPEC_FUNCTION_TYPE) -> Callable[..., Any]:
        # By name, since a spec may override `to_tool_list` with one that takes no arguments.
        names = [entry] if isinstance(entry, str) else entry
        listed = [
            tool for tool in self._spec.to_tool_list() if getattr(tool.real_fn, "__name__", None) in names
        ]
        tool = wrap(listed[0] if listed else getattr(self._spec, name), self._binding)
        return tool.async_fn if is_async(getattr(self._spec, name)) else tool.fn

    def _governed(self, tools: list[FunctionTool]) -> list[FunctionTool]:
        return govern_tools(tools, self._binding.governor, user=self._binding.user)
