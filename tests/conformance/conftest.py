from collections import Counter

import pytest

from governor_core import Governor, Poll, Read, Write
from tests.support.drivers import DRIVERS

DECLARATIONS = {
    "search_docs": Read(resources="docs", share="everyone", ignore="note"),
    "get_order": Read(ttl=60, resources="order:{order_id}", share="user"),
    "list_files": Read(),
    "cancel_order": Write(resources="order:{order_id}"),
    "job_status": Poll(resources="job"),
}


class Backend:
    """A shop's tools. `during[name]` runs in mid-call, after a read has seen its data."""

    def __init__(self):
        self.runs = Counter()
        self.during = {}
        self.orders = {}
        self.files = []
        self.job = iter(["pending"] * 10 + ["done"])

    @property
    def tools(self):
        return [getattr(self, name) for name in (*DECLARATIONS, "create_file")]

    def _ran(self, name, result):
        self.runs[name] += 1
        self.during.pop(name, lambda: None)()
        return result

    def search_docs(self, query: str, note: str = "") -> str:
        """Search the documentation."""
        return self._ran("search_docs", f"about {query}")

    def get_order(self, order_id: str) -> str:
        """Get an order's status."""
        return self._ran("get_order", self.orders.get(order_id, "open"))

    def cancel_order(self, order_id: str) -> str:
        """Cancel an order."""
        self.orders[order_id] = "cancelled"
        return self._ran("cancel_order", "ok")

    def job_status(self, job: str) -> str:
        """Say how a job is doing."""
        return self._ran("job_status", next(self.job))

    def list_files(self, folder: str) -> str:
        """List the files."""
        return self._ran("list_files", "files: " + " ".join(self.files))

    def create_file(self, name: str) -> str:
        """Create a file. It is left undeclared."""
        self.files.append(name)
        return self._ran("create_file", "created")


@pytest.fixture
def backend():
    return Backend()


@pytest.fixture
def gov(clock):
    with Governor(DECLARATIONS, clock=clock) as gov:
        yield gov


@pytest.fixture
def make_agent(request, server, gov, backend):
    return lambda tools=None, governor=gov, **options: DRIVERS[request.param](
        server.endpoint, governor, tools or backend.tools, **options
    )


@pytest.fixture
def agent(make_agent):
    return make_agent()


def pytest_generate_tests(metafunc):
    """Every test runs on every driver, less those that a marker rules out."""
    names = list(DRIVERS)
    if metafunc.definition.get_closest_marker("needs_model_step"):
        names = [name for name in names if DRIVERS[name].func.sees_steps]
    if metafunc.definition.get_closest_marker("needs_step_door"):
        names = [name for name in names if DRIVERS[name].func.sees_steps and "hook" not in name]
    if metafunc.definition.get_closest_marker("needs_parallel_calls"):
        names = [name for name in names if "react" not in name and "runner" not in name]
    if metafunc.definition.get_closest_marker("needs_error_results"):
        names = [name for name in names if "runner" not in name]
    metafunc.parametrize("make_agent", names, indirect=True)
