"""The stores, and the protocol for writing another."""

from governor_core.stores.memory import MemoryStore
from governor_core.stores.protocol import Change, Entry, Size, Stamp, Store, Survey

__all__ = ["Change", "Entry", "MemoryStore", "Size", "Stamp", "Store", "Survey"]
