"""Shapes a request's repeated and long results, and offers the pager that reads a cut one."""

import dataclasses
import functools

from governor_core._util.runtime import ThreadJob, value_of
from governor_core.chain.step import CallNext, Saving, Step
from governor_core.context.pages import Pages
from governor_core.context.settings import ContextBudget
from governor_core.context.shaping import Shaped, shaped
from governor_core.policy.tool import PAGER
from governor_core.telemetry.events import EventKind, Events
from governor_core.transcript import Answer, ModelRequest

_QUICK_LENGTH = 100_000
# With these the provider keeps or trims the history, so a pointer could outlive what it points to.
_TRIMMED_ELSEWHERE = (
    "conversation",
    "previous_response_id",
    "use_previous_response_id",
    "track_previous_responses",
    "context_management",
)


class Shaping:
    def __init__(self, settings: ContextBudget, pages: Pages, events: Events) -> None:
        self._settings = settings
        self._pages = pages
        self._events = events

    async def __call__(self, call_next: CallNext, step: Step) -> Answer:
        await self._shape(step)
        return await call_next(step)

    async def shape(self, step: Step) -> None:
        """Shapes a request outside the chain of stages, which would save its pages later."""
        await self._shape(step)
        await self._pages.flush(step.scope)

    async def _shape(self, step: Step) -> None:
        request = step.request
        pager = [tool for tool in request.tools if tool.name == PAGER]
        work = functools.partial(
            shaped, request, self._settings, may_point=_stays_whole(request), may_page=bool(pager)
        )
        is_large = sum(len(message.text) for message in request.messages) > _QUICK_LENGTH
        is_large = is_large or any(message.has_attachment for message in request.messages)
        result: Shaped = value_of(await step.runtime.run(work, ThreadJob() if is_large else None))
        self._pages.prefetch(step.scope, step.caller, result.cut if pager else ())
        for name, text in result.cut.items() if pager else ():
            await self._pages.keep(step.scope, step.caller, name, text)
        # It is offered before anything is cut, since adding it later would change the request's prefix.
        tools = [tool for tool in request.tools if tool.name != PAGER]
        tools += pager if tools or result.cut else ()
        if pager or result.repeats or result.cut or result.compacted:
            step.edit(dataclasses.replace(request, messages=tuple(result.messages), tools=tuple(tools)))
        if result.repeats or result.cut or result.compacted:
            # Only text is counted, since an image's tokens do not follow from the length of its data.
            before, after = (
                sum(len(each.text) for each in side) for side in (request.messages, result.messages)
            )
            step.savings.append(Saving("context", characters=max(0, before - after)))
            reason = f"{result.repeats} repeats became pointers, and {len(result.cut)} results were cut"
            reason += f"; {result.compacted} results were compacted" if result.compacted else ""
            self._events.emit(
                EventKind.SHAPE, reason, None, step.caller, characters_saved=result.characters_saved
            )


def _stays_whole(request: ModelRequest) -> bool:
    model = request.model
    return not (
        request.unseen or model.get("truncation") == "auto" or any(map(model.get, _TRIMMED_ELSEWHERE))
    )
