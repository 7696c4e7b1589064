"""Plays traced calls through a real engine, in memory, on the trace's own time."""

import copy
import functools
import itertools
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

from governor_core._util.runtime import BLOCKING, run_sync
from governor_core.api import policy_file
from governor_core.api.governor import Governor
from governor_core.cache.from_result import known_from
from governor_core.cache.stage import ReadStage
from governor_core.chain.route import MAX_NAME
from governor_core.chain.turns import Turn
from governor_core.engine.call_chain import CALL_STAGES
from governor_core.insight.traces.call import TracedCall
from governor_core.keys import marks
from governor_core.keys.digests import Caller
from governor_core.outcome import NOTHING, Outcome, Status
from governor_core.policy.effects import Declaration, Effect, Read
from governor_core.policy.tool import HookLevel, Reply, Tool, ToolCall
from governor_core.read_ahead.settings import ReadAhead
from governor_core.spend.prices import Prices
from governor_core.stores.memory import MemoryStore
from governor_core.stores.protocol import Clock

Policy: TypeAlias = str | os.PathLike[str] | Mapping[str, Declaration] | None

_OPTIONS = ("loops", "grace", "max_value_bytes")
# These need the real tool, its real results or a person.
_UNPLAYABLE = {
    **dict.fromkeys(("timeout", "retry", "breaker", "batch", "etag", "is_error", "is_mistake")),
    "not_applied": (),
    "confirm": False,
}
# In a trace no two calls overlap, and no tool's health is at stake.
_STAGES = [
    row._replace(build=lambda c: ReadStage(c.services, c.cache, merge=False)) if row.name == "cache" else row
    for row in CALL_STAGES
    if row.name != "health"
]
_UNRECORDED = "\0unrecorded "
_NO_DATA = object()
_CACHED, _EXECUTED = Status.CACHED, Status.EXECUTED
_MAX_REMEMBERED = 20_000
_MAX_UNDONE = 10_000


class _Store(MemoryStore):
    """Its graces can be let pass, in a trace with no times, without any result expiring."""

    ahead = 0.0

    def open(self, namespace: str, clock: Clock | None) -> None:
        assert clock is not None
        super().open(namespace, lambda: clock() + self.ahead)

    def weakness(self) -> None:
        return None


