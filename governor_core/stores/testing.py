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
from governor_core.stores.protocol import Change, Entry, Record, Stamp, Store, Survey

__all__ = ["StoreSuite"]

_PATIENCE = 20.0
_LONG = 3600.0


class _Bench:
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
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class StoreSuite:
    """Subclass it, and give it `make_store`."""

    def make_store(self) -> Store:
        """A store that is not open yet. If it is shared, all that one test makes have the same data."""
        raise NotImplementedError

    @contextlib.contextmanager
    def _bench(self, namespace: str | None = None) -> Iterator[_Bench]:
        bench = _Bench(self.make_store(), namespace or f"suite-{os.urandom(4).hex()}")
        try:
            yield bench
        finally:
            bench.store.close()

    def test_an_entry_comes_back_as_it_was_saved(self) -> None:
        with self._bench() as bench:
            entry = bench.entry(("=a", "<a", "@own:"), bytes(range(256)))
            assert bench.store.lookup("key", (), "ann")[0] is None
            assert bench.save("key", entry)
            assert bench.store.lookup("key", (), "ann")[0] == entry
            assert bench.store.sizes()["tool"].entries == 1

    def test_a_tools_entries_are_listed_and_dropped(self) -> None:
        with self._bench() as bench:
            for key in ("a", "b"):
                bench.save(key, bench.entry(("=a",)))
            bench.save("c", bench.entry(())._replace(tool="another"))
            bench.change("=a")
            assert sorted(bench.store.keys("tool")) == ["a", "b"]
            for key in ("a", "a", "never saved"):
                bench.store.drop(key)
            assert bench.store.keys("tool") == ["b"] and bench.store.sizes()["tool"].entries == 1

    def test_a_change_makes_stale_what_watches_it_and_nothing_else(self) -> None:
        with self._bench() as bench:
            bench.save("a", bench.entry(("=a",)))
            bench.save("b", bench.entry(("=b",)))
            bench.change("=a", "=c")
            assert (bench.fresh("a"), bench.fresh("b")) == (None, b"value")
            assert bench.store.lookup("a", (), "ann")[1].cause == "a test's write"
            entry, survey = bench.store.lookup("b", ("=c",), "ann")
            assert entry is not None and not survey.allows(entry.stamp)

    def test_a_personal_mark_is_its_readers_alone(self) -> None:
        with self._bench() as bench:
            bench.save("key", bench.entry(("@own:",)))
            bench.change("@own:ann")
            assert (bench.fresh("key", "ann"), bench.fresh("key", "bob")) == (None, b"value")

    def test_a_result_from_before_a_change_is_not_saved(self) -> None:
        with self._bench() as bench:
            entry = bench.entry(("=a",))
            bench.change("=a")
            assert not bench.save("key", entry)
            assert not bench.save("key", bench.entry(("=a",), stamp=Stamp("0123", 10**6)))
            assert bench.store.lookup("key", (), "ann")[0] is None

    def test_an_earlier_result_does_not_replace_a_later_one(self) -> None:
        with self._bench() as bench:
            earlier = bench.entry(("=a",), b"earlier")
            bench.change("=other")
            bench.save("key", bench.entry(("=a",), b"later"))
            bench.save("key", earlier)
            assert bench.fresh("key") == b"later"

    def test_marks_are_held_until_every_write_has_ended(self) -> None:
        with self._bench() as bench:
            first, second = _change("=a"), _change("=a", "=b")
            for change in (first, second, first):  # beginning again is a heartbeat
                bench.store.begin(change, _LONG, 60)
            during = bench.entry(("=a",))
            bench.now += 2 * _LONG
            bench.store.end(first, 0)
            assert bench.survey("=a").held and not bench.save("key", bench.entry(("=a",)))
            bench.store.end(second, 0)
            bench.store.end(second, 0)
            assert not bench.survey("=a", "=b").held and not bench.save("key", during)
            assert bench.save("key", bench.entry(("=a",)))

    def test_a_grace_holds_marks_and_changes_them_as_it_ends(self) -> None:
        with self._bench() as bench:
            bench.store.end(_change("@own:ann"), 60)
            bench.save("key", bench.entry(("@own:",)), "bob")
            bench.now += 59
            assert bench.survey("@own:").held
            bench.now += 1
            assert not bench.survey("@own:").held
            assert (bench.fresh("key", "ann"), bench.fresh("key", "bob")) == (None, b"value")

    def test_clearing_drops_entries_and_keeps_holds_and_records(self) -> None:
        with self._bench() as bench:
            in_flight = bench.entry(("=a",))
            bench.save("key", in_flight)
            bench.store.begin(_change("=b"), _LONG, 60)
            bench.store.swap("record", None, Record("token", b"", _LONG), True)
            bench.store.clear()
            assert not bench.save("key", in_flight) and bench.fresh("key") is None
            bench.store.sweep()
            assert not bench.store.sizes()
            assert bench.survey("=b").held and bench.store.read("record")

    def test_a_record_is_swapped_only_by_whoever_knows_its_token(self) -> None:
        with self._bench() as bench:
            store = bench.store
            assert store.swap("a:1", "stale", Record("one", b"\n\x00", _LONG), True) is None
            for wrong in (None, "on", "two"):
                present = store.swap("a:1", wrong, None, False)
                assert (
                    present
                    and present[:2] == ("one", b"\n\x00")
                    and _LONG - _PATIENCE < present.seconds <= _LONG
                )
            assert store.swap("a:1", "one", Record("two", b"", _LONG), False) is None
            store.swap("b:1", None, Record("other", b"", _LONG), False)
            assert {key: record.token for key, record in store.records("a:").items()} == {"a:1": "two"}
            assert store.swap("a:1", "two", None, False) is None and store.read("a:1") is None

    def test_a_record_lasts_its_time_whatever_the_clock_says(self) -> None:
        with self._bench() as bench:
            bench.store.swap("long", None, Record("token", b"", _LONG), False)
            bench.store.swap("short", None, Record("token", b"", 0.01), False)
            bench.now += 2 * _LONG
            _eventually(lambda: bench.store.read("short") is None)
            assert list(bench.store.records("")) == ["long"]

    def test_of_many_threads_one_takes_a_record(self) -> None:
        with self._bench() as bench, ThreadPoolExecutor(8) as pool:

            def takes(index: int) -> bool:
                return (
                    bench.store.swap(f"key{index // 8}", None, Record(f"t{index}", b"", _LONG), False) is None
                )

            assert sum(pool.map(takes, range(80))) == 10

    def test_a_shared_store_is_one_for_a_namespace_and_apart_for_others(self) -> None:
        with self._bench() as ours, self._bench(ours.namespace) as also_ours, self._bench() as theirs:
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
        with self._bench() as bench:
            bench.store.begin(_change("=a"), 0.01, 60)
            during = bench.entry(("=a",))
            assert bench.survey("=a").held

            def is_released() -> bool:
                bench.now += 60
                return not bench.survey("=a").held

            if bench.store.shared:
                _eventually(is_released)
                assert not bench.save("key", during)
