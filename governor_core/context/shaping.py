"""Shortens a request by compacting tool results, replacing repeats with pointers, and truncating long ones.

How a message is shortened depends only on the messages before it, so it is the same in each later request.
"""

import functools
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from governor_core.context import compact_json, sources
from governor_core.context.fitted import original_in
from governor_core.context.line_runs import ShownLines
from governor_core.context.settings import ContextBudget, compacts, image_tool
from governor_core.keys import digests
from governor_core.policy import error_tests
from governor_core.policy.tool import PAGER
from governor_core.transcript import Attachment, Message, ModelRequest, Part, ToolUse

MIN_REPEAT_LENGTH = 512
MAX_PAGED_LENGTH = 8_000_000

_NOTICE = "\n\n[toolgovernor] "
_USER_MESSAGE = "the user's message"
_MAX_QUOTED = 120
_MAX_COMPACT_CALL = 80
_MARKER_ALLOWANCE = 200


@dataclass
class Shaped:
    """A request's shortened messages. `cut` maps the id of each truncated result to its full text."""

    messages: list[Message] = field(default_factory=list)
    cut: dict[str, str] = field(default_factory=dict)
    repeats: int = 0
    compacted: int = 0
    characters_saved: int = 0


def shaped(request: ModelRequest, budget: ContextBudget, *, may_point: bool, may_page: bool) -> Shaped:
    """Shortens a request's messages.

    `may_point` allows pointers to repeats, and `may_page` lets a truncation marker name the pager tool.
    """
    shaper = Shaper(budget, may_point, request.shows_tool_images, may_page)
    for message in request.messages:
        shaper.add(message)
    return shaper.result


