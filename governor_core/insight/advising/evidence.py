"""Records whether each tool's repeated calls gave the same result, in bounded memory."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from cachetools import LRUCache

from governor_core.insight.traces.call import TracedCall
from governor_core.outcome import NOTHING
from governor_core.policy import error_tests
from governor_core.telemetry.counters import MAX_TOOLS

# Where two equal calls were made: in one session, by one user, by two users, or by unknown users.
RepeatScope: TypeAlias = Literal["session", "user", "users", "sessions"]

_MAX_CALLS = 150_000
_SESSION_OVERHEAD = 8  # the memory of an empty session, measured in remembered calls
_MAX_IN_SESSION = 2000
_MAX_PATTERNS = 4000
_MAX_ARGUMENTS = 100
_SAMPLE_SIZE = 3


@dataclass
class ToolEvidence:
    """What the traces show about one tool.

    A repeat is a call with the same arguments as an earlier one, where both succeeded. It agrees if both
    gave the same result.

    Attributes:
        repeats: The number of repeats, by their scope and whether they agreed.
        between: Repeats within a session, by the tools that ran in between and whether they agreed.
        names_kept: The total size of the sets in `between`, which accepts no new set beyond a limit.
        failed_repeats: Calls that failed after an equal call had succeeded in the same session.
        arguments: The hashes of a few distinct sets of arguments.
        results: The hashes of a few distinct results.
        argument_names: The names of the arguments that it was given.
    """

    calls: int = 0
    failures: int = 0
    repeats: Counter[tuple[RepeatScope, bool]] = field(default_factory=Counter)
    between: Counter[tuple[frozenset[str], bool]] = field(default_factory=Counter)
    names_kept: int = 0
    failed_repeats: int = 0
    arguments: set[int] = field(default_factory=set)
    results: set[int] = field(default_factory=set)
    argument_names: dict[str, None] = field(default_factory=dict)

    @property
    def has_constant_result(self) -> bool:
        return len(self.arguments) >= _SAMPLE_SIZE and len(self.results) == 1


class _SeenCall(NamedTuple):
    """A remembered call: its position in the traces, the hash of its result, and its user."""

    number: int
    result: int
    user: str | None


class _Session:
    """Records when each tool and each call was last seen in one session."""

    def __init__(self) -> None:
        self.tools: dict[str, int] = {}
        self.calls: dict[int, _SeenCall] = {}

    def __len__(self) -> int:
        return len(self.calls)


class Evidence:
    """Collects a `ToolEvidence` for each tool from a stream of calls."""

    def __init__(self) -> None:
        self.tools: dict[str, ToolEvidence] = {}
        self.calls = self.served = 0
        self._seen: LRUCache[int, _SeenCall] = LRUCache(_MAX_CALLS)
        self._sessions: LRUCache[tuple[str, str | None], _Session] = LRUCache(_MAX_CALLS, _weight)

    def add(self, call: TracedCall) -> None:
        self.served += call.is_call and not call.ran
        if not (call.is_call and call.ran) or (call.tool not in self.tools and len(self.tools) >= MAX_TOOLS):
            return
        self.calls += 1
        tool = self.tools.get(call.tool) or self.tools.setdefault(call.tool, ToolEvidence())
        session = self._sessions.get((call.conversation, call.user))
        if session is None or len(session) > _MAX_IN_SESSION:
            session = _Session()
        failed = call.raised or error_tests.might_be_error(call.comparable)
        tool.calls += 1
        tool.failures += failed
        if not failed and len(tool.argument_names) < _MAX_ARGUMENTS:
            tool.argument_names.update(dict.fromkeys(call.args or ()))
        if call.args is not None and (failed or call.comparable is not NOTHING):
            self._compare(call, tool, session, failed)
        session.tools[call.tool] = self.calls
        self._sessions[call.conversation, call.user] = session

    def _compare(self, call: TracedCall, tool: ToolEvidence, session: _Session, failed: bool) -> None:
        """Compares a call with the latest equal one, preferring the same session and then the same user."""
        key = hash((call.tool, call.world, _hash(call.args)))
        if failed:
            tool.failed_repeats += session.calls.pop(key, None) is not None
            return
        now = _SeenCall(self.calls, _hash(call.comparable), call.user)
        for few, new in ((tool.arguments, key), (tool.results, now.result)):
            if len(few) < _SAMPLE_SIZE:
                few.add(new)
        if earlier := session.calls.get(key):
            _count_within_session(tool, session, earlier, now)
        else:
            own = None if call.user is None else self._seen.get(hash((key, call.user)))
            if earlier := own or self._seen.get(key):
                self._count_across_sessions(tool, earlier, now)
        session.calls[key] = self._seen[key] = now
        if call.user is not None:
            self._seen[hash((key, call.user))] = now

    def _count_across_sessions(self, tool: ToolEvidence, earlier: _SeenCall, now: _SeenCall) -> None:
        scope: RepeatScope = (
            "sessions"
            if None in (now.user, earlier.user)
            else "user"
            if now.user == earlier.user
            else "users"
        )
        tool.repeats[scope, earlier.result == now.result] += 1


def _count_within_session(tool: ToolEvidence, session: _Session, earlier: _SeenCall, now: _SeenCall) -> None:
    agreed = earlier.result == now.result
    tool.repeats["session", agreed] += 1
    between = frozenset(name for name, number in session.tools.items() if number > earlier.number)
    if (between, agreed) in tool.between or tool.names_kept + len(between) < _MAX_PATTERNS or not between:
        tool.names_kept += len(between) * ((between, agreed) not in tool.between)
        tool.between[between, agreed] += 1


def _weight(session: _Session) -> int:
    return min(len(session) + _SESSION_OVERHEAD, _MAX_CALLS)


def _hash(value: Any) -> int:
    return hash(value if type(value) is str else (json.dumps(value, sort_keys=True),))
