"""Serves the commonest hit without the chain: a plain read, at the top level, that is not yet a loop.

It only ever gives the answer that the chain would give, by the same rules. In any doubt it gives none.
"""

from typing import Any, NamedTuple

from governor_core.calls.cache import FRESH, staleness
from governor_core.calls.keying import is_keyed_by_arguments, tool_identity
from governor_core.calls.loops import Loops
from governor_core.calls.report import step_name
from governor_core.calls.results import unpack
from governor_core.declarations import Declarations
from governor_core.errors import Unrepresentable
from governor_core.events import EventKind, Events
from governor_core.keys import Caller, call_digest
from governor_core.ledger.ledger import Ledger
from governor_core.outcome import Outcome, Status
from governor_core.policy import Arguments, Read
from governor_core.stores.protocol import Clock
from governor_core.tools import Tool
from governor_core.turns import Turn

_MAX_ROUTES = 4096
_CACHED, _HIT = Status.CACHED, EventKind.HIT


class _Route(NamedTuple):
    identity: str
    read: Read


class Shortcut:
    def __init__(
        self,
        declarations: Declarations,
        ledger: Ledger,
        events: Events,
        loops: Loops | None,
        clock: Clock,
        max_bytes: int,
    ) -> None:
        self._declarations = declarations
        self._ledger = ledger
        self._events = events
        self._loops = loops
        self._clock = clock
        self._max_bytes = max_bytes
        # By the tool's id. The tool is kept beside its route, so that the id stays its own.
        self._routes: dict[int, tuple[Tool, _Route | None]] = {}

    def forget_routes(self) -> None:
        self._routes = {}

    def hit(
        self, caller: Caller, turn: Turn | None, tool: Tool, args: Arguments, step: object
    ) -> Outcome[Any] | None:
        """Raises `StoreError`."""
        route = (self._routes.get(id(tool)) or self._plan(tool))[1]
        if route is None or caller.wrote_unnamed:
            return None
        identity, read = route
        loops = turn and self._loops
        try:
            if tool.defaults:
                args = {**tool.defaults, **args}
            digest = call_digest(tool.name, args, read.ignore, self._max_bytes)
            if turn and loops and (turn.stopped or loops.reason_to_refresh(turn, digest, step)):
                return None
            began = turn.tally if turn else 0
            entry, survey = self._ledger.look(
                caller.key_for(identity + digest, read.share), (), caller.reader
            )
            if entry is None or staleness(entry, survey, self._clock(), None):
                return None
            outcome = unpack(entry.payload, _CACHED, FRESH)
        except Unrepresentable:
            return None
        verdict, result = None, entry.fingerprint
        if turn and loops and not (result and turn.note_first(digest, result, step)):
            verdict = loops.count(turn, outcome, tool.name, digest, result, read, step, began)
        if verdict or self._events.is_heard(_HIT):
            self._events.emit(
                _HIT,
                FRESH,
                tool.name,
                caller,
                saved=entry.seconds,
                turn=turn and turn.token,
                step=step_name(step),
                loop=verdict,
                arguments=args,
                result=outcome.value,
                fingerprint=result,
            )
        else:
            self._events.counting.add(tool.name, {_HIT: 1, "saved": entry.seconds})
        return outcome

    def _plan(self, tool: Tool) -> tuple[Tool, _Route | None]:
        read, route = self._declarations.fixed_policy(tool), None
        if (
            isinstance(read, Read)
            and read.ttl
            and not read.etag
            and tool.exists
            and is_keyed_by_arguments(tool, read)
        ):
            route = _Route(tool_identity(tool, read), read)
        if len(self._routes) >= _MAX_ROUTES:
            self.forget_routes()
        planned = self._routes[id(tool)] = (tool, route)
        return planned
