"""Remembers which user messages were rewritten or withheld.

An application that sends its own copy of the history sends the original texts again, so the same changes must
be applied to each later request.
"""

import contextlib
from collections.abc import Mapping
from typing import NamedTuple

from governor_core.chain.conversation import FORMAT, ConversationState
from governor_core.errors import StoreError, Unrepresentable
from governor_core.inbound.message import WITHHELD
from governor_core.keys import codec, digests
from governor_core.stores.protocol import REWRITES
from governor_core.transcript import Message

_TTL = 7 * 86400.0
_MAX_REWRITES = 100
_MAX_CHARACTERS = 500_000


class Rewrite(NamedTuple):
    """The text that replaced a message. If the message was withheld, `reply` is the reply that it got."""

    text: str
    reply: str = ""

    def applies_to(self, following: Message | None) -> bool:
        """Returns whether this record applies to a message, given the message that follows it.

        An identical message may have passed at another time. If so, it got a different reply.
        """
        if self.text != WITHHELD or following is None or following.role != "assistant":
            return True
        return not following.calls and following.text.strip() == self.reply.strip()


def prefetch_rewrites(conversation: ConversationState) -> None:
    lookup = (_key(conversation), (), conversation.caller.reader)
    conversation.client.prefetch(conversation.scope, [("lookup", lookup)])


async def load_rewrites(conversation: ConversationState) -> dict[str, Rewrite]:
    """Returns the stored rewrites by the digest of each original text, or none if the store fails."""
    with contextlib.suppress(StoreError, Unrepresentable, TypeError, ValueError):
        with conversation.scope.unbounded():  # a slow store must not bring a blocked message back
            entry, _ = await conversation.client.lookup(
                conversation.scope, _key(conversation), (), conversation.caller.reader
            )
        version, rewrites = codec.decode(entry.payload) if entry else (None, {})
        if version == FORMAT:
            return {name: Rewrite(*each) for name, each in rewrites.items()}
    return {}


async def save_rewrites(conversation: ConversationState, rewrites: Mapping[str, Rewrite]) -> None:
    """Stores rewrites, given by their original texts, and drops the oldest beyond the size limits."""
    earlier = await load_rewrites(conversation)
    kept = list({**earlier, **{digests.digest_of(text): each for text, each in rewrites.items()}}.items())
    del kept[:-_MAX_REWRITES]
    while len(kept) > 1 and sum(len(each.text) for _, each in kept) > _MAX_CHARACTERS:
        del kept[0]
    with contextlib.suppress(StoreError, Unrepresentable):
        payload = codec.encode([FORMAT, {name: list(each) for name, each in kept}])
        await conversation.client.put(
            conversation.scope, _key(conversation), conversation.caller.reader, REWRITES, payload, _TTL
        )


def _key(conversation: ConversationState) -> str:
    return conversation.caller.key_for("rewrites", "user" if conversation.caller.lasts_one_run else "session")
