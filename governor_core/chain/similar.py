"""Counts the looser kinds of loop, whose calls or results are alike without being equal.

They are: one call whose results differ only in noise, one error under varied arguments, and tools that do
not exist. A write restarts a count only if it may have changed what is counted.
"""

import re
import sys
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

from governor_core.chain.call import Call
from governor_core.chain.tries import TryStatus
from governor_core.chain.turns import Turn
from governor_core.errors import Warnings
from governor_core.keys import marks
from governor_core.keys.marks import Marks
from governor_core.outcome import Outcome, Status
from governor_core.policy import result_noise
from governor_core.policy.declarations import Policy
from governor_core.policy.effects import Poll, Write
from governor_core.policy.loop_settings import Loops

_MAX_REMEMBERED = 64
_SHORT = 200
# An undeclared tool may or may not change anything, so this many times `warn_at` equal errors outweigh it.
_DESPITE_UNKNOWN_WRITES = 5
_ONLY_TAKES_NOTES = re.compile(
    r"(?i)(?:.{0,100}(?:__|[/.:]))?(?:sequential.?)?"
    r"(?:think(?:ing)?|thought|reflect(?:ion)?|reason(?:ing)?|scratch.?pad|write.?todos|todo.?write|update.?plan)"
    r"(?:.?tool)?"
)
_NO_SUCH_TOOL = "no such tool"


class Seen(NamedTuple):
    """A finished call, as it is compared.

    Attributes:
        policy: None for a tool that does not exist.
        exact: The fingerprint of its result.
        result: Equal for results that differ only in noise.
        error: Equal for errors that differ only in the arguments that they quote. None for a clear success.
        touches: The marks that it changes, or for a read those that it watches. None if they are unknown.
    """

    tool: str
    policy: Policy | None
    digest: str | None
    exact: str | None
    result: Hashable
    error: Hashable = None
    failed: bool = False
    touches: frozenset[str] | None = None


class Finding(NamedTuple):
    """How often something has now happened, and what, in words for the model."""

    times: int
    why: str
    may_stop: bool = True


class _Latest(NamedTuple):
    exact: str | None
    result: Hashable


@dataclass(slots=True)
class _Count:
    """`times` restarts at any progress, and `total` only at progress that is known to be relevant."""

    tool: str
    is_error: bool
    depends_on: Marks | None
    since: float
    times: int = 0
    total: int = 0
    counted_at: int = 0
    step: object = None


class SimilarCalls:
    """One turn's counts. The caller holds the turn's lock."""

    def __init__(self) -> None:
        self._latest: dict[str, _Latest] = {}
        self._results: dict[tuple[str, Hashable], _Count] = {}
        self._errors: dict[tuple[str, Hashable], _Count] = {}

    def latest_of(self, digest: str | None) -> _Latest | None:
        return self._latest.get(digest or "")

    def times_of(self, digest: str, step: object) -> int:
        """What a call's count would be if it gave its latest result again."""
        count = self._results.get((digest, self._latest[digest].result)) if digest in self._latest else None
        return count.times + (step is None or count.step != step) if count else 0

    def note(
        self, turn: Turn, seen: Seen, settings: Loops, step: object, began: int, now: float
    ) -> Finding | None:
        """Counts a call, and says if it is part of a loop. `began` is the turn's `counted` at its start."""
        found: list[tuple[_Count, str]] = []
        if seen.policy is None:
            count = _count_in(self._errors, ("", _NO_SUCH_TOOL), seen._replace(tool=""), now)
            found.append((count, "{} calls have named a tool that does not exist"))
        elif count_of_result := self._note_result(seen, now):
            if isinstance(seen.policy, Poll):
                if now - count_of_result.since < seen.policy.deadline:
                    return None
                how = f"has given nearly the same result for {seen.policy.deadline:g} seconds"
                return Finding(sys.maxsize, f"{quoted(seen.tool)} {how}")
            how = "has been called {} times with the same arguments and nearly the same result"
            found.append((count_of_result, how))
        if seen.error is None and self._errors:
            self._errors = {key: each for key, each in self._errors.items() if each.tool != seen.tool}
        elif seen.error is not None and seen.policy is not None and not isinstance(seen.policy, Poll):
            count = _count_in(self._errors, (seen.tool, seen.error), seen, now)
            count.depends_on = _depends_on(seen)
            how = "the same error" if seen.failed else "what looks like the same error"
            found.append((count, f"has given {how} {{}} times"))
        counted = [each for each in found if _add_one(turn, each[0], step, began)]
        for count, how in sorted(counted, key=lambda each: -each[0].times):
            is_unbroken = count.times >= settings.warn_at
            if is_unbroken or count.total >= _DESPITE_UNKNOWN_WRITES * settings.warn_at:
                times = count.times if is_unbroken else count.total
                subject = f"{quoted(seen.tool)} " if seen.policy else ""
                return Finding(times, subject + how.format(times), may_stop=is_unbroken)
        return None

    def _note_result(self, seen: Seen, now: float) -> _Count | None:
        """Notes any progress that a call shows, and returns the count of its result."""
        latest = self._latest.pop(seen.digest, None) if seen.digest else None
        result = seen.result
        key = (seen.digest or "", result)
        if isinstance(seen.policy, Poll):
            if latest and latest.result != result:
                self._results.pop(key, None)  # its deadline runs from an unbroken run of one result
            self._restart(seen, is_write=False)
        elif latest is None:
            if isinstance(seen.policy, Write) and not seen.failed and not _changes_nothing(seen):
                self._restart(seen, is_write=True)
        elif result is not None and key not in self._results and not _changes_nothing(seen):
            self._restart(seen, is_write=False)
        if seen.digest is None:
            return None
        _put(self._latest, seen.digest, _Latest(seen.exact, result))
        return None if result is None else _count_in(self._results, key, seen, now)

    def _restart(self, seen: Seen, *, is_write: bool) -> None:
        # A tool's next error does not mend its last.
        errors = [each for each in self._errors.values() if each.tool != seen.tool]
        for count in (*self._results.values(), *errors):
            if not count.is_error or _may_mend(seen, count, is_write):
                count.times = 0
                if not (count.is_error and is_write and seen.touches is None):
                    count.total = 0


