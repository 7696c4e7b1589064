"""Ready-made `etag=` functions."""

import hashlib
import os
import stat
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from governor_core._util import validate
from governor_core.policy.file_paths import DEFAULT_MOUNT, FilePath, Root, spellings

_MAX_HASHED = 1024 * 1024
_MIN_FILE_COST = 4096  # opening a file costs about as much as hashing this many bytes
_COARSEST_TIMESTAMP_NS = 2_000_000_000


class NoEtag:
    """The value that an etag function returns when it cannot tell whether a result is current.

    Unlike None it cannot be compared, so nothing is stored even if a user's etag puts it in a list.
    """

    def __init__(self, reason: str) -> None:
        self.reason = reason


NO_FILE = NoEtag("its etag found no file")


def file_etag(
    argument: str = "path", *, root: FilePath | None = None, mount: str | Iterable[str] = DEFAULT_MOUNT
) -> Callable[[Mapping[str, Any]], object]:
    """Returns an `etag=` function whose value changes whenever the file or folder in `argument` does.

    For a folder it follows the names directly in it, not the contents of its files. If it finds no file, or
    misses one of a list, the result is not stored.

    Args:
        root: The folder that the tool works in. Left out, it is this process's working directory.
        mount: With `root`, the absolute paths under which the tool knows that folder, besides `/`.
    """
    validate.text("file_etag(argument)", argument)
    base = None if root is None else Root(root, mount)

    def etag(args: Mapping[str, Any]) -> object:
        return states_of(as_list(args[argument]), base, _state)

    return etag


def as_list(paths: Any) -> list[Any]:
    return list(paths) if isinstance(paths, list | tuple) else [paths]


def states_of(paths: Iterable[FilePath], root: Root | None, state: Callable[[str], object]) -> object:
    """Returns the state of every file that each path may mean, or `NO_FILE` if a path matches no file."""
    states: list[object] = []
    for path in paths:
        meant = spellings(path) if root is None else root.inside(path)
        found = [state(each) for each in meant]
        if not any(found):
            return NO_FILE
        states += found
        # A file outside the root may not be the one that the tool sees: it is tracked, but is not "found".
        states += [state(each) for each in (root.literal(path) if root else ()) if each not in meant]
    return states or NO_FILE


class TooManyEntries(Exception):
    """A folder has more entries than one etag may examine."""


class TreeWalk:
    """Digests files and folder trees, with one limit on entries and bytes across all of them."""

    def __init__(self, max_entries: int) -> None:
        self._entries_left = max_entries
        self._bytes_left = _MAX_HASHED
        self._folders_seen: set[tuple[int, int]] = set()

    def state(self, top: str) -> bytes | None:
        """Digests a file or a tree, or returns None if it is missing.

        It follows symbolic links, and may raise `TooManyEntries`.
        """
        if _stat(top) is None:
            return None
        digest, waiting = hashlib.blake2b(os.fsencode(os.path.realpath(top))), [top]
        while waiting:
            path = waiting.pop()
            info, content = _stat(path), None
            if info is not None and stat.S_ISDIR(info.st_mode):
                waiting += self._children(path, info)
            elif info is not None:
                content = _content(path, info, self._bytes_left)
                self._bytes_left = max(0, self._bytes_left - max(info.st_size, _MIN_FILE_COST))
            digest.update(ascii([path, info and _metadata(info), content]).encode())
        return digest.digest()

    def _children(self, folder: str, info: os.stat_result) -> list[str]:
        if (info.st_dev, info.st_ino) in self._folders_seen:  # links can form a cycle
            return []
        self._folders_seen.add((info.st_dev, info.st_ino))
        children = []
        with os.scandir(folder) as entries:
            for entry in entries:
                self._entries_left -= 1
                if self._entries_left < 0:
                    raise TooManyEntries
                children.append(entry.path)
        return sorted(children)


def _state(path: str) -> object:
    info = _stat(path)
    return info and [*_metadata(info), _content(path, info, _MAX_HASHED)]


def _stat(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _metadata(info: os.stat_result) -> list[int]:
    return [info.st_dev, info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns]


def _content(path: str, info: os.stat_result, max_hashed: int) -> object:
    """Returns a value that tracks the content, since two quick writes can leave the same timestamps.

    The value is random, and so never matches, for a special file and for a large file that just changed.
    """
    if stat.S_ISDIR(info.st_mode):
        return sorted(os.listdir(path))
    if not stat.S_ISREG(info.st_mode):
        return os.urandom(16)
    if info.st_size <= max_hashed:
        with open(path, "rb") as file:
            return hashlib.blake2b(file.read(_MAX_HASHED)).digest()
    return os.urandom(16) if time.time_ns() - info.st_ctime_ns < _COARSEST_TIMESTAMP_NS else None
