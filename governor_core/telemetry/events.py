"""Delivers one event for each decision to the statistics, the log and users' listeners."""

import dataclasses
import inspect
import logging
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, Protocol, TypeAlias

from governor_core._util import forks, validate
from governor_core._util.interrupts import new_lock
from governor_core.keys.digests import Caller
from governor_core.telemetry.counters import SPENDING, Counters

logger = logging.getLogger("toolgovernor")
logger.addHandler(logging.NullHandler())

LoopVerdict: TypeAlias = Literal["warned", "stopped"]


class EventKind(StrEnum):
    """The kind of decision that an event reports.

    Attributes:
        HIT: A call was served from the store.
        JOIN: A call shared the result of an equal call that was still running.
        MISS: A call ran, and its result was stored.
        BYPASS: A call ran, and its result was not stored.
        VERIFY: A hit was run again in the background.
        STOP: A call or a model step did not run, because the turn was stopped.
        ALREADY_DONE: A once-only write was answered with its first result.
        REFUSE: A call was refused by the once-only rule, a breaker, a profile or a cap.
        BREAKER: A tool's breaker opened or closed.
        SELECT: Tools were chosen for a conversation.
        ADMIT: A user's message passed the pipeline, rewritten or not.
        BLOCK: A user's message was blocked by the pipeline.
        PARK: A write did not run, and waits for the user's confirmation.
        CONFIRM: The governor made the confirmed calls in the model's place.
        READ_AHEAD: The governor made predictable reads in the model's place.
        SHAPE: Repeats or long results were left out of a request.
        PREFIX_BREAK: A request changed what the provider's prompt cache held.
        INVALIDATE: The application invalidated results, cleared the cache or forgot an answer.
        SETTLE: The application settled a once-only attempt.
        STORE: The store began to fail, works again, or has lost data.
        SPEND: A model was called. Only a listener with `spend=True` gets it.
        SAVING: A model call was skipped or made cheaper. Only a listener with `spend=True` gets it.
        LIMIT: A model step did not run, because a spend limit was reached.
    """

    HIT = "hit"
    JOIN = "join"
    MISS = "miss"
    BYPASS = "bypass"
    VERIFY = "verify"
    STOP = "stop"
    ALREADY_DONE = "already_done"
    REFUSE = "refuse"
    BREAKER = "breaker"
    SELECT = "select"
    ADMIT = "admit"
    BLOCK = "block"
    PARK = "park"
    CONFIRM = "confirm"
    READ_AHEAD = "read_ahead"
    SHAPE = "shape"
    PREFIX_BREAK = "prefix_break"
    INVALIDATE = "invalidate"
    SETTLE = "settle"
    STORE = "store"
    SPEND = "spend"
    SAVING = "saving"
    LIMIT = "limit"


