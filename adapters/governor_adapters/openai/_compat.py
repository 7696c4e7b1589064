"""Everything that this adapter reads from the private parts of the OpenAI SDK.

Each function says what happens if a new version changes that part. `test_compat.py` names them all.
"""

from typing import Any

from pydantic import TypeAdapter

_CREDENTIALS = ("authorization", "api-key")


def strict_schema(output: TypeAdapter[Any]) -> dict[str, Any]:
    """Returns the strict JSON Schema of a class. Without the SDK's function, the run is refused."""
    try:
        from openai.lib._pydantic import to_strict_json_schema
    except ImportError as error:
        raise TypeError(
            "with this version of openai, pass the output format as a dict, not a class"
        ) from error
    return to_strict_json_schema(output)


def own_headers(client: Any) -> dict[str, Any]:
    """Returns the headers that the application gave the client, for the key of a replayed answer.

    If those are unknown, all the client's headers are used, so an answer is shared less widely.
    """
    if (given := getattr(client, "_custom_headers", None)) is not None:
        return dict(given)
    headers = getattr(client, "default_headers", None) or {}
    return {
        name: value
        for name, value in headers.items()
        if isinstance(value, str) and name.lower() not in _CREDENTIALS
    }
