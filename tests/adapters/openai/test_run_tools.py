import asyncio
import concurrent.futures
import dataclasses
import functools
import json
import threading
from datetime import date
from typing import Annotated, Literal

import openai
import pydantic
import pytest
from pydantic import Field

from governor_adapters.openai import ToolHook, Usage, arun_tools, run_tools
from governor_core import Governor, Read
from governor_core._util.runtime import Blocking
from tests.support.doubles import PATIENCE, Counter, Gate, in_thread
from tests.support.drivers import openai_client, wait
from tests.support.scripted_server import Call, Say, call, forever

FORMS = [(api, is_async, stream) for api in ("chat", "responses") for is_async in (0, 1) for stream in (0, 1)]


@pytest.fixture(params=FORMS, ids=lambda form: form[0] + "-async" * form[1] + "-stream" * form[2])
def run(request, server):
    api, is_async, stream = request.param

    def run(messages, tools=(), gov=None, **options):
        options |= {
            "model": "scripted",
            "messages": messages,
            "tools": tools,
            "api": api,
            "stream": bool(stream),
        }
        client = openai_client(server.endpoint, bool(is_async))
        result = (arun_tools if is_async else run_tools)(client, gov or Governor(), **options)
        return wait(result) if is_async else result

    run.api, run.stream = api, stream
    return run


def echo(text: str = "nothing") -> str:
    return text


def test_reads_run_together_a_write_runs_alone_and_results_keep_their_order(run, server):
    log, together = [], threading.Barrier(2)

    def read(n: int):
        log.append("read")
        together.wait(20)
        log.append("read done")
        return n

    def write(n: int):
        log.append("write")
        return n

    step = [call(name, n=n) for n, name in enumerate(["read", "read", "write", "write", "read", "read"])]
    result = run(server.on("q", step), [read, write], Governor({"read": Read()}))
    assert json.loads(result.text) == list("012345")
    reads = ["read", "read", "read done", "read done"]
    assert log == [*reads, "write", "write", *reads]


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        (Call("add", '{"a": 1, '), 'must be one JSON object, and were: {"a": 1,'),
        (Call("add", "[1, 2]"), "must be one JSON object"),
        (Call("add", "[" * 100_000), "must be one JSON object"),
        (call("add", a=1), "b: Field required"),
        (call("add", a=1, b="two"), "b: Input should be a valid integer"),
        (call("add", a=1, b=2, c=3), "c: Extra inputs are not permitted"),
        (call("sum", a=1), "there is no tool named 'sum'. The tools are: add."),
        (call("add", a=0, b=0), "ZeroDivisionError: division by zero"),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) else "",
)
def test_a_mistake_becomes_an_error_that_the_model_can_act_on(run, server, asked, told):
    def add(a: int, b: int) -> float:
        return (a + b) / bool(a)

    error, after = json.loads(run(server.on("q", asked, call("add", a=1, b="2")), [add]).text)
    assert error.startswith("Error: ") and told in error and after == "3.0"


@pytest.mark.parametrize("id", [None, "", "same"])
def test_missing_and_reused_call_ids_keep_calls_apart_and_hide_no_loop(run, server, id):
    step = [Call("echo", {"text": text}, id) for text in "ab"]
    result = run(server.on("q", forever(step)), [echo], Governor({"echo": Read()}))
    assert server.views[1].results == ["a", "b"]
    assert (result.stop_reason, result.steps) == ("stopped", 5)


def test_the_result_has_the_usage_the_outcomes_and_a_transcript_to_go_on_with(run, server):
    given, pieces, events = (
        [{"role": "user", "content": server.on("q", call("echo"), call("echo"), "Done.")}],
        [],
        [],
    )
    result = run(given, [echo], Governor({"echo": Read()}), on_text=pieces.append, on_event=events.append)
    assert (result.text, result.stop_reason, result.steps, len(given)) == ("Done.", "complete", 3, 1)
    assert (
        result.usage == Usage(input_tokens=30, output_tokens=9, cached_tokens=12)
        and result.usage.total_tokens == 39
    )
    assert [each.status for each in result.outcomes] == ["executed", "cached"]
    assert pieces == (["Do", "ne."] if run.stream else ["Done."]) and bool(events) == run.stream
    stored = json.loads(json.dumps(result.messages))
    assert run([*stored, {"role": "user", "content": server.on("more", "Yes.")}], [echo]).text == "Yes."


def test_the_step_limit_leaves_a_valid_transcript(run, server):
    result = run(server.on("q", lambda view: call("echo", text=str(view.step))), [echo], max_steps=3)
    assert (result.stop_reason, result.steps) == ("max_steps", 3) and "limit of 3 steps" in result.text
    assert run([*result.messages, {"role": "user", "content": server.on("more", "Yes.")}]).text == "Yes."


class Weather(pydantic.BaseModel):
    degrees: int


@dataclasses.dataclass
class PlainWeather:
    degrees: int


