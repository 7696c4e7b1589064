import contextvars
import gc
import os
import sys
import threading
import types

import pytest

from governor_core import Poll, Read, Write
from governor_core.cache import writes
from governor_core.chain import turns
from governor_core.stores import MemoryStore
from governor_core.telemetry import counters
from tests.support.doubles import Counter, in_thread

TOOLS = {"read": Read(resources="item:{n}", share="everyone"), "write": Write(resources="item:{n}")}


def cached(session, n):
    return session.call("read", {"n": n}, Counter("Error: only looking")).status == "cached"


def test_the_least_recently_used_entry_goes_first(make):
    session = make(TOOLS, store="memory://?max_entries=3").session()
    for n in (1, 2, 3, 1, 4):
        session.call("read", {"n": n}, Counter())
    assert [n for n in (1, 2, 3, 4) if cached(session, n)] == [1, 3, 4]


def test_it_is_bounded_in_bytes(make):
    gov = make(TOOLS, store="memory://?max_bytes=50000")
    session = gov.session()
    for n in range(20):
        session.call("read", {"n": n}, Counter("x" * 10_000))
    outcome = session.call("read", {"n": "huge"}, Counter("x" * 60_000))
    assert len(outcome.value) == 60_000 and not cached(session, "huge")
    assert gov.stats().size == 4 and 40_000 < gov.stats().size_bytes <= 50_000
    assert [n for n in range(20) if cached(session, n)] == [16, 17, 18, 19]


def test_a_forgotten_write_still_invalidates(make):
    session = make(TOOLS, store="memory://?max_marks=5").session()
    session.call("read", {"n": 0}, Counter())
    for n in range(20):
        session.call("write", {"n": n}, Counter())
    assert not cached(session, 0)
    session.call("read", {"n": 0}, Counter())
    assert cached(session, 0)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_trusts_nothing_and_waits_for_no_thread_of_its_parent(make, gate):
    session = make(TOOLS).session()
    session.call("read", {"n": 1}, Counter())
    leader = in_thread(session.call, "read", {"n": 2}, gate.before("parent"))
    gate.reached()
    if (child := os.fork()) == 0:
        try:
            fine = (
                not cached(session, 1) and session.call("read", {"n": 2}, Counter("child")).value == "child"
            )
            os._exit(0 if fine and cached(session, 2) else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
    gate.open()
    assert leader.result().value == "parent" and cached(session, 1)


def test_memory_is_bounded_however_many_sessions_pass(make, monkeypatch):
    for module, limit in [(turns, "_MAX_WEIGHT"), (writes, "_MAX_POLLS"), (counters, "MAX_TOOLS")]:
        monkeypatch.setattr(module, limit, 100)
    gov = make({"read": Read(), "poll": Poll()}, store="memory://?max_entries=100&max_marks=100")

    def blocks_after(sessions):
        for n in sessions:
            session = gov.session(n, user=n)
            session.new_turn()
            for name in ("read", "poll", f"made up {n}"):
                session.call(name, {"n": n}, Counter())
        gc.collect()
        return sys.getallocatedblocks()

    warm = blocks_after(range(12_000))
    assert blocks_after(range(12_000, 15_000)) - warm < 1000


def test_the_collector_may_close_an_abandoned_write_while_the_store_is_locked(make):
    store = MemoryStore()
    gov = make(TOOLS, store=store)
    gov.subscribe(lambda event: cleaned.set())
    cleaned = threading.Event()

    @types.coroutine
    def never_ends(n):
        yield

    async def tool(n):
        await never_ends(n)

    abandoned = gov.session().acall("write", {"n": 1}, tool)
    contextvars.copy_context().run(abandoned.send, None)
    with store._lock:
        abandoned.close()
    assert cleaned.wait(20)


def test_a_flood_of_failed_writes_holds_everything_instead_of_growing(make, clock):
    store = MemoryStore(max_marks=500)
    session = make(TOOLS, store=store).session()
    for n in range(300):
        with pytest.raises(TimeoutError):
            session.call("write", {"n": n}, Counter(TimeoutError()))
    session.call("read", {"n": 299}, Counter())
    assert len(store._holding) == 100 and not cached(session, 299)
    clock.advance(60)
    session.call("read", {"n": 299}, Counter())
    assert cached(session, 299)
