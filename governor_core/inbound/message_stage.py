"""Takes a user's new messages through the inbound pipeline, each only once."""

from collections.abc import Sequence
from typing import NamedTuple

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache
from governor_core.chain.call import running_call
from governor_core.chain.conversation import ConversationState
from governor_core.inbound import history, runner
from governor_core.inbound.history import Rewrite
from governor_core.inbound.message import WITHHELD, Admission
from governor_core.inbound.pipeline import Pipeline
from governor_core.keys import digests
from governor_core.telemetry.events import Events
from governor_core.transcript import Answer, Message

_MAX_REMEMBERED = 10_000


class Screened(NamedTuple):
    """What an adapter must do about the new messages at the end of a transcript.

    Attributes:
        edits: Messages to put in place of those at these indexes, for good.
        answer: The run's final answer, if one was blocked.
    """

    edits: dict[int, Message]
    answer: Answer | None = None
    admission: Admission | None = None


class MessageStage:
    def __init__(self, pipeline: Pipeline, events: Events) -> None:
        self._pipeline = pipeline
        self._events = events
        # Messages that several agents of one graph are each handed.
        self._seen: LRUCache[str, None] = LRUCache(_MAX_REMEMBERED)
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()

    async def admit(self, conversation: ConversationState, text: str) -> Admission:
        return await runner.admit(
            self._pipeline, self._events, conversation, text, running_call() is not None
        )

    async def screen(self, conversation: ConversationState, messages: Sequence[Message]) -> Screened:
        """Admits each message of the user's that nothing has answered. A resumed run has none."""
        new = _unanswered(messages)
        earlier = await history.load_rewrites(conversation) if new[1:] else {}
        edits: dict[int, Message] = {}
        verdicts: dict[str, Rewrite] = {}
        admission = answer = None
        for index in new:
            message, text = messages[index], messages[index].spoken
            # One that was dropped stays unanswered in an application's own copy of the history.
            was_dropped = index != new[-1] and WITHHELD in (
                text,
                earlier.get(digests.digest_of(text), [None])[0],
            )
            if answer is None and not was_dropped and not self._was_seen(conversation, message):
                conversation.position = _position(messages, index)
                admission = conversation.caller.take_admission(text) or await self.admit(conversation, text)
                if admission.blocked:
                    answer = Answer(admission.reply or "", finish="blocked")
                elif admission.text != text:
                    edits[index], verdicts[text] = message.with_text(admission.text), Rewrite(admission.text)
                if not admission.blocked:
                    self._note_seen(conversation, edits.get(index, message))
            if answer is not None or was_dropped:  # a block takes those after it too, which no step has seen
                edits[index] = message.with_parts(WITHHELD)
                verdicts[text] = Rewrite(WITHHELD, answer.text if answer else "")
        if verdicts:
            await history.save_rewrites(conversation, verdicts)
        return Screened(edits, answer, admission)

    def _was_seen(self, conversation: ConversationState, message: Message) -> bool:
        with self._lock:
            return message.id is not None and _name_of(conversation, message) in self._seen

    def _note_seen(self, conversation: ConversationState, message: Message) -> None:
        if message.id is not None:
            with self._lock:
                self._seen[_name_of(conversation, message)] = None


def _unanswered(messages: Sequence[Message]) -> list[int]:
    """The indexes of the user's last messages. An assistant's words at the very end may be a prefill."""
    end = len(messages)
    while end and messages[end - 1].role in ("assistant", "system") and not messages[end - 1].calls:
        end -= 1
    start = end
    while start and messages[start - 1].role in ("user", "system"):
        start -= 1
    return [index for index in range(start, end) if messages[index].role == "user"]


def _position(messages: Sequence[Message], index: int) -> str | None:
    """Equal when a request is sent again. None where no earlier message tells one request from another."""
    said = [each for each in messages[: index + 1] if each.role != "system"]
    texts = (text for each in said for text in (each.role, each.text, *(use.id for use in each.calls)))
    return digests.digest_of(*texts)[:16] if len(said) > 1 else None


def _name_of(conversation: ConversationState, message: Message) -> str:
    return digests.digest_of(conversation.caller.audiences["session"], message.id, message.spoken)
