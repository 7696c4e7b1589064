import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.support.doubles import Clock, Followers, Gate
from tests.support.scripted_server import ScriptedServer

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A developer's own settings must not send the tests' traffic elsewhere.
for name in list(os.environ):
    if name.lower().endswith("_proxy") or name.startswith(("LANGSMITH_", "LANGCHAIN_", "OPENAI_")):
        del os.environ[name]


def allow_only_loopback(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1", "::1", "localhost", None):
        raise RuntimeError(f"tests may reach only loopback, not {host!r}")


sys.addaudithook(allow_only_loopback)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def gate():
    gate = Gate()
    yield gate
    gate.open()


@pytest.fixture
def followers(monkeypatch):
    return Followers(monkeypatch)


@pytest.fixture(scope="session")
def _server():
    server = ScriptedServer()
    yield server
    server.shutdown()


@pytest.fixture
def server(_server):
    _server.scripts.clear()
    _server.views.clear()
    return _server
