"""Loads of one image, and caps on any tool."""

import os
import threading

import pytest

from governor_core import Cap, ContextBudget, ImageTool, Read, Write
from governor_core.context import counts
from tests.support.doubles import PATIENCE, Counter, eventually, in_thread
from tests.support.pictures import block, plain

pytestmark = pytest.mark.every_store


@pytest.fixture
def budgeted(make):
    def budgeted(**options):
        budget = ContextBudget(image_tools={"view": ImageTool("path", region="region")}, **options)
        return make({"search*": Read(), "shoot": Read(), "publish": Write(once_within=60)}, context=budget)

    return budgeted


def load(session, path="a.png", result=None, **args):
    return session.call("view", {"path": path, **args}, Counter(result or block(plain(9, 9))))


def admitted(session, *paths):
    return [load(session, path).has_value for path in paths]


@pytest.mark.parametrize(("loads", "main", "delegated"), [(None, 5, 3), (0, 5, 5), (4, 4, 4)])
def test_the_limit_in_the_main_run_and_in_a_delegated_one(budgeted, loads, main, delegated):
    gov = budgeted(image_loads=loads)
    assert sum(admitted(gov.session(), *["a.png"] * 5)) == main
    for _ in range(2):
        assert (
            gov.session().call("delegate", {}, lambda: sum(admitted(gov.session(), *["a.png"] * 5))).value
            == delegated
        )


@pytest.mark.parametrize("tool", ["view", "shoot"])
def test_eight_parallel_loads_under_a_cap_of_three_admit_three(budgeted, tool):
    session, start = budgeted(image_loads=3).session(), threading.Barrier(8)

    def call():
        start.wait()
        return session.call(tool, {"path": "a.png"}, Counter(block(plain(9, 9))))

    outcomes = [each.result(PATIENCE) for each in [in_thread(call) for _ in range(8)]]
    refusals = [outcome.notice for outcome in outcomes if outcome.status == "refused"]
    assert len(refusals) == 5 and "what you noted" in refusals[0]
    assert not any(word in refusals[0] for word in ("visible", "above", "in context", "can see"))


@pytest.mark.memory_only
def test_what_counts_as_one_image(budgeted, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path)), monkeypatch.chdir(tmp_path)
    (file := tmp_path / "a b.png").write_text("one")
    os.symlink(file, "link.png")
    gov = budgeted(image_loads=1)
    session = gov.session()
    assert admitted(session, str(file), "~/a b.png", "./a b.png", "link.png", file.as_uri()) == [
        True,
        *[False] * 4,
    ]
    assert not load(session, str(file), region=[0, 0, 5, 5]).has_value and admitted(
        gov.session(), str(file)
    ) == [True]
    file.write_text("another")
    assert admitted(
        session, "link.png", "http://127.0.0.1:1/a#x", "http://127.0.0.1:1/a#y", "http://127.0.0.1:1/a?b"
    ) == [True, True, False, True]
    assert admitted(session, plain(1, 1), plain(1, 1), plain(2, 2), "\x00") == [True, False, True, True]


def test_a_failed_load_gives_its_slot_back(budgeted):
    session = budgeted(image_loads=1).session()
    with pytest.raises(OSError, match="busy"):
        load(session, result=OSError("busy"))
    assert (
        load(session, result="Error: busy").failed
        and load(session, result=block("data:image/png;base64,AAAA")).failed
    )
    with pytest.raises(KeyboardInterrupt):
        load(session, result=KeyboardInterrupt())
    eventually(lambda: load(session).has_value)
    assert not load(session).has_value


@pytest.mark.memory_only
def test_text_beside_an_image_that_is_over_its_limit_is_kept(budgeted):
    session, page = (
        budgeted(image_loads=1).session(),
        [{"type": "text", "text": "Paid."}, *block(plain(9, 9))],
    )
    _, second = (session.call("pay", {}, Counter(page)) for _ in range(2))
    assert (second.status, second.parts) == ("executed", ["Paid."]) and "not shown" in second.notice


def test_a_cap_for_each_turn_counts_hits_and_the_tools_of_a_glob_together(budgeted):
    session = budgeted(caps={"search*": Cap(3)}).session()
    for _ in range(2):
        session.new_turn()
        outcomes = [
            session.call(name, {}, Counter())
            for name in ("search", "search", "search_web", "search_x", "other")
        ]
        assert [outcome.has_value for outcome in outcomes] == [True, True, True, False, True]
    assert "the limit is 3 such calls for each turn" in outcomes[3].notice


@pytest.mark.parametrize("key", ["site", lambda args: args["site"]])
def test_a_cap_by_a_key_for_each_user_within_a_window(budgeted, clock, key):
    gov = budgeted(caps={"fetch": Cap(1, per="user", key=key, window=60)})

    def fetch(user, site):
        return gov.session(user=user).call("fetch", {"site": site}, Counter()).has_value

    assert [fetch("ann", "a"), fetch("ann", "a"), fetch("ann", "b"), fetch("bob", "a")] == [
        True,
        False,
        True,
        True,
    ]
    clock.advance(60)
    assert fetch("ann", "a")


def test_the_counters_are_bounded(budgeted, monkeypatch):
    monkeypatch.setattr(counts, "_MAX_NAMES", 3)
    assert admitted(budgeted(image_loads=1).session(), *"abcdda") == [True] * 4 + [False, True]


@pytest.mark.memory_only
@pytest.mark.parametrize(
    "bad",
    [
        {"image_loads": -1},
        {"image_loads": True},
        {"text_limit": 10},
        {"caps": {"a": 5}},
        {"image_tools": ["view"]},
    ],
)
def test_bad_options_are_named(bad):
    with pytest.raises((TypeError, ValueError), match=next(iter(bad))):
        ContextBudget(**bad)


@pytest.mark.parametrize("image", [plain(9, 9), "data:image/png;base64,AAAA"], ids=["too often", "damaged"])
def test_a_write_that_ran_keeps_its_outcome_and_its_place_whatever_becomes_of_its_image(budgeted, image):
    session, tool = (
        budgeted(image_loads=1, caps={"publish": Cap(3, per="session")}).session(),
        Counter(block(image)),
    )
    outcomes = [session.call("publish", {"n": n}, tool) for n in (1, 2, 2, 3)]
    assert [each.status for each in outcomes] == ["executed", "executed", "already_done", "refused"]
    assert (
        outcomes[1].parts == []
        and outcomes[1].attempt_id
        and outcomes[1].notice.startswith("The call itself ran.")
    )


@pytest.mark.memory_only
def test_an_image_is_counted_once_when_a_tool_passes_on_anothers(budgeted):
    session, picture = budgeted(image_loads=2).session(), Counter(block(plain(9, 9)))
    passed_on = session.call("outer", {}, lambda: session.call("inner", {}, picture).value)
    own = [
        session.call("outer", {}, lambda: session.call("lookup", {}, Counter()) and picture())
        for _ in range(2)
    ]
    assert [each.parts for each in (passed_on, *own)] == [None, None, []]
