"""A model's requests and answers, in a form that is the same for every framework.

Each object keeps the framework's own object in `native`, so an adapter can send unchanged ones as they were.
"""

import dataclasses
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias, get_args

from governor_core._util import validate
from governor_core.keys.call_ids import OwnKind, new_call_id, own_call_id, own_kind_of, replaces_reasoning
from governor_core.policy.tool import Tool
from governor_core.usage import Usage

__all__ = [
    "Answer",
    "Attachment",
    "Breakpoint",
    "CachePlan",
    "Client",
    "Finish",
    "Message",
    "ModelRequest",
    "OutputFormat",
    "OwnKind",
    "Part",
    "ToolOffer",
    "ToolUse",
    "Usage",
    "new_call_id",
    "own_call_id",
    "own_kind_of",
    "replaces_reasoning",
]

Role: TypeAlias = Literal["system", "user", "assistant", "tool"]
Finish: TypeAlias = Literal[
    "complete", "truncated", "refused", "stopped", "blocked", "confirmed", "read_ahead"
]
Provider: TypeAlias = Literal["anthropic", "openai"]


# The fields of a content block or a tool that mark the end of a prefix for a provider's cache.
BREAKPOINT_FIELDS = ("cache_control", "prompt_cache_breakpoint")
_NESTED_SETTINGS = ("extra_body", "model_kwargs", "additional_kwargs")


@dataclass(frozen=True, slots=True)
class Attachment:
    """A part of a message that is not text.

    Attributes:
        url: An image's address or data URL, where it has one.
        is_file: Whether that is a `file://` URL which the framework itself would read.
    """

    kind: Literal["image", "reasoning", "other"]
    url: str | None = None
    native: Any = field(default=None, compare=False, repr=False)
    is_file: bool = False


Part: TypeAlias = str | Attachment


@dataclass(frozen=True, slots=True)
class ToolUse:
    """A call that a model asked for. If its arguments are not a JSON object, they are kept as text."""

    name: str
    arguments: Mapping[str, Any] | str
    id: str = field(default="", compare=False)

    @classmethod
    def parsed(cls, name: str, arguments: Mapping[str, Any] | str | None, id: str) -> Self:
        """Builds a call from a provider's arguments, usually JSON text. Empty text means no arguments."""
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
    """One message. A tool's result has the role `"tool"`, and answers `call_id`.

    Attributes:
        content: Its text, or its parts.
        calls: The tool calls that the model made in it.
        failed: Whether it is the result of a call that failed.
        id: The framework's id for the message, if it has one.
        reasoned: Whether it carries a model's reasoning, outside its parts.
        extra: Any other fields that the model would see.
        taken_as: The kind of the governor's step, set by an adapter whose calls have no ids to say so.
        breakpoints: The lifetime, such as `"5m"`, of each cache breakpoint that the application put on it.
        rerouted: Whether a stage replaced its `calls`, which keep their ids and their order.
    """

    role: Role
    content: str | Sequence[Part] = ()
    calls: Sequence[ToolUse] = ()
    name: str | None = None
    failed: bool = False
    call_id: str | None = field(default=None, compare=False)
    id: str | None = field(default=None, compare=False)
    reasoned: bool = False
    extra: Mapping[str, Any] | None = None
    native: Any = field(default=None, compare=False, repr=False)
    edited: bool = field(default=False, compare=False)
    taken_as: OwnKind | None = field(default=None, compare=False)
    breakpoints: Sequence[str] = field(default=(), compare=False)
    rerouted: bool = field(default=False, compare=False)

    @property
    def own_kind(self) -> OwnKind | None:
        """The kind of step, if the governor made this message's calls in the model's place."""
        kinds = {own_kind_of(use.id) for use in self.calls}
        return self.taken_as or (kinds.pop() if len(kinds) == 1 else None)

    @property
    def parts(self) -> tuple[Part, ...]:
        """The message's content, as a tuple of parts."""
        return (self.content,) if isinstance(self.content, str) else tuple(self.content)

    @property
    def text(self) -> str:
        """The text of all the parts, joined."""
        return "".join(part for part in self.parts if isinstance(part, str))

    @property
    def spoken(self) -> str:
        """The text of all the parts, each on a line of its own."""
        return "\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def has_reasoning(self) -> bool:
        """Whether the message holds reasoning, in a part or beside its parts."""
        return self.reasoned or any(not isinstance(p, str) and p.kind == "reasoning" for p in self.parts)

    @property
    def has_attachment(self) -> bool:
        """Whether a part is neither text nor reasoning."""
        return any(not isinstance(part, str) and part.kind != "reasoning" for part in self.parts)

    def position_among(self, calls: Sequence[ToolUse]) -> int | None:
        """The index of the first call that this result can answer. Without ids, a result names its tool."""
        for index, use in enumerate(calls):
            goes_by_name = use.name == self.call_id and (not use.id or own_kind_of(use.id))
            if use.id == (self.call_id or "") or goes_by_name:
                return index
        return None

    def with_parts(self, *parts: Part) -> Self:
        """The same message with other content."""
        return dataclasses.replace(self, content=parts, edited=True)

    def with_text(self, text: str) -> Self:
        """The same message with this text in place of its text parts. Attachments are kept."""
        at = next((index for index, part in enumerate(self.parts) if isinstance(part, str)), 0)
        others = [part for part in self.parts if not isinstance(part, str)]
        return self.with_parts(*others[:at], text, *others[at:])


