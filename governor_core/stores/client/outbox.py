"""Retries failed store writes and renews leases, in a background thread."""

import atexit
import contextlib
import math
import threading
import time
import weakref
from collections.abc import Callable, Sequence

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core.errors import StoreError
from governor_core.stores.client.operations import LEASE, Clearing, Operation, WriteHold
from governor_core.stores.client.sender import Sender
from governor_core.stores.protocol import Store
from governor_core.telemetry.events import EventKind, Events, logger

_ROUND = 0.1
_HEARTBEAT = LEASE / 3
# How long a dropped governor goes on trying to send its changes.
_LAST_TRIES = 2.0
_MAX_PENDING = 1000
_MAX_UNSENT = 50_000
_MAX_GRACES = 10_000

_outboxes: "weakref.WeakSet[Outbox]" = weakref.WeakSet()


class Outbox:
    """Its thread runs only while there is something to do.

    Attributes:
        pending: Changes that the store has not recorded. While there is one, this governor serves no hit.
    """

    def __init__(self, store: Store, sender: Sender, events: Events) -> None:
        self._events = events
        self._store = store
        self._sender = sender
        self.epoch: str | None = None
        self.pending: dict[Operation, None] = {}
        self._closed = False
        self._give_up_at = math.inf
        self._disconnect: Callable[[], object] = lambda: None
        self._after_fork()
        forks.watch(self)
        _outboxes.add(self)

    def _after_fork(self) -> None:
        # What is running belongs to the parent. An unrecorded change makes the child's hits stale too.
        self.pending = {Clearing(): None} if self.pending else {}
        self._lock = new_lock()
        self._flushing = new_lock()
        self._unsent: dict[Operation, None] = {}
        self._running: set[Operation] = set()
        self._graces: dict[WriteHold, None] = {}
        self._thread: threading.Thread | None = None

    def track(self, operation: Operation) -> None:
        """Keeps renewing an operation while it runs, and remembers a grace in case the store loses it."""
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
                # Clearing covers any number of writes that are over; only those that still hold must be sent.
                holding = [
                    each
                    for each in self.pending
                    if isinstance(each, WriteHold) and (each.running or each.grace_left)
                ]
                self.pending = dict.fromkeys([Clearing(), *holding[-_MAX_PENDING // 2 :]])
            if len(self._unsent) > _MAX_UNSENT:  # a claim that is never ended lapses into "unknown"
                del self._unsent[next(iter(self._unsent))]
            self._wake()

    def note_epoch(self, epoch: str) -> None:
        """Sends this process's holds and claims again after a new epoch, which may have lost them."""
        with self._lock:
            is_a_loss, self.epoch = self.epoch not in (None, epoch), epoch
            lost = [*self._running, *self._graces] if is_a_loss else [*self._graces]
        if is_a_loss and self._store.shared:
            reason = "the store was restarted, flushed or replaced, and may have lost once-only records"
            self._events.emit(EventKind.STORE, reason)
        for operation in lost:
            self.enqueue(operation)

    def flush(self, seconds: float) -> None:
        """Sends the unsent operations, starting no round trip after that long. Raises `StoreError`."""
        if not self._flushing.acquire(blocking=False):
            return
        try:
            deadline = time.monotonic() + seconds
            with self._lock:
                operations = [*self.pending, *self._unsent]
            for group in self._groups(operations):
                states = [operation.running for operation in group]
                errors = [error for _, error in self._sender.send_each([[each] for each in group])]
                with self._lock:
                    for operation, was_running, error in zip(group, states, errors, strict=True):
                        if error is None and was_running == operation.running:
                            self.pending.pop(operation, None)
                            self._unsent.pop(operation, None)
                if failure := next(filter(None, errors), None):
                    raise failure
                if time.monotonic() > deadline:
                    return
        finally:
            self._flushing.release()

    def close(self) -> None:
        """Makes a last try, even if the breaker is open. Calls that are still running keep their leases."""
        with self._flushing, self._lock:
            self._closed = True
            self._graces.clear()
            operations = {each: each.running for each in (*self.pending, *self._unsent)}
        try:
            for operation in operations:
                operation.send(self._store)
        except Exception:
            logger.warning(
                "closing with unrecorded changes; other workers may serve old results until they expire"
            )
        with self._lock:  # only now, so that an interrupted `close` can be repeated
            for operation, running in operations.items():
                if running == operation.running:
                    self.pending.pop(operation, None)
                    self._unsent.pop(operation, None)

    def abandon(self, disconnect: Callable[[], object]) -> None:
        """Closes once all is sent, or after a short while. Calls `disconnect` whenever it then falls idle."""
        with self._lock:
            self._give_up_at, self._disconnect = time.monotonic() + _LAST_TRIES, disconnect
            self._graces.clear()
            if self.pending or self._unsent:
                self._wake()
        disconnect()

    def _wake(self) -> None:
        if self._thread is None:
            thread = threading.Thread(target=self._work, name="toolgovernor-outbox", daemon=True)
            with contextlib.suppress(RuntimeError):  # the interpreter is exiting
                thread.start()
                self._thread = thread  # only now, since an interrupt may keep it from starting

    def _work(self) -> None:
        probed_at = time.monotonic()
        while True:
            time.sleep(_ROUND)
            if time.monotonic() > self._give_up_at and (self.pending or self._unsent):
                self.close()
            with self._lock:
                self._running = {operation for operation in self._running if operation.running}
                self._graces = {hold: None for hold in self._graces if hold.grace_left}
                waiting = not self._closed and (self.pending or self._unsent or self._graces)
                if not waiting and not self._running:
                    self._thread = None
                    break
                now = time.monotonic()
                due = sorted(
                    (each for each in self._running if now - each.sent_at >= _HEARTBEAT), key=_sent_at
                )
            with contextlib.suppress(StoreError):
                self._renew(due)
                self.flush(_HEARTBEAT / 2)
                if self._graces and now - probed_at >= _HEARTBEAT:
                    probed_at = now
                    epoch = self._sender.send([("lookup", (None, (), ""))])[0][1].now.epoch
                    if epoch != self.epoch:
                        self.note_epoch(epoch)
        self._disconnect()

    def _renew(self, due: Sequence[Operation]) -> None:
        """Raises `StoreError` if the store takes none of a round trip's renewals."""
        for group in self._groups(due):
            for operation in group:
                operation.before_renewal()
            errors = [error for _, error in self._sender.send_each([[each] for each in group])]
            for operation, error in zip(group, errors, strict=True):
                if error is not None and not operation.running:  # the renewal may have arrived after its end
                    self.enqueue(operation)
            if errors[0] is not None and all(errors):
                raise errors[0]

    def _groups(self, operations: Sequence[Operation]) -> list[Sequence[Operation]]:
        """Splits operations into round trips: one for all, if the store can batch them."""
        if not all(map(self._sender.batches, ("begin", "end", "swap"))):
            return [[each] for each in operations]
        clearings = [each for each in operations if isinstance(each, Clearing)]
        others = [each for each in operations if not isinstance(each, Clearing)]
        return [group for group in (clearings, others) if group]


def _sent_at(operation: Operation) -> float:
    return operation.sent_at


@atexit.register
def _close_all() -> None:
    for outbox in list(_outboxes):
        outbox.close()
