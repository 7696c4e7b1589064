"""What has happened since the user last spoke, which is all that loop detection remembers."""

import threading
from dataclasses import dataclass, field

from cachetools import LRUCache

from governor_core import forks

MAX_CALLS_REMEMBERED = 1024
_MAX_RESULTS_REMEMBERED = 4
# All turns together, in remembered calls of under 1 KB each. A turn weighs two when it is new.
_MAX_WEIGHT = 32_000


@dataclass(slots=True)
class Repeats:
    """How one call has gone in a turn.

    Attributes:
        counts: How often each result has come since the progress numbered `era`.
        seen: Its latest distinct results, newest last.
        counted_at: The turn's tally when it was last counted.
        step: The model step in which it was last counted.
        unchanged_since: When its latest result first came, in an unbroken run.
        volatile: Whether its result had changed when a repeat skipped the cache.
    """

    counts: dict[str, int] = field(default_factory=dict)
    seen: list[str] = field(default_factory=list)
    era: int = 0
    counted_at: int = 0
    step: object = None
    unchanged_since: float = 0.0
    volatile: bool = False

    def remember(self, result: str) -> None:
        self.seen = [*(each for each in self.seen if each != result), result][-_MAX_RESULTS_REMEMBERED:]
        self.counts = {each: self.counts[each] for each in self.seen if each in self.counts}


class Turn:
    """One turn of one run.

    Attributes:
        era: Goes up with each sign of progress.
        tally: Goes up with each counted call.
        stopped: Why the turn was stopped, in words for the model and the user.
    """

    __slots__ = ("calls", "era", "key", "lock", "stopped", "tally")

    def __init__(self, key: str | None = None) -> None:
        self.key = key
        self.lock = threading.Lock()
        self.calls: dict[str, Repeats] = {}
        self.era = self.tally = 0
        self.stopped: str | None = None


class Turns:
    """Turns by name, for callers that cannot keep hold of theirs. Forgetting one only restarts its count."""

    def __init__(self) -> None:
        self._turns: LRUCache[str, Turn] = LRUCache(_MAX_WEIGHT, lambda turn: 2 + len(turn.calls))
        self._latest: LRUCache[str, str] = LRUCache(_MAX_WEIGHT // 2)
        self._lock = threading.Lock()
        forks.watch(self)

    def after_fork(self) -> None:
        self._lock = threading.Lock()
        self._turns.clear()

    def get(self, key: str) -> Turn | None:
        with self._lock:
            return self._turns.get(key)

    def start(self, key: str) -> Turn:
        with self._lock:
            turn = self._turns[key] = Turn(key)
            return turn

    def of_run(self, key: str, conversation: str, resumed: bool) -> Turn:
        """The turn of a framework's run. A run that resumes another takes over its count."""
        with self._lock:
            turn = self._turns.get(key)
            if turn is None:
                earlier = self._turns.pop(self._latest.get(conversation, ""), None) if resumed else None
                turn = earlier if earlier and not earlier.stopped else Turn()
                turn.key = self._latest[conversation] = key
                self._turns[key] = turn
            return turn

    def reweigh(self, turn: Turn) -> None:
        with self._lock:
            if turn.key is not None and self._turns.get(turn.key) is turn:
                self._turns[turn.key] = turn
