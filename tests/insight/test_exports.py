"""Exports of tracing tools. Those in exports/ were written by the real packages, with exports/record.py."""

import gzip
import json
import random
from pathlib import Path

import pytest

from governor_core import GovernorWarning
from governor_core.insight import TraceError, report, simulate
from governor_core.insight.traces.reader import read
from tests.insight.conftest import figures
from tests.insight.exports.record import SCRIPT

EXPORTS = sorted(Path(__file__).with_name("exports").glob("*.jsonl.gz"))
RESULTS = [{"order_id": order, "day": day} for order, day in [("7", 1), ("8", 1), ("7", 1), ("7", 3)]]
ORDERS = ["7", "8", "7"]


def lines_of(name):
    return gzip.decompress(next(each for each in EXPORTS if name in each.name).read_bytes()).splitlines(True)


def span(attributes, number=1, *, parent=None, times=None, name="get_order"):
    began, ended = times or (number * 10, number * 10 + 5)
    fields = {"traceId": "t", "spanId": f"s{number}", "parentSpanId": parent, "name": name}
    fields["attributes"] = [{"key": key, "value": {"stringValue": each}} for key, each in attributes.items()]
    fields |= {"startTimeUnixNano": began, "endTimeUnixNano": ended}
    return {"resourceSpans": [{"scopeSpans": [{"spans": [fields]}]}]}


def gen_ai(order, **more):
    values = {
        "gen_ai.tool.call.arguments": json.dumps({"order_id": order}),
        "gen_ai.tool.call.result": "open",
    }
    return {"gen_ai.operation.name": "execute_tool", **(values if order else {}), **more}


def inferred(given, result="open", **more):
    return {"openinference.span.kind": "TOOL", "input.value": given, "output.value": result, **more}


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.name)
def test_each_call_is_read_once_and_whole_in_any_order(path, save):
    lines = lines_of(path.name)
    shuffled = random.Random(0).sample(lines * 2, 2 * len(lines))
    for trace in (path, save(*shuffled)):
        calls = list(read(trace))
        assert [(each.tool, each.args) for each in calls] == SCRIPT
        assert [json.loads(calls[at].result) for at in (0, 1, 2, 4)] == RESULTS
        assert [each.raised for each in calls] == [False] * 5 + [True]
        assert {(each.session, each.user) for each in calls} == {("chat-1", "ann")}
    assert figures(simulate(path, "policy.toml")) == (6, 1, 0)


def test_langsmith_runs_in_a_page_or_a_tree_and_a_project_is_no_session(save):
    runs = [json.loads(line) | {"session_id": "project"} for line in lines_of("langsmith")]
    for form in ({"runs": runs, "cursors": {}}, {**runs[-1], "child_runs": runs[:-1]}, runs):
        assert [(each.tool, each.args) for each in read(save(form))] == SCRIPT
    assert {each.session for each in read(save(*({**run, "extra": {}} for run in runs)))} == {
        runs[0]["trace_id"]
    }


def test_langfuse_observations_from_its_api_a_download_and_blob_storage(save):
    owners = {"sessionId": "chat", "userId": "ann"}
    listed = [
        {"id": f"o{at}", "traceId": "t", "type": "TOOL", "name": "get_order", "output": "open"}
        | {"startTime": f"2026-01-01T00:00:0{at}.000Z", "input": {"args": [], "kwargs": {"order_id": order}}}
        for at, order in enumerate(ORDERS)
    ]
    rows = [
        {"id": f"o{at}", "trace_id": "t", "type": "TOOL", "name": "get_order", "output": "open"}
        | {"start_time": f"2026-01-01 00:00:0{at}.000000", "input": json.dumps({"order_id": order})}
        | {"session_id": "chat", "user_id": "ann"}
        for at, order in enumerate(ORDERS)
    ]
    page = {"data": [each | owners for each in reversed(listed)], "meta": {}}
    for form in ([page], [{"trace": owners, "observations": listed}], rows):
        calls = [(each.args["order_id"], each.session, each.user, each.at) for each in read(save(*form))]
        assert calls == [(order, "chat", "ann", 1767225600 + at) for at, order in enumerate(ORDERS)]