@pytest.mark.parametrize("kind", [Weather, PlainWeather])
def test_structured_output(run, server, kind):
    result = run(server.on("q", call("echo"), '{"degrees": 21}'), [echo], response_format=kind)
    assert result.parsed == kind(degrees=21)
    body = server.views[0].body
    sent = body["response_format"]["json_schema"] if run.api == "chat" else body["text"]["format"]
    assert sent["schema"]["required"] == ["degrees"]
    cut = run(server.on("cut", Say('{"deg', finish="length")), response_format=kind)
    assert (cut.stop_reason, cut.parsed) == ("truncated", None)


def test_a_failure_after_a_write_carries_the_transcript(run, server):
    server.on("q", lambda view: call("echo", text="paid") if view.step == 0 else 1 / 0)
    with pytest.raises(openai.BadRequestError) as raised:
        run("q", [echo])
    assert "paid" in json.dumps(raised.value.run_result.messages[-1])


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_stream_that_is_cut_off_runs_no_tool(server, api):
    runs = Counter()
    server.on("q", Say(calls=[call("pay")], cut_off=True))
    options = {"model": "scripted", "messages": "q", "api": api, "stream": True}
    with pytest.raises(openai.OpenAIError, match="stream ended"):
        run_tools(openai_client(server.endpoint), Governor(), tools=[({"name": "pay"}, runs)], **options)
    assert runs.runs == 0


def test_a_typed_function_gets_its_types_and_the_model_their_schema(run, server):
    def book(
        day: date,
        weather: Weather,
        schema: Literal["a", "b"] = "a",
        note: Annotated[str, pydantic.Field(description="Why")] = "",
    ) -> PlainWeather:
        """Books a day."""
        return PlainWeather(day.day + weather.degrees)

    asked = call("book", day="2030-01-02", weather={"degrees": 3}, schema="b")
    result = run(server.on("q", asked, asked), [book], Governor({"book": Read()}))
    assert json.loads(result.text) == ['{"degrees":5}'] * 2 and result.outcomes[1].value == PlainWeather(5)
    (offered,) = server.views[0].body["tools"]
    offered = offered.get("function", offered)
    assert offered["description"] == "Books a day." and offered["parameters"]["required"] == [
        "day",
        "weather",
    ]
    assert offered["parameters"]["properties"]["note"] == {
        "type": "string",
        "default": "",
        "description": "Why",
    }


@pytest.mark.parametrize("nested", [False, True])
def test_a_schema_with_a_callable(run, server, nested):
    schema = {"name": "shout", "parameters": {"type": "object", "properties": {"text": {"type": "string"}}}}
    given = {"type": "function", "function": schema} if nested else schema
    result = run(server.on("q", call("shout", text="hi")), [(given, lambda **args: args["text"].upper())])
    (offered,) = server.views[0].body["tools"]
    assert result.text == '["HI"]' and offered.get("function", offered)["parameters"] == schema["parameters"]


def test_an_image_reaches_responses_and_is_named_in_chat(run, server):
    parts = [
        {"type": "input_text", "text": "a chart"},
        {"type": "input_image", "image_url": "data:image/png;base64,"},
    ]
    (seen,) = json.loads(run(server.on("q", call("chart")), [({"name": "chart"}, lambda: parts)]).text)
    assert (
        seen.startswith("a chart")
        and ("<input_image>" if run.api == "responses" else "input_image left out") in seen
    )


def test_namespaces_custom_tools_and_hosted_tools_on_responses(server):
    tools = [
        {"type": "namespace", "name": name, "description": name, "tools": [({"name": "get"}, Counter(name))]}
        for name in ("crm", "billing")
    ]
    tools += [({"type": "custom", "name": "shout"}, lambda text: text.upper()), {"type": "web_search"}]
    step = [Call("get", extra={"namespace": name}) for name in ("crm", "billing")]
    step.append(Call("shout", "hi", extra={"type": "custom_tool_call", "async": False}))
    gov = Governor({"*.get": Read()})
    result = run_tools(
        openai_client(server.endpoint),
        gov,
        model="scripted",
        input=server.on("q", step),
        tools=tools,
        api="responses",
    )
    assert json.loads(result.text) == ["crm", "billing", "HI"]
    body = server.views[-1].body
    assert body["tools"][-1] == {"type": "web_search"} and body["input"][3]["async"] is False
    assert body["input"][-1]["type"] == "custom_tool_call_output"


def test_a_conversation_on_the_server_is_sent_each_item_once_and_names_the_session(server):
    gov, client = Governor({"echo": Read()}), openai_client(server.endpoint)
    server.on("q", call("echo"))
    server.on("", "Done.")
    for _ in range(2):
        run_tools(
            client, gov, model="scripted", input="q", tools=[echo], api="responses", conversation="conv_1"
        )
    assert [item["type"] for item in server.views[-1].body["input"]] == ["function_call_output"]
    assert gov.stats().hits == 1


