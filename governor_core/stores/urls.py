"""Makes a store from the URL, client or object that is passed as `Governor(store=)`."""

from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode

from governor_core import stores
from governor_core._util import validate
from governor_core.stores.protocol import Store

_FORMS = (
    "'memory://', 'sqlite:///relative.db', 'sqlite:////absolute.db', 'redis://host:6379/0', "
    "'rediss://host:6379/0', 'unix:///path/redis.sock', a redis-py client, or a store object"
)
_REDIS_SCHEMES = ("redis://", "rediss://", "valkey://", "valkeys://", "unix://")


def store_from(given: object) -> Store:
    if any(kind.__module__.startswith("redis.") for kind in type(given).__mro__):
        return stores.RedisStore(given)
    if isinstance(given, Store) and not isinstance(given, type):
        return given
    if not isinstance(given, str):
        raise TypeError(f"store must be one of {_FORMS}; got a {type(given).__name__}")
    address, _, query = given.partition("?")
    pairs = parse_qsl(query, keep_blank_values=True)
    if address == "memory://":
        return stores.MemoryStore(**_numbers(pairs, ("max_entries", "max_bytes", "max_marks")))
    if address.startswith("sqlite:///"):
        path = unquote(address.removeprefix("sqlite:///"))
        return stores.SQLiteStore(path, **_numbers(pairs, ("max_bytes", "max_marks", "timeout")))
    if address.startswith(_REDIS_SCHEMES):
        ours = ("max_marks", "timeout", "max_wait")
        theirs = urlencode([pair for pair in pairs if pair[0] not in ours])
        return stores.RedisStore(
            f"{address}?{theirs}", **_numbers([pair for pair in pairs if pair[0] in ours], ours)
        )
    # The URL is left out, as it may hold a password.
    raise ValueError(f"store is not a URL that the governor knows; use one of {_FORMS}")


def _numbers(pairs: list[tuple[str, str]], allowed: tuple[str, ...]) -> dict[str, Any]:
    numbers: dict[str, Any] = {}
    for name, value in pairs:
        validate.choice("an option in the store's URL", name, allowed)
        try:
            numbers[name] = float(value) if name in ("timeout", "max_wait") else int(value)
        except ValueError:
            raise ValueError(f"{name} in the store's URL must be a number; got {value!r}") from None
    return numbers
