"""Wraps a LangChain tool so that its calls are governed and it otherwise behaves the same."""

import functools
import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from cachetools import LRUCache
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.tools import BaseTool, StructuredTool
from langchain_core.tools import Tool as SimpleTool
from langchain_core.tools import tool as as_tool
from langchain_core.utils.function_calling import convert_to_openai_function
from pydantic import Field

from governor_adapters._shared import is_async
from governor_adapters.langchain._compat import failed_on_arguments
from governor_adapters.langchain.describe import Description, describe
from governor_adapters.langchain.endings import is_cut_off
from governor_adapters.langchain.results import to_message, to_reply, to_value
from governor_adapters.langchain.runs import RunView, User, bind
from governor_core import Governor, Outcome
from governor_core.adapter import Binding, Rendered, Reply, Run, ToolCall

_CallTool: TypeAlias = Callable[[Any, BaseTool], Any]

_MAX_WRAPPERS = 16_384
_OUR_FIELDS = ("governed_tool", "binding", "governed_as", "made_by_middleware")


def govern_tools(
    tools: Iterable[BaseTool | Callable[..., Any]], governor: Governor, *, user: User = None
) -> list[BaseTool]:
    """Wraps tools, for a `ToolNode` or any other caller. Needs only langchain-core.

    A wrapper cannot end a run: once a loop is stopped, it answers each further call with an error.
    `govern_model` can.

    Args:
        user: The user's id, or a function of the runtime that returns it.
    """
    binding = bind(governor, user)
    if isinstance(tools, BaseTool) or not isinstance(tools, Iterable):
        raise TypeError("tools must be a list of tools; for one tool, write govern_tools([tool], governor)")
    wrapped = [wrap(as_base_tool(tool), binding) for tool in tools]
    binding.register(tool.governed_as.as_message for tool in wrapped)
    return list(wrapped)


def wrap(tool: BaseTool, binding: Binding) -> "GovernedTool":
    if isinstance(tool, GovernedTool) and tool.binding.governor is binding.governor:
        if binding.user is None:
            return tool
        tool = tool.governed_tool
    fields = {name: getattr(tool, name) for name in BaseTool.model_fields}
    return GovernedTool(**fields, governed_tool=tool, binding=binding, governed_as=describe(tool))


def with_user_of(tools: Iterable[object], binding: Binding) -> Binding:
    """Returns the binding, with the user of these wrapped tools if it has none of its own."""
    return binding.borrow_user(tool.binding for tool in tools if isinstance(tool, GovernedTool))


def is_governed(tool: BaseTool) -> bool:
    """Says whether a tool is wrapped, or made from a function with the governor's decorator."""
    functions = (getattr(tool, name, None) for name in ("func", "coroutine"))
    return isinstance(tool, GovernedTool) or any(hasattr(each, "__governed__") for each in functions)


class Wrappers:
    """Caches the wrapper of each tool that the middleware or a retriever has seen."""

    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        # Keyed by `id(tool)`. The tool is kept too, so that its id is not reused.
        self._known: LRUCache[int, tuple[BaseTool, GovernedTool]] = LRUCache(_MAX_WRAPPERS)
        self._originals: LRUCache[object, BaseTool] = LRUCache(_MAX_WRAPPERS)
        self._lock = threading.Lock()

    def of(self, tool: BaseTool) -> "GovernedTool":
        with self._lock:
            known = self._known.get(id(tool))
        if known is None:
            known = (tool, wrap(tool, self._binding))
            if known[1] is not tool:
                known[1].made_by_middleware = True
            with self._lock:
                known = self._known.setdefault(id(tool), known)
        return known[1]

    def describe(self, tool: BaseTool) -> Description:
        if tool.extras:  # prompt-caching middleware copies a tool at each step, to change only these
            fields = tuple(id(value) for name, value in vars(tool).items() if name != "extras")
            with self._lock:
                tool = self._originals.setdefault((type(tool), fields), tool)
        description: Description = self.of(tool).governed_as
        return description


