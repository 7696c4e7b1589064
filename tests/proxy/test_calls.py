"""What the proxy does with a `tools/call`, as its policy file says."""

import asyncio
import json

import pytest

from governor_core import Governor, GovernorWarning, Read
from governor_core.insight import report
from governor_core.proxy import wire

READ = 'tools.get = { effect = "read", ttl = 60 }\n'
ONCE = 'tools.pay = { effect = "write", once_within = 600 }\n'
CONFIRM = 'tools.pay = { effect = "write", confirm = true }\n'
MODERN = {wire.VERSION_KEY: "2026-07-28", wire.CAPABILITIES_KEY: {"elicitation": {"form": {}}}}
QUESTION = {"resultType": "input_required", "requestState": "round 1"}
TASK = {"task": {"taskId": "t1", "status": "working"}}
HINTED = {"tools": [{"name": "get", "inputSchema": {}, "annotations": {"readOnlyHint": True}}]}


def said(text, **fields):
    return {"result": {"content": [{"type": "text", "text": text}], **fields}}


async def test_with_no_policy_nothing_is_cached_whatever_the_server_says_of_its_tools(link):
    proxy = link()
    await proxy.exchange("tools/list", HINTED)
    assert [await proxy.text() for _ in "12"] == ["1", "2"]


@pytest.mark.parametrize(
    "text",
    [
        'tools.get = { effect = "read" }',
        "trust_read_only_hint = true",
        'trust_read_only_hint = ["default"]',
        "trust_read_only_hint = { default = {} }",
    ],
)
async def test_a_read_with_no_ttl_is_not_stored_and_a_warning_says_so(link, text):
    with pytest.warns(GovernorWarning, match="No ttl is set"):
        proxy = link(text)
    await proxy.exchange("tools/list", HINTED)
    assert [await proxy.text() for _ in "12"] == ["1", "2"]


async def test_hints_are_trusted_under_the_servers_own_name(link):
    proxy = link("trust_read_only_hint = { docs = { ttl = 60 } }")
    await proxy.exchange("initialize", {"protocolVersion": "2025-06-18", "serverInfo": {"name": "docs"}})
    await proxy.exchange("tools/list", HINTED)
    assert [await proxy.text(name) for name in ("get", "get", "other", "get")] == ["1", "1", "2", "3"]


async def test_listing_the_tools_keeps_the_stored_results_unless_a_definition_has_changed(link):
    proxy, got = link(READ + "loops = false"), []
    for kind in ("string", "string", "integer"):
        got.append(await proxy.text())
        schema = {"properties": {"n": {"type": kind}}}
        await proxy.exchange("tools/list", {"tools": [{"name": "get", "inputSchema": schema}]})
    assert [*got, await proxy.text()] == ["1", "1", "1", "2"]


@pytest.mark.parametrize("method", ["notifications/tools/list_changed", "notifications/resources/updated"])
async def test_a_notice_of_a_change_ends_the_stored_results_but_not_the_record_of_a_write(link, method):
    proxy = link(READ + ONCE)
    assert [await proxy.text(name) for name in ("pay", "get", "get")] == ["1", "2", "2"]
    await proxy.server.say(method=method)
    await proxy.client.hear()
    assert await proxy.text() == "3" and "already done" in await proxy.text("pay")


async def test_a_write_is_made_once_across_a_restart_and_however_it_is_spelt(link, tmp_path, monkeypatch):
    text = f'store = "sqlite:///{tmp_path}/governor.db"\n{ONCE}'
    properties = {"order": {"type": "integer"}, "currency": {"type": "string", "default": "EUR"}}
    got = []
    for number, arguments in enumerate([{"order": 7}, {"order": "7", "currency": "EUR"}]):
        monkeypatch.setenv("HOST_WINDOW", str(number))
        proxy = link(text)
        await proxy.exchange(
            "tools/list", {"tools": [{"name": "pay", "inputSchema": {"properties": properties}}]}
        )
        got.append(await proxy.call("pay", arguments, answers=[said("paid", structuredContent={"id": 1})]))
    assert not proxy.sent and got[1]["result"]["structuredContent"] == {"id": 1}
    assert "already done" in got[1]["result"]["content"][1]["text"]


async def test_a_write_to_another_server_is_neither_made_nor_called_done(link, tmp_path, monkeypatch):
    text = f'store = "sqlite:///{tmp_path}/governor.db"\n{ONCE}'
    await link(text).call("pay", answers=[said("receipt 1")])
    monkeypatch.chdir(tmp_path)
    other = link(text)
    result = (await other.call("pay"))["result"]
    assert result["isError"] and "its own namespace" in str(result) and "receipt" not in str(result)
    assert not other.sent and await link(f'namespace = "other"\n{text}').text("pay") == "1"


