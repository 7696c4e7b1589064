"""Sees duties through: sends again those that failed, and keeps the leases of those that are running."""

import atexit
import contextlib
import threading
import time
import weakref

from governor_core._util import forks
from governor_core.errors import StoreError
from governor_core.stores.client.circuit_breaker import Breaker
from governor_core.stores.client.operations import LEASE, Clearing, Duty, Hold
from governor_core.stores.protocol import Store
from governor_core.telemetry.events import EventKind, Events, logger

_ROUND = 0.1
_HEARTBEAT = LEASE / 3
_MAX_OWED = 1000
_MAX_GRACES = 10_000

_keepers: "weakref.WeakSet[Keeper]" = weakref.WeakSet()


class Keeper:
    """Its thread runs only while there is something to do.

    Attributes:
        owed: Changes that the store has not heard of. While there is one, this governor serves no hit.
    """

    def __init__(self, store: Store, breaker: Breaker, events: Events) -> None:
        self._events = events
        self._store = store
        self._breaker = breaker
        self.epoch: str | None = None
        self.owed: dict[Duty, None] = {}
        self._closed = False
        self._after_fork()
        forks.watch(self)
        _keepers.add(self)

    def _after_fork(self) -> None:
        # What is running belongs to the parent. An unrecorded change makes the child's hits stale too.
        self.owed = {Clearing(): None} if self.owed else {}
        self._lock = threading.Lock()
        self._paying = threading.Lock()
        self._unsent: dict[Duty, None] = {}
        self._running: set[Duty] = set()
        self._graces: dict[Hold, None] = {}
        self._thread: threading.Thread | None = None

    def track(self, duty: Duty) -> None:
        """Notes a duty's state before it is sent."""
        if not self._store.shared:
            return
        with self._lock:
            if duty.running:
                self._running.add(duty)
            else:
                self._running.discard(duty)
                if not (isinstance(duty, Hold) and duty.grace_left and len(self._graces) < _MAX_GRACES):
                    return
                self._graces[duty] = None
            self._wake()

    def owe(self, duty: Duty) -> None:
        with self._lock:
            queue = self.owed if duty.blocks_hits else self._unsent
            queue[duty] = None
            if len(self.owed) > _MAX_OWED:
                # Clearing covers any number of writes that are over; only what still holds must be told.
                holding = [
                    each for each in self.owed if isinstance(each, Hold) and (each.running or each.grace_left)
                ]
                self.owed = dict.fromkeys([Clearing(), *holding[-_MAX_OWED // 2 :]])
            if len(self._unsent) > _MAX_OWED:  # a claim that is never ended lapses into "unknown"
                del self._unsent[next(iter(self._unsent))]
            self._wake()

    def note_epoch(self, epoch: str) -> None:
        """A new epoch says that the store has lost our holds."""
        with self._lock:
            is_a_loss, self.epoch = self.epoch not in (None, epoch), epoch
            lost = [*self._running, *self._graces] if is_a_loss else [*self._graces]
        if is_a_loss and self._store.shared:
            reason = "the store was restarted, flushed or replaced, and may have lost once-only records"
            self._events.emit(EventKind.STORE, reason)
        for duty in lost:
            self.owe(duty)

    def pay(self, seconds: float) -> None:
        """Sends what is owed, for about that long at most. Raises `StoreError`."""
        if not self._paying.acquire(blocking=False):
            return
        try:
            deadline = time.monotonic() + seconds
            with self._lock:
                duties = [*self.owed, *self._unsent]
            for duty in duties:
                was_running = duty.running
                self._breaker.through(duty.send, self._store)
                with self._lock:
                    if was_running == duty.running:
                        self.owed.pop(duty, None)
                        self._unsent.pop(duty, None)
                if time.monotonic() > deadline:
                    return
        finally:
            self._paying.release()

    def close(self) -> None:
        """Makes a last try, past the breaker. Calls that are still running keep their heartbeat."""
        with self._paying, self._lock:
            self._closed = True
            self._graces.clear()
            duties, self.owed, self._unsent = [*self.owed, *self._unsent], {}, {}
        try:
            for duty in duties:
                duty.send(self._store)
        except Exception:
            logger.warning("closing with changes that the store never heard of; they show after each ttl")

    def _wake(self) -> None:
        if self._thread is None:
            self._thread = threading.Thread(target=self._keep, name="toolgovernor-keeper", daemon=True)
            with contextlib.suppress(RuntimeError):  # the interpreter is exiting
                self._thread.start()

    def _keep(self) -> None:
        probed_at = time.monotonic()
        while True:
            time.sleep(_ROUND)
            with self._lock:
                self._running = {duty for duty in self._running if duty.running}
                self._graces = {hold: None for hold in self._graces if hold.grace_left}
                waiting = not self._closed and (self.owed or self._unsent or self._graces)
                if not waiting and not self._running:
                    self._thread = None
                    return
                now = time.monotonic()
                due = sorted(
                    (each for each in self._running if now - each.sent_at >= _HEARTBEAT), key=_sent_at
                )
            with contextlib.suppress(StoreError):
                for duty in due:
                    self._breaker.through(duty.heartbeat, self._store)
                self.pay(_HEARTBEAT / 2)
                if self._graces and now - probed_at >= _HEARTBEAT:
                    probed_at = now
                    epoch = self._breaker.through(self._store.lookup, None, (), "")[1].now.epoch
                    if epoch != self.epoch:
                        self.note_epoch(epoch)


def _sent_at(duty: Duty) -> float:
    return duty.sent_at


@atexit.register
def _close_all() -> None:
    for keeper in list(_keepers):
        keeper.close()
