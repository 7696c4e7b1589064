"""The tools that most scenarios give the agent, with their declarations and the usual calls."""

from collections import Counter
from collections.abc import Callable

from governor_core import Poll, Read, Write
from governor_core.adapter.testing.model.script import call

DECLARATIONS: dict[str, Read | Write | Poll] = {
    "search_docs": Read(resources="docs", share="everyone", ignore="note"),
    "get_order": Read(ttl=60, resources="order:{order_id}", share="user"),
    "list_files": Read(),
    "cancel_order": Write(resources="order:{order_id}"),
    "job_status": Poll(resources="job"),
}

ORDER = call("get_order", order_id="7")
CANCEL = call("cancel_order", order_id="7")
DOCS = call("search_docs", query="refunds")


class Shop:
    """Tools that count their runs. `during[name]` runs once inside that tool, after it has used its data."""

    def __init__(self) -> None:
        self.runs: Counter[str] = Counter()
        self.during: dict[str, Callable[[], object]] = {}
        self.orders: dict[str, str] = {}
        self.files: list[str] = []
        self.job = iter(["pending"] * 10 + ["done"])

    @property
    def tools(self) -> list[Callable[..., str]]:
        return [getattr(self, name) for name in (*DECLARATIONS, "create_file")]

    def _ran(self, name: str, result: str) -> str:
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
