"""Finds stored questions that mean the same as a new one.

Each context and audience has a shelf in memory. On a shared store it follows a log: a record that counts
the items, and an entry for each, so that a worker reads only what it has not seen.
"""

import contextlib
import functools
import os
import threading
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache

from governor_core._util import forks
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

# An embedder cuts a long text short, and would not see a difference at its end.
MAX_LENGTH = 600

_MAX_BYTES = 128 * 1024 * 1024
_READ_AT_ONCE = 50
_ATTEMPTS = 8


class NearQuestions:
    def __init__(self, settings: NearMatch, client: StoreClient, clock: Clock) -> None:
        self._settings = settings
        self._client = client
        self._clock = clock
        self._shelves: LRUCache[str, VectorIndex] = LRUCache(_MAX_BYTES, lambda shelf: shelf.weight)
        self._recent: LRUCache[str, Vectors] = LRUCache(1024)
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = threading.Lock()

    async def like(self, scope: StoreScope, place: str, question: str) -> list[tuple[str, float]]:
        """The questions of a place that could stand for this one, with their similarities, best first."""
        name = self._name(place)
        with contextlib.suppress(StoreError):
            await self._catch_up(scope, name)
        if name not in self._shelves or (vector := await self._vector_of(scope, question)) is None:
            return []
        with self._lock:
            shelf = self._shelves.get(name) or VectorIndex()
            return shelf.like(question, vector, self._settings.threshold, self._clock())

    async def add(self, scope: StoreScope, place: str, question: str, watched: Marks, ttl: float) -> None:
        """Raises `StoreError`."""
        if (vector := await self._vector_of(scope, question)) is None:
            return
        name, expires = self._name(place), self._clock() + ttl
        self._shelve(name, [(question, vector, expires)])
        if self._client.store.shared and (key := await self._next_key(scope, name, ttl)):
            payload = codec.encode([FORMAT, question, vector.astype("<f2").tobytes()])
            await self._client.put(scope, key, "", QUESTIONS, payload, ttl, watched)

    def _name(self, place: str) -> str:
        return "near:" + digests.digest_of(self._settings.embedder.name, place)

    async def _vector_of(self, scope: StoreScope, question: str) -> Vectors | None:
        with self._lock:
            vector = self._recent.get(question)
        if vector is not None or not 0 < len(question) <= MAX_LENGTH:
            return vector
        embed = functools.partial(self._settings.embedder, [question])
        vectors, error = await scope.runtime.run(embed, ThreadJob())
        if error is not None:  # its message could quote the question
            logger.warning("the embedder raised %s, so only equal questions match", type(error).__name__)
            return None
        with self._lock:
            self._recent[question] = vectors[0]
            return self._recent[question]

    def _shelve(self, name: str, items: Sequence[tuple[str, Vectors, float]]) -> VectorIndex:
        with self._lock:
            shelf = self._shelves.pop(name, None) or VectorIndex()
            for item in items:
                shelf.add(*item, self._clock())
            if shelf.weight <= _MAX_BYTES:
                self._shelves[name] = shelf
            return shelf

    async def _next_key(self, scope: StoreScope, name: str, ttl: float) -> str | None:
        store = self._client.store
        present = await self._client.request(scope, store.read, name)
        for _ in range(_ATTEMPTS):
            log, length = _log_in(present) or (os.urandom(6).hex(), 0)
            longer = Record(f"{log}-{length + 1}", b"", max(ttl, present.seconds if present else 0))
            present = await self._client.request(
                scope, store.swap, name, present and present.token, longer, False
            )
            if present is None:
                return f"{name}:{log}:{length}"
        return None

    async def _catch_up(self, scope: StoreScope, name: str) -> None:
        store = self._client.store
        state = _log_in(await self._client.request(scope, store.read, name)) if store.shared else None
        if state is None:
            return
        (log, length), shelf = state, self._shelve(name, [])
        start = max(shelf.read_to if shelf.log == log else 0, length - MAX_QUESTIONS)
        # Newest first, so as to stop where the items have expired.
        for end in range(length, start, -_READ_AT_ONCE):
            some = [f"{name}:{log}:{index}" for index in range(max(start, end - _READ_AT_ONCE), end)]
            items = await self._client.request(scope, self._read, some)
            self._shelve(name, items)
            if not items and len(some) == _READ_AT_ONCE:
                break
        shelf.log, shelf.read_to = log, length

    def _read(self, some: Sequence[str]) -> list[tuple[str, Vectors, float]]:
        items = []
        for key in some:
            entry, _ = self._client.store.lookup(key, (), "")
            with contextlib.suppress(Unrepresentable, TypeError, ValueError):
                version, question, data = codec.decode(entry.payload) if entry else (None, "", b"")
                if entry and version == FORMAT and entry.expires > self._clock():
                    items.append((question, np.frombuffer(data, "<f2").astype(np.float32), entry.expires))
        return items


def _log_in(record: Record | None) -> tuple[str, int] | None:
    log, _, length = record.token.partition("-") if record else ("", "", "")
    return (log, int(length)) if length.isdecimal() else None
