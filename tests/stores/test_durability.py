"""A once-only write is recorded so that a loss of power cannot let it run again."""

import re
import sqlite3

from governor_core import Governor, Write
from governor_core.stores import MemoryStore
from tests.support.doubles import Counter

TOOLS = {"refund": Write(once_within=600)}


class StoreWithDisk(MemoryStore):
    """Only the records that were written as durable are on its disk."""

    def __init__(self, disk=()):
        super().__init__()
        self.disk = {}
        for key, record in dict(disk).items():
            self.swap(key, None, record, True)

    def swap(self, key, expected, new, durable):
        other = super().swap(key, expected, new, durable)
        if durable and other is None:
            self.disk[key] = new
        return other


def refund(store, pay):
    with Governor(TOOLS, store=store, join_timeout=0.01) as gov:
        return gov.session("chat", user="alice").call("refund", {"order": 7}, pay)


def test_a_write_is_not_repeated_after_power_was_lost_while_it_ran():
    store, disk_at_the_loss, pay_again = StoreWithDisk(), {}, Counter("paid")

    def pay(order):
        disk_at_the_loss.update(store.disk)
        return "paid"

    assert refund(store, pay).value == "paid"
    assert refund(StoreWithDisk(disk_at_the_loss), pay_again).status == "refused"
    assert pay_again.runs == 0


def test_sqlite_commits_with_a_full_sync_before_the_write_runs(tmp_path, monkeypatch):
    connect, levels, synced = sqlite3.connect, {}, []

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)

        def note(statement):
            if level := re.match(r"PRAGMA synchronous\s*=\s*(\w+)", statement):
                levels[connection] = level[1]
            elif statement == "COMMIT" and levels.get(connection) in ("FULL", "EXTRA"):
                synced.append(statement)

        connection.set_trace_callback(note)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    with Governor(TOOLS, store=f"sqlite:///{tmp_path}/governor.db?timeout=20") as gov:
        session = gov.session("chat", user="alice")
        session.call("undeclared_write", {}, Counter())  # so that setting up the file does not count
        synced.clear()
        assert session.call("refund", {"order": 7}, lambda order: len(synced)).value >= 1
