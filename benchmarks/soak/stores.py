"""The stores under test. Each is watched for real outages, by means that do not involve a governor."""

import contextlib
import os
import threading
import time

import redis

from benchmarks.soak.history import Kind
from tests.support.delay_proxy import DelayProxy
from tests.support.redis_server import RedisServer

_LOOK_EVERY = 0.02
# In SQLite's -shm file, the header changes at each commit, and a writer locks this byte.
_HEADER_SIZE, _WRITE_LOCK = 48, 120


class Memory:
    """`urls` has one for each worker in turn."""

    is_shared = False

    def __init__(self, stack, folder, history, timeout):
        self.urls = ["memory://"]

    def vary_latency(self, chance):
        """Only a server has any."""


class SQLite(Memory):
    is_shared = True

    def __init__(self, stack, folder, history, timeout):
        self._path = f"{folder}/soak.db"
        self.urls = [f"sqlite:///{self._path}?timeout={timeout}"]
        _keep_watching(stack, self._watch, history, timeout)

    def _watch(self, history, timeout, stopped):
        """An outage is a lock that is held for the timeout, with no commit and no heartbeat."""
        seen, since, looked_at, is_over = None, 0.0, time.monotonic(), False
        while not is_over:
            is_over = stopped.wait(_LOOK_EVERY)
            now, sign = time.monotonic(), None if is_over else self._sign_of_the_writer()
            if sign != seen:
                if seen is not None and now - since >= timeout:
                    history.note(Kind.OUTAGE, began=since)
                seen, since = sign, looked_at
            looked_at = now

    def _sign_of_the_writer(self):
        """None unless the file is locked. It takes no lock itself."""
        with contextlib.suppress(FileNotFoundError), open(f"{self._path}-shm", "r+b", buffering=0) as shared:
            header = shared.read(_HEADER_SIZE)
            shared.seek(_WRITE_LOCK)
            try:
                os.lockf(shared.fileno(), os.F_TEST, 1)
            except (BlockingIOError, PermissionError):
                return header, os.stat(f"{self._path}-governor-lock").st_mtime_ns


class Redis(Memory):
    """Every second worker reaches it through the delay proxy."""

    is_shared = True

    def __init__(self, stack, folder, history, timeout):
        server = stack.enter_context(RedisServer())
        self._proxy = stack.enter_context(DelayProxy(server.port, 0.005))
        self.urls = [f"{each.url}?timeout={timeout}" for each in (self._proxy, server)]
        _keep_watching(stack, self._watch, history, timeout)

    def vary_latency(self, chance):
        self._proxy.set_delay(chance.choice([0, 0.005, 0.02]))

    def _watch(self, history, timeout, stopped):
        """An outage is a ping that takes the timeout, as when a busy machine holds up the server."""
        with redis.Redis.from_url(self._proxy.url) as client:
            while not stopped.wait(_LOOK_EVERY):
                began = time.monotonic() - _LOOK_EVERY  # it may have begun since the last ping
                client.ping()
                if time.monotonic() - began >= timeout:
                    history.note(Kind.OUTAGE, began=began)


def _keep_watching(stack, watch, history, timeout):
    stopped = threading.Event()
    watcher = threading.Thread(target=watch, args=(history, timeout, stopped))
    watcher.start()
    stack.callback(watcher.join)
    stack.callback(stopped.set)


STORES = {"sqlite": SQLite, "redis": Redis, "memory": Memory}