def test_a_run_is_its_own_session_and_its_user_must_fit_the_enclosing_one(run, server):
    gov = Governor({"echo": Read()})
    statuses = [
        run(server.on("q", call("echo")), [echo], gov, user="ann").outcomes[0].status for _ in range(2)
    ]
    assert statuses == ["executed", "executed"] and "user" not in server.views[0].body
    with gov.session(user="bob"), pytest.raises(ValueError, match="two different users"):
        run("q", [echo], gov, user="ann")


async def later():
    await asyncio.sleep(0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"api": "response"}, "Did you mean 'responses'"),
        ({"max_steps": 0}, "max_steps"),
        ({"n": 2}, "n must be 1"),
        ({"messages": None}, "messages= or input="),
        ({"tools": echo}, "tools must be a list"),
        ({"tools": [echo, echo]}, "two tools are named 'echo'"),
        ({"tools": [lambda: 1]}, "no name"),
        ({"tools": [later]}, "use arun_tools"),
        ({"tools": [{"type": "function", "function": {"name": "a"}}]}, "no function"),
        ({"tools": [({"type": "object"}, echo)]}, "whole definition"),
        ({"tools": [{"type": "web_search"}]}, "needs api='responses'"),
    ],
)
def test_mistakes_are_named_before_any_request(server, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        run_tools(
            openai_client(server.endpoint), Governor(), **{"model": "scripted", "messages": "q", **options}
        )
    assert not server.views


def test_a_hook_answers_a_responses_output_and_no_calls_at_all(server):
    hook = ToolHook(Governor().session(), [echo])
    response = openai_client(server.endpoint).responses.create(
        model="scripted",
        input=[{"role": "user", "content": server.on("q", Say("Looking.", [call("echo", text="hi")]))}],
        tools=hook.definitions("responses"),
    )
    answer = {"type": "function_call_output", "call_id": response.output[1].call_id, "output": "hi"}
    assert hook.run(response.output) == [answer] and hook.outcomes[0].value == "hi"
    assert hook.run(None) == [] and not hook.stopped and hook.final_message is None


@pytest.mark.parametrize("with_schema", [False, True])
def test_the_model_cannot_set_what_the_application_bound_or_left_out(run, server, with_schema):
    def orders(status: str, customer: object = "ann") -> str:
        return f"{customer}'s {status} orders"

    schema = {
        "name": "orders",
        "parameters": {"type": "object", "properties": {"status": {"type": "string"}}},
    }
    given = (schema, orders) if with_schema else functools.partial(orders, customer="ann")
    server.on("q", call("orders", status="open", customer="bob"), call("orders", status="open"))
    refused, answered = json.loads(run("q", [given]).text)
    assert "not permitted" in refused and answered == "ann's open orders"
    assert "customer" not in json.dumps(server.views[0].body["tools"])


def test_a_call_that_was_cut_off_does_not_run_on_its_defaults(run, server):
    cut = Say(calls=[call("echo", text="whole"), Call("echo", "")], finish="length")
    whole, refused = json.loads(run(server.on("q", cut), [echo], n=openai.omit).text)
    assert whole == "whole" and "cut off" in refused


def test_a_conversation_on_the_server_gets_the_end_of_a_run_that_was_ended(server):
    server.on("q", call("echo"))
    options = {"model": "scripted", "api": "responses", "conversation": "conv_1", "max_steps": 1}
    result = run_tools(openai_client(server.endpoint), Governor(), input="q", tools=[echo], **options)
    assert server.added_to_conversation == result.messages[-2:]
    assert result.messages[-2]["type"] == "function_call_output"


def test_a_schema_that_changes_between_runs_is_never_the_last_runs():
    choices = []

    def by_code(
        name: Annotated[str, Field(json_schema_extra=lambda schema: schema.update(enum=list(choices)))],
    ):
        """Picks."""

    def by_annotation(name):
        """Picks."""

    for user in ("alice", "bob"):
        choices[:], by_annotation.__annotations__["name"] = [user, "all"], Literal[user, "all"]
        offered = ToolHook(Governor().session(), [by_code, by_annotation]).definitions("responses")
        assert [each["parameters"]["properties"]["name"]["enum"] for each in offered] == [[user, "all"]] * 2


def test_a_sync_follower_goes_on_waiting_for_a_slow_leader(monkeypatch):
    gov, gate, waits, runs = Governor({"get": Read(share="everyone")}), Gate(), threading.Semaphore(0), []

    def get() -> str:
        runs.append(gate.hold())
        return "found"

    async def wait_briefly(self, signal, timeout):
        waits.release()
        concurrent.futures.wait([signal], 0.001)

    def ask():
        asked = {"id": "1", "type": "function", "function": {"name": "get", "arguments": "{}"}}
        return ToolHook(gov.session(), [get]).run([asked])[0]["content"]

    monkeypatch.setattr(Blocking, "wait", wait_briefly)
    leader = in_thread(ask)
    gate.reached()
    follower = in_thread(ask)
    waited = all(waits.acquire(timeout=PATIENCE) for _ in range(3))
    gate.open()
    assert (waited, leader.result(), follower.result(), len(runs)) == (True, "found", "found", 1)
