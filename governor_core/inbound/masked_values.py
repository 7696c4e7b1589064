"""Keeps a session's masked values in the store, so that any worker can give them back to its tools.

A value is scrambled with the session's id, its user and the placeholder. That keeps it out of sight in a
dump or a backup. It does not stop someone who has the store and can guess those names.
"""

import base64
import hashlib
from collections.abc import Mapping
from typing import Any

from governor_core._util import placeholders
from governor_core.chain.conversation import ConversationState, Fields
from governor_core.errors import StoreError
from governor_core.keys.digests import Caller

_MAX_VALUES = 500
_MAX_CHARACTERS = 200_000


async def save(conversation: ConversationState, kinds: Mapping[str, str], ttl: float) -> dict[str, str]:
    """Stores values, given with their kinds, and returns the placeholder of each.

    A value that the session has already keeps its placeholder. If the store fails, the placeholders
    stand for nothing.
    """
    caller, now = conversation.caller, conversation.clock()
    fresh = {value: placeholders.new(kind) for value, kind in kinds.items()}

    def names_in(record: Fields | None) -> dict[str, str]:
        known = {value: name for name, value in _values_in(record, caller, now).items()}
        return {value: known.get(value, name) for value, name in fresh.items()}

    def with_values(record: Fields | None) -> Fields:
        added = {name: [_seal(caller, name, value), now + ttl] for value, name in names_in(record).items()}
        earlier = record["values"].items() if record else ()
        kept: list[tuple[str, Any]] = [
            *(each for each in earlier if each[1][1] > now and each[0] not in added),
            *added.items(),
        ]
        del kept[:-_MAX_VALUES]
        size = sum(len(sealed) for _, (sealed, _) in kept)
        while size > _MAX_CHARACTERS and len(kept) > 1:
            size -= len(kept.pop(0)[1][0])
        return {"values": dict(kept), "expires": max(until for _, (_, until) in kept)}

    try:
        return names_in(await conversation.change(_key(caller), with_values)) if ttl else fresh
    except StoreError:
        return fresh


async def load(conversation: ConversationState, caller: Caller) -> dict[str, str]:
    """Returns a caller's values by their placeholders. Raises `StoreError`."""
    return _values_in(await conversation.read(_key(caller)), caller, conversation.clock())


def _key(caller: Caller) -> str:
    return caller.key_for("masked", "session")


def _values_in(record: Fields | None, caller: Caller, now: float) -> dict[str, str]:
    stored = record["values"].items() if record else ()
    return {name: _unseal(caller, name, sealed) for name, (sealed, until) in stored if until > now}


def _seal(caller: Caller, placeholder: str, value: str) -> str:
    return base64.b64encode(_scrambled(caller, placeholder, value.encode(errors="surrogatepass"))).decode()


def _unseal(caller: Caller, placeholder: str, sealed: str) -> str:
    return _scrambled(caller, placeholder, base64.b64decode(sealed)).decode(errors="surrogatepass")


def _scrambled(caller: Caller, placeholder: str, data: bytes) -> bytes:
    """Applied twice, it gives the data back. Each placeholder has one value, so no pad is used for two."""
    pad = hashlib.shake_256(ascii((caller.user, caller.session, placeholder)).encode()).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(pad)).to_bytes(len(data))
