"""One traced model call, and the state of a conversation that is needed to describe its next one."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cachetools import LRUCache

from governor_core.context.settings import ContextBudget
from governor_core.context.shaping import MIN_REPEAT_LENGTH, Shaper
from governor_core.spend.savings import CHARACTERS_PER_TOKEN
from governor_core.telemetry.counters import MAX_TOOLS
from governor_core.transcript import Message, ToolUse
from governor_core.usage import Usage

CACHE_SECONDS = 300

_LOSSLESS = ContextBudget(compact="*", text_limit=0)
_POINTER_LENGTH = 120
# Beyond these sizes the oldest text is forgotten, which can only hide a saving.
_MAX_CHARACTERS = 1_000_000
_MAX_TOTAL_CHARACTERS = 8_000_000
_OVERHEAD, _LINE_OVERHEAD = 500, 30


class Removable(NamedTuple):
    """The tokens of a request that compaction and pointers to repeats would remove."""

    compaction: int = 0
    repeats: int = 0


@dataclass(slots=True, kw_only=True)
class TracedStep:
    """One model call from a trace.

    Attributes:
        usage: Its tokens, or None if they are unknown and there is no text to estimate them from.
        reports_cache: Whether the usage says how much was cached, even if that is nothing.
        asks_for_cache: Whether the request has Anthropic's `cache_control`.
        usd: Its cost, if the trace gives one.
        reusable: The leading input tokens that a recent request also had.
        reusable_if_stable: The same, if `changed_part` had not changed.
        removable_before: The part of `removable` that the previous request had too.
        skipped_by: The cause under which the whole call would be saved, if any.
        read_ahead: The tokens that read-ahead would add, of results that the model has not asked for.
    """

    model: str | None
    usage: Usage | None
    is_estimated: bool = False
    reports_cache: bool = True
    asks_for_cache: bool = False
    usd: float | None = None
    at: float | None = None
    seconds: float | None = None
    reusable: int = 0
    reusable_if_stable: int = 0
    changed_part: str | None = None
    removable: Removable = field(default_factory=Removable)
    removable_before: Removable = field(default_factory=Removable)
    skipped_by: str | None = None
    read_ahead: int = 0


@dataclass(slots=True)
class Results:
    """Measures what the context budget would remove from one conversation's results, without loss.

    Attributes:
        tools: Counts the characters that compaction removes, by tool. All conversations share it.
    """

    tools: Counter[str]
    size: int = _OVERHEAD
    _compaction: int = 0
    _repeats: int = 0
    _shaper: Shaper | None = None
    _seen: set[int] = field(default_factory=set)

    def add(self, use: ToolUse, result: Any, failed: bool) -> None:
        text = text_of(result)
        if (size := len(text) + _LINE_OVERHEAD * text.count("\n")) > _MAX_CHARACTERS:
            return
        is_repeat = self._remember(hash(text), size) and len(text) >= MIN_REPEAT_LENGTH
        shaper = self._shaper = self._shaper or Shaper(_LOSSLESS, True, False, False)
        before = shaper.result.characters_saved, shaper.result.repeats
        shaper.add(Message("assistant", calls=(use,)))
        shaper.add(Message("tool", text, failed=failed, call_id=use.id))
        saved = shaper.result.characters_saved - before[0]
        if is_repeat and shaper.result.repeats > before[1]:
            self._repeats += saved
        elif saved:
            self._compaction += saved
            if use.name in self.tools or len(self.tools) < MAX_TOOLS:
                self.tools[use.name] += saved

    def add_digest(self, digest: str, characters: int) -> None:
        """Adds a result of which only the digest and the length are known, so only a repeat can be seen."""
        if self._remember(hash(digest), 0) and characters >= MIN_REPEAT_LENGTH:
            self._repeats += characters - _POINTER_LENGTH

    def removable(self, already_removed: int = 0) -> Removable:
        """Returns the tokens to remove, less the characters that the governor has removed already."""
        repeats = max(0, self._repeats - already_removed)
        compaction = max(0, self._compaction + self._repeats - already_removed - repeats)
        return Removable(compaction // CHARACTERS_PER_TOKEN, repeats // CHARACTERS_PER_TOKEN)

    def _remember(self, key: int, characters: int) -> bool:
        """Returns whether the result was seen before."""
        if self.size > _MAX_CHARACTERS:
            self.size, self._shaper, self._seen = _OVERHEAD, None, set()
        self.size += characters + _OVERHEAD
        was_seen = key in self._seen
        self._seen.add(key)
        return was_seen


def open_conversations() -> LRUCache[object, Any]:
    """Returns a cache for objects that have `results`, bounded by the text that those hold."""
    return LRUCache(_MAX_TOTAL_CHARACTERS, lambda each: min(each.results.size, _MAX_TOTAL_CHARACTERS))


def is_recent(at: float | None, earlier: float | None, seconds: float = CACHE_SECONDS) -> bool:
    """Returns whether two times are close. With no times in a trace, nothing expires."""
    return at is None or earlier is None or abs(at - earlier) <= seconds


def text_of(value: Any) -> str:
    """Returns a message's content, or a result, as the text that a model would be sent."""
    if value is None or type(value) is str:
        return value or ""
    if type(value) is list and value and all(type(each) is dict and "type" in each for each in value):
        texts = [each["text"] for each in value if type(each.get("text")) is str]
        if texts or any("image" in str(each["type"]) for each in value):
            return "".join(texts)  # an image's tokens do not follow from the length of its data
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        return ""
