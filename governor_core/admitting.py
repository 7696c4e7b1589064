"""The door for a user's message."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

from cachetools import LRUCache

from governor_core import forks, keys
from governor_core.calls.call import running_call
from governor_core.events import Events
from governor_core.inbound import memory, reception
from governor_core.inbound.desk import Desk
from governor_core.inbound.message import WITHHELD, Admission
from governor_core.inbound.pipeline import Pipeline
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


class Admitting:
    def __init__(self, pipeline: Pipeline, events: Events) -> None:
        self._pipeline = pipeline
        self._events = events
        # Messages that several agents of one graph are each handed.
        self._seen: LRUCache[str, None] = LRUCache(_MAX_REMEMBERED)
        self.after_fork()
        forks.watch(self)

    def after_fork(self) -> None:
        self._lock = threading.Lock()

    async def admit(self, desk: Desk, text: str) -> Admission:
        return await reception.admit(self._pipeline, self._events, desk, text, running_call() is not None)

    async def screen(self, desk: Desk, messages: Sequence[Message]) -> Screened:
        """Admits each message of the user's that nothing has answered. A resumed run has none."""
        start = len(messages)
        while start and messages[start - 1].role in ("user", "system"):
            start -= 1
        edits: dict[int, Message] = {}
        admission = None
        for index, message in enumerate(messages[start:], start):
            if message.role != "user" or message.spoken == WITHHELD or self._was_seen(desk, message):
                continue
            admission = desk.caller.take_admission(message.spoken) or await self.admit(desk, message.spoken)
            before = messages[index - 1].spoken if index and messages[index - 1].role != "system" else ""
            text = WITHHELD if admission.blocked else admission.text
            await memory.remember(
                desk, memory.name_of(before, message.spoken), None if text == message.spoken else text
            )
            if admission.blocked:  # and with it those after it, which no step has seen
                rest = [at for at in range(index, len(messages)) if messages[at].role == "user"]
                edits |= {at: messages[at].with_parts(WITHHELD) for at in rest}
                return Screened(edits, Answer(admission.reply or "", finish="blocked"), admission)
            if text != message.spoken:
                edits[index] = message = message.with_text(text)
            self._note_seen(desk, message)
        return Screened(edits, None, admission)

    def _was_seen(self, desk: Desk, message: Message) -> bool:
        with self._lock:
            return message.id is not None and _name_of(desk, message) in self._seen

    def _note_seen(self, desk: Desk, message: Message) -> None:
        if message.id is not None:
            with self._lock:
                self._seen[_name_of(desk, message)] = None


def _name_of(desk: Desk, message: Message) -> str:
    return keys.digest_of(desk.caller.audiences["session"], message.id, message.spoken)
