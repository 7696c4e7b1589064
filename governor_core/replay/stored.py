"""Converts answers to and from their stored form, in formats 1 and 2."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from governor_core.keys import digests
from governor_core.transcript import Answer, ToolUse, own_call_id

FORMAT = 1
# The same fields, for calls that came with reasoning. The reasoning itself is never stored. A release that
# reads only format 1 could not show these calls to the provider, and passes them over.
REASONED_FORMAT = 2
# The context of a preloaded answer. Other answers use a digest of the model, the prompt and the tools.
PRELOADED = "preloaded"


@dataclass(frozen=True, slots=True)
class Pair:
    """A question and its answer. It applies only to `user` if one is given, and otherwise to everyone."""

    question: str
    answer: str
    user: str | None = None


def identity_of(context: str, question: str, tool_results: str | None) -> str:
    """Returns the part of an answer's key that does not depend on who may read it."""
    return digests.digest_of("answer", context, question, tool_results)


def to_value(answer: Answer, pair: Pair | None) -> dict[str, Any]:
    """Returns an answer's stored form. `pair` is given only if the answer may be exported."""
    output = answer.output_call
    return {
        "format": REASONED_FORMAT if answer.reasoned and (answer.calls or output) else FORMAT,
        "text": str(answer.text),
        "calls": [[use.name, _plain(use.arguments)] for use in answer.calls],
        "verbatim": answer.verbatim,
        "output_call": output and [output.name, _plain(output.arguments)],
        "hints": list(answer.hints),
        "tokens": [answer.input_tokens, answer.output_tokens],
        "pair": pair and [pair.question, pair.user],
    }


def to_answer(value: Any) -> Answer | None:
    """Rebuilds a stored answer with new call ids. Returns None if the value is not in this format."""
    try:
        if value["format"] not in (FORMAT, REASONED_FORMAT) or not isinstance(value["text"], str):
            return None
        reasoned = value["format"] == REASONED_FORMAT
        return Answer(
            value["text"],
            tuple(_with_new_id(reasoned, *call) for call in value["calls"]),
            input_tokens=int(value["tokens"][0]),
            output_tokens=int(value["tokens"][1]),
            verbatim=value["verbatim"],
            hints=tuple(value["hints"]),
            output_call=value["output_call"] and _with_new_id(reasoned, *value["output_call"]),
        )
    except (LookupError, TypeError, ValueError):
        return None


def to_pair(value: Any) -> Pair | None:
    """Returns the question and answer of a stored value, or None if it may not be exported."""
    answer = to_answer(value)
    return Pair(value["pair"][0], answer.text, value["pair"][1]) if answer and value.get("pair") else None


def _with_new_id(reasoned: bool, name: str, arguments: Mapping[str, Any]) -> ToolUse:
    return ToolUse(name, arguments, own_call_id("replayed", reasoned=reasoned))


def _plain(arguments: Mapping[str, Any] | str) -> object:
    return arguments if isinstance(arguments, str) else dict(arguments)
