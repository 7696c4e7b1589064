"""Reads tool definitions in the forms of OpenAI, Anthropic and MCP."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from governor_core.insight.traces.call import Malformed, member, shortened
from governor_core.insight.traces.conversations import unwrapped
from governor_core.insight.traces.reader import opened
from governor_core.insight.traces.text import as_text
from governor_core.insight.traces.values import BOUNDARY, Values
from governor_core.telemetry.counters import MAX_TOOLS

_Source: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]
Definitions: TypeAlias = _Source | Iterable[_Source]

_SCHEMAS = ("parameters", "input_schema", "inputSchema", "schema")
_FORMS = "tool definitions are a list in the form of OpenAI, Anthropic or MCP, or an object with `tools`"


@dataclass(frozen=True)
class Definition:
    """What a tool says about itself.

    Attributes:
        arguments: The JSON schema of each argument.
        read_only: What its MCP hints say, if they say anything.
    """

    name: str
    description: str = ""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    read_only: bool | None = None


class Logged:
    """Collects the definitions that the requests in a log were sent with."""

    def __init__(self) -> None:
        self.tools: dict[str, Definition] = {}
        self._latest: object = None

    def add(self, value: dict[str, Any], conversation: object, is_record: bool) -> int:
        """Takes a log's message or record, and returns 1 if it defines tools, as it is then of use."""
        listed = unwrapped(value).get("tools") if is_record else None
        if not isinstance(listed, list) or not listed:
            return 0
        if listed != self._latest and len(self.tools) < MAX_TOOLS:
            self._latest = listed
            with contextlib.suppress(Malformed):  # a log may list tools in a form of its own
                self.tools |= {each.name: each for each in definitions_in({"tools": listed})}
        return int(bool(self.tools))


def read(given: Definitions) -> dict[str, Definition]:
    """Returns the definitions by name. Raises `ValueError` if one is invalid, or if there are none."""
    found: dict[str, Definition] = {}
    for source in [given] if isinstance(given, str | os.PathLike | Mapping) else given:
        try:
            listed = (
                _in_file(os.fspath(source))
                if isinstance(source, str | os.PathLike)
                else definitions_in(source)
            )
            found |= {each.name: each for each in listed}
        except (Malformed, RecursionError) as fault:
            raise ValueError(f"tools: {fault}") from None
    if not found:
        raise ValueError(f"no tool is defined; {_FORMS}")
    return found


def _in_file(path: str) -> Iterator[Definition]:
    def refuse(cause: str) -> None:
        raise Malformed(cause)

    with opened(path) as file:
        values = Values(as_text(file, lambda size: None, lambda: refuse("its gzip is cut short")), refuse)
        try:
            for value in values:
                yield from () if value is BOUNDARY else definitions_in(value)
        except Malformed as fault:
            raise ValueError(f"{path}, line {values.line}: {fault}") from None


def definitions_in(value: object) -> Iterator[Definition]:
    """Yields the definitions in one tool, a request, or the result of `tools/list`."""
    if not isinstance(value, Mapping):
        raise Malformed(f"{_FORMS}; found {type(value).__name__}")
    value = dict(value)
    inner = value.get("function", value.get("custom", value.get("result")))
    if isinstance(tools := value.get("tools"), Mapping):
        for name in tools:
            yield _definition({**member(dict(tools), name, dict, "`tools`"), "name": name})
    elif tools is not None:
        space = f"{value.get('name')}." if value.get("type") == "namespace" else ""
        for each in member(value, "tools", list, "an object"):
            for tool in definitions_in(each):
                yield Definition(space + tool.name, tool.description, tool.arguments, tool.read_only)
    elif isinstance(inner, Mapping):
        yield from definitions_in(inner)
    elif "name" in value or value.get("type") in ("function", "custom"):
        yield _definition(value)
    elif "type" not in value:  # with one, it is a tool that the provider runs
        raise Malformed(f"{_FORMS}; this has the keys {json.dumps(list(map(str, value))[:8])[:200]}")


def _definition(tool: dict[str, Any]) -> Definition:
    name = shortened(member(tool, "name", str, "a tool"))
    what = f"the tool {name[:80]!a}"
    schema: dict[str, Any] = next(filter(None, (member(tool, key, dict, what, None) for key in _SCHEMAS)), {})
    hints = member(tool, "annotations", dict, what, {})
    read_only = hints.get("readOnlyHint", hints.get("read_only_hint"))
    if read_only is None and hints.get("destructiveHint", hints.get("destructive_hint")) is True:
        read_only = False
    return Definition(
        name,
        member(tool, "description", str, what, ""),
        member(schema, "properties", dict, f"the schema of {what}", {}),
        read_only if type(read_only) is bool else None,
    )