class GovernedTool(BaseTool):
    """Delegates each entry point to the wrapped tool, which so keeps its callbacks and validation."""

    governed_tool: BaseTool = Field(exclude=True, repr=False)
    binding: Binding = Field(exclude=True, repr=False)
    governed_as: Any = Field(exclude=True, repr=False)
    made_by_middleware: bool = Field(False, exclude=True, repr=False)  # and so has the same user

    def __getattr__(self, name: str) -> Any:
        # `ToolNode` looks at `func` and `coroutine` to find what it must inject.
        try:
            return super().__getattr__(name)  # type: ignore[misc]
        except AttributeError:
            if name.startswith("_") or name == "governed_tool":
                raise
            return getattr(self.governed_tool, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_") or name in _OUR_FIELDS:
            super().__setattr__(name, value)
        else:  # it is the inner tool that runs, and it may be in use elsewhere
            vars(self).update(vars(self.model_copy(update={name: value})))

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Any:
        if not update:
            return super().model_copy(deep=deep)
        return wrap(self.governed_tool.model_copy(update=update, deep=deep), self.binding)

    @property
    def args(self) -> dict[str, Any]:
        return self.governed_tool.args

    @property
    def tool_call_schema(self) -> Any:
        if isinstance(self.governed_tool, SimpleTool) and not self.governed_tool.args_schema:
            # LangChain knows such a tool by its class, and gives it a schema of its own.
            return convert_to_openai_function(self.governed_tool)["parameters"]
        return self.governed_tool.tool_call_schema

    def get_input_schema(self, config: RunnableConfig | None = None) -> Any:
        return self.governed_tool.get_input_schema(config)

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return _Invocation(self, *_unpacked(input), config).govern("invoke", input, config, **kwargs)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return await _Invocation(self, *_unpacked(input), config).agovern("invoke", input, config, **kwargs)

    def run(self, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
        entry = _Invocation(self, tool_input, kwargs.get("tool_call_id"), kwargs.get("config"))
        return entry.govern("run", tool_input, *args, **kwargs)

    async def arun(self, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
        entry = _Invocation(self, tool_input, kwargs.get("tool_call_id"), kwargs.get("config"))
        return await entry.agovern("run", tool_input, *args, **kwargs)

    def _run(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("a governed tool is called through invoke or run")


class _Invocation:
    """One call into a wrapper."""

    def __init__(
        self, tool: GovernedTool, given: Any, call_id: str | None, config: RunnableConfig | None
    ) -> None:
        self._tool = tool
        self._described: Description = tool.governed_as
        self._given = given if isinstance(given, Mapping) else {next(iter(tool.args), "input"): given}
        self._call_id = call_id
        # The middleware passes its node's own config, which needs no completing.
        is_whole = tool.made_by_middleware and config and not self._described.as_value.injects
        self._view = RunView(config if is_whole else ensure_config(config))

    def govern(self, method: str, given: Any, /, *args: Any, **kwargs: Any) -> Any:
        def call_tool(given: Any, tool: BaseTool) -> Reply:
            return self._reply(getattr(tool, method)(given, *args, **kwargs))

        request = self._request(given, self._given, call_tool, call_tool, blocking=False)
        run, step = self._run(request)
        return self._result(run, run.call(request, step))

    async def agovern(self, method: str, given: Any, /, *args: Any, **kwargs: Any) -> Any:
        def call_tool(given: Any, tool: BaseTool) -> Reply:
            return self._reply(getattr(tool, method)(given, *args, **kwargs))

        async def acall_tool(given: Any, tool: BaseTool) -> Reply:
            return self._reply(await getattr(tool, f"a{method}")(given, *args, **kwargs))

        blocks = self._described.blocks
        request = self._request(
            given, self._given, call_tool if blocks else acall_tool, acall_tool, blocking=blocks
        )
        run, step = self._run(request)
        return self._result(run, await run.acall(request, step))

    def _run(self, request: ToolCall) -> tuple[Run, object]:
        binding = self._tool.binding
        if self._tool.made_by_middleware and (run := binding.outer_run(request)):
            return run, None
        return self._view.run(binding, by_model=self._call_id is not None), self._view.step

    def _request(
        self, input: Any, given: Mapping[str, Any], own: _CallTool, other: _CallTool, *, blocking: bool
    ) -> ToolCall:
        """`own` is used to call the wrapped tool, and `other` to call a copy with another function."""

        def with_args(changed: dict[str, Any]) -> ToolCall:
            merged = {**given, **changed}
            return self._request(_repacked(input, merged), merged, own, other, blocking=blocking)

        described, inner = self._described, self._tool.governed_tool
        injected = {name: value for name, value in given.items() if name in described.injected}
        args = {
            name: value
            for name, value in given.items()
            if name not in injected or (name in described.supplied and ToolCall.can_key(value))
        }
        tool = described.as_value if self._call_id is None else described.as_message
        return ToolCall(
            tool=tool,
            args=args,
            invoke=functools.partial(own, input, inner),
            blocking=blocking,
            injected=self._view.injected(injected) if tool.injects else None,
            never_ran=failed_on_arguments,
            id=self._view.call_id(self._call_id),
            function=described.function,
            parts_of=Rendered.parts_in_list,
            converted=functools.partial(described.converted, args),
            with_function=lambda function: other(input, _with_function(inner, function, described)),
            with_args=with_args,
            cut_off=self._is_cut_off(),
        )

    def _is_cut_off(self) -> bool:
        if self._call_id is None or self._tool.made_by_middleware:  # the middleware has checked
            return False
        return is_cut_off(self._view.state, self._call_id)

    def _reply(self, result: Any) -> Reply:
        reply = to_reply(result)
        inner = self._tool.governed_tool
        if self._call_id is None and (
            reply.native or inner.handle_tool_error or inner.handle_validation_error
        ):
            reply.unstorable = "without a tool call's id, this tool's errors look the same as its results"
        elif (
            self._described.as_value.injects
            and not self._tool.made_by_middleware
            and self._view.has_unreadable_state
        ):
            reply.unstorable = "the graph's state cannot be read"
            self._tool.binding.warn(f"Results of {inner.name!r} are not stored: {reply.unstorable}.")
        return reply

    def _result(self, run: Run, outcome: Outcome[Any]) -> Any:
        self._view.check_end(self._tool.binding, run)
        if self._call_id is None:
            return to_value(outcome)
        return to_message(outcome, self._tool.name, self._call_id)


def _with_function(tool: BaseTool, function: Callable[..., Any], described: Description) -> BaseTool:
    """Makes a tool that validates arguments and formats results like this one, but runs `function`."""
    fields = {name: getattr(tool, name) for name in BaseTool.model_fields}
    fields["args_schema"] = tool.args_schema or (
        described.as_value.json_schema if isinstance(tool, SimpleTool) else tool.get_input_schema()
    )
    fields["coroutine" if is_async(function) else "func"] = function
    return StructuredTool(**fields)


def _unpacked(input: Any) -> tuple[Any, str | None]:
    if isinstance(input, dict) and input.get("type") == "tool_call":
        return input["args"], input["id"]
    return input, None


def _repacked(input: Any, args: dict[str, Any]) -> Any:
    """Returns an input of the same form with other arguments."""
    if isinstance(input, dict) and input.get("type") == "tool_call":
        return {**input, "args": args}
    return args if isinstance(input, Mapping) else next(iter(args.values()))


def as_base_tool(tool: object) -> BaseTool:
    if isinstance(tool, BaseTool):
        return tool
    if callable(tool):
        return as_tool(tool)
    raise TypeError(f"each tool must be a BaseTool or a function; got a {type(tool).__name__}")
