"""Estimates how many calls a second one namespace can take, from the time of what all its workers share.

    python -m benchmarks.capacity

That is Redis's one thread, or SQLite's one write lock. Processor time leaves out other programs' turns.
"""

import itertools
import statistics
import tempfile
import time
from unittest import mock

from governor_core import Governor, Read, Write
from governor_core.stores.sqlite.write_queue import WriteQueue
from tests.support.redis_server import PATIENT, RedisServer

ROUNDS, CALLS = 7, 300
TOOLS = {
    "get": Read(ttl=3600, resources="order:{order}", share="user"),
    "cancel": Write(resources="order:{order}"),
    "refund": Write(resources="order:{order}", once_within=3600),
}
_orders = itertools.count(1)
KINDS = {
    "hit": lambda: ("get", {"order": 0}),
    "miss": lambda: ("get", {"order": next(_orders)}),
    "write": lambda: ("cancel", {"order": next(_orders)}),
    "once-only write": lambda: ("refund", {"order": next(_orders)}),
}


def call(session, kind):
    session.call(*KINDS[kind](), lambda order: "x" * 2000)


def report(store, kind, seconds, note=""):
    rate = f"{1 / seconds:,.0f} a second" if seconds else "no limit"
    print(f"{store:7}{kind:16}{seconds * 1e6:7.0f} µs  {rate}{note}", flush=True)


def on_redis():
    with RedisServer() as server, Governor(TOOLS, store=f"{server.url}?{PATIENT}") as governor:
        session, samples = governor.session("chat", user="alice"), {kind: [] for kind in KINDS}

        def used():
            info = server.client.info("cpu")
            return info["used_cpu_user"] + info["used_cpu_sys"]

        for _, kind in itertools.product(range(ROUNDS), KINDS):
            before = used()
            for _ in range(CALLS):
                call(session, kind)
            samples[kind].append((used() - before) / CALLS)
    for kind, rounds in samples.items():
        report("Redis", kind, statistics.median(rounds))


def on_sqlite():
    """Processor time misses the wait for the disk, so it also takes the median call's time by the clock."""
    lead, spent = WriteQueue._lead, [0.0, 0.0]

    def timed(queue):
        processor, clock = time.thread_time(), time.perf_counter()
        result = lead(queue)
        spent[0] += time.thread_time() - processor
        spent[1] += time.perf_counter() - clock
        return result

    with (
        tempfile.TemporaryDirectory() as folder,
        Governor(TOOLS, store=f"sqlite:///{folder}/store.db") as governor,
        mock.patch.object(WriteQueue, "_lead", timed),
    ):
        session, samples = governor.session("chat", user="alice"), {kind: [] for kind in KINDS}
        for _, kind in itertools.product(range(ROUNDS), KINDS):
            calls = []
            for _ in range(CALLS):
                spent[:] = 0.0, 0.0
                call(session, kind)
                calls.append(tuple(spent))
            processor, clock = zip(*calls, strict=True)
            samples[kind].append((statistics.mean(processor), statistics.median(clock)))
    for kind, rounds in samples.items():
        processor, clock = map(statistics.median, zip(*rounds, strict=True))
        note = f" (processor {processor * 1e6:.0f} µs, clock {clock * 1e6:.0f} µs)"
        report("SQLite", kind, max(processor, clock), note)


if __name__ == "__main__":
    on_redis()
    on_sqlite()
