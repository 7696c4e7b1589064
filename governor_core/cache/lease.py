"""Runs equal reads once across the processes that share a store. One call of each process gets this far."""

import contextlib
import time
from typing import Any

from governor_core._util.runtime import pause, unwinding
from governor_core.cache.stage import Cache
from governor_core.chain.call import Call, CallNext
from governor_core.errors import StoreError
from governor_core.outcome import Outcome, Status
from governor_core.policy.effects import Read
from governor_core.stores.client.client import StoreClient
from governor_core.stores.client.operations import LeasedRecord
from governor_core.stores.protocol import Record, Stamp

_LONGEST_INTERVAL = 0.05
# A lease that goes with more than this left was given up by a leader that finished.
_ABOUT_TO_LAPSE = 0.5


class Leases:
    def __init__(self, cache: Cache, client: StoreClient, join_timeout: float) -> None:
        self._cache = cache
        self._client = client
        self._join_timeout = join_timeout

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        assert isinstance(call.policy, Read)
        # Other processes can get a result only from the store.
        if call.bypass_reason or call.refresh or call.skip_merge or not call.policy.ttl:
            return await call_next(call)
        assert call.survey is not None
        began = f"{call.survey.now.epoch} {call.survey.now.tick} {call.etag}".encode()
        claim = LeasedRecord(f"lease:{call.key}", lambda: began)
        claim.owner_is_alive = call.runtime.liveness()
        leads = False
        try:
            with contextlib.suppress(StoreError):
                leads, joined = await self._lead_or_follow(call, claim)
                if joined:
                    return joined
            outcome = await call_next(call)
        except BaseException:
            unwinding(lambda: self._client.enqueue(claim.end()))
            raise
        if leads:
            await self._client.send(call.scope, claim.end())
        return outcome

    async def _lead_or_follow(self, call: Call, claim: LeasedRecord) -> tuple[bool, Outcome[Any] | None]:
        """Whether this call now leads, and the result that it joined if it did."""
        deadline, replacing = time.monotonic() + self._join_timeout, None
        while leader := await self._client.take(call.scope, claim, replacing):
            replacing = None if _is_worth_joining(call, leader) else leader.token
            if replacing:
                continue
            if not call.runtime.may_wait() or any(each.key == call.key for each in call.ancestors):
                return False, None
            finished = await self._wait(call, claim.key, leader, deadline)
            if joined := await self._cache.find(call, Status.JOINED):
                return False, joined
            if finished or call.bypass_reason:
                return False, None
        return True, None

    async def _wait(self, call: Call, key: str, leader: Record, deadline: float) -> bool:
        """Waits until the lease is gone. False if that is because its leader is dead."""
        interval = 0.002
        while time.monotonic() < deadline:
            await pause(call.runtime, interval := min(2 * interval, _LONGEST_INTERVAL))
            lease = await self._client.request(call.scope, self._client.store.read, key)
            if lease is None or lease.token != leader.token:
                return leader.seconds > _ABOUT_TO_LAPSE
            leader = lease
        return True


def _is_worth_joining(call: Call, leader: Record) -> bool:
    assert call.survey is not None
    try:
        epoch, tick, etag = leader.data.decode().split(" ")
        return call.survey.allows(Stamp(epoch, int(tick))) and etag == str(call.etag)
    except ValueError:
        return False
