"""Adds up the event counts of all processes in one record of a shared store, in format 1."""

import os
import time
from typing import NamedTuple

from governor_core.quality import health_store
from governor_core.quality.health_store import Fields
from governor_core.stores.protocol import Store
from governor_core.telemetry.counters import MAX_COUNTS, MAX_TOOLS, OTHER, Counters, Counts

EVENTS = "totals"
# A record of its own, because version 0.1.0 would take a model in the other record for a tool.
SPEND = "spend-totals"


class _Batch(NamedTuple):
    """A snapshot of this process's counters, with an id that lets the store ignore a repeat."""

    id: str
    counters: dict[str, Counts]


class Totals:
    """Sends this process's event counts to the store. It is not thread-safe, and store errors propagate."""

    def __init__(self, counters: Counters, name: str = EVENTS) -> None:
        self._name = name
        self._counters = counters
        self._sent: dict[str, Counts] = {}
        self._sending: _Batch | None = None

    def forget_unsent(self) -> None:
        """Discards unsent counts in a forked child, because the parent process sends them."""
        self._sent, self._sending = self._counters.to_share(), None

    def send(self, store: Store) -> None:
        """Sends the counts that are new since the last successful send."""
        if self._sending is not None:  # resend a failed batch unchanged, so a repeat is detected
            self._send_batch(store, self._sending)
        if (counted := self._counters.to_share()) != self._sent:
            self._send_batch(store, _Batch(os.urandom(6).hex(), counted))

    def _send_batch(self, store: Store, batch: _Batch) -> None:
        """Adds the difference between a batch and the last one sent to the stored totals."""

        def added(fields: Fields) -> Fields:
            tools = fields.get("tools", {})
            for tool, counts in batch.counters.items():
                name, sent = _encodable(tool), self._sent.get(tool, {})
                total = tools.setdefault(name if name in tools or len(tools) <= MAX_TOOLS else OTHER, {})
                for figure, count in counts.items():
                    stored_name = _encodable(f"{figure}")
                    if ":" in stored_name and stored_name not in total and len(total) >= MAX_COUNTS:
                        stored_name = f"{stored_name.partition(':')[0]}:{OTHER}"
                    total[stored_name] = total.get(stored_name, 0) + count - sent.get(figure, 0)
            return {"since": fields.get("since", time.time()), "tools": tools}

        self._sending = batch
        health_store.update_once(store, self._name, batch.id, added)
        self._sent, self._sending = batch.counters, None


def read(store: Store, name: str = EVENTS) -> tuple[dict[str, Counts], float | None]:
    """Returns the stored totals, and the time when the first counts were stored."""
    fields = health_store.fields_of(store.read(name))
    return fields.get("tools", {}), fields.get("since")


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
