"""Finds a tool's own data inside JSON text, content blocks, MCP results and the frameworks' wrappers.

A wrapper has fields of its own, such as a block's random `id`. They must never be taken for the tool's.
"""

import ast
import contextlib
import json
from collections.abc import Iterable, Mapping
from typing import Any

from governor_core.policy.members import member

_MAX_JSON = 4 * 1024 * 1024
_MAX_LITERAL = 20_000
_MAX_WRAPPINGS = 6
_MAX_BLOCKS = 256
# By class name, since the core imports no framework. The first field that is set holds the data.
_WRAPPERS = {
    "ToolMessage": ("content",),
    "ToolOutput": ("raw_output", "content"),
    "ToolReturn": ("return_value",),
}
_MCP_CLASSES = frozenset({"CallToolResult", "ToolResult"})
_STRUCTURED = ("structured_content", "structuredContent")
_MCP_FIELDS = frozenset({"content", *_STRUCTURED, "isError", "is_error", "meta", "_meta", "resultType"})
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_MEDIA_BLOCKS = ("image", "image_url", "input_image", "audio", "video")
_FILE_BLOCKS = ("file", "input_file", "text-plain", "resource", "resource_link")
_BLOCK_CONTENTS = ("base64", "data", "url", "image_url", "source", "resource", "uri", "file_id", "text")
_BLOCK_FIELDS = frozenset(_BLOCK_CONTENTS).union(
    "type block_type id index annotations citations meta _meta extras cache_control detail".split(),
    "mime_type mimeType image image_mimetype path filename file_data".split(),
    "name title description size icons".split(),
)
_LANGCHAIN_ID = "lc_"
_AMBIGUOUS = "a block or a record"


def readings(value: object, depth: int = 0) -> list[Any]:
    """Returns what the tool may have returned, likeliest first. Text comes after the data that it encodes."""
    if depth > _MAX_WRAPPINGS:
        return []
    if isinstance(value, bytes):
        return readings(value.decode(errors="replace"), depth + 1) if len(value) <= _MAX_JSON else []
    if isinstance(value, str):
        return [*(each for data in decoded(value) for each in readings(data, depth + 1)), value]
    if isinstance(value, list | tuple):
        return _of_blocks(value, depth) if any(map(_kind_of_block, value[:_MAX_BLOCKS])) else [value]
    if _kind_of_block(value):
        return _of_blocks([value], depth)
    classes = [each.__name__ for each in type(value).__mro__]
    if fields := next(filter(None, map(_WRAPPERS.get, classes)), None):
        return readings(_first(value, fields), depth + 1)
    if _MCP_CLASSES.isdisjoint(classes) and not _is_mcp_result(value):
        return [value]
    structured = _first(value, _STRUCTURED)
    # A server puts a value that is no object under "result".
    is_wrapped = isinstance(structured, Mapping) and structured.keys() == {"result"}
    return [
        *(readings(structured["result"], depth + 1) if is_wrapped else ()),
        *([] if structured is None else [structured]),
        *readings(member(value, "content"), depth + 1),
        value,
    ]


def decoded(text: str) -> list[Any]:
    """Parses JSON text, or a short `str()` of a dict or a list. Returns a list of one value or none."""
    if len(text) <= _MAX_JSON:
        with contextlib.suppress(ValueError, RecursionError):
            return [json.loads(text)]  # orjson would round an id of over 64 bits
    if len(text) <= _MAX_LITERAL and text.startswith(("{'", "[{'", "['")) and "\\" not in text:
        with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return [ast.literal_eval(text)]
    return []


def _first(holder: object, names: tuple[str, ...]) -> Any:
    return next((found for name in names if (found := member(holder, name)) is not None), None)


def _is_mcp_result(value: object) -> bool:
    if not isinstance(value, Mapping) or not _MCP_FIELDS.issuperset(value):
        return False
    content = value.get("content")
    has_blocks = isinstance(content, list) and any(map(_kind_of_block, content[:_MAX_BLOCKS]))
    return has_blocks or _first(value, _STRUCTURED) is not None


def _kind_of_block(value: object) -> str | None:
    kind = _first(value, ("type", "block_type"))
    if not isinstance(kind, str):
        return None
    if kind in _TEXT_BLOCKS:
        is_shaped = isinstance(member(value, "text"), str)
    else:
        is_shaped = kind in (*_MEDIA_BLOCKS, *_FILE_BLOCKS) and _first(value, _BLOCK_CONTENTS) is not None
    if not is_shaped or str(member(value, "id")).startswith(_LANGCHAIN_ID):
        return kind if is_shaped else None
    # A tool's own record, such as a chat message, can have this shape, with a text that anyone wrote.
    if not _BLOCK_FIELDS.issuperset(_field_names(value)):
        return None
    return kind if member(value, "id") is None else _AMBIGUOUS


def _field_names(value: object) -> Iterable[str]:
    if isinstance(value, Mapping):
        return value
    return (
        getattr(value, "__dict__", None) or getattr(value, "_fields", None) or getattr(value, "__slots__", ())
    )


def _of_blocks(blocks: list[Any] | tuple[Any, ...], depth: int) -> list[Any]:
    """Several text blocks are the items of a list. One that cannot be read may hold anything."""
    items = [
        member(block, "text") if kind in _TEXT_BLOCKS else block if isinstance(block, str) else None
        for block in blocks[: _MAX_BLOCKS + 1]
        if (kind := _kind_of_block(block)) not in _MEDIA_BLOCKS
    ]
    if len(blocks) > _MAX_BLOCKS or not items:
        return []
    if len(items) == 1:
        return readings(items[0], depth + 1)
    return [[next(iter(readings(item, depth + 1)), None) for item in items]]
