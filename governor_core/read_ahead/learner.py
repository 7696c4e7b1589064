"""Reads a transcript, and says which rules it shows, how they fared, and which calls they suggest next.

Nothing here has state beyond the transcript, so any worker gets the same answer. Live traffic, logs and
shadow mode all go through `Reading`.
"""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

from governor_core.read_ahead import places, rules
from governor_core.read_ahead.places import Found, Places
from governor_core.read_ahead.rules import Evidence, Rule, Table
from governor_core.transcript import Message, ToolUse

_MAX_SOURCES = 16
_MAX_ITEMS = 20
_MAX_ARGUMENTS = 6
_MAX_RULES_PER_CALL = 8
_MAX_FIELDS = 30
_MIN_NAME = 4
_WORD = re.compile(r"[a-z]+")

Index: TypeAlias = Mapping[str | None, Sequence[Rule]]


class Tools(NamedTuple):
    """What the declarations say: whether a call may be made ahead, and whether it may change data.

    `actions` holds the verbs that begin the names of the writes.
    """

    is_allowed: Callable[[ToolUse], bool]
    is_write: Callable[[ToolUse], bool]
    actions: frozenset[str] = frozenset()


class Case(NamedTuple):
    """A call that a rule suggests. `share` is its part of all that the rule suggests in this situation."""

    rule: Rule
    situation: str
    call: ToolUse
    share: float = 1


@dataclass(eq=False)
class _Source:
    """A result or a user's message, parsed only if a rule needs it."""

    tool: str | None
    text: str
    rows: dict[Rule, list[tuple[ToolUse, tuple[Found, ...]]]] = field(default_factory=dict)

    @cached_property
    def places(self) -> Places:
        return places.in_message(self.text) if self.tool is None else places.in_result(self.text)

    def calls_of(self, rule: Rule) -> list[tuple[ToolUse, tuple[Found, ...]]]:
        """The calls that a rule makes of this source. A list that is too long gives none."""
        if rule not in self.rows:
            names, paths = [name for name, _ in rule.arguments], [path for _, path in rule.arguments]
            found = list(itertools.islice(places.rows(self.places, paths), _MAX_ITEMS + 1))
            self.rows[rule] = [
                (ToolUse(rule.tool, {name: each.value for name, each in zip(names, row, strict=True)}), row)
                for row in (found if self.places and len(found) <= _MAX_ITEMS else ())
                if places.punctuation_of([each.value for each in row]) == rule.punctuation
            ]
        return self.rows[rule]

    def has_only_ids_of(self, rule: Rule) -> bool:
        """Whether a rule's call uses every id of this message. Names count only if the rule uses them."""
        shapes = [shape for _, shape in rule.arguments]
        unused = set(places.NAME_SHAPES).difference(shapes)
        return len(shapes) == sum(len(found) for shape, found in self.places.items() if shape not in unused)


