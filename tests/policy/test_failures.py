import dataclasses

import pytest

from governor_core import Read
from tests.support.doubles import Counter


@dataclasses.dataclass
class Result:
    isError: bool


ERRORS = [
    "Error: no such order",
    "  ERROR:\nFile exists",
    "Error executing tool search: timed out",
    "Error 503",
    "ValueError: bad",
    "requests.exceptions.HTTPError: 500",
    "Failed to fetch the page",
    'Traceback (most recent call last):\n  File "a.py"',
    "$ python a.py\nTraceback (most recent call last):\n",
    {"error": "down"},
    {"error": {"code": 500}},
    {"errors": [{"message": "denied"}]},
    {"success": False},
    {"ok": False},
    {"isError": True},
    {"status": "error"},
    '{"error": "down"}',
    '\n{\n  "success": false\n}',
    [{"type": "text", "text": "Error: down"}],
    Result(isError=True),
    OSError(),
    [{"error": "x"}],
    '[{"error": "x"}]',
    ("Error: x", None),
    '"Error: x"',
    "{'error': 'x'}",
    b'{"error": "x"}',
    '{"error": "x", "score": NaN}',
    {"content": [{"type": "text", "text": "Error: x"}]},
]
SUCCESSES = [
    "",
    None,
    [],
    {},
    0,
    False,
    {"error": None},
    {"error": ""},
    {"error": False, "errors": []},
    '{"error": null, "success": true}',
    {"rows": [{"error": "in the data"}]},
    [{"error": "in one row"}, {"error": "and another"}],
    {"status": "failed"},
    "Errors are listed in chapter 3",
    "Error handling in Python",
    "No error: all is well",
    "{ not JSON, but says error",
    Result(isError=False),
]


@pytest.mark.parametrize(("value", "stored"), [(v, False) for v in ERRORS] + [(v, True) for v in SUCCESSES])
def test_errors_returned_as_values_are_not_stored(make, value, stored):
    session = make({"read": Read()}).session()
    first, second = (session.call("read", {}, lambda: value) for _ in range(2))
    assert second.status == ("cached" if stored else "executed")
    assert first.value is value and first.failed is not stored


@pytest.mark.parametrize("error", [ValueError("x"), StopIteration(), KeyboardInterrupt()])
def test_an_exception_reaches_the_caller_unchanged_and_is_not_stored(make, error):
    session, tool = make({"read": Read()}).session(), Counter(error, "fine")
    with pytest.raises(type(error)) as raised:
        session.call("read", {}, tool)
    assert raised.value is error
    assert session.call("read", {}, tool).value == "fine"


@pytest.mark.parametrize(("value", "runs"), [("Error: is a fine word", 1), ("nope", 2), (5, 2)])
def test_is_error_replaces_the_test_and_if_it_raises_nothing_is_stored(make, value, runs):
    session, tool = (
        make({"read": Read(is_error=lambda text: text.startswith("no"))}).session(),
        Counter(value),
    )
    assert [session.call("read", {}, tool).value for _ in range(2)] == [value, value]
    assert tool.runs == runs


def test_a_sync_call_of_an_async_tool_says_what_to_use(make):
    async def tool():
        pass

    with pytest.raises(TypeError, match="use acall"):
        make().session().call("tool", {}, tool)


def test_a_result_that_cannot_be_compared_is_still_returned(make):
    class Array:
        def __bool__(self):
            raise ValueError("the truth value of an array is ambiguous")

    result = [{"type": Array(), "error": Array()}]
    assert make({"read": Read()}).session().call("read", {}, lambda: result).value is result
