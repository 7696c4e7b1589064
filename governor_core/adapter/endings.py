"""Judges how a model's reply ended, and which of its tool calls the provider cut off."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from governor_core.transcript import Finish

# A group can repeat because LangChain joins the endings of a stream that gives one twice.
_COMPLETE = re.compile(
    r"(?:stop(?:_sequence)?|end_turn|eos(?:_token)?|tool_(?:calls?|use)|function_call|completed?)+"
)
# Some servers write a missing ending as text.
_NOT_STATED = re.compile(r"null|finish_reason_unspecified")
_REFUSALS = ("refus", "filter", "safety", "guardrail", "block", "recitation", "prohibited")


class Ending(NamedTuple):
    """How a reply ended.

    Attributes:
        finish: Only a `"complete"` reply may be stored.
        stated: Whether the provider said how the reply ended.
    """

    finish: Finish = "complete"
    stated: bool = False

    @property
    def cut_off(self) -> bool:
        """Whether the provider stated an ending that is not known to be complete."""
        return self.stated and self.finish != "complete"


class CallAsSent(NamedTuple):
    """What an adapter can see of one tool call as the provider sent it.

    Attributes:
        status: The call's own status, where the provider gives one.
        arguments: The JSON text of its arguments, before any parser repaired it.
    """

    status: str | None = None
    arguments: str | None = None


def judge_ending(reasons: Iterable[object], *, expected: bool) -> Ending:
    """Judges a reply by the finish reasons and statuses that came with it.

    `expected` says that this provider states an ending, so a reply without one is not known to be complete.
    """
    stated = {_NOT_STATED.sub("", str(reason).lower()) for reason in reasons if reason} - {""}
    if not stated:
        return Ending("truncated" if expected else "complete")
    if any(sign in reason for reason in stated for sign in _REFUSALS):
        return Ending("refused", stated=True)
    return Ending("complete" if all(map(_COMPLETE.fullmatch, stated)) else "truncated", stated=True)


def cut_off_calls(ending: Ending, calls: Sequence[CallAsSent]) -> list[bool]:
    """Says for each call of a reply, given in the order in which they were written, if it was cut off."""
    return [_is_cut_off(ending, call, index == len(calls) - 1) for index, call in enumerate(calls)]


def _is_cut_off(ending: Ending, call: CallAsSent, is_last: bool) -> bool:
    if judge_ending([call.status], expected=False).cut_off:
        return True
    if ending.cut_off:
        # A stream can interleave calls, so an earlier one may be unfinished too.
        return is_last or (call.arguments is not None and not _is_json(call.arguments))
    # A stream that breaks off states no ending, and leaves half of the arguments.
    arguments = (call.arguments or "").strip()
    return not ending.stated and bool(arguments) and not _is_json(arguments)


def _is_json(text: str) -> bool:
    try:
        json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return False
    return True
