"""Builds the inbound pipeline's stages: one each for a user's message, a model step and a tool call."""

from typing import NamedTuple

from governor_core.chain.services import Services
from governor_core.inbound.call_stage import CallScreening
from governor_core.inbound.message_stage import MessageStage
from governor_core.inbound.pipeline import Pipeline
from governor_core.inbound.restoring import Restoring
from governor_core.inbound.step_stage import StepScreening


class InboundStages(NamedTuple):
    messages: MessageStage
    steps: StepScreening
    calls: CallScreening
    restoring: Restoring


def stages(services: Services, pipeline: Pipeline | None) -> InboundStages:
    pipeline = Pipeline() if pipeline is None else pipeline
    return InboundStages(
        MessageStage(pipeline, services.events),
        StepScreening(services, pipeline),
        CallScreening(services, pipeline),
        Restoring(services, pipeline),
    )
