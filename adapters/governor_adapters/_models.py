"""What the adapters share in reading a model's object and its replies, whoever the provider is."""

import re
import threading
from collections.abc import Iterable, Mapping
from typing import Any

from cachetools import LRUCache

from governor_core._adapting import Finish, fingerprint, identity_of

# Fields that an application may set between calls.
_TUNABLE = (
    *("model", "model_name", "temperature", "max_tokens", "top_p", "seed", "stop", "system_prompt"),
    *("reasoning_effort", "model_kwargs", "additional_kwargs", "extra_body"),
)
_INCIDENTAL = frozenset(
    {
        *("api_key", "max_retries", "request_timeout", "reuse_client", "verbose", "tags", "name", "profile"),
        *("id", "metadata", "callback_manager", "rate_limiter"),
        *("streaming", "disable_streaming", "stream_usage", "stream_chunk_timeout", "cache", "callbacks"),
    }
)
_ENDINGS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
_NESTED = ("choices", "candidates", "response", "delta", "messageStop")
# LangChain joins the endings of a stream that gives one twice.
_COMPLETE = re.compile(r"(?:stop(?:_sequence)?|end_turn|eos|tool_(?:calls?|use)|function_call|completed?)+")
_UNDER_WAY = {"in_progress", "queued"}
_REFUSALS = ("refus", "filter", "safety", "guardrail", "block", "recitation", "prohibited")
_REASONING = ("reasoning", "thinking", "thought")

_MAX_NESTING = 3

_lock = threading.Lock()
_first_seen: LRUCache[str, dict[str, Any]] = LRUCache(1024)


def settings_of(model: Any, depth: int = 0) -> dict[str, Any]:
    """What a model's object says of where it sends a request, and how.

    Most are read once, since a model may keep count of its calls in one, as the frameworks' fakes do.
    """
    name = identity_of(model) or ""
    with _lock:
        fixed = _first_seen.get(name)
    if fixed is None:
        fields = {
            field: getattr(model, field) for field in type(model).model_fields if field not in _INCIDENTAL
        }
        fixed = {field: _described(value, depth) for field, value in fields.items()}
        if name:
            with _lock:
                fixed = _first_seen.setdefault(name, fixed)
    tunable = {field: getattr(model, field) for field in _TUNABLE if field in fixed}
    tunable = {
        field: value for field, value in tunable.items() if isinstance(value, dict) or _is_plain(value)
    }
    return {**fixed, **tunable, "class": f"{type(model).__module__}.{type(model).__qualname__}"}


def endings_in(raw: object, depth: int = 0) -> list[str]:
    """What a provider's response, or a piece of its stream, says of why it ended."""
    if isinstance(raw, list):
        return [ending for each in raw for ending in endings_in(each, depth)]
    if not isinstance(raw, Mapping) or depth > 2:
        return []
    own = [str(getattr(raw[name], "name", raw[name])).lower() for name in _ENDINGS if raw.get(name)]
    refusal = ["refusal"] if raw.get("refusal") else []
    inner = [ending for name in _NESTED for ending in endings_in(raw.get(name), depth + 1)]
    return [ending for ending in (*own, *refusal, *inner) if ending not in _UNDER_WAY]


def finish_of(endings: Iterable[str], *, expected: bool) -> Finish:
    """`expected` says that this provider gives an ending, so that a stream without one was cut off."""
    said = set(endings)
    if any(sign in ending for ending in said for sign in _REFUSALS):
        return "refused"
    is_whole = all(map(_COMPLETE.fullmatch, said))
    return "complete" if is_whole and (said or not expected) else "truncated"


def names_reasoning(fields: Mapping[str, Any]) -> bool:
    return any(value and is_reasoning(name) for name, value in fields.items())


def is_reasoning(field: str) -> bool:
    return field == "extra_content" or any(sign in field for sign in _REASONING)


def _is_plain(value: object) -> bool:
    return not callable(value) and not hasattr(value, "get_secret_value") and fingerprint(value) is not None


def _described(value: Any, depth: int) -> object:
    """A value that will not change. None for a secret, and for an object that says nothing of itself."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple | dict) and not value:
        return None
    if hasattr(type(value), "model_fields") and depth < _MAX_NESTING:  # a model that this one wraps
        return fingerprint(settings_of(value, depth + 1))
    if isinstance(value, list | tuple) and depth < _MAX_NESTING:
        return fingerprint([_described(each, depth + 1) for each in value])
    if _is_plain(value):
        return fingerprint(value)
    address = getattr(value, "base_url", None) or getattr(getattr(value, "_client", None), "base_url", None)
    return str(address) if address else getattr(value, "__qualname__", None)
