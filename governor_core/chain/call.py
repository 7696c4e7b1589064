"""One tool call on its way through the stages."""

import functools
import threading
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from governor_core._util.runtime import MAX_THREADS, Runtime, Work
from governor_core.chain.route import Route
from governor_core.chain.tries import Try, TryStatus
from governor_core.chain.turns import Turn
from governor_core.keys import digests
from governor_core.keys.digests import Caller
from governor_core.keys.origin import identity_of
from governor_core.outcome import NOTHING, Outcome, Status
from governor_core.policy.declarations import Policy
from governor_core.policy.effects import Arguments
from governor_core.policy.tool import Tool, ToolCall
from governor_core.stores.client.client import StoreScope
from governor_core.telemetry.events import EventKind, LoopVerdict

NOT_RUN = "This call was not run."

Last = TypeVar("Last", bound=Callable[..., Any])
State = TypeVar("State")


@dataclass(slots=True)
class Decision:
    """What the stages have decided about a call. Most of it becomes the call's event.

    Attributes:
        refresh: Why a stored result must not be served.
        bypass_reason: Why the result must not be stored. Set it through `Call.bypass`.
        attempt_id: The once-only attempt that the call has claimed.
        is_same_call: Tells whether other arguments, as an inner hook gets them, mean this same call.
        wrong: Whether shadow mode found the decision wrong.
        shadow_reason: The reason for the decision that shadow mode did not act on.
        fingerprint: That of the result, once it has been worked out.
    """

    kind: EventKind = EventKind.BYPASS
    refresh: str | None = None
    bypass_reason: str | None = None
    attempt_id: str | None = None
    is_same_call: Callable[[ToolCall], bool] | None = None
    time_saved: float = 0.0
    loop: LoopVerdict | None = None
    wrong: bool | None = None
    shadow_reason: str | None = None
    fingerprint: str | None = NOTHING


@dataclass(slots=True)
class Children:
    """The governed calls that a call's tool has made.

    Attributes:
        made_write: Whether one of them, at any depth, was a write that is not idempotent.
        turns: The turns that were begun inside the tool, by session.
    """

    count: int = 0
    running: int = 0
    made_write: bool = False
    turns: dict[str, Turn] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Call:
    """What was asked, which no stage changes, and the places where the stages keep what they find.

    Attributes:
        owner: The services of the governor that governs it.
        args: The request's arguments, with the tool's defaults.
        digest: Equal for equal calls. None if the arguments cannot be keyed.
        step: Equal for the calls of one model step.
        parent: The governed call whose tool made this one.
        cohort: The calls that the model asked for together with this one, where the adapter knows them.
        observed: Whether the framework runs the tool itself, and only tells the governor of it.
        shadow: Whether it is decided, and then runs whatever was decided.
        is_sampled: Whether it is to be run again in the background if it is a hit.
        verifies: Whether it is such a background run.
        running: Has an item for each thread or task in which its tool is running.
    """

    owner: object
    scope: StoreScope
    caller: Caller
    request: ToolCall
    args: Arguments
    route: Route
    digest: str | None
    turn: Turn | None = None
    step: object = None
    parent: "Call | None" = None
    cohort: "Cohort | None" = None
    observed: bool = False
    switched_off: bool = False
    shadow: bool = False
    is_sampled: bool = False
    verifies: bool = False

    decision: Decision = field(default_factory=Decision, init=False)
    tries: list[Try] = field(default_factory=list, init=False)
    children: Children = field(default_factory=Children, init=False)
    running: list[None] = field(default_factory=list, init=False)
    _states: dict[type, Any] = field(default_factory=dict, init=False)

    @property
    def tool(self) -> Tool:
        return self.request.tool

    @property
    def policy(self) -> Policy:
        return self.route.policy

    @property
    def runtime(self) -> Runtime:
        return self.scope.runtime

    @property
    def ancestors(self) -> "list[Call]":
        return [] if self.parent is None else [self.parent, *self.parent.ancestors]

    @property
    def is_left_alone(self) -> bool:
        """Whether it must run just as it would with no governor."""
        return self.switched_off or self.observed or self.shadow

    @property
    def token(self) -> str:
        """A name that no other call has. Its `id` could be reused once it is gone."""
        return identity_of(self) or ""

    @property
    def outermost_caller(self) -> Caller:
        return _outermost(self.owner, self.caller, self.parent)

    @property
    def last_try(self) -> Try:
        """The latest try, or a rejected one if the tool has not run."""
        return self.tries[-1] if self.tries else Try(TryStatus.REJECTED)

    @property
    def paused(self) -> bool:
        return bool(self.tries) and self.tries[-1].status is TryStatus.PAUSED

    @property
    def missing(self) -> bool:
        """Whether the model named a tool that does not exist."""
        reply = self.tries[-1].reply if self.tries else None
        return not self.tool.exists or (reply is not None and reply.missing)

    @property
    def bypass_reason(self) -> str | None:
        """Why the result must not be stored, if it must not."""
        return self.decision.bypass_reason or (self.tries[-1].bypass_reason if self.tries else None)

    def bypass(self, reason: str | None) -> None:
        """Keeps the result out of the cache. The first reason stays, and one given in a try ends with it."""
        if self.bypass_reason is None:
            (self.tries[-1] if self.tries else self.decision).bypass_reason = reason

    def is_on_its_way_to(self, inner: Tool) -> bool:
        """Whether `inner` is this call's tool at a hook that the call has not reached yet."""
        reached = self.tool.level if self.last_try.reached is None else self.last_try.reached
        return inner.name == self.tool.name and inner.level < reached

    def state(self, kind: type[State]) -> State | None:
        """What one capability keeps on this call. Only that capability knows the class."""
        return self._states.get(kind)

    def attach(self, state: State) -> State:
        """Keeps a capability's state, unless there is one of its class, and returns the one that is kept."""
        kept: State = self._states.setdefault(type(state), state)
        return kept

    def fingerprint(self, outcome: Outcome[Any]) -> str | None:
        """Equal for results that a model could not tell apart, or None where that cannot be told."""
        if self.decision.fingerprint is NOTHING:
            self.decision.fingerprint = digests.fingerprint(self.shown(outcome))
        return self.decision.fingerprint

    def shown(self, outcome: Outcome[Any]) -> object:
        """The result or the exception, in the form that is compared."""
        if (reply := self.last_try.reply) is not None and reply.shown is not None:
            return reply.shown
        result = outcome.value if outcome.has_value else outcome.error
        if not isinstance(result, BaseException):
            return result
        try:
            return ["raised", type(result).__qualname__, str(result)]
        except Exception:
            return result


