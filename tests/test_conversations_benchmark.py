"""The benchmark counts what its method says, on a service that is small enough to work out by hand."""

import gzip
import json

import pytest

from benchmarks.conversations import ADDED, COLD, LANGCHAIN, UNGOVERNED, measure
from benchmarks.recorded import Service
from governor_core import Read, Write


def conversation(n):
    def step(name, value, result):
        call = {"id": name + result, "function": {"name": name, "arguments": json.dumps({"id": value})}}
        return [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call["id"], "content": result},
        ]

    messages = [
        {"role": "system", "content": "Follow the shop's policy. " * 400},
        {"role": "user", "content": f"Hello from number {n}"},
        *step("find", "me", f"W{n}"),
        *step("get", f"W{n}", "packed"),
        {"role": "assistant", "content": "It is packed."},
        {"role": "user", "content": "Cancel it"},
        *step("cancel", f"W{n}", "ok"),
        *step("get", f"W{n}", "cancelled"),
        {"role": "assistant", "content": "It is cancelled."},
    ]
    schema = {"type": "object", "properties": {"id": {"type": "string"}}}
    tools = [
        {"function": {"name": name, "description": name, "parameters": schema}}
        for name in ("find", "get", "cancel")
    ]
    return {"id": str(n), "customer": str(n), "tools": tools, "messages": messages}


@pytest.fixture
def service(tmp_path):
    lines = [json.dumps(conversation(n)) for n in range(8)]
    (tmp_path / "conversations.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    labels = {
        "find": {"effect": "read"},
        "get": {"effect": "read", "reads": ["order:{id}"]},
        "cancel": {"effect": "write", "writes": ["order:{id}"]},
    }
    (tmp_path / "tools.json").write_text(json.dumps({"tools": labels}))
    return Service(tmp_path)


def test_a_prompt_cache_lowers_the_bill_and_read_ahead_the_calls(service):
    plain, cached, learning = (measure(service, setup) for setup in (UNGOVERNED, LANGCHAIN, COLD))
    assert [each["model_calls"] for each in (plain, cached, learning)] == [48, 48, 46]
    assert [(each["tool_runs"], each["wrong"]) for each in (plain, cached, learning)] == [(32, 0)] * 3
    assert learning["usd"] < cached["usd"] < plain["usd"] / 4


def test_a_stale_result_is_counted_as_wrong(service):
    service.declared |= {"get": Read(resources="order:{id}"), "cancel": Write(resources="parcel:{id}")}
    assert measure(service, ADDED[0])["wrong"] == 8
