"""Once-only writes through every adapter, on every store."""

import json

import pytest

from governor_core import Governor, Write, idempotency_key
from tests.support.scripted_server import call

pytestmark = pytest.mark.parametrize("store_url", ["memory", "sqlite", "redis"], indirect=True)
REFUND = call("refund", order_id="7")


def test_a_refund_is_paid_once_and_the_model_is_told(make_agent, server, store_url):
    paid = []

    def refund(order_id: str) -> str:
        """Refunds an order."""
        paid.append(idempotency_key())
        if order_id == "8":
            return "Error: the reply was lost"
        return f"refund {len(paid)}"

    with Governor({"refund": Write(once_within=600)}, store=store_url) as gov:
        agent, lost = make_agent([refund], gov), call("refund", order_id="8")
        first, repeat, _, retry = json.loads(agent.ask(server.on("q", REFUND, REFUND, lost, lost), "alice"))
        assert first == "refund 1" and repeat.startswith("refund 1") and "already done" in repeat
        assert "outcome is unknown" in retry and len(paid) == 2
        (attempt,) = gov.unsettled()
        gov.settle(attempt.id, applied=True)
        (told,) = json.loads(agent.ask(server.on("again", lost), "alice", "another chat"))
        assert "already done" in told and paid[1:] == [attempt.idempotency_key]


def test_a_customer_who_signs_in_or_rewords_is_paid_once(make_agent, server, store_url):
    paid = []

    def refund(order_id: str, reason: str) -> str:
        """Refunds an order."""
        paid.append(order_id)
        return "refunded"

    with Governor({"refund": Write(once_within=600, once_key="order_id")}, store=store_url) as gov:
        gov.session("chat").call("refund", {"order_id": "7", "reason": "late"}, refund)
        with gov.session("chat", user="alice"):
            again = call("refund", order_id="7", reason="It came late.")
            (told,) = json.loads(make_agent([refund], gov).ask(server.on("q", again), "alice"))
    assert paid == ["7"] and "already done" in told


def test_a_cancelled_booking_is_made_again_or_refused_and_never_called_done(make_agent, server, store_url):
    def book(seat: str) -> str:
        """Books a seat."""
        return "booked"

    def cancel(seat: str) -> str:
        """Cancels a booking."""
        return "cancelled"

    def block(seat: str) -> str:
        """Takes a seat out of service."""
        return "blocked"

    seat = {"resources": "seat:{seat}"}
    declared = {"book": Write(**seat, once_within=600, undone_by="cancel"), "*": Write(**seat)}
    steps = [call(tool, seat="1A") for tool in ("book", "cancel", "book", "block", "book")]
    with Governor(declared, store=store_url) as gov:
        told = json.loads(make_agent([book, cancel, block], gov).ask(server.on("q", *steps), "alice"))
    assert told[:4] == ["booked", "cancelled", "booked", "blocked"]
    assert "was not run" in told[4] and "'block'" in told[4] and "booked" not in told[4]
