"""Records which fields each tool's arguments and results have."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from governor_core.insight.traces.call import TracedCall
from governor_core.outcome import NOTHING
from governor_core.policy import result_data

# The keys that lead to a value. Lists are passed through, as in a template.
Path: TypeAlias = tuple[str, ...]

_MAX_CALLS = 50
_MAX_PATHS = 500
_MAX_KEYS = 4
_MAX_NESTING = 8
_MAX_ITEMS = 5
_ABSOLUTE = re.compile(r"/|[A-Za-z]:[/\\]")


@dataclass
class Fields:
    """Where one tool's first calls held text or whole numbers.

    Attributes:
        not_absolute: The arguments that held something other than an absolute file path.
        calls: The number of calls that were inspected.
        description: The description that the traces give the tool, if any.
    """

    arguments: dict[Path, None] = field(default_factory=dict)
    results: dict[Path, None] = field(default_factory=dict)
    not_absolute: set[str] = field(default_factory=set)
    calls: int = 0
    description: str = ""

    def add(self, call: TracedCall) -> None:
        self.description = self.description or call.description
        has_values = call.ran and not call.raised and call.args is not None and call.result is not NOTHING
        if self.calls >= _MAX_CALLS or not has_values or (call.recorded or {}).get("digests"):
            return
        self.calls += 1
        self.not_absolute |= {path[0] for path, each in leaves(call.args) if not _ABSOLUTE.match(str(each))}
        for paths, value in ((self.arguments, call.args), (self.results, data_of(call))):
            if len(paths) < _MAX_PATHS:
                paths.update(dict.fromkeys(path for path, _ in leaves(value)))


def data_of(call: TracedCall) -> object:
    """Returns a call's result as `{$result}` sees it."""
    return next(iter(result_data.readings(call.result)), None)


def leaves(value: object) -> Iterator[tuple[Path, str | int]]:
    """Yields the first texts and whole numbers in a JSON value, each with its path."""
    return itertools.islice(_walk(value, (), 0), _MAX_PATHS)


def _walk(value: object, path: Path, nesting: int) -> Iterator[tuple[Path, str | int]]:
    if isinstance(value, dict) and len(path) < _MAX_KEYS:
        for key, each in value.items():
            yield from _walk(each, (*path, str(key)[:100]), nesting)
    elif isinstance(value, list) and nesting < _MAX_NESTING:
        for each in value[:_MAX_ITEMS]:
            yield from _walk(each, path, nesting + 1)
    elif path and isinstance(value, str | int) and not isinstance(value, bool) and value != "":
        yield path, value
