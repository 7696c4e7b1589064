"""Writes a policy file from traces, with the evidence in its comments."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping

from governor_core.api.policy_file import FORMAT
from governor_core.chain.route import MAX_NAME
from governor_core.insight.evidence import Evidence, RepeatScope, ToolEvidence
from governor_core.insight.proposals import Proposal, propose
from governor_core.insight.traces.reader import Progress, Traces, read
from governor_core.telemetry.display.table import printable

_PREAMBLE = """\
# Repeats that agree do not prove a tool free of side effects, and a write declared as a read will be skipped.
# So each proposed read is commented out. Accept one only if you know that the tool changes nothing, and widen
# `share` only if its result is the same for all who would get it. Then check with `governor simulate`."""
_SCOPE_LABELS: dict[RepeatScope, str] = {
    "session": "within a session",
    "user": "between one user's sessions",
    "users": "between users",
    "sessions": "between sessions of unknown users",
}


def advise(traces: Traces, *, progress: Progress | None = None) -> str:
    """Returns the text of a valid policy file, in which every proposed read is commented out.

    Raises `TraceError` or `OSError`.

    Args:
        traces: The path of a trace file, or several paths.
        progress: A function that is called with the number of bytes read since its last call.
    """
    evidence = gather(traces, progress)
    proposals = propose(evidence.tools)
    lines = [f"# Advice from {evidence.calls:,} calls of {len(evidence.tools):,} tools.", _PREAMBLE]
    if evidence.served:
        lines.append(
            f"# {evidence.served:,} more calls did not run, and show nothing. Record in shadow mode."
        )
    lines += [_costliest(proposals), "", f"format = {FORMAT}"]
    for name, tool in sorted(evidence.tools.items(), key=lambda item: (-item[1].calls, item[0])):
        if _can_be_declared(name):
            lines += [
                "",
                f"[tools.{_quoted(name)}]",
                *_evidence_comments(tool, proposals[name]),
                *_toml_keys(proposals[name]),
            ]
        else:
            lines += [
                "",
                f"# Left out, as its name is empty, too long or a glob: {_listed({name: tool.calls})}",
            ]
    return "\n".join(lines) + "\n"


def gather(traces: Traces, progress: Progress | None = None) -> Evidence:
    evidence = Evidence()
    for call in read(traces, progress):
        evidence.add(call)
    return evidence


def _costliest(proposals: Mapping[str, Proposal]) -> str:
    """Returns a comment that names the undeclared tools that cost the most hits."""
    costs = Counter(
        {name: each.lost_hits for name, each in proposals.items() if each.lost_hits and each.effect != "read"}
    )
    if not costs:
        return "# No tool that would stay undeclared costs a hit within a session."
    return (
        f"# Undeclared tools that cost the most hits: {_listed(costs)}.\n"
        "# Each ran between repeats that agreed. Name its resources: `[]` if no read sees its effect."
    )


def _evidence_comments(tool: ToolEvidence, proposal: Proposal) -> Iterator[str]:
    """Yields the comment lines that justify one tool's proposal."""
    yield f"# Calls: {tool.calls:,}, of which {tool.failures:,} failed."
    for scope, words in _SCOPE_LABELS.items():
        agreed, differed = tool.repeats[scope, True], tool.repeats[scope, False]
        if agreed or differed:
            yield f"# Repeats {words}: {agreed:,} of {agreed + differed:,} agreed."
    between: Counter[str] = Counter()
    for (names, was_agreed), count in tool.between.items():
        between.update({} if was_agreed else dict.fromkeys(names, count))
    for words, counts in (
        ("Ran between disagreements within a session", between),
        ("The likeliest causes", proposal.suspects if len(between) > 1 else {}),
        ("Ran anywhere between disagreements of two sessions", tool.anywhere),
    ):
        if counts:
            yield f"# {words}: {_listed(counts)}."
    if proposal.lost_hits:
        yield f"# Hits that it costs while its resources are unknown: {proposal.lost_hits:,}."
    yield f"# {'Proposed, as' if proposal.effect else 'Left undeclared, as'} {proposal.why}."


def _toml_keys(proposal: Proposal) -> Iterator[str]:
    """Yields a proposal's TOML keys, commented out except for a write's `effect`.

    That key is safe, because an undeclared tool is already treated as a write of unknown resources.
    """
    if proposal.effect is not None:
        yield f'{"" if proposal.effect == "write" else "# "}effect = "{proposal.effect}"'
    if proposal.effect == "read":
        yield f"# ttl = {proposal.ttl}"
        yield f'# share = "{proposal.share}"'
    if proposal.resources:
        yield f"# resources = [{', '.join(map(_quoted, proposal.resources))}]"


def _can_be_declared(name: str) -> bool:
    is_text = name == name.encode(errors="replace").decode()
    return (
        is_text and bool(name.strip()) and len(name) <= MAX_NAME and not any(sign in name for sign in "*?[")
    )


def _listed(counts: Mapping[str, int]) -> str:
    """Formats the five names with the highest counts."""
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    listed = ", ".join(f"{printable(name[:MAX_NAME])} ({count:,})" for name, count in ranked[:5])
    return listed + (f" and {len(ranked) - 5} more" if ranked[5:] else "")


def _quoted(text: str) -> str:
    """Returns text as a TOML string, with unprintable characters escaped."""
    return "".join(
        each if each.isprintable() else f"\\U{ord(each):08x}" for each in json.dumps(text, ensure_ascii=False)
    )
