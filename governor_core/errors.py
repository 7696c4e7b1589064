"""The exceptions and the warning that the governor raises itself."""

import sys
import warnings
from collections.abc import Callable, Sequence


class NoResult(LookupError):
    """A call has no value, because the governor did not run it."""


class NotApplied(Exception):
    """A write raises this when it is certain that it changed nothing, so that it may be tried again."""


class ToolTimeout(TimeoutError):
    """A call exceeded its declared `timeout`. The tool may still be running."""


class PolicyError(ValueError):
    """A policy file cannot be used. The message names the file, the key and the cause."""


class UnknownPrice(ValueError):
    """A spend limit in dollars cannot apply, since a model has no price. Add it to `Governor(prices=)`."""


class StoreError(RuntimeError):
    """The store cannot be used. No tool call raises this; opening a store and settling attempts can."""


class GovernorWarning(UserWarning):
    """Warns of a configuration that works, but probably not as its author intended."""


class Unrepresentable(Exception):
    """A value cannot be keyed or stored exactly. The message names the cause and never the value."""


class Warnings:
    """Issues each distinct warning once."""

    _LIMIT = 1000
    _MAX_OF_A_KIND = 10

    def __init__(self) -> None:
        self._issued: dict[str, object] = {}

    def once(self, message: str) -> None:
        mine = object()
        if len(self._issued) < self._LIMIT and self._issued.setdefault(message, mine) is mine:
            warnings.warn(message, GovernorWarning, stacklevel=_user_stacklevel())

    def once_each(self, names: Sequence[str], describe: Callable[[str], str], rest: str) -> None:
        """Warns about the first few names one by one, and about all the others in one warning.

        `describe` may be slow, as a search for a similar name is. `rest` follows the count of the others.
        """
        for name in names[: self._MAX_OF_A_KIND]:
            self.once(describe(name))
        if others := names[self._MAX_OF_A_KIND :]:
            self.once(f"{len(others):,} more {rest}, such as {', '.join(map(repr, others[:3]))}.")


def _user_stacklevel() -> int:
    """Returns the `stacklevel` of the nearest frame outside this library."""
    frame, depth = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(
        ("governor_core", "governor_adapters")
    ):
        frame, depth = frame.f_back, depth + 1
    return depth
