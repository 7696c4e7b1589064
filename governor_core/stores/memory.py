"""The store for one process."""

import heapq
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Mapping

from cachetools import Cache, LRUCache

from governor_core import forks, options
from governor_core.marks import Marks, for_reader
from governor_core.stores.memory_records import MemoryRecords
from governor_core.stores.protocol import (
    CLEARED,
    FORGOTTEN,
    Change,
    Clock,
    Entry,
    Record,
    Size,
    Stamp,
    Survey,
    check_namespace,
)

# What an entry and one of its marks take beside the payload, rounded up.
_ENTRY_OVERHEAD = 700
_MARK_OVERHEAD = 100
_FORK_GRACE = 60.0
_MANY_FAILED = "a flood of failed writes"


def _weigh(entry: Entry) -> int:
    return len(entry.payload) + _ENTRY_OVERHEAD + _MARK_OVERHEAD * len(entry.marks)


class _Entries(LRUCache[str, Entry]):
    """An LRU bounded in bytes that reports what it evicts."""

    def __init__(self, max_bytes: int, evicted: Callable[[Entry], None]) -> None:
        super().__init__(max_bytes, _weigh)
        self._evicted = evicted

    def peek(self, key: str) -> Entry:
        """Reads an entry without making it the most recently used."""
        entry: Entry = Cache.__getitem__(self, key)
        return entry

    def popitem(self) -> tuple[str, Entry]:
        key, entry = super().popitem()
        self._evicted(entry)
        return key, entry


