"""Chooses tools by their relevance to a request and, among those of similar relevance, by their health."""

import functools
import itertools
from collections.abc import Collection, Container

from governor_core._util.runtime import Runtime, ThreadJob, value_of
from governor_core.quality.ranking import Ranking
from governor_core.selection.catalogue import Catalogue
from governor_core.selection.exchanges import Exchange

# The largest fraction of its relevance that a tool can lose through poor health.
MAX_HEALTH_PENALTY = 0.15
# Higher than any health factor, so that a tool which is already offered keeps its rank.
_OFFERED_FACTOR = 1.2
# So many of a message's words may be values, such as a name or a date, which no description would hold.
_MAX_UNMATCHED = 3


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


async def choose_for_exchange(
    runtime: Runtime,
    ranking: Ranking,
    catalogue: Catalogue,
    exchange: Exchange,
    count: int,
    among: set[str],
    offered: Collection[str],
) -> list[str]:
    """Returns up to `count` tools to add. The user's message and the words that it answers take turns."""

    async def best(text: str) -> list[tuple[str, float]]:
        return await choose(runtime, ranking, catalogue, text, count, among=among, offered=offered)

    def has_match(text: str) -> bool:  # by words, since an embedder finds some tool for any text
        return catalogue._unmatched(terms := catalogue._terms(text), among) != terms

    own = await best(exchange.question)
    ranked = [own]
    if exchange.lead and has_match(exchange.lead):
        ranked.insert(1 if has_match(exchange.question) else 0, await best(exchange.lead))
    new = [[name for name, score in each if score > 0 and name not in offered] for each in ranked]
    chosen = list(dict.fromkeys(filter(None, itertools.chain(*itertools.zip_longest(*new)))))[:count]
    # "Thanks" matches nothing and adds nothing, unless the model would be left with no tool.
    return [name for name, _ in own] if not chosen and among.isdisjoint(offered) else chosen


def may_need_others(catalogue: Catalogue, question: str, offered: Collection[str]) -> bool:
    """Whether the offered tools leave so much of a message unmatched that it may be about another tool."""
    terms = catalogue._terms(question, fragments=False) or catalogue._terms(question)
    unmatched = catalogue._unmatched(terms, offered)
    return bool(unmatched) and (unmatched == terms or len(unmatched) > _MAX_UNMATCHED)


def request_in(catalogue: Catalogue, exchange: Exchange) -> str:
    """Returns the text that a tool may learn. A bare "yes" would lead to that tool in every conversation."""
    terms = catalogue._terms(exchange.question, fragments=False)
    is_bare = len(terms) <= 1 and catalogue._unmatched(terms, catalogue.names) == terms
    return exchange.lead if is_bare and exchange.lead else exchange.question
