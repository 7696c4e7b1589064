"""Reads trace files as one stream of calls, and detects each file's format from its content."""

import contextlib
import functools
import gzip
import heapq
import itertools
import os
import sqlite3
import sys
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeAlias

from governor_core.errors import GovernorWarning
from governor_core.insight.traces import conversations, episodes, messages, recordings
from governor_core.insight.traces.call import Malformed, TracedCall, TraceError, shortened
from governor_core.insight.traces.conversations import Conversation, Conversations
from governor_core.insight.traces.span_calls import SpanCalls
from governor_core.insight.traces.spans import spans_in
from governor_core.insight.traces.text import as_text
from governor_core.insight.traces.values import BOUNDARY, Values
from governor_core.telemetry.recording.lines import MARKER

Traces: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Progress: TypeAlias = Callable[[int], object]
# Takes a log's message or record, its conversation and whether it is a record, and counts its model calls.
OnLogged: TypeAlias = Callable[[dict[str, Any], Conversation, bool], int]

STANDARD_INPUT = "-"

_MAX_OPEN = 64
_MAX_WARNINGS = 10
_MAX_KINDS = 100
_UNKNOWN_FORMAT = (
    "it is not a recording, an episode, an OpenAI or LangChain message or log, OpenTelemetry spans, "
    "or an export of Langfuse or LangSmith"
)


def paths_in(traces: Traces) -> list[str]:
    paths = [os.fspath(each) for each in ([traces] if isinstance(traces, str | os.PathLike) else traces)]
    if not paths:
        raise ValueError("give at least one trace")
    return paths


def opened(path: str) -> contextlib.AbstractContextManager[Any]:
    return contextlib.nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else open(path, "rb")


def read(
    traces: Traces, progress: Progress | None = None, on_logged: OnLogged | None = None
) -> Iterator[TracedCall]:
    """Yields every call. Files with timestamps are merged by time, as each worker may write its own.

    `on_logged` gets each message or record of a log, after the calls in it have been yielded.

    A file with no call raises `TraceError`. Beside files that have some, a log or a recording only draws a
    warning, as rotation and idle workers leave such files.
    """
    empty: list[str] = []
    timed: list[Iterator[TracedCall]] = []
    number = itertools.count(1).__next__
    shared = functools.partial(
        _TraceFile, number=number, conversations=Conversations(number), progress=progress, on_logged=on_logged
    )
    for path in (paths := paths_in(traces)):
        calls = iter(shared(path, on_empty=empty.append))
        if (first := next(calls, None)) is None:
            continue
        if first.at is None:
            yield first
            yield from calls
        elif len(timed) < _MAX_OPEN or not os.path.isfile(path):
            timed.append(itertools.chain([first], calls))
        else:
            calls.close()  # to limit open files; it is reopened when the merge reaches it
            timed.append(itertools.chain([first], itertools.islice(shared(path, lambda _: None), 1, None)))
    yield from heapq.merge(*timed, key=lambda call: call.at or 0.0)
    if len(empty) == len(paths):
        raise TraceError(empty[0])
    for message in empty:
        warnings.warn(message, GovernorWarning, stacklevel=2)


