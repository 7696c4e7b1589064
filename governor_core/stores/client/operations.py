"""Things that the store must come to know.

A duty sends its present state, never a step. So it can be sent again after a failure, as a heartbeat, or
to a store that has lost it, and two threads that send it at once do no harm.
"""

import os
import time
from collections.abc import Callable

from governor_core.keys.marks import Marks
from governor_core.stores.protocol import Change, Clock, Record, Store, new_tuple

# How long the store takes a silent process for alive. Heartbeats come three times as often.
LEASE = 3.0
_FOR_EVER = 1e9


def lease_on(store: Store) -> float:
    """A store in this process dies with it, and needs no heartbeat."""
    return LEASE if store.shared else _FOR_EVER


class Operation:
    blocks_hits = True

    def __init__(self) -> None:
        self.running = True
        self.sent_at = time.monotonic()

    def send(self, store: Store) -> None:
        while True:
            running = self.running
            self._send(store, running)
            if running == self.running:  # or a late heartbeat would outlive the end
                self.sent_at = time.monotonic()
                return

    def heartbeat(self, store: Store) -> None:
        self.send(store)

    def _send(self, store: Store, running: bool) -> None:
        raise NotImplementedError


class WriteHold(Operation):
    """A write's hold on its marks. One that is ended at once is an invalidation."""

    def __init__(self, id: str, marks: Marks, cause: str, clock: Clock, grace: float) -> None:
        super().__init__()
        self.change = new_tuple(Change, (id, marks, _printable(cause)))
        self._logged: Change | None = None
        self._clock = clock
        self._grace = grace
        self._grace_ends: float | None = None

    def log(self, marks: Marks, entry: str) -> None:
        """Adds marks that are changed at its end, and are never held."""
        self._logged = Change(f"{self.change.id}w", marks, _printable(entry))

    def end(self, *, may_still_land: bool = False) -> "WriteHold":
        self._grace_ends = self._clock() + self._grace if may_still_land else None
        self.running = False
        return self

    @property
    def grace_left(self) -> float:
        return 0.0 if self._grace_ends is None else max(0.0, self._grace_ends - self._clock())

    def _send(self, store: Store, running: bool) -> None:
        if running:
            store.begin(self.change, lease_on(store), self._grace)
        else:
            store.end(self.change, self.grace_left)
            if (logged := self._logged) is not None:
                store.end(logged, 0.0)
                self._logged = None  # sent again, it would hide the writes that have come since


def _printable(cause: str) -> str:
    """A model chooses a cause, as it is a tool's name."""
    if len(cause) <= 100 and cause.isprintable():
        return cause
    return "".join(each if each.isprintable() else "?" for each in cause[:100])


class Clearing(Operation):
    def __init__(self) -> None:
        super().__init__()
        self.running = False

    def _send(self, store: Store, running: bool) -> None:
        store.clear()


class LeasedRecord(Operation):
    """A record that is ours while something runs. It outlives our silence by `beyond` seconds."""

    blocks_hits = False
    # Where it is safe to give the claim up for an owner whose thread or event loop has stopped.
    owner_is_alive: Callable[[], bool] | None = None

    def __init__(
        self, key: str, data: Callable[[], bytes], beyond: float = 0.0, *, durable: bool = False
    ) -> None:
        super().__init__()
        self.key = key
        self.token = os.urandom(12).hex()
        self._data = data
        self._beyond = beyond
        self._durable = durable
        self._final: Record | None = None

    def take(self, store: Store, replacing: str | None) -> Record | None:
        """Returns the record that stands in its way, if any."""
        other = store.swap(self.key, replacing, self._while_running(store), self._durable)
        if other is None and not self.running:  # its caller was cancelled meanwhile
            self.send(store)
        return other

    def end(self, data: bytes | None = None, seconds: float = 0.0) -> "LeasedRecord":
        """Leaves `data` in its place for that long, or nothing."""
        self._final = None if data is None else Record(f"{self.token}-ended", data, seconds)
        self.running = False
        return self

    def heartbeat(self, store: Store) -> None:
        if self.owner_is_alive is not None and not self.owner_is_alive():
            self.end()
        self.send(store)

    def _while_running(self, store: Store) -> Record:
        return Record(self.token, self._data(), self._beyond + lease_on(store))

    def _send(self, store: Store, running: bool) -> None:
        store.swap(self.key, self.token, self._while_running(store) if running else self._final, False)
