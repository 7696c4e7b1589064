"""Many calls at once: leases, queues and what a write costs the server."""

import asyncio
import functools
import threading

import pytest

from governor_core import Governor
from governor_core.stores import Change, MemoryStore, RedisStore
from governor_core.stores.client.sender import Sender
from tests.support.delay_proxy import DelayProxy
from tests.support.doubles import PATIENCE, Counter, eventually
from tests.support.redis_server import PATIENT
from tests.support.workers import ORDER, TOOLS


async def quick(order):
    return order


def acall(gov, name, order, tool=quick):
    return gov.session(f"chat-{order}", user=f"user-{order}").acall(name, {"order": order}, tool)


async def test_slow_writes_far_from_the_server_are_renewed_together_and_none_is_lost(
    shared_redis, start, monkeypatch
):
    shared_redis.client.flushall()
    renewed, send_each = [], Sender.send_each

    def counting(sender, requests):
        endings = send_each(sender, requests)
        if threading.current_thread().name == "toolgovernor-outbox":
            renewed.append(len(requests))
        return endings

    async def slow(order):
        await release.wait()

    monkeypatch.setattr(Sender, "send_each", counting)
    release, count = asyncio.Event(), 150
    with DelayProxy(shared_redis.port, 0.02) as proxy:
        gov = start(f"{proxy.url}?{PATIENT}")
        writes = asyncio.gather(*(acall(gov, "refund", order, slow) for order in range(count)))
        # Each has a hold and two claims, and four renewals outlast the first lease.
        await asyncio.to_thread(eventually, lambda: sum(renewed) >= 4 * 3 * count)
        assert [each.state for each in await gov.aunsettled()] == ["running"] * count
        release.set()
        assert {each.status for each in await writes} == {"executed"} and not await gov.aunsettled()
        assert len(renewed) < count
        gov.close()


@pytest.fixture
def opened(shared_server):
    store = RedisStore(shared_server.url, timeout=20, max_marks=20)
    store.open("shop", None)
    yield store
    store.close()


def is_held(store, mark):
    return store.lookup(None, (mark,), "")[1].held


def test_a_mark_stays_small_however_many_writes_hold_it(shared_server):
    store = RedisStore(shared_server.url, timeout=20)
    store.open("shop", None)
    changes = [Change(f"w{n}", ("<all", f"={n}"), "write") for n in range(500)]
    for _ in range(2):
        store.batch([("begin", (change, 600.0, 60.0)) for change in changes])
    (state,) = shared_server.client.keys()
    assert shared_server.client.hstrlen(state, "<all") < 200
    store.batch([("end", (change, 0.0)) for change in changes[1:] * 2])
    assert is_held(store, "<all") and is_held(store, "=0") and not is_held(store, "=1")
    store.end(changes[0], 0.0)
    assert not is_held(store, "<all") and not list(shared_server.client.hscan_iter(state, "!*"))
    store.close()


def test_a_dead_write_expires_while_others_keep_its_mark_held_and_leaves_nothing(shared_server, opened):
    dead, alive = Change("dead", ("<all", "=dead"), "write"), Change("alive", ("<all",), "write")
    opened.begin(dead, 0.01, 0.0)
    eventually(lambda: opened.begin(alive, 600.0, 0.0) or not is_held(opened, "=dead"))
    opened.end(dead, 0.0)  # late, and it must not release the other's hold
    opened.begin(dead._replace(id="never ended"), 0.01, 0.0)
    eventually(lambda: not is_held(opened, "=dead"))
    opened.batch([("end", (Change(f"w{n}", (f"={n}",), "write"), 0.0)) for n in range(200)])
    assert is_held(opened, "<all")
    opened.end(alive, 0.0)
    (state,) = shared_server.client.keys()
    assert not is_held(opened, "<all") and not list(shared_server.client.hscan_iter(state, "!*"))


def test_a_write_may_end_with_other_marks_than_it_began_with(opened):
    opened.begin(Change("other", ("=later",), "write"), 600.0, 0.0)
    opened.begin(Change("w", ("=first", "=first"), "write"), 600.0, 0.0)
    opened.end(Change("w", ("=later",), "write"), 0.0)
    assert is_held(opened, "=later") and not is_held(opened, "=first")


