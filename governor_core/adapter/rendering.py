"""Decides what a model is shown of a tool call's outcome."""

import json
from typing import Any, Literal, NamedTuple

from governor_core.adapter.plain_data import plain_data
from governor_core.context import blocks
from governor_core.outcome import Outcome, Status
from governor_core.transcript import Part


class Rendered(NamedTuple):
    """What to show the model for one tool call.

    Attributes:
        source: Where the result is. `"error"`: the tool raised `Outcome.error`. `"native"`: use the
            framework's own object, `Outcome.native`. `"value"`: build a new result from `Outcome.value` and
            `Outcome.extra`. `"none"`: there is no result, so the notice stands alone.
        is_error: Whether to flag the result as an error.
        notice: The governor's note to the model, labelled so that it differs from the tool's words.
        parts: Texts and attachments to show instead of the result, if the context budget changed an image.
    """

    source: Literal["error", "native", "value", "none"]
    is_error: bool
    notice: str | None
    parts: list[Part] | None

    @property
    def changes_content(self) -> bool:
        """Whether `content` returns anything other than what it is given."""
        return self.notice is not None or self.parts is not None

    def content(self, result: Any, text_type: str = "text") -> Any:
        """Applies `parts` and `notice` to a result that is text or a list of content blocks.

        Args:
            text_type: The `type` of a text block in the provider's format.
        """
        if self.parts is not None:
            result = blocks.with_fields_of(result, blocks.as_blocks(self.parts, text_type))
        if self.notice is None:
            return result
        if isinstance(result, list):
            return [*result, {"type": text_type, "text": self.notice}]
        return f"{result}\n\n{self.notice}" if result else self.notice

    @staticmethod
    def text_of(value: object) -> str:
        """Returns a text as it is, and any other result as JSON, with tables and arrays in full."""
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=plain_data)

    @staticmethod
    def plain_data(value: object) -> Any:
        """A JSON encoder's `default`: the whole data of a table or an array, and `str` of anything else."""
        return plain_data(value)

    @staticmethod
    def parts_in_list(outcome: Outcome[Any]) -> list[Part]:
        """A `ToolCall.parts_of` for a framework that finds images only in a list of content blocks."""
        return blocks.parts_in_list(outcome)


def render(outcome: Outcome[Any]) -> Rendered:
    """Decides what to show the model for an outcome."""
    notice = None if outcome.notice is None else f"[toolgovernor] {outcome.notice}"
    if outcome.error is not None:
        return Rendered("error", True, notice, None)
    if outcome.native is not None:
        return Rendered("native", outcome.failed, notice, outcome.parts)
    if outcome.has_value:
        return Rendered("value", outcome.failed, notice, outcome.parts)
    return Rendered("none", outcome.status is not Status.ALREADY_DONE, notice, None)
