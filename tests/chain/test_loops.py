import pytest

from governor_core import Governor, Loops, NoResult, PolicyError, Poll, Read, Write
from tests.support.doubles import Counter, in_thread

TOOLS = {
    "read": Read(resources="r"),
    "other": Read(resources="o"),
    "write": Write(resources="w"),
    "poll": Poll(),
}


@pytest.fixture
def gov(make):
    return make(TOOLS)


@pytest.fixture
def session(gov):
    session = gov.session("chat", user="alice")
    session.new_turn()
    return session


def verdicts(outcomes):
    """`.` is nothing, `w` a warning, `S` the call that stops the turn, `-` one that did not run."""
    return "".join(
        "-"
        if each.status == "stopped"
        else "."
        if not each.notice
        else "w"
        if "warning" in each.notice
        else "S"
        for each in outcomes
    )


def test_the_third_warns_the_fifth_stops_and_later_calls_do_not_run(session):
    tool = Counter("same")
    outcomes = [session.call("read", {}, tool) for _ in range(6)] + [session.call("write", {}, tool)]
    assert verdicts(outcomes) == "..wwS--"
    assert [each.status for each in outcomes[:5]] == [
        "executed",
        "cached",
        "executed",
        "executed",
        "executed",
    ]
    assert outcomes[4].value == "same" and tool.runs == 4 and session.stopped
    with pytest.raises(NoResult, match="stopped"):
        _ = outcomes[5].value
    session.new_turn()
    assert session.call("read", {}, tool).status == "cached" and not session.stopped


@pytest.mark.parametrize(
    "result", ["Error: failed", b"\x89PNG" * 2_000_000, None], ids=["error", "image", "none"]
)
@pytest.mark.parametrize("name", ["read", "write", "undeclared"])
def test_every_kind_of_call_and_result_counts(session, name, result):
    assert verdicts(session.call(name, {}, Counter(result)) for _ in range(6)) == "..wwS-"


def test_exceptions_count(session):
    for _ in range(5):
        with pytest.raises(OSError, match="down"):
            session.call("read", {}, Counter(OSError("down")))
    assert session.stopped


def test_a_cycle_is_a_loop(session):
    calls = [("read", {}), ("write", {"n": 1}), ("other", {})] * 6
    assert verdicts(session.call(*call, Counter("same")) for call in calls).startswith(".......wwwwwwS-")


def test_plain_scripts_and_loops_false_are_never_stopped(gov, make):
    unguarded = make(TOOLS, loops=False).session()
    unguarded.new_turn()
    for session in (gov.session(), unguarded):
        assert verdicts(session.call("write", {}, Counter("same")) for _ in range(9)) == "." * 9


def test_a_turn_belongs_to_the_session_and_not_to_the_object(gov, session):
    outcomes = [gov.session("chat", user="alice").call("write", {}, Counter("same")) for _ in range(6)]
    assert verdicts(outcomes) == "..wwS-"
    assert gov.session("chat", user="bob").call("write", {}, Counter()).status == "executed"


@pytest.mark.parametrize(
    "progress",
    [
        lambda session, n: session.call("write", {"n": n}, Counter("ok")),
        lambda session, n: session.call("write", {}, Counter(f"page {n}")),
        lambda session, n: session.call("poll", {}, Counter("pending")),
    ],
    ids=["a new write", "a new result", "a poll"],
)
def test_progress_restarts_the_count(session, progress):
    outcomes = []
    for n in range(12):
        outcomes += [session.call("read", {}, Counter("same")), progress(session, n)]
    assert verdicts(outcomes) == "." * 24


def test_a_new_read_does_not_hide_a_loop(session):
    for n in range(5):
        session.call("other", {"n": n}, Counter(n))
        session.call("read", {}, Counter("same"))
    assert session.stopped


def test_a_verdict_rests_on_fresh_results_and_a_changed_call_stays_uncached(session):
    outcomes = [session.call("read", {}, tool) for tool in [Counter()] for _ in range(7)]
    assert [each.value for each in outcomes] == [1, 1, 2, 3, 4, 5, 6]
    assert verdicts(outcomes) == "." * 7
    assert outcomes[-1].reason == "its result changed earlier in this turn"


def test_a_poll_is_stopped_only_by_its_deadline(session, clock):
    status, outcomes = Counter(*["pending"] * 8, "half"), []
    for _ in range(16):
        outcomes.append(session.call("poll", {}, status))
        clock.advance(80 if status.runs < 9 else 120)
    assert verdicts(outcomes) == "." * 13 + "S--"
    assert "600 seconds" in outcomes[13].notice


