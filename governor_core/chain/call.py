"""One tool call on its way through the stages, and what they note on it."""

import functools
import inspect
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeAlias, TypeVar

from governor_core._util.runtime import ThreadJob, Work
from governor_core.chain.route import Route
from governor_core.chain.turns import Turn
from governor_core.keys import digests
from governor_core.keys.digests import Caller, Share
from governor_core.keys.marks import Marks
from governor_core.keys.origin import identity_of
from governor_core.outcome import NOTHING, Outcome, Status
from governor_core.policy.blame import Fault
from governor_core.policy.effects import Arguments
from governor_core.policy.tool import HookLevel, Reply, ToolCall
from governor_core.stores.client.client import StoreScope
from governor_core.stores.protocol import Entry, Stamp, Survey
from governor_core.telemetry.events import EventKind, LoopVerdict

NOT_RUN = "This call was not run."

Last = TypeVar("Last", bound=Callable[..., Any])


class Dependencies(NamedTuple):
    """What a read's result rests on."""

    stamp: Stamp
    marks: Marks
    expires: float
    share: Share


class Call:
    """Notes start as class attributes, so that a call pays only for those it makes."""

    turn: Turn | None = None
    step: object = None
    parent: "Call | None" = None
    observed = False  # the framework runs the tool itself, and only tells of it
    # Equal for equal calls. None if the arguments cannot be keyed, and then `doubt` says why.
    digest: str | None = None

    switched_off = False
    shadow = False  # it is decided, and then runs whatever was decided
    verifies = False  # it is a hit being run again

    # Going down.
    refresh: str | None = None  # why a stored result must not be served
    identity = ""  # the cache key, less its audience
    key = ""
    marks: Marks = ()
    share: Share = "session"
    varied: str | None = None  # a digest of the injected inputs that matter
    etag: str | None = None
    survey: Survey | None = None
    saves_seen = 0
    miss = ""
    skip_merge = False  # it has waited for an equal call already, or must not
    once_keys: Sequence[str] = ()  # those that it claims
    idempotency_key: str | None = None
    attempt_id: str | None = None
    job: ThreadJob | None = None
    cohort: "Cohort | None" = None
    confirmation: list[object] | None = None  # until an inner layer of this same call takes it
    is_probe = False  # the one call that an open breaker lets through

    # While the tool runs.
    apart: tuple[Future[Any], ...] = ()  # tries that ran apart from their caller, and may outlast it
    jobs: tuple[ThreadJob, ...] = ()  # those of earlier tries
    in_batch = False
    images_inside: frozenset[str] = frozenset()  # those that calls which it made were counted for
    made_write = False  # it, or a call that it made, made a write that is not idempotent
    inner_error: Exception | None = None  # what the tool raised, before a layer between made a result of it
    innermost: HookLevel | None = None  # the last layer that this same call has passed
    raised_inside = False  # the tool raised, even if a layer between hid that
    inherited_error: Exception | None = None  # what the last write that it made raised
    children = 0
    open_children = 0
    nested_turns: dict[str, Turn] | None = None

    # Coming up.
    kind = EventKind.BYPASS
    dependencies: Dependencies | None = None
    entry: Entry | None = None
    reply: Reply | None = None
    paused = False
    ran = False  # whether the tool may have had an effect
    ran_before = False  # whether an earlier try may have
    timed_out = False  # on this try or an earlier one
    answered_by_another = False  # later middleware changed or answered it
    fault: Fault | None = None
    failure: object = None  # the exception or the error result
    retries = 0
    batch_size = 0
    is_deferred = False  # its result is a generator or the like, whose work is still to be done
    unjudged = False  # it cannot be told whether its result is an error
    seconds = 0.0
    saved = 0.0
    loop: LoopVerdict | None = None
    wrong: bool | None = None
    reason_in_shadow: str | None = None
    _fingerprint: Any = NOTHING

    def __init__(
        self,
        owner: object,
        scope: StoreScope,
        caller: Caller,
        request: ToolCall,
        args: Arguments,
        route: Route,
    ) -> None:
        self.owner = owner
        self.scope = scope
        self.runtime = scope.runtime
        self.caller = caller
        self.request = request
        self.tool = request.tool
        self.args = args
        self.route = route
        self.policy = route.policy
        self.bypass_reason = route.bypass_reason  # why the result must not be reused
        self.running: list[None] = []  # an item for each try whose tool is running
        # Every call reads these, which is several times as quick on the object as on its class.
        self.turn = self.parent = self.reply = self.entry = self.loop = self.refresh = self.etag = (
            self.job
        ) = None
        self.paused = self.observed = self.skip_merge = False

    @property
    def ancestors(self) -> "list[Call]":
        return [] if self.parent is None else [self.parent, *self.parent.ancestors]

    @property
    def missing(self) -> bool:
        return not self.tool.exists or (self.reply is not None and self.reply.missing)

    @property
    def is_left_alone(self) -> bool:
        """Whether it must run just as it would with no governor."""
        return self.switched_off or self.observed or self.shadow

    @property
    def token(self) -> str:
        """Names it. An id could be that of another, once this one is gone."""
        return identity_of(self) or ""

    @property
    def outermost_caller(self) -> Caller:
        return _outermost(self.owner, self.caller, self.parent)

    @property
    def health_key(self) -> str:
        return self.route.health_key

    def surely_succeeded(self, outcome: Outcome[Any]) -> bool:
        """Whether this very tool is known to have done its work."""
        is_unsure = self.raised_inside or self.unjudged or self.is_deferred or self.answered_by_another
        return outcome.status is Status.EXECUTED and not (outcome.failed or self.paused or is_unsure)

    def new_job(self) -> ThreadJob:
        self.job = ThreadJob(own_thread=self.policy.timeout is not None)
        return self.job

    def begin_again(self, bypass_reason: str | None) -> None:
        """Forgets how a failed try went, but for what it may have done."""
        self.retries += 1
        self.ran_before = self.ran
        self.jobs += (self.job,) if self.job else ()
        self.bypass_reason = bypass_reason
        self.job = self.reply = self.innermost = self.inner_error = self.inherited_error = None
        self.fault = self.failure = None
        self.raised_inside = self.answered_by_another = self.unjudged = False

    def forget_result(self) -> None:
        self.entry, self._fingerprint = None, NOTHING

    def when_over(self, callback: Callable[[], object]) -> None:
        """Neither cancelling a caller nor a timeout stops the thread that runs its tool."""
        if unfinished := next((each for each in self.apart if not each.done()), None):
            unfinished.add_done_callback(lambda _: self.when_over(callback))
            return
        for job in filter(None, (*self.jobs, self.job)):
            callback = functools.partial(job.abandon, callback)
        callback()

    def key_for(self, share: Share) -> str:
        return self.caller.key_for(self.identity, share)

    def fingerprint(self, outcome: Outcome[Any]) -> str | None:
        """Equal for results that a model could not tell apart, or None where that cannot be told."""
        if self.entry is not None:
            return self.entry.fingerprint
        if self._fingerprint is NOTHING:
            is_text = self.reply is None and type(outcome._value) is str
            self._fingerprint = digests.fingerprint(outcome._value if is_text else self._shown(outcome))
        fingerprint: str | None = self._fingerprint
        return fingerprint

    def _shown(self, outcome: Outcome[Any]) -> object:
        if self.reply is not None and self.reply.shown is not None:
            return self.reply.shown
        result = outcome.value if outcome.has_value else outcome.error
        if not isinstance(result, BaseException):
            return result
        try:
            return ["raised", type(result).__qualname__, str(result)]
        except Exception:
            return result


