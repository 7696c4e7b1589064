"""Re-scores tools by their health."""

import contextlib
import math
import numbers
from collections.abc import Iterable, Mapping

from governor_core._util.runtime import Runtime
from governor_core.errors import StoreError
from governor_core.quality.tracker import HealthTracker
from governor_core.stores.client.client import StoreClient
from governor_core.stores.protocol import Clock

Scores = Iterable[tuple[str, float]] | Mapping[str, float]


class Ranking:
    """Multiplies each tool's relevance by a factor that reflects its health."""

    def __init__(self, tracker: HealthTracker, client: StoreClient, clock: Clock) -> None:
        self._tracker = tracker
        self._client = client
        self._clock = clock

    async def prepare(self, runtime: Runtime) -> None:
        """Refreshes the health scores. Only a process's first ranking waits for the store.

        If the store fails, ranking uses what this process has already seen.
        """
        if self._tracker.is_cold:
            self._tracker.is_cold = False
            with contextlib.suppress(StoreError):
                await self._client.in_thread(runtime, self._tracker.sync)
        self._tracker.refresh()

    def factor(self, tool: str) -> float:
        """Returns a tool's health factor. Raises `LookupError` if the name matches several tools."""
        return self._tracker.score(self._tracker.resolve(tool)).factor(self._clock())

    async def rank(self, runtime: Runtime, scores: Scores) -> list[tuple[str, float]]:
        """Returns the tools with their relevance adjusted for health, best first."""
        if isinstance(scores, str) or not isinstance(scores, Iterable):
            raise TypeError(f"rank takes a list of (tool, relevance) pairs; got a {type(scores).__name__}")
        pairs = list(map(_validate_pair, scores.items() if isinstance(scores, Mapping) else scores))
        await self.prepare(runtime)
        ranked = [(tool, scaled(relevance, self.factor(tool))) for tool, relevance in pairs]
        return sorted(ranked, key=lambda pair: -pair[1])


def scaled(relevance: float, factor: float) -> float:
    """Applies a health factor to a relevance, so that a low factor lowers a negative relevance too."""
    return relevance * (factor if relevance >= 0 else 2 - factor)


def _validate_pair(pair: object) -> tuple[str, float]:
    tool, relevance = pair if isinstance(pair, tuple | list) and len(pair) == 2 else (None, None)
    if not isinstance(tool, str) or isinstance(relevance, bool) or not isinstance(relevance, numbers.Real):
        raise TypeError(
            f"each pair must be a tool's name and its relevance, as ('search', 0.9); got {pair!r}"
        )
    if not math.isfinite(relevance):
        raise ValueError(f"the relevance of {tool!r} must be a finite number; got {relevance!r}")
    return tool, float(relevance)
