"""Small helpers that several adapters use, and that need no framework."""

import importlib.util
import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar
from uuid import UUID

import governor_core

if TYPE_CHECKING:
    from governor_core.transcript import ToolOffer

T = TypeVar("T")
Name: TypeAlias = str | int | UUID
PLAIN = (str, int, float, bool, type(None))


def require(package: str, extra: str, needed_by: str) -> None:
    """Raises an `ImportError` that names the extra to install, if a package is missing."""
    try:
        found = importlib.util.find_spec(package) is not None
    except ModuleNotFoundError:  # the parent of a dotted name
        found = False
    if not found:
        raise ImportError(f"{needed_by} needs {package}; install toolgovernor with its '{extra}' extra")


def catalogue(offers: "Iterable[ToolOffer]", embedder: object) -> "governor_core.Catalogue":
    tools = [
        {"name": each.name, "description": each.description, "parameters": each.parameters} for each in offers
    ]
    return governor_core.Catalogue(tools, embedder=embedder)


def as_converted(given: Mapping[str, Any], checked: Mapping[str, Any]) -> dict[str, Any]:
    """Returns a model's JSON for a key: with "7" as 7 if the function gets 7, and without what it ignores."""
    return {
        name: checked[name] if type(checked[name]) in PLAIN else value
        for name, value in given.items()
        if name in checked
    }


def is_async(function: object) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


def then(result: Any, convert: Callable[[Any], Any]) -> Any:
    """Returns `convert(result)`, or a coroutine for that if the result must be awaited first."""

    async def awaited(pending: Awaitable[Any]) -> Any:
        return convert(await pending)

    return awaited(result) if inspect.isawaitable(result) else convert(result)
