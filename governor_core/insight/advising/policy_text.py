"""Writes proposals as a policy file, with the reason for each in a comment."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence

from governor_core.api.policy_file import FORMAT
from governor_core.chain.route import MAX_NAME
from governor_core.insight.advising.evidence import ToolEvidence
from governor_core.insight.advising.proposals import Proposal, agreement
from governor_core.insight.overview import counted
from governor_core.keys.digests import Share
from governor_core.telemetry.display.table import printable

_WIDTH = 110
_VERDICTS = {"read": "Looks like a read", "poll": "Looks like a poll", "write": "A write", None: "Undecided"}


def can_be_declared(name: str) -> bool:
    is_text = name == name.encode(errors="replace").decode()
    return (
        is_text and bool(name.strip()) and len(name) <= MAX_NAME and not any(sign in name for sign in "*?[")
    )


def policy_text(
    heading: Sequence[str],
    proposals: Mapping[str, Proposal],
    traffic: Mapping[str, ToolEvidence],
    share: Share,
) -> str:
    """Returns the file, with the most used tools first. `share` is the widest that the user has accepted."""
    lines = [line for paragraph in heading for line in _comment(paragraph)] + ["", f"format = {FORMAT}"]
    evidence = {name: traffic.get(name) or ToolEvidence() for name in proposals}
    for name in sorted(proposals, key=lambda name: (-evidence[name].calls, name)):
        proposal = proposals[name]
        lines += ["", f"[tools.{_quoted(name)}]"]
        lines += _comment(f"{_VERDICTS[proposal.effect]}: {proposal.why}.", is_wrapped=False)
        lines += _comment(proposal.note or _traffic(proposal, evidence[name]), is_wrapped=False)
        lines += _keys(proposal, share)
    return "\n".join(lines) + "\n"


def _comment(text: str, *, is_wrapped: bool = True) -> list[str]:
    text = printable(text)
    lines = textwrap.wrap(text, _WIDTH, break_on_hyphens=False) if is_wrapped else [text]
    return [f"# {line}" for line in lines if line]


def _traffic(proposal: Proposal, evidence: ToolEvidence) -> str:
    if not evidence.calls:
        return ""
    agreed, repeats = agreement(evidence, "session", "user", "users", "sessions")
    calls = counted(evidence.calls, "call")
    if proposal.effect is None:
        return f"{calls}. Until you declare it, each one invalidates all of its user's results."
    if proposal.effect == "write" or not repeats:
        return f"{calls}."
    caution = " Share it only if any user may see any result." if proposal.share == "everyone" else ""
    return f"{calls}; {agreed:,} of {counted(repeats, 'repeat')} gave the same result.{caution}"


def _keys(proposal: Proposal, share: Share) -> Iterator[str]:
    """Yields a proposal's keys. A write's `effect` needs no acceptance, as an undeclared tool is a write."""
    is_write = proposal.effect == "write"
    keys = [(f'effect = "{proposal.effect}"', is_write or proposal.is_accepted)] if proposal.effect else []
    if proposal.effect == "read":
        keys.append((f"ttl = {proposal.ttl}", proposal.is_accepted))
        is_live = proposal.is_accepted and (share != "session" or proposal.share == share)
        keys.append((f'share = "{proposal.share_within(share if is_live else None)}"', is_live))
    if proposal.resources is not None:
        listed = ", ".join(map(_quoted, proposal.resources))
        keys.append((f"resources = [{listed}]", proposal.is_tried if is_write else proposal.is_accepted))
    for key, is_live in keys:
        yield key if is_live else f"# {key}"


def _quoted(text: str) -> str:
    """Returns text as a TOML string, with unprintable characters escaped."""
    return "".join(
        each if each.isprintable() else f"\\U{ord(each):08x}" for each in json.dumps(text, ensure_ascii=False)
    )
