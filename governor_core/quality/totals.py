"""All processes' counts of events, added up in one record of a shared store, in format 1."""

import os
import time
from typing import NamedTuple

from governor_core.quality import health_store
from governor_core.quality.health_store import Fields
from governor_core.stores.protocol import Store
from governor_core.telemetry.counters import MAX_COUNTS, MAX_TOOLS, OTHER, Counters, Counts

_NAME = "totals"


class _Batch(NamedTuple):
    id: str
    upto: dict[str, Counts]


class Totals:
    """For one thread at a time. It raises whatever the store does."""

    def __init__(self, counters: Counters) -> None:
        self._counting = counters
        self._sent: dict[str, Counts] = {}
        self._sending: _Batch | None = None

    def forget_unsent(self) -> None:
        """For a forked child, whose parent hands over its own."""
        self._sent, self._sending = self._counting.snapshot(), None

    def send(self, store: Store) -> None:
        if self._sending is not None:  # as it was, so that the store can tell whether it has it
            self._hand_over(store, self._sending)
        if (counted := self._counting.snapshot()) != self._sent:
            self._hand_over(store, _Batch(os.urandom(6).hex(), counted))

    def _hand_over(self, store: Store, batch: _Batch) -> None:
        def added(fields: Fields) -> Fields:
            tools = fields.get("tools", {})
            for tool, counts in batch.upto.items():
                name, sent = _encodable(tool), self._sent.get(tool, {})
                total = tools.setdefault(name if name in tools or len(tools) <= MAX_TOOLS else OTHER, {})
                for figure, count in counts.items():
                    kept = _encodable(f"{figure}")
                    if ":" in kept and kept not in total and len(total) >= MAX_COUNTS:
                        kept = f"{kept.partition(':')[0]}:{OTHER}"
                    total[kept] = total.get(kept, 0) + count - sent.get(figure, 0)
            return {"since": fields.get("since", time.time()), "tools": tools}

        self._sending = batch
        health_store.update_once(store, _NAME, batch.id, added)
        self._sent, self._sending = batch.upto, None


def read(store: Store) -> tuple[dict[str, Counts], float | None]:
    """The counts, and when the first of them was stored."""
    fields = health_store.fields_of(store.read(_NAME))
    return fields.get("tools", {}), fields.get("since")


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