class MemoryStore:
    """Keeps results in this process, and drops the least recently used when it is full.

    Args:
        max_entries: The most results to keep.
        max_bytes: The most room that they may take. Once-only records get as much again.
        max_marks: The most changed resources to remember, at about 250 bytes each. Forgetting one
            invalidates the results that are older than its change.
    """

    shared = False

    def __init__(
        self, *, max_entries: int = 100_000, max_bytes: int = 64 * 1024 * 1024, max_marks: int = 50_000
    ) -> None:
        self._max_entries = options.count("max_entries", max_entries)
        self._max_bytes = options.count("max_bytes", max_bytes)
        self._max_marks = options.count("max_marks", max_marks)
        self._namespace: str | None = None
        self._clock: Clock = time.time
        self._holding: dict[str, Change] = {}
        self._graces: list[tuple[float, str]] = []
        self._all_held_until: float | None = None
        self._records = MemoryRecords(self._max_bytes)
        self._start_epoch()
        forks.watch(self)

    def _start_epoch(self) -> None:
        self._lock = threading.Lock()
        self._now = Stamp(os.urandom(8).hex(), 0)
        self._floor = (0, FORGOTTEN)
        self._marks: OrderedDict[str, tuple[int, str]] = OrderedDict()
        self._holds: dict[str, dict[str, str]] = {}
        self._sizes: dict[str, Size] = {}
        self._entries = _Entries(self._max_bytes, lambda entry: self._account(entry, -1))

    def after_fork(self) -> None:
        """A child hears of none of its parent's writes, not even the end of those now running."""
        self._start_epoch()
        lapsing = {change_id for _, change_id in self._graces}
        for change in list(self._holding.values()):
            self._hold(change)
            if change.id not in lapsing:
                heapq.heappush(self._graces, (self._clock() + _FORK_GRACE, change.id))

    def open(self, namespace: str, clock: Clock | None) -> None:
        self._namespace = check_namespace(self._namespace, namespace)
        self._clock = clock or time.time

    def lookup(self, key: str | None, marks: Marks, reader: str) -> tuple[Entry | None, Survey]:
        with self._lock:
            entry = None if key is None else self._entries.get(key)
            return entry, self._survey(marks + entry.marks if entry else marks, reader)

    def save(self, key: str, entry: Entry, reader: str, ttl: float) -> Survey:
        with self._lock:
            survey = self._survey(entry.marks, reader)
            present = self._entries.get(key)
            if not survey.allows(entry.stamp) or (present and present.stamp.tick > entry.stamp.tick):
                return survey
            if present:
                del self._entries[key]
                self._account(present, -1)
            if _weigh(entry) <= self._max_bytes:
                if len(self._entries) >= self._max_entries:
                    self._entries.popitem()
                self._entries[key] = entry
                self._account(entry, 1)
            return survey

    def begin(self, change: Change, lease: float, grace: float) -> None:
        with self._lock:
            self._hold(change)

    def end(self, change: Change, grace: float) -> None:
        with self._lock:
            self._end_lapsed_graces()
            self._release(change)
            if grace and len(self._graces) >= max(self._max_marks // 5, 100):  # too many to tell apart
                self._all_held_until = max(self._all_held_until or 0.0, self._clock() + grace)
            elif grace:
                self._hold(change)
                heapq.heappush(self._graces, (self._clock() + grace, change.id))

    def read(self, key: str) -> Record | None:
        with self._lock:
            return self._records.read(key)

    def swap(self, key: str, expected: str | None, new: Record | None, durable: bool) -> Record | None:
        with self._lock:
            return self._records.swap(key, expected, new)

    def records(self, prefix: str) -> Mapping[str, Record]:
        with self._lock:
            return self._records.starting_with(prefix)

    def weakness(self) -> str | None:
        return (
            "Once-only writes are recorded in memory, so a restart or another process can repeat them. "
            "Use a sqlite:/// or redis:// store."
        )

    def clear(self) -> None:
        with self._lock:
            self._floor = (self._advance(), CLEARED)
            self._marks.clear()

    def sweep(self) -> None:
        with self._lock:
            self._entries.clear()
            self._sizes.clear()

    def keys(self, tool: str) -> list[str]:
        with self._lock:
            return [key for key in self._entries if self._entries.peek(key).tool == tool]

    def drop(self, key: str) -> None:
        with self._lock:
            if entry := self._entries.pop(key, None):
                self._account(entry, -1)

    def sizes(self) -> Mapping[str, Size]:
        with self._lock:
            return dict(self._sizes)

    def close(self) -> None:
        pass

    def _survey(self, marks: Marks, reader: str) -> Survey:
        self._end_lapsed_graces()
        if self._all_held_until is not None:
            return Survey(self._now, self._now.tick, True, _MANY_FAILED)
        latest = self._floor
        for mark in for_reader(marks, reader):
            if mark in self._holds:
                return Survey(self._now, self._now.tick, True, next(iter(self._holds[mark].values())))
            changed = self._marks.get(mark)
            if changed and changed[0] > latest[0]:
                latest = changed
        return Survey(self._now, latest[0], False, latest[1])

    def _end_lapsed_graces(self) -> None:
        if self._all_held_until is not None and self._all_held_until <= self._clock():
            self._all_held_until, self._floor = None, (self._advance(), _MANY_FAILED)
        while self._graces and self._graces[0][0] <= self._clock():
            change = self._holding.get(heapq.heappop(self._graces)[1])
            if change:
                self._release(change)

    def _hold(self, change: Change) -> None:
        self._holding[change.id] = change
        for mark in change.marks:
            self._holds.setdefault(mark, {})[change.id] = change.cause

    def _release(self, change: Change) -> None:
        changed = (self._advance(), change.cause)
        was_held = self._holding.pop(change.id, None)
        for mark in change.marks:
            self._marks[mark] = changed
            self._marks.move_to_end(mark)
            if was_held:
                del self._holds[mark][change.id]
                if not self._holds[mark]:
                    del self._holds[mark]
        while len(self._marks) > self._max_marks:
            self._floor = max(self._floor, (self._marks.popitem(last=False)[1][0], FORGOTTEN))

    def _advance(self) -> int:
        self._now = Stamp(self._now.epoch, self._now.tick + 1)
        return self._now.tick

    def _account(self, entry: Entry, sign: int) -> None:
        entries, size = self._sizes.pop(entry.tool, (0, 0))
        if entries + sign:
            self._sizes[entry.tool] = Size(entries + sign, size + sign * _weigh(entry))