class Cohort:
    """The calls that one model step asked for together, so that a batch can wait for all of them."""

    def __init__(self) -> None:
        self._expected: dict[str | None, str] = {}
        self._size = 0

    def expect(self, call: Call) -> None:
        self._size += 1
        if self._size <= MAX_THREADS:  # any others start only when one of these has ended
            self._expected[call.digest] = call.tool.name

    def arrived(self, call: Call) -> None:
        """Notes that a call has joined a batch, or has ended without joining one."""
        self._expected.pop(call.digest, None)

    def awaits(self, call: Call) -> bool:
        """Whether another call of that tool is still on its way."""
        return call.tool.name in self._expected.copy().values()


CallNext: TypeAlias = Callable[[Call], Work[Outcome[Any]]]
Stage: TypeAlias = Callable[[CallNext, Call], Work[Outcome[Any]]]

RUNNING: ContextVar[Call | None] = ContextVar("toolgovernor_call", default=None)
# One event for each enclosing try that has a timeout and may be retried. It is set when the try times out.
TIMEOUTS: ContextVar[tuple[threading.Event, ...]] = ContextVar("toolgovernor_timeouts", default=())


def chained(stages: Sequence[Callable[..., Any]], last: Last) -> Last:
    """Joins stages into one function, in which each is given the rest as its `call_next`."""
    chain: Any = last
    for stage in reversed(stages):
        chain = functools.partial(stage, chain)
    return chain  # type: ignore[no-any-return]


def refused(call: Call, reason: str, notice: str | None = None) -> Outcome[Any]:
    call.decision.kind = EventKind.REFUSE
    return Outcome(Status.REFUSED, reason, notice=notice)


def running_call() -> Call | None:
    """The governed call whose tool is making this one. A task may outlive the call that started it."""
    call = RUNNING.get()
    while call is not None and not call.running:
        call = call.parent
    return call


def outermost_caller(owner: object, caller: Caller) -> Caller:
    """The caller in the user's own conversation, inside which a subagent may have one of its own."""
    return _outermost(owner, caller, running_call())


def _outermost(owner: object, caller: Caller, within: Call | None) -> Caller:
    for call in () if within is None else (within, *within.ancestors):
        if call.owner is owner and call.caller.user == caller.user:
            caller = call.caller
    return caller
