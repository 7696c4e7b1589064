"""Digests: of a call, of who makes it, and of what it returned."""

from collections.abc import Collection, Mapping
from hashlib import blake2b
from typing import Any, Literal, TypeAlias

from governor_core import codec
from governor_core.errors import Unrepresentable

Share: TypeAlias = Literal["session", "user", "everyone"]
SHARES: tuple[Share, ...] = ("session", "user", "everyone")  # narrowest first

# Results too large to store are still compared, so that a loop of screenshots is seen.
_MAX_COMPARED_BYTES = 64 * 1024 * 1024


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


def digest_of(*parts: str | None) -> str:
    return digest(ascii(parts).encode())


def call_digest(name: str, args: Mapping[str, Any], ignore: Collection[str], max_bytes: int) -> str:
    """Equal for equal calls of a tool. Raises `Unrepresentable`."""
    kept = (
        args if type(args) is dict and not ignore else {key: args[key] for key in args if key not in ignore}
    )
    data = codec.encode_arguments(kept, max_bytes)
    return blake2b(b"%a%b" % (name, data), digest_size=16).hexdigest()


def fingerprint(value: object) -> str | None:
    """Equal for equal values, or None where that cannot be told."""
    try:
        return digest(codec.encode(value, _MAX_COMPARED_BYTES, canonical=True))
    except Unrepresentable:
        return None


def narrowest(first: Share, second: Share) -> Share:
    return min(first, second, key=SHARES.index)


class Caller:
    """Who makes a call: a user, or none, in one conversation.

    Attributes:
        wrote_unnamed: Whether this session wrote before it took its user, whose marks then missed that.
    """

    __slots__ = ("audiences", "reader", "session", "user", "wrote", "wrote_unnamed")

    def __init__(self, session: str, user: str | None, wrote_unnamed: bool = False) -> None:
        self.wrote, self.wrote_unnamed = False, wrote_unnamed
        self.session = session
        self.user = user
        # Whose "own writes" these are. All sessions with no user have the same.
        self.reader = digest_of("user", user)
        in_session = digest_of("session", user, session)
        self.audiences: dict[Share, str] = {
            "session": in_session,
            "user": in_session if user is None else self.reader,
            "everyone": "everyone",
        }

    def key_for(self, identity: str, share: Share) -> str:
        return f"{identity}:{self.audiences[share]}"
