"""Replaces a long run of lines that an earlier message already shows with a pointer to it."""

from typing import NamedTuple

MIN_RUN_LENGTH = 256

_PREFIX = "[toolgovernor] "
_KEY_LINES = 3
# A run is compared with only a few earlier places, and is then skipped, which keeps the time linear.
_MAX_CANDIDATES = 4


class _Place(NamedTuple):
    """A line of an earlier message. `at` is its index in `lines`."""

    location: str
    lines: list[str]
    at: int


class ShownLines:
    """An index of the lines of a request's messages, exactly as the model is shown them."""

    def __init__(self) -> None:
        self._places: dict[tuple[str, ...], list[_Place]] = {}

    def add(self, text: str, location: str) -> None:
        """Records the text that the model is shown at `location`."""
        lines = text.split("\n") if len(text) >= MIN_RUN_LENGTH else []
        for at in range(len(lines) - _KEY_LINES + 1):
            places = self._places.setdefault(tuple(lines[at : at + _KEY_LINES]), [])
            if len(places) < _MAX_CANDIDATES:
                places.append(_Place(location, lines, at))

    def with_pointers(self, text: str) -> str:
        """Returns the text with each long repeated run replaced by a pointer.

        A run keeps its first and last line, so that the model can find the place without counting lines.
        """
        if not self._places or _PREFIX in text:  # a quoted pointer could not be told from a real one
            return text
        lines, shown, at = text.split("\n"), list[str](), 0
        while at < len(lines):
            place, count = self._longest_run(lines, at)
            run = lines[at : at + count]
            if place is not None:
                pointer = (
                    f"{_PREFIX}The lines here are the same as lines {place.at + 2} to {place.at + count - 1} "
                    f"of {place.location}, above."
                )
                if sum(map(len, run[1:-1])) >= max(MIN_RUN_LENGTH, len(pointer) * 3 // 2):
                    run[1:-1] = [pointer]
            shown += run
            at += count
        return "\n".join(shown)

    def _longest_run(self, lines: list[str], at: int) -> tuple[_Place | None, int]:
        """Returns the earlier place that shares the most lines from `at` on, and their number."""
        best, longest = None, 1
        for place in self._places.get(tuple(lines[at : at + _KEY_LINES]), ()):
            count, most = _KEY_LINES, min(len(lines) - at, len(place.lines) - place.at)
            while count < most and lines[at + count] == place.lines[place.at + count]:
                count += 1
            if count > longest:
                best, longest = place, count
        return best, longest
