"""The end of every chain: runs the tool once, within its timeout, and classifies how that try ended."""

import threading
from typing import Any

from governor_core._util.runtime import ASYNC, Ending, Runtime, ThreadJob
from governor_core.chain.call import RUNNING, TIMEOUTS, Call
from governor_core.chain.tries import Try, TryStatus, when_over
from governor_core.errors import NotApplied, ToolTimeout
from governor_core.execution.batch import Batches
from governor_core.outcome import Outcome, Status
from governor_core.policy import error_results, error_tests, frameworks
from governor_core.policy.effects import Poll, Read, Write
from governor_core.policy.interim import Interim, interim_of
from governor_core.policy.tool import Reply, ToolCall
from governor_core.stores.protocol import Clock


async def execute(clock: Clock, batches: Batches, call: Call) -> Outcome[Any]:
    """Adds one `Try` to the call. It is added first, so that a cancelled try is seen too."""
    call.tries.append(this_try := Try())
    request = batches.rerouted(call.runtime, call, call.request)
    _assign_thread(call.runtime, call, request)
    started, timeout = clock(), call.policy.timeout
    try:
        if timeout is None or call.is_left_alone:
            ending = await _run(call, request, this_try.job)
        else:
            ending = await _run_within(call, request, this_try, timeout)
    finally:
        this_try.seconds = max(0.0, clock() - started)
    outcome = _as_outcome(ending)
    if isinstance(ending[0], Reply):
        this_try.reply = ending[0]
        call.bypass(ending[0].unstorable)
    this_try.status = _classify(call, this_try, ending, outcome)
    outcome.reason = _reason(call, outcome)
    return outcome


async def pass_through(batches: Batches, runtime: Runtime, outer: Call, request: ToolCall) -> Outcome[Any]:
    """Runs the tool for an inner hook of a call that an outer hook governs already."""
    this_try, request = outer.last_try, batches.rerouted(runtime, outer, request)
    job = _assign_thread(runtime, outer, request)
    if this_try.status is TryStatus.REJECTED:  # middleware is trying it again
        this_try.status = TryStatus.UNFINISHED
    ending = await runtime.run(request.invoke, job)
    outcome = _as_outcome(ending, "governed by an outer layer")
    if this_try.status is TryStatus.TIMED_OUT:
        return outcome
    this_try.inner_error = error = outcome.error
    if outcome.failed or (error is not None and not _is_pause(outer, error)):
        if _changed_nothing(outer, this_try, request, ending):
            this_try.status, this_try.reached = TryStatus.REJECTED, None  # so a retry is this same call
        else:
            this_try.raised_inside = True  # whatever the middleware in between makes of it
    return outcome


def _assign_thread(runtime: Runtime, call: Call, request: ToolCall) -> ThreadJob | None:
    if not request.blocking or runtime is not ASYNC:
        return None
    job = call.last_try.job = ThreadJob(own_thread=call.policy.timeout is not None)
    return job


async def _run(call: Call, request: ToolCall, job: ThreadJob | None) -> Ending:
    before = RUNNING.get()
    call.running.append(None)
    if not call.observed:
        RUNNING.set(call)
    try:
        return await call.runtime.run(request.invoke, job)
    finally:
        call.running.pop()
        if RUNNING.get() is call:  # not so in a coroutine that is closed by the garbage collector
            RUNNING.set(before)


async def _run_within(call: Call, request: ToolCall, this_try: Try, timeout: float) -> Ending:
    timed_out, job = threading.Event(), this_try.job

    async def run() -> Ending:
        if call.policy.retry is not None:
            TIMEOUTS.set((*TIMEOUTS.get(), timed_out))
        return await _run(call, request, job)

    started = call.runtime.start(run)
    this_try.future = started.future
    try:
        await call.runtime.wait(started.future, timeout)
        if started.future.done():
            return started.future.result()
    except BaseException:
        started.cancel()
        raise
    # Its thread may go on, and the calls that it makes are still this call's.
    call.running.append(None)
    this_try.status = TryStatus.TIMED_OUT
    timed_out.set()
    started.cancel()
    when_over([this_try], call.running.pop)
    may_land = " It may still take effect." if isinstance(call.policy, Write) else ""
    return None, ToolTimeout(f"the tool {call.tool.name!r} timed out after {timeout:g} seconds.{may_land}")


def _is_pause(call: Call, error: Exception | None) -> bool:
    return isinstance(error, call.tool.pauses) or frameworks.pause_of(error) is not None


