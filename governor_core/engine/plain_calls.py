"""Turns the name, the arguments and the function that `Session.call` is given into a `ToolCall`."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from governor_core._util import validate
from governor_core.policy.tool import Tool, ToolCall, is_binding_error

# A tuple, because a hit is served in less time than it takes to build a `ToolCall`.
PlainCall: TypeAlias = tuple[str, Mapping[str, Any], Callable[..., Any]]


def as_tool_call(tool: Tool, given: object, function: Callable[..., Any], *, blocking: bool) -> ToolCall:
    """Raises `TypeError` for arguments or a function that cannot be called."""
    if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
        raise TypeError(
            f"the arguments of {tool.name!r} must be a dict with string keys; got a {type(given).__name__}"
        )
    validate.function(f"the tool {tool.name!r}", function, "its arguments")
    args = dict(given)  # or another thread could change them under their key
    return ToolCall(
        tool=tool,
        args=args,
        invoke=functools.partial(function, **args),
        blocking=blocking,
        never_ran=is_binding_error,
        function=function,
        with_function=lambda other: other(**args),
        with_args=lambda other: as_tool_call(tool, other, function, blocking=blocking),
    )
