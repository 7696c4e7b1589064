"""Governs the functions of the SDK's own `ResponsesToolRunner`."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from openai.lib.responses_tool_runner import AsyncRegisteredFunction, RegisteredFunction
from pydantic import BaseModel

from governor_adapters._openai_format.wire import Output, parts_of, to_output, to_reply
from governor_adapters._shared import Name, then
from governor_core import Governor
from governor_core.adapter import Binding, Tool, ToolCall

Registered = TypeVar("Registered", RegisteredFunction, AsyncRegisteredFunction)


def govern_functions(
    functions: Iterable[Registered], governor: Governor, *, user: Name | None = None
) -> list[Registered]:
    """Returns governed copies of registered functions. A tool's exception becomes an error result.

    The runner tells its functions nothing of the run, so run it inside `with governor.session(...)`.
    To stop loops, call `session.new_turn()` first and pass `cancelled=lambda: session.stopped`.
    """
    if callable(user):
        raise TypeError("user must be the user's id: the runner passes nothing that a function could read")
    binding = Binding(governor, user=user, fix="Use run_tools in place of the SDK's runner.")
    described = [(function, _describe(function)) for function in functions]
    binding.register(tool for _, tool in described)
    return [
        dataclasses.replace(function, execute=_governed(function, tool, binding))
        for function, tool in described
    ]


def _describe(function: object) -> Tool:
    if not isinstance(function, RegisteredFunction | AsyncRegisteredFunction):
        raise TypeError(f"each function must be a RegisteredFunction or its async twin; got {function!r}")
    schema = function.tool.get("parameters") or {}
    return Tool.describe(function.tool["name"], schema, function=function.execute, format="openai runner")


def _governed(function: Any, tool: Tool, binding: Binding) -> Any:
    def call(arguments: Any) -> ToolCall:
        # A function made by `from_tool` is given a pydantic model. `model_dump` could leave out fields.
        args = dict(arguments) if isinstance(arguments, BaseModel | Mapping) else {"input": arguments}
        return ToolCall(
            tool=tool,
            args=args,
            invoke=lambda: then(function.execute(arguments), to_reply),
            function=function.execute,
            parts_of=parts_of,
            with_function=lambda other: then(other(**args), to_reply),
            with_args=lambda other: call(_like(arguments, other)),
        )

    def execute(arguments: Any) -> Output:
        return to_output(binding.current_run().call(call(arguments)))

    async def aexecute(arguments: Any) -> Output:
        return to_output(await binding.current_run().acall(call(arguments)))

    return aexecute if isinstance(function, AsyncRegisteredFunction) else execute


def _like(arguments: Any, args: dict[str, Any]) -> Any:
    """Returns `args` in the form that the function was given its arguments in."""
    if isinstance(arguments, BaseModel):
        return arguments.model_copy(update=args)
    return args if isinstance(arguments, Mapping) else args["input"]
