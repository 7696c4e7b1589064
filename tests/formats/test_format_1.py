"""Every later version must open the files in `1/`, whole. A new format gets a new folder."""

import shutil
import sqlite3
import time
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from governor_core import Governor, Write
from governor_core.insight import report, simulate
from governor_core.transcript import Message, ModelRequest
from tests.support.doubles import Clock, Counter

FOLDER = Path(__file__).parent / "1"
ORDER = {"placed": date(2026, 1, 2), "price": Decimal("9.90"), "items": ("tea", b"\x00")}
QUESTION = ModelRequest({"model": "m"}, [Message("user", "When do you open?")])
WRITTEN_AT = 1_798_228_800.0


def write_the_files():
    """How they were made, in an empty folder with the policy file."""
    with Governor.from_file("governor.toml", recording="recording.jsonl", clock=Clock()) as gov:
        session = gov.session("chat", user="alice")
        for order in "7788":
            session.call("get_order", {"order_id": order}, Counter(ORDER))
        session.call("cancel_order", {"order_id": "8"}, Counter("ok"))
        session.call("pay", {"amount": 1}, lambda amount, currency="EUR": ORDER)
        session.call("pay", {"amount": 2}, Counter("Error: the bank did not answer"))
        session.call("refund", {"amount": 1}, Counter())
        session.step(QUESTION, lambda request: "At nine.")
        gov.answers.preload([("Where are you?", "In Leeds.")])


@pytest.fixture
def gov(tmp_path, monkeypatch):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(time, "time", lambda: WRITTEN_AT)  # records are kept in real time
    # A copy of a store is taken for an old backup, whose results must not be served. This one is none.
    db = sqlite3.connect("governor.db")
    with db:
        db.execute("UPDATE file SET inode = ?", (str(Path("governor.db").stat().st_ino),))
    db.close()
    with Governor.from_file("governor.toml", clock=Clock()) as gov:
        yield gov


def test_results_and_invalidations(gov):
    session = gov.session("chat", user="alice")
    kept, outdated = (session.call("get_order", {"order_id": order}, Counter("new")) for order in "78")
    assert (kept.value, outdated.reason) == (ORDER, "invalidated by cancel_order")


def test_once_only_attempts_and_parked_calls(gov):
    session = gov.session("chat", user="alice")
    done, unknown = (session.call("pay", {"amount": amount}, Counter()) for amount in (1, 2))
    assert (done.status, done.value, unknown.status) == ("already_done", ORDER, "refused")
    assert session.call("pay", {"amount": 1.0, "currency": "EUR"}, Counter()).status == "already_done"
    assert [each.id for each in gov.unsettled()] == [unknown.attempt_id]
    assert [(each.tool, each.arguments) for each in session.parked()] == [("refund", {"amount": 1})]


@pytest.mark.parametrize("options", [{"once_key": "amount"}, {"once_scope": "everyone"}, {"undone_by": "x"}])
def test_attempts_hold_back_their_repeats_under_the_newer_options(gov, options):
    pay = Write(resources="payment:{amount}", once_within=3e9, **options)
    with Governor.from_file("governor.toml", {"pay": pay}, clock=Clock()) as newer:
        session = newer.session("another chat", user="alice")
        done, unknown = (session.call("pay", {"amount": amount}, Counter()) for amount in (1, 2))
        assert (done.status, done.value, unknown.status) == ("already_done", ORDER, "refused")
        newer.release(done.attempt_id)
        assert session.call("pay", {"amount": 1}, Counter()).status == "executed"


def test_answers(gov):
    assert gov.session(user="alice").step(QUESTION, lambda request: "Not stored.").text == "At nine."
    assert {pair.answer for pair in gov.answers.export()} == {"At nine.", "In Leeds."}


def test_health_and_totals(gov):
    assert (gov.health.of("pay").failures, report(gov).stats.hits) == (1, 2)


@pytest.mark.filterwarnings("ignore:1 recorded calls were held back")
def test_the_recording_with_the_policy():
    played, recorded = (
        simulate(FOLDER / "recording.jsonl", FOLDER / "governor.toml"),
        report(FOLDER / "recording.jsonl"),
    )
    assert (played.calls, played.hits) == (7, 2)
    assert (recorded.stats.calls, recorded.stats.parked, len(recorded.unsettled)) == (8, 1, 1)
