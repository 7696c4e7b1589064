"""Computes ids for images, from their content or from their source."""

import os
from urllib.parse import unquote, urldefrag, urlsplit

from governor_core.keys import digests


def content_id(url: str) -> str:
    """Returns an id for the bytes of a data URL, whatever its media type, or else for the address."""
    is_inline = url.startswith("data:")
    named = "".join(url.partition(",")[2].split()).rstrip("=") if is_inline else plain_address(url)
    return digests.digest(named.encode(errors="replace"))[:16]


def plain_address(source: str) -> str:
    """Returns a URL without its fragment, or a file's absolute path. It does not access the file."""
    path = path_of(source)
    return urldefrag(source).url if path is None else os.path.abspath(path)


def source_id(source: str) -> str:
    """Returns an id for an image's source. A file's id changes when the file does.

    It reads a file's metadata, but never fetches a URL.
    """
    try:
        path = path_of(source)
        if path is None:
            return content_id(source)
        file = os.stat(path)
        return digests.digest_of(os.path.realpath(path), str(file.st_mtime_ns), str(file.st_size))[:16]
    except (OSError, ValueError):  # a path on another machine, or not a path at all
        return digests.digest_of(os.path.normpath(source))[:16]


def path_of(source: str) -> str | None:
    """Returns the local path that a source refers to, or None for a data URL or a remote URL."""
    if source.startswith("file://"):
        return unquote(urlsplit(source).path)
    return None if source.startswith("data:") or "://" in source[:20] else os.path.expanduser(source)
