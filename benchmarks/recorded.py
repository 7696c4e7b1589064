"""Loads recorded support conversations, for the benchmarks that play them."""

import gzip
import hashlib
import json
import statistics
import tomllib

from governor_core import Governor, Read, ReadAhead, Write
from governor_core.read_ahead.learnt import Transcript
from governor_core.transcript import Message, ToolOffer, ToolUse


def key_of(call):
    return call.name, json.dumps(call.arguments, sort_keys=True)


class Conversation:
    """One recording. Each of `steps` is a model's message, its results, its seconds and what follows."""

    def __init__(self, fields):
        self.id, self.customer = fields["id"], fields["customer"]
        functions = [tool["function"] for tool in fields["tools"]]
        self.tools = [ToolOffer(f["name"], f.get("description", ""), f.get("parameters")) for f in functions]
        self.tools_size = len(json.dumps(fields["tools"]))
        self.messages, self.opening, self.steps, before = [], [], [], None
        for each in fields["messages"]:
            calls = [
                ToolUse.parsed(**call["function"], id=call["id"]) for call in each.get("tool_calls") or ()
            ]
            message = Message(
                each["role"], each.get("content") or "", calls, call_id=each.get("tool_call_id")
            )
            self.messages.append(message)
            if message.role == "assistant":
                seconds = each["time"] - before if before and each.get("time") else None
                self.steps.append((message, {}, seconds, []))
            elif message.role == "tool":
                self.steps[-1][1][message.call_id] = message.text
            else:
                (self.steps[-1][3] if self.steps else self.opening).append(message)
            before = each.get("time")

    def half(self, split=0):
        """0 or 1, by a hash of the customer. Each number in `split` divides the customers differently."""
        return hashlib.sha256(f"{split or ''}{self.customer}".encode()).digest()[0] % 2


class Service:
    def __init__(self, folder):
        with gzip.open(folder / "conversations.jsonl.gz", "rt", encoding="utf-8") as file:
            self.conversations = [Conversation(json.loads(line)) for line in file]
        labels = json.loads((folder / "tools.json").read_text(encoding="utf-8"))["tools"]
        self.name = folder.name
        self.declared = {
            name: Read(resources=each.get("reads", ()))
            if each["effect"] == "read"
            else Write(resources=each.get("writes"))
            for name, each in labels.items()
        }
        self.results, lengths = {}, {}
        for conversation in self.conversations:
            for message, results, _, _ in conversation.steps:
                for call in message.calls:
                    self.results.setdefault(key_of(call), results.get(call.id, ""))
                    lengths.setdefault(call.name, []).append(len(results.get(call.id, "")))
        self.median = {name: int(statistics.median(each)) for name, each in lengths.items()}

    def rules_from(self, conversations, from_messages):
        """The read-ahead rules that these conversations prove, as a policy file would hold them."""
        with Governor(self.declared, read_ahead=ReadAhead("*", from_messages=from_messages)) as gov:
            gov.read_ahead.learn(Transcript(each.messages, each.customer) for each in conversations)
            return tomllib.loads(gov.read_ahead.export()).get("read_ahead", {}).get("rules", [])

    def writes(self, message):
        return any(not isinstance(self.declared.get(call.name), Read) for call in message.calls)

    def result_of(self, call, coming):
        """The result that the recording gets for this read before its next write, or one from elsewhere."""
        for message, results, _, _ in coming:
            if recorded := next((each for each in message.calls if each == call), None):
                return results.get(recorded.id, "")
            if self.writes(message):
                break
        return self.results.get(key_of(call), "x" * self.median.get(call.name, 0))


def services_in(folder):
    found = [Service(path.parent) for path in sorted(folder.glob("*/conversations.jsonl.gz"))]
    if not found:
        raise SystemExit(f"no folder of {folder} has a conversations.jsonl.gz")
    return found
