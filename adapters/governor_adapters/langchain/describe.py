"""Describes a LangChain tool to the core."""

import dataclasses
import functools
import inspect
import typing
from collections.abc import Callable, Mapping
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolArg, StructuredTool
from langchain_core.tools import Tool as SimpleTool
from langchain_core.tools.base import get_all_basemodel_annotations
from langchain_core.utils.function_calling import convert_to_openai_function

from governor_adapters.langchain._compat import is_injected
from governor_core.adapter import HookLevel, ModelCodec, Tool
from governor_core.transcript import ToolOffer

try:
    from langgraph.errors import GraphBubbleUp

    PAUSES: tuple[type[BaseException], ...] = (GraphBubbleUp,)
except ImportError:
    PAUSES = ()


@dataclasses.dataclass(frozen=True)
class Description:
    """One description each for direct calls, tool messages and middleware, as their results differ.

    Attributes:
        injected: Arguments that the model does not supply.
        supplied: The injected arguments that the application passes itself. They belong in the key.
        blocks: Whether its async entry point only runs the sync one in a thread.
    """

    as_value: Tool
    as_message: Tool
    in_middleware: Tool
    injected: frozenset[str]
    supplied: frozenset[str]
    blocks: bool
    function: object
    converted: Callable[[Mapping[str, Any]], Mapping[str, Any]]

    @functools.cached_property
    def in_subagent(self) -> Tool:
        """The tool as the middleware sees it, with results that are stored apart from the main agent's."""
        return dataclasses.replace(self.in_middleware, schema=f"{self.in_middleware.schema} subagent")


def describe(tool: BaseTool) -> Description:
    functions = _functions(tool)
    hints = {name: hint for function in functions for name, hint in _hints(function).items()}
    if isinstance(tool.args_schema, type):
        hints |= get_all_basemodel_annotations(tool.args_schema)
    injected = {name for name, hint in hints.items() if name == "runtime" or is_injected(hint)}
    supplied = {name for name in injected if any(map(_is_bare_marker, typing.get_args(hints[name])[1:]))}
    # `ToolNode` injects anything named `runtime`, but a direct caller may mean an ordinary argument.
    supplied |= {name for name in injected if not is_injected(hints[name])}
    schema = _parameters(tool)
    mcp = (tool.metadata or {}).get("mcp", {})

    def in_form(form: str, level: HookLevel) -> Tool:
        return Tool.describe(
            tool.name,
            schema,
            function=functions,
            format=("langchain", form, tool.response_format),
            hidden=supplied,
            level=level,
            injects=bool(injected) or any(map(_is_config, hints.values())),
            server=mcp.get("server", {}).get("name"),
            read_only_hint=mcp.get("tool", {}).get("annotations", {}).get("read_only_hint") is True,
            pauses=PAUSES,
            pinned=bool((tool.metadata or {}).get("langchain_tool_search")),
        )

    return Description(
        as_value=in_form("value", HookLevel.WRAPPER),
        as_message=in_form("message", HookLevel.WRAPPER),
        in_middleware=in_form("middleware", HookLevel.MIDDLEWARE),
        injected=frozenset(injected),
        supplied=frozenset(supplied),
        blocks=_blocks(tool),
        function=functions[0] if functions else None,
        converted=functools.partial(_converted, tool),
    )


def _converted(tool: BaseTool, args: Mapping[str, Any]) -> Mapping[str, Any]:
    """Returns the arguments as the tool's function will get them."""
    if not isinstance(tool.args_schema, type):
        return {}
    # The whole schema has the tool's validators, but needs what is injected too.
    kind: Any = tool.tool_call_schema if _has_injected(tool.args_schema) else tool.args_schema
    return dict(kind(**args))


def _has_injected(schema: type) -> bool:
    return any(map(is_injected, get_all_basemodel_annotations(schema).values()))


def offer_of(tool: BaseTool | dict[str, Any], described: Callable[[BaseTool], Description]) -> ToolOffer:
    if isinstance(tool, dict):
        name, marks = str(tool.get("name") or tool.get("type")), ModelCodec.breakpoints_in(tool)
        return ToolOffer(name, parameters=tool, local=False, native=tool, breakpoints=marks)
    known = described(tool).in_middleware
    return ToolOffer(
        tool.name,
        tool.description,
        {**known.json_schema, "extras": tool.extras} if tool.extras else known.json_schema,
        governed_as=known,
        native=tool,
        breakpoints=ModelCodec.breakpoints_in(tool.extras),
        ends_run=tool.return_direct,
    )


def _functions(tool: BaseTool) -> list[Callable[..., Any]]:
    """Returns the code that does the work: the tool's functions, or else its own methods."""
    if inner := getattr(tool, "governed_tool", None):
        return _functions(inner)
    made_from = [each for name in ("func", "coroutine") if callable(each := getattr(tool, name, None))]
    if type(tool) in (StructuredTool, SimpleTool):
        return made_from
    methods = [getattr(tool, name) for name in ("_run", "_arun")]
    own = [method for method in methods if not method.__module__.startswith("langchain_core.tools.")]
    return [*made_from, *own, tool.get_name]  # a bound method stands for the object and its fields


def _hints(function: Any) -> dict[str, Any]:
    try:
        hints = typing.get_type_hints(getattr(function, "func", function), include_extras=True)
    except (NameError, TypeError):
        parameters = inspect.signature(function).parameters
        hints = {name: parameter.annotation for name, parameter in parameters.items()}
    hints.pop("return", None)
    return hints


def _is_config(hint: Any) -> bool:
    if isinstance(hint, str):
        return "RunnableConfig" in hint or "Runtime" in hint or "Injected" in hint
    return hint is RunnableConfig or RunnableConfig in typing.get_args(hint)


def _is_bare_marker(marker: object) -> bool:
    return marker is InjectedToolArg or type(marker) is InjectedToolArg


def _parameters(tool: BaseTool) -> Mapping[str, Any]:
    try:
        parameters: Mapping[str, Any] = convert_to_openai_function(tool).get("parameters", {})
    except Exception:  # a tool that no model is shown may have no JSON Schema
        return {}
    return parameters


def _blocks(tool: BaseTool) -> bool:
    if type(tool) in (StructuredTool, SimpleTool):
        return getattr(tool, "coroutine", None) is None
    return all(getattr(type(tool), name) is getattr(BaseTool, name) for name in ("_arun", "arun", "ainvoke"))
