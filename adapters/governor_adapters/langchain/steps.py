"""Translates a model step of `create_agent` to neutral terms and back."""

import uuid
from typing import Any

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function

from governor_core import adapting as neutral
from governor_core.adapting import Answer, Attachment, Message, Part, ToolOffer, ToolUse

_TRUNCATED = {"length", "max_tokens", "MAX_TOKENS", "incomplete"}
_REFUSED = {"content_filter", "refusal", "SAFETY"}
_ENDPOINTS = ("openai_api_base", "azure_endpoint", "anthropic_api_url", "base_url")


def describe(request: ModelRequest[Any]) -> neutral.ModelRequest:
    model = request.model
    system = [request.system_message] if request.system_message else []
    return neutral.ModelRequest(
        model={
            "class": type(model).__qualname__,
            "endpoint": next((str(url) for name in _ENDPOINTS if (url := getattr(model, name, None))), None),
            **getattr(model, "_identifying_params", {}),
            **request.model_settings,
            "tool_choice": request.tool_choice,
        },
        messages=tuple(_message(message) for message in [*system, *request.messages]),
        tools=tuple(map(_offer, request.tools)),
        output_schema=_output_schema(request.response_format),
        server_history=bool(getattr(model, "use_previous_response_id", False))
        or not {"previous_response_id", "conversation"}.isdisjoint(request.model_settings),
    )


def with_edits(request: ModelRequest[Any], edited: neutral.ModelRequest | None) -> ModelRequest[Any]:
    if edited is None:
        return request
    messages = [_native(message) for message in edited.messages]
    has_system = request.system_message is not None and isinstance(messages[0], SystemMessage)
    return request.override(
        system_message=messages.pop(0) if has_system else None,
        messages=messages,
        tools=[offer.native for offer in edited.tools],
    )


def to_answer(response: ModelResponse[Any]) -> Answer:
    said = next((message for message in response.result if isinstance(message, AIMessage)), None)
    if said is None:
        return Answer(opaque=True, native=response)
    message = _message(said)
    ending = {said.response_metadata.get(name) for name in ("finish_reason", "stop_reason", "status")}
    refused = ending & _REFUSED or said.additional_kwargs.get("refusal")
    return Answer(
        message.text,
        message.calls,
        finish="truncated" if ending & _TRUNCATED else "refused" if refused else "complete",
        opaque=any(isinstance(part, Attachment) for part in message.parts),
        input_tokens=said.usage_metadata["input_tokens"] if said.usage_metadata else 0,
        output_tokens=said.usage_metadata["output_tokens"] if said.usage_metadata else 0,
        native=response,
    )


def to_response(answer: Answer) -> ModelResponse[Any]:
    if isinstance(answer.native, ModelResponse):
        return answer.native
    calls = [
        {"name": call.name, "args": call.arguments, "id": f"call_{uuid.uuid4().hex}"} for call in answer.calls
    ]
    return ModelResponse(
        [AIMessage(answer.text, tool_calls=calls, response_metadata={"toolgovernor": answer.finish})]
    )


def _message(message: BaseMessage) -> Message:
    content = message.content
    parts = [_part(block) for block in ([content] if isinstance(content, str) else content)]
    kept = tuple(part for part in parts if part)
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
        return Message("assistant", kept, tuple(calls), message.name, native=message)
    return Message(
        "system" if isinstance(message, SystemMessage) else "user", kept, name=message.name, native=message
    )


def _part(block: str | dict[str, Any]) -> Part | None:
    if isinstance(block, str):
        return block
    match block.get("type"):
        case "text":
            return str(block.get("text", ""))
        case "tool_call" | "tool_use" | "function_call":
            return None  # the message's `tool_calls` has it
        case "image":
            inline = f"data:{block.get('mime_type')};base64,{block['base64']}" if "base64" in block else None
            return Attachment("image", block.get("url", inline), block)
        case "image_url":
            image = block["image_url"]
            return Attachment("image", image if isinstance(image, str) else image.get("url"), block)
        case "reasoning" | "thinking" | "redacted_thinking":
            return Attachment("reasoning", native=block)
        case _:
            return Attachment("other", native=block)


def _native(message: Message) -> Any:
    if not message.edited:
        return message.native
    blocks = [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else part.native or {"type": "image", "url": part.url}
        for part in message.parts
    ]
    only_text = all(isinstance(part, str) for part in message.parts)
    return message.native.model_copy(update={"content": message.text if only_text else blocks})


def _offer(tool: BaseTool | dict[str, Any]) -> ToolOffer:
    if isinstance(tool, dict):
        return ToolOffer(str(tool.get("name") or tool.get("type")), parameters=tool, local=False, native=tool)
    return ToolOffer(
        tool.name, tool.description, convert_to_openai_function(tool).get("parameters"), native=tool
    )


def _output_schema(strategy: Any) -> dict[str, Any] | None:
    if strategy is None:
        return None
    specs = getattr(strategy, "schema_specs", None) or [getattr(strategy, "schema_spec", None)]
    schemas = [spec.json_schema for spec in specs if spec is not None]
    if not schemas:  # LangChain has not chosen a strategy yet
        return _output_schema(ToolStrategy(strategy.schema))
    return schemas[0] if len(schemas) == 1 else {"anyOf": schemas}
