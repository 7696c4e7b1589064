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


class Standing(NamedTuple):
    """Successes and failures, each discounted by its age at the time `at`, and the failures in a row."""

    successes: float = 0.0
    failures: float = 0.0
    at: float = 0.0
    streak: int = 0

    def then(self, later: "Standing") -> "Standing":
        """With the evidence of calls that came after."""
        at = max(self.at, later.at)
        ours, theirs = self._left_at(at), later._left_at(at)
        successes = self.successes * ours + later.successes * theirs
        failures = self.failures * ours + later.failures * theirs
        scale = _MAX_EVIDENCE / max(successes + failures, _MAX_EVIDENCE)
        streak = later.streak + (0 if later.successes else self.streak)
        return Standing(successes * scale, failures * scale, at, streak)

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
