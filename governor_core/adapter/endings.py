"""Judges how a model's reply ended, and which of its tool calls the provider cut off."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from governor_core.chain.cut_off import CUT_OFF
from governor_core.transcript import Answer, Finish, Message

# A group can repeat because LangChain joins the endings of a stream that gives one twice.
_COMPLETE = re.compile(
    r"(?:stop(?:_sequence)?|end_turn|eos(?:_token)?|tool_(?:calls?|use)|function_call|completed?)+"
)
# Some servers write a missing ending as text.
_NOT_STATED = re.compile(r"null|finish_reason_unspecified")
_REFUSALS = ("refus", "filter", "safety", "guardrail", "block", "recitation", "prohibited")
_REASONS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
_NESTED = ("choices", "candidates", "response", "delta", "messageStop")
# Fields of a response or a stream whose provider always states an ending.
_EXPECTING = (*_REASONS, "choices", "sequence_number", "contentBlockDelta")
_NO_ENDING = ("in_progress", "queued", "ok", "success", "succeeded")
_REASONS_NAME = re.compile(r"[a-z]+(?:_[a-z]+)+|length|refusal")
_GEMINI_STOP = 1
_MAX_NESTING = 3


class Ending:
    """Collects what a provider said about the end of one reply, and judges it.

    Args:
        reasons: The finish reasons and statuses that the adapter has already found. `read` finds more.
        expected: Whether this provider always states an ending. A reply without one then counts as truncated.

    Attributes:
        reasons: All the reasons so far, in lower case.
        NOTICE: What the model is told of a call that was cut off.
    """

    NOTICE = CUT_OFF

    def __init__(self, *reasons: object, expected: bool = False) -> None:
        self.reasons: set[str] = set()
        self._stated: set[str] = set()
        self._expected = expected
        self._add(reasons)

    def read(self, *responses: object) -> Self:
        """Adds the reasons in any provider's responses or stream chunks, as dicts or as SDK objects."""
        for fields in _levels_of(responses):
            self._add(_own_endings(fields))
            self._expected = self._expected or not fields.keys().isdisjoint(_EXPECTING)
        return self

    @property
    def stated(self) -> bool:
        """Whether the provider said how the reply ended."""
        return bool(self._stated)

    @property
    def finish(self) -> Finish:
        """`"complete"`, `"truncated"` or `"refused"`. Only a complete reply may be stored."""
        stated = self._stated
        if not stated:
            return "truncated" if self._expected else "complete"
        if all(map(_COMPLETE.fullmatch, stated)):
            return "complete"
        return "refused" if any(word in reason for reason in stated for word in _REFUSALS) else "truncated"

    @property
    def cut_off(self) -> bool:
        """Whether the provider stated an ending that is not known to be complete."""
        return self.stated and self.finish != "complete"

    def cut_off_calls(self, calls: Sequence[tuple[str | None, str | None]]) -> list[bool]:
        """Says for each tool call of the reply whether it was cut off, and so must not run.

        Args:
            calls: Each call's own status and the JSON text of its arguments before any repair, in the
                order in which the model wrote them. Either is None where it is not known.
        """
        return [self._is_cut_off(*call, index == len(calls) - 1) for index, call in enumerate(calls)]

    def answer(self, *messages: Message, has_cut_call: bool, opaque: bool = False, **fields: Any) -> Answer:
        """Builds the `Answer` for a reply that consists of these messages.

        Args:
            has_cut_call: Whether any of its calls was cut off, which makes the reply incomplete.
            opaque: Whether it holds something outside the messages that a replay could not give back.
            fields: Other fields of the answer. They override those that are taken from the messages.
        """
        fields = {
            "text": "".join(message.text for message in messages),
            "calls": tuple(call for message in messages for call in message.calls),
            "finish": self.finish,
            "reasoned": any(message.has_reasoning for message in messages),
            "opaque": opaque or any(message.has_attachment or message.extra for message in messages),
            **fields,
        }
        if has_cut_call and fields["finish"] == "complete":
            fields["finish"] = "truncated"
        return Answer(**fields)

    def _add(self, reasons: Iterable[object]) -> None:
        for each in filter(None, reasons):
            self.reasons.add(reason := str(each).lower())
            if stated := _NOT_STATED.sub("", reason):
                self._stated.add(stated)

    def _is_cut_off(self, status: str | None, arguments: str | None, is_last: bool) -> bool:
        if status and Ending(status).cut_off:
            return True
        if self.cut_off:
            # A stream can interleave calls, so an earlier one may be unfinished too.
            return is_last or (arguments is not None and not _is_json(arguments))
        # A stream that breaks off states no ending, and leaves half of the arguments.
        arguments = (arguments or "").strip()
        return not self.stated and bool(arguments) and not _is_json(arguments)


def _levels_of(raws: Iterable[object], depth: int = 1) -> Iterator[Mapping[str, Any]]:
    for raw in raws:
        if isinstance(raw, list):
            yield from _levels_of(raw, depth)
        elif fields := raw if isinstance(raw, Mapping) else getattr(raw, "__dict__", None):
            yield fields
            if depth < _MAX_NESTING:
                yield from _levels_of(filter(None, map(fields.get, _NESTED)), depth + 1)


def _own_endings(fields: Mapping[str, Any]) -> list[str]:
    given = [getattr(fields[name], "name", fields[name]) for name in _REASONS if fields.get(name)]
    reasons = ["stop" if each == _GEMINI_STOP else str(each).lower() for each in given]
    # Beside its finish reason, vLLM gives the token or the text at which it stopped as `stop_reason`.
    endings = [*reasons[:1], *filter(_REASONS_NAME.fullmatch, reasons[1:])]
    status = getattr(fields.get("status"), "name", fields.get("status"))
    if isinstance(status, str) and status.lower() not in _NO_ENDING:
        endings.append(status)
    return [*endings, "refusal"] if fields.get("refusal") else endings


def _is_json(text: str) -> bool:
    try:
        json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return False
    return True
