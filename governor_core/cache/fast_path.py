"""Serves the commonest hit without the chain: a plain read, at the top level, that is not yet a loop.

It only ever gives the answer that the chain would give, by the same rules. In any doubt it gives none.
"""

import logging
import marshal
from typing import Any

from governor_core.cache import results
from governor_core.cache.stage import FRESH
from governor_core.chain.loops import Loops
from governor_core.chain.report import step_name
from governor_core.chain.route import HitMemo, Route
from governor_core.chain.turns import Turn
from governor_core.errors import Unrepresentable
from governor_core.keys import codec, digests
from governor_core.keys.digests import Caller
from governor_core.outcome import Outcome, Status
from governor_core.policy.effects import Arguments, Read
from governor_core.stores.client.client import StoreClient
from governor_core.stores.protocol import Clock, Entry
from governor_core.telemetry.events import EventKind, Events, LoopVerdict, logger

_MEMO_OVERHEAD = 550
_LONGEST_MEMO = 4096
_CACHED, _DEBUG = Status.CACHED, logging.DEBUG
_dumps, _new = marshal.dumps, object.__new__
# What `isEnabledFor` has answered. logging empties it whenever a level changes.
_logged: dict[int, bool] = getattr(logger, "_cache", {})


def suits(route: Route) -> bool:
    read = route.policy
    return isinstance(read, Read) and bool(read.ttl) and not read.etag and route.is_keyed_by_arguments


class FastPath:
    """`memo_bytes` bounds what it remembers of calls that were hits."""

    def __init__(
        self,
        client: StoreClient,
        events: Events,
        loops: Loops | None,
        clock: Clock,
        max_bytes: int,
        memo_bytes: int,
    ) -> None:
        self._fresh = client.fresh
        self._store: Any = client.store
        self._keeps_slots = client.is_infallible
        self._events = events
        self._loops = loops
        self._clock = clock
        self._max_bytes = max_bytes
        self._memo_bytes = self._room = memo_bytes
        self._memos: list[dict[bytes, HitMemo]] = []

    def forget(self) -> None:
        memos, self._memos, self._room = self._memos, [], self._memo_bytes
        for memo in memos:
            memo.clear()

    def hit(
        self, route: Route, caller: Caller, turn: Turn | None, args: Arguments, step: object
    ) -> Outcome[Any] | str | None:
        """A hit, or else the call's digest if that is known. Raises `StoreError`."""
        audience = caller.audiences[route.share]
        # marshal is only the quickest exact spelling of plain values. It never reaches a store.
        try:
            spelt = _dumps(args)  # type: ignore[arg-type]
        except ValueError:
            spelt = b""
        if (known := route.known.get(spelt)) is not None:
            digest = known.digest
            slot = known.slot if known.audience == audience else None
        else:
            try:
                encoded = digests.encoded_call(args, route.policy.ignore, self._max_bytes)
            except Unrepresentable:
                return None
            digest, slot = digests.digest_of_call(route.tool.name, encoded), None
        loops = self._loops
        if turn is not None and loops is not None:
            if turn.stopped or (digest in turn.calls and loops.reason_to_refresh(turn, digest, step)):
                return digest
            began = turn.tally
        fresh, clock = self._fresh, self._clock  # as a method call would not be specialised
        if slot is not None and slot.state is self._store._state and slot.reader == caller.reader:
            slot.used = True  # nothing has changed since the store last found it fresh
        else:
            own = known if known is not None and known.audience == audience else None
            key = own.key if own else caller.key_for(route.identity + digest, route.share)
            if (slot := fresh(key, caller.reader)) is None:
                return digest
            if own and self._keeps_slots:
                own.slot = slot
        entry = slot.entry
        if entry is None or entry.expires <= clock() or caller.wrote_anonymously:
            return digest
        payload: bytes | str = entry.payload
        result = entry.fingerprint
        if type(payload) is str:
            outcome: Outcome[Any] = _new(Outcome)  # with no call of Python code
            outcome.status, outcome.reason, outcome.notice = _CACHED, FRESH, None
            outcome._value = payload
        else:
            try:
                outcome = results.unpack(payload, _CACHED, FRESH)
            except Unrepresentable:
                return digest
        if known is None and spelt and not route.policy.ignore:
            self._remember(
                route, spelt, encoded, HitMemo(digest, audience, key, slot if self._keeps_slots else None)
            )
        verdict = None
        if turn is not None and loops is not None and not (result and turn.note_first(digest, result, step)):
            verdict = loops.count(turn, outcome, route.tool.name, digest, result, route.policy, step, began)
        if verdict or self._events.listeners or (_logged.get(_DEBUG, True) and logger.isEnabledFor(_DEBUG)):
            self._emit(route, caller, turn, args, step, entry, outcome, verdict)
        else:
            counts = route.counts
            counts["hit"] += 1
            counts["time_saved"] += entry.seconds
        return outcome

    def _remember(self, route: Route, spelt: bytes, encoded: bytes, known: HitMemo) -> None:
        # Only plain values, as marshal spells every kind of buffer as it does bytes.
        if len(spelt) > _LONGEST_MEMO or not codec.is_plain(encoded):
            return
        # Another thread may have changed a nested value between the two.
        if not _spells(spelt, encoded):
            return
        if self._room <= 0:
            self.forget()
        if not route.known:
            self._memos.append(route.known)
        route.known[spelt] = known
        self._room -= len(spelt) + _MEMO_OVERHEAD

    def _emit(
        self,
        route: Route,
        caller: Caller,
        turn: Turn | None,
        args: Arguments,
        step: object,
        entry: Entry,
        outcome: Outcome[Any],
        verdict: LoopVerdict | None,
    ) -> None:
        self._events.emit(
            EventKind.HIT,
            FRESH,
            route.name,
            caller,
            time_saved=entry.seconds,
            turn=turn and turn.token,
            step=step_name(step),
            loop=verdict,
            arguments=args,
            result=outcome.value,
            fingerprint=entry.fingerprint,
        )


def _spells(spelt: bytes, encoded: bytes) -> bool:
    try:
        return codec.encode_arguments(marshal.loads(spelt), len(encoded)) == encoded
    except Unrepresentable:
        return False
