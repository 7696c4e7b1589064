"""`gov.read_ahead`, which lists, switches, learns and exports the rules of read-ahead."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from governor_core._util import validate
from governor_core.engine.engine import Engine
from governor_core.read_ahead import learnt, rules
from governor_core.read_ahead.learnt import Learnt, Transcript
from governor_core.read_ahead.planning import Declared
from governor_core.read_ahead.rules import Evidence
from governor_core.transcript import Message


@dataclass(frozen=True, slots=True)
class LearntRule:
    """A rule of read-ahead, which says that one read tends to follow a result or a message.

    Attributes:
        id: The id to pass to `switch_off`, or to list in `ReadAhead(off=)`.
        after: The tool whose result it follows, or None for a user's message.
        tool: The tool that it calls.
        arguments: Each argument's path in that result, or its shape in the message.
        state: `"proven"` if it may fire in some situation, `"learning"` if it has too few cases to tell,
            `"unreliable"` if the model too often did otherwise, and `"off"` if it was switched off.
        evidence: What the model did, in each situation in which the rule applied.
    """

    id: str
    after: str | None
    tool: str
    arguments: Mapping[str, str]
    state: Literal["proven", "learning", "unreliable", "off"]
    evidence: Mapping[str, Evidence]


class ReadAheadRules:
    """The rules that read-ahead has learnt, as `Governor.read_ahead`.

    Each method waits for a shared store, and raises `StoreError` if it cannot be reached.
    """

    def __init__(self, engine: Engine) -> None:
        if (stage := engine.capabilities.read_ahead) is None:
            raise RuntimeError("read-ahead is off; give Governor(read_ahead=ReadAhead(tools=[...]))")
        self._settings, self._store = stage.settings, stage.rules
        self._declared = Declared(stage.settings, engine.services.declarations, None)

    def rules(self) -> list[LearntRule]:
        """Returns every rule. Those that could have saved the most model calls come first."""
        self._store.sync()
        view, listed = self._store.view, []
        for rule, situations in view.table.items():
            state: Literal["proven", "learning", "unreliable", "off"] = "learning"
            scores = [rules.evidence_for(situations, each) for each in situations]
            if rule.id in view.off:
                state = "off"
            elif any(each.is_proven(self._settings.min_rate) for each in scores):
                state = "proven"
            elif any(each.is_proven(0) for each in [*scores, *situations.values()]):
                state = "unreliable"
            listed.append(
                LearntRule(rule.id, rule.after, rule.tool, dict(rule.arguments), state, dict(situations))
            )
        return sorted(listed, key=lambda rule: (-sum(each.steps for each in rule.evidence.values()), rule.id))

    def switch_off(self, rule_id: str) -> None:
        """Stops a rule from firing, in every worker. Raises `LookupError` if there is no such rule."""
        self._switch(rule_id, False)

    def switch_on(self, rule_id: str) -> None:
        """Reverses `switch_off`."""
        if rule_id in self._settings.off:
            raise ValueError(f"the rule {rule_id!r} is listed in ReadAhead(off=); remove it there")
        self._switch(rule_id, True)

    def learn(self, conversations: Iterable[Transcript | Sequence[Message]]) -> None:
        """Learns from whole conversations, such as those that `insight.transcripts(path)` reads."""
        transcripts = [each if isinstance(each, Transcript) else Transcript(each) for each in conversations]
        for each in transcripts:
            if not isinstance(each.messages, list | tuple) or not all(
                isinstance(m, Message) for m in each.messages
            ):
                raise TypeError(
                    "learn takes conversations, each a list of Message objects. "
                    "For a log file, pass governor_core.insight.transcripts(path)"
                )
        self._store.sync()
        new = learnt.learn(
            transcripts, self._store.view.table, self._declared.tools, self._settings.from_messages
        )

        def change(totals: Learnt) -> None:
            totals.count(new.table)
            totals.unconfirmed |= new.unconfirmed
            totals.pending |= new.pending

        self._store.record(change)
        self._store.sync()

    def export(self) -> str:
        """Returns the proven rules as TOML, to be added to a policy file that has a `[read_ahead]` table."""
        proven, lines = {rule.id for rule in self.rules() if rule.state == "proven"}, []
        for rule, situations in sorted(self._store.view.table.items(), key=lambda each: str(each[0])):
            if rule.id in proven:
                fields = rules.to_fields(rule, situations)
                evidence = fields.pop("evidence")
                lines += ["", f"[[read_ahead.rules]]  # {rule.id}"]
                lines += [f"{name} = {_toml(value)}" for name, value in fields.items()]
                lines += [f"evidence.{_toml(name)} = {_toml(counts)}" for name, counts in evidence.items()]
        return "\n".join(lines) + "\n"

    def _switch(self, rule_id: str, is_on: bool) -> None:
        known = [rule.id for rule in self.rules()]
        if validate.text("a rule's id", rule_id) not in known:
            raise LookupError(f"there is no rule {rule_id!r}.{validate.suggestion(rule_id, known)}")
        self._store.record(lambda totals: totals.switches.update({rule_id: is_on}))
        self._store.sync()


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(name)} = {_toml(each)}" for name, each in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
