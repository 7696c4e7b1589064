"""One execution of a tool, and the one rule for whether a call's executions took effect."""

import enum
import functools
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from governor_core._util.runtime import ThreadJob
from governor_core.policy.blame import Fault, fault_of
from governor_core.policy.tool import HookLevel, Reply


class TryStatus(enum.Enum):
    """How a try ended."""

    UNFINISHED = enum.auto()  # it is running, or its caller was cancelled
    SUCCEEDED = enum.auto()
    REJECTED = enum.auto()  # it failed, and is known to have changed nothing
    RETURNED_ERROR = enum.auto()
    SUSPECT = enum.auto()  # its result might be an error, so it is neither a failure nor known to be done
    RAISED = enum.auto()  # even if middleware turned the exception into a result
    TIMED_OUT = enum.auto()
    PAUSED = enum.auto()  # it suspended the run, as for a person's approval
    DEFERRED = enum.auto()  # it returned a generator or the like, whose work is still to be done
    UNCLASSIFIED = enum.auto()  # the test for an error result raised
    INTERCEPTED = enum.auto()  # later middleware changed the call, or answered it in the tool's place


class WriteEffect(enum.Enum):
    """Whether a call changed anything."""

    NOT_APPLIED = enum.auto()
    APPLIED = enum.auto()
    UNKNOWN = enum.auto()


@dataclass(slots=True, eq=False)
class Try:
    """One execution of a tool. A retry is a new one.

    Attributes:
        reply: What the framework made of the result.
        failure: The exception, the error result or the suspect one.
        fault: Who is to blame for that. A suspect result is blamed on nobody.
        bypass_reason: Why this try's result must not be stored.
        batch_size: How many calls went out in its bulk call: 0 while it waits for one, None if it has none.
        job: The thread that runs a plain function for an async caller.
        future: The task or thread that runs a tool with a timeout.
        reached: The innermost hook that the call has passed on its way to the tool.
        inner_error: What the tool raised there, before middleware could turn it into a result.
        raised_inside: Whether the tool failed there, and may have had an effect.
        in_background: Whether it paused with a task handle, so that its work goes on.
        nested_error: What the last write that the tool itself made raised.
    """

    status: TryStatus = TryStatus.UNFINISHED
    seconds: float = 0.0
    reply: Reply | None = None
    failure: object = None
    fault: Fault | None = None
    bypass_reason: str | None = None
    batch_size: int | None = None
    job: ThreadJob | None = None
    future: Future[Any] | None = None
    reached: HookLevel | None = None
    inner_error: Exception | None = None
    raised_inside: bool = False
    in_background: bool = False
    nested_error: Exception | None = None

    @property
    def may_be_transient(self) -> bool:
        """Whether it tells of a timeout or the like, behind which a write may still take effect."""
        is_suspect = self.status is TryStatus.SUSPECT
        return (fault_of(self.failure, {}) if is_suspect else self.fault) is Fault.TRANSPORT


_MAY_LAND_LATER = (TryStatus.UNFINISHED, TryStatus.RAISED, TryStatus.TIMED_OUT, TryStatus.DEFERRED)


def effect_of(tries: Sequence[Try]) -> WriteEffect:
    if all(each.status is TryStatus.REJECTED for each in tries):
        return WriteEffect.NOT_APPLIED
    return WriteEffect.APPLIED if tries[-1].status is TryStatus.SUCCEEDED else WriteEffect.UNKNOWN


def may_still_land(tries: Sequence[Try]) -> bool:
    """Whether a try may take effect after the call has returned. One that was retried always may."""
    was_retried = effect_of(tries[:-1]) is not WriteEffect.NOT_APPLIED
    return was_retried or any(each.status in _MAY_LAND_LATER or each.in_background for each in tries)


def has_timed_out(tries: Sequence[Try]) -> bool:
    return any(each.status is TryStatus.TIMED_OUT for each in tries)


def when_over(tries: Sequence[Try], callback: Callable[[], object]) -> None:
    """Calls back once no try is running. Neither a cancellation nor a timeout stops a tool's thread."""
    if unfinished := next((each.future for each in tries if each.future and not each.future.done()), None):
        unfinished.add_done_callback(lambda _: when_over(tries, callback))
        return
    for job in filter(None, (each.job for each in tries)):
        callback = functools.partial(job.abandon, callback)
    callback()
