"""Times `session.call` on the memory store beside its peers.

python -m benchmarks.speed
"""

import argparse
import itertools
import json
import tempfile
import threading

import cachetools
import diskcache
import orjson
from langgraph.cache.memory import InMemoryCache
from langgraph.cache.sqlite import SqliteCache

from benchmarks.timing import check, compare, interleaved
from governor_core import ContextBudget, Governor, Read, Write

TOOLS = {
    "get": Read(ttl=3600, resources="order:{order}", share="user"),
    "put": Write(resources="order:{order}"),
}
TEXT = "x" * 2048
RECORD = {"items": [{"id": n, "name": f"item number {n}", "price": n * 1.5, "ok": True} for n in range(36)]}
KEYS = 1000


def get(order, region, full):
    return TEXT


def query(order, filters):
    return RECORD


def small(order):
    return {"order": order, "region": "eu", "full": True}


def nested(order):
    filters = [{"field": f"name{n}", "op": "eq", "value": n * 1000, "tags": ["a", "b"]} for n in range(17)]
    return {"order": order, "filters": filters}


class Ours:
    """A full store of `size` entries."""

    def __init__(self, size, arguments=small, tool=get, tools=TOOLS, **options):
        self.gov = Governor(tools, store=f"memory://?max_entries={size}&max_bytes={2**30}", **options)
        self.session = self.gov.session("chat", user="alice")
        self.size, self.arguments, self.tool, self.new = size, arguments, tool, itertools.count(size)
        for status, start in itertools.product(("executed", "cached"), range(0, size, KEYS)):
            self.calls(range(start, start + KEYS), status)[0]()

    def calls(self, orders, status, name="get"):
        session, tool, batch = self.session, self.tool, list(map(self.arguments, orders))

        def run():
            session.new_turn()
            for args in batch:
                outcome = session.call(name, args, tool)
            check(outcome.status == status, f"a timed call was {outcome.status}")

        return run, len(batch)

    def hits(self, chance):
        return self.calls(chance.sample(range(self.size), KEYS), "cached")

    def hits_after_a_write(self, chance):
        self.session.call("put", small(next(self.new)), get)
        return self.hits(chance)

    def misses(self, chance):
        return self.calls(itertools.islice(self.new, KEYS), "executed")

    def invalidations(self, chance):
        names = [f"order:{order}" for order in chance.sample(range(self.size), KEYS)]
        return lambda: [self.gov.invalidate(name) for name in names], KEYS


def peer(function, arguments=small, *, hits=True):
    new = itertools.count(KEYS)
    for order in range(KEYS):
        function(**arguments(order))

    def ready(chance):
        batch = list(
            map(arguments, chance.sample(range(KEYS), KEYS) if hits else itertools.islice(new, KEYS))
        )

        def run():
            for args in batch:
                function(**args)

        return run, KEYS

    return ready


def cached(function, **options):
    return cachetools.cached(cachetools.TTLCache(KEYS, 3600), condition=threading.Condition(), **options)(
        function
    )


def in_langgraph(cache):
    def function(order, region, full):
        key = (("get",), f"{order} {region} {full}")
        return cache.get([key]).get(key) or cache.set({key: (TEXT, 3600)})

    return function


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--large", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=40)
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as folder, diskcache.Cache(folder) as disk:
        peers = {
            "cachetools.cached": peer(cached(get)),
            "LangGraph InMemoryCache": peer(in_langgraph(InMemoryCache())),
            "LangGraph SqliteCache": peer(in_langgraph(SqliteCache(path=f"{folder}/langgraph.db"))),
            "diskcache memoize": peer(disk.memoize(expire=3600)(get)),
        }
        ours = {"hit": Ours(KEYS).hits, "first hit after a write": Ours(KEYS).hits_after_a_write}
        times = interleaved(ours | peers, options.rounds)
    for name in peers:
        compare(times, "hit", name)
    compare(times, "first hit after a write", "cachetools.cached")

    in_a_file = {"get": Read(ttl=3600, resources="file:orders/{order}.json", share="user")}
    contenders = {
        "hit, file: resource": Ours(KEYS, tools=in_a_file).hits,
        "hit, ContextBudget": Ours(KEYS, context=ContextBudget()).hits,
        "hit, verify=0.01": Ours(KEYS, verify=0.01).hits,
    }
    times = interleaved(contenders | {"cachetools.cached": peer(cached(get))}, options.rounds)
    for name in contenders:
        compare(times, name, "cachetools.cached")

    by_json = cached(query, key=lambda **args: json.dumps(args, sort_keys=True))
    by_orjson = cached(query, key=lambda **args: orjson.dumps(args, option=orjson.OPT_SORT_KEYS))
    contenders = {
        "hit, nested": Ours(KEYS, nested, query).hits,
        "cachetools, keyed by json": peer(by_json, nested),
        "cachetools, keyed by orjson": peer(by_orjson, nested),
        "miss": Ours(KEYS).misses,
        "cachetools' miss": peer(cached(get), hits=False),
    }
    times = interleaved(contenders, options.rounds)
    compare(times, "hit, nested", "cachetools, keyed by json")
    compare(times, "hit, nested", "cachetools, keyed by orjson")
    compare(times, "miss", "cachetools' miss")

    sizes = {size: Ours(size) for size in (options.large, KEYS)}
    for work in ("hits", "misses", "invalidations"):
        contenders = {f"{work} at {size:,}": getattr(each, work) for size, each in sizes.items()}
        compare(interleaved(contenders, options.rounds), *contenders)


if __name__ == "__main__":
    main()
