"""All that has been learnt, as plain data that can be added up, and its stored form in format 1."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from governor_core.keys.digests import digest_of
from governor_core.read_ahead import learner, rules
from governor_core.read_ahead.rules import Rule, Table
from governor_core.transcript import Message

FORMAT = 1
MAX_RULES = 300
_MAX_UNCONFIRMED = 2000
# A key that so many users' results have is a field's name, and no user's value.
_USERS_NEEDED = 3


class Transcript(NamedTuple):
    """One logged conversation. Without a `user`, it counts as a user of its own."""

    messages: Sequence[Message]
    user: str | None = None


@dataclass
class Learnt:
    """Rules with their evidence, or a change to them.

    Attributes:
        unconfirmed: For each rule whose paths could still hold a user's value, by its id alone, a few bits
            of a digest of each user who has shown it.
        pending: Those rules themselves. They stay in the process, and are never stored.
        switches: Whether each rule that a user has switched is on, by its id.
    """

    table: Table = field(default_factory=dict)
    unconfirmed: dict[str, list[str]] = field(default_factory=dict)
    pending: dict[str, Rule] = field(default_factory=dict)
    switches: dict[str, bool] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.table or self.unconfirmed or self.switches)

    def note(self, shown: Iterable[Rule], user: str) -> None:
        """Notes that one user's conversation has shown these rules."""
        for rule in shown:
            if rule.has_only_known_words:
                self.table.setdefault(rule, {})
            elif rule.id in self.pending or len(self.pending) < _MAX_UNCONFIRMED:
                self.pending[rule.id] = rule
                self.unconfirmed[rule.id] = _joined(
                    self.unconfirmed.get(rule.id), [digest_of(rule.id, user)[:2]]
                )

    def count(self, evidence: Table) -> None:
        """Adds evidence in place."""
        for rule, situations in evidence.items():
            for situation, each in situations.items():
                rules.add(self.table, rule, situation, each)

    def plus(self, new: "Learnt") -> "Learnt":
        """Returns these totals after a change. A rule that enough users have shown joins the table."""
        unconfirmed, confirmed = dict(self.unconfirmed), Table()
        for name, users in new.unconfirmed.items():
            unconfirmed[name] = _joined(unconfirmed.pop(name, None), users)
            if len(unconfirmed[name]) >= _USERS_NEEDED:
                confirmed[new.pending[name]] = {}
                del unconfirmed[name]
        table = rules.merged(self.table, confirmed | new.table)
        if len(table) > MAX_RULES:
            # The newest stay too, or a full table could never learn another rule.
            newest = list(table)[-MAX_RULES // 5 :]
            best = sorted(table, key=lambda rule: -sum(each.steps for each in table[rule].values()))
            kept = set(list(dict.fromkeys([*newest, *best]))[:MAX_RULES])
            table = {rule: situations for rule, situations in table.items() if rule in kept}
        unconfirmed = dict(list(unconfirmed.items())[-_MAX_UNCONFIRMED:])
        return Learnt(table, unconfirmed, {}, self.switches | new.switches)

    def to_fields(self) -> dict[str, Any]:
        listed = [rules.to_fields(*each) for each in self.table.items()]
        return {"format": FORMAT, "rules": listed, "unconfirmed": self.unconfirmed, "switches": self.switches}

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        return cls(
            rules.from_fields(fields["rules"]), dict(fields["unconfirmed"]), {}, dict(fields["switches"])
        )


def learn(
    transcripts: Sequence[Transcript], known: Iterable[Rule], tools: learner.Tools, from_messages: bool
) -> Learnt:
    """Returns what these conversations teach. One pass finds the rules, and a second scores them."""
    new = Learnt()
    named = [(each.messages, each.user or f"conversation {at}") for at, each in enumerate(transcripts)]
    for messages, user in named:
        new.note(learner.read(messages, {}, tools, from_messages).shown, user)
    index = learner.index_of({*known, *Learnt().plus(new).table})
    for messages, user in named:
        new.count(rules.of_user(learner.read(messages, index, tools, from_messages).evidence, user))
    return new


def _joined(users: list[str] | None, others: list[str]) -> list[str]:
    return sorted({*(users or ()), *others})[:_USERS_NEEDED]
