"""A tool's time-decayed record of successes and failures, and the ranking factor computed from it."""

from typing import NamedTuple

# The success rate assumed for an unknown tool, and how many calls that assumption is worth.
PRIOR = 0.9
PRIOR_CALLS = 10
HALF_LIFE = 150.0

_MAX_EVIDENCE = 200  # without a cap, a busy tool's old calls would outweigh its recent ones
_OUTAGE_AFTER = 3
_OUTAGE_PENALTY = 0.8
_MAX_PENALTY_HALF_LIFE = 16.0


class HealthScore(NamedTuple):
    """Counts of successes and failures, decayed by age as of the time `at`, and the failure streak."""

    successes: float = 0.0
    failures: float = 0.0
    at: float = 0.0
    streak: int = 0

    def followed_by(self, later: tuple[float, float, float, int]) -> "HealthScore":
        """Returns this score combined with the score of later calls."""
        successes, failures, at, streak = self
        more_successes, more_failures, later_at, later_streak = later
        if later_at >= at:
            decay, later_decay, at = 0.5 ** ((later_at - at) / HALF_LIFE), 1.0, later_at
        else:
            decay, later_decay = 1.0, 0.5 ** ((at - later_at) / HALF_LIFE)
        successes, failures = (
            successes * decay + more_successes * later_decay,
            failures * decay + more_failures * later_decay,
        )
        scale = _MAX_EVIDENCE / (successes + failures) if successes + failures > _MAX_EVIDENCE else 1.0
        streak = later_streak if more_successes else later_streak + streak
        return tuple.__new__(HealthScore, (successes * scale, failures * scale, at, streak))

    def weight(self, now: float) -> float:
        """Returns how much the recorded calls, rather than the prior, decide the factor, from 0 to 1."""
        evidence = (self.successes + self.failures) * self._decay_at(now)
        return evidence / (evidence + PRIOR_CALLS)

    def factor(self, now: float) -> float:
        """Returns the multiplier for relevance: 1 for an unknown tool, and slightly more for a good one."""
        weight = self.weight(now)
        if not weight:
            return 1.0
        factor = 1 + weight * (self.successes / (self.successes + self.failures) / PRIOR - 1)
        if self.streak < _OUTAGE_AFTER:
            return factor
        # Consecutive failures suggest an outage. The penalty is large but fades fast, so the tool is retried.
        half_life = min(2.0 * 2 ** min(self.streak - _OUTAGE_AFTER, 10), _MAX_PENALTY_HALF_LIFE)
        return factor * (1 - _OUTAGE_PENALTY * float(0.5 ** (max(0.0, now - self.at) / half_life)))

    def _decay_at(self, now: float) -> float:
        """Returns the fraction of the counts that is left at `now`, after decay."""
        return float(0.5 ** ((now - self.at) / HALF_LIFE)) if now > self.at else 1.0
