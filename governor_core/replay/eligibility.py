"""Decides whether a request or an answer is eligible for storage and replay, and says why if it is not."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from governor_core._util import imports
from governor_core.policy.declarations import Declarations
from governor_core.policy.effects import Read
from governor_core.policy.tool import Tool
from governor_core.replay.request_key import turn_of
from governor_core.transcript import Answer, ModelRequest, OutputFormat, ToolUse

ACTED = "this turn has called a tool that is not a read"

_SERVER_TOOLS = "the request has tools that the provider runs"
# Settings, as providers and frameworks name them, that let a model see what is not in its request.
_HIDDEN_CONTEXT_SETTINGS = {
    **dict.fromkeys(
        (
            *("previous_response_id", "use_previous_response_id", "track_previous_responses"),
            *("conversation", "prompt", "cached_content", "container"),
        ),
        "the provider holds part of the conversation",
    ),
    **dict.fromkeys(
        ("web_search_options", "search_parameters", "built_in_tools", "mcp_servers", "tools"), _SERVER_TOOLS
    ),
}
_NESTED_SETTINGS = ("extra_body", "model_kwargs", "additional_kwargs")
_MARKUP = re.compile(
    r"""</?\|?(?:\w{1,20}:)?(?:tool[_ ]?(?:calls?|use|code)|function_calls?|invoke\ name)\b
      | <function=\w | <\|(?:python_tag|channel|call|tool_calls?\w{0,20})\|> | <[|\uff5c](?:tool\u2581|DSML)
      | \[/?TOOL_(?:CALLS?|REQUEST)\] | ```tool_(?:code|call) | \bto=functions\.\w
      | ^[ \t]{0,20}Action\ Input: | "tool_calls"[ ]{0,4}:""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_CALL_AS_JSON = re.compile(r'"(?:name|tool|action|function)"\s{0,20}:\s{0,20}"([^"]{1,200})"')
_ARGUMENTS_AS_JSON = re.compile(r'"(?:arguments|parameters|args|input|action_input|tool_input)"\s{0,20}:')


class Ineligible(Exception):
    """Raised when an answer may not be stored or replayed for a request. The message says why."""


def why_ineligible(request: ModelRequest, declarations: Declarations) -> str | None:
    """Returns the reason why a request cannot use replay, or None if it can."""
    if request.unseen:
        return request.unseen
    if not all(tool.local for tool in request.tools):
        return _SERVER_TOOLS
    for settings in (request.model, *(request.model.get(name) for name in _NESTED_SETTINGS)):
        for name, value in settings.items() if isinstance(settings, Mapping) else ():
            if name in _HIDDEN_CONTEXT_SETTINGS and value not in (None, False, "", []):
                return _HIDDEN_CONTEXT_SETTINGS[name]
    if any(message.has_attachment for message in request.messages):
        return "the prompt has attachments"
    turn = turn_of(request.messages)
    if not all_read((use for message in turn for use in message.calls), request, declarations):
        return ACTED
    return None


def all_read(calls: Iterable[ToolUse], request: ModelRequest, declarations: Declarations) -> bool:
    """Returns whether every one of the calls is declared as a read."""
    known = {offer.name: offer.governed_as for offer in request.tools}
    for use in calls:
        tool = known.get(use.name) or Tool(use.name)
        if isinstance(use.arguments, str):
            return False
        if not isinstance(declarations.policy_for(tool, {**tool.defaults, **use.arguments})[0], Read):
            return False
    return True


def check_answer(answer: Answer, request: ModelRequest, declarations: Declarations) -> Any:
    """Checks that an answer may be stored or replayed for a request, and raises `Ineligible` if not.

    Returns the parsed value of a final answer if the request has an output format, and otherwise None.
    """
    offered = {offer.name for offer in request.tools}
    if not all_read(answer.calls, request, declarations):
        raise Ineligible("it calls a tool that is not a read")
    if any(use.name not in offered for use in answer.calls):
        raise Ineligible("it calls a tool that is not among those offered")
    if answer.finish != "complete":
        raise Ineligible(f"it was {answer.finish}")
    if answer.opaque:
        raise Ineligible("it contains more than text and tool calls")
    if is_blank(answer.text) and not answer.calls and not answer.output_call:
        raise Ineligible("it is empty")
    if has_markup(answer.text, offered):
        raise Ineligible("it holds tool-call markup")
    return None if answer.calls or request.output is None else _parse_output(answer, request.output)


def is_blank(text: str) -> bool:
    """Returns whether a text has no visible characters."""
    return not any(each.isprintable() and not each.isspace() for each in text)


def has_markup(text: str, tools: Iterable[str] = ()) -> bool:
    """Returns whether a model wrote a tool call into its text, where no framework would run it."""
    if _MARKUP.search(text):
        return True
    names = set(tools)
    if text.strip().lstrip("[`").partition("(")[0] in names and text.rstrip().rstrip("]`").endswith(")"):
        return True
    return bool(_ARGUMENTS_AS_JSON.search(text)) and not names.isdisjoint(_CALL_AS_JSON.findall(text))


def validated(value: Any, schema: Mapping[str, Any]) -> Any:
    """Returns the value if it satisfies a JSON Schema, and raises otherwise."""
    try:
        jsonschema, referencing = imports.load("jsonschema"), imports.load("referencing")
    except ImportError as error:
        raise Ineligible("it cannot be checked against a JSON Schema without the 'schemas' extra") from error
    # The empty registry stops a `$ref` from being fetched over the network.
    jsonschema.validators.validator_for(schema)(dict(schema), registry=referencing.Registry()).validate(value)
    return value


def _parse_output(answer: Answer, output: OutputFormat) -> Any:
    """Parses an answer in the request's output format. Raises `Ineligible` if it does not conform."""
    try:
        if output.parse is not None:
            return output.parse(answer)
        call = answer.output_call
        return validated(call.arguments if call else json.loads(answer.text), output.schema)
    except Ineligible:
        raise
    except Exception as error:
        raise Ineligible("it fails the output schema") from error
