"""One day in each format, as the real libraries write it."""

import json

import pytest
from google.protobuf.json_format import MessageToDict
from langchain.agents import create_agent
from langchain_core.load import dumpd
from langchain_core.messages import messages_to_dict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from governor_adapters.openai import run_tools
from governor_core import Governor, GovernorWarning, Read
from governor_core.insight import instrument, simulate
from governor_core.insight.traces.reader import read
from tests.insight.conftest import DAY, figures
from tests.support.drivers import chat_openai, openai_client
from tests.support.scripted_server import call


@pytest.fixture
def day(server):
    """A question, and tools that give the day's results."""
    results = iter(result for _, _, result in DAY)

    def get_order(order_id: str) -> str:
        """Gets an order."""
        return next(results)

    def cancel_order(order_id: str) -> str:
        """Cancels an order."""
        return next(results)

    return server.on("Go", *(call(tool, order_id=order) for tool, order, _ in DAY)), [get_order, cancel_order]


def run(server, day, gov=None, **options):
    client = openai_client(server.endpoint)
    return run_tools(client, gov or Governor(), model="scripted", messages=day[0], tools=day[1], **options)


def as_json(messages):
    return json.loads(json.dumps(messages, default=lambda each: each.to_dict()))


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_openai_logs(server, day, save, api):
    messages = as_json(run(server, day, api=api).messages)
    requests = [view.body for view in server.views]
    key = "messages" if api == "chat" else "input"
    for log in ([messages], messages, [{key: messages}], requests, [{"request": each} for each in requests]):
        assert figures(simulate(save(*log), "policy.toml")) == (5, 2, 1)
    twice = simulate(save(messages, messages, {key: messages}, *requests, *requests), {"get_order": Read()})
    assert figures(twice) == (25, 10, 5)


def test_responses_that_the_provider_chains(save):
    log, answer = [], "Go"
    for step, (tool, order, result) in enumerate([*DAY, (None, None, None)]):
        asked = {
            "type": "function_call",
            "call_id": "c",
            "name": tool,
            "arguments": json.dumps({"order_id": order}),
        }
        request = {"model": "m", "input": answer, "previous_response_id": f"r{step - 1}" if step else None}
        log.append({"request": request, "response": {"id": f"r{step}", "output": [asked] if tool else []}})
        answer = [{"type": "function_call_output", "call_id": "c", "output": result}]
    assert figures(simulate(save(*log), {"get_order": Read()})) == (5, 2, 1)


def test_null_ids_are_answered_in_order(save):
    calls = [{"id": None, "function": {"name": "get_order", "arguments": {"order_id": n}}} for n in (1, 2)]
    step = [{"role": "assistant", "tool_calls": calls}, *({"role": "tool", "content": n} for n in "ab")]
    assert figures(simulate(save(step * 2), "policy.toml")) == (4, 2, 0)


def test_a_result_without_its_call_is_a_warning(save):
    with pytest.warns(GovernorWarning) as caught:
        simulate(save({"role": "tool", "tool_call_id": "a", "content": ""}, *exchange(1)))
    assert "1 results match no call" in str(caught[-1].message)


def test_langchain_messages(server, day, save):
    messages = create_agent(chat_openai(server.endpoint), day[1]).invoke({"messages": day[0]})["messages"]
    for form in (messages_to_dict(messages), dumpd(messages), [each.model_dump() for each in messages]):
        for log in ([form], form, [{"messages": form}]):
            assert figures(simulate(save(*log), "policy.toml")) == (5, 2, 1)
    messages[2].status = "error"
    assert figures(simulate(save(dumpd(messages)), "policy.toml")) == (5, 1, 1)


@pytest.mark.parametrize("values", [True, False])
def test_spans(server, day, save, values):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    instrument(gov := Governor(), tracer_provider=provider, values=values)
    with (
        provider.get_tracer("app").start_as_current_span("invoke_agent", attributes={"session.id": "other"}),
        gov.session("chat"),
    ):
        run(server, day, gov)
    trace = save(MessageToDict(encode_spans(exporter.get_finished_spans()[::-1])))
    if values:
        found = simulate(trace, "policy.toml")
        assert figures(found) == (5, 2, 1) and found.stale_hits[0].session == "chat" and found.time_saved >= 0
    else:
        with pytest.warns(GovernorWarning, match="5 calls have no arguments"):
            assert figures(simulate(trace, "policy.toml")) == (5, 0, 0)


@pytest.mark.parametrize("digests", [False, True])
def test_our_own_recording(server, day, digests):
    from governor_core import Recording

    with Governor(recording=Recording("trace", digests=digests)) as gov:
        run(server, day, gov)
    found = simulate("trace", "policy.toml")
    assert figures(found) == (5, 2, 1) and found.stale_hits[0].line == 10
    assert found.characters_saved == len("open") + len("remboursé ✓")


def exchange(number):
    asked = {"id": f"call_{number:024}", "function": {"name": "get_order", "arguments": {"order_id": number}}}
    return [
        {"role": "assistant", "tool_calls": [asked]},
        {"role": "tool", "tool_call_id": asked["id"], "content": "open"},
    ]


def test_a_call_counts_once_though_the_log_is_trimmed_retried_and_rotated(save):
    requests = [
        {
            "model": "m",
            "messages": [each for number in range(max(0, end - 3), end) for each in exchange(number)],
        }
        for end in (1, 2, 2, 3, 4, 5, 6)
    ]
    traces = [save(*requests[:4], {"error": {"code": 429}}, name="one"), save(*requests[4:], name="two")]
    assert figures(simulate(traces, "policy.toml")) == (6, 0, 0)


def test_messages_one_a_line_keep_their_own_sessions(save):
    lines = [{**each, "session_id": user, "user_id": user} for each in exchange(1) for user in "ab"]
    assert figures(simulate(save(*lines), {"get_order": Read(share="user")})) == (2, 0, 0)


def test_a_conversation_that_the_provider_holds(save):
    asked = {"type": "function_call", "call_id": "c", "name": "get_order", "arguments": "{}"}
    response = {"conversation": {"id": "conv"}, "output": [asked]}
    request = {
        "conversation": "conv",
        "input": [{"type": "function_call_output", "call_id": "c", "output": "open"}],
    }
    assert figures(simulate(save(response, request, response, request), {"get_order": Read()})) == (2, 1, 0)


def test_spans_wait_for_their_session_and_long_values_stay_apart(save):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    instrument(gov := Governor(), tracer_provider=provider, values=True)
    for ending in "aab":
        with provider.get_tracer("app").start_as_current_span(
            "invoke_agent", attributes={"user.id": "alice"}
        ):
            gov.session().call("get_order", {}, lambda ending=ending: "x" * 20_000 + ending)
    exports = [MessageToDict(encode_spans([span])) for span in exporter.get_finished_spans()]
    assert figures(simulate(save(*exports), {"get_order": Read(share="user")})) == (3, 2, 1)


def test_a_short_id_that_comes_again_in_a_later_turn_is_another_call(save):
    def turn(question, result):
        asked = {"id": "call_0", "type": "function", "function": {"name": "get", "arguments": "{}"}}
        answered = {"role": "tool", "tool_call_id": "call_0", "content": result}
        messages = [
            {"role": "user", "content": question},
            {"role": "assistant", "tool_calls": [asked]},
            answered,
        ]
        return {"session_id": "s", "messages": messages}

    turns = [turn("a", "old"), turn("a", "old"), turn("b", "old"), turn("b", "new")]
    assert [each.result for each in read(save(*turns))] == ["old", "old", "new"]
