"""What `run_tools` returns."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from governor_core import Outcome
from governor_core.inbound import Admission

StopReason: TypeAlias = Literal[
    "complete", "truncated", "refused", "stopped", "blocked", "max_steps", "needs_action", "spend_limit"
]


@dataclass(frozen=True)
class Usage:
    """Tokens, over all the model calls of a run."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    reasoning_tokens: int = 0

    @property
    def total_tokens(self) -> int:
        """Input and output together."""
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in vars(self).items()})


@dataclass
class RunResult:
    """A finished run.

    Attributes:
        text: The final answer, or the governor's message if it ended the run.
        messages: The whole transcript, ready for the next turn. Every call of a tool in it is answered.
        parsed: The answer as an instance of `response_format`, where that is a class and the run completed.
        stop_reason: `"stopped"` is a loop or the user's stop, and `"blocked"` an inbound block.
            `"truncated"` and `"refused"` are the model's. With `"needs_action"`, see `pending`.
            `"spend_limit"` means that a `SpendLimit` was reached.
        pending: What the model asked the application to do, such as a `shell_call`. Append an answer to each
            to `messages`, and run again.
        admission: What the inbound pipeline decided about the user's message, if it ran.
        steps: How often the model was called.
        replayed_steps: How many steps were answered from the store instead. They count no tokens.
        replayed: Whether the final answer was one of those.
        outcomes: The outcome of each tool call, in order.
        response: The SDK's object for the last model call, or None if there was none.
    """

    text: str = ""
    messages: list[dict[str, Any]] = field(default_factory=list)
    parsed: Any = None
    stop_reason: StopReason = "complete"
    steps: int = 0
    replayed_steps: int = 0
    replayed: bool = False
    usage: Usage = Usage()
    outcomes: list[Outcome[Any]] = field(default_factory=list)
    response: Any = None
    admission: Admission | None = None
    pending: list[dict[str, Any]] = field(default_factory=list)
