"""The stage that runs a share of hits again in the background, and drops any that proves wrong."""

import contextlib
import dataclasses
import random
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.runtime import Runtime
from governor_core.cache.keying import NothingFound, Uncacheable, etag_of
from governor_core.cache.state import CacheState
from governor_core.chain.call import Call, CallNext
from governor_core.chain.services import Services
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import digests
from governor_core.outcome import Outcome
from governor_core.stores.client.client import StoreScope
from governor_core.stores.protocol import Entry
from governor_core.telemetry.events import EventKind

_MAX_AT_ONCE = 8
_WAIT_AT_CLOSE = 5.0


class Verifier:
    def __init__(self, services: Services) -> None:
        self._share = services.config.verify
        self._max_bytes = services.config.max_value_bytes
        self._client = services.client
        self._events = services.events
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()
        self._chance = random.Random()
        self._running: dict[str, tuple[Future[None], Callable[[], bool]]] = {}

    def draw(self) -> bool:
        """Whether the next call is in the sample. Drawing first lets the others take the fast path."""
        return self._chance.random() < self._share

    async def __call__(self, execute: CallNext, call_next: CallNext, call: Call) -> Outcome[Any]:
        """`execute` runs a call's tool past the cache."""
        outcome, state = await call_next(call), call.state(CacheState)
        # Injected inputs, and the call around a nested one, belong to a run that may be over by then.
        may_rerun = call.is_sampled and call.parent is None and not call.tool.injects
        if may_rerun and state is not None and state.kind is EventKind.HIT:
            with contextlib.suppress(RuntimeError):  # no thread can be started
                self._start(execute, call, state)
        return outcome

    async def finish(self, runtime: Runtime) -> None:
        """Waits a little for the verifications that are running."""
        deadline = time.monotonic() + _WAIT_AT_CLOSE
        with self._lock:
            running = list(self._running.values())
        for done, can_go_on in running if runtime.may_wait() else ():
            if can_go_on():
                await runtime.wait(done, max(0.0, deadline - time.monotonic()))

    def _start(self, execute: CallNext, hit: Call, state: CacheState) -> None:
        with self._lock:
            self._running = {
                key: each for key, each in self._running.items() if not each[0].done() and each[1]()
            }
            if state.key not in self._running and len(self._running) < _MAX_AT_ONCE:
                started = hit.runtime.start(lambda: self._verify(execute, hit, state))
                self._running[state.key] = (started.future, started.can_go_on)

    async def _verify(self, execute: CallNext, hit: Call, state: CacheState) -> None:
        call = dataclasses.replace(hit, scope=StoreScope(hit.runtime), turn=None, cohort=None, verifies=True)
        if (entry := state.entry) is None or self._has_other_arguments(call):
            return
        call.decision.refresh = "it is being verified"
        outcome = await execute(call)
        result = call.fingerprint(outcome)
        wrong: bool | None = None
        if result is not None and result == entry.fingerprint:
            wrong, reason = False, "a fresh run agreed"
        elif self._has_other_arguments(call):
            reason = "its arguments were changed meanwhile"
        elif await self._is_outdated(call, entry):
            reason = "a known change came in between"
        else:
            own_mark = state.marks[-1:]
            await self._client.send(call.scope, self._client.hold(own_mark, "verification").end())
            if not outcome.failed and outcome.error is None and result is not None:
                wrong, reason = True, "a fresh run differed, so the stored result was dropped"
            else:
                reason = "a fresh run gave nothing to compare, so the stored result was dropped"
        self._events.emit(
            EventKind.VERIFY,
            reason,
            call.tool.name,
            call.caller,
            seconds=call.last_try.seconds,
            failed=outcome.failed,
            wrong=wrong,
            arguments=call.args,
            result=outcome.value if outcome.has_value else outcome.error,
            fingerprint=result,
        )

    def _has_other_arguments(self, call: Call) -> bool:
        """Whether the caller has changed the arguments since they were keyed."""
        args = {**call.tool.defaults, **call.request.args}
        try:
            return (
                digests.call_digest(call.tool.name, args, call.policy.ignore, self._max_bytes) != call.digest
            )
        except Unrepresentable:
            return True

    async def _is_outdated(self, call: Call, entry: Entry) -> bool:
        try:
            _, survey = await self._client.lookup(call.scope, None, entry.marks, call.caller.reader)
            return not survey.allows(entry.stamp) or await etag_of(call) != entry.etag
        except NothingFound:  # it found something when the result was stored
            return True
        except (StoreError, Uncacheable):
            return False