def _classify(call: Call, this_try: Try, ending: Ending, outcome: Outcome[Any]) -> TryStatus:
    """The status of a try that has ended. Also sets `outcome.failed`."""
    if _is_pause(call, outcome.error):
        this_try.in_background = frameworks.pause_of(outcome.error) is Interim.TASK
        return TryStatus.PAUSED
    if outcome.error is not None or outcome.failed:  # an exception, or a framework's flag for one
        outcome.failed = True
        if this_try.status is TryStatus.TIMED_OUT:
            return TryStatus.TIMED_OUT
        # An inner hook's "no effect" holds only while the failure that it saw is still on its way out.
        was_rejected = this_try.status is TryStatus.REJECTED
        is_rejected = was_rejected or _changed_nothing(call, this_try, call.request, ending)
        return TryStatus.REJECTED if is_rejected else TryStatus.RAISED
    if (interim := interim_of(outcome.value)) is not None:
        call.bypass("the result cannot be stored: it is an interim one")
        this_try.in_background = interim is Interim.TASK
        return TryStatus.RAISED if this_try.raised_inside else TryStatus.PAUSED
    status, is_suspect = TryStatus.SUCCEEDED, False
    try:
        is_suspect, outcome.failed = _test_for_error(call, this_try.reply, outcome.value)
    except Exception as error:
        call.bypass(f"the test for an error raised {type(error).__name__}")
        status = TryStatus.UNCLASSIFIED
    if outcome.failed:
        is_rejected = _changed_nothing(call, this_try, call.request, ending)
        status = TryStatus.REJECTED if is_rejected else TryStatus.RETURNED_ERROR
    elif error_results.is_deferred(outcome.value):
        call.bypass("the result cannot be stored: it is a generator or the like")
        status = TryStatus.DEFERRED
    elif is_suspect:
        status = _classify_suspect(call, this_try, ending, outcome)
    return TryStatus.RAISED if this_try.raised_inside else status


def _classify_suspect(call: Call, this_try: Try, ending: Ending, outcome: Outcome[Any]) -> TryStatus:
    """A result that might be an error counts as a success, but nothing may rely on it."""
    if (
        isinstance(call.policy, Write)
        and error_tests.states_failure(outcome.value)
        and _changed_nothing(call, this_try, call.request, ending)
    ):
        outcome.failed = True  # the declaration says so
        return TryStatus.REJECTED
    if isinstance(call.policy, Read):
        call.bypass("the result might be an error")
    this_try.failure = outcome.value
    return TryStatus.SUSPECT


def _changed_nothing(call: Call, this_try: Try, request: ToolCall, ending: Ending) -> bool:
    """Whether a failure shows that the tool had no effect. A success is never put to `not_applied=`."""
    value, error = ending
    if this_try.raised_inside or isinstance(error, ToolTimeout):
        return False
    if error is not None and error is this_try.nested_error:
        return False  # it speaks of the call that raised it, and this tool may have done more
    if isinstance(error, NotApplied) or (isinstance(value, Reply) and not value.ran):
        return True
    if error is not None and request.never_ran is not None and request.never_ran(error):
        return True
    if not isinstance(call.policy, Write):
        return False
    test, failure = call.policy.not_applied, value.value if isinstance(value, Reply) else error or value
    if isinstance(test, tuple):
        return error_results.matches(test, failure)
    try:
        return error_results.judged(test, failure, rendered=isinstance(value, Reply) and value.rendered)
    except Exception:
        return False


def _test_for_error(call: Call, reply: Reply | None, value: object) -> tuple[bool, bool]:
    """Whether a result might be an error, and whether it surely is. Raises what `is_error` raises."""
    if call.policy.is_error is not None:
        is_error = error_results.judged(call.policy.is_error, value, rendered=bool(reply and reply.rendered))
        return is_error, is_error
    forms = (value,) if reply is None or reply.shown is value else (value, reply.shown)
    is_write = isinstance(call.policy, Write)
    is_suspect = any(
        map(error_tests.write_might_have_failed if is_write else error_tests.might_be_error, forms)
    )
    return is_suspect, is_suspect and any(map(error_tests.surely_failed, forms))


def _reason(call: Call, outcome: Outcome[Any]) -> str:
    if call.paused:
        return "it paused the run"
    if outcome.error is not None:
        return "it timed out" if isinstance(outcome.error, ToolTimeout) else "the tool raised"
    if call.missing:
        return "no such tool"
    if outcome.failed:
        return "error results are not stored"
    always = "a poll always runs" if isinstance(call.policy, Poll) else "a write always runs"
    return call.bypass_reason or always


def _as_outcome(ending: Ending, reason: str = "") -> Outcome[Any]:
    value, error = ending
    if error is not None:
        outcome: Outcome[Any] = Outcome(Status.EXECUTED, reason)
        outcome.error = error
    elif isinstance(value, Reply):
        outcome = Outcome(Status.EXECUTED, reason, value.value)
        outcome.extra, outcome.native, outcome.failed = value.extra, value.native, value.failed
    else:
        outcome = Outcome(Status.EXECUTED, reason, value)
    return outcome