_LEVELS = {
    EventKind.STOP: logging.INFO,
    EventKind.BLOCK: logging.INFO,
    EventKind.PREFIX_BREAK: logging.INFO,
    EventKind.PARK: logging.INFO,
    EventKind.ALREADY_DONE: logging.INFO,
    EventKind.SETTLE: logging.INFO,
    EventKind.REFUSE: logging.WARNING,
    EventKind.BREAKER: logging.WARNING,
    EventKind.STORE: logging.WARNING,
    EventKind.LIMIT: logging.WARNING,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """One decision that the governor made.

    Attributes:
        reason: A readable explanation. It never holds an argument's value or a result.
        tool: The tool's name. It is None for a model step, and for an event about no single tool.
        at: The time, by the governor's clock.
        seconds: How long the tool or the model ran.
        time_saved: How long the run that a hit or a join reused had taken.
        input_tokens_saved: The input tokens of the model step that a hit or a join replayed.
        output_tokens_saved: The output tokens of that step.
        characters_saved: The characters removed from a request, counting an image as its data URL.
        part: The first part of a request that broke its cached prefix, such as `"message 7"`.
        tokens_lost: An estimate of the tokens that could therefore not be read from the provider's cache.
        usd_lost: What those tokens cost beyond a read from the cache, if the model's price is known.
        failed: Whether the tool raised or returned an error.
        raised: Whether the failure was an exception, or a framework's flag for one.
        wrong: Whether the decision proved wrong, where verification or shadow mode could tell.
        shadow: Whether the decision was made in shadow mode, and so was not acted on.
        turn: An id shared by the calls of one turn in this process.
        step: An id shared by the calls of one model step in that turn.
        retries: How often the call was tried again.
        batch_size: How many calls went out in its bulk call, or 0 if there was none.
        loop: Whether this call drew a loop warning, or stopped its turn.
        attempt_id: The once-only attempt that the call made or repeated.
        model: The model of a `spend` or a `saving` event. The fields from here to `capability` say what
            was spent or saved, as in `transcript.Usage`. Tokens and `usd` are None where they are unknown.
        capability: The capability that made a saving.
        arguments: The call's arguments, only for a listener that asked for values.
        result: The call's result or exception, only for a listener that asked for values.
        resources: What the application invalidated, only for a listener that asked for values.
        fingerprint: A digest that is equal for results that a model could not tell apart, only for a
            listener that asked for values.
    """

    kind: EventKind
    reason: str
    at: float
    namespace: str
    tool: str | None = None
    session: str | None = None
    user: str | None = None
    seconds: float = 0.0
    time_saved: float = 0.0
    input_tokens_saved: int = 0
    output_tokens_saved: int = 0
    characters_saved: int = 0
    part: str | None = None
    tokens_lost: int = 0
    usd_lost: float | None = None
    failed: bool = False
    raised: bool = False
    wrong: bool | None = None
    shadow: bool = False
    turn: str | None = None
    step: str | None = None
    retries: int = 0
    batch_size: int = 0
    loop: LoopVerdict | None = None
    attempt_id: str | None = None
    arguments: Mapping[str, Any] | None = field(default=None, repr=False)
    result: Any = field(default=None, repr=False)
    resources: tuple[str, ...] = field(default=(), repr=False)
    fingerprint: str | None = field(default=None, repr=False)
    model: str | None = None
    model_calls: int = 0
    input_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    cache_write_1h_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    usd: float | None = None
    capability: str | None = None


Listener: TypeAlias = Callable[[Event], object]

_VALUES = ("arguments", "result", "resources", "fingerprint")


class Tracer(Protocol):
    """Hooks for tracing, which needs start times that an event, sent afterwards, cannot give."""

    def around_call(self, tool: str | None) -> AbstractContextManager[object]:
        """Returns a context that encloses a call and its event. `tool` is None for an unknown tool."""

    def used_store(self, tool: str | None, operation: str, result: str, began_ns: int) -> None:
        """Reports that a `"lookup"` or a `"store"` has just ended. `tool` is None for a model step."""


class Events:
    """Counts and logs each decision, and builds an `Event` only if there is a listener."""

    tracer: Tracer | None = None

    def __init__(self, namespace: str, clock: Callable[[], float], shadow: bool) -> None:
        self._namespace = namespace
        self._clock = clock
        self._shadow = shadow
        self.counters = Counters()
        self.listeners: dict[object, tuple[Listener, bool]] = {}
        self._spend_listeners: dict[object, tuple[Listener, bool]] = {}
        self._after_fork()
        forks.watch(self)

    @property
    def wants_values(self) -> bool:
        return any(values for _, values in self.listeners.values())

    def _after_fork(self) -> None:
        self._lock = new_lock()

    def subscribe(self, listener: Listener, values: bool, spend: bool = False) -> Callable[[], None]:
        validate.function("listener", listener, "one Event")
        if inspect.iscoroutinefunction(listener):
            raise TypeError("listener must be a plain function; put events on a queue to handle them async")
        validate.flag("spend", spend)
        ticket = object()
        # The dict is replaced, never mutated, so that `emit` needs no lock.
        with self._lock:
            self.listeners = {**self.listeners, ticket: (listener, validate.flag("values", values))}
            if spend:
                self._spend_listeners = {**self._spend_listeners, ticket: self.listeners[ticket]}

        def unsubscribe() -> None:
            with self._lock:
                self.listeners = {key: each for key, each in self.listeners.items() if key is not ticket}
                self._spend_listeners = {k: v for k, v in self._spend_listeners.items() if k is not ticket}

        return unsubscribe

    def emit(
        self,
        kind: EventKind,
        reason: str,
        tool: str | None = None,
        caller: Caller | None = None,
        **fields: Any,
    ) -> None:
        """Reports one decision. `fields` are the remaining fields of `Event`."""
        loop, wrong = fields.get("loop"), fields.get("wrong")
        shadow = fields.pop("shadow", False) or self._shadow
        self.counters.count_event(kind, reason, tool, fields)
        level = logging.WARNING if wrong else logging.INFO if loop else _LEVELS.get(kind, logging.DEBUG)
        if logger.isEnabledFor(level) and kind not in SPENDING:
            notes = ((f"loop {loop}", loop), ("shadow", shadow), ("wrong", wrong))
            noted = "".join(f" ({note})" for note, holds in notes if holds)
            # %r is used because a model chooses tool names and could put a line break in one.
            logger.log(level, "%s %r: %r%s", kind, tool, reason, noted)
        listeners = self._spend_listeners if kind in SPENDING else self.listeners
        if not listeners:
            return
        values = {name: fields.pop(name) for name in _VALUES if name in fields}
        event = Event(
            kind=kind,
            reason=reason,
            at=self._clock(),
            namespace=self._namespace,
            tool=tool,
            session=caller.session if caller else None,
            user=caller.user if caller else None,
            shadow=shadow,
            **fields,
        )
        for listener, wants_values in listeners.values():
            try:
                listener(dataclasses.replace(event, **values) if wants_values else event)
            except Exception:
                logger.exception("an event listener raised")
