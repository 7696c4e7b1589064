"""The quick ways give what the general ones do."""

import uuid
from dataclasses import replace

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from governor_core import Governor, Read, Write
from governor_core.cache import fast_path
from governor_core.keys import marks
from governor_core.policy.mark_templates import Marking
from governor_core.stores import MemoryStore
from tests.support.doubles import Clock, Counter

TEMPLATES = [
    "a:{x}",
    "A/07:{y}",
    "a",
    "a:B",
    "file:{x}",
    "File:b",
    "a:{x}:b",
    "a:{x.z}",
    "{x}",
    "a:*",
    "a::{x}",
    "a:2027-01-05T10:00:{x}",
]
VALUES = st.one_of(
    st.text("0179aZ_-#@%'.:/* é\n", max_size=4),
    st.integers(),
    st.sampled_from(
        [
            None,
            True,
            7.0,
            [1, "a"],
            "a" * 65,
            "007",
            "+7",
            10**70,
            str(uuid.UUID(int=7)),
            str(uuid.UUID(int=2**127 - 1)),
        ]
    ),
)


@given(st.lists(st.sampled_from(TEMPLATES), max_size=2), VALUES, VALUES)
@pytest.mark.parametrize("first", [[], ["a:{x}"], ["A/07:{y}"]])
def test_marks_that_are_worked_out_ahead_are_the_same(first, templates, x, y):
    read, args = Read(resources=first + templates), {"x": x, "y": y}
    named = read._named_resources(args)
    assert Marking(read).watched(args) == marks.watched_by_read(named)
    assert Marking(read).changed(args, "reader") == marks.changed_by_write(named, "reader")


class Guarded(MemoryStore):
    """Its override makes the governor treat it as any other store."""

    def lookup(self, *arguments):
        return super().lookup(*arguments)


ACTS = st.tuples(
    st.sampled_from(["get"] * 6 + ["list", "put", "other", "fail", "turn", "wait", "clear", "invalidate"]),
    st.sampled_from(["alice", "bob"]),
    st.sampled_from([1, 1, 1.0, True, "1", 2]),
)


def play(acts, store, share):
    declared = {"get": Read(ttl=100, resources="a:{x}", share=share), "list": Read(share=share)}
    declared |= dict.fromkeys(["put", "fail"], Write(resources="a:{x}"))
    gov, seen, changes = Governor(declared, store=store, clock=(clock := Clock())), [], 0
    sessions = {user: gov.session("chat", user=user) for user in ("alice", "bob")}
    for act, user, x in acts:
        others = {"turn": sessions[user].new_turn, "clear": gov.clear, "wait": lambda: clock.advance(61)}
        changes += act not in ("get", "list", "turn")
        if act in others or act == "invalidate":
            others.get(act, lambda x=x: gov.invalidate(f"a:{x}"))()
            continue
        try:
            outcome = sessions[user].call(
                act, {"x": x}, Counter(KeyError() if act == "fail" else f"{x!r} {changes}")
            )
            seen.append((outcome.status, outcome.reason, outcome.notice, outcome.has_value and outcome.value))
        except KeyError:
            seen.append("raised")
    # Sizes in bytes differ, as only the plain memory store keeps text with no header.
    return seen, [
        replace(each, size_bytes=0, tools={}) for each in (gov.stats(), *gov.stats().tools.values())
    ]


@given(st.lists(ACTS, min_size=30, max_size=60), st.sampled_from(["user", "everyone"]))
def test_the_fast_path_decides_as_the_chain_does(acts, share):
    quick = play(acts, MemoryStore(max_entries=4), share)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fast_path.FastPath, "hit", lambda *arguments: None)
        assert play(acts, Guarded(max_entries=4), share) == quick


def test_remembered_arguments_are_told_apart_by_type(make):
    class Text(str):
        pass

    session, data = make({"get": Read()}).session(), numpy.float64(1).tobytes()
    values = [1, 1.0, True, "1", Text("1"), [1], (1,), 0.0, -0.0, data, bytearray(data), numpy.float64(1)]
    for _ in range(3):
        for index, value in enumerate(values):
            assert session.call("get", {"x": value}, Counter(index)).value == index


def test_what_it_remembers_is_bounded_and_cleared(make):
    gov = make({"get": Read()}, store="memory://?max_bytes=40000")
    session = gov.session()
    for number in sorted([*range(200)] * 2):
        session.call("get", {"x": number}, Counter())
    known = gov._engine._fast["get"].memos
    assert 0 < len(known) < 30
    gov.clear()
    assert not known


def test_a_known_hit_heeds_switching_off_and_closing(make):
    gov, get = make({"get": Read()}), Counter()
    session = gov.session()
    assert [session.call("get", {}, get).value for _ in range(3)] == [1, 1, 1]
    with gov.disabled("get"):
        assert [session.call("get", {}, get).value for _ in range(2)] == [2, 3]
    assert session.call("get", {}, get).value == 1
    gov.close()
    with pytest.raises(RuntimeError, match="closed"):
        session.call("get", {}, get)


def test_a_dict_that_is_changed_in_mid_call_puts_no_result_under_another_key(make):
    args = {"order": 1}

    class Meddling(MemoryStore):
        def lookup(self, *arguments):
            args["order"] += 1
            return super().lookup(*arguments)

    session = make({"get": Read()}, store=Meddling()).session()
    for _ in range(3):
        session.call("get", args, lambda order: order)
    assert [session.call("get", {"order": n}, lambda order: order).value for n in range(12)] == list(
        range(12)
    )


def test_a_nested_value_that_is_changed_in_mid_call_is_not_remembered(make, monkeypatch):
    session, ids, encode = make({"get": Read()}).session(), [2], fast_path.digests.encoded_call
    session.call("get", {"ids": ids}, Counter("two"))

    def meddling(*arguments):
        ids[0] = 2
        encoded = encode(*arguments)
        ids[0] = 1
        return encoded

    ids[0] = 1
    with monkeypatch.context() as patch:
        patch.setattr(fast_path.digests, "encoded_call", meddling)
        session.call("get", {"ids": ids}, Counter())
    assert session.call("get", {"ids": ids}, Counter("one")).value == "one"


@pytest.mark.parametrize("removal", ["drop", "sweep", "evict"])
def test_a_remembered_hit_is_not_served_once_its_entry_has_left_the_store(make, removal):
    store, get = MemoryStore(max_entries=1), Counter()
    session = make({"get": Read()}, store=store).session()
    assert [session.call("get", {}, get).value for _ in range(3)] == [1, 1, 1]
    if removal == "evict":
        session.call("get", {"other": 1}, Counter())
    else:
        store.sweep() if removal == "sweep" else store.drop(*store.keys("get"))
    assert [session.call("get", {}, get).value for _ in range(3)] == [2, 2, 2]


def test_a_hit_remembered_for_everyone_is_checked_against_each_users_own_writes(make):
    gov, get = make({"get": Read(share="everyone")}), Counter()
    alice, bob = gov.session(user="alice"), gov.session(user="bob")
    alice.call("get", {}, get)
    bob.call("undeclared", {}, Counter())
    assert [each.call("get", {}, get).value for each in (alice, alice, alice, bob)] == [1, 1, 1, 2]


def test_a_result_in_use_outlives_a_flood_of_others(make):
    session, hot = make({"get": Read()}, store="memory://?max_entries=3").session(), Counter()
    for number in range(20):
        assert session.call("get", {}, hot).value == session.call("get", {}, hot).value == 1
        session.call("get", {"cold": number}, Counter())