def test_calls_that_join_count_once_and_later_hits_count(session, gate, followers):
    leader = in_thread(session.call, "read", {}, gate.before("same"))
    gate.reached()
    others = [in_thread(session.call, "read", {}, Counter()) for _ in range(6)]
    followers.expect(6)
    gate.open()
    assert verdicts(each.result() for each in (leader, *others)) == "." * 7
    assert verdicts(session.call("read", {}, Counter("same")) for _ in range(5)) == ".wwS-"


def test_what_a_tool_does_inside_is_no_loop(session):
    def busy():
        return verdicts(session.call("read", {}, Counter("same")) for _ in range(9))

    assert session.call("write", {}, busy).value == "." * 9


def test_a_nested_run_has_its_own_count(session):
    def subagent():
        session.new_turn()
        return verdicts(session.call("read", {}, Counter("same")) for _ in range(6))

    outcomes = [session.call("write", {}, subagent) for _ in range(3)]
    assert [each.value for each in outcomes] == ["..wwS-"] * 3
    assert verdicts(outcomes) == "..w"


def test_a_verdict_on_a_read_rests_on_fresh_results_of_the_reads_that_it_makes(session):
    inner = Counter()
    outcomes = [session.call("read", {}, lambda: session.call("other", {}, inner).value) for _ in range(6)]
    assert [each.value for each in outcomes] == [1, 1, 2, 3, 4, 5] and not session.stopped


def test_a_known_write_whose_result_cannot_be_compared_hides_no_loop(session):
    for _ in range(6):
        session.call("undeclared", {}, object)
        session.call("write", {}, Counter("Error: failed"))
    assert session.stopped


def in_turn(gov):
    session = gov.session()
    session.new_turn()
    return session


@pytest.mark.parametrize("name", ["read", "write"])
@pytest.mark.parametrize(
    ("loops", "expected"),
    [
        (Loops(), "..wwS---"),
        (Loops(warn_at=2, stop_at=3), ".wS-----"),
        (Loops(warn_at=6, stop_at=7), ".....wS-"),
        (Loops(stop_at=None), "..wwwwww"),
        (Loops(exempt=["rea?", "write"]), "........"),
        (Loops(exempt="other"), "..wwS---"),
    ],
)
def test_the_thresholds_and_the_exempt_tools(make, name, loops, expected):
    session = in_turn(make(TOOLS, loops=loops))
    assert verdicts(session.call(name, {}, Counter("ok")) for _ in range(8)) == expected


def test_the_notices_name_the_way_to_allow_a_repeat(session):
    outcomes = [session.call("press_key", {"key": "Down"}, Counter("ok")) for _ in range(5)]
    assert all("Loops(exempt=)" in each.notice for each in outcomes[2:])


@pytest.mark.parametrize(
    ("loops", "expected"), [(Loops(stop_at=None), "..ww"), (Loops(exempt="poll"), "....")]
)
def test_a_poll_past_its_deadline_follows_the_settings(make, clock, loops, expected):
    session, outcomes = in_turn(make(TOOLS, loops=loops)), []
    for _ in range(4):
        outcomes.append(session.call("poll", {}, Counter("pending")))
        clock.advance(400)
    assert verdicts(outcomes) == expected
    assert not any("stopped" in (each.notice or "") for each in outcomes)


def test_the_settings_in_a_policy_file(tmp_path):
    path = tmp_path / "governor.toml"
    path.write_text('[loops]\nwarn_at = 2\nstop_at = false\nexempt = ["press_*"]')
    with Governor.from_file(path) as gov:
        session = in_turn(gov)
        assert verdicts(session.call("press_key", {}, Counter("ok")) for _ in range(6)) == "......"
        assert verdicts(session.call("click", {}, Counter("ok")) for _ in range(6)) == ".wwwww"
    for text, problem in [
        ("loops = 5", "loops: it must be true, false or a table"),
        ("loops = { warn_at = 6 }", "must be at least warn_at"),
        ("loops = { stop_at = true }", "must be a whole number"),
        ("loops = { exmept = [] }", "Did you mean 'exempt'"),
    ]:
        path.write_text(text)
        with pytest.raises(PolicyError, match=problem):
            Governor.from_file(path)
