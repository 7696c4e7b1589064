"""A rule, the counts that support it, and the decision whether it pays."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import Any, NamedTuple, TypeAlias

from governor_core._util import validate
from governor_core.keys.digests import digest_of
from governor_core.read_ahead import places

MIN_CASES = 5
# One customer's habits must not prove a rule for all the others.
_MIN_USERS, _CASES_PER_USER, _USER_BITS = 3, 2, 32
# Counts are scaled down to this many cases, so that recent ones can outweigh the old.
MAX_CASES = 100

# Prices, as multiples of that of an input token, and two typical sizes.
_CACHED, _NEW, _OUTPUT = 0.1, 1.25, 5
_CALL_CHARACTERS = 120
_LATER_STEPS = 5

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_COMMON_WORDS = frozenset("id data item result record row value list entrie".split())


@dataclass(frozen=True)
class Rule:
    """After a result of `after`, `tool` is called with arguments from these places in it.

    Attributes:
        after: A tool's name, or None for a user's message.
        arguments: Each argument's name, with its path in the result or its shape in the message.
        punctuation: The signs that the values hold. A value with other signs does not fit the rule.
    """

    after: str | None
    tool: str
    arguments: tuple[tuple[str, str], ...]
    punctuation: str = ""

    @cached_property
    def id(self) -> str:
        """A short name that is the same in every process."""
        places_ = (each for pair in self.arguments for each in pair)
        return digest_of(self.after, self.tool, self.punctuation, *places_)[:12]

    @cached_property
    def is_of_list(self) -> bool:
        """Whether it makes one call for each item of a list in a result."""
        return any("*" in place for _, place in self.arguments)

    @property
    def has_only_known_words(self) -> bool:
        """Whether its paths use only words of its tools' and arguments' names, and so name nobody."""
        known = _words([self.after or "", self.tool, *dict(self.arguments)]) | _COMMON_WORDS
        return _words(key for _, path in self.arguments for key in places.fields_in(path)) <= known

    def __str__(self) -> str:
        arguments = ", ".join(f"{name}={place}" for name, place in self.arguments)
        return f"{self.after or '(a message)'} -> {self.tool}({arguments})"


class Evidence(NamedTuple):
    """What the model did where a rule applied and the governor left the step to it.

    Attributes:
        cases: The steps at which the rule applied.
        calls: The calls that it would have made in them.
        wanted: Those of the calls that the model went on to make.
        steps: The model calls that did nothing else.
        characters: The total length of the wanted calls' results.
        users: A bit for each user who had a case. All users share 32 bits, so it identifies nobody.
    """

    cases: float = 0
    calls: float = 0
    wanted: float = 0
    steps: float = 0
    characters: float = 0
    users: int = 0

    @property
    def rate(self) -> float:
        """The share of the calls that were wanted."""
        return min(1.0, self.wanted / self.calls) if self.calls > 0 else 0.0

    @property
    def steps_per_call(self) -> float:
        """The model calls that one call made ahead is expected to save."""
        return min(1.0, self.steps / self.calls) if self.calls > 0 else 0.0

    @property
    def result_size(self) -> float:
        """The mean length of a result."""
        return self.characters / self.wanted if self.wanted > 0 else 0.0

    def plus(self, other: "Evidence", weight: float = 1) -> "Evidence":
        counts = (mine + weight * theirs for mine, theirs in zip(self[:-1], other[:-1], strict=True))
        return Evidence._make((*counts, self.users | other.users))

    def is_proven(self, min_rate: float) -> bool:
        return self.cases >= MIN_CASES and self.rate >= min_rate

    def pays(self, request_characters: int) -> bool:
        """Whether the model calls saved are worth more than the unwanted results, beside a prompt cache."""
        saved = self.steps_per_call * (_CACHED * request_characters + _OUTPUT * _CALL_CHARACTERS)
        return saved > (1 - self.rate) * self.result_size * (_NEW + _CACHED * _LATER_STEPS)


# Each rule's evidence, by the situation in which it applied.
Table: TypeAlias = dict[Rule, dict[str, Evidence]]


def add(table: Table, rule: Rule, situation: str, evidence: Evidence) -> None:
    """Adds evidence to a table in place."""
    situations = table.setdefault(rule, {})
    situations[situation] = situations.get(situation, Evidence()).plus(evidence)


def of_user(table: Table, user: str) -> Table:
    """Returns a table's evidence, marked as coming from one user."""
    bit = 1 << int(digest_of(user)[:8], 16) % _USER_BITS
    return {
        rule: {name: each._replace(users=bit * (each.cases > 0)) for name, each in situations.items()}
        for rule, situations in table.items()
    }


