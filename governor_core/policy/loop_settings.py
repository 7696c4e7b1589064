"""The options of loop detection."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from governor_core._util import validate


@dataclass(frozen=True, init=False)
class Loops:
    """When the model is warned of a loop, and when its turn is stopped.

    Args:
        warn_at: The repeat that draws the first warning.
        stop_at: The repeat that stops the turn. With None, the model is warned and nothing is ever stopped.
        exempt: Names or globs of tools that are meant to be repeated, such as one that presses a key.
    """

    warn_at: int
    stop_at: int | None
    exempt: tuple[str, ...]

    def __init__(
        self, *, warn_at: int = 3, stop_at: int | None = 5, exempt: str | Iterable[str] = ()
    ) -> None:
        validate.count("Loops(warn_at=)", warn_at, least=2)
        if stop_at is not None and validate.count("Loops(stop_at=)", stop_at, least=2) < warn_at:
            raise ValueError(
                f"Loops(stop_at=) must be at least warn_at, which is {warn_at}, or None to never stop; "
                f"got {stop_at}"
            )
        vars(self).update(warn_at=warn_at, stop_at=stop_at, exempt=validate.texts("Loops(exempt=)", exempt))

    def exempts(self, tool: str) -> bool:
        """Whether a tool's repeats are allowed."""
        return any(fnmatchcase(tool, each) or tool == each for each in self.exempt)


def checked_loops(given: object) -> Loops | None:
    """The settings that `Governor(loops=)` stands for, or None if detection is off."""
    if isinstance(given, bool):
        return Loops() if given else None
    if not isinstance(given, Loops):
        raise TypeError(f"loops must be True or False, or a Loops such as Loops(stop_at=8); got {given!r}")
    return given
