"""What the adapters share in reading a model's object and its replies, whoever the provider is."""

import re
import threading
from collections.abc import Iterator, Mapping
from typing import Any

from cachetools import LRUCache

from governor_core._adapting import fingerprint, identity_of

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
_REASONS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
_NESTED = ("choices", "candidates", "response", "delta", "messageStop")
# Fields of a response or a stream whose provider always states an ending.
_EXPECTING = (*_REASONS, "choices", "sequence_number", "contentBlockDelta")
_NO_ENDING = ("in_progress", "queued", "ok", "success", "succeeded")
_REASONS_NAME = re.compile(r"[a-z]+(?:_[a-z]+)+|length|refusal")
_GEMINI_STOP = 1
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


def fields_of(raw: object) -> Mapping[str, Any]:
    """The fields of a provider's response, which an integration may keep as a dict or as the SDK's object."""
    return raw if isinstance(raw, Mapping) else getattr(raw, "__dict__", {})


def endings_in(raw: object) -> list[str]:
    """What a provider's response, or a piece of its stream, says of why it ended."""
    return [ending for fields in _levels_of(raw) for ending in _own_endings(fields)]


def expects_ending(raw: object) -> bool:
    """Whether it has the shape of a provider that states an ending, even if it states none itself."""
    return any(name in fields for fields in _levels_of(raw) for name in _EXPECTING)


def _levels_of(raw: object, depth: int = 0) -> Iterator[Mapping[str, Any]]:
    if isinstance(raw, list):
        for each in raw:
            yield from _levels_of(each, depth)
    elif depth < _MAX_NESTING and (fields := fields_of(raw)):
        yield fields
        yield from _levels_of([fields[name] for name in _NESTED if fields.get(name)], depth + 1)


def _own_endings(fields: Mapping[str, Any]) -> list[str]:
    given = [getattr(fields[name], "name", fields[name]) for name in _REASONS if fields.get(name)]
    reasons = ["stop" if each == _GEMINI_STOP else str(each).lower() for each in given]
    # Beside its finish reason, vLLM gives the token or the text at which it stopped as `stop_reason`.
    endings = [*reasons[:1], *filter(_REASONS_NAME.fullmatch, reasons[1:])]
    status = getattr(fields.get("status"), "name", fields.get("status"))
    if isinstance(status, str) and status.lower() not in _NO_ENDING:
        endings.append(status)
    return [*endings, "refusal"] if fields.get("refusal") else endings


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
