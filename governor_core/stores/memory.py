"""The store that keeps cached results and records in one process's memory."""

import functools
import heapq
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import Concatenate, ParamSpec, TypeVar

from governor_core._util import forks, validate
from governor_core._util.interrupts import release_if_held, run_to_end
from governor_core.keys.marks import PERSONAL, Marks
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
    actual_marks,
    check_namespace,
    new_tuple,
)

P = ParamSpec("P")
T = TypeVar("T")

# The bytes that an entry and each of its marks take beside the payload, rounded up.
_ENTRY_OVERHEAD = 700
_MARK_OVERHEAD = 100
_FORK_GRACE = 60.0
_MAX_SKIPPED = 64  # recently used entries that one eviction may skip, so that it stays quick
_MANY_FAILED = "a flood of failed writes"


class Slot:
    """The place of one entry, which whoever keeps hold of it can read with no lock.

    Attributes:
        entry: None once it has left the store.
        found_fresh: The store's state and the reader, when a survey last allowed the entry.
        used: Whether it was asked for since it last joined the queue for eviction.
    """

    __slots__ = ("entry", "found_fresh", "used", "weight")

    def __init__(self, entry: Entry | None, weight: int, state: object, reader: str) -> None:
        self.entry, self.weight, self.found_fresh, self.used = entry, weight, (state, reader), False


def _locked(
    method: Callable[Concatenate["MemoryStore", P], T],
) -> Callable[Concatenate["MemoryStore", P], T]:
    """Runs a method under the store's lock, and releases the lock wherever an interrupt arrives."""

    @functools.wraps(method)
    def locked(self: "MemoryStore", /, *arguments: P.args, **options: P.kwargs) -> T:
        try:
            with self._lock:
                return method(self, *arguments, **options)
        except BaseException:
            release_if_held(self._lock)
            raise

    return locked


