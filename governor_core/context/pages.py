"""Keeps the whole of a result that was cut, for its own session to page through."""

import contextlib
from collections.abc import Callable

from governor_core._util.runtime import BLOCKING, run_sync
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import codec, digests
from governor_core.keys.digests import Caller
from governor_core.policy.tool import PAGER
from governor_core.stores.client.client import StoreClient, StoreScope
from governor_core.stores.protocol import PAGES, Clock

_KEPT_FOR = 3600.0
_MAX_BYTES = 32 * 1024 * 1024
_ROOM_FOR_LINES = 400


class Pages:
    def __init__(
        self, client: StoreClient, clock: Clock, text_limit: int, caller: Callable[[], Caller | None]
    ) -> None:
        """`caller` says whose call of the pager is running."""
        self._caller = caller
        self._client = client
        self._clock = clock
        self._size = text_limit - _ROOM_FOR_LINES
        self.tool = self._as_tool()

    async def keep(self, scope: StoreScope, caller: Caller, name: str, text: str) -> None:
        """Called at each step, so a result that the store has lost comes back from the transcript."""
        key = _key(caller, name)
        with contextlib.suppress(StoreError, Unrepresentable):
            entry, _ = await self._client.lookup(scope, key, (), caller.reader)
            if entry is None or entry.expires < self._clock() + _KEPT_FOR / 2:
                await self._client.put(
                    scope, key, caller.reader, PAGES, codec.encode(text, _MAX_BYTES), _KEPT_FOR
                )

    def _as_tool(self) -> Callable[..., str]:
        def read(result_id: str, start: int = 0) -> str:
            """Reads on in a tool result that was cut short, from the character numbered `start`."""
            return self._page(str(result_id), int(start))

        read.__name__ = read.__qualname__ = PAGER
        return read

    def _page(self, name: str, start: int) -> str:
        caller, text = self._caller(), None
        with contextlib.suppress(StoreError, Unrepresentable):
            if caller is not None:
                entry, _ = run_sync(
                    self._client.lookup(StoreScope(BLOCKING), _key(caller, name), (), caller.reader)
                )
                text = codec.decode(entry.payload) if entry else None
        if not isinstance(text, str):
            return "Error: that result was not found in this conversation. Call its tool again, for less."
        if not 0 <= start < len(text):
            return f"Error: start must be from 0 to {len(text) - 1}."
        end = min(start + self._size, len(text))
        more = f" To read on, use start={end}." if end < len(text) else " That is the end."
        return f"[toolgovernor] Characters {start:,} to {end:,} of {len(text):,}.{more}\n{text[start:end]}"


def _key(caller: Caller, name: str) -> str:
    return caller.key_for(digests.digest_of("page", name), "session")
