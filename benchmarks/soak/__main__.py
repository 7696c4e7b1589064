"""Runs mixed calls in workers that are killed and paused at random, and checks the history afterwards.

    python -m benchmarks.soak [--store sqlite|redis|memory] [--break invalidation]

It starts its own stores, on loopback and in a temporary folder. It exits with 1 if a promise was broken.
"""

import argparse
import contextlib
import itertools
import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time

from benchmarks.soak.breakages import BREAKAGES
from benchmarks.soak.calls import Service
from benchmarks.soak.check import BROKEN_PROMISES, check
from benchmarks.soak.history import History, Kind
from benchmarks.soak.stores import STORES
from benchmarks.soak.worker import work

_CONTEXT = multiprocessing.get_context("spawn")


class Soak:
    def __init__(self, stack, folder, history, name, options):
        self._options, self._chance = options, random.Random(options.seed)
        self._seeds = itertools.count(options.seed)
        self._folder, self.history = folder, history
        self._store = STORES[name](stack, self._folder, self.history, options.timeout)
        for item in range(options.resources):
            Service(self._folder).bump(item)
        self._workers = []
        stack.callback(self._stop)
        for index in range(options.processes if self._store.is_shared else 1):
            self._workers.append(self._start(index))

    def run(self):
        """Causes one fault at a time, until the calls are made or the time is up."""
        options, deadline = self._options, time.monotonic() + self._options.seconds
        faults, due, left = itertools.cycle([None, *options.pauses]), None, options.faults
        while (calls := self.history.count_calls()) < options.calls and time.monotonic() < deadline:
            if not all(worker.is_alive() for worker in self._workers):
                sys.exit(f"a worker failed after {calls} calls")
            if calls and left and due is None:
                due = time.monotonic() + options.fault_every * self._chance.uniform(0.75, 1.25)
            if due and time.monotonic() >= due:
                victim, due, left = self._chance.randrange(len(self._workers)), None, left - 1
                if seconds := next(faults):
                    self._pause(self._workers[victim], seconds)
                elif self._store.is_shared:
                    self._replace(victim)
                self._store.vary_latency(self._chance)
            time.sleep(0.05)

    def _stop(self):
        for worker in self._workers:
            worker.kill()
            worker.join()

    def _start(self, index):
        url = self._store.urls[index % len(self._store.urls)]
        worker = _CONTEXT.Process(target=work, args=(url, self._folder, next(self._seeds), self._options))
        worker.start()
        return worker

    def _replace(self, index):
        worker = self._workers[index]
        worker.kill()
        worker.join()
        self.history.note(Kind.KILLED, worker=worker.pid)
        self._workers[index] = self._start(index)

    def _pause(self, worker, seconds):
        began = time.monotonic()
        os.kill(worker.pid, signal.SIGSTOP)
        time.sleep(seconds)
        os.kill(worker.pid, signal.SIGCONT)
        self.history.note(Kind.PAUSED, began=began, worker=worker.pid)


def parse(argv):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--store", choices=STORES, action="append", help="all three, unless given")
    add("--calls", type=int, default=1_000_000)
    add("--seconds", type=float, default=3600, help="stop one store's run after this long")
    add("--resources", type=int, default=1000)
    add("--once-only", type=float, default=0.05, help="the share of calls that are once-only writes")
    add("--once-seconds", type=float, default=0.03, help="the longest that a once-only tool takes")
    add("--processes", type=int, default=3)
    add("--threads", type=int, default=2, help="sync callers in each process")
    add("--burst", type=int, default=300, help="the most async calls in one burst")
    add("--pauses", type=float, nargs="*", default=[0.6, 3.6, 8], help="in seconds; a kill follows the last")
    add("--faults", type=int, default=1000, help="the most kills and pauses")
    add("--fault-every", type=float, default=15, help="in seconds")
    add("--settle-every", type=float, default=4, help="in seconds, in each process")
    add("--timeout", type=float, default=0.2, help="the store's own")
    add("--seed", type=int, default=0)
    add("--keep", metavar="FOLDER", help="leave the history and the store's file in there")
    add("--break", dest="breakages", choices=BREAKAGES, nargs="+", default=[], help="to see a check fail")
    return parser.parse_args(argv)


def soak(name, options):
    """Runs one store, and returns its figures."""
    began = time.monotonic()
    with contextlib.ExitStack() as stack:
        if options.keep:
            os.makedirs(options.keep, exist_ok=True)
            folder = tempfile.mkdtemp(prefix=f"{name}-", dir=options.keep)
        else:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
        history = stack.enter_context(contextlib.closing(History(folder)))
        with contextlib.ExitStack() as running:
            Soak(running, folder, history, name, options).run()
        return {"seconds": round(time.monotonic() - began), **check(history.entries())}


def main(argv=None):
    options, failed = parse(argv), False
    for name in options.store or STORES:
        figures = soak(name, options)
        print(name, *(f"  {label:50}{figure:10,}" for label, figure in figures.items()), sep="\n", flush=True)
        failed |= any(figures[label] for label in BROKEN_PROMISES)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
