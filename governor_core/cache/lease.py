"""Runs equal computations once across the processes that share a store, by a lease on their key.

Only the leader within each process gets this far.
"""

import contextlib
import time
from collections.abc import Callable
from typing import Any

from governor_core._util.runtime import Work, pause
from governor_core.cache.state import CacheState
from governor_core.errors import StoreError
from governor_core.outcome import Outcome, Status
from governor_core.stores.client.client import StoreClient
from governor_core.stores.client.operations import LeasedRecord
from governor_core.stores.protocol import Record, Stamp

_LONGEST_INTERVAL = 0.05
# A lease that goes with more than this left was given up by a leader that finished.
_ABOUT_TO_LAPSE = 0.5


class Leases:
    """`get` looks in the cache again."""

    def __init__(
        self,
        get: Callable[[CacheState, Status], Work[Outcome[Any] | None]],
        client: StoreClient,
        join_timeout: float,
    ) -> None:
        self._get = get
        self._client = client
        self._join_timeout = join_timeout

    async def run(self, state: CacheState, work: Callable[[], Work[Outcome[Any]]]) -> Outcome[Any]:
        # Other processes can get a result only from the store.
        will_be_stored = state.ttl and state.bypass_reason is None
        if not self._client.store.shared or not will_be_stored or state.refresh or state.skip_merge:
            return await work()
        assert state.survey is not None
        began = f"{state.survey.now.epoch} {state.survey.now.tick} {state.etag}".encode()
        lease = LeasedRecord(f"lease:{state.key}", lambda: began)
        lease.owner_is_alive = state.scope.runtime.liveness()
        state.scope.cleanups.append(lambda: self._client.enqueue(lease.end()))
        with contextlib.suppress(StoreError):
            if joined := await self._lead_or_follow(state, lease):
                return joined
        outcome = await work()
        if state.lease is not None and lease.running:  # nothing was saved
            await self._client.defer(state.scope, lease.end())
            await self._client.flush(state.scope)
        return outcome

    async def _lead_or_follow(self, state: CacheState, lease: LeasedRecord) -> Outcome[Any] | None:
        """Returns the result that it joined, if any. If this call now leads, `state` gets the lease."""
        scope, deadline, replacing = state.scope, time.monotonic() + self._join_timeout, None
        while True:
            # A leader looks in the cache again, since an earlier one may just have finished.
            self._client.prefetch(scope, [state.lookup])
            if (leader := await self._client.take(scope, lease, replacing)) is None:
                state.lease = lease
                return None
            scope.prefetched.pop(state.lookup, None)
            replacing = None if _is_worth_joining(state, leader) else leader.token
            if replacing:
                continue
            if not scope.runtime.may_wait() or any(each.key == state.key for each in state.enclosing):
                return None
            waited = scope.waited
            with scope.unbounded():
                finished = await self._wait(state, lease.key, leader, deadline)
                joined = await self._get(state, Status.JOINED)
            scope.waited = waited  # that was a wait for the leader, which `join_timeout` bounds
            if joined or finished or state.bypass_reason:
                return joined

    async def _wait(self, state: CacheState, key: str, leader: Record, deadline: float) -> bool:
        """Waits until the lease is gone. False if that is because its leader is dead."""
        interval = 0.002
        while time.monotonic() < deadline:
            await pause(state.scope.runtime, interval := min(2 * interval, _LONGEST_INTERVAL))
            present = await self._client.request(state.scope, self._client.store.read, key)
            if present is None or present.token != leader.token:
                return leader.seconds > _ABOUT_TO_LAPSE
            leader = present
        return True


def _is_worth_joining(state: CacheState, leader: Record) -> bool:
    assert state.survey is not None
    try:
        epoch, tick, etag = leader.data.decode().split(" ")
        return state.survey.allows(Stamp(epoch, int(tick))) and etag == str(state.etag)
    except ValueError:
        return False
