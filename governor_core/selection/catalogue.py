"""The `Catalogue` class: a searchable set of tools, with the requests that each has served."""

import time
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from governor_core._util import forks, imports, validate
from governor_core._util.interrupts import new_lock
from governor_core.telemetry.events import logger

if TYPE_CHECKING:
    from governor_core.selection.index import Index, Text

MAX_REQUEST = 2000
_MAX_HISTORY = 10
# Re-indexing the requests that running agents learn may take at most this fraction of the time.
_MAX_INDEXING_SHARE = 0.05


class Catalogue:
    """The tools that `Governor.select` chooses from. It needs the extra `search`, and is thread-safe.

    Args:
        tools: Dicts of `name`, `description` and `parameters`, a JSON Schema. Where tools of several servers
            share a name, `key` says which health record to use, such as `"mcp:github:search"`.
        embedder: Makes the search hybrid, by meaning as well as by words. It takes what `NearMatch` takes.
    """

    def __init__(self, tools: Iterable[Mapping[str, Any]], *, embedder: object = None) -> None:
        for package in ("bm25s", "Stemmer"):
            imports.require(package, "search", "Catalogue")
        # These need optional packages, and adapters import this module even when selection is off.
        embedding = imports.load("governor_core.embedding")
        index = imports.load("governor_core.selection.index")
        self._analyse = index.analyse
        self._is_fragment = imports.load("governor_core.selection.words").is_fragment

        if isinstance(tools, Mapping | str) or not isinstance(tools, Iterable):
            raise TypeError(f"tools must be a list of dicts; got a {type(tools).__name__}")
        described = [_parse_tool(number, tool) for number, tool in enumerate(tools, 1)]
        self._names = tuple(name for name, _, _ in described)
        self._keys = {name: key for name, key, _ in described}
        self._rows = {name: row for row, name in enumerate(self._names)}
        if len(self._rows) < len(described):
            duplicate = next(name for row, name in enumerate(self._names) if self._rows[name] != row)
            raise ValueError(f"two tools are named {duplicate!r}; rename one")
        self._embedder = None if embedder is None else embedding.Embedder("embedder", embedder)
        self._index: Index = index.Index(
            self._analyse([text for _, _, text in described], self._embedder), {}
        )
        self._history: dict[str, tuple[str, ...]] = {}
        self._analysed: dict[str, Text] = {}
        self._indexed_history = self._history
        self._next_index_at = 0.0
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()
        self._indexing = new_lock()

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the tools, in the order given."""
        return self._names

    @property
    def history(self) -> list[tuple[str, str]]:
        """The learned `(request, tool)` pairs, which can be saved and passed to `learn` again."""
        return [(request, tool) for tool, requests in self._history.items() for request in requests]

    def learn(self, request: str, tool: str) -> None:
        """Records that a tool served a request well. Each tool keeps its last ten requests."""
        if validate.text("tool", tool) not in self._rows:
            raise LookupError(f"{tool!r} is not in this catalogue.{validate.suggestion(tool, self._names)}")
        self._add_to_history(validate.text("request", request), tool)
        self._next_index_at = 0.0

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"Catalogue({len(self)} tools)"

    def __deepcopy__(self, memo: object) -> "Catalogue":
        return self

    def _add_to_history(self, request: str, tool: str) -> None:
        """Adds a request to a tool's history. A later search indexes it."""
        request = request.strip()[:MAX_REQUEST]
        with self._lock:
            earlier = self._history.get(tool, ())
            if request and tool in self._rows and request not in earlier:
                self._history = {**self._history, tool: (*earlier, request)[-_MAX_HISTORY:]}

    def _search(self, request: str, count: int) -> list[tuple[str, float]]:
        """Returns tool names and their relevance to a request, best first."""
        try:
            if self._indexed_history is not self._history and time.monotonic() >= self._next_index_at:
                with self._indexing:
                    self._index_history()
            (text,) = self._analyse([request[:MAX_REQUEST]], self._embedder)
        except Exception as error:  # only its type is logged, as its text could quote the request
            logger.warning(
                "the embedder raised %s, so tools are searched by words alone", type(error).__name__
            )
            (text,) = self._analyse([request[:MAX_REQUEST]], None)
        return (
            [(self._names[row], score) for row, score in self._index.best(text, count)] if self._names else []
        )

    def _terms(self, text: str, *, fragments: bool = True) -> set[str]:
        """Returns the distinct search terms of a text."""
        terms = self._analyse([text[:MAX_REQUEST]], None)[0].words
        return {term for term in terms if fragments or not self._is_fragment(term)}

    def _unmatched(self, terms: set[str], tools: Iterable[str]) -> set[str]:
        """Returns the terms that are in the description of none of these tools."""
        return terms.difference(
            *(self._index.words(self._rows[name]) for name in tools if name in self._rows)
        )

    def _index_history(self) -> None:
        """Rebuilds the index with the current history, and sets the earliest time for the next rebuild."""
        history, started = self._history, time.monotonic()
        if history is self._indexed_history:
            return
        requests = {request for each in history.values() for request in each}
        new = list(requests - self._analysed.keys())
        known = {**self._analysed, **dict(zip(new, self._analyse(new, self._embedder), strict=True))}
        self._analysed = {request: known[request] for request in requests}
        self._index = self._index.with_history(
            {self._rows[tool]: [known[request] for request in each] for tool, each in history.items()}
        )
        self._indexed_history = history
        if history is self._history:
            self._next_index_at = started + (time.monotonic() - started) / _MAX_INDEXING_SHARE


def _parse_tool(number: int, tool: object) -> tuple[str, str, str]:
    """Validates a tool's dict, and returns its name, its health key and its searchable text."""
    spaced = imports.load("governor_core.selection.words").spaced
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
