"""Atomic counters with limits, which are kept in the store if it is shared and otherwise in this process."""

import contextlib
from collections.abc import Callable
from typing import NamedTuple

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache
from governor_core.chain.conversation import ConversationState, Fields
from governor_core.errors import StoreError

_MAX_NAMES = 1000
_MAX_LOCAL_NAMES = 100_000


class Slot(NamedTuple):
    """One unit of the counter `name` in `scope`, which allows `limit` units in each `window` of seconds."""

    scope: str
    name: str
    limit: int
    window: float
    is_local: bool = False


class Counts:
    """Takes and returns slots, for call caps and for limits on loading an image."""

    def __init__(self) -> None:
        self._local: LRUCache[str, Fields] = LRUCache(
            _MAX_LOCAL_NAMES, lambda fields: 1 + len(fields["counts"])
        )
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()

    async def take(self, conversation: ConversationState, slot: Slot) -> bool:
        """Increments the slot's counter unless it is at its limit, and returns whether it did."""
        return await self._add(conversation, slot, 1) < slot.limit

    async def give_back(self, conversation: ConversationState, slot: Slot) -> None:
        """Decrements the slot's counter."""
        await self._add(conversation, slot, -1)

    async def _add(self, conversation: ConversationState, slot: Slot, delta: int) -> int:
        """Adds `delta` to a counter if the result is within its limits, and returns the previous count."""
        now = conversation.clock()

        def unexpired(fields: Fields | None) -> Fields:
            return {name: each for name, each in (fields or {}).get("counts", {}).items() if each[1] > now}

        def changed(fields: Fields | None) -> Fields | None:
            counts = unexpired(fields)
            count, expires = counts.pop(slot.name, (0, now + slot.window))
            if not 0 <= count + delta <= slot.limit:
                return fields
            counts = dict([*counts.items(), (slot.name, [count + delta, expires])][-_MAX_NAMES:])
            return {"counts": counts, "expires": max(each[1] for each in counts.values())}

        return int(unexpired(await self._change(conversation, slot, changed)).get(slot.name, [0])[0])

    async def _change(
        self, conversation: ConversationState, slot: Slot, change: Callable[[Fields | None], Fields | None]
    ) -> Fields | None:
        """Updates a scope's counters atomically, and returns their previous values."""
        if conversation.client.store.shared and not slot.is_local:
            with contextlib.suppress(StoreError):  # if the store fails, each process counts locally
                return await conversation.change(f"counts:{slot.scope}", change)
        with self._lock:
            before = self._local.get(slot.scope)
            if (after := change(before)) is not None:
                self._local[slot.scope] = after
            return before
