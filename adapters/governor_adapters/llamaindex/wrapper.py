"""A governed tool. It is a `FunctionTool`, as agents pass their `Context` to no other kind."""

import copy
import dataclasses
import functools
from collections.abc import Callable, Iterable
from typing import Any

from llama_index.core.tools import AsyncBaseTool, BaseTool, FunctionTool, ToolOutput, adapt_to_async_tool
from workflows.runtime.types.results import WaitingForEvent

from governor_adapters.llamaindex import endings, runs
from governor_adapters.llamaindex.results import parts_of, plain_json, to_output, to_reply
from governor_adapters.llamaindex.runs import BorrowedGateway, User
from governor_core import Governor, Outcome
from governor_core._adapting import (
    Gateway,
    Injected,
    Reply,
    Tool,
    ToolCall,
    digest_of,
    fingerprint,
    is_async,
    is_binding_error,
    is_representable,
    origin_of,
)

_OUR_CONTEXT = "toolgovernor_ctx"


def govern_tools(
    tools: Iterable[BaseTool | Callable[..., Any]], governor: Governor, *, user: User = None
) -> list[FunctionTool]:
    """Wraps tools or functions for a `FunctionAgent` or a `ReActAgent`.

    A wrapper cannot end a run: once a loop is stopped, it answers each further call with an error.
    The governed agents can.

    Args:
        user: Whose calls these are, or a function of the `Context`, plain or async, that says.
    """
    gateway = Gateway(governor, user)
    if not isinstance(tools, Iterable):
        raise TypeError("tools must be a list of tools; for one tool, write govern_tools([tool], governor)")
    wrapped = [wrap(tool, gateway) for tool in tools]
    gateway.introduce(tool.governed_as for tool in wrapped)
    return list(wrapped)


def wrap(tool: object, gateway: Gateway) -> "GovernedTool":
    if isinstance(tool, GovernedTool) and tool.gateway.governor is gateway.governor:
        has_own_user = tool.gateway.user is not None and not isinstance(tool.gateway, BorrowedGateway)
        if gateway.user is tool.gateway.user or (
            has_own_user and (gateway.user is None or isinstance(gateway, BorrowedGateway))
        ):
            return tool
        tool = tool.governed_tool
    if not callable(tool):
        raise TypeError(f"each tool must be a BaseTool or a function; got a {type(tool).__name__}")
    return GovernedTool(tool if isinstance(tool, BaseTool) else FunctionTool.from_defaults(tool), gateway)


