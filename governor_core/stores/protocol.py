"""The protocol that every store implements, and the rule that decides whether an entry is fresh.

A mark is a cache tag: an entry watches some marks, and a write changes some. A store keeps entries, and a
logical clock with the tick at which each mark last changed. It may evict entries freely. If it forgets a
mark, it treats every entry older than that mark's last change as stale; that tick is called the floor. If
it cannot tell what it has lost, it starts a new epoch. It also keeps records, which it must not evict.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

from governor_core.keys.digests import Share
from governor_core.keys.marks import Marks

Clock: TypeAlias = Callable[[], float]
# The name of one of a store's methods, and its arguments.
StoreCall: TypeAlias = tuple[str, tuple[Any, ...]]

# The methods that the governor passes to a store's optional `batch`.
BATCHABLE = frozenset(("lookup", "save", "begin", "end", "read", "swap", "drop"))

FORGOTTEN = "a loss of older bookkeeping"
CLEARED = "clear()"
# A store that knows it has lost records leaves one under this key, with the clock's time as its data.
LOSS = "loss"
# What the governor's own entries have in place of a tool's name.
ANSWERS, QUESTIONS = "<answers>", "<questions>"
OFFERS, REWRITES, PAGES = "<offers>", "<rewrites>", "<pages>"

new_tuple = tuple.__new__  # twice as quick as a named tuple's own constructor, on the path of every call


class Stamp(NamedTuple):
    """A moment on a store's logical clock, which orders reads and writes.

    Attributes:
        epoch: Changes when the store may have lost data. Ticks of different epochs cannot be compared.
        tick: Goes up with each change to a mark.
    """

    epoch: str
    tick: int


class Entry(NamedTuple):
    """A stored result.

    Attributes:
        stamp: When its computation began.
        expires: When it stops being served, by the governor's clock.
        marks: The marks whose change makes it stale.
        fingerprint: Equal for results that a model could not tell apart.
        seconds: How long it took to compute.
    """

    tool: str
    payload: bytes
    stamp: Stamp
    expires: float
    marks: Marks = ()
    share: Share = "session"
    etag: str | None = None
    fingerprint: str | None = None
    seconds: float = 0.0


class Survey(NamedTuple):
    """A store's answer to whether some marks have changed, or are held by a running write.

    Attributes:
        now: The moment of the answer.
        changed: The latest tick at which any of them changed, and at least the floor.
        held: Whether a write that is running, or may still land, holds any of them.
        cause: The write that holds them, or else the one that changed them last.
    """

    now: Stamp
    changed: int
    held: bool
    cause: str

    def allows(self, began: Stamp) -> bool:
        """Whether a result whose computation began then is still fresh."""
        return not self.held and began.tick >= self.changed and began.epoch == self.now.epoch


class Change(NamedTuple):
    """A write or an invalidation. `id` is unique to it, and `cause` describes it in a miss's reason."""

    id: str
    marks: Marks
    cause: str


class ProvisionalChange(Change):
    """A write that holds more marks than it may turn out to change.

    A store that treats it as any `Change` is correct, and only loses hits.

    Attributes:
        actual: Given to `end` after a success. These marks change, whether or not they were held, and the
            others are only released. With None, and if its lease runs out, all that it held change.
    """

    actual: Marks | None = None


def actual_marks(change: Change) -> Marks | None:
    """The marks that `end` changes in place of those that the write held, if it names any."""
    return change.actual if isinstance(change, ProvisionalChange) else None


class Record(NamedTuple):
    """A small piece of state that processes agree on, such as a once-only attempt.

    Attributes:
        token: Identifies this version of the record, for `swap`. It has no white space.
        seconds: How much longer it is kept, in the store's own real time.
    """

    token: str
    data: bytes
    seconds: float


class Size(NamedTuple):
    """How much a store holds."""

    entries: int
    bytes: int


@runtime_checkable
class Store(Protocol):
    """Where a governor keeps results. Each method is atomic, and safe to call from any thread.

    A method that cannot do its work raises, within about 200 ms.

    Two more members are optional. `batch(calls)` takes pairs of a method's name and its arguments, runs them
    in order in one round trip or commit, and returns their results. It raises if they all failed, and may
    give an exception as the result of one that failed alone. `max_wait` is how many seconds one call or
    model step may wait for the store in all.

    Attributes:
        shared: Whether other processes use it too. Async callers then reach it from a thread.
    """

    shared: bool

    def open(self, namespace: str, clock: Clock | None) -> None:
        """Prepares the store for a namespace. Each governor calls it once.

        `clock` is the user's own clock, by which to time graces, or None if they gave none.
        """

    def lookup(self, key: str | None, marks: Marks, reader: str) -> tuple[Entry | None, Survey]:
        """Returns the entry under `key`, fresh or not, and a survey of `marks` together with the entry's.

        `reader` is a digest of the user. A mark that starts with "@" exists once for each user, so append
        `reader` to it before you look it up.
        """

    def save(self, key: str, entry: Entry, reader: str, ttl: float) -> Survey:
        """Stores the entry if it is still fresh and no later one is there. Returns its marks' survey."""

    def begin(self, change: Change, lease: float, grace: float) -> None:
        """Holds a write's marks. If not called again within `lease` seconds, the write ends with `grace`."""

    def end(self, change: Change, grace: float) -> None:
        """Changes the marks and ends any hold. With a grace, holds them that long and changes them again."""

    def read(self, key: str) -> Record | None:
        """Returns the record under `key`, or None. One that is damaged has the token `"damaged"`."""

    def swap(self, key: str, expected: str | None, new: Record | None, durable: bool) -> Record | None:
        """Writes or deletes a record if there is none or its token is `expected`, and returns None.

        Otherwise returns the record that is there. `durable` asks that it survive a loss of power.
        """

    def records(self, prefix: str) -> Mapping[str, Record]:
        """Returns the records whose keys start with `prefix`."""

    def weakness(self) -> str | None:
        """Returns a warning for users if records could be lost before they expire, and otherwise None."""

    def clear(self) -> None:
        """Makes every entry stale. Holds and records stay."""

    def sweep(self) -> None:
        """Drops the namespace's entries. It may take long, in steps that are each atomic."""

    def keys(self, tool: str) -> list[str]:
        """Returns the keys of a tool's entries, fresh or not. It may take long, like `sweep`."""

    def drop(self, key: str) -> None:
        """Removes an entry."""

    def sizes(self) -> Mapping[str, Size]:
        """Returns how much is stored for each tool."""

    def close(self) -> None:
        """Closes connections and files."""


def check_namespace(serving: str | None, asked: str) -> str:
    """Returns `asked`, or raises if the store is already open for another namespace."""
    if serving not in (None, asked):
        raise ValueError(f"this store already serves the namespace {serving!r}; make another for {asked!r}")
    return asked
