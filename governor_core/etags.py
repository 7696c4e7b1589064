"""Ready-made `etag=` functions."""

import hashlib
import os
import stat
import time
from collections.abc import Callable, Mapping
from typing import Any

from governor_core import options

_MAX_HASHED = 1024 * 1024
_COARSEST_TIMESTAMP_NS = 2_000_000_000


def file_etag(argument: str = "path") -> Callable[[Mapping[str, Any]], object]:
    """An `etag=` function that changes whenever the file or folder named by `argument` does.

    For a folder it follows the names directly in it, not the contents of its files.
    """
    options.text("file_etag(argument)", argument)

    def etag(args: Mapping[str, Any]) -> object:
        paths = args[argument]
        return [_state(path) for path in (paths if isinstance(paths, list | tuple) else [paths])]

    return etag


def _state(path: str | os.PathLike[str]) -> object:
    path = os.path.expanduser(path)
    try:
        info = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return [info.st_dev, info.st_ino, info.st_size, info.st_mtime_ns, info.st_ctime_ns, _content(path, info)]


def _content(path: str, info: os.stat_result) -> object:
    """Two writes within one tick of the file system's clock leave the same times."""
    if stat.S_ISDIR(info.st_mode):
        return sorted(os.listdir(path))
    if not stat.S_ISREG(info.st_mode):
        return os.urandom(16)
    if info.st_size <= _MAX_HASHED:
        with open(path, "rb") as file:
            return hashlib.blake2b(file.read(_MAX_HASHED)).digest()
    return os.urandom(16) if time.time_ns() - info.st_ctime_ns < _COARSEST_TIMESTAMP_NS else None
