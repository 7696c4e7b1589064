"""Remembers the latest requests as hashes, to find the one that a new request should have extended."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache
from governor_core.keys.digests import Caller
from governor_core.prompt_cache.planning import opening_length
from governor_core.prompt_cache.prefix import Difference, Prefix, first_difference, prefix_of, template_of
from governor_core.transcript import Answer, Message, ModelRequest

MAX_PARTS = 100_000
_PER_KEY = 8


class Comparison(NamedTuple):
    """How a request relates to the earlier ones.

    Attributes:
        sent: How many of its messages were in the request that it extends, if it extends one.
        is_opening: Whether the difference is from another conversation's opening.
    """

    prefix: Prefix
    sent: int | None = None
    difference: Difference | None = None
    is_opening: bool = False


class History:
    """Holds at most `MAX_PARTS` parts in all, and forgets the conversations that were idle longest."""

    def __init__(self) -> None:
        self._recent: LRUCache[Hashable, tuple[Prefix, ...]] = LRUCache(MAX_PARTS, _part_count)
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()

    def add(self, caller: Caller, request: ModelRequest) -> Comparison:
        """Compares a request with the one before it in its conversation, and remembers it."""
        prefix, session = prefix_of(request), caller.audiences["session"]
        start = opening_length(request.messages)
        has_replies = any(each.role == "assistant" for each in request.messages)
        candidates = self._get(session) or self._get(_key_of_last_turn(caller, request.messages))
        earlier = _predecessor(candidates, prefix) if has_replies else None
        self._put(session, prefix, replacing=earlier)
        if earlier is None:
            return Comparison(prefix, None, self._compare_opening(request, prefix.opening), is_opening=True)
        if difference := first_difference(earlier, prefix):
            return Comparison(prefix, None, difference)
        is_longer = len(prefix.messages) > len(earlier.messages)
        return Comparison(prefix, start + len(earlier.messages) if is_longer else None)

    def end_turn(self, caller: Caller, request: ModelRequest, prefix: Prefix, answer: Answer) -> None:
        """Remembers a turn's last request under its answer, for a next turn that has a new session."""
        if caller.lasts_one_run or not caller.has_id:
            self._put(_key_of_last_turn(caller, [*request.messages, answer.message]), prefix)

    def _compare_opening(self, request: ModelRequest, opening: Prefix) -> Difference | None:
        key = ("opening", template_of(request))
        similar = self._get(key)
        self._put(key, opening, replacing=opening)
        return first_difference(similar[0], opening) if similar and opening not in similar else None

    def _get(self, key: Hashable) -> tuple[Prefix, ...]:
        with self._lock:
            return self._recent.get(key, ())

    def _put(self, key: Hashable, prefix: Prefix, replacing: Prefix | None = None) -> None:
        with self._lock:
            kept = (prefix, *(each for each in self._recent.pop(key, ()) if each != replacing))[:_PER_KEY]
            if _part_count(kept) <= MAX_PARTS:
                self._recent[key] = kept


def _part_count(prefixes: Sequence[Prefix]) -> int:
    return sum(each.part_count for each in prefixes)


def _predecessor(candidates: Sequence[Prefix], prefix: Prefix) -> Prefix | None:
    """Picks the request that came before this one. A session may hold those of several agents."""
    messages = set(prefix.messages)

    def likeness(each: Prefix) -> tuple[bool, int, bool]:
        shared = len(messages.intersection(each.messages))
        return first_difference(each, prefix) is None, shared, each.opening == prefix.opening

    best = max(candidates, key=likeness, default=None)
    return best if best is not None and any(likeness(best)) else None


def _key_of_last_turn(caller: Caller, messages: Sequence[Message]) -> Hashable:
    """Returns a key made of the latest final answer and the question before it."""
    answers = [
        at for at, each in enumerate(messages) if each.role == "assistant" and each.text and not each.calls
    ]
    earlier = messages[: answers[-1]] if answers else ()
    question = next((each.text for each in reversed(earlier) if each.role == "user"), None)
    return hash((caller.reader, question, messages[answers[-1]].text if answers else None))
