"""Each tool's record, and the queries of it."""

import errno
import json
import types
import urllib.error

import pytest

from governor_core import Poll, Read, Write
from governor_core._util.redact import masked
from governor_core.policy.blame import fault_of
from tests.support.doubles import PATIENCE, Counter, in_thread

pytestmark = pytest.mark.every_store

memory_only = pytest.mark.memory_only


def http_error(status, **headers):
    error = RuntimeError("the request failed")
    error.response = types.SimpleNamespace(status_code=status, headers=headers)
    return error


def caused_by(cause):
    error = RuntimeError("the lookup failed")
    error.__cause__ = cause
    return error


def run(gov, name, *results, **args):
    for result in results:
        try:
            gov.session().call(name, args, Counter(result))
        except Exception as error:
            assert error is result


def record(gov, tool, successes=0, failures=0, mistakes=0, **details):
    for outcome, times in (("success", successes), ("failure", failures), ("mistake", mistakes)):
        for _ in range(times):
            gov.health.record(
                tool, outcome, **({} if outcome == "success" and "error" in details else details)
            )


def test_every_execution_updates_its_tools_record(make, clock):
    gov, began = make({"get": Read(ttl=0)}), clock.now
    for seconds in range(1, 101):
        gov.session().call("get", {}, lambda seconds=seconds: clock.advance(seconds) or "ok")
    run(gov, "get", *[ConnectionError("down")] * 24, "Error: the disk is on fire")
    health = gov.health.of("get")
    assert (health.key, health.calls, health.failures, health.consecutive_failures) == (
        "python:default:get",
        125,
        25,
        25,
    )
    assert (health.success_rate, health.recent_success_rate) == (0.8, 0.75)
    assert health.mean_latency == pytest.approx(5050 / 125)
    assert (health.p50_latency, health.p95_latency) == pytest.approx((38, 94), rel=0.01)
    assert (health.first_seen, health.last_seen) == (began + 1, clock.now)
    assert [(error.fault, error.message) for error in health.recent_errors[-2:]] == [
        ("transport", "ConnectionError: down"),
        ("tool", "Error: the disk is on fire"),
    ]
    run(gov, "get", "ok")
    assert gov.health.of("get").consecutive_failures == 0 and len(health.recent_errors) == 10


def test_hits_joins_refusals_and_stops_count_for_nothing(make, gate, followers):
    gov = make({"get": Read(), "pay": Write(once_within=60)})
    session = gov.session(user="alice")
    calls = [in_thread(session.call, "get", {}, gate.before("ok"))]
    gate.reached()
    calls.append(in_thread(session.call, "get", {}, Counter()))
    followers.expect()
    gate.open()
    assert [call.result(PATIENCE).status for call in calls] == ["executed", "joined"]
    assert session.call("get", {}, Counter()).status == "cached"
    assert [session.call("pay", {}, Counter("Error: boom")).status for _ in range(2)] == [
        "executed",
        "refused",
    ]
    session.new_turn()
    assert [session.call("poke", {}, Counter("same")).status for _ in range(7)].count("stopped") == 2
    assert [gov.health.of(name).calls for name in ("get", "pay", "poke")] == [1, 1, 5]


@memory_only
def test_the_models_mistakes_are_counted_apart_and_never_demote(make):
    gov = make({"get": Read(ttl=0)})
    run(gov, "get", "Error: order not found", KeyError("7"), [], "No results.", order="7")
    with pytest.raises(TypeError):
        gov.session().call("get", {"wrong": 1}, lambda order: "ok")
    health = gov.health.of("get")
    assert (health.mistakes, health.calls, health.success_rate) == (5, 0, None)
    assert gov.rank([("get", 0.5)]) == [("get", 0.5)] and not gov.health.problematic()
    run(gov, "get", *[ConnectionResetError()] * 5, *["Error: order not found"] * 20)
    (health,) = gov.health.problematic()
    assert (
        health.consecutive_failures == 5
        and [error.fault for error in health.recent_errors].count("transport") >= 4
    )


