"""Everything that this adapter reads from the private parts of LangChain and LangGraph.

Each function says what happens if a new version changes that part. `test_compat.py` names them all.
"""

import inspect
import traceback
import typing
from collections.abc import Mapping
from types import CellType, FunctionType
from typing import Any

from langchain_core.tools import InjectedToolArg

from governor_core.adapter import identity_of

_FACTORY = "langchain.agents.factory"
_TRACING = "langsmith.run_helpers"
_AFTER_OURS_IN_DEEPAGENTS = ("langgraph.", "deepagents.", "langchain.agents.middleware.human_in_the_loop")


def runtime_in(configurable: Mapping[str, Any]) -> Any:
    """Returns LangGraph's `Runtime`, or None. `get_runtime()` cannot read a config that was passed in."""
    return configurable.get("__pregel_runtime")


def invocation_id(runtime: Any) -> str | None:
    """Returns an id for one `invoke` or `stream` of a graph. With None, the call joins no turn.

    LangGraph gives a local run no id, but makes a new stream writer for each.
    """
    writer = getattr(runtime, "stream_writer", None)
    return identity_of(writer) if "<locals>" in getattr(writer, "__qualname__", "") else None


def read_state(configurable: Mapping[str, Any]) -> Any:
    """Returns the running graph's state. With None, a result that may depend on it is not stored."""
    try:
        read = configurable["__pregel_read"]
        return read(list(read.args[1]), False)
    except (AttributeError, LookupError, TypeError):
        return None


def agents_tools(configurable: Mapping[str, Any]) -> list[Any] | None:
    """Returns the tools in the running graph's `ToolNode`s. With None, the caller warns."""
    try:
        return tools_in(_loop_in(configurable).nodes)
    except (AttributeError, LookupError):
        return None


def after_model_nodes(configurable: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the middleware behind each `after_model` node. With none, an approval is not recognised."""
    try:
        nodes = {name: node.bound for name, node in _loop_in(configurable).nodes.items()}
        hooks = {
            name: each.func or each.afunc for name, each in nodes.items() if name.endswith(".after_model")
        }
        return {name: getattr(hook, "__self__", None) for name, hook in hooks.items()}
    except (AttributeError, LookupError):
        return {}


def has_resumed_at(configurable: Mapping[str, Any], node: str) -> bool:
    """Says whether the run resumed in this node since the last model step. With False, the user is asked."""
    try:
        seen, trigger = _loop_in(configurable).checkpoint["versions_seen"], f"branch:to:{node}"
        return bool(seen["__interrupt__"][trigger] == seen[node][trigger] > seen["model"]["branch:to:model"])
    except (AttributeError, LookupError, TypeError):
        return False


def has_resumed_task(configurable: Mapping[str, Any]) -> bool:
    """Says whether an `interrupt` in the running task was answered. With False, the user is asked."""
    return bool(getattr(configurable.get("__pregel_scratchpad"), "resume", None))


def _loop_in(configurable: Mapping[str, Any]) -> Any:
    return configurable["__pregel_call"].keywords["schedule_task"].__self__


def tools_in(nodes: Mapping[str, Any]) -> list[Any]:
    """Returns the tools in the `ToolNode`s among a compiled graph's nodes."""
    runnables = [getattr(node, "bound", None) for node in nodes.values()]
    return [tool for each in runnables for tool in getattr(each, "tools_by_name", {}).values()]


def is_injected(hint: Any) -> bool:
    """Says whether LangChain injects an argument of this type. Any other argument is part of the key."""
    kind = typing.get_origin(hint) or hint
    if {"ToolRuntime", "_DirectlyInjectedToolArg"} & {base.__name__ for base in getattr(kind, "__mro__", ())}:
        return True
    markers = [each if isinstance(each, type) else type(each) for each in typing.get_args(hint)[1:]]
    return any(issubclass(marker, InjectedToolArg) for marker in markers)


def failed_on_arguments(error: Exception) -> bool:
    """Says whether LangChain's check of the arguments raised. With False, the tool may have run."""
    names = {frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)}
    return "_parse_input" in names and not names & {"_run", "_arun"}


