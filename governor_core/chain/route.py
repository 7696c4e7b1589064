"""What is the same for all the calls of one tool under one policy."""

from governor_core.keys import digests, marks
from governor_core.policy import health_keys
from governor_core.policy.declarations import Policy
from governor_core.policy.effects import Read
from governor_core.policy.mark_templates import MarkTemplates
from governor_core.policy.tool import Tool
from governor_core.telemetry.counters import Counts

MAX_NAME = 200

_KEY_FORMAT = "1"


class Route:
    """A tool, its policy, and what follows from the two.

    Attributes:
        undeclared: Why the tool is treated as undeclared, if it is.
        counts: The tool's counters.
        on_trial: Whether shadow mode applies to this tool by name.
        identity: For a read, the start of its cache keys.
        is_keyed_by_arguments: Whether that, a call's digest and the audience are the whole key.
    """

    def __init__(
        self, tool: Tool, policy: Policy, undeclared: str | None, counts: Counts, on_trial: bool = False
    ) -> None:
        self.tool = tool
        self.name = tool.name[:MAX_NAME]
        self.policy = policy
        self.undeclared = undeclared
        self.counts = counts
        self.on_trial = on_trial
        self.marking = MarkTemplates(policy)
        self.health_key = health_keys.key_of(tool, policy)
        if isinstance(policy, Read):
            self.identity = _identity(tool, policy)
            self.is_keyed_by_arguments = _is_keyed_by_arguments(tool, policy)
            self.tool_mark = marks.of_tool(tool.name)


def _identity(tool: Tool, read: Read) -> str:
    """Includes the declared resources, because an entry watches only those that it was stored with."""
    declared = (
        ["unknown"] if read.resources is None else [each for each in read.resources if isinstance(each, str)]
    )
    return digests.digest_of(_KEY_FORMAT, tool.schema, read.origin or tool.origin, read.version, *declared)


def _is_keyed_by_arguments(tool: Tool, read: Read) -> bool:
    templates = read._templates
    if tool.injects or len(templates) != len(read.resources or ()):
        return False
    return all(not each.may_be_a_file and each.arguments.isdisjoint(read.ignore) for each in templates)
