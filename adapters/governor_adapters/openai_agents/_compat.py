"""Everything that this adapter takes from the private parts of the Agents SDK.

The extra pins the SDK's minor version, and a name that disappears raises an error. The tests of each
behaviour are in `tests/adapters/openai_agents`.
"""

import copy
import dataclasses
import functools
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable
from contextvars import ContextVar
from typing import Any, NamedTuple

from agents import Agent, FunctionTool, Handoff, ItemHelpers, Model, ModelSettings, RunConfig
from agents.agent_tool_state import get_agent_tool_state_scope, peek_agent_tool_run_result
from agents.run_internal.turn_preparation import get_model_settings
from agents.run_internal.turn_resolution import _resolve_tool_not_found_message
from agents.tool import _DEFAULT_FAILURE_HANDLED_ATTR, _FailureHandlingFunctionToolInvoker
from agents.tool_context import ToolContext
from openai.types.responses import ResponseFunctionToolCall

from governor_core.adapter import Ending

Invoke = Callable[[ToolContext[Any], str], Awaitable[Any]]

_FETCHES = ("_fetch_response", "_fetch_chat_response")
_GENERATED_KEY = "agents-sdk:"

# The results of the MCP calls that the current tool call has made.
mcp_results: ContextVar[list[Any] | None] = ContextVar("mcp_results", default=None)


class RunnerState(NamedTuple):
    """What `Runner.run` was given. The SDK passes none of it to an agent or to its model.

    Attributes:
        owner: An object that lasts as long as the run. `Model._cleanup_on_run_end` is called with it.
        is_remote: Whether the provider holds the history.
        paused_at: The response whose calls are being resumed, if any.
    """

    owner: Any
    config: RunConfig
    conversation: str | None
    is_remote: bool
    paused_at: Any


def runner_state(context: object) -> RunnerState | None:
    """Reads the variables of the runner's function that is awaiting the caller, or returns None."""
    frame, found = inspect.currentframe(), dict[str, Any]()
    while frame is not None and not {"session", "tool_use_tracker"} <= found.keys():
        is_runners = frame.f_globals.get("__name__", "").startswith("agents.run")
        if is_runners and frame.f_locals.get("context_wrapper") is context:
            found = {**frame.f_locals, **found}
        frame = frame.f_back
    if "tool_use_tracker" not in found:
        return None
    remote = found["server_conversation_tracker"]
    conversation = getattr(remote, "conversation_id", None) or getattr(found["session"], "session_id", None)
    owner, config = found["tool_use_tracker"], found["run_config"]
    return RunnerState(owner, config, conversation, remote is not None, found.get("new_response"))


class Invoker(_FailureHandlingFunctionToolInvoker):
    """A tool's `on_invoke_tool` with a function around it.

    It is of the SDK's class, so that the SDK still checks what a `needs_approval` function is shown.
    """

    handles_errors = True

    def __init__(self, tool: FunctionTool, around: Invoke) -> None:
        original = tool.on_invoke_tool
        is_sdks = isinstance(original, _FailureHandlingFunctionToolInvoker)
        # From another `Invoker`, this takes the tool's own function, so a call is never governed twice.
        vars(self).update(
            vars(original) if is_sdks else {"_invoke_tool_impl": original, "handles_errors": False}
        )
        self._around = around

    def __agents_bind_function_tool__(self, function_tool: FunctionTool) -> "Invoker":
        bound = copy.copy(self)
        bound._function_tool = function_tool
        return bound

    async def __call__(self, ctx: ToolContext[Any], input: str) -> Any:
        return await self._around(ctx, input)

    async def run(self, context: ToolContext[Any], arguments: str) -> Any:
        """Runs the tool, and raises what it raises. The SDK would turn that into a fixed sentence."""
        return await self._invoke_tool_impl(context, arguments)

    async def handle(self, context: ToolContext[Any], arguments: str, error: BaseException) -> Any:
        """Returns what the tool's `failure_error_function` makes of an error, or raises it."""

        async def fail(*_: object) -> None:
            raise error

        if not self.handles_errors:
            raise error
        handler = _FailureHandlingFunctionToolInvoker(
            fail, self._on_handled_error, function_tool=self._function_tool
        )
        return await handler(context, arguments)


def shown_output(tool: FunctionTool, context: ToolContext[Any], value: object) -> Any:
    """Returns a tool's value as the model would be sent it: text, or a list of content blocks."""
    call = context.tool_call or ResponseFunctionToolCall(
        type="function_call", call_id="", name="", arguments=""
    )
    schema, adapter = tool.output_json_schema, tool._output_type_adapter
    item = ItemHelpers.tool_call_output_item(
        call, value, output_json_schema=schema, output_type_adapter=adapter
    )
    return item["output"]


def skip_output_schema(context: ToolContext[Any]) -> None:
    """Lets a call's result through although it does not fit the tool's `output_json_schema`."""
    setattr(context, _DEFAULT_FAILURE_HANDLED_ATTR, True)


