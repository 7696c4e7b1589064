"""The outermost stage of every chain, which gives back what an interrupted or cancelled call had taken."""

from collections.abc import Callable
from typing import TypeVar

from governor_core._util.runtime import Work, unwinding
from governor_core.chain.call import RUNNING, Call
from governor_core.chain.step import Step

Subject = TypeVar("Subject", Call, Step)
T = TypeVar("T")


async def clean_up_on_error(call_next: Callable[[Subject], Work[T]], subject: Subject) -> T:
    try:
        result = await call_next(subject)
    except BaseException:
        if isinstance(subject, Call) and RUNNING.get() is subject:  # later calls would count as nested in it
            RUNNING.set(subject.parent)
        unwinding(subject.scope.clean_up)
        raise
    subject.scope.cleanups.clear()  # they refer to the call, which would then wait for the cyclic collector
    return result
