"""Asks the store for a caller, sync or async, so that a failing store costs a call one wait at most."""

import contextlib
import functools
import itertools
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from governor_core._util import forks
from governor_core._util.runtime import Runtime, in_background, unwinding
from governor_core.errors import StoreError
from governor_core.keys.digests import Share
from governor_core.keys.marks import Marks
from governor_core.stores.client.circuit_breaker import Breaker
from governor_core.stores.client.operations import LeasedRecord, Operation, WriteHold
from governor_core.stores.client.outbox import Outbox
from governor_core.stores.memory import MemoryStore
from governor_core.stores.protocol import Clock, Entry, Record, Store, Survey
from governor_core.telemetry.events import Events

T = TypeVar("T")

_THREADS = 16
# What is left of a call's 250 ms after one wait for a store.
_SPARE = 0.02

_numbers = itertools.count()


class StoreScope:
    """One caller's dealings with the store. After a failure it does not wait for the store again."""

    __slots__ = ("failure", "runtime")

    def __init__(self, runtime: Runtime, failure: StoreError | None = None) -> None:
        self.runtime = runtime
        self.failure = failure


class StoreClient:
    """`tell` and `tell_soon` never fail. The rest raise `StoreError`.

    Attributes:
        is_infallible: Whether it is our own memory store, whose entries and marks need no guard.
    """

    def __init__(self, store: Store, events: Events, clock: Clock, grace: float) -> None:
        self.store = store
        self._clock = clock
        self.grace = grace
        self._breaker = Breaker(events)
        self._outbox = Outbox(store, self._breaker, events)
        self.is_infallible = isinstance(store, MemoryStore) and store.is_plain
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        # Our own, since users' slow tools can fill the event loop's.
        self._threads = ThreadPoolExecutor(_THREADS, "toolgovernor-store")

    @property
    def is_behind(self) -> bool:
        """Whether there is a change that the store has not heard of."""
        return bool(self._outbox.pending)

    def hold(self, marks: Marks, cause: str) -> WriteHold:
        id = os.urandom(12).hex() if self.store.shared else str(next(_numbers))
        return WriteHold(id, marks, cause, self._clock, self.grace)

    def look(self, key: str | None, marks: Marks, reader: str) -> tuple[Entry | None, Survey]:
        """`lookup`, in the caller's own thread."""
        outbox = self._outbox
        if outbox.pending:
            outbox.flush(_SPARE)
        # Asked before the lookup, since a change may be recorded just after the store has answered it.
        was_behind = bool(outbox.pending)
        entry, survey = self._breaker.through(self.store.lookup, key, marks, reader)
        if survey.now.epoch != outbox.epoch:
            outbox.note_epoch(survey.now.epoch)
            if outbox.pending and not was_behind:  # what the store may have lost is sent again first
                return self.look(key, marks, reader)
        if was_behind:
            return None, survey._replace(held=True, cause="a change that is not recorded yet")
        return entry, survey

    async def lookup(
        self, scope: StoreScope, key: str | None, marks: Marks, reader: str
    ) -> tuple[Entry | None, Survey]:
        if self.is_infallible:
            return self.store.lookup(key, marks, reader)
        return await self._visit(scope, functools.partial(self.look, key, marks, reader))

    async def save(self, scope: StoreScope, key: str, entry: Entry, reader: str, ttl: float) -> Survey:
        if self.is_infallible:
            return self.store.save(key, entry, reader, ttl)
        return await self.request(scope, self.store.save, key, entry, reader, ttl)

    async def put(
        self,
        scope: StoreScope,
        key: str,
        reader: str,
        kind: str,
        payload: bytes,
        ttl: float,
        marks: Marks = (),
        share: Share = "session",
    ) -> None:
        """Saves an entry of the governor's own, which is fresh as of now."""
        _, survey = await self.lookup(scope, None, marks, reader)
        await self.save(
            scope, key, Entry(kind, payload, survey.now, self._clock() + ttl, marks, share), reader, ttl
        )

    async def request(self, scope: StoreScope, operation: Callable[..., T], *arguments: object) -> T:
        """Calls one of the store's methods."""
        return await self._visit(scope, lambda: self._breaker.through(operation, *arguments))

    async def in_thread(self, runtime: Runtime, work: Callable[..., T], *arguments: object) -> T:
        """Does work that asks the store by itself, off an async caller's event loop."""
        if not self.store.shared:
            return work(*arguments)
        return await runtime.ask(lambda: work(*arguments), self._threads)

    async def take(
        self, scope: StoreScope, claim: LeasedRecord, replacing: str | None = None
    ) -> Record | None:
        """Takes a claim and keeps it alive until it is ended, or returns the record in its way."""
        if scope.failure is not None:
            raise scope.failure
        try:
            other = await self.request(scope, claim.take, self.store, replacing)
        except BaseException:
            unwinding(lambda: self.enqueue(claim.end()))  # the store may have taken it all the same
            raise
        if other is None:
            self._outbox.track(claim)
        return other

    async def send(self, scope: StoreScope, operation: Operation) -> None:
        """Sends a duty now if that can be done, and otherwise later."""
        if self.is_infallible and operation.blocks_hits:
            operation.send(self.store)
        else:
            await self._send(scope, operation)

    async def _send(self, scope: StoreScope, operation: Operation) -> None:
        self._outbox.track(operation)
        if scope.failure is None:
            with contextlib.suppress(StoreError):
                await self._visit(scope, lambda: self._breaker.through(operation.send, self.store), operation)
            return
        self._outbox.enqueue(operation)
        if operation.blocks_hits and not operation.running and self.store.shared:
            # The store may be back by now, and other processes should hear before this call returns.
            sent = in_background(lambda: self._breaker.through(operation.send, self.store), self._threads)
            await scope.runtime.wait(sent, _SPARE)

    def enqueue(self, operation: Operation) -> None:
        """For a caller that can no longer wait, as when it was cancelled."""
        self._outbox.track(operation)
        if self.store.shared:
            self._outbox.enqueue(operation)
            in_background(lambda: self._outbox.flush(1.0), self._threads)
            return
        try:
            self._breaker.through(operation.send, self.store)
        except StoreError:
            self._outbox.enqueue(operation)

    async def close(self, runtime: Runtime) -> None:
        def close() -> None:
            self._outbox.close()
            with contextlib.suppress(Exception):
                self.store.close()

        await runtime.ask(close, self._threads)

    async def _visit(
        self, scope: StoreScope, work: Callable[[], T], owed_if_it_fails: Operation | None = None
    ) -> T:
        if scope.failure is not None:
            raise scope.failure
        queued_at = time.monotonic()

        def attempt() -> T:
            try:
                # One that has queued behind calls which failed has no time left for a wait of its own.
                if self._breaker.failed_at > queued_at and time.monotonic() - queued_at > _SPARE:
                    raise StoreError(self._breaker.last_failure)
                return work()
            except StoreError:
                if owed_if_it_fails is not None:
                    self._outbox.enqueue(owed_if_it_fails)
                raise

        try:
            return await scope.runtime.ask(attempt, self._threads) if self.store.shared else attempt()
        except StoreError as failure:
            scope.failure = failure
            raise
