import dataclasses
import errno
import http
import json
import os

import pytest

from governor_core import Breaker, Read, Retry, Write
from governor_core.policy import error_tests
from governor_core.policy.blame import fault_of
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
    {"content": [{"type": "text", "text": "Error: x"}]},
    {"jsonrpc": "2.0", "id": 1, "error": {"code": -32602, "message": "no"}},
    {"success": False, "error": "no", "query": "shoes", "data": None},
    "socket hang up",
    "KeyError: 0",
    "Error: no",
    "Error: none of the servers answered",
    "Input validation error: 'path' is a required property",
]
# Errors that nothing proves to be errors.
UNCLEAR = [
    "Rate limit exceeded. Try again in 20 seconds.",
    "Search failed: connection reset",
    "Sorry, the service is busy.",
    "<html><head><title>502 Bad Gateway</title></head></html>",
    "Zeitüberschreitung bei der Anfrage",
    "No se pudo completar la solicitud",
    "请求过于频繁",
    "Превышен лимит запросов",
    "サーバーに接続できません",
    {"status_code": 503},
    {"statusCode": "429", "body": ""},
    {"exit_code": 128},
    {"returncode": -9, "stdout": ""},
    {"status": "failed"},
    {"state": "DECLINED", "id": 7},
    {"sent": False},
    {"ok": True, "result": {"success": False}},
    {"Note": "You have reached your quota for today."},
    '{"error": "x", "score": NaN}',
    [{"error": "in one row"}, {"error": "and another"}],
    "Sent, but the message bounced",
    "Nothing sent: the address is missing",
    {"status": "sent", "message": "Delivery failed"},
    {"status": "OVER_QUERY_LIMIT", "results": []},
    {"stat": "fail", "page": 1, "pages": 0},
    "Error: None",
    "Error: null",
    "Error: 0",
    "Failed: None",
    "database is locked",
    "no healthy upstream",
    "We're experiencing high demand",
    "Bağlantı kurulamadı",  # noqa: RUF001
    "サーバーが混雑しています",
]
# Data that speaks of errors.
ABOUT_ERRORS = [
    '12:00:01 INFO starting\nTraceback (most recent call last):\n  File "a.py"\nTimeoutError: timed out\n',
    'Traceback (most recent call last):\n  File "a.py"\nConnectionError: down\nworker restarted\nserving',
    "$ python a.py\nTraceback (most recent call last):\n",
    "ERROR 2026-03-01 12:00:01 connection refused",
    "ERROR: connection refused\nINFO: connected",
    {"id": 7, "title": "Checkout is slow", "error": "connection timed out"},
    {"job": "nightly", "status": "error", "message": "HTTP 503"},
    {"host": "db1", "ok": False, "error": "connection refused"},
    "Error handling in Go: a guide",
    "Errors are listed in chapter 3",
    "Error budgets: how to live with a timeout",
    "Failure: Why Science Is So Successful",
    "{ not JSON, but says error",
    "Failed: 2, Passed: 12",
    "MeanSquaredError: 0.12",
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
    "No error: all is well",
    Result(isError=False),
    "500 USD",
    "void read() throws IOException {  // n must be even\n" + "  n += 2;\n" * 50 + "}",
    {"status": "cancelled", "code": "AB12"},
    {"status_code": 200, "exit_code": 0},
]


@pytest.mark.parametrize(("value", "stored"), [(v, False) for v in ERRORS] + [(v, True) for v in SUCCESSES])
def test_errors_returned_as_values_are_not_stored(make, value, stored):
    session = make({"read": Read()}).session()
    first, second = (session.call("read", {}, lambda: value) for _ in range(2))
    assert second.status == ("cached" if stored else "executed")
    assert first.value is value and first.failed is not stored


@pytest.mark.parametrize("text", ["Error: none", "Error: null\nStatus: ok", "Failed: 0", "Exception: None"])
def test_a_field_that_says_there_was_no_error_is_no_failure(make, text):
    assert not make({"read": Read()}).session().call("read", {}, lambda: text).failed


def forms_of(value):
    """A value, and what a framework or an MCP server makes of it."""
    text = value if isinstance(value, str) else json.dumps(value)
    return [value, text, [{"type": "text", "text": text}]]


@pytest.mark.parametrize("result", UNCLEAR + ABOUT_ERRORS, ids=repr)
def test_a_suspect_result_is_not_stored_and_nothing_acts_on_it(make, result):
    for value in forms_of(result):
        gov, tool = make({"read": Read(retry=Retry(), breaker=Breaker(failures=1))}), Counter(value)
        outcomes = [gov.session("chat").call("read", {}, tool) for _ in range(2)]
        assert [(each.status, each.failed) for each in outcomes] == [("executed", False)] * 2
        assert outcomes[1].reason == "the result might be an error" and outcomes[1].value is value
        assert tool.runs == gov.health.of("read").successes == 2


