"""Finds stored questions that mean the same as a new one.

Each partition (one context and audience) has a vector index in memory. With a shared store, the index follows
an append-only log: one record holds the log's length, and each question has an entry, so a worker reads only
the entries that it has not seen.
"""

import contextlib
import functools
import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache
from governor_core._util.runtime import ThreadJob
from governor_core.embedding import Vectors
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import codec, digests
from governor_core.keys.marks import Marks
from governor_core.replay.settings import NearMatch
from governor_core.replay.stored import FORMAT
from governor_core.replay.vector_index import MAX_QUESTIONS, VectorIndex
from governor_core.stores.client.client import StoreClient, StoreScope
from governor_core.stores.protocol import QUESTIONS, Clock, Record
from governor_core.telemetry.events import logger

# An embedder truncates a long text, and would miss a difference at its end.
MAX_LENGTH = 600

_MAX_BYTES = 128 * 1024 * 1024
_READ_BATCH_SIZE = 50
_ATTEMPTS = 8


class Reservation(NamedTuple):
    """A position in a log: its entry's key, and the arguments of the swap that takes it."""

    key: str
    swap: tuple[str, str | None, Record, bool]


class NearQuestions:
    """Indexes answered questions by their embeddings, and searches them for near matches."""

    def __init__(self, settings: NearMatch, client: StoreClient, clock: Clock) -> None:
        self._settings = settings
        self._client = client
        self._clock = clock
        self._indexes: LRUCache[str, VectorIndex] = LRUCache(_MAX_BYTES, lambda index: index.size_in_bytes)
        self._embeddings: LRUCache[str, Vectors] = LRUCache(1024)
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()

    def prefetch(self, scope: StoreScope, partition: str) -> None:
        """Prefetches the state of a partition's log, which `search` and `reserve` read."""
        self._client.prefetch(scope, [("read", (self._index_name(partition),))])

    async def search(self, scope: StoreScope, partition: str, question: str) -> list[tuple[str, float]]:
        """Returns a partition's questions that match this one, with their similarities, best first."""
        name = self._index_name(partition)
        with contextlib.suppress(StoreError):
            await self._catch_up(scope, name)
        if name not in self._indexes or (vector := await self._embed(scope, question)) is None:
            return []
        with self._lock:
            index = self._indexes.get(name) or VectorIndex()
            return index.search(question, vector, self._settings.threshold, self._clock())

    async def reserve(
        self, scope: StoreScope, partition: str, question: str, ttl: float
    ) -> Reservation | None:
        """Has the scope's next round trip try for the log's next position, for `add`. Raises `StoreError`."""
        if not self._client.store.shared or await self._embed(scope, question) is None:
            return None
        name = self._index_name(partition)
        reservation = _reservation(
            name, await self._client.request(scope, self._client.store.read, name), ttl
        )
        self._client.prefetch(scope, [("swap", reservation.swap)])
        return reservation

    async def add(
        self,
        scope: StoreScope,
        partition: str,
        question: str,
        watched: Marks,
        ttl: float,
        reservation: Reservation | None = None,
    ) -> None:
        """Indexes a question, and appends it to the log if the store is shared. Raises `StoreError`."""
        if (vector := await self._embed(scope, question)) is None:
            return
        name, expires = self._index_name(partition), self._clock() + ttl
        self._add_to_index(name, [(question, vector, expires)])
        reservation = reservation or await self.reserve(scope, partition, question, ttl)
        if reservation and (key := await self._next_key(scope, name, ttl, reservation)):
            payload = codec.encode([FORMAT, question, vector.astype("<f2").tobytes()])
            await self._client.put(scope, key, "", QUESTIONS, payload, ttl, watched, defer=True)
            await self._client.flush(scope)

    def _index_name(self, partition: str) -> str:
        """Returns the name of a partition's index and log, which is different for each embedder."""
        return "near:" + digests.digest_of(self._settings.embedder.name, partition)

    async def _embed(self, scope: StoreScope, question: str) -> Vectors | None:
        """Returns a question's embedding, or None if it is empty or too long, or if the embedder fails."""
        with self._lock:
            vector = self._embeddings.get(question)
        if vector is not None or not 0 < len(question) <= MAX_LENGTH:
            return vector
        embed = functools.partial(self._settings.embedder, [question])
        vectors, error = await scope.runtime.run(embed, ThreadJob())
        if error is not None:  # only its type is logged, as its text could quote the question
            logger.warning("the embedder raised %s, so only equal questions match", type(error).__name__)
            return None
        with self._lock:
            self._embeddings[question] = vectors[0]
            return self._embeddings[question]

    def _add_to_index(self, name: str, items: Sequence[tuple[str, Vectors, float]]) -> VectorIndex:
        """Adds items to an index, creating it if need be, and reinserts it so that its size is recounted."""
        with self._lock:
            index = self._indexes.pop(name, None) or VectorIndex()
            for item in items:
                index.add(*item, self._clock())
            if index.size_in_bytes <= _MAX_BYTES:
                self._indexes[name] = index
            return index

    async def _next_key(
        self, scope: StoreScope, name: str, ttl: float, reservation: Reservation
    ) -> str | None:
        """Takes the log's next position and returns its key, or None after too many conflicts."""
        for _ in range(_ATTEMPTS):
            current = await self._client.request(scope, self._client.store.swap, *reservation.swap)
            if current is None:
                return reservation.key
            reservation = _reservation(name, current, ttl)
        return None

    async def _catch_up(self, scope: StoreScope, name: str) -> None:
        """Loads the log entries that this process has not read into the index."""
        store = self._client.store
        state = _parse_log(await self._client.request(scope, store.read, name)) if store.shared else None
        if state is None:
            return
        (log, length), index = state, self._add_to_index(name, [])
        start = max(index.read_to if index.log == log else 0, length - MAX_QUESTIONS)
        # Read the newest first, so that reading can stop at the first batch that has wholly expired.
        for end in range(length, start, -_READ_BATCH_SIZE):
            keys = [f"{name}:{log}:{position}" for position in range(max(start, end - _READ_BATCH_SIZE), end)]
            items = await self._client.request(scope, self._read, keys)
            self._add_to_index(name, items)
            if not items and len(keys) == _READ_BATCH_SIZE:
                break
        index.log, index.read_to = log, length

    def _read(self, keys: Sequence[str]) -> list[tuple[str, Vectors, float]]:
        """Reads log entries as (question, vector, expiry), and skips any that are missing or expired."""
        items = []
        for key in keys:
            entry, _ = self._client.store.lookup(key, (), "")
            with contextlib.suppress(Unrepresentable, TypeError, ValueError):
                version, question, data = codec.decode(entry.payload) if entry else (None, "", b"")
                if entry and version == FORMAT and entry.expires > self._clock():
                    items.append((question, np.frombuffer(data, "<f2").astype(np.float32), entry.expires))
        return items


def _reservation(name: str, current: Record | None, ttl: float) -> Reservation:
    log, length = _parse_log(current) or (os.urandom(6).hex(), 0)
    extended = Record(f"{log}-{length + 1}", b"", max(ttl, current.seconds if current else 0))
    return Reservation(f"{name}:{log}:{length}", (name, current and current.token, extended, False))


def _parse_log(record: Record | None) -> tuple[str, int] | None:
    """Returns the id and length of a log from its record's token, or None if there is no log."""
    log, _, length = record.token.partition("-") if record else ("", "", "")
    return (log, int(length)) if length.isdecimal() else None
