"""Shortens a request's repeated and long results. What a message becomes depends only on those before it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from governor_core import failures, keys
from governor_core.context import sources
from governor_core.context.fitted import original_in
from governor_core.context.settings import ContextBudget, image_tool
from governor_core.tools import PAGER
from governor_core.transcript import Attachment, Message, Part, ToolUse

SHORTEST_REPEAT = 512

_NOTICE = "\n\n[toolgovernor] "
_ATTACHED = "the user's message"
_MAX_QUOTED = 120
_ROOM_FOR_LINE = 200


@dataclass
class Shaped:
    """`cut` has the whole of each result that was cut, by its id."""

    messages: list[Message] = field(default_factory=list)
    cut: dict[str, str] = field(default_factory=dict)
    repeats: int = 0
    characters_saved: int = 0


def shaped(messages: Sequence[Message], budget: ContextBudget, *, may_point: bool, may_page: bool) -> Shaped:
    shaper = _Shaper(budget, may_point and budget.repeats, may_page)
    for message in messages:
        shaper.take(message)
    return shaper.result


class _Shaper:
    def __init__(self, budget: ContextBudget, may_point: bool, may_page: bool) -> None:
        self._budget = budget
        self._may_point = may_point
        self._may_page = may_page
        # Where each text and each image first is, in words for the model.
        self._texts: dict[str, str] = {}
        self._images: dict[str, str] = {}
        self._calls: dict[str, ToolUse] = {}
        self._results = 0
        self.result = Shaped()

    def take(self, message: Message) -> None:
        self._calls.update((use.id, use) for use in message.calls)
        if message.role == "tool":
            message = self._result(message)
        for part in message.parts if message.role == "user" else ():
            if isinstance(part, str):
                self._texts.setdefault(part, _ATTACHED)
            elif part.kind == "image" and part.url:
                self._images.setdefault(sources.content_id(part.url), _ATTACHED)
        self.result.messages.append(message)

    def _result(self, message: Message) -> Message:
        self._results += 1
        use = self._calls.get(message.call_id or "")
        # With no call id in it, which would differ between two runs that are otherwise the same.
        place = f"tool result {self._results}" + (f", that of {_quoted(use)}" if use else "")
        may_point = self._may_point and not message.failed and not failures.looks_like_error(message.text)
        given, parts = message.parts, list[Part]()
        for at, part in enumerate(given):
            if isinstance(part, str):
                is_stray_note = original_in(part) and parts and isinstance(parts[-1], str)
                parts += [] if is_stray_note else [self._text(part, place, may_point)]
            else:
                parts.append(self._image(part, given[at + 1 : at + 2], use, place) if may_point else part)
        parts = self._within_limit(parts)
        if parts == list(given):
            return message
        self.result.characters_saved += _size(given) - _size(parts)
        return message.with_parts(*parts)

    def _text(self, text: str, place: str, may_point: bool) -> str:
        body, mark, notice = text.partition(_NOTICE)
        if not may_point or len(body) < SHORTEST_REPEAT:
            return text
        if (first := self._texts.setdefault(body, place)) == place:
            return text
        self.result.repeats += 1
        return f"[toolgovernor] This is the same text as {first}, above.{mark}{notice}"

    def _image(self, image: Attachment, following: Sequence[Part], use: ToolUse | None, place: str) -> Part:
        if image.kind != "image" or not image.url:
            return image
        names = [sources.content_id(image.url), *filter(None, map(original_in, following))]
        first = next((self._images[name] for name in names if name in self._images), None)
        if first is None and self._images.get(self._source_of(use) or "") == _ATTACHED:
            first = _ATTACHED
        if first is None:
            self._images.update(dict.fromkeys(names, place))
            return image
        self.result.repeats += 1
        return f"[toolgovernor] This image is already in context: it is the one in {first}, above."

    def _source_of(self, use: ToolUse | None) -> str | None:
        """The id of the whole image that a call asked for, where that is known."""
        tool = use and image_tool(self._budget, use.name)
        if not use or not tool or isinstance(use.arguments, str) or use.arguments.get(tool.region or ""):
            return None
        source = use.arguments.get(tool.source)
        return sources.content_id(source) if isinstance(source, str) else None

    def _within_limit(self, parts: list[Part]) -> list[Part]:
        limit, texts = self._budget.text_limit, [part for part in parts if isinstance(part, str)]
        if not limit or sum(map(len, texts)) <= limit:
            return parts
        text = "\n".join(texts)
        name = keys.digest(text.encode(errors="replace"))[:12]
        self.result.cut[name] = text
        head, tail = (limit - _ROOM_FOR_LINE) * 2 // 3, (limit - _ROOM_FOR_LINE) // 3
        line = f"[toolgovernor] Characters {head:,} to {len(text) - tail:,} of {len(text):,} were cut here."
        if self._may_page:
            line += f' To read them, call {PAGER}(result_id="{name}", start={head}).'
        return [
            f"{text[:head]}\n{line}\n{text[-tail:]}",
            *(part for part in parts if not isinstance(part, str)),
        ]


def _quoted(use: ToolUse) -> str:
    arguments = (
        use.arguments
        if isinstance(use.arguments, str)
        else json.dumps(dict(use.arguments), default=str, ensure_ascii=False)
    )
    return f"{use.name[:_MAX_QUOTED]}({arguments[:_MAX_QUOTED]}{'...' * (len(arguments) > _MAX_QUOTED)})"


def _size(parts: Sequence[Part]) -> int:
    return sum(len(part if isinstance(part, str) else part.url or "") for part in parts)
