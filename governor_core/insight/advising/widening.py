"""Simulates the proposals, and makes them more cautious until no hit is stale."""

import itertools
import pickle
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from governor_core.insight.advising.fields import data_of, leaves
from governor_core.insight.advising.proposals import Proposal
from governor_core.insight.advising.resources import placeholder
from governor_core.insight.player import Player
from governor_core.insight.stale import StaleHits
from governor_core.insight.traces.call import TracedCall
from governor_core.keys.digests import Share
from governor_core.outcome import Status
from governor_core.policy.effects import Poll, Read, Write
from governor_core.policy.templates import template

MAX_CALLS = 100_000

_MAX_ROUNDS = 8
_MAX_EXPLAINED = 50  # stale hits of one tool in one round
_MIN_ID = 4  # shorter values are often equal by chance
_IN_MEMORY = 16 << 20


class Sample:
    """The first calls of the traces, kept in a temporary file, as standard input can be read only once."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._count = self.calls = 0
        self.tools: Counter[str] = Counter()
        self.is_whole = True

    def add(self, call: TracedCall) -> None:
        if self.calls >= MAX_CALLS:
            self.is_whole &= not call.is_call
        elif call.is_call or (call.recorded or {}).get("kind") == "invalidate":
            try:
                self._file.write(pickle.dumps(call))
            except RecursionError:  # a value that is nested this deep is never stored
                self._file.write(pickle.dumps(TracedCall(call.tool, None, None, "", call.conversation)))
            self._count += 1
            self.calls += call.is_call
            self.tools[call.tool] += call.is_call

    def __iter__(self) -> Iterator[TracedCall]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))

    def close(self) -> None:
        self._file.close()


class _Stale(NamedTuple):
    """A stale hit, the call that was served if it is known, and the writes since, the latest first."""

    call: TracedCall
    origin: TracedCall | None
    writes: list[TracedCall]


def widen(sample: Sample, proposals: Mapping[str, Proposal], share: Share) -> tuple[int, int]:
    """Changes the proposals until no hit is stale, with every line uncommented and as the file stands.

    Returns the number of hits for each of the two. `share` is the widest that the user has accepted.
    """
    for attempt in itertools.count():
        uncommented, written = (
            {name: found for name, each in proposals.items() if (found := _declared(each, widest))}
            for widest in (None, share)
        )
        possible, stale = _play(sample, uncommented)
        accepted, stale = (possible, stale) if stale or written == uncommented else _play(sample, written)
        if not stale:
            break
        for name, hits in stale.items():
            if attempt >= _MAX_ROUNDS or not _mend(proposals[name], hits, proposals, sample.tools):
                read = proposals[name]
                read.effect, read.why = "poll", "its result changed, and no write explains it"
                read.resources, read.note, read.is_accepted = None, "", False
    return possible, accepted


def _declared(proposal: Proposal, share: Share | None) -> Read | Poll | Write | None:
    """Returns what the file declares, or with no `share` what it would with every line uncommented."""
    if proposal.effect == "write":
        return Write(resources=proposal.resources if proposal.is_tried or not share else None)
    if proposal.effect is None or (share and not proposal.is_accepted):
        return None
    if proposal.effect == "poll":
        return Poll()
    return Read(ttl=proposal.ttl, resources=proposal.resources, share=proposal.share_within(share))


def _play(sample: Sample, policy: Mapping[str, Read | Poll | Write]) -> tuple[int, dict[str, list[_Stale]]]:
    reads = {name for name, each in policy.items() if isinstance(each, Read)}
    if not reads:
        return 0, {}
    player, recent = Player(policy), StaleHits(lambda tool, args: tool in reads)
    hits, stale = 0, defaultdict[str, list[_Stale]](list)
    with player.governor:
        for call in sample:
            if (played := player.play(call)) is None:
                continue
            hits += (is_hit := played[0].status is Status.CACHED)
            if played[1] and len(stale[call.tool]) < _MAX_EXPLAINED:
                origin, between = recent.origin(call, played[0].value)
                stale[call.tool].append(_Stale(call, origin, [c for c in between if c.tool not in reads]))
            if call.ran:
                recent.remember(call, is_hit)
    return hits, stale


def _mend(read: Proposal, hits: list[_Stale], proposals: Mapping[str, Proposal], calls: Counter[str]) -> bool:
    """Takes one step for a read's stale hits, and returns False if there is none left to take."""
    # In busy traffic some other user's write always comes between, so only a rare one is suspected.
    always = set.intersection(*({write.tool for write in hit.writes} for hit in hits))
    rare = {tool for tool in always if calls[tool] <= 2 * len(hits)}
    suspects = [(hit, _suspect(hit, proposals, rare)) for hit in hits]
    # A change with no write to blame is mended first, as it may explain the others too.
    if unexplained := [hit for hit, write in suspects if write is None]:
        return _keep_less(read, unexplained)
    by_tool = {write.tool: (hit.call, write) for hit, write in suspects if write is not None}
    linked = [_link(read, call, proposals[tool], write) for tool, (call, write) in by_tool.items()]
    return any(linked) or _keep_less(read, hits)


