"""Translates the call of a chat model whose tools and output format are already in its provider's form."""

import dataclasses
import json
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_json_schema

from governor_adapters.langchain.steps import Codec, to_ai_message
from governor_adapters.langchain.wrapper import Wrappers
from governor_core import transcript
from governor_core.adapter import ModelCodec
from governor_core.transcript import Answer, OutputFormat, ToolOffer

Parser: TypeAlias = Callable[[AIMessage], Any]

# What `with_structured_output` binds in every integration. No provider is sent it.
STRUCTURED = "ls_structured_output_format"
_ONLY_WITH_TOOLS = ("tool_choice", "parallel_tool_calls")


def request_of(model: BaseChatModel, messages: list[Any], options: Mapping[str, Any]) -> ModelRequest[Any]:
    """Puts a call in the form that `create_agent` uses, so that one codec reads both."""
    settings, tools = dict(options), options.get("tools")
    is_readable = (
        isinstance(tools, list) and tools and all(isinstance(each, dict | BaseTool) for each in tools)
    )
    return ModelRequest(
        model=model,
        messages=messages,
        tools=settings.pop("tools") if is_readable else [],
        model_settings=settings,
    )


def options_of(request: ModelRequest[Any]) -> dict[str, Any]:
    return {**request.model_settings, "tools": request.tools} if request.tools else request.model_settings


class BoundCodec(Codec):
    """Reads what `bind_tools` and `with_structured_output` made.

    Args:
        tools: Finds the real tools by name, which say more than the provider's definitions of them.
        parser: What the application does with a structured answer. One that it refuses is not stored.
    """

    def __init__(
        self, wrappers: Wrappers, tools: Callable[[], Mapping[str, BaseTool]], parser: Parser | None
    ) -> None:
        super().__init__(wrappers, None)
        self._tools, self._parser = tools, parser

    def describe(self, request: ModelRequest[Any]) -> transcript.ModelRequest:
        described, known = super().describe(request), self._tools()
        settings = {name: value for name, value in described.model.items() if name != STRUCTURED}
        if isinstance(kind := settings.get("response_format"), type):
            settings["response_format"] = convert_to_json_schema(kind)

        def parse(answer: Answer) -> Any:
            reply = _with_parsed(to_ai_message(answer, None), request)
            parsed = self._parser(reply) if self._parser else json.loads(reply.text)
            if parsed is None:
                raise ValueError("the answer holds no structured output")
            return parsed

        # The schema is among the settings or the tools, and so is in the key already.
        output = OutputFormat({}, parse) if self._parser or kind else None
        tools = tuple(self._local(offer, known) for offer in described.tools)
        return dataclasses.replace(described, model=settings, tools=tools, output=output)

    def apply_edits(self, request: ModelRequest[Any], edited: transcript.ModelRequest) -> ModelRequest[Any]:
        sent = super().apply_edits(request, edited)
        if sent.tools or not request.tools:
            return sent
        kept = {name: value for name, value in sent.model_settings.items() if name not in _ONLY_WITH_TOOLS}
        return sent.override(model_settings=kept)

    def to_answer(self, request: ModelRequest[Any], response: ModelResponse[Any]) -> Answer:
        answer = super().to_answer(request, response)
        is_forced = self._parser and len(request.tools) == 1 and request.model_settings.get("tool_choice")
        if is_forced and len(answer.calls) == 1:
            return dataclasses.replace(answer, calls=(), output_call=answer.calls[0])
        return answer

    def from_answer(self, request: ModelRequest[Any], answer: Answer) -> ModelResponse[Any]:
        reply = to_ai_message(answer, None)
        return ModelResponse([reply if answer.parsed is None else _with_parsed(reply, request)])

    def _local(self, offer: ToolOffer, known: Mapping[str, BaseTool]) -> ToolOffer:
        """Reads the definition of a tool that the graph runs. Any other stays one that the provider runs."""
        if not isinstance(offer.native, dict) or offer.native.get("type") not in (None, "function"):
            return offer
        fields = dict(offer.native.get("function") or offer.native)
        schema = fields.pop("input_schema", None) or fields.pop("parameters", None)
        if schema is None or "name" not in fields:
            return offer
        name, description = fields.pop("name"), fields.pop("description", None) or ""
        governed_as = self._wrappers.describe(known[name]).in_middleware if name in known else None
        return ToolOffer(
            name,
            description,
            {**schema, "extras": fields} if fields else schema,
            governed_as=governed_as,
            native=offer.native,
            breakpoints=ModelCodec.breakpoints_in(offer.native),
            ends_run=name in known and known[name].return_direct,
        )


def _with_parsed(reply: AIMessage, request: ModelRequest[Any]) -> AIMessage:
    """OpenAI's client parses the text if it is given a class, and LangChain's parser reads only that."""
    kind: Any = request.model_settings.get("response_format")
    if isinstance(kind, type) and not reply.tool_calls:
        reply.additional_kwargs["parsed"] = kind.model_validate_json(reply.text)  # type: ignore[attr-defined]
    return reply
