"""Gives back the threads and connections of governors that were dropped without `close()`."""

import gc
import threading
import weakref

from governor_core._util.runtime import BLOCKING, from_finalizer, run_sync
from governor_core.engine.capabilities import Capabilities

_THREAD = "toolgovernor-closing"
_MAX_CLOSING = 8
_LONGEST_WAIT = 1.0
_MAX_UNCOLLECTED = 16


class OpenGovernors:
    """The engines on a shared store that have been neither closed nor freed."""

    def __init__(self) -> None:
        self.engines: weakref.WeakSet[object] = weakref.WeakSet()
        self._fewest = 0

    def add(self, engine: object) -> None:
        """Keeps a program that makes and drops governors from opening files faster than they are closed."""
        self._fewest = min(self._fewest, len(self.engines))
        if len(self.engines) >= 2 * self._fewest + _MAX_UNCOLLECTED and gc.isenabled():
            gc.collect()  # a traceback or the application's own objects may hold dropped ones in a cycle
            self._fewest = len(self.engines)
        closing = [each for each in threading.enumerate() if each.name == _THREAD and each.is_alive()]
        if len(closing) > _MAX_CLOSING and threading.current_thread() not in closing:
            closing[0].join(_LONGEST_WAIT)
        self.engines.add(engine)


OPEN = OpenGovernors()


def release_soon(capabilities: Capabilities) -> None:
    """Sends, in a thread, what a dropped governor still had to send, and then lets go of its store."""

    def release() -> None:
        run_sync(capabilities.finish(BLOCKING))
        capabilities.services.tracker.close()
        capabilities.services.client.abandon()

    from_finalizer(release, _THREAD)
