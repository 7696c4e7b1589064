"""Governs the functions of the SDK's own `ResponsesToolRunner`."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from openai.lib.responses_tool_runner import AsyncRegisteredFunction, RegisteredFunction
from pydantic import BaseModel

from governor_adapters.openai.wire import Output, parts_of, to_output, to_reply
from governor_core import Governor
from governor_core._adapting import (
    Gateway,
    Name,
    Reply,
    Tool,
    ToolCall,
    digest_of,
    fingerprint,
    origin_of,
    run_in,
)

Registered = TypeVar("Registered", RegisteredFunction, AsyncRegisteredFunction)


def govern_functions(
    functions: Iterable[Registered], governor: Governor, *, user: Name | None = None
) -> list[Registered]:
    """The same registered functions, governed. A tool's exception becomes an error result.

    The runner tells its functions nothing of the run, so run it inside `with governor.session(...)`.
    To stop loops, call `session.new_turn()` first and pass `cancelled=lambda: session.stopped`.
    """
    if callable(user):
        raise TypeError("user must be the user's id: the runner passes nothing that a function could read")
    gateway = Gateway(governor, user)
    described = [(function, _describe(function)) for function in functions]
    gateway.introduce(tool for _, tool in described)
    return [
        dataclasses.replace(function, execute=_governed(function, tool, gateway))
        for function, tool in described
    ]


def _describe(function: object) -> Tool:
    if not isinstance(function, RegisteredFunction | AsyncRegisteredFunction):
        raise TypeError(f"each function must be a RegisteredFunction or its async twin; got {function!r}")
    parameters: Mapping[str, Any] = function.tool.get("parameters") or {}
    return Tool(
        function.tool["name"],
        schema=digest_of("openai runner", fingerprint(parameters)),
        json_schema=parameters,
        origin=origin_of(function.execute),
        parameters=frozenset(parameters["properties"]) if "properties" in parameters else None,
    )


def _governed(function: Any, tool: Tool, gateway: Gateway) -> Any:
    def execute(arguments: Any) -> Output:
        call = ToolCall(
            tool,
            _plain(arguments),
            lambda: to_reply(function.execute(arguments)),
            function=function.execute,
            parts_of=parts_of,
            with_function=lambda other: to_reply(other(**_plain(arguments))),
        )
        return to_output(run_in(gateway.session_of_call(gateway.user)).call(call))

    async def aexecute(arguments: Any) -> Output:
        async def invoke() -> Reply:
            return to_reply(await function.execute(arguments))

        async def with_function(other: Any) -> Reply:
            return to_reply(await other(**_plain(arguments)))

        call = ToolCall(
            tool,
            _plain(arguments),
            invoke,
            function=function.execute,
            parts_of=parts_of,
            with_function=with_function,
        )
        return to_output(await run_in(gateway.session_of_call(gateway.user)).acall(call))

    return aexecute if isinstance(function, AsyncRegisteredFunction) else execute


def _plain(arguments: Any) -> Mapping[str, Any]:
    """A function made by `from_tool` is given a model. A dump of it could leave out fields."""
    return dict(arguments) if isinstance(arguments, BaseModel | Mapping) else {"input": arguments}
