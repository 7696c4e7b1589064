"""Plays recorded conversations through `create_agent` and `ChatAnthropic`, against a server that bills.

No model can be asked how it would have gone on, so the recording stands in for it. It takes its next
recorded step, less any call that was already made for it since the last write.
"""

import argparse
import functools
import json
from collections import Counter, deque
from pathlib import Path

import tiktoken
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
from langchain_core.caches import InMemoryCache
from langchain_core.tools import StructuredTool

from benchmarks.billing import by_length
from benchmarks.billing_server import BillingServer
from benchmarks.recorded import key_of, services_in
from governor_adapters.langchain import GovernorMiddleware
from governor_core import ContextBudget, Governor, PromptCache, Read, ReadAhead, Replay
from governor_core.adapter.testing.model.script import Call, Say
from governor_core.stores import MemoryStore
from governor_core.transcript import ToolUse

MODEL, USD_PER_TOKEN = "claude-sonnet-4-6", 3 / 1_000_000
UNGOVERNED, LANGCHAIN, COLD = "No governor", "LangChain's two caches", "All, starting with no rules"
# Each of these has everything before it too.
ADDED = ["Tool cache", "+ prompt cache", "+ compaction", "+ replay", "+ read-ahead", "+ ids from messages"]
SETUPS = [UNGOVERNED, LANGCHAIN, *ADDED, COLD]


class Player:
    """Stands in for the model and the tools of one conversation, and counts what goes wrong."""

    def __init__(self, service, conversation):
        self.service, self.conversation, self.counts = service, conversation, Counter()
        self._coming = deque()  # the recorded steps that are due
        self._later = deque(conversation.steps)
        self._asked = []  # the model's last calls, each with its recorded result
        self._made_for_it = {}  # each call that the model did not make, with the result that it got
        self._read = 0
        self._writes = Counter()

    def turns(self):
        """Yields each of the customer's messages, once the steps that answer it are due."""
        said = self.conversation.opening
        while self._later:
            # If a cache gave the last answer, the calls that it skipped are still to be made.
            self._coming = deque(step for step in self._coming if step[0].calls)
            question = "\n".join(each.text for each in said if each.role == "user") or "..."
            while self._later:
                self._coming.append(step := self._later.popleft())
                if said := step[3]:
                    break
            yield question

    def check(self, messages):
        """Compares the results that the agent has got since the last check with the recorded ones."""
        new, self._read = messages[self._read :], len(messages)
        results = {each.tool_call_id: each.text for each in new if each.type == "tool"}
        for made in (call for each in new if each.type == "ai" for call in each.tool_calls):
            call, got = ToolUse(made["name"], made["args"]), results[made["id"]]
            got = got.partition("[toolgovernor] Loop warning")[0].removesuffix(
                "\n\n"
            )  # it follows the result
            if self._asked:
                self.counts["wrong"] += got != self._asked.pop(0)[1]
            else:
                self._made_for_it[key_of(call)] = got

    def reply(self, body):
        while self._coming:
            message, results, seconds, _ = self._coming.popleft()
            for call in message.calls:
                recorded = results.get(call.id, "")
                if key_of(call) in self._made_for_it:
                    self.counts["wrong"] += self._made_for_it.pop(key_of(call)) != recorded
                else:
                    self._asked.append((call, recorded))
            if self.service.writes(message):
                self._made_for_it.clear()
            if self._asked or not message.calls:
                self.counts["seconds"] += seconds or 0
                calls = [Call(call.name, call.arguments) for call, _ in self._asked]
                return Say(message.text or ("" if calls else "..."), calls)
        return Say("...")  # the recording ends on a tool's result

    def run_tool(self, name, /, **arguments):
        call = ToolUse(name, arguments)
        self.counts["tool_runs"] += 1
        self._writes[key_of(call)] += self._is_write(call)
        recorded = [result for asked, result in self._asked if key_of(asked) == key_of(call)]
        return recorded[0] if recorded else self.service.result_of(call, [*self._coming, *self._later])

    def finish(self):
        """Counts each write that ran more or less often than in the recording, and returns the counts."""
        calls = (call for step in self.conversation.steps for call in step[0].calls)
        self._writes.subtract(key_of(call) for call in calls if self._is_write(call))
        self.counts["wrong"] += sum(map(abs, self._writes.values()))
        return self.counts

    def _is_write(self, call):
        return not isinstance(self.service.declared.get(call.name), Read)


