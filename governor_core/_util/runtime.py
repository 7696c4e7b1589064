"""The few things that differ between a sync and an async caller.

Stages are coroutines over a `Runtime`. The blocking one never suspends, so `run_sync` runs a stage to its
end with no event loop, and each rule is written once.
"""

import _thread
import contextlib
import contextvars
import functools
import inspect
import sys
import threading
from collections.abc import Callable, Coroutine, Iterable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from concurrent.futures import wait as wait_for_futures
from types import CoroutineType
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

from governor_core._util import daemon_threads
from governor_core._util.imports import Deferred
from governor_core._util.interrupts import release_locks, run_to_end

if TYPE_CHECKING:
    import asyncio
else:
    asyncio = Deferred("asyncio", globals())

T = TypeVar("T")
Work: TypeAlias = Coroutine[Any, Any, T]
# A value or an exception. Raised through a coroutine, a StopIteration would become a RuntimeError.
Ending: TypeAlias = tuple[Any, Exception | None]

MAX_THREADS = 32

# True in a thread that an event loop's own thread is blocked on.
_BLOCKS_A_LOOP = contextvars.ContextVar("toolgovernor_blocks_a_loop", default=False)
_tasks: set["asyncio.Task[Any]"] = set()  # an event loop holds its tasks only weakly


class ThreadJob:
    """A plain function run for an async caller, which may stop waiting for it.

    Args:
        own_thread: Gives it a new thread, as when it must not queue or may never return.
    """

    def __init__(self, *, own_thread: bool = False) -> None:
        self.own_thread = own_thread
        self._future: Future[None] = Future()

    def run(self, function: Callable[[], Any]) -> Ending:
        if not self._future.set_running_or_notify_cancel():
            return None, None
        try:
            return _attempt(function)
        finally:
            self._future.set_result(None)

    @property
    def is_queued(self) -> bool:
        return not self._future.running() and not self._future.done()

    def abandon(self, when_over: Callable[[], object]) -> None:
        """Keeps the function from starting if it has not, and calls back once it is not running."""
        self._future.cancel()
        self._future.add_done_callback(lambda _: when_over())


class Started(NamedTuple, Generic[T]):
    """Work in a task or thread of its own. `cancel` stops a task, and cannot stop a thread."""

    future: Future[T]
    cancel: Callable[[], object]
    can_go_on: Callable[[], bool] = lambda: True


class Pending:
    """An async caller's wait for a result that another thread delivers."""

    __slots__ = ("future",)

    def __init__(self) -> None:
        self.future: asyncio.Future[Ending] = asyncio.get_running_loop().create_future()


def is_on_a_loop() -> bool:
    """Whether an event loop is running in this thread."""
    return "asyncio" in sys.modules and asyncio._get_running_loop() is not None


def deliver(results: Iterable[tuple[Pending, Ending]]) -> None:
    """Wakes each event loop once, since waking a busy one costs this thread a wait for the GIL."""
    by_loop: dict[asyncio.AbstractEventLoop, list[tuple[Pending, Ending]]] = {}
    for result in results:
        by_loop.setdefault(result[0].future.get_loop(), []).append(result)
    for loop, some in by_loop.items():
        with contextlib.suppress(RuntimeError):  # its callers have left, and it is closed
            loop.call_soon_threadsafe(_set_results, some)


def _set_results(results: list[tuple[Pending, Ending]]) -> None:
    for pending, ending in results:
        if not pending.future.done():
            pending.future.set_result(ending)


class Runtime(Protocol):
    async def run(self, function: Callable[[], Any], job: ThreadJob | None = None) -> Ending:
        """Runs users' code. A `job` says that it is a plain function, which may block."""

    def start(self, work: Callable[[], Work[T]]) -> "Started[T]":
        """Starts work in a task or thread of its own."""

    async def wait(self, signal: Future[Any], timeout: float) -> None:
        """Returns when `signal` is done or the time is up."""

    async def together(self, works: Sequence[Callable[[], Work[T]]]) -> list[T]:
        """Runs several at once, and returns their results in order."""

    async def ask(self, function: Callable[[], T], threads: Executor) -> T:
        """Does the governor's own I/O, which goes on to its end even if the caller is cancelled."""

    def may_wait(self) -> bool:
        """Whether waiting for another call is safe here."""

    def liveness(self) -> Callable[[], bool]:
        """Returns a function that says, in any thread, whether this caller can still make progress."""


class Blocking:
    """The runtime of a sync caller."""

    async def run(self, function: Callable[[], Any], job: ThreadJob | None = None) -> Ending:
        value, error = _attempt(function)
        if type(value) is CoroutineType:
            value.close()
            return None, TypeError(
                "a sync call was given an async function; use acall or the async entry point"
            )
        return value, error

    def start(self, work: Callable[[], Work[T]]) -> "Started[T]":
        blocks_a_loop = not self.may_wait()

        def finish() -> T:
            _BLOCKS_A_LOOP.set(blocks_a_loop)
            return run_sync(work())

        return Started(in_own_thread(finish), lambda: None)

    async def wait(self, signal: Future[Any], timeout: float) -> None:
        wait_for_futures([signal], timeout)

    async def together(self, works: Sequence[Callable[[], Work[T]]]) -> list[T]:
        def finish(work: Callable[[], Work[T]]) -> T:
            return run_sync(work())

        with ThreadPoolExecutor(min(len(works), MAX_THREADS), "toolgovernor") as pool:
            futures = [pool.submit(contextvars.copy_context().run, finish, work) for work in works]
            return [future.result() for future in futures]

    async def ask(self, function: Callable[[], T], threads: Executor) -> T:
        return function()

    def may_wait(self) -> bool:
        # The call that it would wait for may need the loop that this thread is blocking.
        return not is_on_a_loop() and not _BLOCKS_A_LOOP.get()

    def liveness(self) -> Callable[[], bool]:
        return threading.current_thread().is_alive


