"""How relevant each of some tools is to a request, by their descriptions and by what they have served."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from governor_core.embedding import Embedder, Vectors, unit
from governor_core.selection.words import WordIndex, words_of

_SHARE_OF_MEANING = 0.8
# In a tool's vector, its description counts as this many requests.
_WEIGHT_OF_DESCRIPTION = 2
_SHORTLIST = 50


class Text(NamedTuple):
    """A tool's description or a request, as it is searched."""

    words: list[str]
    vector: Vectors | None


def read(texts: Sequence[str], embedder: Embedder | None) -> list[Text]:
    vectors = embedder(texts) if embedder is not None and texts else [None] * len(texts)
    return [Text(words_of(text), vector) for text, vector in zip(texts, vectors, strict=True)]


class _Scorer:
    def __init__(self, tools: Sequence[Text]) -> None:
        self._words = WordIndex([tool.words for tool in tools])
        vectors = [tool.vector for tool in tools if tool.vector is not None]
        self._vectors = np.array(vectors) if vectors else None

    def scores(self, request: Text) -> Vectors:
        by_words = self._words.scores(request.words)
        if self._vectors is None or request.vector is None:
            return by_words
        by_meaning = np.maximum(np.einsum("ij,j->i", self._vectors, request.vector), 0)
        scores: Vectors = _SHARE_OF_MEANING * by_meaning + (1 - _SHARE_OF_MEANING) * by_words
        return scores


class Index:
    """It never changes, so any thread may search it."""

    def __init__(
        self, tools: Sequence[Text], history: Mapping[int, Sequence[Text]], plain: _Scorer | None = None
    ) -> None:
        self._tools = tools
        self._plain = plain or _Scorer(tools)
        self._is_new = np.array([row not in history for row in range(len(tools))])
        self._learned = None
        if history:
            self._learned = _Scorer([_with(tool, history.get(row, ())) for row, tool in enumerate(tools)])

    def knowing(self, history: Mapping[int, Sequence[Text]]) -> "Index":
        return Index(self._tools, history, self._plain)

    def best(self, request: Text, count: int) -> list[tuple[int, float]]:
        """The rows and scores of at least `count` tools, if there are so many, best first."""
        count = max(count, _SHORTLIST)
        plain = self._plain.scores(request)
        by_description = _highest(plain, count)
        if self._learned is None:
            return list(zip(by_description.tolist(), plain[by_description].tolist(), strict=True))
        learned = self._learned.scores(request)
        by_history = _highest(learned, count)
        # History lifts every tool that has any. So one with none keeps the place that its description
        # earns, less one, which leaves the first to whatever history says.
        kept = {
            place + 1: row
            for place, row in enumerate(by_description.tolist())
            if self._is_new[row] and plain[row] > 0
        }
        order: dict[int, None] = {}
        rest = iter(by_history.tolist())
        for place in range(len(by_history)):
            row = kept.get(place)
            order[
                next(each for each in rest if each not in order) if row is None or row in order else row
            ] = None
        return list(zip(order, learned[by_history].tolist(), strict=True))


def _highest(scores: Vectors, count: int) -> NDArray[np.intp]:
    """The rows of the highest scores, in order. Of equal ones, the earlier comes first."""
    least = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    rows = np.flatnonzero(scores >= least)
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]


def _with(tool: Text, requests: Sequence[Text]) -> Text:
    if not requests:
        return tool
    words = [*tool.words, *(word for request in requests for word in request.words)]
    if tool.vector is None:
        return Text(words, None)
    vectors = [request.vector for request in requests if request.vector is not None]
    return Text(words, unit(_WEIGHT_OF_DESCRIPTION * tool.vector + np.sum(vectors, axis=0, dtype=np.float32)))
