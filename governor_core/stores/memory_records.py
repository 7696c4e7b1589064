"""The memory store's records, such as once-only attempts. The caller holds the store's lock."""

import heapq
import time

from governor_core.errors import StoreError
from governor_core.stores.protocol import Record

_OVERHEAD = 500
_EXPIRED_AT_ONCE = 8


class MemoryRecords:
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._bytes = 0
        self._records: dict[str, tuple[Record, float]] = {}
        self._expiries: list[tuple[float, str]] = []

    def read(self, key: str) -> Record | None:
        record, expires = self._records.get(key, (None, 0.0))
        left = expires - time.monotonic()
        return record._replace(seconds=left) if record and left > 0 else None

    def swap(self, key: str, expected: str | None, new: Record | None) -> Record | None:
        present = self.read(key)
        if present and present.token != expected:
            return present
        try:
            self._drop_expired()
            # Only a new record is refused, so that an attempt which has begun can always be finished.
            is_full = new and not present and self._bytes >= self._max_bytes
            if not is_full:
                self._write(key, new)
        except BaseException:  # an interrupt may have left these two out of step with `_records`
            self._bytes = sum(_size(record) for record, _ in self._records.values())
            self._sort_expiries()
            raise
        if is_full:
            raise StoreError("the memory store is full of once-only records; raise max_bytes")
        return None

    def starting_with(self, prefix: str) -> dict[str, Record]:
        return {key: record for key in self._records if key.startswith(prefix) and (record := self.read(key))}

    def _write(self, key: str, record: Record | None) -> None:
        if record is None:
            self._drop(key)
            return
        # Overwritten in one step, as a once-only write could run again if its record were left missing.
        earlier, expires = self._records.get(key), time.monotonic() + record.seconds
        self._records[key] = (record, expires)
        self._bytes += _size(record) - (_size(earlier[0]) if earlier else 0)
        heapq.heappush(self._expiries, (expires, key))

    def _drop_expired(self) -> None:
        for _ in range(_EXPIRED_AT_ONCE):
            if self._expiries and self._expiries[0][0] <= time.monotonic():
                key = heapq.heappop(self._expiries)[1]
                if self.read(key) is None:
                    self._drop(key)
        if len(self._expiries) > 2 * len(self._records) + 100:  # most are of records since replaced
            self._sort_expiries()

    def _sort_expiries(self) -> None:
        self._expiries = sorted((expires, key) for key, (_, expires) in self._records.items())

    def _drop(self, key: str) -> None:
        if key in self._records:
            self._bytes -= _size(self._records.pop(key)[0])


def _size(record: Record) -> int:
    return len(record.data) + _OVERHEAD
