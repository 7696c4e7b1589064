"""Chooses tools by their relevance to a request and, among those of similar relevance, by their health."""

import functools
from collections.abc import Container

from governor_core._util.runtime import Runtime, ThreadJob, value_of
from governor_core.quality.ranking import Ranking
from governor_core.selection.catalogue import Catalogue

# The largest fraction of its relevance that a tool can lose through poor health.
MAX_HEALTH_PENALTY = 0.15
# Higher than any health factor, so that a tool which is already offered keeps its rank.
_OFFERED_FACTOR = 1.2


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
    """Returns the names and scores of the best `count` tools, best first.

    Health alone never ranks a tool above one that is already `offered`.
    """
    await ranking.prepare(runtime)
    search = functools.partial(catalogue._search, request, count if among is None else len(catalogue))
    found: list[tuple[str, float]] = value_of(await runtime.run(search, ThreadJob()))
    found = found if among is None else [pair for pair in found if pair[0] in among]
    if not found:
        return []
    cutoff = found[:count][-1][1] * (1 - 2 * MAX_HEALTH_PENALTY)
    scored = []
    for rank, (name, relevance) in enumerate(found):
        if rank >= count and (relevance < cutoff or not relevance):
            break
        factor = _OFFERED_FACTOR if name in offered else ranking.factor(catalogue._keys[name])
        scored.append((name, relevance * (1 - MAX_HEALTH_PENALTY * (1 - factor))))
    return sorted(scored, key=lambda pair: -pair[1])[:count]
