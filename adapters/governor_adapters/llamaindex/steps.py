"""Translates a model step of a LlamaIndex agent to neutral terms and back.

Within a turn an agent keeps notes apart from its memory: chat messages for a `FunctionAgent`,
reasoning steps for a `ReActAgent`.
"""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any

from llama_index.core.agent.react.types import (
    ActionReasoningStep,
    BaseReasoningStep,
    ObservationReasoningStep,
    ResponseReasoningStep,
)
from llama_index.core.agent.workflow import AgentOutput, BaseWorkflowAgent
from llama_index.core.base.llms.types import CachePoint, TextBlock, ToolCallBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.tools import BaseTool, ToolSelection

from governor_adapters import _models
from governor_adapters.llamaindex.endings import ReplyLog
from governor_adapters.llamaindex.results import plain_json, to_block, to_part
from governor_adapters.llamaindex.wrapper import GovernedTool
from governor_core import Read
from governor_core._adapting import (
    Answer,
    Message,
    ModelRequest,
    OutputFormat,
    Tool,
    ToolOffer,
    ToolUse,
    new_call_id,
)

_ROLES: dict[str, Any] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "tool": "tool",
    "function": "tool",
}

_ARGUMENTS_AS_DICTS, _NAMES_AS_IDS = "arguments as dicts", "names as ids"
_NO_MORE_TOOLS = "I can answer without any more tools."
_COUNTS = ("prompt_tokens", "completion_tokens", "total_tokens")
_BESIDE_BLOCKS = ("annotations", "citations", "built_in_tool_calls", "reference_audio_id")

HANDOFF = Tool("handoff", pinned=True, declaration=Read(ttl=0, resources=[]))


def describe(
    agent: BaseWorkflowAgent,
    messages: Sequence[Any],
    tools: Sequence[BaseTool],
    output: OutputFormat | None = None,
    question: str | None = None,
    unseen: str | None = None,
) -> ModelRequest:
    """`question` is what the user wrote, which the agent may have wrapped in its state."""
    formatter = getattr(agent, "formatter", None)
    settings = _models.settings_of(agent.llm)
    shown = list(map(to_neutral, messages))
    at = max((index for index, each in enumerate(shown) if each.role == "user"), default=None)
    if question and at is not None and shown[at].text != question and not shown[at].has_attachment:
        before, found, after = shown[at].text.rpartition(question)
        if found:
            shown[at] = dataclasses.replace(shown[at], content=question, extra={"around": [before, after]})
        elif at and shown[at - 1].role == "assistant" and any(question in each.text for each in shown[:at]):
            unseen = "the agent is asking again after an answer that it could not read"
    return ModelRequest(
        model={
            **settings,
            "instructions": (formatter and formatter.context) or settings.get("instructions"),
            "tool_choice": getattr(agent, "initial_tool_choice", None),
            "parallel_tool_calls": getattr(agent, "allow_parallel_tool_calls", None),
            "ReAct prompt": formatter
            and [type(formatter).__qualname__, formatter.model_dump(mode="json", exclude={"context"})],
        },
        messages=tuple(shown),
        tools=tuple(map(offer_of, tools)),
        output=output,
        unseen=unseen,
        parallel_calls=formatter is None,
        # Its converter for Chat Completions drops them.
        shows_tool_images=all(
            kind.__module__ != "llama_index.llms.openai.base" for kind in type(agent.llm).__mro__
        ),
        has_other_tools=agent.tool_retriever is not None and output is None,
    )


def offer_of(tool: BaseTool) -> ToolOffer:
    name = tool.metadata.get_name()
    return ToolOffer(
        name,
        tool.metadata.description,
        tool.schema if isinstance(tool, GovernedTool) else tool.metadata.get_parameters_dict(),
        governed_as=getattr(tool, "governed_as", HANDOFF if name == HANDOFF.name else None),
        native=tool,
    )


def native(message: Message) -> Any:
    original = message.native
    if not message.edited:
        return original
    if isinstance(original, ObservationReasoningStep):
        return original.model_copy(update={"observation": message.text})
    if isinstance(original, BaseReasoningStep):
        return original.model_copy(update={"thought": message.text})
    blocks = list(map(to_block, message.parts))
    calls = [block for block in original.blocks if isinstance(block, ToolCallBlock)]
    return original.model_copy(update={"blocks": [*blocks, *calls]})


