"""Decides which of the suggested calls are made ahead. Like the learner, it is a pure function."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from governor_core._util.placeholders import PLACEHOLDER
from governor_core.policy.declarations import Declarations
from governor_core.policy.effects import Read, Write
from governor_core.policy.tool import Tool
from governor_core.read_ahead.learner import Case, Tools, key_of
from governor_core.read_ahead.rule_store import View
from governor_core.read_ahead.rules import Evidence, evidence_for, verbs_of
from governor_core.read_ahead.settings import ReadAhead
from governor_core.transcript import Message, ModelRequest, ToolOffer, ToolUse

_NESTED_SETTINGS = ("extra_body", "model_kwargs", "additional_kwargs")
_FREE_CHOICES = (None, "auto", {"type": "auto"})
_JSON_TYPES: dict[type, tuple[str, ...]] = {str: ("string",), int: ("integer", "number")}


class Planned(NamedTuple):
    """A call to make ahead, with the case that is the best reason for it."""

    case: Case
    evidence: Evidence


class Declared:
    """Answers questions about calls from the declarations, and from the tools that a request offers.

    `offers` is None for a log, which does not say what was offered.
    """

    def __init__(
        self, settings: ReadAhead, declarations: Declarations, offers: Sequence[ToolOffer] | None
    ) -> None:
        self._settings, self._declarations, self._is_log = settings, declarations, offers is None
        self._offers = {offer.name: offer for offer in offers or ()}
        actions = verbs_of(declarations.write_names)
        self.tools = Tools(self._is_allowed, lambda call: isinstance(self._policy(call), Write), actions)

    def needs_confirmation(self, call: ToolUse) -> bool:
        policy = self._policy(call)
        return isinstance(policy, Write) and bool(policy.confirm)

    def _is_allowed(self, call: ToolUse) -> bool:
        if isinstance(call.arguments, str) or not self._settings.names(call.name):
            return False
        offer = self._offers.get(call.name)
        if offer is None and not self._is_log:
            return False
        if offer and (offer.ends_run or not offer.local or not _fits(call.arguments, offer.parameters or {})):
            return False
        # A declaring function is later given the real value, and may call that a write.
        if PLACEHOLDER.search(str(call.arguments)) and not self._declarations.is_fixed(self._tool(call)):
            return False
        return isinstance(self._policy(call), Read)

    def _tool(self, call: ToolUse) -> Tool:
        offer = self._offers.get(call.name)
        return (offer and offer.governed_as) or Tool(call.name)

    def _policy(self, call: ToolUse) -> object:
        tool = self._tool(call)
        arguments = {} if isinstance(call.arguments, str) else call.arguments
        return self._declarations.policy_for(tool, {**tool.defaults, **arguments})[0]


def by_call(cases: Iterable[Case]) -> Iterable[list[Case]]:
    """Groups the cases that suggest the same call."""
    groups: dict[Hashable, list[Case]] = {}
    for case in cases:
        groups.setdefault(key_of(case.call), []).append(case)
    return groups.values()


def paying(
    calls: Iterable[list[Case]], view: View, settings: ReadAhead, request_size: int
) -> dict[Hashable, Planned]:
    """Returns each call that has a case which is switched on, proven and pays, with the strongest such."""
    found = {}
    for cases in calls:
        scored = (Planned(case, evidence_of(case, view)) for case in cases if case.rule.id not in view.off)
        proven = (each for each in scored if each.evidence.is_proven(settings.min_rate))
        if good := [each for each in proven if each.evidence.pays(request_size)]:
            found[key_of(cases[0].call)] = max(good, key=lambda each: each.evidence.rate)
    return found


def evidence_of(case: Case, view: View) -> Evidence:
    return evidence_for(view.table.get(case.rule, {}), case.situation)


def plan(
    suggested: Sequence[Case], view: View, settings: ReadAhead, request: ModelRequest, declared: Declared
) -> list[Planned]:
    """Returns the calls to make in place of this request, within the bounds of the settings."""
    if not suggested or is_constrained(request) or _awaits_confirmation(request.messages, declared):
        return []
    steps, added = _done_so_far(request.messages)
    if steps >= settings.max_steps:
        return []
    room, planned = float(settings.max_characters - added), []
    for each in paying(by_call(suggested), view, settings, size_of(request)).values():
        if each.evidence.result_size < room:
            planned.append(each)
            room -= each.evidence.result_size
    is_parallel = request.parallel_calls and False not in _settings_called("parallel_tool_calls", request)
    return planned[: settings.max_calls if is_parallel else 1]


def is_constrained(request: ModelRequest) -> bool:
    """Whether the application has said which tool the model must call, or that it must call none."""
    names = ("tool_choice", "function_call", "tool_config", "toolChoice")
    return any(each not in _FREE_CHOICES for name in names for each in _settings_called(name, request))


def size_of(request: ModelRequest) -> int:
    """Estimates the characters of a request."""
    tools = sum(len(f"{tool.name}{tool.description}{tool.parameters}") for tool in request.tools)
    return tools + sum(len(part) for each in request.messages for part in each.parts if isinstance(part, str))


def _settings_called(name: str, request: ModelRequest) -> list[Any]:
    holders = [request.model]
    for holder in holders:  # as `extra_body` may be inside `additional_kwargs`
        holders += [each for each in map(holder.get, _NESTED_SETTINGS) if isinstance(each, Mapping)]
    return [each.get(name) for each in holders]


def _done_so_far(messages: Sequence[Message]) -> tuple[int, int]:
    """Returns the steps just read ahead in a row, and the characters that this turn's have added."""
    steps = added = results = 0
    is_in_a_row = True
    for message in reversed(messages):
        if message.role == "user":
            break
        if message.role == "tool":
            results += len(message.text)
        elif message.role == "assistant":
            is_ours = message.own_kind == "read_ahead"
            is_in_a_row &= is_ours
            steps, added, results = steps + is_in_a_row, added + results * is_ours, 0
    return steps, added


def _awaits_confirmation(messages: Sequence[Message], declared: Declared) -> bool:
    """Whether a write of this turn or the last may still be waiting for the user's yes."""
    questions = 0
    for message in reversed(messages):
        questions += message.role == "user"
        if questions > 1 or message.own_kind == "confirmed":
            return False
        if any(map(declared.needs_confirmation, message.calls)):
            return True
    return False


def _fits(arguments: Mapping[str, Any], schema: Mapping[str, Any]) -> bool:
    """Checks names, types and choices, since a tool can change after a rule was learnt."""
    properties, required = schema.get("properties"), schema.get("required")
    if isinstance(required, list) and not all(map(arguments.__contains__, required)):
        return False
    if not isinstance(properties, Mapping):
        return True
    for name, value in arguments.items():
        if name not in properties:
            return False
        wanted = properties[name] if isinstance(properties[name], Mapping) else {}
        if isinstance(wanted.get("type"), str) and wanted["type"] not in _JSON_TYPES.get(type(value), ()):
            return False
        if isinstance(wanted.get("enum"), list) and value not in wanted["enum"]:
            return False
    return True
