"""Checks a history, and counts what a documented limit allows apart from what breaks a promise."""

import bisect
import collections
import itertools

from benchmarks.soak.history import CALLS, Kind
from governor_core.stores.client.operations import LEASE

GRACE = 3.0
# A lease has at least half its length left when a worker stops, so a shorter pause excuses nothing.
LONG_PAUSE = LEASE / 2 + GRACE
# After an outage a governor tries the store again within 0.5 s, and must then send what it has kept.
RECOVERY = 2.0
BROKEN_PROMISES = ("stale reads", "leaks", "doubled writes", "false reports of a failing store")


def check(entries):
    of = collections.defaultdict(list)
    for entry in entries:
        of[entry.kind].append(entry)
    of[Kind.OUTAGE] = _joined(of[Kind.OUTAGE])
    stale, unrecorded = _stale_reads(of)
    doubled, stalled = _doubled_writes(of)
    explained = sum(any(_is_during(outage, each) for outage in of[Kind.OUTAGE]) for each in of[Kind.FAILING])
    broken = (stale, len(of[Kind.LEAKED]), doubled, len(of[Kind.FAILING]) - explained)
    return {
        "calls": sum(len(of[kind]) for kind in CALLS),
        "hits and joins": len(of[Kind.HIT]),
        "writes that landed": len(of[Kind.LANDED]),
        "once-only writes that landed": len(of[Kind.PAID]),
        "once-only calls held back": len(of[Kind.HELD_BACK]),
        "calls cancelled": len(of[Kind.CANCELLED]),
        "settled as applied": sum(each.subject for each in of[Kind.SETTLED]),
        "settled as not applied": sum(not each.subject for each in of[Kind.SETTLED]),
        "kills": len(of[Kind.KILLED]),
        "pauses": len(of[Kind.PAUSED]),
        "outages": len(of[Kind.OUTAGE]),
        "seconds in outages": round(sum(each.ended - each.began for each in of[Kind.OUTAGE])),
        **dict(zip(BROKEN_PROMISES, broken, strict=True)),
        "allowed: old reads of a write made in an outage": unrecorded,
        "allowed: repeats beside a long pause": stalled,
        "allowed: reports of a real outage": explained,
    }


def _joined(outages):
    """Outages count as one if there was no time to recover between them."""
    joined = []
    for outage in outages:
        if joined and _is_during(joined[-1], outage):
            joined[-1] = joined[-1]._replace(ended=outage.ended)
        else:
            joined.append(outage)
    return joined


def _is_during(outage, entry):
    return outage.began <= entry.ended and entry.began <= outage.ended + RECOVERY


def _stale_reads(of):
    """A read is stale if it is older than a write that had ended, or been killed, before it began."""
    killed = {each.worker: each.ended for each in of[Kind.KILLED]}
    cut_short = [
        each._replace(ended=killed[each.worker]) for each in of[Kind.LANDED] if each.worker in killed
    ]
    writes = collections.defaultdict(list)
    for write in sorted(of[Kind.WROTE] + cut_short, key=lambda each: each.ended):
        writes[write.subject].append(write)
    ends = {item: [each.ended for each in some] for item, some in writes.items()}
    newest = {item: [0, *itertools.accumulate((w.value for w in some), max)] for item, some in writes.items()}
    stale = allowed = 0
    for read in of[Kind.READ] + of[Kind.HIT]:
        before = bisect.bisect_left(ends.get(read.subject, ()), read.began)
        if before and read.value < newest[read.subject][before]:
            missed = [each for each in writes[read.subject][:before] if each.value > read.value]
            if all(_may_be_unrecorded(of, write, read) for write in missed):
                allowed += 1
            else:
                stale += 1
    return stale, allowed


def _may_be_unrecorded(of, write, read):
    """Other workers cannot know of a write made during an outage until its worker has told the store."""
    return write.worker != read.worker and any(
        _is_during(outage, write)
        and _is_during(outage, read)
        and any(each.worker == write.worker and _is_during(outage, each) for each in of[Kind.FAILING])
        for outage in of[Kind.OUTAGE]
    )


def _doubled_writes(of):
    """A repeat is allowed only beside a call that was paused past its grace, and settled as not applied."""
    long_pauses = [each for each in of[Kind.PAUSED] if each.ended - each.began > LONG_PAUSE]
    freed = {each.value for each in of[Kind.SETTLED] if not each.subject}
    payments = collections.defaultdict(list)
    for payment in of[Kind.PAID]:
        payments[payment.subject].append(payment)

    def was_given_up(payment):
        return payment.value in freed and any(
            pause.worker == payment.worker and payment.began < pause.began + LONG_PAUSE < payment.ended
            for pause in long_pauses
        )

    repeated = [equal for equal in payments.values() if len(equal) > 1]
    doubled = sum(max(0, sum(not was_given_up(each) for each in equal) - 1) for equal in repeated)
    return doubled, sum(len(equal) - 1 for equal in repeated) - doubled
