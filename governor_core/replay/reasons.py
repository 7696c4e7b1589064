"""Explains replay misses, by comparing a request with the last one that asked the same question."""

import contextlib

from governor_core.cache.state import CacheState
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import codec, digests
from governor_core.replay.request_key import RequestKey
from governor_core.stores.client.client import StoreClient
from governor_core.stores.protocol import QUESTIONS, Clock

_NO_STORED_ANSWER = "no stored answer"


class MissReasons:
    """Stores the digests of each request's parts, and reports which of them changed."""

    def __init__(self, client: StoreClient, clock: Clock) -> None:
        self._client = client
        self._clock = clock

    def prefetch(self, state: CacheState, request_key: RequestKey) -> None:
        """Prefetches what `explain` reads."""
        self._client.prefetch(state.scope, [("lookup", (_key(state, request_key), (), state.caller.reader))])

    async def explain(self, state: CacheState, request_key: RequestKey) -> str:
        """Returns why a step whose answer was just stored had missed, and saves its key for the next miss."""
        assert state.entry is not None
        key, reader, reason = _key(state, request_key), state.caller.reader, None
        with contextlib.suppress(StoreError):
            earlier, _ = await self._client.lookup(state.scope, key, (), reader)
            with contextlib.suppress(Unrepresentable, TypeError):
                reason = request_key.differences(codec.decode(earlier.payload)) if earlier else None
            entry = state.entry._replace(tool=QUESTIONS, payload=codec.encode(dict(request_key.parts)))
            await self._client.defer(
                state.scope, ("save", (key, entry, reader, entry.expires - self._clock()))
            )
        return reason or _NO_STORED_ANSWER + _audience(state)


def _key(state: CacheState, request_key: RequestKey) -> str:
    identity = digests.digest_of("outline", request_key.question, str(request_key.steps))
    return state.caller.key_for(identity, state.share)


def _audience(state: CacheState) -> str:
    """Returns the end of a miss's reason, which says whose stored answers were searched."""
    if state.share == "user" and state.caller.user is None:
        return " for this session, which has no user to share with"
    return "" if state.share == "everyone" else f" for this {state.share}"
