"""Runs mixed reads and writes in several processes, kills some at random, and checks the history afterwards.

    python -m benchmarks.soak [--store sqlite|redis] [--break-invalidation]

It starts its own stores, on loopback and in a temporary folder. It exits with 1 if a read was stale or a
once-only write took effect twice.
"""

import argparse
import bisect
import collections
import contextlib
import itertools
import multiprocessing
import os
import random
import struct
import sys
import tempfile
import threading
import time
from pathlib import Path

from governor_core import Governor, Read, Write
from governor_core.policy.mark_templates import MarkTemplates
from tests.support.redis_server import RedisServer

CONTEXT = multiprocessing.get_context("spawn")
TOOLS = {
    "get": Read(ttl=3600, resources="item:{item}", share="everyone"),
    "put": Write(resources="item:{item}"),
    "pay": Write(resources="item:{item}", once_within=3600),
}
# kind, item, version, time. The time is the machine's monotonic clock, which all processes share.
LINE = struct.Struct("<cqqq")
READ, HIT, WROTE, OTHER, PAID, FAULT = b"r", b"h", b"w", b"o", b"p", b"f"


class World:
    """An item's version is the length of its file, so a write is one atomic append that survives a kill."""

    def __init__(self, folder):
        self.folder = folder

    def version(self, item):
        return os.stat(f"{self.folder}/item-{item}").st_size

    def bump(self, item):
        file = os.open(f"{self.folder}/item-{item}", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        try:
            os.write(file, b".")
            return os.lseek(file, 0, os.SEEK_CUR)
        finally:
            os.close(file)


def work(url, folder, resources, seed, threads, broken):
    """Calls until it is killed."""
    if broken:
        MarkTemplates.changed = lambda self, args, reader: ()
    world, gov = World(folder), Governor(TOOLS, store=url, grace=1)
    history = os.open(f"{folder}/history", os.O_WRONLY | os.O_APPEND)

    def note(kind, item=0, version=0, at=0):
        os.write(history, LINE.pack(kind, item, version, at))

    gov.subscribe(lambda event: event.kind == "store" and event.failed and note(FAULT))

    def get(item):
        version = world.version(item)
        time.sleep(0.001)  # room for a write to land during the read
        return version

    def put(item):
        time.sleep(0.001)
        return world.bump(item)

    def pay(item, invoice):
        note(PAID, item, invoice)
        return put(item)

    def call_for_ever(chance):
        session, parent = gov.session(user="customer"), multiprocessing.parent_process()
        while parent.is_alive():
            # Half of the calls go to a few hot items, where races are likely.
            item = chance.randrange(resources if chance.random() < 0.5 else max(1, resources // 50))
            kind, began = chance.random(), time.monotonic_ns()
            if kind < 0.85:
                outcome = session.call("get", {"item": item}, get)
                note(READ if outcome.status == "executed" else HIT, item, outcome.value, began)
                continue
            name, args = ("put", {}) if kind < 0.95 else ("pay", {"invoice": chance.randrange(4)})
            outcome = session.call(name, {"item": item, **args}, put if name == "put" else pay)
            if outcome.status == "executed":
                note(WROTE, item, outcome.value, time.monotonic_ns())
            else:
                note(OTHER)

    def guarded(chance):
        try:
            call_for_ever(chance)
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)

    for index in range(threads):
        threading.Thread(target=guarded, args=(random.Random(f"{seed} {index}"),)).start()


def check(lines):
    """A read is stale if it is older than a write that had returned before it began."""
    writes = collections.defaultdict(list)
    for kind, item, version, ended in lines:
        if kind == WROTE:
            writes[item].append((ended, version))
    newest = {}
    for item, ends in writes.items():
        ends.sort()
        newest[item] = list(itertools.accumulate((version for _, version in ends), max))
    stale = 0
    for kind, item, version, began in lines:
        if kind in (READ, HIT) and (before := bisect.bisect_left(writes.get(item, []), (began,))):
            stale += version < newest[item][before - 1]
    kinds = collections.Counter(line[0] for line in lines)
    payments = collections.Counter((item, invoice) for kind, item, invoice, _ in lines if kind == PAID)
    return {
        "calls": sum(kinds[kind] for kind in (READ, HIT, WROTE, OTHER)),
        "hits and joins": kinds[HIT],
        "writes": kinds[WROTE],
        "once-only repeats held back": kinds[OTHER],
        "store faults": kinds[FAULT],
        "stale reads": stale,
        "doubled once-only writes": sum(count - 1 for count in payments.values()),
    }


def soak(url, folder, options):
    history, chance, seeds = (
        Path(folder, "history"),
        random.Random(options.seed),
        itertools.count(options.seed),
    )
    history.touch()
    for item in range(options.resources):
        World(folder).bump(item)

    def start():
        arguments = (url, folder, options.resources, next(seeds), options.threads, options.break_invalidation)
        process = CONTEXT.Process(target=work, args=arguments, daemon=True)
        process.start()
        return process

    workers, began = [start() for _ in range(options.processes)], time.monotonic()
    kills = sorted(chance.randrange(options.calls) for _ in range(options.kills))
    try:
        for goal in [*kills, options.calls]:
            while (done := history.stat().st_size // LINE.size) < goal or (
                goal == options.calls and done - history.read_bytes()[:: LINE.size].count(PAID) < goal
            ):
                if time.monotonic() - began > options.seconds or not all(each.is_alive() for each in workers):
                    sys.exit(f"the soak was cut short after {done} calls: a worker failed, or time ran out")
                time.sleep(0.05)
            if goal < options.calls:
                victim = chance.randrange(len(workers))
                workers[victim].kill()
                workers[victim].join()
                workers[victim] = start()
    finally:
        for process in workers:
            process.kill()
            process.join()
    figures = check(list(LINE.iter_unpack(history.read_bytes())))
    return {**figures, "workers killed": len(kills), "seconds": round(time.monotonic() - began)}


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--store", choices=["sqlite", "redis"], action="append", help="both, unless given")
    for name, default in {
        "calls": 200_000,
        "resources": 1000,
        "processes": 4,
        "threads": 8,
        "kills": 20,
    }.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=int, default=600, help="the longest that one store may take")
    parser.add_argument("--timeout", type=float, default=0.2, help="the store's own")
    parser.add_argument("--break-invalidation", action="store_true", help="to show that the check can fail")
    options = parser.parse_args(argv)
    failed = False
    for store in options.store or ["sqlite", "redis"]:
        with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
            url = (
                stack.enter_context(RedisServer()).url if store == "redis" else f"sqlite:///{folder}/soak.db"
            )
            figures = soak(f"{url}?timeout={options.timeout}", folder, options)
        print(store, *(f"  {name:30}{figure:8}" for name, figure in figures.items()), sep="\n")
        failed |= bool(figures["stale reads"] or figures["doubled once-only writes"])
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
