"""What a conversation's tools are picked for: each message of the user's, with the words that it answers."""

from collections.abc import Iterable
from typing import NamedTuple

from governor_core.transcript import Message

# A model makes its offer or asks its question at the end of a message.
_CLOSING_CHARACTERS = 300


class Exchange(NamedTuple):
    """A user's message, and the end of the model's message before it."""

    question: str
    lead: str = ""


def exchanges_in(messages: Iterable[Message | str]) -> list[Exchange]:
    """Returns one exchange for each of the user's messages. Plain text counts as the user's."""
    found, lead = [], ""
    for each in messages:
        message = Message("user", each) if isinstance(each, str) else each
        if message.role == "user":
            found.append(Exchange(message.text, lead))
            lead = ""
        elif message.role == "assistant":
            lead = message.text.strip()[-_CLOSING_CHARACTERS:] or lead
    return found
