"""One write or one resource, however a model spells it."""

import functools
from datetime import UTC, datetime
from decimal import Decimal
from uuid import UUID

import pytest

from governor_core import Read, Write
from governor_core.spelling import once_digest
from governor_core.tools import Tool
from tests.support.doubles import Counter

ID = "6f9619ff-8b86-d011-b42d-00c04fc964ff"
NODE = {
    "properties": {
        "size": {"type": "number", "default": 1},
        "next": {"$ref": "#/$defs/Node", "default": {"next": {}}},
    }
}
SCHEMA = {
    "$defs": {"Node": NODE},
    "properties": {
        "amount": {"anyOf": [{"type": "number"}, {"type": "null"}]},
        "text": {"type": "string", "default": "EUR"},
        "flag": {"type": ["boolean"]},
        "nodes": {"items": {"$ref": "#/$defs/Node"}},
    },
}


def digest(args):
    return once_digest(Tool("pay", json_schema=SCHEMA), args, (), 10_000)


def test_calls_are_equal_within_each_group_and_never_between():
    groups = [
        [{}, {"text": "EUR"}],
        [{"amount": each} for each in (10, 10.0, "10", "10.00", "1e1", Decimal("10.0"))],
        [{"amount": each} for each in (10.1, "10.10", Decimal("10.1"))],
        *(
            [{"amount": each}]
            for each in (100, None, True, 1, "ten", "10.1" + "0" * 40 + "1", float("nan"), float("inf"))
        ),
        *(
            [{"text": each}]
            for each in ("1.1", "1.10", "10", 10, "true", "eur", "2027-01-05T10:00", "2027-13-05T10:00")
        ),
        [{"flag": True}, {"flag": "true"}],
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
        ("10.50", 10.5),
    ],
)
def test_a_write_reaches_a_read_that_spelt_its_resource_otherwise(make, read, written):
    session = make({"get": Read(resources="slot:{at}"), "put": Write(resources="slot:{at}")}).session()
    first = [session.call("get", {"at": read}, Counter()).status for _ in range(2)]
    session.call("put", {"at": written}, Counter())
    assert [*first, session.call("get", {"at": read}, Counter()).status] == ["executed", "cached", "executed"]
