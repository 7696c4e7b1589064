"""Translates the messages and items of both APIs to the core's messages and back."""

import copy
import dataclasses
import json
from collections.abc import Iterable
from typing import Any

from governor_adapters._openai_format.wire import Api, Item, as_item, asked_in
from governor_core.adapter import ModelCodec
from governor_core.transcript import Attachment, Message, Part, ToolUse

_TEXT_PARTS = ("text", "input_text", "output_text")
_RESULT_ITEMS = ("function_call_output", "custom_tool_call_output")
_KNOWN = frozenset({"type", "id", "status", "phase", "role", "content", "name", "tool_calls", "tool_call_id"})


def to_message(item: Item) -> Message:
    message, breakpoints = _to_message(item), ModelCodec.breakpoints_in(item)
    return dataclasses.replace(message, breakpoints=breakpoints) if breakpoints else message


def _to_message(item: Item) -> Message:
    kind, reasoning = item.get("type", "message"), ModelCodec.reasoning_in(item)
    if kind in _RESULT_ITEMS:
        return Message("tool", _parts(item.get("output")), call_id=item.get("call_id"), native=item)
    if kind != "message":
        if asked := asked_in(item):
            return Message("assistant", calls=(asked.use,), reasoned=bool(reasoning), native=item)
        part = Attachment("reasoning" if kind == "reasoning" else "other", native=item)
        return Message("assistant", (part,), native=item)
    asking = [as_item(call) for call in item.get("tool_calls") or ()]
    calls = tuple(asked.use for call in asking if (asked := asked_in(call)))
    role: Any = {"developer": "system", "function": "tool"}.get(item.get("role", ""), item.get("role"))
    return Message(
        role,
        _parts(item.get("content")),
        calls,
        item.get("name"),
        call_id=item.get("tool_call_id"),
        reasoned=bool(reasoning) or any(map(ModelCodec.reasoning_in, asking)),
        extra={
            name: value
            for name, value in item.items()
            if (value and name not in _KNOWN and name not in reasoning)
            or (name, value) == ("role", "developer")
        },
        native=item,
    )


def to_item(api: Api, message: Message) -> Item:
    item: Item = message.native or {"role": message.role}
    if message.rerouted:
        item = copy.deepcopy(item)
        if item.get("tool_calls"):
            item["tool_calls"] = list(map(as_item, item["tool_calls"]))
        write_calls(item.get("tool_calls") or [item], message.calls)
    if not message.edited:
        return item
    parts = [
        each if isinstance(each, str) else Attachment("other", native=_native(api, each))
        for each in message.parts
    ]
    field = _content_field(item)
    return {
        **item,
        field: ModelCodec.write_content(message.with_parts(*parts), item.get(field), _text_type(api)),
    }


def with_breakpoint(api: Api, item: Item, fields: Item) -> Item:
    field = _content_field(item)
    return {**item, field: ModelCodec.with_breakpoint(item[field], fields, _text_type(api))}


def write_calls(calls: Iterable[Item], uses: Iterable[ToolUse]) -> None:
    """Gives function calls other names and arguments, in place."""
    readable = [(call, asked) for call in calls if (asked := asked_in(call))]
    for (call, asked), use in zip(readable, uses, strict=True):
        if asked.use.name != use.name and not asked.custom:
            arguments = json.dumps(use.arguments, ensure_ascii=False)
            call.get("function", call).update(name=use.name, arguments=arguments)


def _content_field(item: Item) -> str:
    return "output" if item.get("type") in _RESULT_ITEMS else "content"


def _text_type(api: Api) -> str:
    return "text" if api == "chat" else "input_text"


def _parts(content: Any) -> tuple[Part, ...]:
    if not content:
        return ()
    return (content,) if isinstance(content, str) else tuple(map(_part, content))


def _part(part: Item) -> Part:
    if part.get("type") in _TEXT_PARTS:
        return str(part.get("text", ""))
    image = part.get("image_url")
    if part.get("type") in ("image_url", "input_image"):
        return Attachment("image", image.get("url") if isinstance(image, dict) else image, part)
    return Attachment("other", native=part)


def _native(api: Api, part: Attachment) -> Any:
    if part.native is not None:
        return part.native
    if api == "chat":
        return {"type": "image_url", "image_url": {"url": part.url}}
    return {"type": "input_image", "image_url": part.url}
