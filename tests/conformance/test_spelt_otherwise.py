"""A model that spells one payment in several ways pays once, in every adapter."""

import json
from datetime import date

import pytest
from pydantic import BaseModel, Field

from governor_core import Governor, Write
from tests.support.scripted_server import call


@pytest.mark.filterwarnings("ignore:.*memory")
@pytest.mark.parametrize("is_decorated", [False, True])
def test_a_payment_spelt_in_several_ways_is_made_once(make_agent, server, is_decorated):
    gov, paid = Governor({"pay": Write(once_within=600)}), []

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
    agent = make_agent([gov.govern(pay) if is_decorated else pay], gov)
    told = json.loads(agent.ask(server.on("q", *steps), "alice"))
    assert paid == ["EUR", "USD"]
    assert ["already done" in each for each in told] == [False, True, True, False]
    for args in ({"order": 7, "amount": 10}, {"order": 7, "amount": 10, "currency": "EUR"}):
        assert gov.session(user="alice").call("pay", args, lambda **args: "paid").status == "already_done"


class Options(BaseModel):
    cabin: str = "economy"
    extras: list[str] = Field(default_factory=list)


@pytest.mark.filterwarnings("ignore:.*memory")
def test_arguments_that_give_the_tool_equal_values_are_one_write(make_agent, server):
    gov, booked = Governor({"book": Write(once_within=600)}), []

    def book(day: date, insured: bool, options: Options) -> str:
        """Books a flight."""
        booked.append(day)
        return "booked"

    first = {"day": "2027-01-05", "insured": True, "options": {}}
    others = [{"day": "2027-01-05T00:00:00"}, {"insured": 1}, {"options": {"cabin": "economy"}}]
    steps = [call("book", **first | change) for change in [{}, *others, {"options": {"cabin": "first"}}]]
    told = json.loads(make_agent([book], gov).ask(server.on("q", *steps), "alice"))
    assert ["already done" in each for each in told] == [False, True, True, True, False] and len(booked) == 2
