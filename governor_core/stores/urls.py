"""Makes a store from what `Governor(store=)` was given."""

from urllib.parse import parse_qsl

from governor_core import options
from governor_core.stores.memory import MemoryStore
from governor_core.stores.protocol import Store

_FORMS = "'memory://', 'memory://?max_entries=10000&max_bytes=1000000', or a Store object"


def store_from(given: object) -> Store:
    if isinstance(given, Store) and not isinstance(given, type):
        return given
    if not isinstance(given, str):
        raise TypeError(f"store must be {_FORMS}; got a {type(given).__name__}")
    address, _, query = given.partition("?")
    if address == "memory://":
        return MemoryStore(**_limits(query, ("max_entries", "max_bytes", "max_marks")))
    # The URL is left out, as it may hold a password.
    raise ValueError(f"store is not a URL that the governor knows; use {_FORMS}")


def _limits(query: str, allowed: tuple[str, ...]) -> dict[str, int]:
    limits = {}
    for name, value in parse_qsl(query, keep_blank_values=True):
        options.choice("an option in the store's URL", name, allowed)
        limits[name] = options.count(f"{name} in the store's URL", int(value) if value.isdecimal() else value)
    return limits
