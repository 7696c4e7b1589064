"""The end of every chain: runs the tool and judges its result."""

from typing import Any

from governor_core import failures
from governor_core.calls.call import RUNNING, Call
from governor_core.errors import NotApplied
from governor_core.outcome import Outcome, Status
from governor_core.policy import Poll, Write
from governor_core.runtime import Ending, Runtime, ThreadJob
from governor_core.stores.protocol import Clock
from governor_core.tools import Reply, ToolCall


async def execute(clock: Clock, call: Call) -> Outcome[Any]:
    call.job = ThreadJob() if call.request.blocking else None
    before = RUNNING.get()
    call.running = call.ran = True
    if not call.observed:
        RUNNING.set(call)
    started = clock()
    try:
        ending = await call.runtime.run(call.request.invoke, call.job)
    finally:
        call.running = False
        call.seconds = max(0.0, clock() - started)
        if RUNNING.get() is call:  # not so in a coroutine that is closed by the garbage collector
            RUNNING.set(before)

    outcome = _as_outcome(ending)
    if outcome.error is not None:
        call.paused = isinstance(outcome.error, call.tool.pauses)
        outcome.failed = not call.paused
    else:
        if isinstance(ending[0], Reply):
            call.reply = ending[0]
            call.doubt = call.doubt or ending[0].unstorable
        outcome.failed = outcome.failed or _is_error(call, outcome.value)
    call.ran = _may_have_had_effect(call, call.request, ending, outcome.failed)
    if outcome.error is not None:
        outcome.reason = "it paused the run" if call.paused else "the tool raised"
    elif call.missing:
        outcome.reason = "no such tool"
    elif outcome.failed:
        outcome.reason = "error results are not stored"
    else:
        outcome.reason = call.doubt or f"a {'poll' if isinstance(call.policy, Poll) else 'write'} always runs"
    return outcome


async def pass_through(runtime: Runtime, outer: Call, request: ToolCall) -> Outcome[Any]:
    """Runs the tool for an inner layer of a call that is governed already."""
    job = None
    if request.blocking:
        job = outer.job = ThreadJob()
    outer.ran = True
    ending = await runtime.run(request.invoke, job)
    outcome = _as_outcome(ending, "governed by an outer layer")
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
        return isinstance(error, test)
    try:
        if isinstance(value, Reply):
            return failures.judged(test, value.value, rendered=value.rendered)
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
        outcome = Outcome(Status.EXECUTED, reason, value)
    return outcome


def _is_error(call: Call, value: object) -> bool:
    reply = call.reply
    try:
        if call.policy.is_error is not None:
            return failures.judged(call.policy.is_error, value, rendered=reply is not None and reply.rendered)
        return failures.looks_like_error(value) or (
            reply is not None and reply.shown is not value and failures.looks_like_error(reply.shown)
        )
    except Exception as error:
        call.doubt, call.unjudged = f"the test for an error raised {type(error).__name__}", True
        return False
