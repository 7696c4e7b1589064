"""Chooses tools by their relevance to a request and, among those of similar relevance, by their health."""

import functools
from collections.abc import Container

from governor_core._util.runtime import Runtime, ThreadJob, value_of
from governor_core.quality.ranking import Ranking
from governor_core.selection.catalogue import Catalogue

# The most of its relevance that a tool can lose by ill health.
SPAN = 0.15
_ABOVE_ANY_HEALTH = 1.2


async def choose(
    runtime: Runtime,
    ranking: Ranking,
    catalogue: Catalogue,
    request: str,
    count: int,
    *,
    among: Container[str] | None = None,
    offered: Container[str] = (),
) -> list[tuple[str, float]]:
    """Names and scores, best first. Health alone puts no tool before one that is `offered` already."""
    await ranking.prepare(runtime)
    search = functools.partial(catalogue._search, request, count if among is None else len(catalogue))
    found: list[tuple[str, float]] = value_of(await runtime.run(search, ThreadJob()))
    found = found if among is None else [pair for pair in found if pair[0] in among]
    if not found:
        return []
    least = found[:count][-1][1] * (1 - 2 * SPAN)
    scored = []
    for place, (name, relevance) in enumerate(found):
        if place >= count and (relevance < least or not relevance):
            break
        factor = _ABOVE_ANY_HEALTH if name in offered else ranking.factor(catalogue._keys[name])
        scored.append((name, relevance * (1 - SPAN * (1 - factor))))
    return sorted(scored, key=lambda pair: -pair[1])[:count]
