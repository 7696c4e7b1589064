"""Says why a request, or an answer, must be neither stored nor replayed."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from governor_core._util import forks
from governor_core.policy.declarations import Declarations
from governor_core.policy.effects import Read
from governor_core.policy.tool import Tool
from governor_core.replay.request_key import turn_of
from governor_core.transcript import Answer, ModelRequest, OutputFormat, ToolUse

ACTED = "this turn has called a tool that is not a read"

_SERVER_TOOLS = "the request has tools that the provider runs"
# Settings, as providers and frameworks name them, that let a model see what is not in its request.
_BEYOND_THE_REQUEST = {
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
_PASSED_ON = ("extra_body", "model_kwargs", "additional_kwargs")
_MARKUP = re.compile(
    r"""</?\|?(?:\w{1,20}:)?(?:tool[_ ]?(?:calls?|use|code)|function_calls?|invoke\ name)\b
      | <function=\w | <\|(?:python_tag|channel|call|tool_calls?\w{0,20})\|> | <[|\uff5c](?:tool\u2581|DSML)
      | \[/?TOOL_(?:CALLS?|REQUEST)\] | ```tool_(?:code|call) | \bto=functions\.\w
      | ^[ \t]{0,20}Action\ Input: | "tool_calls"[ ]{0,4}:""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_CALL_AS_JSON = re.compile(r'"(?:name|tool|action|function)"\s{0,20}:\s{0,20}"([^"]{1,200})"')
_ARGUMENTS_AS_JSON = re.compile(r'"(?:arguments|parameters|args|input|action_input|tool_input)"\s{0,20}:')


class Unfit(Exception):
    """Why an answer cannot stand for a request."""


def fault_of_request(request: ModelRequest, declarations: Declarations) -> str | None:
    if request.unseen:
        return request.unseen
    if not all(tool.local for tool in request.tools):
        return _SERVER_TOOLS
    for settings in (request.model, *(request.model.get(name) for name in _PASSED_ON)):
        for name, value in settings.items() if isinstance(settings, Mapping) else ():
            if name in _BEYOND_THE_REQUEST and value not in (None, False, "", []):
                return _BEYOND_THE_REQUEST[name]
    if any(message.has_attachment for message in request.messages):
        return "the prompt has attachments"
    turn = turn_of(request.messages)
    if not all_read((use for message in turn for use in message.calls), request, declarations):
        return ACTED
    if any(message.has_reasoning for message in turn):
        return "the provider needs its reasoning back"
    return None


def all_read(calls: Iterable[ToolUse], request: ModelRequest, declarations: Declarations) -> bool:
    known = {offer.name: offer.governed_as for offer in request.tools}
    for use in calls:
        tool = known.get(use.name) or Tool(use.name)
        if isinstance(use.arguments, str):
            return False
        if not isinstance(declarations.policy_for(tool, {**tool.defaults, **use.arguments})[0], Read):
            return False
    return True


def checked(answer: Answer, request: ModelRequest, declarations: Declarations) -> Any:
    """The answer's value in the request's output format, if it has both. Raises `Unfit`."""
    offered = {offer.name for offer in request.tools}
    if not all_read(answer.calls, request, declarations):
        raise Unfit("it calls a tool that is not a read")
    if any(use.name not in offered for use in answer.calls):
        raise Unfit("it calls a tool that is not among those offered")
    if answer.finish != "complete":
        raise Unfit(f"it was {answer.finish}")
    if answer.opaque:
        raise Unfit("it holds more than text and calls")
    if answer.reasoned and (answer.calls or answer.output_call):
        raise Unfit("the provider needs its reasoning back")
    if is_blank(answer.text) and not answer.calls and not answer.output_call:
        raise Unfit("it is empty")
    if has_markup(answer.text, offered):
        raise Unfit("it holds tool-call markup")
    return None if answer.calls or request.output is None else _parsed(answer, request.output)


def is_blank(text: str) -> bool:
    return not any(each.isprintable() and not each.isspace() for each in text)


def has_markup(text: str, tools: Iterable[str] = ()) -> bool:
    """Whether a model wrote a tool call into its text, where no framework would act on it."""
    if _MARKUP.search(text):
        return True
    names = set(tools)
    if text.strip().lstrip("[`").partition("(")[0] in names and text.rstrip().rstrip("]`").endswith(")"):
        return True
    return bool(_ARGUMENTS_AS_JSON.search(text)) and not names.isdisjoint(_CALL_AS_JSON.findall(text))


def validated(value: Any, schema: Mapping[str, Any]) -> Any:
    """The value, if it satisfies a JSON Schema. Raises otherwise."""
    try:
        with forks.importing:
            import jsonschema
            import referencing
    except ImportError as error:
        raise Unfit("it cannot be checked against a JSON Schema without the 'schemas' extra") from error
    # An empty registry, or a `$ref` could be fetched from the network.
    jsonschema.validators.validator_for(schema)(dict(schema), registry=referencing.Registry()).validate(value)
    return value


def _parsed(answer: Answer, output: OutputFormat) -> Any:
    try:
        if output.parse is not None:
            return output.parse(answer)
        call = answer.output_call
        return validated(call.arguments if call else json.loads(answer.text), output.schema)
    except Unfit:
        raise
    except Exception as error:
        raise Unfit("it fails the output schema") from error
