"""Everything that this adapter reads from the private parts of LangChain and LangGraph.

Each function says what happens if a new version changes that part. `test_compat.py` names them all.
"""

import inspect
import traceback
import typing
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from langchain_core.tools import InjectedToolArg

from governor_core.adapter import identity_of

_FACTORY = "langchain.agents.factory"
_TRACING = "langsmith.run_helpers"
_UNKNOWN = "other middleware"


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
    """Returns the running agent's tools, which `before_agent` is not given. With None, the caller warns."""
    try:
        node = configurable["__pregel_call"].keywords["schedule_task"].__self__.nodes.get("tools")
        return list(node.bound.tools_by_name.values()) if node else []
    except (AttributeError, LookupError):
        return None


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


@dataclass
class Downstream:
    """What lies between the middleware and the model.

    Attributes:
        agent: The name that the agent gives its messages.
        redactions: What later middleware redacts from an answer, before the governor sees it.
        changers: Later middleware that may change what the model is sent.
        is_wrapped: Whether the handler is not the one that LangChain made, so that nothing is known of it.
    """

    agent: str | None = None
    redactions: list[str] = field(default_factory=list)
    changers: list[str] = field(default_factory=list)
    is_wrapped: bool = False

    @property
    def problem(self) -> tuple[str, str] | None:
        """The code that may change a request later and the fix for it, or None if there is no such code."""
        if self.is_wrapped:
            return (
                "the handler that GovernorMiddleware was given is wrapped in other code",
                "Pass LangChain's handler on unchanged, and change the request before calling the governor.",
            )
        if self.changers:
            return f"{self.changers[0]} is listed after GovernorMiddleware", "List it before."
        return None


def downstream_of(handler: Any) -> Downstream:
    """Inspects the closures of LangChain's handler. Anything unrecognised turns replay off."""
    found = Downstream(is_wrapped=_module_of(handler) != _FACTORY)
    if not found.is_wrapped:
        _follow(handler, found)
    return found


def _module_of(link: Any) -> str | None:
    """Returns the module that defines a function. `__module__` may be a copy made by `functools.wraps`."""
    return link.__globals__.get("__name__") if type(link) is FunctionType else None


def _follow(link: Any, found: Downstream) -> None:
    link = inspect.unwrap(link, stop=lambda each: _module_of(each) != _TRACING)
    if inspect.ismethod(link):
        _note(link.__self__, found)
        return
    held = _closure_of(link) if _module_of(link) == _FACTORY else {}
    if held and link.__name__.startswith("_execute_model"):
        found.agent = held.get("name")
    elif "inner" in held:
        for name in ("outer", "inner", "handler"):
            if name in held:
                _follow(held[name], found)
    else:
        found.changers.append(_UNKNOWN)


def _note(middleware: Any, found: Downstream) -> None:
    from langchain.agents.middleware import PIIMiddleware  # the rest of this module needs only langchain-core

    if type(middleware) is PIIMiddleware:
        if middleware.apply_to_output:
            found.redactions.append(f"{middleware.name} {middleware.strategy}")
    else:
        found.changers.append(getattr(middleware, "name", _UNKNOWN))


def _closure_of(function: Any) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells}
