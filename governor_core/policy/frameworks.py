"""Recognises the frameworks' contexts and pauses by their classes' names, where no adapter describes them."""

import contextlib
import functools
import inspect
import re
import typing
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeAlias

from governor_core.policy.interim import Interim
from governor_core.policy.tool import Injected

# "runtime" holds a state, a context and a config. "other" is found only in `Injected.arguments`.
Role: TypeAlias = Literal["context", "runtime", "state", "config", "other"]

_BY_CLASS: dict[tuple[str, str], Role] = {
    ("agents", "RunContextWrapper"): "context",
    ("fastmcp", "Context"): "context",
    ("mcp", "Context"): "context",
    ("pydantic_ai", "RunContext"): "context",
    ("workflows", "Context"): "context",
    ("langgraph", "Runtime"): "runtime",
    ("langgraph", "ToolRuntime"): "runtime",
    ("langchain_core", "BaseCallbackManager"): "other",
    ("langchain_core", "BaseRunManager"): "other",
}
# LangChain passes these as plain values, so only the annotation tells.
_BY_ANNOTATION: dict[str, Role] = {
    "InjectedState": "state",
    "InjectedStore": "other",
    "InjectedToolCallId": "other",
    "RunnableConfig": "config",
}
_PAUSES = {
    ("langgraph", "GraphInterrupt"): Interim.INPUT_REQUIRED,
    ("pydantic_ai", "ApprovalRequired"): Interim.INPUT_REQUIRED,
    ("pydantic_ai", "CallDeferred"): Interim.TASK,
    ("workflows", "WaitingForEvent"): Interim.INPUT_REQUIRED,
}


def pause_of(error: BaseException | None) -> Interim | None:
    """Says how an exception suspends its run, or returns None for any other exception."""
    if error is None:
        return None
    return next((_PAUSES[name] for name in _names_of(type(error)) if name in _PAUSES), None)


def annotated_roles(function: Callable[..., Any]) -> dict[str, Role]:
    """Returns the parameters that a function's annotations ask a framework to fill."""
    hints = {name: each.annotation for name, each in inspect.signature(function).parameters.items()}
    with contextlib.suppress(Exception):  # a name that exists only for a type checker leaves them as text
        hints |= typing.get_type_hints(getattr(function, "func", function), include_extras=True)
    return {name: role for name, hint in hints.items() if (role := _role_of_hint(hint))}


def roles_in(args: Mapping[str, Any], annotated: Mapping[str, Role]) -> dict[str, Role]:
    """Returns the arguments of a call that a framework has injected."""
    kinds: dict[str, type] = {name: type(value) for name, value in args.items()}
    return {name: role for name, kind in kinds.items() if (role := annotated.get(name) or _role_of(kind))}


def as_injected(args: Mapping[str, Any], roles: Mapping[str, Role]) -> Injected:
    """Arranges injected arguments as the framework's adapter does, so that one `vary=` suits both."""
    found = {role: args[name] for name, role in roles.items()}
    state, context, config = (
        found.get(role, getattr(found.get("runtime"), role, None)) for role in ("state", "context", "config")
    )
    return Injected(state, context, config, {name: args[name] for name in roles})


def _names_of(kind: type) -> list[tuple[str, str]]:
    return [(str(each.__module__).partition(".")[0], each.__name__) for each in kind.__mro__]


@functools.lru_cache(1024)
def _role_of(kind: type) -> Role | None:
    return next((_BY_CLASS[name] for name in _names_of(kind) if name in _BY_CLASS), None)


def _role_of_hint(hint: Any) -> Role | None:
    if isinstance(hint, str):
        words = re.findall(r"\w+(?:\(['\"f])?", hint)  # which leaves `InjectedState("field")` unmatched
        return next((_BY_ANNOTATION[word] for word in words if word in _BY_ANNOTATION), None)
    for each in (hint, *typing.get_args(hint)):
        package, name = _names_of(each if isinstance(each, type) else type(each))[0]
        # One field of the state is an ordinary value, and stays in the key.
        if package.startswith("lang") and name in _BY_ANNOTATION and not getattr(each, "field", None):
            return _BY_ANNOTATION[name]
    return None
