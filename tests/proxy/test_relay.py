"""The proxy changes no message, and keeps requests, responses and cancellations matched."""

import json
from unittest.mock import Mock

import pytest

READ = 'tools.get = { effect = "read", ttl = 60 }'
DONE = {"content": [{"type": "text", "text": "done"}]}
ODD_NUMBERS = b"[1.50,1e400,-0,12345678901234567890123,0.1000000000000000055]"


@pytest.mark.parametrize(
    "line",
    [
        b'{ "jsonrpc":"2.0", "id":1.0, "method":"future/method", "params":{"n":' + ODD_NUMBERS + b"} }\r",
        '{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"é\u2028\\ud800"}}'.encode(),
        b'{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"\xff"}}',
        b'[{"jsonrpc":"2.0","id":1,"method":"ping"}]',
        b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":7}}',
    ],
)
async def test_other_messages_pass_byte_for_byte_both_ways(link, line):
    proxy = link(READ)
    await proxy.client.say(line)
    await proxy.server.say(line)
    assert await proxy.server.line() == await proxy.client.line() == line


async def test_a_call_and_its_result_pass_byte_for_byte_and_a_hit_keeps_every_field(link):
    proxy = link(READ)
    request = (
        b'{"jsonrpc":"2.0", "id":%s,"method":"tools/call","params":{"name":"get","arguments":{"n":1.50}}}'
    )
    result = b'{"content":[],"structuredContent":{"n":' + ODD_NUMBERS + b'},"_meta":{"a":null},"new":true}'
    await proxy.client.say(request % b"1")
    assert await proxy.server.line() == request % b"1"
    await proxy.server.say(response := b'{"jsonrpc":"2.0", "id":1,"result":%s}' % result)
    assert await proxy.client.line() == response
    await proxy.client.say(request % b'"1"')
    hit = await proxy.client.line()
    assert ODD_NUMBERS in hit and json.loads(hit) == {**json.loads(response), "id": "1"}


async def test_numbers_that_one_float_would_hold_are_different_arguments(link):
    proxy = link(READ)
    for number in (b"0.1", b"0.1000000000000000055"):
        params = b'{"name":"get","arguments":{"n":%s}}' % number
        await proxy.client.say(b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":%s}' % params)
        assert number in await proxy.server.line()
        await proxy.server.say(id=1, result=DONE)
        await proxy.client.hear()


async def test_an_error_keeps_its_code_and_data_and_is_not_stored(link):
    proxy, error = link(READ), {"code": -32602, "message": "bad", "data": {"field": "n"}}
    assert (await proxy.call(answers=[{"error": error}]))["error"] == error
    flagged = {**DONE, "isError": True}
    assert (await proxy.call(answers=[{"result": flagged}]))["result"] == flagged
    assert await proxy.text() == "3"


async def test_progress_comes_before_the_result_and_a_later_notification_after_it(link):
    proxy = link(READ)
    await proxy.ask(1, _meta={"progressToken": "p"})
    assert (await proxy.server.hear())["params"]["_meta"] == {"progressToken": "p"}
    await proxy.server.say(method="notifications/progress", params={"progressToken": "p", "progress": 1})
    await proxy.server.say(id=1, result=DONE)
    await proxy.server.say(method="notifications/message")
    heard = [(await proxy.client.hear()).get("method") for _ in range(3)]
    assert heard == ["notifications/progress", None, "notifications/message"]
    assert await proxy.text(_meta={"progressToken": "another"}) == "done"


async def test_a_request_of_the_server_may_have_the_id_of_a_call(link):
    proxy = link(READ)
    await proxy.ask(1)
    await proxy.server.hear()
    await proxy.server.say(id=1, method="elicitation/create")
    assert (await proxy.client.hear())["method"] == "elicitation/create"
    await proxy.client.say(id=1, result={"action": "accept"})
    assert (await proxy.server.hear())["result"] == {"action": "accept"}
    await proxy.server.say(id=1, result=DONE)
    assert (await proxy.client.hear())["result"] == DONE
    assert await proxy.text() == "1"  # it depended on the user's answer, so it was not stored


async def test_a_cancellation_reaches_the_server_and_no_response_follows(link):
    proxy, notice = link(READ), {"requestId": 1, "reason": "changed my mind"}
    await proxy.ask(1)
    await proxy.server.hear()
    await proxy.client.say(method="notifications/cancelled", params=notice)
    assert (await proxy.server.hear())["params"] == notice
    await proxy.server.say(id=1, result=DONE)
    assert await proxy.text() == "1"


@pytest.mark.parametrize("cancelled", [None, 1, 2])
async def test_equal_reads_merge_and_cancelling_one_leaves_the_other(link, cancelled):
    proxy = link('tools.get = { effect = "read", ttl = 0 }')
    await proxy.ask(1)
    request = await proxy.server.hear()
    await proxy.ask(2)
    if cancelled:
        await proxy.client.say(method="notifications/cancelled", params={"requestId": cancelled})
    if cancelled == 1:
        heard = {each["method"]: each for each in [await proxy.server.hear() for _ in "12"]}
        request = heard["tools/call"]
    await proxy.server.say(id=request["id"], result=DONE)
    left = {1, 2} - {cancelled}
    assert {
        each["id"] for each in [await proxy.client.hear() for _ in left] if each["result"] == DONE
    } == left
    assert proxy.server.lines.empty()


async def test_a_batch_that_holds_a_call_is_refused_whole(link):
    proxy = link()
    batch = [{"id": 1, "method": "ping"}, {"id": 2, "method": "tools/call", "params": {"name": "pay"}}]
    await proxy.client.say(json.dumps(batch).encode())
    assert [(each["id"], each["error"]["code"]) for each in await proxy.client.hear()] == [
        (1, -32600),
        (2, -32600),
    ]
    assert proxy.server.lines.empty()


@pytest.mark.parametrize("line", [b"Listening\x1b[2J", b'{"level": "info"}', b"[]", b"7"])
async def test_what_else_a_server_prints_goes_to_standard_error(link, capsys, line):
    proxy = link()
    await proxy.server.say(line)
    printed = capsys.readouterr()
    assert proxy.client.lines.empty() and not printed.out
    assert line[:9].decode() in printed.err and "\x1b" not in printed.err


async def test_a_log_that_nobody_reads_does_not_end_the_proxy(link, monkeypatch):
    proxy, log = link(), Mock(**{"write.side_effect": BrokenPipeError})
    monkeypatch.setattr("sys.stderr", log)
    await proxy.server.say(b"Listening")
    assert log.write.called and await proxy.text() == "1"