def unprepared(context: ToolContext[Any]) -> ToolContext[Any]:
    """Drops the arguments that the SDK parsed for a `needs_approval` function, so that others can be used."""
    context._function_tool_arguments = None
    return context


def custom_data(context: ToolContext[Any]) -> Any:
    """Returns what an MCP server's `custom_data_extractor` made of a call's result."""
    return context._custom_data


def set_custom_data(context: ToolContext[Any], data: Any) -> None:
    context._custom_data = data


def waits_for_approval(context: ToolContext[Any]) -> bool:
    """Whether this call ran an agent that has paused. Its tool then returns as if it were done."""
    call, scope = context.tool_call, get_agent_tool_state_scope(context)
    return call is not None and bool(
        getattr(peek_agent_tool_run_result(call, scope_id=scope), "interruptions", 0)
    )


async def not_found_message(context: ToolContext[Any], config: RunConfig) -> str:
    assert context.tool_call is not None
    return await _resolve_tool_not_found_message(
        context_wrapper=context,
        run_config=config,
        tool_call=context.tool_call,
        tool_name=context.qualified_tool_name,
        call_id=context.tool_call_id,
    )


def agent_behind(source: object) -> Agent[Any] | None:
    """Returns the agent that a handoff leads to or that a tool runs, if that is known."""
    reference = getattr(source, "_agent_ref", None)
    return reference() if reference else getattr(source, "_agent_instance", None)


def set_agent_behind(handoff: Handoff[Any, Any], reference: Any) -> None:
    handoff._agent_ref = reference


def mcp_source(tool: FunctionTool) -> tuple[Any, str] | None:
    """Returns the MCP server that a tool comes from, and the tool's name there."""
    if tool._mcp_server_ref is None or tool._mcp_tool_binding is None:
        return None
    return tool._mcp_server_ref(), tool._mcp_tool_binding[1]


def watch_mcp_results(server: Any) -> None:
    """Makes a server add its results to `mcp_results`, since the SDK drops their `isError`."""
    call_tool = server.call_tool
    if getattr(call_tool, "is_watched", False):
        return

    @functools.wraps(call_tool)
    async def watched(*args: Any, **kwargs: Any) -> Any:
        result = await call_tool(*args, **kwargs)
        if (results := mcp_results.get()) is not None:
            results.append(result)
        return result

    vars(watched)["is_watched"] = True
    server.call_tool = watched


def reporting_to(ending: Ending, model: Model) -> Model:
    """Returns a view of a model that reports the finish reasons of Chat Completions, which the SDK drops."""
    kind = _reporting_class(type(model))
    if kind is None:
        return model
    view: Any = object.__new__(kind)
    view.__dict__, view._governor_ending = vars(model), ending  # one state, so the model loses no change
    return view  # type: ignore[no-any-return]


@functools.lru_cache(maxsize=64)
def _reporting_class(kind: type) -> type | None:
    def reporting(fetch: Any) -> Any:
        async def fetch_and_report(self: Any, *args: Any, **kwargs: Any) -> Any:
            result = await fetch(self, *args, **kwargs)
            if isinstance(result, tuple):
                return result[0], _Chunks(result[1], self._governor_ending)
            self._governor_ending.read(result if hasattr(result, "choices") else None)
            return result

        return fetch_and_report

    methods = {name: reporting(getattr(kind, name)) for name in _FETCHES if hasattr(kind, name)}
    return type(kind.__name__, (kind,), {"__slots__": ("_governor_ending",), **methods}) if methods else None


class _Chunks:
    def __init__(self, stream: Any, ending: Ending) -> None:
        self._stream, self._chunks, self._ending = stream, aiter(stream), ending

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def __aiter__(self) -> AsyncIterator[Any]:
        return self

    async def __anext__(self) -> Any:
        self._ending.read(chunk := await anext(self._chunks))
        return chunk


def usage_in(error: Exception) -> Any:
    """Returns the usage of the incomplete reply that an error stands for, or None."""
    return getattr(error, "_terminal_usage", None)


def client_of(model: Model) -> Any:
    """Returns the OpenAI client of one of the SDK's own models, or None."""
    return getattr(model, "_client", None)


def is_generated_key(value: object) -> bool:
    """Whether a `prompt_cache_key` is the one that the SDK makes up for each conversation."""
    return isinstance(value, str) and value.startswith(_GENERATED_KEY)


def with_named_defaults(
    settings: ModelSettings,
    agent: Agent[Any],
    name: str | None,
    config: RunConfig,
    model: Model,
    **request: Any,
) -> ModelSettings:
    """Adds the settings that the SDK gives to a model which an agent names, and not to a `Model` object."""
    plain = copy.copy(agent)
    vars(plain)["model"] = name
    defaults = get_model_settings(plain, config, model, **request)
    return dataclasses.replace(
        settings,
        reasoning=settings.reasoning or defaults.reasoning,
        verbosity=settings.verbosity or defaults.verbosity,
    )
