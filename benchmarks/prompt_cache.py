"""Compares the bill with no prompt caching, with LangChain's middleware and with `PromptCache()`.

Conversations are played one after another through `create_agent` and `ChatAnthropic`, against a server
that bills by Anthropic's documented rules. No cache entry expires.
"""

import argparse
import gzip
import itertools
import json
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
from langchain_core.tools import StructuredTool

from benchmarks.billing import Json
from benchmarks.billing_server import BillingServer
from governor_adapters.langchain import GovernorMiddleware
from governor_core import Governor, PromptCache
from governor_core.adapter.testing.model.script import Call, Say

SETUPS: dict[str, Callable[[], list[Any]]] = {
    "no caching": list,
    "LangChain's middleware": lambda: [AnthropicPromptCachingMiddleware()],
    "PromptCache()": lambda: [GovernorMiddleware(Governor(prompt_cache=PromptCache(), loops=False))],
}


class Recording:
    """Stands in for the model and the tools, with what one conversation recorded."""

    def load(self, messages: Sequence[Json]) -> None:
        self._replies: deque[Say] = deque()
        self._results: dict[str, deque[str]] = defaultdict(deque)
        results = {each["tool_call_id"]: each["content"] for each in messages if each["role"] == "tool"}
        self.questions: list[str] = []
        for before, message in itertools.pairwise(messages):
            if message["role"] != "assistant" or before["role"] not in ("user", "tool"):
                continue
            if before["role"] == "user":
                self.questions.append(before["content"] or "...")
            calls = []
            for each in message.get("tool_calls") or ():
                calls.append(
                    call := Call(each["function"]["name"], json.loads(each["function"]["arguments"]))
                )
                self._results[_key(call.name, call.arguments)].append(results.get(each["id"]) or "")
            self._replies.append(Say(message.get("content") or ("" if calls else "..."), calls))

    def model(self, body: Json) -> Say:
        return self._replies.popleft() if self._replies else Say("...")

    def tool(self, definition: Json) -> StructuredTool:
        name, schema = definition["name"], definition["parameters"]

        def run(**arguments: Any) -> str:
            return self._results[_key(name, arguments)].popleft()

        return StructuredTool(
            name=name, description=definition.get("description", ""), args_schema=schema, func=run
        )


def _key(name: str, arguments: object) -> str:
    return json.dumps([name, arguments], sort_keys=True)


def play(conversations: Sequence[Json], setup: str) -> tuple[float, int]:
    """Returns the conversations' bill, in uncached input tokens, and their number of model calls."""
    recording, middleware, agents = Recording(), SETUPS[setup](), {}
    with BillingServer(recording.model, clock=lambda: 0.0) as server:
        model = ChatAnthropic(model="claude-sonnet-4-6", base_url=server.url, api_key="none", max_retries=0)
        for conversation in conversations:
            system, tools = conversation["messages"][0]["content"], conversation["tools"]
            if (opening := _key(system, tools)) not in agents:
                made = [recording.tool(each["function"]) for each in tools]
                agents[opening] = create_agent(model, made, system_prompt=system, middleware=middleware)
            recording.load(conversation["messages"])
            messages, config = [], {"configurable": {"thread_id": conversation["id"]}}
            for question in recording.questions:
                messages = agents[opening].invoke({"messages": [*messages, ("user", question)]}, config)[
                    "messages"
                ]
            server.bodies.clear()
        return sum(bill.cost for bill in server.bills), len(server.bills)


def many_calls(conversations: int, steps: int = 6, calls: int = 15) -> list[Json]:
    """A scripted workload, in which each step reads many records at once."""
    schema = {"type": "object", "properties": {"id": {"type": "string"}}}
    tools = [{"function": {"name": "get_record", "description": "Gets a record.", "parameters": schema}}]
    made = []
    for number in range(conversations):
        messages: list[Json] = [
            {"role": "system", "content": "Check each record against the policy. " * 200},
            {"role": "user", "content": f"Audit account {number}."},
        ]
        for step in range(steps):
            ids = [f"{number}-{step}-{call}" for call in range(calls)]
            asked = [
                {"id": id, "function": {"name": "get_record", "arguments": json.dumps({"id": id})}}
                for id in ids
            ]
            messages.append({"role": "assistant", "tool_calls": asked})
            messages += [
                {"role": "tool", "tool_call_id": id, "content": f"Record {id} is fine. " * 20} for id in ids
            ]
        messages.append({"role": "assistant", "content": "All the records are in order."})
        made.append({"id": str(number), "tools": tools, "messages": messages})
    return made


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="a folder of NAME/conversations.jsonl.gz")
    parser.add_argument("--limit", type=int, help="play only this many conversations of each set")
    options = parser.parse_args(arguments)
    workloads = {"scripted, 15 calls a step": many_calls(options.limit or 10)}
    paths = sorted(options.data.glob("*/conversations.jsonl.gz")) if options.data else []
    if options.data and not paths:
        parser.error(f"{options.data} has no folder with a conversations.jsonl.gz")
    for path in paths:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            workloads[path.parent.name] = [json.loads(line) for line in lines][: options.limit]
    print("| Workload | Conversations | Model calls |", " | ".join(SETUPS), "|")
    for name, conversations in workloads.items():
        costs, counts = zip(*(play(conversations, setup) for setup in SETUPS), strict=True)
        assert len(set(counts)) == 1, f"the setups made different numbers of model calls: {counts}"
        shares = " | ".join(f"{cost / costs[0]:.3f}" for cost in costs)
        print(f"| {name} | {len(conversations)} | {counts[0]:,} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