def last_handler(handler: Any) -> Any:
    """Returns the function that calls the model once all middleware has run. With None, replay is off."""
    if _is_last(handler):
        return handler
    last = _closure_of(handler).get("handler") if _module_of(handler) == _FACTORY else None
    return last if _is_last(last) else None


def ending_in(handler: Any, last: Any) -> Any:
    """Returns a copy of a handler for which `last_handler` found another function, with this one instead."""
    cells = zip(handler.__code__.co_freevars, handler.__closure__, strict=True)
    closure = tuple(CellType(last) if name == "handler" else cell for name, cell in cells)
    return FunctionType(handler.__code__, handler.__globals__, handler.__name__, None, closure)


def agent_of(last: Any) -> str | None:
    """Returns the name that the agent gives its messages, from the result of `last_handler`."""
    return last and _closure_of(last).get("name")


def hooks_in(link: Any) -> list[Any]:
    """Returns the hooks of the middleware in a handler, in order. One that is not recognised is opaque."""
    link = inspect.unwrap(link, stop=lambda each: _module_of(each) != _TRACING)
    held = _closure_of(link) if _module_of(link) == _FACTORY else {}
    inside = [held[name] for name in ("outer", "inner") if name in held]
    return [hook for each in inside for hook in hooks_in(each)] if inside else [link]


def redaction_of(hook: Any) -> str | None:
    """Says what a hook redacts from the model's answer, or None if it is not LangChain's PII middleware."""
    from langchain.agents.middleware import PIIMiddleware  # the rest of this module needs only langchain-core

    owner: Any = getattr(hook, "__self__", None)
    if type(owner) is not PIIMiddleware:
        return None
    return f"{owner.name} {owner.strategy}" if owner.apply_to_output else ""


def may_change_results(handler: Any) -> bool:
    """Says whether a tool call's handler holds middleware that deepagents did not put there."""
    modules = [str(_module_of(getattr(hook, "__func__", hook))) for hook in hooks_in(handler)]
    return not all(module.startswith(_AFTER_OURS_IN_DEEPAGENTS) for module in modules)


def runs_subagents(tool: Any) -> bool:
    """Says whether this is the `task` tool of deepagents. With False, its subagents are not governed."""
    return tool.name == "task" and str(_module_of(getattr(tool, "func", None))).startswith("deepagents.")


def starts_remote_subagents(tool: Any) -> bool:
    """Says whether this is the tool with which deepagents starts a `graph_id` subagent."""
    module = _module_of(getattr(tool, "func", None)) if tool.name == "start_async_task" else None
    return str(module).startswith("deepagents.")


def subagents_of(task: Any) -> list[dict[str, Any]]:
    """Returns the specifications of a `task` tool's subagents. With none, the caller warns."""
    return list(_all_held_by(task.func).get("subagents_by_name", {}).values())


def with_subagents(task: Any, specs: list[dict[str, Any]]) -> Any:
    """Returns a copy of a `task` tool that runs these subagents. With None, the caller warns."""
    held = _all_held_by(task.func)
    try:
        options = {name: held[name] for name in ("private_state_keys", "state_schema")}
        built = task.func.__globals__["_build_task_tool"](specs, **options)
    except (LookupError, TypeError):
        return None
    return task.model_copy(update={"func": built.func, "coroutine": built.coroutine})


def _is_last(link: Any) -> bool:
    return _module_of(link) == _FACTORY and link.__name__.startswith("_execute_model")


def _module_of(link: Any) -> str | None:
    """Returns the module that defines a function. `__module__` may be a copy made by `functools.wraps`."""
    return link.__globals__.get("__name__") if type(link) is FunctionType else None


def _closure_of(function: Any) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells}


def _all_held_by(function: Any) -> dict[str, Any]:
    """Returns the variables that a function closes over, and those of the functions among them."""
    held: dict[str, Any] = {}
    functions = [function]
    for each in functions:
        new = {name: value for name, value in _closure_of(each).items() if name not in held}
        functions += [value for value in new.values() if _module_of(value) == _module_of(function)]
        held |= new
    return held
