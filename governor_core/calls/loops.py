"""Warns of a call that keeps giving the same result, and stops the turn if it goes on."""

from typing import Any

from governor_core import keys
from governor_core.calls.call import Call, Proceed
from governor_core.events import EventKind
from governor_core.outcome import Outcome, Status
from governor_core.policy import Poll, Write
from governor_core.stores.protocol import Clock
from governor_core.turns import MAX_CALLS_REMEMBERED, Repeats, Turn, Turns

WARN_AT = 3
STOP_AT = 5


class Loops:
    def __init__(self, turns: Turns, clock: Clock) -> None:
        self._turns = turns
        self._clock = clock

    async def __call__(self, proceed: Proceed, call: Call) -> Outcome[Any]:
        turn = call.turn
        if turn is None:
            return await proceed(call)
        if turn.stopped:
            call.kind = EventKind.STOP
            notice = f"This call was not run: the turn was stopped because {turn.stopped}."
            return Outcome(Status.STOPPED, "the turn was stopped as a loop", notice=notice)
        with turn.lock:
            began = turn.tally
            call.refresh = _reason_to_refresh(turn, call)
        outcome = await proceed(call)
        if not call.paused:
            result = "missing" if call.missing else call.fingerprint(outcome)
            with turn.lock:
                known = len(turn.calls)
                self._count(turn, call, outcome, result, began)
            if len(turn.calls) != known:
                self._turns.reweigh(turn)
        return outcome

    def _count(self, turn: Turn, call: Call, outcome: Outcome[Any], result: str | None, began: int) -> None:
        # A tool that does not exist is the same mistake whatever its arguments.
        name = keys.digest_of(call.tool.name) if call.missing else call.digest
        may_write = isinstance(call.policy, Write) and not call.missing
        if name is None or result is None:
            turn.era += may_write or isinstance(call.policy, Poll)
            return
        repeats = _repeats_of(turn, name)
        changed = result not in repeats.seen[-1:]
        if changed:
            repeats.unchanged_since = self._clock()
            repeats.volatile |= call.refresh is not None
        if result not in repeats.seen and (may_write or repeats.seen):
            turn.era += 1  # a new write, or a known call with a new result
        repeats.remember(result)

        if isinstance(call.policy, Poll) and not call.missing:
            # Waiting is progress until the deadline, so a `sleep` between polls is no loop either.
            turn.era += 1
            if self._clock() - repeats.unchanged_since >= call.policy.deadline:
                _stop(turn, call, outcome, f"gave the same result for {call.policy.deadline:g} seconds")
            return

        if repeats.era != turn.era:
            repeats.counts, repeats.era = {}, turn.era
        together = repeats.counted_at > began or _in_same_step(repeats, call)
        if together and result in repeats.counts:
            return
        turn.tally += 1
        repeats.counted_at, repeats.step = turn.tally, call.step
        times = repeats.counts[result] = repeats.counts.get(result, 0) + 1
        how = "and does not exist" if call.missing else "with the same arguments and the same result"
        if times >= STOP_AT:
            _stop(turn, call, outcome, f"was called {times} times {how}")
        elif times >= WARN_AT:
            call.loop = "warned"
            _tell(
                outcome,
                f"Loop warning: {_quoted(call)} has been called {times} times {how}. Try something else, "
                f"or answer with what you have. The turn will be stopped at {STOP_AT}.",
            )


def _reason_to_refresh(turn: Turn, call: Call) -> str | None:
    repeats = turn.calls.get(call.digest or "")
    if repeats is None:
        return None
    if repeats.volatile:
        return "its result changed earlier in this turn"
    if repeats.era == turn.era and repeats.counts:
        times = max(repeats.counts.values()) + (not _in_same_step(repeats, call))
        if times >= WARN_AT:
            return "a repeat that may be a loop is run afresh"
    return None


def _in_same_step(repeats: Repeats, call: Call) -> bool:
    return call.step is not None and repeats.step == call.step


def _repeats_of(turn: Turn, name: str) -> Repeats:
    repeats = turn.calls[name] = turn.calls.pop(name) if name in turn.calls else Repeats()
    if len(turn.calls) > MAX_CALLS_REMEMBERED:
        del turn.calls[next(iter(turn.calls))]
    return repeats


def _stop(turn: Turn, call: Call, outcome: Outcome[Any], what_it_did: str) -> None:
    if turn.stopped is None:
        turn.stopped = f"{_quoted(call)} {what_it_did}"
        call.loop = "stopped"
    _tell(outcome, f"The turn is stopped because {turn.stopped}. No further tool calls will run.")


def _tell(outcome: Outcome[Any], notice: str) -> None:
    outcome.notice = f"{outcome.notice} {notice}" if outcome.notice else notice


def _quoted(call: Call) -> str:
    return f"the tool {call.tool.name[:100]!r}"
