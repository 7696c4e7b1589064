"""Finds the tool calls in message logs, and counts each once even if later requests repeat it."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from cachetools import LRUCache

from governor_core.insight.traces.call import TracedCall, name_in
from governor_core.insight.traces.messages import Item, TextMessage, ToolRequest, ToolResult, items_in

_MAX_OPEN = 20_000
_MAX_CALLS = 100_000
MIN_RANDOM_ID = 16  # a call id of at least this length is assumed to be random
_MAX_UNANSWERED = 1000
_WRAPPERS = ("request", "response", "body", "values")
_SESSIONS = ("session", "session_id", "conversation", "conversation_id", "thread_id")
_USERS = ("user", "user_id", "safety_identifier")


class Conversation:
    """Tracks one logged conversation, and pairs its tool calls with their results."""

    __slots__ = ("key", "name", "step", "turn", "unanswered", "user")

    def __init__(self, number: int, name: str | None = None, user: str | None = None) -> None:
        self.name, self.user = name or f"conversation {number}", user
        self.key = f"named {name}" if name else self.name
        self.turn = self.step = 0
        self.unanswered: list[tuple[ToolRequest, int]] = []

    @property
    def is_named(self) -> bool:
        return self.key != self.name

    def take(self, item: Item) -> TracedCall | None:
        """Adds an item, and returns the call that it completes, if any."""
        if isinstance(item, TextMessage):
            if item.role == "user":
                self.turn, self.unanswered = self.turn + 1, []
            return None
        if isinstance(item, ToolRequest):
            self.step += not self.unanswered
            self.unanswered = [*self.unanswered[-_MAX_UNANSWERED:], (item, self.step)]
            return None
        # The first match is used, because some providers send null ids or reuse one id.
        found = next((each for each in self.unanswered if each[0].id == item.id), None)
        if found is None:
            return None
        self.unanswered.remove(found)
        asked, step = found
        call = TracedCall(asked.tool, asked.args, item.result, self.name, self.key, asked.id or None)
        call.turn, call.step, call.raised, call.user = str(self.turn), step, item.raised, self.user
        return call


class Conversations:
    """Assigns logged messages to conversations, across files, since a log may be rotated at any point.

    Attributes:
        orphans: The number of results that matched no call.
        latest: The conversation of the message or record that was read last.
    """

    def __init__(self, number: Callable[[], int]) -> None:
        self._number = number
        self.orphans = 0
        self.latest = Conversation(0)
        self._unnamed: Conversation | None = None
        # Maps the hash of a history, up to its latest result, to its conversation and its total item count.
        self._by_history: LRUCache[int, tuple[Conversation, int]] = LRUCache(_MAX_OPEN)
        self._by_name: LRUCache[object, Conversation] = LRUCache(_MAX_OPEN)  # also by response id
        self._by_call: LRUCache[int, Conversation] = LRUCache(_MAX_CALLS)

    def end(self) -> None:
        """Ends the current unnamed conversation, as the start or the end of a file or an array does."""
        self._unnamed = None

    def calls_in_message(self, message: dict[str, Any]) -> Iterator[TracedCall]:
        """Reads a single message, which continues from the previous message of its session."""
        items, (name, user) = items_in(message), _session_and_user(message)
        if name or user:
            if (name, user) not in self._by_name:
                self._by_name[name, user] = Conversation(self._number(), name, user)
            return self._calls(self._by_name[name, user], items, {})
        is_opening = isinstance(items[0], TextMessage) and items[0].role == "system"
        if self._unnamed is None or (is_opening and self._unnamed.turn and not self._unnamed.unanswered):
            self._unnamed = Conversation(self._number())
        return self._calls(self._unnamed, items, {})

    def calls_in_record(self, record: dict[str, Any]) -> Iterator[TracedCall]:
        """Reads a whole conversation, a request, a response, or a request with its response."""
        fields = unwrapped(record)
        items = [item for message in _messages(fields) for item in items_in(message)]
        name, user = _session_and_user(fields)
        may_repeat_history = "model" in fields or "request" in record or name is not None
        known = _call_keys(items, name, user) if may_repeat_history else {}
        conversation = self._by_name.get(name_in(fields, "previous_response_id"))
        if conversation is None and "conversation" in fields:  # the provider stores the history
            conversation = self._by_name.get((name, None))
        skipped = 0
        if conversation is None:
            earlier = next(filter(None, map(self._by_call.get, known.values())), None)
            conversation, skipped = self._find_conversation(
                items if may_repeat_history else [], name, user, earlier
            )
        for key in filter(None, (name_in(fields, "id"), name and (name, None))):
            self._by_name[key] = conversation
        return self._calls(conversation, items[skipped:], known)

    def _find_conversation(
        self, items: list[Item], name: str | None, user: str | None, earlier: Conversation | None
    ) -> tuple[Conversation, int]:
        """Returns the conversation that these items continue, and how many of them were already read."""
        history, results = hash((name, user)), []
        for index, item in enumerate(items):
            history = hash(
                (history, repr(item) if not isinstance(item, TextMessage) or item.role == "user" else None)
            )
            results += [(history, index + 1)] if isinstance(item, ToolResult) else []
        conversation, seen = None, 0
        for known, count in reversed(results):
            if known in self._by_history and (name or self._by_history[known][1] < len(items)):
                conversation, seen = self._by_history.pop(known)[0], count
                conversation.unanswered = []
                conversation.turn = sum(
                    isinstance(each, TextMessage) and each.role == "user" for each in items[:seen]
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
        """Yields the calls that these items complete, except those that were already yielded."""
        self.latest = conversation
        has_seen_any = any(key in self._by_call for key in known.values())
        for item in items:
            if (call := conversation.take(item)) is None:
                self.orphans += isinstance(item, ToolResult) and not has_seen_any
            elif (key := known.get(call.id or "")) is None:
                yield call
            elif key not in self._by_call:
                self._by_call[key], has_seen_any = conversation, True
                yield call


def _call_keys(items: list[Item], name: str | None, user: str | None) -> dict[str, int]:
    """Returns a key for each call whose id is reliable: a random id, or any id in a named session."""
    uses = Counter(each.id for each in items if isinstance(each, ToolRequest))
    results = {each.id: each for each in items if isinstance(each, ToolResult)}
    known, question = {}, None
    for each in items:
        if isinstance(each, TextMessage) and each.role == "user":
            question = hash(repr(each))  # once, as it may be long and have many calls
        elif isinstance(each, ToolRequest) and uses[each.id] == 1 and each.id not in ("", each.tool):
            if len(each.id) >= MIN_RANDOM_ID:
                known[each.id] = hash((name, user, repr(each)))
            elif name and each.id in results:  # a short id may be reused in a later turn
                known[each.id] = hash((name, user, repr((question, each, results[each.id]))))
    return known


def _session_and_user(fields: dict[str, Any]) -> tuple[str | None, str | None]:
    """Returns the session name and the user id of a message or a record."""
    held = fields.get("conversation")
    name = name_in(fields, *_SESSIONS) or (name_in(held, "id") if isinstance(held, dict) else None)
    return name, name_in(fields, *_USERS)


def is_record(value: dict[str, Any]) -> bool:
    """Returns whether an object is a logged conversation, request or response."""
    fields = unwrapped(value)
    is_question = "input" in fields and "model" in fields
    return is_question or any(
        type(fields.get(name)) is list for name in ("messages", "input", "output", "choices")
    )


def unwrapped(record: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """Returns a record's fields, merged with those nested under keys such as `request` and `body`."""
    fields = dict(record)
    for name in _WRAPPERS if depth < 2 else ():
        if isinstance(record.get(name), dict):
            fields |= {
                key: each for key, each in unwrapped(record[name], depth + 1).items() if each is not None
            }
    return fields


def parts_of_record(record: dict[str, Any]) -> tuple[list[Item], str | None, str | None]:
    """Returns a record's items, its session's name and its user's id."""
    fields = unwrapped(record)
    return [item for message in _messages(fields) for item in items_in(message)], *_session_and_user(fields)


def _messages(fields: dict[str, Any]) -> Iterator[Any]:
    if isinstance(fields.get("input"), str):
        yield {"role": "user", "content": fields["input"]}
    for name in ("messages", "input", "output"):
        yield from fields[name] if isinstance(fields.get(name), list) else ()
    for choice in fields["choices"][:1] if isinstance(fields.get("choices"), list) else ():
        if isinstance(choice, dict) and "message" in choice:
            yield choice["message"]
