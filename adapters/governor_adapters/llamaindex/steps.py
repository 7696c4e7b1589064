"""Translates a model step of a LlamaIndex agent to neutral terms and back.

Within a turn an agent keeps notes apart from its memory: chat messages for a `FunctionAgent`,
reasoning steps for a `ReActAgent`.
"""

import json
import uuid
from collections.abc import Sequence
from typing import Any

from llama_index.core.agent.react.types import (
    ActionReasoningStep,
    BaseReasoningStep,
    ObservationReasoningStep,
    ResponseReasoningStep,
)
from llama_index.core.agent.workflow import AgentOutput, BaseWorkflowAgent
from llama_index.core.base.llms.types import ImageBlock, TextBlock, ThinkingBlock, ToolCallBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.tools import BaseTool, ToolSelection

from governor_core.adapting import Answer, Attachment, Message, ModelRequest, Part, ToolOffer, ToolUse

_ROLES: dict[str, Any] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "tool": "tool",
    "function": "tool",
}
_SECRET_OR_INCIDENTAL = {
    "api_key",
    "default_headers",
    "callback_manager",
    "timeout",
    "max_retries",
    "reuse_client",
}


def describe(agent: BaseWorkflowAgent, messages: Sequence[Any], tools: Sequence[BaseTool]) -> ModelRequest:
    llm = agent.llm
    formatter = getattr(agent, "formatter", None)
    settings = {
        name: value
        for name in type(llm).model_fields
        if name not in _SECRET_OR_INCIDENTAL and not callable(value := getattr(llm, name))
    }
    return ModelRequest(
        model={
            "class": type(llm).__qualname__,
            **settings,
            "tool_choice": getattr(agent, "initial_tool_choice", None),
            "parallel_tool_calls": getattr(agent, "allow_parallel_tool_calls", None),
            "react_prompt": formatter and [formatter.system_header, formatter.context],
        },
        messages=tuple(map(_message, messages)),
        tools=tuple(
            ToolOffer(
                tool.metadata.get_name(),
                tool.metadata.description,
                tool.metadata.get_parameters_dict(),
                native=tool,
            )
            for tool in tools
        ),
        server_history=bool(getattr(llm, "track_previous_responses", False)),
    )


def native(message: Message) -> Any:
    original = message.native
    if not message.edited:
        return original
    if isinstance(original, ObservationReasoningStep):
        return original.model_copy(update={"observation": message.text})
    if isinstance(original, BaseReasoningStep):
        return original.model_copy(update={"thought": message.text})
    blocks = [
        TextBlock(text=part) if isinstance(part, str) else part.native or ImageBlock(url=part.url)
        for part in message.parts
    ]
    calls = [block for block in original.blocks if isinstance(block, ToolCallBlock)]
    return original.model_copy(update={"blocks": [*blocks, *calls]})


def to_answer(output: AgentOutput) -> Answer:
    message = _message(output.response)
    raw = output.raw if isinstance(output.raw, dict) else {}
    usage = raw.get("usage") if isinstance(raw.get("usage"), dict) else {}
    ending = next(
        (choice.get("finish_reason") for choice in raw.get("choices") or () if isinstance(choice, dict)), None
    )
    return Answer(
        message.text,
        tuple(ToolUse(call.tool_name, call.tool_kwargs, call.tool_id) for call in output.tool_calls),
        finish="truncated" if ending == "length" else "refused" if ending == "content_filter" else "complete",
        opaque=bool(output.retry_messages) or any(isinstance(part, Attachment) for part in message.parts),
        input_tokens=(usage or {}).get("prompt_tokens") or 0,
        output_tokens=(usage or {}).get("completion_tokens") or 0,
        native=output,
    )


def to_output(answer: Answer, agent_name: str) -> AgentOutput:
    """The output of a step that the governor answered."""
    calls = [
        ToolSelection(tool_id=f"call_{uuid.uuid4().hex}", tool_name=call.name, tool_kwargs=call.arguments)  # type: ignore[arg-type]
        for call in answer.calls
    ]
    blocks: list[Any] = [TextBlock(text=answer.text)] if answer.text else []
    blocks += [
        ToolCallBlock(
            tool_call_id=call.tool_id, tool_name=call.tool_name, tool_kwargs=json.dumps(call.tool_kwargs)
        )
        for call in calls
    ]
    response = ChatMessage(role="assistant", blocks=blocks)
    return AgentOutput(
        response=response,
        tool_calls=calls,
        raw={"toolgovernor": answer.finish},
        current_agent_name=agent_name,
    )


def as_reasoning(output: AgentOutput) -> BaseReasoningStep:
    text = output.response.content or ""
    if not output.tool_calls:
        return ResponseReasoningStep(thought="I can answer without any more tools.", response=text)
    call = output.tool_calls[0]
    return ActionReasoningStep(thought=text, action=call.tool_name, action_input=call.tool_kwargs)


def _message(message: ChatMessage | BaseReasoningStep) -> Message:
    if isinstance(message, ObservationReasoningStep):
        return Message("tool", (message.observation,), native=message)
    if isinstance(message, ActionReasoningStep):
        return Message(
            "assistant", (message.thought,), (ToolUse(message.action, message.action_input),), native=message
        )
    if isinstance(message, BaseReasoningStep):
        return Message("assistant", (message.get_content(),), native=message)
    return Message(
        _ROLES.get(message.role.value, "assistant"),
        tuple(_part(block) for block in message.blocks if not isinstance(block, ToolCallBlock)),
        tuple(_use(block) for block in message.blocks if isinstance(block, ToolCallBlock)),
        call_id=message.additional_kwargs.get("tool_call_id"),
        native=message,
    )


def _part(block: Any) -> Part:
    if isinstance(block, TextBlock):
        return block.text
    if isinstance(block, ImageBlock):
        inline = (
            f"data:{block.image_mimetype};base64,{block.image.decode()}"
            if isinstance(block.image, bytes)
            else None
        )
        return Attachment("image", str(block.url) if block.url else inline, block)
    return Attachment("reasoning" if isinstance(block, ThinkingBlock) else "other", native=block)


def _use(block: ToolCallBlock) -> ToolUse:
    return ToolUse.parsed(block.tool_name, block.tool_kwargs, block.tool_call_id or "")
