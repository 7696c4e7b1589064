"""The outcome of a governed call."""

from enum import StrEnum
from typing import Any, Generic, TypeVar

from governor_core.errors import NoResult

T = TypeVar("T")

NOTHING: Any = object()  # means "no value", since None is a valid result


class Status(StrEnum):
    """How a call was answered. Each member equals its name in lower case, such as `"cached"`.

    Attributes:
        EXECUTED: The tool ran.
        CACHED: The result came from the store.
        JOINED: An equal call was already running, and this one shared its result.
        ALREADY_DONE: It repeated a once-only write, and got the first result.
        REFUSED: The governor did not let it run. The outcome's `reason` says why.
        STOPPED: It did not run, because the turn had been stopped.
    """

    EXECUTED = "executed"
    CACHED = "cached"
    JOINED = "joined"
    ALREADY_DONE = "already_done"
    REFUSED = "refused"
    STOPPED = "stopped"


class Outcome(Generic[T]):
    """The result of one call, with what the governor did and why.

    Attributes:
        status: How the call was answered.
        reason: A readable explanation. It never holds an argument's value or a result.
        notice: What the model should be told, or None.
        attempt_id: For a once-only write, the id of the attempt that it made or repeated.
        failed: Whether the tool raised or returned an error.
        error: The tool's exception. `Session.call` raises it, so only an adapter finds one here.
        extra: What an adapter stored beside the value.
        native: The framework's own result, if this call really ran and produced one.
        parts: What to show the model in the value's place, where the context budget changed an image: texts
            and `Attachment` objects. Otherwise None.
    """

    attempt_id: str | None = None
    failed = False
    error: Exception | None = None
    extra: Any = None
    native: Any = None
    parts: list[Any] | None = None

    def __init__(self, status: Status, reason: str, value: T = NOTHING, notice: str | None = None) -> None:
        self.status = status
        self.reason = reason
        self.notice = notice
        self._value = value

    @property
    def has_value(self) -> bool:
        """Whether `value` can be read."""
        return self._value is not NOTHING

    @property
    def value(self) -> T:
        """What the tool returned. Raises `NoResult` where there is none."""
        if self._value is NOTHING:
            raise NoResult(f"this call has no result ({self.status}): {self.reason}")
        return self._value

    def or_raise(self) -> "Outcome[T]":
        """Returns this outcome, or raises the tool's own exception if it raised one."""
        if self.error is not None:
            raise self.error
        return self

    def __repr__(self) -> str:
        return f"Outcome(status={self.status.value!r}, reason={self.reason!r})"
