"""The evidence on which a tool is ranked, and the factor that follows from it."""

from typing import NamedTuple

# A tool of which nothing is known is taken to work this often, with the weight of this many calls.
PRIOR = 0.9
PRIOR_CALLS = 10
HALF_LIFE = 150.0

_MAX_EVIDENCE = 200  # or a busy tool's past would outweigh its present
_OUTAGE_AFTER = 3
_OUTAGE_PENALTY = 0.8
_LONGEST_PENALTY_HALF_LIFE = 16.0


class HealthScore(NamedTuple):
    """Successes and failures, each discounted by its age at the time `at`, and the failures in a row."""

    successes: float = 0.0
    failures: float = 0.0
    at: float = 0.0
    streak: int = 0

    def then(self, later: tuple[float, float, float, int]) -> "HealthScore":
        """With the standing of calls that came after."""
        successes, failures, at, streak = self
        more_successes, more_failures, later_at, later_streak = later
        if later_at >= at:
            ours, theirs, at = 0.5 ** ((later_at - at) / HALF_LIFE), 1.0, later_at
        else:
            ours, theirs = 1.0, 0.5 ** ((at - later_at) / HALF_LIFE)
        successes, failures = (
            successes * ours + more_successes * theirs,
            failures * ours + more_failures * theirs,
        )
        scale = _MAX_EVIDENCE / (successes + failures) if successes + failures > _MAX_EVIDENCE else 1.0
        streak = later_streak if more_successes else later_streak + streak
        return tuple.__new__(HealthScore, (successes * scale, failures * scale, at, streak))

    def weight(self, now: float) -> float:
        """How far the evidence, and not the prior, decides the factor."""
        evidence = (self.successes + self.failures) * self._left_at(now)
        return evidence / (evidence + PRIOR_CALLS)

    def factor(self, now: float) -> float:
        """What relevance is multiplied by: 1 with no evidence, and a little more for a tool that works."""
        weight = self.weight(now)
        if not weight:
            return 1.0
        factor = 1 + weight * (self.successes / (self.successes + self.failures) / PRIOR - 1)
        if self.streak < _OUTAGE_AFTER:
            return factor
        # Failures in a row suggest an outage. That is shunned at once, and tried again soon.
        half_life = min(2.0 * 2 ** min(self.streak - _OUTAGE_AFTER, 10), _LONGEST_PENALTY_HALF_LIFE)
        return factor * (1 - _OUTAGE_PENALTY * float(0.5 ** (max(0.0, now - self.at) / half_life)))

    def _left_at(self, now: float) -> float:
        return float(0.5 ** ((now - self.at) / HALF_LIFE)) if now > self.at else 1.0