class Reading:
    """One pass over a conversation.

    Attributes:
        known: The rules, by the tool that they follow.
        evidence: What the messages that were added with `learn` say of the known rules.
        shown: The rules that would explain the model's calls in those messages.
        own_results: The length of each result that was read ahead, with the cases that suggested its call.
    """

    def __init__(self, known: Index, tools: Tools, from_messages: bool) -> None:
        self.known, self._tools, self._from_messages = known, tools, from_messages
        self.evidence: Table = {}
        self.shown: set[Rule] = set()
        self.own_results: list[tuple[int, list[Case]]] = []
        self._sources: list[_Source] = []  # since the last write
        self._fresh: list[_Source] = []  # since the last step
        self._said = self._action = ""
        self._looked_for: dict[places.Value, bool] = {}
        self._said_shapes: set[str] = set()
        self._made: set[Hashable] = set()  # since the last write
        self._called: set[str] = set()
        self._wrote = self._user_spoke = False
        self._open: dict[Hashable, dict[tuple[Rule, str], Case]] = {}
        self._unanswered: list[tuple[ToolUse, list[Case], str | None]] = []

    @property
    def open_cases(self) -> list[list[Case]]:
        """For each call that was suggested earlier and is still not made, the cases that suggested it."""
        return [list(cases.values()) for cases in self._open.values()]

    @property
    def awaits_results(self) -> bool:
        """Whether a call of the last step has no result yet."""
        return bool(self._unanswered)

    def add(self, message: Message, learn: bool) -> None:
        """Reads the next message."""
        if message.role == "user":
            self._add_question(message.spoken[: places.MAX_MESSAGE])
        elif message.role == "tool":
            self._add_result(message, learn)
        elif message.role == "assistant":
            self._add_step(message, learn)

    def suggested(self) -> list[Case]:
        """The calls that the known rules suggest for the next step, whatever their evidence."""
        found: dict[tuple[Rule, str, Hashable], ToolUse] = {}
        just_called = {each.tool for each in self._fresh}
        for source in self._sources:
            for rule in self.known.get(source.tool, ()):
                if source in self._fresh:
                    moment = "after message" if self._user_spoke else "after result"
                elif source.tool is not None and self._user_spoke:  # who may point into any earlier result
                    moment = "after message"
                elif source.tool is not None and rule.tool in just_called and rule.is_of_list:
                    moment = "within list"
                else:
                    continue
                for situation, call in self._situations(rule, source, moment):
                    found.setdefault((rule, situation, key_of(call)), call)
        sizes = Counter(each[:2] for each in found)
        return [Case(*each[:2], call, 1 / sizes[each[:2]]) for each, call in found.items()]

    def _situations(self, rule: Rule, source: _Source, moment: str) -> Iterator[tuple[str, ToolUse]]:
        """Yields each call that is not made yet, with a description of its situation that holds no value."""
        calls = source.calls_of(rule)
        if all(key_of(call) in self._made for call, _ in calls):
            return
        named = [self._how_named(row) if rule.is_of_list else None for _, row in calls]
        others = "another named" if any(named) or self._names_the_like(calls[0][1]) else "none named"
        history = "called before" if rule.tool in self._called else "first call"
        position = "next"
        for (call, _), how in zip(calls, named, strict=True):
            if key_of(call) in self._made or not self._tools.is_allowed(call):
                continue
            if rule.is_of_list:
                item, position = how or f"{position} item with {others}", position if how else "later"
            elif source.tool is None:
                item = "only id" if source.has_only_ids_of(rule) else "one of several ids"
            else:
                item = "single value"
            situation = f"{item}, {moment}, {history}{', after write' * self._wrote}"
            if how == "described" and self._action:  # an exchange may need its details, and a return not
                situation += f", to {self._action}"
            yield situation, call

    def _how_named(self, row: Sequence[Found]) -> str | None:
        """Whether the user has named an item, by its value or by another of its fields."""
        if all(self._was_said(each.value) for each in row if each.item):
            return "named"
        fields = (
            value
            for each in row
            if each.item
            for value in itertools.islice((each.beside or {}).values(), _MAX_FIELDS)
        )
        return "described" if any(self._was_said(each) for each in fields if isinstance(each, str)) else None

    def _was_said(self, value: places.Value) -> bool:
        if value not in self._looked_for:
            text = str(value).lower().lstrip("#")
            self._looked_for[value] = len(text) >= _MIN_NAME and text in self._said
        return self._looked_for[value]

    def _names_the_like(self, row: Sequence[Found]) -> bool:
        return len(row) == 1 and places.shape_of(str(row[0].value)) in self._said_shapes

    def _add_question(self, text: str) -> None:
        source = _Source(None, text)
        self._said = f"{self._said}\n{text.lower()}"[-2 * places.MAX_MESSAGE :]
        self._looked_for = {}
        self._said_shapes.update(source.places)
        self._user_spoke = True
        self._action = next(
            filter(self._tools.actions.__contains__, _WORD.findall(text.lower())), self._action
        )
        if self._from_messages:
            self._add_source(source)

    def _add_source(self, source: _Source) -> None:
        self._sources = [*self._sources, source][-_MAX_SOURCES:]
        self._fresh = [*self._fresh, source][-_MAX_SOURCES:]

    def _add_result(self, message: Message, learn: bool) -> None:
        at = message.position_among([call for call, _, _ in self._unanswered])
        if at is None:
            return
        (call, cases, taken_as), text = self._unanswered.pop(at), message.text
        if taken_as == "read_ahead":
            self.own_results.append((len(text), cases))
        elif learn and taken_as is None:
            self._count(cases, lambda case: Evidence(characters=len(text)))
        if not message.failed:
            self._add_source(_Source(call.name, text))

    def _add_step(self, message: Message, learn: bool) -> None:
        taken_as = message.own_kind
        by_model = learn and taken_as is None
        suggested = self.suggested()
        if taken_as is None:
            opened = self._open_new(suggested)
            self._count(opened if learn else (), lambda case: Evidence(case.share, 1))
        keys = [key_of(call) for call in message.calls]
        matched = [list(self._open.pop(key, {}).values()) for key in keys]
        step_share = 1 / len(keys) if keys and all(matched) else 0
        for call, key, cases in zip(message.calls, keys, matched, strict=True):
            if by_model:
                self._count(cases, lambda case: Evidence(wanted=1, steps=step_share))
                if key not in self._made and self._tools.is_allowed(call):
                    self.shown.update(itertools.islice(self._explanations(call), _MAX_RULES_PER_CALL))
            elif learn:  # the model can no longer show whether it wanted this call
                self._count(cases, lambda case: Evidence(-case.share, -1))
        if taken_as is not None:
            matched = [[case for case in suggested if case.call == call] for call in message.calls]
        self._unanswered = [(*pair, taken_as) for pair in zip(message.calls, matched, strict=True)]
        self._made.update(keys)
        self._called.update(call.name for call in message.calls)
        self._fresh, self._user_spoke = [], False
        if any(map(self._tools.is_write, message.calls)):
            self._sources, self._made, self._open, self._wrote = [], set(), {}, True

    def _open_new(self, suggested: Sequence[Case]) -> list[Case]:
        """Opens the cases that are not open yet, and returns them."""
        new = [case for case in suggested if case[:2] not in self._open.get(key_of(case.call), ())]
        for case in new:
            self._open.setdefault(key_of(case.call), {})[case.rule, case.situation] = case
        return new

    def _count(self, cases: Iterable[Case], evidence: Callable[[Case], Evidence]) -> None:
        for case in cases:
            rules.add(self.evidence, case.rule, case.situation, evidence(case))

    def _explanations(self, call: ToolUse) -> Iterator[Rule]:
        """Yields the rules that would have made this call, those of the latest sources first."""
        if isinstance(call.arguments, str) or len(call.arguments) > _MAX_ARGUMENTS:
            return
        names = sorted(call.arguments)
        values = [call.arguments[name] for name in names]
        if not all(map(places.is_value, values)):
            return
        for source in reversed(self._sources if names else [each for each in self._fresh if each.tool]):
            paths = [
                [path for path, found in source.places.items() if any(each.value == value for each in found)]
                for value in values
            ]
            for chosen in itertools.islice(itertools.product(*paths), _MAX_RULES_PER_CALL):
                arguments = tuple(zip(names, chosen, strict=True))
                rule = Rule(source.tool, call.name, arguments, places.punctuation_of(values))
                if any(call == each for each, _ in source.calls_of(rule)):
                    yield rule


def index_of(known: Iterable[Rule]) -> Index:
    """Groups rules by the tool that they follow, in an order that is the same in every process."""
    index: dict[str | None, list[Rule]] = {}
    for rule in sorted(known, key=lambda rule: rule.id):
        index.setdefault(rule.after, []).append(rule)
    return index


def read(
    messages: Sequence[Message], known: Index, tools: Tools, from_messages: bool, learn_from: int = 0
) -> Reading:
    """Reads a transcript, and learns from its messages from the index `learn_from` on."""
    reading = Reading(known, tools, from_messages)
    for at, message in enumerate(messages):
        reading.add(message, at >= learn_from)
    return reading


def key_of(call: ToolUse) -> Hashable:
    """Returns a value that is equal for equal calls, as far as a rule could make them."""
    if isinstance(call.arguments, str):
        return call.name, None
    given = call.arguments.items()
    return call.name, frozenset((name, each if isinstance(each, str | int) else None) for name, each in given)