async def test_a_notice_of_a_change_ends_the_results_that_a_later_proxy_would_find(link, tmp_path):
    text = f'store = "sqlite:///{tmp_path}/g.db"\ntools.get = {{ effect = "read", ttl = 60, share = "user" }}'
    first = link(text)
    assert await first.text(answers=[said("old")]) == "old"
    await first.server.say(method="notifications/resources/updated")
    first.governor.close()
    assert await link(text).text(answers=[said("new")]) == "new"


@pytest.mark.parametrize(("first", "second"), [({}, []), ({"n": 7}, '{"n": 7}'), ([7], [7]), ("\ud800",) * 2])
async def test_arguments_that_are_no_object_do_not_get_a_write_past_its_declaration(link, first, second):
    for proxy, runs in ((link(ONCE), 1), (link(CONFIRM), 0)):
        for arguments in (first, second):
            await proxy.call("pay", arguments)
        assert [each["params"]["arguments"] for each in proxy.sent] == [first] * runs


async def test_servers_with_different_environments_share_no_result(link, tmp_path, monkeypatch):
    text = f'store = "sqlite:///{tmp_path}/g.db"\ntools.get = {{ effect = "read", ttl = 60, share = "user" }}'
    got = []
    for account in "aba":
        monkeypatch.setenv("ACCOUNT", account)
        got.append(await link(text).text(answers=[said(f"{account}{len(got)}")]))
    assert got == ["a0", "b1", "a0"]


@pytest.mark.parametrize(("code", "runs"), [(-32601, 2), (-32602, 1), (-32603, 1)])
async def test_a_failed_write_is_repeated_only_if_the_code_shows_that_it_never_ran(link, code, runs):
    proxy = link(ONCE)
    for _ in "12":
        await proxy.call("pay", answers=[{"error": {"code": code, "message": "no"}}])
    assert len(proxy.sent) == runs


async def test_a_retry_has_an_id_of_its_own_and_the_client_gets_one_response(link):
    proxy = link('tools.get = { effect = "read", ttl = 0, retry = { attempts = 2, backoff = 0 } }')
    assert await proxy.text(answers=[said("HTTP 503 Service Unavailable", isError=True)]) == "2"
    assert len({each["id"] for each in proxy.sent}) == 2 and proxy.client.lines.empty()


async def test_a_write_that_times_out_is_cancelled_and_neither_repeated_nor_read_around(link):
    proxy = link(READ + 'tools.pay = { effect = "write", once_within = 600, timeout = 0.01 }')
    await proxy.ask(1, "pay")
    assert [(await proxy.server.hear())["method"] for _ in "12"] == ["tools/call", "notifications/cancelled"]
    result = (await proxy.client.hear())["result"]
    assert result["isError"] and "timed out" in result["content"][0]["text"]
    assert await proxy.text() == "1"
    await proxy.server.say(id=1, **said("paid late"))
    assert await proxy.text() == "2" and "outcome is unknown" in await proxy.text("pay")


async def test_a_cap_refuses_further_calls(link):
    proxy = link('context.caps = { get = { limit = 2, per = "session" } }')
    results = [(await proxy.call(arguments={"n": n}))["result"] for n in range(3)]
    assert [each.get("isError") for each in results] == [None, None, True] and len(proxy.sent) == 2


async def test_failures_count_against_a_tools_health_and_open_its_breaker(link):
    proxy = link('tools.get = { effect = "read", ttl = 0, breaker = { failures = 1 } }')
    await proxy.call(answers=[said("HTTP 503 Service Unavailable", isError=True)])
    assert "tried again in" in await proxy.text() and len(proxy.sent) == 1
    assert proxy.governor.health.of("get").failures == 1


async def test_a_loop_is_warned_of_and_never_stopped_and_is_forgotten_after_a_pause(link, clock):
    proxy = link(Governor({"get": Read(ttl=0)}, clock=clock))
    got = [await proxy.text(answers=[said("same")]) for _ in range(8)]
    assert ["Loop warning" in each for each in got] == [False] * 2 + [True] * 6
    assert len(proxy.sent) == 8 and "stopped" not in got[-1]
    clock.now += 61
    assert await proxy.text(answers=[said("same")]) == "same"


async def test_a_result_is_compacted_and_its_structured_content_kept(link):
    proxy, data = link(READ + 'context.compact = ["get"]'), {"orders": [{"id": n} for n in range(20)]}
    answer = said(json.dumps(data, indent=2), structuredContent=data)
    first, second = [(await proxy.call(answers=[answer]))["result"] for _ in "12"]
    assert first == second and first["structuredContent"] == data
    assert len(first["content"][0]["text"]) <= len(json.dumps(data))


