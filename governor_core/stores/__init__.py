"""The stores, and the protocol for writing another. `stores.testing` has a suite to test one with."""

import importlib
import importlib.util
from typing import TYPE_CHECKING

from governor_core.stores.memory import MemoryStore
from governor_core.stores.protocol import Change, Entry, ProvisionalChange, Record, Size, Stamp, Store, Survey

if TYPE_CHECKING:
    from governor_core.stores.redis.store import RedisStore
    from governor_core.stores.sqlite.store import SQLiteStore

__all__ = [
    "Change",
    "Entry",
    "MemoryStore",
    "ProvisionalChange",
    "Record",
    "RedisStore",
    "SQLiteStore",
    "Size",
    "Stamp",
    "Store",
    "Survey",
]


def __getattr__(name: str) -> object:
    if name not in ("RedisStore", "SQLiteStore"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "RedisStore" and importlib.util.find_spec("redis") is None:
        raise ImportError("a Redis store needs redis-py; install toolgovernor with its 'redis' extra")
    return getattr(importlib.import_module(f"{__name__}.{name.removesuffix('Store').lower()}.store"), name)
