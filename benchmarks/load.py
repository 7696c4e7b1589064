"""Measures the Redis store under load and at a distance, through a delay proxy on loopback.

python -m benchmarks.load [--server valkey-server]
"""

import argparse
import asyncio
import itertools
import statistics
import time

from benchmarks.timing import check
from governor_core import Governor, Read, Write
from governor_core.keys import marks
from governor_core.stores import Change, RedisStore
from tests.support import round_trips
from tests.support.delay_proxy import DelayProxy
from tests.support.redis_server import RedisServer

TOOLS = {
    "get": Read(ttl=3600, resources="order:{order}", share="everyone"),
    "cancel": Write(resources="order:{order}"),
    "refund": Write(resources="order:{order}", once_within=600),
}
DISTANCE = 0.02
ROUNDS = 9

_orders = itertools.count()


async def quick(order):
    return "ok"


def call(gov, name, tool=quick, order=None):
    order = next(_orders) if order is None else order
    return gov.session(f"chat-{order}", user=f"user-{order}").acall(name, {"order": order}, tool)


async def start_slow_writes(gov, name, count):
    """Returns, once all are inside their tools, an async function that ends them and gives their outcomes."""
    running, release = set(), asyncio.Event()

    async def slow(order):
        running.add(order)
        await release.wait()
        return "ok"

    tasks = [asyncio.create_task(call(gov, name, slow)) for _ in range(count)]
    while len(running) < count:
        check(not any(task.done() for task in tasks), "a write was refused")
        await asyncio.sleep(0.01)

    async def finish():
        release.set()
        return await asyncio.gather(*tasks)

    return finish


async def lost_leases(server, proxy, seconds=10):
    proxy.set_delay(DISTANCE)
    with Governor(TOOLS, store=proxy.url) as gov, Governor(TOOLS, store=server.url) as observer:
        finish, unknown = await start_slow_writes(gov, "refund", 1000), set()
        for _ in range(2 * seconds):
            await asyncio.sleep(0.5)
            attempts = await observer.aunsettled()
            check(len(attempts) == 1000, "an attempt is missing")
            unknown |= {each.id for each in attempts if each.state == "unknown"}
        await finish()
    print(f"Of 1,000 once-only writes in flight for {seconds} s at 20 ms, ever unknown: {len(unknown)}")


async def server_time(server, proxy):
    """Reads the server's own count of time in scripts, and leaves out samples that include a renewal."""

    def time_of_a_write(store):
        samples = []
        for _ in range(10 * ROUNDS):
            changed = marks.changed_by_write([f"order:{next(_orders)}"], "user")
            change = Change(f"w{next(_orders)}", changed, "cancel")
            before = server.client.info("commandstats")["cmdstat_evalsha"]
            store.begin(change, 3.0, 60.0)
            store.end(change, 0.0)
            after = server.client.info("commandstats")["cmdstat_evalsha"]
            if after["calls"] - before["calls"] == 2:
                samples.append(after["usec"] - before["usec"])
        return statistics.median(samples)

    with Governor(TOOLS, store=(store := RedisStore(server.url))) as gov:
        alone, beside = [], []
        for _ in range(3):
            alone.append(time_of_a_write(store))
            finish = await start_slow_writes(gov, "cancel", 1000)
            await asyncio.sleep(1.5)  # so that their leases have been renewed
            beside.append(time_of_a_write(store))
            await finish()
    alone, beside = statistics.median(alone), statistics.median(beside)
    print(f"Server time of a write: {alone:.0f} µs alone, {beside:.0f} µs beside 1,000; {beside / alone:.2f}")


async def bursts(server, proxy):
    times, hits = {0.0: [], DISTANCE: []}, []
    with Governor(TOOLS, store=proxy.url) as gov:
        await call(gov, "get", order=-1)
        for delay in [0.0, DISTANCE] * ROUNDS:
            proxy.set_delay(delay)
            began = time.perf_counter()
            outcomes = await asyncio.gather(*(call(gov, "get") for _ in range(500)))
            times[delay].append(time.perf_counter() - began)
            check({each.reason for each in outcomes} == {"no stored result"}, "a miss was not stored")
        for _ in range(ROUNDS):
            misses = asyncio.gather(*(call(gov, "get") for _ in range(500)))
            await asyncio.sleep(0)
            began = time.perf_counter()
            check((await call(gov, "get", order=-1)).status == "cached", "it was no hit")
            hits.append(time.perf_counter() - began)
            await misses
    near, far = (statistics.median(each) * 1000 for each in times.values())
    print(f"500 async misses: {near:.0f} ms at 0 ms, {far:.0f} ms at 20 ms; {far / near:.2f}")
    print(f"A hit that starts just after them, at 20 ms: {statistics.median(hits) * 1000:.0f} ms")


async def trips(server, proxy):
    for name, count in round_trips.of_each_kind(server.url).items():
        print(f"Round trips of {name}: {count}")


async def slow_server(server, proxy):
    proxy.set_delay(0)
    with round_trips.with_everything_on(proxy.url) as gov:
        for name, act in round_trips.actions(gov).items():
            act()
            proxy.set_delay(0.15)
            began = time.perf_counter()
            act()
            print(
                f"At 150 ms, with all capabilities on, {name}: {(time.perf_counter() - began) * 1000:.0f} ms"
            )
            proxy.set_delay(0)
            await asyncio.sleep(0.5)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="redis-server", help="the server's program")
    measures = {each.__name__: each for each in (lost_leases, server_time, bursts, trips, slow_server)}
    parser.add_argument("--only", choices=measures, action="append")
    options = parser.parse_args()
    with RedisServer(program=options.server) as server, DelayProxy(server.port) as proxy:
        for name in options.only or measures:
            server.client.flushall()
            asyncio.run(measures[name](server, proxy))


if __name__ == "__main__":
    main()
