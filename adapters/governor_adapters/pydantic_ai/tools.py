"""Describes a toolset's tools, and translates their arguments and results."""

import contextlib
import copy
import functools
import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from cachetools import LRUCache
from pydantic_ai import ModelRetry, ToolFailed
from pydantic_ai.messages import ToolReturn, ToolReturnPart
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.toolsets import AbstractToolset, ApprovalRequiredToolset, ToolsetTool, WrapperToolset
from pydantic_core import to_jsonable_python

from governor_adapters.pydantic_ai import _compat, messages
from governor_core import Outcome, ToolTimeout
from governor_core.adapter import Reply, Tool, identity_of, render
from governor_core.transcript import Part

_BESIDE_VALUE = ("content", "metadata", "tools")

_lock = threading.Lock()
_described: LRUCache[tuple[object, ...], Tool] = LRUCache(4096)


def describe(toolset: AbstractToolset[Any], tool: ToolsetTool[Any]) -> Tool:
    definition, function = tool.tool_def, _compat.function_schema_of(tool)
    *layers, leaf = _compat.layers_of(toolset, tool)
    is_mcp = type(leaf).__module__ == "pydantic_ai.mcp"
    # A hit skips these, and each may act on the context.
    deciding = [each for each in layers if _may_decide(each)]
    if is_mcp:
        takes_context = getattr(leaf, "process_tool_call", True) is not None
    else:
        takes_context = function is None or function.takes_ctx or leaf is not _leaf_of(tool)
        takes_context = takes_context or _may_decide(leaf)
    holders = [function or _leaf_of(tool), *deciding]
    injects, schema = takes_context or bool(deciding), definition.parameters_json_schema
    key = (definition.name, injects, *map(identity_of, holders))
    with _lock:
        known = _described.get(key)
    if known is None or known.json_schema != schema:
        known = Tool.describe(
            definition.name,
            schema,
            function=[function.function if function else holders[0], *deciding],
            format="pydantic-ai",
            defaults=_defaults_in(schema),
            injects=injects,
            server=leaf.server_info.name if is_mcp else None,  # type: ignore[attr-defined]
            read_only_hint=is_mcp and bool(definition.annotations and definition.annotations.read_only),
            pinned=definition.defer_loading,
        )
        with _lock:
            _described[key] = known
    return known


def describe_other(definition: ToolDefinition) -> Tool:
    """Describes a tool that is added around the governor's toolset, whose code cannot be seen."""
    return _by_name(definition.name, definition.tool_kind is not None)


@functools.lru_cache(1024)
def _by_name(name: str, pinned: bool) -> Tool:
    return Tool(name, injects=True, pinned=pinned)


def _leaf_of(tool: ToolsetTool[Any]) -> AbstractToolset[Any]:
    toolset: AbstractToolset[Any] = _compat.source_of(tool).toolset
    while isinstance(toolset, WrapperToolset):
        toolset = toolset.wrapped
    return toolset


def _may_decide(toolset: AbstractToolset[Any]) -> bool:
    is_foreign = not type(toolset).call_tool.__module__.startswith("pydantic_ai.")
    return is_foreign or isinstance(toolset, ApprovalRequiredToolset)


def as_written(tool: ToolsetTool[Any], args: dict[str, Any]) -> Mapping[str, Any]:
    """Returns validated arguments as a model would write them, without defaults, unless that loses something.

    Declarations name them in that form, and a confirmed call is made again from it.
    """
    with contextlib.suppress(Exception):
        single = getattr(_compat.function_schema_of(tool), "single_arg_name", None)
        # An `Iterable` argument would be used up by this, and cannot be copied.
        plain = to_jsonable_python(copy.deepcopy(args[single] if single else args), by_alias=True)
        if plain == args or tool.args_validator.validate_python(plain) == args:
            defaults = _defaults_in(tool.tool_def.parameters_json_schema)
            return {n: v for n, v in plain.items() if n not in defaults or repr(v) != repr(defaults[n])}
    return args


def _defaults_in(schema: Mapping[str, Any]) -> dict[str, Any]:
    properties = schema.get("properties", {}).items()
    return {
        name: each["default"] for name, each in properties if isinstance(each, dict) and "default" in each
    }


def to_reply(result: Any, unstorable: str | None = None) -> Reply:
    reply = Reply(value=result, unstorable=unstorable)
    if isinstance(result, ToolReturn):
        reply.value, reply.native = result.return_value, result
        reply.extra = {"pydantic-ai": {name: getattr(result, name) for name in _BESIDE_VALUE}}
    if not isinstance(reply.value, str) and not (part := ToolReturnPart("", reply.value)).files:
        with contextlib.suppress(Exception):  # the tool has run, so pydantic-ai must be the one to complain
            reply.shown = part.model_response_str()
    if reply.native is not None and result.content:
        reply.shown = [reply.value if reply.shown is None else reply.shown, result.content]
    return reply


def files_in(outcome: Outcome[Any]) -> list[Part]:
    result = ToolReturnPart("", outcome.value)
    return messages.parts_of(result) if result.files else []


def to_result(outcome: Outcome[Any]) -> Any:
    """Returns what the tool is to return, or raises what it is to raise."""
    shown, error = render(outcome), outcome.error
    if isinstance(error, ToolTimeout):  # raising it would end the run
        raise ToolFailed(shown.content(str(error))) from error
    if isinstance(error, ModelRetry | ToolFailed) and shown.notice:
        kind = ModelRetry if isinstance(error, ModelRetry) else ToolFailed
        raise kind(shown.content(error.message)) from error
    if shown.source == "none":
        if shown.is_error:
            raise ToolFailed(shown.notice or outcome.reason)
        return shown.notice or outcome.reason
    value = outcome.or_raise().value
    if shown.changes_content:
        parts = messages.parts_of(ToolReturnPart("", value)) if shown.parts is None else shown.parts
        value = messages.to_content(parts)
        if shown.notice:
            value = (
                shown._replace(parts=None).content(value)
                if isinstance(value, str)
                else [*value, shown.notice]
            )
    if outcome.native is not None:
        return replace(outcome.native, return_value=value)
    beside = (outcome.extra or {}).get("pydantic-ai")
    return value if beside is None else ToolReturn(value, **beside)
