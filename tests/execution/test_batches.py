"""Batches. A window is long here, and a batch goes out when it is full, so that no test waits on time."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from governor_core import Batch, Read, Retry, Write
from tests.support.doubles import PATIENCE, Counter, in_thread


class Backend:
    def __init__(self, answer=lambda calls: [f"order {call['order']}" for call in calls]):
        self.answer, self.batches = answer, []

    def __call__(self, calls):
        self.batches.append(sorted(call["order"] for call in calls))
        return self.answer(calls)


def alone(order):
    raise AssertionError("the tool's own function ran")


@pytest.fixture
def batched(make):
    def batched(function, size, window=PATIENCE, **read):
        declared = Read(
            resources="order:{order}", batch=Batch(function, window=window, max_size=size), **read
        )
        return make({"get": declared, "cancel": Write(resources="order:{order}")})

    return batched


def together(session, orders):
    calls = [in_thread(session.call, "get", {"order": order}, alone) for order in orders]
    return [call.exception(PATIENCE) or call.result().value for call in calls]


def test_threads_and_tasks_go_out_together_and_each_result_is_cached_apart(batched):
    backend, events = Backend(), []
    gov = batched(backend, size=4)
    gov.subscribe(events.append)
    session = gov.session()

    async def tasks():
        return await asyncio.gather(*(session.acall("get", {"order": order}, alone) for order in (3, 4)))

    from_tasks = in_thread(asyncio.run, tasks())
    assert together(session, [1, 2]) == ["order 1", "order 2"]
    assert [outcome.value for outcome in from_tasks.result(PATIENCE)] == ["order 3", "order 4"]
    assert [event.batch_size for event in events] == [4] * 4
    session.call("cancel", {"order": 1}, Counter())
    assert together(session, range(1, 8)) == [f"order {order}" for order in range(1, 8)]
    assert backend.batches == [[1, 2, 3, 4], [1, 5, 6, 7]]


def test_a_batch_is_never_larger_than_its_limit(batched):
    backend = Backend()
    together(batched(backend, size=3).session(), range(9))
    assert [len(batch) for batch in backend.batches] == [3, 3, 3]


def test_a_lone_call_goes_out_when_its_window_ends(batched):
    assert together(batched(Backend(), size=9, window=0.001).session(), [1]) == ["order 1"]


def test_one_items_error_fails_that_item_only(batched):
    missing = KeyError(2)
    session = batched(
        Backend(lambda calls: [{1: "ok", 2: missing, 3: "Error: lost"}[c["order"]] for c in calls]), 3
    ).session()
    assert together(session, [1, 2, 3]) == ["ok", missing, "Error: lost"]
    assert session._engine.services.client.store.sizes()["get"].entries == 1


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (lambda calls: ["one"], "gave 1 results for 2 calls"),
        (lambda calls: {1: "a", 2: "b"}, "must return a list"),
        (lambda calls: None, "must return a list"),
        (lambda calls: 1 / 0, "division by zero"),
    ],
)
def test_a_bad_reply_fails_every_call_clearly(batched, answer, said):
    assert [said in str(error) for error in together(batched(Backend(answer), 2).session(), [1, 2])] == [
        True
    ] * 2


@pytest.mark.parametrize(
    ("share", "users", "batches"),
    [
        ("user", ["ann", "bob"], [[1, 3], [2, 4]]),
        ("user", [None, None], [[1, 3], [2, 4]]),
        ("everyone", ["ann", "bob"], [[1, 2, 3, 4]]),
    ],
)
def test_users_are_mixed_only_if_the_tool_is_shared_by_everyone(batched, share, users, batches):
    backend = Backend()
    gov = batched(backend, size=len(batches[0]), share=share)
    sessions = [gov.session(user=user) for user in users] * 2
    calls = [in_thread(each.call, "get", {"order": order}, alone) for order, each in enumerate(sessions, 1)]
    assert all(call.result(PATIENCE) for call in calls) and sorted(backend.batches) == batches


async def test_cancelling_the_first_caller_cancels_no_other(batched):
    started, release = asyncio.Event(), asyncio.Event()

    async def bulk(calls):
        started.set()
        await release.wait()
        return [call["order"] for call in calls]

    session = batched(bulk, size=2).session()
    tasks = [asyncio.create_task(session.acall("get", {"order": order}, alone)) for order in (1, 2)]
    await started.wait()
    tasks[0].cancel()
    release.set()
    assert (await tasks[1]).value == 2


async def test_a_sync_call_on_an_event_loop_never_waits(batched):
    assert batched(Backend(), size=9).session().call("get", {"order": 1}, alone).value == "order 1"


def test_a_sync_caller_of_an_async_bulk_function_runs_the_tool_itself(batched):
    async def bulk(calls):
        raise AssertionError

    assert batched(bulk, size=9).session().call("get", {"order": 1}, Counter("own")).value == "own"


def test_a_result_that_overlaps_a_write_is_not_stored(batched):
    def bulk(calls):
        writer = threading.Thread(target=session.call, args=["cancel", {"order": 2}, Counter()])
        writer.start(), writer.join()
        return ["open"] * len(calls)

    gov = batched(bulk, size=2)
    together(session := gov.session(), [1, 2])
    assert gov.stats().tools["get"].bypass_reasons == {"it overlapped cancel": 1}


def test_no_result_is_stored_if_the_bulk_function_makes_governed_calls(batched):
    gov = batched(lambda calls: [session.call("get", {"order": 9}, Counter()).value] * len(calls), size=2)
    session = gov.session()
    assert together(session, [1, 2]) == [1, 1]
    assert gov.stats().tools["get"].bypass_reasons == {"its bulk function made governed calls": 2}


def test_a_batch_that_failed_in_transport_is_retried(batched):
    answers = Counter(ConnectionError(), ["ok", "ok"])
    gov = batched(lambda calls: answers(), size=2, retry=Retry(backoff=0))
    assert together(gov.session(), [1, 2]) == ["ok", "ok"] and answers.runs == 2


def test_a_decorated_function_hands_over_its_defaults(make):
    @make().govern(Read(batch=Batch(lambda calls: calls, window=0)))
    def get(order, currency="EUR"):
        raise AssertionError

    assert get(7) == {"order": 7, "currency": "EUR"}


async def test_followers_that_fill_the_event_loops_threads_do_not_starve_the_bulk_call(batched):
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2))
    ran_in = set()

    def bulk(calls):
        for call in calls:
            ran_in.add(threading.get_ident())
            yield call["order"]

    session = batched(bulk, size=3).session()
    first = asyncio.create_task(session.acall("get", {"order": 0}, alone))
    await asyncio.sleep(0)
    others = [asyncio.to_thread(session.call, "get", {"order": order}, alone) for order in (1, 2)]
    assert [outcome.value for outcome in await asyncio.gather(first, *others)] == [0, 1, 2]
    assert threading.get_ident() not in ran_in


async def test_a_bulk_call_is_cancelled_with_its_last_caller_and_is_not_begun_for_ever(batched):
    started, ended = asyncio.Event(), asyncio.Event()

    async def bulk(calls):
        if started.is_set():
            raise asyncio.CancelledError
        started.set()
        try:
            await asyncio.Event().wait()
        finally:
            ended.set()

    session = batched(bulk, size=1).session()
    task = asyncio.create_task(session.acall("get", {"order": 1}, alone))
    await started.wait()
    task.cancel()
    await ended.wait()
    with pytest.raises(RuntimeError, match="cancelled again and again"):
        await session.acall("get", {"order": 2}, alone)