class Async:
    """The runtime of a caller on an asyncio event loop."""

    async def run(self, function: Callable[[], Any], job: ThreadJob | None = None) -> Ending:
        if job is None:
            value, error = _attempt(function)
        elif job.own_thread:
            value, error = await asyncio.wrap_future(in_own_thread(lambda: job.run(function)))
        else:
            value, error = await asyncio.to_thread(job.run, function)
        if not inspect.isawaitable(value):
            return value, error
        try:
            return await value, None
        except Exception as raised:
            return None, raised

    def start(self, work: Callable[[], Work[T]]) -> "Started[T]":
        future: Future[T] = Future()

        async def run() -> T:
            try:
                return await work()
            finally:
                release_locks()

        def finish(task: "asyncio.Task[T]") -> None:
            _tasks.discard(task)
            if future.done():
                return
            if (error := asyncio.CancelledError() if task.cancelled() else task.exception()) is not None:
                future.set_exception(error)
            else:
                future.set_result(task.result())

        _tasks.add(task := asyncio.ensure_future(run()))
        task.add_done_callback(lambda done: run_to_end(finish, done))
        return Started(future, task.cancel, self.liveness())

    async def wait(self, signal: Future[Any], timeout: float) -> None:
        # Not `wrap_future`, which would pass this waiter's cancellation on to the others.
        loop = asyncio.get_running_loop()
        woken = loop.create_future()

        def wake(_: object) -> None:
            with contextlib.suppress(RuntimeError):  # the waiter left, and its loop is closed
                loop.call_soon_threadsafe(woken.set_result, None)

        signal.add_done_callback(wake)
        await asyncio.wait([woken], timeout=timeout)

    async def together(self, works: Sequence[Callable[[], Work[T]]]) -> list[T]:
        return await asyncio.gather(*(work() for work in works))

    async def ask(self, function: Callable[[], T], threads: Executor) -> T:
        value: T = value_of(await asyncio.shield(asyncio.wrap_future(in_background(function, threads))))
        return value

    def may_wait(self) -> bool:
        return True

    def liveness(self) -> Callable[[], bool]:
        return asyncio.get_running_loop().is_running


BLOCKING: Runtime = Blocking()
ASYNC: Runtime = Async()


def value_of(ending: Ending) -> Any:
    """Returns an ending's value, or raises its exception."""
    if ending[1] is not None:
        raise ending[1]
    return ending[0]


def run_sync(work: Work[T]) -> T:
    """Runs a coroutine that awaits nothing but the blocking runtime."""
    try:
        work.send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    except BaseException:
        release_locks()
        raise
    work.close()
    raise RuntimeError("a sync call tried to wait on an event loop; use the async entry point")


def in_background(function: Callable[[], Any], threads: Executor) -> Future[Ending]:
    """Runs a function in a pool, or in a new thread once the main thread has returned and pools refuse."""
    try:
        return threads.submit(_attempt, function)
    except RuntimeError:
        future: Future[Ending] = Future()
        try:
            threading.Thread(target=lambda: future.set_result(_attempt(function)), daemon=True).start()
        except RuntimeError:
            future.set_result(_attempt(function))
        return future


def unwinding(cleanup: Callable[[], object]) -> None:
    """Runs a stage's cleanup, which may take locks, in a new thread if the stage is being collected.

    The garbage collector closes an abandoned coroutine in whatever thread it interrupts, and that thread
    may hold those very locks.
    """
    if isinstance(sys.exception(), GeneratorExit):
        with contextlib.suppress(RuntimeError):  # the interpreter is exiting
            _thread.start_new_thread(cleanup, ())
    else:
        release_locks()
        cleanup()


def from_finalizer(work: Callable[[], object], name: str) -> None:
    """Starts a thread from `__del__`, whose own thread may hold any lock, even those of `threading`."""

    def start() -> None:
        with contextlib.suppress(RuntimeError):
            threading.Thread(target=work, name=name, daemon=True).start()

    with contextlib.suppress(RuntimeError):  # the interpreter is exiting
        _thread.start_new_thread(start, ())


async def pause(runtime: Runtime, seconds: float) -> None:
    await runtime.wait(Future(), seconds)


def in_own_thread(function: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def finish() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    daemon_threads.start(functools.partial(contextvars.copy_context().run, finish))
    return future


def _attempt(function: Callable[[], Any]) -> Ending:
    try:
        return function(), None
    except Exception as error:
        return None, error
