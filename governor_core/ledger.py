"""The stages' way to the store."""

import os
from collections.abc import Mapping

from governor_core.marks import Marks
from governor_core.runtime import Runtime
from governor_core.stores.protocol import Change, Entry, Size, Store, Survey


def new_change(marks: Marks, cause: str) -> Change:
    return Change(os.urandom(12).hex(), marks, cause)


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def lookup(
        self, runtime: Runtime, key: str | None, marks: Marks, reader: str
    ) -> tuple[Entry | None, Survey]:
        return self._store.lookup(key, marks, reader)

    async def save(
        self, runtime: Runtime, key: str, entry: Entry, marks: Marks, reader: str, ttl: float
    ) -> Survey:
        return self._store.save(key, entry, marks, reader, ttl)

    async def begin(self, runtime: Runtime, change: Change) -> None:
        self._store.begin(change)

    async def end(self, runtime: Runtime, change: Change, grace: float = 0.0) -> None:
        self._store.end(change, grace)

    def end_soon(self, change: Change, grace: float) -> None:
        """For a caller that can no longer wait, as when it was cancelled."""
        self._store.end(change, grace)

    async def clear(self, runtime: Runtime) -> None:
        self._store.clear()

    async def sizes(self, runtime: Runtime) -> Mapping[str, Size]:
        return self._store.sizes()

    async def close(self, runtime: Runtime) -> None:
        self._store.close()
