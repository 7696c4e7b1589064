"""Governs the tool calls and the model steps of `create_agent`."""

import copy
import dataclasses
import functools
from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.tools import BaseTool
from langgraph.config import get_config

from governor_adapters.langchain.approval import is_approved
from governor_adapters.langchain.describe import PAUSES
from governor_adapters.langchain.endings import is_cut_off
from governor_adapters.langchain.model import ungoverned
from governor_adapters.langchain.model_path import ModelPath
from governor_adapters.langchain.results import to_message, to_reply
from governor_adapters.langchain.runs import RunView, User, bind, regenerating
from governor_adapters.langchain.screening import Screening, with_screening
from governor_adapters.langchain.steps import Codec
from governor_adapters.langchain.subagents import Subagents, tools_of_subagents
from governor_adapters.langchain.wrapper import GovernedTool, Wrappers, as_base_tool, with_user_of
from governor_core import Governor, Selection
from governor_core.adapter import Binding, HookLevel, Rendered, Reply, Run, Tool, ToolCall


class GovernorMiddleware(AgentMiddleware[Any, Any, Any]):
    """Caches an agent's tool calls, replays its answers, and ends a run that is stuck in a loop.

    List it after middleware that approves or supplies tool calls, and before PII redaction. It governs a
    model call after all other middleware, wherever it is listed, and the subagents of deepagents too.

    Args:
        user: The user's id, or a function of the runtime that returns it, such as
            `lambda runtime: runtime.context.user_id`.
        select: Offers the model only the tools that fit: a `Selection`, or how many a question may add.
    """

    def __init__(
        self, governor: Governor, *, user: User = None, select: Selection | int | None = None
    ) -> None:
        super().__init__()
        self._use(bind(governor, user, select, sees=("messages", "steps", "calls")))
        if self._binding.screens and not isinstance(self, Screening):
            # LangChain adds a graph node for each hook that a class has, so this one is added only if needed.
            self.__class__ = with_screening(self.__class__)  # type: ignore[arg-type]
        self.tools = list(map(as_base_tool, self._binding.builtin_tools))
        self._registered = self._stores_apart = False

    def __deepcopy__(self, memo: object) -> "GovernorMiddleware":
        return self

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        def invoke(inner: ToolCallRequest) -> Reply:
            return _reply(inner, handler(inner))

        run, call, step = self._prepare(self._with_wrapped_tool(request, handler), invoke)
        return to_message(run.call(call, step), call.tool.name, request.tool_call["id"])

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        async def invoke(inner: ToolCallRequest) -> Reply:
            return _reply(inner, await handler(inner))

        run, call, step = self._prepare(self._with_wrapped_tool(request, handler), invoke)
        return to_message(await run.acall(call, step), call.tool.name, request.tool_call["id"])

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        def step(sent: ModelRequest[Any]) -> ModelResponse[Any]:
            with regenerating(self._binding, view, path.is_retry()):
                return run.step(Codec(self._wrappers, path), self._with_bare_model(sent), path.send)

        view, run, path = self._before_step(request, handler)
        response: ModelResponse[Any] = path.around(step)(request)
        return response

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        async def step(sent: ModelRequest[Any]) -> ModelResponse[Any]:
            with regenerating(self._binding, view, path.is_retry()):
                return await run.astep(Codec(self._wrappers, path), self._with_bare_model(sent), path.send)

        view, run, path = self._before_step(request, handler)
        response: ModelResponse[Any] = await path.around(step)(request)
        return response

    def _before_step(self, request: ModelRequest[Any], handler: Any) -> tuple[RunView, Run, ModelPath]:
        if not self._registered:
            self._registered = True
            tools = [tool for tool in request.tools if isinstance(tool, BaseTool)]
            tools += tools_of_subagents(tools)
            self._binding.register(self._wrappers.describe(tool).in_middleware for tool in tools)
        view = _view(request.state)
        run = view.run(with_user_of(request.tools, self._binding))
        return view, run, ModelPath(handler, self._binding.replays, run.final_message is not None)

    def _use(self, binding: Binding) -> None:
        self._binding, self._wrappers = binding, Wrappers(binding)
        self._subagents = Subagents(binding, self._for_subagents, GovernorMiddleware)

    def _for_subagents(self, stores_apart: bool) -> "GovernorMiddleware":
        made = copy.copy(self)
        made._use(self._binding.for_subagents())
        made._registered, made._stores_apart = True, stores_apart or self._stores_apart
        return made

    def _with_bare_model(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        model = ungoverned(request.model, self._binding)
        return request if model is request.model else request.override(model=model)

    def _with_wrapped_tool(self, request: ToolCallRequest, handler: Any) -> ToolCallRequest:
        """Later middleware gets a wrapped tool, so that the core sees if it retries or edits the call."""
        if request.tool is None:
            return request
        return request.override(tool=self._wrappers.of(self._subagents.governed(request.tool, handler)))

    def _prepare(
        self, request: ToolCallRequest, invoke: Callable[[ToolCallRequest], Any]
    ) -> tuple[Run, ToolCall, object]:
        def with_args(args: dict[str, Any]) -> ToolCall:
            changed = request.override(tool_call={**request.tool_call, "args": args})
            return self._prepare(changed, invoke)[1]

        view, asked = RunView(request.runtime.config, request.state), request.tool_call
        # An unwrapped tool was made up by the model, or is supplied by later middleware.
        known = request.tool.governed_as if isinstance(request.tool, GovernedTool) else None
        tool = known and (known.in_subagent if self._stores_apart else known.in_middleware)
        call = ToolCall(
            tool=tool or Tool(asked["name"], HookLevel.MIDDLEWARE, pauses=PAUSES),
            args=asked["args"],
            invoke=functools.partial(invoke, request),
            with_args=with_args,
            is_approved=functools.partial(is_approved, request),
            id=view.call_id(asked["id"]),
            parts_of=Rendered.parts_in_list,
            cut_off=is_cut_off(view.state, asked["id"]),
        )
        if known:
            # `ToolNode` drops whatever a model passes for an injected argument.
            args = call.args = {
                name: value for name, value in call.args.items() if name not in known.injected
            }
            call.injected = view.injected({}) if call.tool.injects else None
            call.function, call.converted = known.function, lambda: known.converted(args)
        # If the middleware has no user, the tool's own user comes before that of the other tools.
        binding = with_user_of([request.tool], self._binding)
        if binding.lacks_user:
            binding = with_user_of(request.runtime.tools, binding)
        return view.run(binding), call, view.step


def _view(state: Any) -> RunView:
    try:
        return RunView(get_config(), state)  # `RunView` would otherwise copy the config at each step
    except RuntimeError:  # the hook was called outside a graph
        return RunView(state=state)


def _reply(request: ToolCallRequest, result: Any) -> Reply:
    reply = to_reply(result)
    if request.tool is None and reply.failed and "is not a valid tool" in str(reply.value):
        return dataclasses.replace(reply, missing=True, ran=False)
    return reply
