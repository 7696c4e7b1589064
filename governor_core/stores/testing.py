"""A suite that any store must pass. It needs only a test runner that collects `test_` methods.

class TestMyStore(StoreSuite):
    def make_store(self):
        return MyStore()
"""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from governor_core.keys.marks import Marks
from governor_core.stores.protocol import Change, Entry, ProvisionalChange, Record, Stamp, Store, Survey

__all__ = ["StoreSuite"]

_TIMEOUT = 20.0
_LONG = 3600.0


class _Fixture:
    """An open store, with a clock that a test moves."""

    def __init__(self, store: Store, namespace: str) -> None:
        self.store = store
        self.namespace = namespace
        self.now = 1_700_000_000.0
        store.open(namespace, lambda: self.now)

    def survey(self, *marks: str, reader: str = "ann") -> Survey:
        return self.store.lookup(None, marks, reader)[1]

    def entry(self, marks: Marks, payload: bytes = b"value", stamp: Stamp | None = None) -> Entry:
        return Entry(
            "tool", payload, stamp or self.survey().now, self.now + _LONG, marks, "user", "etag", "print", 1.5
        )

    def save(self, key: str, entry: Entry, reader: str = "ann") -> bool:
        return self.store.save(key, entry, reader, _LONG).allows(entry.stamp)

    def fresh(self, key: str, reader: str = "ann") -> bytes | None:
        entry, survey = self.store.lookup(key, (), reader)
        return entry.payload if entry and survey.allows(entry.stamp) else None

    def change(self, *marks: str) -> None:
        self.store.end(_change(*marks), 0)


def _change(*marks: str) -> Change:
    return Change(os.urandom(8).hex(), marks, "a test's write")


