"""Tools to choose from, and the requests that each has served."""

import threading
import time
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from governor_core._util import forks, validate
from governor_core._util.imports import require
from governor_core.telemetry.events import logger

if TYPE_CHECKING:
    from governor_core.selection.index import Index, Text

MAX_REQUEST = 2000
_REQUESTS_KEPT = 10
# What agents learn as they run is indexed in at most this share of the time.
_SHARE_OF_TIME = 0.05


class Catalogue:
    """Tools that `Governor.select` chooses from. It needs the extra `search`, and is safe in threads.

    Args:
        tools: Dicts of `name`, `description` and `parameters`, a JSON Schema. Where tools of several servers
            have one name, `key` says whose health counts, as `"mcp:github:search"`.
        embedder: Makes the search hybrid, by meaning as well as by words. It is given as to `NearMatch`.
    """

    def __init__(self, tools: Iterable[Mapping[str, Any]], *, embedder: object = None) -> None:
        for package in ("bm25s", "Stemmer"):
            require(package, "search", "Catalogue")
        with forks.importing:
            from governor_core.embedding import Embedder
            from governor_core.selection import index

        if isinstance(tools, Mapping | str) or not isinstance(tools, Iterable):
            raise TypeError(f"tools must be a list of dicts; got a {type(tools).__name__}")
        described = [_described(number, tool) for number, tool in enumerate(tools, 1)]
        self._names = tuple(name for name, _, _ in described)
        self._keys = {name: key for name, key, _ in described}
        self._rows = {name: row for row, name in enumerate(self._names)}
        if len(self._rows) < len(described):
            twice = next(name for row, name in enumerate(self._names) if self._rows[name] != row)
            raise ValueError(f"two tools are named {twice!r}; rename one")
        self._embedder = None if embedder is None else Embedder("embedder", embedder)
        self._index: Index = index.Index(index.read([text for _, _, text in described], self._embedder), {})
        self._history: dict[str, tuple[str, ...]] = {}
        self._read: dict[str, Text] = {}
        self._indexed_history = self._history
        self._index_from = 0.0
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = threading.Lock()
        self._indexing = threading.Lock()

    @property
    def names(self) -> tuple[str, ...]:
        """Its tools' names, in the order given."""
        return self._names

    @property
    def history(self) -> list[tuple[str, str]]:
        """The requests and tools that it remembers, to keep and give to `learn` again."""
        return [(request, tool) for tool, requests in self._history.items() for request in requests]

    def learn(self, request: str, tool: str) -> None:
        """Notes that a tool served a request well. Each tool keeps its last ten."""
        if validate.text("tool", tool) not in self._rows:
            raise LookupError(f"{tool!r} is not in this catalogue.{validate.suggestion(tool, self._names)}")
        self._note(validate.text("request", request), tool)
        self._index_from = 0.0

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"Catalogue({len(self)} tools)"

    def __deepcopy__(self, memo: object) -> "Catalogue":
        return self

    def _note(self, request: str, tool: str) -> None:
        request = request.strip()[:MAX_REQUEST]
        with self._lock:
            earlier = self._history.get(tool, ())
            if request and tool in self._rows and request not in earlier:
                self._history = {**self._history, tool: (*earlier, request)[-_REQUESTS_KEPT:]}

    def _search(self, request: str, count: int) -> list[tuple[str, float]]:
        """Names and relevances, best first."""
        from governor_core.selection.index import read

        try:
            if self._indexed_history is not self._history and time.monotonic() >= self._index_from:
                with self._indexing:
                    self._index_history()
            (text,) = read([request[:MAX_REQUEST]], self._embedder)
        except Exception as error:  # its message could quote the request
            logger.warning(
                "the embedder raised %s, so tools are searched by words alone", type(error).__name__
            )
            (text,) = read([request[:MAX_REQUEST]], None)
        return (
            [(self._names[row], score) for row, score in self._index.best(text, count)] if self._names else []
        )

    def _index_history(self) -> None:
        from governor_core.selection.index import read

        history, started = self._history, time.monotonic()
        if history is self._indexed_history:
            return
        requests = {request for each in history.values() for request in each}
        new = list(requests - self._read.keys())
        known = {**self._read, **dict(zip(new, read(new, self._embedder), strict=True))}
        self._read = {request: known[request] for request in requests}
        self._index = self._index.knowing(
            {self._rows[tool]: [known[request] for request in each] for tool, each in history.items()}
        )
        self._indexed_history = history
        if history is self._history:
            self._index_from = started + (time.monotonic() - started) / _SHARE_OF_TIME


def _described(number: int, tool: object) -> tuple[str, str, str]:
    """A tool's name, the name of its health, and its text."""
    from governor_core.selection.words import spaced

    if not isinstance(tool, Mapping):
        raise TypeError(
            f"tool {number} must be a dict of name, description and parameters; got a {type(tool).__name__}. "
            "Each adapter's catalogue_of takes its framework's tools."
        )
    tool = tool["function"] if isinstance(tool.get("function"), Mapping) else tool
    name = validate.text(f"the name of tool {number}", tool.get("name"))
    schema: object = next(filter(None, map(tool.get, ("parameters", "inputSchema", "input_schema"))), {})
    properties = schema.get("properties") if isinstance(schema, Mapping) else None
    texts = [f"{spaced(name)}:", tool.get("description") or ""]
    for parameter, about in properties.items() if isinstance(properties, Mapping) else ():
        texts += [
            spaced(str(parameter)),
            (about.get("description") or "") if isinstance(about, Mapping) else "",
        ]
    key = validate.text(f"the key of {name!r}", tool.get("key", name))
    return name, key, " ".join(filter(None, map(str, texts)))
