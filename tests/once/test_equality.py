"""One write or one resource, however a model spells it."""

import functools
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from decimal import Decimal
from uuid import UUID

import pytest

from governor_core import Read, Write, idempotency_key
from governor_core.once.equality import once_digests
from governor_core.policy.tool import Tool, ToolCall
from tests.support.doubles import PATIENCE, Counter

ID = "6f9619ff-8b86-d011-b42d-00c04fc964ff"
NODE = {
    "properties": {
        "size": {"type": "number", "default": 1},
        "next": {"$ref": "#/$defs/Node", "default": {"next": {}}},
    }
}
KINDS = [{"properties": {"kind": {"default": kind}}} for kind in ("charge", "refund")]
SCHEMA = {
    "$defs": {"Node": NODE},
    "properties": {
        "amount": {"anyOf": [{"type": "number"}, {"type": "null"}]},
        "text": {"type": "string", "default": "EUR"},
        "entry": {"anyOf": KINDS},
        "code": {"type": ["string", "number"]},
        "pair": {"prefixItems": [{"type": "integer"}, {"type": "string"}]},
        "flag": {"type": ["boolean"]},
        "day": {"type": "string", "format": "date"},
        "at": {"type": "string", "format": "date-time"},
        "nodes": {"items": {"$ref": "#/$defs/Node"}},
    },
}


def digest(args):
    return once_digests(
        ToolCall(tool=Tool("pay", json_schema=SCHEMA), args=args, invoke=Counter()), (), 10_000
    )[-1]


def test_calls_are_equal_within_each_group_and_never_between():
    groups = [
        [{}, {"text": "EUR"}],
        [{"amount": each} for each in (10, 10.0, "10", "10.00", "1e1", Decimal("10.0"))],
        [{"amount": each} for each in (10.1, "10.10", Decimal("10.1"))],
        *(
            [{"amount": each}]
            for each in (100, None, "ten", "10.1" + "0" * 40 + "1", float("nan"), float("inf"))
        ),
        *(
            [{"text": each}]
            for each in ("1.1", "1.10", "10", 10, "true", "eur", "2027-01-05T10:00", "2027-13-05T10:00")
        ),
        *([{"entry": each}] for each in ({}, {"kind": "charge"}, {"kind": "refund"})),
        *([{"text": f"2027-01-05T10:00:00.12345678{last}Z"}] for last in "12"),
        [{"code": 7}, {"code": "7.00"}],
        [{"code": "007"}],
        [{"pair": [1, "2"]}, {"pair": ["1", "2"]}],
        [{"pair": [1, 2]}],
        [{"flag": each} for each in (True, "true", 1, "1", "Yes")],
        [{"flag": each} for each in (False, 0, "off")],
        [{"amount": True}, {"amount": 1}],
        [{"day": each} for each in ("2027-01-05", "2027-01-05T00:00:00", "2027-01-05 00:00Z")],
        [{"day": "2027-01-05T00:01:00"}],
        [{"at": each} for each in ("2027-01-05", "2027-01-05T00:00")],
        *([{"text": each}] for each in ("2027-01-05", "2027-01-05T00:00")),
        [{"text": each} for each in (ID, ID.upper().replace("-", ""), UUID(ID))],
        [
            {"text": each}
            for each in (
                "2027-01-05T10:00:00Z",
                "2027-01-05 12:00+02:00",
                datetime(2027, 1, 5, 10, tzinfo=UTC),
            )
        ],
        [{"nodes": [{}]}, {"nodes": ({"size": "1.0"},)}],
        [{"nodes": [{"next": {"size": 2}}]}, {"nodes": [{"next": {"size": "2"}, "size": 1}]}],
    ]
    digests = [set(map(digest, group)) for group in groups]
    assert [len(each) for each in digests] == [1] * len(groups) and len(set().union(*digests)) == len(groups)


