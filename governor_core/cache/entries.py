"""Decides whether an entry is fresh, and turns one that is into an outcome."""

from typing import Any

from governor_core.cache import results
from governor_core.cache.state import CacheState, Dependencies
from governor_core.errors import Unrepresentable
from governor_core.outcome import Outcome, Status
from governor_core.stores.protocol import Entry, Survey
from governor_core.telemetry.events import EventKind

FRESH = "a stored result is still fresh"
IN_FLIGHT = "an equal call was in flight"


def staleness(entry: Entry, survey: Survey, now: float, etag: str | None) -> str | None:
    """Why an entry must not be served, or None if it may be."""
    if not survey.allows(entry.stamp):
        return f"invalidated by {survey.cause}"
    if entry.expires <= now:
        return "expired"
    return None if entry.etag == etag else "its etag changed"


def reuse(state: CacheState, entry: Entry, status: Status) -> Outcome[Any] | None:
    """Makes a hit or a join of an entry, unless its payload cannot be read."""
    is_hit = status is Status.CACHED
    try:
        outcome = results.unpack(entry.payload, status, FRESH if is_hit else IN_FLIGHT, state.function)
    except Unrepresentable as why:
        state.miss_reason = f"the stored result cannot be read: {why}"
        return None
    state.kind, state.entry = EventKind.HIT if is_hit else EventKind.JOIN, entry
    state.dependencies = Dependencies(entry.stamp, entry.marks, entry.expires, entry.share)
    return outcome