class Player:
    def __init__(self, policy: Policy) -> None:
        self._now = 0.0
        self.held_back = 0
        self._store = _Store()
        given: dict[str, Any] = {"tools": policy or {}}
        if isinstance(policy, str | os.PathLike):
            given = policy_file.read(policy, Governor, ["store"])
        declared = {
            name: _playable(each) for name, each in given.get("tools", {}).items() if each is not None
        }
        options: dict[str, Any] = {name: given[name] for name in _OPTIONS if name in given}
        self.governor = Governor(declared, store=self._store, clock=lambda: self._now, **options)
        self.prices = Prices(given.get("prices"))
        self.read_ahead: ReadAhead | None = given.get("read_ahead")
        self._engine = self.governor._engine
        self._engine.use_stages(calls=_STAGES)
        self._callers = functools.lru_cache(_MAX_REMEMBERED)(Caller)
        self._tools = functools.lru_cache(_MAX_REMEMBERED)(_tool)
        self._unique = itertools.count()
        self._last = TracedCall("", None, None, "", "")
        self._caller = Caller("", None)
        self._turn: Turn | None = None
        self._written: list[list[str] | None] = []

    def play(self, call: TracedCall) -> tuple[Outcome[Any], bool | None] | None:
        """What the governor does, and for a hit that can be checked whether it is stale. None for no call."""
        if not call.is_call:
            self._apply_event(call)
            return None
        if not call.ran and call.recorded is not None and call.recorded["kind"] not in ("hit", "join"):
            self.held_back += 1  # so it has no result, and changed nothing
            return None
        last = self._last
        if call.conversation != last.conversation or call.turn != last.turn or call.user != last.user:
            self._enter(call)
        self._last = call
        if call.at is not None:
            self._now = call.at - (call.seconds or 0.0)
        tool = self._tools(
            call.tool, call.world if call.recorded is None else str(call.recorded.get("namespace"))
        )
        args = {_UNRECORDED: next(self._unique)} if call.args is None else call.args
        result = call.result if call.recorded is None else call.comparable
        outcome = self._send(tool, args, call, result)
        if outcome.status is not _CACHED:
            if call.world is not None or outcome.status is not _EXECUTED:
                self._note_write(tool, args, call, outcome)
            return outcome, None
        served = outcome.value
        if not call.ran or result is NOTHING or (type(served) is str and served.startswith(_UNRECORDED)):
            self._engine.services.events.counters.add(call.tool[:MAX_NAME], {"characters": call.characters})
            return outcome, None
        stale = call.raised or not (served == result or repr(served) == repr(result))  # NaN equals nothing
        self._engine.services.events.counters.add(
            call.tool[:MAX_NAME], {"checked": 1, "stale": stale, "characters": call.characters}
        )
        return outcome, stale

    def is_read(self, tool: str, args: dict[str, Any]) -> bool:
        """Returns whether the policy declares this call a read."""
        policy = self._engine.services.declarations.policy_for(self._tools(tool, None), args)[0]
        return isinstance(policy, Read)

    def _send(self, tool: Tool, args: dict[str, Any], call: TracedCall, result: Any) -> Outcome[Any]:
        def invoke() -> Any:
            self._now += call.seconds or 0.0
            value = f"{_UNRECORDED}{next(self._unique)}" if result is NOTHING else result
            if call.recorded is not None and call.recorded.get("storable") is False:
                return Reply(value=value, unstorable="its arguments or its result cannot be stored")
            if call.raised:
                return Reply(value=value, failed=True)
            if result is not NOTHING and result is call.result:
                return value
            # The value is only a stand-in, in which no resource or ttl must be looked for.
            return Reply(value=value, data=_NO_DATA if call.result in (NOTHING, None) else call.result)

        begun = self._engine.call(
            BLOCKING, self._caller, self._turn, ToolCall(tool=tool, args=args, invoke=invoke), call.step
        )
        return begun if isinstance(begun, Outcome) else run_sync(begun)

    def _enter(self, call: TracedCall) -> None:
        if call.conversation != self._last.conversation and call.at is None:
            self._undo_writes()
            self._store.ahead += self._engine.services.config.grace + 1
        self._caller, self._turn = self._callers(call.conversation, call.user), None
        if call.turn is not None:
            key, turns = f"{self._caller.audiences['session']} {call.turn}", self._engine.services.turns
            self._turn = turns.get(key) or turns.start(key)

    def _undo_writes(self) -> None:
        """The next episode begins from its world's first state."""
        written, self._written = self._written, []
        resources = {"*"} if len(written) > _MAX_UNDONE else set()
        for named in written:
            resources.update(["*"] if named is None else named)
        if resources:
            self._invalidate(marks.changed_from_outside(list(resources)), "a new episode")

    def _note_write(self, tool: Tool, args: dict[str, Any], call: TracedCall, outcome: Outcome[Any]) -> None:
        policy = self._engine.services.declarations.policy_for(tool, args)[0]
        if isinstance(policy, Read):
            return
        named = _resources(policy, args, call, failed=call.raised or outcome.failed)
        if call.world is not None and len(self._written) <= _MAX_UNDONE:
            self._written.append(named)
        # The governor would have held it back, but in the trace it ran, and later results show that.
        if outcome.status is not _EXECUTED:
            self._invalidate(marks.changed_by_write(named, self._caller.reader), call.tool)

    def _invalidate(self, changed: marks.Marks, cause: str) -> None:
        self._engine.services.client.enqueue(self._engine.services.client.hold(changed, cause).end())

    def _apply_event(self, event: TracedCall) -> None:
        line = event.recorded
        if line is None or line["kind"] != "invalidate":
            return
        resources, tool = line.get("resources", []), event.tool.strip() or None
        self.governor.invalidate(
            [str(each).strip() or "*" for each in resources] if isinstance(resources, list) else "*",
            tool=tool,
            arguments=event.args if tool else None,
        )


def _tool(name: str, world: str | None) -> Tool:
    return Tool(name, HookLevel.SESSION, origin=world)


def _resources(policy: Effect, args: dict[str, Any], call: TracedCall, *, failed: bool) -> list[str] | None:
    is_needed = not failed and any(each.needs_result for each in policy._templates)
    try:
        return policy._named_resources(args, known_from(call.user, call.result if is_needed else None))
    except Exception:
        return ["*"]


def _playable(declaration: Any) -> Any:
    if not isinstance(declaration, Effect):
        is_function = callable(declaration) and not isinstance(declaration, type)
        return (lambda args: _playable(declaration(args))) if is_function else declaration
    plain = copy.copy(declaration)
    vars(plain).update({name: value for name, value in _UNPLAYABLE.items() if name in vars(plain)})
    return plain
