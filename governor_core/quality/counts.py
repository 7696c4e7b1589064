"""What is counted of one tool. Tallies add up, so that a process can hand the store only what is new."""

import math
from dataclasses import dataclass, field
from typing import Any, Self

from governor_core._util import forks
from governor_core.policy.blame import Fault
from governor_core.quality.score import HealthScore

RECENT_CALLS = 100
MAX_ERROR_LENGTH = 500

_RECENT_ERRORS = 10
_BUCKET_RATIO = 1.02
_BUCKETS_A_DOUBLING = 1 / math.log2(_BUCKET_RATIO)
_SHORTEST = 1e-6


@dataclass(slots=True)
class HealthCounts:
    """Mistakes are the model's, and count only in `mistakes`, `errors` and when the tool was seen.

    Attributes:
        recent: The latest calls, oldest first: "1" for a success and "0" for a failure.
        latencies: How many calls took about each time, by the number of its bucket.
        errors: When, whose fault and what, for the latest few.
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
    standing: HealthScore = field(default_factory=HealthScore)

    def count(self, at: float, fault: Fault | None, seconds: float | None, error: str | None) -> None:
        if at > self.last_seen:
            self.last_seen = at
        if at < self.first_seen:
            self.first_seen = at
        if fault is not None and error is not None:
            self._keep_errors([(at, fault.value, error)])
        if fault is None:
            self.successes += 1
        elif fault is Fault.MODEL:
            self.mistakes += 1
            return
        else:
            self.failures += 1
        self.recent = self.recent[1 - RECENT_CALLS :] + ("1" if fault is None else "0")
        self.standing = self.standing.then((1.0, 0.0, at, 0) if fault is None else (0.0, 1.0, at, 1))
        if seconds is not None:
            bucket = (
                int(math.log2(seconds / _SHORTEST) * _BUCKETS_A_DOUBLING + 0.5) if seconds > _SHORTEST else 0
            )
            self.latencies[bucket] = self.latencies.get(bucket, 0) + 1
            self.seconds += seconds

    def add(self, later: "HealthCounts") -> Self:
        self.successes += later.successes
        self.failures += later.failures
        self.mistakes += later.mistakes
        self.recent = (self.recent + later.recent)[-RECENT_CALLS:]
        self.seconds += later.seconds
        for bucket, count in later.latencies.items():
            self.latencies[bucket] = self.latencies.get(bucket, 0) + count
        self._keep_errors(later.errors)
        self.first_seen = min(self.first_seen, later.first_seen)
        self.last_seen = max(self.last_seen, later.last_seen)
        self.standing = self.standing.then(later.standing)
        return self

    def mean_latency(self) -> float | None:
        return self.seconds / sum(self.latencies.values()) if self.latencies else None

    def latency(self, share: float) -> float | None:
        """The time within which that share of the calls ended, to 1%."""
        left = share * sum(self.latencies.values())
        for bucket in sorted(self.latencies):
            if (left := left - self.latencies[bucket]) <= 1e-9:
                return _SHORTEST * _BUCKET_RATIO**bucket if bucket else 0.0
        return None

    def as_json(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__slots__}
        return {**fields, "latencies": list(self.latencies.items()), "standing": list(self.standing)}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        """Raises `TypeError`, `ValueError` or `LookupError`."""
        errors, standing = [tuple(each) for each in fields["errors"]], HealthScore(*fields["standing"])
        return cls(
            **{**fields, "latencies": dict(fields["latencies"]), "errors": errors, "standing": standing}
        )

    def _keep_errors(self, later: list[tuple[float, str, str]]) -> None:
        """The model's mistakes must not crowd out the tool's own failures."""
        errors = [*self.errors, *later]
        while len(errors) > _RECENT_ERRORS:
            mistakes = [each for each in errors if each[1] == Fault.MODEL]
            failures = [each for each in errors if each[1] != Fault.MODEL]
            errors.remove(max(mistakes, failures, key=len)[0])
        self.errors = errors


def as_kept(error: str) -> str:
    """Masked before it is cut, or half a secret could slip by."""
    with forks.importing:
        from governor_core._util import redact  # whose patterns are slow to compile

    printable = "".join(each if each.isprintable() else " " for each in redact.masked_aggressively(error))
    return printable[:MAX_ERROR_LENGTH]
