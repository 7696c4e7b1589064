"""Splits tool descriptions and requests into words, and indexes them with BM25."""

import logging
import re
import threading
from collections.abc import Sequence

import bm25s
import numpy as np
import Stemmer
from bm25s.stopwords import STOPWORDS_EN

from governor_core.embedding import Vectors

_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]{2,}")
# Chinese, Japanese and Thai put no spaces between words, so each pair of characters counts as a word.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{2,}")
# The usual stop words, and words that appear in requests of every kind.
_STOP_WORDS = frozenset(STOPWORDS_EN).union(
    "me my we our you your can could would please help need want like do does what how some any".split()
)
_thread_local = threading.local()

if logging.getLogger("bm25s").level == logging.DEBUG:  # bm25s sets this, and would log each indexing
    logging.getLogger("bm25s").setLevel(logging.NOTSET)

# The first indexing imports more modules while holding a tqdm lock. It is done here because a fork waits
# for this module's import, but would not wait for a later indexing.
bm25s.BM25().index([["first"]], show_progress=False)


def spaced(name: str) -> str:
    """Splits an identifier into words, so that `getOrder_status` becomes `get Order status`."""
    return re.sub(r"[_.-]+", " ", _CAMEL_CASE_BOUNDARY.sub(" ", name))


def words_of(text: str) -> list[str]:
    """Returns the stemmed, lower-case words of a text, without stop words."""
    if not hasattr(_thread_local, "stemmer"):
        _thread_local.stemmer = Stemmer.Stemmer("english")
    text = _UNSPACED.sub(_as_pairs, _CAMEL_CASE_BOUNDARY.sub(" ", text)).lower()
    stems: list[str] = _thread_local.stemmer.stemWords(
        [w for w in _WORD.findall(text) if w not in _STOP_WORDS]
    )
    return stems


class WordIndex:
    """A BM25 index of documents, each given as a list of words."""

    def __init__(self, documents: Sequence[Sequence[str]]) -> None:
        self._size = len(documents)
        self._bm25 = bm25s.BM25() if any(documents) else None
        if self._bm25 is not None:
            self._bm25.index([list(each) for each in documents], show_progress=False)

    def scores(self, words: list[str]) -> Vectors:
        """Returns each document's score for the words, scaled so that the best is 1."""
        if self._bm25 is None or not words:
            return np.zeros(self._size, np.float32)
        scores: Vectors = self._bm25.get_scores(words)
        return scores / max(float(scores.max()), 1e-9)


def _as_pairs(run: re.Match[str]) -> str:
    """Splits text that has no spaces into overlapping pairs of characters."""
    return "".join(f" {run[0][start : start + 2]} " for start in range(len(run[0]) - 1))
