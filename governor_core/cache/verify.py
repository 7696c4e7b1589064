"""Runs a share of hits again in the background, and drops a stored result that proves wrong."""

import contextlib
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from governor_core._util import forks
from governor_core._util.runtime import Runtime
from governor_core.cache.keying import NothingFound, Uncacheable, etag_of
from governor_core.chain.call import Call, CallNext
from governor_core.errors import StoreError
from governor_core.outcome import Outcome
from governor_core.stores.client.client import StoreClient
from governor_core.stores.protocol import Entry
from governor_core.telemetry.events import EventKind, Events

_MAX_AT_ONCE = 8
_WAIT_AT_CLOSE = 5.0


class Verifier:
    """`again` makes a call anew from the same request, and `execute` runs that past the cache."""

    def __init__(
        self,
        share: float,
        client: StoreClient,
        events: Events,
        again: Callable[[Call], Call],
        execute: CallNext,
    ) -> None:
        self._share = share
        self._client = client
        self._events = events
        self._again = again
        self._execute = execute
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = threading.Lock()
        self._chance = random.Random()
        self._running: dict[str, tuple[Future[None], Callable[[], bool]]] = {}

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        outcome = await call_next(call)
        # Injected inputs, and the call around a nested one, belong to a run that may be over by then.
        may_rerun = call.kind is EventKind.HIT and call.parent is None and not call.tool.injects
        if may_rerun and self._chance.random() < self._share:
            with contextlib.suppress(RuntimeError):  # no thread can be started
                self._start(call)
        return outcome

    async def finish(self, runtime: Runtime) -> None:
        deadline = time.monotonic() + _WAIT_AT_CLOSE
        with self._lock:
            running = list(self._running.values())
        for done, can_go_on in running if runtime.may_wait() else ():
            if can_go_on():
                await runtime.wait(done, max(0.0, deadline - time.monotonic()))

    def _start(self, hit: Call) -> None:
        with self._lock:
            self._running = {
                key: each for key, each in self._running.items() if not each[0].done() and each[1]()
            }
            if hit.key not in self._running and len(self._running) < _MAX_AT_ONCE:
                started = hit.runtime.start(lambda: self._verify(hit))
                self._running[hit.key] = (started.future, started.can_go_on)

    async def _verify(self, hit: Call) -> None:
        call, entry = self._again(hit), hit.entry
        if entry is None or call.digest != hit.digest:  # the caller has changed the arguments since
            return
        call.verifies, call.refresh = True, "it is being verified"
        outcome = await self._execute(call)
        result = call.fingerprint(outcome)
        wrong: bool | None = None
        if result is not None and result == entry.fingerprint:
            wrong, reason = False, "a fresh run agreed"
        elif self._again(hit).digest != hit.digest:
            reason = "its arguments were changed meanwhile"
        elif await self._is_outdated(call, hit, entry):
            reason = "a known change came in between"
        else:
            await self._client.send(call.scope, self._client.hold(hit.marks[-1:], "verification").end())
            if not outcome.failed and outcome.error is None and result is not None:
                wrong, reason = True, "a fresh run differed, so the stored result was dropped"
            else:
                reason = "a fresh run gave nothing to compare, so the stored result was dropped"
        self._events.emit(
            EventKind.VERIFY,
            reason,
            hit.tool.name,
            hit.caller,
            seconds=call.seconds,
            failed=outcome.failed,
            wrong=wrong,
            arguments=call.args,
            result=outcome.value if outcome.has_value else outcome.error,
            fingerprint=result,
        )

    async def _is_outdated(self, call: Call, hit: Call, entry: Entry) -> bool:
        try:
            _, survey = await self._client.lookup(call.scope, None, entry.marks, hit.caller.reader)
            return not survey.allows(entry.stamp) or await etag_of(call) != entry.etag
        except NothingFound:  # it found something when the result was stored
            return True
        except (StoreError, Uncacheable):
            return False
