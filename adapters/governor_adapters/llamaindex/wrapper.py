"""Wraps a LlamaIndex tool. The wrapper is a `FunctionTool`, as agents pass their `Context` to no other."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

from llama_index.core.tools import AsyncBaseTool, BaseTool, FunctionTool, ToolOutput, adapt_to_async_tool

from governor_adapters._shared import is_async
from governor_adapters.llamaindex import _compat, endings, runs
from governor_adapters.llamaindex.results import parts_of, plain_json, to_output, to_reply
from governor_adapters.llamaindex.runs import User
from governor_core import Governor, Injected, Outcome
from governor_core.adapter import Binding, Reply, Tool, ToolCall

_OUR_CONTEXT = "toolgovernor_ctx"
_FAILED_ON_ARGUMENTS = ToolCall.binding_errors_in(FunctionTool.__module__)
_NO_EVENTS = (
    "toolgovernor cannot tell tool calls apart in this version of llama-index-workflows, so one cut-off call "
    "refuses all those of its step. Install a version that toolgovernor's 'llamaindex' extra allows."
)
USE_AN_AGENT = "Use GovernedFunctionAgent or GovernedReActAgent."


def govern_tools(
    tools: Iterable[BaseTool | Callable[..., Any]], governor: Governor, *, user: User = None
) -> list[FunctionTool]:
    """Wraps tools or functions for a `FunctionAgent` or a `ReActAgent`.

    A wrapper cannot end a run: once a loop is stopped, it answers each further call with an error.
    The governed agents can.

    Args:
        tools: LlamaIndex tools, or plain functions.
        governor: The governor.
        user: The user's id, or a function of the `Context`, plain or async, that returns it.
    """
    binding = Binding(governor, user=user, fix=USE_AN_AGENT)
    if not isinstance(tools, Iterable):
        raise TypeError("tools must be a list of tools; for one tool, write govern_tools([tool], governor)")
    wrapped = [wrap(tool, binding) for tool in tools]
    binding.register(tool.governed_as for tool in wrapped)
    return list(wrapped)


def wrap(tool: object, binding: Binding) -> "GovernedTool":
    if isinstance(tool, GovernedTool) and tool.binding.governor is binding.governor:
        has_own_user = tool.binding.user is not None and not tool.binding.is_borrowed
        if binding.user is tool.binding.user or (
            has_own_user and (binding.user is None or binding.is_borrowed)
        ):
            return tool
        tool = tool.governed_tool
    if not callable(tool):
        raise TypeError(f"each tool must be a BaseTool or a function; got a {type(tool).__name__}")
    return GovernedTool(tool if isinstance(tool, BaseTool) else FunctionTool.from_defaults(tool), binding)


class GovernedTool(FunctionTool):
    def __init__(self, tool: BaseTool, binding: Binding) -> None:
        def function(*args: Any, **kwargs: Any) -> Any:
            return self.call(*args, **kwargs).raw_output

        async def async_function(*args: Any, **kwargs: Any) -> Any:
            return (await self.acall(*args, **kwargs)).raw_output

        super().__init__(function, tool.metadata, async_function)
        endings.listen()
        if not _compat.SEES_EVENTS:
            binding.warn(_NO_EVENTS)
        self.governed_tool = tool
        self.binding = binding
        self._inner = adapt_to_async_tool(tool)
        self._inner_context = (
            getattr(tool, "ctx_param_name", None) if isinstance(tool, FunctionTool) else None
        )
        self._blocks = _only_blocks(tool)
        self.requires_context = True
        self.ctx_param_name = self._inner_context or _OUR_CONTEXT
        self.schema = _schema(tool)
        self.governed_as = self._describe(tool)

    @property
    def real_fn(self) -> Any:
        tool = self.governed_tool
        return tool.real_fn if isinstance(tool, FunctionTool) else super().real_fn

    @property
    def partial_params(self) -> dict[str, Any]:
        """The wrapped tool's presets, since those are the ones that it runs with."""
        return getattr(self.governed_tool, "partial_params", {})

    @partial_params.setter
    def partial_params(self, presets: dict[str, Any]) -> None:
        if isinstance(getattr(self, "governed_tool", None), FunctionTool):
            vars(self.governed_tool)["partial_params"] = presets

    def call(self, *args: Any, **kwargs: Any) -> ToolOutput:
        ctx = self._take_context(kwargs)
        request = self._request(args, kwargs, Injected(context=ctx), for_async=False)
        return self._output(self.binding.current_run().call(request), args, kwargs)

    async def acall(self, *args: Any, **kwargs: Any) -> ToolOutput:
        ctx = self._take_context(kwargs)
        stored = await runs.stored_in(ctx, endings.CUT_OFF_KEY)
        run, step = await runs.run_at_call(self.binding, ctx, stored)
        state = stored.get("state") if self._inner_context else None
        request = self._request(args, kwargs, Injected(state, ctx), for_async=True)
        request.id = runs.call_id(ctx, stored)
        request.cut_off = endings.is_cut_off(stored)
        if self._inner_context and runs.is_named_by_its_context(run, stored):
            request.run = _compat.run_id()
        return self._output(await run.acall(request, step), args, kwargs)

    def _can_be_batched(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        """LlamaIndex checks no arguments, so wrong ones go to the tool's own function, and fail alone."""
        given, known = {*kwargs, *self.partial_params} - {self._inner_context}, self.governed_as.parameters
        return (
            not args
            and (
                not isinstance(self.governed_tool, FunctionTool)
                or _compat.can_swap_function(self.governed_tool)
            )
            and given.issuperset(self.schema.get("required", ()))
            and (known is None or given <= known)
        )

    def _with_function(self, function: Callable[..., Any]) -> FunctionTool:
        """Makes a tool that fills in arguments and formats results like this one, but runs `function`."""
        if not isinstance(self.governed_tool, FunctionTool):
            return FunctionTool(function, self.metadata)
        return _compat.with_function(self.governed_tool, function)

    def _take_context(self, kwargs: dict[str, Any]) -> Any:
        return kwargs.get(self._inner_context) if self._inner_context else kwargs.pop(_OUR_CONTEXT, None)

    def _request(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], injected: Injected, *, for_async: bool
    ) -> ToolCall:
        def call(tool: Any) -> Reply:
            return to_reply(tool.call(*args, **kwargs))

        async def acall(tool: Any) -> Reply:
            return to_reply(await tool.acall(*args, **kwargs))

        def with_function(function: Callable[..., Any]) -> Any:
            return (acall if for_async else call)(self._with_function(function))

        def with_args(other: dict[str, Any]) -> ToolCall:
            changed = {name: value for name, value in other.items() if value is not given[name]}
            positional = tuple(changed.pop(name, value) for name, value in zip(names, args, strict=False))
            return self._request(positional, {**kwargs, **changed}, injected, for_async=for_async)

        blocking = for_async and self._blocks
        names = [*self.schema.get("properties", {}), *(f"argument {index}" for index in range(len(args)))]
        given = {**dict(zip(names, args, strict=False)), **self._without_context(kwargs)}
        given = {name: plain_json(value) for name, value in given.items()}
        # Preset values can be changed after wrapping, and the model's arguments override them.
        presets = {
            name: value for name, value in self.partial_params.items() if given.get(name, value) is value
        }
        given = {name: value for name, value in given.items() if name not in presets}
        return ToolCall(
            tool=self.governed_as.with_presets(presets),
            args=given,
            invoke=functools.partial(acall if for_async and not blocking else call, self._inner),
            blocking=blocking,
            injected=injected,
            never_ran=_FAILED_ON_ARGUMENTS,
            function=self.real_fn,
            parts_of=parts_of,
            converted=lambda: self._converted(given),
            with_function=with_function if self._can_be_batched(args, kwargs) else None,
            with_args=with_args,
        )

    def _converted(self, args: dict[str, Any]) -> dict[str, Any]:
        """LlamaIndex converts nothing, but arguments that its schema makes equal mean the same call."""
        schema = self.metadata.fn_schema
        return {name: value for name, value in schema(**args) if name in args} if schema else {}

    def _output(self, outcome: Outcome[Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> ToolOutput:
        raw_input = {"args": args, "kwargs": {**self.partial_params, **self._without_context(kwargs)}}
        return to_output(outcome, self.governed_as.name, raw_input)

    def _without_context(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in kwargs.items() if name != self._inner_context}

    def _describe(self, tool: BaseTool) -> Tool:
        return Tool.describe(
            tool.metadata.get_name(),
            self.schema,
            function=[tool.real_fn, tool.async_fn, _compat.callback_of(tool)]
            if type(tool) is FunctionTool
            else tool,
            format="llamaindex",
            hidden=self.partial_params,
            injects=self._inner_context is not None,
            pauses=_compat.PAUSES,
        )


def _schema(tool: BaseTool) -> dict[str, Any]:
    try:
        return tool.metadata.get_parameters_dict()
    except Exception:  # a tool that no model is shown may have no JSON Schema
        return {}


def _only_blocks(tool: BaseTool) -> bool:
    """Whether the tool's async entry point only runs the sync one in a thread."""
    if type(tool) is not FunctionTool:
        return not isinstance(tool, AsyncBaseTool)
    is_generated = tool.async_fn.__module__ == FunctionTool.__module__
    return is_generated and not is_async(tool.real_fn) and not _compat.has_async_callback(tool)
