"""Converts between message parts and the content-block dicts of OpenAI, Anthropic, LangChain and MCP."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from governor_core.outcome import Outcome
from governor_core.transcript import BREAKPOINT_FIELDS, Attachment, Part

_DATA_URL = re.compile(r"data:image/(?:png|jpe?g|gif|webp|bmp|tiff);base64,")
_TEXT_TYPES = ("text", "input_text")
_PLAIN_KEYS = {"type", "text", "id", "index"}
_IMAGE_TYPES = ("image", "image_url", "input_image")
_PAYLOAD_KEYS = {"url", "base64", "data", "source", "source_type", "mime_type", "mimeType"}


def parts_of(value: object) -> list[Part]:
    """Splits a tool's result into parts if it contains an image. Otherwise returns an empty list."""
    if isinstance(value, str):
        return [Attachment("image", value)] if _DATA_URL.match(value) else []
    blocks = value if isinstance(value, list) else []
    if not any(isinstance(block, Mapping) and block.get("type") in _IMAGE_TYPES for block in blocks):
        return []
    return list(map(_to_part, blocks))


def parts_in_list(outcome: Outcome[Any]) -> list[Part]:
    """Like `parts_of`, for a framework that always sends a string as text, even if it is a data URL."""
    return parts_of(outcome.value) if isinstance(outcome.value, list) else []


def image_in(block: Mapping[str, Any]) -> str | None:
    """Returns the URL or data URL of an image block, or None if it has neither."""
    source = block.get("source")
    inner = block.get("image_url") or (source if isinstance(source, Mapping) else block)
    if not isinstance(inner, Mapping):
        return inner if isinstance(inner, str) else None
    if isinstance(data := inner.get("base64") or inner.get("data"), str):
        kind = inner.get("mime_type") or inner.get("mimeType") or inner.get("media_type")
        return f"data:{kind};base64,{data}" if kind else None
    return url if isinstance(url := inner.get("url"), str) else None


def as_blocks(parts: Iterable[Part], text_type: str) -> list[Any]:
    """Converts parts to content blocks. Each image keeps the block format that it arrived in."""
    return [
        {"type": text_type, "text": part} if isinstance(part, str) else _to_block(part, text_type)
        for part in parts
    ]


def rewritten(original: object, parts: Sequence[Part], text_type: str) -> str | list[Any]:
    """Returns edited parts as content: as one text if that loses nothing of the original, or as blocks."""
    blocks = with_fields_of(original, as_blocks(parts, text_type))
    is_plain = all(isinstance(part, str) for part in parts) and all(b.keys() <= _PLAIN_KEYS for b in blocks)
    return "".join(block["text"] for block in blocks) if is_plain else blocks


def with_fields_of(original: object, blocks: Sequence[Any]) -> list[Any]:
    """Gives new text blocks the other fields of the blocks that they replace, such as `cache_control`."""
    old = [each for each in original if isinstance(each, Mapping)] if isinstance(original, list) else []
    result = list(blocks)
    matcher = difflib.SequenceMatcher(None, list(map(_seen, old)), list(map(_seen, result)), autojunk=False)
    for _, start, end, new_start, new_end in matcher.get_opcodes() if result else ():
        for offset, block in enumerate(old[start:end]):
            # Where blocks were merged or removed, their fields go to the nearest one before.
            at = max(0, min(new_start + offset, new_end - 1))
            if not isinstance(result[at], Mapping):
                continue
            are_texts = "text" in block and "text" in result[at]
            kept = block.keys() - _PLAIN_KEYS if are_texts else block.keys() & BREAKPOINT_FIELDS
            result[at] = {**result[at], **{name: block[name] for name in block if name in kept}}
    return result


def breakpoints_in(value: object) -> list[str]:
    """Returns the lifetime of each cache breakpoint in a message's dict, its content, or a tool's dict."""
    if isinstance(value, list):
        return [ttl for each in value for ttl in breakpoints_in(each)]
    if not isinstance(value, Mapping):
        return []
    own = [
        str(mark.get("ttl") or "5m")
        for mark in map(value.get, BREAKPOINT_FIELDS)
        if isinstance(mark, Mapping)
    ]
    return own + breakpoints_in([value.get(name) for name in ("content", "output", "extras", "value")])


def with_breakpoint(content: str | Sequence[Any], fields: Mapping[str, Any], text_type: str) -> list[Any]:
    """Returns a copy of a message's content with these fields on its last block."""
    blocks: list[Any] = [content] if isinstance(content, str) else list(content)
    blocks = [{"type": text_type, "text": each} if isinstance(each, str) else each for each in blocks]
    return [*blocks[:-1], {**blocks[-1], **fields}]


def _seen(block: object) -> str:
    return str(block.get("text", block.get("type"))) if isinstance(block, Mapping) else ""


def _to_part(block: Any) -> Part:
    if isinstance(block, str):
        return block
    kind = block.get("type") if isinstance(block, Mapping) else None
    if kind in _TEXT_TYPES:
        return str(block.get("text", ""))
    return (
        Attachment("image", image_in(block), block)
        if kind in _IMAGE_TYPES
        else Attachment("other", native=block)
    )


def _to_block(part: Attachment, text_type: str) -> Any:
    """Returns an attachment's original block, updated if its image has been replaced."""
    block, url = part.native, part.url
    if block is None:
        return (
            {"type": "input_image", "image_url": url}
            if text_type == "input_text"
            else {"type": "image", "url": url}
        )
    if part.kind != "image" or url is None or url == image_in(block):
        return block
    if "image_url" in block:
        inner = block["image_url"]
        return {**block, "image_url": {**inner, "url": url} if isinstance(inner, Mapping) else url}
    kind, _, data = url.removeprefix("data:").partition(";base64,")
    rest = {name: value for name, value in block.items() if name not in _PAYLOAD_KEYS}
    if isinstance(block.get("source"), Mapping):
        return {**rest, "source": {"type": "base64", "media_type": kind, "data": data}}
    return {
        **rest,
        **({"mimeType": kind, "data": data} if "mimeType" in block else {"mime_type": kind, "base64": data}),
    }
