"""Sees duties through: sends again those that failed, and keeps the leases of those that are running."""

import atexit
import contextlib
import threading
import time
import weakref

from governor_core._util import forks
from governor_core.errors import StoreError
from governor_core.stores.client.circuit_breaker import Breaker
from governor_core.stores.client.operations import LEASE, Clearing, Operation, WriteHold
from governor_core.stores.protocol import Store
from governor_core.telemetry.events import EventKind, Events, logger

_ROUND = 0.1
_HEARTBEAT = LEASE / 3
_MAX_PENDING = 1000
_MAX_GRACES = 10_000

_outboxes: "weakref.WeakSet[Outbox]" = weakref.WeakSet()


class Outbox:
    """Its thread runs only while there is something to do.

    Attributes:
        owed: Changes that the store has not heard of. While there is one, this governor serves no hit.
    """

    def __init__(self, store: Store, breaker: Breaker, events: Events) -> None:
        self._events = events
        self._store = store
        self._breaker = breaker
        self.epoch: str | None = None
        self.pending: dict[Operation, None] = {}
        self._closed = False
        self._after_fork()
        forks.watch(self)
        _outboxes.add(self)

    def _after_fork(self) -> None:
        # What is running belongs to the parent. An unrecorded change makes the child's hits stale too.
        self.pending = {Clearing(): None} if self.pending else {}
        self._lock = threading.Lock()
        self._flushing = threading.Lock()
        self._unsent: dict[Operation, None] = {}
        self._running: set[Operation] = set()
        self._graces: dict[WriteHold, None] = {}
        self._thread: threading.Thread | None = None

    def track(self, operation: Operation) -> None:
        """Notes a duty's state before it is sent."""
        if not self._store.shared:
            return
        with self._lock:
            if operation.running:
                self._running.add(operation)
            else:
                self._running.discard(operation)
                if not (
                    isinstance(operation, WriteHold)
                    and operation.grace_left
                    and len(self._graces) < _MAX_GRACES
                ):
                    return
                self._graces[operation] = None
            self._wake()

    def enqueue(self, operation: Operation) -> None:
        with self._lock:
            queue = self.pending if operation.blocks_hits else self._unsent
            queue[operation] = None
            if len(self.pending) > _MAX_PENDING:
                # Clearing covers any number of writes that are over; only what still holds must be told.
                holding = [
                    each
                    for each in self.pending
                    if isinstance(each, WriteHold) and (each.running or each.grace_left)
                ]
                self.pending = dict.fromkeys([Clearing(), *holding[-_MAX_PENDING // 2 :]])
            if len(self._unsent) > _MAX_PENDING:  # a claim that is never ended lapses into "unknown"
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
        for operation in lost:
            self.enqueue(operation)

    def flush(self, seconds: float) -> None:
        """Sends what is owed, for about that long at most. Raises `StoreError`."""
        if not self._flushing.acquire(blocking=False):
            return
        try:
            deadline = time.monotonic() + seconds
            with self._lock:
                operations = [*self.pending, *self._unsent]
            for operation in operations:
                was_running = operation.running
                self._breaker.through(operation.send, self._store)
                with self._lock:
                    if was_running == operation.running:
                        self.pending.pop(operation, None)
                        self._unsent.pop(operation, None)
                if time.monotonic() > deadline:
                    return
        finally:
            self._flushing.release()

    def close(self) -> None:
        """Makes a last try, past the breaker. Calls that are still running keep their heartbeat."""
        with self._flushing, self._lock:
            self._closed = True
            self._graces.clear()
            operations, self.pending, self._unsent = [*self.pending, *self._unsent], {}, {}
        try:
            for operation in operations:
                operation.send(self._store)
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
                self._running = {operation for operation in self._running if operation.running}
                self._graces = {hold: None for hold in self._graces if hold.grace_left}
                waiting = not self._closed and (self.pending or self._unsent or self._graces)
                if not waiting and not self._running:
                    self._thread = None
                    return
                now = time.monotonic()
                due = sorted(
                    (each for each in self._running if now - each.sent_at >= _HEARTBEAT), key=_sent_at
                )
            with contextlib.suppress(StoreError):
                for operation in due:
                    self._breaker.through(operation.heartbeat, self._store)
                self.flush(_HEARTBEAT / 2)
                if self._graces and now - probed_at >= _HEARTBEAT:
                    probed_at = now
                    epoch = self._breaker.through(self._store.lookup, None, (), "")[1].now.epoch
                    if epoch != self.epoch:
                        self.note_epoch(epoch)


def _sent_at(operation: Operation) -> float:
    return operation.sent_at


@atexit.register
def _close_all() -> None:
    for outbox in list(_outboxes):
        outbox.close()
