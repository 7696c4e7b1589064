"""The tools' records. A call only counts in memory; a thread of its own hands that to a shared store."""

import atexit
import contextlib
import os
import sys
import threading
import time
import weakref
from collections.abc import Iterator

from governor_core._util import forks
from governor_core.errors import StoreError
from governor_core.policy import health_keys
from governor_core.policy.blame import Fault
from governor_core.quality import health_store
from governor_core.quality.counts import HealthCounts
from governor_core.quality.score import HealthScore
from governor_core.quality.totals import Totals
from governor_core.stores.protocol import Clock, Store
from governor_core.telemetry.counters import Counters
from governor_core.telemetry.events import logger

INTERVAL = 2.0
_MAX_TOOLS = 10_000
_NO_EVIDENCE = HealthScore()

_books: "weakref.WeakSet[HealthTracker]" = weakref.WeakSet()


class HealthTracker:
    """`sync`, `tallies` and `reset` wait for the store, and raise `StoreError`. The rest never wait.

    Attributes:
        is_cold: Whether what the store holds has never been asked for.
    """

    def __init__(self, store: Store, clock: Clock, counters: Counters) -> None:
        self._store = store
        self._totals = Totals(counters)
        self._clock = clock
        self.is_cold = store.shared
        self._closed = False
        self._stored: dict[str, HealthScore] = {}
        self._by_name: dict[str, set[str]] = {}
        # On a store that is not shared, these are all that there is.
        self._new: dict[str, HealthCounts] = {}
        self._after_fork()
        forks.watch(self)
        _books.add(self)

    def _after_fork(self) -> None:
        if self._store.shared:  # the parent hands over its own
            self._new = {}
            self._totals.forget_unsent()
        self._sending: dict[str, HealthCounts] = {}
        self._batch = ""
        self._lock = threading.Lock()
        self._syncing = threading.Lock()
        self._timer: threading.Timer | None = None
        self._synced_at = -INTERVAL
        self._is_hooked = False

    def count(self, key: str, fault: Fault | None, seconds: float | None, error: str | None = None) -> None:
        now = self._clock()
        with self._lock:
            tally = self._new.get(key)
            if tally is None:
                if len(self._new) >= _MAX_TOOLS or len(self._by_name) >= 6 * _MAX_TOOLS:
                    return
                tally = self._new[key] = HealthCounts()
                self._index(key)
            tally.count(now, fault, seconds, error)
            if self._store.shared:
                self._sync_in(INTERVAL)

    def resolve(self, name: str) -> str | None:
        """The key that a name stands for, if any. Raises `LookupError` if there are several."""
        with self._lock:
            return health_keys.only(name, self._by_name.get(name, ()))

    def known_names(self) -> list[str]:
        with self._lock:
            return list(self._by_name)

    def standing(self, key: str | None) -> HealthScore:
        with self._lock:
            standing = self._stored.get(key or "", _NO_EVIDENCE)
            for tallies in (self._sending, self._new):
                if tally := tallies.get(key or ""):
                    standing = standing.then(tally.standing)
            return standing

    def keep_current(self) -> None:
        """Fetches what other processes have counted, in the background, unless that was just done."""
        if self._store.shared and time.monotonic() - self._synced_at > INTERVAL:
            with self._lock:
                self._sync_in(0)

    def sync(self) -> None:
        with self._alone():
            self._send()
            self._fetch()

    def tallies(self, name: str | None = None) -> dict[str, HealthCounts]:
        """Those of every tool, or of the one that a name stands for."""
        with self._alone():
            self._send()
            self._fetch()
            keys = self._keys(name)
            found = health_store.tallies(self._store, keys) if self._store.shared else {}
            with self._lock:
                for key in keys & self._new.keys():
                    found.setdefault(key, HealthCounts()).add(self._new[key])
            return found

    def reset(self, name: str | None) -> set[str]:
        with self._alone():
            self._send()
            self._fetch()
            keys = self._keys(name)
            if self._store.shared:
                health_store.remove(self._store, keys)
            with self._lock:
                for key in keys:
                    self._new.pop(key, None)
                    self._stored.pop(key, None)
                self._reindex()
            return keys

    def close(self) -> None:
        with self._lock:
            was_closed, self._closed = self._closed, True
            if self._timer is not None:
                self._timer.cancel()
        try:
            with self._alone():
                if not was_closed:
                    self._send()
        except StoreError:
            logger.warning("closing with counts of tools' health that the store never heard of")

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        """Past the ledger's breaker, so that a failure to keep count never holds a call back."""
        with self._syncing:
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
        """A batch that failed goes again as it was, so that the store can tell whether it has it."""
        for _ in range(2 if self._sending else 1) if self._store.shared else ():
            if not self._sending:
                with self._lock:
                    self._sending, self._new, self._batch = self._new, {}, os.urandom(6).hex()
            changed = {
                key: health_store.add(self._store, key, self._batch, new)
                for key, new in self._sending.items()
            }
            if changed:
                health_store.publish(self._store, changed)
            with self._lock:
                self._stored.update({key: standing for key, (_, standing) in changed.items()})
                self._sending = {}
        if self._store.shared:
            self._totals.send(self._store)

    def _fetch(self) -> None:
        if self._store.shared:
            stored = health_store.standings(self._store)
            with self._lock:
                is_the_same, self._stored = stored.keys() == self._stored.keys(), stored
                if not is_the_same:
                    self._reindex()

    def _keys(self, name: str | None) -> set[str]:
        if name is not None:
            return set(filter(None, [self.resolve(name)]))
        with self._lock:
            return {*self._stored, *self._new}

    def _index(self, key: str) -> None:
        for form in health_keys.short_forms(key):
            self._by_name.setdefault(form, set()).add(key)

    def _reindex(self) -> None:
        self._by_name = {}
        for key in (*self._stored, *self._new):
            self._index(key)

    def _sync_in(self, seconds: float) -> None:
        if self._timer is not None or not self._store.shared or self._closed:
            return
        if not self._is_hooked and "multiprocessing.util" in sys.modules:
            # A worker of `multiprocessing` that was forked ends without `atexit`.
            self._is_hooked = True
            sys.modules["multiprocessing.util"].Finalize(self, _close, (weakref.ref(self),), exitpriority=0)
        self._timer = threading.Timer(seconds, self._sync_in_background)
        self._timer.name, self._timer.daemon = "toolgovernor-health", True
        with contextlib.suppress(RuntimeError):  # the interpreter is exiting
            self._timer.start()

    def _sync_in_background(self) -> None:
        with contextlib.suppress(StoreError), self._alone():
            if not self._closed:
                self._send()
                self._fetch()
        with self._lock:
            self._timer = None
            if self._new or self._sending:
                self._sync_in(INTERVAL)


def _close(tracker: "weakref.ref[HealthTracker]") -> None:
    if alive := tracker():
        alive.close()


@atexit.register
def _close_all() -> None:
    for tracker in list(_books):
        tracker.close()
