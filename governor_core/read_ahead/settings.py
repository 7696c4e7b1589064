"""The settings of read-ahead."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from governor_core._util import validate
from governor_core.keys.digests import digest_of
from governor_core.read_ahead.rules import from_fields


class ReadAhead:
    """Learns which reads follow which results, and makes those calls without asking the model.

    Pass it as `Governor(read_ahead=)`. Each pattern that it learns is a rule, which
    `gov.read_ahead.rules()` lists.

    Args:
        tools: The names or globs of the tools that may be called ahead. Each must also be declared `Read`.
        from_messages: Also takes ids from the user's own words. The model can then no longer refuse a
            lookup, so the tool must check permissions itself.
        min_rate: A rule fires only if the model went on to make at least this share of its calls.
        hold_back: The share of conversations that are left to the model, so that rules keep being checked.
        max_calls: The most calls in one step.
        max_steps: The most steps in a row.
        max_characters: The most text that the results of these calls may add to one turn.
        rules: Rules to start from, as `gov.read_ahead.export()` writes them for the policy file.
        off: The ids of rules that never fire.
    """

    def __init__(
        self,
        tools: str | Iterable[str],
        *,
        from_messages: bool = False,
        min_rate: float = 0.55,
        hold_back: float = 0.05,
        max_calls: int = 8,
        max_steps: int = 4,
        max_characters: int = 20_000,
        rules: Iterable[Mapping[str, Any]] = (),
        off: str | Iterable[str] = (),
    ) -> None:
        self.tools = validate.texts("ReadAhead(tools=)", tools)
        if not self.tools:
            raise ValueError("ReadAhead(tools=) must name at least one tool, such as ['get_*']")
        self.from_messages = validate.flag("from_messages", from_messages)
        self.min_rate = validate.fraction("min_rate", min_rate)
        self.hold_back = validate.fraction("hold_back", hold_back)
        self.max_calls = validate.count("max_calls", max_calls)
        self.max_steps = validate.count("max_steps", max_steps)
        self.max_characters = validate.count("max_characters", max_characters)
        if not isinstance(rules, list | tuple):
            raise TypeError(f"rules must be a list, as gov.read_ahead.export() writes; got {rules!r}")
        self.rules = from_fields(rules)
        self.off = frozenset(validate.texts("off", off))

    def names(self, tool: str) -> bool:
        """Returns whether `tools` names this tool."""
        return any(tool == each or fnmatchcase(tool, each) for each in self.tools)

    def holds_back(self, user: str | None, conversation: str) -> bool:
        """Returns whether a conversation is left to the model. Every worker gets the same answer."""
        return int(digest_of("read_ahead", user, conversation)[:8], 16) < self.hold_back * 16**8

    def __repr__(self) -> str:
        return f"ReadAhead(tools={list(self.tools)!r}, from_messages={self.from_messages})"
