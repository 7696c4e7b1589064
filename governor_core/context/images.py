"""Fits each image once, off any event loop, and only a few at a time."""

import base64
import functools
import os
import threading

from cachetools import LRUCache

from governor_core._util import forks
from governor_core._util.imports import require
from governor_core._util.runtime import Runtime, ThreadJob, value_of
from governor_core.context import sources
from governor_core.context.fitted import BadImage, Fitted, Region
from governor_core.context.settings import ContextBudget
from governor_core.errors import Warnings

_Shown = tuple[str, str, Fitted | None]

_SIGNATURES = {b"\xff\xd8": "jpeg", b"GI": "gif", b"RI": "webp"}
_MAX_FILE = 64 * 1024 * 1024
_MAX_REMEMBERED = 32 * 1024 * 1024
_AT_ONCE = 2


class Images:
    def __init__(self, budget: ContextBudget, warnings: Warnings) -> None:
        self._budget = budget
        self._warnings = warnings
        self._done: LRUCache[object, Fitted | str] = LRUCache(_MAX_REMEMBERED, _weigh)
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = threading.Lock()
        # An image always takes the same lane, so equal ones wait for each other, and memory is bounded.
        self._lanes = [threading.Lock() for _ in range(_AT_ONCE)]

    async def fit(self, runtime: Runtime, url: str, region: Region | None, is_file: bool) -> _Shown:
        """The image's content id, what to send, and how that differs if it does. Raises `BadImage`."""
        work = functools.partial(self._fit, url, region, is_file)
        shown: _Shown = value_of(await runtime.run(work, ThreadJob(own_thread=True)))
        return shown

    def _fit(self, url: str, region: Region | None, is_file: bool) -> _Shown:
        url = _inlined(url) if is_file else url
        name = sources.content_id(url)
        if not url.startswith("data:") or not self._has_pillow():
            return name, url, None
        with self._lanes[int(name[0], 16) % _AT_ONCE]:
            with self._lock:
                done = self._done.get((name, region))
            if done is None:
                done = self._work_on(url, region)
                with self._lock:
                    self._done[name, region] = done
        if isinstance(done, str):
            raise BadImage(done)
        return (name, url, None) if done.url is None else (name, done.url, done)

    def _work_on(self, url: str, region: Region | None) -> Fitted | str:
        with forks.importing:
            from governor_core.context import pixels

        try:
            if len(url) > _MAX_FILE * 4 // 3 + 100:
                raise BadImage(f"it takes more than {_MAX_FILE >> 20} MiB")
            data = base64.b64decode(url.partition(",")[2] + "==")
            return pixels.fit(data, len(url), region, self._budget.image_bytes, self._budget.image_pixels)
        except BadImage as why:
            return str(why)
        except ValueError:
            return "it is damaged: its data is not base64"

    def _has_pillow(self) -> bool:
        try:
            require("PIL", "images", "Fitting images to image_bytes")
        except ImportError as missing:
            self._warnings.once(f"{missing}. Until then they pass as they are.")
            return False
        return True


def _inlined(url: str) -> str:
    path = sources.path_of(url) or ""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > _MAX_FILE:
            raise BadImage(f"its file is missing, or takes more than {_MAX_FILE >> 20} MiB")
        with open(path, "rb") as file:
            data = file.read()
        return f"data:image/{_SIGNATURES.get(data[:2], 'png')};base64,{base64.b64encode(data).decode()}"
    except OSError as error:
        raise BadImage("its file cannot be read") from error


def _weigh(done: Fitted | str) -> int:
    return 500 + (0 if isinstance(done, str) else len(done.url or ""))