async def test_one_refused_command_fails_no_other_call_of_its_batch(own_server, start):
    gov, other = start(f"{own_server.url}?{PATIENT}"), start(f"{own_server.url}?{PATIENT}")
    for order in range(20):
        await acall(gov, "get", order)
    own_server.client.config_set("maxmemory", 1)
    writes = await asyncio.gather(
        *(acall(gov, ("cancel", "refund")[order % 2], order) for order in range(20))
    )
    assert [each.status for each in writes] == ["executed", "refused"] * 10
    assert [(await acall(other, "get", order)).status for order in (0, 18)] == ["executed"] * 2


class Gated(MemoryStore):
    """A shared store whose saves wait at a gate, and which counts its batches."""

    shared = True

    def __init__(self):
        super().__init__()
        self.gate, self.batches = None, []

    def save(self, *arguments):
        if self.gate:
            self.gate.hold()
        return super().save(*arguments)

    def batch(self, calls):
        self.batches.append(len(calls))
        return [getattr(self, name)(*arguments) for name, arguments in calls]


async def test_a_hit_does_not_wait_behind_misses_and_queueing_is_no_failure(gate, caplog):
    with Governor(TOOLS, store=(store := Gated())) as gov:
        await acall(gov, "get", -1)
        store.gate = gate
        misses = asyncio.gather(*(acall(gov, "get", order) for order in range(300)))
        await asyncio.to_thread(gate.reached)
        assert (await asyncio.wait_for(acall(gov, "get", -1), PATIENCE)).status == "cached"
        gate.open()
        assert {each.reason for each in await misses} == {"no stored result"}
    assert len(store.batches) < 300 and "failing" not in caplog.text


async def test_a_moment_of_failure_fails_only_what_was_in_flight():
    class Blip(MemoryStore):
        shared = True
        in_flight = None

        def lookup(self, *arguments):
            if (barrier := self.in_flight) is not None:
                barrier.wait(PATIENCE)
                raise ConnectionError
            return super().lookup(*arguments)

    with Governor(TOOLS, store=(store := Blip())) as gov:
        store.in_flight = threading.Barrier(16, functools.partial(setattr, store, "in_flight", None))
        outcomes = await asyncio.gather(*(acall(gov, "get", order) for order in range(200)))
    assert [each.reason for each in outcomes].count("the store is failing") == 16


@pytest.mark.parametrize("is_async", [False, True])
async def test_a_subclass_that_overrides_a_method_is_never_bypassed(shared_server, start, is_async):
    class Reversing(RedisStore):
        def save(self, key, entry, reader, ttl):
            return super().save(key, entry._replace(payload=entry.payload[::-1]), reader, ttl)

        def lookup(self, key, marks, reader):
            entry, survey = super().lookup(key, marks, reader)
            return entry and entry._replace(payload=entry.payload[::-1]), survey

    gov = start(Reversing(shared_server.url, timeout=20))
    for status in ("executed", "cached"):
        if is_async:
            outcomes = await asyncio.gather(*(acall(gov, "get", order) for order in range(30)))
        else:
            outcomes = [gov.session().call("get", {"order": n}, Counter(n)) for n in range(30)]
        assert [(each.status, each.value) for each in outcomes] == [(status, n) for n in range(30)]


async def test_a_claim_whose_caller_is_cancelled_in_the_queue_is_given_back(gate):
    class Slow(Gated):
        def swap(self, *arguments):
            gate.hold()
            return super().swap(*arguments)

        batch = Gated.batch

    with Governor(TOOLS, store=Slow()) as gov:
        write = asyncio.create_task(gov.session("chat", user="ann").acall("refund", ORDER, tool := Counter()))
        await asyncio.to_thread(gate.reached)
        write.cancel()
        await asyncio.wait([write])
        gate.open()
        outcome = await gov.session("chat", user="ann").acall("refund", ORDER, tool)
    assert (outcome.status, tool.runs) == ("executed", 1)
