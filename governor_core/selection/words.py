"""Splits tool descriptions and requests into words, and indexes them with BM25."""

import logging
import re
import threading
import unicodedata
from collections.abc import Sequence

import bm25s
import numpy as np
import Stemmer
from bm25s.stopwords import STOPWORDS_EN

from governor_core.embedding import Vectors

_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# The vowel signs of Indic scripts are not letters to `re`, and would split their words.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0970-\u0dff]){2,}")
# Accents, and the vowel marks of Hebrew and Arabic, which writers often leave out.
_OPTIONAL_MARKS = re.compile(r"[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670]")
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no spaces between words, and Korean none before
# a particle. So each pair of characters counts as a word.
_UNSPACED = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]+")
_SYLLABLE = re.compile(r"[\u3400-\u9fff\uac00-\ud7a3]")  # one of these can be a word
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u1f00-\U0010ffff]")
_FRAGMENT = "#"
_FRAGMENT_LENGTH = 3
# The usual stop words, words that appear in requests of every kind, and those of a bare reply.
_STOP_WORDS = frozenset(STOPWORDS_EN).union(
    "me my we our you your can could would please help need want like do does what how some any".split(),
    "yes yeah yep ok okay sure thanks thank hi hello".split(),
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
    """Returns the search terms of a text: its stemmed, lower-case words, without stop words.

    The stemmer knows only English. In scripts other than Latin, fragments of a word match its other forms.
    """
    if not hasattr(_thread_local, "stemmer"):
        _thread_local.stemmer = Stemmer.Stemmer("english")
    text, others = _CAMEL_CASE_BOUNDARY.sub(" ", text), []
    if not text.isascii():
        text = unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text)))
        others = [term for run in _UNSPACED.findall(text) for term in _pairs_and_syllables(run)]
        text = _UNSPACED.sub(" ", text)
    words = [word for word in _WORD.findall(text.casefold()) if word not in _STOP_WORDS]
    others += [term for word in words if _OTHER_SCRIPT.search(word) for term in _fragments(word)]
    return [*_thread_local.stemmer.stemWords(words), *others]


def is_fragment(term: str) -> bool:
    """Whether a term is only part of a word, so that a match of it may be chance."""
    return term.startswith(_FRAGMENT)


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


def _pairs_and_syllables(run: str) -> list[str]:
    pairs = [run[start : start + 2] for start in range(len(run) - 1)]
    return [*pairs, *(_FRAGMENT + each for each in _SYLLABLE.findall(run))]


def _fragments(word: str) -> list[str]:
    """Returns the overlapping runs of letters in a word. Its start is marked, since endings vary more."""
    word = f" {word}"
    starts = range(len(word) - _FRAGMENT_LENGTH + 1)
    return [_FRAGMENT + word[start : start + _FRAGMENT_LENGTH] for start in starts]
