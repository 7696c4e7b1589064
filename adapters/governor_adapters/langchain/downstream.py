"""Finds what lies between the middleware and the model, which only the handler's closure tells."""

import inspect
from dataclasses import dataclass, field
from typing import Any

from langchain.agents.middleware import PIIMiddleware

_FACTORY = "langchain.agents.factory"
_UNKNOWN = "other middleware"


@dataclass
class Downstream:
    """The rest of a model call's way.

    Attributes:
        agent: The name that the agent gives its messages.
        redactions: What later middleware redacts from an answer, before the governor sees it.
        changers: Later middleware that may change what the model is sent.
    """

    agent: str | None = None
    redactions: list[str] = field(default_factory=list)
    changers: list[str] = field(default_factory=list)


def downstream_of(handler: Any) -> Downstream:
    found = Downstream()
    if getattr(handler, "__module__", None) == _FACTORY:
        _follow(handler, found)
    return found


def _follow(link: Any, found: Downstream) -> None:
    link = inspect.unwrap(link, stop=inspect.ismethod)
    if inspect.ismethod(link):
        _note(link.__self__, found)
        return
    held = _closure_of(link) if getattr(link, "__module__", None) == _FACTORY else {}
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
