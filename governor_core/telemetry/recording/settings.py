"""The settings of a recording."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from governor_core._util import validate

Redact: TypeAlias = Callable[[dict[str, Any]], dict[str, Any] | None]


class Recording:
    """Appends every event to a JSON Lines file, which several processes may share.

    Args:
        path: The file. Its folder must exist.
        digests: Keeps digests in place of arguments, results, users and sessions.
        secret: The key for the digests, so that short values cannot be found by guessing. All processes
            that write one file need the same secret.
        redact: A function that gets a copy of each line as a dict, before digests are taken. It returns the
            dict to write, or None to skip it. If it raises, the line is written without values.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        digests: bool = False,
        secret: str | None = None,
        redact: Redact | None = None,
    ) -> None:
        given = os.fspath(path) if isinstance(path, os.PathLike) else path
        self.path = Path(validate.text("Recording(path)", given)).expanduser().absolute()
        self.digests = validate.flag("Recording(digests=)", digests)
        self.secret = None if secret is None else validate.text("Recording(secret=)", secret)
        if redact is not None:
            validate.plain_function("Recording(redact=)", redact, "one line, as a dict")
        self.redact = redact

    def __repr__(self) -> str:
        return f"Recording({str(self.path)!r}, digests={self.digests})"