def _eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + _TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class StoreSuite:
    """The tests of the `Store` protocol. Subclass it and implement `make_store`."""

    def make_store(self) -> Store:
        """Returns an unopened store. Shared stores that are made in one test must have the same data."""
        raise NotImplementedError

    @contextlib.contextmanager
    def _opened(self, namespace: str | None = None) -> Iterator[_Fixture]:
        opened = _Fixture(self.make_store(), namespace or f"suite-{os.urandom(4).hex()}")
        try:
            yield opened
        finally:
            opened.store.close()

    def test_an_entry_comes_back_as_it_was_saved(self) -> None:
        with self._opened() as opened:
            entry = opened.entry(("=a", "<a", "@own:"), bytes(range(256)))
            assert opened.store.lookup("key", (), "ann")[0] is None
            assert opened.save("key", entry)
            assert opened.store.lookup("key", (), "ann")[0] == entry
            assert opened.store.sizes()["tool"].entries == 1

    def test_a_tools_entries_are_listed_and_dropped(self) -> None:
        with self._opened() as opened:
            for key in ("a", "b"):
                opened.save(key, opened.entry(("=a",)))
            opened.save("c", opened.entry(())._replace(tool="another"))
            opened.change("=a")
            assert sorted(opened.store.keys("tool")) == ["a", "b"]
            for key in ("a", "a", "never saved"):
                opened.store.drop(key)
            assert opened.store.keys("tool") == ["b"] and opened.store.sizes()["tool"].entries == 1

    def test_a_change_makes_stale_what_watches_it_and_nothing_else(self) -> None:
        with self._opened() as opened:
            opened.save("a", opened.entry(("=a",)))
            opened.save("b", opened.entry(("=b",)))
            opened.change("=a", "=c")
            assert (opened.fresh("a"), opened.fresh("b")) == (None, b"value")
            assert opened.store.lookup("a", (), "ann")[1].cause == "a test's write"
            entry, survey = opened.store.lookup("b", ("=c",), "ann")
            assert entry is not None and not survey.allows(entry.stamp)

    def test_a_provisional_write_holds_its_marks_and_changes_what_it_names_at_its_end(self) -> None:
        for actual in (("=a",), None):
            with self._opened() as opened:
                opened.save("a", opened.entry(("=all", "=a")))
                change = ProvisionalChange(*_change("=all"))
                opened.store.begin(change, _LONG, 60)
                assert opened.survey("=all").held
                change.actual = actual
                opened.store.end(change, 0)
                assert opened.fresh("a") is None and not opened.survey("=all", "=a").held

    def test_a_personal_mark_is_its_readers_alone(self) -> None:
        with self._opened() as opened:
            opened.save("key", opened.entry(("@own:",)))
            opened.change("@own:ann")
            assert (opened.fresh("key", "ann"), opened.fresh("key", "bob")) == (None, b"value")

    def test_a_result_from_before_a_change_is_not_saved(self) -> None:
        with self._opened() as opened:
            entry = opened.entry(("=a",))
            opened.change("=a")
            assert not opened.save("key", entry)
            assert not opened.save("key", opened.entry(("=a",), stamp=Stamp("0123", 10**6)))
            assert opened.store.lookup("key", (), "ann")[0] is None

    def test_an_earlier_result_does_not_replace_a_later_one(self) -> None:
        with self._opened() as opened:
            earlier = opened.entry(("=a",), b"earlier")
            opened.change("=other")
            opened.save("key", opened.entry(("=a",), b"later"))
            opened.save("key", earlier)
            assert opened.fresh("key") == b"later"

    def test_marks_are_held_until_every_write_has_ended(self) -> None:
        with self._opened() as opened:
            first, second = _change("=a"), _change("=a", "=b")
            for change in (first, second, first):  # beginning again renews the lease
                opened.store.begin(change, _LONG, 60)
            during = opened.entry(("=a",))
            opened.now += 2 * _LONG
            opened.store.end(first, 0)
            assert opened.survey("=a").held and not opened.save("key", opened.entry(("=a",)))
            opened.store.end(second, 0)
            opened.store.end(second, 0)
            assert not opened.survey("=a", "=b").held and not opened.save("key", during)
            assert opened.save("key", opened.entry(("=a",)))

    def test_a_grace_holds_marks_and_changes_them_as_it_ends(self) -> None:
        with self._opened() as opened:
            opened.store.end(_change("@own:ann"), 60)
            opened.save("key", opened.entry(("@own:",)), "bob")
            opened.now += 59
            assert opened.survey("@own:").held
            opened.now += 1
            assert not opened.survey("@own:").held
            assert (opened.fresh("key", "ann"), opened.fresh("key", "bob")) == (None, b"value")

    def test_clearing_drops_entries_and_keeps_holds_and_records(self) -> None:
        with self._opened() as opened:
            in_flight = opened.entry(("=a",))
            opened.save("key", in_flight)
            opened.store.begin(_change("=b"), _LONG, 60)
            opened.store.swap("record", None, Record("token", b"", _LONG), True)
            opened.store.clear()
            assert not opened.save("key", in_flight) and opened.fresh("key") is None
            opened.store.sweep()
            assert not opened.store.sizes()
            assert opened.survey("=b").held and opened.store.read("record")

    def test_a_record_is_swapped_only_by_whoever_knows_its_token(self) -> None:
        with self._opened() as opened:
            store = opened.store
            assert store.swap("a:1", "stale", Record("one", b"\n\x00", _LONG), True) is None
            for wrong in (None, "on", "two"):
                present = store.swap("a:1", wrong, None, False)
                assert (
                    present
                    and present[:2] == ("one", b"\n\x00")
                    and _LONG - _TIMEOUT < present.seconds <= _LONG
                )
            assert store.swap("a:1", "one", Record("two", b"", _LONG), False) is None
            store.swap("b:1", None, Record("other", b"", _LONG), False)
            assert {key: record.token for key, record in store.records("a:").items()} == {"a:1": "two"}
            assert store.swap("a:1", "two", None, False) is None and store.read("a:1") is None

    def test_a_batch_if_offered_runs_its_calls_in_order(self) -> None:
        with self._opened() as opened:
            if (batch := getattr(opened.store, "batch", None)) is None:
                return
            change, record = _change("=a"), Record("one", b"data", _LONG)
            calls = [
                ("swap", ("key", None, record, True)),
                ("swap", ("key", None, record._replace(token="two"), True)),
                ("begin", (change, _LONG, 60)),
                ("lookup", (None, ("=a",), "ann")),
                ("end", (change, 0)),
                ("lookup", (None, ("=a",), "ann")),
                ("read", ("key",)),
            ]
            taken, in_the_way, _, during, _, after, stored = batch(calls)
            assert taken is None and in_the_way[:2] == stored[:2] == record[:2]
            assert during[1].held and not after[1].held

    def test_a_record_lasts_its_time_whatever_the_clock_says(self) -> None:
        with self._opened() as opened:
            opened.store.swap("long", None, Record("token", b"", _LONG), False)
            opened.store.swap("short", None, Record("token", b"", 0.01), False)
            opened.now += 2 * _LONG
            _eventually(lambda: opened.store.read("short") is None)
            assert list(opened.store.records("")) == ["long"]

    def test_of_many_threads_one_takes_a_record(self) -> None:
        with self._opened() as opened, ThreadPoolExecutor(8) as pool:

            def takes(index: int) -> bool:
                return (
                    opened.store.swap(f"key{index // 8}", None, Record(f"t{index}", b"", _LONG), False)
                    is None
                )

            assert sum(pool.map(takes, range(80))) == 10

    def test_a_shared_store_is_one_for_a_namespace_and_apart_for_others(self) -> None:
        with self._opened() as ours, self._opened(ours.namespace) as also_ours, self._opened() as theirs:
            ours.save("key", ours.entry(("=a",)))
            ours.store.swap("record", None, Record("token", b"", _LONG), False)
            assert theirs.fresh("key") is None and not theirs.store.records("")
            theirs.change("=a")
            theirs.store.clear()
            theirs.store.sweep()
            assert ours.fresh("key") == b"value"
            if ours.store.shared:
                assert also_ours.fresh("key") == b"value"
                also_ours.change("=a")
                assert ours.fresh("key") is None

    def test_in_a_shared_store_a_silent_writer_ends_with_its_grace(self) -> None:
        with self._opened() as opened:
            opened.store.begin(_change("=a"), 0.01, 60)
            during = opened.entry(("=a",))
            assert opened.survey("=a").held

            def is_released() -> bool:
                opened.now += 60
                return not opened.survey("=a").held

            if opened.store.shared:
                _eventually(is_released)
                assert not opened.save("key", during)
