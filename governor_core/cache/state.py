"""One use of the cache: what is looked for, and what has been found so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from governor_core._util.runtime import Work
from governor_core.keys.digests import Caller, Share
from governor_core.keys.marks import Marks
from governor_core.outcome import Outcome
from governor_core.stores.client.client import StoreScope
from governor_core.stores.client.operations import LeasedRecord
from governor_core.stores.protocol import Entry, Stamp, StoreCall, Survey
from governor_core.telemetry.events import EventKind


class Dependencies(NamedTuple):
    """What a result depends on, and so for how long and to whom it may be served."""

    stamp: Stamp
    marks: Marks
    expires: float
    share: Share


class Computed(NamedTuple):
    """A new result, with its fingerprint and how long it took."""

    outcome: Outcome[Any]
    fingerprint: str | None = None
    seconds: float = 0.0


Compute: TypeAlias = Callable[[], Work[Computed]]


@dataclass(slots=True, eq=False)
class CacheState:
    """The fields down to `is_queued` say what is looked for. The cache fills in the rest.

    Attributes:
        label: The tool's name, under which the store counts the entry.
        identity: The key, less its audience.
        marks: The changes that make the result stale.
        share: The audience.
        ttl: How long the result may be served. Infinite until a function of the result has said.
        refresh: Why a stored result must not be served.
        varied: A digest of the injected inputs that are part of the key.
        function: The tool's function, whose return annotation may name the classes in a stored result.
        enclosing: The uses of the cache that are waiting for this one, innermost first.
        is_queued: Tells whether the computation is still waiting for a thread.
        survey: The state of the marks at the last lookup.
        looked_at: The time of that lookup, from which `ttl` counts.
        entry: The entry that was served, or that was made of the new result.
        miss_reason: Why no stored result was served.
        bypass_reason: Why the result is neither stored nor shared.
        skip_merge: Whether it has waited for an equal computation already, or must not.
        saves_seen: How many entries this cache had saved at the last lookup.
        lease: The lease on its key while it leads other processes, which ends when its entry is saved.
    """

    label: str
    scope: StoreScope
    caller: Caller
    identity: str
    marks: Marks
    share: Share
    ttl: float
    refresh: str | None = None
    etag: str | None = None
    varied: str | None = None
    function: object = None
    enclosing: Sequence["CacheState"] = ()
    is_queued: Callable[[], bool] = bool

    kind: EventKind = EventKind.BYPASS
    key: str = ""
    survey: Survey | None = None
    looked_at: float = 0.0
    dependencies: Dependencies | None = None
    entry: Entry | None = None
    miss_reason: str = ""
    bypass_reason: str | None = None
    skip_merge: bool = False
    saves_seen: int = 0
    lease: LeasedRecord | None = None

    def key_for(self, share: Share) -> str:
        return self.caller.key_for(self.identity, share)

    @property
    def lookup(self) -> StoreCall:
        """The store call that looks for it."""
        key = (self.key or self.key_for(self.share)) if self.ttl and not self.refresh else None
        return "lookup", (key, self.marks, self.caller.reader)

    def bypass(self, reason: str | None) -> None:
        """Keeps the result out of the cache. The first reason stays."""
        self.bypass_reason = self.bypass_reason or reason
