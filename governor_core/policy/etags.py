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
_LEAST_COST = 4096  # opening a file costs about as much as hashing this many bytes
_COARSEST_TIMESTAMP_NS = 2_000_000_000


class NoEtag:
    """What an etag function gives when it cannot vouch for a result.

    Unlike None it cannot be compared, so a user's etag that holds it in a list stores nothing either.
    """

    def __init__(self, reason: str) -> None:
        self.reason = reason


NO_FILE = NoEtag("its etag found no file")


def file_etag(
    argument: str = "path", *, root: FilePath | None = None, mount: str | Iterable[str] = DEFAULT_MOUNT
) -> Callable[[Mapping[str, Any]], object]:
    """An `etag=` function that changes whenever the file or folder named by `argument` does.

    For a folder it follows the names directly in it, not the contents of its files. If it finds no file, or
    misses one of a list, the result is not stored.

    Args:
        root: The folder that the tool works in. Left out, it is our working directory.
        mount: With `root`, the absolute paths under which the tool knows that folder, beside `/`.
    """
    validate.text("file_etag(argument)", argument)
    base = None if root is None else Root(root, mount)

    def etag(args: Mapping[str, Any]) -> object:
        return states_of(as_list(args[argument]), base, _state)

    return etag


def as_list(paths: Any) -> list[Any]:
    return list(paths) if isinstance(paths, list | tuple) else [paths]


def states_of(paths: Iterable[FilePath], root: Root | None, state: Callable[[str], object]) -> object:
    """The state of every file that each path may mean, or `NO_FILE` if one of the paths means none."""
    states: list[object] = []
    for path in paths:
        meant = spellings(path) if root is None else root.inside(path)
        found = [state(each) for each in meant]
        if not any(found):
            return NO_FILE
        states += found
        # A file outside the root may not be the one that the tool sees, so it is followed but is no proof.
        states += [state(each) for each in (root.literal(path) if root else ()) if each not in meant]
    return states or NO_FILE


class TooManyEntries(Exception):
    """A folder holds more than may be looked at for one etag."""


class TreeWalk:
    """Takes the state of files, and of everything below folders, within one limit for all of them."""

    def __init__(self, max_entries: int) -> None:
        self._entries_left = max_entries
        self._bytes_left = _MAX_HASHED
        self._folders_seen: set[tuple[int, int]] = set()

    def state(self, top: str) -> bytes | None:
        """None if there is no such file. It follows symbolic links. Raises `TooManyEntries`."""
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
                self._bytes_left = max(0, self._bytes_left - max(info.st_size, _LEAST_COST))
            digest.update(ascii([path, info and _facts(info), content]).encode())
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
    return info and [*_facts(info), _content(path, info, _MAX_HASHED)]


def _stat(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _facts(info: os.stat_result) -> list[int]:
    return [info.st_dev, info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns]


def _content(path: str, info: os.stat_result, max_hashed: int) -> object:
    """Two writes within one tick of the file system's clock leave the same times."""
    if stat.S_ISDIR(info.st_mode):
        return sorted(os.listdir(path))
    if not stat.S_ISREG(info.st_mode):
        return os.urandom(16)
    if info.st_size <= max_hashed:
        with open(path, "rb") as file:
            return hashlib.blake2b(file.read(_MAX_HASHED)).digest()
    return os.urandom(16) if time.time_ns() - info.st_ctime_ns < _COARSEST_TIMESTAMP_NS else None
