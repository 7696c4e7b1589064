"""Turns resources into marks.

A mark is a cache tag: a short, opaque name. A stored result watches a set of marks, and a write changes a
set of marks. The result is stale once any mark that it watches has changed. A read and a write overlap
exactly when they have a mark in common, so a store only compares names and never learns what a resource is.

A personal mark starts with "@" and exists once for each user. The store appends the user's digest, called
the reader, to it.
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
    """Returns the marks that a read of these resources watches. None means unknown resources."""
    if named is None:
        return (OWN_WRITE, _OUTSIDE_CHANGE)
    return _merged((watched(resources.parse(text)) for text in named), OWN_UNKNOWN_WRITE)


def changed_by_write(named: Sequence[str] | None, reader: str) -> Marks:
    """Returns the marks that this user's write to these resources changes. None means unknown resources."""
    if named is None:
        return (OWN_WRITE + reader, OWN_UNKNOWN_WRITE + reader)
    if not named:
        return ()
    return _merged(map(_changed_with_suffixes, named), OWN_WRITE + reader)


def changed_from_outside(named: Sequence[str]) -> Marks:
    """Returns the marks that change when the application invalidates these resources."""
    return _merged(map(_changed_with_suffixes, named), _OUTSIDE_CHANGE)


def watched_under_any_root(text: str) -> Marks:
    """Returns extra marks for a relative `file:` path, as its tool may have another working directory.

    A change to any absolute path that ends with it, or with one of its folders, changes one of these.
    """
    is_absolute, path = resources.file_as_written(text)
    return () if is_absolute else tuple(_suffix_mark(path[: end + 1]) for end in range(len(path)))


def _changed_with_suffixes(text: str) -> Marks:
    """Returns a resource's changed marks, and for an absolute file path one for each of its suffixes."""
    is_absolute, path = resources.file_as_written(text)
    suffixes = (_suffix_mark(path[start:]) for start in range(len(path) if is_absolute else 0))
    return (*changed(resources.parse(text)), *suffixes)


def _suffix_mark(path: Resource) -> str:
    return "e" + digest_of(*path)[:LENGTH]


def of_tool(name: str) -> str:
    return "t" + digest_of(name)[:LENGTH]


def of_call(call_digest: str) -> str:
    return "c" + call_digest[:LENGTH]


def of_call_without_defaults(call_digest: str) -> str:
    """Returns the mark of a call without the arguments that equal the tool's defaults."""
    return "s" + call_digest[:LENGTH]


def of_question(question: str) -> Marks:
    """Returns a question's two marks: one to forget its answer for everyone, and one for a single user."""
    name = "q" + digest_of(question)[:LENGTH]
    return (name, f"{PERSONAL}{name}:")


def of_user(reader: str) -> str:
    """Returns the mark that all of one user's stored answers watch."""
    return "u" + reader[:LENGTH]


def overlapping(changed: Sequence[str]) -> Marks:
    """Given one write's changed marks, returns the marks of which any overlapping write changes one."""
    found: list[str] = []
    named = [mark for mark in changed if mark[0] != PERSONAL]
    for mark in changed:
        if mark.startswith(OWN_WRITE):
            found.append(mark.replace(OWN_WRITE, OWN_UNKNOWN_WRITE) if named else mark)
        elif mark[0] in "=<":
            found += ["=" + mark[1:], "<" + mark[1:]] if mark[0] == "=" else ["=" + mark[1:]]
    return tuple(dict.fromkeys(found))


def of_writes(marks: Iterable[str]) -> Marks:
    """Returns the write log's copies of these marks. Only a write changes them, once, after it has run.

    An invalidation or a poll does not overwrite them, so they show which write last changed a resource.
    """
    return tuple(f"w{mark}" for mark in marks)


def log_entry(tool: str, attempt_id: str | None) -> str:
    """Returns the text that the write log stores as the cause of a change."""
    return f"{digest_of(attempt_id)[:LENGTH]} {tool}"


def is_logged_by(entry: str, attempt_id: str) -> bool:
    return entry.startswith(log_entry("", attempt_id))


def tool_in_log(entry: str) -> str:
    return entry.partition(" ")[2]


def for_reader(marks: Iterable[str], reader: str) -> list[str]:
    """Returns the names under which a store keeps these watched marks for one user."""
    return [mark + reader if mark[0] == PERSONAL else mark for mark in marks]


def watched(path: Resource) -> Marks:
    """Returns the marks that a read of a path watches: changes to it, to an ancestor or to a descendant."""
    prefixes = _prefixes(path)
    return (*("=" + prefix for prefix in prefixes), "<" + prefixes[-1])


def changed(path: Resource) -> Marks:
    """Returns the marks that a write to a path changes.

    `=p` means that p and everything below it changed. `<p` means that something below p changed.
    """
    *ancestors, whole = _prefixes(path)
    return (*("<" + ancestor for ancestor in ancestors), "=" + whole)


def _prefixes(path: Resource) -> list[str]:
    return [_short_name(path[:end]) for end in range(len(path) + 1)]


def _short_name(path: Resource) -> str:
    # Only the first segments recur, and memoising the rest would keep users' arguments in memory.
    return _memoised_name(path) if len(path) <= 1 and len("".join(path)) <= 64 else digest_of(*path)[:LENGTH]


@functools.lru_cache(maxsize=1024)
def _memoised_name(path: Resource) -> str:
    return digest_of(*path)[:LENGTH]


def _merged(groups: Iterable[Marks], last: str) -> Marks:
    return (*dict.fromkeys(mark for group in groups for mark in group), last)