class GovernedTool(FunctionTool):
    def __init__(self, tool: BaseTool, gateway: Gateway) -> None:
        def function(*args: Any, **kwargs: Any) -> Any:
            return self.call(*args, **kwargs).raw_output

        async def async_function(*args: Any, **kwargs: Any) -> Any:
            return (await self.acall(*args, **kwargs)).raw_output

        super().__init__(function, tool.metadata, async_function)
        endings.listen()
        self.governed_tool = tool
        self._preset_origins: dict[str, tuple[object, str]] = {}
        self.gateway = gateway
        self._inner = adapt_to_async_tool(tool)
        self._inner_context = (
            getattr(tool, "ctx_param_name", None) if isinstance(tool, FunctionTool) else None
        )
        self._blocks = _only_blocks(tool)
        self.requires_context = True
        self.ctx_param_name = self._inner_context or _OUR_CONTEXT
        if isinstance(tool, FunctionTool):
            self._real_fn = tool.real_fn
        self.schema = _schema(tool)
        self.governed_as = self._describe(tool)

    @property
    def partial_params(self) -> dict[str, Any]:
        """The inner tool's own, since it is those that it runs with."""
        return getattr(self.governed_tool, "partial_params", {})

    @partial_params.setter
    def partial_params(self, presets: dict[str, Any]) -> None:
        if isinstance(getattr(self, "governed_tool", None), FunctionTool):
            vars(self.governed_tool)["partial_params"] = presets

    def call(self, *args: Any, **kwargs: Any) -> ToolOutput:
        ctx = self._take_context(kwargs)
        request = self._request(
            args, kwargs, lambda: to_reply(self._inner.call(*args, **kwargs)), Injected(context=ctx)
        )
        if self._can_be_batched(args, kwargs):
            request.with_function = lambda function: to_reply(self._around(function).call(**kwargs))
        return self._output(runs.run_outside_agent(self.gateway).call(request), args, kwargs)

    async def acall(self, *args: Any, **kwargs: Any) -> ToolOutput:
        async def awaited() -> Reply:
            return to_reply(await self._inner.acall(*args, **kwargs))

        async def with_function(function: Callable[..., Any]) -> Reply:
            return to_reply(await self._around(function).acall(**kwargs))

        ctx = self._take_context(kwargs)
        stored = await runs.stored_in(ctx, endings.CUT_OFF_KEY)
        run, step = await runs.run_at_call(self.gateway, ctx, stored)
        state = stored.get("state") if self._inner_context else None
        invoke = (lambda: to_reply(self._inner.call(*args, **kwargs))) if self._blocks else awaited
        request = self._request(args, kwargs, invoke, Injected(state, ctx), blocking=self._blocks)
        request.id = runs.call_name(ctx, stored)
        request.cut_off = endings.is_cut_off(stored)
        if self._inner_context and runs.is_named_by_its_context(run, stored):
            request.run = runs.run_id()
        if self._can_be_batched(args, kwargs):
            request.with_function = with_function
        return self._output(await run.acall(request, step), args, kwargs)

    def _can_be_batched(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        """LlamaIndex checks no arguments, so wrong ones go to the tool's own function, and fail alone."""
        given, known = {*kwargs, *self.partial_params} - {self._inner_context}, self.governed_as.parameters
        return (
            not args
            and given.issuperset(self.schema.get("required", ()))
            and (known is None or given <= known)
        )

    def _around(self, function: Callable[..., Any]) -> FunctionTool:
        """A tool that fills in arguments and shapes results as this one does, around another function."""
        if not isinstance(self.governed_tool, FunctionTool):
            return FunctionTool(function, self.metadata)
        tool = copy.copy(self.governed_tool)
        tool._fn = tool._async_fn = function
        return tool

    def _take_context(self, kwargs: dict[str, Any]) -> Any:
        return kwargs.get(self._inner_context) if self._inner_context else kwargs.pop(_OUR_CONTEXT, None)

    def _request(
        self,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        invoke: Callable[[], Any],
        injected: Injected,
        blocking: bool = False,
    ) -> ToolCall:
        names = [*self.schema.get("properties", {}), *(f"argument {index}" for index in range(len(args)))]
        given = {**dict(zip(names, args, strict=False)), **self._without_context(kwargs)}
        given = {name: plain_json(value) for name, value in given.items()}
        # Preset values can be changed after wrapping, and the model's arguments override them.
        tool = self.governed_as
        if presets := {
            name: value for name, value in self.partial_params.items() if given.get(name, value) is value
        }:
            given = {name: value for name, value in given.items() if name not in presets}
            plain = {name: value for name, value in presets.items() if is_representable(value)}
            others = [
                self._origin_of_preset(name, presets[name]) for name in sorted(presets.keys() - plain.keys())
            ]
            tool = dataclasses.replace(
                tool, defaults=plain, presets=frozenset(plain), origin=origin_of(tool.origin, *others)
            )
        return ToolCall(
            tool,
            given,
            invoke,
            blocking,
            injected,
            _failed_on_arguments,
            function=self._real_fn,
            parts_of=parts_of,
            converted=lambda: self._converted(given),
        )

    def _converted(self, args: dict[str, Any]) -> dict[str, Any]:
        """LlamaIndex converts nothing, but arguments that its schema makes equal mean the same call."""
        schema = self.metadata.fn_schema
        return {name: value for name, value in schema(**args) if name in args} if schema else {}

    def _origin_of_preset(self, name: str, value: object) -> str:
        """Worked out once for each value, as one that cannot be followed gets a new origin each time."""
        known = self._preset_origins.get(name)
        if known is None or known[0] is not value:
            known = self._preset_origins[name] = (value, origin_of(name, value))
        return known[1]

    def _output(self, outcome: Outcome[Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> ToolOutput:
        raw_input = {"args": args, "kwargs": {**self.partial_params, **self._without_context(kwargs)}}
        return to_output(outcome, self.governed_as.name, raw_input)

    def _without_context(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in kwargs.items() if name != self._inner_context}

    def _describe(self, tool: BaseTool) -> Tool:
        properties = self.schema.get("properties")
        behind = [tool.real_fn, tool.async_fn, tool._callback] if type(tool) is FunctionTool else [tool]
        return Tool(
            tool.metadata.get_name(),
            schema=digest_of("llamaindex", fingerprint(self.schema)),
            json_schema=self.schema,
            origin=origin_of(*behind),
            parameters=None if properties is None else frozenset({*properties, *self.partial_params}),
            injects=self._inner_context is not None,
            pauses=(WaitingForEvent,),
        )


_failed_on_arguments = functools.partial(is_binding_error, called_from=FunctionTool.__module__)


def _schema(tool: BaseTool) -> dict[str, Any]:
    try:
        return tool.metadata.get_parameters_dict()
    except Exception:  # a tool that no model is shown may have no JSON Schema
        return {}


def _only_blocks(tool: BaseTool) -> bool:
    """Whether the tool's async entry point only runs the sync one in a thread."""
    if type(tool) is not FunctionTool:
        return not isinstance(tool, AsyncBaseTool)
    made_for_it = tool.async_fn.__module__ == FunctionTool.__module__
    callback = tool._async_callback
    return (
        made_for_it
        and not is_async(tool.real_fn)
        and (not callback or callback.__module__ == FunctionTool.__module__)
    )
