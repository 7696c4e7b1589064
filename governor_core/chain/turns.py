"""A turn is what has happened since the user last spoke. Loop detection counts calls within it."""

import itertools
from collections.abc import Callable, Hashable
from typing import Any

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache

_MAX_CALLS_REMEMBERED = 1024
_MAX_RESULTS_REMEMBERED = 4
# All turns together, in remembered calls of under 1 KB each.
_MAX_WEIGHT = 40_000
_FIRST_WEIGHT = 4

_numbers = itertools.count()


class Repeats:
    """The results that one call has given in a turn.

    Attributes:
        seen: Its latest distinct results, newest last.
        counts: How often each has come since the turn's `progress` had the value that is kept here.
        counted_at: The turn's `counted` when this call was last counted.
        step: The model step in which it was last counted.
        unchanged_since: For a poll, when its latest result first came in an unbroken run.
        volatile: Whether its result had changed when a repeat skipped the cache.
    """

    __slots__ = ("counted_at", "counts", "progress", "seen", "step", "unchanged_since", "volatile")

    def __init__(
        self, progress: int, seen: list[str], counts: dict[str, int], counted_at: int, step: object
    ) -> None:
        self.progress = progress
        self.seen = seen
        self.counts = counts
        self.counted_at = counted_at
        self.step = step
        self.unchanged_since = 0.0
        self.volatile = False

    def note(self, result: str) -> None:
        if result in self.seen:
            self.seen.remove(result)
        self.seen.append(result)
        if len(self.seen) > _MAX_RESULTS_REMEMBERED:
            self.counts.pop(self.seen.pop(0), None)


class Turn:
    """One turn of one run.

    Attributes:
        progress: Goes up with each sign of progress.
        counted: Goes up with each counted call.
        similar: Its counts of the looser kinds of loop, which the loop detector keeps here.
        stopped: Why the turn was stopped, in words for the model and the user.
        only_warns: Whether a loop must not stop it, as nobody could then start the next turn.
        interrupted: Whether it was the user who stopped it.
        invocation: Names the framework's `invoke` that it is part of, which may hold several turns.
        last_stop: The token of the user's last stop command from before the turn began, once that is known.
        acted: Whether a step of it has called anything but a read.
        on_served: Is called with the name of each tool that runs in it and succeeds.
        weight: How much room it takes in `Turns`, in calls.
        current: Whether `Turns` still knows it under `key`.
    """

    __slots__ = (
        "acted",
        "calls",
        "counted",
        "current",
        "interrupted",
        "invocation",
        "key",
        "last_stop",
        "lock",
        "on_served",
        "only_warns",
        "progress",
        "similar",
        "stopped",
        "token",
        "weight",
    )

    def __init__(self, key: Hashable = None) -> None:
        self.key = key
        self.current = key is not None
        self.weight = _FIRST_WEIGHT
        self.lock = new_lock()
        self.calls: dict[str, Repeats | tuple[int, str, int, object]] = {}
        self.similar: Any = None
        self.progress = self.counted = 0
        self.stopped: str | None = None
        self.acted = self.interrupted = self.only_warns = False
        self.token = f"turn {next(_numbers)}"
        self.invocation: str | None = None
        self.last_stop: str | None = None
        self.on_served: Callable[[str], None] | None = None

    def interrupt(self) -> None:
        self.interrupted, self.stopped = True, "the user asked to stop"

    def note_first(self, digest: str, result: str, step: object) -> bool:
        """Counts a call if it is new to the turn and there is room, which is all that most calls need."""
        calls, first = self.calls, (self.progress, result, self.counted + 1, step)
        # `setdefault` is atomic, so it needs no lock.
        if len(calls) >= self.weight or calls.setdefault(digest, first) is not first:
            return False
        self.counted += 1
        return True

    def repeats_of(self, digest: str) -> Repeats | None:
        known = self.calls.get(digest)
        if isinstance(known, tuple):
            progress, result, counted_at, step = known
            known = self.calls[digest] = Repeats(progress, [result], {result: 1}, counted_at, step)
        return known

    def has_seen(self, digest: str | None, result: str) -> bool:
        with self.lock:
            repeats = self.repeats_of(digest or "")
            return repeats is not None and result in repeats.seen

    def remember(self, digest: str, known: Repeats | None) -> Repeats:
        if known is not None:
            del self.calls[digest]  # to move it to the end
        elif len(self.calls) >= _MAX_CALLS_REMEMBERED:
            self.calls = dict(list(self.calls.copy().items())[_MAX_CALLS_REMEMBERED // 4 :])
        repeats = self.calls[digest] = known or Repeats(self.progress, [], {}, 0, None)
        return repeats

    def needs_reweighing(self) -> bool:
        return len(self.calls) > self.weight


class _ByName(LRUCache[Hashable, Turn]):
    def popitem(self) -> tuple[Hashable, Turn]:
        key, turn = super().popitem()
        turn.current = False
        return key, turn


class Turns:
    """A bounded cache of turns by key, for callers that cannot keep theirs. Eviction restarts a count."""

    def __init__(self) -> None:
        self._turns = _ByName(_MAX_WEIGHT, lambda turn: turn.weight)
        self._latest: LRUCache[Hashable, Hashable] = LRUCache(_MAX_WEIGHT // _FIRST_WEIGHT)
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()
        for turn in list(self._turns.values()):
            turn.lock = new_lock()

    def get(self, key: Hashable) -> Turn | None:
        if key not in self._turns:
            return None
        with self._lock:
            return self._turns.get(key)

    def start(self, key: Hashable) -> Turn:
        with self._lock:
            if earlier := self._turns.get(key):
                earlier.current = False
            turn = self._turns[key] = Turn(key)
            return turn

    def of_run(self, key: Hashable, question: Hashable, resumed: bool) -> Turn:
        """The turn of a framework's run. One that resumes work on the same question takes over its count."""
        with self._lock:
            turn = self._turns.get(key)
            if turn is None:
                earlier = self._turns.pop(self._latest.get(question, ""), None) if resumed else None
                turn = earlier if earlier and not earlier.stopped else Turn(key)
                turn.key = self._latest[question] = key
                self._turns[key] = turn
            return turn

    def reweigh(self, turn: Turn) -> None:
        with self._lock:
            turn.weight = min(4 * len(turn.calls), _MAX_CALLS_REMEMBERED)
            if turn.key is not None and self._turns.get(turn.key) is turn:
                self._turns[turn.key] = turn
