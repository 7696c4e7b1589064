"""Translates one request to a model, as the model receives it, and its response."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic_ai import AgentRunError, RunContext
from pydantic_ai import messages as pai
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_jsonable_python

from governor_adapters.pydantic_ai import caching, messages
from governor_core.adapter import ModelCodec, ModelName, Tool, identity_of
from governor_core.transcript import Answer, Message, ModelRequest, OutputFormat, ToolOffer, ToolUse, Usage

_PROVIDERS = ("openai", "anthropic", "google", "bedrock", "groq", "xai", "openrouter")
# The core knows these settings by other names.
_RENAMED = {"conversation_id": "conversation", "native_tools": "tools", "builtin_tools": "tools"}
_SEEN_BY_MODEL = (
    *("output_mode", "allow_text_output", "allow_image_output", "prompted_output_template"),
    *("thinking", "deferred_capabilities"),
)


class RunStopped(AgentRunError):
    """The governor ended a run whose output type has no place for text.

    Attributes:
        message: What to show the user.
        reason: `"stopped"`, `"blocked"` or `"spend_limit"`.
    """

    def __init__(self, message: str, reason: str = "stopped") -> None:
        super().__init__(message)
        self.reason = reason


class Request(NamedTuple):
    """The arguments of `Model.request`."""

    messages: list[pai.ModelMessage]
    settings: Any
    parameters: ModelRequestParameters


class Codec(ModelCodec[Request, pai.ModelResponse]):
    def __init__(
        self,
        model: Model,
        ctx: RunContext[Any],
        tool_of: Callable[[ToolDefinition], Tool],
        warn: Callable[[str], None],
    ) -> None:
        self._model, self._ctx, self._tool_of, self._warn = model, ctx, tool_of, warn
        self._first = next(m for m in _models_in(model) if not isinstance(m, WrapperModel | FallbackModel))

    def unseen_change(self, request: Request) -> tuple[str, str] | None:
        for model in _models_in(self._model):
            if isinstance(model, WrapperModel) and not type(model).__module__.startswith("pydantic_ai."):
                fix = "Return it from the get_wrapper_model of a capability instead."
                return f"{type(model).__name__} wraps the model", fix
        return None

    def describe(self, request: Request) -> ModelRequest:
        given = request.parameters
        instructions = [part.content for part in given.instruction_parts or ()]
        opening = [Message("system", "\n\n".join(instructions))] if instructions else []
        # A FallbackModel has no settings of its own. Those of its first model are sent.
        settings = {
            **(self._first.settings or {}),
            **(self._model.settings or {}),
            **(request.settings or {}),
        }
        tools = [
            ToolOffer(t.name, t.description or "", t.parameters_json_schema, True, self._tool_of(t), t)
            for t in given.function_tools
        ]
        tools += [ToolOffer(each.kind, local=False) for each in given.native_tools]
        described = ModelRequest(
            self._settings_of(settings, given),
            (*opening, *messages.to_neutral(request.messages)),
            tools,
            self._output_of(given),
            # The request ends with a validator's complaint, which would be taken for the question.
            unseen="the model is asked to correct its output" if self._ctx.retry else None,
            parallel_calls=settings.get("parallel_tool_calls") is not False,
        )
        model = next(each for each in _models_in(self._model) if not isinstance(each, WrapperModel))
        return caching.with_client(described, model, {"cache": given.cache, **settings})

    def _settings_of(self, settings: dict[str, Any], given: ModelRequestParameters) -> dict[str, Any]:
        found = {name: getattr(given, name, None) for name in _SEEN_BY_MODEL}
        for name, value in settings.items():
            provider, _, rest = name.partition("_")
            is_plain = provider in _PROVIDERS and rest not in settings and found.get(rest) is None
            found[_RENAMED.get(rest, rest) if is_plain else name] = value
        found["tool options"] = [
            (tool.name, tool.strict, tool.defer_loading, tool.include_return_schema and tool.return_schema)
            for tool in given.function_tools
        ]
        # A model with no address, such as a FunctionModel, is told from others only by its identity.
        found["models"] = [
            (each.model_id, each.base_url or identity_of(each), each is self._model or each.settings)
            for each in _models_in(self._model)
        ]
        found |= {"model": self._model.model_name, "endpoint": self._model.base_url}
        return dict(to_jsonable_python(found, fallback=lambda value: identity_of(value) or repr(value)))

    def _output_of(self, given: ModelRequestParameters) -> OutputFormat | None:
        if not given.output_tools and given.output_object is None:
            return None

        def parse(answer: Answer) -> Any:
            if (use := answer.output_call) and (manager := self._ctx.tool_manager) and manager.tools:
                validate = manager.tools[use.name].args_validator.validate_json
                return validate(json.dumps(use.arguments), context=self._ctx.validation_context)
            if given.output_object is not None:
                return self.validate(json.loads(answer.text), given.output_object.json_schema)
            if not given.allow_text_output:
                raise ValueError("the answer calls no output tool")
            return answer.text

        tools = [(tool.name, tool.description, tool.parameters_json_schema) for tool in given.output_tools]
        return OutputFormat(to_jsonable_python({"tools": tools, "object": given.output_object}), parse)

    def apply_edits(self, request: Request, edited: ModelRequest) -> Request:
        planned, settings = caching.with_plan(edited, self._warn)
        history = [each for each in planned if each.native is not None or each.role != "system"]
        tools = [offer.native for offer in edited.tools if offer.local]
        return Request(
            messages.to_native(history),
            {**(request.settings or {}), **settings} or None,
            replace(request.parameters, function_tools=tools),
        )

    def with_calls(self, response: pai.ModelResponse, calls: Sequence[ToolUse]) -> pai.ModelResponse:
        return messages.with_calls(response, calls)

    def to_answer(self, request: Request, response: pai.ModelResponse) -> Answer:
        answer = messages.ending_of(response).answer(
            messages.from_response(response),
            has_cut_call=response.state != "complete" or bool(messages.cut_off_ids(response)),
            opaque=any(getattr(part, "citations", None) for part in response.parts)
            or "logprobs" in (response.provider_details or ()),
        )
        is_output = [use.name in {t.name for t in request.parameters.output_tools} for use in answer.calls]
        return replace(answer, calls=(), output_call=answer.calls[0]) if is_output == [True] else answer

    def from_answer(self, request: Request, answer: Answer) -> pai.ModelResponse:
        given = request.parameters
        if answer.finish in ("stopped", "blocked") and (given.output_object or not given.allow_text_output):
            raise RunStopped(answer.text, answer.mark)
        uses = [answer.output_call] if answer.output_call else answer.calls
        parts: list[Any] = [pai.TextPart(answer.text)] if answer.text or not uses else []
        for use in uses:
            call = pai.ToolCallPart(use.name, messages.arguments_of(use))
            parts.append(replace(call, tool_call_id=use.id) if use.id else call)
        return pai.ModelResponse(
            parts,
            model_name=self._model.model_name,
            finish_reason="tool_call" if uses else "stop",
            metadata={"toolgovernor": answer.mark},
        )

    def usage_of(self, request: Request, response: pai.ModelResponse) -> Usage | None:
        used = response.usage
        read, written = used.cache_read_tokens, used.cache_write_tokens
        if not used.input_tokens:
            return None
        return Usage(
            max(used.input_tokens, read + written),
            used.output_tokens,
            read,
            written,
            used.cache_write_1h_tokens,
            used.output_reasoning_tokens,
            response.model_name or None,
        )

    def model_of(self, request: Request) -> ModelName:
        return ModelName(self._first.model_name, self._first.base_url)


def _models_in(model: Model) -> Iterator[Model]:
    yield model
    if isinstance(model, WrapperModel):
        yield from _models_in(model.wrapped)
    for each in model.models if isinstance(model, FallbackModel) else ():
        yield from _models_in(each)
