"""Translates pydantic-ai's messages to the core's and back. Each part of a request is one message."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai import messages as pai

from governor_core.adapter import Ending
from governor_core.transcript import Attachment, Message, Part, ToolUse


def to_neutral(history: Sequence[pai.ModelMessage]) -> Iterator[Message]:
    for message in history:
        if isinstance(message, pai.ModelResponse):
            yield from_response(message)
        else:
            yield from (_from_part(message, part) for part in message.parts)


def from_response(response: pai.ModelResponse) -> Message:
    parts: list[Part] = []
    for part in response.parts:
        if isinstance(part, pai.TextPart):
            parts.append(part.content)
        elif not isinstance(part, pai.ToolCallPart):
            parts.append(Attachment("reasoning" if isinstance(part, pai.ThinkingPart) else "other"))
    calls = [ToolUse.parsed(call.tool_name, call.args, call.tool_call_id) for call in response.tool_calls]
    # Gemini's reasoning is a signature on another part.
    signed = any("thought_signature" in (getattr(p, "provider_details", None) or ()) for p in response.parts)
    return Message("assistant", parts, calls, reasoned=signed, native=response)


def _from_part(request: pai.ModelRequest, part: Any) -> Message:
    native = (request, part)
    if isinstance(part, pai.ToolReturnPart):
        name, failed = part.tool_name, part.outcome != "success"
        return Message("tool", parts_of(part), (), name, failed, part.tool_call_id, native=native)
    if isinstance(part, pai.UserPromptPart):
        items = [part.content] if isinstance(part.content, str) else part.content
        marks = [item.ttl for item in items if isinstance(item, pai.CachePoint)]
        said = [_to_part(item) for item in items if not isinstance(item, pai.CachePoint)]
        return Message("user", said, breakpoints=marks, native=native)
    if isinstance(part, pai.SystemPromptPart):
        return Message("system", part.content, native=native)
    return Message("system", [Attachment("other")], native=native)  # which keeps the request from replay


def parts_of(result: pai.ToolReturnPart) -> list[Part]:
    if not result.files:
        return [result.model_response_str(wrap_if_error=False)]
    return list(map(_to_part, result.content_items(mode="str", wrap_if_error=False)))


def _to_part(item: Any) -> Part:
    if isinstance(item, str | pai.TextContent):
        return item if isinstance(item, str) else item.content
    if isinstance(item, pai.BinaryContent) and item.is_image:
        return Attachment("image", item.data_uri, item)
    if isinstance(item, pai.ImageUrl):
        return Attachment("image", item.url, item)
    return Attachment("other", native=item)


def to_content(parts: Sequence[Part]) -> Any:
    if all(isinstance(part, str) for part in parts):
        return "".join(map(str, parts))
    return [part if isinstance(part, str) else _to_item(part) for part in parts]


def _to_item(part: Attachment) -> Any:
    is_same = part.native is not None and _to_part(part.native) == part
    return part.native if is_same else pai.BinaryContent.from_data_uri(part.url or "")


def to_native(messages: Sequence[Message]) -> list[pai.ModelMessage]:
    history: list[pai.ModelMessage] = []
    for _, run in itertools.groupby(messages, lambda each: id(_holder_of(each))):
        group = list(run)
        holder = _holder_of(group[0])
        if isinstance(holder, pai.ModelResponse):
            history += [with_calls(holder, each.calls) if each.rerouted else holder for each in group]
        else:
            history.append(replace(holder or pai.ModelRequest([]), parts=list(map(to_part, group))))
    return history


def _holder_of(message: Message) -> Any:
    return message.native[0] if isinstance(message.native, tuple) else message.native


def to_part(message: Message) -> Any:
    part = message.native[1] if message.native else pai.UserPromptPart("")
    is_changed = message.edited or message.native is None
    content = to_content(message.parts) if is_changed else getattr(part, "content", None)
    if message.role == "user" and message.breakpoints and not _has_cache_point(content):
        mark = pai.CachePoint(ttl="1h" if message.breakpoints[-1] == "1h" else "5m")
        return replace(part, content=[*([content] if isinstance(content, str) else content or ()), mark])
    return replace(part, content=content) if is_changed else part


def _has_cache_point(content: Any) -> bool:
    return not isinstance(content, str) and any(isinstance(item, pai.CachePoint) for item in content)


def with_calls(response: pai.ModelResponse, calls: Sequence[ToolUse]) -> pai.ModelResponse:
    uses = iter(calls)

    def rewrite(part: Any) -> Any:
        use = next(uses, None) if isinstance(part, pai.ToolCallPart) else None
        if use is None or use.name == part.tool_name:
            return part
        return replace(part, tool_name=use.name, args=arguments_of(use))

    return replace(response, parts=list(map(rewrite, response.parts)))


def arguments_of(use: ToolUse) -> str | dict[str, Any]:
    return use.arguments if isinstance(use.arguments, str) else dict(use.arguments)


def ending_of(response: pai.ModelResponse) -> Ending:
    """Uses the provider's own word, because pydantic-ai turns a missing one into "stop"."""
    stated = (response.provider_details or {}).get("finish_reason")
    reason = None if response.finish_reason == "stop" else response.finish_reason
    return Ending(stated, reason, expected=response.provider_url is not None)


def cut_off_ids(response: pai.ModelResponse) -> set[str]:
    calls = response.tool_calls
    cut = ending_of(response).cut_off_calls(
        [(None, c.args if isinstance(c.args, str) else None) for c in calls]
    )
    return {call.tool_call_id for call in itertools.compress(calls, cut)}
