"""Names an image, by its content or by where it comes from."""

import os
from urllib.parse import unquote, urldefrag, urlsplit

from governor_core.keys import digests


def content_id(url: str) -> str:
    """Of a data URL, whatever type it claims; or of an address."""
    is_inline = url.startswith("data:")
    named = "".join(url.partition(",")[2].split()).rstrip("=") if is_inline else plain_address(url)
    return digests.digest(named.encode(errors="replace"))[:16]


def plain_address(source: str) -> str:
    """Without a fragment, and for a file as an absolute path. It touches no file."""
    path = path_of(source)
    return urldefrag(source).url if path is None else os.path.abspath(path)


def source_id(source: str) -> str:
    """A file that has changed is another image. It looks at the file, but fetches nothing."""
    try:
        path = path_of(source)
        if path is None:
            return content_id(source)
        file = os.stat(path)
        return digests.digest_of(os.path.realpath(path), str(file.st_mtime_ns), str(file.st_size))[:16]
    except (OSError, ValueError):  # a name on another machine, or no path at all
        return digests.digest_of(os.path.normpath(source))[:16]


def path_of(source: str) -> str | None:
    if source.startswith("file://"):
        return unquote(urlsplit(source).path)
    return None if source.startswith("data:") or "://" in source[:20] else os.path.expanduser(source)
