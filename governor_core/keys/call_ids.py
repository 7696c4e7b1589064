"""Makes the ids of tool calls, and knows those of the governor's own calls by their checksum."""

import hashlib
import os
import string
from typing import Literal, TypeAlias, get_args

from governor_core._util import validate

# The kinds of step that the governor takes in the model's place.
OwnKind: TypeAlias = Literal["replayed", "confirmed", "read_ahead"]
_ID_CHARACTERS = string.digits + string.ascii_letters
_ID_RANDOM, _ID_CHECK = 5, 4  # Mistral takes only ids of nine letters or digits
_REASONED = "replayed without its reasoning"


def new_call_id() -> str:
    """Makes a random id for a tool call that has none."""
    return f"call_{os.urandom(12).hex()}"


def own_call_id(kind: OwnKind, *, reasoned: bool = False) -> str:
    """Makes the id of a call that the governor makes in the model's place.

    It is five random letters or digits, and four that are a checksum of those and of the kind.
    `reasoned` records that the original of a replayed call came with reasoning.
    """
    validate.choice("kind", kind, get_args(OwnKind))
    label = _REASONED if reasoned and kind == "replayed" else kind
    return _with_checksum(_as_characters(os.urandom(8), _ID_RANDOM), label)


def own_kind_of(call_id: str | None) -> OwnKind | None:
    """Returns the kind that `own_call_id` made this id for, or None for any other id.

    A model's id passes only if it has nine characters, and then about once in 3.7 million.
    """
    if replaces_reasoning(call_id):
        return "replayed"
    kinds: tuple[OwnKind, ...] = get_args(OwnKind)
    return next((kind for kind in kinds if _has_checksum(call_id, kind)), None)


def replaces_reasoning(call_id: str | None) -> bool:
    """Returns whether this is the id of a replayed call whose original came with reasoning."""
    return _has_checksum(call_id, _REASONED)


def _has_checksum(call_id: str | None, label: str) -> bool:
    if not isinstance(call_id, str) or len(call_id) != _ID_RANDOM + _ID_CHECK or not call_id.isascii():
        return False
    return _with_checksum(call_id[:_ID_RANDOM], label) == call_id


def _with_checksum(start: str, label: str) -> str:
    # These ids stay in users' saved conversations, so the formula must never change.
    return start + _as_characters(
        hashlib.sha256(f"toolgovernor {label} {start}".encode()).digest(), _ID_CHECK
    )


def _as_characters(data: bytes, length: int) -> str:
    number, base = int.from_bytes(data), len(_ID_CHARACTERS)
    return "".join(_ID_CHARACTERS[number // base**place % base] for place in range(length))
