"""The pipeline's data types: the message that steps receive, the values they return, and the result."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Final

# Replaces a blocked message in a transcript. Neither it nor the reply to it is sent to a model.
WITHHELD = "[toolgovernor] This message was withheld."


@dataclass(frozen=True, slots=True)
class InboundMessage:
    """A user's message, as a pipeline step receives it.

    Attributes:
        text: The text, with any changes that earlier steps made.
        session: The conversation's id.
        sender: Who wrote it, where several people share a conversation.
        is_bot: Whether the application marked the sender as a bot.
        nested: Whether it came from inside a tool and not from a person, as a subagent's task does.
        diagnostics: A dict in which steps can leave notes. It becomes `Admission.diagnostics`.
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
    """The result of running a message through the pipeline.

    Attributes:
        text: The text that the agent should see. For a blocked message, the text when it was blocked.
        reply: The reply to send without running the agent. None if the message passed or was dropped.
        stopped_at: The name of the step that blocked it.
        timings: How many milliseconds each step took, by name and in the order that they ran.
        reason: A readable explanation of the result. It never contains the message's text.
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
        """Whether the message was blocked with no reply."""
        return self.blocked and self.reply is None
