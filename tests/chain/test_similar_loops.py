"""The looser kinds of loop, which warn, and stop a turn only if that is asked for."""

import hashlib
import json
import uuid

import pytest

from governor_core import Governor, GovernorWarning, Loops, PolicyError, Poll, Read, Write
from tests.chain.test_loops import in_turn, verdicts
from tests.support.doubles import Counter, Gate, in_thread

TOOLS = {
    "read": Read(resources="r", ttl=0),
    "cached": Read(resources="r"),
    "book": Write(resources="seat:{seat}"),
    "edit": Write(resources="r"),
    "mail": Write(resources="mail"),
    "log": Write(resources=[]),
    "poll": Poll(),
}
NOISY = {
    "timing": lambda n: f"1 failed in 0.{31 + n}s",
    "minutes": lambda n: f"Built in 1m {n}s (0:01:{n:02})",
    "milliseconds": lambda n: {"hits": [], "took": n, "elapsed_ms": n * 1.5},
    "request id": lambda n: {"items": [], "requestId": hashlib.md5(bytes(n)).hexdigest()},
    "in JSON text": lambda n: [{"type": "text", "text": json.dumps({"items": [], "request_id": f"a{n}z"})}],
    "uuid": lambda n: f"Nothing yet ({uuid.UUID(int=n)})",
    "address": lambda n: f"<Cursor object at 0x7f3a2c{n:06x}> from 10.0.0.{n}:{50000 + n}",
    "timestamp": lambda n: f"[2026-03-01T12:00:{n:02}.123Z] empty",
}


@pytest.fixture
def session(make):
    return in_turn(make(TOOLS))


def repeat(session, name, result_of, times=8, args_of=lambda n: {}):
    return verdicts(session.call(name, args_of(n), Counter(result_of(n))) for n in range(times))


@pytest.mark.parametrize("name", ["read", "undeclared"])
@pytest.mark.parametrize("noise", NOISY)
def test_noise_hides_no_loop_and_stops_nothing(session, name, noise):
    assert repeat(session, name, NOISY[noise], 12) == ".." + "w" * 10


def test_a_long_result_is_counted_from_its_first_repeat(session):
    assert repeat(session, "read", lambda n: "collected\n" * 2000 + f"3 passed in {n * 7}.1s") == "...wwwww"


@pytest.mark.parametrize(
    "result_of",
    [
        lambda n: f"{9 - n} failed in 0.3{n}s",
        lambda n: {"page": n, "took": 5},
        lambda n: {"order_id": f"A{n}"},
        lambda n: f"Departs on 2026-03-0{n + 1}",
        lambda n: "a\n" * 5000 + f"row {n}\n" + "a\n" * 5000,
    ],
)
def test_a_real_change_is_no_noise(session, result_of):
    assert repeat(session, "read", result_of) == "." * 8


@pytest.mark.parametrize("name", ["read", "book", "undeclared"])
@pytest.mark.parametrize(
    "error_of",
    [
        lambda n: "Error: the account is locked",
        lambda n: f"Error: seat {'ABCDEFGH'[n]}x is taken",
        lambda n: {"error": f"the total is {300 + n}, but you paid {n}"},
        lambda n: "Rate limit exceeded.",
    ],
)
def test_one_error_under_varied_arguments(session, name, error_of):
    assert repeat(session, name, error_of, args_of=lambda n: {"seat": "ABCDEFGH"[n] + "x"}) == "..wwwwww"


def test_raised_errors_count_and_a_success_restarts_the_count(make):
    gov, seen = make(TOOLS), []
    gov.subscribe(lambda event: seen.append(event.loop))
    session = in_turn(gov)
    for n, fails in enumerate([True, True, False, True, True, True]):
        try:
            session.call("read", {"id": n}, Counter(KeyError(n) if fails else "found"))
        except KeyError:
            assert fails
    assert seen == [None] * 5 + ["warned"]


@pytest.mark.parametrize("result_of", [lambda n: "ok", lambda n: f"Card {n} blocked"])
def test_many_writes_that_succeed_alike_are_no_loop(session, result_of):
    assert repeat(session, "book", result_of, args_of=lambda n: {"seat": n}) == "." * 8


def with_between(session, name, result, between, times=8, answer="ok"):
    outcomes = []
    for n in range(times):
        outcomes.append(session.call(name, {"seat": 1}, Counter(result)))
        session.call(between, {"seat": 1, "text": n}, Counter(answer))
    return verdicts(outcomes)


