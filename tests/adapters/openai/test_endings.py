import json

import pytest
from openai.lib.responses_tool_runner import RegisteredFunction, ResponsesToolRunner, ToolRunnerError
from pydantic import BaseModel

from governor_adapters.openai import ToolHook, govern_functions, run_tools
from governor_core import Governor, Read, Replay
from tests.support.drivers import openai_client
from tests.support.scripted_server import NO_ENDING, Call, Say, call

SHELL = {"type": "shell_call", "id": "s", "call_id": "c", "action": {"commands": ["ls"]}}
SHELL_OUTPUT = {"type": "shell_call_output", "call_id": "c", "output": []}
INCOMPLETE = {"status": "incomplete"}
CUSTOM = {"type": "custom_tool_call"}


@pytest.fixture
def ran():
    return []


@pytest.fixture
def tools(ran):
    def sql(query: str = "everything") -> str:
        ran.append(query)
        return "done"

    return [sql, ({"type": "custom", "name": "raw_sql"}, sql)]


@pytest.fixture(params=[False, True], ids=["whole", "stream"])
def run(request, server, tools):
    def run(messages, gov=None, api="responses", **options):
        options = {"stream": request.param, "user": "alice", "tools": tools, **options}
        client = openai_client(server.endpoint)
        return run_tools(client, gov or Governor(), model="m", messages=messages, api=api, **options)

    return run


def test_an_incomplete_item_does_not_run_wherever_it_stands(run, server, ran):
    cut = [
        Call("sql", "", extra=INCOMPLETE),
        Call("raw_sql", "DELETE FROM orders", extra=CUSTOM | INCOMPLETE),
    ]
    result = run(server.on("q", [*cut, call("sql", query="whole")]))
    assert [each.status for each in result.outcomes] == ["refused", "refused", "executed"]
    assert ran == ["whole"]


def test_a_cut_call_does_not_run_in_shadow_mode_or_while_switched_off(run, server, ran):
    server.on("q", Say(calls=[Call("sql", "")], finish="length"))
    assert "cut off" in run("q", Governor(shadow=True)).text
    with (gov := Governor()).disabled():
        assert "cut off" in run("q", gov).text
    assert ran == []


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_an_unknown_ending_is_not_reported_as_complete(run, server, api):
    class Total(BaseModel):
        total: int

    for finish in ("model_length", "error"):
        assert run(server.on("q", Say("It is", finish=finish)), api=api).stop_reason == "truncated"
    server.on("q", Say('{"total": 3}', finish=NO_ENDING))
    result = run("q", api=api, stream=False, response_format=Total)
    assert (result.stop_reason, result.parsed) == ("truncated", Total(total=3))


def test_an_item_for_the_client_ends_the_run_and_is_not_stored(run, server):
    gov = Governor({"sql": Read()}, replay=Replay())
    kinds = ["local_shell_call", "computer_call", "apply_patch_call", "mcp_approval_request", "new_kind"]
    items = [SHELL, {"type": "tool_search_call", "execution": "client"}, *({"type": kind} for kind in kinds)]
    for item in items:
        result = run(server.on("q", Say("One moment.", items=[item])), gov)
        assert result.stop_reason == "needs_action" and result.pending == [{**item, "status": "completed"}]
    assert len(server.views) == len(items)


def test_calls_beside_such_an_item_run_and_the_run_can_go_on(run, server, ran):
    server.on("q", Say(calls=[call("sql", query="a")], items=[{**SHELL, "status": "in_progress"}]))
    result = run("q")
    assert result.stop_reason == "needs_action" and ran == ["a"] and len(server.views) == 1
    resumed = run([*result.messages, SHELL_OUTPUT])
    assert (resumed.stop_reason, json.loads(resumed.text), ran) == ("complete", ["done", ""], ["a"])


def test_an_item_that_was_cut_off_is_not_handed_to_the_application(run, server):
    for say in (Say(items=[SHELL | INCOMPLETE]), Say(items=[SHELL], finish="length")):
        result = run(server.on("q", say))
        assert (result.stop_reason, result.pending) == ("truncated", [])


def test_what_the_server_did_itself_ends_nothing(run, server):
    items = [SHELL, SHELL_OUTPUT, {"type": "tool_search_call", "execution": "server"}, {"type": "mcp_call"}]
    assert run(server.on("q", Say("Done.", items=items))).stop_reason == "complete"


def test_a_legacy_function_call_ends_the_run_and_is_not_stored(run, server):
    gov, asked = Governor(replay=Replay()), {"name": "sql", "arguments": "{}"}
    server.on("q", Say("One moment.", finish="function_call", fields={"function_call": asked}))
    for _ in range(2):
        result = run("q", gov, api="chat")
        assert (result.stop_reason, result.pending, result.replayed) == ("needs_action", [asked], False)


def test_a_chat_call_of_an_unknown_kind_ends_the_run_and_is_not_stored(run, server):
    gov, asked = Governor(replay=Replay()), {"id": "1", "type": "new_kind"}
    server.on("q", Say("One moment.", finish="tool_calls", fields={"tool_calls": [asked]}))
    for _ in range(2):
        result = run("q", gov, api="chat", stream=False)
        assert (result.stop_reason, result.pending) == ("needs_action", [asked])


def test_the_hook_reads_an_items_status_and_a_responses_ending(server, tools, ran):
    hook, create = ToolHook(Governor().session(), tools), openai_client(server.endpoint).responses.create
    item = create(model="m", input=server.on("item", Call("raw_sql", "DELETE", extra=CUSTOM | INCOMPLETE)))
    whole = create(model="m", input=server.on("whole", Say(calls=[Call("sql", "")], finish="content_filter")))
    custom = {"id": "1", "type": "custom", "custom": {"name": "raw_sql", "input": "DELETE"}}
    choice = {"finish_reason": "length", "message": {"tool_calls": [custom]}}
    for given in (item.output, whole, whole.to_dict(), choice):
        assert "cut off" in str(hook.run(given))
    assert ran == []
    with pytest.raises(ValueError, match="2 choices"):
        hook.run({"choices": [choice, choice]})
    with pytest.raises(TypeError, match="pass a completion"):
        hook.run(choice["message"])


@pytest.mark.parametrize("stream", [False, True])
def test_the_sdks_runner_raises_and_runs_no_cut_call(server, tools, ran, stream):
    gov = Governor()
    definition = ToolHook(gov.session(), tools).definitions("responses")[0]
    functions = govern_functions([RegisteredFunction(definition, lambda args: tools[0](**args))], gov)
    for say in (Call("sql", "{}", extra=INCOMPLETE), Say(calls=[call("sql")], finish="content_filter")):
        params = {"model": "m", "input": [{"role": "user", "content": server.on("q", say)}]}
        with pytest.raises(ToolRunnerError):
            ResponsesToolRunner(functions=functions).run(
                openai_client(server.endpoint), params, stream=stream
            )
    assert ran == []
