"""Stops calling a store that keeps failing, and reports each outage once."""

import time
from collections.abc import Callable
from typing import TypeVar

from governor_core.errors import StoreError
from governor_core.telemetry.events import EventKind, Events

T = TypeVar("T")

# Not at the first failure: while the breaker is open, other processes do not learn of our writes.
OPENS_AFTER = 3
COOL_DOWN = 0.5
# A store that reads but cannot write would otherwise be reported as failing and recovering at every call.
_REPORTED_AT_MOST_EVERY = 10.0


class Breaker:
    """Counts failures in a row. Operations that overlap share a cause, so their failures count as one."""

    def __init__(self, events: Events) -> None:
        self._events = events
        self._failures = 0
        self._open_until = 0.0
        self._reported_at = -_REPORTED_AT_MOST_EVERY
        self._is_reported = False
        self._counted_at = 0.0
        self.last_failure = ""

    def through(self, operation: Callable[..., T], *arguments: object) -> T:
        """Runs an operation. Raises `StoreError`, whatever the store raised."""
        began = time.monotonic()
        if self._failures >= OPENS_AFTER:
            if began < self._open_until:
                raise StoreError(self.last_failure)
            self._open_until = began + COOL_DOWN  # this call is the probe
        try:
            result = operation(*arguments)
        except Exception as error:
            raise self.note_failure(error, began) from error
        if self._failures:
            self._note_recovery()
        return result

    def is_down_since(self, moment: float) -> bool:
        """Whether the store has failed since then, at a second try in a row or a later one."""
        return self._failures >= 2 and self._counted_at > moment

    def note_failure(self, error: Exception, began: float) -> StoreError:
        """Counts the failure of an operation that began then, and returns the error for its caller."""
        # Only our own messages are known to hold no password and no value.
        message = self.last_failure = (
            str(error) if isinstance(error, StoreError) else f"the store raised {type(error).__name__}"
        )
        now = time.monotonic()
        if began >= self._counted_at or not self._failures:
            self._failures, self._counted_at = self._failures + 1, now
        self._open_until = now + COOL_DOWN
        if not self._is_reported and now - self._reported_at >= _REPORTED_AT_MOST_EVERY:
            self._is_reported, self._reported_at = True, now
            self._events.emit(EventKind.STORE, f"the store is failing: {message}", failed=True)
        return StoreError(message)

    def _note_recovery(self) -> None:
        self._failures = 0
        if self._is_reported:
            self._is_reported = False
            self._events.emit(EventKind.STORE, "the store works again")
