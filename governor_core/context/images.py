"""Fits images to the budget off the event loop, a few at a time, and caches the results."""

import base64
import functools
import os

from governor_core._util import forks, imports
from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache
from governor_core._util.runtime import Runtime, ThreadJob, value_of
from governor_core.context import sources
from governor_core.context.fitted import BadImage, Fitted, Region
from governor_core.context.settings import ContextBudget
from governor_core.errors import Warnings

_FitResult = tuple[str, str, Fitted | None]

_SIGNATURES = {b"\xff\xd8": "jpeg", b"GI": "gif", b"RI": "webp"}
_MAX_FILE_BYTES = 64 * 1024 * 1024
_MAX_CACHE_BYTES = 32 * 1024 * 1024
_MAX_CONCURRENT = 2


class Images:
    """Scales and crops images. An LRU cache holds each result, or the reason why the image failed."""

    def __init__(self, budget: ContextBudget, warnings: Warnings) -> None:
        self._budget = budget
        self._warnings = warnings
        self._cache: LRUCache[object, Fitted | str] = LRUCache(_MAX_CACHE_BYTES, _entry_size)
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()
        # An image always maps to the same lock, so duplicates are processed once and memory use is bounded.
        self._work_locks = [new_lock() for _ in range(_MAX_CONCURRENT)]

    async def fit(self, runtime: Runtime, url: str, region: Region | None, is_file: bool) -> _FitResult:
        """Returns the image's content id, the URL to send, and a `Fitted` if the image was changed.

        Raises `BadImage` if it cannot be shown.
        """
        work = functools.partial(self._fit, url, region, is_file)
        shown: _FitResult = value_of(await runtime.run(work, ThreadJob(own_thread=True)))
        return shown

    def _fit(self, url: str, region: Region | None, is_file: bool) -> _FitResult:
        url = _read_as_data_url(url) if is_file else url
        name = sources.content_id(url)
        if not url.startswith("data:") or not self._has_pillow():
            return name, url, None
        with self._work_locks[int(name[0], 16) % _MAX_CONCURRENT]:
            with self._lock:
                result = self._cache.get((name, region))
            if result is None:
                result = self._process(url, region)
                with self._lock:
                    self._cache[name, region] = result
        if isinstance(result, str):
            raise BadImage(result)
        return (name, url, None) if result.url is None else (name, result.url, result)

    def _process(self, url: str, region: Region | None) -> Fitted | str:
        """Decodes and fits a data URL. A failure is returned as its reason, so that it can be cached."""
        resize = imports.load("governor_core.context.resize")  # it needs Pillow, which is optional
        try:
            if len(url) > _MAX_FILE_BYTES * 4 // 3 + 100:
                raise BadImage(f"it is larger than {_MAX_FILE_BYTES >> 20} MiB")
            data = base64.b64decode(url.partition(",")[2] + "==")
            fitted: Fitted = resize.fit(
                data, len(url), region, self._budget.image_bytes, self._budget.image_pixels
            )
            return fitted
        except BadImage as error:
            return str(error)
        except ValueError:
            return "it is damaged: its data is not base64"

    def _has_pillow(self) -> bool:
        try:
            imports.require("PIL", "images", "Fitting images to image_bytes")
        except ImportError as missing:
            self._warnings.once(f"{missing}. Until then, images are sent unchanged.")
            return False
        return True


def _read_as_data_url(url: str) -> str:
    """Reads an image file into a data URL. Raises `BadImage` if it is missing, unreadable or too large."""
    path = sources.path_of(url) or ""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > _MAX_FILE_BYTES:
            raise BadImage(f"its file is missing, or is larger than {_MAX_FILE_BYTES >> 20} MiB")
        with open(path, "rb") as file:
            data = file.read()
        return f"data:image/{_SIGNATURES.get(data[:2], 'png')};base64,{base64.b64encode(data).decode()}"
    except OSError as error:
        raise BadImage("its file cannot be read") from error


def _entry_size(result: Fitted | str) -> int:
    """Estimates the bytes that a cache entry uses."""
    return 500 + (0 if isinstance(result, str) else len(result.url or ""))
