"""Finds the model calls in message logs, and counts each once even if later requests repeat it."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

from governor_core.insight.bill.logged_messages import (
    LoggedMessage,
    Opening,
    answer_in,
    by_answer,
    has_breakpoint,
    histories_of,
    history_after,
    number_in,
    opening_of,
    read_message,
    request_in,
    usage_in,
)
from governor_core.insight.bill.read_ahead import ReadAheadEstimate
from governor_core.insight.bill.steps import (
    Results,
    TracedStep,
    is_recent,
    open_conversations,
)
from governor_core.insight.traces.call import name_in
from governor_core.insight.traces.conversations import MIN_RANDOM_ID, Conversation, unwrapped
from governor_core.insight.traces.messages import Item, ToolRequest, ToolResult
from governor_core.read_ahead.learner import Reading
from governor_core.spend.savings import CHARACTERS_PER_TOKEN
from governor_core.transcript import ToolUse
from governor_core.usage import Usage

_MAX_REMEMBERED = 50_000
_MAX_UNANSWERED = 1000
_REPLAY_SECONDS = 3600


@dataclass(slots=True)
class _Transcript:
    """What is known of a conversation so far. `history` is a hash of all but its opening."""

    results: Results
    opening: Opening = field(default_factory=Opening)
    history: int = 0
    characters: int = 0
    at: float | None = None
    role: str = ""
    asked: dict[str, ToolRequest] = field(default_factory=dict)
    is_stopped: bool = False
    has_written: bool = False
    asks_for_cache: bool = False
    last: TracedStep | None = None
    changed_part: str | None = None
    reading: Reading | None = None


class LoggedSteps:
    """Reads each message or record of a log, after its tool calls have been played.

    Attributes:
        stopped: The conversation and id of each call that the loop detector would have stopped.
    """

    def __init__(
        self,
        compacted_tools: Counter[str],
        is_read: Callable[[ToolRequest], bool],
        read_ahead: ReadAheadEstimate | None = None,
    ) -> None:
        self._read_ahead = read_ahead
        self._tools, self._is_read = compacted_tools, is_read
        self.stopped: LRUCache[tuple[str, str], None] = LRUCache(_MAX_REMEMBERED)
        self._transcripts = open_conversations()
        self._counted: LRUCache[int, None] = LRUCache(_MAX_REMEMBERED)
        # When each opening, and each request that could be replayed, was last sent.
        self._sent: LRUCache[object, float | None] = LRUCache(_MAX_REMEMBERED)

    def in_message(self, value: dict[str, Any], conversation: Conversation) -> Iterator[TracedStep]:
        """Reads one message of a log that has no record around its conversations."""
        message = read_message(value)
        transcript = self._transcripts.get(conversation.key) or _Transcript(Results(self._tools))
        if message.role == "system" and not transcript.history:
            transcript.opening = opening_of({}, [message])
        elif message.role == "assistant" and (transcript.role != "assistant" or usage_in(message.fields)):
            yield self._step(transcript, [message], message.fields, {}, conversation)
        else:
            self._add(transcript, message, conversation)
        self._transcripts[conversation.key] = transcript

    def in_record(self, value: dict[str, Any], conversation: Conversation) -> Iterator[TracedStep]:
        """Reads a whole conversation, a request, a response, or a request with its response."""
        fields = unwrapped(value)
        sent, answer = request_in(fields), answer_in(fields)
        system = list(itertools.takewhile(lambda message: message.role == "system", sent))
        sent = sent[len(system) :]
        owner = conversation.key if conversation.is_named else conversation.user
        is_partial = not sent or bool(fields.get("previous_response_id") or fields.get("conversation"))
        if is_partial:  # the provider holds the history, or the log has responses alone
            transcript, start = self._transcripts.pop(conversation.key, None), 0
        else:
            transcript, start = self._continued(sent, owner, conversation)
        transcript = transcript or _Transcript(Results(self._tools))
        if not is_partial or not transcript.history:
            _set_opening(transcript, opening_of(fields, system))
        transcript.asks_for_cache |= "cache_control" in fields or any(map(has_breakpoint, system))
        # With a response, the answers in the request are history. Without one, they are all that is known.
        counted = len(sent) if answer else self._count_read(sent, owner, conversation)
        for at, group in by_answer(sent, start):
            if group[0].role == "assistant" and at >= counted:
                yield self._step(transcript, group, group[0].fields, fields, conversation)
            else:
                for message in group:
                    self._add(transcript, message, conversation)
        if answer:
            yield self._step(transcript, answer, fields, fields, conversation)
        self._counted[hash((owner, transcript.history))] = None
        by_key = is_partial or conversation.is_named
        self._transcripts[conversation.key if by_key else (owner, transcript.history)] = transcript
        if not by_key and "output" in fields:  # the next request may name this response, or repeat it
            self._transcripts[conversation.key] = transcript

    def _continued(
        self, sent: list[LoggedMessage], owner: str | None, conversation: Conversation
    ) -> tuple[_Transcript | None, int]:
        """Returns the transcript that a request continues, and how many of its messages that has."""
        counts = {history: count for count, history in enumerate(histories_of(sent), 1)}
        if (earlier := self._transcripts.pop(conversation.key, None)) is not None:
            self._transcripts.pop((owner, earlier.history), None)
            if earlier.history in counts:
                return earlier, counts[earlier.history]
            is_edited = any(message.role == "assistant" for message in sent)
            edited = _Transcript(Results(self._tools), earlier.opening, last=earlier.last)
            edited.changed_part = "earlier messages"
            return edited if is_edited else None, 0
        for history, count in reversed(counts.items()):
            if count < len(sent) and (owner, history) in self._transcripts:
                return self._transcripts.pop((owner, history)), count
        return None, 0

    def _count_read(self, sent: list[LoggedMessage], owner: str | None, conversation: Conversation) -> int:
        """Returns how many leading messages an earlier request had, even if the history was trimmed since."""
        read, answers = 0, []
        for count, (message, history) in enumerate(zip(sent, histories_of(sent), strict=True), 1):
            is_extended = count < len(sent) or conversation.is_named
            if is_extended and (key := hash((owner, history))) in self._counted:
                read = count
                del self._counted[key]
            if message.role == "assistant":
                ids = tuple(each.id for each in message.items if isinstance(each, ToolRequest))
                if conversation.is_named or any(len(each) >= MIN_RANDOM_ID for each in ids):
                    before = sent[count - 2].content if count > 1 and not ids else None
                    answers.append(
                        hash((owner, ids, before, message.content, number_in(message.fields, "time")))
                    )
                    read = count if answers[-1] in self._counted else read
        self._counted.update(dict.fromkeys(answers))
        return read

    def _add(self, transcript: _Transcript, message: LoggedMessage, conversation: Conversation) -> None:
        self._learn(transcript, message.items, conversation)
        self._extend(transcript, message, conversation)

    def _learn(self, transcript: _Transcript, items: list[Item], conversation: Conversation) -> None:
        if self._read_ahead:
            transcript.reading = transcript.reading or self._read_ahead.start()
            self._read_ahead.add(transcript.reading, items, conversation)

    def _extend(self, transcript: _Transcript, message: LoggedMessage, conversation: Conversation) -> None:
        transcript.history = history_after(transcript.history, message)
        transcript.characters += sum(map(len, message.content))
        transcript.at, transcript.role = number_in(message.fields, "time"), message.role
        transcript.asks_for_cache |= has_breakpoint(message)
        if message.role == "user":
            transcript.is_stopped = transcript.has_written = False
            transcript.asked.clear()
        for item in message.items:
            if isinstance(item, ToolRequest):
                transcript.has_written = transcript.has_written or not self._is_read(item)
                if len(transcript.asked) < _MAX_UNANSWERED:
                    transcript.asked[item.id] = item
            elif isinstance(item, ToolResult) and (asked := transcript.asked.pop(item.id, None)):
                transcript.results.add(ToolUse(asked.tool, asked.args, "call"), item.result, item.raised)
                if (conversation.key, item.id) in self.stopped:
                    transcript.is_stopped = True
                    del self.stopped[conversation.key, item.id]  # a later turn may reuse the id

    def _step(
        self,
        transcript: _Transcript,
        answer: list[LoggedMessage],
        about: dict[str, Any],
        record: dict[str, Any],
        conversation: Conversation,
    ) -> TracedStep:
        """Describes the call that gave `answer`, from its usage and time in `about`, and adds the answer."""
        given, metadata = usage_in(about), about.get("response_metadata")
        names = (about, metadata if isinstance(metadata, dict) else {}, record)
        model = next(filter(None, (name_in(each, "model", "model_name") for each in names)), None)
        sent = transcript.opening.characters + transcript.characters
        usage = reported = Usage.parsed(given)
        if usage is None:
            said = sum(len(text) for message in answer for text in message.content)
            usage = Usage(_tokens(sent), _tokens(said))
        ended = number_in(about, "time")
        step = TracedStep(
            model=model,
            usage=usage,
            is_estimated=reported is None,
            reports_cache=reported is not None and "cache" in str(given).lower(),
            asks_for_cache=transcript.asks_for_cache,
            usd=number_in(about, "cost") or number_in(about, "response_cost"),
            at=ended or number_in(about, "created") or number_in(about, "created_at"),
            seconds=ended - transcript.at if ended and transcript.at and ended >= transcript.at else None,
            removable=transcript.results.removable(),
        )
        self._find_reusable(step, usage, transcript)
        request = (conversation.user, model, transcript.opening, transcript.history)
        items = [item for message in answer for item in message.items]
        if self._read_ahead and transcript.reading:
            self._read_ahead.mark(step, transcript.reading, items, conversation)
        self._learn(transcript, items, conversation)
        for message in answer:
            self._extend(transcript, message, conversation)
        if transcript.is_stopped:
            step.skipped_by = "loops"
        elif conversation.user and not transcript.has_written and not usage.reasoning_tokens:
            if self._was_sent(request, step.at, _REPLAY_SECONDS):
                step.skipped_by = "replay"
            else:
                self._sent[request] = step.at
        transcript.last, transcript.changed_part = step, None
        return step

    def _find_reusable(self, step: TracedStep, usage: Usage, transcript: _Transcript) -> None:
        """Sets how much of a request an earlier one had, and which part's change voided more."""
        opening, last = transcript.opening, transcript.last
        exact, similar = (step.model, opening), (step.model, opening.tools, opening.without_times)
        tokens = min(usage.input_tokens, opening.characters // CHARACTERS_PER_TOKEN)
        if self._was_sent(exact, step.at):
            step.reusable = step.reusable_if_stable = tokens
        elif self._was_sent(similar, step.at):
            step.reusable_if_stable, step.changed_part = tokens, "a time in the system prompt"
        self._sent[exact] = self._sent[similar] = step.at
        if last and last.usage and last.model == step.model and is_recent(step.at, last.at):
            step.reusable_if_stable = max(step.reusable, min(usage.input_tokens, last.usage.input_tokens))
            step.changed_part, step.removable_before = transcript.changed_part, last.removable
            if step.changed_part is None:
                step.reusable = step.reusable_if_stable

    def _was_sent(self, key: object, at: float | None, *seconds: float) -> bool:
        return key in self._sent and is_recent(at, self._sent[key], *seconds)


def _set_opening(transcript: _Transcript, opening: Opening) -> None:
    earlier, transcript.opening = transcript.opening, opening
    if transcript.last is None or opening == earlier:
        return
    if transcript.changed_part:  # with another history too, it is another agent in the same session
        transcript.last = transcript.changed_part = None
    elif opening.tools != earlier.tools:
        transcript.changed_part = "the list of tools"
    else:
        is_time = opening.without_times == earlier.without_times
        transcript.changed_part = "a time in the system prompt" if is_time else "the system prompt"


def _tokens(characters: int) -> int:
    return max(1, characters // CHARACTERS_PER_TOKEN)
