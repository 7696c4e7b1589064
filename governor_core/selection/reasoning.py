"""Recognises the models whose reasoning is bound to the list of tools that it was made with."""

import re
from collections.abc import Mapping

from governor_core.transcript import ModelRequest

_CLAUDE_VERSION = re.compile(r"claude-(?:[a-z]+-)?(\d+)")
_THINKS_BY_DEFAULT_FROM = 5
_SETTINGS = ("thinking", "thinking_dict", "reasoning_effort", "reasoning")


def binds_reasoning(request: ModelRequest) -> bool:
    """Whether the request is for Claude with thinking, which may be refused if the tools have changed."""
    name = request.model_name
    if "claude" not in name and not (request.client and request.client.api == "anthropic"):
        return False
    if setting := next(filter(None, map(request.setting, _SETTINGS)), None):
        return not (isinstance(setting, Mapping) and setting.get("type") == "disabled")
    version = _CLAUDE_VERSION.search(name)
    return version is not None and int(version[1]) >= _THINKS_BY_DEFAULT_FROM
