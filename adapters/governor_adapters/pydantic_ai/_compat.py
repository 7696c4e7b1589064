"""Reads the private parts of pydantic-ai. Where one is missing, a tool counts as taking the context."""

import dataclasses
from collections.abc import Callable
from typing import Any

from pydantic_ai.toolsets import AbstractToolset, CombinedToolset, ToolsetTool, WrapperToolset


def layers_of(toolset: AbstractToolset[Any], tool: Any) -> list[AbstractToolset[Any]]:
    """Returns the toolsets that a call of this tool passes, outermost first."""
    if isinstance(toolset, WrapperToolset):
        return [toolset, *layers_of(toolset.wrapped, tool)]
    if isinstance(toolset, CombinedToolset) and hasattr(tool, "source_tool"):
        return [toolset, *layers_of(tool.source_toolset, tool.source_tool)]
    return [toolset]


def source_of(tool: Any) -> Any:
    """Returns a tool as it was before toolsets were combined."""
    return source_of(tool.source_tool) if hasattr(tool, "source_tool") else tool


def function_schema_of(tool: ToolsetTool[Any]) -> Any:
    """Returns the object with a tool's `function`, `takes_ctx` and `single_arg_name`, or None."""
    schema = getattr(getattr(source_of(tool), "call_func", None), "__self__", None)
    return schema if hasattr(schema, "takes_ctx") else None


def with_function(tool: Any, function: Callable[..., Any]) -> Any:
    """Returns a function tool that calls this async function in place of its own."""
    if hasattr(tool, "source_tool"):
        return dataclasses.replace(tool, source_tool=with_function(tool.source_tool, function))
    return dataclasses.replace(tool, call_func=lambda args, ctx: function(**args))
