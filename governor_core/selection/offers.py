"""Tracks the tools that each conversation is offered. The list is fixed, or only grows."""

import contextlib
import functools
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from governor_core._util import forks, validate
from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache
from governor_core._util.runtime import Runtime, ThreadJob, value_of
from governor_core.chain.turns import Turn
from governor_core.errors import StoreError, Unrepresentable, Warnings
from governor_core.execution.circuit_breaker import Breakers
from governor_core.keys import codec, digests
from governor_core.keys.digests import Caller
from governor_core.policy import health_keys
from governor_core.policy.declarations import Declarations
from governor_core.policy.tool import Tool
from governor_core.quality.ranking import Ranking
from governor_core.selection.catalogue import MAX_REQUEST, Catalogue
from governor_core.selection.choosing import choose, choose_for_exchange, may_need_others, request_in
from governor_core.selection.exchanges import Exchange
from governor_core.selection.settings import Selection
from governor_core.stores.client.client import StoreClient, StoreScope
from governor_core.stores.protocol import OFFERS, Clock
from governor_core.telemetry.events import EventKind, Events
from governor_core.transcript import ToolOffer

FORMAT = 1

_TTL = 86400.0
_MAX_QUESTIONS = 50
_MAX_CATALOGUES = 32
_MAX_FIXED_LISTS = 4096


@dataclass
class _Offered:
    """A conversation's tools, and digests of the questions that they were chosen for.

    Attributes:
        key: The store key that this list was loaded from.
    """

    names: dict[str, None] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)
    key: str | None = None