def evidence_for(situations: Mapping[str, Evidence], situation: str) -> Evidence:
    """Returns a situation's evidence, or none if too few of the rule's users have shown it."""
    everyone = reduce(or_, (each.users for each in situations.values()), 0)
    needed = min(_MIN_USERS, everyone.bit_count())
    own = situations.get(situation, Evidence())
    if own.cases > 0 and own.users.bit_count() < needed:
        counted = _CASES_PER_USER * max(1, own.users.bit_count())
        own = Evidence().plus(own, min(1, counted / own.cases))
    evidence = _filled_up(own, situation, situations)
    return evidence if evidence.users.bit_count() >= needed else Evidence()


def _filled_up(own: Evidence, situation: str, situations: Mapping[str, Evidence]) -> Evidence:
    """A situation with few cases borrows from the situations most like it.

    A situation lists its traits by importance, so those that begin with the same traits are the most alike.
    """
    if own.cases >= MIN_CASES:
        return own
    traits = situation.split(", ")
    for length in range(len(traits) - 1, 0, -1):
        alike = Evidence()
        for other, evidence in situations.items():
            if other != situation and other.split(", ")[:length] == traits[:length]:
                alike = alike.plus(evidence)
        if own.cases + alike.cases >= MIN_CASES:
            return own.plus(alike, min(1, (MIN_CASES + 0.01 - own.cases) / alike.cases))
    return own


def merged(old: Table, new: Table) -> Table:
    """Returns the sum of two tables, with each count kept between 0 and that of `MAX_CASES` cases."""
    table = dict(old)
    for rule, situations in new.items():
        table[rule] = dict(old.get(rule, {}))
        for situation, evidence in situations.items():
            total = table[rule].get(situation, Evidence()).plus(evidence)
            scale = MAX_CASES / max(total.cases, MAX_CASES)
            counts = (max(0, round(each * scale, 3)) for each in total[:-1])
            table[rule][situation] = Evidence._make((*counts, total.users))
    return table


def with_preset(learnt: Table, preset: Table) -> Table:
    """Adds the rules of a policy file, whose evidence counts for less as live evidence grows."""
    table = dict(learnt)
    for rule, situations in preset.items():
        table[rule] = dict(learnt.get(rule, {}))
        for situation, evidence in situations.items():
            live = table[rule].get(situation, Evidence())
            table[rule][situation] = live.plus(evidence, max(0, 1 - 2 * live.cases / MAX_CASES))
    return table


def to_fields(rule: Rule, situations: Mapping[str, Evidence]) -> dict[str, Any]:
    """Returns a rule as the store and the policy file hold it."""
    return {
        **({} if rule.after is None else {"after": rule.after}),
        "tool": rule.tool,
        "arguments": dict(rule.arguments),
        "punctuation": rule.punctuation,
        "evidence": {situation: list(each) for situation, each in sorted(situations.items())},
    }


def from_fields(given: Iterable[object]) -> Table:
    """Reads what `to_fields` returned. Raises `TypeError` or `ValueError`, naming what is wrong."""
    table: Table = {}
    for number, fields in enumerate(given, 1):
        what = f"rule {number}"
        if not isinstance(fields, Mapping):
            raise TypeError(f"{what} must be a table, as gov.read_ahead.export() writes; got {fields!r}")
        for name in fields:
            validate.choice(
                f"a key of {what}", name, ("after", "tool", "arguments", "punctuation", "evidence")
            )
        arguments, evidence = fields.get("arguments", {}), fields.get("evidence")
        if not isinstance(arguments, Mapping) or not isinstance(evidence, Mapping):
            raise TypeError(f"{what} needs arguments and evidence to be tables")
        if not isinstance(punctuation := fields.get("punctuation", ""), str):
            raise TypeError(f"the punctuation of {what} must be a string; got {punctuation!r}")
        rule = Rule(
            validate.text(f"'after' in {what}", fields["after"]) if "after" in fields else None,
            validate.text(f"the tool of {what}", fields.get("tool")),
            tuple(sorted((name, validate.text(f"a place in {what}", at)) for name, at in arguments.items())),
            punctuation,
        )
        table[rule] = {situation: _evidence(what, counts) for situation, counts in evidence.items()}
    return table


def _evidence(what: str, counts: object) -> Evidence:
    if (
        not isinstance(counts, list | tuple)
        or len(counts) not in (len(Evidence._fields) - 1, len(Evidence._fields))  # `users` is optional
        or not all(type(each) in (int, float) and 0 <= each < 1e15 for each in counts)
        or type(Evidence(*counts).users) is not int
    ):
        raise ValueError(
            f"the evidence of {what} must be lists of {', '.join(Evidence._fields)}; got {counts!r}"
        )
    return Evidence(*counts)


def verbs_of(names: Iterable[str]) -> frozenset[str]:
    """Returns the first word of each of these tools' names."""
    return frozenset(found[0].lower() for name in names if (found := _WORDS.search(name)))


def _words(names: Iterable[str]) -> set[str]:
    return {word.lower().removesuffix("s") for name in names for word in _WORDS.findall(name)}
