"""A read is not given an old result in the moments when a write is hardest to see."""

import asyncio

import pytest

from governor_core import Governor, Read, ToolTimeout, Write
from governor_core.stores import MemoryStore
from tests.support.doubles import Counter

ORDER = {"id": 7}
TOOLS = {
    "get": Read(ttl=86400, resources="order:{id}", share="user"),
    "summary": Read(resources="summary", share="user"),
    "cancel": Write(resources="order:{id}"),
    "slow_cancel": Write(resources="order:{id}", timeout=0.01),
}


@pytest.fixture
def gov(clock):
    with Governor(TOOLS, clock=clock) as gov:
        yield gov


class RecoveringStore(MemoryStore):
    """Always answers lookups. It refuses writes while down, and afterwards takes them only at the gate."""

    def __init__(self, gate):
        super().__init__()
        self.gate, self.is_down = gate, True

    def begin(self, *arguments):
        self._wait()
        super().begin(*arguments)

    def end(self, *arguments):
        self._wait()
        super().end(*arguments)

    def _wait(self):
        if self.is_down:
            raise ConnectionError
        self.gate.hold()


def test_no_hit_is_served_while_an_invalidation_is_still_being_sent(gate):
    store = RecoveringStore(gate)
    with Governor(TOOLS, store=store) as gov:
        session = gov.session()
        assert [session.call("get", ORDER, Counter("open")).status for _ in range(2)][1] == "cached"
        session.call("cancel", ORDER, Counter("done"))
        store.is_down = False
        gate.reached()  # the governor is sending the invalidation again
        outcome = session.call("get", ORDER, Counter("cancelled"))
        gate.open()
    assert outcome.value == "cancelled"


async def let_other_tasks_run():
    """On the memory store a call needs no thread, so a few turns of the loop take it to its first wait."""
    for _ in range(20):
        await asyncio.sleep(0)


# The write to another order shows that the second call does wait for the first.
AFTER_A_WRITE = pytest.mark.parametrize(
    ("written", "expected"),
    [(7, ("executed", "cancelled")), (8, ("joined", "open"))],
    ids=["the same order", "another order"],
)


@AFTER_A_WRITE
async def test_a_waiting_call_does_not_join_a_result_that_a_write_has_outdated(gov, written, expected):
    session, release = gov.session(), asyncio.Event()

    async def slow(id):
        await release.wait()
        return "open"

    first = asyncio.create_task(session.acall("get", ORDER, slow))
    await let_other_tasks_run()
    second = asyncio.create_task(session.acall("get", ORDER, Counter("cancelled")))
    await let_other_tasks_run()
    session.call("cancel", {"id": written}, Counter("done"))
    release.set()
    _, outcome = await asyncio.gather(first, second)
    assert (outcome.status, outcome.value) == expected


@AFTER_A_WRITE
async def test_a_call_does_not_join_a_result_built_on_an_outdated_inner_read(gov, written, expected):
    session, release = gov.session(), asyncio.Event()

    async def summary():
        status = session.call("get", ORDER, Counter("open")).value
        await release.wait()
        return status

    first = asyncio.create_task(session.acall("summary", {}, summary))
    await let_other_tasks_run()
    session.call("cancel", {"id": written}, Counter("done"))
    second = asyncio.create_task(session.acall("summary", {}, Counter("cancelled")))
    await let_other_tasks_run()
    release.set()
    _, outcome = await asyncio.gather(first, second)
    assert (outcome.status, outcome.value) == expected


def test_nothing_is_cached_for_as_long_as_a_timed_out_write_still_runs(gov, gate, clock):
    session, get = gov.session(), Counter("open", "cancelled")
    with pytest.raises(ToolTimeout):
        session.call("slow_cancel", ORDER, gate.before("done"))
    gate.reached()
    clock.advance(3600)  # far beyond the grace after a failed write
    assert [session.call("get", ORDER, get).value for _ in range(2)] == ["open", "cancelled"]


async def test_nothing_is_cached_in_the_grace_after_a_timed_out_write_was_cancelled(gov, clock):
    session, get = gov.session(), Counter("open", "cancelled")

    async def never_answers(id):
        await asyncio.Event().wait()

    with pytest.raises(ToolTimeout):
        await session.acall("slow_cancel", ORDER, never_answers)
    await let_other_tasks_run()
    assert [session.call("get", ORDER, get).value for _ in range(2)] == ["open", "cancelled"]
    clock.advance(3600)
    assert [session.call("get", ORDER, get).status for _ in range(2)] == ["executed", "cached"]


@pytest.mark.parametrize("earlier_reads", [1, 3], ids=["stored", "already served"])
def test_a_session_that_wrote_before_its_user_signed_in_gets_no_older_result(gov, earlier_reads):
    for _ in range(earlier_reads):
        gov.session(user="alice").call("get", ORDER, Counter("open"))
    visitor = gov.session()
    visitor.call("undeclared_write", {}, Counter("done"))
    with gov.session(user="alice"), visitor:
        assert visitor.user == "alice"
        assert visitor.call("get", ORDER, Counter("cancelled")).value == "cancelled"
