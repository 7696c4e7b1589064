"""Every later version must open the files in `2/`, whole. They hold all that 0.2.0 began to store."""

import contextlib
import shutil
import sqlite3
import time
from pathlib import Path
from unittest import mock

import pytest

from governor_core import Governor, Selection
from governor_core.adapter import Binding
from governor_core.insight import report, simulate
from governor_core.transcript import Answer, Message, ModelRequest, ToolOffer, ToolUse, replaces_reasoning
from governor_core.usage import Usage
from tests.support.doubles import Clock, Counter

FOLDER = Path(__file__).parent / "2"
WRITTEN_AT = 1_798_500_000.0
TOOLS = [
    ToolOffer("get_order", "Gets an order."),
    ToolOffer("book_seat", "Books a seat."),
    ToolOffer("pay", "Pays a bill."),
]
LOOKUP = ToolUse("get_order", {"order_id": "7"}, "1")
LEARNT, EXPORTED = "#W100{}", "X-100{}"


def step(session, text, answer="Not stored."):
    request = ModelRequest({"model": "small"}, [Message("user", text)], TOOLS)
    return session.step(request, lambda asked: answer)


def offered(gov, *questions):
    run = Binding.of_session(gov.session("selecting", user="alice"), fix="").current_run()
    return {each.name for each in run.offer(Selection(1, fixed=False), TOOLS, questions)}


def logs(form):
    for order in map(form.format, range(8)):
        yield [
            Message("user", f"Where is {order}?"),
            Message("assistant", calls=[ToolUse("get_order", {"order_id": order}, "1")]),
        ]


def write_the_files():
    """How they were made, in an empty folder with the policy file up to its first rule."""
    with Governor.from_file("governor.toml", store="memory://") as gov, open("governor.toml", "a") as file:
        gov.read_ahead.learn(logs(EXPORTED))
        file.write(gov.read_ahead.export())
    with (
        mock.patch.object(time, "time", lambda: WRITTEN_AT),
        Governor.from_file("governor.toml", recording="recording.jsonl", clock=Clock()) as gov,
    ):
        gov.read_ahead.learn(logs(LEARNT))
        session = gov.session("chat", user="alice")
        for _ in range(2):
            session.call("get_order", {"order_id": "7"}, Counter({"customer": "alice"}))
        for tool, seat in (("book_seat", "1A"), ("book_seat", "2B"), ("cancel_seat", "2B")):
            session.call(tool, {"seat": seat}, Counter("ok"))
        reasoned = Answer(calls=[LOOKUP], reasoned=True, usage=Usage(1000, 100))
        for _ in range(2):
            step(session, "My last order?", reasoned)
        step(session, "Where is X-2000?")
        offered(gov, "Book a seat")
        address = session.admit("alice@shop.test").text
        session.call("pay", {"to": "nobody"}, Counter()), session.decline()
        for bill in (1, 2):
            session.call("pay", {"bill_id": bill, "to": address}, Counter())
        session.confirm()


@pytest.fixture
def gov(tmp_path, monkeypatch):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(time, "time", lambda: WRITTEN_AT)  # records are kept in real time
    # A copy of a store is taken for an old backup, whose results must not be served. This one is none.
    with contextlib.closing(sqlite3.connect("governor.db")) as db, db:
        db.execute("UPDATE file SET inode = ?", (str(Path("governor.db").stat().st_ino),))
    with Governor.from_file("governor.toml", clock=Clock()) as gov:
        yield gov


@pytest.fixture
def alice(gov):
    return gov.session("another chat", user="alice")


def test_a_result_keeps_the_resources_that_it_named(alice):
    assert alice.call("get_order", {"order_id": "7"}, Counter()).value == {"customer": "alice"}
    alice.call("rename", {}, Counter())
    assert alice.call("get_order", {"order_id": "7"}, Counter()).reason == "invalidated by rename"


def test_attempts_with_a_key_a_scope_and_an_undo(gov, alice):
    def book(session, seat):
        return session.call("book_seat", {"seat": seat, "note": "again"}, Counter("ok")).status

    assert (book(alice, "1A"), book(alice, "2B")) == ("already_done", "executed")
    assert book(gov.session(user="bob"), "1A") == "refused"


def test_a_step_that_came_with_reasoning(alice):
    (call,) = step(alice, "My last order?").calls
    assert call.arguments == LOOKUP.arguments and replaces_reasoning(call.id)


def test_a_spend_account(gov, alice):
    assert [bool(step(alice, text).limit) for text in ("Hello", "Goodbye")] == [False, True]


@pytest.mark.parametrize("form", [LEARNT, EXPORTED])
def test_read_ahead_rules_in_the_store_and_in_the_policy_file(alice, form):
    (call,) = step(alice, f"Where is {form.format(9)}?").calls
    assert call.arguments == {"order_id": form.format(9)}


def test_a_conversations_list_of_tools(gov):
    assert offered(gov, "Pay a bill") == {"book_seat", "pay"}


def test_masked_values_notes_and_parked_calls_of_two_steps(gov):
    session, shown, paid = gov.session("chat", user="alice"), [], []
    first, last = session.parked()
    for each in (first, last):
        session.call("pay", each.arguments, lambda **arguments: paid.append(arguments))
    assert paid == [{"bill_id": bill, "to": "alice@shop.test"} for bill in (1, 2)]
    session.step(ModelRequest({}, [Message("user", "Thanks")]), lambda asked: shown.append(asked) or "")
    assert 'the user declined: pay({"to": "nobody"})' in shown[0].messages[0].text


@pytest.mark.filterwarnings("ignore:3 recorded calls were held back")
def test_the_recording_with_the_policy(gov):
    spend = report("recording.jsonl").stats.spend
    assert (spend.model_calls, spend.usd) == (1, pytest.approx(0.0012))
    assert {"replay", "read_ahead"} <= spend.saved.keys()
    assert simulate("recording.jsonl", "governor.toml").hits == 1
