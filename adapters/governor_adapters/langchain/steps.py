"""Translates the model requests and responses of `create_agent` to the core's form and back."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.runnables import RunnableBinding

from governor_adapters.langchain import caching, endings, output
from governor_adapters.langchain.describe import offer_of
from governor_adapters.langchain.model_path import ModelPath
from governor_adapters.langchain.wrapper import Wrappers
from governor_core import transcript
from governor_core.adapter import ModelCodec, ModelName
from governor_core.transcript import Answer, Message, ToolUse, Usage

# Where providers put what is neither text nor a call.
_BESIDE_CONTENT = ("audio", "images", "function_call", "tool_outputs", "citations", "annotations")
_PHASE = "phase "
_ABOUT_CONTENT = ("logprobs", "grounding_metadata", "citations", "search_results")


class Codec(ModelCodec[ModelRequest[Any], ModelResponse[Any]]):
    """Translates one model step. `path` is None where the governor calls the model itself."""

    def __init__(self, wrappers: Wrappers, path: ModelPath | None) -> None:
        self._wrappers, self._path = wrappers, path
        self._agent = path.agent if path else None

    def unseen_change(self, request: ModelRequest[Any]) -> tuple[str, str] | None:
        return self._path.problem if self._path else None

    def describe(self, request: ModelRequest[Any]) -> transcript.ModelRequest:
        system = [request.system_message] if request.system_message else []
        settings = _settings_of(request.model)
        unseen = None if settings else "its model is chosen only as the step runs"
        redactions = self._path and self._path.redactions
        if redactions and request.response_format is not None:
            unseen = "redaction is listed after the governor, and would change structured output on a replay"
        return transcript.ModelRequest(
            model={
                **settings,
                **request.model_settings,
                "tool_choice": request.tool_choice or request.model_settings.get("tool_choice"),
                "agent": self._agent,
                "redaction": redactions or None,
            },
            messages=_with_plain_turn(list(map(to_neutral, [*system, *request.messages]))),
            tools=tuple(offer_of(tool, self._wrappers.describe) for tool in request.tools),
            output=output.format_of(request.response_format),
            unseen=unseen,
            client=caching.client_of(request.model),
        )

    def apply_edits(self, request: ModelRequest[Any], edited: transcript.ModelRequest) -> ModelRequest[Any]:
        messages = list(map(to_native, edited.messages))
        tools = [offer.native for offer in edited.tools]
        settings = caching.write_plan(edited.cache, messages, tools) if edited.cache else {}
        has_system = request.system_message is not None and isinstance(messages[0], SystemMessage)
        return request.override(
            system_message=messages.pop(0) if has_system else None,
            messages=messages,
            tools=tools,
            model_settings={**request.model_settings, **settings},
        )

    def with_calls(self, response: ModelResponse[Any], calls: Sequence[ToolUse]) -> ModelResponse[Any]:
        result = [
            _with_calls(each, calls) if isinstance(each, AIMessage) else each for each in response.result
        ]
        return dataclasses.replace(response, result=result)

    def to_answer(self, request: ModelRequest[Any], response: ModelResponse[Any]) -> Answer:
        reply = next((message for message in response.result if isinstance(message, AIMessage)), None)
        if reply is None:
            return Answer(opaque=True)
        answer = endings.ending_of(reply).answer(
            _without_copied_call(to_neutral(reply)),
            hints=[f"{_PHASE}{phase}" for phase in map(_phase_of, _blocks(reply)) if phase][-1:],
            has_cut_call=bool(endings.cut_off_ids(reply)),
            opaque=any(map(reply.response_metadata.get, _ABOUT_CONTENT))
            or any(map(_is_annotated, _blocks(reply))),
        )
        if response.structured_response is not None and len(answer.calls) == 1:
            return dataclasses.replace(answer, calls=(), output_call=answer.calls[0])
        lacks_output = request.response_format is not None and response.structured_response is None
        return dataclasses.replace(answer, finish="refused") if lacks_output and not answer.calls else answer

    def usage_of(self, request: ModelRequest[Any], response: ModelResponse[Any]) -> Usage | None:
        reply = next((message for message in response.result if isinstance(message, AIMessage)), None)
        if reply is None:
            return None
        about = reply.response_metadata
        return Usage.parsed(reply.usage_metadata, about.get("model_name") or about.get("model"))

    def is_from_cache(self, response: ModelResponse[Any]) -> bool:
        # LangChain's LLM cache keeps a reply's tokens, and adds this field at a hit.
        usages = (getattr(message, "usage_metadata", None) or {} for message in response.result)
        return any(usage.get("total_cost") == 0 for usage in usages)

    def model_of(self, request: ModelRequest[Any]) -> ModelName:
        model: Any = request.model
        settings = request.model_settings
        while isinstance(model, RunnableBinding):
            model, settings = model.bound, {**model.kwargs, **settings}
        return ModelName.found_in({**vars(model), **settings}.get)

    def from_answer(self, request: ModelRequest[Any], answer: Answer) -> ModelResponse[Any]:
        reply = to_ai_message(answer, self._agent)
        return ModelResponse([reply, *output.tool_messages(answer, request.response_format)], answer.parsed)


def _settings_of(model: Any) -> dict[str, Any]:
    if isinstance(model, RunnableBinding):
        inner = _settings_of(model.bound)
        return inner and {**inner, **model.kwargs}
    if not isinstance(model, BaseChatModel):
        return {}
    # `_type` is left out because stored keys do not have it. The model's class is in the settings.
    identifying = {name: value for name, value in model.asdict().items() if name != "_type"}
    return {**ModelCodec.settings_of(model), **identifying}


def to_ai_message(answer: Answer, agent: str | None) -> AIMessage:
    uses = [answer.output_call] if answer.output_call else answer.calls
    phases = [hint.removeprefix(_PHASE) for hint in answer.hints if hint.startswith(_PHASE)]
    return AIMessage(
        [{"type": "text", "text": answer.text, "phase": phases[0]}]
        if phases and answer.text
        else answer.text,
        name=agent,
        tool_calls=[{"name": use.name, "args": use.arguments, "id": use.id} for use in uses],
        response_metadata={"toolgovernor": answer.mark, "finish_reason": "tool_calls" if uses else "stop"},
        usage_metadata={"input_tokens": 0, "output_tokens": 0, "total_tokens": 0},
    )


def _blocks(message: BaseMessage) -> list[Any]:
    return message.content if isinstance(message.content, list) else []


def _phase_of(block: object) -> str | None:
    """The Responses API says whether a text is commentary or the final answer, and wants that sent back."""
    return block.get("phase") or (block.get("extras") or {}).get("phase") if isinstance(block, dict) else None


def _is_annotated(block: object) -> bool:
    return isinstance(block, dict) and bool(block.get("annotations") or block.get("citations"))


def to_neutral(message: BaseMessage) -> Message:
    neutral, breakpoints = _to_neutral(message), ModelCodec.breakpoints_in(message.content)
    return dataclasses.replace(neutral, breakpoints=breakpoints) if breakpoints else neutral


def _to_neutral(message: BaseMessage) -> Message:
    parts = ModelCodec.read_content(message.content)
    if isinstance(message, ToolMessage):
        failed = message.status == "error"
        return Message(
            "tool", parts, name=message.name, failed=failed, call_id=message.tool_call_id, native=message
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
            parts,
            tuple(calls),
            message.name,
            reasoned=bool(ModelCodec.reasoning_in(beside)) or any(map(_is_signed, _blocks(message))),
            extra={name: beside[name] for name in _BESIDE_CONTENT if beside.get(name)},
            native=message,
        )
    role = getattr(message, "role", None) or message.additional_kwargs.get("__openai_role__")
    is_system = isinstance(message, SystemMessage) or role in ("system", "developer")
    is_usual = not role and isinstance(message, HumanMessage | SystemMessage)
    return Message(
        "system" if is_system else "assistant" if role == "assistant" else "user",
        parts,
        name=message.name,
        extra=None if is_usual else {"role": role or message.type},
        id=message.id,
        native=message,
    )


def _without_copied_call(message: Message) -> Message:
    """Gemini's integration repeats a call as `function_call`, which a replayed step does not have."""
    if not message.calls or "function_call" not in (extra := message.extra or {}):
        return message
    return dataclasses.replace(
        message, extra={name: extra[name] for name in extra if name != "function_call"}
    )


