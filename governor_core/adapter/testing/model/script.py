"""Scripts: functions that decide the model's reply to each request."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]

FRESH = object()  # as the id of a call: the server generates a unique one
NO_ENDING = "no ending"  # as the finish reason of a reply: the server sends none


@dataclass
class Call:
    """A tool call in a reply. Arguments given as text are sent unchanged, even if they are not JSON."""

    name: str
    arguments: Json | str = field(default_factory=dict)
    id: object = FRESH
    extra: Json = field(default_factory=dict)  # further fields of the item, on Responses

    @property
    def text(self) -> str:
        """The arguments as they are sent."""
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass
class Say:
    """A reply in full. A script may also return just a text, a call or a list of calls."""

    text: str = ""
    calls: list[Call] = field(default_factory=list)
    finish: str | None = None  # the finish reason, if it is not that of a complete reply
    cut_off: bool = False  # the stream ends after its first event
    items: list[Json] = field(default_factory=list)  # further output items, on Responses
    fields: Json = field(default_factory=dict)  # further fields of the message, on Chat Completions


@dataclass
class View:
    """A request as a script sees it: the last question, and the model steps and tool results since."""

    question: str
    step: int
    results: list[str]
    body: Json

    @property
    def messages(self) -> list[Json]:
        """The request's messages on Chat Completions, or its input items on Responses."""
        return list(self.body.get("messages") or self.body["input"])

    @property
    def offered(self) -> list[str]:
        """The names of the request's tools. A ReAct agent lists them in its prompt."""
        if "tools" in self.body:
            return [tool.get("function", tool).get("name", tool["type"]) for tool in self.body["tools"]]
        return re.findall(r"> Tool Name: (\w+)", str(self.messages[0]["content"]))


Reply: TypeAlias = str | Call | list[Call] | Say
Script: TypeAlias = Callable[[View], Reply]


def call(name: str, /, **arguments: object) -> Call:
    """Returns a call of the named tool with these arguments."""
    return Call(name, arguments)


def steps(*replies: Reply) -> Script:
    """Returns a script that gives these replies in order, and then the tool results as a JSON list."""
    return lambda view: replies[view.step] if view.step < len(replies) else json.dumps(view.results)


def forever(*replies: Reply) -> Script:
    """Returns a script that repeats these replies without end."""
    return lambda view: replies[view.step % len(replies)]