@pytest.mark.parametrize("result", UNCLEAR, ids=repr)
def test_a_once_only_write_with_a_suspect_result_is_neither_done_nor_run_again(make, result):
    for value in forms_of(result):
        gov, tool = make({"send": Write(once_within=60)}), Counter(value)
        first, repeat = (gov.session("chat").call("send", {}, tool) for _ in range(2))
        assert (first.failed, repeat.status, tool.runs) == (False, "refused", 1)
        assert "It answered" in repeat.notice and len(gov.unsettled()) == 1


@pytest.mark.parametrize(
    "result",
    [
        "Sent to Ann: Sorry for the problem with your order.",
        "Ticket created: the wrong size came, and a part is missing",
        {"status": "sent", "text": "Sorry, we are busy today"},
        {"ok": True, "message": "Imported with no errors"},
    ],
    ids=repr,
)
def test_a_confirmation_may_quote_everyday_words(make, result):
    for value in forms_of(result):
        session = make({"send": Write(once_within=60)}).session()
        assert [session.call("send", {}, Counter(value)).status for _ in "12"] == ["executed", "already_done"]


@pytest.mark.parametrize(
    ("result", "status"),
    [
        ({"status": "failed", "order": 7, "reason": "declined"}, "executed"),
        ({"success": False, "order": 7, "reason": "declined"}, "executed"),
        ("Unable to pay: declined", "executed"),
        ("Paid with your second card, as the first was declined", "refused"),
        ({"success": True, "error": "the first card was declined"}, "refused"),
    ],
    ids=repr,
)
@pytest.mark.parametrize("not_applied", [["declined"], lambda result: True], ids=["pattern", "function"])
def test_not_applied_is_asked_only_of_a_result_that_states_a_failure(make, not_applied, result, status):
    for value in forms_of(result):
        session = make({"pay": Write(once_within=60, not_applied=not_applied)}).session()
        session.call("pay", {}, Counter(value))
        assert session.call("pay", {}, Counter()).status == status


def test_a_suspect_result_that_tells_of_a_timeout_may_still_land(make):
    tools = {
        "book": Write(resources="seat:{seat}", once_within=60, undone_by="cancel"),
        "cancel": Write(resources="seat:{seat}"),
    }
    session = make(tools).session()
    session.call("book", {"seat": 1}, Counter("The airline's gateway timed out."))
    session.call("cancel", {"seat": 1}, Counter("ok"))
    repeat = session.call("book", {"seat": 1}, Counter())
    assert repeat.status == "refused" and "even with other arguments" in repeat.notice


def test_a_read_that_used_a_suspect_result_is_not_stored(make):
    session = make({"inner": Read(), "outer": Read()}).session()

    def outer():
        return len(session.call("inner", {}, Counter("Quota exceeded")).value)

    assert [session.call("outer", {}, outer).status for _ in "12"] == ["executed"] * 2


def test_the_wide_test_finds_the_standard_librarys_texts_for_a_failing_service():
    statuses = [each for each in http.HTTPStatus if each >= 400]
    texts = [f"HTTP {each.value} {each.phrase}" for each in statuses]
    names = "ECONNRESET ECONNREFUSED ECONNABORTED ETIMEDOUT EHOSTUNREACH ENETDOWN EPIPE EACCES ENOENT ENOSPC"
    texts += [os.strerror(getattr(errno, name)) for name in names.split()]
    assert [text for text in texts if not error_tests.might_be_error(text)] == []


@pytest.mark.parametrize(
    ("error", "fault"),
    [
        ("Error: payment amount does not add up", "model"),
        (ValueError("Non-delivered order cannot be exchanged"), "model"),
        ({"error": "the shop is closed on Sundays"}, "model"),
        (type("SeatUnavailable", (Exception,), {})("seat 1A is taken"), "model"),
        ("Error: 余额不足", "model"),
        ("Error: socket hang up", "transport"),
        ("Error: read ECONNRESET", "transport"),
        ("Error: 'NoneType' object is not iterable", "tool"),
        ("Error: something went wrong", "tool"),
        ("Error: boom", "tool"),
        (Exception("boom"), "tool"),
        ({"success": False}, "tool"),
        (RuntimeError("the index is out of step"), "tool"),
    ],
    ids=repr,
)
def test_a_tool_that_refuses_and_says_why_is_not_blamed(error, fault):
    assert fault_of(error, {}) == fault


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