def test_a_new_parameter_opens_no_window_and_a_preset_makes_another_write(make):
    gov, paid = make({"pay": Write(once_within=600)}), Counter()
    before, after = lambda amount: paid(), lambda amount, account="own", client=object(): paid()  # noqa: B008
    with gov.session(user="alice"):
        tools = [before, after, functools.partial(after, account="other")]
        assert [gov.govern(name="pay")(each)(10) for each in tools] == [1, 1, 2]


def pay_in(default):
    return lambda order, currency=default: idempotency_key()


def test_a_deploy_that_changes_a_default_neither_repeats_nor_swallows_a_write(make):
    session = make({"pay": Write(once_within=600)}).session()
    calls = [
        ({"order": 1, "currency": "EUR"}, lambda order, currency: 1, "executed"),
        ({"order": 1, "currency": "EUR"}, pay_in("EUR"), "already_done"),
        ({"order": 1}, pay_in("EUR"), "already_done"),
        ({"order": 2}, pay_in("EUR"), "executed"),
        ({"order": 2}, pay_in("USD"), "already_done"),
        ({"order": 2, "currency": "EUR"}, pay_in("USD"), "already_done"),
        ({"order": 2, "currency": "USD"}, pay_in("USD"), "executed"),
    ]
    assert [session.call("pay", args, tool).status for args, tool, _ in calls] == [each[2] for each in calls]


@pytest.mark.parametrize("applied", [False, True])
@pytest.mark.parametrize("repeat", [{"order": 1}, {"order": 1, "currency": "EUR"}])
def test_an_attempt_under_two_keys_is_listed_and_settled_as_one(make, applied, repeat):
    gov = make({"pay": Write(once_within=600)})
    session = gov.session()
    lost = session.call("pay", {"order": 1}, lambda order, currency="EUR": "Error: no reply")
    assert session.call("pay", repeat, pay_in("EUR")).attempt_id == lost.attempt_id
    assert [each.id for each in gov.unsettled()] == [lost.attempt_id]
    gov.settle(lost.attempt_id, applied=applied)
    assert gov.unsettled() == []
    assert session.call("pay", repeat, pay_in("EUR")).status == ("already_done" if applied else "executed")


def test_spellings_that_race_pay_once(make):
    gov, paid, start = make({"pay": Write(once_within=600)}), Counter(), threading.Barrier(6)

    def pay(args):
        start.wait(PATIENCE)
        return gov.session(user="alice").call("pay", args, lambda a=1, b=2: paid()).status

    with ThreadPoolExecutor(6) as threads:
        statuses = sorted(threads.map(pay, [{}, {}, {"a": 1}, {"b": 2}, {"a": 1, "b": 2}, {"b": 2.0}]))
    assert (paid.runs, statuses, gov.unsettled()) == (1, ["already_done"] * 5 + ["executed"], [])


def test_arguments_that_cannot_be_walked_are_refused(make):
    cyclic = []
    cyclic += [cyclic, cyclic]
    assert (
        make({"pay": Write(once_within=600)}).session().call("pay", {"x": cyclic}, Counter()).status
        == "refused"
    )


@pytest.mark.parametrize(
    ("read", "written"),
    [
        ("2027-01-05T10:00:00Z", "2027-01-05 12:00+02:00"),
        ("2027-01-05", datetime(2027, 1, 5)),
        (ID, ID.upper().replace("-", "")),
        (UUID(int=7).hex, UUID(int=7)),
        (ID, f"urn:uuid:{ID}"),
        ("{" + ID + "}", ID),
        ("10.50", 10.5),
        (-1001, -1001.0),
        ("-007", -7),
        ("-0", 0),
        (".5", 0.5),
        ("0.00001", 1e-5),
        ("1e3", 1000),
    ],
)
def test_a_write_reaches_a_read_that_spelt_its_resource_otherwise(make, read, written):
    session = make({"get": Read(resources="slot:{at}"), "put": Write(resources="slot:{at}")}).session()
    first = [session.call("get", {"at": read}, Counter()).status for _ in range(2)]
    session.call("put", {"at": written}, Counter())
    assert [*first, session.call("get", {"at": read}, Counter()).status] == ["executed", "cached", "executed"]
