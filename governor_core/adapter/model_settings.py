"""Reads the settings of a framework's model object, for the key of a replayed answer."""

from typing import Any

from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache
from governor_core.keys.digests import fingerprint
from governor_core.keys.origin import identity_of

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
_MAX_NESTING = 3

_lock = new_lock()
_first_seen: LRUCache[str, dict[str, Any]] = LRUCache(1024)


def settings_of(model: Any, depth: int = 0) -> dict[str, Any]:
    """Returns the fields of a model object that decide where a request goes and what it asks for.

    Most are read only once, because a model may count its calls in a field, as the frameworks' fakes do.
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


def _is_plain(value: object) -> bool:
    return not callable(value) and not hasattr(value, "get_secret_value") and fingerprint(value) is not None


def _described(value: Any, depth: int) -> object:
    """Returns an immutable stand-in for a field's value, or None for a secret or an opaque object."""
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
