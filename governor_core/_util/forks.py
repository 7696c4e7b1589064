"""Repairs state in a forked child, which inherits locks and promises but not the threads behind them."""

import contextlib
import logging  # noqa: F401  # so that its own hook, which locks what imports need, runs after ours
import os
import threading
import weakref
from typing import Protocol


class ForkAware(Protocol):
    def _after_fork(self) -> None: ...


class Unforkable(ForkAware, Protocol):
    """Holds something that must not cross a fork. Its `_after_fork` runs in both processes."""

    def _before_fork(self) -> None: ...


_watched: weakref.WeakSet[ForkAware] = weakref.WeakSet()
_unforkable: weakref.WeakSet[Unforkable] = weakref.WeakSet()
_closed: list[Unforkable] = []
_one_fork_at_a_time = threading.Lock()

# Held around an import that waits for its first use. A child would inherit that module's lock, still held.
importing = threading.RLock()
_LONGEST_IMPORT = 5.0  # another library's hook may hold a lock that the import needs


def watch(owner: ForkAware) -> None:
    _watched.add(owner)


def close_around_forks(owner: Unforkable) -> None:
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


def _let_imports_end() -> None:
    importing.acquire(timeout=_LONGEST_IMPORT)


def _let_imports_go_on() -> None:
    with contextlib.suppress(RuntimeError):  # it was never had
        importing.release()


def _renew_importing() -> None:
    global importing
    importing = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close_all, after_in_parent=_reopen_all, after_in_child=_reopen_all)
    os.register_at_fork(after_in_child=_repair_all)
    os.register_at_fork(
        before=_let_imports_end, after_in_parent=_let_imports_go_on, after_in_child=_renew_importing
    )
