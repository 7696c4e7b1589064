"""Governs the tool calls and the model steps of `create_agent`."""

import contextlib
import dataclasses
from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.tools import BaseTool

from governor_adapters.langchain import endings, steps
from governor_adapters.langchain.describe import PAUSES, Description
from governor_adapters.langchain.downstream import downstream_of
from governor_adapters.langchain.results import to_message, to_reply
from governor_adapters.langchain.runs import RunView, User, gateway_for
from governor_adapters.langchain.screening import Screening, with_screening
from governor_adapters.langchain.wrapper import GovernedTool, Wrappers, as_base_tool, gateway_among
from governor_core import Governor, Selection
from governor_core import _adapting as neutral
from governor_core._adapting import (
    Answer,
    HookLevel,
    Reply,
    Run,
    Tool,
    ToolCall,
    own_tools,
    parts_in_list,
    selection_from,
)


class GovernorMiddleware(AgentMiddleware[Any, Any, Any]):
    """Caches an agent's tool calls, replays its answers, and ends a run that is stuck in a loop.

    List it last, but for PII redaction.

    Args:
        user: Whose run this is, or a function of the runtime that says, such as
            `lambda runtime: runtime.context.user_id`.
        select: Offers the model only the tools that fit: a `Selection`, or how many a question may add.
    """

    def __init__(
        self, governor: Governor, *, user: User = None, select: Selection | int | None = None
    ) -> None:
        super().__init__()
        self._gateway = gateway_for(governor, user)
        if self._gateway.screens and not isinstance(self, Screening):
            # LangChain adds a node to the graph for each hook that a class has, so not all should have this.
            self.__class__ = with_screening(self.__class__)  # type: ignore[arg-type]
        self.tools = list(map(as_base_tool, own_tools(governor)))
        self._selection = selection_from(select)
        self._wrappers = Wrappers(self._gateway)
        self._introduced = False

    def __deepcopy__(self, memo: object) -> "GovernorMiddleware":
        return self

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        view, inner = self._enter(request)
        call = self._call(view, inner, lambda: _reply(inner, handler(inner)))
        return to_message(
            view.run(self._gateway_of(request)).call(call, view.step), call.tool.name, request.tool_call["id"]
        )

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        view, inner = self._enter(request)

        async def invoke() -> Reply:
            return _reply(inner, await handler(inner))

        call = self._call(view, inner, invoke)
        return to_message(
            await view.run(self._gateway_of(request)).acall(call, view.step),
            call.tool.name,
            request.tool_call["id"],
        )

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        def ask(edited: neutral.ModelRequest | None) -> Answer:
            return self._answer(handler(steps.with_edits(request, edited)), request)

        with self._as_configured():
            answer = self._run(request, handler).step(
                lambda: self._describe(request, handler), ask, self._selection
            )
        return _response(answer, request, handler)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        async def ask(edited: neutral.ModelRequest | None) -> Answer:
            return self._answer(await handler(steps.with_edits(request, edited)), request)

        with self._as_configured():
            answer = await self._run(request, handler).astep(
                lambda: self._describe(request, handler), ask, self._selection
            )
        return _response(answer, request, handler)

    def _answer(self, response: ModelResponse[Any], request: ModelRequest[Any]) -> Answer:
        if self._gateway.reads_answers(self._selection):
            return steps.to_answer(response, request)
        return Answer(native=response)

    def _as_configured(self) -> contextlib.AbstractContextManager[None]:
        """A stream is often consumed outside any block, so its config can ask to regenerate."""
        if self._gateway.replays and (RunView().config.get("configurable") or {}).get(
            "toolgovernor_regenerate"
        ):
            return self._gateway.governor.answers.regenerate()
        return contextlib.nullcontext()

    def _describe(self, request: ModelRequest[Any], handler: object) -> neutral.ModelRequest:
        return steps.describe(request, downstream_of(handler), self._described)

    def _described(self, tool: BaseTool) -> Description:
        described: Description = self._wrappers.of(tool).governed_as
        return described

    def _run(self, request: ModelRequest[Any], handler: object) -> Run:
        if not self._introduced:
            self._introduced = True
            tools = [tool for tool in request.tools if isinstance(tool, BaseTool)]
            self._gateway.introduce(self._described(tool).in_middleware for tool in tools)
        # Looked at in each step, as one middleware can serve several agents.
        if self._gateway.reads_answers(None) and (problem := downstream_of(handler).problem):
            self._gateway.warn_of_unseen_change(*problem)
        return RunView(state=request.state).run(gateway_among(request.tools, self._gateway))

    def _gateway_of(self, request: ToolCallRequest) -> neutral.Gateway:
        """With no user of its own, a call is made as its tool's user, or else as that of the other tools."""
        own = gateway_among([request.tool], self._gateway)
        return gateway_among(request.runtime.tools, own)

    def _enter(self, request: ToolCallRequest) -> tuple[RunView, ToolCallRequest]:
        """Later middleware gets the tool wrapped, so that the core sees it retry or edit the call."""
        view = RunView(request.runtime.config, request.state)
        return view, request if request.tool is None else request.override(
            tool=self._wrappers.of(request.tool)
        )

    def _call(self, view: RunView, request: ToolCallRequest, invoke: Callable[[], Any]) -> ToolCall:
        asked = request.tool_call
        cut_off = endings.is_cut_off(view.state, asked["id"])
        if not isinstance(request.tool, GovernedTool):  # made up, or supplied by later middleware
            return ToolCall(
                Tool(asked["name"], HookLevel.MIDDLEWARE, pauses=PAUSES),
                asked["args"],
                invoke,
                id=view.call_name(asked["id"]),
                parts_of=parts_in_list,
                cut_off=cut_off,
            )
        described = request.tool.governed_as
        # `ToolNode` drops whatever a model passes for an injected argument.
        args = {name: value for name, value in asked["args"].items() if name not in described.injected}
        inputs = view.injected({}) if described.in_middleware.injects else None
        return ToolCall(
            described.in_middleware,
            args,
            invoke,
            injected=inputs,
            function=described.function,
            converted=lambda: described.converted(args),
            parts_of=parts_in_list,
            id=view.call_name(asked["id"]),
            cut_off=cut_off,
        )


def _response(answer: Answer, request: ModelRequest[Any], handler: object) -> ModelResponse[Any]:
    if isinstance(answer.native, ModelResponse):
        return answer.native
    return steps.to_response(answer, request, downstream_of(handler))


def _reply(request: ToolCallRequest, result: Any) -> Reply:
    reply = to_reply(result)
    if request.tool is None and reply.failed and "is not a valid tool" in str(reply.value):
        return dataclasses.replace(reply, missing=True, ran=False)
    return reply
