"""A message as the pipeline's steps see it, what they may answer, and what comes of it."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Final

# What stands in a transcript for a message that was blocked. No model is sent it, or the reply to it.
WITHHELD = "[toolgovernor] This message was withheld."


@dataclass(frozen=True, slots=True)
class InboundMessage:
    """One message of a user.

    Attributes:
        text: As the steps before have left it.
        session: The conversation's id.
        sender: Who wrote it, where several people share a conversation.
        is_bot: Whether the application marked the sender as a bot.
        nested: Whether it came from inside a tool, as a subagent's task does, and so from no person.
        diagnostics: For steps to leave notes in. The admission has it too.
    """

    text: str
    session: str = ""
    user: str | None = None
    platform: str | None = None
    sender: str | None = None
    is_bot: bool = False
    nested: bool = False
    diagnostics: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Block:
    """What a step returns to block a message, with the reply that its sender gets."""

    reply: str

    def __post_init__(self) -> None:
        if not isinstance(self.reply, str):
            raise TypeError(f"Block takes the reply's text; got a {type(self.reply).__name__}")


class Drop(enum.Enum):
    """`DROP` is what a step returns to block a message with no reply."""

    DROP = enum.auto()

    def __repr__(self) -> str:
        return "DROP"


DROP: Final = Drop.DROP


@dataclass(frozen=True, slots=True, kw_only=True)
class Admission:
    """What became of a message.

    Attributes:
        text: What the agent should see. If it was blocked, how far it had been rewritten by then.
        reply: What to answer in the agent's place. None if it passed, or was dropped.
        stopped_at: The name of the step that blocked it.
        timings: The milliseconds of each step that ran, by name and in order.
        reason: Why, for people. It never holds the text.
    """

    text: str
    blocked: bool = False
    reply: str | None = None
    stopped_at: str | None = None
    timings: Mapping[str, float] = field(default_factory=dict)
    diagnostics: Mapping[str, Any] = field(default_factory=dict)
    reason: str = "passed"

    @property
    def dropped(self) -> bool:
        """Whether it was blocked with no reply."""
        return self.blocked and self.reply is None