@pytest.mark.parametrize(
    ("error", "fault"),
    [
        (TimeoutError(), "transport"),
        (OSError(errno.EHOSTUNREACH, "x"), "transport"),
        (type("ReadTimeout", (Exception,), {})(), "transport"),
        (urllib.error.URLError(ConnectionRefusedError()), "transport"),
        (caused_by(ConnectionError()), "transport"),
        (ExceptionGroup("tasks", [TimeoutError()]), "transport"),
        (http_error(429), "transport"),
        (http_error(503), "transport"),
        ("Error: HTTP 502", "transport"),
        ("Error: timeout. Try again.", "transport"),
        ({"error": {"code": 503}}, "transport"),
        ("Error: HTTP 502: an invalid response from upstream", "transport"),
        ("Error: Server disconnected without sending a response.", "transport"),
        ("Error: page 'rate limiting' not found", "model"),
        ("Error: nothing is required at https://shop.test/rate-limits", "model"),
        ("HTTP 401: invalid token", "tool"),
        ({"ok": False, "error": "invalid_auth"}, "tool"),
        (http_error(404), "model"),
        (FileNotFoundError("a.txt"), "model"),
        (ValueError("invalid date"), "model"),
        ("Error: order 503 not found", "model"),
        ("Error: timeout must be positive", "model"),
        (http_error(401), "tool"),
        ("Error: invalid API key", "tool"),
        (KeyError("a field of the reply"), "tool"),
        (ModuleNotFoundError("No module named 'x'"), "tool"),
        (json.JSONDecodeError("Expecting value", "", 0), "tool"),
        (ZeroDivisionError(), "tool"),
    ],
    ids=repr,
)
def test_whose_fault(error, fault):
    assert fault_of(error, {"order": "7", "title": "Rate limiting"}) == fault


@memory_only
def test_a_declaration_can_say_what_a_mistake_is(make):
    gov = make({"get": Read(ttl=0, is_mistake=lambda result: "E42" in str(result))})
    run(gov, "get", "Error: E42", "Error: index not found", [])
    health = gov.health.of("get")
    assert (health.mistakes, health.failures, health.successes) == (1, 1, 1)


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("Authorization: Bearer {}", "abc123def456"),
        ("GET https://shop.test/?api_key={}&q=1", "hunter2"),
        ("postgres://app:{}@db/shop", "p@ss"),
        ('{{"password": "{}"}}', "two words"),
        ("bad key {}", "sk-" + "a1" * 12),
        ("404 for url 'http://{}@shop.test/'", "hunter2"),
        ("404 for url 'http://shop.test/?appid={}'", "hunter2"),
        ("404 for url 'http://shop.test/bot12:{}/send'", "AAbb12" * 5),
        ("Illegal header value b'{}\\n'", "hunter2"),
        ("Cookie: sessionid={}", "hunter2"),
        ('{{\\"password\\": \\"{}\\"}}', "hunter2"),
        ("Command ['mysql', '--password', '{}'] failed", "hunter2"),
        ("Invalid API key '{}'", "hunter2"),
        ("bad key {}", "AKIA" + "A" * 16),
        ("-----BEGIN RSA PRIVATE " + "KEY-----\n{}", "MIIEow"),
    ],
)
@memory_only
def test_errors_are_kept_short_on_one_line_and_without_secrets(make, text, secret):
    gov = make()
    run(gov, "get", RuntimeError(text.format(secret) + "\n\x1b[2J" + "x" * 1000))
    (error,) = gov.health.of("get").recent_errors
    assert secret not in error.message and "[secret]" in error.message
    assert len(error.message) <= 500 and error.message.isprintable()


def test_ordinary_text_is_not_masked():
    text = "The bearer of the task-force-report-summary has 12 tokens: see https://shop.test:8080/a?b=c"
    assert masked(text) == text


def test_a_short_name_resolves_unless_it_is_ambiguous(make):
    gov = make({"search": Poll(backend="http", server="docs")})
    run(gov, "search", "ok")
    record(gov, "search", failures=1)
    record(gov, "mcp:github:search", successes=3)
    assert (gov.health.of("docs:search").calls, gov.health.of("github:search").calls) == (2, 3)
    for ask in (gov.health.of, gov.health.reset, lambda name: gov.rank([(name, 1)])):
        with pytest.raises(LookupError, match="'http:docs:search', 'mcp:github:search'"):
            ask("search")
    with pytest.raises(LookupError, match=r"has no record\. Did you mean 'docs:search'"):
        gov.health.of("docs:serach")


