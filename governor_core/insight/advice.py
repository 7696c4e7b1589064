"""Writes a policy file from tool definitions, from traces, or from both."""

import contextlib
import dataclasses
import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from governor_core._util import validate
from governor_core.errors import GovernorWarning
from governor_core.insight.advising import definitions
from governor_core.insight.advising.definitions import Definition, Definitions
from governor_core.insight.advising.evidence import Evidence
from governor_core.insight.advising.fields import Fields
from governor_core.insight.advising.policy_text import can_be_declared, policy_text
from governor_core.insight.advising.proposals import Proposal, propose
from governor_core.insight.advising.resources import propose_resources
from governor_core.insight.advising.widening import Sample, widen
from governor_core.insight.overview import counted
from governor_core.insight.traces.reader import Progress, Traces, read
from governor_core.keys.digests import SHARES, Share

_HOW_TO_ACCEPT = (
    "A write that is declared a read gets skipped, so reads are commented out until you accept them. "
    "Uncomment those that change nothing, or run again with --accept 'get_*,search'."
)
_FOR_PROXY = (
    "A host's own editor and shell bypass the proxy, so each read has ttl = 0: equal calls merge, and no "
    "result is stored. Raise it to the seconds for which an old result will do."
)
_CHECK_RESOURCES = (
    "Resources are guessed from names and ids, so check that each write lists all that it changes."
)


def advise(
    traces: Traces = (),
    *,
    tools: Definitions | None = None,
    accept: str | Iterable[str] = (),
    share: Share = "session",
    progress: Progress | None = None,
    for_proxy: bool = False,
) -> str:
    """Returns the text of a valid policy file, in which each read is commented out unless it is accepted.

    The proposals are simulated on the traces, and made more cautious until no hit is stale.

    Raises `TraceError`, `OSError`, or `ValueError` for definitions that are not valid.

    Args:
        traces: The path of a trace file, or several paths.
        tools: Tool definitions in the form of OpenAI, Anthropic or MCP: a list of them, the result of
            `tools/list`, or the paths of JSON files that hold those.
        accept: Names or globs of the proposed reads to accept. A name also accepts an undecided tool.
        share: How widely an accepted read may be shared, where the traces support it.
        progress: A function that is called with the number of bytes read since its last call.
        for_proxy: Whether the policy is for `governor mcp`, which does not see every write. Each read
            then has `ttl = 0`, for you to raise.
    """
    patterns = validate.texts("advise(accept=)", accept)
    validate.choice("advise(share=)", share, SHARES)
    paths = [traces] if isinstance(traces, str | os.PathLike) else list(traces)
    if not paths and tools is None:
        raise ValueError("give at least one trace, or tool definitions")
    defined = {} if tools is None else definitions.read(tools)
    evidence, logged, fields = Evidence(), definitions.Logged(), defaultdict[str, Fields](Fields)
    with contextlib.closing(Sample()) as sample:
        for call in read(paths, progress, logged.add) if paths else ():
            evidence.add(call)
            sample.add(call)
            if call.is_call and call.tool in evidence.tools:
                fields[call.tool].add(call)
        known = _known_tools(logged.tools | defined, evidence, fields)
        left_out = [name for name in known if not can_be_declared(name)]
        known = {name: tool for name, tool in known.items() if can_be_declared(name)}
        proposals = propose(known, evidence.tools)
        _accept(proposals, patterns)
        accepted = [name for name, each in proposals.items() if each.is_accepted]
        propose_resources(known, fields, proposals)
        for proposal in proposals.values() if for_proxy else ():
            proposal.ttl = 0
        possible, hits = widen(sample, proposals, share)
    for name in accepted:
        if not proposals[name].is_accepted:
            message = f"{name!r} is not accepted, as {proposals[name].why}."
            warnings.warn(message, GovernorWarning, stacklevel=2)
    heading = [f"Advice for {counted(len(known), 'tool')}, from {counted(evidence.calls, 'call')}."]
    if sample.calls:
        played = "the traces" if sample.is_whole else f"the first {sample.calls:,} calls"
        heading.append(
            f"On {played} this file gives {counted(hits, 'hit')}, and {possible:,} with every setting "
            "uncommented. None is found stale."
        )
    heading.append(_HOW_TO_ACCEPT)
    if for_proxy:
        heading.append(_FOR_PROXY)
    if any(each.resources for each in proposals.values()):
        heading.append(_CHECK_RESOURCES)
    if evidence.served:
        heading.append(
            f"{evidence.served:,} more calls did not run, and show nothing. Record in shadow mode."
        )
    if left_out:
        listed = ", ".join(repr(name[:80]) for name in left_out[:5])
        heading.append(f"Left out, as the name is empty, too long or a glob: {listed}.")
    return policy_text(heading, proposals, evidence.tools, share)


def _known_tools(
    defined: Mapping[str, Definition], evidence: Evidence, fields: Mapping[str, Fields]
) -> dict[str, Definition]:
    """Adds the tools and arguments that only the traces show."""
    known = dict(defined)
    for name, seen in evidence.tools.items():
        tool = known.get(name) or Definition(name)
        known[name] = dataclasses.replace(
            tool,
            description=tool.description or fields[name].description,
            arguments={**seen.argument_names, **tool.arguments},
        )
    return known


def _accept(proposals: Mapping[str, Proposal], patterns: Iterable[str]) -> None:
    for pattern in patterns:
        named = proposals.get(pattern)
        if named is not None and named.effect is None:
            named.effect, named.why = "read", "you accepted it by name"
        reads = [name for name, each in proposals.items() if each.effect == "read"]
        matching = [name for name in reads if fnmatchcase(name, pattern)]
        for name in matching:
            proposals[name].is_accepted = True
        if named is not None and not matching:
            _warn(f"{pattern!r} is not accepted, as {named.why}. If it is a read, declare it in the file.")
        elif not matching:
            _warn(f"{pattern!r} matches no proposed read.{validate.suggestion(pattern, reads)}")


def _warn(message: str) -> None:
    warnings.warn(message, GovernorWarning, stacklevel=4)
