import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from governor_core import Read
from tests.support.doubles import Counter, Gate, in_thread

pytestmark = pytest.mark.every_store


@pytest.fixture
def gov(make):
    return make({"read": Read(share="everyone"), "private": Read(share="user"), "uncached": Read(ttl=0)})


@pytest.mark.parametrize("name", ["read", "uncached"])
def test_equal_reads_run_once_across_threads_and_event_loops(gov, gate, followers, name):
    session, never = gov.session(), Counter()
    leader = in_thread(session.call, name, {}, gate.before({"rows": []}))
    gate.reached()
    others = [in_thread(session.call, name, {}, never) for _ in range(3)]
    others += [in_thread(asyncio.run, session.acall(name, {}, never)) for _ in range(3)]
    followers.expect(6)
    gate.open()
    outcomes = [each.result() for each in (leader, *others)]
    assert [each.status for each in outcomes] == ["executed"] + ["joined"] * 6
    assert all(each.value == {"rows": []} for each in outcomes)
    assert len({id(each.value["rows"]) for each in outcomes}) == 7
    assert never.runs == 0 and gov.stats().joins == 6


def test_a_stampede_runs_each_key_once(gov):
    tool, start = Counter(), threading.Barrier(8)

    def hammer():
        start.wait()
        return [gov.session().call("read", {"n": n}, tool).value for n in range(200)]

    seen = [each.result() for each in [in_thread(hammer) for _ in range(8)]]
    assert tool.runs == 200 and all(each == seen[0] for each in seen)


@pytest.mark.parametrize("result", [ValueError(), "Error: down", object()])
def test_followers_run_their_own_when_there_is_nothing_to_copy(gov, gate, followers, result):
    session, together = gov.session(), threading.Barrier(2)

    def own():
        return together.wait(20)  # side by side, not one after another

    leader = in_thread(session.call, "read", {}, gate.before(result))
    gate.reached()
    others = [in_thread(session.call, "read", {}, own) for _ in range(2)]
    followers.expect(2)
    gate.open()
    leader.exception()
    statuses = sorted((each.result().status, each.result().value) for each in others)
    assert statuses == [("executed", 0), ("executed", 1)]


def test_a_follower_gets_nothing_that_turned_out_to_be_private(gov, gate, followers):
    def through_private(user, tool):
        session = gov.session(user=user)
        return session.call("read", {}, lambda: session.call("private", {}, tool).value)

    alice = in_thread(through_private, "alice", gate.before("alice's"))
    gate.reached()
    bob = in_thread(through_private, "bob", Counter("bob's"))
    followers.expect()
    gate.open()
    assert (alice.result().value, bob.result().value) == ("alice's", "bob's")


async def start(session, tool, followers, count):
    tasks = [asyncio.create_task(session.acall("read", {}, tool)) for _ in range(count)]
    await asyncio.to_thread(followers.expect, count - 1)
    return tasks


@pytest.mark.parametrize(("cancelled", "runs"), [(0, 2), (1, 1)], ids=["the leader", "a follower"])
async def test_cancelling_one_caller_cancels_no_other(gov, followers, cancelled, runs):
    release, counter, entered = asyncio.Event(), Counter("value"), asyncio.Queue()

    async def tool():
        value = counter()
        entered.put_nowait(asyncio.current_task())
        await release.wait()
        return value

    tasks = await start(gov.session(), tool, followers, 4)
    leader = await entered.get()
    victim = sorted(tasks, key=lambda task: task is not leader)[cancelled]
    victim.cancel()
    await asyncio.wait([victim])
    release.set()
    assert [(await task).value for task in tasks if task is not victim] == ["value"] * 3
    assert victim.cancelled() and counter.runs == runs


def test_a_leader_whose_loop_has_stopped_is_replaced(gov, followers):
    session, loop, entered = gov.session(), asyncio.new_event_loop(), threading.Event()

    async def never_ends():
        entered.set()
        await asyncio.Event().wait()

    leader = loop.create_task(session.acall("read", {}, never_ends))
    running = in_thread(loop.run_forever)
    assert entered.wait(20)
    follower = in_thread(session.call, "read", {}, Counter("mine"))
    followers.expect()
    loop.call_soon_threadsafe(loop.stop)
    assert follower.result().value == "mine"
    running.result()
    leader.cancel()
    loop.run_until_complete(asyncio.wait([leader]))
    loop.close()


def test_a_follower_gives_up_on_a_leader_that_hangs(make, gate):
    session = make({"read": Read()}, join_timeout=0.01).session()
    leader = in_thread(session.call, "read", {}, gate.before("slow"))
    gate.reached()
    assert session.call("read", {}, Counter("mine")).value == "mine"
    gate.open()
    leader.result()


async def test_a_sync_call_on_a_running_loop_never_waits(gov):
    session, entered, release = gov.session(), asyncio.Event(), asyncio.Event()

    async def slow():
        entered.set()
        await release.wait()

    leader = asyncio.create_task(session.acall("read", {}, slow))
    await entered.wait()
    assert session.call("read", {}, Counter("mine")).value == "mine"
    release.set()
    await leader


async def test_an_async_caller_runs_a_plain_tool_off_the_loop(gov):
    outcome = await gov.session().acall("read", {}, threading.get_ident)
    assert outcome.value != threading.get_ident()


@pytest.mark.memory_only
async def test_followers_that_fill_the_pool_do_not_wait_for_a_leader_queued_behind_them(gov, gate):
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
    session = gov.session()

    def outer():
        gate.hold()
        return session.call("read", {}, Counter("mine")).value

    first = asyncio.create_task(session.acall("uncached", {}, outer))
    queued = asyncio.create_task(session.acall("read", {}, Counter("queued")))
    await asyncio.sleep(0)  # on the memory store, both reach the pool in one step
    gate.open()
    assert (await asyncio.wait_for(first, 20)).value == "mine"
    await queued


@pytest.mark.memory_only
async def test_followers_that_leave_a_queued_leader_run_once_between_them(gov, gate, followers):
    loop, session, running = asyncio.get_running_loop(), gov.session(), Gate()
    loop.set_default_executor(ThreadPoolExecutor(1))
    busy = loop.run_in_executor(None, gate.hold)
    queued = asyncio.create_task(session.acall("read", {}, Counter("queued")))
    await asyncio.sleep(0)
    others = [in_thread(session.call, "read", {}, running.before("theirs")) for _ in range(3)]
    followers.expect(5)  # three for the queued one, and then two for one of themselves
    running.open()
    statuses = [each.result().status for each in others]
    gate.open()
    await asyncio.gather(busy, queued)
    assert statuses.count("executed") == 1
