"""Ends a stopped turn with a final message, in place of another model call."""

from governor_core.chain.step import CallNext, Step
from governor_core.chain.turns import Turn
from governor_core.telemetry.events import EventKind, Events
from governor_core.transcript import Answer


def final_message(turn: Turn | None) -> str | None:
    if turn is None or turn.stopped is None:
        return None
    if turn.interrupted:
        return "I stopped, as you asked. The task may not be finished."
    return f"I stopped because I was stuck in a loop: {turn.stopped}. The task may not be finished."


async def stop(events: Events, call_next: CallNext, step: Step) -> Answer:
    text = final_message(step.turn)
    if text is None:
        return await call_next(step)
    why = (
        "the user asked to stop" if step.turn and step.turn.interrupted else "the turn was stopped as a loop"
    )
    events.emit(EventKind.STOP, f"the model was not called, as {why}", None, step.caller)
    return Answer(text, finish="stopped")
