"""The stages of a model step, in order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from governor_core.chain.call import chained
from governor_core.chain.cleanup import clean_up_on_error
from governor_core.chain.step import CallNext, Stage, Step
from governor_core.chain.stop import stop
from governor_core.engine.capabilities import Capabilities

if TYPE_CHECKING:
    from governor_core.selection.settings import Selection
    from governor_core.stores.client.client import StoreClient
    from governor_core.transcript import Answer


class StepStage(NamedTuple):
    """One row of the table. `build` gives None where that capability is off.

    Attributes:
        in_shadow: Whether it runs in shadow mode too, which changes nothing that the model is sent.
        reads_answers: Whether it looks into what the model said, so that an adapter must translate that.
        build: Is also given the adapter's selection, if it has one.
    """

    name: str
    in_shadow: bool
    reads_answers: bool
    build: Callable[[Capabilities, Selection | None], Stage | None]


STEP_STAGES = (
    StepStage("savings", True, False, lambda c, _: c.meter.report_savings),
    StepStage(
        "prefetch for selection",
        False,
        False,
        lambda c, selection: c.selector.prefetch if selection else None,
    ),
    StepStage("user's stop", False, False, lambda c, _: c.inbound and c.inbound.steps.check_for_stop),
    StepStage("end a stopped turn", False, False, lambda c, _: partial(stop, c.services.events)),
    StepStage("inbound", False, True, lambda c, _: c.inbound and c.inbound.steps.apply),
    StepStage(
        "selection", False, True, lambda c, selection: partial(c.selector, selection) if selection else None
    ),
    StepStage("read ahead", True, True, lambda c, _: c.read_ahead),
    StepStage("context", False, True, lambda c, _: c.context and c.context.steps),
    StepStage("replay", True, True, lambda c, _: c.replay),
    StepStage("spend limits", True, True, lambda c, _: c.limiter),
    StepStage("found tools", False, True, lambda c, selection: c.selector.route_calls if selection else None),
    StepStage("own steps", True, False, lambda c, _: c.own_steps),
    StepStage("prompt cache", True, True, lambda c, _: c.prompt_cache),
    StepStage("count", True, False, lambda c, _: c.meter.count),
)


class StepChain(NamedTuple):
    run: CallNext
    reads_answers: bool


def build_chain(
    table: Sequence[StepStage], capabilities: Capabilities, selection: Selection | None
) -> StepChain:
    """The stages that are on, and then the model itself."""
    rows = [row for row in table if row.in_shadow or not capabilities.services.config.shadow]
    built = [(row, stage) for row in rows if (stage := row.build(capabilities, selection))]
    stages, client = [stage for _, stage in built], capabilities.services.client
    if client.store.shared:
        stages = [partial(_flush_after, client), *stages, partial(_flush_before, client)]
    last: CallNext = Step.ask_model
    return StepChain(chained([clean_up_on_error, *stages], last), any(row.reads_answers for row, _ in built))


async def _flush_before(client: StoreClient, call_next: CallNext, step: Step) -> Answer:
    """Sends the writes that stages have deferred, so that none waits for the model."""
    await client.flush(step.scope)
    return await call_next(step)


async def _flush_after(client: StoreClient, call_next: CallNext, step: Step) -> Answer:
    answer = await call_next(step)
    await client.flush(step.scope)
    return answer
