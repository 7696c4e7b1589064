"""Translates the requests and responses of the SDK's `Model` interface, which are in the Responses format."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from agents import (
    FunctionTool,
    Handoff,
    Model,
    ModelResponse,
    OpenAIChatCompletionsModel,
    OpenAIResponsesModel,
)
from agents import Usage as SdkUsage
from agents.models.fake_id import FAKE_RESPONSES_ID
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

from governor_adapters._openai_format import transcript
from governor_adapters._openai_format.endings import asked_among
from governor_adapters._openai_format.wire import Item, as_item
from governor_adapters.openai_agents import _compat
from governor_adapters.openai_agents.runs import Step
from governor_adapters.openai_agents.tools import description_of
from governor_core.adapter import Ending, ModelCodec, ModelName, identity_of
from governor_core.transcript import (
    Answer,
    Client,
    Message,
    ModelRequest,
    OutputFormat,
    ToolOffer,
    ToolUse,
    Usage,
)

# The arguments of `Model.get_response`, by name.
Request = dict[str, Any]

_INCIDENTAL = ("retry", "timeout", "include_usage", "preserve_raw_usage", "metadata", "extra_args")
_TOOL_OPTIONS = ("strict_json_schema", "defer_loading", "allowed_callers", "output_json_schema")
_CREDENTIALS = ("authorization", "api-key")
_PHASE = "phase "


class Reply(NamedTuple):
    """A response with how it ended. `answer` is set if the governor gave it."""

    response: ModelResponse
    ending: Ending
    answer: Answer | None = None

    def cut_off(self) -> list[str]:
        """The ids of the calls that the provider cut off."""
        return [
            each.use.id
            for each in asked_among(map(as_item, self.response.output), self.ending)
            if each.cut_off
        ]


def to_message(item: Item) -> Message:
    """`provider_data` names the response that an item came from, and only its signatures are sent."""
    message = transcript.to_message({name: item[name] for name in item if name != "provider_data"})
    is_signed = bool(ModelCodec.reasoning_in(item.get("provider_data") or {}))
    return dataclasses.replace(message, native=item, reasoned=message.reasoned or is_signed)


def to_item(message: Message) -> Item:
    return transcript.to_item("responses", message)


class Codec(ModelCodec[Request, Reply]):
    def __init__(self, model: Model, step: Step) -> None:
        self._model, self._step, self._client = model, step, _compat.client_of(model)
        self._name = name if isinstance(name := getattr(model, "model", None), str) else ""
        self._endpoint = str(getattr(self._client or model, "base_url", None) or "")

    def describe(self, request: Request) -> ModelRequest:
        model, settings, schema = self._model, request["model_settings"], request["output_schema"]
        headers = getattr(self._client, "default_headers", None) or {}
        described = {
            **{
                name: value
                for name, value in vars(settings).items()
                if name[0] != "_" and name not in _INCIDENTAL
            },
            **{
                name: each
                for name, each in (settings.extra_args or {}).items()
                if not _compat.is_generated_key(each)
            },
            **{name: request[name] for name in ("prompt", "previous_response_id")},
            "reasoning": settings.reasoning and settings.reasoning.to_dict(exclude_none=True),
            "model": self._name,
            "endpoint": self._endpoint,
            # What an application's own class adds to a request is unknown, so its objects share nothing.
            "class": type(model).__name__
            if type(model).__module__.startswith("agents.models")
            else identity_of(model),
            "headers": {
                name: value
                for name, value in headers.items()
                if isinstance(value, str)
                and not name.lower().startswith((*_CREDENTIALS, "x-stainless", "user-agent"))
            },
            "query": dict(getattr(self._client, "default_query", None) or {}),
            "tools' options": [
                [getattr(tool, name, None) for name in _TOOL_OPTIONS] for tool in request["tools"]
            ],
        }
        system = [{"role": "system", "content": text}] if (text := request["system_instructions"]) else []
        api: Any = "responses" if isinstance(model, OpenAIResponsesModel) else None
        api = "chat" if isinstance(model, OpenAIChatCompletionsModel) else api
        is_text = schema is None or schema.is_plain_text()
        behaviour = self._step.agent.tool_use_behavior
        return ModelRequest(
            described,
            tuple(map(to_message, [*system, *request["input"]])),
            tuple(_offer(each, behaviour) for each in (*request["tools"], *request["handoffs"])),
            None
            if is_text
            else OutputFormat(schema.json_schema(), lambda answer: schema.validate_json(answer.text)),
            unseen="the provider holds part of the conversation" if self._step.runner.is_remote else None,
            parallel_calls=settings.parallel_tool_calls is not False,
            shows_tool_images=api != "chat",
            client=Client(api, self._endpoint),
        )

    def apply_edits(self, request: Request, edited: ModelRequest) -> Request:
        items, plan, settings = list(map(to_item, edited.messages)), edited.cache, request["model_settings"]
        if plan is not None and plan.provider == "anthropic":
            self._step.binding.warn(
                "PromptCache cannot work here, as the Agents SDK does not send Anthropic's cache_control. "
                "Set up caching in the gateway."
            )
        elif plan is not None:
            # Instructions with a breakpoint become an item, which a provider with the history would keep.
            for point in () if self._step.runner.is_remote else plan.breakpoints:
                items[point.after] = transcript.with_breakpoint(
                    "responses", items[point.after], plan.fields(point)
                )
            if plan.key:
                settings = dataclasses.replace(
                    settings, extra_args={**(settings.extra_args or {}), "prompt_cache_key": plan.key}
                )
        is_plain = (
            request["system_instructions"]
            and items[0].get("role") == "system"
            and isinstance(items[0]["content"], str)
        )
        offered = [offer.native for offer in edited.tools]
        if not offered and (request["tools"] or request["handoffs"]):  # a server refuses it without tools
            settings = dataclasses.replace(settings, tool_choice=None)
        return {
            **request,
            "system_instructions": items.pop(0)["content"] if is_plain else None,
            "input": items,
            "model_settings": settings,
            "tools": [each for each in offered if not isinstance(each, Handoff)],
            "handoffs": [each for each in offered if isinstance(each, Handoff)],
        }

    def to_answer(self, request: Request, response: Reply) -> Answer:
        items = list(map(as_item, response.response.output))
        said = [item for item in items if item["type"] == "message"]
        parts = [part for item in said for part in item["content"]]
        return response.ending.answer(
            *map(to_message, items),
            has_cut_call=bool(response.cut_off()),
            opaque=len(parts) > 1
            or any(part.get("annotations") or part.get("logprobs") for part in parts)
            or any(item.get("caller", {}).get("type", "direct") != "direct" for item in items),
            hints=[f"{_PHASE}{item['phase']}" for item in said if item.get("phase")],
        )

    def from_answer(self, request: Request, answer: Answer) -> Reply:
        own: Any = {
            "id": FAKE_RESPONSES_ID,
            "status": "completed",
            "provider_data": {"governor": answer.mark},
        }
        output: list[Any] = []
        if answer.text or not answer.calls:
            schema = request["output_schema"]
            part: Any = {"type": "output_text", "text": answer.text, "annotations": []}
            if answer.finish in ("stopped", "blocked") and schema is not None and not schema.is_plain_text():
                part = {"type": "refusal", "refusal": answer.text or "The message was dropped."}
            phase: Any = dict(hint.split(" ", 1) for hint in answer.hints if hint.startswith(_PHASE))
            output.append(
                ResponseOutputMessage(type="message", role="assistant", content=[part], **own, **phase)
            )
        output += [
            ResponseFunctionToolCall(
                type="function_call", call_id=use.id, **own, **_fields_of(use, request["tools"])
            )
            for use in answer.calls
        ]
        # A final answer has no id at the provider, so the next run continues from where this one began.
        response_id = None if answer.calls else self._step.turn.started_from
        return Reply(ModelResponse(output, SdkUsage(), response_id), Ending(), answer)

    def with_calls(self, response: Reply, calls: Sequence[ToolUse]) -> Reply:
        items = [item for item in response.response.output if isinstance(item, ResponseFunctionToolCall)]
        for item, use in zip(items, calls, strict=False):
            if item.call_id == use.id and item.name != use.name.rpartition(".")[2]:
                for name, value in _fields_of(use, self._step.tools).items():
                    setattr(item, name, value)
        return response

    def usage_of(self, request: Request, response: Reply) -> Usage | None:
        return Usage.parsed(response.response.usage)

    def model_of(self, request: Request) -> ModelName:
        return ModelName(self._name, self._endpoint)


def _offer(tool: Any, behaviour: object) -> ToolOffer:
    """`behaviour` is the agent's `tool_use_behavior`. A function there may end the run at any tool."""
    described = description_of(tool)
    if isinstance(tool, Handoff):
        shown, ends_run = (tool.tool_description, tool.input_json_schema), True
    elif isinstance(tool, FunctionTool):
        shown, ends_run = (tool.description, tool.params_json_schema), behaviour != "run_llm_again"
        if isinstance(behaviour, dict):
            ends_run = not {tool.name, described.name}.isdisjoint(behaviour.get("stop_at_tool_names", ()))
    else:
        return ToolOffer(tool.name, local=False, native=tool)
    return ToolOffer(described.name, *shown, governed_as=described, native=tool, ends_run=ends_run)


def _fields_of(use: ToolUse, tools: list[Any]) -> dict[str, Any]:
    name = next((tool.name for tool in tools if getattr(tool, "qualified_name", None) == use.name), use.name)
    namespace = {} if name == use.name else {"namespace": use.name.removesuffix(f".{name}")}
    return {"name": name, "arguments": json.dumps(use.arguments, ensure_ascii=False), **namespace}
