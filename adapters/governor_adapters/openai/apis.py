"""Sends one model request and reads its reply, on Chat Completions or on Responses."""

import difflib
import json
from dataclasses import dataclass, field
from typing import Any, Protocol

from openai import OpenAIError

from governor_adapters._openai_format.endings import ending_of_response, pending_in
from governor_adapters._openai_format.wire import CALL_ITEMS, Api, Item, as_item, is_call
from governor_adapters.openai.chat_stream import ChatStream, text_of
from governor_adapters.openai.result import Usage
from governor_core.adapter import Ending
from governor_core.transcript import Answer, Finish

_PHASE = "phase "
_DIRECT = {"type": "direct"}


@dataclass
class ModelReply:
    """One reply of the model. `calls` are the parts of `items` that ask for a tool.

    Attributes:
        has_more: Whether it holds what `from_answer` could not give back, such as citations.
        pending: The parts of `items` that ask the client for something other than a call of its tools.
        replayed: Whether it is a stored answer.
        over_limit: Whether it says that a spend limit ended the run.
        hints: What `from_answer` needs to give its text the same `phase`.
    """

    items: list[Item]
    calls: list[Item]
    text: str
    finish: Finish = "complete"
    usage: Usage = field(default_factory=Usage)
    response: Any = None
    has_more: bool = False
    ending: Ending = field(default_factory=Ending)
    pending: list[Item] = field(default_factory=list)
    replayed: bool = False
    over_limit: bool = False
    hints: list[str] = field(default_factory=list)


class Exchange(Protocol):
    """One request and its reply."""

    def send(self, client: Any, items: list[Item], params: Item) -> Any: ...

    def read_event(self, event: Any) -> str:
        """Reads one event of a stream, and returns the text in it."""

    def streamed(self) -> Any:
        """Returns the response that the events add up to."""

    def read(self, response: Any) -> ModelReply: ...

    def from_answer(self, answer: Answer) -> ModelReply: ...

    def output_params(self, output: Item, params: Item) -> Item:
        """Returns the parameters that make the model answer in that named schema."""


class Chat:
    def __init__(self) -> None:
        self._stream = ChatStream()

    def send(self, client: Any, items: list[Item], params: Item) -> Any:
        counted = {"stream_options": {"include_usage": True}} if params.get("stream") else {}
        return client.chat.completions.create(messages=items, **{**counted, **params})

    def read_event(self, event: Any) -> str:
        return self._stream.add(event)

    def streamed(self) -> Any:
        if not self._stream.finished:
            raise OpenAIError("the stream ended before the model had finished")
        return self._stream.completion()

    def read(self, response: Any) -> ModelReply:
        if not response.choices:
            raise OpenAIError("the server's response has no choices")
        choice = response.choices[0]
        message = {**as_item(choice.message), "role": "assistant"}
        calls = message.get("tool_calls") or []
        for call in calls:
            call.pop("index", None)
        has_more = bool(message.get("annotations") or choice.logprobs) or any(
            "custom" in call for call in calls
        )
        for unsendable in ("annotations", *(() if calls else ("tool_calls",))):
            message.pop(unsendable, None)
        message.setdefault("content", None if calls else "")
        ending = Ending(choice.finish_reason, expected=True)
        finish: Finish = "refused" if message.get("refusal") and not ending.cut_off else ending.finish
        pending = [message["function_call"]] if message.get("function_call") else []
        pending += [call for call in calls if not is_call(call)]
        text = text_of(message["content"]) or message.get("refusal") or ""
        usage = _usage(response.usage, "prompt", "completion")
        return ModelReply([message], calls, text, finish, usage, response, has_more, ending, pending)

    def from_answer(self, answer: Answer) -> ModelReply:
        calls = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": _as_text(call.arguments)},
            }
            for call in answer.calls
        ]
        content = answer.text or (None if calls else "")
        message = {"role": "assistant", "content": content, **({"tool_calls": calls} if calls else {})}
        return ModelReply([message], calls, answer.text, answer.finish, replayed=answer.replayed)

    def output_params(self, output: Item, params: Item) -> Item:
        return {"response_format": {"type": "json_schema", "json_schema": output}}


