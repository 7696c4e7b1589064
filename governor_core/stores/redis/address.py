"""Reads how to reach the server from a URL, or from a client of the user's.

The client itself is not used: its timeouts and retries suit its owner, and could stall a call for minutes.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias
from urllib.parse import unquote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.connection import AbstractConnection, parse_url
from redis.retry import Retry

Node: TypeAlias = tuple[str, int]

_BY_ASYNC_NAME = {
    kind.__name__: kind for kind in (redis.Connection, redis.SSLConnection, redis.UnixDomainSocketConnection)
}
# Settings that tie a connection to the user's client, or that we set ourselves.
_NOT_COPIED = (
    "retry",
    "maint",
    "oss_",
    "orig_",
    "himport",
    "parser_class",
    "redis_connect_func",
    "event_dispatcher",
)


@dataclass(repr=False)
class Address:
    """A kind of connection and its settings, which may hold a password.

    Attributes:
        seeds: The nodes of a cluster to start from. With none, `settings` has the host or the socket.
        remap: Turns the address that a cluster announces into one that we can reach.
    """

    kind: Any
    settings: dict[str, Any]
    seeds: list[Node] = field(default_factory=list)
    remap: Callable[[Node], Node] | None = None

    def __repr__(self) -> str:
        host, port = (
            self.seeds[0]
            if self.seeds
            else (self.settings.get("host", "localhost"), self.settings.get("port", 6379))
        )
        return str(self.settings.get("path") or f"{host}:{port}")

    def connection(self, node: Node | None, timeout: float) -> Any:
        return self.kind(
            **{
                **self.settings,
                **({"host": node[0], "port": node[1]} if node else {}),
                "socket_timeout": timeout,
                "socket_connect_timeout": timeout / 2,  # a name may have two addresses to try
                "retry": Retry(NoBackoff(), 0),
                "health_check_interval": 0,
                "decode_responses": False,
                "protocol": 2,
            }
        )


def address_of(server: object) -> Address:
    return _of_url(server) if isinstance(server, str) else _of_client(server)


def _of_url(url: str) -> Address:
    try:
        if _has_unescaped_password(url):
            raise ValueError
        settings = parse_url(url.replace("valkey", "redis", 1) if url.startswith("valkey") else url)  # type: ignore[no-untyped-call]
    except ValueError:
        # Not chained: the parser's message can quote a password that it took for a port.
        raise ValueError(
            "the Redis URL cannot be read; write redis://[user:password@]host:6379/0, "
            "with special characters percent-encoded"
        ) from None
    kind = settings.pop("connection_class", redis.Connection)
    if kind is redis.UnixDomainSocketConnection and not settings.get("path"):
        raise ValueError("a unix:// URL needs the socket's path, as in unix:///run/redis.sock")
    if not settings.keys() <= _accepted_by(kind):
        raise ValueError(
            "the Redis URL has an unknown option; use timeout, max_wait, max_marks or those of a redis-py "
            "connection"
        )
    return Address(kind, settings)


def _has_unescaped_password(url: str) -> bool:
    """A "#", "/" or "?" in it would make its start the host, which errors and the repr show."""
    parts = urlsplit(url)
    after_host = unquote(parts.query).partition("=")[0] + ("" if parts.scheme == "unix" else parts.path)
    return bool(parts.fragment) or "@" in after_host


def _of_client(client: Any) -> Address:
    if nodes := getattr(client, "nodes_manager", None):
        settings = dict(nodes.connection_kwargs)
        kind = settings.get("connection_class") or (
            redis.SSLConnection if settings.get("ssl") else redis.Connection
        )
        seeds = [(node.host, int(node.port)) for node in nodes.startup_nodes.values()]
        remap = nodes.address_remap
    elif pool := getattr(client, "connection_pool", None):
        settings, kind, seeds, remap = dict(pool.connection_kwargs), pool.connection_class, [], None
    else:
        raise TypeError(f"a Redis store needs a URL or a redis-py client; got a {type(client).__name__}")
    if "Sentinel" in kind.__name__:
        raise TypeError(
            "a Sentinel client is not supported, as its discovery can stall a call; name the primary itself"
        )
    if not issubclass(kind, AbstractConnection):
        if kind.__name__ not in _BY_ASYNC_NAME:
            raise TypeError(
                f"a client that connects through {kind.__name__} is not supported; pass a sync client"
            )
        kind = _BY_ASYNC_NAME[kind.__name__]
    accepted = _accepted_by(kind)
    kept = {
        name: value
        for name, value in settings.items()
        if name in accepted and not name.startswith(_NOT_COPIED)
    }
    return Address(kind, kept, seeds, remap)


def _accepted_by(kind: type) -> set[str]:
    constructors = [vars(base)["__init__"] for base in kind.__mro__[:-1] if "__init__" in vars(base)]
    return {name for constructor in constructors for name in inspect.signature(constructor).parameters}
