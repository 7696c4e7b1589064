"""Warns of a call that keeps giving the same result, and stops the turn if it goes on."""

from typing import Any

from governor_core.chain.call import Call, CallNext
from governor_core.chain.route import Route
from governor_core.chain.services import Services
from governor_core.chain.similar import Comparer, Seen, SimilarCalls, quoted
from governor_core.chain.turns import Repeats, Turn
from governor_core.keys import digests
from governor_core.outcome import Outcome, Status
from governor_core.policy.declarations import Policy
from governor_core.policy.effects import Poll, Write
from governor_core.policy.loop_settings import Loops
from governor_core.telemetry.events import EventKind, LoopVerdict

_HOW_TO_ALLOW = "(The developer can allow a tool's repeats with Loops(exempt=).)"


class LoopDetector:
    """The stage that counts a turn's repeats. The fast path calls `reason_to_refresh` and `count_hit`."""

    def __init__(self, services: Services, settings: Loops) -> None:
        self._turns = services.turns
        self._clock = services.clock
        self._comparer = Comparer(settings, services.warnings)
        self._settings = settings

    async def __call__(self, call_next: CallNext, call: Call) -> Outcome[Any]:
        turn = call.turn
        if turn is None:
            return await call_next(call)
        if turn.stopped:
            call.decision.kind = EventKind.STOP
            notice = f"This call was not run: the turn was stopped because {turn.stopped}."
            return Outcome(Status.STOPPED, "the turn was stopped as a loop", notice=notice)
        began = turn.counted
        if refreshed := call.digest in turn.calls and self.reason_to_refresh(
            turn, call.digest or "", call.step
        ):
            call.decision.refresh = call.decision.refresh or refreshed
        outcome = await call_next(call)
        if call.paused:
            return outcome
        verdict = self._count_equal(turn, call, outcome, began, bool(refreshed))
        if seen := self._comparer.of_call(_similar_in(turn), call, outcome):
            verdict = self._count_similar(turn, outcome, seen, call.step, began, verdict)
        call.decision.loop = verdict
        return outcome

    def count_hit(
        self,
        turn: Turn,
        outcome: Outcome[Any],
        route: Route,
        digest: str,
        result: str | None,
        step: object,
        began: int,
    ) -> LoopVerdict | None:
        """Counts a hit that did not pass this stage, and adds any notice to its outcome."""
        tool, policy = route.tool.name, route.policy
        verdict = self._count(turn, outcome, tool, digest, result, policy, step, began)
        compared = self._comparer.of_success(_similar_in(turn), digest, result, outcome.value, outcome)
        seen = Seen(tool, policy, digest, result, compared)
        return self._count_similar(turn, outcome, seen, step, began, verdict)

    def reason_to_refresh(self, turn: Turn, digest: str, step: object) -> str | None:
        """Why a repeat must skip the cache: a loop is never declared on stored results alone."""
        if digest not in turn.calls:
            return None
        with turn.lock:
            repeats = turn.repeats_of(digest)
            if repeats is None:
                return None
            times = max(repeats.counts.values(), default=0) if repeats.progress == turn.progress else 0
            alike = turn.similar.times_of(digest, step) if turn.similar else 0
        if repeats.volatile:
            return "its result changed earlier in this turn"
        if max(alike, times + (step is None or repeats.step != step)) >= self._settings.warn_at:
            return "a repeat that may be a loop is run afresh"
        return None

    def _count_equal(
        self, turn: Turn, call: Call, outcome: Outcome[Any], began: int, refreshed: bool
    ) -> LoopVerdict | None:
        name, digest = call.tool.name, call.digest
        if call.missing:  # the same mistake whatever its arguments
            return self._count(
                turn, outcome, name, digests.digest_of(name), "missing", None, call.step, began
            )
        result = call.fingerprint(outcome)
        if digest and result and digest not in turn.calls and not isinstance(call.policy, Poll):
            turn.progress += isinstance(call.policy, Write)
            if turn.note_first(digest, result, call.step):
                return None
        return self._count(turn, outcome, name, digest, result, call.policy, call.step, began, refreshed)

    def _count_similar(
        self,
        turn: Turn,
        outcome: Outcome[Any],
        seen: Seen,
        step: object,
        began: int,
        verdict: LoopVerdict | None,
    ) -> LoopVerdict | None:
        """Counts a call towards the looser kinds of loop. `verdict` is that on it as an equal call."""
        with turn.lock:
            found = turn.similar.note(turn, seen, self._settings, step, began, self._clock())
            if found is None or turn.stopped or self._settings.exempts(seen.tool):
                return verdict
            stop_at = self._settings.stop_similar_at if found.may_stop and not turn.only_warns else None
            if stop_at is not None and found.times >= stop_at:
                verdict = _stop(turn, outcome, found.why)
            elif verdict is None:
                verdict = _warn(outcome, found.why, stop_at)
            else:
                return verdict
            _say_how_to_allow(turn, outcome, seen.policy)
            return verdict

    def _count(
        self,
        turn: Turn,
        outcome: Outcome[Any],
        tool: str,
        digest: str | None,
        result: str | None,
        policy: Policy | None,
        step: object,
        began: int,
        refreshed: bool = False,
    ) -> LoopVerdict | None:
        """Counts a finished call, and adds any notice to its outcome. A missing tool has no policy."""
        with turn.lock:
            known = turn.repeats_of(digest) if digest else None
            if known is None and isinstance(policy, Write):
                turn.progress += 1
            if digest is None:
                return None
            repeats = turn.remember(digest, known)
            if result is not None and result not in repeats.seen[-1:]:
                turn.progress += (
                    bool(repeats.seen) and result not in repeats.seen
                )  # a known call, a new result
                repeats.volatile |= refreshed
                repeats.note(result)
                if isinstance(policy, Poll):
                    repeats.unchanged_since = self._clock()
            if isinstance(policy, Poll):
                verdict = self._check_poll(turn, outcome, tool, repeats, policy)
            elif self._settings.exempt and self._settings.exempts(tool):
                verdict, repeats.counts = None, {}
            else:
                times = 0 if result is None else _count_repeat(turn, repeats, result, step, began)
                verdict = self._warn_or_stop(turn, outcome, tool, times, policy)
        if turn.needs_reweighing():
            self._turns.reweigh(turn)
        return verdict

    def _check_poll(
        self, turn: Turn, outcome: Outcome[Any], tool: str, repeats: Repeats, poll: Poll
    ) -> LoopVerdict | None:
        # Waiting is progress until the deadline, so a `sleep` between polls is no loop either.
        turn.progress += 1
        is_overdue = repeats.seen and self._clock() - repeats.unchanged_since >= poll.deadline
        if not is_overdue or self._settings.exempts(tool):
            return None
        why = f"{quoted(tool)} gave the same result for {poll.deadline:g} seconds"
        return _warn(outcome, why, None) if self._stop_at(turn) is None else _stop(turn, outcome, why)

    def _stop_at(self, turn: Turn) -> int | None:
        return None if turn.only_warns else self._settings.stop_at

    def _warn_or_stop(
        self, turn: Turn, outcome: Outcome[Any], tool: str, times: int, policy: Policy | None
    ) -> LoopVerdict | None:
        if times < self._settings.warn_at:
            return None
        how = "with the same arguments and the same result" if policy else "and does not exist"
        stop_at = self._stop_at(turn)
        if stop_at is not None and times >= stop_at:
            verdict = _stop(turn, outcome, f"{quoted(tool)} was called {times} times {how}")
        else:
            verdict = _warn(outcome, f"{quoted(tool)} has been called {times} times {how}", stop_at)
        _say_how_to_allow(turn, outcome, policy)
        return verdict


