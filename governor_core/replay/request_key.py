"""Reduces a request to digests of its parts, which form its replay key and show why two keys differ."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from governor_core.keys import digests
from governor_core.replay.settings import Replay, masked, normalised
from governor_core.transcript import Message, ModelRequest, ToolUse

_KEY_FORMAT = "1"
_SETTING_PREFIX = "setting "
_TOOL_RESULTS = "tool results"
_PROMPT_SETTINGS = ("instructions", "system", "system_prompt")
# Settings that do not change what a model says.
_IGNORED_SETTINGS = frozenset(
    {
        *("stream", "stream_options", "timeout", "metadata", "user", "safety_identifier", "store"),
        *("service_tier", "prompt_cache_key", "prompt_cache_retention", "prompt_cache_options"),
    }
)


class Unkeyable(Exception):
    """Raised when no replay key can be made for a request. The message says why."""


@dataclass(frozen=True)
class RequestKey:
    """The parts of a request that identify it for replay. Protocol ids and reasoning are left out.

    Attributes:
        asked: The last question as it was written.
        question: The last question, normalised.
        parts: A digest of each other part, by its name.
        steps: How many steps the model has taken since the question.
        is_first: Whether a system prompt is all that the key includes from before the question.
        hides_history: Whether the model would see earlier turns that the key leaves out.
    """

    asked: str
    question: str
    parts: Mapping[str, str]
    steps: int
    is_first: bool
    hides_history: bool

    @property
    def context(self) -> str:
        """A digest of everything except the question and the messages after it."""
        named = sorted(item for item in self.parts.items() if item[0] != _TOOL_RESULTS)
        return digests.digest_of(_KEY_FORMAT, *(each for item in named for each in item))

    @property
    def tool_results(self) -> str | None:
        """A digest of the tool calls and results after the question, or None if there are none."""
        return self.parts.get(_TOOL_RESULTS)

    def differences(self, earlier: Mapping[str, str]) -> str | None:
        """Names the parts that differ from the `parts` of an earlier key, or returns None if none do."""
        changed = [name for name in {**self.parts, **earlier} if self.parts.get(name) != earlier.get(name)]
        names = [name.removeprefix(_SETTING_PREFIX) for name in changed]
        if not names:
            return None
        return f"{', '.join(names[:-1])}{' and ' if names[:-1] else ''}{names[-1]} changed"


def turn_of(messages: Sequence[Message]) -> Sequence[Message]:
    """Returns the messages after the last user message."""
    asked_at = max((index for index, each in enumerate(messages) if each.role == "user"), default=-1)
    return messages[asked_at + 1 :]


def request_key_of(request: ModelRequest, replay: Replay, with_history: bool) -> RequestKey:
    """Builds a request's replay key. Raises `Unkeyable` if it cannot have one."""
    messages, turn = request.messages, turn_of(request.messages)
    if len(turn) == len(messages):
        raise Unkeyable("the request has no question")
    *before, last = messages[: len(messages) - len(turn)]
    opening = list(itertools.takewhile(lambda each: each.role == "system", before))
    start = len(opening) if with_history else _end_of_last_answer(before)
    earlier = [each for at, each in enumerate(before) if at >= start or each.role == "system"][len(opening) :]
    settings = {name: value for name, value in request.model.items() if value is not None}
    prompts = {name: settings.pop(name) for name in _PROMPT_SETTINGS if isinstance(settings.get(name), str)}
    try:
        question = normalised(replay, "\n".join(_texts(last)))
        system = [_key_item(each, replay) for each in opening]
        system += [[name, masked(replay, text)] for name, text in prompts.items()]
        history, tool_results = _key_items(earlier, replay), _key_items(turn, replay)
    except Unkeyable:
        raise
    except Exception as error:
        raise Unkeyable(f"the mask function failed with {type(error).__name__}") from error
    parts: dict[str, Any] = {
        **{
            _SETTING_PREFIX + str(name)[:60]: value
            for name, value in settings.items()
            if name not in _IGNORED_SETTINGS
        },
        "system prompt": system,
        "tools": [[tool.name, tool.description, _plain(tool.parameters)] for tool in request.tools],
        "output schema": request.output and _plain(request.output.schema),
        "history": history,
        "sender or state": [last.name, _plain(last.extra)],
        **({_TOOL_RESULTS: tool_results} if tool_results else {}),
    }
    return RequestKey(
        last.text,
        question,
        dict(map(_digest_part, parts.items())),
        steps=sum(each[0] == "assistant" for each in tool_results),
        is_first=all(each.role == "system" for each in earlier),
        hides_history=len(opening) + len(earlier) < len(before),
    )


def _end_of_last_answer(messages: Sequence[Message]) -> int:
    """Returns the index just after the model's last final answer, or 0 if there is none.

    All that follows belongs to this turn, even if something else added the last user message.
    """
    for end in range(len(messages), 0, -1):
        is_last_of_step = end == len(messages) or messages[end].role != "assistant"
        if messages[end - 1].role == "assistant" and not messages[end - 1].calls and is_last_of_step:
            return end
    return 0


def _digest_part(part: tuple[str, Any]) -> tuple[str, str]:
    """Returns a part's name and digest. Raises `Unkeyable` if its value cannot be fingerprinted."""
    name, value = part
    if (digest := digests.fingerprint(value)) is None:
        raise Unkeyable(f"the request's {name} cannot be keyed")
    return name, digest


def _key_items(messages: Sequence[Message], replay: Replay) -> list[list[Any]]:
    """Converts messages to key items: one for each message, or for a model step with all its results.

    Each result is placed with its call. The ids are left out, so only position links a result to a call.
    """
    items: list[list[Any]] = []
    unanswered: list[tuple[ToolUse, list[Any]]] = []
    for index, message in enumerate(messages):
        if message.role == "tool":
            at = message.position_among([use for use, _ in unanswered])
            if at is None:
                raise Unkeyable("a tool result matches no call in the request")
            unanswered.pop(at)[1].append([_texts(message), message.failed, _plain(message.extra)])
        elif message.role == "assistant":
            if not items or messages[index - 1].role != "assistant":
                items.append(["assistant", "", [], []])
                unanswered = []
            step = items[-1]
            step[1] += message.text
            for use in message.calls:
                step[2].append(call := [use.name, _plain(use.arguments)])
                unanswered.append((use, call))
            if (metadata := [message.name, _plain(message.extra)]) != [None, None] and metadata not in step[
                3
            ]:
                step[3].append(metadata)
        else:
            items.append(_key_item(message, replay))
    return items


def _key_item(message: Message, replay: Replay) -> list[Any]:
    """Converts a user or system message to a key item, with its text normalised or masked."""
    text = "\n".join(_texts(message))
    text = normalised(replay, text) if message.role == "user" else masked(replay, text)
    return [message.role, text, message.name, _plain(message.extra)]


def _texts(message: Message) -> list[str]:
    return [part for part in message.parts if isinstance(part, str) and part]


def _plain(value: object) -> object:
    """Converts a mapping to a dict, or to None if it is empty. Other values are unchanged."""
    return (dict(value) or None) if isinstance(value, Mapping) else value
