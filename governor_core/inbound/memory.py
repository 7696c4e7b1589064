"""Remembers what became of a user's messages, for applications that send their own copy of the history."""

import contextlib
from collections.abc import Mapping
from typing import NamedTuple

from governor_core.chain.conversation import FORMAT, ConversationState
from governor_core.errors import StoreError, Unrepresentable
from governor_core.inbound.message import WITHHELD
from governor_core.keys import codec, digests
from governor_core.stores.protocol import REWRITES
from governor_core.transcript import Message

_KEPT_FOR = 7 * 86400.0
_MAX_REWRITES = 100
_MAX_CHARACTERS = 500_000


class Verdict(NamedTuple):
    """What a message became. `reply` is what answered one that was withheld."""

    text: str
    reply: str = ""

    def fits(self, following: Message | None) -> bool:
        """An equal message may have passed at another time. It was then answered otherwise."""
        if self.text != WITHHELD or following is None or following.role != "assistant":
            return True
        return not following.calls and following.text.strip() == self.reply.strip()


async def verdicts_at(conversation: ConversationState) -> dict[str, Verdict]:
    """By the digest of a message's text."""
    with contextlib.suppress(StoreError, Unrepresentable, TypeError, ValueError):
        entry, _ = await conversation.client.lookup(
            conversation.scope, _key(conversation), (), conversation.caller.reader
        )
        version, verdicts = codec.decode(entry.payload) if entry else (None, {})
        if version == FORMAT:
            return {name: Verdict(*each) for name, each in verdicts.items()}
    return {}


async def remember(conversation: ConversationState, verdicts: Mapping[str, Verdict]) -> None:
    """`verdicts` are by the messages' texts."""
    earlier = await verdicts_at(conversation)
    kept = list({**earlier, **{digests.digest_of(text): each for text, each in verdicts.items()}}.items())
    del kept[:-_MAX_REWRITES]
    while len(kept) > 1 and sum(len(each.text) for _, each in kept) > _MAX_CHARACTERS:
        del kept[0]
    with contextlib.suppress(StoreError, Unrepresentable):
        payload = codec.encode([FORMAT, {name: list(each) for name, each in kept}])
        await conversation.client.put(
            conversation.scope, _key(conversation), conversation.caller.reader, REWRITES, payload, _KEPT_FOR
        )


def _key(conversation: ConversationState) -> str:
    return conversation.caller.key_for("rewrites", "user" if conversation.caller.lasts_one_run else "session")