class MemoryStore:
    """Keeps results in this process, and evicts the least recently used when it is full.

    Pass it as `Governor(store=)`. `Store` describes its methods.

    Args:
        max_entries: The most results to keep.
        max_bytes: The size limit for results. Once-only records have a separate limit of the same size.
        max_marks: The most changed resources to remember, at about 250 bytes each. Forgetting one
            invalidates the results that are older than its change.
    """

    shared = False

    def __init__(
        self, *, max_entries: int = 100_000, max_bytes: int = 64 * 1024 * 1024, max_marks: int = 50_000
    ) -> None:
        self._max_entries = validate.count("max_entries", max_entries)
        self.max_bytes = validate.count("max_bytes", max_bytes)
        self._max_marks = validate.count("max_marks", max_marks)
        self._namespace: str | None = None
        self._clock: Clock = time.time
        self._holding: dict[str, Change] = {}
        self._graces: list[tuple[float, str]] = []
        self._all_held_until: float | None = None
        self._records = MemoryRecords(self.max_bytes)
        self._start_epoch()
        forks.watch(self)

    def _start_epoch(self) -> None:
        self._lock = threading.RLock()  # it knows its owner, which `release_if_held` needs
        self._now = Stamp(os.urandom(8).hex(), 0)
        self._floor = (0, FORGOTTEN)
        self._marks: OrderedDict[str, tuple[int, str]] = OrderedDict()
        self._holds: dict[str, dict[str, str]] = {}
        self._entries: OrderedDict[str, Slot] = OrderedDict()  # the queue for eviction
        self._bytes = 0
        # Replaced whenever a mark is held or changed, so that a survey holds for as long as this is the same.
        self._state = object()
        self._surveyed: tuple[object, Marks, str, Survey] | None = None

    @property
    def is_plain(self) -> bool:
        """Whether no subclass has a say in its entries or its marks."""
        names = ("lookup", "save", "begin", "end", "clear")
        return not self.shared and all(
            getattr(type(self), name) is getattr(MemoryStore, name) for name in names
        )

    def _after_fork(self) -> None:
        """Empties a forked child's cache, since it will not see its parent's writes begin or end."""
        self._start_epoch()
        expiring = {change_id for _, change_id in self._graces}
        for change in list(self._holding.values()):
            self._hold(change)
            if change.id not in expiring:
                heapq.heappush(self._graces, (self._clock() + _FORK_GRACE, change.id))

    def open(self, namespace: str, clock: Clock | None) -> None:
        self._namespace = check_namespace(self._namespace, namespace)
        self._clock = clock or time.time

    @_locked
    def lookup(self, key: str | None, marks: Marks, reader: str) -> tuple[Entry | None, Survey]:
        slot = self._entries.get(key or "")
        if slot is None or (entry := slot.entry) is None:
            return None, self._survey(marks, reader)
        slot.used = True
        survey = self._survey(marks if marks == entry.marks else marks + entry.marks, reader)
        if survey.allows(entry.stamp):
            slot.found_fresh = (self._state, reader)
        return entry, survey

    def slot_of(self, key: str) -> Slot | None:
        """The place of an entry, for `unchanged_entry`."""
        return self._entries.get(key)

    def unchanged_entry(self, slot: Slot, reader: str) -> Entry | None:
        """A slot's entry, if no mark has changed since a survey last allowed it. This takes no lock."""
        state, its_reader = slot.found_fresh
        if state is not self._state or its_reader != reader:
            return None
        slot.used = True
        return slot.entry

    @_locked
    def save(self, key: str, entry: Entry, reader: str, ttl: float) -> Survey:
        weight = len(entry.payload) + _ENTRY_OVERHEAD + _MARK_OVERHEAD * len(entry.marks)
        survey, entries = self._survey(entry.marks, reader), self._entries
        if not survey.allows(entry.stamp):
            return survey
        if key in entries:
            if (earlier := entries[key].entry) and earlier.stamp.tick > entry.stamp.tick:
                return survey
            self._remove(key)
        if weight <= self.max_bytes:
            while self._bytes + weight > self.max_bytes or len(entries) >= self._max_entries:
                self._evict()
            try:
                self._bytes += weight
                entries[key] = Slot(entry, weight, self._state, reader)
            except BaseException:
                self._recount()
                raise
        return survey

    @_locked
    def begin(self, change: Change, lease: float, grace: float) -> None:
        run_to_end(self._hold, change)

    @_locked
    def end(self, change: Change, grace: float) -> None:
        run_to_end(self._end, change, grace)

    @_locked
    def read(self, key: str) -> Record | None:
        return self._records.read(key)

    @_locked
    def swap(self, key: str, expected: str | None, new: Record | None, durable: bool) -> Record | None:
        return self._records.swap(key, expected, new)

    @_locked
    def records(self, prefix: str) -> Mapping[str, Record]:
        return self._records.starting_with(prefix)

    def weakness(self) -> str | None:
        return (
            "Once-only writes are recorded in memory, so a restart or another process can repeat them. "
            "Use a sqlite:/// or redis:// store."
        )

    @_locked
    def clear(self) -> None:
        self._floor = (self._advance(), CLEARED)
        self._marks.clear()

    @_locked
    def sweep(self) -> None:
        for key in list(self._entries):
            self._remove(key)

    @_locked
    def keys(self, tool: str) -> list[str]:
        return [key for key, slot in dict.items(self._entries) if slot.entry and slot.entry.tool == tool]

    @_locked
    def drop(self, key: str) -> None:
        if key in self._entries:
            self._remove(key)

    def sizes(self) -> Mapping[str, Size]:
        sizes: dict[str, tuple[int, int]] = {}
        for slot in self._slots():
            if entry := slot.entry:
                entries, size = sizes.get(entry.tool, (0, 0))
                sizes[entry.tool] = (entries + 1, size + slot.weight)
        return {tool: Size(*size) for tool, size in sizes.items()}

    def close(self) -> None:
        pass

    @_locked
    def _slots(self) -> list[Slot]:
        return list(dict.values(self._entries))

    def _evict(self) -> None:
        """Evicts by the second-chance rule, which is nearly LRU but spares a hit any reordering."""
        entries, skipped = self._entries, 0
        while (slot := entries[key := next(iter(entries))]).used and skipped < _MAX_SKIPPED:
            slot.used, skipped = False, skipped + 1
            entries.move_to_end(key)
        self._remove(key)

    def _remove(self, key: str) -> None:
        try:
            self._vacate(self._entries[key])
            del self._entries[key]
        except BaseException:
            self._recount()
            raise

    def _recount(self) -> None:
        """Repairs the entries' bookkeeping after an interrupt."""
        for key, slot in list(self._entries.items()):
            if slot.entry is None:
                self._vacate(self._entries.pop(key))
        self._bytes = sum(slot.weight for slot in self._entries.values())

    def _vacate(self, slot: Slot) -> None:
        slot.entry = None
        self._bytes -= slot.weight

    def _survey(self, marks: Marks, reader: str) -> Survey:
        if self._graces or self._all_held_until is not None:
            run_to_end(self._end_expired_graces)
            if self._all_held_until is not None:
                return Survey(self._now, self._now.tick, True, _MANY_FAILED)
        last = self._surveyed  # a miss surveys the same marks before and after its tool runs
        if last is not None and last[1] is marks and last[0] is self._state and last[2] == reader:
            return last[3]
        latest, changes, holds = self._floor, self._marks, self._holds
        for mark in marks:
            if mark[0] == PERSONAL:
                mark += reader
            if mark in holds:
                return Survey(self._now, self._now.tick, True, next(iter(holds[mark].values())))
            if mark in changes and changes[mark][0] > latest[0]:
                latest = changes[mark]
        survey = new_tuple(Survey, (self._now, latest[0], False, latest[1]))
        self._surveyed = (self._state, marks, reader, survey)
        return survey

    # The methods below are safe to repeat from any point, as `run_to_end` does after an interrupt.

    def _end(self, change: Change, grace: float) -> None:
        if self._graces or self._all_held_until is not None:
            self._end_expired_graces()
        self._release(change)
        if grace and len(self._graces) >= max(self._max_marks // 5, 100):  # too many to track singly
            self._all_held_until = max(self._all_held_until or 0.0, self._clock() + grace)
        elif grace:
            self._hold(change)
            heapq.heappush(self._graces, (self._clock() + grace, change.id))

    def _end_expired_graces(self) -> None:
        if self._all_held_until is not None and self._all_held_until <= self._clock():
            self._floor = (self._advance(), _MANY_FAILED)
            self._all_held_until = None
        while self._graces and self._graces[0][0] <= self._clock():
            if change := self._holding.get(self._graces[0][1]):
                self._release(change)
            heapq.heappop(self._graces)

    def _hold(self, change: Change) -> None:
        self._holding[change.id], self._state = change, object()
        for mark in change.marks:
            self._holds.setdefault(mark, {})[change.id] = change.cause

    def _release(self, change: Change) -> None:
        changed = (self._advance(), change.cause)
        for mark in actual_marks(change) or change.marks:
            self._marks[mark] = changed
            self._marks.move_to_end(mark)
        for mark in change.marks:
            if (holders := self._holds.get(mark)) is not None:
                holders.pop(change.id, None)
                if not holders:
                    del self._holds[mark]
        self._holding.pop(change.id, None)
        while len(self._marks) > self._max_marks:
            oldest = next(iter(self._marks))
            self._floor = max(self._floor, (self._marks[oldest][0], FORGOTTEN))
            del self._marks[oldest]

    def _advance(self) -> int:
        epoch, tick = self._now
        self._now, self._state = new_tuple(Stamp, (epoch, tick + 1)), object()
        return tick + 1
