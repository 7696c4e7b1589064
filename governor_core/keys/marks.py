"""Turns resources into marks: opaque names that a write changes and a read watches.

A read and a write overlap exactly when they have a mark in common, so a store compares names and
never learns what a resource is. A personal mark is one per user: the store appends the reader to it.
"""

import functools
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from governor_core.keys import resources
from governor_core.keys.digests import digest_of
from governor_core.keys.resources import Resource

Marks: TypeAlias = tuple[str, ...]

PERSONAL = "@"
OWN_WRITE = PERSONAL + "write:"
OWN_UNKNOWN_WRITE = PERSONAL + "unknown:"
_OUTSIDE_CHANGE = "outside"
LENGTH = 12  # short, for speed; two marks that collide only invalidate each other


def watched_by_read(named: Sequence[str] | None) -> Marks:
    if named is None:
        return (OWN_WRITE, _OUTSIDE_CHANGE)
    return _merged((watched(resources.parse(text)) for text in named), OWN_UNKNOWN_WRITE)


def changed_by_write(named: Sequence[str] | None, reader: str) -> Marks:
    if named is None:
        return (OWN_WRITE + reader, OWN_UNKNOWN_WRITE + reader)
    if not named:
        return ()
    return _merged(map(_changed_with_endings, named), OWN_WRITE + reader)


def changed_from_outside(named: Sequence[str]) -> Marks:
    return _merged(map(_changed_with_endings, named), _OUTSIDE_CHANGE)


def watched_under_any_root(text: str) -> Marks:
    """For a relative `file:` path, whose tool may work in another folder than ours.

    A change to any absolute path that ends with it, or with one of its folders, changes one of these.
    """
    is_absolute, path = resources.file_as_written(text)
    return () if is_absolute else tuple(_ending(path[: end + 1]) for end in range(len(path)))


def _changed_with_endings(text: str) -> Marks:
    is_absolute, path = resources.file_as_written(text)
    endings = (_ending(path[start:]) for start in range(len(path) if is_absolute else 0))
    return (*changed(resources.parse(text)), *endings)


def _ending(path: Resource) -> str:
    return "e" + digest_of(*path)[:LENGTH]


def of_tool(name: str) -> str:
    return "t" + digest_of(name)[:LENGTH]


def of_call(call_digest: str) -> str:
    return "c" + call_digest[:LENGTH]


def of_shortest_call(call_digest: str) -> str:
    """For a tool with defaults: the call without the arguments that it could have left out."""
    return "s" + call_digest[:LENGTH]


def of_question(question: str) -> Marks:
    """Forgetting it for all changes the first, and forgetting it for one user the second."""
    name = "q" + digest_of(question)[:LENGTH]
    return (name, f"{PERSONAL}{name}:")


def of_asker(reader: str) -> str:
    return "u" + reader[:LENGTH]


def overlapping(changed: Sequence[str]) -> Marks:
    """The marks that any write changes which overlaps a write that changed these."""
    found: list[str] = []
    named = [mark for mark in changed if mark[0] != PERSONAL]
    for mark in changed:
        if mark.startswith(OWN_WRITE):
            found.append(mark.replace(OWN_WRITE, OWN_UNKNOWN_WRITE) if named else mark)
        elif mark[0] in "=<":
            found += ["=" + mark[1:], "<" + mark[1:]] if mark[0] == "=" else ["=" + mark[1:]]
    return tuple(dict.fromkeys(found))


def of_writes(marks: Iterable[str]) -> Marks:
    """The write log: a copy of these marks that only a write changes, once, when it has run.

    An invalidation or a poll does not overwrite it, so it tells which write was the last on a resource.
    """
    return tuple(f"w{mark}" for mark in marks)


def log_entry(tool: str, attempt_id: str | None) -> str:
    """The cause that the write log keeps."""
    return f"{digest_of(attempt_id)[:LENGTH]} {tool}"


def is_logged_by(entry: str, attempt_id: str) -> bool:
    return entry.startswith(log_entry("", attempt_id))


def tool_in_log(entry: str) -> str:
    return entry.partition(" ")[2]


def for_reader(marks: Iterable[str], reader: str) -> list[str]:
    """The names under which a store keeps these watched marks."""
    return [mark + reader if mark[0] == PERSONAL else mark for mark in marks]


def watched(path: Resource) -> Marks:
    prefixes = _prefixes(path)
    return (*("=" + prefix for prefix in prefixes), "<" + prefixes[-1])


def changed(path: Resource) -> Marks:
    """`=p` says that p changed, with all below it; `<p` says that something below p did."""
    *ancestors, whole = _prefixes(path)
    return (*("<" + ancestor for ancestor in ancestors), "=" + whole)


def _prefixes(path: Resource) -> list[str]:
    return [_short_name(path[:end]) for end in range(len(path) + 1)]


def _short_name(path: Resource) -> str:
    # Only the first segments recur, and memoising the rest would keep users' arguments in memory.
    return _common_name(path) if len(path) <= 1 and len("".join(path)) <= 64 else digest_of(*path)[:LENGTH]


@functools.lru_cache(maxsize=1024)
def _common_name(path: Resource) -> str:
    return digest_of(*path)[:LENGTH]


def _merged(groups: Iterable[Marks], last: str) -> Marks:
    return (*dict.fromkeys(mark for group in groups for mark in group), last)
