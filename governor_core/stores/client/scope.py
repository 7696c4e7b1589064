"""What one tool call or model step remembers between its requests to the store."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from governor_core._util.runtime import Runtime
from governor_core.errors import StoreError
from governor_core.stores.client.operations import LeasedRecord
from governor_core.stores.client.sender import Item, Take
from governor_core.stores.protocol import Stamp, StoreCall


class StoreTooSlow(StoreError):
    """A call has used up the time that it may wait for the store."""


class StoreScope:
    """One call's or model step's use of the store. After a failure it does not wait for the store again.

    Attributes:
        is_bounded: Whether its waits together must stay within the store's `max_wait`.
        waited: How long it has waited for the store's replies, in seconds.
        stamp: The store's logical clock at its latest lookup.
        deferred: Writes that go at the start of its next round trip.
        wanted: Calls that go at the end of its next round trip, because it will soon make them.
        prefetched: Their results. Each is used once.
        cleanups: What must be done if the call ends with an exception, wherever that arises. A stage adds
            one before it takes a lease, a hold or a claim. It must be harmless if the stage has finished.
    """

    __slots__ = (
        "cleanups",
        "deferred",
        "failure",
        "is_bounded",
        "prefetched",
        "runtime",
        "stamp",
        "waited",
        "wanted",
    )

    def __init__(
        self, runtime: Runtime, failure: StoreError | None = None, *, is_bounded: bool = False
    ) -> None:
        self.runtime = runtime
        self.failure = failure
        self.is_bounded = is_bounded
        self.waited = 0.0
        self.stamp: Stamp | None = None
        self.deferred: list[Item] = []
        self.wanted: dict[StoreCall, None] = {}
        self.prefetched: dict[StoreCall, Any] = {}
        self.cleanups: list[Callable[[], object]] = []

    def clean_up(self) -> None:
        """Runs the cleanups, the latest first."""
        cleanups, self.cleanups = self.cleanups, []
        with contextlib.ExitStack() as stack:
            for cleanup in cleanups:
                stack.callback(cleanup)

    @contextlib.contextmanager
    def unbounded(self) -> Iterator[None]:
        """For requests that a call cannot safely do without, such as the check for a user's stop command."""
        was_bounded, self.is_bounded = self.is_bounded, False
        try:
            yield
        finally:
            self.is_bounded = was_bounded

    def take_deferred(self) -> list[Item]:
        deferred, self.deferred = self.deferred, []
        return deferred

    def forget_prefetched(self) -> None:
        self.wanted.clear()
        self.prefetched.clear()

    def forget_what_changes(self, items: Sequence[Item]) -> None:
        """Drops the prefetched results that these items could make wrong, so that a scope sees its writes."""
        for item in items if self.prefetched else ():
            if isinstance(item, Take | LeasedRecord):
                key = (item.claim if isinstance(item, Take) else item).key
            elif not isinstance(item, tuple):  # a change of marks
                key = None
            elif item[0] in ("lookup", "read"):
                continue
            else:
                key = item[1][0]
            self.prefetched = {
                call: result
                for call, result in self.prefetched.items()
                if (call[0] != "lookup" if key is None else call[1][0] != key)
            }
