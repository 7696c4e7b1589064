"""A governed tool that is otherwise the tool it wraps."""

import dataclasses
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

from governor_adapters.langchain.describe import Description, describe, failed_on_arguments
from governor_adapters.langchain.endings import is_cut_off
from governor_adapters.langchain.results import to_message, to_reply, to_value
from governor_adapters.langchain.runs import RunView, User, gateway_for
from governor_core import Governor, Outcome
from governor_core._adapting import Gateway, Reply, Run, ToolCall, is_async, is_representable, parts_in_list

_Through: TypeAlias = Callable[[BaseTool], Any]

_MAX_WRAPPERS = 16_384
_OUR_FIELDS = ("governed_tool", "gateway", "governed_as", "is_middlewares_own")


def govern_tools(
    tools: Iterable[BaseTool | Callable[..., Any]], governor: Governor, *, user: User = None
) -> list[BaseTool]:
    """Wraps tools, for a `ToolNode` or any other caller. Needs only langchain-core.

    A wrapper cannot end a run: once a loop is stopped, it answers each further call with an error.

    Args:
        user: Whose calls these are, or a function of the runtime that says.
    """
    gateway = gateway_for(governor, user)
    if isinstance(tools, BaseTool) or not isinstance(tools, Iterable):
        raise TypeError("tools must be a list of tools; for one tool, write govern_tools([tool], governor)")
    wrapped = [wrap(as_base_tool(tool), gateway) for tool in tools]
    gateway.introduce(tool.governed_as.as_message for tool in wrapped)
    return list(wrapped)


def wrap(tool: BaseTool, gateway: Gateway) -> "GovernedTool":
    if isinstance(tool, GovernedTool) and tool.gateway.governor is gateway.governor:
        if gateway.user is None:
            return tool
        tool = tool.governed_tool
    fields = {name: getattr(tool, name) for name in BaseTool.model_fields}
    return GovernedTool(**fields, governed_tool=tool, gateway=gateway, governed_as=describe(tool))


def gateway_among(tools: Iterable[object], gateway: Gateway) -> Gateway:
    """For one call or step of an adapter with no user: a gateway with the user of these wrapped tools."""
    if not gateway.may_borrow_user:
        return gateway
    users = gateway.users_among(tool.gateway for tool in tools if isinstance(tool, GovernedTool))
    if not users:
        return gateway
    return Gateway(
        gateway.governor,
        lambda view: gateway.one_user(each(view) if callable(each) else each for each in users),
    )


