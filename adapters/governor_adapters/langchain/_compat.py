"""Finds what lies between the middleware and the model, which only the handler's closure tells."""

import inspect
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from langchain.agents.middleware import PIIMiddleware

_FACTORY = "langchain.agents.factory"
_TRACING = "langsmith.run_helpers"
_UNKNOWN = "other middleware"


@dataclass
class Downstream:
    """The rest of a model call's way.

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
        """What may change a request unseen and how to mend that, or None if all of the way is known."""
        if self.is_wrapped:
            return (
                "the handler that GovernorMiddleware was given is wrapped in other code",
                "Pass LangChain's handler on unchanged, and change the request before calling the governor.",
            )
        if self.changers:
            return f"{self.changers[0]} is listed after GovernorMiddleware", "List it before."
        return None


def downstream_of(handler: Any) -> Downstream:
    found = Downstream(is_wrapped=_module_of(handler) != _FACTORY)
    if not found.is_wrapped:
        _follow(handler, found)
    return found


def _module_of(link: Any) -> str | None:
    """Where a function was written. `functools.wraps` copies `__module__`, so that proves nothing."""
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
    if type(middleware) is PIIMiddleware:
        if middleware.apply_to_output:
            found.redactions.append(f"{middleware.name} {middleware.strategy}")
    else:
        found.changers.append(getattr(middleware, "name", _UNKNOWN))


def _closure_of(function: Any) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells}