@dataclass(frozen=True, slots=True)
class ToolOffer:
    """A tool as it is described to the model.

    Attributes:
        local: False for a tool that the provider runs.
        governed_as: The adapter's description of the tool, if it has one.
        ends_run: Whether a call may end the agent's run, as when its result is the answer to the user.
    """

    name: str
    description: str = ""
    parameters: Mapping[str, Any] | None = None
    local: bool = True
    governed_as: Tool | None = field(default=None, compare=False, repr=False)
    native: Any = field(default=None, compare=False, repr=False)
    breakpoints: Sequence[str] = field(default=(), compare=False)
    ends_run: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class OutputFormat:
    """The structure that a final answer must have.

    Attributes:
        schema: Its JSON Schema.
        parse: Parses an answer, or raises. Without it, the text is checked against `schema`.
    """

    schema: Mapping[str, Any]
    parse: "Callable[[Answer], Any] | None" = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Client:
    """How an adapter sends a request, which decides the cache fields that it can carry.

    Attributes:
        api: Anthropic's Messages, or OpenAI's Chat Completions or Responses. None stands for any other.
        endpoint: The base URL that the client uses.
        marks_tools: Whether the adapter can put a breakpoint on the last tool.
        problem: Why the adapter must add nothing to this request, and the fix.
    """

    api: Literal["anthropic", "chat", "responses"] | None = None
    endpoint: str = ""
    marks_tools: bool = False
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class Breakpoint:
    """The end of a prefix for the provider to cache.

    Attributes:
        after: The index of the prefix's last message, or -1 if the prefix ends with the tools.
        ttl: How long the provider should keep it.
    """

    after: int
    ttl: str = "5m"


@dataclass(frozen=True, slots=True)
class CachePlan:
    """What to add to a request for the provider's prompt cache, beside what the application put there.

    Attributes:
        key: A value for OpenAI's `prompt_cache_key`.
        automatic: Whether a breakpoint after the last message is written as a top-level `cache_control`.
    """

    provider: Provider
    breakpoints: Sequence[Breakpoint] = ()
    key: str | None = None
    automatic: bool = False

    def fields(self, point: Breakpoint) -> dict[str, Any]:
        """Returns what to add to a content block or a tool to make it this breakpoint."""
        if self.provider == "openai":
            return {"prompt_cache_breakpoint": {"mode": "explicit"}}
        return {"cache_control": {"type": "ephemeral", **({} if point.ttl == "5m" else {"ttl": point.ttl})}}


@dataclass(frozen=True, slots=True)
class ModelRequest:
    """Everything that the model would be sent. A stage may edit `messages` and leave out `tools`.

    Attributes:
        model: The endpoint, the model's name and its parameters, `tool_choice` among them.
        messages: The system prompt and the conversation so far.
        tools: The tools that the model is offered.
        output: The structure that a final answer must have, if any.
        unseen: Why the model may see more than this, as when the provider holds earlier messages.
        parallel_calls: Whether one step may make several calls.
        has_other_tools: Whether the agent can also run tools that it does not offer in this request.
        shows_tool_images: False where the framework drops the images in tools' results.
        cache: What `PromptCache` asks to be added when the request is sent.
    """

    model: Mapping[str, Any]
    messages: Sequence[Message]
    tools: Sequence[ToolOffer] = ()
    output: OutputFormat | None = None
    unseen: str | None = None
    parallel_calls: bool = field(default=True, compare=False)
    shows_tool_images: bool = field(default=True, compare=False)
    has_other_tools: bool = field(default=False, compare=False)
    client: Client | None = field(default=None, compare=False)
    cache: CachePlan | None = field(default=None, compare=False)

    @property
    def model_name(self) -> str:
        """The name of the model, or an empty text if its settings do not give one."""
        names = map(self.model.get, ("model", "model_name", "model_id"))
        return next((name for name in names if isinstance(name, str)), "")

    def setting(self, name: str) -> Any:
        """Returns one of the model's settings, also from where a framework keeps those it does not know."""
        places = [self.model]
        for place in places:
            if place.get(name) is not None:
                return place[name]
            places += [each for each in map(place.get, _NESTED_SETTINGS) if isinstance(each, Mapping)]
        return None


