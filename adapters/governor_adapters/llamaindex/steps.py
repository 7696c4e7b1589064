"""Translates the model requests and responses of a LlamaIndex agent to the core's form and back.

Within a turn an agent keeps notes apart from its memory: chat messages for a `FunctionAgent`,
reasoning steps for a `ReActAgent`.
"""

import dataclasses
import json
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

from llama_index.core.agent.react.types import (
    ActionReasoningStep,
    ResponseReasoningStep,
)
from llama_index.core.agent.workflow import AgentOutput, BaseWorkflowAgent, ReActAgent
from llama_index.core.base.llms.types import TextBlock, ToolCallBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.tools import BaseTool, ToolSelection

from governor_adapters.llamaindex import _compat, caching
from governor_adapters.llamaindex.endings import ReplyLog
from governor_adapters.llamaindex.messages import OWN_THOUGHTS, plain_arguments, to_native, to_neutral
from governor_adapters.llamaindex.wrapper import GovernedTool
from governor_core import Read
from governor_core.adapter import ModelCodec, ModelName, Tool
from governor_core.transcript import (
    Answer,
    CachePlan,
    ModelRequest,
    OutputFormat,
    ToolOffer,
    ToolUse,
    Usage,
    own_kind_of,
)

_ARGUMENTS_AS_DICTS, _NAMES_AS_IDS = "arguments as dicts", "names as ids"
_NO_MORE_TOOLS = "I can answer without any more tools."
_COUNTS = ("prompt_tokens", "completion_tokens", "total_tokens")
_USAGE_HOLDERS = ("response", "message", "metadata")

HANDOFF = Tool("handoff", pinned=True, declaration=Read(ttl=0, resources=[]))


class Prompt(NamedTuple):
    history: list[ChatMessage]
    notes: list[Any]
    tools: Sequence[Any]
    cache: CachePlan | None = None


class Response(NamedTuple):
    """The output of one step.

    Attributes:
        log: What the provider said of the reply's ending. It is None if the governor answered.
        note: What a `ReActAgent` noted of the model's reply.
        chunks: The provider's raw chunks, if the reply was streamed.
    """

    output: AgentOutput
    log: ReplyLog | None = None
    note: object = None
    chunks: Sequence[Any] = ()


@dataclasses.dataclass
class Codec(ModelCodec[Prompt, Response]):
    """Translates one step of an agent, whose `take_step` is governed in the class `governed`."""

    agent: BaseWorkflowAgent
    governed: type
    question: str | None

    def unseen_change(self, request: Prompt) -> tuple[str, str] | None:
        method = _compat.later_override(self.agent, self.governed)
        fix = "Change the request in a subclass's take_step, before it calls super().take_step."
        return (f"{method} runs after the governor", fix) if method else None

    def describe(self, request: Prompt) -> ModelRequest:
        return describe(self.agent, [*request.history, *request.notes], request.tools, question=self.question)

    def apply_edits(self, request: Prompt, edited: ModelRequest) -> Prompt:
        noted = {id(note) for note in request.notes}
        messages = list(map(to_native, edited.messages))
        at = next((at for at, each in enumerate(edited.messages) if id(each.native) in noted), len(messages))
        # The converter for OpenAI's APIs refuses a `CachePoint`.
        if edited.cache and edited.client and edited.client.api == "anthropic":
            caching.mark_messages(edited.cache, messages)
        return Prompt(messages[:at], messages[at:], [each.native for each in edited.tools], edited.cache)

    def with_calls(self, response: Response, calls: Sequence[ToolUse]) -> Response:
        # The agent runs `tool_calls`. Its notes keep the model's own words.
        selections = [
            call.model_copy(update={"tool_name": use.name, "tool_kwargs": use.arguments})
            if call.tool_name != use.name
            else call
            for call, use in zip(response.output.tool_calls, calls, strict=True)
        ]
        return response._replace(output=response.output.model_copy(update={"tool_calls": selections}))

    def to_answer(self, request: Prompt, response: Response) -> Answer:
        output, log, note = response.output, response.log or ReplyLog(), response.note
        message = to_neutral(output.response)
        has_legacy_call = "function_call" in log.ending.reasons and not output.tool_calls
        answer = log.ending.answer(
            message,
            calls=tuple(
                ToolUse(call.tool_name, plain_arguments(call.tool_kwargs), call.tool_id)
                for call in output.tool_calls
            ),
            has_cut_call=bool(log.cut_off_among([call.tool_id for call in output.tool_calls])),
            opaque=bool(output.retry_messages) or has_legacy_call,
            hints=_hints_of(output),
        )
        if isinstance(note, ActionReasoningStep | ResponseReasoningStep):
            text = note.response if isinstance(note, ResponseReasoningStep) else note.thought
            return dataclasses.replace(answer, text=text, verbatim=message.text)
        # Unless the blocks hold just these calls, the integration could not read a replay.
        return answer if tuple(message.calls) == answer.calls else dataclasses.replace(answer, opaque=True)

    def usage_of(self, request: Prompt, response: Response) -> Usage | None:
        return usage_in([*response.chunks, response.output.raw])

    def model_of(self, request: Prompt) -> ModelName:
        return model_of(self.agent)

    def from_answer(self, request: Prompt, answer: Answer) -> Response:
        is_react = isinstance(self.agent, ReActAgent)
        if caching.client_of(self.agent.llm).api == "anthropic":  # its LLM sends arguments as they are
            answer = dataclasses.replace(answer, hints=(*answer.hints, _ARGUMENTS_AS_DICTS))
        return Response(_to_output(_in_react_form(answer) if is_react else answer, self.agent.name))


