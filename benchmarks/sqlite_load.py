"""Sends bursts of async writes to one SQLite file, and counts what goes wrong.

    python -m benchmarks.sqlite_load

Every burst starts all its calls at once, with the store's default timeout. The event loop also does 10 ms of
other work per turn. That work either sleeps, as a blocking call does, or computes and so holds the GIL.
"""

import argparse
import asyncio
import multiprocessing
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from governor_core import Governor, Read, Write

TOOLS = {
    "get": Read(ttl=3600, resources="order:{order}", share="everyone"),
    "cancel": Write(resources="order:{order}"),
    "refund": Write(resources="order:{order}", once_within=600),
}


def compute(seconds):
    until = time.perf_counter() + seconds
    while time.perf_counter() < until:
        pass


OTHER_WORK = {"sleeps": time.sleep, "computes": compute}


def processes(count):
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))


def burst(gov, tool, orders, other_work):
    """Calls the tool for all the orders at once. Counts the outcomes and the reports of a failing store."""
    counts = Counter()
    gov.subscribe(lambda event: counts.update(["store failures"] * (event.kind == "store")))

    async def write(order):
        return "done"

    async def run():
        calls = asyncio.gather(
            *(gov.session(f"chat {n}", user=f"user {n}").acall(tool, {"order": n}, write) for n in orders)
        )
        while not calls.done():
            OTHER_WORK[other_work](0.01)
            await asyncio.sleep(0)
        counts.update(str(outcome.status) for outcome in calls.result())

    asyncio.run(run())
    return dict(counts)


def once_only_writes(url, orders, other_work):
    with Governor(TOOLS, store=url) as gov:
        return burst(gov, "refund", orders, other_work)


def read_all(url, orders, current):
    with Governor(TOOLS, store=url) as gov:
        return [gov.session().call("get", {"order": n}, lambda order: current).value for n in orders]


def writes_then_reads(url, orders, other_work):
    """Another process caches every order, and reads them again as soon as the writes have returned."""
    with processes(1) as reader, Governor(TOOLS, store=url) as gov:
        reader.submit(read_all, url, orders, "old").result()
        counts = burst(gov, "cancel", orders, other_work)
        return counts | {"stale reads": reader.submit(read_all, url, orders, "new").result().count("old")}


def several_workers(url, orders, other_work, workers=4):
    with processes(workers) as pool:
        bursts = [pool.submit(once_only_writes, url, orders[n::workers], other_work) for n in range(workers)]
        return dict(sum((Counter(each.result()) for each in bursts), Counter()))


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--calls", type=int, default=1000)
    parser.add_argument("--other-work", choices=OTHER_WORK, nargs="+", default=list(OTHER_WORK))
    options = parser.parse_args(argv)
    for other_work in options.other_work:
        print(f"Beside other work that {other_work}")
        for label, scenario, calls in [
            ("once-only writes in one process", once_only_writes, options.calls),
            ("writes, then reads by another process", writes_then_reads, options.calls * 4 // 5),
            ("once-only writes over four processes", several_workers, options.calls),
        ]:
            with tempfile.TemporaryDirectory() as folder:
                began = time.perf_counter()
                counts = scenario(f"sqlite:///{folder}/governor.db", range(calls), other_work)
                print(f"  {calls:5,} {label:40}{time.perf_counter() - began:6.1f} s  {counts}", flush=True)


if __name__ == "__main__":
    main()
