"""Changes that must reach the store: a write's hold, a leased record and a clearing.

An operation sends its whole present state. So it can be sent again after a failure, to renew its lease, or
to a store that has lost it, and two threads that send it at once do no harm.
"""

import os
import time
from collections.abc import Callable

from governor_core.keys.marks import Marks
from governor_core.stores.protocol import (
    Change,
    Clock,
    ProvisionalChange,
    Record,
    Store,
    StoreCall,
    new_tuple,
)

# How long the store treats a silent process as alive. Leases are renewed three times as often.
LEASE = 3.0
_FOR_EVER = 1e9


def lease_on(store: Store) -> float:
    """The length of a lease. A store in this process dies with it, so its leases need no renewal."""
    return LEASE if store.shared else _FOR_EVER


class Operation:
    """Something that is running or has ended.

    Attributes:
        blocks_hits: Whether the governor must serve no hit while the store has not recorded it.
    """

    blocks_hits = True

    def __init__(self) -> None:
        self.running = True
        self.sent_at = time.monotonic()

    @property
    def method(self) -> str:
        """The store's method that records it now."""
        raise NotImplementedError

    def calls(self, store: Store, running: bool) -> list[StoreCall]:
        """The calls that record it in this state."""
        raise NotImplementedError

    def note_sent(self, running: bool, at: float) -> None:
        self.sent_at = at

    def before_renewal(self) -> None:
        """Called each time that its lease is about to be renewed."""

    def send(self, store: Store) -> None:
        """Records it directly, with no breaker and no batching."""
        while True:
            running, at = self.running, time.monotonic()
            for name, arguments in self.calls(store, running):
                getattr(store, name)(*arguments)
            self.note_sent(running, at)
            if running == self.running:  # or a late renewal would outlive the end
                return


class WriteHold(Operation):
    """A write's hold on its marks. One that is ended at once is an invalidation."""

    def __init__(self, id: str, marks: Marks, cause: str, clock: Clock, grace: float) -> None:
        super().__init__()
        self.change = new_tuple(Change, (id, marks, _printable(cause)))
        self._narrowed: ProvisionalChange | None = None
        self._logged: Change | None = None
        self._clock = clock
        self._grace = grace
        self._grace_ends: float | None = None

    def make_provisional(self) -> None:
        """Says, before it is first sent, that `narrow` may follow."""
        self.change = ProvisionalChange(*self.change)

    def narrow(self, marks: Marks) -> None:
        """Makes its end change these marks, and only release those that it holds."""
        narrowed = ProvisionalChange(*self.change)
        narrowed.actual = marks
        self._narrowed = narrowed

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

    @property
    def method(self) -> str:
        return "begin" if self.running else "end"

    def calls(self, store: Store, running: bool) -> list[StoreCall]:
        if running:
            return [("begin", (self.change, lease_on(store), self._grace))]
        grace, logged = self.grace_left, self._logged
        ending = ("end", (self.change if grace else self._narrowed or self.change, grace))
        return [ending] if logged is None else [ending, ("end", (logged, 0.0))]

    def note_sent(self, running: bool, at: float) -> None:
        self.sent_at = at
        if not running:
            self._logged = None  # sent again, it would hide the writes that have come since


def _printable(cause: str) -> str:
    """Makes a cause safe to store and show. It is a tool's name, which a model can make up."""
    if len(cause) <= 100 and cause.isprintable():
        return cause
    return "".join(each if each.isprintable() else "?" for each in cause[:100])


class Clearing(Operation):
    """Makes every entry stale."""

    method = "clear"

    def __init__(self) -> None:
        super().__init__()
        self.running = False

    def calls(self, store: Store, running: bool) -> list[StoreCall]:
        return [("clear", ())]


class LeasedRecord(Operation):
    """A record that this process owns while something runs. It outlives its lease by `beyond` seconds."""

    blocks_hits = False
    method = "swap"
    # Set where it is safe to give the record up once its owner's thread or event loop has stopped.
    owner_is_alive: Callable[[], bool] | None = None

    def __init__(
        self, key: str, data: Callable[[], bytes], beyond: float = 0.0, *, durable: bool = False
    ) -> None:
        super().__init__()
        self.key = key
        self.token = os.urandom(12).hex()
        self.durable = durable
        self._data = data
        self._beyond = beyond
        self._final: Record | None = None

    def end(self, data: bytes | None = None, seconds: float = 0.0) -> "LeasedRecord":
        """Leaves `data` in its place for that long, or nothing."""
        self._final = None if data is None else Record(f"{self.token}-ended", data, seconds)
        self.running = False
        return self

    def before_renewal(self) -> None:
        if self.owner_is_alive is not None and not self.owner_is_alive():
            self.end()

    def while_running(self, store: Store) -> Record:
        return Record(self.token, self._data(), self._beyond + lease_on(store))

    def calls(self, store: Store, running: bool) -> list[StoreCall]:
        return [
            ("swap", (self.key, self.token, self.while_running(store) if running else self._final, False))
        ]
