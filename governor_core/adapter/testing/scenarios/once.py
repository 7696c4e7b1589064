"""Scenarios for once-only writes, which a repeated call must not apply again."""

import pytest

from governor_core import Write, idempotency_key
from governor_core.adapter.testing.base import Scenarios
from governor_core.adapter.testing.environment import Environment
from governor_core.adapter.testing.model.script import Json, call

REFUND = call("refund", order_id="7")


class OnceScenarios(Scenarios):
    def test_a_refund_is_paid_once_and_the_model_is_told(self, env: Environment, store: str) -> None:
        paid = []

        def refund(order_id: str) -> str:
            """Refunds an order."""
            paid.append(idempotency_key())
            if order_id == "8":
                return "Error: the reply was lost"
            return f"refund {len(paid)}"

        gov = env.governor({"refund": Write(once_within=600)}, store=store)
        agent, lost = env.agent(gov, [refund]), call("refund", order_id="8")
        first, repeat, _, retry = agent.results(env.server.on("q", REFUND, REFUND, lost, lost))
        assert first == "refund 1"
        assert repeat.startswith("refund 1")
        assert "already done" in repeat
        assert "outcome is unknown" in retry
        assert len(paid) == 2
        (attempt,) = gov.unsettled()
        gov.settle(attempt.id, applied=True)
        (told,) = agent.results(env.server.on("again", lost), "alice", "another chat")
        assert "already done" in told
        assert paid[1:] == [attempt.idempotency_key]

    def test_a_customer_who_signs_in_or_rewords_is_paid_once(self, env: Environment, store: str) -> None:
        paid = []

        def refund(order_id: str, reason: str) -> str:
            """Refunds an order."""
            paid.append(order_id)
            return "refunded"

        gov = env.governor({"refund": Write(once_within=600, once_key="order_id")}, store=store)
        gov.session("chat").call("refund", {"order_id": "7", "reason": "late"}, refund)
        with gov.session("chat", user="alice"):
            again = call("refund", order_id="7", reason="It came late.")
            (told,) = env.agent(gov, [refund]).results(env.server.on("q", again))
        assert paid == ["7"]
        assert "already done" in told

    def test_a_cancelled_booking_is_made_again_or_refused_and_never_called_done(
        self, env: Environment, store: str
    ) -> None:
        def book(seat: str) -> str:
            """Books a seat."""
            return "booked"

        def cancel(seat: str) -> str:
            """Cancels a booking."""
            return "cancelled"

        def block(seat: str) -> str:
            """Takes a seat out of service."""
            return "blocked"

        seat: Json = {"resources": "seat:{seat}"}
        declared = {"book": Write(**seat, once_within=600, undone_by="cancel"), "*": Write(**seat)}
        steps = [call(tool, seat="1A") for tool in ("book", "cancel", "book", "block", "book")]
        gov = env.governor(declared, store=store)
        told = env.agent(gov, [book, cancel, block]).results(env.server.on("q", *steps))
        assert told[:4] == ["booked", "cancelled", "booked", "blocked"]
        assert "was not run" in told[4]
        assert "'block'" in told[4]
        assert "booked" not in told[4]

    @pytest.mark.parametrize("is_decorated", [False, True])
    def test_a_payment_spelt_in_several_ways_is_made_once(self, env: Environment, is_decorated: bool) -> None:
        gov = env.governor({"pay": Write(once_within=600)})
        paid = []

        def pay(order: int, amount: float, currency: str = "EUR") -> str:
            """Pays for an order."""
            paid.append(currency)
            return "paid"

        steps = [
            call("pay", order=7, amount=10),
            call("pay", order=7, amount=10.0, currency="EUR"),
            call("pay", order="7", amount="10.00"),
            call("pay", order=7, amount=10, currency="USD"),
        ]
        agent = env.agent(gov, [gov.govern(pay) if is_decorated else pay])
        told = agent.results(env.server.on("q", *steps))
        assert paid == ["EUR", "USD"]
        assert ["already done" in each for each in told] == [False, True, True, False]
        for args in ({"order": 7, "amount": 10}, {"order": 7, "amount": 10, "currency": "EUR"}):
            assert gov.session(user="alice").call("pay", args, lambda **args: "paid").status == "already_done"
