import contextlib

import pytest

from governor_core import Governor
from tests.support.redis_server import RedisServer, find_program
from tests.support.workers import TOOLS


@pytest.fixture(scope="session", params=["redis", "valkey"])
def program(request):
    """The path of each server that the Redis store supports."""
    return find_program(request.param)


@pytest.fixture
def own_server(program):
    with RedisServer(program=program) as server:
        yield server


@pytest.fixture(scope="session")
def _shared_server(program):
    with RedisServer(program=program) as server:
        yield server


@pytest.fixture
def shared_server(_shared_server):
    _shared_server.client.flushall()
    return _shared_server


@pytest.fixture
def start():
    """Makes governors, and closes them."""
    with contextlib.ExitStack() as stack:
        yield lambda store, tools=TOOLS, **options: stack.enter_context(
            Governor(tools, store=store, **options)
        )
