"""One tool's health counts. Counts can be added together, so a process sends the store only new ones."""

import math
from dataclasses import dataclass, field
from typing import Any, Self

from governor_core._util import imports
from governor_core.policy.blame import Fault
from governor_core.quality.score import HealthScore

RECENT_CALLS = 100
MAX_ERROR_LENGTH = 500

_RECENT_ERRORS = 10
_BUCKET_RATIO = 1.02
_BUCKETS_PER_DOUBLING = 1 / math.log2(_BUCKET_RATIO)
_MIN_SECONDS = 1e-6


@dataclass(slots=True)
class HealthCounts:
    """The successes, failures, latencies and recent errors of one tool.

    A mistake is an error that the model caused. It changes only `mistakes`, `errors`, `first_seen` and
    `last_seen`.

    Attributes:
        recent: The latest calls, oldest first: "1" for a success and "0" for a failure.
        latencies: A histogram of durations, which maps a logarithmic bucket's number to a count of calls.
        errors: The time, fault and message of each of the latest errors.
    """

    successes: int = 0
    failures: int = 0
    mistakes: int = 0
    recent: str = ""
    seconds: float = 0.0
    latencies: dict[int, int] = field(default_factory=dict)
    errors: list[tuple[float, str, str]] = field(default_factory=list)
    first_seen: float = math.inf
    last_seen: float = -math.inf
    score: HealthScore = field(default_factory=HealthScore)

    def count(self, at: float, fault: Fault | None, seconds: float | None, error: str | None) -> None:
        """Records one call. `fault` is None for a success."""
        if at > self.last_seen:
            self.last_seen = at
        if at < self.first_seen:
            self.first_seen = at
        if fault is not None and error is not None:
            self._add_errors([(at, fault.value, error)])
        if fault is None:
            self.successes += 1
        elif fault is Fault.MODEL:
            self.mistakes += 1
            return
        else:
            self.failures += 1
        self.recent = self.recent[1 - RECENT_CALLS :] + ("1" if fault is None else "0")
        self.score = self.score.followed_by((1.0, 0.0, at, 0) if fault is None else (0.0, 1.0, at, 1))
        if seconds is not None:
            bucket = (
                int(math.log2(seconds / _MIN_SECONDS) * _BUCKETS_PER_DOUBLING + 0.5)
                if seconds > _MIN_SECONDS
                else 0
            )
            self.latencies[bucket] = self.latencies.get(bucket, 0) + 1
            self.seconds += seconds

    def add(self, later: "HealthCounts") -> Self:
        """Adds the counts of later calls to these, in place."""
        self.successes += later.successes
        self.failures += later.failures
        self.mistakes += later.mistakes
        self.recent = (self.recent + later.recent)[-RECENT_CALLS:]
        self.seconds += later.seconds
        for bucket, count in later.latencies.items():
            self.latencies[bucket] = self.latencies.get(bucket, 0) + count
        self._add_errors(later.errors)
        self.first_seen = min(self.first_seen, later.first_seen)
        self.last_seen = max(self.last_seen, later.last_seen)
        self.score = self.score.followed_by(later.score)
        return self

    def mean_latency(self) -> float | None:
        return self.seconds / sum(self.latencies.values()) if self.latencies else None

    def latency(self, share: float) -> float | None:
        """Returns the time within which the fraction `share` of calls finished, accurate to 1%."""
        remaining = share * sum(self.latencies.values())
        for bucket in sorted(self.latencies):
            if (remaining := remaining - self.latencies[bucket]) <= 1e-9:
                return _MIN_SECONDS * _BUCKET_RATIO**bucket if bucket else 0.0
        return None

    def as_json(self) -> dict[str, Any]:
        """Returns the counts in their stored form, in which `score` has the name "standing"."""
        fields = {name: getattr(self, name) for name in self.__slots__ if name != "score"}
        return {**fields, "latencies": list(self.latencies.items()), "standing": list(self.score)}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        """Reads the stored form. Raises `TypeError`, `ValueError` or `LookupError` if it is malformed."""
        errors = [tuple(each) for each in fields["errors"]]
        values = {**fields, "latencies": dict(fields["latencies"]), "errors": errors}
        score = HealthScore(*values.pop("standing"))
        return cls(**values, score=score)

    def _add_errors(self, later: list[tuple[float, str, str]]) -> None:
        """Appends errors and drops the oldest of the commoner kind, so mistakes cannot crowd out failures."""
        errors = [*self.errors, *later]
        while len(errors) > _RECENT_ERRORS:
            mistakes = [each for each in errors if each[1] == Fault.MODEL]
            failures = [each for each in errors if each[1] != Fault.MODEL]
            errors.remove(max(mistakes, failures, key=len)[0])
        self.errors = errors


def sanitise_error(error: str) -> str:
    """Returns an error message that is safe to store: secrets masked, on one line, and truncated.

    It is masked before it is truncated, because half a secret might not be recognised.
    """
    redact = imports.load("governor_core._util.redact")  # its patterns are slow to compile
    printable = "".join(each if each.isprintable() else " " for each in redact.masked_widely(error))
    return printable[:MAX_ERROR_LENGTH]
