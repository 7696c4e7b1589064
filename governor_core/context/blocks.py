"""Content blocks that are dicts, in the forms of OpenAI, Anthropic, LangChain and MCP."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from governor_core.outcome import Outcome
from governor_core.transcript import Attachment, Part

_INLINE = re.compile(r"data:image/(?:png|jpe?g|gif|webp|bmp|tiff);base64,")
_TEXT = ("text", "input_text")
_IMAGES = ("image", "image_url", "input_image")
_PAYLOAD = {"url", "base64", "data", "source", "source_type", "mime_type", "mimeType"}


def parts_of(value: object) -> list[Part]:
    """Those of a tool's result, if it has an image."""
    if isinstance(value, str):
        return [Attachment("image", value)] if _INLINE.match(value) else []
    blocks = value if isinstance(value, list) else []
    if not any(isinstance(block, Mapping) and block.get("type") in _IMAGES for block in blocks):
        return []
    return list(map(_part, blocks))


def parts_in_list(outcome: Outcome[Any]) -> list[Part]:
    """For a framework that sends a text as text, whatever is in it."""
    return parts_of(outcome.value) if isinstance(outcome.value, list) else []


def image_in(block: Mapping[str, Any]) -> str | None:
    """The address or data URL of an image block."""
    source = block.get("source")
    inner = block.get("image_url") or (source if isinstance(source, Mapping) else block)
    if not isinstance(inner, Mapping):
        return inner if isinstance(inner, str) else None
    if isinstance(data := inner.get("base64") or inner.get("data"), str):
        kind = inner.get("mime_type") or inner.get("mimeType") or inner.get("media_type")
        return f"data:{kind};base64,{data}" if kind else None
    return url if isinstance(url := inner.get("url"), str) else None


def as_blocks(parts: Iterable[Part], text_type: str) -> list[Any]:
    """Each image in the form that it came in."""
    return [
        {"type": text_type, "text": part} if isinstance(part, str) else _block(part, text_type)
        for part in parts
    ]


def _part(block: Any) -> Part:
    if isinstance(block, str):
        return block
    kind = block.get("type") if isinstance(block, Mapping) else None
    if kind in _TEXT:
        return str(block.get("text", ""))
    return (
        Attachment("image", image_in(block), block) if kind in _IMAGES else Attachment("other", native=block)
    )


def _block(part: Attachment, text_type: str) -> Any:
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
    rest = {name: value for name, value in block.items() if name not in _PAYLOAD}
    if isinstance(block.get("source"), Mapping):
        return {**rest, "source": {"type": "base64", "media_type": kind, "data": data}}
    return {
        **rest,
        **({"mimeType": kind, "data": data} if "mimeType" in block else {"mime_type": kind, "base64": data}),
    }
