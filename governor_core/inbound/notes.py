"""Notes to the model that no tool result can carry, such as that a parked call was dropped.

A note is added to the last message of the next request, and to the same message in each later request, so
that what was sent never changes. The application's transcript does not hold it.
"""

import contextlib
from collections import Counter
from collections.abc import Sequence

from governor_core.chain.conversation import ConversationState, Fields
from governor_core.errors import StoreError
from governor_core.keys import digests
from governor_core.transcript import Message

_TOPIC = "notes"
_TTL = 7 * 86400.0
_MAX_NOTES = 50


def prefetch(conversation: ConversationState) -> None:
    conversation.prefetch(conversation.key_for(_TOPIC))


async def add(conversation: ConversationState, text: str) -> None:
    def with_note(record: Fields | None) -> Fields:
        notes = [*(record["notes"] if record else ()), [None, text]][-_MAX_NOTES:]
        return {"notes": notes, "expires": conversation.clock() + _TTL}

    with contextlib.suppress(StoreError):
        await conversation.change(conversation.key_for(_TOPIC), with_note)


async def apply(conversation: ConversationState, messages: Sequence[Message]) -> Sequence[Message]:
    """Returns the messages with their notes, or `messages` itself if they have none."""
    places: list[str] = []

    def placed(record: Fields | None) -> Fields | None:
        if record is None:
            return None
        places[:] = _places(messages)
        said = [place for place, each in zip(places, messages, strict=True) if each.role != "system"]
        last = said[-1] if said else None
        return {**record, "notes": [[place or last, text] for place, text in record["notes"]]}

    try:
        record = placed(await conversation.change(conversation.key_for(_TOPIC), placed))
    except StoreError:
        return messages
    if record is None or not any(place in places for place, _ in record["notes"]):
        return messages
    noted: list[Message] = []
    for message, place in zip(messages, places, strict=True):
        note = "\n".join(f"[toolgovernor] {text}" for at, text in record["notes"] if at == place)
        if note and message.role == "assistant":
            noted += [message, Message("user").with_parts(note)]
        else:
            noted.append(message.with_text(f"{message.spoken}\n\n{note}") if note else message)
    return tuple(noted)


def _places(messages: Sequence[Message]) -> list[str]:
    """Names each message by its text and the one before, so that the name outlasts a trimmed history."""
    seen: Counter[str] = Counter()
    places, before = [], ""
    for message in messages:
        name = digests.digest_of(before, message.role, message.text)[:16]
        seen[name] += 1
        places.append(f"{name} {seen[name]}")
        before = before if message.role == "system" else message.text
    return places
