"""Finds the calls in logs of messages, and counts a call once however many later requests repeat it."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from cachetools import LRUCache

from governor_core.insight.traces.call import TracedCall, name_in
from governor_core.insight.traces.messages import Answered, Asked, Item, Said, items_in

_MAX_OPEN = 20_000
_MAX_CALLS = 100_000
_RANDOM_ID = 16  # the least length
_MAX_UNANSWERED = 1000
_WRAPPERS = ("request", "response", "body", "values")
_SESSIONS = ("session", "session_id", "conversation", "conversation_id", "thread_id")
_USERS = ("user", "user_id", "safety_identifier")


class Conversation:
    __slots__ = ("key", "name", "step", "turn", "unanswered", "user")

    def __init__(self, number: int, name: str | None = None, user: str | None = None) -> None:
        self.name, self.user = name or f"conversation {number}", user
        self.key = f"named {name}" if name else self.name
        self.turn = self.step = 0
        self.unanswered: list[tuple[Asked, int]] = []

    def take(self, item: Item) -> TracedCall | None:
        """The call that this item completes, if any."""
        if isinstance(item, Said):
            if item.role == "user":
                self.turn, self.unanswered = self.turn + 1, []
            return None
        if isinstance(item, Asked):
            self.step += not self.unanswered
            self.unanswered = [*self.unanswered[-_MAX_UNANSWERED:], (item, self.step)]
            return None
        # The first that fits, as providers send null ids, or one id again and again.
        found = next((each for each in self.unanswered if each[0].id == item.id), None)
        if found is None:
            return None
        self.unanswered.remove(found)
        asked, step = found
        call = TracedCall(asked.tool, asked.args, item.result, self.name, self.key, asked.id or None)
        call.turn, call.step, call.raised, call.user = str(self.turn), step, item.raised, self.user
        return call


class Conversations:
    """It serves all files, as a log may be rotated in the midst of a conversation.

    Attributes:
        orphans: How many results have answered no call.
    """

    def __init__(self, number: Callable[[], int]) -> None:
        self._number = number
        self.orphans = 0
        self._loose: Conversation | None = None
        # By the hash of their items up to their latest result, with how many items they had in all.
        self._by_history: LRUCache[int, tuple[Conversation, int]] = LRUCache(_MAX_OPEN)
        self._by_name: LRUCache[object, Conversation] = LRUCache(_MAX_OPEN)  # or by a response's id
        self._by_call: LRUCache[int, Conversation] = LRUCache(_MAX_CALLS)

    def end(self) -> None:
        self._loose = None

    def calls_in_message(self, message: dict[str, Any]) -> Iterator[TracedCall]:
        """For one that stands alone, and goes on from the one before it of its session."""
        items, (name, user) = items_in(message), _owner(message)
        if name or user:
            if (name, user) not in self._by_name:
                self._by_name[name, user] = Conversation(self._number(), name, user)
            return self._calls(self._by_name[name, user], items, {})
        is_opening = isinstance(items[0], Said) and items[0].role == "system"
        if self._loose is None or (is_opening and self._loose.turn and not self._loose.unanswered):
            self._loose = Conversation(self._number())
        return self._calls(self._loose, items, {})

    def calls_in_record(self, record: dict[str, Any]) -> Iterator[TracedCall]:
        """For a whole conversation, a request, a response, or the two together."""
        fields = unwrapped(record)
        items = [item for message in _messages(fields) for item in items_in(message)]
        name, user = _owner(fields)
        is_repeating = "model" in fields or "request" in record or name is not None
        known = _known_by_id(items, name, user) if is_repeating else {}
        conversation = self._by_name.get(name_in(fields, "previous_response_id"))
        if conversation is None and "conversation" in fields:  # which the provider holds
            conversation = self._by_name.get((name, None))
        skipped = 0
        if conversation is None:
            earlier = next(filter(None, map(self._by_call.get, known.values())), None)
            conversation, skipped = self._continued(items if is_repeating else [], name, user, earlier)
        for key in filter(None, (name_in(fields, "id"), name and (name, None))):
            self._by_name[key] = conversation
        return self._calls(conversation, items[skipped:], known)

    def _continued(
        self, items: list[Item], name: str | None, user: str | None, earlier: Conversation | None
    ) -> tuple[Conversation, int]:
        """The conversation that these items carry on, and how many of them it has seen."""
        history, results = hash((name, user)), []
        for index, item in enumerate(items):
            history = hash(
                (history, repr(item) if not isinstance(item, Said) or item.role == "user" else None)
            )
            results += [(history, index + 1)] if isinstance(item, Answered) else []
        conversation, seen = None, 0
        for known, count in reversed(results):
            if known in self._by_history and (name or self._by_history[known][1] < len(items)):
                conversation, seen = self._by_history.pop(known)[0], count
                conversation.unanswered = []
                conversation.turn = sum(
                    isinstance(each, Said) and each.role == "user" for each in items[:seen]
                )
                break
        if conversation is None and earlier is not None:  # its history was trimmed, edited or sent again
            conversation, earlier.unanswered = earlier, []
        conversation = conversation or Conversation(self._number(), name, user)
        if results:
            self._by_history[results[-1][0]] = (conversation, len(items))
        return conversation, seen

    def _calls(
        self, conversation: Conversation, items: list[Item], known: dict[str, int]
    ) -> Iterator[TracedCall]:
        has_seen_any = any(key in self._by_call for key in known.values())
        for item in items:
            if (call := conversation.take(item)) is None:
                self.orphans += isinstance(item, Answered) and not has_seen_any
            elif (key := known.get(call.id or "")) is None:
                yield call
            elif key not in self._by_call:
                self._by_call[key], has_seen_any = conversation, True
                yield call


def _known_by_id(items: list[Item], name: str | None, user: str | None) -> dict[str, int]:
    """A key for each call whose id can be trusted to name it: a random one, or one in a named session."""
    uses = Counter(each.id for each in items if isinstance(each, Asked))
    results = {each.id: each for each in items if isinstance(each, Answered)}
    known, question = {}, None
    for each in items:
        if isinstance(each, Said) and each.role == "user":
            question = hash(repr(each))  # once, as it may be long and have many calls
        elif isinstance(each, Asked) and uses[each.id] == 1 and each.id not in ("", each.tool):
            if len(each.id) >= _RANDOM_ID:
                known[each.id] = hash((name, user, repr(each)))
            elif name and each.id in results:  # a short id may come again in a later turn
                known[each.id] = hash((name, user, repr((question, each, results[each.id]))))
    return known


def _owner(fields: dict[str, Any]) -> tuple[str | None, str | None]:
    held = fields.get("conversation")
    name = name_in(fields, *_SESSIONS) or (name_in(held, "id") if isinstance(held, dict) else None)
    return name, name_in(fields, *_USERS)


def is_record(value: dict[str, Any]) -> bool:
    fields = unwrapped(value)
    is_question = "input" in fields and "model" in fields
    return is_question or any(
        type(fields.get(name)) is list for name in ("messages", "input", "output", "choices")
    )


def unwrapped(record: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    fields = dict(record)
    for name in _WRAPPERS if depth < 2 else ():
        if isinstance(record.get(name), dict):
            fields |= {
                key: each for key, each in unwrapped(record[name], depth + 1).items() if each is not None
            }
    return fields


def _messages(fields: dict[str, Any]) -> Iterator[Any]:
    if isinstance(fields.get("input"), str):
        yield {"role": "user", "content": fields["input"]}
    for name in ("messages", "input", "output"):
        yield from fields[name] if isinstance(fields.get(name), list) else ()
    for choice in fields["choices"][:1] if isinstance(fields.get("choices"), list) else ():
        if isinstance(choice, dict) and "message" in choice:
            yield choice["message"]
