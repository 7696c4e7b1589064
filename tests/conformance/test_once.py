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
