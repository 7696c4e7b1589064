"""The benchmark counts what its method says, on a service that is small enough to work out by hand."""

import gzip
import json

from benchmarks.read_ahead import measure
from benchmarks.recorded import Service


def conversation(n, wants_order=True):
    def step(name, value, result, time):
        call = {"id": name, "function": {"name": name, "arguments": json.dumps({"id": value})}}
        return [
            {"role": "assistant", "tool_calls": [call], "time": time},
            {"role": "tool", "tool_call_id": name, "content": result, "time": time},
        ]

    messages = [{"role": "user", "content": "Hello", "time": 1}, *step("find", "me", f"W{n}", 2)]
    messages += step("get", f"W{n}", "packed", 5) if wants_order else []
    messages.append({"role": "assistant", "content": "Done.", "time": 6})
    tools = [{"function": {"name": name}} for name in ("find", "get")]
    return {"id": str(n), "customer": str(n), "tools": tools, "messages": messages}


def test_a_wanted_read_saves_a_call_and_an_unwanted_one_saves_none(tmp_path):
    lines = [json.dumps(conversation(n, wants_order=n != 6)) for n in range(7)]
    (tmp_path / "conversations.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    (tmp_path / "tools.json").write_text('{"tools": {"find": {"effect": "read"}, "get": {"effect": "read"}}}')
    service = Service(tmp_path)
    without, with_it = measure(service, service.conversations[:5], service.conversations[5:], False)
    assert (without["model_calls"], with_it["model_calls"], with_it["ahead"], with_it["wanted"]) == (
        5,
        4,
        2,
        1,
    )
    assert without["seconds"] - with_it["seconds"] == 3