def _suspect(hit: _Stale, proposals: Mapping[str, Proposal], rare: set[str]) -> TracedCall | None:
    """Picks the latest write that has one of the read's values, or is the same user's, or is in `rare`."""
    values = {str(value) for _, value in leaves(hit.call.args)}

    def signs(write: TracedCall) -> tuple[bool, ...]:
        has_value = any(str(value) in values for _, value in leaves(write.args))
        return has_value, _is_same_user(write, hit.call), write.tool in rare

    writes = [each for each in hit.writes if each.tool in proposals]
    best = max((c for c in writes if proposals[c.tool].effect in ("write", None)), key=signs, default=None)
    return best if best is not None and any(signs(best)) else None


def _link(read: Proposal, call: TracedCall, write: Proposal, made: TracedCall) -> bool:
    """Gives a write a resource of the read that it changed: the same id if it has it, or the whole kind."""
    if write.effect is None:
        write.effect, write.why = "write", f"the result of {call.tool} changed after it ran"
    before = (read.resources, write.resources, write.is_tried)
    if not read.resources:
        read.add(["*"])  # unknown resources overlap only the same user's writes
        read.note = f"Any write invalidates it, as it was stale after another user's {made.tool}."
    if write.resources and write.is_tried:
        own = [each for each in read.resources or () if "$result" not in each]
        same_id = [each for each in _same_id(own, call, made) if each not in write.resources]
        if read.resources != ["*"]:
            write.add(same_id[:1] or [own[0].partition(":")[0]])
            write.note = f"Its resources were widened, as {call.tool} was stale after it."
    else:  # naming less would take away what it invalidates for its own user
        write.resources, write.is_tried = ["*"], True
        write.note = f"It invalidates everything, as another user's {call.tool} was stale after it."
    return before != (read.resources, write.resources, write.is_tried)


def _same_id(templates: list[str], read: TracedCall, write: TracedCall) -> Iterator[str]:
    """Yields templates for the places where a write has the read's id under another name."""
    for text in templates:
        kind, named = text.partition(":")[0], template(text).fill(read.args or {})
        for holder, in_result in ((write.args, False), (data_of(write), True)):
            for path, value in leaves(holder):
                is_same = len(str(value)) >= _MIN_ID and f"{kind}:{value}" in named
                if is_same and (found := placeholder(path, in_result=in_result)):
                    yield f"{kind}:{found}"


def _keep_less(read: Proposal, hits: list[_Stale]) -> bool:
    """Narrows a read's sharing or shortens its lifetime."""
    pairs = [(hit.call, hit.origin) for hit in hits if hit.origin is not None]
    ages = [call.at - origin.at for call, origin in pairs if call.at is not None and origin.at is not None]
    ttl = int(min([*ages, read.ttl]) / 2) if hits[0].call.at is not None else 0
    if read.share == "everyone" and not all(_is_same_user(*pair) for pair in pairs):
        read.share, read.note = "user", "Its result differed between users, so it is not shared among them."
        read.share = "session" if hits[0].call.user is None else read.share
    elif ttl:
        read.ttl, read.note = ttl, "Its ttl is short, as its result changed with no write."
    elif read.share != "session":
        read.share, read.note = "session", "Its result differed between sessions, so it is kept for one."
    else:
        return False
    return True


def _is_same_user(one: TracedCall, other: TracedCall) -> bool:
    return one.user == other.user and (one.user is not None or one.conversation == other.conversation)