def describe(
    agent: BaseWorkflowAgent,
    messages: Sequence[Any],
    tools: Sequence[BaseTool],
    output: OutputFormat | None = None,
    question: str | None = None,
) -> ModelRequest:
    """Describes a request. `question` is the user's text, which the agent may have wrapped in its state."""
    formatter = getattr(agent, "formatter", None)
    settings = ModelCodec.settings_of(agent.llm)
    shown, unseen = list(map(to_neutral, messages)), None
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
        client=caching.client_of(agent.llm),
    )


def offer_of(tool: BaseTool) -> ToolOffer:
    name = tool.metadata.get_name()
    return ToolOffer(
        name,
        tool.metadata.description,
        tool.schema if isinstance(tool, GovernedTool) else tool.metadata.get_parameters_dict(),
        governed_as=getattr(tool, "governed_as", HANDOFF if name == HANDOFF.name else None),
        native=tool,
        ends_run=tool.metadata.return_direct,
    )


def with_names_as_ids(prompt: Prompt) -> Prompt:
    """Gives the governor's calls their tools' names as ids, where that is how their results name them."""
    messages = [*prompt.history, *prompt.notes]
    answered = {
        each.additional_kwargs.get("tool_call_id") for each in messages if isinstance(each, ChatMessage)
    }

    def goes_by_name(block: object) -> bool:
        if not isinstance(block, ToolCallBlock) or block.tool_call_id in answered:
            return False
        return block.tool_name in answered and own_kind_of(block.tool_call_id) is not None

    def renamed(message: Any) -> Any:
        blocks: list[Any] = getattr(message, "blocks", [])
        if not any(map(goes_by_name, blocks)):
            return message
        blocks = [
            each.model_copy(update={"tool_call_id": each.tool_name}) if goes_by_name(each) else each
            for each in blocks
        ]
        return message.model_copy(update={"blocks": blocks})

    sent = list(map(renamed, messages))
    if all(map(operator.is_, sent, messages)):
        return prompt
    return Prompt(sent[: len(prompt.history)], sent[len(prompt.history) :], prompt.tools, prompt.cache)


def _hints_of(output: AgentOutput) -> list[str]:
    """Notes the format of the calls, as a model's integration reads back only the one that it writes."""
    blocks = [block for block in output.response.blocks if isinstance(block, ToolCallBlock)]
    holds = {
        _ARGUMENTS_AS_DICTS: any(isinstance(block.tool_kwargs, dict) for block in blocks),
        _NAMES_AS_IDS: any(call.tool_id == call.tool_name for call in output.tool_calls),
    }
    return [hint for hint in holds if holds[hint]]


def model_of(agent: BaseWorkflowAgent) -> ModelName:
    return ModelName.found_in(vars(agent.llm).get)


def usage_in(raws: Sequence[Any]) -> Usage | None:
    """Reads the usage of a provider's response, or of the chunks of its stream."""
    usage: dict[str, Any] = {}
    model = None
    # Anthropic reports the input in its first chunk and the output in its last, so the counts are merged.
    for raw in map(_fields_of, raws):
        for part in (raw, *(_fields_of(raw[name]) for name in _USAGE_HOLDERS if raw.get(name))):
            if reported := part.get("usage") or part.get("usage_metadata"):
                usage |= {name: count for name, count in _fields_of(reported).items() if count}
                model = part.get("model") or part.get("model_version") or model
    return Usage.parsed(usage, model)


def _fields_of(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    return {**getattr(value, "__dict__", {}), **(getattr(value, "model_extra", None) or {})}


def _to_output(answer: Answer, agent_name: str) -> AgentOutput:
    """Builds the output of a step that the governor answered."""
    calls = [
        ToolSelection(
            tool_id=call.name if _NAMES_AS_IDS in answer.hints else call.id,
            tool_name=call.name,
            tool_kwargs=call.arguments,  # type: ignore[arg-type]
        )
        for call in answer.calls
    ]
    blocks: list[Any] = [TextBlock(text=answer.text)] if answer.text else []
    blocks += [
        ToolCallBlock(
            tool_call_id=use.id,  # also where results go by name, as it marks the step as the governor's
            tool_name=call.tool_name,
            tool_kwargs=dict(call.tool_kwargs)
            if _ARGUMENTS_AS_DICTS in answer.hints
            else json.dumps(call.tool_kwargs),
        )
        for call, use in zip(calls, answer.calls, strict=True)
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


def _in_react_form(answer: Answer) -> Answer:
    """Adds the text that a model would have written, since the agent parses the answer from that."""
    if answer.verbatim is not None:
        return answer
    if not answer.calls:
        return dataclasses.replace(answer, verbatim=f"Thought: {_NO_MORE_TOOLS}\nAnswer: {answer.text}")
    use = answer.calls[0]
    action = f"Action: {use.name}\nAction Input: {json.dumps(use.arguments)}"
    thought = answer.text or OWN_THOUGHTS.get(answer.own_kind, "I need a tool.")
    return dataclasses.replace(answer, verbatim=f"Thought: {thought}\n{action}")
