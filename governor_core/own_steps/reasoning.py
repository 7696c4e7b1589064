"""Tells from a model's name and settings whether it reasons."""

import re
from collections.abc import Mapping
from typing import Any

_NAME_SETTINGS = ("model", "model_name", "model_id")
# Models that reason unless they are told not to, and whose providers want that reasoning back.
_REASONING_MODELS = re.compile(
    r"""gemini-(?:2\.5|[3-9]|[\w-]{1,20}latest)
      | deepseek-(?:reasoner|r\d|v[4-9])
      | claude-(?:mythos|[a-z]{1,12}-[5-9])
      | (?<!non-)thinking""",
    re.VERBOSE | re.IGNORECASE,
)
_REASONING_SETTINGS = frozenset(
    {
        *("thinking", "thinking_dict", "thinking_config", "thinking_budget", "thinking_level"),
        *("reasoning", "reasoning_effort", "reasoning_options", "include_reasoning", "include_thoughts"),
    }
)
_NESTED_SETTINGS = frozenset(
    {
        *("extra_body", "model_kwargs", "additional_kwargs", "google"),
        *("additional_model_request_fields", "additional_model_requests_fields"),  # both are Bedrock's
    }
)
_MAX_NESTING = 4
_OFF = (None, False, "", "none", "disabled")
_SWITCHES = ("type", "effort", "enabled", "thinking_budget")


def is_reasoning_model(settings: Mapping[str, Any]) -> bool:
    """Returns whether the settings ask for reasoning, or name a model that reasons by default."""
    names = (settings.get(setting) for setting in _NAME_SETTINGS)
    is_known = any(isinstance(name, str) and _REASONING_MODELS.search(name) for name in names)
    return is_known or _asks_for_reasoning(settings, _MAX_NESTING)


def _asks_for_reasoning(settings: object, depth: int) -> bool:
    if not isinstance(settings, Mapping) or not depth:
        return False
    return any(_is_on(settings.get(name)) for name in _REASONING_SETTINGS) or any(
        _asks_for_reasoning(settings.get(name), depth - 1) for name in _NESTED_SETTINGS
    )


def _is_on(value: object) -> bool:
    if isinstance(value, Mapping):
        return bool(value) and not any(value[name] in _OFF[1:] for name in _SWITCHES if name in value)
    return value not in _OFF
