"""Calls the store for sync and async callers, and bounds what a slow or failing store costs them."""

import contextlib
import functools
import itertools
import os
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from governor_core._util import forks
from governor_core._util.runtime import (
    Async,
    Ending,
    Pending,
    Runtime,
    in_background,
    is_on_a_loop,
    unwinding,
    value_of,
)
from governor_core.errors import StoreError
from governor_core.keys.digests import Share
from governor_core.keys.marks import Marks
from governor_core.stores.client.circuit_breaker import Breaker
from governor_core.stores.client.operations import LeasedRecord, Operation, WriteHold
from governor_core.stores.client.outbox import Outbox
from governor_core.stores.client.request_queue import RequestQueue
from governor_core.stores.client.scope import StoreScope, StoreTooSlow
from governor_core.stores.client.sender import Item, Sender, Take
from governor_core.stores.memory import MemoryStore
from governor_core.stores.protocol import BATCHABLE, Clock, Entry, Record, Store, StoreCall, Survey
from governor_core.telemetry.events import EventKind, Events

__all__ = ["StoreClient", "StoreScope", "StoreTooSlow"]

T = TypeVar("T")

_THREADS = 16
# What is left of a call's 250 ms after one wait for a store.
_SPARE = 0.02
_READS = ("lookup", "read")
_SLOW_REPORTED_AT_MOST_EVERY = 60.0

_numbers = itertools.count()


class _Request(NamedTuple):
    items: Sequence[Item]
    scope: StoreScope
    queued_at: float


