"""Translates chat messages and a `ReActAgent`'s reasoning steps to the core's form and back."""

import json
from collections.abc import Sequence
from typing import Any

from llama_index.core.agent.react.types import (
    ActionReasoningStep,
    BaseReasoningStep,
    ObservationReasoningStep,
)
from llama_index.core.base.llms.types import CachePoint, ToolCallBlock
from llama_index.core.llms import ChatMessage

from governor_adapters.llamaindex import caching
from governor_adapters.llamaindex.results import plain_json, to_block, to_part
from governor_core.adapter import ModelCodec
from governor_core.transcript import (
    Message,
    OwnKind,
    ToolUse,
)

_ROLES: dict[str, Any] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "tool": "tool",
    "function": "tool",
}
# ReAct has no call ids, so the thought marks the step. A replayed step keeps the model's own words.
OWN_THOUGHTS: dict[OwnKind | None, str] = {
    "confirmed": "The user has confirmed this call.",
    "read_ahead": "This lookup usually comes next.",
}
_BESIDE_BLOCKS = ("annotations", "citations", "built_in_tool_calls", "reference_audio_id")


def to_native(message: Message) -> Any:
    original = _with_calls(message.native, message.calls) if message.rerouted else message.native
    if not message.edited:
        return original
    if isinstance(original, ObservationReasoningStep):
        return original.model_copy(update={"observation": message.text})
    if isinstance(original, BaseReasoningStep):
        return original.model_copy(update={"thought": message.text})
    parts = list(message.parts)
    if around := (message.extra or {}).get("around"):  # the agent's state, which `describe` took off
        parts[0] = f"{around[0]}{parts[0]}{around[1]}"
    blocks = list(map(to_block, parts))
    if original is None:
        return ChatMessage(role=message.role, blocks=blocks)
    calls = [block for block in original.blocks if isinstance(block, ToolCallBlock)]
    blocks += calls
    # A cache point keeps its distance from the start, and stays last if it was.
    points = [(at, block) for at, block in enumerate(original.blocks) if isinstance(block, CachePoint)]
    for at, point in points if blocks else ():
        blocks.insert(len(blocks) if at == len(original.blocks) - 1 else at, point)
    return original.model_copy(update={"blocks": blocks})


def _with_calls(message: Any, uses: Sequence[ToolUse]) -> Any:
    """Returns a note or a message with other names and arguments for its calls."""
    if isinstance(message, ActionReasoningStep):
        is_same = message.action == uses[0].name
        return (
            message
            if is_same
            else message.model_copy(update={"action": uses[0].name, "action_input": uses[0].arguments})
        )
    blocks, remaining = list(message.blocks), iter(uses)
    for at, block in enumerate(blocks):
        if isinstance(block, ToolCallBlock) and (use := next(remaining)).name != block.tool_name:
            arguments = use.arguments if isinstance(block.tool_kwargs, dict) else json.dumps(use.arguments)
            blocks[at] = block.model_copy(update={"tool_name": use.name, "tool_kwargs": arguments})
    return message.model_copy(update={"blocks": blocks})


def to_neutral(message: ChatMessage | BaseReasoningStep) -> Message:
    if isinstance(message, ObservationReasoningStep):
        return Message("tool", (message.observation,), native=message)
    if isinstance(message, ActionReasoningStep):
        return Message(
            "assistant",
            (message.thought,),
            (ToolUse(message.action, plain_arguments(message.action_input)),),
            native=message,
            taken_as=next((kind for kind, text in OWN_THOUGHTS.items() if text == message.thought), None),
        )
    if isinstance(message, BaseReasoningStep):
        return Message("assistant", (message.get_content(),), native=message)
    beside = message.additional_kwargs
    return Message(
        _ROLES.get(message.role.value, "assistant"),
        tuple(
            to_part(block) for block in message.blocks if not isinstance(block, ToolCallBlock | CachePoint)
        ),
        tuple(_use(block) for block in message.blocks if isinstance(block, ToolCallBlock)),
        name=beside.get("name"),
        call_id=beside.get("tool_call_id"),
        reasoned=bool(ModelCodec.reasoning_in(beside)),
        extra={name: beside[name] for name in _BESIDE_BLOCKS if beside.get(name)},
        native=message,
        breakpoints=caching.breakpoints_of(message),
    )


def plain_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: plain_json(value) for name, value in arguments.items()}


def _use(block: ToolCallBlock) -> ToolUse:
    return ToolUse.parsed(block.tool_name, block.tool_kwargs, block.tool_call_id or "")
