"""Computes the digests that identify calls, callers and results."""

import functools
from collections.abc import Collection, Mapping
from hashlib import blake2b
from typing import Any, Literal, TypeAlias

from governor_core.errors import Unrepresentable
from governor_core.keys import codec

Share: TypeAlias = Literal["session", "user", "everyone"]
SHARES: tuple[Share, ...] = ("session", "user", "everyone")  # narrowest first

# Results too large to store are still compared, so that a loop of screenshots is detected.
_MAX_COMPARED_BYTES = 64 * 1024 * 1024


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


def digest_of(*parts: str | None) -> str:
    return digest(ascii(parts).encode())


def call_digest(name: str, args: Mapping[str, Any], ignore: Collection[str], max_bytes: int) -> str:
    """Returns a digest that is equal for equal calls of a tool. Raises `Unrepresentable`."""
    return digest_of_call(name, encoded_call(args, ignore, max_bytes))


def encoded_call(args: Mapping[str, Any], ignore: Collection[str], max_bytes: int) -> bytes:
    """Returns the canonical bytes of a call's arguments, without the ignored ones."""
    if ignore or type(args) is not dict:
        args = {key: args[key] for key in args if key not in ignore}
    return codec.encode_arguments(args, max_bytes)


def digest_of_call(name: str, encoded: bytes) -> str:
    return blake2b(b"%a%b" % (name, encoded), digest_size=16).hexdigest()


def fingerprint(value: object) -> str | None:
    """Returns a digest that is equal for equal values, or None if the value cannot be encoded."""
    try:
        return blake2b(codec.encode(value, _MAX_COMPARED_BYTES, canonical=True), digest_size=16).hexdigest()
    except Unrepresentable:
        return None


def narrowest(first: Share, second: Share) -> Share:
    return min(first, second, key=SHARES.index)


def _digests(session: str, user: str | None) -> tuple[str, str]:
    """Returns the digests that identify the user and the session."""
    return digest_of("user", user), digest_of("session", user, session)


_audiences = functools.lru_cache(256)(_digests)  # an adapter creates a `Caller` at each step


class Caller:
    """The identity behind a call: a session, and its user if one is known.

    Attributes:
        wrote_anonymously: Whether the session wrote before its user was known. That write did not change the
            user's personal marks.
        lasts_one_run: Whether an adapter generated the session's id, so that no later message can find it.
        has_id: Whether the application or its framework named the conversation.
        was_anonymous: Whether its session began with no user.
        is_sessionless: Whether the call was made outside any session and any run.
        sender: Who sent the message, if that is not the user.
        admitted: The text of a message that the application admitted itself, and the pipeline's result.
    """

    lasts_one_run = False
    has_id = True
    was_anonymous = False
    is_sessionless = False
    platform: str | None = None
    sender: str | None = None
    is_bot = False
    admitted: tuple[str, Any] | None = None

    def __init__(self, session: str, user: str | None, wrote_anonymously: bool = False) -> None:
        self.wrote, self.wrote_anonymously = False, wrote_anonymously
        self.session = session
        self.user = user
        # `reader` is the user's digest, which personal marks use. All sessions with no user share one.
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
        """A digest that distinguishes the senders of messages in one session."""
        return digest_of(self.user if self.sender is None else self.sender, "bot" if self.is_bot else None)

    def as_user(self, user: str) -> "Caller":
        """Returns a copy of this caller, now identified as this user."""
        named = Caller(self.session, user, self.wrote)
        named.was_anonymous = True
        for name in ("lasts_one_run", "has_id", "is_sessionless", "platform", "sender", "is_bot", "admitted"):
            setattr(named, name, getattr(self, name))
        return named

    def take_admission(self, text: str) -> Any:
        """Returns and clears the pipeline's result for this text, so that it is not admitted twice."""
        admitted, self.admitted = self.admitted, None
        return admitted[1] if admitted and text in (admitted[0], admitted[1].text) else None

    def key_for(self, identity: str, share: Share) -> str:
        """Returns the store key of a call, within the session, the user or everyone, as `share` says."""
        return f"{identity}:{self.audiences[share]}"
