"""Stands between an agent and its model, after all that may change a request."""

import contextlib
from collections.abc import AsyncGenerator
from dataclasses import replace
from typing import Any

from pydantic_ai.messages import ModelMessage, ModelResponse, ToolCallPart
from pydantic_ai.models import CompletedStreamedResponse, Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel

from governor_adapters.pydantic_ai.steps import Codec, Request
from governor_core.adapter import Run, StreamedStep


class GovernedModel(WrapperModel):
    """Serves one attempt at one request."""

    def __init__(self, wrapped: Model, run: Run, codec: Codec) -> None:
        super().__init__(wrapped)
        self._run, self._codec = run, codec
        self._rerouted: list[tuple[ToolCallPart, ToolCallPart]] = []

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: Any,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        request = Request(messages, model_settings, model_request_parameters)
        return await self._run.astep(self._codec, request, lambda sent: self.wrapped.request(*sent))

    @contextlib.asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: Any,
        model_request_parameters: ModelRequestParameters,
        run_context: Any = None,
    ) -> AsyncGenerator[StreamedResponse]:
        request = Request(messages, model_settings, model_request_parameters)
        async with StreamedStep(self._run, self._codec, request) as step:
            if step.request is not None:
                async with self.wrapped.request_stream(*step.request, run_context) as stream:
                    step.collected = stream.get
                    yield stream
            elif step.response is not None:
                yield CompletedStreamedResponse(
                    step.response, model_request_parameters=model_request_parameters, replay_events=True
                )
        if step.collected and step.response:
            pairs = zip(step.collected().tool_calls, step.response.tool_calls, strict=False)
            self._rerouted = [(old, new) for old, new in pairs if old.tool_name != new.tool_name]

    def with_rerouted_calls(self, response: ModelResponse) -> ModelResponse:
        """Replaces the calls of found tools, which a stream has given as the model wrote them."""

        def rerouted(part: Any) -> Any:
            fields = ("tool_call_id", "tool_name", "args")
            for old, new in self._rerouted:
                if all(getattr(part, name, None) == getattr(old, name) for name in fields):
                    return new
            return part

        return replace(response, parts=list(map(rerouted, response.parts))) if self._rerouted else response
