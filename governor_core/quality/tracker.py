"""Tracks tool health. Calls are counted in memory, and a background thread syncs with a shared store."""

import atexit
import contextlib
import os
import sys
import threading
import time
import weakref
from collections.abc import Iterator

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core.errors import StoreError
from governor_core.policy import health_keys
from governor_core.policy.blame import Fault
from governor_core.quality import health_store
from governor_core.quality.counts import HealthCounts
from governor_core.quality.score import HealthScore
from governor_core.quality.totals import SPEND, Totals
from governor_core.stores.protocol import Clock, Store
from governor_core.telemetry.counters import Counters
from governor_core.telemetry.events import logger

INTERVAL = 2.0
_MAX_TOOLS = 10_000
_NO_EVIDENCE = HealthScore()

_trackers: "weakref.WeakSet[HealthTracker]" = weakref.WeakSet()


class HealthTracker:
    """Counts each tool's calls, and merges them with the counts of other processes.

    `sync`, `read_counts` and `reset` wait for the store and can raise `StoreError`. Counting and scoring
    never wait.

    Attributes:
        is_cold: Whether the store is shared and this process has not yet tried to read it.
    """

    def __init__(self, store: Store, clock: Clock, counters: Counters) -> None:
        self._store = store
        self._totals = Totals(counters)
        self._spend_totals = Totals(counters.by_model, SPEND)
        self._has_new_totals = False
        self._clock = clock
        self.is_cold = store.shared
        self._closed = self._has_sent_last = False
        self._stored: dict[str, HealthScore] = {}
        self._by_name: dict[str, set[str]] = {}
        # Counts not yet sent. If the store is not shared, nothing is sent and these are the only counts.
        self._unsent: dict[str, HealthCounts] = {}
        self._after_fork()
        forks.watch(self)
        _trackers.add(self)

    def _after_fork(self) -> None:
        if self._store.shared:  # the parent process sends the counts made before the fork
            self._unsent = {}
            self._totals.forget_unsent()
            self._spend_totals.forget_unsent()
        self._sending: dict[str, HealthCounts] = {}
        self._batch = ""
        self._lock = new_lock()
        self._syncing = new_lock()
        self._timer: threading.Timer | None = None
        self._synced_at = -INTERVAL
        self._has_exit_hook = False

    def count(self, key: str, fault: Fault | None, seconds: float | None, error: str | None = None) -> None:
        """Records one call of a tool in memory. `fault` is None for a success."""
        now = self._clock()
        with self._lock:
            counts = self._unsent.get(key)
            if counts is None:
                if len(self._unsent) >= _MAX_TOOLS or len(self._by_name) >= 6 * _MAX_TOOLS:
                    return
                counts = self._unsent[key] = HealthCounts()
                self._index(key)
            counts.count(now, fault, seconds, error)
            if self._store.shared:
                self._schedule_sync(INTERVAL)

    def send_soon(self) -> None:
        """Schedules the sending of the totals, for a count that came with no tool call."""
        if self._store.shared:
            with self._lock:
                self._has_new_totals = True
                self._schedule_sync(INTERVAL)

    def resolve(self, name: str) -> str | None:
        """Returns the key of the tool with this name, if any. Raises `LookupError` if several match."""
        with self._lock:
            return health_keys.only(name, self._by_name.get(name, ()))

    def known_names(self) -> list[str]:
        """Returns every name, full or short, that `resolve` recognises."""
        with self._lock:
            return list(self._by_name)

    def score(self, key: str | None) -> HealthScore:
        """Returns a tool's score, combining the stored score with the calls not yet sent."""
        with self._lock:
            score = self._stored.get(key or "", _NO_EVIDENCE)
            for pending in (self._sending, self._unsent):
                if counts := pending.get(key or ""):
                    score = score.followed_by(counts.score)
            return score

    def refresh(self) -> None:
        """Fetches other processes' counts in the background, unless that was done recently."""
        if self._store.shared and time.monotonic() - self._synced_at > INTERVAL:
            with self._lock:
                self._schedule_sync(0)

    def sync(self) -> None:
        """Sends this process's new counts to the store, and fetches the latest scores."""
        with self._syncing, self._store_access():
            self._send()
            self._fetch()

    def read_counts(self, name: str | None = None) -> dict[str, HealthCounts]:
        """Returns the up-to-date counts of every tool, or only of the tool called `name`."""
        with self._syncing, self._store_access():
            self._send()
            self._fetch()
            keys = self._keys(name)
            found = health_store.read_counts(self._store, keys) if self._store.shared else {}
            with self._lock:
                for key in keys & self._unsent.keys():
                    found.setdefault(key, HealthCounts()).add(self._unsent[key])
            return found

    def reset(self, name: str | None) -> set[str]:
        """Deletes the counts of every tool, or only of the tool called `name`, and returns their keys."""
        with self._syncing, self._store_access():
            self._send()
            self._fetch()
            keys = self._keys(name)
            if self._store.shared:
                health_store.remove(self._store, keys)
            with self._lock:
                for key in keys:
                    self._unsent.pop(key, None)
                    self._stored.pop(key, None)
                self._reindex()
            return keys

    def close(self) -> None:
        """Stops background syncing, and sends any remaining counts."""
        with self._lock:
            self._closed = True
            if self._timer is not None:
                self._timer.cancel()
                self._timer = None
        try:
            with self._syncing, self._store_access():
                if not self._has_sent_last:
                    self._has_sent_last = True
                    self._send()
        except StoreError:
            logger.warning("closing with tool health counts that could not be saved to the store")

    @contextlib.contextmanager
    def _store_access(self) -> Iterator[None]:
        """Converts the store's errors to `StoreError`. The caller holds `_syncing`.

        This bypasses the store client's circuit breaker, so a failure to save counts never holds back a call.
        """
        try:
            yield
        except StoreError:
            raise
        except Exception as error:
            if type(error) is LookupError:  # an ambiguous name
                raise
            raise StoreError(f"the store raised {type(error).__name__}") from error
        finally:
            self.is_cold, self._synced_at = False, time.monotonic()

    def _send(self) -> None:
        """Sends new counts. A failed batch is first resent unchanged, so the store can detect a repeat."""
        for _ in range(2 if self._sending else 1) if self._store.shared else ():
            if not self._sending:
                with self._lock:
                    self._sending, self._unsent, self._batch = self._unsent, {}, os.urandom(6).hex()
            changed = {
                key: health_store.add(self._store, key, self._batch, new)
                for key, new in self._sending.items()
            }
            if changed:
                health_store.publish(self._store, changed)
            with self._lock:
                self._stored.update({key: score for key, (_, score) in changed.items()})
                self._sending = {}
        if self._store.shared:
            self._has_new_totals = False
            self._totals.send(self._store)
            self._spend_totals.send(self._store)

    def _fetch(self) -> None:
        if self._store.shared:
            stored = health_store.read_scores(self._store)
            with self._lock:
                is_the_same, self._stored = stored.keys() == self._stored.keys(), stored
                if not is_the_same:
                    self._reindex()

    def _keys(self, name: str | None) -> set[str]:
        if name is not None:
            return set(filter(None, [self.resolve(name)]))
        with self._lock:
            return {*self._stored, *self._unsent}

    def _index(self, key: str) -> None:
        """Makes a key findable by each of its short names."""
        for form in health_keys.short_forms(key):
            self._by_name.setdefault(form, set()).add(key)

    def _reindex(self) -> None:
        self._by_name = {}
        for key in (*self._stored, *self._unsent):
            self._index(key)

    def _schedule_sync(self, seconds: float) -> None:
        """Schedules a background sync, unless one is scheduled already. The caller holds the lock."""
        if self._timer is not None or not self._store.shared or self._closed:
            return
        if not self._has_exit_hook and "multiprocessing.util" in sys.modules:
            # A forked `multiprocessing` worker exits without running `atexit` handlers.
            self._has_exit_hook = True
            sys.modules["multiprocessing.util"].Finalize(self, _close, (weakref.ref(self),), exitpriority=0)
        timer = threading.Timer(seconds, self._sync_in_background)
        timer.name, timer.daemon = "toolgovernor-health", True
        with contextlib.suppress(RuntimeError):  # the interpreter is exiting
            timer.start()
            self._timer = timer  # only now, since an interrupt may keep it from starting

    def _sync_in_background(self) -> None:
        with contextlib.suppress(StoreError), self._syncing, self._store_access():
            if not self._closed:
                self._send()
                self._fetch()
        with self._lock:
            self._timer = None
            if self._unsent or self._sending or self._has_new_totals:
                self._schedule_sync(INTERVAL)


def _close(tracker: "weakref.ref[HealthTracker]") -> None:
    if alive := tracker():
        alive.close()


@atexit.register
def _close_all() -> None:
    for tracker in list(_trackers):
        tracker.close()
