"""Calls the store for sync and async callers, and bounds what a slow or failing store costs them."""

import contextlib
import functools
import itertools
import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from governor_core._util import forks
from governor_core._util.runtime import Async, Ending, Pending, Runtime, in_background, unwinding, value_of
from governor_core.errors import StoreError
from governor_core.keys.digests import Share
from governor_core.keys.marks import Marks
from governor_core.stores.client.circuit_breaker import Breaker
from governor_core.stores.client.operations import LeasedRecord, Operation, WriteHold
from governor_core.stores.client.outbox import Outbox
from governor_core.stores.client.request_queue import RequestQueue
from governor_core.stores.client.sender import Item, Sender, Take
from governor_core.stores.memory import MemoryStore
from governor_core.stores.protocol import BATCHABLE, Clock, Entry, Record, Store, Survey
from governor_core.telemetry.events import EventKind, Events

T = TypeVar("T")

_THREADS = 16
# What is left of a call's 250 ms after one wait for a store.
_SPARE = 0.02
_READS = ("lookup", "read")
_SLOW_REPORTED_AT_MOST_EVERY = 60.0

_numbers = itertools.count()


class StoreTooSlow(StoreError):
    """A call has used up the time that it may wait for the store."""


class StoreScope:
    """One call's or model step's use of the store. After a failure it does not wait for the store again.

    Attributes:
        is_bounded: Whether its waits together must stay within the store's `max_wait`.
        waited: How long it has waited for the store's replies, in seconds.
    """

    __slots__ = ("failure", "is_bounded", "runtime", "waited")

    def __init__(
        self, runtime: Runtime, failure: StoreError | None = None, *, is_bounded: bool = False
    ) -> None:
        self.runtime = runtime
        self.failure = failure
        self.is_bounded = is_bounded
        self.waited = 0.0

    @contextlib.contextmanager
    def unbounded(self) -> Iterator[None]:
        """For requests that a call cannot safely do without, such as recording a once-only write."""
        was_bounded, self.is_bounded = self.is_bounded, False
        try:
            yield
        finally:
            self.is_bounded = was_bounded


class _Request(NamedTuple):
    items: Sequence[Item]
    scope: StoreScope
    queued_at: float


