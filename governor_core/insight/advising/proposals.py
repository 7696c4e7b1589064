"""Proposes each tool's effect, sharing and lifetime, from its definition and its traffic."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from governor_core.insight.advising import wording
from governor_core.insight.advising.definitions import Definition
from governor_core.insight.advising.evidence import RepeatScope, ToolEvidence
from governor_core.insight.advising.wording import EffectName, Verdict
from governor_core.keys.digests import Share, narrowest

_TTL, _RECENT_TTL = 300, 30
FEW = 3
MANY = 10
_MOSTLY = 0.8


@dataclass
class Proposal:
    """The proposed declaration for one tool.

    Attributes:
        resources: Its templates, or None if they are unknown.
        is_accepted: Whether the user has accepted it as a read.
        is_tried: Whether the traces support a write's resources, by showing what it takes and returns.
        note: What the simulation changed about it.
    """

    effect: EffectName | None = None
    why: str = ""
    share: Share = "session"
    ttl: int = _TTL
    resources: list[str] | None = None
    is_accepted: bool = False
    is_tried: bool = False
    note: str = ""

    def add(self, templates: Iterable[str]) -> None:
        """Adds resources, and drops any that a whole kind covers."""
        listed = dict.fromkeys([*(self.resources or ()), *templates])
        self.resources = [each for each in listed if ":" not in each or each.partition(":")[0] not in listed]

    def share_within(self, accepted: Share | None) -> Share:
        return narrowest(self.share, accepted or self.share)


def propose(tools: Mapping[str, Definition], traffic: Mapping[str, ToolEvidence]) -> dict[str, Proposal]:
    """Starts from what each tool says. Traffic can overrule a read, and decides where a tool says nothing."""
    said = {name: wording.judge(tool) for name, tool in tools.items()}
    changed = _changed_results(said, traffic)
    proposals = {}
    for name, tool in tools.items():
        evidence = traffic.get(name) or ToolEvidence()
        proposal = proposals[name] = Proposal(*_weighed(said[name], evidence, changed.get(name)))
        proposal.is_tried = evidence.calls > evidence.failures
        if proposal.effect == "read":
            proposal.share = _widest_share(tool, evidence)
            proposal.ttl = _RECENT_TTL if wording.is_recent(tool) else _TTL
    return proposals


def _weighed(said: Verdict, evidence: ToolEvidence, changed: str | None) -> Verdict:
    """Weighs a tool's own words against its traffic. `changed` is a tool whose results it seems to change."""
    if said.effect in ("write", "poll"):
        return said
    if changed is not None:
        why = f"the result of {changed} changed after it ran"
        return Verdict(None, f"{said.why}, but {why}") if said.effect else Verdict("write", why)
    if _changes_by_itself(evidence):
        return Verdict("poll", "its result changed with no other call in between")
    within = evidence.repeats["session", True]
    if evidence.failed_repeats > (1 - _MOSTLY) * within and (
        said.effect is None or evidence.failed_repeats >= FEW
    ):
        return Verdict(None, "a repeat failed where the first call had worked, as a write's does")
    if said.why:
        return said
    if evidence.has_constant_result:
        return Verdict(None, "it gave one result whatever its arguments, as a write does")
    # A write answers alike in sessions that begin from the same state, so unknown users do not count.
    if within >= 2 or _mostly(*agreement(evidence, "user")) or _mostly(*agreement(evidence, "users")):
        return Verdict("read", "its repeats agreed, though a write's can too")
    return Verdict(None, "nothing shows what it does")


def _changed_results(said: Mapping[str, Verdict], traffic: Mapping[str, ToolEvidence]) -> dict[str, str]:
    """Returns the tools that seem to change the results of another, each with one such other."""
    found = {}
    for name, evidence in traffic.items():
        if name not in said or said[name].effect in ("write", "poll") or _changes_by_itself(evidence):
            continue
        for other, blamed in _suspects(evidence, said, traffic).items():
            is_mostly_blamed = 2 * blamed >= _ran_between(evidence, other)
            if said.get(other, Verdict()).effect == "read":
                is_likely = blamed >= FEW and is_mostly_blamed
            else:
                is_likely = blamed >= FEW or is_mostly_blamed
            if is_likely:
                found[other] = name
    return found


def _changes_by_itself(evidence: ToolEvidence) -> bool:
    """Returns whether a tool's result often changed with no other tool running in between."""
    changed = evidence.between[frozenset(), False]
    return changed > 0 and changed >= (1 - _MOSTLY) * evidence.between[frozenset(), True]


def _ran_between(evidence: ToolEvidence, other: str) -> int:
    return sum(count for (between, _), count in evidence.between.items() if other in between)


def _suspects(
    evidence: ToolEvidence, said: Mapping[str, Verdict], traffic: Mapping[str, ToolEvidence]
) -> Counter[str]:
    """Greedily picks the tools that ran in the most unexplained disagreements and the fewest agreements."""
    unexplained: Counter[frozenset[str]] = Counter()
    for (between, agreed), count in evidence.between.items():
        effects = {name: said.get(name, Verdict()).effect for name in between}
        if between and not agreed and "write" not in effects.values():
            unexplained[frozenset(name for name in between if effects[name] != "read") or between] += count
    seen = {other: _ran_between(evidence, other) for other in frozenset().union(*unexplained)}
    found: Counter[str] = Counter()
    while unexplained:
        blame: Counter[str] = Counter()
        for between, count in unexplained.items():
            blame.update(dict.fromkeys(between, count))
        likeliest = max(
            sorted(blame),
            key=lambda name: (blame[name] ** 2 / seen[name], -traffic[name].repeats["session", True]),
        )
        found[likeliest] = blame[likeliest]
        unexplained = Counter({each: count for each, count in unexplained.items() if likeliest not in each})
    return found


def agreement(evidence: ToolEvidence, *scopes: RepeatScope) -> tuple[int, int]:
    """Returns how many repeats in these scopes agreed, and how many there were."""
    agreed = sum(evidence.repeats[scope, True] for scope in scopes)
    return agreed, agreed + sum(evidence.repeats[scope, False] for scope in scopes)


def _widest_share(tool: Definition, evidence: ToolEvidence) -> Share:
    """Returns the widest `share` that the evidence supports."""
    agreed, repeats = agreement(evidence, "users")
    if agreed == repeats and not wording.is_personal(tool):
        # Sessions of unknown users may all be one person's, so there the arguments must decide the result.
        is_keyed = len(evidence.arguments) > 1 and len(evidence.results) > 1
        unknown = agreement(evidence, "sessions")
        if agreed >= MANY or (is_keyed and unknown[0] >= MANY and _mostly(*unknown)):
            return "everyone"
    # A user's own writes explain many changes. The simulation narrows the share again if they do not.
    agreed, repeats = agreement(evidence, "user")
    return "user" if agreed >= FEW and 2 * agreed > repeats else "session"


def _mostly(agreed: int, repeats: int) -> bool:
    return agreed >= max(FEW, _MOSTLY * repeats)
