"""One worker process: threads of sync callers, bursts of async ones, and a thread that settles."""

import asyncio
import contextlib
import multiprocessing
import os
import random
import sys
import threading
import time
import warnings

from benchmarks.soak.breakages import BREAKAGES
from benchmarks.soak.calls import TOOLS, Call, Service, number_of
from benchmarks.soak.check import GRACE
from benchmarks.soak.history import History, Kind
from governor_core import Governor, StoreError


def work(url, folder, seed, options):
    """Calls until it is killed, or its parent has gone."""
    os.nice(5)  # so that on a small machine the workers do not starve the server and the proxy
    for name in options.breakages:
        BREAKAGES[name]()
    service, history = Service(folder), History(folder)
    warnings.filterwarnings("ignore", "Once-only writes are recorded in memory")
    governor = Governor(TOOLS, store=url, grace=GRACE)

    @governor.subscribe
    def note_failing(event):
        if event.kind == "store" and event.failed:
            history.note(Kind.FAILING)
            print(f"{time.monotonic():.2f} worker {os.getpid()}: {event.reason}", file=sys.stderr)

    def new_call(chance, request=None):
        return Call(governor, service, history, options, chance, request)

    def call(chance):
        while True:
            new_call(chance).make()
            time.sleep(0.005)  # or the threads would leave the event loop few turns

    async def burst(chance):
        loop = asyncio.get_running_loop()
        while True:
            size = int(options.burst ** chance.uniform(0.5, 1))
            tasks = [loop.create_task(new_call(chance).amake(chance.random() < 0.1)) for _ in range(size)]
            await asyncio.sleep(0)
            for task in tasks:
                if chance.random() < 0.05:
                    loop.call_later(0.2 ** chance.uniform(1, 5), task.cancel)
            await asyncio.gather(*tasks)

    async def bursts(chance):
        await asyncio.gather(burst(chance), burst(chance))

    def keep_settling(chance):
        while True:
            time.sleep(chance.uniform(0, options.settle_every * 2))
            try:
                for request in settle(governor, service, history):
                    new_call(chance, request).make()
            except StoreError:
                history.note(Kind.FAILING)

    def exit_at_error(job, chance):
        try:
            job(chance)
        except BaseException:
            sys.excepthook(*sys.exc_info())
            os._exit(1)

    jobs = [keep_settling, lambda chance: asyncio.run(bursts(chance)), *[call] * options.threads]
    for index, job in enumerate(jobs):
        threading.Thread(target=exit_at_error, args=(job, random.Random(f"{seed} {index}"))).start()
    multiprocessing.parent_process().join()
    os._exit(1)


def settle(governor, service, history):
    """Follows docs/once.md, and yields the requests that are then free to be made again."""
    for attempt in governor.unsettled():
        payer = service.get("payer", attempt.idempotency_key)
        with contextlib.suppress(ValueError, LookupError):  # it is running, or another worker was quicker
            if payer:
                governor.settle(attempt.id, applied=True, result=[payer, 0])
            elif attempt.may_still_land:
                continue
            else:
                governor.settle(attempt.id, applied=False)
            if attempt.state == "unknown" or not payer:  # settling one that has just succeeded does nothing
                history.note(Kind.SETTLED, bool(payer), number_of(attempt.idempotency_key))
            if not payer and (request := service.get("request", attempt.idempotency_key)):
                yield request