def _similar_in(turn: Turn) -> SimilarCalls:
    if turn.similar is None:
        with turn.lock:
            turn.similar = turn.similar or SimilarCalls()
    found: SimilarCalls = turn.similar
    return found


def _count_repeat(turn: Turn, repeats: Repeats, result: str, step: object, began: int) -> int:
    """How often the result has now come, or 0 if an equal call of the same moment was counted."""
    if repeats.progress != turn.progress:
        repeats.counts, repeats.progress = {}, turn.progress
    times = repeats.counts.get(result, 0)
    if times and (repeats.counted_at > began or (step is not None and repeats.step == step)):
        return 0
    turn.counted += 1
    repeats.counted_at, repeats.step = turn.counted, step
    repeats.counts[result] = times + 1
    return times + 1


def _say_how_to_allow(turn: Turn, outcome: Outcome[Any], policy: Policy | None) -> None:
    # A write may be meant to repeat, as a key press is. A read's warning is for the model alone.
    is_apt = isinstance(policy, Write) or (policy and turn.stopped)
    if is_apt and _HOW_TO_ALLOW not in (outcome.notice or ""):
        _add_notice(outcome, _HOW_TO_ALLOW)


def _warn(outcome: Outcome[Any], why: str, stop_at: int | None) -> LoopVerdict:
    then = f" The turn will be stopped at {stop_at}." if stop_at else ""
    _add_notice(outcome, f"Loop warning: {why}. Try something else, or answer with what you have.{then}")
    return "warned"


def _stop(turn: Turn, outcome: Outcome[Any], why: str) -> LoopVerdict | None:
    is_first = turn.stopped is None
    turn.stopped = turn.stopped or why
    _add_notice(outcome, f"The turn is stopped because {turn.stopped}. No further tool calls will run.")
    return "stopped" if is_first else None


def _add_notice(outcome: Outcome[Any], notice: str) -> None:
    outcome.notice = f"{outcome.notice} {notice}" if outcome.notice else notice
