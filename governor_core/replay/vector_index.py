"""The questions that were asked in one context, with their vectors, in memory."""

import numpy as np

from governor_core.embedding import Vectors
from governor_core.replay.vetoes import kind_of, veto

MAX_QUESTIONS = 20_000
_CANDIDATES = 16
_OVERHEAD = 1000
_TEXT_BYTES = 500


class VectorIndex:
    """Its owner's lock guards it.

    Attributes:
        log: Names the store's log of these questions that it follows.
        read_to: How many of that log's items it has read.
    """

    def __init__(self) -> None:
        self.log = ""
        self.read_to = 0
        self._rows: dict[str, int] = {}
        self._questions: list[str] = []
        self._vectors: Vectors = np.empty((0, 0), np.float32)
        self._expires = np.empty(0)
        self._kinds = np.empty(0, np.int64)

    @property
    def weight(self) -> int:
        return _OVERHEAD + self._vectors.nbytes + _TEXT_BYTES * len(self._vectors)

    def add(self, question: str, vector: Vectors, expires: float, now: float) -> None:
        if self._questions and len(vector) != self._vectors.shape[1]:
            return
        if question not in self._rows:
            if len(self._questions) == len(self._vectors):
                self._make_room(len(vector), now)
            self._rows[question] = len(self._questions)
            self._kinds[len(self._questions)] = kind_of(question)
            self._questions.append(question)
        row = self._rows[question]
        self._vectors[row], self._expires[row] = vector, max(expires, self._expires[row])

    def like(self, question: str, vector: Vectors, threshold: float, now: float) -> list[tuple[str, float]]:
        """The other questions that could stand for this one, with their similarities, best first."""
        size = len(self._questions)
        if not size or len(vector) != self._vectors.shape[1]:
            return []
        # Not `@`, which would wake a pool of threads for a millisecond's work.
        similarities = np.einsum("ij,j->i", self._vectors[:size], vector)
        is_possible = (self._expires[:size] > now) & (self._kinds[:size] == kind_of(question))
        rows = np.flatnonzero((similarities >= threshold) & is_possible)
        best = rows[np.argsort(-similarities[rows])[:_CANDIDATES]]
        found = [(self._questions[row], float(similarities[row])) for row in best]
        return [(other, near) for other, near in found if other != question and not veto(question, other)]

    def _make_room(self, width: int, now: float) -> None:
        live = np.flatnonzero(self._expires > now)
        if len(live) >= MAX_QUESTIONS:
            live = live[np.argsort(self._expires[live], kind="stable")][MAX_QUESTIONS // 4 :]
        room = min(MAX_QUESTIONS, 2 * len(live) + 1)
        vectors = np.zeros((room, width), np.float32)
        if len(live):
            vectors[: len(live)] = self._vectors[live]
        self._vectors = vectors
        self._expires = np.pad(self._expires[live], (0, room - len(live)))
        self._kinds = np.pad(self._kinds[live], (0, room - len(live)))
        self._questions = [self._questions[row] for row in live]
        self._rows = {question: row for row, question in enumerate(self._questions)}
