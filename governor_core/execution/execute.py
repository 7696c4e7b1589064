"""The end of every chain: runs the tool and judges its result."""

import threading
from typing import Any

from governor_core._util.runtime import ASYNC, Ending, Runtime, ThreadJob
from governor_core.chain.call import RUNNING, TRIES, Call
from governor_core.errors import NotApplied, ToolTimeout
from governor_core.execution.batch import Batches
from governor_core.outcome import Outcome, Status
from governor_core.policy import error_results
from governor_core.policy.effects import Poll, Write
from governor_core.policy.tool import Reply, ToolCall
from governor_core.stores.protocol import Clock

_EXECUTED = Status.EXECUTED


async def execute(clock: Clock, batches: Batches, call: Call) -> Outcome[Any]:
    request = call.request if call.route.batch is None else batches.rerouted(call.runtime, call, call.request)
    if request.blocking and call.runtime is ASYNC:
        call.new_job()
    call.ran, started, timeout = True, clock(), call.policy.timeout
    try:
        if timeout is None or call.is_left_alone:
            ending = await _run(call, request, call.job)
        else:
            ending = await _run_within(call, request, timeout)
    finally:
        call.seconds = took if (took := clock() - started) > 0 else 0.0

    outcome = _as_outcome(ending)
    if outcome.error is not None:
        call.paused = isinstance(outcome.error, call.tool.pauses)
        outcome.failed = not call.paused
    else:
        if isinstance(ending[0], Reply):
            call.reply = ending[0]
            call.bypass_reason = call.bypass_reason or ending[0].unstorable
        outcome.failed = outcome.failed or _is_error(call, outcome._value)
        if error_results.is_deferred(outcome._value):
            call.is_deferred, call.bypass_reason = (
                True,
                call.bypass_reason or "the result cannot be stored: it is a generator",
            )
    call.ran = not outcome.failed or _may_have_had_effect(call, call.request, ending, True)
    if outcome.error is not None:
        outcome.reason = "it paused the run" if call.paused else _how_it_raised(outcome.error)
    elif call.missing:
        outcome.reason = "no such tool"
    elif outcome.failed:
        outcome.reason = "error results are not stored"
    else:
        outcome.reason = call.bypass_reason or (
            "a poll always runs" if isinstance(call.policy, Poll) else "a write always runs"
        )
    return outcome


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


async def _run_within(call: Call, request: ToolCall, timeout: float) -> Ending:
    given_up, job = threading.Event(), call.job

    async def run() -> Ending:
        if call.policy.retry is not None:
            TRIES.set((*TRIES.get(), given_up))
        return await _run(call, request, job)

    started = call.runtime.start(run)
    call.apart += (started.future,)
    try:
        await call.runtime.wait(started.future, timeout)
        if started.future.done():
            return started.future.result()
    except BaseException:
        started.cancel()
        raise
    # Its thread may go on, and the calls that it makes are still this call's.
    call.running.append(None)
    call.timed_out = True
    given_up.set()
    started.cancel()
    call.when_over(call.running.pop)
    may_land = " It may still take effect." if isinstance(call.policy, Write) else ""
    return None, ToolTimeout(f"the tool {call.tool.name!r} timed out after {timeout:g} seconds.{may_land}")


def _how_it_raised(error: Exception) -> str:
    return "it timed out" if isinstance(error, ToolTimeout) else "the tool raised"


async def pass_through(batches: Batches, runtime: Runtime, outer: Call, request: ToolCall) -> Outcome[Any]:
    """Runs the tool for an inner layer of a call that is governed already."""
    job, request, this_try = None, batches.rerouted(runtime, outer, request), outer.retries
    if request.blocking and runtime is ASYNC:
        job = outer.new_job()
    outer.ran = True
    ending = await runtime.run(request.invoke, job)
    outcome = _as_outcome(ending, "governed by an outer layer")
    if outer.retries != this_try or isinstance(outer.failure, ToolTimeout):
        return outcome  # it timed out, and what is noted on the call is no longer about this try
    outer.inner_error = outcome.error
    failed = outcome.failed or (
        outcome.error is not None and not isinstance(outcome.error, outer.tool.pauses)
    )
    if not _may_have_had_effect(outer, request, ending, failed):
        outer.ran, outer.innermost = False, None  # so that a retry is this same call
    elif failed:
        outer.raised_inside = True  # whatever the layers between make of it
    return outcome


def _may_have_had_effect(call: Call, request: ToolCall, ending: Ending, failed: bool) -> bool:
    # A success is never put to `not_applied=`: a test written for exceptions could match it.
    if call.raised_inside or not failed:
        return True
    value, error = ending
    if isinstance(error, ToolTimeout):
        return True
    # An inner layer's "no effect" holds only while the failure that it spoke of is still on its way out.
    still_failing = error is not None or (isinstance(value, Reply) and value.failed)
    return (call.ran or not still_failing) and not _had_no_effect(call, request, ending)


def _had_no_effect(call: Call, request: ToolCall, ending: Ending) -> bool:
    value, error = ending
    if error is not None and error is call.inherited_error:
        return False  # it speaks of the call that raised it, and this tool may have done more
    if isinstance(error, NotApplied) or (isinstance(value, Reply) and not value.ran):
        return True
    if error is not None and request.never_ran is not None and request.never_ran(error):
        return True
    if not isinstance(call.policy, Write):
        return False
    test = call.policy.not_applied
    if isinstance(test, tuple):
        return error_results.matches(test, value.value if isinstance(value, Reply) else error or value)
    try:
        if isinstance(value, Reply):
            return error_results.judged(test, value.value, rendered=value.rendered)
        return bool(test(value if error is None else error))
    except Exception:
        return False


def _as_outcome(ending: Ending, reason: str = "") -> Outcome[Any]:
    value, error = ending
    if error is not None:
        outcome: Outcome[Any] = Outcome(Status.EXECUTED, reason)
        outcome.error = error
    elif isinstance(value, Reply):
        outcome = Outcome(Status.EXECUTED, reason, value.value)
        outcome.extra, outcome.native, outcome.failed = value.extra, value.native, value.failed
    else:
        outcome = Outcome(_EXECUTED, reason, value)
    return outcome


def _is_error(call: Call, value: object) -> bool:
    reply = call.reply
    try:
        if call.policy.is_error is not None:
            return error_results.judged(
                call.policy.is_error, value, rendered=reply is not None and reply.rendered
            )
        return error_results.looks_like_error(value) or (
            reply is not None and reply.shown is not value and error_results.looks_like_error(reply.shown)
        )
    except Exception as error:
        call.bypass_reason, call.unjudged = f"the test for an error raised {type(error).__name__}", True
        return False