class Offers:
    """Chooses the tools to offer at each model step, and stores each conversation's list."""

    def __init__(
        self,
        declarations: Declarations,
        ranking: Ranking,
        breakers: Breakers,
        client: StoreClient,
        events: Events,
        warnings: Warnings,
        clock: Clock,
    ) -> None:
        self._declarations = declarations
        self._ranking = ranking
        self._breakers = breakers
        self._client = client
        self._events = events
        self._warnings = warnings
        self._clock = clock
        self._catalogues: LRUCache[object, tuple[Catalogue, object]] = LRUCache(_MAX_CATALOGUES)
        self._fixed: LRUCache[str, _Offered] = LRUCache(_MAX_FIXED_LISTS)
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()

    async def search(
        self,
        runtime: Runtime,
        turn: Turn | None,
        selection: Selection,
        tools: Sequence[ToolOffer],
        request: str,
        among: Container[str] | None = None,
    ) -> list[tuple[ToolOffer, float]]:
        """Returns the tools that match one request, with their scores, ignoring the conversation so far."""
        by_name = {tool.name: tool for tool in tools if among is None or tool.name in among}
        catalogue = await self._catalogue(runtime, selection, tools)
        found = await choose(runtime, self._ranking, catalogue, request, selection.k, among=by_name)
        exact = {request.strip(): 1.0} if request.strip() in by_name else {}
        scores = {**exact, **{name: score for name, score in found if score > 0 and name not in exact}}
        _learn_on_success(turn, selection, catalogue, request, scores)
        return [(by_name[name], score) for name, score in scores.items()][: selection.k]

    def prefetch(
        self, scope: StoreScope, caller: Caller, questions: Sequence[str], transcript_id: str | None
    ) -> None:
        """Prefetches what `offer` reads."""
        keys = _keys_to_load(caller, questions, transcript_id)
        self._client.prefetch(scope, [("lookup", (key, (), caller.reader)) for key in keys])

    async def offer(
        self,
        scope: StoreScope,
        caller: Caller,
        turn: Turn | None,
        selection: Selection,
        tools: Sequence[ToolOffer],
        exchanges: Sequence[Exchange],
        needed: Sequence[str] = (),
        transcript_id: str | None = None,
        *,
        search_tool: ToolOffer | None = None,
        flush: bool = True,
    ) -> list[ToolOffer]:
        """Returns the tools to offer the model, after adding any that the latest question needs.

        `needed` are the tools that the request itself names. `search_tool` is added once a question may be
        about a tool that is left out.
        `transcript_id` is a digest of the transcript before the last question, as the previous turn gave it
        to `save_for_next_turn`. Without `flush`, saving the list is left to the scope's next round trip.
        """
        runtime, by_name = scope.runtime, {tool.name: tool for tool in tools if tool.local}
        self._warn_of_unknown(selection, tools)
        questions, last = [each.question for each in exchanges], (exchanges or [Exchange("")])[-1]
        keys = _store_keys(caller, questions)
        offered = await self._load(scope, caller, _keys_to_load(caller, questions, transcript_id))
        before = (len(offered.names), offered.asked[-1:])
        try:
            catalogue = await self._catalogue(runtime, selection, tools)
            fixed = _always_offered(selection, catalogue, by_name.values())
            offered.names.update((name, None) for name in by_name if name in fixed)
            await self._add_matches(
                runtime, offered, catalogue, selection.k, by_name.keys() - fixed, exchanges
            )
        except Exception as error:
            reason = f"every tool is offered, as the search raised {type(error).__name__}"
            self._events.emit(EventKind.SELECT, reason, None, caller, failed=True)
            return list(tools)
        equivalents = [
            name for each in offered.names if each in by_name for name in self._equivalents(by_name[each])
        ]
        if search_tool is not None:
            if by_name.keys() - offered.names and may_need_others(catalogue, last.question, offered.names):
                offered.names[search_tool.name] = None
            by_name[search_tool.name] = search_tool
        offered.names.update((name, None) for name in (*needed, *equivalents) if name in by_name)
        request = request_in(catalogue, last)
        _learn_on_success(turn, selection, catalogue, request, offered.names.keys() - fixed)
        chosen = [by_name[name] for name in offered.names if name in by_name]
        if before != (len(offered.names), offered.asked[-1:]) or offered.key != keys[0]:
            await self._save(scope, caller, [keys[0], keys[-1]], offered)
            if flush:
                await self._client.flush(scope)
            own = {tool.name for tool in tools if tool.local}
            reason = f"{len(own & offered.names.keys())} of {len(own)} tools are offered"
            self._events.emit(EventKind.SELECT, reason, None, caller)
        return [*(tool for tool in tools if not tool.local), *chosen]

    async def offer_once(
        self,
        scope: StoreScope,
        caller: Caller,
        turn: Turn | None,
        selection: Selection,
        tools: Sequence[ToolOffer],
        exchanges: Sequence[Exchange],
    ) -> Container[str]:
        """Returns the names of the tools that were picked for the conversation's first question."""
        # Each of the agents in one session has a list of its own.
        agent = digests.digest_of(str(selection.k), *selection.pinned, "", *sorted(t.name for t in tools))
        first = exchanges[0] if exchanges else Exchange("")
        by_question = digests.digest_of("fixed offers", caller.reader, agent, *first)
        by_session = caller.key_for(digests.digest_of("fixed offers", agent), "session")
        key = by_question if caller.lasts_one_run or not caller.has_id else by_session
        self._warn_of_unknown(selection, tools)
        with self._lock:
            offered = self._fixed.get(key)
        offered = offered or await self._load(scope, caller, [key])
        names = {tool.name for tool in tools if tool.local}
        try:
            catalogue = await self._catalogue(scope.runtime, selection, tools)
            always = _always_offered(selection, catalogue, (tool for tool in tools if tool.local))
            if offered.key is None:
                offered.names = dict.fromkeys(sorted(always))
                await self._add_matches(
                    scope.runtime, offered, catalogue, selection.k, names - always, [first]
                )
            if len(exchanges) == 1:
                request = request_in(catalogue, first)
                _learn_on_success(turn, selection, catalogue, request, offered.names.keys() - always)
            reason, failed = f"{len(names & offered.names.keys())} of {len(names)} tools are offered", False
        except Exception as error:
            offered = offered if offered.key else _Offered(dict.fromkeys(sorted(names)))
            reason, failed = f"every tool is offered, as the search raised {type(error).__name__}", True
        if offered.key is None:
            offered.key = key
            await self._save(scope, caller, [key], offered)
            self._events.emit(EventKind.SELECT, reason, None, caller, failed=failed)
        with self._lock:
            return self._fixed.setdefault(key, offered).names

    async def save_for_next_turn(self, scope: StoreScope, caller: Caller, transcript_id: str) -> None:
        """Saves the list of a session that lasts one run, so that the next turn can find it.

        The key is a digest of the whole transcript, which few other conversations share.
        """
        offered = await self._load(scope, caller, _store_keys(caller, [])[:1])
        await self._save(scope, caller, [_transcript_key(caller, transcript_id)], offered)
        await self._client.flush(scope)

    async def _add_matches(
        self,
        runtime: Runtime,
        offered: _Offered,
        catalogue: Catalogue,
        count: int,
        among: set[str],
        exchanges: Sequence[Exchange],
    ) -> None:
        """Adds to `offered` the best tools for each exchange that has not been searched for yet."""
        toolset = digests.digest_of(*sorted(among))
        # If nothing is stored for the conversation, its earlier exchanges are searched for too.
        for exchange in exchanges[-1:] if offered.asked else exchanges[-_MAX_QUESTIONS:] or [Exchange("")]:
            if (asked := digests.digest_of(toolset, *exchange)[:12]) in offered.asked:
                continue
            chosen = await choose_for_exchange(
                runtime, self._ranking, catalogue, exchange, count, among, offered.names
            )
            # In the catalogue's order, so that a change of health alone reorders nothing.
            offered.names.update((name, None) for name in catalogue.names if name in chosen)
            offered.asked = [*offered.asked, asked][-_MAX_QUESTIONS:]

    async def _catalogue(
        self, runtime: Runtime, selection: Selection, tools: Sequence[ToolOffer]
    ) -> Catalogue:
        """Returns the selection's own catalogue, or a cached one that is built from the agent's tools."""
        if selection.catalogue is not None:
            return selection.catalogue
        local = [tool for tool in tools if tool.local]
        key = (
            id(selection.embedder),
            *((tool.name, tool.description, self._health_key(tool)) for tool in local),
        )
        with self._lock:
            known = self._catalogues.get(key)
        if known is None:
            described = [{**as_dict(tool), "key": self._health_key(tool)} for tool in local]
            make = functools.partial(Catalogue, described, embedder=selection.embedder)
            built = value_of(await runtime.run(make, ThreadJob()))
            with self._lock:  # holding the embedder stops its id(), which is in the key, from being reused
                known = self._catalogues.setdefault(key, (built, selection.embedder))
        return known[0]

    def _health_key(self, offer: ToolOffer) -> str:
        """Returns the key of a tool's health record."""
        tool = offer.governed_as or Tool(offer.name)
        return health_keys.key_of(tool, self._declarations.fixed_policy(tool))

    def _equivalents(self, offer: ToolOffer) -> list[str]:
        """Returns the names of a tool's healthy equivalents if its circuit breaker is open."""
        return self._breakers.healthy_equivalents(self._health_key(offer))

    def _warn_of_unknown(self, selection: Selection, tools: Sequence[ToolOffer]) -> None:
        known = {tool.name for tool in tools}
        for name in set(selection.pinned) - known:
            suggestion = validate.suggestion(name, known)
            self._warnings.once(f"The pinned tool {name!r} is not one of this agent's tools.{suggestion}")

    async def _load(self, scope: StoreScope, caller: Caller, keys: Sequence[str]) -> _Offered:
        """Returns the list stored under the first of the keys that has one, or else an empty list."""
        for key in keys:
            with contextlib.suppress(StoreError, Unrepresentable, TypeError, ValueError):
                entry, _ = await self._client.lookup(scope, key, (), caller.reader)
                version, offered, asked = codec.decode(entry.payload) if entry else (None, [], [])
                if version == FORMAT:
                    return _Offered(dict.fromkeys(offered), asked, key)
        return _Offered()

    async def _save(self, scope: StoreScope, caller: Caller, keys: Sequence[str], offered: _Offered) -> None:
        """Defers saving the list under each of the keys, ignoring store failures."""
        with contextlib.suppress(StoreError, Unrepresentable):
            payload = codec.encode([FORMAT, list(offered.names), offered.asked])
            for key in keys:
                await self._client.put(scope, key, caller.reader, OFFERS, payload, _TTL, defer=True)