class Responses:
    def __init__(self) -> None:
        self._items: list[Any] = []
        self._response: Any = None

    def send(self, client: Any, items: list[Item], params: Item) -> Any:
        return client.responses.create(input=items, **params)

    def read_event(self, event: Any) -> str:
        match event.type:
            case "response.output_text.delta":
                return str(event.delta)
            case "response.output_item.done":
                self._items.append(event.item)
            case "response.completed" | "response.incomplete" | "response.failed":
                self._response = event.response
            case "error":
                raise OpenAIError(f"the stream reported an error: {event.message}")
        return ""

    def streamed(self) -> Any:
        if self._response is None:
            raise OpenAIError("the stream ended before the model had finished")
        self._response.output = self._response.output or self._items
        return self._response

    def read(self, response: Any) -> ModelReply:
        if response.status in ("failed", "cancelled", "queued", "in_progress"):
            raise OpenAIError(
                f"the response is {response.status}: {response.error or 'it has no output to act on'}"
            )
        items = [as_item(item) for item in response.output]
        messages = [item for item in items if item.get("type") == "message"]
        final = [message for message in messages if message.get("phase") != "commentary"] or messages
        parts = [part for message in final for part in message.get("content", ())]
        cut_by = getattr(response.incomplete_details, "reason", None)
        ending = ending_of_response(response.status, cut_by, items)
        refused = any(part.get("type") == "refusal" for part in parts)
        return ModelReply(
            items,
            [item for item in items if item.get("type") in CALL_ITEMS],
            "".join(part.get("text") or part.get("refusal") or "" for part in parts),
            "refused" if refused else ending.finish,
            _usage(response.usage, "input", "output"),
            response,
            any(part.get("annotations") or part.get("logprobs") for part in parts)
            or any(
                item.get("type") == "custom_tool_call" or item.get("caller", _DIRECT) != _DIRECT
                for item in items
            ),
            ending,
            pending_in(items),
            hints=[f"{_PHASE}{message['phase']}" for message in final[-1:] if message.get("phase")],
        )

    def from_answer(self, answer: Answer) -> ModelReply:
        calls = [
            {
                "type": "function_call",
                "call_id": call.id,
                **_named(call.name),
                "arguments": _as_text(call.arguments),
            }
            for call in answer.calls
        ]
        phases = [hint.removeprefix(_PHASE) for hint in answer.hints if hint.startswith(_PHASE)]
        phase = {"phase": phases[0]} if phases else {}
        messages = [{"role": "assistant", "content": answer.text, **phase}] if answer.text else []
        return ModelReply([*messages, *calls], calls, answer.text, answer.finish, replayed=answer.replayed)

    def output_params(self, output: Item, params: Item) -> Item:
        return {"text": {**params.get("text", {}), "format": {"type": "json_schema", **output}}}


def exchange_for(api: Api) -> Exchange:
    if api not in ("chat", "responses"):
        hint = "".join(
            f" Did you mean {near!r}?"
            for near in difflib.get_close_matches(str(api), ("chat", "responses"), 1)
        )
        raise ValueError(f"api must be one of 'chat', 'responses'; got {api!r}.{hint}")
    return Chat() if api == "chat" else Responses()


def _usage(usage: Any, sent: str, received: str) -> Usage:
    return Usage(
        getattr(usage, f"{sent}_tokens", 0) or 0,
        getattr(usage, f"{received}_tokens", 0) or 0,
        getattr(getattr(usage, f"{sent}_tokens_details", None), "cached_tokens", 0) or 0,
        getattr(getattr(usage, f"{received}_tokens_details", None), "reasoning_tokens", 0) or 0,
    )


def _as_text(arguments: object) -> str:
    return json.dumps(arguments, ensure_ascii=False)


def _named(tool: str) -> Item:
    namespace, _, name = tool.rpartition(".")
    return {"name": name, **({"namespace": namespace} if namespace else {})}
