import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from governor_core import Governor
from tests.support.doubles import Clock, Followers, Gate
from tests.support.redis_server import PATIENT, RedisServer
from tests.support.scripted_server import ScriptedServer

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A developer's own settings must not send the tests' traffic elsewhere.
for name in list(os.environ):
    if name.lower().endswith("_proxy") or name.startswith(("LANGSMITH_", "LANGCHAIN_", "OPENAI_")):
        del os.environ[name]

# The tests trust no public certificate, and each new HTTP client would spend long parsing them all.
os.environ.pop("SSL_CERT_FILE", None)
os.environ["SSL_CERT_DIR"] = str(Path(__file__).parent)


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
def needs_redis():
    if shutil.which("redis-server") is None:
        pytest.skip("redis-server is not installed")


@pytest.fixture(scope="session")
def minilm_folder():
    from huggingface_hub import try_to_load_from_cache

    model = try_to_load_from_cache("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    if not isinstance(model, str):
        pytest.skip("the embedding model is not downloaded; run `make model`")
    return Path(model).parent.parent


@pytest.fixture(scope="session")
def shared_redis(needs_redis):
    with RedisServer() as server:
        yield server


def pytest_generate_tests(metafunc):
    has = metafunc.definition.get_closest_marker
    if "store_url" in metafunc.fixturenames and has("every_store") and not has("memory_only"):
        metafunc.parametrize("store_url", ["memory", "sqlite", "redis"], indirect=True)


@pytest.fixture
def store_url(request, tmp_path):
    """The URL of an empty store of the kind that the test is parametrised with, by default in memory."""
    kind = getattr(request, "param", "memory")
    if kind == "redis":
        server = request.getfixturevalue("shared_redis")
        server.client.flushall()
        return f"{server.url}?{PATIENT}"
    return f"sqlite:///{tmp_path}/governor.db?{PATIENT}" if kind == "sqlite" else "memory://"


@pytest.fixture
def make(clock, store_url):
    """Makes governors on the test's clock and store, and closes them."""
    made = []

    def make(tools=None, **options):
        made.append(Governor(tools, **{"clock": clock, "store": store_url, **options}))
        return made[-1]

    yield make
    for gov in made:
        gov.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped under --no-skips: {report.longrepr[-1]}"
    return report


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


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