class Comparer:
    """Puts finished calls in the form in which they are compared."""

    def __init__(self, settings: Loops, warnings: Warnings) -> None:
        self._normalise = settings.normalise
        self._warnings = warnings

    def of_call(self, calls: SimilarCalls, call: Call, outcome: Outcome[Any]) -> Seen | None:
        """None for a call that the governor answered itself, which is neither a repeat nor progress."""
        name, policy, digest = call.tool.name, call.policy, call.digest
        if call.missing:
            return Seen(name, None, None, None, None, _NO_SUCH_TOOL, failed=True)
        if outcome.status in (Status.REFUSED, Status.STOPPED, Status.ALREADY_DONE):
            return None
        exact, shown, is_write = call.fingerprint(outcome), call.shown(outcome), isinstance(policy, Write)
        is_error = outcome.failed or call.last_try.status is TryStatus.SUSPECT
        if not is_error or (text := self._text_of(shown, outcome)) is None:
            result = self.of_success(calls, digest, exact, shown, outcome)
            touches = _touches(call) if is_write else None
            return Seen(name, policy, digest, exact, result, None, outcome.failed, touches)
        error = text = result_noise.without_noise(text)
        # "Card 1 blocked" and "Card 2 blocked" may be two successes, and "2 failed" differs from "3 failed".
        if outcome.failed or not is_write:
            error = result_noise.without_arguments(error, call.args)
        if outcome.failed:
            error = result_noise.without_numbers(error)
        return Seen(name, policy, digest, exact, hash(text), hash(error), outcome.failed, _touches(call))

    def of_success(
        self, calls: SimilarCalls, digest: str | None, exact: str | None, shown: object, outcome: Outcome[Any]
    ) -> Hashable:
        """Most calls are never repeated, so a long result is searched for noise only once its call is."""
        latest = calls.latest_of(digest)
        if latest and exact and latest.exact == exact:
            return latest.result
        text = self._text_of(shown, outcome, result_noise.MAX_TEXT if latest else _SHORT)
        if text is None or (latest is None and len(text) > _SHORT):
            return exact
        return hash(result_noise.without_noise(text))

    def _text_of(
        self, shown: object, outcome: Outcome[Any], limit: int = result_noise.MAX_TEXT
    ) -> str | None:
        if self._normalise is not None and outcome.has_value:
            try:
                shown = self._normalise(outcome.value)
            except Exception as error:
                self._warnings.once(
                    f"Loops(normalise=) raised {type(error).__name__}, so a result was compared without it. "
                    "It is given the results of all tools, so return those that it does not know unchanged."
                )
        return result_noise.text_of(shown, limit)


def quoted(tool: str) -> str:
    return f"the tool {tool[:100]!r}"


def _add_one(turn: Turn, count: _Count, step: object, began: int) -> bool:
    """Calls of one model step, or that overlap in time, count once: the model had seen none of them end."""
    if count.total and (count.counted_at > began or (step is not None and count.step == step)):
        return False
    turn.counted += 1
    count.counted_at, count.step = turn.counted, step
    count.times, count.total = count.times + 1, count.total + 1
    return True


def _may_mend(seen: Seen, count: _Count, is_write: bool) -> bool:
    """Whether a call's progress may bear on an error."""
    if not is_write or seen.touches is None or count.depends_on is None:
        return True
    return not seen.touches.isdisjoint(count.depends_on)


def _changes_nothing(seen: Seen) -> bool:
    if not isinstance(seen.policy, Write):
        return False
    if seen.policy.resources is None:
        return _ONLY_TAKES_NOTES.fullmatch(seen.tool) is not None
    return seen.touches is not None and not seen.touches


def _touches(call: Call) -> frozenset[str] | None:
    if call.policy.resources is None:
        return None
    marking = call.route.marking
    try:
        if isinstance(call.policy, Write):
            return frozenset(marking.changed(call.args, call.caller.reader))
        return frozenset(marking.watched(call.args))
    except Exception:  # the user's resources function
        return None


def _depends_on(seen: Seen) -> Marks | None:
    """The marks of which a write that is relevant to this call changes one."""
    if seen.error is None or not seen.touches:
        return None
    return marks.overlapping([*seen.touches]) if isinstance(seen.policy, Write) else tuple(seen.touches)


def _count_in(counts: dict[Any, _Count], key: Hashable, seen: Seen, now: float) -> _Count:
    count = counts.pop(key, None) or _Count(seen.tool, seen.error is not None, _depends_on(seen), now)
    _put(counts, key, count)
    return count


def _put(latest: dict[Any, Any], key: Hashable, value: object) -> None:
    latest[key] = value
    if len(latest) > _MAX_REMEMBERED:
        del latest[next(iter(latest))]