class StoreClient:
    """Calls the store for the stages. Methods that return a result raise `StoreError`, as does `put`.

    Attributes:
        is_infallible: Whether it is our own memory store, whose entries and marks need no guard.
        is_remote: Whether the store bounds a call's wait, and so is worth saving a round trip to.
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
        self.is_remote = self._max_wait is not None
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

    def look_ahead(
        self, scope: StoreScope, key: str, marks: Marks, reader: str
    ) -> tuple[Entry | None, Survey]:
        """`look`, whose result and wait are kept in a scope that may go on to make the same lookup."""
        began = _idle_time()
        found = scope.prefetched["lookup", (key, marks, reader)] = self.look(key, marks, reader)
        self._note_wait([scope], began)
        return found

    def prefetch(self, scope: StoreScope, calls: Iterable[StoreCall]) -> None:
        """Adds calls to the scope's next round trip. When it then makes an equal call, that needs none."""
        for call in calls if self.store.shared else ():
            if self._sender.batches(call[0]):
                scope.prefetched.pop(call, None)
                scope.wanted[call] = None

    async def lookup(
        self, scope: StoreScope, key: str | None, marks: Marks, reader: str
    ) -> tuple[Entry | None, Survey]:
        if self.is_infallible:
            return self.store.lookup(key, marks, reader)
        found: tuple[Entry | None, Survey] = await self._one(scope, ("lookup", (key, marks, reader)))
        scope.stamp = found[1].now
        return found

    async def save(
        self,
        scope: StoreScope,
        key: str,
        entry: Entry,
        reader: str,
        ttl: float,
        lease: LeasedRecord | None = None,
    ) -> Survey:
        """Saves an entry, and then ends `lease`. After `StoreTooSlow` both are done in the background."""
        if self.is_infallible:
            return self.store.save(key, entry, reader, ttl)
        items: list[Item] = [("save", (key, entry, reader, ttl))]
        if lease is not None:
            items.append(lease.end())
        try:
            survey: Survey = (await self.batch(scope, items))[0]
        except StoreTooSlow:
            scope.deferred += items
            await self.flush(scope)
            raise
        except StoreError:
            if lease is not None:
                self._outbox.enqueue(lease)
            raise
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
        *,
        defer: bool = False,
    ) -> None:
        """Saves an entry of the governor's own, which is fresh as of now.

        With `defer` it is fresh as of the scope's last lookup, and is saved as by the method `defer`.
        """
        stamp = (defer and scope.stamp) or (await self.lookup(scope, None, marks, reader))[1].now
        entry = Entry(kind, payload, stamp, self._clock() + ttl, marks, share)
        if defer:
            await self.defer(scope, ("save", (key, entry, reader, ttl)))
        else:
            await self.save(scope, key, entry, reader, ttl)

    async def request(self, scope: StoreScope, operation: Callable[..., T], *arguments: object) -> T:
        """Calls one of the store's methods, or a function that uses the store."""
        name = getattr(operation, "__name__", "")
        if self.store.shared and name in BATCHABLE and operation == getattr(self.store, name):
            result: T = await self._one(scope, (name, arguments))
            return result
        self._check(scope)
        return await self._call(scope, lambda: self._breaker.through(operation, *arguments))

    async def batch(self, scope: StoreScope, items: Sequence[Item]) -> list[Any]:
        """Sends items in order, in one round trip if the store can, and returns their results."""
        self._check(scope)
        if self._outbox.pending and any(_name_of(item) == "lookup" for item in (*items, *scope.wanted)):
            await self._call(scope, lambda: self._outbox.flush(_SPARE))
        wanted, first = list(scope.wanted), len(scope.deferred)
        every = [*scope.take_deferred(), *items, *wanted]
        scope.wanted.clear()
        was_behind = self.is_behind
        try:
            results = (await self._exchange(scope, every))[first:]
            for index, item in enumerate(every[first:]):
                if _name_of(item) == "lookup":
                    checked = self._checked(results[index], was_behind)
                    results[index] = checked or (await self.batch(scope, [item]))[0]
                    was_behind = was_behind or checked is None  # the others came with the same loss
        except BaseException:
            for item in items:
                if isinstance(item, Take):  # the store may have taken it all the same
                    unwinding(functools.partial(self.enqueue, item.claim.end()))
            raise
        scope.prefetched.update(zip(wanted, results[len(items) :], strict=True))
        return results[: len(items)]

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

    async def take_in_order(
        self, scope: StoreScope, claims: Sequence[LeasedRecord]
    ) -> tuple[int, Record | None]:
        """Tries for several claims in one round trip, or for the first alone if the store cannot batch.

        Returns how many it took before one that had a record in its way, and that record. Any that it took
        after that one are given back by `defer`.
        """
        claims = claims if self._sender.batches("swap") else claims[:1]
        others = await self.batch(scope, [Take(claim) for claim in claims])
        taken = next((index for index, other in enumerate(others) if other is not None), len(claims))
        scope.deferred += [
            claim.end() for claim, other in zip(claims[taken:], others[taken:], strict=True) if other is None
        ]
        return taken, others[taken] if taken < len(claims) else None

    async def send(self, scope: StoreScope, *operations: Operation) -> None:
        """Records operations now if that can be done, and otherwise later. `max_wait` does not apply."""
        if self.is_infallible and len(operations) == 1 and operations[0].blocks_hits:
            operations[0].send(self.store)
            return
        items = [*scope.take_deferred(), *operations]
        unsent = [item for item in items if isinstance(item, Operation)]
        for operation in unsent:
            self._outbox.track(operation)
        if scope.failure is None and items:
            with contextlib.suppress(StoreError):
                await self._exchange(scope, items)
            return
        for operation in unsent:
            self._outbox.enqueue(operation)
        if self.store.shared and (
            ended := [each for each in unsent if each.blocks_hits and not each.running]
        ):
            # The store may be back by now, and other processes should know before this call returns.
            await scope.runtime.wait(in_background(lambda: self._sender.send(ended), self._threads), _SPARE)

    async def defer(self, scope: StoreScope, item: StoreCall | Operation) -> None:
        """Leaves a write for the scope's next round trip. The caller sees to it that there is one.

        A store that cannot batch gets the write at once.
        """
        if self.store.shared and self._sender.batches(_name_of(item)):
            if isinstance(item, Operation):
                self._outbox.track(item)
            scope.forget_what_changes([item])
            scope.deferred.append(item)
        elif isinstance(item, Operation):
            await self.send(scope, item)
        else:
            with contextlib.suppress(StoreError):
                await self.batch(scope, [item])

    async def flush(self, scope: StoreScope) -> None:
        """Sends the scope's deferred writes. It does not wait for them if the scope is out of time."""
        if not scope.deferred:
            return
        if scope.failure is None and self._is_out_of_time(scope):
            request = _Request(scope.take_deferred(), StoreScope(scope.runtime), time.monotonic())
            if queue := self._queue_for(request.items):
                queue.put(request, None, self._send_each)
            else:
                in_background(lambda: self._send_each([request]), self._threads)
        else:
            await self.send(scope)

    def enqueue_deferred(self, scope: StoreScope) -> None:
        """`enqueue`, for the operations that a scope has deferred."""
        for item in scope.take_deferred():
            if isinstance(item, Operation):
                self.enqueue(item)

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
        self._shut_down(wait=False)

    def abandon(self) -> None:
        """`close`, for a governor that was dropped. It waits for the requests that are on their way."""
        self._shut_down(wait=True)
        # Ours reconnect when they are used again. Any other may be in use elsewhere, and is its owner's.
        is_ours = str(getattr(self.store.close, "__module__", "")).startswith("governor_core.")
        self._outbox.abandon(self.store.close if is_ours else lambda: None)

    def _shut_down(self, *, wait: bool) -> None:
        self._reads.shut_down(wait=wait)
        self._writes.shut_down(wait=wait)
        self._threads.shutdown(wait)

    async def _one(self, scope: StoreScope, call: StoreCall) -> Any:
        if scope.failure is None and scope.prefetched and call in scope.prefetched:
            return scope.prefetched.pop(call)
        if scope.wanted:
            scope.wanted.pop(call, None)
        return (await self.batch(scope, [call]))[0]

    def _note_wait(self, scopes: Iterable[StoreScope], began: float) -> None:
        waited = max(0.0, _idle_time() - began)
        self._last_waits = (self._last_waits[1], waited)
        for scope in scopes:
            scope.waited += waited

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
        scope.forget_what_changes(items)
        request = _Request(items, scope, time.monotonic())
        if not (self.store.shared and isinstance(scope.runtime, Async)):
            ending = self._send_each([request])[0]
        elif is_on_a_loop() and (queue := self._queue_for(items)):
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
            began = _idle_time() if self.is_remote else None
            endings = self._sender.send_each([request.items for request in requests])
            if began is not None:
                self._note_wait((request.scope for request in requests), began)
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
