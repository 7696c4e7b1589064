"""One conversation's state in the store, as small JSON records in format 1."""

import json
import os
from collections.abc import Callable
from typing import Any, TypeAlias

from governor_core.chain.turns import Turn
from governor_core.errors import StoreError
from governor_core.keys import digests
from governor_core.keys.digests import Caller
from governor_core.stores.client.client import StoreClient, StoreScope
from governor_core.stores.protocol import Clock, Record

FORMAT = 1

Fields: TypeAlias = dict[str, Any]

_ATTEMPTS = 50
_LINGER = 5.0


class ConversationState:
    """Reads and changes one conversation's records. Each method raises `StoreError`.

    A record is a dict of fields, among them `expires`, a time by the governor's clock.
    """

    __slots__ = ("caller", "client", "clock", "position", "scope", "turn")

    def __init__(
        self, client: StoreClient, clock: Clock, scope: StoreScope, caller: Caller, turn: Turn | None
    ) -> None:
        self.client = client
        self.clock = clock
        self.scope = scope
        self.caller = caller
        self.turn = turn
        self.position: str | None = None  # of the message that is being admitted, in its transcript

    def key_for(self, topic: str, *whose: str | None) -> str:
        """The key of a record of the conversation, or with `whose` of one party to it."""
        session = self.caller.audiences["session"]
        return f"{topic}:{digests.digest_of(session, *whose) if whose else session}"

    def prefetch(self, key: str) -> None:
        """Has a record read in the scope's next round trip, so that `read` or `change` needs one fewer."""
        self.client.prefetch(self.scope, [("read", (key,))])

    async def read(self, key: str) -> Fields | None:
        return self._fields_of(await self._request(self.client.store.read, key))

    async def change(
        self,
        key: str,
        change: Callable[[Fields | None], Fields | None],
        linger: float = _LINGER,
        *,
        with_expired: bool = False,
    ) -> Fields | None:
        """Replaces a record atomically, or with None removes it. Returns what was there before.

        The store keeps a record for `linger` seconds after it expires, and only `with_expired` sees it then.
        """
        store = self.client.store
        present = await self._request(store.read, key)
        for _ in range(_ATTEMPTS):
            before = self._fields_of(present, with_expired)
            after = change(before)
            if after == before:
                return before
            # Never deleted, since a swap succeeds where there is no record, whatever token it expects.
            fields, lasts = after or {}, (after or before or {})["expires"] - self.clock()
            data = json.dumps({**fields, "format": FORMAT}).encode()
            new = Record(os.urandom(8).hex(), data, max(lasts, 0) + (linger if after else _LINGER))
            present = await self._request(store.swap, key, present and present.token, new, False)
            if present is None:
                return before if before and (with_expired or before["expires"] > self.clock()) else None
        raise StoreError("a conversation's state is being changed by too many at once")

    async def _request(self, method: Callable[..., Record | None], *arguments: object) -> Record | None:
        with self.scope.unbounded():  # a slow store must not hide a stop command or a confirmation
            return await self.client.request(self.scope, method, *arguments)

    def _fields_of(self, record: Record | None, with_expired: bool = False) -> Fields | None:
        try:
            fields: Fields = json.loads(record.data) if record else {}
            is_known = fields and fields["format"] == FORMAT
            return fields if is_known and (fields["expires"] > self.clock() or with_expired) else None
        except (ValueError, LookupError, TypeError):
            return None