def _with_plain_turn(messages: list[Message]) -> tuple[Message, ...]:
    """Leaves copied calls out of the present turn. Earlier turns keep them, as stored keys have them."""
    at = max((index for index, each in enumerate(messages) if each.role == "user"), default=0)
    return (*messages[:at], *map(_without_copied_call, messages[at:]))


def _is_signed(block: object) -> bool:
    """Gemini puts its reasoning in other blocks, as a signature."""
    return isinstance(block, dict) and "signature" in (block.get("extras") or ())


def to_native(message: Message) -> Any:
    native = _with_calls(message.native, message.calls) if message.rerouted else message.native
    if not message.edited:
        return native
    if native is None:
        return HumanMessage(ModelCodec.write_content(message))
    return native.model_copy(update={"content": ModelCodec.write_content(message, native.content)})


def _with_calls(message: AIMessage, uses: Sequence[ToolUse]) -> AIMessage:
    """Returns a copy with other names and arguments for its calls, in its content blocks too."""
    pairs = list(zip(message.tool_calls, uses, strict=False))  # the invalid calls come last in `uses`
    changed = {call["id"]: use for call, use in pairs if call["name"] != use.name}

    def rewrite(block: Any) -> Any:
        use = changed.get(block.get("call_id") or block.get("id")) if isinstance(block, dict) else None
        if use is None or "name" not in block:
            return block
        text = json.dumps(use.arguments, ensure_ascii=False)
        forms = {"input": use.arguments, "args": use.arguments, "arguments": text, "partial_json": text}
        return {**block, "name": use.name, **{name: forms[name] for name in forms if name in block}}

    calls = [{**call, "name": use.name, "args": use.arguments} for call, use in pairs]
    content = list(map(rewrite, message.content)) if isinstance(message.content, list) else message.content
    return message.model_copy(update={"tool_calls": calls, "content": content})
