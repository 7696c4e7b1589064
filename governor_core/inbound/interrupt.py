"""The `prequeue_interrupt` step, which lets a message stop the running turn, on whichever worker it runs.

The conversation's record holds a token for the latest stop command, and whether that command is still the
last message. A turn stops if it is, or if the token has changed since the turn began.
"""

import contextlib
import os
import re
from collections.abc import Iterable

from governor_core._util import validate
from governor_core.chain.conversation import ConversationState
from governor_core.errors import StoreError
from governor_core.inbound import replies
from governor_core.inbound.message import InboundMessage
from governor_core.inbound.step import Builtin, Guard, Verdict

_TOPIC = "stop"
_TTL = 3600.0
# In a group, Telegram adds the bot's name to a command.
_ADDRESSED = re.compile(r"(/\w+)@\w+")


class StopCommands(Builtin):
    """Implements `prequeue_interrupt`: records a stop command, or that another message has followed it."""

    def __init__(self, commands: frozenset[str], reply: str) -> None:
        super().__init__(self._on_message)
        self._commands = commands
        self._reply = reply

    async def _on_message(self, message: InboundMessage, conversation: ConversationState) -> Verdict:
        key = conversation.key_for(_TOPIC)
        phrase = replies.as_phrase(message.text)
        addressed = _ADDRESSED.fullmatch(phrase)
        if phrase not in self._commands and not (addressed and addressed[1] in self._commands):
            with contextlib.suppress(StoreError):
                latest = await conversation.change(key, lambda stop: stop and {**stop, "is_last": False})
                if conversation.turn is not None and conversation.turn.last_stop is None:
                    conversation.turn.last_stop = latest["token"] if latest else ""
            return None
        if conversation.turn is not None:
            conversation.turn.interrupt()
        stop = {"token": os.urandom(8).hex(), "is_last": True, "expires": conversation.clock() + _TTL}
        try:
            await conversation.change(key, lambda earlier: stop)
        except StoreError:
            return "I could not send the stop request, so the task may still be running. Please try again."
        return self._reply


def prequeue_interrupt(
    *, commands: str | Iterable[str] = ("/stop", "/cancel", "/abort", "/halt"), reply: str = "Stopped."
) -> Guard:
    """Stops the session's running turn at its next step when a message is one of `commands`."""
    stop_commands = StopCommands(replies.phrases("commands", commands), validate.text("reply", reply))
    return Guard("prequeue_interrupt", stop_commands, enabled=lambda message: not message.nested)


async def check_for_stop(conversation: ConversationState) -> None:
    """Interrupts the conversation's current turn if the store shows that the user asked to stop."""
    turn = conversation.turn
    if turn is None or turn.stopped:
        return
    with contextlib.suppress(StoreError):
        stop = await conversation.read(conversation.key_for(_TOPIC))
        if stop and (stop["is_last"] or turn.last_stop not in (None, stop["token"])):
            turn.interrupt()
        turn.last_stop = stop["token"] if stop else ""
