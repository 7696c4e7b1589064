"""The file in which all processes note what happened. Each entry is one append, so it survives a kill."""

import enum
import os
import struct
import time
from pathlib import Path
from typing import NamedTuple

_LAYOUT = struct.Struct("<Biqqdd")


class Kind(enum.IntEnum):
    # Each call ends in one of these five. A read has its item and the version that it got.
    READ = 0
    HIT = 1
    WRITE = 2
    HELD_BACK = 3
    CANCELLED = 4
    LANDED = 5  # a tool has given an item this version
    WROTE = 6  # and its call has ended too
    PAID = 7  # the subject names the payment, and the value its idempotency key
    SETTLED = 8  # the subject says whether it was applied, and the value names its idempotency key
    LEAKED = 9
    FAILING = 10  # an event or an outcome said that the store is failing
    KILLED = 11
    PAUSED = 12
    OUTAGE = 13  # the store was seen to be locked or slow, without a governor


CALLS = range(Kind.CANCELLED + 1)


class Entry(NamedTuple):
    """Times are by the machine's monotonic clock, which all processes share."""

    kind: int
    worker: int = 0
    subject: int = 0
    value: int = 0
    began: float = 0.0
    ended: float = 0.0


class History:
    def __init__(self, folder):
        self._path = Path(folder, "history")
        self._file = os.open(self._path, os.O_RDWR | os.O_APPEND | os.O_CREAT)
        self._counted = self._calls = 0

    def close(self):
        os.close(self._file)

    def note(self, kind, subject=0, value=0, began=None, worker=None):
        now = time.monotonic()
        os.write(self._file, _LAYOUT.pack(kind, worker or os.getpid(), subject, value, began or now, now))

    def count_calls(self):
        while kinds := os.pread(self._file, _LAYOUT.size << 14, self._counted * _LAYOUT.size)[
            :: _LAYOUT.size
        ]:
            self._counted += len(kinds)
            self._calls += sum(map(kinds.count, CALLS))
        return self._calls

    def entries(self):
        return list(map(Entry._make, _LAYOUT.iter_unpack(self._path.read_bytes())))
