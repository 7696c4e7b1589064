"""Translates FastMCP's tools, results and errors."""

import inspect
import traceback
from typing import Any

from fastmcp import FastMCP
from fastmcp.exceptions import DisabledError, NotFoundError, ToolError, ValidationError
from fastmcp.tools import FunctionTool, ToolResult
from fastmcp.tools import Tool as ServerTool
from fastmcp.tools.base import InputRequiredToolResult, RawStructuredToolResult
from mcp.types import CallToolResult, InputRequiredResult
from pydantic import BaseModel

from governor_core import NotApplied
from governor_core.adapter import Tool

_RAW = "isRawStructuredContent"


def source_of(server: FastMCP, tool: ServerTool) -> object:
    """What does a tool's work. A mounted or proxied tool is a new object at each lookup."""
    return tool.fn if isinstance(tool, FunctionTool) else server


def describe(server: FastMCP, tool: ServerTool, format: tuple[str, ...]) -> Tool:
    properties = tool.parameters.get("properties") or {}
    return Tool.describe(
        tool.name,
        tool.parameters,
        function=[source_of(server, tool), tool.version],
        format=format,
        defaults={
            name: each["default"]
            for name, each in properties.items()
            if isinstance(each, dict) and "default" in each
        },
        # What lies behind any other kind of tool cannot be seen, and may depend on the caller.
        injects=not isinstance(tool, FunctionTool)
        or not inspect.signature(tool.fn).parameters.keys() <= properties.keys(),
        server=server.name,
        read_only_hint=bool(tool.annotations and tool.annotations.read_only_hint),
    )


def as_json(model: BaseModel) -> dict[str, Any]:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


def result_as_json(result: BaseModel) -> dict[str, Any]:
    if isinstance(result, InputRequiredToolResult):
        return as_json(result.input_required)
    if not isinstance(result, ToolResult):  # an extension's, such as a task handle
        return as_json(result)
    return {
        "content": [as_json(block) for block in result.content],
        "structuredContent": result.structured_content,
        "_meta": result.meta,
        "isError": result.is_error,
        _RAW: isinstance(result, RawStructuredToolResult),
    }


def result_from_json(result: dict[str, Any]) -> ToolResult:
    if result.get("resultType") == "input_required":
        return InputRequiredToolResult(InputRequiredResult.model_validate(result))
    kind = RawStructuredToolResult if result.get(_RAW) else ToolResult
    content = CallToolResult.model_validate({"content": result["content"]}).content
    return kind(content, result.get("structuredContent"), result.get("_meta"), bool(result.get("isError")))


def tools_own(error: Exception, name: str) -> Exception:
    """Returns the exception that FastMCP has wrapped.

    One whose details the server masks stays wrapped, since the governor may quote a failure to the client.
    """
    cause = error.__cause__
    if not isinstance(error, ToolError) or not isinstance(cause, Exception):
        return error
    is_quoted = str(error) == f"Error calling tool {name!r}: {cause}"
    return cause if is_quoted or isinstance(cause, NotApplied) else error


def is_missing(error: Exception) -> bool:
    return isinstance(error, NotFoundError | DisabledError)


def never_ran(tool: ServerTool | None, error: Exception) -> bool:
    if tool is None:
        return is_missing(error)
    if not isinstance(error, ValidationError) or not isinstance(tool, FunctionTool):
        return False
    # From inside the body, it is about the arguments of another tool that this one called.
    body = getattr(inspect.unwrap(tool.fn), "__code__", None)
    return body is not None and all(
        frame.f_code is not body for frame, _ in traceback.walk_tb(error.__traceback__)
    )
