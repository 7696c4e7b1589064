"""Digests: of a call, of who makes it, and of what it returned."""

import functools
from collections.abc import Collection, Mapping
from hashlib import blake2b
from typing import Any, Literal, TypeAlias

from governor_core.errors import Unrepresentable
from governor_core.keys import codec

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
    return digest_of_call(name, encoded_call(args, ignore, max_bytes))


def encoded_call(args: Mapping[str, Any], ignore: Collection[str], max_bytes: int) -> bytes:
    if ignore or type(args) is not dict:
        args = {key: args[key] for key in args if key not in ignore}
    return codec.encode_arguments(args, max_bytes)


def digest_of_call(name: str, encoded: bytes) -> str:
    return blake2b(b"%a%b" % (name, encoded), digest_size=16).hexdigest()


def fingerprint(value: object) -> str | None:
    """Equal for equal values, or None where that cannot be told."""
    try:
        return blake2b(codec.encode(value, _MAX_COMPARED_BYTES, canonical=True), digest_size=16).hexdigest()
    except Unrepresentable:
        return None


def narrowest(first: Share, second: Share) -> Share:
    return min(first, second, key=SHARES.index)


def _digests(session: str, user: str | None) -> tuple[str, str]:
    return digest_of("user", user), digest_of("session", user, session)


_audiences = functools.lru_cache(256)(_digests)  # an adapter makes a caller at each step


class Caller:
    """Who makes a call: a user, or none, in one conversation.

    Attributes:
        wrote_unnamed: Whether this session wrote before it took its user, whose marks then missed that.
        lasts_one_run: Whether an adapter made up the session, so that no later message can find it.
        has_id: Whether the application or its framework named the conversation.
        was_anonymous: Whether its session began with no user.
        is_sessionless: Whether the call was made outside any session and any run.
        sender: Who is speaking, where that is not simply the user.
        admitted: The text of a message that the application admitted itself, and what came of it.
    """

    lasts_one_run = False
    has_id = True
    was_anonymous = False
    is_sessionless = False
    platform: str | None = None
    sender: str | None = None
    is_bot = False
    admitted: tuple[str, Any] | None = None

    def __init__(self, session: str, user: str | None, wrote_unnamed: bool = False) -> None:
        self.wrote, self.wrote_unnamed = False, wrote_unnamed
        self.session = session
        self.user = user
        # Whose "own writes" these are. All sessions with no user have the same.
        self.reader, in_session = (_audiences if len(session) + len(user or "") <= 200 else _digests)(
            session, user
        )
        self.audiences: dict[Share, str] = {
            "session": in_session,
            "user": in_session if user is None else self.reader,
            "everyone": "everyone",
        }

    @property
    def speaker(self) -> str:
        """Tells apart those who speak in one session."""
        return digest_of(self.user if self.sender is None else self.sender, "bot" if self.is_bot else None)

    def as_user(self, user: str) -> "Caller":
        """The same caller, now known to be this user."""
        named = Caller(self.session, user, self.wrote)
        named.was_anonymous = True
        for name in ("lasts_one_run", "has_id", "is_sessionless", "platform", "sender", "is_bot", "admitted"):
            setattr(named, name, getattr(self, name))
        return named

    def take_admission(self, text: str) -> Any:
        """Once, so that an adapter does not admit a message a second time."""
        admitted, self.admitted = self.admitted, None
        return admitted[1] if admitted and text in (admitted[0], admitted[1].text) else None

    def key_for(self, identity: str, share: Share) -> str:
        return f"{identity}:{self.audiences[share]}"
