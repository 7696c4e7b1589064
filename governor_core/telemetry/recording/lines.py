"""An event as a line of a recording, in format 1. docs/traces.md describes it."""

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
            line = None if redacted is None else dict(json.loads(_text(dict(redacted))))
        except Exception as error:
            logger.warning("redact raised %s, so a line is recorded without values", type(error).__name__)
            line = {name: each for name, each in fields.items() if name not in _PERSONAL}
    if line is None:
        return None
    return _text({MARKER: FORMAT, **(_digested(line, key) if settings.digests else line)}) + b"\n"


def _values(event: Event, fields: dict[str, Any]) -> dict[str, Any]:
    """Copies, as JSON values. One that is too large or cyclic is left out. So is what a model said."""
    given: dict[str, Any] = {} if event.arguments is None else {"arguments": dict(event.arguments)}
    if event.tool is not None and (event.result is not None or event.fingerprint is not None):
        is_error = isinstance(event.result, BaseException)
        given["result"] = blame.text_of(event.result) if is_error else event.result
    values = {}
    for name, value in given.items():
        if (text := _bounded_text(value)) is not None:
            values[name] = json.loads(text)
            if name == "result":
                fields["characters"] = len(value if isinstance(value, str) else text.decode())
    return values


def _bounded_text(value: object) -> bytes | None:
    try:
        codec.encode(value, _MAX_VALUE_BYTES)  # whose walk stops early
    except Unrepresentable as why:
        if isinstance(why, codec.TooLarge) or "cyclic" in str(why):
            return None
    try:
        text = _text(value)
    except Exception:
        return None
    return text if len(text) <= 2 * _MAX_VALUE_BYTES else None


def _text(value: object) -> bytes:
    try:
        return orjson.dumps(value, default=_plain, option=orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError:  # a lone surrogate, or an integer beyond 64 bits
        return json.dumps(value, default=_plain, separators=(",", ":")).encode()


def _plain(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, tuple):
        return list(value)
    return value.model_dump() if hasattr(value, "model_dump") else str(value)


def _digested(line: dict[str, Any], key: bytes) -> dict[str, Any]:
    kept = {name: value for name, value in line.items() if name not in _VALUES}
    kept |= {name: _digest(line[name], key) for name in ("user", "session") if name in line}
    if "resources" in line:
        kept["resources"] = ["*"]
    if isinstance(attempt := line.get("attempt_id"), str):  # which begins with a digest that has no key
        kept["attempt_id"] = "-".join(_digest(part, key) for part in attempt.split("-"))
    if isinstance(arguments := line.get("arguments"), dict):
        kept["arguments"] = {name: _argument(value, key) for name, value in arguments.items()}
    return {**kept, "digests": True}


def _argument(value: object, key: bytes) -> object:
    """One digest for each item, so that a resource template still matches a read with a write."""
    if isinstance(value, list):
        return [_digest(each, key) for each in value]
    return value if value is None or value == "" else _digest(value, key)


def _digest(value: object, key: bytes) -> str:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), key=key, digest_size=12).hexdigest()
