"""Translates a model step of `create_agent` to neutral terms and back."""

import dataclasses
from collections.abc import Callable
from typing import Any

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.runnables import RunnableBinding
from langchain_core.tools import BaseTool

from governor_adapters import _models
from governor_adapters.langchain import endings, output
from governor_adapters.langchain.describe import Description, offer_of
from governor_adapters.langchain.downstream import Downstream
from governor_core import _adapting as neutral
from governor_core._adapting import (
    Answer,
    Attachment,
    Message,
    Part,
    ToolUse,
    as_blocks,
    image_in,
    new_call_id,
)

# Where providers put what is neither text nor a call.
_BESIDE_CONTENT = ("audio", "images", "function_call", "tool_outputs", "citations", "annotations")
_ABOUT_CONTENT = ("logprobs", "grounding_metadata", "citations", "search_results")


def describe(
    request: ModelRequest[Any], downstream: Downstream, described: Callable[[BaseTool], Description]
) -> neutral.ModelRequest:
    system = [request.system_message] if request.system_message else []
    settings = _settings_of(request.model)
    unseen = None if settings else "its model is chosen only as the step runs"
    if downstream.redactions and request.response_format is not None:
        unseen = "redaction is listed after the governor, and would change structured output on a replay"
    if problem := downstream.problem:
        unseen = f"{problem[0]}, and may change the request"
    return neutral.ModelRequest(
        model={
            **settings,
            **request.model_settings,
            "tool_choice": request.tool_choice or request.model_settings.get("tool_choice"),
            "agent": downstream.agent,
            "redaction": downstream.redactions or None,
        },
        messages=tuple(to_neutral(message) for message in [*system, *request.messages]),
        tools=tuple(offer_of(tool, described) for tool in request.tools),
        output=output.format_of(request.response_format),
        unseen=unseen,
    )


def _settings_of(model: Any) -> dict[str, Any]:
    if isinstance(model, RunnableBinding):
        inner = _settings_of(model.bound)
        return inner and {**inner, **model.kwargs}
    return (
        {**_models.settings_of(model), **model._identifying_params}
        if isinstance(model, BaseChatModel)
        else {}
    )


def with_edits(request: ModelRequest[Any], edited: neutral.ModelRequest | None) -> ModelRequest[Any]:
    if edited is None:
        return request
    messages = [to_native(message) for message in edited.messages]
    has_system = request.system_message is not None and isinstance(messages[0], SystemMessage)
    return request.override(
        system_message=messages.pop(0) if has_system else None,
        messages=messages,
        tools=[offer.native for offer in edited.tools],
    )


def to_answer(response: ModelResponse[Any], request: ModelRequest[Any]) -> Answer:
    said = next((message for message in response.result if isinstance(message, AIMessage)), None)
    if said is None:
        return Answer(opaque=True, native=response)
    message, about = to_neutral(said), said.response_metadata
    finish = endings.ending_of(said).finish
    answer = Answer(
        message.text,
        message.calls,
        finish="truncated" if finish == "complete" and endings.cut_off_ids(said) else finish,
        reasoned=message.has_reasoning,
        opaque=message.has_attachment
        or bool(message.extra)
        or any(map(about.get, _ABOUT_CONTENT))
        or any(map(_is_annotated, said.content if isinstance(said.content, list) else ())),
        input_tokens=said.usage_metadata["input_tokens"] if said.usage_metadata else 0,
        output_tokens=said.usage_metadata["output_tokens"] if said.usage_metadata else 0,
        native=response,
    )
    if response.structured_response is not None and len(answer.calls) == 1:
        return dataclasses.replace(answer, calls=(), output_call=answer.calls[0])
    lacks_output = request.response_format is not None and response.structured_response is None
    return dataclasses.replace(answer, finish="refused") if lacks_output and not answer.calls else answer


def to_response(answer: Answer, request: ModelRequest[Any], downstream: Downstream) -> ModelResponse[Any]:
    said = in_place_of_model(answer, downstream.agent)
    return ModelResponse([said, *output.receipt(answer, request.response_format)], answer.parsed)


def in_place_of_model(answer: Answer, agent: str | None) -> AIMessage:
    uses = [answer.output_call] if answer.output_call else answer.calls
    return AIMessage(
        answer.text,
        name=agent,
        tool_calls=[{"name": use.name, "args": use.arguments, "id": use.id or new_call_id()} for use in uses],
        response_metadata={"toolgovernor": answer.mark, "finish_reason": "tool_calls" if uses else "stop"},
        usage_metadata={"input_tokens": 0, "output_tokens": 0, "total_tokens": 0},
    )


def _is_annotated(block: object) -> bool:
    return isinstance(block, dict) and bool(block.get("annotations") or block.get("citations"))


def to_neutral(message: BaseMessage) -> Message:
    blocks = [message.content] if isinstance(message.content, str) else message.content
    kept = tuple(part for block in blocks if (part := _part(block)))
    if isinstance(message, ToolMessage):
        failed = message.status == "error"
        return Message(
            "tool", kept, name=message.name, failed=failed, call_id=message.tool_call_id, native=message
        )
    if isinstance(message, AIMessage):
        calls = [ToolUse(call["name"], call["args"], call["id"] or "") for call in message.tool_calls]
        calls += [
            ToolUse(bad["name"] or "", bad["args"] or "", bad["id"] or "")
            for bad in message.invalid_tool_calls
        ]
        beside = message.additional_kwargs
        return Message(
            "assistant",
            kept,
            tuple(calls),
            message.name,
            reasoned=_models.names_reasoning(beside) or any(map(_is_signed, blocks)),
            extra={name: beside[name] for name in _BESIDE_CONTENT if beside.get(name)},
            native=message,
        )
    role = getattr(message, "role", None) or message.additional_kwargs.get("__openai_role__")
    return Message(
        "system"
        if isinstance(message, SystemMessage) or role in ("system", "developer")
        else "assistant"
        if role == "assistant"
        else "user",
        kept,
        name=message.name,
        extra=None
        if not role and isinstance(message, HumanMessage | SystemMessage)
        else {"role": role or message.type},
        id=message.id,
        native=message,
    )


def _is_signed(block: object) -> bool:
    """Gemini's reasoning rides on other blocks, as a signature."""
    return isinstance(block, dict) and "signature" in (block.get("extras") or ())


def _part(block: str | dict[str, Any]) -> Part | None:
    if isinstance(block, str):
        return block
    match block.get("type"):
        case "text":
            return str(block.get("text", ""))
        case "tool_call" | "tool_use" | "function_call":
            return None  # the message's `tool_calls` has it
        case "image" | "image_url" | "input_image":
            return Attachment("image", image_in(block), block)
        case "reasoning" | "thinking" | "redacted_thinking":
            return Attachment("reasoning", native=block)
        case _:
            return Attachment("other", native=block)


def to_native(message: Message) -> Any:
    if not message.edited:
        return message.native
    blocks = as_blocks(message.parts, "text")
    only_text = all(isinstance(part, str) for part in message.parts)
    return message.native.model_copy(update={"content": message.text if only_text else blocks})
