"""An in-memory vector index of the questions that were asked in one context."""

import numpy as np

from governor_core.embedding import Vectors
from governor_core.replay.differences import find_difference, signature_of

MAX_QUESTIONS = 20_000
_CANDIDATES = 16
_OVERHEAD = 1000
_TEXT_BYTES = 500


class VectorIndex:
    """Questions with their embeddings and expiry times. It is not thread-safe: its owner holds a lock.

    Attributes:
        log: The id of the log in the shared store that this index follows.
        read_to: How many of that log's items it has read.
    """

    def __init__(self) -> None:
        self.log = ""
        self.read_to = 0
        self._rows: dict[str, int] = {}
        self._questions: list[str] = []
        self._vectors: Vectors = np.empty((0, 0), np.float32)
        self._expires = np.empty(0)
        self._signatures = np.empty(0, np.int64)

    @property
    def size_in_bytes(self) -> int:
        """An estimate of the memory that the index uses."""
        return _OVERHEAD + self._vectors.nbytes + _TEXT_BYTES * len(self._vectors)

    def add(self, question: str, vector: Vectors, expires: float, now: float) -> None:
        """Adds or updates a question. A vector whose length differs from the others is ignored."""
        if self._questions and len(vector) != self._vectors.shape[1]:
            return
        if question not in self._rows:
            if len(self._questions) == len(self._vectors):
                self._make_room(len(vector), now)
            self._rows[question] = len(self._questions)
            self._signatures[len(self._questions)] = signature_of(question)
            self._questions.append(question)
        row = self._rows[question]
        self._vectors[row], self._expires[row] = vector, max(expires, self._expires[row])

    def search(self, question: str, vector: Vectors, threshold: float, now: float) -> list[tuple[str, float]]:
        """Returns the other questions that match this one, with their similarities, best first."""
        size = len(self._questions)
        if not size or len(vector) != self._vectors.shape[1]:
            return []
        # `einsum` is used because `@` would wake a thread pool for a millisecond's work.
        similarities = np.einsum("ij,j->i", self._vectors[:size], vector)
        is_possible = (self._expires[:size] > now) & (self._signatures[:size] == signature_of(question))
        rows = np.flatnonzero((similarities >= threshold) & is_possible)
        best = rows[np.argsort(-similarities[rows])[:_CANDIDATES]]
        found = [(self._questions[row], float(similarities[row])) for row in best]
        return [
            (other, similarity)
            for other, similarity in found
            if other != question and not find_difference(question, other)
        ]

    def _make_room(self, width: int, now: float) -> None:
        """Drops expired questions, and the quarter that expire soonest if full, and resizes the arrays."""
        live = np.flatnonzero(self._expires > now)
        if len(live) >= MAX_QUESTIONS:
            live = live[np.argsort(self._expires[live], kind="stable")][MAX_QUESTIONS // 4 :]
        capacity = min(MAX_QUESTIONS, 2 * len(live) + 1)
        vectors = np.zeros((capacity, width), np.float32)
        if len(live):
            vectors[: len(live)] = self._vectors[live]
        self._vectors = vectors
        self._expires = np.pad(self._expires[live], (0, capacity - len(live)))
        self._signatures = np.pad(self._signatures[live], (0, capacity - len(live)))
        self._questions = [self._questions[row] for row in live]
        self._rows = {question: row for row, question in enumerate(self._questions)}