def middleware_for(service, setup):
    """Returns a function that gives each conversation its middleware."""
    if setup in (UNGOVERNED, LANGCHAIN):
        return lambda conversation: [AnthropicPromptCachingMiddleware()] * (setup == LANGCHAIN)
    added = ADDED if setup == COLD else ADDED[: ADDED.index(setup) + 1]
    from_messages = "+ ids from messages" in added
    governor = functools.partial(
        Governor,
        service.declared,
        store=MemoryStore(),
        prompt_cache=PromptCache() if "+ prompt cache" in added else None,
        context=ContextBudget(compact="*", text_limit=0) if "+ compaction" in added else None,
        replay=Replay() if "+ replay" in added else None,
    )
    if "+ read-ahead" not in added or setup == COLD:
        gov = governor(read_ahead=ReadAhead("*", from_messages=True) if setup == COLD else None)
        return lambda conversation: [GovernorMiddleware(gov, user=conversation.customer)]
    # A customer's tasks recur in the data, so each conversation starts from other customers' rules alone.
    rules = [
        service.rules_from([each for each in service.conversations if each.half() != half], from_messages)
        for half in (0, 1)
    ]
    return lambda conversation: [
        GovernorMiddleware(
            governor(
                read_ahead=ReadAhead("*", from_messages=from_messages, rules=rules[conversation.half()])
            ),
            user=conversation.customer,
        )
    ]


def play(player, model, middleware):
    conversation = player.conversation
    tools = [
        StructuredTool(
            name=each.name,
            description=each.description,
            args_schema=each.parameters,
            func=lambda name=each.name, /, **arguments: player.run_tool(name, **arguments),
        )
        for each in conversation.tools
    ]
    system = "\n".join(each.text for each in conversation.opening if each.role == "system")
    agent = create_agent(model, tools, system_prompt=system or None, middleware=middleware)
    messages, config = [], {"configurable": {"thread_id": conversation.id}, "recursion_limit": 1000}
    for question in player.turns():
        for state in agent.stream(
            {"messages": [*messages, ("user", question)]}, config, stream_mode="values"
        ):
            messages = state["messages"]
            if messages[-1].type == "tool":
                player.check(messages)
    return player.finish()


def measure(service, setup, tokens=by_length):
    """Returns the totals of one service's conversations in one set-up."""
    totals, middleware_of = Counter(), middleware_for(service, setup)
    with BillingServer(None, clock=lambda: 0.0, tokens=tokens) as server:
        cache = InMemoryCache() if setup == LANGCHAIN else False
        model = ChatAnthropic(model=MODEL, base_url=server.url, api_key="none", max_retries=0, cache=cache)
        for conversation in service.conversations:
            player = Player(service, conversation)
            server.model = player.reply
            totals.update(play(player, model, middleware_of(conversation)))
            server.bodies.clear()
        for bill in server.bills:
            totals.update(model_calls=1, tokens=bill.input + bill.output, usd=bill.cost * USD_PER_TOKEN)
    return totals


def row(name, totals, baseline):
    def cell(figure, form):
        change = totals[figure] / baseline[figure] - 1 if baseline[figure] else 0
        return form.format(totals[figure]) + (f" ({change:+.1%})" if change else "")

    forms = {
        "model_calls": "{:,}",
        "tool_runs": "{:,}",
        "tokens": "{:,}",
        "usd": "${:.2f}",
        "seconds": "{:,.0f}",
    }
    return f"| {' | '.join([name, *(cell(*each) for each in forms.items()), str(totals['wrong'])])} |"


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of services, each with conversations.jsonl.gz")
    parser.add_argument("--setup", action="append", choices=SETUPS, help="play only this set-up")
    parser.add_argument("--json", type=Path, help="also write each service's totals to this file")
    parser.add_argument("--encoding", help="count tokens with this encoding of tiktoken, such as o200k_base")
    options = parser.parse_args(arguments)
    tokens = by_length
    if options.encoding:
        encoding = tiktoken.get_encoding(options.encoding)
        tokens = functools.cache(lambda text: len(encoding.encode_ordinary(text)))
    services, found, baseline = services_in(options.data), {}, None
    print(
        "| Set-up | Model calls | Tool runs | Tokens | Bill | Seconds | Wrong results |\n" + "|---" * 7 + "|"
    )
    for setup in options.setup or SETUPS:
        found[setup], totals = {each.name: measure(each, setup, tokens) for each in services}, Counter()
        for each in found[setup].values():
            totals.update(each)
        baseline = baseline or totals
        print(row(setup, totals, baseline), flush=True)
    if options.json:
        options.json.write_text(json.dumps(found, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()
