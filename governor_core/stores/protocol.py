"""What a store does, and the one rule of freshness.

A store keeps entries, and a logical clock with the tick at which each mark last changed. It may forget
entries freely. If it forgets a mark, it reports that mark's tick as a floor under all marks; if it
cannot tell what it has forgotten, it starts a new epoch.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

from governor_core.keys import Share
from governor_core.marks import Marks

Clock: TypeAlias = Callable[[], float]

FORGOTTEN = "a loss of older bookkeeping"
CLEARED = "clear()"


class Stamp(NamedTuple):
    """A moment on a store's logical clock. Ticks of different epochs cannot be compared."""

    epoch: str
    tick: int


class Entry(NamedTuple):
    """A stored result.

    Attributes:
        stamp: When its computation began.
        expires: When it stops being served, by the governor's clock.
        inherited: Marks that it watches beyond those that its reader names.
        fingerprint: Equal for results that a model could not tell apart.
        seconds: How long it took to compute.
    """

    tool: str
    payload: bytes
    stamp: Stamp
    expires: float
    inherited: Marks = ()
    share: Share = "session"
    etag: str | None = None
    fingerprint: str | None = None
    seconds: float = 0.0


class Survey(NamedTuple):
    """The state of some marks at one moment.

    Attributes:
        changed: The latest tick at which any of them changed, and at least the floor.
        held: Whether a write that is running, or may still land, holds any of them.
        cause: What holds them, or else what changed them last.
    """

    now: Stamp
    changed: int
    held: bool
    cause: str

    def allows(self, began: Stamp) -> bool:
        """Whether a result whose computation began then is still fresh."""
        return not self.held and began.tick >= self.changed and began.epoch == self.now.epoch


class Change(NamedTuple):
    """A write or an invalidation. `id` is unique to it, and `cause` is for people."""

    id: str
    marks: Marks
    cause: str


class Size(NamedTuple):
    """How much a store holds."""

    entries: int
    bytes: int


@runtime_checkable
class Store(Protocol):
    """Where a governor keeps results. Each method is atomic, and safe to call from any thread."""

    def open(self, namespace: str, clock: Clock | None) -> None:
        """Called once by each governor. `clock` is None unless the user gave one."""

    def lookup(self, key: str | None, marks: Marks, reader: str) -> tuple[Entry | None, Survey]:
        """The entry under `key`, fresh or not, and a survey of `marks` and the entry's inherited ones."""

    def save(self, key: str, entry: Entry, marks: Marks, reader: str, ttl: float) -> Survey:
        """Surveys as `lookup` does, and stores the entry if that allows it and no later one is there."""

    def begin(self, change: Change) -> None:
        """Holds the change's marks until `end`."""

    def end(self, change: Change, grace: float) -> None:
        """Changes the marks, begun or not. Given a grace, holds them that long and changes them again."""

    def clear(self) -> None:
        """Drops the namespace's entries and raises the floor, so that no read in flight is stored."""

    def sizes(self) -> Mapping[str, Size]:
        """How much is stored, by tool."""

    def close(self) -> None:
        """Lets go of connections and files."""
