"""Scores the relevance of tools to a request, from their descriptions and the requests they have served."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from governor_core.embedding import Embedder, Vectors, unit
from governor_core.selection.words import WordIndex, words_of

_EMBEDDING_WEIGHT = 0.8
# In a tool's vector, its description counts as this many requests.
_DESCRIPTION_WEIGHT = 2
_MIN_RESULTS = 50


class Text(NamedTuple):
    """A tool's description or a request in searchable form: its stemmed words, and its embedding if any."""

    words: list[str]
    vector: Vectors | None


def analyse(texts: Sequence[str], embedder: Embedder | None) -> list[Text]:
    """Splits texts into stemmed words, and embeds them if there is an embedder."""
    vectors = embedder(texts) if embedder is not None and texts else [None] * len(texts)
    return [Text(words_of(text), vector) for text, vector in zip(texts, vectors, strict=True)]


class _Scorer:
    """Scores tools by BM25, blended with cosine similarity when there are embeddings."""

    def __init__(self, tools: Sequence[Text]) -> None:
        self._words = WordIndex([tool.words for tool in tools])
        vectors = [tool.vector for tool in tools if tool.vector is not None]
        self._vectors = np.array(vectors) if vectors else None

    def scores(self, request: Text) -> Vectors:
        by_words = self._words.scores(request.words)
        if self._vectors is None or request.vector is None:
            return by_words
        by_embedding = np.maximum(np.einsum("ij,j->i", self._vectors, request.vector), 0)
        scores: Vectors = _EMBEDDING_WEIGHT * by_embedding + (1 - _EMBEDDING_WEIGHT) * by_words
        return scores


class Index:
    """A search index of tools. It is immutable, so any thread may search it."""

    def __init__(
        self, tools: Sequence[Text], history: Mapping[int, Sequence[Text]], plain: _Scorer | None = None
    ) -> None:
        self._tools = tools
        self._description_scorer = plain or _Scorer(tools)
        self._is_new = np.array([row not in history for row in range(len(tools))])
        self._history_scorer = None
        if history:
            self._history_scorer = _Scorer(
                [_with_requests(tool, history.get(row, ())) for row, tool in enumerate(tools)]
            )

    def with_history(self, history: Mapping[int, Sequence[Text]]) -> "Index":
        """Returns a new index of the same tools with this history, which maps rows to requests."""
        return Index(self._tools, history, self._description_scorer)

    def words(self, row: int) -> list[str]:
        """Returns the words of a tool's description."""
        return self._tools[row].words

    def best(self, request: Text, count: int) -> list[tuple[int, float]]:
        """Returns the rows and scores of at least `count` tools (or all, if there are fewer), best first."""
        count = max(count, _MIN_RESULTS)
        plain = self._description_scorer.scores(request)
        by_description = _highest(plain, count)
        if self._history_scorer is None:
            return list(zip(by_description.tolist(), plain[by_description].tolist(), strict=True))
        learned = self._history_scorer.scores(request)
        by_history = _highest(learned, count)
        # History raises the score of every tool that has one, which would bury new tools. So a new tool
        # is ranked one below its rank by description, which leaves first place to the ranking by history.
        reserved = {
            rank + 1: row
            for rank, row in enumerate(by_description.tolist())
            if self._is_new[row] and plain[row] > 0
        }
        order: dict[int, None] = {}
        rest = iter(by_history.tolist())
        for rank in range(len(by_history)):
            row = reserved.get(rank)
            order[
                next(each for each in rest if each not in order) if row is None or row in order else row
            ] = None
        return list(zip(order, learned[by_history].tolist(), strict=True))


def _highest(scores: Vectors, count: int) -> NDArray[np.intp]:
    """Returns the rows with the highest scores, best first. Ties go to the earlier row."""
    cutoff = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    rows = np.flatnonzero(scores >= cutoff)
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]


def _with_requests(tool: Text, requests: Sequence[Text]) -> Text:
    """Returns a tool's text combined with the requests that it has served."""
    if not requests:
        return tool
    words = [*tool.words, *(word for request in requests for word in request.words)]
    if tool.vector is None:
        return Text(words, None)
    vectors = [request.vector for request in requests if request.vector is not None]
    return Text(words, unit(_DESCRIPTION_WEIGHT * tool.vector + np.sum(vectors, axis=0, dtype=np.float32)))
