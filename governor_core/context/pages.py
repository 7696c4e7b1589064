"""Stores the full text of a truncated result, so that the same session can read it a page at a time."""

import contextlib
from collections.abc import Callable, Iterable

from governor_core._util.runtime import BLOCKING, run_sync
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import codec, digests
from governor_core.keys.digests import Caller
from governor_core.policy.tool import PAGER
from governor_core.stores.client.client import StoreClient, StoreScope
from governor_core.stores.protocol import PAGES, Clock

_TTL = 3600.0
_MAX_BYTES = 32 * 1024 * 1024
_HEADING_ALLOWANCE = 400


class Pages:
    """Stores truncated results, and provides the pager tool with which a model reads them."""

    def __init__(
        self, client: StoreClient, clock: Clock, text_limit: int, caller: Callable[[], Caller | None]
    ) -> None:
        """`caller` returns the caller whose call of the pager tool is running."""
        self._caller = caller
        self._client = client
        self._clock = clock
        self._page_size = text_limit - _HEADING_ALLOWANCE
        self.tool = self._as_tool()

    def prefetch(self, scope: StoreScope, caller: Caller, names: Iterable[str]) -> None:
        """Prefetches what `keep` reads for these results."""
        self._client.prefetch(scope, [("lookup", (_key(caller, name), (), caller.reader)) for name in names])

    async def keep(self, scope: StoreScope, caller: Caller, name: str, text: str) -> None:
        """Stores a result's full text, unless it is already stored and not near its expiry.

        This is called at each step, so a result that the store has lost is restored from the transcript.
        The save is deferred to the scope's next round trip.
        """
        key = _key(caller, name)
        # Unbounded, since the model is told that it can read the rest.
        with contextlib.suppress(StoreError, Unrepresentable), scope.unbounded():
            entry, _ = await self._client.lookup(scope, key, (), caller.reader)
            if entry is None or entry.expires < self._clock() + _TTL / 2:
                await self._client.put(
                    scope, key, caller.reader, PAGES, codec.encode(text, _MAX_BYTES), _TTL, defer=True
                )

    async def flush(self, scope: StoreScope) -> None:
        """Sends the saves that `keep` has deferred."""
        await self._client.flush(scope)

    def _as_tool(self) -> Callable[..., str]:
        """Builds the pager tool. The inner docstring is the description that models are sent."""

        def read(result_id: str, start: int = 0) -> str:
            """Reads on in a tool result that was cut short, from the character numbered `start`."""
            return self._page(str(result_id), int(start))

        read.__name__ = read.__qualname__ = PAGER
        return read

    def _page(self, name: str, start: int) -> str:
        """Returns one page of a stored result under a heading, or an error message for the model."""
        caller, text = self._caller(), None
        with contextlib.suppress(StoreError, Unrepresentable):
            if caller is not None:
                entry, _ = run_sync(
                    self._client.lookup(StoreScope(BLOCKING), _key(caller, name), (), caller.reader)
                )
                text = codec.decode(entry.payload) if entry else None
        if not isinstance(text, str):
            return (
                "Error: that result was not found in this conversation. Call its tool again and ask for less."
            )
        if not 0 <= start < len(text):
            return f"Error: start must be from 0 to {len(text) - 1}."
        end = min(start + self._page_size, len(text))
        more = f" To read on, use start={end}." if end < len(text) else " That is the end."
        return f"[toolgovernor] Characters {start:,} to {end:,} of {len(text):,}.{more}\n{text[start:end]}"


def _key(caller: Caller, name: str) -> str:
    return caller.key_for(digests.digest_of("page", name), "session")
