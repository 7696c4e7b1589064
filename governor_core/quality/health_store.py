"""Stores health counts in a shared store, in format 1.

Each tool has a JSON record of its counts. One index record holds the scores of all tools, and ranking reads
only that. Store errors propagate from every function.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import orjson

from governor_core.errors import StoreError
from governor_core.keys import digests
from governor_core.quality.counts import HealthCounts
from governor_core.quality.score import HealthScore
from governor_core.stores.protocol import Record, Store

FORMAT = 1
TTL = 90 * 86400.0

_INDEX = "health"
_MAX_TOOLS = 20_000
_ATTEMPTS = 20
_EMPTY_TTL = 60.0
_MAX_BATCH_IDS = 32

Fields = dict[str, Any]


def add(store: Store, key: str, batch: str, new: HealthCounts) -> tuple[int, HealthScore]:
    """Adds a batch to a tool's record unless it was already added. Returns the call count and score."""

    def added(fields: Fields) -> Fields:
        # Format 1 calls the counts "tally".
        return {"key": key, "tally": (_counts_in(fields) or HealthCounts()).add(new).as_json()}

    counts = _counts_in(update_once(store, _record_name(key), batch, added)) or HealthCounts()
    return counts.successes + counts.failures, counts.score


def publish(store: Store, changed: Mapping[str, tuple[int, HealthScore]]) -> None:
    """Writes the call counts and scores of the changed tools to the index record."""

    def published(fields: Fields) -> Fields:
        rows = fields.get("tools", {})
        for key, (calls, score) in changed.items():
            earlier = rows.pop(key, None)
            # Another process may have published a newer score in the meantime.
            is_later = earlier and earlier[0] > calls and earlier[3] >= score.at
            rows[key] = earlier if is_later else [calls, *score]
        return {"tools": dict(list(rows.items())[-_MAX_TOOLS:])}

    _update(store, _INDEX, published)


def read_scores(store: Store) -> dict[str, HealthScore]:
    """Returns every tool's score from the index record."""
    return {key: HealthScore(*row[1:]) for key, row in fields_of(store.read(_INDEX)).get("tools", {}).items()}


def read_counts(store: Store, tools: Iterable[str]) -> dict[str, HealthCounts]:
    """Returns the stored counts of each of these tools that has any."""
    return {key: counts for key in tools if (counts := _counts_in(fields_of(store.read(_record_name(key)))))}


def remove(store: Store, tools: Iterable[str]) -> None:
    """Empties the records of these tools, and removes them from the index record."""
    removed = set(tools)
    for key in removed:
        _update(store, _record_name(key), lambda fields: {})
    _update(
        store,
        _INDEX,
        lambda fields: {"tools": {k: row for k, row in fields.get("tools", {}).items() if k not in removed}},
    )


def update_once(store: Store, name: str, batch: str, change: Callable[[Fields], Fields]) -> Fields:
    """Applies a change to a record at most once for each batch id, and returns the record's fields."""

    def changed(fields: Fields) -> Fields:
        batches = fields.get("batches", [])
        if batch in batches:  # an earlier attempt succeeded, but its reply was lost
            return fields
        return {**change(fields), "batches": [*batches, batch][-_MAX_BATCH_IDS:]}

    return _update(store, name, changed)


def _update(store: Store, name: str, change: Callable[[Fields], Fields]) -> Fields:
    """Changes a record by compare-and-swap, retrying on conflict, and returns the new fields."""
    current = store.read(name)
    for _ in range(_ATTEMPTS):
        fields = change(fields_of(current))
        data = orjson.dumps({**fields, "format": FORMAT})
        # A record is emptied, never deleted, or a swap in progress could restore the old counts.
        new = Record(os.urandom(8).hex(), data, TTL if fields else _EMPTY_TTL)
        current = store.swap(name, current and current.token, new, False)
        if current is None:
            return fields
    raise StoreError("a tool's health is being changed by too many processes at once")


def fields_of(record: Record | None) -> Fields:
    """Decodes a record. Raises `StoreError` if it has a different format version."""
    try:
        fields = orjson.loads(record.data) if record else {}
    except ValueError:  # a corrupt record is treated as empty
        return {}
    if fields and fields.get("format") != FORMAT:
        raise StoreError("the tools' health was stored by a newer toolgovernor; upgrade this one")
    return dict(fields)


def _counts_in(fields: Fields) -> HealthCounts | None:
    return HealthCounts.from_json(fields["tally"]) if "tally" in fields else None


def _record_name(key: str) -> str:
    return f"{_INDEX}:{digests.digest_of(key)}"
