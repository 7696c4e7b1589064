"""Turns the spans of one file into tool calls, in order, each counted once and with its session."""

import functools
import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterator

from governor_core.insight.traces import conventions
from governor_core.insight.traces.call import TracedCall
from governor_core.insight.traces.conventions import OURS, SpanCall
from governor_core.insight.traces.spans import Span
from governor_core.keys.digests import digest_of
from governor_core.outcome import NOTHING

_MAX_KINDS = 100
_TABLES = """
CREATE TABLE calls (trace, tool, id, parent, began, ended, source, call, UNIQUE (trace, tool, id, began));
CREATE INDEX by_time ON calls (trace, tool, began);
CREATE TABLE names (key PRIMARY KEY, name) WITHOUT ROWID;
"""
# A span's parent, and the latest spans of other instrumentation that lie around it.
_OUTER = """
SELECT rowid, call FROM calls WHERE trace = :trace AND tool = :tool AND id = :parent AND rowid != :rowid
UNION ALL SELECT rowid, call FROM (
    SELECT rowid, * FROM calls WHERE trace = :trace AND tool = :tool AND began BETWEEN 1 AND :began
    ORDER BY began DESC LIMIT 16
) WHERE source != :source AND parent IS NOT :id AND (ended, -began, rowid) > (:ended, -:began, :rowid)
"""


class SpanCalls:
    """Keeps a file's tool spans in a temporary database until all are read.

    Exports come in any order, often the newest first, and the session may be named on any span of a trace.

    Attributes:
        others: The number of spans that are no tool calls, by their kind.
    """

    def __init__(self) -> None:
        self.others: Counter[str] = Counter()

    @functools.cached_property
    def _database(self) -> sqlite3.Connection:
        database = sqlite3.connect("", check_same_thread=False)  # it spills to a file with no name
        database.row_factory = sqlite3.Row
        database.executescript(_TABLES)
        return database

    def close(self) -> None:
        if "_database" in vars(self):
            vars(self).pop("_database").close()

    def add(self, span: Span, line: int) -> None:
        for what, name in zip(("session", "user"), conventions.session_and_user(span), strict=True):
            if name:
                self._remember(name, what, span.trace)
        if (found := conventions.call_in(span)) is None:
            kind = conventions.kind_of(span)
            self.others[kind if kind in self.others or len(self.others) < _MAX_KINDS else "other"] += 1
            for tool, value, name in conventions.lone_arguments(span):
                self._remember(name, "argument", tool, value)
            return
        found.call.line = line
        keys = [each and ascii(each) for each in (span.trace, found.call.tool, span.id, span.parent)]
        # A span that was exported twice replaces itself. One with no time cannot be told from another.
        self._database.execute(
            "INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*keys, span.began or None, span.ended or span.began, found.source, pickle.dumps(found)),
        )

    def calls(self) -> Iterator[TracedCall]:
        """Yields the calls in the order in which they ended."""
        if "_database" not in vars(self):
            return
        inner: dict[int, SpanCall] = {}
        for row in self._database.execute("SELECT rowid, * FROM calls ORDER BY ended, began DESC, rowid"):
            found = self._load(row["call"])
            if row["rowid"] in inner:
                found = _merged(found, inner.pop(row["rowid"]))
            for rowid, outer in self._database.execute(_OUTER, dict(row)).fetchall():
                if _is_same_call(self._load(outer).call, found.call):
                    inner[rowid] = found
                    break
            else:
                call, trace = found.call, str(found.call.turn)
                call.session = call.session or self._recall("session", trace) or trace
                call.conversation = f"spans {call.session}"
                call.user = call.user or self._recall("user", trace)
                yield call

    def _load(self, stored: bytes) -> SpanCall:
        found: SpanCall = pickle.loads(stored)  # only what `add` has pickled
        if found.text is not None and (name := self._recall("argument", found.call.tool, found.text)):
            found.call.args = {name: found.text}
        return found

    def _remember(self, name: str, *key: str) -> None:
        row = (digest_of(*key), name.encode(errors="surrogatepass"))
        self._database.execute("INSERT OR REPLACE INTO names VALUES (?, ?)", row)

    def _recall(self, *key: str) -> str | None:
        row = self._database.execute("SELECT name FROM names WHERE key = ?", [digest_of(*key)]).fetchone()
        return str(row["name"], errors="surrogatepass") if row else None


def _is_same_call(outer: TracedCall, inner: TracedCall) -> bool:
    """A framework may add defaults and convert types. A tool that calls itself changes some argument."""
    one, other = outer.args or {}, inner.args or {}
    return all(
        one[name] == other[name] or str(one[name]) == str(other[name]) for name in one.keys() & other.keys()
    )


def _merged(outer: SpanCall, inner: SpanCall) -> SpanCall:
    """Joins two spans of one call. Ours is preferred, as it has what the governor saw."""
    first, second = (inner, outer) if inner.source == OURS else (outer, inner)
    call, other = first.call, second.call
    call.args = other.args if call.args is None else call.args
    call.result = other.result if call.result is NOTHING else call.result
    call.session, call.user = call.session or other.session, call.user or other.user
    call.description = call.description or other.description
    call.ran = call.ran and other.ran
    call.at, call.seconds = outer.call.at, outer.call.seconds
    return first
