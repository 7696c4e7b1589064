"""Reduces a request to hashes and sizes of its parts, in the order in which a provider caches them."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from governor_core.prompt_cache.planning import opening_length
from governor_core.transcript import BREAKPOINT_FIELDS, Message, ModelRequest, ToolOffer

_MAX_NAME = 64
# Numbers, ids in hexadecimal, and the words in a date.
_CHANGING = re.compile(
    r"\b[0-9a-f]{4,}\b|\d+(?:st|nd|rd|th)?|\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|[ap]m)\b",
    re.IGNORECASE,
)


class Part(NamedTuple):
    """A tool, the system prompt or a message. `digest` is valid only within this process."""

    digest: int
    characters: int
    tool: str | None = None


class Prefix(NamedTuple):
    """What a request holds, without its content. `system` covers all the system messages at its start."""

    model: int
    tools: tuple[Part, ...]
    system: Part
    messages: tuple[Part, ...]

    @property
    def opening(self) -> "Prefix":
        return self._replace(messages=())

    @property
    def characters(self) -> int:
        return _characters((*self.tools, self.system, *self.messages))

    @property
    def part_count(self) -> int:
        return 1 + len(self.tools) + len(self.messages)


class Difference(NamedTuple):
    """The first part that differs, and the characters from there on that the provider had cached."""

    part: str
    change: str
    characters: int


def prefix_of(request: ModelRequest) -> Prefix:
    start = opening_length(request.messages)
    tools = [(tool.name, _tool_text(tool)) for tool in request.tools]
    system = _system_text(request)
    return Prefix(
        hash(request.model_name),
        tuple(Part(hash(text), len(text), name[:_MAX_NAME]) for name, text in tools),
        Part(hash(system), len(system)),
        tuple(map(_message_part, request.messages[start:])),
    )


def template_of(request: ModelRequest) -> int:
    """Returns a hash that is equal for openings which differ only in numbers, ids, dates or tool order."""
    tools = sorted((tool.name, _CHANGING.sub("", _tool_text(tool))) for tool in request.tools)
    return hash((request.model_name, *tools, _CHANGING.sub("", _system_text(request))))


def first_difference(earlier: Prefix, later: Prefix) -> Difference | None:
    """Returns where `later` departs from `earlier`, or None if one of them begins with the other."""
    shared = min(earlier.characters, later.characters)
    if earlier.model != later.model:
        return Difference("the model", "changed", shared)
    if earlier.tools != later.tools:
        at = _common_length(earlier.tools, later.tools)
        name, change = _changed_tool(earlier.tools[at:], later.tools[at:])
        # A provider caches the tools as a whole, so none of them is read.
        return Difference(f"the tool {name!r}", change, shared)
    if earlier.system != later.system:
        return Difference("the system prompt", "changed", shared - _characters(later.tools))
    at = _common_length(earlier.messages, later.messages)
    if at == min(len(earlier.messages), len(later.messages)):
        return None
    lost = min(_characters(earlier.messages[at:]), _characters(later.messages[at:]))
    was_removed = later.messages[at] in earlier.messages[at + 1 :]
    return Difference(f"message {at + 1}", "was removed" if was_removed else "changed", lost)


def _changed_tool(earlier: Sequence[Part], later: Sequence[Part]) -> tuple[str | None, str]:
    if later and all(later[0].tool != each.tool for each in earlier):
        return later[0].tool, "was added"
    if all(earlier[0].tool != each.tool for each in later):
        return earlier[0].tool, "was removed"
    return later[0].tool, "changed" if later[0].tool == earlier[0].tool else "was moved"


def _common_length(first: Sequence[Part], second: Sequence[Part]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(first), len(second)))


def _characters(parts: Sequence[Part]) -> int:
    return sum(part.characters for part in parts)


def _tool_text(tool: ToolOffer) -> str:
    parameters = _without_breakpoints(tool.parameters or {})
    if isinstance(extras := parameters.pop("extras", None), Mapping):
        parameters |= _without_breakpoints(extras)
    return f"{tool.name} {tool.description} {parameters}"


def _system_text(request: ModelRequest) -> str:
    settings = [request.setting(name) for name in ("instructions", "system")]
    messages = request.messages[: opening_length(request.messages)]
    return "\n".join([*(each for each in settings if isinstance(each, str)), *(m.text for m in messages)])


def _message_part(message: Message) -> Part:
    # An adapter may set apart the text that its framework put around the user's latest words.
    before, after = (message.extra or {}).get("around") or ("", "")
    text = f"{before}{message.text}{after}" + "".join(f"{use.name}{use.arguments}" for use in message.calls)
    attachments = [(part.kind, part.url) for part in message.parts if not isinstance(part, str)]
    ids = [use.id for use in message.calls]
    return Part(hash((message.role, message.call_id, text, *ids, *attachments)), len(text))


def _without_breakpoints(fields: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if name not in BREAKPOINT_FIELDS}
