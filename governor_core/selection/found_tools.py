"""Lets a model find and call tools that are not in its list, so that the list never has to change.

The model calls such a tool through `call_found_tool`. The agent is given a plain call of the real tool
instead, so its approvals and all the governor's rules apply as to any other call. A list that grows needs
only the search, whose finds are added to it.
"""

import dataclasses
import json
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import Any

from governor_core._util import forks
from governor_core._util.interrupts import new_lock
from governor_core._util.lru import LRUCache
from governor_core.chain.call import running_call
from governor_core.chain.step import CallNext, Step
from governor_core.keys import digests
from governor_core.keys.digests import Caller
from governor_core.policy.tool import CALL_FOUND, SEARCH
from governor_core.transcript import Answer, Message, ToolOffer, ToolUse

_MAX_CHARACTERS = 8_000_000
_ADDED = "These tools are now listed, and you can call them: "
_NOTHING_FOUND = "No other tool matches. Try other words, or use the tools that you have."


class Searches:
    """Holds the result of each search from the model step that asked for it until its tool runs."""

    def __init__(self) -> None:
        self._results: LRUCache[str, str] = LRUCache(_MAX_CHARACTERS, lambda text: len(text) + 200)
        self.tools = self._as_tools()
        self._after_fork()
        forks.watch(self)

    def _after_fork(self) -> None:
        self._lock = new_lock()

    def keep(self, caller: Caller, query: str, found: Sequence[ToolOffer]) -> None:
        described = [
            {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
            for tool in found
        ]
        text = json.dumps(described, ensure_ascii=False, separators=(",", ":"), default=str)
        self._keep(caller, query, f"Call any of these through {CALL_FOUND}.\n{text}" if found else None)

    def keep_names(self, caller: Caller, query: str, found: Sequence[ToolOffer]) -> None:
        """`keep` for a list that grows, to which the next step adds the tools in `names_found`."""
        names = " ".join(tool.name for tool in found)
        self._keep(caller, query, _ADDED + names if found else None)

    def _keep(self, caller: Caller, query: str, text: str | None) -> None:
        with self._lock:
            self._results[_key(caller, query)] = (text or _NOTHING_FOUND)[: _MAX_CHARACTERS // 2]

    def _as_tools(self) -> list[Callable[..., str]]:
        """Builds the two tools. Their docstrings are the descriptions that models are sent."""

        def search(query: str) -> str:
            """Finds more tools than those listed. Use it whenever no listed tool fits. Say what you need."""
            call = running_call()
            with self._lock:
                text = self._results.get(_key(call.caller, query)) if call else None
            return text or "Error: the search was interrupted. Search again."

        def call_found(name: str, arguments: str) -> str:
            """Calls a tool that search_more_tools found. Give its arguments as a JSON object, in a string."""
            # A valid call never arrives here, as it has become a call of the real tool.
            return f"Error: nothing ran. Give a name that {SEARCH} returned, and a JSON object as arguments."

        search.__name__ = search.__qualname__ = SEARCH
        call_found.__name__ = call_found.__qualname__ = CALL_FOUND
        return [search, call_found]


def queries_in(answer: Answer) -> Iterator[str]:
    for use in answer.calls:
        query = None if isinstance(use.arguments, str) else use.arguments.get("query")
        if use.name == SEARCH and isinstance(query, str):
            yield query


def names_found(messages: Sequence[Message]) -> list[str]:
    """Reads what searches found from the transcript, which every worker has."""
    results = (message.text for message in messages if message.role == "tool")
    return [name for text in results for name in text.partition(_ADDED)[2].partition("\n")[0].split()]


async def route_calls(call_next: CallNext, step: Step) -> Answer:
    """The stage next to the model, which alone sees calls in the form of `call_found_tool`."""
    if not step.unlisted:
        return await call_next(step)
    request = step.request
    messages = [
        _with_calls(each, [_wrapped(use, step.unlisted) for use in each.calls]) for each in request.messages
    ]
    step.edit(dataclasses.replace(request, messages=tuple(messages)))
    answer = await call_next(step)
    known = {*step.unlisted, *(tool.name for tool in request.tools if tool.local)} - {CALL_FOUND}
    calls = tuple(_unwrapped(use, known, answer.finish == "complete") for use in answer.calls)
    step.rerouted = calls != tuple(answer.calls)
    return dataclasses.replace(answer, calls=calls)


def with_real_calls(messages: Sequence[Message], unlisted: Container[str]) -> tuple[Message, ...]:
    """Returns messages with calls of the real tools, where an agent has kept the model's own words."""
    return tuple(
        _with_calls(each, [_unwrapped(use, unlisted, True) for use in each.calls]) for each in messages
    )


def _with_calls(message: Message, calls: Sequence[ToolUse]) -> Message:
    is_same = list(message.calls) == list(calls)
    return message if is_same else dataclasses.replace(message, calls=tuple(calls), rerouted=True)


def _wrapped(use: ToolUse, unlisted: Container[str]) -> ToolUse:
    if use.name not in unlisted or isinstance(use.arguments, str):
        return use
    arguments = json.dumps(dict(use.arguments), ensure_ascii=False, default=str)
    return ToolUse(CALL_FOUND, {"name": use.name, "arguments": arguments}, use.id)


def _unwrapped(use: ToolUse, known: Container[str], is_complete: bool) -> ToolUse:
    if use.name != CALL_FOUND or isinstance(use.arguments, str):
        return use
    name: Any = use.arguments.get("name")
    given: Any = use.arguments.get("arguments")
    # A framework may have closed the brackets of a reply that was cut off, but not those inside a string.
    is_whole = is_complete or (isinstance(given, str) and given.strip())
    if not (isinstance(name, str) and name in known and is_whole and isinstance(given, str | Mapping | None)):
        return use
    real = ToolUse.parsed(name, given, use.id)
    return use if isinstance(real.arguments, str) else real


def _key(caller: Caller, query: str) -> str:
    return digests.digest_of(caller.audiences["session"], query)
