"""Governs a model call whose stream the framework opens, reads and closes itself."""

import asyncio
import functools
from collections.abc import Callable
from typing import Generic, Self

from governor_core.adapter.codec import ModelCodec, Request, Response
from governor_core.adapter.run import Run


class StreamedStep(Generic[Request, Response]):
    """`Run.astep` as an async context manager, whose block stands for the call to the model.

    If `request` is None on entry, the governor has answered, and `response` is its answer. Otherwise send
    `request` within the block, and set `collected` once the stream is open.

    Attributes:
        request: What to send to the model, with the governor's edits.
        collected: A function that returns the response as far as it has arrived. It is called when the
            block ends, also if the reader leaves early, since what was read is still paid for.
        response: The step's result. After a live stream it is set when the block ends, and its calls may
            differ from the streamed ones under a fixed selection.
    """

    request: Request | None = None
    collected: Callable[[], Response] | None = None
    response: Response | None = None

    def __init__(self, run: Run, codec: ModelCodec[Request, Response], request: Request) -> None:
        self._begin = functools.partial(run.astep, codec, request, self._send)

    async def __aenter__(self) -> Self:
        # The step waits in a task, since a stream must be opened and closed by the task that reads it.
        loop = asyncio.get_running_loop()
        self._asked: asyncio.Future[Response] = loop.create_future()
        self._answered: asyncio.Future[Response] = loop.create_future()
        self._step = loop.create_task(self._begin())
        try:
            await asyncio.wait([self._asked, self._step], return_when=asyncio.FIRST_COMPLETED)
        except BaseException:
            self._step.cancel()
            raise
        if self._step.done():
            self.request, self.response = None, self._step.result()
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._step.done():
            return
        try:
            if isinstance(error, Exception):
                self._answered.set_exception(error)
            elif self.collected is not None:
                self._answered.set_result(self.collected())
        finally:
            self._answered.cancel()  # unless it is done
        # Not `await`, so that a reader's cancellation cannot stop the step from counting what it spent.
        await asyncio.wait([self._step])
        if error is None:
            self.response = self._step.result()
        elif not self._step.cancelled():
            self._step.exception()  # the block's own error goes on

    async def _send(self, request: Request) -> Response:
        self.request = request
        self._asked.cancel()  # it only wakes `__aenter__`
        return await self._answered
