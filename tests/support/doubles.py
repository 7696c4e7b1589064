"""A clock, a counting tool and a gate, so that no test sleeps."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

PATIENCE = 20  # seconds; reached only by a test that is failing


class Clock:
    def __init__(self):
        self.now = 1_700_000_000.0

    def __call__(self):
        return self.now

    def advance(self, seconds):
        self.now += seconds


class Counter:
    """A tool that returns how often it has run, or the results that it was given, the last for ever."""

    def __init__(self, *results):
        self.results = results
        self.runs = 0
        self._lock = threading.Lock()

    def __call__(self, **arguments):
        with self._lock:
            self.runs += 1
            result = self.results[min(self.runs, len(self.results)) - 1] if self.results else self.runs
        if isinstance(result, BaseException):
            raise result
        return result


class Gate:
    """Holds a tool in mid-call."""

    def __init__(self):
        self._reached, self._opened = threading.Event(), threading.Event()

    def hold(self):
        self._reached.set()
        assert self._opened.wait(PATIENCE), "the gate was never opened"

    def reached(self):
        assert self._reached.wait(PATIENCE), "the gate was never reached"

    def open(self):
        self._opened.set()

    def before(self, result):
        """A tool that waits here and then returns or raises `result`."""

        def tool(**arguments):
            self.hold()
            return Counter(result)()

        return tool


def eventually(condition):
    """Waits for another process or a real server, whose time no test can inject."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return result


class Followers:
    """Tells when calls have begun to wait for an equal one, which nothing public shows."""

    def __init__(self, monkeypatch):
        from governor_core.cache.singleflight import SingleFlight

        self._arrived = threading.Semaphore(0)
        waiting = SingleFlight._wait

        def announced(*arguments):
            self._arrived.release()
            return waiting(*arguments)

        monkeypatch.setattr(SingleFlight, "_wait", announced)

    def expect(self, count=1):
        for _ in range(count):
            assert self._arrived.acquire(timeout=PATIENCE), "no call came to wait"


def in_thread(function, *args, **kwargs):
    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(function, *args, **kwargs)
    finally:
        pool.shutdown(wait=False)
