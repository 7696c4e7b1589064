"""The record of a once-only write, from its claim until its window has passed."""

import enum
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import orjson

from governor_core.keys.digests import Caller
from governor_core.stores.client.operations import LEASE
from governor_core.stores.protocol import Record

PREFIX = "once:"
# With a clock of the user's, that clock ends the window. The store then only has to keep the record longer.
_PAST_ANY_WINDOW = 86400.0
_LONGEST_PAUSE = 86400.0
# What stands in a record in place of a result. Neither can be read as one.
_WITHHELD = b"--"
_REJECTED, _TRANSIENT = b"-r", b"-t"


class AttemptState(enum.StrEnum):
    """How far a once-only write has come.

    Attributes:
        RUNNING: Its tool is running.
        PAUSED: It is waiting for a person's approval.
        UNKNOWN: It failed or lost its worker, and may have taken effect. `Governor.settle` resolves it.
        DONE: It took effect.
    """

    RUNNING = "running"
    PAUSED = "paused"
    UNKNOWN = "unknown"
    DONE = "done"


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    """One attempt at a once-only write. It holds no argument's value.

    Attributes:
        id: The id to pass to `Governor.settle` or `Governor.release`.
        idempotency_key: What `idempotency_key()` gave the tool, to look the write up downstream.
        started: When it began, by the clock of the governor that made it.
        may_still_land: Whether it is running or paused, or failed or went silent less than `grace` ago. Not
            finding such a write downstream does not show that it was not applied.
    """

    id: str
    state: AttemptState
    idempotency_key: str
    tool: str = ""
    user: str | None = None
    session: str = ""
    started: float = 0.0
    may_still_land: bool = field(default=False, compare=False)


class Failure(NamedTuple):
    """The error with which an attempt ended, with secrets masked."""

    text: str
    is_transient: bool

    def packed(self) -> bytes:
        return (_TRANSIENT if self.is_transient else _REJECTED) + self.text.encode()


@dataclass(slots=True)
class AttemptRecord:
    """An attempt as it is stored: a JSON object of format 1, a line break, and its packed result.

    Its id is its first key, a random part and, where that is not the first key, its idempotency key.

    Attributes:
        kept: How long the store keeps it after its worker's last sign of life.
        until: When its window ends, if that is by a clock of the user's.
        resume: Names the paused call that may take it up again.
        keys: Each key that it is stored under, if there are several.
        marks: What its write changes. None if that is not known.
        silent_for: How long ago it ended, or its lease did. It is worked out at reading, and not stored.
    """

    facts: dict[str, Any]
    window: float
    state: AttemptState = AttemptState.RUNNING
    kept: float = 0.0
    until: float | None = None
    resume: str | None = None
    keys: Sequence[str] = ()
    marks: Sequence[str] | None = None
    result: bytes = b""
    has_lost_its_worker: bool = False
    silent_for: float = math.inf

    @classmethod
    def new(cls, key: str, tool: str, caller: Caller, window: float, now: float) -> Self:
        facts = {
            "id": f"{key}-{os.urandom(6).hex()}",
            "tool": tool,
            "user": caller.user,
            "session": caller.session,
        }
        return cls({name: _encodable(fact) for name, fact in facts.items()} | {"started": now}, window)

    @classmethod
    def read(cls, key: str, record: Record) -> Self:
        """A record that cannot be read may hide a write that took effect, so its outcome is unknown."""
        head, _, result = record.data.partition(b"\n")
        try:
            fields = orjson.loads(head)
            attempt = cls(**{**fields, "state": AttemptState(fields["state"])}, result=result)
        except (ValueError, TypeError, LookupError):
            return cls({"id": f"{key}-damaged"}, record.seconds, AttemptState.UNKNOWN)
        attempt.silent_for = attempt.kept - record.seconds
        if (
            attempt.state is AttemptState.RUNNING and record.seconds <= attempt.kept
        ):  # its heartbeat has stopped
            attempt.state, attempt.has_lost_its_worker = AttemptState.UNKNOWN, True
        return attempt

    @property
    def id(self) -> str:
        return str(self.facts["id"])

    @property
    def tool(self) -> str:
        return str(self.facts.get("tool", ""))

    @property
    def all_keys(self) -> Sequence[str]:
        return self.keys or [key_in(self.id)]

    @property
    def idempotency_key(self) -> str:
        first, _, *own = self.id.split("-")
        return own[0] if own else first

    @property
    def is_withheld(self) -> bool:
        """Whether it is stored under a key that other callers can have, and so says nothing of its result."""
        return self.result == _WITHHELD

    @property
    def failure(self) -> Failure | None:
        if not self.result.startswith((_REJECTED, _TRANSIENT)):
            return None
        return Failure(self.result[2:].decode(errors="replace"), self.result.startswith(_TRANSIENT))

    def use_idempotency_key(self, key: str) -> None:
        first, random, *_ = self.id.split("-")
        self.facts["id"] = "-".join([first, random] if key == first else [first, random, key])

    def is_over(self, now: float) -> bool:
        return self.state is not AttemptState.RUNNING and self.until is not None and self.until <= now

    def restart_window(self, own_clock: float | None, at_least: float = 0.0) -> None:
        """`own_clock` is the time by a clock of the user's, or None to leave the window to the store."""
        lasts = max(self.window, _LONGEST_PAUSE if self.state is AttemptState.PAUSED else at_least)
        self.until = None if own_clock is None else own_clock + lasts
        self.kept = lasts if own_clock is None else lasts + _PAST_ANY_WINDOW

    def packed(self, *, withheld: bool = False) -> bytes:
        fields = {
            name: getattr(self, name)
            for name in ("facts", "window", "state", "kept", "until", "resume", "keys", "marks")
        }
        return orjson.dumps(fields) + b"\n" + (_WITHHELD if withheld else self.result)

    def public(self, grace: float, now: float) -> Attempt:
        silent_for = self.silent_for
        if self.until is not None:  # a clock of the user's, which ends graces too
            last_sign = self.until - (self.kept - _PAST_ANY_WINDOW)
            silent_for = now - last_sign - (LEASE if self.has_lost_its_worker else 0.0)
        may_still_land = self.state is not AttemptState.UNKNOWN or silent_for < grace
        return Attempt(
            **self.facts,
            state=self.state,
            idempotency_key=self.idempotency_key,
            may_still_land=may_still_land,
        )


def key_in(attempt_id: str) -> str:
    return attempt_id.partition("-")[0]


def attempts_in(records: Mapping[str, Record]) -> list[AttemptRecord]:
    return [AttemptRecord.read(name.removeprefix(PREFIX), record) for name, record in records.items()]


def _encodable(text: str | None) -> str | None:
    return None if text is None else text[:500].encode(errors="replace").decode()
