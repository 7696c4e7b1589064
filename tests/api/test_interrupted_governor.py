"""A KeyboardInterrupt at any line of a call leaves the whole governor usable.

The tests try a sample of the lines. `INTERRUPT_FILES=REGEX` makes them try all in the files that match.
"""

import asyncio
import contextlib
import functools
import os
import re
import sys
import threading
from pathlib import Path

import cachetools
import pytest

import governor_core
from governor_core import Batch, Governor, Read, Replay, SpendLimit, Write
from governor_core._util import interrupts
from governor_core._util.lru import LRUCache
from governor_core.chain.call import running_call
from governor_core.inbound import Pipeline
from governor_core.policy.tool import Tool, ToolCall
from governor_core.transcript import Message, ModelRequest
from tests.support.doubles import PATIENCE, eventually, in_thread

pytestmark = [
    pytest.mark.every_store,
    pytest.mark.filterwarnings("ignore:coroutine .* was never awaited"),
    pytest.mark.filterwarnings("ignore::governor_core.GovernorWarning"),
]

SOURCE = str(Path(governor_core.__file__).parent)
SAMPLE = {"memory": 40, "sqlite": 8, "redis": 8}


class Interrupter:
    """Raises KeyboardInterrupt once, before the given run of one line. With none, it lists the lines."""

    def __init__(self, target=None, source=SOURCE):
        self.source = source
        self.target, self.seen, self.raised = target, {}, None

    def trace(self, frame, event, argument):
        if not frame.f_code.co_filename.startswith(self.source) or frame.f_code.co_name == "__del__":
            return None
        if event == "line":
            line = (frame.f_code.co_filename, frame.f_lineno)
            self.seen[line] = self.seen.get(line, 0) + 1
            if (*line, self.seen[line]) == self.target:
                self.raised = KeyboardInterrupt(self.target)  # kept with its frames, as a notebook does
                raise self.raised
        return self.trace

    def run(self, action):
        earlier = sys.gettrace()
        sys.settrace(self.trace)
        try:
            action()
        except KeyboardInterrupt:
            pass
        else:
            assert self.raised is None, "the interrupt was swallowed"
        finally:
            sys.settrace(earlier)

    def targets(self, store_url):
        """The first two runs and the last run of each line that it saw, or a sample of those."""
        every = [(*line, n) for line, runs in self.seen.items() for n in sorted({1, min(2, runs), runs})]
        if pattern := os.environ.get("INTERRUPT_FILES"):
            return [each for each in every if re.search(pattern, each[0])]
        return every[:: max(1, len(every) // SAMPLE[store_url.partition(":")[0]])]


class Shop:
    """Each round has an order of its own, whose value is how often it was changed."""

    def __init__(self, store_url, **options):
        tools = {
            "get": Read(resources="order:{id}"),
            "get_in_batch": Read(batch=Batch(lambda items: [0] * len(items), window=0.0001)),
            "set": Write(resources="order:{id}"),
            "pay": Write(resources="order:{id}", once_within=3600),
        }
        self.gov = Governor(
            tools,
            store=store_url,
            grace=0,
            join_timeout=10 * PATIENCE,
            replay=Replay(),
            inbound=Pipeline.default(),
            limits=SpendLimit(model_calls=10**6, per="everyone"),
            **options,
        )
        self.loop = asyncio.new_event_loop()
        self.next_order()

    def next_order(self):
        self.id, self.value = os.urandom(6).hex(), 0
        self.session = self.gov.session(self.id, user="ann")

    def get(self, id):
        return self.value

    def change(self, id):
        self.value += 1

    def do(self, name, is_async):
        session, arguments = self.session, {"id": self.id}
        if name == "invalidate":
            target, method, given = self.gov, name, [f"order:{self.id}"]
        elif name == "clear":
            target, method, given = self.gov, name, []
        elif name == "step":
            request = ModelRequest({"model": "m"}, [Message("user", f"Where is {self.id}?")])
            target, method, given = session, name, [request, lambda request: "On its way."]
        elif name == "get_in_batch":
            request = ToolCall(
                tool=Tool(name), args=arguments, invoke=lambda: 0, with_function=lambda fetch: fetch(id=1)
            )
            target, method, given = session._run(), "call", [request]
        else:
            target, method, given = (
                session,
                "call",
                [name, arguments, self.get if name == "get" else self.change],
            )
        if not is_async:
            return getattr(target, method)(*given)
        return self.wait_for(getattr(target, f"a{method}")(*given))

    def wait_for(self, work):
        task = self.loop.create_task(work)
        timer = self.loop.call_later(PATIENCE, task.cancel)
        try:
            return self.loop.run_until_complete(task)
        finally:  # as `asyncio.run` does
            timer.cancel()
            for each in (left := asyncio.all_tasks(self.loop)):
                each.cancel()
            self.loop.run_until_complete(asyncio.wait([task, *left]))
            task.cancelled() or task.exception()

    def close(self):
        in_thread(self.gov.close).result(PATIENCE)
        self.loop.close()


def assert_holds_nothing():
    locks = filter(None, (each() for each in interrupts._locks.copy()))
    assert not any(lock._is_owned() for lock in locks) and running_call() is None


def assert_usable(shop, name, is_async):
    gov, client = shop.gov, shop.gov._engine.services.client
    assert_holds_nothing()
    assert not gov._engine.capabilities.cache._single_flight._flights
    assert not gov._engine.capabilities.batches._open
    assert shop.do("get", is_async).value == shop.value
    eventually(lambda: not any(each.running for each in list(client._outbox._running)))
    eventually(lambda: client._outbox.flush(1) or not (client.is_behind or client._outbox._unsent))
    assert not client.store.records("lease:")
    for attempt in gov.unsettled():
        assert attempt.state == "unknown"
        gov.settle(attempt.id, applied=bool(shop.value))
    assert not gov.unsettled()
    shop.do(name, is_async)
    if name == "pay":
        assert shop.value == 1
    reads = [shop.do("get", is_async) for _ in range(2)]
    assert [each.value for each in reads] == [shop.value] * 2 and reads[1].status == "cached"


@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
@pytest.mark.parametrize("name", ["get", "get_in_batch", "set", "pay", "step", "invalidate", "clear"])
def test_an_interrupted_call(store_url, tmp_path, name, is_async):
    with contextlib.closing(Shop(store_url, recording=tmp_path / "trace.jsonl")) as shop:

        def interrupt(target):
            shop.next_order()
            if name != "get":
                shop.do("get", is_async)
            (interrupter := Interrupter(target)).run(functools.partial(shop.do, name, is_async))
            try:
                assert_usable(shop, name, is_async)
            except BaseException as error:
                error.add_note(f"interrupted at {target}")
                raise
            return interrupter

        interrupt(None)  # the first call builds its chain
        assert sum(bool(interrupt(each).raised) for each in interrupt(None).targets(store_url)) > 2


@pytest.mark.parametrize("name", ["get", "set", "pay"])
def test_an_interrupt_in_the_tool(store_url, name):
    def tool(id):
        raise KeyboardInterrupt

    with contextlib.closing(Shop(store_url)) as shop:
        with pytest.raises(KeyboardInterrupt):
            shop.session.call(name, {"id": shop.id}, tool)
        assert_usable(shop, name, False)


def test_a_follower_takes_over_from_an_interrupted_leader(store_url, followers):
    with contextlib.closing(Shop(store_url)) as shop:

        def interrupt(target):
            shop.next_order()
            leader, waiting = threading.current_thread(), []

            def get(id):
                if threading.current_thread() is leader:
                    waiting.append(in_thread(shop.session.call, "get", {"id": id}, get))
                    followers.expect()
                return 7

            (interrupter := Interrupter(target)).run(lambda: shop.session.call("get", {"id": shop.id}, get))
            assert all(each.result(PATIENCE).value == 7 for each in waiting), target
            return interrupter

        for target in interrupt(None).seen:
            if target[0].endswith("singleflight.py"):
                interrupt((*target, 1))


def test_an_interrupted_close_can_be_repeated(store_url):
    def interrupt(target):
        shop = Shop(store_url)
        shop.do("get", False)
        client = shop.gov._engine.services.client
        client._outbox.enqueue(unsent := client.hold(("mark",), "test").end())
        before = unsent.sent_at
        (interrupter := Interrupter(target)).run(shop.gov.close)
        assert_holds_nothing()
        shop.close()
        assert unsent.sent_at > before, target
        with pytest.raises(RuntimeError, match="closed"):
            shop.do("get", False)
        return interrupter

    for target in interrupt(None).targets(store_url):
        interrupt(target)


@pytest.mark.memory_only
@pytest.mark.parametrize("weight", [None, len])
def test_an_interrupted_eviction(weight):
    def interrupt(target):
        cache = LRUCache(2, weight)
        cache.update(a="a", b="b")
        (interrupter := Interrupter(target, cachetools.__file__)).run(lambda: cache.update(c="c"))
        cache.update(d="d", e="e", f="f")
        assert dict(cache) == {"e": "e", "f": "f"} and cache.currsize == 2
        return interrupter

    assert all(interrupt((*line, 1)).raised for line in interrupt(None).seen)
