"""Real Redis and Valkey servers on free loopback ports."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile

import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.doubles import eventually

# For tests that are not about a failing store, so that a busy machine does not make one.
PATIENT = "timeout=20"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def find_program(name):
    """The path of "redis" or "valkey", or else the test is skipped."""
    program = f"{name}-server"
    given = os.environ.get(f"{name.upper()}_SERVER", program)
    found = shutil.which(given) or shutil.which(program, path=os.path.join(sys.prefix, name, "bin"))
    return found or pytest.skip(f"{program} is not installed{'; run `make valkey`' * (name == 'valkey')}")


class RedisServer:
    def __init__(self, *settings, password=None, program="redis-server"):
        self._folder = tempfile.TemporaryDirectory()
        self.folder = self._folder.name
        self.port = free_port()
        self.socket = os.path.join(self.folder, "redis.sock")
        self.url = f"redis://{f':{password}@' if password else ''}127.0.0.1:{self.port}/0"
        self.client = redis.Redis("127.0.0.1", self.port, password=password, retry=Retry(NoBackoff(), 1))
        self._command = [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._command += ["--dir", self.folder, "--unixsocket", self.socket, *map(str, settings)]
        self._command += ["--requirepass", password] if password else []

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.kill()
        self.client.close()
        self._folder.cleanup()

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        eventually(self._answers)

    def kill(self):
        self._process.kill()
        self._process.wait()

    @contextlib.contextmanager
    def frozen(self):
        self._process.send_signal(signal.SIGSTOP)
        os.waitpid(self._process.pid, os.WUNTRACED)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    def _answers(self):
        assert self._process.poll() is None, "redis-server exited"
        with contextlib.suppress(redis.RedisError):
            return self.client.ping()


@contextlib.contextmanager
def cluster(program="redis-server"):
    """Three primaries that share the slots."""
    with contextlib.ExitStack() as stack:
        buses = [free_port() for _ in range(3)]
        nodes = [
            stack.enter_context(
                RedisServer("--cluster-enabled", "yes", "--cluster-port", bus, program=program)
            )
            for bus in buses
        ]
        for index, node in enumerate(nodes):
            node.client.execute_command(
                "CLUSTER ADDSLOTS", *range(16384 * index // 3, 16384 * (index + 1) // 3)
            )
            node.client.execute_command("CLUSTER SET-CONFIG-EPOCH", index + 1)
        for node in nodes[1:]:
            node.client.execute_command("CLUSTER MEET", "127.0.0.1", nodes[0].port, buses[0])
        eventually(lambda: all(node.client.cluster("INFO")["cluster_state"] == "ok" for node in nodes))
        yield nodes