class _TraceFile:
    """Iterates over the calls of one trace file, and names the file in its warnings and errors."""

    def __init__(
        self,
        path: str,
        on_empty: Callable[[str], object],
        number: Callable[[], int],
        conversations: Conversations,
        progress: Progress | None,
        on_logged: OnLogged | None,
    ) -> None:
        self._path = path
        self._on_empty = on_empty
        self._number = number
        self._progress = progress or (lambda size: None)
        self._on_logged = on_logged
        self._warnings = self._steps = 0
        self._conversations = conversations
        self._spans = SpanCalls()
        self._seen: Counter[str] = Counter()

    def __iter__(self) -> Generator[TracedCall, None, None]:
        path, calls, without_arguments, values = self._path, 0, 0, None
        try:
            with opened(path) as file, contextlib.closing(self._spans):
                values = Values(
                    as_text(file, self._progress, lambda: self._warn("its gzip is cut short")), self._warn
                )
                for value in itertools.chain([BOUNDARY], values, [None]):
                    for call in self._spans.calls() if value is None else self._calls_in(value, values.line):
                        call.file, call.line = path, call.line or values.line
                        call.tool = shortened(call.tool)
                        calls += call.is_call
                        without_arguments += call.is_call and call.args is None
                        yield call
        except (Malformed, RecursionError, gzip.BadGzipFile, zlib.error) as fault:
            cause = {Malformed: str(fault), RecursionError: "it is nested too deep"}.get(type(fault))
            cause = cause or f"its gzip is damaged: {fault}"
            raise TraceError(f"{path}, line {values.line if values else 1}: {cause}") from None
        except sqlite3.OperationalError as error:
            raise OSError(f"{path}: its spans cannot be sorted in a temporary file: {error}") from None
        self._warnings = 0
        if not calls and not self._steps:
            message = f"{path}: it holds no tool call with a result; {self._contents()}"
            if self._spans.others:
                raise TraceError(message)
            self._on_empty(message)
        if without_arguments:
            self._warn(
                f"{without_arguments:,} calls have no arguments recorded, so none of them can be a hit"
            )
        orphans, self._conversations.orphans = self._conversations.orphans, 0
        if orphans:
            self._warn(f"{orphans:,} results match no call in the log, and are left out")

    def _calls_in(self, value: Any, line: int) -> Iterable[TracedCall]:
        """Passes one JSON object to the reader for its format."""
        if value is BOUNDARY:
            self._conversations.end()
            return ()
        if MARKER in value:
            self._steps += self._on_logged is not None and value.get("kind") == "spend"
            self._count("recorded events", value.get("kind"))
            return (recordings.event_in(value),)
        if "calls" in value:
            self._count("episodes")
            return episodes.calls_in(value, self._number())
        if (spans := spans_in(value)) is not None:
            self._count("exports with no span")
            for span in spans:
                self._spans.add(span, line)
            return ()
        if "resourceMetrics" in value or "resourceLogs" in value:  # a collector may write them to one file
            self._count("exports of metrics or logs")
            return ()
        if messages.is_message(value) and "messages" not in value:
            self._count("messages", value.get("role", value.get("type")))
            return self._logged(value, is_record=False)
        if conversations.is_record(value):
            self._count("conversations or requests")
            return self._logged(value, is_record=True)
        if conversations.unwrapped(value).get("error"):
            self._count("refused requests")
            return ()
        if isinstance(value.get("type"), str):  # providers keep adding kinds of item
            self._count("items", value["type"])
            return ()
        raise Malformed(f"{_UNKNOWN_FORMAT}; its keys are {ascii(list(value)[:8])[:200]}")

    def _logged(self, value: dict[str, Any], is_record: bool) -> Iterator[TracedCall]:
        log = self._conversations
        yield from log.calls_in_record(value) if is_record else log.calls_in_message(value)
        if self._on_logged is not None:
            self._steps += self._on_logged(value, log.latest, is_record)

    def _count(self, what: str, kind: object = None) -> None:
        named = f"{what} of the kind {kind[:40]!a}" if isinstance(kind, str) else what
        self._seen[named if named in self._seen or len(self._seen) < _MAX_KINDS else what] += 1

    def _contents(self) -> str:
        """Says what a file with no call holds."""
        if others := self._spans.others:
            kinds = ", ".join(f"{kind[:40]!a} ({count:,})" for kind, count in others.most_common(6))
            return f"none of its spans is marked as a tool's. They are {kinds}"
        seen = ", ".join(f"{what} ({count:,})" for what, count in self._seen.most_common(6))
        return f"it has only {seen}" if seen else "it is empty"

    def _warn(self, message: str) -> None:
        self._warnings += 1
        if self._warnings <= _MAX_WARNINGS:
            warnings.warn(f"{self._path}: {message}", GovernorWarning, stacklevel=2)