@pytest.mark.parametrize(
    ("name", "between", "expected"),
    [
        ("read", "think", "..wwwwww"),
        ("undeclared", "think", "..wwwwww"),
        ("read", "mcp__tools__sequentialthinking", "..wwwwww"),
        ("read", "log", "..wwwwww"),
        ("read", "mail", "..wwwwww"),
        ("mail", "edit", "..wwwwww"),
        ("read", "edit", "........"),
        ("edit", "undeclared", "........"),
        ("undeclared", "mail", "........"),
    ],
)
def test_only_a_write_that_may_mend_an_error_is_progress(session, name, between, expected):
    assert with_between(session, name, "Error: no seats", between) == expected


def test_a_write_that_failed_is_no_progress(session):
    assert with_between(session, "read", "1 test failed", "edit", answer="Error: no match") == "..wwwwww"


def test_many_equal_errors_outweigh_tools_of_unknown_effect_but_never_stop(make):
    session = in_turn(make(TOOLS, loops=Loops(stop_similar_at=4)))
    assert with_between(session, "read", "Error: no seats", "ponder", 17) == "." * 14 + "www"
    session.new_turn()
    assert with_between(session, "read", "Error: no seats", "edit", 17) == "." * 17


def test_a_warning_rests_on_a_fresh_result(session):
    tool, values = Counter(), []
    for n in range(6):
        outcome = session.call("cached", {}, tool)
        values.append((outcome.value, outcome.notice))
        session.call("log", {"thought": n}, Counter(""))
    assert values == [(each, None) for each in (1, 1, 2, 3, 4, 5)]
    assert with_between(session, "cached", "same", "log") == "..wwwwww"


def test_calls_that_overlap_count_once(session):
    gates = [Gate() for _ in range(4)]
    calls = [
        in_thread(session.call, "read", {"id": n}, gate.before("Error: not found"))
        for n, gate in enumerate(gates)
    ]
    for step in (Gate.reached, Gate.open):
        list(map(step, gates))
    assert verdicts(each.result() for each in calls) == "...."
    assert repeat(session, "read", lambda n: "Error: not found", 2, lambda n: {"id": 9 + n}) == ".w"


def test_a_poll_whose_answer_only_ticks_is_warned_at_its_deadline(session, clock):
    def pending(n):
        clock.advance(250)
        return f"pending for {n * 250}s"

    assert repeat(session, "poll", pending, 5) == "...ww"


@pytest.mark.parametrize(
    ("loops", "expected"),
    [
        (Loops(warn_at=4), "...wwwww"),
        (Loops(stop_similar_at=6), "..wwwS--"),
        (Loops(stop_at=None, stop_similar_at=3), "..S-----"),
        (Loops(stop_similar_at=6, exempt="sh*"), "........"),
    ],
)
def test_the_settings(make, loops, expected):
    session = in_turn(make(loops=loops))
    assert repeat(session, "shell", NOISY["timing"]) == expected
    session.new_turn()
    assert repeat(session, "shell", lambda n: "Error: no", args_of=lambda n: {"n": n}) == expected


def test_the_notice_says_what_repeated_and_how_to_allow_it(session):
    notice = [session.call("shell", {}, Counter(NOISY["timing"](n))) for n in range(3)][-1].notice
    assert "'shell' has been called 3 times" in notice and "Loops(exempt=)" in notice
    assert "will be stopped" not in notice


def test_normalise_takes_out_noise_of_your_own(make):
    def result_of(n):
        return {"rows": [], "cursor": "abcdefgh"[n]}

    assert repeat(in_turn(make(TOOLS)), "read", result_of) == "." * 8
    session = in_turn(make(TOOLS, loops=Loops(normalise=lambda result: result["rows"])))
    assert repeat(session, "read", result_of) == "..wwwwww"
    with pytest.warns(GovernorWarning, match=r"Loops\(normalise=\) raised TypeError"):
        assert repeat(session, "shell", NOISY["timing"], 3) == "..w"


def test_the_settings_in_a_policy_file(tmp_path):
    path = tmp_path / "governor.toml"
    for given, expected in [("4", "..wS--"), ("false", "..wwww")]:
        path.write_text(f"[loops]\nstop_similar_at = {given}")
        with Governor.from_file(path) as gov:
            assert repeat(in_turn(gov), "shell", NOISY["timing"], 6) == expected
    for text, problem in [("stop_similar_at = 2", "at least warn_at"), ("normalise = 'x'", "Python")]:
        path.write_text(f"[loops]\n{text}")
        with pytest.raises(PolicyError, match=problem):
            Governor.from_file(path)
