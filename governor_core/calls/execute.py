"""The end of every chain: runs the tool and judges its result."""

from typing import Any

from governor_core import failures
from governor_core.calls.call import RUNNING, Call
from governor_core.outcome import Outcome, Status
from governor_core.policy import Poll
from governor_core.runtime import Ending, Runtime, ThreadJob
from governor_core.stores.protocol import Clock
from governor_core.tools import Reply, ToolCall


async def execute(clock: Clock, call: Call) -> Outcome[Any]:
    call.job = ThreadJob() if call.request.blocking else None
    before = RUNNING.get()
    call.running = True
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
    call.ran = call.ran and _body_began(call.request, ending)
    if outcome.error is not None:
        call.paused = isinstance(outcome.error, call.tool.pauses)
        outcome.failed = not call.paused
        outcome.reason = "it paused the run" if call.paused else "the tool raised"
        return outcome
    if isinstance(ending[0], Reply):
        call.reply = ending[0]
        call.doubt = call.doubt or ending[0].unstorable
    outcome.failed = outcome.failed or _is_error(call, outcome.value)
    if call.missing:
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
    ending = await runtime.run(request.invoke, job)
    outer.ran = outer.ran and _body_began(request, ending)
    return _as_outcome(ending, "governed by an outer layer")


def _body_began(request: ToolCall, ending: Ending) -> bool:
    value, error = ending
    if error is not None:
        return not (request.never_ran and request.never_ran(error))
    return value.ran if isinstance(value, Reply) else True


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
    if call.policy.is_error is None:
        return failures.looks_like_error(value) or (
            reply is not None and failures.looks_like_error(reply.shown)
        )
    try:
        return failures.judged_error(
            call.policy.is_error, value, rendered=reply is not None and reply.rendered
        )
    except Exception as error:
        call.doubt = f"its is_error function raised {type(error).__name__}"
        return False