@dataclass(frozen=True, slots=True)
class Answer:
    """The result of a model step. `native` is None where the governor answered in the model's place.

    Attributes:
        text: What the model said.
        calls: The tool calls that it asked for. A final answer has none.
        finish: `"stopped"` and `"blocked"` mean that the governor ended the run, and need not fit an
            output schema. `"confirmed"` means that it issued the calls which the user confirmed,
            and `"read_ahead"` that it issued reads which the model was expected to ask for.
        reasoned: Whether the model's reasoning came with it.
        opaque: Whether it holds more than text, calls and reasoning, such as audio or citations.
        verbatim: The model's whole text, where a framework parses `text` and `calls` out of that.
        output_call: The call that carries structured output, where a framework asks for it as a tool.
        hints: An adapter's notes on the format of a live answer, so that a replay can have the same.
        replayed: Whether it is a stored answer, or that of an equal step in flight.
        reason: Why it was replayed or not, for people.
        parsed: The value of a replayed final answer, where the request has an output format.
        usage: The tokens of the call in detail. Without it, `input_tokens` and `output_tokens` are counted.
        limit: The spend limit that stopped the run, in words, if one did.
        from_cache: Whether the framework's own cache gave it, so that no model was called or paid.
    """

    text: str = ""
    calls: Sequence[ToolUse] = ()
    finish: Finish = "complete"
    reasoned: bool = False
    opaque: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    verbatim: str | None = None
    output_call: ToolUse | None = None
    hints: Sequence[str] = ()
    replayed: bool = field(default=False, compare=False)
    reason: str = field(default="", compare=False)
    parsed: Any = field(default=None, compare=False, repr=False)
    native: Any = field(default=None, compare=False, repr=False)
    usage: Usage | None = field(default=None, compare=False)
    limit: str | None = None
    from_cache: bool = field(default=False, compare=False)

    @property
    def mark(self) -> str:
        """The label that an adapter puts on an answer which the governor gave."""
        return "replayed" if self.replayed else "spend_limit" if self.limit else self.finish

    @property
    def own_kind(self) -> OwnKind | None:
        """The kind of step, if the governor took it in the model's place."""
        if self.finish == "confirmed" or self.finish == "read_ahead":
            return self.finish
        return "replayed" if self.replayed else None

    @property
    def message(self) -> Message:
        """The answer as the next message of its transcript."""
        return Message("assistant", self.text, self.calls, reasoned=self.reasoned)


def check(request: object) -> ModelRequest:
    """Validates a request that an application built, and returns it with tuples for its lists."""
    if not isinstance(request, ModelRequest):
        raise TypeError(f"request must be a ModelRequest; got a {type(request).__name__}")
    if not isinstance(request.model, Mapping):
        raise TypeError("model must be a dict of the model's name and parameters, as {'model': 'name'}")
    for name, kind in (("messages", Message), ("tools", ToolOffer)):
        given = getattr(request, name)
        if not isinstance(given, list | tuple) or not all(isinstance(each, kind) for each in given):
            raise TypeError(f"{name} must be a list of {kind.__name__} objects")
    for message in request.messages:
        validate.choice("a message's role", message.role, get_args(Role))
        is_parts = isinstance(message.content, str | list | tuple)
        if not is_parts or not all(isinstance(part, str | Attachment) for part in message.parts):
            raise TypeError("a message's content must be text, or a list of texts and Attachment objects")
    if not isinstance(request.output, OutputFormat | None):
        raise TypeError("output must be an OutputFormat, as OutputFormat(schema)")
    return dataclasses.replace(request, messages=tuple(request.messages), tools=tuple(request.tools))


def length_of(tools: Sequence[ToolOffer]) -> int:
    """Returns roughly how many characters these tools' definitions take in a request."""
    return sum(len(f"{tool.name}{tool.description}{tool.parameters}") for tool in tools)
