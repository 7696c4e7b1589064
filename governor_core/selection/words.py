"""The words of tools and requests, and a BM25 index of them."""

import logging
import re
import threading
from collections.abc import Sequence

import bm25s
import numpy as np
import Stemmer
from bm25s.stopwords import STOPWORDS_EN

from governor_core.embedding import Vectors

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]{2,}")
# Chinese, Japanese and Thai put no spaces between words, so each pair of characters stands for one.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{2,}")
# Beside the usual stop words, those with which people ask for anything at all.
_STOP_WORDS = frozenset(STOPWORDS_EN).union(
    "me my we our you your can could would please help need want like do does what how some any".split()
)
_threads = threading.local()

if logging.getLogger("bm25s").level == logging.DEBUG:  # it sets that itself, and would log each indexing
    logging.getLogger("bm25s").setLevel(logging.NOTSET)

# A first indexing imports more, with a lock of tqdm's held. A fork waits for this import, but not for that.
bm25s.BM25().index([["first"]], show_progress=False)


def spaced(name: str) -> str:
    """`getOrder_status` as `get Order status`."""
    return re.sub(r"[_.-]+", " ", _HUMP.sub(" ", name))


def words_of(text: str) -> list[str]:
    if not hasattr(_threads, "stemmer"):
        _threads.stemmer = Stemmer.Stemmer("english")
    text = _UNSPACED.sub(_as_pairs, _HUMP.sub(" ", text)).lower()
    stems: list[str] = _threads.stemmer.stemWords([w for w in _WORD.findall(text) if w not in _STOP_WORDS])
    return stems


class WordIndex:
    def __init__(self, documents: Sequence[Sequence[str]]) -> None:
        self._size = len(documents)
        self._bm25 = bm25s.BM25() if any(documents) else None
        if self._bm25 is not None:
            self._bm25.index([list(each) for each in documents], show_progress=False)

    def scores(self, words: list[str]) -> Vectors:
        """For each document, with the best at 1."""
        if self._bm25 is None or not words:
            return np.zeros(self._size, np.float32)
        scores: Vectors = self._bm25.get_scores(words)
        return scores / max(float(scores.max()), 1e-9)


def _as_pairs(run: re.Match[str]) -> str:
    return "".join(f" {run[0][start : start + 2]} " for start in range(len(run[0]) - 1))