async def test_calls_are_recorded(link, tmp_path):
    proxy = link(f'recording = "{tmp_path}/day.jsonl"\n{READ}')
    assert [await proxy.text() for _ in "12"] == ["1", "1"]
    proxy.governor.close()
    assert "get" in str(report(tmp_path / "day.jsonl"))
    assert (tmp_path / "day.jsonl").read_text().count('"get"') >= 2


async def test_no_round_of_a_read_with_a_question_is_stored(link):
    proxy = link(READ)
    for card in ("visa", "amex"):
        assert (await proxy.call(answers=[{"result": QUESTION}], _meta=MODERN))["result"] == QUESTION
        assert await proxy.text(answers=[said(card)], _meta=MODERN, requestState="round 1") == card


async def test_a_write_with_a_question_runs_when_it_is_answered_and_then_no_more(link):
    proxy = link(ONCE)
    assert (await proxy.call("pay", answers=[{"result": QUESTION}], _meta=MODERN))["result"] == QUESTION
    assert await proxy.text("pay", _meta=MODERN, requestState="round 1") == "2"
    repeat = (await proxy.call("pay", _meta=MODERN))["result"]
    assert repeat["resultType"] == "complete" and "already done" in repeat["content"][1]["text"]


async def test_a_write_that_became_a_task_is_done_when_the_task_is(link):
    proxy = link(ONCE)
    assert (await proxy.call("pay", answers=[{"result": TASK}], task={}))["result"] == TASK
    assert "goes on as a task" in await proxy.text("pay")
    await proxy.exchange("tasks/result", said("paid")["result"], taskId="t1")
    assert (await proxy.text("pay")).startswith("paid\n[toolgovernor]") and len(proxy.sent) == 1


@pytest.mark.parametrize(("arguments", "runs"), [({"order": 7}, 1), ({"order": 8}, 0)])
async def test_a_yes_holds_only_for_the_arguments_that_were_shown(link, arguments, runs):
    proxy = link(CONFIRM)
    asked = (await proxy.call("pay", {"order": 7}, _meta=MODERN))["result"]
    answer = {name: {"action": "accept"} for name in asked["inputRequests"]}
    await proxy.call(
        "pay", arguments, _meta=MODERN, requestState=asked["requestState"], inputResponses=answer
    )
    assert [each["params"] for each in proxy.sent] == [
        {"name": "pay", "arguments": arguments, "_meta": MODERN}
    ] * runs


async def test_a_write_that_cannot_be_confirmed_does_not_run(link):
    proxy = link(CONFIRM)
    assert "cannot ask" in await proxy.text("pay") and not proxy.sent


async def test_a_question_shows_an_amount_as_it_was_written(link):
    proxy = link(CONFIRM)
    params = b'{"name":"pay","arguments":{"amount":1.50},"_meta":%s}' % json.dumps(MODERN).encode()
    await proxy.client.say(b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":%s}' % params)
    (question,) = (await proxy.client.hear())["result"]["inputRequests"].values()
    assert question["params"]["message"] == 'Allow pay with {"amount": "1.50"}?'


ODD = ["null", "7", '"\\ud800"', "[NaN, 1e999, 1.50]", '[{"type": "text", "text": 7}]', "9" * 5000]
ODD += ['{"resultType": 7, "task": [], "a": ' + "[" * 300 + "]" * 300 + "}"]


@pytest.mark.parametrize("odd", ODD, ids=range(len(ODD)))
@pytest.mark.parametrize("name", ["get", "pay", "", "x" * 5000], ids=["read", "once", "empty", "long"])
async def test_odd_arguments_and_results_get_the_servers_answer_or_a_refusal(link, tmp_path, name, odd):
    proxy = link(f'recording = "{tmp_path}/day.jsonl"\ncontext.compact = ["*"]\n{READ}{ONCE}')
    params = f'{{"name":"{name}","arguments":{{"n":{odd}}},"_meta":{odd}}}'
    result = f'{{"content":{odd},"structuredContent":{odd},"_meta":{odd}}}'

    async def serve():
        while True:
            request_id = wire.line_of(wire.parse(await proxy.server.line())["id"]).decode()
            await proxy.server.say(f'{{"jsonrpc":"2.0","id":{request_id},"result":{result}}}'.encode())

    serving = asyncio.create_task(serve())
    for _ in "12":
        await proxy.client.say(f'{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}'.encode())
        got = wire.parse(await proxy.client.line())["result"]
        assert got == wire.parse(result.encode()) or (name == "pay" and "[toolgovernor]" in str(got))
    serving.cancel()


@pytest.mark.parametrize("text", ["[replay]", "[inbound]", "context.text_limit = 5000"])
async def test_a_capability_that_needs_the_model_or_the_user_says_that_it_is_off(link, text):
    proxy = link(text)
    with pytest.warns(GovernorWarning, match="cannot work here.*only tool calls"):
        assert await proxy.text() == "1"
