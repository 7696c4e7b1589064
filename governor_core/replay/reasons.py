"""Remembers how each question was last asked, so that a miss can say which part differed."""

import contextlib

from governor_core.cache.state import CacheState
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import codec, digests
from governor_core.replay.request_key import RequestKey
from governor_core.stores.client.client import StoreClient
from governor_core.stores.protocol import QUESTIONS, Clock

_UNKNOWN = "no stored answer"


class Reasons:
    def __init__(self, client: StoreClient, clock: Clock) -> None:
        self._client = client
        self._clock = clock

    async def explain(self, state: CacheState, request_key: RequestKey) -> str:
        """Why a step that was just stored had found nothing. It is what the next one is compared with."""
        assert state.entry is not None
        key = state.caller.key_for(
            digests.digest_of("outline", request_key.question, str(request_key.steps)), state.share
        )
        reader, reason = state.caller.reader, None
        with contextlib.suppress(StoreError):
            earlier, _ = await self._client.lookup(state.scope, key, (), reader)
            with contextlib.suppress(Unrepresentable, TypeError):
                reason = request_key.differences(codec.decode(earlier.payload)) if earlier else None
            ours = state.entry._replace(tool=QUESTIONS, payload=codec.encode(dict(request_key.parts)))
            await self._client.request(
                state.scope, self._client.store.save, key, ours, reader, ours.expires - self._clock()
            )
        return reason or _UNKNOWN + _audience(state)


def _audience(state: CacheState) -> str:
    if state.share == "user" and state.caller.user is None:
        return " for this session, which has no user to share with"
    return "" if state.share == "everyone" else f" for this {state.share}"