class Shaper:
    """Shortens messages one at a time, and remembers where each text and image first appeared."""

    def __init__(self, budget: ContextBudget, may_point: bool, shows_images: bool, may_page: bool) -> None:
        self._budget = budget
        self._may_point = may_point and budget.repeats
        self._lines = ShownLines() if may_point and budget.compact else None
        self._shows_images = shows_images
        self._may_page = may_page
        # Where each text and each image first appeared, described for the model.
        self._texts: dict[str, str] = {}
        self._images: dict[str, str] = {}
        self._latest_attachments: dict[str, str] = {}
        self._calls: dict[str, ToolUse] = {}
        self._uses: dict[str, ToolUse | None] = {}  # by the location of its result
        self._result_count = self._question_count = 0
        self.result = Shaped()

    def add(self, message: Message) -> None:
        self._calls.update((use.id, use) for use in message.calls)
        if message.role == "user":
            self._record_user_message(message)
        self.result.messages.append(self._shape_result(message) if message.role == "tool" else message)

    def _record_user_message(self, message: Message) -> None:
        """Records the texts and images of a user message, so that later results can point to them."""
        self._question_count += 1
        location = f"{_USER_MESSAGE} {self._question_count}"
        for part in message.parts:
            if isinstance(part, str):
                self._texts.setdefault(part, location)
        # An agent may wrap the latest question in text of its own, which the model sees too.
        before, after = (message.extra or {}).get("around") or ("", "")
        self._record_lines([f"{before}{part}{after}" for part in _texts_in(message.parts)], location)
        urls = [part.url for part in message.parts if not isinstance(part, str) and part.kind == "image"]
        self._latest_attachments = {
            sources.content_id(url): f"image {number} of {location}"
            for number, url in enumerate(urls, 1)
            if url
        }
        self._images = {**self._latest_attachments, **self._images}

    def _shape_result(self, message: Message) -> Message:
        """Returns a tool result with its repeats replaced by pointers and its text within the limit."""
        self._result_count += 1
        use = self._calls.get(message.call_id or "")
        # The call id is left out, because it would differ between two otherwise identical runs.
        location = f"tool result {self._result_count}" + (f", that of {_describe_call(use)}" if use else "")
        self._uses[location] = use
        may_point = functools.cache(
            lambda: not message.failed and not error_tests.states_failure(message.text)
        )
        name = use.name if use else message.name
        is_compacted = name is not None and compacts(self._budget, name) and _keeps_boundaries(message.parts)
        given = tuple(map(_without_spaces, message.parts)) if is_compacted else message.parts
        parts, images = list[Part](), 0
        for at, part in enumerate(given if self._may_point else ()):
            if not isinstance(part, str):
                first = self._earlier_image(
                    part, given[at + 1 : at + 2], use, f"image {images + 1} of {location}"
                )
                is_repeat = first is not None and may_point()
                images += part.kind == "image" and not is_repeat
                pointer = f"[toolgovernor] This image is already in context: it is {first}, above."
                parts.append(pointer if is_repeat else part)
            elif not (
                original_in(part) and parts and isinstance(parts[-1], str)
            ):  # a scaling note is dropped when its image became a pointer
                body, mark, notice = part.partition(_NOTICE)
                text_pointer = self._text_pointer(body, use, is_compacted)
                is_repeat = text_pointer is not None and may_point()
                parts.append(f"{text_pointer}{mark}{notice}" if is_repeat else part)
            else:
                continue
            self.result.repeats += is_repeat
        parts = parts if self._may_point else list(given)
        texts = _texts_in(parts)
        pointed = self._point_to_lines(parts) if is_compacted and self._lines and may_point() else parts
        self.result.compacted += pointed != parts or given != message.parts
        shortened = self._truncate(pointed)
        self._record_lines(_texts_in(shortened), location)
        # If several texts were truncated together, any of them may be missing, so none is pointed to.
        for text in texts if shortened is pointed or len(texts) == 1 else ():
            self._texts.setdefault(text.partition(_NOTICE)[0], location)
        if shortened == list(message.parts):
            return message
        self.result.characters_saved += _size(message.parts) - _size(shortened)
        return message.with_parts(*shortened)

    def _text_pointer(self, text: str, use: ToolUse | None, is_compacted: bool) -> str | None:
        """Returns a pointer to where the same text first appeared, if the text is long enough for one."""
        if (first := self._texts.get(text)) is None:
            return None
        if is_compacted and (earlier := self._uses.get(first)) is not None:
            number = first.partition(",")[0]
            if earlier == use:
                first = f"{number} (same call)"
            elif len(_describe_call(earlier)) > _MAX_COMPACT_CALL:  # it would cost most of the saving
                first = f"{number} (from {earlier.name[:_MAX_QUOTED]})"
        pointer = f"[toolgovernor] This is the same text as {first}, above."
        shortest = min(MIN_REPEAT_LENGTH, len(pointer) * 3 // 2) if is_compacted else MIN_REPEAT_LENGTH
        return pointer if len(text) >= shortest else None

    def _record_lines(self, texts: list[str], location: str) -> None:
        """Records a message's lines as shown. With several texts, a line's number would be ambiguous."""
        if self._lines is not None and len(texts) == 1:
            self._lines.add(texts[0], location)

    def _point_to_lines(self, parts: list[Part]) -> list[Part]:
        """Replaces repeated runs of lines, unless the result would still be cut, perhaps within a pointer."""
        assert self._lines is not None
        pointed = [_edit_body(part, self._lines.with_pointers) for part in parts]
        return parts if 0 < self._budget.text_limit < _size(_texts_in(pointed)) else pointed

    def _earlier_image(
        self, image: Attachment, following: Sequence[Part], use: ToolUse | None, location: str
    ) -> str | None:
        """Returns where the image first appeared, or None if this is its first appearance."""
        if image.kind != "image" or not image.url:
            return None
        names = [sources.content_id(image.url), *filter(None, map(original_in, following))]
        first = next((self._images[name] for name in names if name in self._images), None)
        source, wants_region = self._requested_image(use)
        if first is None or first.partition(" of ")[2].startswith(_USER_MESSAGE):
            first = None if wants_region else first or self._latest_attachments.get(source)
        if first is None and self._shows_images:
            self._images = {**dict.fromkeys(names, location), **self._images}
        return first

    def _requested_image(self, use: ToolUse | None) -> tuple[str, bool]:
        """Returns the id of a call's image source, and whether the call asked for a region.

        The id is empty unless the source was the call's only argument.
        """
        tool = image_tool(self._budget, use.name) if use else None
        if use is None or tool is None or isinstance(use.arguments, str):
            return "", False
        given = {name: value for name, value in use.arguments.items() if value not in (None, "", [])}
        source = given.get(tool.source) if len(given) == 1 else None
        return sources.content_id(source) if isinstance(source, str) else "", tool.region in given

    def _truncate(self, parts: list[Part]) -> list[Part]:
        """Cuts the middle out of text that is over the limit. Returns `parts` itself if the text fits."""
        limit, texts = self._budget.text_limit, _texts_in(parts)
        if not limit or sum(map(len, texts)) <= limit:
            return parts
        text = "\n".join(texts)
        name = digests.digest(text.encode(errors="replace"))[:12]
        self.result.cut[name] = text
        head, tail = (limit - _MARKER_ALLOWANCE) * 2 // 3, (limit - _MARKER_ALLOWANCE) // 3
        marker = f"[toolgovernor] Characters {head:,} to {len(text) - tail:,} of {len(text):,} were cut here."
        if self._may_page and len(text) <= MAX_PAGED_LENGTH:
            marker += f' To read them, call {PAGER}(result_id="{name}", start={head}).'
        return [
            f"{text[:head]}\n{marker}\n{text[-tail:]}",
            *(part for part in parts if not isinstance(part, str)),
        ]


def _texts_in(parts: Sequence[Part]) -> list[str]:
    return [part for part in parts if isinstance(part, str)]


def _edit_body(part: Part, edit: Callable[[str], str]) -> Part:
    """Edits a text, apart from any notice that the governor appended to it."""
    if not isinstance(part, str):
        return part
    body, mark, notice = part.partition(_NOTICE)
    return edit(body) + mark + notice


def _without_spaces(part: Part) -> Part:
    return _edit_body(part, compact_json.compacted)


def _keeps_boundaries(parts: Sequence[Part]) -> bool:
    """Returns whether a result's texts can still be told apart if an adapter joins them after an edit."""
    texts = _texts_in(parts)
    plain = (text for text in texts if not text.lstrip().startswith("[toolgovernor] "))
    return len(texts) < 2 or sum(not compact_json.is_json(text) for text in plain) < 2


def _describe_call(use: ToolUse) -> str:
    """Formats a call as `name(arguments)`, truncating each if it is long."""
    arguments = (
        use.arguments
        if isinstance(use.arguments, str)
        else json.dumps(dict(use.arguments), default=str, ensure_ascii=False)
    )
    return f"{use.name[:_MAX_QUOTED]}({arguments[:_MAX_QUOTED]}{'...' * (len(arguments) > _MAX_QUOTED)})"


def _size(parts: Sequence[Part]) -> int:
    return sum(len(part if isinstance(part, str) else part.url or "") for part in parts)
