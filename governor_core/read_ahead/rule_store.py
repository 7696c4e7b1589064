"""Keeps the rules. Counts are made in memory, and a background thread merges them into a shared store."""

import atexit
import contextlib
import os
import threading
import time
import weakref
from collections.abc import Callable, Iterable
from typing import NamedTuple

import orjson

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core.errors import StoreError
from governor_core.read_ahead import learner, rules
from governor_core.read_ahead.learnt import FORMAT, Learnt
from governor_core.read_ahead.rules import Rule, Table
from governor_core.read_ahead.settings import ReadAhead
from governor_core.stores.protocol import Record, Store
from governor_core.telemetry.events import logger

RECORD = "read-ahead"
INTERVAL = 2.0
_TTL = 365 * 86400.0
_ATTEMPTS = 20
_MAX_BATCH_IDS = 64

_open_stores: "weakref.WeakSet[RuleStore]" = weakref.WeakSet()


class View(NamedTuple):
    """The rules as one step sees them. It is never changed, so it needs no lock."""

    table: Table
    known: learner.Index
    off: frozenset[str]


class RuleStore:
    """`record` and `refresh` never wait. `sync` waits for the store, and can raise `StoreError`.

    Attributes:
        is_cold: Whether the store is shared and this process has not yet tried to read it.
    """

    def __init__(self, store: Store, settings: ReadAhead) -> None:
        self._store, self._settings = store, settings
        self._totals = Learnt()
        self._closed = False
        self.is_cold = store.shared
        self._after_fork()
        self._publish()
        forks.watch(self)
        _open_stores.add(self)

    def _after_fork(self) -> None:
        # The parent process sends the counts that were made before the fork.
        self._unsent, self._sending, self._batch = Learnt(), Learnt(), ""
        self._lock, self._syncing = new_lock(), new_lock()
        self._timer: threading.Timer | None = None
        self._synced_at = -INTERVAL

    def record(self, change: Callable[[Learnt], object]) -> None:
        """Applies a change, which this process sees at once and the others after the next sync."""
        with self._lock:
            new = Learnt()
            change(new)
            self._totals = self._totals.plus(new)
            self._publish()
            if self._store.shared:
                change(self._unsent)
                self._schedule_sync(INTERVAL)

    def learn(self, evidence: Table, shown: Iterable[Rule], user: str) -> None:
        """Records what one step of a user's conversation has taught."""
        table = self.view.table
        new = [rule for rule in shown if rule not in table]
        # The conversation that first showed a rule had its calls before the rule could count them.
        evidence = {
            rule: situations
            for rule, situations in evidence.items()
            if table.get(rule) or any(each.calls > 0 for each in situations.values())
        }

        def change(learnt: Learnt) -> None:
            learnt.note(new, user)
            learnt.count(rules.of_user(evidence, user))

        if new or evidence:
            self.record(change)

    def refresh(self) -> None:
        """Fetches other processes' counts in the background, unless that was done recently."""
        if self._store.shared and time.monotonic() - self._synced_at > INTERVAL:
            with self._lock:
                self._schedule_sync(0)

    def sync(self) -> None:
        """Sends this process's new counts, and fetches the totals."""
        if not self._store.shared:
            return
        with self._syncing:
            try:
                if self._sending:  # resent unchanged, so that the store can detect a repeat
                    self._send()
                with self._lock:
                    self._sending, self._unsent, self._batch = self._unsent, Learnt(), os.urandom(6).hex()
                self._send()
            except StoreError:
                raise
            except Exception as error:
                raise StoreError(f"the store raised {type(error).__name__}") from error
            finally:
                self.is_cold, self._synced_at = False, time.monotonic()

    def close(self) -> None:
        """Stops background syncing, and sends any remaining counts."""
        with self._lock:
            was_closed, self._closed = self._closed, True
            if self._timer is not None:
                self._timer.cancel()
        try:
            if not was_closed and (self._unsent or self._sending):
                self.sync()
        except StoreError:
            logger.warning("closing with read-ahead counts that could not be saved to the store")
        with self._syncing:  # waits for a background sync, since the store is closed next
            pass

    def _send(self) -> None:
        current = self._store.read(RECORD)
        for _ in range(_ATTEMPTS):
            totals, batches = _decoded(current)
            if not self._sending or self._batch in batches:
                break
            totals = totals.plus(self._sending)
            fields = {**totals.to_fields(), "batches": [*batches, self._batch][-_MAX_BATCH_IDS:]}
            new = Record(os.urandom(8).hex(), orjson.dumps(fields), _TTL)
            if (current := self._store.swap(RECORD, current and current.token, new, False)) is None:
                break
        else:
            raise StoreError("the read-ahead rules are being changed by too many processes at once")
        with self._lock:
            self._totals, self._sending = totals.plus(self._unsent), Learnt()
            self._publish()

    def _publish(self) -> None:
        table = rules.with_preset(self._totals.table, self._settings.rules)
        off: Iterable[str] = (name for name, is_on in self._totals.switches.items() if not is_on)
        self.view = View(table, learner.index_of(table), self._settings.off.union(off))

    def _schedule_sync(self, seconds: float) -> None:
        """Schedules a background sync, unless one is scheduled already. The caller holds the lock."""
        if self._timer is None and not self._closed:
            self._timer = threading.Timer(seconds, self._sync_in_background)
            self._timer.name, self._timer.daemon = "toolgovernor-read-ahead", True
            with contextlib.suppress(RuntimeError):  # the interpreter is exiting
                self._timer.start()

    def _sync_in_background(self) -> None:
        with contextlib.suppress(StoreError):
            if not self._closed:
                self.sync()
        with self._lock:
            self._timer = None
            if self._unsent or self._sending:
                self._schedule_sync(INTERVAL)


def _decoded(record: Record | None) -> tuple[Learnt, list[str]]:
    """Returns the stored totals and the latest batches in them. A corrupt record is treated as empty."""
    try:
        fields = orjson.loads(record.data) if record else None
        if fields is not None and fields["format"] != FORMAT:
            raise StoreError("the read-ahead rules were stored by a newer toolgovernor; upgrade this one")
        return (Learnt.from_fields(fields), list(fields["batches"])) if fields else (Learnt(), [])
    except (ValueError, TypeError, KeyError):
        return Learnt(), []


@atexit.register
def _close_all() -> None:
    for each in list(_open_stores):
        each.close()