class StoreClient:
    """Calls the store for the stages. `send` and `enqueue` never fail, and the rest raise `StoreError`.

    Attributes:
        is_infallible: Whether it is our own memory store, whose entries and marks need no guard.
    """

    def __init__(self, store: Store, events: Events, clock: Clock, grace: float) -> None:
        self.store = store
        self._clock = clock
        self.grace = grace
        self._breaker = Breaker(events)
        self._events = events
        self._sender = Sender(store, self._breaker)
        self._outbox = Outbox(store, self._sender, events)
        self._max_wait: float | None = getattr(store, "max_wait", None)
        self._last_waits = (0.0, 0.0)
        self._slow_reported_at = -_SLOW_REPORTED_AT_MOST_EVERY
        self.is_infallible = isinstance(store, MemoryStore) and store.is_plain
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        # Our own, since users' slow tools can fill the event loop's.
        self._threads = ThreadPoolExecutor(_THREADS, "toolgovernor-store")
        # Two queues, so that a lookup never waits behind saves and claims.
        self._reads: RequestQueue[_Request] = RequestQueue()
        self._writes: RequestQueue[_Request] = RequestQueue()

    @property
    def is_behind(self) -> bool:
        """Whether there is a change that the store has not recorded."""
        return bool(self._outbox.pending)

    def hold(self, marks: Marks, cause: str) -> WriteHold:
        id = os.urandom(12).hex() if self.store.shared else str(next(_numbers))
        return WriteHold(id, marks, cause, self._clock, self.grace)

    def look(self, key: str | None, marks: Marks, reader: str) -> tuple[Entry | None, Survey]:
        """`lookup`, in the caller's own thread."""
        outbox = self._outbox
        if outbox.pending:
            outbox.flush(_SPARE)
        # Read before the lookup, since a change may be recorded just after the store has answered it.
        was_behind = bool(outbox.pending)
        found = self._breaker.through(self.store.lookup, key, marks, reader)
        return self._checked(found, was_behind) or self.look(key, marks, reader)

    async def lookup(
        self, scope: StoreScope, key: str | None, marks: Marks, reader: str
    ) -> tuple[Entry | None, Survey]:
        if self.is_infallible:
            return self.store.lookup(key, marks, reader)
        found: tuple[Entry | None, Survey] = (await self.batch(scope, [("lookup", (key, marks, reader))]))[0]
        return found

    async def save(self, scope: StoreScope, key: str, entry: Entry, reader: str, ttl: float) -> Survey:
        if self.is_infallible:
            return self.store.save(key, entry, reader, ttl)
        survey: Survey = (await self.batch(scope, [("save", (key, entry, reader, ttl))]))[0]
        return survey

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
        """Calls one of the store's methods, or a function that uses the store."""
        name = getattr(operation, "__name__", "")
        if self.store.shared and name in BATCHABLE and operation == getattr(self.store, name):
            result: T = (await self.batch(scope, [(name, arguments)]))[0]
            return result
        self._check(scope)
        return await self._call(scope, lambda: self._breaker.through(operation, *arguments))

    async def batch(self, scope: StoreScope, items: Sequence[Item]) -> list[Any]:
        """Sends items in order, in one round trip if the store can, and returns their results."""
        self._check(scope)
        lookups = [index for index, item in enumerate(items) if _name_of(item) == "lookup"]
        if lookups and self._outbox.pending:
            await self._call(scope, lambda: self._outbox.flush(_SPARE))
        was_behind = self.is_behind
        try:
            results = await self._exchange(scope, items)
            for index in lookups:
                results[index] = self._checked(results[index], was_behind)
                was_behind = was_behind or self.is_behind
            for index in lookups:
                results[index] = results[index] or (await self.batch(scope, [items[index]]))[0]
        except BaseException:
            claims = [item.claim for item in items if isinstance(item, Take)]
            for claim in claims:  # the store may have taken them all the same
                unwinding(functools.partial(self.enqueue, claim.end()))
            raise
        return results

    async def in_thread(self, runtime: Runtime, work: Callable[..., T], *arguments: object) -> T:
        """Does work that uses the store by itself, off an async caller's event loop."""
        if not self.store.shared:
            return work(*arguments)
        return await runtime.ask(lambda: work(*arguments), self._threads)

    async def take(
        self, scope: StoreScope, claim: LeasedRecord, replacing: str | None = None
    ) -> Record | None:
        """Takes a claim and renews it until it is ended, or returns the record in its way."""
        other: Record | None = (await self.batch(scope, [Take(claim, replacing)]))[0]
        return other

    async def send(self, scope: StoreScope, operation: Operation) -> None:
        """Records an operation now if that can be done, and otherwise later. `max_wait` does not apply."""
        if self.is_infallible and operation.blocks_hits:
            operation.send(self.store)
            return
        self._outbox.track(operation)
        if scope.failure is None:
            with contextlib.suppress(StoreError):
                await self._exchange(scope, [operation])
            return
        self._outbox.enqueue(operation)
        if operation.blocks_hits and not operation.running and self.store.shared:
            # The store may be back by now, and other processes should know before this call returns.
            sent = in_background(lambda: self._sender.send([operation]), self._threads)
            await scope.runtime.wait(sent, _SPARE)

    def enqueue(self, operation: Operation) -> None:
        """Records an operation for a caller that can no longer wait, as when it was cancelled."""
        self._outbox.track(operation)
        if self.store.shared:
            self._outbox.enqueue(operation)
            in_background(lambda: self._outbox.flush(1.0), self._threads)
            return
        try:
            self._sender.send([operation])
        except StoreError:
            self._outbox.enqueue(operation)

    async def close(self, runtime: Runtime) -> None:
        def close() -> None:
            self._outbox.close()
            with contextlib.suppress(Exception):
                self.store.close()

        await runtime.ask(close, self._threads)

    def _checked(
        self, found: tuple[Entry | None, Survey], was_behind: bool
    ) -> tuple[Entry | None, Survey] | None:
        """A lookup's result as far as it can be trusted, or None if the lookup must be made again."""
        survey, outbox = found[1], self._outbox
        if survey.now.epoch != outbox.epoch:
            outbox.note_epoch(survey.now.epoch)
            if outbox.pending and not was_behind:  # what the store may have lost is sent again first
                return None
        if was_behind:
            return None, survey._replace(held=True, cause="a change that is not recorded yet")
        return found

    def _check(self, scope: StoreScope) -> None:
        """Raises if the scope may not wait for another round trip."""
        if scope.failure is not None:
            raise scope.failure
        if self._is_out_of_time(scope):
            raise StoreTooSlow("the store is too slow")

    def _is_out_of_time(self, scope: StoreScope) -> bool:
        # The quicker of the last two, since one of them may have had to connect.
        expected = min(self._last_waits)
        if (
            not (scope.is_bounded and scope.waited and self._max_wait)
            or scope.waited + expected <= self._max_wait
        ):
            return False
        if (now := time.monotonic()) - self._slow_reported_at >= _SLOW_REPORTED_AT_MOST_EVERY:
            self._slow_reported_at = now
            reason = (
                f"the store takes {expected * 1000:.0f} ms to answer, so calls go on without it once "
                f"they have waited {self._max_wait * 1000:.0f} ms; move it closer, or raise max_wait"
            )
            self._events.emit(EventKind.STORE, reason)
        return True

    async def _exchange(self, scope: StoreScope, items: Sequence[Item]) -> list[Any]:
        request = _Request(items, scope, time.monotonic())
        if not (self.store.shared and isinstance(scope.runtime, Async)):
            ending = self._send_each([request])[0]
        elif queue := self._queue_for(items):
            queue.put(request, pending := Pending(), self._send_each)
            ending = await pending.future
        else:
            ending = (await scope.runtime.ask(lambda: self._send_each([request]), self._threads))[0]
        if isinstance(ending[1], StoreError):
            scope.failure = ending[1]
        results: list[Any] = value_of(ending)
        return results

    def _queue_for(self, items: Sequence[Item]) -> RequestQueue[_Request] | None:
        """None if the store cannot batch these items with other callers'."""
        names = set(map(_name_of, items))
        if not all(map(self._sender.batches, names)):
            return None
        return self._reads if names.issubset(_READS) else self._writes

    def _send_each(self, requests: Sequence[_Request]) -> list[Ending]:
        """Makes one round trip. It also does what must follow, since a caller may have been cancelled."""
        if self._has_queued_through_an_outage(requests[-1].queued_at):
            endings: list[Ending] = [((), StoreError(self._breaker.last_failure))] * len(requests)
        else:
            began = self._max_wait and _idle_time()
            endings = self._sender.send_each([request.items for request in requests])
            if began is not None:
                waited = max(0.0, _idle_time() - began)
                self._last_waits = (self._last_waits[1], waited)
                for request in requests:
                    request.scope.waited += waited
        for request, (results, failure) in zip(requests, endings, strict=True):
            for index, item in enumerate(request.items):
                if isinstance(item, Take):
                    if failure is None and results[index] is None:
                        self._outbox.track(item.claim)
                    elif failure is not None and not item.claim.running:
                        self._outbox.enqueue(item.claim)
                elif failure is not None and isinstance(item, Operation):
                    self._outbox.enqueue(item)
        return endings

    def _has_queued_through_an_outage(self, queued_at: float) -> bool:
        """Queueing is no failure, but a request that has queued need not try a store that is down."""
        return self._breaker.is_down_since(queued_at) and time.monotonic() - queued_at > _SPARE

    async def _call(self, scope: StoreScope, work: Callable[[], T]) -> T:
        """Runs a function that uses the store, in a thread if the caller is async."""
        queued_at = time.monotonic()

        def attempt() -> T:
            if self._has_queued_through_an_outage(queued_at):
                raise StoreError(self._breaker.last_failure)
            return work()

        try:
            return await self.in_thread(scope.runtime, attempt)
        except StoreError as failure:
            scope.failure = failure
            raise


def _name_of(item: Item) -> str:
    """The store's method that an item calls."""
    if isinstance(item, Take):
        return "swap"
    return item.method if isinstance(item, Operation) else item[0]


def _idle_time() -> float:
    """A clock that stops while this process computes, so that our own load is not blamed on the store."""
    return time.monotonic() - time.process_time()