def to_answer(output: AgentOutput, streamed: Sequence[Any], log: ReplyLog, note: object) -> Answer:
    """`streamed` is the raw pieces of the reply, and `note` what the agent noted of it."""
    message = to_neutral(output.response)
    raws = [each for each in (*streamed, output.raw) if isinstance(each, dict)]
    usage = next((found for raw in reversed(raws) if (found := _usage_in(raw))), {})
    finish = log.ending.finish
    is_cut = log.cut_off_among([call.tool_id for call in output.tool_calls])
    has_legacy_call = "function_call" in log.reasons and not output.tool_calls
    answer = Answer(
        message.text,
        tuple(ToolUse(call.tool_name, _plain(call.tool_kwargs), call.tool_id) for call in output.tool_calls),
        finish="truncated" if is_cut and finish == "complete" else finish,
        reasoned=message.has_reasoning,
        opaque=bool(output.retry_messages)
        or message.has_attachment
        or bool(message.extra)
        or has_legacy_call,
        input_tokens=usage.get("prompt_tokens") or usage.get("input_tokens") or 0,
        output_tokens=usage.get("completion_tokens") or usage.get("output_tokens") or 0,
        hints=_hints_of(output),
        native=output,
    )
    if isinstance(note, ActionReasoningStep | ResponseReasoningStep):
        text = note.response if isinstance(note, ResponseReasoningStep) else note.thought
        return dataclasses.replace(answer, text=text, verbatim=message.text)
    # Unless its blocks hold just these calls, the model's integration could not read them from ours.
    return answer if tuple(message.calls) == answer.calls else dataclasses.replace(answer, opaque=True)


def _hints_of(output: AgentOutput) -> list[str]:
    """A model's integration reads calls back only in the form in which it writes them."""
    blocks = [block for block in output.response.blocks if isinstance(block, ToolCallBlock)]
    holds = {
        _ARGUMENTS_AS_DICTS: any(isinstance(block.tool_kwargs, dict) for block in blocks),
        _NAMES_AS_IDS: any(call.tool_id == call.tool_name for call in output.tool_calls),
    }
    return [hint for hint in holds if holds[hint]]


def _usage_in(raw: dict[str, Any]) -> dict[str, Any]:
    inner = raw.get("response")
    usage = raw.get("usage") or (inner.get("usage") if isinstance(inner, dict) else None)
    return usage if isinstance(usage, dict) else dict(getattr(usage, "__dict__", {}))


def to_output(answer: Answer, agent_name: str) -> AgentOutput:
    """The output of a step that the governor answered."""
    calls = [
        ToolSelection(
            tool_id=call.name if _NAMES_AS_IDS in answer.hints else call.id or new_call_id(),
            tool_name=call.name,
            tool_kwargs=call.arguments,  # type: ignore[arg-type]
        )
        for call in answer.calls
    ]
    blocks: list[Any] = [TextBlock(text=answer.text)] if answer.text else []
    blocks += [
        ToolCallBlock(
            tool_call_id=call.tool_id,
            tool_name=call.tool_name,
            tool_kwargs=dict(call.tool_kwargs)
            if _ARGUMENTS_AS_DICTS in answer.hints
            else json.dumps(call.tool_kwargs),
        )
        for call in calls
    ]
    if answer.verbatim is not None:
        blocks = [TextBlock(text=answer.verbatim)]
    response = ChatMessage(role="assistant", blocks=blocks)
    return AgentOutput(
        response=response,
        tool_calls=calls,
        raw={"toolgovernor": answer.mark, "usage": dict.fromkeys(_COUNTS, 0)},
        current_agent_name=agent_name,
    )


def in_react_form(answer: Answer) -> Answer:
    """With the text that a model would have written for it, from which the agent takes the answer."""
    if answer.verbatim is not None:
        return answer
    if not answer.calls:
        return dataclasses.replace(answer, verbatim=f"Thought: {_NO_MORE_TOOLS}\nAnswer: {answer.text}")
    use = answer.calls[0]
    action = f"Action: {use.name}\nAction Input: {json.dumps(use.arguments)}"
    return dataclasses.replace(answer, verbatim=f"Thought: {answer.text or 'I need a tool.'}\n{action}")


def to_neutral(message: ChatMessage | BaseReasoningStep) -> Message:
    if isinstance(message, ObservationReasoningStep):
        return Message("tool", (message.observation,), native=message)
    if isinstance(message, ActionReasoningStep):
        return Message(
            "assistant",
            (message.thought,),
            (ToolUse(message.action, _plain(message.action_input)),),
            native=message,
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
        reasoned=_models.names_reasoning(beside),
        extra={name: beside[name] for name in _BESIDE_BLOCKS if beside.get(name)},
        native=message,
    )


def _plain(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: plain_json(value) for name, value in arguments.items()}


def _use(block: ToolCallBlock) -> ToolUse:
    return ToolUse.parsed(block.tool_name, block.tool_kwargs, block.tool_call_id or "")
