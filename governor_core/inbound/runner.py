"""Runs a message through the pipeline's steps."""

import dataclasses
import functools
import time
from collections.abc import Callable
from typing import Any

from governor_core.chain.conversation import ConversationState
from governor_core.inbound import callbacks
from governor_core.inbound.confirm import Confirmations
from governor_core.inbound.guardrail import Guardrail
from governor_core.inbound.message import DROP, WITHHELD, Admission, Block, InboundMessage
from governor_core.inbound.pipeline import Pipeline
from governor_core.inbound.step import Builtin, Gate, Step, Verdict
from governor_core.telemetry.events import EventKind, Events, logger

UNCHECKED = "Your message could not be checked, so it was not processed. Please try again."


async def admit(
    pipeline: Pipeline, events: Events, conversation: ConversationState, text: str, nested: bool
) -> Admission:
    """Runs the steps in order until one blocks the message, emits an event, and returns the result."""
    caller, steps = conversation.caller, pipeline.steps
    message = InboundMessage(
        text, caller.session, caller.user, caller.platform, caller.sender, caller.is_bot, nested
    )
    timings: dict[str, float] = {}
    rewriters, stopped_at, reply, reason = [], None, None, ""
    for step in steps:
        verdict, failure = await _run_step(step, message, conversation, timings)
        if isinstance(verdict, str) and verdict != message.text:
            message = dataclasses.replace(message, text=verdict)
            rewriters.append(step.name)
        elif isinstance(verdict, Block) or verdict is DROP:
            stopped_at, reply = step.name, verdict.reply if isinstance(verdict, Block) else None
            reason = f"{'dropped' if reply is None else 'blocked'} by {step.name}{failure}"
            break
    for step in steps if stopped_at and not nested else ():
        if isinstance(step.function, Confirmations):  # a blocked yes must not confirm, now or later
            await step.function.cancel(conversation, "the next message was blocked")
    reason = reason or (f"rewritten by {', '.join(rewriters)}" if rewriters else "passed")
    kind = EventKind.BLOCK if stopped_at else EventKind.ADMIT
    # A message that was blocked before the guardrail could mask it may hold a secret.
    is_unmasked = any(
        isinstance(step.function, Guardrail) and (step.name == stopped_at or step.name not in timings)
        for step in (steps if stopped_at else ())
    )
    text = WITHHELD if is_unmasked else message.text
    events.emit(kind, reason, None, caller, seconds=sum(timings.values()) / 1000, result=text)
    return Admission(
        text=message.text,
        blocked=stopped_at is not None,
        reply=reply,
        stopped_at=stopped_at,
        timings=timings,
        diagnostics=message.diagnostics,
        reason=reason,
    )


async def _run_step(
    step: Step, message: InboundMessage, conversation: ConversationState, timings: dict[str, float]
) -> tuple[Verdict, str]:
    """Runs one step. Returns its verdict, and a suffix for the reason if its failure blocks the message."""
    started, runtime, function = time.perf_counter(), conversation.scope.runtime, step.function
    try:
        if not (step.enabled if isinstance(step.enabled, bool) else step.enabled(message)):
            return None, ""
        work: Callable[[], Any]
        if isinstance(function, Builtin):
            work = functools.partial(function.function, message, conversation)
        else:
            work = functools.partial(callbacks.run, runtime, function, message)
        returned = await callbacks.with_timeout(runtime, work, step.timeout)
    except Exception as error:  # only its type is logged, as its text could quote the user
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
        "the inbound step %r %s; the message %s",
        step.name,
        failure,
        "is passed on" if passes else "is blocked",
    )
    return (None, "") if passes else (Block(UNCHECKED), f", which {failure}")