def as_dict(tool: ToolOffer) -> dict[str, Any]:
    """Returns a tool as the dict that `Catalogue` takes."""
    return {"name": tool.name, "description": tool.description, "parameters": tool.parameters}


def _always_offered(selection: Selection, catalogue: Catalogue, tools: Iterable[ToolOffer]) -> set[str]:
    searchable = set(catalogue.names)
    return {
        tool.name
        for tool in tools
        if tool.name in selection.pinned
        or tool.name not in searchable
        or (tool.governed_as and tool.governed_as.is_always_allowed)
    }


def _transcript_key(caller: Caller, transcript_id: str) -> str:
    return digests.digest_of("offers after", caller.reader, transcript_id)


def _keys_to_load(caller: Caller, questions: Sequence[str], transcript_id: str | None) -> list[str]:
    """Returns the keys under which a conversation's list may be, in order of preference."""
    keys = _store_keys(caller, questions)
    return [keys[0], *([_transcript_key(caller, transcript_id)] if transcript_id else []), *keys[1:-1]]


def _store_keys(caller: Caller, questions: Sequence[str]) -> list[str]:
    """Returns a list's store keys: by session, by the earlier questions if any, and by all the questions.

    The questions identify a conversation in which every turn is a separate session.
    """
    spans = [questions[:-1], questions] if len(questions) > 1 else [questions]
    by_questions = [digests.digest_of("offers", caller.reader, *span) for span in spans]
    return [caller.key_for("offers", "session"), *by_questions]


def _learn_on_success(
    turn: Turn | None, selection: Selection, catalogue: Catalogue, request: str, tools: Container[str]
) -> None:
    """Arranges for the catalogue to learn the request when one of `tools` succeeds in this turn."""
    if turn is not None and selection.learn:
        request = request[:MAX_REQUEST]
        turn.on_served = lambda name: catalogue._add_to_history(request, name) if name in tools else None
