"""Takes a message through the pipeline."""

import dataclasses
import functools
import time
from collections.abc import Callable
from typing import Any

from governor_core.chain.conversation import ConversationState
from governor_core.inbound import running
from governor_core.inbound.confirm import Confirming
from governor_core.inbound.message import DROP, Admission, Block, InboundMessage
from governor_core.inbound.pipeline import Pipeline
from governor_core.inbound.step import Builtin, Gate, Step, Verdict
from governor_core.telemetry.events import EventKind, Events, logger

UNCHECKED = "Your message could not be checked, so it was not processed. Please try again."


async def admit(
    pipeline: Pipeline, events: Events, conversation: ConversationState, text: str, nested: bool
) -> Admission:
    caller, steps = conversation.caller, pipeline.steps
    message = InboundMessage(
        text, caller.session, caller.user, caller.platform, caller.sender, caller.is_bot, nested
    )
    timings: dict[str, float] = {}
    rewriters, stopped_at, reply, why = [], None, None, ""
    for step in steps:
        verdict, failure = await _verdict_of(step, message, conversation, timings)
        if isinstance(verdict, str) and verdict != message.text:
            message = dataclasses.replace(message, text=verdict)
            rewriters.append(step.name)
        elif isinstance(verdict, Block) or verdict is DROP:
            stopped_at, reply = step.name, verdict.reply if isinstance(verdict, Block) else None
            why = f"{'dropped' if reply is None else 'blocked'} by {step.name}{failure}"
            break
    for step in steps if stopped_at and not nested else ():
        if isinstance(step.function, Confirming):  # a yes that was blocked confirms nothing, now or later
            await step.function.cancel(conversation)
    why = why or (f"rewritten by {', '.join(rewriters)}" if rewriters else "passed")
    kind = EventKind.BLOCK if stopped_at else EventKind.ADMIT
    events.emit(kind, why, None, caller, seconds=sum(timings.values()) / 1000, result=message.text)
    return Admission(
        text=message.text,
        blocked=stopped_at is not None,
        reply=reply,
        stopped_at=stopped_at,
        timings=timings,
        diagnostics=message.diagnostics,
        reason=why,
    )


async def _verdict_of(
    step: Step, message: InboundMessage, conversation: ConversationState, timings: dict[str, float]
) -> tuple[Verdict, str]:
    """With how the step failed, if it did."""
    started, runtime, function = time.perf_counter(), conversation.scope.runtime, step.function
    try:
        if not (step.enabled if isinstance(step.enabled, bool) else step.enabled(message)):
            return None, ""
        work: Callable[[], Any]
        if isinstance(function, Builtin):
            work = functools.partial(function.function, message, conversation)
        else:
            work = functools.partial(running.run, runtime, function, message)
        returned = await running.within(runtime, work, step.timeout)
    except Exception as error:  # its message could quote the user's
        verdict, failure = (
            None,
            "timed out" if type(error) is TimeoutError else f"raised {type(error).__name__}",
        )
        message.diagnostics.setdefault("errors", {})[step.name] = error
    else:
        try:
            verdict, failure = step._verdict_from(returned), ""
        except TypeError as error:
            verdict, failure = None, str(error).removeprefix("it ")
    timings[step.name] = 1000 * (time.perf_counter() - started)
    if not failure:
        return verdict, ""
    passes = step.fail_open or isinstance(step, Gate)
    logger.warning(
        "the inbound step %r %s; the message %s", step.name, failure, "goes on" if passes else "is blocked"
    )
    return (None, "") if passes else (Block(UNCHECKED), f", which {failure}")
