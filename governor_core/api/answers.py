"""`Governor.answers`: preloads, exports, forgets and regenerates the answers that are replayed."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping

from governor_core._util import validate
from governor_core._util.runtime import ASYNC, BLOCKING, Runtime, run_sync
from governor_core._util.validate import Duration, Name, checked_name
from governor_core.cache import results
from governor_core.engine.engine import Engine
from governor_core.errors import StoreError, Unrepresentable
from governor_core.keys import marks
from governor_core.keys.digests import Caller, Share
from governor_core.outcome import Outcome, Status
from governor_core.replay import eligibility, stored
from governor_core.replay.settings import normalised
from governor_core.replay.stage import REGENERATING, Replayer
from governor_core.replay.stored import Pair
from governor_core.stores.client.client import StoreScope
from governor_core.stores.protocol import ANSWERS, QUESTIONS, Entry
from governor_core.telemetry.events import EventKind
from governor_core.transcript import Answer

Pairs = Mapping[str, str] | Iterable[Pair | tuple[str, str] | Mapping[str, str | None]]


class Answers:
    """A governor's stored answers, as `Governor.answers`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @contextlib.contextmanager
    def regenerate(self) -> Iterator[None]:
        """Skips replay inside a `with` block. The model is asked, and its answers replace the stored ones."""
        token = REGENERATING.set(True)
        try:
            yield
        finally:
            REGENERATING.reset(token)

    def forget(self, question: str | None = None, *, user: Name | None = None) -> None:
        """Forgets the answers to a question, those written for a user, or a question for one user."""
        run_sync(self._forget(BLOCKING, question, user))

    async def aforget(self, question: str | None = None, *, user: Name | None = None) -> None:
        """`forget` for async code."""
        await self._forget(ASYNC, question, user)

    def preload(self, pairs: Pairs, *, ttl: Duration | None = None) -> int:
        """Stores your own answers to questions that open a conversation, and returns how many it stored.

        They are replayed whatever the model, the prompt and the tools.

        Give a dict of questions and answers, or a list of tuples, `Pair` objects or dicts of a pair's fields.
        `ttl` defaults to that of replay. Raises `StoreError` if the store cannot be reached.
        """
        return run_sync(self._preload(BLOCKING, pairs, ttl))

    async def apreload(self, pairs: Pairs, *, ttl: Duration | None = None) -> int:
        """`preload` for async code."""
        return await self._preload(ASYNC, pairs, ttl)

    def export(self) -> list[Pair]:
        """Returns the stored answers that depend on no tool's result and no earlier turn, for `preload`.

        Raises `StoreError` if the store cannot be reached.
        """
        return run_sync(self._export(BLOCKING))

    async def aexport(self) -> list[Pair]:
        """`export` for async code."""
        return await self._export(ASYNC)

    @property
    def _replayer(self) -> Replayer:
        if self._engine.capabilities.replay is None:
            raise RuntimeError("replay is off; switch it on with Governor(replay=Replay())")
        return self._engine.capabilities.replay

    async def _forget(self, runtime: Runtime, question: str | None, user: Name | None) -> None:
        settings, client, scope = self._replayer.settings, self._engine.services.client, StoreScope(runtime)
        asker = Caller("", checked_name("user", user))
        if question is not None:
            for_all, for_one = marks.of_question(normalised(settings, validate.text("question", question)))
            mark, what = (
                (for_all, "a question") if user is None else (for_one + asker.reader, "a user's question")
            )
        elif user is not None:
            mark, what = marks.of_user(asker.reader), "a user's answers"
        else:
            raise TypeError("forget needs a question, user=, or both; Governor.clear() drops everything")
        await client.send(scope, client.hold((mark,), "forget()").end())
        self._engine.services.events.emit(EventKind.INVALIDATE, f"the application forgot {what}")
        if question is None:
            with contextlib.suppress(StoreError):  # what is left is never served, and expires by itself
                await self._erase(scope, mark)

    async def _erase(self, scope: StoreScope, mark: str) -> None:
        client = self._engine.services.client
        for kind in (ANSWERS, QUESTIONS):
            for key in await client.request(scope, client.store.keys, kind):
                entry, _ = await client.lookup(scope, key, (), "")
                if entry is not None and mark in entry.marks:
                    await client.request(scope, client.store.drop, key)

    async def _preload(self, runtime: Runtime, pairs: Pairs, ttl: Duration | None) -> int:
        replayer, scope = self._replayer, StoreScope(runtime)
        seconds = validate.seconds("ttl", replayer.settings.ttl if ttl is None else ttl, zero=False)
        if isinstance(pairs, str | Pair) or not isinstance(pairs, Iterable):
            raise TypeError(f"pairs must be a dict or a list of pairs; got a {type(pairs).__name__}")
        listed = pairs.items() if isinstance(pairs, Mapping) else pairs
        # All are checked before any is stored.
        ready = [self._prepared(number, given) for number, given in enumerate(listed, 1)]
        for pair, question, payload in ready:
            owner = Caller("", pair.user)
            share: Share = "everyone" if pair.user is None else "user"
            watched = marks.of_question(question) + (
                () if pair.user is None else (marks.of_user(owner.reader),)
            )
            key = owner.key_for(stored.identity_of(stored.PRELOADED, question, None), share)
            await self._engine.services.client.put(
                scope, key, owner.reader, ANSWERS, payload, seconds, watched, share
            )
            if replayer.near is not None:
                place = owner.key_for(stored.PRELOADED, share)
                await replayer.near.add(scope, place, question, watched, seconds)
        return len(ready)

    def _prepared(self, number: int, given: object) -> tuple[Pair, str, bytes]:
        try:
            if isinstance(given, Mapping):
                given = Pair(**given)
            elif isinstance(given, tuple | list):
                given = Pair(*given)
            if not isinstance(given, Pair):
                raise TypeError(f"it must be a question and its answer; got a {type(given).__name__}")
            pair = Pair(
                validate.text("its question", given.question),
                validate.text("its answer", given.answer),
                checked_name("its user", given.user),
            )
            if eligibility.has_markup(pair.answer):
                raise ValueError("its answer holds tool-call markup")
            value = Outcome(Status.EXECUTED, "", stored.to_value(Answer(pair.answer), pair))
            payload = results.pack(value, self._engine.services.config.max_value_bytes)
        except (TypeError, ValueError, Unrepresentable) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"pair {number} cannot be preloaded, so none was: {error}") from None
        return pair, normalised(self._replayer.settings, pair.question), payload

    async def _export(self, runtime: Runtime) -> list[Pair]:
        settings, client, scope = self._replayer.settings, self._engine.services.client, StoreScope(runtime)
        found: dict[tuple[str, str], tuple[tuple[bool, float], Pair]] = {}
        for key in await client.request(scope, client.store.keys, ANSWERS):
            entry, _ = await client.lookup(scope, key, (), "")
            if (
                entry is None
                or entry.expires <= self._engine.services.clock()
                or not (pair := _pair_in(entry))
            ):
                continue
            owner, question = Caller("", pair.user), normalised(settings, pair.question)
            _, survey = await client.lookup(scope, None, entry.marks, owner.reader)
            # Of several answers to one question, a preloaded one is what is replayed; else take the newest.
            rank = (key.startswith(stored.identity_of(stored.PRELOADED, question, None)), entry.expires)
            rival = found.get((pair.user or "", question))
            if survey.allows(entry.stamp) and (rival is None or rival[0] < rank):
                found[pair.user or "", question] = (rank, pair)
        return [found[name][1] for name in sorted(found)]


def _pair_in(entry: Entry) -> Pair | None:
    try:
        return stored.to_pair(results.unpack(entry.payload, Status.CACHED, "").value)
    except Unrepresentable:
        return None
