"""Tallies in a shared store, in format 1: a JSON record for each tool, and one of all their standings.

Ranking reads only the latter. Each function raises whatever the store does.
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
KEPT_FOR = 90 * 86400.0

_INDEX = "health"
_MAX_TOOLS = 20_000
_ATTEMPTS = 20
_EMPTY_KEPT_FOR = 60.0
_BATCHES_REMEMBERED = 32

Fields = dict[str, Any]


def add(store: Store, key: str, batch: str, new: HealthCounts) -> tuple[int, HealthScore]:
    """Adds a batch to a tool's record, unless it is there already. Returns its calls and standing."""

    def added(fields: Fields) -> Fields:
        return {"key": key, "tally": (_tally_in(fields) or HealthCounts()).add(new).as_json()}

    tally = _tally_in(update_once(store, _name_of(key), batch, added)) or HealthCounts()
    return tally.successes + tally.failures, tally.standing


def publish(store: Store, changed: Mapping[str, tuple[int, HealthScore]]) -> None:
    def published(fields: Fields) -> Fields:
        rows = fields.get("tools", {})
        for key, (calls, standing) in changed.items():
            earlier = rows.pop(key, None)
            # Another process may have published a later one meanwhile.
            is_later = earlier and earlier[0] > calls and earlier[3] >= standing.at
            rows[key] = earlier if is_later else [calls, *standing]
        return {"tools": dict(list(rows.items())[-_MAX_TOOLS:])}

    _update(store, _INDEX, published)


def standings(store: Store) -> dict[str, HealthScore]:
    return {key: HealthScore(*row[1:]) for key, row in fields_of(store.read(_INDEX)).get("tools", {}).items()}


def tallies(store: Store, tools: Iterable[str]) -> dict[str, HealthCounts]:
    return {key: tally for key in tools if (tally := _tally_in(fields_of(store.read(_name_of(key)))))}


def remove(store: Store, tools: Iterable[str]) -> None:
    removed = set(tools)
    for key in removed:
        _update(store, _name_of(key), lambda fields: {})
    _update(
        store,
        _INDEX,
        lambda fields: {"tools": {k: row for k, row in fields.get("tools", {}).items() if k not in removed}},
    )


def update_once(store: Store, name: str, batch: str, change: Callable[[Fields], Fields]) -> Fields:
    def changed(fields: Fields) -> Fields:
        batches = fields.get("batches", [])
        if batch in batches:  # the store took it, and its reply was lost
            return fields
        return {**change(fields), "batches": [*batches, batch][-_BATCHES_REMEMBERED:]}

    return _update(store, name, changed)


def _update(store: Store, name: str, change: Callable[[Fields], Fields]) -> Fields:
    present = store.read(name)
    for _ in range(_ATTEMPTS):
        fields = change(fields_of(present))
        data = orjson.dumps({**fields, "format": FORMAT})
        # Emptied and not deleted, or a swap that was under way would bring back the old counts.
        new = Record(os.urandom(8).hex(), data, KEPT_FOR if fields else _EMPTY_KEPT_FOR)
        present = store.swap(name, present and present.token, new, False)
        if present is None:
            return fields
    raise StoreError("a tool's health is being changed by too many processes at once")


def fields_of(record: Record | None) -> Fields:
    try:
        fields = orjson.loads(record.data) if record else {}
    except ValueError:  # damaged, and so begun anew
        return {}
    if fields and fields.get("format") != FORMAT:
        raise StoreError("the tools' health was stored by a newer toolgovernor; upgrade this one")
    return dict(fields)


def _tally_in(fields: Fields) -> HealthCounts | None:
    return HealthCounts.from_json(fields["tally"]) if "tally" in fields else None


def _name_of(key: str) -> str:
    return f"{_INDEX}:{digests.digest_of(key)}"
