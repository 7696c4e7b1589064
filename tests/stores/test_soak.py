import pytest

from benchmarks.soak.__main__ import parse, soak
from benchmarks.soak.check import BROKEN_PROMISES, LONG_PAUSE, RECOVERY, check
from benchmarks.soak.history import Entry, Kind

SMALL = "--calls 400 --seconds 60 --resources 10 --processes 2 --burst 30 --timeout 20 --once-seconds 0.002 --settle-every 0.2"
STALE, LEAKS, DOUBLED, FALSE_REPORTS = BROKEN_PROMISES


def broken_in(figures):
    return [name for name in BROKEN_PROMISES if figures[name]]


@pytest.mark.parametrize("store", ["sqlite", "redis", "memory"])
def test_a_small_soak_breaks_no_promise(store, request):
    if store == "redis":
        request.getfixturevalue("needs_redis")
    figures = soak(store, parse(f"{SMALL} --faults 2 --fault-every 0.05 --pauses 0.05".split()))
    assert figures["calls"] >= 400 and broken_in(figures) == []


@pytest.mark.parametrize(
    ("breakage", "check_name"),
    [("invalidation", STALE), ("isolation", LEAKS), ("claims", DOUBLED), ("health", FALSE_REPORTS)],
)
def test_each_check_fails_when_the_governor_is_broken(breakage, check_name):
    store, calls = ("sqlite", 100) if breakage == "health" else ("memory", 1000)
    options = parse(f"{SMALL} --calls {calls} --processes 1 --break {breakage}".split())
    assert check_name in broken_in(soak(store, options))


def wrote(at, worker=1, kind=Kind.WROTE):
    return Entry(kind, worker, subject=7, value=2, began=at, ended=at)


def old_hit(at, worker=2):
    return Entry(Kind.HIT, worker, subject=7, value=1, began=at, ended=at + 1)


def failing(at):
    return Entry(Kind.FAILING, 1, began=at, ended=at)


def paid(began, ended, worker=1):
    return Entry(Kind.PAID, worker, subject=7, value=99, began=began, ended=ended)


def paused(seconds):
    return Entry(Kind.PAUSED, 1, began=10, ended=10 + seconds)


OUTAGE = Entry(Kind.OUTAGE, began=10, ended=12)
RECOVERED = 12.1 + RECOVERY
FREED = Entry(Kind.SETTLED, subject=False, value=99)
LONG = LONG_PAUSE + 1


@pytest.mark.parametrize(
    ("history", "broken"),
    [
        ([wrote(5), old_hit(4.9)], []),
        ([wrote(5), old_hit(5.1)], [STALE]),
        ([wrote(5, kind=Kind.LANDED), Entry(Kind.KILLED, 1, ended=6), old_hit(7)], [STALE]),
        ([OUTAGE, failing(11), wrote(11), old_hit(11.5)], []),
        ([OUTAGE, wrote(11), old_hit(11.5)], [STALE]),
        ([OUTAGE, failing(11), wrote(11), old_hit(11.5, worker=1)], [STALE]),
        ([OUTAGE, failing(11), wrote(11), old_hit(RECOVERED)], [STALE]),
        ([OUTAGE, failing(11), wrote(9), old_hit(11.5)], [STALE]),
        ([OUTAGE, failing(9)], [FALSE_REPORTS]),
        ([OUTAGE, failing(RECOVERED)], [FALSE_REPORTS]),
        ([paid(1, 2), paid(3, 4)], [DOUBLED]),
        ([paused(LONG), FREED, paid(9, 11 + LONG), paid(14, 15, 2)], []),
        ([paused(LONG), paid(9, 11 + LONG), paid(14, 15, 2)], [DOUBLED]),
        ([paused(LONG), FREED, paid(8, 9), paid(14, 15, 2)], [DOUBLED]),
        ([paused(LONG), FREED, paid(9, 11 + LONG), paid(14, 15, 2), paid(16, 17, 2)], [DOUBLED]),
        ([paused(4), FREED, paid(9, 11 + LONG), paid(14, 15, 2)], [DOUBLED]),
    ],
)
def test_the_checks_allow_only_what_the_docs_allow(history, broken):
    assert broken_in(check(history)) == broken
