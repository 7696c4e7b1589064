"""The tools that a conversation is offered: a list that only grows, and keeps its order."""

import contextlib
import functools
import threading
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

from governor_core._util import forks, validate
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
from governor_core.selection.choosing import choose
from governor_core.selection.settings import Selection
from governor_core.stores.client.client import StoreClient, StoreScope
from governor_core.stores.protocol import OFFERS, Clock
from governor_core.telemetry.events import EventKind, Events
from governor_core.transcript import ToolOffer

FORMAT = 1

_KEPT_FOR = 86400.0
_QUESTIONS_KEPT = 50
_MAX_CATALOGUES = 32


@dataclass
class _Offered:
    """A conversation's tools, and digests of the questions that they were chosen for.

    Attributes:
        place: The key under which they were found.
    """

    names: dict[str, None] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)
    place: str | None = None


class Offers:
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
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = threading.Lock()

    async def search(
        self,
        runtime: Runtime,
        turn: Turn | None,
        selection: Selection,
        tools: Sequence[ToolOffer],
        request: str,
    ) -> list[tuple[ToolOffer, float]]:
        """The tools that match one request, with their scores, and with no memory of the conversation."""
        by_name = {tool.name: tool for tool in tools}
        catalogue = await self._catalogue(runtime, selection, tools)
        found = await choose(runtime, self._ranking, catalogue, request, selection.k, among=by_name)
        exact = {request.strip(): 1.0} if request.strip() in by_name else {}
        scores = {**exact, **{name: score for name, score in found if score > 0 and name not in exact}}
        _learn_from(turn, selection, catalogue, request, scores)
        return [(by_name[name], score) for name, score in scores.items()][: selection.k]

    async def offer(
        self,
        scope: StoreScope,
        caller: Caller,
        turn: Turn | None,
        selection: Selection,
        tools: Sequence[ToolOffer],
        questions: Sequence[str],
        needed: Sequence[str] = (),
        trail: str | None = None,
    ) -> list[ToolOffer]:
        """`questions` are the user's so far, and `needed` the tools that the request itself names.

        `trail` names the transcript before the last question, as `leave` was given it.
        """
        runtime, by_name = scope.runtime, {tool.name: tool for tool in tools if tool.local}
        self._warn_of_unknown(selection, tools)
        places = _places(caller, questions)
        offered = await self._recall(
            scope, caller, [places[0], *([_at_end_of(caller, trail)] if trail else []), *places[1:-1]]
        )
        before = (len(offered.names), offered.asked[-1:])
        try:
            catalogue = await self._catalogue(runtime, selection, tools)
            fixed = {
                *selection.pinned,
                *(by_name.keys() - catalogue.names),
                *(tool.name for tool in tools if tool.governed_as and tool.governed_as.is_always_allowed),
            }
            offered.names.update((name, None) for name in by_name if name in fixed)
            await self._grow(runtime, offered, catalogue, selection.k, by_name.keys() - fixed, questions)
        except Exception as error:
            reason = f"every tool is offered, as the search raised {type(error).__name__}"
            self._events.emit(EventKind.SELECT, reason, None, caller, failed=True)
            return list(tools)
        stand_ins = [
            name for each in offered.names if each in by_name for name in self._stand_ins(by_name[each])
        ]
        offered.names.update((name, None) for name in (*needed, *stand_ins) if name in by_name)
        _learn_from(
            turn, selection, catalogue, questions[-1] if questions else "", offered.names.keys() - fixed
        )
        chosen = [by_name[name] for name in offered.names if name in by_name]
        if before != (len(offered.names), offered.asked[-1:]) or offered.place != places[0]:
            await self._remember(scope, caller, [places[0], places[-1]], offered)
            self._events.emit(
                EventKind.SELECT, f"{len(chosen)} of {len(by_name)} tools are offered", None, caller
            )
        return [*(tool for tool in tools if not tool.local), *chosen]

    async def leave(self, scope: StoreScope, caller: Caller, trail: str) -> None:
        """Files a one-run session's list under its whole transcript, which few others have too."""
        offered = await self._recall(scope, caller, _places(caller, [])[:1])
        await self._remember(scope, caller, [_at_end_of(caller, trail)], offered)

    async def _grow(
        self,
        runtime: Runtime,
        offered: _Offered,
        catalogue: Catalogue,
        count: int,
        among: set[str],
        questions: Sequence[str],
    ) -> None:
        toolset = digests.digest_of(*sorted(among))
        # A conversation of which nothing is remembered is gone through from its start.
        for question in questions[-1:] if offered.asked else questions[-_QUESTIONS_KEPT:] or [""]:
            if (asked := digests.digest_of(toolset, question)[:12]) in offered.asked:
                continue
            found = await choose(
                runtime, self._ranking, catalogue, question, count, among=among, offered=offered.names
            )
            # "Yes" matches nothing and adds nothing, unless the model would be left with no tool.
            matching = {name for name, score in found if score > 0}
            chosen = matching or ({name for name, _ in found} if among.isdisjoint(offered.names) else set())
            # In the catalogue's order, so that a change of health alone reorders nothing.
            offered.names.update((name, None) for name in catalogue.names if name in chosen)
            offered.asked = [*offered.asked, asked][-_QUESTIONS_KEPT:]

    async def _catalogue(
        self, runtime: Runtime, selection: Selection, tools: Sequence[ToolOffer]
    ) -> Catalogue:
        if selection.catalogue is not None:
            return selection.catalogue
        local = [tool for tool in tools if tool.local]
        key = (id(selection.embedder), *((tool.name, tool.description, self._key_of(tool)) for tool in local))
        with self._lock:
            known = self._catalogues.get(key)
        if known is None:
            described = [{**as_dict(tool), "key": self._key_of(tool)} for tool in local]
            make = functools.partial(Catalogue, described, embedder=selection.embedder)
            new_tuple = value_of(await runtime.run(make, ThreadJob()))
            with self._lock:  # the embedder is kept, so that its id stays its own
                known = self._catalogues.setdefault(key, (new_tuple, selection.embedder))
        return known[0]

    def _key_of(self, offer: ToolOffer) -> str:
        tool = offer.governed_as or Tool(offer.name)
        return health_keys.key_of(tool, self._declarations.fixed_policy(tool))

    def _stand_ins(self, offer: ToolOffer) -> list[str]:
        return self._breakers.healthy_equivalents(self._key_of(offer))

    def _warn_of_unknown(self, selection: Selection, tools: Sequence[ToolOffer]) -> None:
        known = {tool.name for tool in tools}
        for name in set(selection.pinned) - known:
            self._warnings.once(
                f"The pinned tool {name!r} is none of this agent's.{validate.suggestion(name, known)}"
            )

    async def _recall(self, scope: StoreScope, caller: Caller, places: Sequence[str]) -> _Offered:
        for key in places:
            with contextlib.suppress(StoreError, Unrepresentable, TypeError, ValueError):
                entry, _ = await self._client.lookup(scope, key, (), caller.reader)
                version, offered, asked = codec.decode(entry.payload) if entry else (None, [], [])
                if version == FORMAT:
                    return _Offered(dict.fromkeys(offered), asked, key)
        return _Offered()

    async def _remember(
        self, scope: StoreScope, caller: Caller, places: Sequence[str], offered: _Offered
    ) -> None:
        with contextlib.suppress(StoreError, Unrepresentable):
            payload = codec.encode([FORMAT, list(offered.names), offered.asked])
            for key in places:
                await self._client.put(scope, key, caller.reader, OFFERS, payload, _KEPT_FOR)


def as_dict(tool: ToolOffer) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "parameters": tool.parameters}


def _at_end_of(caller: Caller, trail: str) -> str:
    return digests.digest_of("offers after", caller.reader, trail)


def _places(caller: Caller, questions: Sequence[str]) -> list[str]:
    """Where a list is kept: under its session, and under its questions until the last and with it.

    The questions name a conversation whose every turn is a session of its own.
    """
    spans = [questions[:-1], questions] if len(questions) > 1 else [questions]
    by_questions = [digests.digest_of("offers", caller.reader, *span) for span in spans]
    return [caller.key_for("offers", "session"), *by_questions]


def _learn_from(
    turn: Turn | None, selection: Selection, catalogue: Catalogue, request: str, tools: Container[str]
) -> None:
    if turn is not None and selection.learn:
        request = request[:MAX_REQUEST]
        turn.on_served = lambda name: catalogue._note(request, name) if name in tools else None
