"""Keys and the codec."""

import copy
import dataclasses
import enum
import gc
import pickle
from collections import OrderedDict, defaultdict
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from typing import NamedTuple

import pydantic
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from governor_core import Read
from governor_core.errors import Unrepresentable
from governor_core.keys import codec, digests
from tests.support.doubles import Counter


class Colour(enum.StrEnum):
    RED = "red"


class Point(NamedTuple):
    x: object
    y: object


@dataclasses.dataclass(frozen=True, slots=True)
class Slotted:
    value: object


@dataclasses.dataclass
class Derived:
    value: object

    def __post_init__(self):
        self.value = [self.value]  # would be done twice by a constructor


class Order(pydantic.BaseModel, extra="allow"):
    value: object = pydantic.Field(alias="Value")
    note: str = "unset"
    _token: str = "private"


zones = st.none() | st.timezones() | st.sampled_from([UTC, timezone(timedelta(hours=2), "Mine")])
hashables = st.one_of(
    st.none(), st.booleans(), st.integers(), st.integers(min_value=2**63 - 2), st.floats(allow_nan=False),
    st.text(st.characters()), st.binary(), st.dates(), st.uuids(), st.just(Colour.RED), st.just(Path("a/b")),
)  # fmt: skip
leaves = (
    hashables | st.floats() | st.decimals() | st.datetimes(timezones=zones) | st.times() | st.timedeltas()
)
values = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.lists(inner, max_size=3).map(tuple),
        st.dictionaries(st.text(max_size=3), inner, max_size=3),
        st.dictionaries(hashables, inner, max_size=3),
        st.dictionaries(hashables, inner, max_size=3).map(OrderedDict),
        st.frozensets(hashables, max_size=3),
        st.builds(Point, inner, inner),
        st.builds(Slotted, inner),
        st.builds(Derived, inner),
        inner.map(lambda value: Order(Value=value, more=value)),
    ),
    max_leaves=8,
)


def exactly(value):
    """A form that is equal only for equal types and values, made without the codec."""
    if isinstance(value, dict):
        pairs = [(exactly(key), exactly(each)) for key, each in value.items()]
        return type(value), pairs if type(value) is OrderedDict else sorted(pairs, key=repr)
    if isinstance(value, list | tuple):
        return type(value), [exactly(each) for each in value]
    if isinstance(value, set | frozenset):
        return type(value), sorted(map(exactly, value), key=repr)
    if isinstance(value, pydantic.BaseModel):
        return type(value), exactly(value.__getstate__())
    return type(value), exactly(value.value) if dataclasses.is_dataclass(value) else repr(value)


def reordered(value):
    if type(value) is dict:
        return {key: reordered(each) for key, each in reversed(value.items())}
    return type(value)(map(reordered, value)) if type(value) in (list, tuple) else value


def key_of(value):
    return digests.call_digest("tool", {"argument": value}, (), codec.MAX_BYTES)


@given(values)
@example("\ud800")
@example({"\ud800": [-0.0, 2**64, float("nan")]})
@example(["tuple", 1])
def test_a_value_comes_back_exactly(value):
    assert exactly(codec.decode(codec.encode(value))) == exactly(value)


@given(values)
def test_the_order_of_keys_never_matters(value):
    assert key_of(reordered(value)) == key_of(value)


@given(st.lists(values, min_size=2, max_size=5))
@example([1, 1.0, True, "1", b"1", [1], (1,), {1}, {"1": 1}, {1: 1}, {True: 1}])
@example([None, float("nan"), "null", "nan", [None], [float("nan")], ["float", "nan"]])
@example(["red", Colour.RED, Point(1, 2), (1, 2), datetime(2020, 1, 1), "2020-01-01T00:00:00"])
def test_keys_are_equal_exactly_when_values_are(some):
    for first in some:
        for second in some:
            assert (key_of(first) == key_of(second)) == (exactly(first) == exactly(second))


@given(values, st.data())
def test_damaged_bytes_raise_nothing_else(value, data):
    encoded = codec.encode(value)
    cut = data.draw(st.integers(0, len(encoded)))
    damaged = encoded[:cut] + data.draw(st.binary(max_size=2)) + encoded[cut + 1 :]
    try:
        decoded = codec.decode(damaged)
    except Unrepresentable as why:
        assert "damaged" in str(why) or "has not seen" in str(why)
    else:
        assert damaged != encoded or exactly(decoded) == exactly(value)


@pytest.mark.parametrize("data", [pickle.dumps(Slotted(1)), b't["object","os.system","true"]', b"", b"t[]"])
def test_bytes_cannot_name_code(data):
    with pytest.raises(Unrepresentable):
        codec.decode(data)


def test_two_classes_of_one_name_stay_apart_and_none_is_kept_alive():
    def new_class():
        return dataclasses.make_dataclass("Same", ["x"])

    first, second = new_class(), new_class()
    encoded = [codec.encode(first(1)), codec.encode(second(1))]
    assert [type(codec.decode(each)) for each in encoded] == [first, second]
    del first
    gc.collect()
    with pytest.raises(Unrepresentable, match="has not seen"):
        codec.decode(encoded[0])


def test_changing_a_result_changes_nothing_stored(make):
    session, original = make({"read": Read()}).session(), {"order": Order(Value=[1]), "z": [], "a": []}
    expected = copy.deepcopy(original)
    for _ in range(3):
        value = session.call("read", {}, lambda: original).value
        assert value == expected and list(value) == list(expected)
        value["order"].value.append(2)
        value["z"].append(2)


def nested(depth):
    value = 0
    for _ in range(depth):
        value = [value]
    return value


def cyclic():
    value = {}
    value["self"] = [value, value]
    return value


def shared_many_times():
    value = ()
    for _ in range(80):
        value = (value, value)
    return value


@pytest.mark.parametrize("place", ["arguments", "result"])
@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (cyclic, "cyclic"),
        (lambda: nested(101), "over 100 deep"),
        (lambda: nested(50_000), "over 100 deep"),
        (shared_many_times, "over 200000 items"),
        (lambda: "x" * 5_000_000, "over 4194304 bytes"),
        (lambda: ["x" * 1_000_000] * 100_000, "over 4194304 bytes"),
        (object, "type object"),
        (lambda: defaultdict(list), "type defaultdict"),
        (lambda: type("Text", (str,), {})("a"), "type Text"),
        (lambda: iter([1]), "type list_iterator"),
    ],
)
def test_what_cannot_be_represented_bypasses_and_the_tool_still_runs(make, place, build, reason):
    session, value = make({"read": Read()}).session(), build()
    session.new_turn()
    tool = Counter(value if place == "result" else "fine")
    outcomes = [session.call("read", {"x": value} if place == "arguments" else {}, tool) for _ in range(2)]
    assert tool.runs == 2 and outcomes[1].value is tool.results[0]
    assert place in outcomes[1].reason and reason in outcomes[1].reason


def test_a_hundred_levels_are_stored(make):
    session = make({"read": Read()}).session()
    assert [session.call("read", {}, lambda: nested(100)).status for _ in range(2)] == ["executed", "cached"]
