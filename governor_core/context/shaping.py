"""Shortens a request's repeated and long results. What a message becomes depends only on those before it."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from governor_core.context import sources
from governor_core.context.fitted import original_in
from governor_core.context.settings import ContextBudget, image_tool
from governor_core.keys import digests
from governor_core.policy import error_results
from governor_core.policy.tool import PAGER
from governor_core.transcript import Attachment, Message, ModelRequest, Part, ToolUse

SHORTEST_REPEAT = 512
LONGEST_PAGED = 8_000_000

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


def shaped(request: ModelRequest, budget: ContextBudget, *, may_point: bool, may_page: bool) -> Shaped:
    shaper = _Shaper(budget, may_point and budget.repeats, request.shows_tool_images, may_page)
    for message in request.messages:
        shaper.take(message)
    return shaper.result


class _Shaper:
    def __init__(self, budget: ContextBudget, may_point: bool, shows_images: bool, may_page: bool) -> None:
        self._budget = budget
        self._may_point = may_point
        self._shows_images = shows_images
        self._may_page = may_page
        # Where each text and each image first is, in words for the model.
        self._texts: dict[str, str] = {}
        self._images: dict[str, str] = {}
        self._attached_now: dict[str, str] = {}
        self._calls: dict[str, ToolUse] = {}
        self._results = self._questions = 0
        self.result = Shaped()

    def take(self, message: Message) -> None:
        self._calls.update((use.id, use) for use in message.calls)
        if message.role == "user":
            self._question(message)
        self.result.messages.append(self._result(message) if message.role == "tool" else message)

    def _question(self, message: Message) -> None:
        self._questions += 1
        place = f"{_ATTACHED} {self._questions}"
        for part in message.parts:
            if isinstance(part, str):
                self._texts.setdefault(part, place)
        urls = [part.url for part in message.parts if not isinstance(part, str) and part.kind == "image"]
        self._attached_now = {
            sources.content_id(url): f"image {number} of {place}" for number, url in enumerate(urls, 1) if url
        }
        self._images = {**self._attached_now, **self._images}

    def _result(self, message: Message) -> Message:
        self._results += 1
        use = self._calls.get(message.call_id or "")
        # With no call id in it, which would differ between two runs that are otherwise the same.
        place = f"tool result {self._results}" + (f", that of {_quoted(use)}" if use else "")
        may_point = functools.cache(
            lambda: not message.failed and not error_results.looks_like_error(message.text)
        )
        given, parts, images = message.parts, list[Part](), 0
        for at, part in enumerate(given if self._may_point else ()):
            if not isinstance(part, str):
                first = self._earlier_image(
                    part, given[at + 1 : at + 2], use, f"image {images + 1} of {place}"
                )
                is_repeat = first is not None and may_point()
                images += part.kind == "image" and not is_repeat
                pointer = f"[toolgovernor] This image is already in context: it is {first}, above."
                parts.append(pointer if is_repeat else part)
            elif not (
                original_in(part) and parts and isinstance(parts[-1], str)
            ):  # a note goes with its image
                body, mark, notice = part.partition(_NOTICE)
                first = self._texts.get(body) if len(body) >= SHORTEST_REPEAT else None
                is_repeat = first is not None and may_point()
                parts.append(
                    f"[toolgovernor] This is the same text as {first}, above.{mark}{notice}"
                    if is_repeat
                    else part
                )
            else:
                continue
            self.result.repeats += is_repeat
        parts = parts if self._may_point else list(given)
        texts, shortened = [part for part in parts if isinstance(part, str)], self._within_limit(parts)
        for text in texts if shortened is parts or len(texts) == 1 else ():  # or it may be what was cut
            self._texts.setdefault(text.partition(_NOTICE)[0], place)
        if shortened == list(given):
            return message
        self.result.characters_saved += _size(given) - _size(shortened)
        return message.with_parts(*shortened)

    def _earlier_image(
        self, image: Attachment, following: Sequence[Part], use: ToolUse | None, place: str
    ) -> str | None:
        """Where the image first is, or None if that is here."""
        if image.kind != "image" or not image.url:
            return None
        names = [sources.content_id(image.url), *filter(None, map(original_in, following))]
        first = next((self._images[name] for name in names if name in self._images), None)
        source, wants_more = self._asked_for(use)
        if first is None or first.partition(" of ")[2].startswith(_ATTACHED):
            first = None if wants_more else first or self._attached_now.get(source)
        if first is None and self._shows_images:
            self._images = {**dict.fromkeys(names, place), **self._images}
        return first

    def _asked_for(self, use: ToolUse | None) -> tuple[str, bool]:
        """The id of the source that was all a call asked for, and whether it asked for a region."""
        tool = image_tool(self._budget, use.name) if use else None
        if use is None or tool is None or isinstance(use.arguments, str):
            return "", False
        given = {name: value for name, value in use.arguments.items() if value not in (None, "", [])}
        source = given.get(tool.source) if len(given) == 1 else None
        return sources.content_id(source) if isinstance(source, str) else "", tool.region in given

    def _within_limit(self, parts: list[Part]) -> list[Part]:
        limit, texts = self._budget.text_limit, [part for part in parts if isinstance(part, str)]
        if not limit or sum(map(len, texts)) <= limit:
            return parts
        text = "\n".join(texts)
        name = digests.digest(text.encode(errors="replace"))[:12]
        self.result.cut[name] = text
        head, tail = (limit - _ROOM_FOR_LINE) * 2 // 3, (limit - _ROOM_FOR_LINE) // 3
        line = f"[toolgovernor] Characters {head:,} to {len(text) - tail:,} of {len(text):,} were cut here."
        if self._may_page and len(text) <= LONGEST_PAGED:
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