def test_the_queries(make):
    gov = make()
    record(gov, "mcp:a:good", successes=10, seconds=20)
    record(gov, "mcp:b:down", successes=1, failures=9, error=TimeoutError())
    record(gov, "mcp:b:flaky", successes=7)
    record(gov, "mcp:b:flaky", failures=3, error="HTTP 503")
    record(gov, "buggy", failures=5, error="division by zero")
    record(gov, "vague", successes=1, mistakes=5)
    record(gov, "new", failures=4)
    assert [tool.name for tool in gov.health.best(2)] == ["good", "flaky"]
    assert [tool.name for tool in gov.health.best(1, backend="python", min_calls=1)] == ["vague"]
    assert [tool.name for tool in gov.health.problematic()] == ["buggy", "down"]
    report = gov.health.report()
    assert report.summary == gov.health.summary()
    assert (report.summary.tools, report.summary.calls, report.summary.problematic) == (6, 40, 2)
    assert {name: part.calls for name, part in report.by_server.items()} == {
        "mcp:a": 10,
        "mcp:b": 20,
        "python:default": 10,
    }
    assert report.by_backend["mcp"].success_rate == 0.6
    assert [(each.tool.split(":")[-1], each.action) for each in report.recommendations] == [
        ("buggy", "fix_or_replace"),
        ("down", "check_backend"),
        ("flaky", "add_retry"),
        ("good", "set_timeout"),
        ("vague", "clarify_description"),
    ]
    assert json.loads(report.to_json())["tools"][1] == gov.health.of("down").to_dict()


async def test_reset_and_the_async_twins(make):
    gov = make()
    record(gov, "a", failures=5), record(gov, "b", successes=5)
    assert [tool.name for tool in (*await gov.health.aproblematic(), *await gov.health.abest(1))] == [
        "a",
        "b",
    ]
    await gov.health.areset("a")
    assert await gov.arank({"a": 0.5}) == [("a", 0.5)] and (await gov.health.aof("b")).calls == 5
    gov.health.reset()
    assert (await gov.health.asummary()).tools == 0 and not (await gov.health.areport()).tools


@memory_only
@pytest.mark.parametrize(
    ("attempt", "named"),
    [
        (lambda gov: gov.health.record("a", "failed"), "Did you mean 'failure'"),
        (lambda gov: gov.health.record("a", "success", seconds=-1), "seconds"),
        (lambda gov: gov.health.record("a", "success", error="boom"), "no error"),
        (lambda gov: gov.health.problematic(below=50), "from 0 to 1"),
        (lambda gov: gov.rank(["a", "b"]), "pair"),
        (lambda gov: gov.rank([("a", float("nan"))]), "finite"),
        (lambda gov: Read(server="a:b"), "no colon"),
        (lambda gov: Read(timout=1), "Did you mean 'timeout'"),
    ],
)
def test_bad_input_is_named(make, attempt, named):
    with pytest.raises((TypeError, ValueError), match=named):
        attempt(make())


@memory_only
def test_health_weighs_in_as_evidence_grows_and_fades_with_time(make, clock):
    gov, pairs, weights = make(), [("a", 0.91), ("b", 0.9)], []
    assert gov.rank(pairs[::-1]) == pairs
    for _ in range(3):
        record(gov, "a", successes=2, failures=2)
        weights.append(gov.health.of("a").weight)
    assert weights == sorted(set(weights)) and [name for name, _ in gov.rank(pairs)] == ["b", "a"]
    assert dict(gov.rank(pairs))["a"] == 0.91 * gov.health.of("a").factor
    assert gov.rank([("a", -0.1), ("b", -0.1)])[0][0] == "b"
    clock.advance(1800)
    assert gov.rank(pairs)[0][0] == "a" and gov.health.of("a").weight < 0.01


@memory_only
def test_a_long_good_record_does_not_hide_an_outage(make):
    gov = make()
    record(gov, "a", successes=1000, failures=3)
    assert gov.rank([("a", 1), ("b", 0.5)])[0][0] == "b"
    record(gov, "a", successes=1)
    assert gov.rank([("a", 1), ("b", 0.95)])[0][0] == "a"


def test_ranking_comes_near_the_oracle_in_a_small_simulation():
    from benchmarks.ranking import SCENARIOS, simulate

    failed, unranked, oracle, _ = simulate(SCENARIOS["outage"], seed=7, groups=15)
    assert failed < oracle + 3 < unranked - 10
