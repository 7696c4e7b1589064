"""Governs a call that the framework runs itself: the stages are suspended until its result is reported."""

import contextlib
from collections.abc import Callable, Generator
from typing import Any

from governor_core._util.runtime import Blocking, Ending, ThreadJob, Work


class _Suspension:
    def __await__(self) -> Generator[None, Ending, Ending]:
        return (yield)


class Observing(Blocking):
    """A runtime that suspends where another would run the tool."""

    async def run(self, function: Callable[[], Any], job: ThreadJob | None = None) -> Ending:
        return await _Suspension()


class Observation:
    """A call that has begun. Exactly one of `returned`, `raised` and `lost` ends it."""

    def __init__(self, work: Work[Any]) -> None:
        self._work = work
        work.send(None)

    def returned(self, result: object) -> None:
        with contextlib.suppress(StopIteration):
            self._work.send((result, None))

    def raised(self, error: BaseException) -> None:
        if not isinstance(error, Exception):
            self.lost()
            return
        with contextlib.suppress(StopIteration):
            self._work.send((None, error))

    def lost(self) -> None:
        """Ends a call whose result will never be reported, as if it had been cancelled."""
        import asyncio

        with contextlib.suppress(asyncio.CancelledError):
            self._work.throw(asyncio.CancelledError())
