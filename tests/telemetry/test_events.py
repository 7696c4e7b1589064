import contextlib
import copy
import logging

import pytest

from governor_core import Read, Write
from tests.support.doubles import Counter

pytestmark = pytest.mark.every_store

SECRET = "hunter2"


@pytest.fixture
def gov(make):
    return make({"read": Read(resources="order:{id}"), "write": Write(resources="order:{id}")})


def a_day(gov, clock):
    def slow(id):
        clock.advance(2)
        return SECRET

    session, args = gov.session("chat", user="alice"), {"id": SECRET}
    session.call("read", args, slow)
    session.call("read", args, slow)
    session.call("write", args, slow)
    session.call("read", args, Counter(f"Error: {SECRET}"))
    session.call("read", args, slow)
    with contextlib.suppress(KeyError):
        session.call("line\nbreak", args, Counter(KeyError(SECRET)))
    gov.invalidate(f"order:{SECRET}")


def test_every_decision_is_one_event_with_a_reason(gov, clock):
    gov.subscribe((events := []).append)
    a_day(gov, clock)
    assert [(each.kind, each.tool, each.reason, each.failed) for each in events] == [
        ("miss", "read", "no stored result", False),
        ("hit", "read", "a stored result is still fresh", False),
        ("bypass", "write", "a write always runs", False),
        ("bypass", "read", "error results are not stored", True),
        ("miss", "read", "invalidated by write", False),
        ("bypass", "line\nbreak", "the tool raised", True),
        ("invalidate", None, "the application invalidated resources", False),
    ]
    assert (events[0].session, events[0].user, events[0].seconds, events[1].time_saved) == (
        "chat",
        "alice",
        2,
        2,
    )


def test_statistics(gov, clock):
    a_day(gov, clock)
    stats = gov.stats()
    assert (stats.size, stats.calls, stats.hits, stats.misses, stats.joins, stats.time_saved) == (
        1,
        6,
        1,
        2,
        0,
        2,
    )
    assert stats.hit_rate == 1 / 3 and sum(stats.bypass_reasons.values()) == 3
    read = stats.tools["read"]
    assert (read.size, read.size_bytes, read.hits) == (1, stats.size_bytes, 1)
    assert read.bypass_reasons == {"error results are not stored": 1}
    assert (stats.tools["write"].size, stats.tools["write"].hit_rate) == (0, 0)


def test_values_stay_out_of_logs_and_events_unless_asked_for(gov, clock, caplog):
    gov.subscribe((plain := []).append)
    gov.subscribe((full := []).append, values=True)
    with caplog.at_level(logging.DEBUG, "toolgovernor"):
        a_day(gov, clock)
    assert len(caplog.records) == len(caplog.text.splitlines()) == 7
    assert SECRET not in f"{caplog.text} {plain} {full} {gov.stats()}"
    assert all(each.arguments is None and each.result is None for each in plain)
    assert (full[1].arguments, full[1].result) == ({"id": SECRET}, SECRET)


def test_a_listener_that_raises_breaks_no_call_and_no_other_listener(gov, caplog):
    gov.subscribe(lambda event: 1 / 0)
    unsubscribe = gov.subscribe((events := []).append)
    assert gov.session().call("read", {}, Counter()).value == 1
    unsubscribe()
    gov.session().call("read", {}, Counter())
    assert len(events) == 1 and "ZeroDivisionError" in caplog.text


def test_switched_off_every_call_runs_and_writes_still_invalidate(gov):
    session, tool = gov.session(), Counter()
    session.new_turn()
    session.call("read", {"id": 1}, tool)
    with gov.disabled():
        assert [session.call("read", {"id": 1}, tool).value for _ in range(2)] == [2, 3]
        assert not any(session.call("write", {"id": 1}, Counter("ok")).notice for _ in range(9))
    assert session.call("read", {"id": 1}, tool).value == 4


def test_one_tool_can_be_switched_off(make):
    gov = make({"*": Read()})
    session = gov.session()
    with gov.disabled("a"):
        assert [session.call(name, {}, Counter()).status for name in "aabb"] == ["executed"] * 3 + ["cached"]
    off = make({"*": Read()}, enabled=False).session()
    assert [off.call("a", {}, Counter()).reason for _ in range(2)] == ["the governor is switched off"] * 2


async def test_a_governor_is_a_context_manager_and_is_not_copied(gov):
    assert copy.deepcopy(gov) is gov
    async with gov, gov.session() as session:
        await session.acall("read", {}, Counter())
        assert (await gov.astats()).size == 1
    with pytest.raises(RuntimeError, match="closed"):
        session.call("read", {}, Counter())
