"""Works out which local files a tool's path argument may refer to."""

import os
from collections.abc import Iterable
from typing import TypeAlias

from governor_core._util import validate

FilePath: TypeAlias = str | os.PathLike[str]

DEFAULT_MOUNT = "/workspace"


def spellings(path: FilePath) -> list[str]:
    """Returns the path with `~` expanded, with and without `\\` as a separator, as tools differ in that."""
    text = os.fsdecode(path)
    return list(dict.fromkeys(os.path.expanduser(each) for each in (text, text.replace("\\", "/"))))


class Root:
    """The folder that a tool works in, and the absolute paths under which the tool may know it."""

    def __init__(self, folder: FilePath, mount: str | Iterable[str]) -> None:
        text = validate.text("root", os.fspath(folder) if isinstance(folder, os.PathLike) else folder)
        self.folder = os.path.abspath(os.path.expanduser(text))
        mounts = validate.texts("mount", mount)
        for each in mounts:
            if not each.startswith("/"):
                raise ValueError(f"mount must be an absolute path, such as {DEFAULT_MOUNT!r}; got {each!r}")
        self._mounts = ["/", *mounts]

    def inside(self, path: FilePath) -> list[str]:
        """Returns each file under the root that `path` may mean, as a relative, absolute or mounted path."""
        prefixes = [_segments(each) for each in (self.folder, os.path.realpath(self.folder), *self._mounts)]
        found = []
        for text in dict.fromkeys([os.fsdecode(path), *spellings(path)]):
            names = _segments(text)
            starts = prefixes if _is_absolute(text) else [[]]
            found += [names[len(start) :] for start in starts if names[: len(start)] == start]
        # ".." is left to the system, which resolves it after any symbolic link before it.
        return list(dict.fromkeys(os.path.join(self.folder, *names) for names in found))

    def literal(self, path: FilePath) -> list[str]:
        """Returns what an absolute path means to a tool that can leave the root. `/` alone is the root."""
        return [text for text in spellings(path) if _is_absolute(text) and _segments(text)]


def _is_absolute(text: str) -> bool:
    return text.startswith("/") or os.path.isabs(text)


def _segments(text: str) -> list[str]:
    return [name for name in text.replace(os.sep, "/").split("/") if name not in ("", ".")]
