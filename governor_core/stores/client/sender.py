"""Sends calls and operations to the store, in one round trip if it has a `batch` method."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from governor_core._util.runtime import Ending, value_of
from governor_core.errors import StoreError
from governor_core.stores.client.circuit_breaker import Breaker
from governor_core.stores.client.operations import LeasedRecord, Operation
from governor_core.stores.protocol import BATCHABLE, Store, StoreCall


class Take(NamedTuple):
    """A try for a leased record. Its result is the record that is in the way, or None."""

    claim: LeasedRecord
    replacing: str | None = None


Item: TypeAlias = StoreCall | Operation | Take


class _Prepared(NamedTuple):
    calls: list[StoreCall]
    operation: Operation | None = None
    was_running: bool = False


class Sender:
    def __init__(self, store: Store, breaker: Breaker) -> None:
        self._store = store
        self._breaker = breaker
        self._batchable = _batchable_methods(type(store))

    def batches(self, name: str) -> bool:
        """Whether this method may go through the store's `batch`."""
        return name in self._batchable and name not in getattr(self._store, "__dict__", ())

    def send(self, items: Sequence[Item]) -> list[Any]:
        """Returns the items' results in order. Raises `StoreError` if any failed."""
        results: list[Any] = value_of(self.send_each([items])[0])
        return results

    def send_each(self, requests: Sequence[Sequence[Item]]) -> list[Ending]:
        """Sends several callers' items together, and returns each caller's results or its `StoreError`."""
        began = time.monotonic()
        prepared = [[self._prepare(item) for item in items] for items in requests]
        replies = iter(
            self._run([call for items in prepared for item in items for call in item.calls], began)
        )
        endings: list[Ending] = []
        ended_meanwhile: dict[int, list[Operation]] = {}
        for index, items in enumerate(prepared):
            results, failure = [], None
            for calls, operation, was_running in items:
                own = [next(replies) for _ in calls]
                results.append(own[0])
                if error := next((each for each in own if isinstance(each, StoreError)), None):
                    failure = error
                elif operation is not None:
                    operation.note_sent(was_running, began)
                    if operation.running != was_running:
                        ended_meanwhile.setdefault(index, []).append(operation)
            endings.append((results, failure))
        if ended_meanwhile:  # what was just sent may have arrived after their ends
            again = self.send_each(list(ended_meanwhile.values()))
            for index, (_, late_failure) in zip(ended_meanwhile, again, strict=True):
                endings[index] = (endings[index][0], endings[index][1] or late_failure)
        return endings

    def _prepare(self, item: Item) -> _Prepared:
        if isinstance(item, Take):
            claim = item.claim
            arguments = (claim.key, item.replacing, claim.while_running(self._store), claim.durable)
            return _Prepared([("swap", arguments)], claim, True)
        if isinstance(item, Operation):
            running = item.running
            return _Prepared(item.calls(self._store, running), item, running)
        return _Prepared([item])

    def _run(self, calls: list[StoreCall], began: float) -> list[Any]:
        """Returns each call's result, or a `StoreError` in its place."""
        results: list[Any] = []
        try:
            if len(calls) > 1 and all(map(self.batches, {name for name, _ in calls})):
                results = self._breaker.through(self._store.batch, calls)  # type: ignore[attr-defined]
            else:
                for name, arguments in calls:
                    results.append(self._breaker.through(getattr(self._store, name), *arguments))
        except StoreError as failure:
            return results + [failure] * (len(calls) - len(results))
        return [
            self._breaker.note_failure(each, began) if isinstance(each, Exception) else each
            for each in results
        ]


def _batchable_methods(kind: type) -> frozenset[str]:
    """Leaves out the methods that a subclass has overridden, since an inherited `batch` may bypass them."""
    overridden: set[str] = set()
    for base in kind.__mro__:
        if "batch" in vars(base):
            return BATCHABLE - overridden if callable(vars(base)["batch"]) else frozenset()
        overridden.update(vars(base))
    return frozenset()
