"""Gathers concurrent calls of a read into one call of its bulk function.

It stands in for the tool's own function, and not for the whole call, so that a framework still checks each
call's arguments and shapes each result.
"""

import contextlib
import dataclasses
import functools
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from concurrent.futures import Future, InvalidStateError
from typing import Any

from governor_core._util import forks
from governor_core._util.interrupts import new_lock, release_locks
from governor_core._util.runtime import ASYNC, Ending, Runtime, ThreadJob, run_sync, unwinding, value_of
from governor_core.cache.state import CacheState
from governor_core.chain.call import Call
from governor_core.policy.effects import Read
from governor_core.policy.resilience import Batch
from governor_core.policy.tool import ToolCall, is_async

_LIVENESS_CHECK = 0.5
_MAX_REJOINS = 3
# How long past its window a batch may wait.
_MAX_EXTRA_WAIT = 0.25


@dataclasses.dataclass(eq=False)
class _Group:
    """One batch. `done` gives each item's result or exception, or None if its leader was cancelled."""

    leader: Call
    is_alive: Callable[[], bool]
    items: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    full: Future[None] = dataclasses.field(default_factory=Future)
    done: Future[list[Ending] | None] = dataclasses.field(default_factory=Future)
    made_calls: bool = False
    has_task: bool = False
    left: int = 0
    cancel: Callable[[], object] = lambda: None


class Batches:
    def __init__(self) -> None:
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()
        self._open: dict[object, _Group] = {}

    def rerouted(self, runtime: Runtime, call: Call, request: ToolCall) -> ToolCall:
        """The request, changed to run through the bulk function where that is possible."""
        batch = call.policy.batch if isinstance(call.policy, Read) else None
        if batch is None or request.with_function is None or call.is_left_alone:
            return request
        if runtime is not ASYNC and is_async(batch.function):
            return request
        if any(
            each.last_try.batch_size is not None and each.tool.name == call.tool.name
            for each in call.ancestors
        ):
            return request  # the bulk function calls the tool itself

        async def afetch(**arguments: Any) -> Any:
            return value_of(await self._fetch(runtime, call, batch, arguments))

        def fetch(**arguments: Any) -> Any:
            return value_of(run_sync(self._fetch(runtime, call, batch, arguments)))

        invoke = functools.partial(request.with_function, afetch if runtime is ASYNC else fetch)
        return dataclasses.replace(request, invoke=invoke, blocking=False)

    async def _fetch(self, runtime: Runtime, call: Call, batch: Batch, arguments: dict[str, Any]) -> Ending:
        this_try = call.last_try
        this_try.batch_size = 0
        for _ in range(_MAX_REJOINS):
            key = _key_of(call, batch) if runtime.may_wait() else object()
            group, place = self._join(runtime, key, call, batch, arguments)
            if call.cohort is not None:
                call.cohort.arrived(call)
            try:
                if (
                    place == 0 and runtime is ASYNC
                ):  # in a task of its own, so that cancelling its caller cancels no other
                    import asyncio

                    started = runtime.start(functools.partial(self._lead, runtime, key, group, batch))
                    started.future.add_done_callback(functools.partial(self._end_with_task, key, group))
                    group.has_task = True
                    group.cancel = functools.partial(
                        asyncio.get_running_loop().call_soon_threadsafe, started.cancel
                    )
                elif place == 0:
                    await self._lead(runtime, key, group, batch)
                while not group.done.done() and group.is_alive():
                    await runtime.wait(group.done, _LIVENESS_CHECK)
            except BaseException:
                unwinding(functools.partial(self._leave, key, group))
                raise
            if group.done.done() and (endings := group.done.result()) is not None:
                this_try.batch_size = len(endings)
                if group.made_calls:
                    call.bypass("its bulk function made governed calls")
                    call.children.made_write |= group.leader.children.made_write
                return endings[place]
        return None, RuntimeError(f"the bulk function of {call.tool.name!r} was cancelled again and again")

    def _leave(self, key: object, group: _Group) -> None:
        """Takes a cancelled caller out of its batch, and cancels the bulk call once no one waits for it."""
        with self._lock:
            group.left += 1
            if group.left < len(group.items):
                return
            if self._open.get(key) is group:
                del self._open[key]
        with contextlib.suppress(RuntimeError):  # its event loop is closed
            group.cancel()

    def _join(
        self, runtime: Runtime, key: object, call: Call, batch: Batch, arguments: dict[str, Any]
    ) -> tuple[_Group, int]:
        with self._lock:
            group = self._open.get(key)
            if group is None or not group.is_alive():
                group = _Group(call, runtime.liveness())
                call.scope.cleanups.append(lambda: None if group.has_task else self._end(key, group, None))
                self._open[key] = group
            group.items.append(arguments)
            if len(group.items) >= batch.max_size or not runtime.may_wait():
                del self._open[key]
                group.full.set_result(None)
            return group, len(group.items) - 1

    async def _lead(self, runtime: Runtime, key: object, group: _Group, batch: Batch) -> None:
        endings, leader = None, group.leader
        try:
            await _gather(runtime, group, batch.window)
            self._close(key, group)
            # A thread of its own, since the event loop's may all be waiting for this batch.
            before, job = (
                leader.children.count,
                None if is_async(batch.function) else ThreadJob(own_thread=True),
            )
            leader.running.append(None)  # its caller may leave, and what the function calls is still its own
            try:
                ending = await runtime.run(functools.partial(_call_bulk, batch, list(group.items)), job)
            finally:
                leader.running.pop()
            group.made_calls = leader.children.count != before
            endings = _split_results(ending, len(group.items), leader.tool.name)
        finally:
            unwinding(functools.partial(self._end, key, group, endings))

    def _close(self, key: object, group: _Group) -> None:
        with self._lock:
            if self._open.get(key) is group:
                del self._open[key]

    def _end(self, key: object, group: _Group, endings: list[Ending] | None) -> None:
        self._close(key, group)
        with contextlib.suppress(InvalidStateError):  # it has ended already
            group.done.set_result(endings)

    def _end_with_task(self, key: object, group: _Group, task: object) -> None:
        try:
            self._end(key, group, None)
        finally:
            release_locks()  # the event loop calls this, outside any call


