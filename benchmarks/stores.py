"""Times a hit on each shared store beside its peers, interleaved in one run, and what a frozen store costs.

    python -m benchmarks.stores

A hit is a whole `session.call` within a turn: three small arguments, one resource template and a 2 KB text.
Keys are drawn from all that are stored, and other resources have been written since.
"""

import argparse
import contextlib
import functools
import sqlite3
import tempfile
import time

import diskcache
from langgraph.cache.sqlite import SqliteCache

from benchmarks.timing import check, compare, interleaved
from governor_core import Governor, Read, Write
from tests.support.redis_server import RedisServer

TOOLS = {
    "get": Read(ttl=3600, resources="order:{order}", share="everyone"),
    "cancel": Write(resources="order:{order}"),
}
TEXT = "x" * 2048
BATCH = 500


def get(order, region, full):
    return TEXT


def ours(stack, url, size):
    gov = stack.enter_context(
        Governor(
            TOOLS,
            store=f"{url}?timeout=20" + "&max_bytes=2000000000" * url.startswith("sqlite"),
            namespace=f"size{size}",
        )
    )
    session = gov.session("chat", user="alice")
    for order in range(size):
        session.call("get", {"order": order, "region": "eu", "full": True}, get)
    for order in range(size, size + 1000):
        session.call("cancel", {"order": order}, lambda order: "ok")

    def batch(orders):
        session.new_turn()
        for order in orders:
            outcome = session.call("get", {"order": order, "region": "eu", "full": True}, get)
        assert outcome.status == "cached"

    stack.callback(lambda: check(gov.stats().misses == size, "a timed call was no hit"))
    return batch


def memoize(stack, folder, size):
    cached = stack.enter_context(diskcache.Cache(f"{folder}/diskcache{size}")).memoize(expire=3600)(get)

    def batch(orders):
        for order in orders:
            cached(order=order, region="eu", full=True)

    batch(range(size))
    return batch


def langgraph(folder, size):
    cache = SqliteCache(path=f"{folder}/langgraph{size}.db")
    cache.set({(("get",), f"{order} eu True"): (TEXT, 3600) for order in range(size)})

    def batch(orders):
        for order in orders:
            found = cache.get([(("get",), f"{order} eu True")])
        assert found

    return batch


def raw_get(client, size):
    client.mset({f"raw {size} {order} eu True": TEXT for order in range(size)})

    def batch(orders):
        for order in orders:
            found = client.get(f"raw {size} {order} eu True")
        assert found

    return batch


def timed(contenders, rounds, ratios):
    def readying(batch, size):
        return lambda chance: (functools.partial(batch, chance.sample(range(size), BATCH)), BATCH)

    def label(key):
        return f"{key[0]} at {key[1]:,}"

    times = interleaved({label(key): readying(batch, key[1]) for key, batch in contenders.items()}, rounds)
    for first, second in ratios:
        compare(times, label(first), label(second))


def slowest_call(url, fault):
    with Governor(TOOLS, store=url) as gov:
        session, slowest = gov.session(), 0.0
        session.call("get", {"order": 0}, lambda order: TEXT)
        with fault:
            for order in range(1, 40):
                began = time.perf_counter()
                session.call("get" if order % 2 else "cancel", {"order": order}, lambda order: TEXT)
                slowest = max(slowest, time.perf_counter() - began)
                time.sleep(0.05)
    return f"{slowest * 1000:6.0f} ms"


@contextlib.contextmanager
def locked(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.execute("BEGIN EXCLUSIVE")
        yield


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--large", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=60)
    options = parser.parse_args(argv)
    small, large = ("ours", 1000), ("ours", options.large)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        print("SQLite")
        contenders = {
            key: ours(stack, f"sqlite:///{folder}/ours{key[1]}.db", key[1]) for key in (small, large)
        }
        contenders |= {
            ("diskcache", 1000): memoize(stack, folder, 1000),
            ("SqliteCache", 1000): langgraph(folder, 1000),
        }
        ratios = [(small, ("diskcache", 1000)), (small, ("SqliteCache", 1000)), (large, small)]
        timed(contenders, options.rounds, ratios)
        print(
            f"  {'slowest call while locked':53}",
            slowest_call(f"sqlite:///{folder}/a.db", locked(f"{folder}/a.db")),
        )
    with RedisServer() as server, contextlib.ExitStack() as stack:
        print("Redis")
        contenders = {key: ours(stack, server.url, key[1]) for key in (small, large)}
        contenders["GET", 1000] = raw_get(server.client, 1000)
        timed(contenders, options.rounds, [(small, ("GET", 1000)), (large, small)])
        print(f"  {'slowest call while frozen':53}", slowest_call(server.url, server.frozen()))


if __name__ == "__main__":
    main()