def test_rows_of_a_phoenix_data_frame(save):
    rows = [
        {"context.span_id": f"s{at}", "context.trace_id": "t", "name": "get_order", "span_kind": "TOOL"}
        | {"start_time": 1767225600000 + at, "attributes.input.value": json.dumps({"order_id": order})}
        | {"attributes.output.value": "open", "attributes.user.id": None, "status_code": "OK"}
        for at, order in enumerate(ORDERS)
    ]
    assert figures(simulate(save(rows), "policy.toml")) == (3, 1, 0)


def test_values_that_are_printed_as_python_does(save):
    printed = "content=\"it's\\nopen\" name='get_order' tool_call_id='call_{}'"
    spans = [span(inferred("{'order_id': '7'}", printed.format(at)), at) for at in (1, 2)]
    assert [(each.args, each.result) for each in read(save(*spans))] == [
        ({"order_id": "7"}, "it's\nopen")
    ] * 2


def test_a_tool_message_with_an_error_status_is_a_failure_whatever_else_it_holds(save):
    message = {"kwargs": {"content": "No", "tool_call_id": "c", "status": "error", "data": {"role": "x"}}}
    [call] = read(save(span(inferred("{}", json.dumps(message)))))
    assert (call.args, call.result, call.raised) == ({}, "No", True)


def test_hidden_arguments_are_not_equal_arguments(save):
    runs = [json.loads(line) | {"inputs": {}, "outputs": {}} for line in lines_of("langsmith")]
    for hidden in (runs, [span(inferred("__REDACTED__", "__REDACTED__"), at) for at in (1, 2)]):
        with pytest.warns(GovernorWarning, match="calls have no arguments"):
            assert simulate(save(*hidden), "policy.toml").hits == 0


def test_two_spans_are_one_call_only_if_one_lies_in_the_other_with_the_same_arguments(save):
    def calls(*spans):
        return [(each.args["order_id"], each.ran) for each in read(save(*spans))]

    outer = span(gen_ai("7"), 1, times=(10, 20))
    hit = gen_ai(None, **{"toolgovernor.result": "hit"})
    assert calls(outer, span(hit, 2, parent="s1", times=(11, 12))) == [("7", False)]
    assert calls(outer, span(inferred('{"order_id": 7}'), 2, times=(10, 20))) in ([("7", True)], [(7, True)])
    assert len(calls(outer, span(gen_ai("8"), 2, parent="s1", times=(11, 12)))) == 2  # it called itself
    assert len(calls(outer, span(gen_ai("7"), 2, times=(11, 12)))) == 2  # they ran in parallel
    assert len(calls(outer, span(inferred('{"order_id": "7"}'), 2, times=(21, 22)))) == 2


def test_spans_with_no_tool_call_are_an_error_that_names_them(save):
    others = [line for line in lines_of("openinference.") if b'"TOOL"' not in line]
    with pytest.raises(TraceError, match=r"trace: it holds no tool call.*'CHAIN' \(\d+\), 'LLM' \(6\)"):
        simulate([EXPORTS[0], save(*others)])


def test_a_time_that_cannot_be_read_is_named(save):
    with pytest.raises(TraceError, match="line 1: a span needs 'start_time' to be an ISO 8601 time"):
        simulate(save({"run_type": "tool", "name": "get", "start_time": "yesterday"}))


def test_unknown_responses_items_are_passed_over(save):
    items = [
        {"type": "mcp_list_tools", "id": "l", "server_label": "docs", "tools": [{"name": "search"}]},
        {"role": "user", "content": "Hi"},
    ]
    for at, order in enumerate(ORDERS):
        arguments = json.dumps({"order_id": order})
        items += [
            {"type": "function_call", "call_id": f"c{at}", "name": "get_order", "arguments": arguments},
            {"type": "mcp_approval_request", "id": "a", "name": "search", "arguments": "{}"},
            {"type": "of_next_year"},
            {"type": "function_call_output", "call_id": f"c{at}", "output": "open"},
        ]
    for log in ([items], items, [{"model": "m", "input": items}]):
        assert figures(simulate(save(*log), "policy.toml")) == (3, 1, 0)
        assert report("trace").stats.calls == 3
