"""Lets a message end the turn that is running, on any worker.

The conversation's record has a token for the latest stop, and says whether a message has come since. A turn
ends if none has, or if the token is not the one that the turn began with.
"""

import contextlib
import os
from collections.abc import Iterable

from governor_core._util import validate
from governor_core.chain.conversation import ConversationState
from governor_core.errors import StoreError
from governor_core.inbound import replies
from governor_core.inbound.message import InboundMessage
from governor_core.inbound.step import Builtin, Guard, Verdict

_TOPIC = "stop"
_KEPT_FOR = 3600.0


class Interrupting(Builtin):
    def __init__(self, commands: frozenset[str], reply: str) -> None:
        super().__init__(self._take)
        self._commands = commands
        self._reply = reply

    async def _take(self, message: InboundMessage, conversation: ConversationState) -> Verdict:
        key = conversation.key_for(_TOPIC)
        if replies.as_phrase(message.text) not in self._commands:
            with contextlib.suppress(StoreError):
                latest = await conversation.change(key, lambda stop: stop and {**stop, "is_last": False})
                if conversation.turn is not None and conversation.turn.last_stop is None:
                    conversation.turn.last_stop = latest["token"] if latest else ""
            return None
        if conversation.turn is not None:
            conversation.turn.interrupt()
        stop = {"token": os.urandom(8).hex(), "is_last": True, "expires": conversation.clock() + _KEPT_FOR}
        try:
            await conversation.change(key, lambda earlier: stop)
        except StoreError:
            return "I could not pass that on, so the task may still be running. Please try again."
        return self._reply


def prequeue_interrupt(
    *, commands: str | Iterable[str] = ("/stop", "/cancel", "/abort", "/halt"), reply: str = "Stopped."
) -> Guard:
    """A message that is one of `commands` ends the session's running turn at its next step."""
    interrupting = Interrupting(replies.phrases("commands", commands), validate.text("reply", reply))
    return Guard("prequeue_interrupt", interrupting, enabled=lambda message: not message.nested)


async def notice_stop(conversation: ConversationState) -> None:
    """Ends the desk's turn if its user has asked for that."""
    turn = conversation.turn
    if turn is None or turn.stopped:
        return
    with contextlib.suppress(StoreError):
        stop = await conversation.read(conversation.key_for(_TOPIC))
        if stop and (stop["is_last"] or turn.last_stop not in (None, stop["token"])):
            turn.interrupt()
        turn.last_stop = stop["token"] if stop else ""
