"""Resets state in a forked child, which inherits locks and futures but not the threads that own them."""

import contextlib
import logging  # noqa: F401  # its fork hook takes a lock that imports need, so it must run after ours
import os
import threading
import weakref
from typing import Protocol


class ForkAware(Protocol):
    """An object whose locks and threads must be recreated in a forked child."""

    def _after_fork(self) -> None: ...


class Unforkable(ForkAware, Protocol):
    """An object with a resource that must be closed before a fork. `_after_fork` runs in both processes."""

    def _before_fork(self) -> None: ...


_watched: weakref.WeakSet[ForkAware] = weakref.WeakSet()
_unforkable: weakref.WeakSet[Unforkable] = weakref.WeakSet()
_closed: list[Unforkable] = []
_one_fork_at_a_time = threading.Lock()

# Held during a lazy import, so that a fork waits. A child would inherit the module's import lock, held.
importing = threading.RLock()
_IMPORT_TIMEOUT = 5.0  # another library's hook may hold a lock that the import needs


def watch(owner: ForkAware) -> None:
    """Arranges for `owner._after_fork` to run in each forked child."""
    _watched.add(owner)


def close_around_forks(owner: Unforkable) -> None:
    """Arranges for `owner` to be closed before each fork and reopened after it."""
    _unforkable.add(owner)


def _close_all() -> None:
    _one_fork_at_a_time.acquire()
    _closed.extend(_unforkable)
    for owner in _closed:
        owner._before_fork()


def _reopen_all() -> None:
    while _closed:
        _closed.pop()._after_fork()
    _one_fork_at_a_time.release()


def _repair_all() -> None:
    for owner in list(_watched):
        owner._after_fork()


def _wait_for_imports() -> None:
    importing.acquire(timeout=_IMPORT_TIMEOUT)


def _resume_imports() -> None:
    with contextlib.suppress(RuntimeError):  # acquiring it timed out
        importing.release()


def _reset_import_lock() -> None:
    global importing
    importing = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close_all, after_in_parent=_reopen_all, after_in_child=_reopen_all)
    os.register_at_fork(after_in_child=_repair_all)
    os.register_at_fork(
        before=_wait_for_imports, after_in_parent=_resume_imports, after_in_child=_reset_import_lock
    )