class Wrappers:
    """The wrappers of the tools that an adapter has met."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        # By the tool's id, which stays its own while it is kept here.
        self._known: LRUCache[int, tuple[BaseTool, GovernedTool]] = LRUCache(_MAX_WRAPPERS)
        self._lock = threading.Lock()

    def of(self, tool: BaseTool) -> "GovernedTool":
        with self._lock:
            known = self._known.get(id(tool))
        if known is None:
            known = (tool, wrap(tool, self._gateway))
            if known[1] is not tool:
                known[1].is_middlewares_own = True
            with self._lock:
                known = self._known.setdefault(id(tool), known)
        return known[1]


class GovernedTool(BaseTool):
    """Delegates each entry point to the same one of the tool, which keeps its callbacks and its checks."""

    governed_tool: BaseTool = Field(exclude=True, repr=False)
    gateway: Gateway = Field(exclude=True, repr=False)
    governed_as: Any = Field(exclude=True, repr=False)
    is_middlewares_own: bool = Field(False, exclude=True, repr=False)  # and so has no other user than it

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
        return wrap(self.governed_tool.model_copy(update=update, deep=deep), self.gateway)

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
        return _Entry(self, *_unpacked(input), config).govern("invoke", input, config, **kwargs)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return await _Entry(self, *_unpacked(input), config).agovern("invoke", input, config, **kwargs)

    def run(self, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
        entry = _Entry(self, tool_input, kwargs.get("tool_call_id"), kwargs.get("config"))
        return entry.govern("run", tool_input, *args, **kwargs)

    async def arun(self, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
        entry = _Entry(self, tool_input, kwargs.get("tool_call_id"), kwargs.get("config"))
        return await entry.agovern("run", tool_input, *args, **kwargs)

    def _run(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("a governed tool is called through invoke or run")


class _Entry:
    """One call into a wrapper."""

    def __init__(
        self, tool: GovernedTool, given: Any, call_id: str | None, config: RunnableConfig | None
    ) -> None:
        self._tool = tool
        self._described: Description = tool.governed_as
        self._given = given if isinstance(given, Mapping) else {next(iter(tool.args), "input"): given}
        self._call_id = call_id
        # The middleware has its node's own config, which is whole already.
        is_whole = tool.is_middlewares_own and config and not self._described.as_value.injects
        self._view = RunView(config if is_whole else ensure_config(config))

    def govern(self, method: str, /, *args: Any, **kwargs: Any) -> Any:
        def through(tool: BaseTool) -> Reply:
            return self._reply(getattr(tool, method)(*args, **kwargs))

        request = self._request(through, through, blocking=False)
        run, step = self._run(request)
        return self._result(run.call(request, step))

    async def agovern(self, method: str, /, *args: Any, **kwargs: Any) -> Any:
        def through(tool: BaseTool) -> Reply:
            return self._reply(getattr(tool, method)(*args, **kwargs))

        async def athrough(tool: BaseTool) -> Reply:
            return self._reply(await getattr(tool, f"a{method}")(*args, **kwargs))

        blocks = self._described.blocks
        request = self._request(through if blocks else athrough, athrough, blocking=blocks)
        run, step = self._run(request)
        return self._result(await run.acall(request, step))

    def _run(self, request: ToolCall) -> tuple[Run, object]:
        gateway = self._tool.gateway
        if self._tool.is_middlewares_own and (run := gateway.run_continued_by(request)):
            return run, None
        return self._view.run(gateway, by_model=self._call_id is not None), self._view.step

    def _request(self, own: _Through, other: _Through, *, blocking: bool) -> ToolCall:
        """`own` calls the tool itself, and `other` one that has another function."""
        described, inner = self._described, self._tool.governed_tool
        injected = {name: value for name, value in self._given.items() if name in described.injected}
        args = {
            name: value
            for name, value in self._given.items()
            if name not in injected or (name in described.supplied and is_representable(value))
        }
        tool = described.as_value if self._call_id is None else described.as_message
        inputs = self._view.injected(injected) if tool.injects else None
        return ToolCall(
            tool,
            args,
            functools.partial(own, inner),
            blocking,
            inputs,
            failed_on_arguments,
            self._view.call_name(self._call_id),
            described.function,
            parts_of=parts_in_list,
            converted=functools.partial(described.converted, args),
            with_function=lambda function: other(_with_function(inner, function, described)),
            cut_off=self._is_cut_off(),
        )

    def _is_cut_off(self) -> bool:
        if self._call_id is None or self._tool.is_middlewares_own:  # the middleware has looked already
            return False
        return is_cut_off(self._view.state, self._call_id)

    def _reply(self, result: Any) -> Reply:
        reply = to_reply(result)
        inner = self._tool.governed_tool
        if self._call_id is None and (
            reply.native or inner.handle_tool_error or inner.handle_validation_error
        ):
            why = "without a tool call's id, this tool's errors cannot be told from its results"
            return dataclasses.replace(reply, unstorable=why)
        return reply

    def _result(self, outcome: Outcome[Any]) -> Any:
        return (
            to_value(outcome)
            if self._call_id is None
            else to_message(outcome, self._tool.name, self._call_id)
        )


def _with_function(tool: BaseTool, function: Callable[..., Any], described: Description) -> BaseTool:
    """A tool that checks arguments and shapes results as this one does, around another function."""
    fields = {name: getattr(tool, name) for name in BaseTool.model_fields}
    fields["args_schema"] = tool.args_schema or (
        described.parameters if isinstance(tool, SimpleTool) else tool.get_input_schema()
    )
    fields["coroutine" if is_async(function) else "func"] = function
    return StructuredTool(**fields)


def _unpacked(input: Any) -> tuple[Any, str | None]:
    if isinstance(input, dict) and input.get("type") == "tool_call":
        return input["args"], input["id"]
    return input, None


def as_base_tool(tool: object) -> BaseTool:
    if isinstance(tool, BaseTool):
        return tool
    if callable(tool):
        return as_tool(tool)
    raise TypeError(f"each tool must be a BaseTool or a function; got a {type(tool).__name__}")