async def _gather(runtime: Runtime, group: _Group, window: float) -> None:
    """Waits for a window, and a little longer while more calls arrive or are known to be on their way."""
    deadline, cohort, size = time.monotonic() + window + _MAX_EXTRA_WAIT, group.leader.cohort, 0
    while not group.full.done() and (left := deadline - time.monotonic()) > 0:
        if cohort is not None and cohort.awaits(group.leader):
            await runtime.wait(group.full, 0.002)
        elif size != (size := len(group.items)):
            await runtime.wait(group.full, min(window, left))
        else:
            return


def _call_bulk(batch: Batch, items: list[dict[str, Any]]) -> Any:
    results = batch.function(items)
    return list(results) if isinstance(results, Iterator) else results  # whose work is done as it is read


def _key_of(call: Call, batch: Batch) -> object:
    """Calls are mixed only if one could be served the other's result, or they are one user's."""
    assert isinstance(call.policy, Read)
    tool, audiences = call.tool, call.caller.audiences
    state = call.state(CacheState)
    whose: object = audiences["everyone" if state and state.share == "everyone" else "user"]
    if tool.injects:  # the bulk function sees the first call's context, so what matters of it must be equal
        is_known = call.policy.vary is not None
        whose = (audiences["user" if is_known else "session"], state.varied) if state else object()
    return batch.function, tool.name, call.policy.origin or tool.origin, whose


def _split_results(ending: Ending, size: int, tool: str) -> list[Ending]:
    results, error = ending
    if error is None:
        try:
            if isinstance(results, str | bytes | Mapping | Set) or not isinstance(results, Iterable):
                raise TypeError(
                    f"the bulk function of {tool!r} must return a list of results in the calls' order; "
                    f"it returned a {type(results).__name__}"
                )
            results = list(results)
            if len(results) != size:
                raise ValueError(
                    f"the bulk function of {tool!r} gave {len(results)} results for {size} calls"
                )
            return [(None, each) if isinstance(each, Exception) else (each, None) for each in results]
        except Exception as raised:
            error = raised
    return [(None, error)] * size
