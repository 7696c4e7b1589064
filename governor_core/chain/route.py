"""All that is the same for the calls of one tool under one policy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from governor_core.keys import digests, marks
from governor_core.policy import health_keys
from governor_core.policy.declarations import Policy
from governor_core.policy.effects import Read
from governor_core.policy.mark_templates import MarkTemplates
from governor_core.policy.tool import Tool
from governor_core.stores.memory import Slot
from governor_core.telemetry.counters import Counts

MAX_NAME = 200

_KEY_FORMAT = "1"


@dataclass(slots=True)
class HitMemo:
    """A call that was a hit: its digest, and one audience with its key and any slot."""

    digest: str
    audience: str
    key: str
    slot: Slot | None


class Route:
    """A tool, its policy, and what follows from the two.

    Attributes:
        doubt: Why the tool is treated as undeclared, if it is.
        identity: For a read, the start of its keys.
        is_keyed_by_arguments: Whether that and a call's digest are all of its key, but for the audience.
        is_fixed: Whether it holds for every call of the tool. If not, a function declares each.
        chain: The stages of a call that no other is making, once there has been one.
        is_quick: Whether the shortcut may serve it.
        known: The shortcut's memo of calls.
    """

    counts: Counts

    def __init__(self, tool: Tool, policy: Policy, bypass_reason: str | None = None) -> None:
        self.tool = tool
        self.name = tool.name[:MAX_NAME]
        self.policy = policy
        self.bypass_reason = bypass_reason
        self.marking = MarkTemplates(policy)
        self.health_key = health_keys.key_of(tool, policy)
        self.is_fixed, self.is_on, self.is_quick = True, True, False
        self.chain: Callable[[Any], Any] | None = None
        self.known: dict[bytes, HitMemo] = {}
        self.batch = None
        if isinstance(policy, Read):
            self.batch, self.share = policy.batch, policy.share
            self.identity = _identity(tool, policy)
            self.is_keyed_by_arguments = _is_keyed_by_arguments(tool, policy)
            self.tool_mark = marks.of_tool(tool.name)


def _identity(tool: Tool, read: Read) -> str:
    """The declared resources are in it, as an entry watches those it was stored with."""
    declared = (
        ["unknown"] if read.resources is None else [each for each in read.resources if isinstance(each, str)]
    )
    return digests.digest_of(_KEY_FORMAT, tool.schema, read.origin or tool.origin, read.version, *declared)


def _is_keyed_by_arguments(tool: Tool, read: Read) -> bool:
    templates = read._templates
    if tool.injects or len(templates) != len(read.resources or ()):
        return False
    return all(not each.may_be_a_file and each.arguments.isdisjoint(read.ignore) for each in templates)
