"""Remembers what became of a user's messages, for applications that send their own copy of the history."""

import contextlib
from collections.abc import Mapping

from governor_core import codec, keys
from governor_core.errors import StoreError, Unrepresentable
from governor_core.inbound.desk import FORMAT, Desk
from governor_core.stores.protocol import REWRITES, Entry

_KEPT_FOR = 7 * 86400.0
_MAX_REWRITES = 100
_MAX_CHARACTERS = 500_000


def name_of(before: str, text: str) -> str:
    """Names a message by the one before it too, so that one "yes" is not taken for another."""
    return keys.digest_of(before, text)


async def rewrites_at(desk: Desk) -> Mapping[str, str]:
    with contextlib.suppress(StoreError, Unrepresentable, TypeError, ValueError):
        entry, _ = await desk.ledger.lookup(desk.visit, _key(desk), (), desk.caller.reader)
        version, rewrites = codec.decode(entry.payload) if entry else (None, {})
        if version == FORMAT:
            return dict(rewrites)
    return {}


async def remember(desk: Desk, name: str, text: str | None) -> None:
    """With None, forgets an earlier verdict on a message that has now passed as it is."""
    earlier = await rewrites_at(desk)
    if earlier.get(name) == text:
        return
    kept = [item for item in {**earlier, name: text}.items() if item[1] is not None][-_MAX_REWRITES:]
    while len(kept) > 1 and sum(len(each or "") for _, each in kept) > _MAX_CHARACTERS:
        del kept[0]
    with contextlib.suppress(StoreError, Unrepresentable):
        _, survey = await desk.ledger.lookup(desk.visit, None, (), desk.caller.reader)
        entry = Entry(REWRITES, codec.encode([FORMAT, dict(kept)]), survey.now, desk.clock() + _KEPT_FOR)
        await desk.ledger.ask(
            desk.visit, desk.ledger.store.save, _key(desk), entry, desk.caller.reader, _KEPT_FOR
        )


def _key(desk: Desk) -> str:
    return desk.caller.key_for("rewrites", "user" if desk.caller.lasts_one_run else "session")
