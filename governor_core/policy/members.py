"""Reads a field of a value whose type is not known, such as a tool's result or a client's exception."""

from collections.abc import Mapping
from typing import Any

# The MCP SDK renamed these attributes, and reading the old one can draw a deprecation warning.
_RENAMED = {"isError": "is_error", "structuredContent": "structured_content"}


def member(holder: object, name: str) -> Any:
    """A key of a mapping or an attribute of anything else, or None."""
    try:
        if isinstance(holder, Mapping):
            return holder.get(name)
        if name in _RENAMED and hasattr(holder, _RENAMED[name]) and hasattr(type(holder), name):
            name = _RENAMED[name]
        return getattr(holder, name, None)
    except Exception:  # a lazy object that raises on attribute access
        return None
