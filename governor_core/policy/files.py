"""Ready-made declarations for an agent's file tools."""

import os
import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from governor_core._util import validate
from governor_core._util.validate import Duration
from governor_core.errors import GovernorWarning
from governor_core.keys.digests import Share
from governor_core.policy.declarations import DefaultName, OptionalDefaultName
from governor_core.policy.effects import Arguments, Declaration, Read, Write
from governor_core.policy.etags import NoEtag, TooManyEntries, TreeWalk, as_list, states_of
from governor_core.policy.file_paths import DEFAULT_MOUNT, FilePath, Root

_DEFAULT_NAMES = {
    "read": "read_file read_text_file read_media_file read_multiple_files",
    "search": "ls glob grep list_directory list_directory_with_sizes directory_tree search_files file_search",
    "write": "write_file edit_file create_directory move_file copy_file delete file_delete",
    "editor": "str_replace_based_edit_tool str_replace_editor",
    "shell": "execute bash shell terminal",
}
_PATH_ARGUMENTS = "path paths file_path dir_path source destination source_path destination_path".split()
_PATTERN_ARGUMENTS = ("pattern", "glob", "include")
_LEAVES_FOLDER = re.compile(r"(?:^|[{,])(?:[/\\~]|[A-Za-z]:[/\\])|(?:^|[/\\{,])\.\.(?:$|[/\\},])")
_IGNORE_FILES = (".gitignore", ".ignore", ".rgignore", ".git/info/exclude")


def file_tools(
    root: FilePath,
    *,
    read: str | Iterable[str] | None = None,
    search: str | Iterable[str] | None = None,
    write: str | Iterable[str] | None = None,
    editor: str | Iterable[str] | None = None,
    shell: str | Iterable[str] | None = None,
    arguments: str | Iterable[str] | None = None,
    mount: str | Iterable[str] = DEFAULT_MOUNT,
    max_entries: int = 10_000,
    ttl: Duration = 300,
    share: Share = "session",
) -> dict[str, Declaration]:
    """Returns declarations for tools that work on the files under `root`, to pass to `Governor`.

    A stored result is served only while the files behind it are unchanged on disk. Each kind of tool takes
    names or globs. Left out, it has the names used by deepagents, LangChain, the MCP filesystem server and
    Anthropic's text editor.

    Args:
        root: The folder that the tools work in, on this machine's disk.
        read: Tools that read the files that they are given.
        search: Tools that list or search a folder, which is the root if they are given none.
        write: Tools that create, change, move or delete the files that they are given.
        editor: Tools that read when their argument `command` is `"view"`, and otherwise write.
        shell: Tools that may change anything.
        arguments: The names of the arguments that hold a path or a list of paths.
        mount: The absolute paths under which the tools know the root, besides `/` and its real path.
        max_entries: A result that depends on more files and folders than this is not stored.
        ttl: How long a result is served at most.
        share: Who may be served a result, as for `Read`.
    """
    files = _Files(
        Root(root, mount),
        validate.texts("arguments", _PATH_ARGUMENTS if arguments is None else arguments),
        validate.count("max_entries", max_entries),
    )
    reading = Read(ttl=ttl, share=share, resources=files.resources, etag=files.read_etag)
    searching = Read(ttl=ttl, share=share, resources=files.searched, etag=files.search_etag)
    writing = Write(resources=files.resources)
    kinds: dict[str, tuple[object, Declaration]] = {
        "read": (read, reading),
        "search": (search, searching),
        "write": (write, writing),
        "editor": (editor, lambda args: reading if args.get("command") == "view" else writing),
        "shell": (shell, Write()),
    }
    named: dict[str, Declaration] = {}
    defaults: dict[str, Declaration] = {}
    default = OptionalDefaultName if any(names for names, _ in kinds.values()) else DefaultName
    for kind, (names, declaration) in kinds.items():
        if names is None:
            defaults |= {default(name): declaration for name in _DEFAULT_NAMES[kind].split()}
        for name in () if names is None else validate.texts(kind, names):
            if named.setdefault(name, declaration) is not declaration:
                raise ValueError(f"{name!r} is given as two kinds of file tool; keep one")
    if not os.path.isdir(files.root.folder):
        message = f"The root {files.root.folder!r} is not a folder, so no file tool is cached until it is."
        warnings.warn(message, GovernorWarning, stacklevel=2)
    return named | {name: each for name, each in defaults.items() if name not in named}


class _Files:
    """Computes the resources and etags for calls to the file tools of one root."""

    def __init__(self, root: Root, arguments: tuple[str, ...], max_entries: int) -> None:
        self.root = root
        self._arguments = arguments
        self._max_entries = max_entries

    def resources(self, args: Arguments) -> list[str]:
        """Returns the files that a call names, or everything if it names none."""
        return self._resources_of(self._paths(args)) or ["*"]

    def searched(self, args: Arguments) -> list[str]:
        """Returns the folders that a search covers, which default to the root."""
        return self._resources_of(self._paths(args) or ["."])

    def read_etag(self, args: Arguments) -> object:
        return self._etag(self._paths(args))

    def search_etag(self, args: Arguments) -> object:
        patterns = [each for name in _PATTERN_ARGUMENTS for each in as_list(args.get(name, ""))]
        if any(_LEAVES_FOLDER.search(str(each)) for each in patterns):
            return NoEtag("its pattern may reach outside the folder that it searches")
        folders = self._paths(args) or ["."]
        return self._etag([*folders, *self._ignore_files(folders)])

    def _paths(self, args: Arguments) -> list[Any]:
        return [path for name in self._arguments if args.get(name) for path in as_list(args[name])]

    def _resources_of(self, paths: list[Any]) -> list[str]:
        if not all(isinstance(path, str | os.PathLike) and "\0" not in str(path) for path in paths):
            return ["file"]
        meant = [each for path in paths for each in (*self.root.inside(path), *self.root.literal(path))]
        # A write may replace a symbolic link, or go through it.
        return [f"file:{each}" for each in dict.fromkeys([*meant, *map(os.path.realpath, meant)])]

    def _ignore_files(self, folders: list[Any]) -> list[str]:
        """Returns files such as `.gitignore` that lie above the searched folders, up to the root."""
        above = {
            parent for path in folders for each in self.root.inside(path) for parent in Path(each).parents
        }
        files = (
            each / name for each in above if each.is_relative_to(self.root.folder) for name in _IGNORE_FILES
        )
        return sorted(str(file) for file in files if file.exists())

    def _etag(self, paths: list[Any]) -> object:
        try:
            return states_of(paths, self.root, TreeWalk(self._max_entries).state)
        except TooManyEntries:
            return NoEtag(f"it depends on more than {self._max_entries:,} files and folders")
