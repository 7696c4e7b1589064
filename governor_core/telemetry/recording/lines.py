"""Serialises an event as one line of a recording, in format 1, which docs/traces.md describes."""

import dataclasses
import hashlib
import json
from typing import Any

import orjson

from governor_core.errors import Unrepresentable
from governor_core.keys import codec
from governor_core.policy import blame
from governor_core.telemetry.events import Event, logger
from governor_core.telemetry.recording.settings import Recording

FORMAT = 1
MARKER = "toolgovernor"  # the first key of each line, whose value is the format

_MAX_VALUE_BYTES = 4 * 1024 * 1024
_VALUES = ("arguments", "result")
_PERSONAL = ("user", "session", "resources", "fingerprint", "attempt_id")
_DEFAULTS = {each.name: each.default for each in dataclasses.fields(Event) if each.name not in _VALUES}


def line_of(event: Event, settings: Recording, process: str) -> bytes | None:
    """Returns an event's line, redacted and digested as configured, or None if `redact` drops it."""
    fields = {
        name: value for name, default in _DEFAULTS.items() if (value := getattr(event, name)) != default
    }
    if event.turn is not None:
        fields["turn"] = f"{process} {event.turn}"
    key = hashlib.sha256((settings.secret or "").encode(errors="surrogatepass")).digest()
    if event.fingerprint is not None:
        fields["fingerprint"] = _digest(event.fingerprint, key)
    if event.resources:
        fields["resources"] = list(event.resources)
    if (
        event.tool
        and not event.failed
        and not codec.is_representable([dict(event.arguments or {}), event.result])
    ):
        fields["storable"] = False
    values = _values(event, fields)
    line: dict[str, Any] | None = {**fields, **values}
    if settings.redact is not None:
        try:
            redacted = settings.redact({**fields, **values})
            line = None if redacted is None else dict(json.loads(_to_json(dict(redacted))))
        except Exception as error:
            logger.warning("redact raised %s, so a line is recorded without values", type(error).__name__)
            line = {name: each for name, each in fields.items() if name not in _PERSONAL}
    if line is None:
        return None
    return _to_json({MARKER: FORMAT, **(_digested(line, key) if settings.digests else line)}) + b"\n"


def _values(event: Event, fields: dict[str, Any]) -> dict[str, Any]:
    """Returns JSON copies of the arguments and the result, and adds the result's length to `fields`.

    A value that is too large or cyclic is left out, and so is a model's answer.
    """
    given: dict[str, Any] = {} if event.arguments is None else {"arguments": dict(event.arguments)}
    if event.tool is not None and (event.result is not None or event.fingerprint is not None):
        is_error = isinstance(event.result, BaseException)
        given["result"] = blame.text_of(event.result) if is_error else event.result
    values = {}
    for name, value in given.items():
        if (text := _bounded_json(value)) is not None:
            values[name] = json.loads(text)
            if name == "result":
                fields["characters"] = len(value if isinstance(value, str) else text.decode())
    return values


def _bounded_json(value: object) -> bytes | None:
    """Returns a value as JSON, or None if it is too large, is cyclic or cannot be serialised."""
    try:
        codec.encode(value, _MAX_VALUE_BYTES)  # this stops early on a huge or cyclic value
    except Unrepresentable as why:
        if isinstance(why, codec.TooLarge) or "cyclic" in str(why):
            return None
    try:
        text = _to_json(value)
    except Exception:
        return None
    return text if len(text) <= 2 * _MAX_VALUE_BYTES else None


def _to_json(value: object) -> bytes:
    try:
        return orjson.dumps(value, default=_json_default, option=orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError:  # a lone surrogate, or an integer beyond 64 bits
        return json.dumps(value, default=_json_default, separators=(",", ":")).encode()


def _json_default(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, tuple):
        return list(value)
    return value.model_dump() if hasattr(value, "model_dump") else str(value)


def _digested(line: dict[str, Any], key: bytes) -> dict[str, Any]:
    """Replaces a line's personal values by keyed digests, and drops its result."""
    kept = {name: value for name, value in line.items() if name not in _VALUES}
    kept |= {name: _digest(line[name], key) for name in ("user", "session") if name in line}
    if "resources" in line:
        kept["resources"] = ["*"]
    if isinstance(attempt := line.get("attempt_id"), str):  # it begins with an unkeyed digest
        kept["attempt_id"] = "-".join(_digest(part, key) for part in attempt.split("-"))
    if isinstance(arguments := line.get("arguments"), dict):
        kept["arguments"] = {name: _digest_argument(value, key) for name, value in arguments.items()}
    return {**kept, "digests": True}


def _digest_argument(value: object, key: bytes) -> object:
    """Digests an argument, and a list item by item, so that templates still match reads with writes."""
    if isinstance(value, list):
        return [_digest(each, key) for each in value]
    return value if value is None or value == "" else _digest(value, key)


def _digest(value: object, key: bytes) -> str:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), key=key, digest_size=12).hexdigest()
