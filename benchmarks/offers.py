"""Plays recorded conversations under `select=`, and counts the needed tools that the model could reach."""

import argparse
import gzip
import json
from collections import Counter
from pathlib import Path

from governor_core import Catalogue, Governor, Selection
from governor_core.adapter import Binding, ModelCodec
from governor_core.transcript import Answer, Message, ModelRequest, ToolOffer, ToolUse


class Neutral(ModelCodec):
    """Its requests are already neutral, and its response is the names of the tools that were sent."""

    def describe(self, request):
        return request

    def apply_edits(self, request, edited):
        return edited

    def to_answer(self, request, response):
        return Answer()

    def from_answer(self, request, answer):
        raise NotImplementedError


def play(conversation, tools, selection):
    """Counts only a tool's first call, since a tool that was called stays offered."""
    counts, messages, called = Counter(), [], set()
    with Governor() as gov:
        binding = Binding(gov, select=selection)
        listed = [*tools, *(ToolOffer(each.__name__) for each in binding.builtin_tools)]
        for said in conversation["messages"]:
            calls = [ToolUse(each["function"]["name"], {}) for each in said.get("tool_calls") or ()]
            if said["role"] == "user":
                run = binding.run(conversation="recorded")
            elif said["role"] == "assistant":
                request = ModelRequest({}, tuple(messages), listed)
                offered = run.step(Neutral(), request, lambda sent: {tool.name for tool in sent.tools})
                for name in {use.name for use in calls} - called:
                    counts.update(needed=1, offered=name in offered)
                    counts.update(reachable=name in offered or "search_more_tools" in offered)
                    called.add(name)
            messages.append(Message(said["role"], said.get("content") or "", calls))
    return counts + Counter(listed=len(offered))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conversations", type=Path, help="has subfolders with a conversations.jsonl.gz")
    parser.add_argument(
        "others", type=Path, help="a tools.json of further tools, which no conversation needs"
    )
    parser.add_argument("-k", type=int, default=5)
    arguments = parser.parse_args()
    conversations = [
        json.loads(line)
        for path in sorted(arguments.conversations.glob("*/conversations.jsonl.gz"))
        for line in gzip.decompress(path.read_bytes()).splitlines()
    ]
    own = [tool["function"] for each in conversations for tool in each["tools"]]
    tools = {tool["name"]: tool for tool in (*json.loads(arguments.others.read_bytes()), *own)}
    offers = [ToolOffer(name, tool["description"], tool["parameters"]) for name, tool in tools.items()]
    selection = Selection(arguments.k, catalogue=Catalogue(tools.values()), learn=False)
    total = sum((play(each, offers, selection) for each in conversations), Counter())
    print(f"{len(conversations)} conversations, {len(tools)} tools, {total['needed']} first calls of a tool")
    print(f"offered: {total['offered'] / total['needed']:.1%}")
    print(f"offered, or the search was: {total['reachable'] / total['needed']:.1%}")
    print(f"tools in a conversation's last request: {total['listed'] / len(conversations):.1f}")


if __name__ == "__main__":
    main()
