import asyncio

import pytest

from governor_core import Read, Write
from tests.support.doubles import Counter

pytestmark = pytest.mark.every_store

TOOLS = {
    "summary": Read(ttl=3600, resources="summary", share="everyone"),
    "order": Read(ttl=60, resources="order:7", share="everyone"),
    "vague": Read(share="everyone"),
    "private": Read(resources=[], share="user"),
    "tagged": Read(etag=lambda args: 1),
    "cancel": Write(resources="order:7"),
    "delegate": Write(resources=[]),
}


@pytest.fixture
def gov(make):
    return make(TOOLS)


def summary(session, inner, tool):
    return session.call("summary", {}, lambda: session.call(inner, {}, tool).value)


@pytest.mark.parametrize("inner_was_cached", [False, True])
def test_a_read_inherits_resources(gov, inner_was_cached):
    session, order = gov.session(user="alice"), Counter()
    if inner_was_cached:
        session.call("order", {}, order)
    assert [summary(session, "order", order).status for _ in range(2)] == ["executed", "cached"]
    gov.session(user="bob").call("cancel", {}, Counter())
    assert summary(session, "order", order).value == 2
    gov.invalidate(tool="order")
    assert summary(session, "order", order).value == 3


def test_a_read_inherits_unknown_resources_for_whoever_asks(gov):
    bob, tool = gov.session(user="bob"), Counter()
    summary(gov.session(user="alice"), "vague", tool)
    assert summary(bob, "vague", tool).status == "cached"
    bob.call("cancel", {}, Counter())
    assert summary(bob, "vague", tool).value == 2


def test_a_read_inherits_the_oldest_stamp(gov):
    alice, order = gov.session(user="alice"), Counter()
    gov.session(user="bob").call("order", {}, order)
    alice.call("undeclared", {}, Counter())
    assert summary(gov.session(user="bob"), "order", order).value == 1
    assert summary(alice, "order", order).value == 2


def test_a_read_inherits_the_earliest_expiry(gov, clock):
    session, order = gov.session(), Counter()
    session.call("order", {}, order)
    clock.advance(50)
    summary(session, "order", order)
    clock.advance(10)
    assert summary(session, "order", order).value == 2


def test_a_read_inherits_the_narrowest_audience(gov):
    assert summary(gov.session(user="alice"), "private", Counter("alice's")).value == "alice's"
    assert summary(gov.session(user="bob"), "private", Counter("bob's")).value == "bob's"
    again = summary(gov.session(user="alice"), "private", Counter())
    assert (again.status, again.value) == ("cached", "alice's")


@pytest.mark.parametrize(
    ("inner", "result", "reason"),
    [
        ("cancel", "ok", "not a read"),
        ("undeclared", "ok", "not a read"),
        ("order", "Error: down", "failed"),
        ("tagged", "ok", "etag"),
    ],
)
def test_a_read_is_not_stored_if_it_made_such_a_call(gov, inner, result, reason):
    session = gov.session()

    def outer():
        session.call(inner, {}, Counter(result))
        return "fine"

    outcomes = [session.call("summary", {}, outer) for _ in range(2)]
    assert outcomes[1].status == "executed" and reason in outcomes[1].reason


async def test_a_read_is_not_stored_while_a_call_that_it_made_is_running(gov):
    session, started, finish = gov.session(), asyncio.Event(), asyncio.Event()
    tasks = []

    async def inner():
        started.set()
        await finish.wait()

    async def outer():
        tasks.append(asyncio.create_task(session.acall("order", {}, inner)))
        await started.wait()

    assert "still running" in (await session.acall("summary", {}, outer)).reason
    finish.set()
    await tasks[0]


def test_a_call_never_waits_on_its_ancestor(gov):
    session, depth = gov.session(), Counter()

    def recursive():
        return "bottom" if depth() == 3 else session.call("order", {}, recursive).value

    assert session.call("order", {}, recursive).value == "bottom"


async def test_two_reads_that_need_each_other_do_not_wait_for_each_other(gov):
    session, both = gov.session(), asyncio.Barrier(2)

    async def leaf():
        return "leaf"

    def needing(other):
        async def tool():
            await both.wait()
            return (await session.acall(other, {}, leaf)).value

        return tool

    calls = session.acall("summary", {}, needing("order")), session.acall("order", {}, needing("summary"))
    assert [each.value for each in await asyncio.wait_for(asyncio.gather(*calls), 20)] == ["leaf", "leaf"]


def test_a_subagent_behind_a_delegating_tool_still_hits(gov):
    session, order = gov.session(user="alice"), Counter()

    def subagent():
        nested = gov.session("subagent")
        return nested.user, [nested.call("order", {}, order).value for _ in range(2)]

    assert session.call("delegate", {}, subagent).value == ("alice", [1, 1])