class Cohort:
    """The calls that one model step asked for together, so that a batch can wait for all of them."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self._expected = {call.digest: call.tool.name for call in calls}

    def arrived(self, call: Call) -> None:
        """It has joined a batch, or has ended without."""
        self._expected.pop(call.digest, None)

    def awaits(self, call: Call) -> bool:
        """Whether another call of that tool is still on its way."""
        return call.tool.name in self._expected.copy().values()


CallNext: TypeAlias = Callable[[Call], Work[Outcome[Any]]]
Stage: TypeAlias = Callable[[CallNext, Call], Work[Outcome[Any]]]

RUNNING: ContextVar[Call | None] = ContextVar("toolgovernor_call", default=None)
# The tries around this code that have a timeout and may be retried. Each is set once it is given up on.
TRIES: ContextVar[tuple[threading.Event, ...]] = ContextVar("toolgovernor_tries", default=())


def chained(stages: Sequence[Callable[..., Any]], last: Last) -> Last:
    chain: Any = last
    for stage in reversed(stages):
        # An object's bound method is quicker to call than the object.
        is_object = inspect.isfunction(type(stage).__call__)
        chain = functools.partial(stage.__call__ if is_object else stage, chain)
    return chain  # type: ignore[no-any-return]


def refused(call: Call, reason: str, notice: str | None = None) -> Outcome[Any]:
    call.kind = EventKind.REFUSE
    return Outcome(Status.REFUSED, reason, notice=notice)


def running_call() -> Call | None:
    """The governed call whose tool is making this one. A task may outlive the call that started it."""
    call = RUNNING.get()
    while call is not None and not call.running:
        call = call.parent
    return call


def outermost_caller(owner: object, caller: Caller) -> Caller:
    """Of the conversation that the user is in, of which a subagent's may be a part."""
    return _outermost(owner, caller, running_call())


def _outermost(owner: object, caller: Caller, within: Call | None) -> Caller:
    for call in () if within is None else (within, *within.ancestors):
        if call.owner is owner and call.caller.user == caller.user:
            caller = call.caller
    return caller
