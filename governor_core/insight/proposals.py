"""Proposes a declaration for each tool from the evidence in traces. No rule looks at a tool's name."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from governor_core.insight.evidence import RepeatScope, ToolEvidence
from governor_core.keys.digests import Share

_TTL = 300
_FEW = 3
_MANY = 10
_MOSTLY = 0.8


@dataclass
class Proposal:
    """The proposed declaration for one tool.

    Attributes:
        suspects: The tools that best explain its changed results within a session, with a count for each.
        lost_hits: The hits that it would cost: agreeing repeats of proposed reads between which it ran.
    """

    effect: Literal["read", "poll", "write"] | None = None
    why: str = "too few repeats to tell"
    share: Share = "session"
    ttl: int = _TTL
    resources: list[str] = field(default_factory=list)
    suspects: Counter[str] = field(default_factory=Counter)
    lost_hits: int = 0


def propose(tools: Mapping[str, ToolEvidence]) -> dict[str, Proposal]:
    """Finds the writes first, then classifies the other tools, and then infers the reads' resources."""
    proposals = {name: Proposal() for name in tools}
    for name, evidence in tools.items():
        if not _changes_by_itself(evidence):
            proposals[name].suspects = _suspects(evidence, tools)
    for name, proposal in proposals.items():
        for other, blamed in proposal.suspects.items():
            if blamed >= _FEW or 2 * blamed >= _ran_between(tools[name], other):
                proposals[other].effect, proposals[other].why = "write", "other results changed after it ran"
    for name, proposal in proposals.items():
        if proposal.effect is None:
            _classify(proposal, tools[name])
    for name, proposal in proposals.items():
        if proposal.effect == "read":
            _add_lost_hits(name, tools[name], proposals)
            _infer_resources(proposal, tools[name], proposals)
    return proposals


def _changes_by_itself(evidence: ToolEvidence) -> bool:
    """Returns whether a tool's result often changed with no other tool running in between."""
    changed = evidence.between[frozenset(), False]
    return changed > 0 and changed >= (1 - _MOSTLY) * evidence.between[frozenset(), True]


def _ran_between(evidence: ToolEvidence, other: str) -> int:
    return sum(count for (between, _), count in evidence.between.items() if other in between)


def _suspects(evidence: ToolEvidence, tools: Mapping[str, ToolEvidence]) -> Counter[str]:
    """Greedily picks the tools that ran in the most unexplained disagreements and the fewest agreements."""
    unexplained = {
        between: count for (between, agreed), count in evidence.between.items() if between and not agreed
    }
    seen = {other: _ran_between(evidence, other) for other in frozenset().union(*unexplained)}
    found: Counter[str] = Counter()
    while unexplained:
        blame: Counter[str] = Counter()
        for between, count in unexplained.items():
            blame.update(dict.fromkeys(between, count))
        likeliest = max(
            sorted(blame),
            key=lambda name: (blame[name] ** 2 / seen[name], -tools[name].repeats["session", True]),
        )
        found[likeliest] = blame[likeliest]
        unexplained = {between: count for between, count in unexplained.items() if likeliest not in between}
    return found


def _classify(proposal: Proposal, evidence: ToolEvidence) -> None:
    """Proposes a poll, a read or nothing for a tool that is not suspected of being a write."""
    within = evidence.repeats["session", True]
    agreed, repeats = _agreement(evidence, "user", "users", "sessions")
    if _changes_by_itself(evidence):
        proposal.effect, proposal.why = (
            "poll",
            "its result changed with nothing in between: a poll or a write",
        )
    elif evidence.has_constant_result:
        proposal.why = "it gave one result whatever its arguments, as a write's acknowledgement does"
    elif evidence.failed_repeats > (1 - _MOSTLY) * within:
        proposal.why = "a repeat failed where the first call had worked, as a write's does"
    elif (
        (within and within + agreed >= 2) or _mostly(agreed, repeats) or _widest_share(evidence) != "session"
    ):
        proposal.effect = "read"
        proposal.why = (
            "its repeats agreed" if within else "its repeats agreed between sessions, as a write's can"
        )
        proposal.share = _widest_share(evidence)
        if proposal.share != "session" and evidence.soonest_change is not None:
            proposal.ttl = max(1, min(_TTL, int(evidence.soonest_change / 2)))
    elif repeats >= _FEW:
        proposal.why = "its repeats disagreed between sessions"


def _agreement(evidence: ToolEvidence, *scopes: RepeatScope) -> tuple[int, int]:
    """Returns how many repeats in these scopes agreed, and how many there were."""
    agreed = sum(evidence.repeats[scope, True] for scope in scopes)
    return agreed, agreed + sum(evidence.repeats[scope, False] for scope in scopes)


def _widest_share(evidence: ToolEvidence) -> Share:
    """Returns the widest `share` that the evidence supports."""
    agreed, repeats = _agreement(evidence, "users")
    if agreed == repeats >= _MANY:
        return "everyone"
    return "user" if _mostly(*_agreement(evidence, "user")) else "session"


def _mostly(agreed: int, repeats: int) -> bool:
    return agreed >= max(_FEW, _MOSTLY * repeats)


def _add_lost_hits(name: str, evidence: ToolEvidence, proposals: Mapping[str, Proposal]) -> None:
    for (between, agreed), count in evidence.between.items():
        for other in between - {name} if agreed else ():
            proposals[other].lost_hits += count


def _infer_resources(proposal: Proposal, evidence: ToolEvidence, proposals: Mapping[str, Proposal]) -> None:
    """Proposes a resource from an argument that a read shared with each suspected write, every time."""
    for argument in sorted({name for _, name in evidence.linked if name.isidentifier()}):
        if proposal.suspects and all(
            proposals[other].effect == "write" and evidence.linked[other, argument] >= blamed
            for other, blamed in proposal.suspects.items()
        ):
            template = f"{argument}:{{{argument}}}"
            for each in (proposal, *(proposals[other] for other in proposal.suspects)):
                each.resources = sorted({*each.resources, template})
            return
