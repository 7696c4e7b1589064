"""A model step in neutral terms: what the model would see, and what it answered.

Each object keeps the framework's own in `native`, so an adapter sends on whatever no stage changed.
"""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

Role: TypeAlias = Literal["system", "user", "assistant", "tool"]


@dataclass(frozen=True, slots=True)
class Attachment:
    """A part of a message that is not text. `url` is an image's address or data URL, where it has one."""

    kind: Literal["image", "reasoning", "other"]
    url: str | None = None
    native: Any = field(default=None, compare=False, repr=False)


Part: TypeAlias = str | Attachment


@dataclass(frozen=True, slots=True)
class ToolUse:
    """A call that a model asked for. `arguments` is the raw text where that was no JSON object."""

    name: str
    arguments: Mapping[str, Any] | str
    id: str = field(default="", compare=False)

    @classmethod
    def parsed(cls, name: str, arguments: Mapping[str, Any] | str | None, id: str) -> Self:
        """From arguments as a provider sends them, usually JSON text. No text at all is no arguments."""
        if isinstance(arguments, Mapping):
            return cls(name, arguments, id)
        text = str(arguments or "").strip() or "{}"
        try:
            value = json.loads(text)  # not orjson, which rounds integers beyond 64 bits
        except (ValueError, RecursionError):
            value = None
        return cls(name, value if isinstance(value, dict) else text, id)


@dataclass(frozen=True, slots=True)
class Message:
    """One message. A tool's result has the role `"tool"`, and answers `call_id`."""

    role: Role
    parts: tuple[Part, ...] = ()
    calls: tuple[ToolUse, ...] = ()
    name: str | None = None
    failed: bool = False
    call_id: str | None = field(default=None, compare=False)
    native: Any = field(default=None, compare=False, repr=False)
    edited: bool = field(default=False, compare=False)

    @property
    def text(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))

    def with_parts(self, *parts: Part) -> Self:
        """The same message with other content, for this request only."""
        return dataclasses.replace(self, parts=parts, edited=True)


@dataclass(frozen=True, slots=True)
class ToolOffer:
    """A tool as the model is told of it. `local` is False for one that the provider runs."""

    name: str
    description: str = ""
    parameters: Mapping[str, Any] | None = None
    local: bool = True
    native: Any = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class ModelRequest:
    """All that the model would see. A stage may edit `messages` and leave out `tools`.

    Attributes:
        model: The endpoint, the model's name and its parameters, `tool_choice` among them.
        output_schema: The JSON Schema that a final answer must satisfy.
        server_history: Whether the provider holds earlier messages that are not in `messages`.
    """

    model: Mapping[str, Any]
    messages: tuple[Message, ...]
    tools: tuple[ToolOffer, ...] = ()
    output_schema: Mapping[str, Any] | None = None
    server_history: bool = False


@dataclass(frozen=True, slots=True)
class Answer:
    """What a step gave. `native` is None where the governor answered in the model's place.

    Attributes:
        finish: `"stopped"` is the governor's own last word; it need not fit an output schema.
        opaque: Whether it holds more than text and calls, such as reasoning that must be sent back.
    """

    text: str = ""
    calls: tuple[ToolUse, ...] = ()
    finish: Literal["complete", "truncated", "refused", "stopped"] = "complete"
    opaque: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    native: Any = field(default=None, compare=False, repr=False)
