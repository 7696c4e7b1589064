"""Stops asking a store that keeps failing, and tells of its failing once."""

import time
from collections.abc import Callable
from typing import TypeVar

from governor_core.errors import StoreError
from governor_core.telemetry.events import EventKind, Events

T = TypeVar("T")

# Not at the first failure: while it is open, other processes do not hear of our writes.
OPENS_AFTER = 3
COOL_DOWN = 0.5
# A store that reads but cannot write would otherwise fail and recover at every call.
_TOLD_AT_MOST_EVERY = 10.0


class Breaker:
    def __init__(self, events: Events) -> None:
        self._events = events
        self._failures = 0
        self._open_until = 0.0
        self._told_at = -_TOLD_AT_MOST_EVERY
        self._told = False
        self.failed_at = 0.0
        self.last_failure = ""

    def through(self, operation: Callable[..., T], *arguments: object) -> T:
        """Raises `StoreError`, whatever the store raised."""
        if self._failures >= OPENS_AFTER:
            if time.monotonic() < self._open_until:
                raise StoreError(self.last_failure)
            self._open_until = time.monotonic() + COOL_DOWN  # this call is the probe
        try:
            result = operation(*arguments)
        except Exception as error:
            self._failed(error)
            raise StoreError(self.last_failure) from error
        if self._failures:
            self._recovered()
        return result

    def _failed(self, error: Exception) -> None:
        # Only our own messages are known to hold no password and no value.
        self.last_failure = (
            str(error) if isinstance(error, StoreError) else f"the store raised {type(error).__name__}"
        )
        now = self.failed_at = time.monotonic()
        self._failures += 1
        self._open_until = now + COOL_DOWN
        if not self._told and now - self._told_at >= _TOLD_AT_MOST_EVERY:
            self._told, self._told_at = True, now
            self._events.emit(EventKind.STORE, f"the store is failing: {self.last_failure}", failed=True)

    def _recovered(self) -> None:
        self._failures = 0
        if self._told:
            self._told = False
            self._events.emit(EventKind.STORE, "the store works again")
