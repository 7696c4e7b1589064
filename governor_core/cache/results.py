"""Packs a result for a store, and makes an outcome of one that was packed."""

from typing import Any

from governor_core.errors import Unrepresentable
from governor_core.keys import codec, codec_classes
from governor_core.outcome import Outcome, Status

_VALUE, _VALUE_AND_EXTRA = b"v", b"x"


def pack(outcome: Outcome[Any], max_bytes: int, in_memory: bool = False) -> bytes:
    """Raises `Unrepresentable`.

    For our own memory store, ASCII text is left as it is: it cannot be changed, and weighs its length.
    """
    if outcome.extra is None:
        value = outcome.value
        if in_memory and type(value) is str and value.isascii() and len(value) < max_bytes:
            return value  # type: ignore[return-value]
        return _VALUE + codec.encode(value, max_bytes)
    return _VALUE_AND_EXTRA + codec.encode([outcome.value, outcome.extra], max_bytes)


def unpack(payload: bytes | str, status: Status, reason: str, function: object = None) -> Outcome[Any]:
    """A copy of its own for each caller. Raises `Unrepresentable`.

    `function` is the tool's, whose return annotation can name a class that only other processes have met.
    """
    if isinstance(payload, str):
        return Outcome(status, reason, payload)
    try:
        stored = codec.decode(payload, 1)
    except Unrepresentable:
        if function is None:
            raise
        codec_classes.register_return_type(function)
        stored = codec.decode(payload, 1)
    if payload[:1] == _VALUE:
        return Outcome(status, reason, stored)
    outcome = Outcome(status, reason, stored[0])
    outcome.extra = stored[1]
    return outcome
