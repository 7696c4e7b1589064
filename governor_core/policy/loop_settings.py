"""The options of loop detection."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from governor_core._util import validate


@dataclass(frozen=True, init=False)
class Loops:
    """When the model is warned of a loop, and when its turn is stopped.

    Args:
        warn_at: The repeat that draws the first warning.
        stop_at: The repeat of one call with one result that stops the turn. With None, it only ever warns.
        stop_similar_at: The same for the looser kinds of loop, such as results that differ only in a timing,
            or one error under varied arguments. By default these only warn.
        exempt: Names or globs of tools that are meant to be repeated, such as one that presses a key.
        normalise: A function of any tool's result, which returns it without what differs from run to run.
            Results that it makes equal count as a looser kind of loop.
    """

    warn_at: int
    stop_at: int | None
    stop_similar_at: int | None
    exempt: tuple[str, ...]
    normalise: Callable[[Any], object] | None

    def __init__(
        self,
        *,
        warn_at: int = 3,
        stop_at: int | None = 5,
        stop_similar_at: int | None = None,
        exempt: str | Iterable[str] = (),
        normalise: Callable[[Any], object] | None = None,
    ) -> None:
        validate.count("Loops(warn_at=)", warn_at, least=2)
        stops = {"stop_at": stop_at, "stop_similar_at": stop_similar_at}
        for name, given in stops.items():
            if given is not None and validate.count(f"Loops({name}=)", given, least=2) < warn_at:
                raise ValueError(
                    f"Loops({name}=) must be at least warn_at, which is {warn_at}, or None to never stop; "
                    f"got {given}"
                )
        if normalise is not None:
            validate.plain_function("Loops(normalise=)", normalise, "a result")
        exempt = validate.texts("Loops(exempt=)", exempt)
        vars(self).update(stops, warn_at=warn_at, exempt=exempt, normalise=normalise)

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
