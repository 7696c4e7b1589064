"""Remembers how each question was last asked, so that a miss can say which part differed."""

import contextlib

from governor_core.chain.call import Call
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import codec, digests
from governor_core.replay.request_key import Outline
from governor_core.stores.client.client import Ledger
from governor_core.stores.protocol import QUESTIONS, Clock

_UNKNOWN = "no stored answer"


class Reasons:
    def __init__(self, ledger: Ledger, clock: Clock) -> None:
        self._ledger = ledger
        self._clock = clock

    async def explain(self, call: Call, outline: Outline) -> str:
        """Why a step that was just stored had found nothing. It is what the next one is compared with."""
        assert call.entry is not None
        key = call.caller.key_for(
            digests.digest_of("outline", outline.question, str(outline.steps)), call.share
        )
        reader, reason = call.caller.reader, None
        with contextlib.suppress(StoreError):
            earlier, _ = await self._ledger.lookup(call.visit, key, (), reader)
            with contextlib.suppress(Unrepresentable, TypeError):
                reason = outline.differences(codec.decode(earlier.payload)) if earlier else None
            ours = call.entry._replace(tool=QUESTIONS, payload=codec.encode(dict(outline.parts)))
            await self._ledger.ask(
                call.visit, self._ledger.store.save, key, ours, reader, ours.expires - self._clock()
            )
        return reason or _UNKNOWN + _audience(call)


def _audience(call: Call) -> str:
    if call.share == "user" and call.caller.user is None:
        return " for this session, which has no user to share with"
    return "" if call.share == "everyone" else f" for this {call.share}"
